"""Imports of ARC and WARC files."""

from django.db import models

from webapp.models.fields import OrderedJSONField


class ArchiveFile(models.Model):
    """One file's import: how far it has come, and its report."""

    class State(models.TextChoices):
        READING = "reading"
        # All its records are read; revisits and alt texts are still to be matched with what they refer to.
        LINKING = "linking"
        DONE = "done"
        REMOVING = "removing"

    name = models.TextField()
    size = models.PositiveBigIntegerField(default=0)
    # Of its bytes, so that a renamed copy is the same file.
    fingerprint = models.CharField(max_length=64, unique=True, null=True)
    state = models.CharField(max_length=8, choices=State, default=State.READING)
    added_at = models.DateTimeField(auto_now_add=True)
    # Counts the commits. Of two processes that read the same stretch, only the first may write it.
    revision = models.PositiveBigIntegerField(default=0)
    # Where to go on, as a `Place`, and how much of the file lies before that.
    offset = models.PositiveBigIntegerField(default=0)
    inner_offset = models.PositiveBigIntegerField(default=0)
    bytes_read = models.PositiveBigIntegerField(default=0)

    # Sound records, those of them that could be captures, and the rest.
    records = models.PositiveBigIntegerField(default=0)
    documents = models.PositiveBigIntegerField(default=0)
    damaged = models.PositiveBigIntegerField(default=0)
    # The first few damaged records, as sentences.
    problems = OrderedJSONField(default=list)
    # By media type.
    oversized = OrderedJSONField(default=dict)

    # Its captures, those of them that have an entry, and those with no text, by "CAUSE MEDIA-TYPE".
    kept = models.PositiveBigIntegerField(default=0)
    indexed = models.PositiveBigIntegerField(default=0)
    unread = OrderedJSONField(default=dict)

    @property
    def percent(self) -> int:
        return 100 * self.bytes_read // max(self.size, 1)


class Revisit(models.Model):
    """A record that says "the same as before", until the content that it means is there and it becomes a capture."""

    archive = models.ForeignKey(ArchiveFile, models.CASCADE, related_name="revisits")
    # A digest of the rest.
    key = models.CharField(max_length=32)
    url = models.TextField()
    fetched_at = models.DateTimeField()
    status = models.PositiveSmallIntegerField(null=True)
    location = models.TextField(blank=True)
    content_type = models.TextField(blank=True)
    # The original has this digest, or else is the last capture of this address in this period.
    payload_digest = models.CharField(max_length=32, null=True, db_index=True)
    original_key = models.CharField(max_length=32, db_index=True)
    original_from = models.DateTimeField(null=True)
    original_until = models.DateTimeField(null=True)
    # False from when its original was looked for in vain, until a capture comes that may be it.
    is_due = models.BooleanField(default=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("key", "archive"), name="one_revisit"),)
        indexes = (models.Index(fields=["id"], condition=models.Q(is_due=True), name="due_revisits"),)


class Claim(models.Model):
    """A file's record was skipped, since another import or a crawler has that capture. It inherits it when they go."""

    archive = models.ForeignKey(ArchiveFile, models.CASCADE, related_name="claims")
    capture = models.ForeignKey("Capture", models.CASCADE, related_name="claims", db_index=False)
    # The capture is the file's own by now, but is still to be read and counted as such.
    is_inherited = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("capture", "archive"), name="one_claim"),)
        indexes = (models.Index(fields=["id"], condition=models.Q(is_inherited=True), name="inherited"),)


class Caption(models.Model):
    """The alt text that an imported page gives an image, which may itself come at any time."""

    # None once its import is removed, until it is taken out of the image's entry.
    archive = models.ForeignKey(ArchiveFile, models.SET_NULL, null=True, related_name="captions")
    url_key = models.CharField(max_length=32, db_index=True)
    text = models.TextField()
    is_applied = models.BooleanField(default=False)

    class Meta:
        indexes = (models.Index(fields=["url_key"], condition=models.Q(is_applied=False), name="new_captions"),)


class Upload(models.Model):
    """A file on its way from the browser to the crawler application, which may be on another machine."""

    name = models.TextField()
    size = models.PositiveBigIntegerField()
    received = models.PositiveBigIntegerField(default=0)
    fingerprint = models.CharField(max_length=64, blank=True)
    touched_at = models.DateTimeField(auto_now=True)
    # None until all of it has arrived.
    archive = models.ForeignKey(ArchiveFile, models.CASCADE, null=True, related_name="uploads")


class UploadPiece(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces", db_index=False)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("upload", "number"), name="one_piece"),)
