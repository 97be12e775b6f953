"""Counts hits by their own date."""

from collections.abc import Sequence
from functools import cache

from django.db.models import Count, QuerySet
from django.utils.timezone import localdate

from crawlers.search.query import Query
from crawlers.search.trends import Tally, Trend, trends_of
from webapp.models.search import Entry
from webapp.services.search.criteria import Criteria


def trends(criteria: Criteria, others: Sequence[Query]) -> list[Trend]:
    """That of the search itself, and those of the terms that it is compared with."""
    tally = cache(lambda query: _tally(criteria.hits(query)))
    tallies = list(map(tally, (criteria.query, *others)))
    return trends_of(tallies, tally(Query()) if any(tallies) else {}, localdate(), criteria.written)


def _tally(entries: QuerySet[Entry]) -> Tally:
    return dict(entries.values_list("day").annotate(count=Count("*")).order_by())
