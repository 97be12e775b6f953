import json
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from django.core.management import call_command

from tests.support.collections import add_collection, collected
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from tests.support.news import Newspaper, text_of, title_of
from webapp.models.collections import DoubtfulPair

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_sites_story_and_its_summaries_in_feeds_are_one_record(server, tmp_path):
    paper = Newspaper(server, 3)
    definitions = [{"name": "paper", "kind": "site", "url": paper.url}]
    today = format_datetime(datetime.now(UTC))
    for name in ("morning", "evening"):
        reprint = {"title": title_of(1), "description": text_of(1)[0][:200] + "…", "pubDate": today}
        own = {"title": f"Letters of the {name}", "description": "Our readers write to us.", "pubDate": today}
        definitions.append({"name": name, "url": Feed(server, [reprint, own], path=f"/{name}.xml").url})
    for definition in definitions:
        path = tmp_path / "definition.json"
        path.write_text(json.dumps(definition | {"tags": ["town"]}))
        call_command("add", str(path))
        call_command("run", definition["name"])
    records = collected(add_collection(upcoming=False))
    merged = [record for record in records if len(record.sources) > 1]
    assert [[source.crawler for source in record.sources] for record in merged] == [["paper", "morning", "evening"]]
    assert len(records) == 5
    assert not DoubtfulPair.objects.exists()


def feed_dated_by_publication(server, name, title, day, **definition):
    """The day of publishing is called "date", as a suggested table calls it."""
    item = {"title": title, "description": text_of(1)[0][:200], "pubDate": f"{day} 10:00:00 GMT"}
    marks = {"title": title, "date": day, "description": item["description"]}
    feed = Feed(server, [item], path=f"/{name}.xml")
    add_crawler(feed, name=name, tags=["town"], types={"date": "date"}, examples=[{"marks": marks}], **definition)


def test_feeds_whose_date_is_that_of_publishing_have_stories(server):
    feed_dated_by_publication(server, "morning", title_of(1), "11 Mar 2020")
    feed_dated_by_publication(server, "weekly", title_of(1), "14 Mar 2020")
    [story] = collected(add_collection(upcoming=False))
    assert (len(story.sources), story.meanings["date"]) == (2, "published")


@pytest.mark.parametrize(("day", "fixed"), [("11 Mar 2037", {}), ("11 Mar 2020", {"venue": "Attic"})])
def test_a_feed_that_announces_ahead_or_names_a_place_has_events(server, day, fixed):
    feed_dated_by_publication(server, "club", "The Lanterns", day, fixed=fixed)
    [event] = collected(add_collection(upcoming=False))
    assert event.meanings["date"] == "date"
