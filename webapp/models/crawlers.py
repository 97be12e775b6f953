"""Crawlers with their tags and runs, and the sources that wait to become crawlers."""

import secrets
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from django.db import models
from django.urls import reverse
from django.utils.timezone import now

from crawlers.definition import MAX_NAME_LENGTH
from crawlers.formats import Document, Row
from crawlers.schedule import Schedule
from crawlers.scope import Retention
from crawlers.sources import Source, without_credentials
from crawlers.sources.robots_exception import RobotsException
from crawlers.values.locales import load_time_zone
from webapp.models.fields import OrderedJSONField, SealedJSONField
from webapp.models.workspace import Workspace

if TYPE_CHECKING:
    from webapp.models.versions import Version

# A single failure is no alarm.
FAILURES_TO_BE_DOWN = 2

Owned = TypeVar("Owned", bound=models.Model)


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Tag(models.Model):
    """A name for a group of crawlers, whose records can be exported together."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    # As a crawler's.
    secret = models.CharField(max_length=32, unique=True, null=True, default=new_secret)


class CrawlersInUse(models.Manager["Crawler"]):
    def get_queryset(self) -> "models.QuerySet[Crawler]":
        return super().get_queryset().filter(is_removed=False)


class RemovedCrawlers(models.Manager["Crawler"]):
    def get_queryset(self) -> "models.QuerySet[Crawler]":
        return super().get_queryset().filter(is_removed=True)


class Crawler(models.Model):
    """A source with its schedule, and the state that one run leaves to the next."""

    LIST = "list"
    SITE = "site"

    kind = models.CharField(max_length=4, default=LIST)
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    url = models.TextField()
    # All of its `Source` but the address.
    access = SealedJSONField(default=dict)
    # Where `url` redirects to for good, without a user name or password, and when `url` was last asked about that.
    moved_to = models.TextField(blank=True, default="")
    move_checked_at = models.DateTimeField(null=True)
    every = models.CharField()
    at = models.CharField(max_length=5, blank=True)
    on = models.CharField(max_length=9, blank=True)
    # Blank for the workspace's.
    timezone = models.CharField(max_length=64, blank=True)
    paused = models.BooleanField(default=False)
    # It is gone for all who ask `objects`, and what it kept is still being deleted.
    is_removed = models.BooleanField(default=False, db_default=False)
    # The secret in its address for other programs; None once revoked.
    secret = models.CharField(max_length=32, unique=True, null=True, default=new_secret)
    tags = models.ManyToManyField(Tag, related_name="crawlers")
    # [name, text] of each field that all its records have, unless they have read a field of that name.
    fixed = OrderedJSONField(default=list)
    announces_records = models.BooleanField(default=False)
    keep_assets = models.BooleanField(default=False)
    keep_days = models.PositiveIntegerField(null=True)
    # The id of the last of its captures whose images and styles have been seen to.
    assets_up_to = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=now)

    next_run_at = models.DateTimeField(null=True, db_index=True)
    lease = models.CharField(max_length=32, blank=True)
    leased_until = models.DateTimeField(null=True)
    # Counts changes to its rows and patterns, so that work planned outside a transaction can tell that it is stale.
    revision = models.PositiveBigIntegerField(default=0)

    # Of the last document that was stored.
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    # The address that gave those two, after redirects.
    validators_from = models.TextField(blank=True, default="")
    digest = models.CharField(max_length=64, blank=True)
    # Of a JavaScript page: whether it is read in a browser or by a direct request. Sealed, since that may hold tokens.
    way = models.TextField(blank=True, default="", db_default="")
    # From then on it is read again, even if it has not changed.
    valid_until = models.DateTimeField(null=True)
    language = models.CharField(blank=True)
    # By field: what runs have settled about how its values are written.
    settled = OrderedJSONField(default=dict)
    # The pieces of its rows' links that are made anew at each fetch. See crawlers/identity/links.py.
    link_tokens = OrderedJSONField(default=list)

    last_run_at = models.DateTimeField(null=True)
    # When the source last answered, which is when each of its listed rows was last seen.
    seen_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    # Why the last run failed, and why the patterns no longer fit. Blank if not so.
    error = models.TextField(blank=True)
    alarm = models.TextField(blank=True)
    # What a person should know of a crawler that works, such as that its list has more pages than are read.
    notice = models.TextField(blank=True, default="")
    # The last document raised the alarm, so nothing of it was published.
    is_suspended = models.BooleanField(default=False)
    # How many runs in a row could not follow the list to its end.
    short_runs = models.PositiveIntegerField(default=0)
    # [address, number of rows] of each page of the list, when it was last followed to its end.
    list_pages = OrderedJSONField(default=list)
    # When the first of its records' own pages is due. None if it reads none.
    details_due_at = models.DateTimeField(null=True)
    # Counts the times that a person asked for a run, each of which makes all those pages due.
    refresh_requests = models.PositiveIntegerField(default=0)
    # The vitals of its healthy runs, and the ids of its listed rows in the source's order.
    # With no history, the next document is taken on trust.
    history = OrderedJSONField(default=list)
    order = OrderedJSONField(default=list)
    # The number of the last change to its records.
    change = models.PositiveBigIntegerField(default=0)
    record_count = models.PositiveBigIntegerField(default=0)
    held_count = models.PositiveBigIntegerField(default=0)
    # By cause: how many rows of the list were neither published nor held when it was last read.
    left_out = OrderedJSONField(default=dict)

    objects = CrawlersInUse()
    removed = RemovedCrawlers()

    class Meta:
        indexes = (
            models.Index(fields=["id"], condition=models.Q(is_removed=True), name="removed_crawlers"),
            # Every page counts what waits in Review, and need not read the crawlers themselves for that.
            models.Index(fields=["is_removed", "is_suspended", "held_count"], name="waiting_in_review"),
        )

    def get_absolute_url(self) -> str:
        return reverse("crawler", args=[self.pk])

    @property
    def is_site(self) -> bool:
        return self.kind == self.SITE

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.every, self.at, self.on)

    @property
    def retention(self) -> Retention:
        return Retention(self.keep_assets, self.keep_days)

    @property
    def zone_name(self) -> str:
        return self.timezone or self.workspace_zone_name

    @cached_property
    def workspace_zone_name(self) -> str:
        return Workspace.get().timezone

    def document_of(self, rows: list[Row], fetched_at: datetime) -> Document:
        """Give stored rows as a document of its source, so that they can be read again."""
        return Document(rows, self.shown_url, fetched_at, language=self.language or None)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(load_time_zone(self.zone_name)).date()

    @property
    def source(self) -> Source:
        return Source.from_stored(self.url, self.access)

    @property
    def url_of_today(self) -> str:
        """The address as it may be linked to, with its dates filled in."""
        return self.source.on(self.day_of(now())).shown_url

    @property
    def robots_exception(self) -> RobotsException | None:
        source = self.source
        return source.robots_exception if source.excepted_url else None

    @property
    def may_be_excepted(self) -> bool:
        """Whether robots.txt stopped its last run, and it may be a feed or a calendar."""
        if not self.error or self.is_site or not self.source.may_be_excepted:
            return False
        errors = self.runs.order_by("-pk").values_list("errors", flat=True).first() or {}
        return "robots" in errors and self.version.extractor.layout is None

    @property
    def has_months(self) -> bool:
        return bool(self.access) and self.source.months > 1

    @property
    def is_paged(self) -> bool:
        """Whether its list goes on after the first page, by a link or in further months."""
        return self.version.is_paged or self.has_months

    @property
    def shown_url(self) -> str:
        """The address as it may be shown and exported."""
        return without_credentials(self.url)

    @cached_property
    def version(self) -> "Version":
        return self.versions.defer("sample").latest("number")

    @property
    def is_running(self) -> bool:
        return self.leased_until is not None and self.leased_until > now()

    @property
    def is_due(self) -> bool:
        return self.next_run_at is not None and self.next_run_at <= now() and not self.is_running

    @property
    def state(self) -> str:
        if self.is_running:
            return "running"
        if self.paused:
            return "paused"
        if self.is_down:
            return "failed"
        if self.alarm:
            return "attention"
        if self.error:
            return "retrying"
        return "ok"

    @property
    def has_failed_sign_in(self) -> bool:
        """Whether that is what its alarm is about."""
        if not self.alarm:
            return False
        errors = self.runs.filter(status="attention").order_by("pk").values_list("errors", flat=True).last()
        return "sign_in" in (errors or {})

    @property
    def has_error_beside_alarm(self) -> bool:
        """Whether its last run failed for a cause that its alarm does not name already."""
        return bool(self.error) and not (self.alarm and self.alarm in self.error)

    @property
    def is_down(self) -> bool:
        return self.failures >= FAILURES_TO_BE_DOWN


def without_removed(owned: models.QuerySet[Owned]) -> models.QuerySet[Owned]:
    """Leave out what belongs to removed crawlers, where a query goes across crawlers."""
    # It asks first, since the condition keeps a count from using only an index.
    if Crawler.removed.exists():
        return owned.exclude(crawler__in=Crawler.removed.all())
    return owned


class WithoutRemoved(models.Manager[Owned]):
    def get_queryset(self) -> models.QuerySet[Owned]:
        return without_removed(super().get_queryset())


class Run(models.Model):
    """The report of one finished run."""

    crawler = models.ForeignKey(Crawler, models.CASCADE, related_name="runs")
    started_at = models.DateTimeField(db_index=True)
    seconds = models.FloatField()
    # One of: ok, unchanged, attention, failed.
    status = models.CharField(max_length=10)
    message = models.TextField()
    new = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    held = models.PositiveIntegerField(default=0)
    left_out = models.PositiveIntegerField(default=0)
    fetched = models.PositiveIntegerField(default=0)
    # Of a site: links extracted, how many differed, how many led to other sites, and refusals by robots.txt.
    links = models.PositiveBigIntegerField(default=0)
    distinct_urls = models.PositiveIntegerField(default=0)
    outside_links = models.PositiveBigIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    # Why a site gave no story. One of: moved, blocked, broken, quiet. Blank if it gave some.
    empty_reason = models.CharField(max_length=8, blank=True)
    # Counts by kind.
    errors = OrderedJSONField(default=dict)
    # Of a site: which pages failed and why, as `crawlers.spider.failures` groups them.
    failed_pages = OrderedJSONField(default=list)
    # Seconds from when it was due until it started. None if it was not due.
    delay = models.FloatField(null=True)
    # Until it has been added to `RunTotals`.
    awaits_counting = models.BooleanField(default=False)

    class Meta:
        indexes = (models.Index(fields=["id"], condition=models.Q(awaits_counting=True), name="uncounted_runs"),)


class FormerAddress(models.Model):
    """An address that a crawler had before it was edited."""

    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="former_addresses")
    url = models.TextField()


class QueuedSource(models.Model):
    """A source from an imported list, which waits to become a crawler."""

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

    # The only fields to suggest, if any were chosen, and when that was.
    wanted = OrderedJSONField(default=list)
    queued_at = models.DateTimeField(default=now)
    # Whether it needs no person if its rows are records as they come.
    saves_unmarked = models.BooleanField(default=False)

    # It is to be saved without marks, by whichever process takes it first.
    is_saving = models.BooleanField(default=False, db_index=True)
    leased_until = models.DateTimeField(null=True)
    # What the last try came to.
    needs_marks = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    draft = models.OneToOneField("Draft", models.SET_NULL, null=True, related_name="queued")
    # What saving the draft would publish, and when the crawlers were last searched for one that is laid out alike.
    table = OrderedJSONField(default=dict)
    compared_at = models.DateTimeField(null=True)
    # A person has accepted that table, and it is about to be saved.
    is_accepted = models.BooleanField(default=False)

    @property
    def title(self) -> str:
        return self.name or self.table.get("title") or self.host

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.every, self.at, self.on)

    @property
    def shown_url(self) -> str:
        return without_credentials(self.url)
