"""Who holds which secret address, so that a person's addresses can stop when the person is removed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Lower

from webapp.batching import batches
from webapp.models import Crawler, Tag
from webapp.models.accounts import AddressHolder
from webapp.models.collections import Collection
from webapp.models.crawlers import new_secret
from webapp.models.search import SavedSearch
from webapp.models.topics import Topic

Owner = Crawler | Tag | Topic | Collection | SavedSearch

_KINDS: dict[str, type[Owner]] = {
    "crawler": Crawler,
    "tag": Tag,
    "topic": Topic,
    "collection": Collection,
    "saved search": SavedSearch,
}


@dataclass(frozen=True, slots=True)
class SecretAddress:
    kind: str
    owner_id: int
    name: str
    secret: str = field(repr=False)

    @property
    def id(self) -> str:
        return f"{self.kind.replace(' ', '-')}-{self.owner_id}"


@dataclass(slots=True)
class HeldAddresses:
    """The working addresses that one person may have a copy of."""

    made: list[SecretAddress] = field(default_factory=list)
    # From before makers were noted.
    possibly_made: list[SecretAddress] = field(default_factory=list)
    seen: list[SecretAddress] = field(default_factory=list)


def owner_of(secret: str) -> Owner | None:
    for model in _KINDS.values():
        owner = model.objects.filter(secret=secret).first()
        if owner:
            return owner
    return None


def note_holder(person: User, owners: Iterable[Owner]) -> None:
    """Note that addresses are about to be shown. None is of use before that, so its first holder is its maker."""
    for secrets in batches([owner.secret for owner in owners if owner.secret]):
        holders = AddressHolder.objects.filter(secret__in=secrets)
        unnoted = sorted(set(secrets) - set(holders.filter(person=person).values_list("secret", flat=True)))
        if not unnoted:
            continue
        with transaction.atomic():
            noted = set(holders.values_list("secret", flat=True))
            AddressHolder.objects.bulk_create(
                [AddressHolder(secret=secret, person=person, is_maker=secret not in noted) for secret in unnoted],
                ignore_conflicts=True,
            )


def replace(owner: Owner, maker: User) -> None:
    with transaction.atomic():
        owner.secret = new_secret()
        owner.save(update_fields=["secret"])
        note_holder(maker, [owner])


def revoke(owner: Crawler | Tag | Topic | Collection) -> None:
    owner.secret = None
    owner.save(update_fields=["secret"])


def held_by(person: User) -> HeldAddresses:
    is_maker = dict(person.held_addresses.values_list("secret", "is_maker"))
    of_unknown_makers = AddressHolder.objects.filter(person=None, noted_at__gte=person.date_joined)
    possibly_made = set(of_unknown_makers.values_list("secret", flat=True))
    held = HeldAddresses()
    for address in _working_addresses():
        if is_maker.get(address.secret):
            held.made.append(address)
        elif address.secret in possibly_made:
            held.possibly_made.append(address)
        elif address.secret in is_maker:
            held.seen.append(address)
    return held


def stop(address: SecretAddress) -> None:
    model = _KINDS[address.kind]
    replacement = None
    if model is SavedSearch:
        # A saved search is nothing but its address, so it gets one that nobody has seen.
        replacement = new_secret()
    model.objects.filter(secret=address.secret).update(secret=replacement)


def _working_addresses() -> Iterator[SecretAddress]:
    for kind, model in _KINDS.items():
        owners = model.objects.order_by(Lower("name"))
        for owner_id, name, secret in owners.values_list("pk", "name", "secret"):
            if secret:
                yield SecretAddress(kind, owner_id, name, secret)
