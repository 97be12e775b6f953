"""A crawler's marks: the versions that were saved, and the drafts that are being worked on."""

import uuid
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.timezone import now

from crawlers.extractor import Extractor
from crawlers.sources import Source, without_credentials
from crawlers.training import TrainingSet, training_set_from_data
from webapp.models.crawlers import Crawler
from webapp.models.fields import OrderedJSONField, PackedField, SealedJSONField


class StoredTrainingSet(models.Model):
    """The two halves of a training set."""

    sample = PackedField()
    marks = OrderedJSONField()
    # When the source took on the layout that is marked here. Older rows are not read again.
    since = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def training_set(self) -> TrainingSet:
        return training_set_from_data(self.sample, self.marks)


class Version(StoredTrainingSet):
    """A crawler's marks at one time, and the patterns learned from them. The highest number is in use."""

    MARKED = "marked"
    # Suggested marks that nobody changed.
    ACCEPTED = "accepted"
    REVIEWED = "reviewed"
    REPAIRED = "repaired"
    RESTORED = "restored"
    # A site of an earlier release got the field "author".
    UPGRADED = "upgraded"

    crawler = models.ForeignKey(Crawler, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    patterns = models.TextField()
    # How it came about, as one of the words above and in a sentence.
    kind = models.CharField(max_length=8, default=MARKED)
    origin = models.TextField()
    # [name, type] of each field, in order.
    fields = OrderedJSONField()
    created_at = models.DateTimeField(default=now)

    _loaded: tuple[str, Extractor] | None = None

    class Meta:
        constraints = (models.UniqueConstraint(fields=["crawler", "number"], name="one_version_a_number"),)

    def __getstate__(self) -> dict[str, Any]:
        """What is sent to another process leaves the loaded extractor behind."""
        return super().__getstate__() | {"_loaded": None}

    @property
    def is_paged(self) -> bool:
        return self.marks["next_link"] is not None

    @property
    def many(self) -> list[str]:
        """The fields that are lists in its records."""
        if self.marks.get("record_for_each"):
            return list(self.extractor.published_lists)
        return list(self.marks.get("many", ()))

    @property
    def extractor(self) -> Extractor:
        """A run asks for it several times, so it is loaded once for as long as the patterns stay."""
        if self._loaded is None or self._loaded[0] != self.patterns:
            self._loaded = self.patterns, Extractor.from_json(self.patterns)
        return self._loaded[1]


class Draft(StoredTrainingSet):
    """Marking in progress, for a new crawler or an existing one."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    crawler = models.OneToOneField(Crawler, models.CASCADE, null=True, related_name="draft")
    url = models.TextField()
    # All of a new crawler's `Source` but the address.
    access = SealedJSONField(default=dict)
    title = models.TextField(blank=True)
    # A new crawler's first run is made from this, so that adding one fetches only once.
    capture = models.ForeignKey("Capture", models.CASCADE, null=True, related_name="drafts")
    # If that was rendered: those of its requests that may give its list. Sealed.
    page_requests = models.TextField(blank=True, default="", db_default="")
    # The crawler whose patterns gave a new crawler's first marks.
    like_crawler = models.ForeignKey(Crawler, models.SET_NULL, null=True, related_name="+")
    # The page to go back to afterwards, if not the crawler's.
    return_to = models.TextField(blank=True)
    # Earlier values of `marks`, for undo.
    history = OrderedJSONField(default=list)
    # The number of the crawler's version that it builds on, and what became of its marks when a later one came.
    based_on = models.PositiveIntegerField(null=True)
    notice = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    def get_absolute_url(self) -> str:
        return reverse("mark", args=[self.pk])

    @property
    def source(self) -> Source:
        if self.crawler:
            return self.crawler.source
        return Source.from_stored(self.url, self.access)

    @property
    def shown_url(self) -> str:
        return without_credentials(self.url)
