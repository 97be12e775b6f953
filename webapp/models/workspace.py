"""What belongs to the installation as a whole, and what it remembers of hosts."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.utils.timezone import now

from webapp import data_folder
from webapp.models.fields import OrderedJSONField, SealedJSONField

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
        """Write only the given columns, since two processes write this row."""
        cls.objects.filter(pk=cls.get().pk).update(**values)

    @property
    def crawler_process_is_alive(self) -> bool:
        return self.heartbeat_at is not None and now() - self.heartbeat_at < 4 * HEARTBEAT_EVERY


class SharedKey(models.Model):
    """The one row with the secret key, since machines share only the database. On SQLite the key is a file."""

    key = models.TextField()

    @classmethod
    def get(cls) -> str:
        stored, _ = cls.objects.get_or_create(pk=1, defaults={"key": data_folder.new_secret_key})
        return stored.key


class Host(models.Model):
    """When a host may next be sent a request, by any process."""

    name = models.CharField(primary_key=True)
    next_request_at = models.DateTimeField()


class RobotsFile(models.Model):
    """A cached robots.txt."""

    origin = models.CharField(primary_key=True)
    text = models.TextField()
    expires_at = models.DateTimeField()


class KeptSession(models.Model):
    """What is remembered of signing in: for an account at a site, or for one source that is read with it."""

    key = models.CharField(primary_key=True, max_length=64)
    state = SealedJSONField()
    saved_at = models.DateTimeField()


class Disk(models.Model):
    """The one row about the disk that holds the data folder."""

    reserve_mb = models.PositiveIntegerField(default=500)
    # As alerts last saw it.
    was_full = models.BooleanField(default=False)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]


class RunTotals(models.Model):
    """One row: sums over all runs, which outlast the runs' logs and their crawlers."""

    # By the keys of `services/runs/reports.py`.
    sums = OrderedJSONField(default=dict)
