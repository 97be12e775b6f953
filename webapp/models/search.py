"""What searches run on. The full-text index over `EntryText` is the database's own, and is made by a migration."""

from django.db import models
from django.http import QueryDict
from django.urls import reverse

from crawlers.definition import MAX_NAME_LENGTH
from webapp.models.crawlers import WithoutRemoved, new_secret


class Entry(models.Model):
    """A document that can be found. It is narrow, because a search visits the entry of every hit."""

    # A record, or else the digest of an imported document's address and content.
    record = models.OneToOneField("Record", models.CASCADE, null=True, related_name="entry")
    key = models.CharField(max_length=32, null=True, unique=True)
    crawler = models.ForeignKey("Crawler", models.CASCADE, null=True, related_name="entries")
    # One of `crawlers.search.TYPES`.
    type = models.CharField(max_length=8)
    # When it was first crawled as it stands, and the date that it gives itself.
    crawled_at = models.DateTimeField(db_index=True)
    day = models.DateField(null=True, db_index=True)

    objects = WithoutRemoved["Entry"]()


class EntryText(models.Model):
    """An entry's text, and the terms that are indexed.

    SQLite loses a table's triggers when Django alters it, so a migration that does must make them again.
    """

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="written")
    # The code of the stemmer that its terms were made with.
    language = models.CharField(max_length=2, db_index=True)
    # Of a record: a digest of all that its entry was made from.
    made_from = models.CharField(max_length=32, blank=True)
    url = models.TextField(blank=True)
    title = models.TextField(blank=True)
    title_terms = models.TextField(blank=True)
    text = models.TextField(blank=True)
    text_terms = models.TextField(blank=True)


class Mention(models.Model):
    """A day, month or year that a document's text names."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="mentions")
    first = models.DateField()
    last = models.DateField()

    class Meta:
        indexes = (models.Index(fields=["first", "last", "entry"]),)


class IndexedUpTo(models.Model):
    """One row: the last record that has its entry, in the order of `Record.change` and row."""

    change = models.PositiveBigIntegerField(default=0)
    row = models.PositiveBigIntegerField(default=0)


class SavedSearch(models.Model):
    name = models.CharField(max_length=MAX_NAME_LENGTH, unique=True)
    # The query string, as the API takes it.
    parameters = models.TextField()
    secret = models.CharField(max_length=32, unique=True, default=new_secret)

    def get_absolute_url(self) -> str:
        return f"{reverse('search')}?{self.screen_parameters.urlencode()}"

    @property
    def screen_parameters(self) -> QueryDict:
        """The same search for the screen, which would take a range for one of own dates."""
        parameters = QueryDict(self.parameters, mutable=True)
        if (parameters.get("from") or parameters.get("to")) and not parameters.get("dates"):
            parameters["dates"] = "crawled"
        return parameters
