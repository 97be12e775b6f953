import pytest
from lxml import html

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.feeds import ACTS, AGENDA, NOTICE, Feed
from tests.support.programme import EXAMPLES, TYPES, lines, season
from tests.support.review import answer, cases
from tests.support.venue import CARD, Venue
from webapp.models import Draft

pytestmark = [pytest.mark.database, pytest.mark.django_db]

SHOWS = season(20)


@pytest.fixture
def doubting(server):
    feed = Feed(server, lines(SHOWS[:10]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    feed.items += [*lines(SHOWS[10:13], "{date} {time} - {title} - {hall} - Sold out"), NOTICE]
    run(crawler)
    return crawler


@pytest.mark.parametrize("action", ["", "/withdraw"])
def test_changing_a_record_leads_back_to_the_page_that_it_was_on(crawler, editor, action):
    listing = f"/crawlers/{crawler.pk}?page=2"
    link = html.fromstring(editor.get(listing).text).xpath("//a[.='Correct']/@href")[0]
    assert editor.post(link.replace("?", f"{action}?"), {"withdrawn": "yes"}).url == listing


def test_look_alikes_are_one_case_with_the_best_guess_marked(doubting, editor):
    sold_out, notice = cases(editor)
    guesses = {span.get("data-field"): span.text for span in sold_out.find_class("guess")}
    assert (guesses["date"], guesses["time"]) == SHOWS[10][:2]
    assert "2 more like it" in sold_out.text_content()
    assert "Accept" not in notice.text_content()


def test_accepting_one_row_releases_those_like_it_and_undo_takes_them_back(doubting, editor):
    answered = answer(editor, cases(editor)[0], "accept")
    assert "That settled 3 rows" in answered.text
    assert (len(records(doubting)), fresh(doubting).held_count) == (13, 1)
    editor.post(html.fromstring(answered.text).get_element_by_id("undo").getparent().action)
    assert (len(records(doubting)), fresh(doubting).held_count, fresh(doubting).record_count) == (10, 4, 10)


def test_a_row_that_is_not_a_record_never_comes_up_again(crawler, feed, editor):
    feed.items.append(NOTICE)
    run(crawler)
    answer(editor, cases(editor)[0], "dismiss")
    feed.items.reverse()
    assert (run(crawler).held, cases(editor), titles(crawler)) == (0, [], ACTS)


@pytest.fixture
def season_with_guids(server):
    feed = Feed(server, [{"title": line, "guid": f"g{number}"} for number, line in enumerate(lines(SHOWS[:10]))])
    return feed, add_crawler(feed, examples=EXAMPLES, types=TYPES)


def test_a_record_comes_back_when_the_source_takes_back_the_edit_that_was_no_record(season_with_guids, editor):
    feed, crawler = season_with_guids
    before = [(record["id"], record["values"]) for record in records(crawler)]
    feed.items[5]["title"] += " - Sold out"
    run(crawler)
    answer(editor, cases(editor)[0], "dismiss")
    assert len(records(crawler)) == 9
    feed.items[5]["title"] = lines(SHOWS)[5]
    run(crawler)
    assert [(record["id"], record["values"]) for record in records(crawler)] == before
    assert (cases(editor), fresh(crawler).record_count) == ([], 10)


def test_a_row_that_was_no_record_as_it_stood_is_not_brought_back_by_an_edit(season_with_guids, editor):
    feed, crawler = season_with_guids
    draft = editor.post(f"/crawlers/{crawler.pk}/edit").url
    editor.post(f"{draft}/state", {"action": "dismiss", "row": 5}, content_type="application/json")
    editor.post(f"{draft}/save")
    feed.items[5]["description"] = "Now with a summary."
    run(crawler)
    assert (len(records(crawler)), len(cases(editor))) == (9, 1)


def test_the_marks_of_a_repair_are_said_to_be_fieldmarks_own(server, editor):
    venue = Venue(server, SHOWS[:10])
    crawler = add_crawler(venue.url, examples=EXAMPLES, types=TYPES)
    assert "placed by Fieldmark" not in editor.post(f"/crawlers/{crawler.pk}/edit", follow=True).text
    venue.show(SHOWS[:10], card="<p>{title} | {hall} | {date} | {time}</p>", around="<div>{}</div>")
    run(crawler)
    assert "Fieldmark repaired this crawler" in editor.get(crawler.get_absolute_url()).text
    assert "placed by Fieldmark" in editor.post(f"/crawlers/{crawler.pk}/edit", follow=True).text


def test_the_inbox_points_to_a_crawler_that_is_down(crawler, feed, editor):
    assert "state=needs" not in editor.get("/review").text
    feed.fail(500)
    run(crawler)
    run(crawler)
    assert "1 crawler has a problem" in editor.get("/review").text


def test_an_answer_to_a_page_that_is_out_of_date_does_nothing(doubting, editor):
    sold_out, notice = cases(editor)
    answer(editor, notice, "dismiss")
    assert "Look again" in answer(editor, sold_out, "accept").text
    assert len(records(doubting)) == 10


def test_marks_that_are_being_edited_learn_the_answer_too(doubting, editor):
    draft = editor.post(f"/crawlers/{doubting.pk}/edit").url
    editor.post(f"{draft}/state", {"action": "language", "language": "en"}, content_type="application/json")
    answer(editor, cases(editor)[1], "dismiss")
    assert () in [example.marks for example in Draft.objects.get().training_set.examples]


def test_a_row_of_a_page_is_accepted_where_it_stood(server, editor):
    venue = Venue(server, SHOWS[:8])
    crawler = add_crawler(venue.url, examples=EXAMPLES[:2], types=TYPES)
    late = "".join(lines(SHOWS[8:10], CARD.replace("{slug}", "{date}").replace("doors {time}", "doors {time} & 23")))
    venue.show(SHOWS[:8], around=f'<ul class="shows">{{}}{late}</ul>')
    assert run(crawler).held == 2
    [case] = cases(editor, f"/crawlers/{crawler.pk}/review")
    assert SHOWS[8][2] in [span.text for span in case.find_class("guess")]
    answer(editor, case, "accept")
    assert titles(crawler) == [show[2] for show in SHOWS[:10]]


def test_the_order_of_day_and_month_is_asked_once(server, editor):
    feed = Feed(server, ["03/04/2041 - Quiz", "05/06/2041 - Choir", "07/08/2041 - Swifts"], language="")
    crawler = add_crawler(feed, examples=[{"marks": {"date": "03/04/2041", "title": "Quiz"}}])
    [case] = cases(editor)
    [day_first] = [button.get("value") for button in case.iter("button") if "5 Jun" in button.text]
    answer(editor, case, day_first)
    assert [record["values"]["date"] for record in records(crawler)] == ["2041-04-03", "2041-06-05", "2041-08-07"]


@pytest.mark.parametrize(("given", "left"), [("cancelled", 9), ("keep", 10)])
def test_a_vanished_event_is_withdrawn_or_kept(server, editor, given, left):
    feed = Feed(server, lines(SHOWS[:10]))
    crawler = add_crawler(feed, examples=EXAMPLES, types=TYPES)
    del feed.items[4]
    run(crawler)
    [case] = cases(editor)
    assert "Cancelled?" in case.text_content()
    answer(editor, case, given)
    assert (len(records(crawler)), fresh(crawler).record_count, cases(editor)) == (left, left, [])


def correct(editor, crawler, number, **texts):
    address = f"/crawlers/{crawler.pk}/records/{records(crawler)[number]['id']}"
    page = html.fromstring(editor.get(address).text)
    keys = {label.text: label.for_element.name for label in page.iter("label")}
    form = page.xpath("//form[.//label]")[0]
    return editor.post(address, dict(form.form_values()) | {keys[name]: text for name, text in texts.items()})


def test_a_correction_outlives_runs_and_new_marks_and_a_new_name(crawler, feed, editor):
    correct(editor, crawler, 1, title="Copper Wires", time="9:15 pm", location="")
    feed.items[1] = AGENDA[1].replace("23 Jan 2027 21:00", "23 Jan 2027 21:30")
    run(crawler)
    editor.post(f"{editor.post(f'/crawlers/{crawler.pk}/edit').url}/save")
    editor.post("/settings/fields", {"old": "title", "new": "act"})
    assert records(crawler)[1]["values"] == {"date": "2027-01-23", "time": "21:15", "act": "Copper Wires"}
    assert "Copper Wires" in editor.get(crawler.get_absolute_url()).text


def test_writing_what_the_source_says_takes_a_correction_back(crawler, editor):
    correct(editor, crawler, 0, title="Lamps")
    correct(editor, crawler, 0, title=ACTS[0])
    assert not crawler.records.exclude(corrections={}).exists()


def test_a_correction_that_is_no_date_is_refused(crawler, editor):
    assert "cannot be read as a date" in correct(editor, crawler, 0, date="soon").text


def test_a_withdrawal_outlives_runs_until_it_is_taken_back(crawler, feed, editor):
    address = f"/crawlers/{crawler.pk}/records/{records(crawler)[0]['id']}/withdraw"
    editor.post(address, {"withdrawn": "yes"})
    feed.items[0] = AGENDA[0].replace("20:30", "21:00")
    run(crawler)
    assert (titles(crawler), fresh(crawler).record_count) == (ACTS[1:], 3)
    assert ACTS[0] in editor.get(f"/crawlers/{crawler.pk}?state=withdrawn").text
    editor.post(address, {"withdrawn": "no"})
    assert (records(crawler)[0]["text"]["time"], fresh(crawler).record_count) == ("21:00", 4)


def test_a_field_is_renamed_in_every_crawler_that_can_take_the_name(crawler, feed, editor):
    other = add_crawler(feed, name="other", fixed={"hall": "Annex"})
    answer = editor.post("/settings/fields", {"old": "location", "new": "hall"}, follow=True)
    assert "in 1 crawler" in answer.text
    assert "“other” has a field named “hall” already" in answer.text
    header = b"".join(editor.get(f"/crawlers/{crawler.pk}/records.csv").streaming_content).splitlines()[0]
    assert (b"hall" in header, b"location" in header, "location" in records(other)[0]["text"]) == (True, False, True)
    assert '<option value="hall"' in editor.get(editor.post(f"/crawlers/{other.pk}/edit").url).text


def test_a_correction_of_a_field_that_was_renamed_meanwhile_is_refused_with_its_text(crawler, editor):
    address = f"/crawlers/{crawler.pk}/records/{records(crawler)[0]['id']}"
    [label] = html.fromstring(editor.get(address).text).xpath("//label[. = 'title']")
    typed = dict(next(label.iterancestors("form")).form_values()) | {label.for_element.name: "Lamps"}
    editor.post("/settings/fields", {"old": "title", "new": "act"})
    refused = editor.post(address, typed).text
    assert "has been renamed or removed meanwhile. You wrote: “Lamps”." in refused
    assert not crawler.records.exclude(corrections={}).exists()
