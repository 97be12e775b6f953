"""Collections, the merged records that they hold, and what people have answered about merging."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils.timezone import now

from crawlers.collections.view import CollectionView
from crawlers.definition import MAX_NAME_LENGTH
from crawlers.exports.records import Disagreement, ExportedRecord, RecordSource
from crawlers.serialization import from_data, to_data
from webapp.models.fields import OrderedJSONField


class Collection(models.Model):
    """A saved view over crawlers, tags and topics."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    crawlers = models.ManyToManyField("Crawler", related_name="collections")
    topics = models.ManyToManyField("Topic", related_name="collections")
    # By name, since a tag ends with its last crawler.
    tags = OrderedJSONField(default=list)
    # The ids of the crawlers whose word counts most, the first above all. The others follow, oldest first.
    preferred = OrderedJSONField(default=list)
    # A `CollectionView`.
    view_data = OrderedJSONField(default=dict)
    # As a crawler's, but None until someone publishes it.
    secret = models.CharField(max_length=32, unique=True, null=True)
    created_at = models.DateTimeField(default=now)
    # Counts edits.
    revision = models.PositiveBigIntegerField(default=0)

    # False from an edit until all its records have followed.
    is_built = models.BooleanField(default=False)
    # The primary key up to which its records have followed the last edit. None once all have, or are pending.
    rejudged_to = models.BigIntegerField(null=True)
    # A digest of the state of its sources when it had last read them all, and when a record was last judged.
    sources_state = models.CharField(max_length=32, blank=True)
    judged_at = models.DateTimeField(null=True)
    # Counts writes to all that it holds, so that work planned outside a transaction can tell that it is stale.
    writes = models.PositiveBigIntegerField(default=0)
    # The number of the last change to its records or their order.
    change = models.PositiveBigIntegerField(default=0)
    record_count = models.PositiveBigIntegerField(default=0)
    # The names of its chosen columns, also while they are only proposed.
    column_names = OrderedJSONField(default=list)

    def get_absolute_url(self) -> str:
        return reverse("collection", args=[self.pk])

    @property
    def view(self) -> CollectionView:
        view: CollectionView = from_data(CollectionView, self.view_data)
        return view


class FollowedCrawler(models.Model):
    """How far a collection has read one crawler's records."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="followed", db_index=False)
    # No foreign key, since the collection has yet to drop the records of a crawler that has been deleted.
    crawler_id = models.BigIntegerField()
    # A digest of how they were read, and the cursor up to which they were.
    settings_digest = models.CharField(max_length=32)
    cursor = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["collection", "crawler_id"], name="followed_once"),)


class MergedRecord(models.Model):
    """One group of records, often of only one. It stays when it leaves, so that a cursor can tell of that."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="records", db_index=False)
    # Its id in exports, which never changes.
    key = models.CharField(max_length=24)
    # Its chosen columns, as `record_data` gives them.
    data = OrderedJSONField()
    source_count = models.PositiveIntegerField(default=1)
    has_disagreements = models.BooleanField(default=False)
    status = models.CharField(max_length=12, blank=True)

    is_in = models.BooleanField()
    # If it is not: one of the reasons in `crawlers.collections.filtering`, and the key of any that stands for it now.
    left_because = models.CharField(max_length=12, blank=True)
    merged_into = models.CharField(max_length=24, blank=True)
    # When time alone next changes it.
    valid_until = models.DateTimeField(null=True)

    # Its last change while it was in, or its leaving. 0 if it was never in.
    change = models.PositiveBigIntegerField(default=0)
    updated_at = models.DateTimeField()
    # The change by which it first came in as news. 0 if it never did, or came by an edit or by parting.
    entered_change = models.PositiveBigIntegerField(default=0)
    # The change by which it last came in or got another sort key, which a hidden column or time alone can cause.
    placed_change = models.PositiveBigIntegerField(default=0)

    # As a `CollectedRecord` has them.
    sort_key = models.BinaryField(null=True)
    first_day = models.DateField(null=True)
    days = models.TextField(blank=True)
    words = models.TextField(blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["collection", "key"], name="one_merged_record"),)
        indexes = (
            # The agenda page is laid out from this alone.
            models.Index(
                fields=["collection", "sort_key", "id", "days", "is_in"],
                condition=models.Q(is_in=True),
                name="collected",
            ),
            models.Index(fields=["collection", "change"]),
            models.Index(fields=["collection", "valid_until"]),
            # The Records tab counts and narrows from this alone.
            models.Index(
                fields=["collection", "left_because", "status", "has_disagreements", "source_count", "first_day"],
                name="merged_record_kinds",
            ),
        )

    @property
    def exported(self) -> ExportedRecord:
        """The record with its fields, whether or not it is in. Its `last_seen` is that of its last change."""
        data = self.data
        return ExportedRecord(
            id=self.key,
            link=data["link"],
            image=data["image"],
            state=data["state"],
            first_seen=datetime.fromisoformat(data["first_seen"]),
            last_seen=self.updated_at,
            updated=self.updated_at,
            text=data["text"],
            values=data["values"],
            types=data["types"],
            timezone=data["timezone"],
            change=self.change,
            left_at=data["left_at"] and datetime.fromisoformat(data["left_at"]),
            many=data["many"],
            sources=[RecordSource(**source) for source in data["sources"]],
            disagreements=[Disagreement(**disagreement) for disagreement in data["disagreements"]],
            meanings=data["meanings"],
            status=data["status"],
            left_because=self.left_because or None,
            merged_into=self.merged_into or None,
        )


