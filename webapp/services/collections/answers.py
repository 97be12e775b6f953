"""What people say about which records are the same thing. Records are given by their ids.

A decision never changes an earlier one. The newest wins where they contradict each other, so taking it back restores
what was there before.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from crawlers import FieldmarkError
from webapp.batching import BATCH, batches
from webapp.models.collections import Collection, DoubtfulPair, MergeAnswer, MergeDecision, pair_key
from webapp.services.collections import updating

# Enough to join a hundred records at once.
MOST_PAIRS = 5000


def join(keys: Sequence[str]) -> MergeDecision:
    return decide([[key] for key in keys], is_same=True)


def part(key: str, others: Iterable[str]) -> MergeDecision:
    return decide([[key], list(others)], is_same=False)


@transaction.atomic
def decide(sides: Sequence[Sequence[str]], is_same: bool, person: User | None = None) -> MergeDecision:
    """Say that groups of records are all one thing, or are different things.

    Every pair across the groups gets an answer, so that the decision holds whichever of them a collection has.
    """
    if sum(len(one) * len(other) for one, other in combinations(sides, 2)) > MOST_PAIRS:
        raise FieldmarkError("These are too many records for one answer. Choose fewer at a time.")
    pairs = sorted({(min(pair), max(pair)) for two in combinations(sides, 2) for pair in product(*two)})
    updating.regroup_later([key for side in sides for key in side])
    decision = MergeDecision.objects.create(sides=[list(side) for side in sides], is_same=is_same, person=person)
    answers = [MergeAnswer(decision=decision, one=one, other=other, is_same=is_same) for one, other in pairs]
    MergeAnswer.objects.bulk_create(answers, BATCH)
    # Review stops asking at once, however long a collection takes to follow.
    for some in batches(pairs):
        DoubtfulPair.objects.filter(key__in=[pair_key(one, other) for one, other in some]).delete()
    return decision


@transaction.atomic
def forget(decision: MergeDecision) -> None:
    updating.regroup_later([key for side in decision.sides for key in side])
    decision.delete()


def decisions_in(collection: Collection, about: Sequence[str] | None = None) -> QuerySet[MergeDecision]:
    """Give the decisions that bear on a collection, or on some of its members, the newest first."""
    has_one = Exists(collection.members.filter(key=OuterRef("one")))
    has_other = Exists(collection.members.filter(key=OuterRef("other")))
    answers = MergeAnswer.objects.filter(has_one, has_other)
    if about is not None:
        answers = answers.filter(one__in=about) | answers.filter(other__in=about)
    return MergeDecision.objects.filter(pk__in=answers.values("decision")).select_related("person").order_by("-pk")
