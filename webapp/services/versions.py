"""Every change to a crawler's patterns is a version. The highest number is in use."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from crawlers import Extractor
from crawlers.rules import Rule
from crawlers.training import TrainingSet, marks_to_data, sample_to_data
from webapp.database import lock_and_delete
from webapp.models import Crawler, Draft, Record, Version


@dataclass(frozen=True, slots=True)
class NewVersion:
    training_set: TrainingSet
    extractor: Extractor
    origin: str
    since: datetime | None = None
    kind: str = Version.MARKED


def versions_in_use() -> QuerySet[Version]:
    """Give each crawler's current version, and the older ones that still have records."""
    return Version.objects.filter(~is_replaced() | Exists(Record.objects.filter(version=OuterRef("pk"))))


def is_replaced() -> Exists:
    """For a query over versions: whether the crawler has a later one."""
    return Exists(Version.objects.filter(crawler=OuterRef("crawler"), number__gt=OuterRef("number")))


def unsaved(new: NewVersion, last_fields: Iterable[str] = ()) -> Version:
    """Make a version that belongs to no crawler yet. `last_fields` are those of the version before it."""
    # Columns stay where they are in exports, however the source has reordered its fields. A person can move them.
    types = new.extractor.all_types
    kept_in_place = {name: types[name] for name in last_fields if name in types}
    is_reordered = list(kept_in_place) != [name for name in types if name in kept_in_place]
    if is_reordered and new.training_set.keeps_field_order:
        kept_in_place = {}
    return Version(
        kind=new.kind,
        origin=new.origin,
        since=new.since,
        sample=sample_to_data(new.training_set),
        marks=marks_to_data(new.training_set),
        patterns=new.extractor.to_json(),
        fields=list((kept_in_place | types).items()),
    )


def add(crawler: Crawler, new: NewVersion) -> None:
    """Store the crawler's next version. Call it in a transaction that has locked the crawler."""
    last_number, last_fields = crawler.versions.order_by("number").values_list("number", "fields").last() or (0, [])
    version = unsaved(new, dict(last_fields))
    version.crawler = crawler
    version.number = last_number + 1
    version.save()
    crawler.version = version
    # Marks that were only looked at would be the old ones when they are next opened.
    lock_and_delete(Draft.objects.filter(crawler=crawler, history=[]))


# The text of each field. With none, it is a row that is not a record, and has its text under a blank name.
MarkedTexts = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class VersionDifference:
    only_there: list[MarkedTexts]
    only_now: list[MarkedTexts]
    shared: int
    rules_there: tuple[Rule, ...]
    rules_now: tuple[Rule, ...]


def compare(older: Version, current: Version) -> VersionDifference:
    """Find the examples that only one of two versions has."""
    there = _marked_texts(older)
    now = _marked_texts(current)
    only_there = [example for example in there if example not in now]
    only_now = [example for example in now if example not in there]
    shared = len(there) - len(only_there)
    return VersionDifference(only_there, only_now, shared, older.training_set.rules, current.training_set.rules)


def _marked_texts(version: Version) -> list[MarkedTexts]:
    return [tuple(example.texts.items()) for example in version.training_set.examples]
