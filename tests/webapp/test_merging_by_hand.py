"""A collection's Records tab, a merged record's page, and doubtful pairs in Review, as a browser uses them."""

import pytest
from lxml import html

from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.values.comparing import FieldFilter
from tests.support.collections import ShowFeed, add_collection, collected, join_records, part_record
from tests.support.crawlers import run
from tests.support.review import answer, cases
from webapp.models import Crawler
from webapp.models.collections import MergeDecision
from webapp.services.collections import collections, updating
from webapp.services.collections.sources import Coverage
from webapp.services.review import inbox, pairs
from webapp.views import collection_records

pytestmark = pytest.mark.django_db

LANTERNS = "16 Jan 2037 20:30 - The Lanterns - Tram Shed"
LANTERNS_ELSEWHERE = "16 Jan 2037 20:30 - The Lanterns - Harbour Church"
COPPER = "23 Jan 2037 21:00 - Copper Wire - Cellar"
QUIZ = "30 Jan 2037 19:30 - Quiz Night - Foyer"


@pytest.fixture
def club(server):
    return ShowFeed(server, "club", [QUIZ, COPPER, LANTERNS])


@pytest.fixture
def guide(server, club):
    """The Lanterns are in both of its sources."""
    ShowFeed(server, "paper", [LANTERNS])
    return add_collection()


@pytest.fixture
def doubting(server, club):
    """A feed whose Lanterns may be the club's."""
    return ShowFeed(server, "paper", [LANTERNS_ELSEWHERE])


def visit(editor, address, **query):
    return html.fromstring(editor.get(address, query, follow=True).text)


def submit(editor, button, **more):
    form = next(button.iterancestors("form"))
    given = {**dict(form.form_values()), **more}
    if button.get("name"):
        given[button.get("name")] = [*filter(None, [given.get(button.get("name"))]), button.get("value")]
    return html.fromstring(editor.post(form.action, given, follow=True).text)


def buttons(page, words):
    return page.xpath("//button[contains(., $words)]", words=words)


def words_in(element):
    return " ".join(element.text_content().split())


def listed(page):
    return [words_in(cell) for cell in page.xpath("//td[@data-label='title']")]


def groups(collection):
    return sorted(sorted(source.crawler for source in record.sources) for record in collected(collection))


def record_page(editor, collection, title):
    record = next(record for record in collected(collection) if record.text["title"] == title)
    return visit(editor, f"{collection.get_absolute_url()}/records/{record.id}")


def key_of(feed, title):
    return next(record.row.key for record in feed.crawler.records.all() if record.text["title"] == title)


# The Records tab


def test_the_tab_lists_the_records_in_order_and_accounts_for_all_the_others(editor, club, guide):
    club.show([None, COPPER, LANTERNS])
    run(club.crawler)
    page = visit(editor, guide.get_absolute_url())
    assert listed(page) == ["The Lanterns", "Copper Wire"]
    assert [words_in(cell) for cell in page.xpath("//td[@class='for-links']")] == ["Open 2 sources", "Open 1 source"]
    assert words_in(page.get_element_by_id("record-count")) == (
        "2 sources give 6 records, or 4 once they are merged: 2 in the collection, 1 past, 1 gone from the source."
    )
    assert listed(visit(editor, guide.get_absolute_url(), show="gone")) == ["Quiz Night"]
    assert listed(visit(editor, guide.get_absolute_url(), show="merged")) == ["The Lanterns"]


def test_a_search_ignores_case_and_accents_and_tells_of_what_is_left_out(editor, guide):
    assert listed(visit(editor, guide.get_absolute_url(), q="WÍRE cellar")) == ["Copper Wire"]
    page = visit(editor, guide.get_absolute_url(), q="long ago")
    assert words_in(page.get_element_by_id("record-count")) == "Found: 0 in the collection, 1 past."
    assert "Nothing matches" in words_in(visit(editor, guide.get_absolute_url(), q="%\0", show="?", page="x"))


