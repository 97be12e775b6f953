"""How an older version differs from the one in use, and going back to it."""

from dataclasses import dataclass

from crawlers.patterns.marks import texts_by_field
from crawlers.training import TrainingSet
from webapp.models import Crawler, Version
from webapp.services.crawlers.edits import Proposal
from webapp.services.versions import NewVersion

# The text of each field. With none, it is a row that is not a record, and has its text under a blank name.
Taught = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Difference:
    only_there: list[Taught]
    only_now: list[Taught]
    shared: int


def difference(older: Version, current: Version) -> Difference:
    there, now = _taught(older.training_set), _taught(current.training_set)
    only_there = [example for example in there if example not in now]
    return Difference(only_there, [example for example in now if example not in there], len(there) - len(only_there))


def restoring(crawler: Crawler, older: Version) -> Proposal:
    origin = f"Version {older.number} was restored."
    extractor = older.extractor.resumed(crawler.zone_name, {})
    return Proposal(crawler, NewVersion(older.training_set, extractor, origin, older.since, Version.RESTORED))


def _taught(training_set: TrainingSet) -> list[Taught]:
    taught = [
        tuple(texts_by_field(example.row, example.marks).items()) or (("", next(iter(example.row.parts.values()), "")),)
        for example in training_set.all_examples
    ]
    return taught + [(("", mark.text(training_set.pages)),) for mark in training_set.dismissed]
