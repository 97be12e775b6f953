"""Collections over feeds of shows, in the tests' own database."""

from crawlers.collections.view import CollectionView
from tests.support.crawlers import add_crawler
from tests.support.feeds import Feed
from webapp.services.collections import answers, collections, updating
from webapp.services.collections.sources import Coverage

SAMPLE = "3 Jan 2020 18:00 - A Show Long Ago - Attic"
SAMPLE_MARKS = {"date": "3 Jan 2020", "time": "18:00", "title": "A Show Long Ago", "location": "Attic"}


class ShowFeed(Feed):
    """A crawler with the tag "town", over shows like "16 Jan 2037 20:30 - The Lanterns - Main Hall".

    A show keeps its place in `shows` as its identity, so that changing one moves it. None takes it off the feed.
    """

    def __init__(self, server, name, shows, **definition):
        super().__init__(server, [], path=f"/{name}.xml")
        self.name = name
        usual = {"name": name, "tags": ["town"], "timezone": "Europe/Amsterdam", "examples": [{"marks": SAMPLE_MARKS}]}
        self.show(shows)
        self.items.append(self._item(-1, SAMPLE))
        self.crawler = add_crawler(self, **usual | definition)

    def show(self, shows):
        self.shows = list(shows)
        self.items = [self._item(number, show) for number, show in enumerate(self.shows) if show]

    def _item(self, number, show):
        link = self.server.url(f"/{self.name}/{number}")
        return {"title": show, "link": link, "guid": link}


def add_collection(name="guide", coverage=None, **view):
    """By default: what is upcoming under the tag "town", by date."""
    view = CollectionView(**{"upcoming": True, "sort": "date"} | view)
    collection = collections.save(name, coverage or Coverage(tags=("town",)), view)
    updating.catch_up(collection)
    return collection


def collected(collection):
    """The records that are in a collection now, in ascending order."""
    updating.catch_up(collection)
    return [record.exported for record in collection.records.filter(is_in=True).order_by("sort_key", "pk")]


def join_records(ids):
    return answers.decide([[id] for id in ids], is_same=True)


def part_record(id, others):
    return answers.decide([[id], list(others)], is_same=False)
