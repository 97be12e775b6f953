"""Creating crawlers that follow a whole site, and setting how far they go."""

from dataclasses import asdict

from django.db import transaction
from django.utils.timezone import now

from crawlers import Document, FieldmarkError
from crawlers.definition import Definition
from crawlers.schedule import Schedule
from crawlers.site_scope import KEYS, STORY_FIELDS, Scope
from crawlers.training import TrainingSet, extractor_of, training_set_of
from webapp.models import Crawler, Workspace
from webapp.models.sites import Site
from webapp.services import versions
from webapp.services.crawlers import crawlers
from webapp.services.sources import sources

DAILY = Schedule("1d")


def add_address(url: str) -> Crawler:
    """Looks at the front page first, so that a mistyped address is noticed while the person is there."""
    if other := Crawler.objects.filter(url=url, kind=Crawler.SITE).only("name").first():
        raise FieldmarkError(f"The crawler “{other.name}” follows this site already.")
    document = sources.read(url)
    if document.page is None:
        raise FieldmarkError("This is a feed, not a site's front page. Choose “A list of items” for it.")
    return create(crawlers.Settings(crawlers.name_for(document.title, url), url, DAILY, ""), Scope())


def add_defined(definition: Definition, settings: crawlers.Settings) -> Crawler:
    assert definition.scope
    return create(settings, definition.scope, training_set_of(definition, _no_rows(definition.source), sources.read))


def create(settings: crawlers.Settings, scope: Scope, training_set: TrainingSet | None = None) -> Crawler:
    """It is due at once. `training_set` has the marks on a sample story, if any."""
    crawler = Crawler(kind=Crawler.SITE, url=settings.url, next_run_at=now())
    training_set = training_set or TrainingSet(_no_rows(crawler.source))
    extractor = extractor_of(training_set, settings.timezone or Workspace.get().timezone)
    with transaction.atomic():
        crawlers.save(crawler, settings)
        Site.objects.create(crawler=crawler, **asdict(scope))
        versions.add(crawler, versions.NewVersion(training_set, extractor, "The site was added."))
    return crawler


def _no_rows(url: str) -> Document:
    return Document([], url, now(), fields=dict(STORY_FIELDS))


def scope_of(crawler: Crawler) -> Scope:
    return Scope(**{key: getattr(crawler.site, key) for key in KEYS})


def rescope(crawler: Crawler, **scope: object) -> None:
    Site.objects.filter(crawler=crawler).update(**scope)