def test_a_cancelled_record_is_marked_and_can_be_seen_alone(editor, server):
    ShowFeed(server, "club", [QUIZ, COPPER.replace("Copper Wire", "Copper Wire (cancelled)")])
    page = visit(editor, add_collection().get_absolute_url(), show="cancelled")
    assert [words_in(cell) for cell in page.xpath("//td[@class='for-links']")] == ["Open 1 source Cancelled"]


def test_the_tab_names_a_source_that_is_down(editor, club, guide):
    Crawler.objects.filter(pk=club.crawler.pk).update(failures=9)
    assert "out of date: club cannot be fetched." in words_in(visit(editor, guide.get_absolute_url()))


def test_the_tab_says_that_it_is_not_final_until_the_work_is_done(editor, club, monkeypatch):
    guide = collections.save("guide", Coverage(tags=("town",)), CollectionView())
    with monkeypatch.context() as patch:
        patch.setattr(collection_records, "REQUEST_SECONDS", 0)
        patch.setattr(updating, "BATCH", 1)
        # The first visit only has time to read the source.
        assert "No records yet" not in words_in(visit(editor, guide.get_absolute_url()))
        page = visit(editor, guide.get_absolute_url())
    assert "being brought up to date" in words_in(page)
    assert len(listed(page)) == 1
    assert editor.get(guide.get_absolute_url(), headers={"HX-Request": "true"}).headers["HX-Refresh"]


def test_an_empty_collection_says_why(editor, server):
    guide = add_collection()
    assert "It has no sources" in words_in(visit(editor, guide.get_absolute_url()))
    ShowFeed(server, "club", [])
    assert "Every record is left out" in words_in(visit(editor, guide.get_absolute_url()))


# A merged record's page


def test_the_page_shows_what_was_taken_and_marks_the_words_that_disagree(editor, club, doubting):
    join_records([key_of(club, "The Lanterns"), key_of(doubting, "The Lanterns")])
    guide = add_collection()
    assert listed(visit(editor, guide.get_absolute_url(), show="disagreeing")) == ["The Lanterns"]
    page = record_page(editor, guide, "The Lanterns")
    place = [words_in(cell) for cell in page.xpath("//tr[th='location']/td")]
    assert place == ["Tram Shed", "Tram Shed Taken", "Harbour Church Disagrees"]
    assert page.xpath("//mark/text()") == ["Harbour", "Church"]
    assert all(editor.get(link).status_code == 200 for link in page.xpath("//a[.='Its record']/@href"))


def test_the_page_shows_fields_that_are_not_chosen(editor, club):
    columns = (CollectionColumn("title"), CollectionColumn("location", is_chosen=False))
    page = record_page(editor, add_collection(columns=columns), "Copper Wire")
    assert [words_in(cell) for cell in page.xpath("//tr[th='location']/td")] == ["Cellar"]


@pytest.mark.parametrize(
    ("view", "why"),
    [
        ({"filters": (FieldFilter("location", equals="Foyer"),)}, "Its “location” does not pass a filter."),
        ({"words": "quiz"}, "It does not fit the words “quiz”."),
        ({"statuses": ("cancelled",)}, "Its status is not among"),
        ({"first_day": "2037-01-25"}, "Its date is outside"),
    ],
)
def test_the_page_names_the_filter_that_leaves_a_record_out(editor, club, view, why):
    address = f"{add_collection(**view).get_absolute_url()}/records/{key_of(club, 'Copper Wire')}"
    assert why in words_in(visit(editor, address))


def test_the_page_says_so_if_a_record_is_left_out_for_want_of_a_date(editor, server):
    club = ShowFeed(server, "club", [COPPER], types={}, examples=[{"marks": {"title": "A Show Long Ago"}}])
    guide = add_collection()
    address = f"{guide.get_absolute_url()}/records/{club.crawler.rows.filter(record__isnull=False).first().key}"
    assert "It has no date" in words_in(visit(editor, address))


