"""Accounts: creating the first one, inviting and removing people, their roles, and resetting a password."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from enum import StrEnum

from django.contrib.auth.models import AnonymousUser, User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.timezone import now

from crawlers import FieldmarkError
from webapp.database import keep_from_deletion
from webapp.models import Workspace
from webapp.models.accounts import Invitation, ReaderAccount, digest_of
from webapp.models.studies import Study
from webapp.services.accounts import credentials, secret_addresses
from webapp.services.accounts.secret_addresses import SecretAddress

INVITATION_LASTS = timedelta(days=7)


class AccountRole(StrEnum):
    # Sees nothing but the stories in their own queue.
    READER = "reader"
    MEMBER = "member"
    ADMINISTRATOR = "administrator"


def is_reader(person: User | AnonymousUser) -> bool:
    return hasattr(person, "reader_account")


def first_account_token() -> str | None:
    """Return the token of the first link, or None once there is an account, so that the link works only once."""
    if User.objects.exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def is_first_account_token(token: str) -> bool:
    expected = first_account_token()
    return expected is not None and constant_time_compare(token, expected)


@transaction.atomic
def create_first_account(user: User, timezone: str) -> bool:
    Workspace.objects.select_for_update(no_key=True).get(pk=Workspace.get().pk)
    if User.objects.exists():
        return False
    user.is_superuser = True
    user.save()
    Workspace.set(timezone=timezone)
    return True


def named(name: str) -> User:
    user = User.objects.filter(username=User.normalize_username(name)).first()
    if user:
        return user
    names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
    advice = "`fieldmark up` prints a link that creates the first one"
    if names:
        advice = f"the accounts are: {names}"
    raise FieldmarkError(f"There is no account named “{name}”; {advice}.")


def reset_password(user: User, password: str) -> None:
    """Set a new password. That ends the account's sessions, which are tied to the password."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise FieldmarkError(error.messages[0]) from None
    user.set_password(password)
    user.save(update_fields=["password"])
    credentials.forget_all_attempts(user.username)


def invite(inviter: User, label: str, role: AccountRole, study: Study | None = None) -> str:
    """Make an invitation and return the secret for the link, which cannot be had again."""
    secret = secrets.token_urlsafe(24)
    inviter.invitations.create(
        digest=digest_of(secret),
        label=label,
        makes_administrator=role == AccountRole.ADMINISTRATOR,
        makes_reader=role == AccountRole.READER,
        study=study,
        expires_at=now() + INVITATION_LASTS,
    )
    return secret


def is_invited(label: str) -> bool:
    return Invitation.objects.filter(label=label, expires_at__gt=now()).exists()


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=now()).first()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """Create the invited account. Return False if someone else was quicker."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        return False
    user.is_superuser = invitation.makes_administrator
    user.save()
    if invitation.makes_reader:
        ReaderAccount.objects.create(person=user)
    if invitation.study_id:
        user.studies.add(*keep_from_deletion(Study, [invitation.study_id]))
    return True


@transaction.atomic
def remove_person(
    person: User, keep: Collection[str] = (), stop: Collection[str] = (), keep_older: bool = False
) -> list[SecretAddress]:
    """Remove a person, stop the secret addresses that they made or may have made, and return all that were stopped.

    `keep` has the ids of those to leave working, and `stop` of others that they have seen. Their tokens and
    invitations go with the account, and a session without its account is no sign-in.
    """
    _keep_an_administrator(person)
    stopped = _stop_addresses(person, keep, stop, keep_older)
    person.delete()
    return stopped


@transaction.atomic
def make_reader(
    person: User, keep: Collection[str] = (), stop: Collection[str] = (), keep_older: bool = False
) -> list[SecretAddress]:
    """Leave a person nothing but their queue. Their addresses, tokens and invitations stop as if they were removed."""
    set_administrator(person, False)
    stopped = _stop_addresses(person, keep, stop, keep_older)
    person.api_tokens.all().delete()
    ReaderAccount.objects.create(person=person)
    return stopped


def _stop_addresses(
    person: User, keep: Collection[str], stop: Collection[str], keep_older: bool
) -> list[SecretAddress]:
    # From here on, nobody can note that the person has been shown a further address.
    User.objects.select_for_update().filter(pk=person.pk).exists()
    held = secret_addresses.held_by(person)
    theirs = list(held.made)
    if not keep_older:
        theirs += held.possibly_made
    stopped = [address for address in theirs if address.id not in keep]
    stopped += [address for address in held.seen if address.id in stop]
    # Crawlers are always locked in the order of their ids.
    for address in sorted(stopped, key=lambda address: (address.kind, address.owner_id)):
        secret_addresses.stop(address)
    return stopped


@transaction.atomic
def set_administrator(person: User, is_administrator: bool) -> None:
    """Make a person an administrator or an ordinary member, whatever they were."""
    if not is_administrator:
        _keep_an_administrator(person)
        person.invitations.all().delete()
    User.objects.filter(pk=person.pk).update(is_superuser=is_administrator)
    ReaderAccount.objects.filter(person=person).delete()


def _keep_an_administrator(leaving: User) -> None:
    # Locked, so that two administrators cannot remove each other at the same moment.
    if list(User.objects.select_for_update(no_key=True).filter(is_superuser=True).order_by("pk")) == [leaving]:
        raise FieldmarkError(f"{leaving.username} is the only administrator. Make someone else one first.")
