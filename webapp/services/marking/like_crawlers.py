"""A new crawler's first marks: those of a crawler whose source is laid out alike, or else a suggestion of its own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import QuerySet

from crawlers import Document, Extractor
from crawlers.field_names import is_removed
from crawlers.suggestions.like_sources import marks_like
from crawlers.suggestions.likeness import LEAST_CLUES, clues_in, clues_needed_by
from crawlers.training import TrainingSet
from crawlers.training.own_fields import kept_own_fields
from webapp.models import Crawler, Version
from webapp.models.crawlers import without_removed
from webapp.services.marking import lists, suggested
from webapp.services.versions import is_replaced

# How many of the likeliest crawlers are tried: of those that people marked, and of those accepted as suggested.
MOST_MARKED = 8
MOST_ACCEPTED = 4
MOST_WITH_SAME_CLUES = 2
REMEMBERED_VERSIONS = 10_000


@dataclass(frozen=True, slots=True)
class ChosenFields:
    """The only fields that a person wants, and when they said so. No names leave the choice to Fieldmark."""

    names: Sequence[str] = ()
    chosen_at: datetime | None = None

    def are_replaced_by(self, version: Version) -> bool:
        """Tell whether a person has since corrected a table in these fields, and so has said better what they want."""
        is_later = self.chosen_at is not None and version.created_at > self.chosen_at
        shared = dict(version.fields).keys() & self.names
        return is_later and version.kind != Version.ACCEPTED and 2 * len(shared) >= len(self.names)


ANY_FIELDS = ChosenFields()


class FirstMarks(NamedTuple):
    training_set: TrainingSet
    like_crawler_id: int | None = None


class _Candidate(NamedTuple):
    pk: int
    created_at: datetime
    kind: str
    url: str


def first_marks(document: Document, chosen: ChosenFields = ANY_FIELDS) -> FirstMarks:
    """Follow a like crawler, unless it lacks chosen fields that can be found without it."""
    like, is_complete = _follow_likeliest(document, _versions_in_use(), chosen)
    if like and is_complete:
        return like
    own = suggested.training_set_for(lists.first_choice(document), suggested.with_types(chosen.names))
    if like and len(_fields_of(like.training_set)) >= len(_fields_of(own)):
        return like
    return FirstMarks(own)


def marked_since(moment: datetime) -> QuerySet[Version]:
    return _versions_in_use().filter(created_at__gt=moment).exclude(kind__in=[Version.ACCEPTED, Version.REPAIRED])


def follow_marked_since(moment: datetime, document: Document, chosen: ChosenFields) -> FirstMarks | None:
    """Follow a like crawler that a person has marked or corrected after that moment, if there is one."""
    like, is_complete = _follow_likeliest(document, marked_since(moment), chosen)
    return like if is_complete else None


def _versions_in_use() -> QuerySet[Version]:
    return without_removed(Version.objects.filter(~is_replaced(), crawler__kind=Crawler.LIST))


def _fields_of(training_set: TrainingSet) -> set[str]:
    return {name for name in training_set.marked_fields if not is_removed(name)} | kept_own_fields(training_set).keys()


def _follow_likeliest(
    document: Document, versions: QuerySet[Version], chosen: ChosenFields
) -> tuple[FirstMarks | None, bool]:
    """Give the marks of the first crawler that fits, and whether they have all the fields that are wanted."""
    for candidate in _likeliest(document, versions):
        version = Version.objects.defer("sample").filter(pk=candidate.pk).first()
        if version is None:
            continue
        wanted = {} if chosen.are_replaced_by(version) else suggested.with_types(chosen.names)
        training_set = marks_like(version.extractor, partial(_training_set_of, version), document, wanted)
        if training_set:
            return FirstMarks(training_set, version.crawler_id), wanted.keys() <= _fields_of(training_set)
    return None, False


def _training_set_of(version: Version) -> TrainingSet:
    return version.training_set


def _likeliest(document: Document, versions: QuerySet[Version]) -> list[_Candidate]:
    """Choose by clues, of which the rare ones count most. What a person marked is tried first, from the latest on."""
    rows = versions.order_by("-pk").values_list("pk", "created_at", "kind", "crawler__url")
    needed = {candidate: _clues_of(candidate.pk, candidate.created_at) for candidate in map(_Candidate._make, rows)}
    if not any(needed.values()):
        return []
    present = clues_in(document)
    uses = Counter(clue for clues in needed.values() for clue in clues)
    host = urlsplit(document.url).hostname

    def likelihood(candidate: _Candidate) -> float:
        rarity = sum(1 / uses[clue] for clue in needed[candidate] & present)
        return rarity + (urlsplit(candidate.url).hostname == host)

    fitting = [one for one, clues in needed.items() if clues and len(clues & present) >= LEAST_CLUES * len(clues)]
    fitting.sort(key=likelihood, reverse=True)
    marked = _without_repeats([one for one in fitting if one.kind != Version.ACCEPTED], needed)
    accepted = _without_repeats([one for one in fitting if one.kind == Version.ACCEPTED], needed)
    return sorted(marked[:MOST_MARKED], reverse=True) + accepted[:MOST_ACCEPTED]


def _without_repeats(candidates: list[_Candidate], needed: Mapping[_Candidate, frozenset[str]]) -> list[_Candidate]:
    """A hundred crawlers of one layout must not keep another from being tried."""
    counts: Counter[frozenset[str]] = Counter()
    kept = []
    for candidate in candidates:
        counts[needed[candidate]] += 1
        if counts[needed[candidate]] <= MOST_WITH_SAME_CLUES:
            kept.append(candidate)
    return kept


@lru_cache(maxsize=REMEMBERED_VERSIONS)
def _clues_of(version_id: int, created_at: datetime) -> frozenset[str]:
    """A version never changes. Its time tells it from one of the same number in a database that was restored."""
    patterns = Version.objects.filter(pk=version_id).values_list("patterns", flat=True).first()
    return clues_needed_by(Extractor.from_json(patterns)) if patterns else frozenset()
