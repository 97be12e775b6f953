"""What people say about which records are the same thing. Records are given by their ids.

A decision never changes an earlier one. The newest wins where they contradict each other, so taking it back restores
what was there before.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from crawlers import FieldmarkError
from crawlers.merging.places import read_place
from crawlers.merging.profiles import Profile
from crawlers.serialization import from_data
from webapp.batching import BATCH, REQUEST_SECONDS, batches
from webapp.models.collections import Collection, DoubtfulPair, Member, MergeAnswer, MergeDecision, pair_key
from webapp.services.collections import browsing, updating
from webapp.services.collections.sources import CollectionSources, SourceRecord

# Enough to join a hundred records at once.
MOST_PAIRS = 5000
SHOWN_OF_A_SIDE = 3


@dataclass(frozen=True, slots=True)
class ShownDecision:
    """A decision, as far as it is about one collection's records."""

    decision: MergeDecision
    # Side by side: some of its records, and how many more it has.
    sides: list[tuple[list[SourceRecord], int]]
    is_overruled: bool


def join_merged(collection: Collection, keys: Sequence[str], person: User) -> MergeDecision:
    """Join merged records, each with all that is in it."""
    if not collection.view.merge:
        raise FieldmarkError("This collection does not merge records. Turn that on under “Edit”.")
    if len(set(keys)) < 2:
        raise FieldmarkError("Tick at least two records to join. To find one on another page, open the first.")
    updating.catch_up(collection, REQUEST_SECONDS)
    sides = []
    for key in dict.fromkeys(keys):
        members = _members_of(collection, key)
        if members not in sides:
            sides.append(members)
    if len(sides) < 2:
        raise FieldmarkError("Those records are one already.")
    return decide(sides, is_same=True, person=person)


def part_member(collection: Collection, key: str, member: str, person: User) -> MergeDecision:
    """Part a source's record from all the others in a merged record."""
    updating.catch_up(collection, REQUEST_SECONDS)
    members = _members_of(collection, key)
    others = [other for other in members if other != member]
    if member not in members or not others:
        raise FieldmarkError("Those records are apart already.")
    return decide([[member], others], is_same=False, person=person)


@transaction.atomic
def decide(
    sides: Sequence[Sequence[str]],
    is_same: bool,
    person: User | None = None,
    places: Sequence[Sequence[str]] | None = None,
) -> MergeDecision:
    """Say that groups of records are all one thing, or are different things.

    Every pair across the groups gets an answer, so that the decision holds whichever of them a collection has.
    With `places`, it also says that those two are one place or are not.
    """
    if sum(len(one) * len(other) for one, other in combinations(sides, 2)) > MOST_PAIRS:
        raise FieldmarkError("These are too many records for one answer. Choose fewer at a time.")
    pairs = sorted({(min(pair), max(pair)) for two in combinations(sides, 2) for pair in product(*two)})
    decision = MergeDecision(sides=[list(side) for side in sides], is_same=is_same, person=person, places=places)
    _regroup_for(decision)
    decision.save()
    answers = [MergeAnswer(decision=decision, one=one, other=other, is_same=is_same) for one, other in pairs]
    MergeAnswer.objects.bulk_create(answers, BATCH)
    # Review stops asking at once, however long a collection takes to follow.
    for some in batches(pairs):
        DoubtfulPair.objects.filter(key__in=[pair_key(one, other) for one, other in some]).delete()
    return decision


@transaction.atomic
def forget(decision: MergeDecision) -> None:
    _regroup_for(decision)
    decision.delete()


def _regroup_for(decision: MergeDecision) -> None:
    updating.regroup_later([key for side in decision.sides for key in side])
    if not decision.places:
        return
    # Each pair that it bears on has a record at either place, so one of the two finds them all.
    venue = max(read_place(*texts).venue for texts in decision.places)
    at_venue = set()
    for key, data in Member.objects.filter(profile__isnull=False).values_list("key", "profile").iterator(BATCH):
        profile = from_data(Profile, data)
        if any(account.read_place().venue == venue for account in (profile, *profile.former)):
            at_venue.add(key)
    for some in batches(sorted(at_venue)):
        updating.regroup_later(some)


def decisions_in(collection: Collection, about: Sequence[str] | None = None) -> QuerySet[MergeDecision]:
    """Give the decisions that bear on a collection, or on some of its members, the newest first."""
    has_one = Exists(collection.members.filter(key=OuterRef("one")))
    has_other = Exists(collection.members.filter(key=OuterRef("other")))
    answers = MergeAnswer.objects.filter(has_one, has_other)
    if about is None:
        # What is said of places outlasts the records of which it was said.
        bears = Q(pk__in=answers.values("decision")) | Q(places__isnull=False)
    else:
        bears = Q(pk__in=answers.filter(Q(one__in=about) | Q(other__in=about)).values("decision"))
    return MergeDecision.objects.filter(bears).select_related("person").order_by("-pk")


def explain(
    collection: Collection, sources: CollectionSources, decisions: Iterable[MergeDecision]
) -> list[ShownDecision]:
    shown = []
    for decision in decisions:
        sides = [list(collection.members.filter(key__in=side).defer("profile")) for side in decision.sides]
        sides = [side for side in sides if side]
        groups = [{member.record_id for member in side} for side in sides]
        is_followed = all(one.isdisjoint(other) for one, other in combinations(groups, 2))
        if decision.is_same:
            is_followed = len(set().union(*groups)) <= 1
        is_pending = any(member.is_pending for side in sides for member in side)
        samples = []
        for side in sides:
            records = list(sources.read(side[:SHOWN_OF_A_SIDE]).values())
            samples.append((records, len(side) - len(records)))
        shown.append(ShownDecision(decision, samples, is_overruled=not (is_followed or is_pending)))
    return shown


def _members_of(collection: Collection, key: str) -> list[str]:
    record = browsing.record_at(collection, key)
    if record is None:
        raise FieldmarkError("A record has left the collection meanwhile, so nothing was done.")
    return list(record.members.order_by("pk").values_list("key", flat=True))
