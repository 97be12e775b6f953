"""The queue's tables: suggested ahead in the chosen fields, accepted, taken back, and following a correction."""

from html import escape

import pytest

from tests.support.crawlers import add_crawler
from tests.support.feeds import ACTS, AGENDA, LATER, NOTICE, Feed
from tests.support.venue import CARD, EXAMPLE, HTML, SHOWS, Venue, page, slug
from webapp.models import Capture, Crawler, Draft, Version
from webapp.models.crawlers import QueuedSource
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts, like_crawlers, queue_work

pytestmark = pytest.mark.django_db(transaction=True)

FIELDS = "title, date, time, location"


def queued(editor, *urls, wanted=FIELDS):
    """Imports the addresses, and gives the queue's page once they are fetched."""
    editor.post("/add/many", {"pasted": "\n".join(urls), "every": "6h", "tags": "town", "wanted": wanted})
    queue_work.finish()
    return editor.get("/queue")


def accept(editor, shown):
    entry, table = shown.context["entry"], shown.context["table"]
    return editor.post(f"/queue/{entry.pk}/accept", {"seen": table.revision}, follow=True)


def answer(editor, shown, number):
    entry, table = shown.context["entry"], shown.context["table"]
    return editor.post(f"/queue/{entry.pk}/answer/{number}", {"seen": table.revision}, follow=True)


def take_back(editor, shown):
    return editor.post(f"/queue/{shown.context['accepted']['entry_id']}/back", follow=True)


def venue(server, path, shows):
    cards = [
        CARD.format(date=date, time=time, title=escape(title), hall=hall, slug=slug(title))
        for date, time, title, hall, _ in shows
    ]
    server.serve(path, page(f'<ul class="shows">{"".join(cards)}</ul>'), HTML)
    return server.url(path)


def test_what_is_shown_is_published_once_it_is_accepted_and_nothing_is_fetched_again(editor, server, feed):
    shown = queued(editor, feed.url, Venue(server).url, wanted=f"{FIELDS}, price")
    table = shown.context["table"]
    assert table.filled == {"title": 4, "date": 4, "time": 4, "location": 4, "price": 0}
    assert "Not found: price" in shown.text
    assert not Crawler.objects.exists()

    fetches = len(server.requests)
    assert accept(editor, shown).context["table"].record_count == len(SHOWS)
    queue_work.finish()
    crawler = Crawler.objects.get()
    published = crawler.records.order_by("pk")
    assert [{"text": one.text, "values": one.values} for one in published] == table.records
    assert [one["text"]["title"] for one in table.records] == ACTS
    assert (crawler.every, crawler.tags.get().name, len(server.requests)) == ("6h", "town", fetches)


def test_held_rows_are_counted_as_saving_holds_them(editor, server, crawler):
    other = Feed(server, [*AGENDA, LATER, NOTICE], "/other")
    shown = queued(editor, other.url)
    assert "1 row held for Review" in shown.text
    accept(editor, shown)
    queue_work.finish()
    assert Crawler.objects.values_list("record_count", "held_count").get(url=other.url) == (5, 1)


def test_further_pages_that_are_not_read_are_offered(editor, server):
    shown = queued(editor, Venue(server, per_page=4).url)
    assert "further pages, which are not read" in shown.text
    assert answer(editor, shown, 1).context["table"].is_paged


def test_the_order_of_day_and_month_is_asked_beside_the_table(editor, server):
    feed = Feed(server, [f"0{day}/11/2037 20:00 - {act} - Cellar" for day, act in enumerate(ACTS, 1)])
    shown = queued(editor, feed.url)
    assert "1 Nov or 11 Jan?" in shown.text
    table = answer(editor, shown, 1).context["table"]
    assert [one["values"]["date"] for one in table.records] == [f"2037-11-0{day}" for day in range(1, 5)]
    # A tab that still shows the question does not overturn the answer.
    assert answer(editor, shown, 2).context["table"].records == table.records


def test_several_addresses_in_the_box_for_one_lead_to_the_import(editor, server):
    addresses = [server.url("/one"), server.url("/two")]
    assert editor.post("/add", {"url": " ".join(addresses)}).context["form"]["pasted"].value().split() == addresses


