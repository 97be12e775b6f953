"""Reads the records of a topic for its exports."""

from dataclasses import replace

from django.db.models import Count, Max, Q, QuerySet, Sum

from crawlers.exports import ExportedRecord
from webapp.models import Crawler, Record
from webapp.models.topics import Topic
from webapp.services.exports.exported_records import COLUMNS, RecordReader


class TopicReader(RecordReader):
    """One crawler's records in a topic. One that has left is told as withdrawn, and only to those with a cursor."""

    def __init__(self, topic: Topic, crawler: Crawler, since: int | None, keeps_withdrawn: bool) -> None:
        super().__init__(crawler, since, keeps_withdrawn, names_crawler=True)
        self._filings = topic.filings.filter(crawler=crawler)
        if since is not None:
            self._filings = self._filings.filter(Q(change__gt=since) | Q(is_in=True, row__record__change__gt=since))
        elif keeps_withdrawn:
            self._filings = self._filings.filter(is_in=True)
        else:
            self._filings = self._filings.filter(is_in=True, row__record__withdrawn=False)

    def page(self, after: int, limit: int) -> tuple[list[ExportedRecord], int | None]:
        filings = {each.row_id: each for each in self._filings.filter(row__gt=after).order_by("row")[:limit]}
        records = []
        for row in Record.objects.filter(pk__in=filings).order_by("pk").values(*COLUMNS):
            record, filing = self._exported(row), filings[row["pk"]]
            state = record.state if filing.is_in else "withdrawn"
            records.append(replace(record, state=state, change=max(record.change, filing.change)))
        return records, max(filings) if len(filings) == limit else None


def crawlers_of(topic: Topic) -> QuerySet[Crawler]:
    return Crawler.objects.filter(pk__in=topic.filings.values("crawler"))


def last_changes(topic: Topic) -> object:
    """Differs whenever the topic's records do, and not for the other records of their crawlers."""
    # A sum, since one crawler may commit a lower number after another has committed a higher one.
    return topic.filings.aggregate(
        count=Count("pk"), moved=Max("change"), changed=Sum("row__record__change", filter=Q(is_in=True))
    )
