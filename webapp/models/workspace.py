from datetime import timedelta
from typing import Self

from django.db import models
from django.utils.timezone import now

HEARTBEAT_EVERY = timedelta(seconds=5)


class Workspace(models.Model):
    """The one row of settings that all accounts share."""

    timezone = models.CharField(max_length=64, default="UTC")
    heartbeat_at = models.DateTimeField(null=True)
    example_additions = models.PositiveIntegerField(default=0)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def set(cls, **values: object) -> None:
        """Writes only the given columns, since two processes write this row."""
        cls.objects.filter(pk=cls.get().pk).update(**values)

    @property
    def crawler_process_is_alive(self) -> bool:
        return self.heartbeat_at is not None and now() - self.heartbeat_at < 4 * HEARTBEAT_EVERY


class SharedKey(models.Model):
    """The one row with the secret key. On SQLite the key is a file instead."""

    key = models.TextField()


class Host(models.Model):
    name = models.CharField(primary_key=True)
    next_turn_at = models.DateTimeField()


class RobotsFile(models.Model):
    origin = models.CharField(primary_key=True)
    text = models.TextField()
    expires_at = models.DateTimeField()