def test_a_calendar_waits_too_and_gives_the_chosen_fields(editor, server):
    events = "".join(
        f"BEGIN:VEVENT\nUID:{day}@x\nSUMMARY:{act}\nDTSTART:203701{day}T200000\nDESCRIPTION:On {act}\nEND:VEVENT\n"
        for day, act in enumerate(ACTS, 10)
    )
    server.serve("/shows.ics", f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n", "text/calendar")
    shown = queued(editor, server.url("/shows.ics"), wanted="title, date")
    assert (shown.context["table"].filled, Crawler.objects.count()) == ({"title": 4, "date": 4}, 0)
    shown = accept(editor, shown)
    queue_work.finish()
    assert "With your corrections" not in take_back(editor, shown).text


def test_a_page_without_a_list_cannot_be_accepted(editor, server):
    server.serve("/about", page("<p>We are closed for the winter.</p>"), HTML)
    shown = queued(editor, server.url("/about"))
    assert "No table was found" in shown.text
    accept(editor, shown)
    assert not QueuedSource.objects.get().is_accepted


@pytest.mark.parametrize("is_changed_first", [True, False])
def test_marks_that_were_not_seen_are_not_saved(editor, feed, is_changed_first):
    shown = queued(editor, feed.url)
    if not is_changed_first:
        accept(editor, shown)
    drafts.edit(Draft.objects.get().pk, lambda marks: marks.renamed("location", "hall"))
    if is_changed_first:
        assert "has changed since you looked" in accept(editor, shown).text
    queue_work.finish()
    assert not Crawler.objects.exists()
    assert editor.get("/queue").context["table"].filled["hall"] == len(AGENDA)


@pytest.mark.database
@pytest.mark.parametrize("is_saved", [True, False])
def test_acceptances_are_taken_back_one_after_another(editor, server, feed, is_saved):
    first = queued(editor, feed.url, Venue(server).url)
    second = accept(editor, first)
    shown = accept(editor, second)
    assert "Nothing is waiting any more" in shown.text
    if is_saved:
        queue_work.finish()
    for earlier in (second, first):
        shown = take_back(editor, shown)
        assert shown.context["table"].records == earlier.context["table"].records
    queue_work.finish()
    assert (Crawler.objects.count(), Capture.objects.count()) == (0, 2)
    accept(editor, shown)
    queue_work.finish()
    assert (Crawler.objects.get().every, Crawler.objects.get().tags.get().name) == ("6h", "town")


def test_a_crawler_that_has_been_worked_on_is_not_taken_back(editor, feed):
    shown = accept(editor, queued(editor, feed.url))
    queue_work.finish()
    Crawler.objects.get().records.update(corrections={"title": ["Mended", None]})
    assert "has been worked on since" in take_back(editor, shown).text
    assert Crawler.objects.exists()


def test_an_address_that_was_added_meanwhile_is_not_followed_twice(editor, feed):
    shown = queued(editor, feed.url)
    add_crawler(feed)
    accept(editor, shown)
    queue_work.finish()
    assert (Crawler.objects.count(), "follows this address already" in QueuedSource.objects.get().error) == (1, True)


def test_a_source_that_is_tried_again_still_waits_to_be_accepted(editor, feed):
    feed.fail(404)
    assert "1 could not be read" in queued(editor, feed.url).text
    feed.answer = None
    editor.post("/queue/change", {"action": "retry"})
    queue_work.finish()
    assert (Crawler.objects.count(), editor.get("/queue").context["table"].record_count) == (0, len(AGENDA))


def test_skipped_sources_come_round_again_and_can_get_other_fields(editor, server, feed):
    queued(editor, feed.url, Feed(server, AGENDA, "/other").url)
    editor.post("/queue/change", {"action": "fields", "wanted": "date; title", "all": "on"})
    queue_work.finish()
    shown = editor.get(f"/queue?from={QueuedSource.objects.latest('pk').pk + 1}")
    assert (shown.context["entry"].url, list(shown.context["table"].filled)) == (feed.url, ["date", "title"])


def test_a_name_that_no_field_can_have_is_refused(editor, feed):
    assert "starts with “_”" in editor.post("/add/many", {"pasted": feed.url, "every": "1h", "wanted": "_id"}).text
    assert not QueuedSource.objects.exists()


def test_a_suggestion_that_is_asked_for_while_correcting_has_the_chosen_fields(editor, server):
    draft = queued(editor, Venue(server).url, wanted="date, title").context["draft"]
    for action in ("clean", "suggest"):
        state = editor.post(f"/drafts/{draft.pk}/state", {"action": action}, content_type="application/json").json()
    assert state["columns"] == ["date", "title"]


def test_the_next_source_follows_a_correction_that_is_accepted_in_the_queue(editor, server):
    draft = queued(editor, venue(server, "/one", SHOWS[:4]), venue(server, "/two", SHOWS[3:])).context["draft"]
    drafts.edit(draft.pk, lambda marks: marks.renamed("location", "hall"))
    assert accept(editor, editor.get("/queue")).context["table"].filled["hall"] == len(SHOWS[3:])


def test_waiting_sources_follow_a_like_one_that_was_corrected(editor, server, feed):
    shown = queued(editor, venue(server, "/one", SHOWS[:4]), feed.url, venue(server, "/two", SHOWS[3:]))
    draft = shown.context["draft"]
    drafts.edit(draft.pk, lambda marks: marks.renamed("location", "hall").without_fields({"time"}))
    unlike = editor.post(f"/drafts/{draft.pk}/save", {"name": "One", "every": "1h"}, follow=True)
    assert (unlike.context["entry"].url, unlike.context["draft"].like_crawler) == (feed.url, None)
    like = accept(editor, unlike)
    assert like.context["table"].records[0]["text"] == {"title": SHOWS[3][2], "date": SHOWS[3][0], "hall": SHOWS[3][3]}
    assert ">One</a>, which is laid out alike" in like.text


def test_one_pasted_address_starts_from_a_like_crawler(editor, server, feed):
    marks = {"act": "The Paper Lanterns", "room": "Main Hall"}
    add_crawler(feed, name="Hall", url=venue(server, "/one", SHOWS[:4]), examples=[{"marks": marks}], types={})
    marking = editor.post("/add", {"url": venue(server, "/two", SHOWS[3:])}, follow=True)
    assert ">Hall</a>, which is laid out alike" in marking.text
    assert list(Draft.objects.get().training_set.types) == ["act", "room"]


def test_an_older_crawler_is_not_followed_if_it_lacks_chosen_fields(editor, server, feed):
    marks = {"title": "The Paper Lanterns"}
    add_crawler(feed, url=venue(server, "/one", SHOWS[:4]), examples=[{"marks": marks}], types={})
    shown = queued(editor, venue(server, "/two", SHOWS[3:]))
    assert (shown.context["table"].missing, shown.context["draft"].like_crawler) == ([], None)


def test_of_many_crawlers_the_like_one_that_a_person_marked_is_tried_first(editor, server, feed, monkeypatch):
    marked = add_crawler(feed, url=venue(server, "/one", SHOWS[:4]), examples=[EXAMPLE])
    other_layout = add_crawler(feed, name="feed")
    for number in range(20):
        model = (marked, other_layout)[number % 2]
        settings = crawlers.Settings(f"copy {number}", model.source, model.schedule, "")
        crawlers.create_due(settings, model.version.training_set).versions.update(kind=Version.ACCEPTED)
    tried = []
    marks_like = like_crawlers.marks_like
    monkeypatch.setattr(like_crawlers, "marks_like", lambda *given: tried.append(given) or marks_like(*given))
    editor.post("/add", {"url": venue(server, "/two", SHOWS[3:])})
    assert (Draft.objects.get().like_crawler, len(tried)) == (marked, 1)


def test_many_crawlers_of_one_layout_leave_room_for_another(editor, server, feed):
    marked = add_crawler(feed)
    marks = {"title": "The Lanterns", "date": "16 Jan 2027", "time": "20:30"}
    reversed_feed = Feed(server, [" - ".join(item.split(" - ")[1::-1]) + " | live" for item in AGENDA], "/reversed")
    model = add_crawler(reversed_feed, name="reversed", examples=[{"marks": marks}])
    for number in range(like_crawlers.MOST_MARKED):
        settings = crawlers.Settings(f"copy {number}", model.source, model.schedule, "")
        crawlers.create_due(settings, model.version.training_set)
    Crawler.objects.filter(pk=marked.pk).update(url="https://elsewhere.example/")
    editor.post("/add", {"url": Feed(server, [*AGENDA[1:], LATER], "/new").url})
    assert Draft.objects.get().like_crawler == marked
