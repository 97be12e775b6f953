"""Sources that wait to become crawlers."""

from django.db import models

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.schedule import Schedule
from crawlers.sources import without_credentials
from webapp.models.fields import OrderedJSONField


class QueuedSource(models.Model):
    url = models.TextField()
    host = models.TextField()
    # Blank to take the source's own title.
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    every = models.CharField()
    at = models.CharField(max_length=5, blank=True)
    on = models.CharField(max_length=9, blank=True)
    tags = OrderedJSONField(default=list)
    # Shared by the sources of one list.
    batch = models.CharField(max_length=32)

    # It is to be saved without marks, by whichever process takes it first.
    is_saving = models.BooleanField(default=False, db_index=True)
    leased_until = models.DateTimeField(null=True)
    # What the last try came to.
    needs_marks = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    draft = models.OneToOneField("Draft", models.SET_NULL, null=True, related_name="queued")

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.every, self.at, self.on)

    @property
    def source(self) -> str:
        return without_credentials(self.url)
