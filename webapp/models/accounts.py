"""Invitations, readers, sign-in attempts, API tokens, and who knows a secret address."""

import hashlib

from django.contrib.auth.models import User
from django.db import models
from django.utils.timezone import now

MAX_LABEL_LENGTH = 80


def digest_of(secret: str) -> str:
    """Return all that is stored of a link or a token. They are long and random, so a quick hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Invitation(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    # Who it is for, to tell it from the others.
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    makes_administrator = models.BooleanField(default=False)
    makes_reader = models.BooleanField(default=False)
    # Whoever accepts it becomes one of this study's readers.
    study = models.ForeignKey("Study", models.SET_NULL, null=True, related_name="invitations")
    # It goes with whoever made it, or they could let themselves back in.
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    expires_at = models.DateTimeField()

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= now()


class ReaderAccount(models.Model):
    """Marks a person who can see and do nothing but their queue."""

    person = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="reader_account")


class SignInAttempt(models.Model):
    """A password that was wrong, or is still being checked."""

    # A keyed digest, since people type their password into the name box by mistake.
    name_key = models.CharField(max_length=64, db_index=True)
    source = models.CharField(db_index=True)
    made_at = models.DateTimeField(db_index=True)


class ApiToken(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=MAX_LABEL_LENGTH)
    owner = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    created_at = models.DateTimeField(default=now)
    used_at = models.DateTimeField(null=True)


class AddressHolder(models.Model):
    """A person who has made a secret address or has been shown it, and so may have a copy."""

    # Of a crawler, a tag, a topic or a saved search. Replacing the address makes this row meaningless.
    secret = models.CharField(max_length=32)
    # None for an address from before holders were noted: anyone who had an account at `noted_at` may have made it.
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="held_addresses")
    # The first to hold it.
    is_maker = models.BooleanField()
    noted_at = models.DateTimeField(default=now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["secret", "person"], name="one_holding_a_person"),)
