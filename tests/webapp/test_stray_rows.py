"""A row in a new layout waits in Review, where one answer settles it."""

import pytest

from tests.crawlers.pages.test_strays import BOX, FEATURED, FIRST, GALA, TITLES, page
from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.marking import Screen
from tests.support.review import answer, cases

pytestmark = pytest.mark.django_db


def serve(server, kind, extra="", at=2):
    return server.serve("/agenda", page(kind, extra, at).page.source, "text/html")


def with_featured(server, kind, featured):
    crawler = add_crawler(serve(server, kind), examples=[FIRST], types={"date": "date"})
    serve(server, kind, featured)
    report = run(crawler)
    assert (report.status, report.new, report.changed, report.held) == ("ok", 0, 0, 1)
    return crawler


@pytest.mark.parametrize(("kind", "featured"), FEATURED)
def test_marking_it_publishes_it_and_the_next_one_like_it(server, editor, kind, featured):
    crawler = with_featured(server, kind, featured)
    ids = [record["id"] for record in records(crawler)]
    screen = Screen.of(editor, crawler, row=crawler.rows.exclude(cause="").get().key)
    screen.mark_on_page("Winter Gala", **GALA["marks"])
    screen.save()
    assert (records(crawler)[-1]["text"], fresh(crawler).held_count) == (GALA["marks"], 0)
    serve(server, kind, featured + featured.replace("Winter Gala", "Spring Ball").replace("gala", "ball"), 4)
    assert run(crawler).held == 0
    assert titles(crawler) == [*TITLES, "Winter Gala", "Spring Ball"]
    assert [record["id"] for record in records(crawler)][:5] == ids


@pytest.mark.parametrize("kind", ["cards", "runs"])
def test_not_a_record_settles_it_wherever_it_moves(server, editor, kind):
    crawler = with_featured(server, kind, BOX)
    [case] = cases(editor)
    assert "Winter Gala" in case.text_content()
    answer(editor, case, "dismiss")
    serve(server, kind, BOX.replace("6 Feb", "7 Feb"), 0)
    assert (run(crawler).held, cases(editor), titles(crawler)) == (0, [], TITLES)
