"""What a crawler of the kind "site" has beyond the others."""

from urllib.parse import unquote

from django.db import models

from crawlers.scope import DEFAULT_DEPTH, DEFAULT_MINUTES, DEFAULT_PAGES
from crawlers.spider.failures import cause_of
from webapp.models.fields import OrderedJSONField


class Site(models.Model):
    crawler = models.OneToOneField("Crawler", models.CASCADE, primary_key=True, related_name="site")
    max_pages = models.PositiveIntegerField(default=DEFAULT_PAGES)
    max_depth = models.PositiveSmallIntegerField(default=DEFAULT_DEPTH)
    max_minutes = models.PositiveIntegerField(default=DEFAULT_MINUTES)
    # Only stories of so many days back. None for all.
    max_days = models.PositiveIntegerField(null=True)
    # Only stories whose path begins so, or that the lists there show as their own. Blank for all.
    section = models.TextField(blank=True)
    # A person wants all of it, even if its address is a section's.
    whole_site = models.BooleanField(default=False)
    # What becomes of a new story whose text is missing or cut short. One of: publish, leave. Blank to ask.
    incomplete_stories = models.CharField(max_length=7, blank=True)
    # The way down to the part of the front page whose links count, as `crawlers.spider.area` gives it.
    area = OrderedJSONField(null=True)
    # What a person's corrections have shown about telling its stories from its other pages.
    rule = OrderedJSONField(null=True)

    # What its address has turned out to be. One of: front, section, story. Blank until that has been seen.
    address_kind = models.CharField(max_length=7, blank=True)
    # Where the front page has moved to. Blank if it has not.
    home = models.TextField(blank=True)
    # The counts of the run under way, under the names that Run has for them. None between runs.
    progress = OrderedJSONField(null=True)
    # What each shape of address has given, as `crawlers.spider.priority` counts it.
    yields = OrderedJSONField(default=dict)
    # The address and the confines under which its pages were found.
    walked_as = OrderedJSONField(default=dict)

    @property
    def shown_section(self) -> str:
        return unquote(self.section)


class SitePage(models.Model):
    """An address that a site has linked to. Those that wait are its frontier."""

    WAITING = "waiting"
    STORY = "story"
    INDEX = "index"
    OTHER = "other"
    # Cut off as fruitless.
    SKIPPED = "skipped"
    FAILED = "failed"
    # Disallowed by robots.txt.
    REFUSED = "refused"
    # A story from before `max_days`.
    OLD = "old"
    # A later page of a story, whose first page has the row.
    LATER_PAGE = "later"

    crawler = models.ForeignKey("Crawler", models.CASCADE, related_name="pages", db_index=False)
    url = models.TextField()
    # The digest of its normalised address.
    key = models.CharField(max_length=32)
    state = models.CharField(max_length=7, default=WAITING)
    title = models.TextField(blank=True)
    fetched_at = models.DateTimeField(null=True)
    row = models.ForeignKey("SourceRow", models.SET_NULL, null=True, related_name="pages")
    # What a person has said, and the signs that the page showed then.
    is_story_by_hand = models.BooleanField(null=True)
    signs = OrderedJSONField(null=True)

    # One of: page, feed, sitemap.
    role = models.CharField(max_length=7, default="page")
    depth = models.PositiveSmallIntegerField(default=0)
    shape = models.TextField(blank=True)
    # The shape of the first index page that linked to it, which gets the credit if it is a story.
    via = models.TextField(blank=True)
    is_archive = models.BooleanField(default=False)
    # The front page links to it by a plain name, so it is tried and revisited whatever its address looks like.
    is_section = models.BooleanField(default=False)
    # A later page or a feed of the section that the crawl keeps to, whatever its address.
    is_section_list = models.BooleanField(default=False)
    # The day of publication: the one that a feed gave for it, and then the one that its story was stored with.
    day = models.DateField(null=True)
    # What its link promised, and its place in the frontier. None unless it is to be fetched, or fetched again.
    score = models.FloatField(default=0)
    priority = models.FloatField(null=True)
    # A multiple of the fruitless pages after which it is skipped. 0 for never.
    patience = models.PositiveSmallIntegerField(default=1)
    # Failed fetches in a row, and the kind of the last.
    tries = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=12, blank=True)
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    # Of a story: the digests by which it is known under another address.
    text_key = models.CharField(max_length=32, null=True)
    claim_key = models.CharField(max_length=32, null=True)
    title_key = models.CharField(max_length=32, null=True)
    lookup_key = models.CharField(max_length=32, null=True)
    # Of a story: when it is due to be looked at again. None for never.
    look_at = models.DateTimeField(null=True)
    # When a sitemap or a feed last said that it changed, and how often they have said so since it really did.
    announced_at = models.DateTimeField(null=True)
    announcements = models.PositiveSmallIntegerField(default=0)
    # Of a page that its story's record still lacks: the key of the story's first page.
    first_key = models.CharField(max_length=32, null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["crawler", "key"], name="one_page_an_address"),)
        indexes = (
            models.Index(
                fields=["crawler", "-priority", "id"], condition=models.Q(priority__isnull=False), name="frontier"
            ),
            models.Index(fields=["crawler", "state"]),
            models.Index(fields=["crawler", "text_key"]),
            models.Index(fields=["crawler", "title_key"]),
            models.Index(fields=["crawler", "lookup_key"], condition=models.Q(row__isnull=False), name="story_pages"),
            models.Index(
                fields=["crawler", "look_at"], condition=models.Q(look_at__isnull=False), name="young_stories"
            ),
        )

    @property
    def cause(self) -> str:
        """Why its last fetch failed, in words."""
        return cause_of(self.error)