def test_the_way_back_leads_to_the_same_part_of_the_list_also_after_parting(editor, guide):
    [link] = visit(editor, guide.get_absolute_url(), show="merged", q="the").xpath("//a[.='2 sources']/@href")
    page = submit(editor, buttons(html.fromstring(editor.get(link).text), "Not the same")[0])
    assert page.xpath("//a[contains(., 'Back to')]/@href") == [f"{guide.get_absolute_url()}?show=merged&q=the"]


@pytest.mark.parametrize(("number", "parted"), list(enumerate(["club", "paper", "radio"])))
def test_any_source_can_be_parted_and_the_page_stays_with_the_others(editor, server, guide, number, parted):
    ShowFeed(server, "radio", [LANTERNS])
    before = groups(guide)
    page = submit(editor, buttons(record_page(editor, guide, "The Lanterns"), "Not the same")[number])
    others = sorted({"club", "paper", "radio"} - {parted})
    assert page.xpath("//*[@class='source-head']/bdi/text()") == others
    assert groups(guide) == sorted([["club"], ["club"], [parted], others])
    page = submit(editor, buttons(page, "Undo")[0])
    assert groups(guide) == before
    assert "The answer is taken back." in words_in(page)
    assert len(buttons(page, "Not the same")) == 3


def test_ticked_records_are_joined_with_all_that_is_in_them(editor, guide):
    page = visit(editor, guide.get_absolute_url())
    [join] = buttons(page, "Join into one")
    ids = page.xpath("//input[@name='ids']/@value")
    assert "Tick at least two" in words_in(submit(editor, join, ids=ids[:1]))
    assert "has left the collection" in words_in(submit(editor, join, ids=[ids[0], "un\0known"]))
    assert "The 3 records are now one." in words_in(submit(editor, join, ids=ids))
    assert groups(guide) == [["club", "club", "club", "paper"]]
    assert "one already" in words_in(submit(editor, join, ids=ids))
    assert len(buttons(visit(editor, f"{guide.get_absolute_url()}/records/{ids[2]}"), "Not the same")) == 4


def test_likely_records_are_offered_first_also_on_other_days(editor, server, club):
    shows = ["16 Jan 2037 11:00 - Flea Market - Yard", "9 Mar 2037 20:00 - Lanterns - Dock"]
    ShowFeed(server, "paper", [*shows, "17 Jan 2037 20:00 - Lanterns - Dock"])
    guide = add_collection()
    page = record_page(editor, guide, "The Lanterns")
    offered = [words_in(each)[:16].strip() for each in page.xpath("//div[starts-with(@id, 'offered-')]")]
    assert offered == ["Lanterns 17 Jan", "Lanterns 9 Mar 2"]
    found = visit(editor, page.xpath("//input[@name='back']/@value")[0], q="flea")
    page = submit(editor, *buttons(found, "Join with this"))
    assert page.xpath("//*[@class='source-head']/bdi/text()") == ["club", "paper"]


def test_a_collection_that_does_not_merge_offers_no_joining(editor, club):
    guide = add_collection(merge=False)
    assert not visit(editor, guide.get_absolute_url()).xpath("//input[@name='ids']")
    ids = [record.id for record in collected(guide)]
    assert "does not merge" in editor.post(f"{guide.get_absolute_url()}/join", {"ids": ids}, follow=True).text


# Answers


def test_contradictory_answers_end_in_the_last_and_each_can_be_taken_back(editor, server, club):
    paper = ShowFeed(server, "paper", ["2 Feb 2037 20:00 - Static Bloom - Dock"])
    radio = ShowFeed(server, "radio", ["9 Feb 2037 20:00 - Velvet Choir - Yard"])
    guide = add_collection()
    a, b, c = key_of(club, "Quiz Night"), key_of(paper, "Static Bloom"), key_of(radio, "Velvet Choir")
    join_records([a, b])
    join_records([b, c])
    part_record(a, [c])
    assert groups(guide) == [["club"]] * 3 + [["paper", "radio"]]
    page = visit(editor, f"{guide.get_absolute_url()}/answers")
    assert ["a later answer" in words_in(item) for item in page.find_class("decisions")[0]] == [False, False, True]
    submit(editor, buttons(page, "Take back")[0])
    assert ["club", "paper", "radio"] in groups(guide)
    assert "taken back already" in words_in(submit(editor, buttons(page, "Take back")[0]))