def record_data(record: ExportedRecord) -> dict[str, Any]:
    """Give all of a merged record whose change is one that others must hear of."""
    left_at = None
    if record.state == "gone":
        left_at = (record.left_at or record.last_seen).isoformat()
    return {
        "link": record.link,
        "image": record.image,
        "state": record.state,
        "first_seen": record.first_seen.isoformat(),
        "text": dict(record.text),
        "values": dict(record.values),
        "types": dict(record.types),
        "timezone": record.timezone,
        "left_at": left_at,
        "many": list(record.many),
        "sources": to_data(record.sources),
        "disagreements": to_data(record.disagreements),
        "meanings": dict(record.meanings),
        "status": record.status,
    }


class Member(models.Model):
    """A crawler's record in a collection."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="members", db_index=False)
    # No foreign keys, as for a followed crawler. `row_id` is the record's primary key, and `key` its id.
    crawler_id = models.BigIntegerField()
    row_id = models.BigIntegerField()
    key = models.CharField(max_length=24)
    # The record's change when it was read, and how it was read, as for a followed crawler.
    change = models.PositiveBigIntegerField()
    settings_digest = models.CharField(max_length=32)
    # A `Profile`. None once the collection no longer covers the record, and until its group has followed.
    profile = OrderedJSONField(null=True)
    # The ordinal of its first day, or 0. Those that it is compared with are mostly of the same day.
    day = models.PositiveIntegerField(default=0)

    # Its group has to be made again.
    is_pending = models.BooleanField(default=True)
    record = models.ForeignKey(MergedRecord, models.DO_NOTHING, null=True, related_name="members")
    # The keys of the members that it matched or was joined with, whose groups may change when it does.
    related = OrderedJSONField(default=list)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["key", "collection"], name="member_once"),)
        indexes = (
            models.Index(fields=["collection", "crawler_id", "row_id"]),
            models.Index(
                fields=["collection", "day", "id"], condition=models.Q(is_pending=True), name="pending_members"
            ),
        )


class MatchKey(models.Model):
    """A key under which a member is found by those that it may match."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="match_keys")
    # A digest of the key and the collection.
    value = models.BigIntegerField(db_index=True)


class DoubtfulPair(models.Model):
    """Two members that may be the same thing, and are both in the collection. The lower key is `one`'s."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="doubtful_pairs")
    one = models.ForeignKey(Member, models.CASCADE, related_name="+")
    other = models.ForeignKey(Member, models.CASCADE, related_name="+")
    # As `pair_key` gives it. Every page counts the different ones, from this index alone.
    key = models.CharField(max_length=49, db_index=True)
    reason = models.TextField()


def pair_key(one: str, other: str) -> str:
    """Name two records by their ids, alike in every collection."""
    return "-".join(sorted([one, other]))


class MergeDecision(models.Model):
    """A person's word that groups of records are one thing, or are different things. It holds in every collection."""

    # The records' ids, group by group.
    sides = OrderedJSONField()
    is_same = models.BooleanField()
    # Two places, each as its `place_texts`, if the same is said of those for all other events.
    places = OrderedJSONField(null=True)
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=now)


class MergeAnswer(models.Model):
    """What a decision says of one pair of records. Of several that contradict each other, the newest counts."""

    decision = models.ForeignKey(MergeDecision, models.CASCADE, related_name="answers")
    # The records' ids, the lower one first.
    one = models.CharField(max_length=24, db_index=True)
    other = models.CharField(max_length=24, db_index=True)
    is_same = models.BooleanField()
