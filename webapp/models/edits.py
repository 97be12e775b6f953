"""Changes to many records, which are written in batches: how far each has come, and what it takes to undo it."""

from datetime import timedelta

from django.db import models
from django.utils.timezone import now

from webapp.models.fields import OrderedJSONField

# Later the source has moved on, and restoring a version is the way back.
TIME_TO_UNDO = timedelta(hours=1)


class Edit(models.Model):
    """A change to a crawler's records. A crawler has one at most, beside its last answer about an event."""

    BY_PERSON = "person"
    # An answer to "Cancelled?" or "Moved?".
    ABOUT_EVENT = "event"
    # These two cannot be undone.
    AUTOMATIC = "automatic"
    UNDOING = "undoing"

    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="edits")
    kind = models.CharField(max_length=9)
    # The number of the version that was in use before it, and after it.
    from_version = models.PositiveIntegerField()
    to_version = models.PositiveIntegerField()
    made_at = models.DateTimeField(default=now)
    # The crawler's revision after an answer about an event, which can be undone only while that stays.
    revision = models.PositiveBigIntegerField(null=True)

    # A `rereading.Work`: what is to be done, and where the next batch begins.
    work = OrderedJSONField(default=dict)
    is_finished = models.BooleanField(default=False)
    # Whoever writes the batches renews this, so that others do not work out the same ones.
    claimed_until = models.DateTimeField(null=True)
    # Whether a run has followed it. The rows that were listed then have been added to its undo batches.
    is_followed_by_run = models.BooleanField(default=False)

    class Meta:
        indexes = (models.Index(fields=["id"], condition=models.Q(is_finished=False), name="unfinished_edits"),)

    @property
    def can_be_undone(self) -> bool:
        return self.kind in (self.BY_PERSON, self.ABOUT_EVENT) and now() <= self.made_at + TIME_TO_UNDO


class UndoBatch(models.Model):
    """Rows and records as they were before one batch of an edit. The last batch is put back first."""

    edit = models.ForeignKey(Edit, models.CASCADE, related_name="undo_batches")
    row_count = models.PositiveIntegerField()
    # Compressed JSON.
    data = models.BinaryField()


class Resend(models.Model):
    """A crawler whose records all need a new change number, because a setting that is exported with them changed."""

    crawler = models.OneToOneField("Crawler", models.CASCADE, primary_key=True, related_name="resend")
    # The last row that has been dealt with, and how many records that makes.
    after = models.PositiveBigIntegerField(default=0)
    done = models.PositiveBigIntegerField(default=0)
