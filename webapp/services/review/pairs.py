"""The pairs of records that may be the same thing, and wait for a person. A pair in several collections waits once."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Count, Min, QuerySet, When
from django.utils.timezone import localdate

from crawlers import FieldmarkError
from crawlers.digests import digest
from crawlers.exports.events import span_of
from crawlers.merging.matching import name_other_places
from webapp.models.collections import Collection, DoubtfulPair, Member, MergeAnswer, MergeDecision
from webapp.services.collections import answers, updating
from webapp.services.collections.comparing import ComparedField, compare_pair
from webapp.services.collections.regrouping import profiles_of
from webapp.services.collections.sources import CollectionSources, SourceRecord, sources_of
from webapp.services.marking.fields import colours


@dataclass(frozen=True, slots=True)
class PairCard:
    pair: DoubtfulPair
    records: list[SourceRecord]
    fields: list[ComparedField]
    # For each of the two: the ids of all the records that it is merged with, and its own.
    sides: list[list[str]]
    # By the id of each: the names of the crawlers of those others.
    also_in: dict[str, list[str]]
    colours: dict[str, int]
    # The two places, if the answer may be given for all events at them.
    places: list[tuple[str, ...]] | None

    @property
    def noun(self) -> str:
        if any(each.crawler.is_site for each in self.records):
            return "story"
        if any(span_of(each.record) for each in self.records):
            return "event"
        return "thing"

    @property
    def seen(self) -> str:
        """A digest of what the card shows, so that no answer counts for something else."""
        return digest(repr((self.sides, [each.record.text for each in self.records])))


def count_waiting() -> int:
    return int(DoubtfulPair.objects.aggregate(count=Count("key", distinct=True))["count"])


def list_waiting(collection: Collection | None = None) -> QuerySet[DoubtfulPair]:
    """Give the pairs of all collections or of one: the soonest first, and last those that have begun."""
    pairs = DoubtfulPair.objects.all()
    if collection:
        pairs = pairs.filter(collection=collection)
    else:
        pairs = pairs.filter(pk__in=pairs.values("key").annotate(first=Min("pk")).values("first"))
    has_begun = Case(When(one__record__first_day__gte=localdate(), then=False), default=True)
    return pairs.order_by(has_begun, "one__record__first_day", "key")


def collections_in_doubt() -> QuerySet[Collection, tuple[str, int]]:
    in_doubt = Collection.objects.filter(pk__in=DoubtfulPair.objects.values("collection"))
    return in_doubt.order_by("name").values_list("name", "pk")


def cards_of(pairs: Iterable[DoubtfulPair]) -> list[PairCard]:
    sources: dict[int, CollectionSources] = {}
    cards = []
    for pair in pairs:
        if pair.collection_id not in sources:
            sources[pair.collection_id] = sources_of(pair.collection)
        cards.append(_card(pair, sources[pair.collection_id]))
    return [card for card in cards if card]


def answer(
    collection_id: int, key: str, seen: str, is_same: bool, person: User, for_places: bool = False
) -> tuple[PairCard, MergeDecision]:
    """Answer a pair, if it still waits and is as the person saw it."""
    waiting = DoubtfulPair.objects.filter(collection=collection_id, key=key)
    cards = cards_of(waiting)
    if cards and cards[0].seen != seen:
        raise FieldmarkError("Those records have changed since you saw them, so nothing was done. Look again.")
    with transaction.atomic():
        # It takes the lock, so that only the first of two answers counts.
        updating.regroup_later(key.split("-"))
        if not (cards and waiting.exists()):
            raise FieldmarkError(_why_settled(key))
        places = cards[0].places if for_places else None
        return cards[0], answers.decide(cards[0].sides, is_same, person, places)


def _card(pair: DoubtfulPair, sources: CollectionSources) -> PairCard | None:
    both = Member.objects.filter(pk__in=[pair.one_id, pair.other_id], profile__isnull=False)
    read = sources.read(both)
    if len(read) < 2:
        return None
    record_of = {member.key: member.record_id for member in both}
    sides = []
    also_in = {}
    for key in read:
        group = dict(Member.objects.filter(record=record_of[key]).values_list("key", "crawler_id"))
        sides.append(sorted(group))
        crawler_ids = {crawler_id for other, crawler_id in group.items() if other != key}
        also_in[key] = [source.crawler.name for pk, source in sources.by_id.items() if pk in crawler_ids]
    one, other = read.values()
    profiles = profiles_of(both)
    places: list[tuple[str, ...]] | None = None
    if name_other_places(*profiles.values()):
        places = [profiles[key].place_texts for key in read]
    fields = compare_pair(sources, one, other)
    return PairCard(pair, [one, other], fields, sides, also_in, colours(pair.collection.column_names), places)


def _why_settled(key: str) -> str:
    one, _, other = key.partition("-")
    earlier = MergeAnswer.objects.filter(one=one, other=other).order_by("pk").last()
    if earlier is None:
        return "That pair is no longer in doubt, so nothing was done."
    who = earlier.decision.person or "Someone"
    verdict = "the same" if earlier.is_same else "different"
    return (
        f"{who} has already answered that those are {verdict}. That stands; it can be taken back on the record’s page."
    )
