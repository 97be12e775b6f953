"""Topics, what was ticked for them, and what is filed under them."""

from django.db import models
from django.urls import reverse

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.topics.sentences import State
from webapp.models.crawlers import WithoutRemoved, new_secret
from webapp.models.fields import OrderedJSONField, PackedField


class Topic(models.Model):
    """A subject that a person has described by words and ticks, and how far filing under it has come."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    words = OrderedJSONField(default=list)
    # A record must have all of the first and none of the second, unless it is ticked.
    required = OrderedJSONField(default=list)
    excluded = OrderedJSONField(default=list)
    # As a crawler's.
    secret = models.CharField(max_length=32, unique=True, null=True, default=new_secret)
    # Counts changes to its words and ticks, and which of them the model was learned from.
    revision = models.PositiveBigIntegerField(default=1)
    learned_revision = models.PositiveBigIntegerField(default=0)
    # How many records there were then, and how many of them had its words.
    learned_among = models.PositiveBigIntegerField(default=0)
    learned_with_words = models.PositiveBigIntegerField(default=0)
    # The fingerprint of the sentence model that was at hand then, or blank.
    sentence_model = models.CharField(max_length=32, blank=True, default="")
    # The rows that the model is least sure of.
    questions = OrderedJSONField(default=list)

    # The last record that was filed, in the order of `Record.change` and row.
    followed_change = models.PositiveBigIntegerField(default=0)
    followed_row = models.PositiveBigIntegerField(default=0)
    # Refiling goes down through the rows, and on from the newest, until it is back where it stood when the model came.
    # It goes on below the first of these, which is 0 when it is done, and ends at the second.
    refile_below = models.PositiveBigIntegerField(default=0)
    refile_until = models.PositiveBigIntegerField(default=0)

    def get_absolute_url(self) -> str:
        return reverse("topic", args=[self.pk])

    @property
    def is_stale(self) -> bool:
        return self.learned_revision != self.revision

    @property
    def must_refile_newest(self) -> bool:
        """Say whether refiling has still to start again from the newest row."""
        return 0 < self.refile_below <= self.refile_until


class TopicClassifier(models.Model):
    """A topic's model, stored apart since it is large. It can always be rebuilt from the ticks and words."""

    topic = models.OneToOneField(Topic, models.CASCADE, primary_key=True, related_name="classifier")
    model = PackedField()


class SentenceModelStatus(models.Model):
    """One row: how the crawler process stands with the sentence model. The screens may be on another machine."""

    # A value of `State`.
    state = models.CharField(max_length=12)
    problem = models.TextField(blank=True)
    # A person has asked not to wait for the next try.
    is_retry_wanted = models.BooleanField(default=False)

    @property
    def is_awaited(self) -> bool:
        return self.state in (State.ABSENT, State.FETCHING) or self.is_retry_wanted


class SentenceVector(models.Model):
    """What the sentence model made of a text, for all topics. It is a cache, keyed by a digest of model and text."""

    key = models.CharField(primary_key=True, max_length=32)
    vector = models.BinaryField()
    # Only roughly, so that reading seldom writes.
    used_on = models.DateField(db_index=True)


class Tick(models.Model):
    """A person's answer. It keeps the text, so that it stays an example when its crawler is removed."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="ticks", db_index=False)
    row = models.ForeignKey("SourceRow", models.SET_NULL, null=True, related_name="ticks")
    text = models.TextField()
    # None if it was skipped.
    is_in = models.BooleanField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["topic", "row"], name="one_tick"),)


class Filing(models.Model):
    """A record that is in a topic, or was: whoever exports with a cursor has to hear that it left."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="filings", db_index=False)
    row = models.ForeignKey("SourceRow", models.CASCADE, related_name="filings")
    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="filings")
    is_in = models.BooleanField()
    # The number of the change by which it entered or left.
    change = models.PositiveBigIntegerField()

    objects = WithoutRemoved["Filing"]()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["topic", "row"], name="one_filing"),)
        indexes = (models.Index(fields=["topic", "crawler", "row"]), models.Index(fields=["topic", "change"]))
