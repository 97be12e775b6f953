"""Limits on guessing passwords, and API tokens. A name that has no account is counted like any other."""

import ipaddress
import math
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.timezone import now

from crawlers import FieldmarkError
from webapp.models import Workspace
from webapp.models.accounts import ApiToken, SignInAttempt, digest_of
from webapp.wording import counted

WINDOW = timedelta(minutes=15)
# Below the limit for a name, so that one address cannot use up what the name's owner needs.
MOST_FOR_NAME_FROM_SOURCE = 5
MOST_FOR_NAME = 20
MOST_FROM_SOURCE = 20
# The source of a browser that has been signed in to the account. Strangers' attempts do not count against it.
KNOWN_BROWSER = "known browser"
# Noting every use of a token would make each reading request wait to write.
USE_NOTED_EVERY = timedelta(minutes=1)


class TooManyAttempts(FieldmarkError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        minutes = math.ceil(self.seconds / 60)
        super().__init__(f"There have been too many wrong passwords. Try again in {counted(minutes, 'minute')}.")


def source_of(address: str) -> str:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        # A proxy may say "unknown" or the like.
        return "unknown"
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    # One IPv6 connection comes with a whole network of addresses.
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


@transaction.atomic
def count_attempt(name: str, source: str) -> None:
    """Count an attempt, or raise TooManyAttempts.

    Call it before the password is checked, so that guesses sent all at once are limited too.
    A refused attempt is not counted, so trying on does not lengthen the wait.
    """
    Workspace.objects.select_for_update(no_key=True).get(pk=Workspace.get().pk)
    moment = now()
    SignInAttempt.objects.filter(made_at__lte=moment - WINDOW).delete()
    for_name = _for_name(name)
    limits = [(for_name.filter(source=source), MOST_FOR_NAME_FROM_SOURCE)]
    if source != KNOWN_BROWSER:
        limits += [(for_name, MOST_FOR_NAME), (SignInAttempt.objects.filter(source=source), MOST_FROM_SOURCE)]
    ends = list(filter(None, (_refused_until(made, most) for made, most in limits)))
    if ends:
        raise TooManyAttempts(max(ends) - moment)
    SignInAttempt.objects.create(name_key=_key(name), source=source, made_at=moment)


def forget_attempts(name: str, source: str) -> None:
    _for_name(name).filter(source=source).delete()


def forget_all_attempts(name: str) -> None:
    _for_name(name).delete()


def _refused_until(made: QuerySet[SignInAttempt], most: int) -> datetime | None:
    latest = list(made.order_by("-made_at")[:most])
    if len(latest) < most:
        return None
    return latest[-1].made_at + WINDOW


def _for_name(name: str) -> QuerySet[SignInAttempt]:
    return SignInAttempt.objects.filter(name_key=_key(name))


def _key(name: str) -> str:
    return salted_hmac("sign-in attempt", name, algorithm="sha256").hexdigest()


def create_token(owner: User, label: str) -> str:
    """Make an API token and return its secret, which cannot be had again."""
    secret = f"fm_{secrets.token_urlsafe(32)}"
    owner.api_tokens.create(digest=digest_of(secret), label=label)
    return secret


def use_token(secret: str) -> bool:
    """Note the use of a token. Return False if it is no token, no longer one, or a reader's."""
    token = ApiToken.objects.filter(digest=digest_of(secret), owner__reader_account=None).first()
    if token and (token.used_at is None or now() - token.used_at >= USE_NOTED_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now())
    return token is not None
