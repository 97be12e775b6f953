import json

import pytest

from crawlers import FieldmarkError
from tests.support.crawlers import add_crawler, records, run, titles
from tests.support.feeds import ACTS, LATER
from webapp.models import Crawler
from webapp.services.crawlers.definitions import definition_json

pytestmark = pytest.mark.django_db


def test_a_definition_takes_the_suggestion_and_follows_its_source(feed):
    crawler = add_crawler(feed.url, examples="suggested")
    feed.items.append(LATER)
    run(crawler)
    assert sorted(titles(crawler)) == sorted([*ACTS, "Static Bloom"])


def test_its_export_has_ordinary_examples_and_gives_the_same_columns(feed):
    crawler = add_crawler(feed.url, examples="suggested", removed_fields=["time"], types={"date": "text"})
    exported = json.loads(definition_json(crawler))
    assert exported["examples"][0]["marks"]["title"] == ACTS[0]
    copy = add_crawler(feed.url, **exported | {"name": "copy"})
    assert copy.version.fields == crawler.version.fields
    assert [list(field) for field in crawler.version.fields[:2]] == [["title", "text"], ["date", "text"]]
    assert "time" not in records(copy)[0]["text"]


def test_a_definition_keeps_the_order_of_day_and_month_that_the_page_states(server):
    rows = "".join(f"<tr><td>{act}</td><td>04/03/2026</td></tr>" for act in ACTS)
    page = f"<html lang=en><p>From (MM/DD/YYYY)</p><table><tr><th>Case</th><th>Filed</th></tr>{rows}</table>"
    crawler = add_crawler(server.serve("/cases", page.encode(), "text/html"), examples="suggested")
    assert [record["values"]["date"] for record in records(crawler)] == ["2026-04-03"] * len(ACTS)


def test_a_source_without_a_list_adds_nothing(server):
    url = server.serve("/closed", b"<html><h1>Closed</h1><p>We are back in March.</p></html>", "text/html")
    with pytest.raises(FieldmarkError, match="No list was found"):
        add_crawler(url, examples="suggested")
    assert not Crawler.objects.exists()


def test_any_other_word_for_the_examples_is_refused(feed):
    with pytest.raises(FieldmarkError, match='or "suggested"'):
        add_crawler(feed.url, examples="suggest")
