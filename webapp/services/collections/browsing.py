"""Finds and counts a collection's stored records for a person: those that are in, and those that are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import add

from django.db.models import Case, Count, F, Q, QuerySet, Sum, When
from django.utils.timezone import now
from rapidfuzz.fuzz import token_set_ratio

from crawlers.collections.combining import combine
from crawlers.collections.filtering import ENDED, FILTERED, GONE, MERGED, REMOVED, WITHDRAWN, judge
from crawlers.collections.occurrences import days_of, is_only_published
from crawlers.collections.view import BY_DATE, CollectionView
from crawlers.exports.records import ExportedRecord, title_of
from crawlers.notices.finding import CANCELLED, POSTPONED, SOLD_OUT
from crawlers.values.comparing import comparable
from webapp.models import Crawler
from webapp.models.collections import Collection, MergedRecord
from webapp.services.collections.regrouping import profiles_of, read_group_members
from webapp.services.collections.sources import CollectionSources, coverage_of, covered_crawlers
from webapp.services.exports.collected import chosen_records

LEFT_OUT = {ENDED: "past", GONE: "gone from the source", FILTERED: "filtered out", WITHDRAWN: "withdrawn"}
_WHY_LEFT_OUT = {ENDED: "It is past.", GONE: "No source lists it any more.", WITHDRAWN: "It has been withdrawn."}
# The parts of the records that are in, each with its label. A reason in `LEFT_OUT` names a part too.
PARTS = {
    "": ("In the collection", Q()),
    "merged": ("From several sources", Q(source_count__gt=1)),
    "disagreeing": ("Sources disagree", Q(has_disagreements=True)),
    "cancelled": ("Cancelled", Q(status=CANCELLED)),
    "postponed": ("Postponed", Q(status=POSTPONED)),
    "sold-out": ("Sold out", Q(status=SOLD_OUT)),
}
MOST_WORDS = 10
NEWEST = "newest"
OLDEST = "oldest"
ORDERS = {NEWEST: "Newest first", OLDEST: "Oldest first"}
_BY_DAY = {NEWEST: (F("first_day").desc(nulls_last=True), "-pk"), OLDEST: (F("first_day").asc(nulls_last=True), "pk")}

OFFERED = 8
# So many are read by their words, and again by their day, to choose those that are offered.
CONSIDERED = 150
TELLING_WORDS = 4
# In points of likeness, where equal titles have 100.
SAME_DAY = 30
LEAST_UNASKED = 70


@dataclass(frozen=True, slots=True)
class Tally:
    # By part: how many merged records it has.
    parts: dict[str, int]
    # All the merged records, and the sources' records that they stand for.
    merged: int
    members: int


def select(collection: Collection, part: str, words: str, order: str = "") -> QuerySet[MergedRecord, int]:
    """Give the primary keys of a part in one of `ORDERS`.

    By default they are in the collection's order, or the latest first if they are left out.
    """
    if part in LEFT_OUT:
        records = collection.records.filter(left_because=part).order_by(*_BY_DAY[order or NEWEST])
    elif order:
        _, wanted = PARTS[part]
        records = collection.records.filter(wanted, left_because="").order_by(*_BY_DAY[order])
    else:
        _, wanted = PARTS[part]
        records = chosen_records(collection, since=None).filter(wanted)
    return with_words(records, words).values_list("pk", flat=True)


def choose_part(asked: str) -> str:
    if asked in PARTS or asked in LEFT_OUT:
        return asked
    return ""


def list_orders(collection: Collection) -> dict[str, str]:
    """Give the orders that a collection's stories can be shown in, the usual one first. Events have only one."""
    view = collection.view
    has_news_feeds = "published" in collection.column_names and "date" not in collection.column_names
    if not has_news_feeds and not covered_crawlers(coverage_of(collection)).filter(kind=Crawler.SITE).exists():
        return {}
    if not view.sort:
        return dict(ORDERS)
    if view.sort != BY_DATE:
        return {"": "In the collection’s order", **ORDERS}
    # The collection's own order also knows the time of day.
    if view.is_descending:
        return {"": ORDERS[NEWEST], OLDEST: ORDERS[OLDEST]}
    return {"": ORDERS[OLDEST], NEWEST: ORDERS[NEWEST]}


def choose_order(orders: dict[str, str], asked: str) -> str:
    if asked in orders:
        return asked
    return next(iter(orders), "")


