"""The API's bearer tokens."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils.timezone import now

from webapp.models.accounts import ApiToken, digest_of

# Noting every use would make each reading request wait for its turn to write.
USE_NOTED_EVERY = timedelta(minutes=1)


def create(owner: User, label: str) -> str:
    """The token itself, which cannot be had again."""
    secret = f"fm_{secrets.token_urlsafe(32)}"
    owner.api_tokens.create(digest=digest_of(secret), label=label)
    return secret


def use(secret: str) -> bool:
    """False if it is no token, or no longer one."""
    token = ApiToken.objects.filter(digest=digest_of(secret)).first()
    if token and (token.used_at is None or now() - token.used_at >= USE_NOTED_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now())
    return token is not None
