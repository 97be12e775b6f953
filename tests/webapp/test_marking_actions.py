"""The marking screen's actions, which are the same on a feed and on a page, and how they are stored."""

from importlib import import_module

import pytest
from django.db import connection

from crawlers.patterns import list_learning
from crawlers.sources import Source
from crawlers.training import training_set as training_sets
from crawlers.training import training_set_from_data
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from tests.support.marking import Screen
from tests.support.programme import lines
from tests.support.saving import Marking
from tests.support.venue import EXAMPLE, SHOWS, Venue
from webapp.models import Draft
from webapp.services.marking import actions, drafts

pytestmark = pytest.mark.django_db

TITLES = [show[2] for show in SHOWS]


@pytest.fixture(params=["feed", "page"])
def url(request, server):
    if request.param == "feed":
        return Feed(server, lines(SHOWS, "{date} {time} - {title} - {hall}")).url
    return Venue(server).url


def said():
    return [example.texts for example in Draft.objects.get().training_set.examples]


def states(marking):
    return [row["state"] for row in Screen(marking.editor, marking.url).state["rows"]]


def test_a_dismissed_row_that_is_then_marked_is_a_record(editor, url):
    marking = Marking(editor, url)
    marking.mark(TITLES[3], title=TITLES[3], location="Main Hall")
    marking.dismiss(TITLES[1])
    assert states(marking)[:4] == ["read", "dismissed", "read", "marked"]
    marking.mark(TITLES[1], title=TITLES[1], location="Café")
    assert said() == [{"title": TITLES[3], "location": "Main Hall"}, {"title": TITLES[1], "location": "Café"}]
    assert states(marking)[:4] == ["read", "marked", "read", "marked"]


def test_a_marked_row_that_is_then_dismissed_loses_its_marks(editor, url):
    marking = Marking(editor, url)
    marking.mark(TITLES[3], title=TITLES[3], location="Main Hall")
    marking.mark(TITLES[1], title=TITLES[1], location="Café")
    marking.dismiss(TITLES[1])
    record, dismissed = said()
    assert record["title"] == TITLES[3]
    assert TITLES[1] in dismissed[""]


def test_a_record_says_nothing_about_a_later_field_until_it_is_marked_again(editor, url):
    marking = Marking(editor, url)
    marking.mark(TITLES[3], title=TITLES[3], location="Main Hall")
    marking.mark(TITLES[1], title=TITLES[1], time="15:00")
    assert [example.unknown for example in Draft.objects.get().training_set.examples] == [{"time"}, set()]
    marking.mark(TITLES[3], time="19:30")
    assert [example.unknown for example in Draft.objects.get().training_set.examples] == [set(), set()]
    assert said()[0] == {"title": TITLES[3], "time": "19:30", "location": "Main Hall"}


def test_marks_move_to_the_row_with_the_same_text_that_is_marked_last(editor, server):
    items = [{"title": "Quiz - Café", "link": f"https://example.org/{number}"} for number in range(2)]
    screen = Screen(editor, editor.post("/add", {"url": Feed(server, [*items, "Jazz - Cellar"]).url}).url)
    screen.mark(0, title="Quiz")
    state = screen.mark(1, location="Café")
    assert [len(row["marks"]) for row in state["rows"]] == [0, 2, 0]


def test_the_page_of_one_record_cannot_be_dismissed(editor, server):
    crawler = add_crawler(Venue(server).url, examples=[EXAMPLE])
    draft = drafts.reopen(crawler)
    screen = Screen(editor, drafts.open_detail(draft, server.url("/show/openstage")))
    answer = screen.send(action="dismiss", copy=screen.sample["copy"], place=screen.state["rows"][0]["place"])
    assert "belongs to one record" in answer["error"]


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_while_a_page_is_parsed_or_marks_are_learned(editor, server, monkeypatch):
    crawler = add_crawler(Venue(server).url, examples=[EXAMPLE])
    calls = set()

    def watch(module, name):
        function = getattr(module, name)

        def watched(*arguments):
            calls.add((name, connection.in_atomic_block))
            return function(*arguments)

        monkeypatch.setattr(module, name, watched)

    watch(training_sets, "_parse")
    watch(list_learning, "learn_patterns")
    marking = Marking(editor, crawler)
    marking.mark(TITLES[3], title=TITLES[3])
    marking.dismiss(TITLES[1])
    marking.act("undo")
    drafts.open_detail(Draft.objects.get(), server.url("/show/openstage"))
    assert calls == {("_parse", False), ("learn_patterns", False)}


@pytest.mark.database
def test_a_change_from_another_tab_that_comes_in_between_is_kept(url):
    draft = drafts.start(Source(url))
    waiting = [{"action": "language", "language": "nl"}]

    def change(training_set):
        if waiting:
            other_request = waiting.pop()
            drafts.edit(draft.pk, lambda other: actions.apply(other, other_request))
        return actions.apply(training_set, {"action": "type", "field": "cost", "type": "price"})

    drafts.edit(draft.pk, change)
    draft.refresh_from_db()
    assert (draft.training_set.language, draft.training_set.types["cost"]) == ("nl", "price")
    assert len(draft.history) == 2


def test_a_change_to_a_draft_that_goes_meanwhile_is_refused(url):
    draft = drafts.start(Source(url))

    def change(training_set):
        drafts.discard(draft)
        return actions.apply(training_set, {"action": "language", "language": "nl"})

    with pytest.raises(drafts.DraftGone):
        drafts.edit(draft.pk, change)


def test_marks_that_were_stored_apart_for_rows_and_pages_keep_their_texts():
    def mark(field, part, start, end):
        return {"field": field, "part": part, "start": start, "end": end}

    fetched = {"url": "https://example.org/", "fetched_at": "2027-01-01T00:00:00+00:00"}
    sample = fetched | {
        "title": "",
        "language": None,
        "fields": [],
        "rows": [{"parts": [["title", "Closed"]]}, {"parts": [["title", "Quiz - Café"]]}],
        "copies": [
            fetched | {"source": "<p>Jazz</p><p>Advert</p>", "is_detail": False},
            fetched | {"source": "<p>Tickets €18</p>", "is_detail": True},
        ],
    }
    stored = {
        "marks": [[1, [mark("title", "title", 0, 4)]], [0, []]],
        "unknown": [[1, ["hall"]]],
        "page_marks": [[4, [mark("price", "1", 8, 11)]], [7, [mark("title", "0", 0, 4)]]],
        "page_unknown": [[7, ["time"]]],
        "dismissed": [mark("", "0", 5, 11)],
        "next_link": None,
        "types": [["title", "text"]],
        "language": "",
        "answers": {},
    }
    joined = import_module("webapp.migrations.0010_one_kind_of_example").join_examples(stored)
    examples = training_set_from_data(sample, joined).examples
    assert [(example.texts, example.unknown, example.is_detail) for example in examples] == [
        ({"title": "Quiz"}, {"hall"}, False),
        ({"": "Closed"}, set(), False),
        ({"price": "€18"}, set(), True),
        ({"title": "Jazz"}, {"time"}, False),
        ({"": "Advert"}, set(), False),
    ]
