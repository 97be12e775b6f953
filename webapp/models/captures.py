"""Fetched bytes, the captures that refer to them, and what they take up."""

from django.db import models
from django.urls import reverse


class Content(models.Model):
    """Fetched bytes, compressed and kept once. Only services.captures.captures reads or writes them."""

    digest = models.CharField(max_length=64, primary_key=True)
    compressed = models.BinaryField()
    size = models.PositiveBigIntegerField()


class ContentPiece(models.Model):
    """Of large content, `compressed` goes on in these, since a database copies a value several times to store it."""

    content = models.ForeignKey(Content, models.CASCADE, related_name="pieces", db_index=False)
    start = models.PositiveBigIntegerField()
    compressed = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("content", "start"), name="one_content_piece"),)


class Capture(models.Model):
    """What an address gave at one time."""

    # Both are None while only a draft refers to it.
    crawler = models.ForeignKey("Crawler", models.CASCADE, null=True, related_name="captures")
    archive = models.ForeignKey("ArchiveFile", models.CASCADE, null=True, related_name="captures")
    content = models.ForeignKey(Content, models.PROTECT, related_name="captures")
    # The crawler's own address, as against a later page of its list or a record's page.
    is_source = models.BooleanField(default=True)
    # Of a list's page: a digest of the words that it shows. If only those around its rows had changed, the capture is
    # kept just until the next one, for new marks to be made on.
    wording = models.CharField(max_length=32, blank=True, default="", db_default="")
    is_temporary = models.BooleanField(default=False, db_default=False)
    # An image, style sheet or font that a crawler keeps; and of a page, those that were kept for it.
    is_asset = models.BooleanField(default=False, db_default=False)
    assets = models.ManyToManyField("self", symmetrical=False, related_name="pages")
    url = models.TextField()
    # Equal for the spellings of one address.
    url_key = models.CharField(max_length=32, default="")
    # Only an imported capture or an asset can be other than 200. A redirect has the address that it leads to.
    status = models.PositiveSmallIntegerField(default=200)
    location = models.TextField(blank=True)
    content_type = models.TextField(blank=True)
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    fetched_at = models.DateTimeField()
    # Of an imported capture: what a search finds it by. Those with one address and content share it.
    entry = models.ForeignKey("Entry", models.SET_NULL, null=True, related_name="captures", db_index=False)
    # Of an imported capture: what a revisit record calls its content.
    payload_digest = models.CharField(max_length=32, null=True)

    class Meta:
        indexes = (
            models.Index(fields=["payload_digest"], condition=models.Q(payload_digest__isnull=False), name="payloads"),
            models.Index(fields=["url_key", "fetched_at"]),
            models.Index(fields=["crawler", "fetched_at"], condition=models.Q(crawler__isnull=False), name="crawled"),
            models.Index(fields=["entry", "fetched_at"], condition=models.Q(entry__isnull=False), name="searchable"),
        )

    def get_absolute_url(self) -> str:
        return reverse("capture", args=[self.pk])


class Asset(models.Model):
    """A style sheet, image or font of a page that was shown. A cache, and the account of that page's allowance."""

    # Digests of the page's address and of the asset's signed one.
    page = models.CharField(max_length=32)
    key = models.CharField(max_length=32)
    # Both empty if it could not be had.
    content_type = models.CharField(max_length=40, blank=True)
    size = models.PositiveIntegerField()
    seconds = models.FloatField()
    expires_at = models.DateTimeField(db_index=True)
    data = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("page", "key"), name="one_asset_for_a_page"),)


class DiskUse(models.Model):
    """A crawler's bytes. A cache, since adding them up reads all its rows."""

    crawler = models.OneToOneField("Crawler", models.CASCADE, primary_key=True, related_name="disk_use")
    captures = models.PositiveBigIntegerField()
    records = models.PositiveBigIntegerField()
    marks = models.PositiveBigIntegerField()
    revision = models.PositiveBigIntegerField()
    good_until = models.DateTimeField()

    @property
    def total(self) -> int:
        return self.captures + self.records + self.marks
