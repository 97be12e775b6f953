"""Inviting and removing people, and who is an administrator."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.timezone import now

from crawlers import FieldmarkError
from webapp.models.accounts import Invitation, digest_of
from webapp.services.accounts import secret_addresses
from webapp.services.accounts.secret_addresses import SecretAddress

INVITATION_LASTS = timedelta(days=7)


def invite(inviter: User, label: str, makes_administrator: bool) -> str:
    """The secret for the link, which cannot be had again."""
    secret = secrets.token_urlsafe(24)
    inviter.invitations.create(
        digest=digest_of(secret),
        label=label,
        makes_administrator=makes_administrator,
        expires_at=now() + INVITATION_LASTS,
    )
    return secret


def is_invited(label: str) -> bool:
    return Invitation.objects.filter(label=label, expires_at__gt=now()).exists()


def open_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=now()).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """False if someone else was quicker."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if deleted:
        user.is_superuser = invitation.makes_administrator
        user.save()
    return bool(deleted)


@transaction.atomic
def remove(
    person: User, keep: Collection[str] = (), stop: Collection[str] = (), keep_older: bool = False
) -> list[SecretAddress]:
    """Also stops the secret addresses that they made or may have made, and returns all that were stopped.

    `keep` has the ids of those to leave working, and `stop` of others that they have seen. Their tokens and
    invitations go with the account, and a session without its account is no sign-in.
    """
    _keep_an_administrator(person)
    holdings = secret_addresses.held_by(person)
    theirs = holdings.made if keep_older else holdings.made + holdings.possibly_made
    stopped = [address for address in theirs if address.id not in keep]
    stopped += [address for address in holdings.seen if address.id in stop]
    for address in stopped:
        secret_addresses.stop(address)
    person.delete()
    return stopped


@transaction.atomic
def set_administrator(person: User, is_administrator: bool) -> None:
    if not is_administrator:
        _keep_an_administrator(person)
        person.invitations.all().delete()
    User.objects.filter(pk=person.pk).update(is_superuser=is_administrator)


def _keep_an_administrator(leaving: User) -> None:
    # Locked, so that two administrators cannot remove each other at the same moment.
    if list(User.objects.select_for_update().filter(is_superuser=True).order_by("pk")) == [leaving]:
        raise FieldmarkError(f"{leaving.username} is the only administrator. Make someone else one first.")
