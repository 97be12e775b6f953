"""What people say about which records are the same thing. Records are given by their ids."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from django.db import transaction

from webapp.models.collections import MergeAnswer
from webapp.services.collections import updating


def join(keys: Sequence[str]) -> None:
    _answer(pairwise(keys), is_same=True)


def part(key: str, others: Iterable[str]) -> None:
    _answer([(key, other) for other in others], is_same=False)


@transaction.atomic
def forget(answer: MergeAnswer) -> None:
    updating.regroup_later([answer.one, answer.other])
    answer.delete()


@transaction.atomic
def _answer(pairs: Iterable[tuple[str, str]], is_same: bool) -> None:
    for pair in pairs:
        one, other = sorted(pair)
        updating.regroup_later(pair)
        MergeAnswer.objects.filter(one=one, other=other).delete()
        MergeAnswer.objects.create(one=one, other=other, is_same=is_same)