def test_a_join_outlasts_runs_edits_and_the_source_that_it_was_made_with(editor, server, club, guide):
    ShowFeed(server, "radio", ["9 Feb 2037 20:00 - Velvet Choir - Yard"])
    ids = [record.id for record in collected(guide) if record.text["title"] in ("The Lanterns", "Velvet Choir")]
    editor.post(f"{guide.get_absolute_url()}/join", {"ids": ids})
    club.show([QUIZ, COPPER, LANTERNS.replace("20:30", "21:00")])
    run(club.crawler)
    assert ["club", "paper", "radio"] in groups(guide)
    others = Crawler.objects.exclude(name="club").values_list("pk", flat=True)
    assert groups(collections.save("guide", Coverage(crawlers=tuple(others)), guide.view, guide)) == [
        ["paper", "radio"]
    ]


# Doubtful pairs


@pytest.mark.parametrize(("given", "count"), [("same", 3), ("different", 4)])
def test_a_pair_in_two_collections_is_asked_once_and_settled_in_both(editor, doubting, given, count):
    both = [add_collection(), add_collection("another")]
    [case] = cases(editor)
    assert inbox.count_waiting() == 1
    assert case.xpath(".//mark/text()") == ["Tram", "Shed", "Harbour", "Church"]
    assert "Same event" in words_in(case)
    page = html.fromstring(answer(editor, case, given).text)
    assert "Nothing to review" in words_in(page)
    assert [len(collected(each)) for each in both] == [count, count]
    assert len(submit(editor, *buttons(page, "Undo")).find_class("case")) == inbox.count_waiting() == 1


@pytest.mark.parametrize(("given", "count"), [("same", 3), ("different", 6)])
def test_one_answer_can_settle_two_places_for_all_their_events(editor, server, given, count):
    def shows(place, count):
        acts = ["The Lanterns", "Copper Wire", "Ivy Marsh"][:count]
        return [f"{16 + number} Jan 2037 20:30 - {act} - {place}" for number, act in enumerate(acts)]

    ShowFeed(server, "club", shows("Tram Shed", 3))
    paper = ShowFeed(server, "paper", shows("Depot", 2))
    guide = add_collection()
    first, _ = cases(editor)
    assert "Also for other events at “Tram Shed” and “Depot”" in words_in(first)
    first.find(".//input[@name='for_places']").checked = True
    assert "Nothing to review" in answer(editor, first, given).text
    paper.show(shows("The DEPOT", 3))
    run(paper.crawler)
    assert (len(collected(guide)), pairs.count_waiting()) == (count, 0)

    page = visit(editor, f"{guide.get_absolute_url()}/answers")
    assert "“Tram Shed” and “Depot” count as" in words_in(page)
    submit(editor, *buttons(page, "Take back"))
    assert (len(collected(guide)), pairs.count_waiting()) == (6, 3)


def test_a_pair_is_not_asked_once_a_record_of_it_is_left_out(editor, doubting):
    guide = add_collection()
    [case] = cases(editor, f"{guide.get_absolute_url()}/review")
    doubting.show([None, QUIZ])
    run(doubting.crawler)
    assert not [each for each in cases(editor) if "The same?" in words_in(each)]
    assert "no longer in doubt" in answer(editor, case, "same").text


def test_only_the_first_of_two_answers_counts(editor, doubting):
    add_collection()
    [case] = cases(editor)
    answer(editor, case, "different")
    assert "editor has already answered that those are different" in answer(editor, case, "same").text
    assert not MergeDecision.objects.get().is_same


def test_an_answer_does_not_count_for_records_that_have_changed(editor, doubting):
    add_collection()
    [case] = cases(editor)
    doubting.show([LANTERNS_ELSEWHERE.replace("Church", "Chapel")])
    run(doubting.crawler)
    assert "have changed since you saw them" in answer(editor, case, "same").text
    assert not MergeDecision.objects.exists()
