"""Where alerts go, those on their way, and what is remembered to tell news from what is known."""

from django.db import models
from django.utils.timezone import now


class Receiver(models.Model):
    name = models.CharField(max_length=100)
    service = models.CharField()
    # An Apprise address. Any part of it can be a secret, so none is ever shown or logged.
    address = models.TextField()
    # While one process sends to it, no other does.
    claimed_until = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)


class Alert(models.Model):
    """One incident, for one receiver."""

    receiver = models.ForeignKey(Receiver, models.CASCADE, related_name="alerts")
    # A key of services.alerts.alert_texts.KINDS.
    kind = models.CharField(max_length=12)
    title = models.TextField()
    body = models.TextField()
    created_at = models.DateTimeField(default=now)
    # One of: waiting, sent, dropped.
    state = models.CharField(max_length=8, default="waiting")
    # The same for all alerts of one digest.
    sent_at = models.DateTimeField(null=True)

    class Meta:
        indexes = (models.Index(fields=["receiver", "state", "sent_at"]),)


class Watch(models.Model):
    """A crawler as alerts last saw it."""

    crawler = models.OneToOneField("Crawler", models.CASCADE, primary_key=True, related_name="watch")
    is_broken = models.BooleanField(default=False)
    run_id = models.PositiveBigIntegerField(default=0)
    version_number = models.PositiveIntegerField(default=0)


class CollectionWatch(models.Model):
    """A collection that announces its new records, and how far it has. One that does not has no such row."""

    collection = models.OneToOneField("Collection", models.CASCADE, primary_key=True, related_name="watch")
    # The time of its daily digest in the workspace's zone, such as "07:00". Blank if records are told as they come.
    daily_at = models.CharField(max_length=5, blank=True)
    # The collection's change up to which its records have been announced, and when that was last looked into.
    told_change = models.PositiveBigIntegerField()
    told_at = models.DateTimeField(default=now)