def tally(collection: Collection, words: str) -> Tally:
    conditions = {part: Q(left_because="") & wanted for part, (_, wanted) in PARTS.items()}
    conditions |= {reason: Q(left_because=reason) for reason in LEFT_OUT}
    counts = {f"part_{number}": Count("pk", filter=wanted) for number, wanted in enumerate(conditions.values())}
    records = with_words(_in_or_left_out(collection), words)
    found = records.aggregate(merged=Count("pk"), members=Sum("source_count", default=0), **counts)
    parts = {part: found[alias] for part, alias in zip(conditions, counts, strict=True)}
    return Tally(parts, found["merged"], found["members"])


def stories_behind(records: Sequence[ExportedRecord]) -> list[tuple[int, str] | None]:
    """Give for each record the crawler and the key of its story, if it is one: a site's, or else a news feed's."""
    names = {source.crawler for record in records for source in record.sources}
    crawlers = {crawler.name: crawler for crawler in Crawler.objects.filter(name__in=names).only("name", "kind")}
    found = []
    for record in records:
        sources = [source for source in record.sources if source.crawler in crawlers]
        stories = [source for source in sources if crawlers[source.crawler].is_site]
        if not stories and is_only_published(record):
            stories = sources
        found.append(next(((crawlers[story.crawler].pk, story.id) for story in stories), None))
    return found


def record_at(collection: Collection, key: str) -> MergedRecord | None:
    """Find the record with an id, or the one that it is part of by now."""
    if not key.isalnum():
        return None
    record = collection.records.filter(key=key).first()
    if record and record.left_because not in (MERGED, REMOVED):
        return record
    holder = collection.records.filter(members__key=key).first()
    if holder is None and record and record.merged_into:
        return record_at(collection, record.merged_into)
    return holder


def why_left_out(stored: MergedRecord, sources: CollectionSources) -> str:
    """Say in a sentence why a record is left out, naming the filter if one does it. Blank for one that is in."""
    if stored.left_because != FILTERED:
        return _WHY_LEFT_OUT.get(stored.left_because, "")
    members = {member.key: member for member in stored.members.all()}
    group = read_group_members(sources, members, profiles_of(members.values()))
    if not group:
        return ""
    # A filter may be on a column that is not chosen, and so is not stored.
    record = combine(list(group.values()))
    view = sources.view
    checks = []
    for wanted in view.filters:
        checks.append((CollectionView(filters=(wanted,)), f"Its “{wanted.field}” does not pass a filter."))
    checks.append((CollectionView(words=view.words), f"It does not fit the words “{view.words}”."))
    checks.append((CollectionView(statuses=view.statuses), "Its status is not among those that are chosen."))
    for one_filter, sentence in checks:
        if judge(record, one_filter, now()).left_because:
            return sentence
    if not days_of(record) or (view.upcoming and is_only_published(record)):
        return "It has no date of an event, and the collection goes by dates."
    return "Its date is outside those that the collection shows."


def offered_to_join(collection: Collection, record: MergedRecord, words: str) -> list[MergedRecord]:
    """Offer records that may be the same thing, the likeliest first: with these words, or else any that are alike."""
    title = comparable(title_of(record.exported))
    others = with_words(_in_or_left_out(collection), words).exclude(pk=record.pk)
    considered = set(_by_shared_words(others, title)[:CONSIDERED])
    if record.first_day:
        considered.update(_by_shared_words(others.filter(first_day=record.first_day), title)[:CONSIDERED])
    ranked = []
    for other in MergedRecord.objects.filter(pk__in=considered):
        days = abs(((other.first_day or date.min) - (record.first_day or date.min)).days)
        points = token_set_ratio(title, comparable(title_of(other.exported)))
        if record.first_day and not days:
            points += SAME_DAY
        if words or points >= LEAST_UNASKED:
            ranked.append((not other.is_in, -points, days, other.pk, other))
    return [other for *_, other in sorted(ranked)[:OFFERED]]


def _by_shared_words(records: QuerySet[MergedRecord], title: str) -> QuerySet[MergedRecord, int]:
    longest = sorted(set(re.findall(r"\w+", title)), key=lambda word: (-len(word), word))[:TELLING_WORDS]
    shared = reduce(add, [Case(When(words__contains=word, then=1), default=0) for word in longest or [title]])
    return records.order_by(shared.desc(), "-is_in", "-pk").values_list("pk", flat=True)


def _in_or_left_out(collection: Collection) -> QuerySet[MergedRecord]:
    """Skip the records that have no members any more, and are kept only for cursors."""
    return collection.records.exclude(left_because__in=[MERGED, REMOVED])


def with_words(records: QuerySet[MergedRecord], words: str) -> QuerySet[MergedRecord]:
    """Keep the records that have every typed word in a chosen column, if only as part of a word."""
    for word in comparable(words.replace("\0", " ")).split()[:MOST_WORDS]:
        records = records.filter(words__contains=word.strip('"“”„«»'))
    return records
