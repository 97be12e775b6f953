"""Crawlers on pages with microdata: without marks, and with marks that were made before it was read."""

import pytest

from crawlers.formats.html import reader
from tests.support.crawlers import add_crawler, fresh, records, run
from tests.support.feeds import ACTS
from tests.support.marking import Screen

pytestmark = pytest.mark.django_db

CARD = """<li itemscope itemtype="https://schema.org/Event"><h3 itemprop="name">{title}</h3>
<p itemprop="startDate" content="2099-03-1{n}T20:00-04:00">1{n} March 2099</p><i>20:00</i>
<link itemprop="eventStatus" href="https://schema.org/EventCancelled"></li>"""
MARKED = {"examples": [{"marks": {"act": ACTS[1], "day": "11 March 2099"}}], "types": {"day": "date"}}


def serve(server, count=4):
    cards = "".join(CARD.format(n=n, title=title) for n, title in enumerate(ACTS[:count]))
    return server.serve("/agenda", f'<!doctype html><html lang="en"><!--{count}--><ul>{cards}</ul>', "text/html")


def contents(crawler):
    return sorted((record["id"], record["text"], record["values"]) for record in records(crawler))


def test_a_page_with_microdata_needs_no_marks(server):
    [first, *_] = records(add_crawler(serve(server)))
    assert first["values"] == {"title": ACTS[0], "date": "2099-03-10", "time": "20:00-04:00", "status": "cancelled"}


def test_marks_from_before_microdata_was_read_keep_their_fields_and_ids(server, editor, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(reader, "items_of", lambda page: [])
        crawler = add_crawler(serve(server, 3), **MARKED)
    before = contents(crawler)
    Screen.of(editor, crawler).save()
    serve(server)
    assert run(crawler).status == "ok"
    after = contents(crawler)
    assert (len(after), [each for each in after if each in before]) == (4, before)
    assert [name for name, _ in fresh(crawler).version.fields] == ["act", "day"]


@pytest.mark.parametrize(("more", "has_status"), [({}, False), ({"own_fields": True}, True)])
def test_a_definition_with_marks_has_the_microdata_s_fields_only_if_it_asks(server, more, has_status):
    assert ("status" in records(add_crawler(serve(server), **MARKED, **more))[0]["values"]) == has_status
