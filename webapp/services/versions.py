"""Every change to a crawler's patterns is a version. The highest number is in use."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, Max, OuterRef

from crawlers import Extractor
from crawlers.training import TrainingSet, marks_to_data, sample_to_data
from webapp.models import Crawler, Draft, Version


@dataclass(frozen=True, slots=True)
class NewVersion:
    training_set: TrainingSet
    extractor: Extractor
    origin: str
    since: datetime | None = None
    kind: str = Version.MARKED


def is_replaced() -> Exists:
    """For a query over versions: whether the crawler has a later one."""
    return Exists(Version.objects.filter(crawler=OuterRef("crawler"), number__gt=OuterRef("number")))


def add(crawler: Crawler, new: NewVersion) -> None:
    """Call it in a transaction that has locked the crawler."""
    # Columns stay where they are in exports, however the source has reordered its fields.
    last = crawler.versions.order_by("number").values_list("fields", flat=True).last() or []
    types = {name: type for name, type in last if name in new.extractor.all_types} | new.extractor.all_types
    crawler.version = Version.objects.create(
        crawler=crawler,
        number=crawler.versions.aggregate(last=Max("number", default=0))["last"] + 1,
        kind=new.kind,
        origin=new.origin,
        since=new.since,
        sample=sample_to_data(new.training_set),
        marks=marks_to_data(new.training_set),
        patterns=new.extractor.to_json(),
        fields=list(types.items()),
    )
    # Marks that were only looked at would be the old ones when they are next opened.
    Draft.objects.filter(crawler=crawler, history=[]).delete()


# The text of each field. With none, it is a row that is not a record, and has its text under a blank name.
Taught = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class VersionDifference:
    only_there: list[Taught]
    only_now: list[Taught]
    shared: int


def compare(older: Version, current: Version) -> VersionDifference:
    there, now = _taught(older.training_set), _taught(current.training_set)
    only_there = [example for example in there if example not in now]
    return VersionDifference(
        only_there, [example for example in now if example not in there], len(there) - len(only_there)
    )


def _taught(training_set: TrainingSet) -> list[Taught]:
    return [tuple(example.texts.items()) for example in training_set.examples]
