"""Creating crawlers that follow a whole site, and setting how far they go."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.timezone import now

from crawlers import Document, FieldmarkError
from crawlers.definition import Definition
from crawlers.formats import find_obstacle
from crawlers.schedule import Schedule
from crawlers.site_scope import KEYS, STORY_FIELDS, Scope
from crawlers.spider.area import area_of
from crawlers.stories import parse_html
from crawlers.training import TrainingSet, extractor_of, training_set_of
from webapp.models import Crawler, Workspace
from webapp.models.sites import Site
from webapp.services import versions
from webapp.services.crawlers import crawlers
from webapp.services.marking import assets
from webapp.services.sites import sites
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


def front_page_view(crawler: Crawler) -> dict[str, Any]:
    document = sources.read(crawler.site.home or crawler.url)
    if document.page is None or (reason := find_obstacle(document)):
        raise FieldmarkError(reason if document.page else "Its address does not give a web page.")
    return assets.page_view(document.page, document.url)


def confine_to_links(crawler: Crawler, links: Sequence[str]) -> None:
    fetched = sources.fetch(crawler.site.home or crawler.url)
    area = area_of(parse_html(fetched.data, fetched.content_type), links, fetched.url)
    sites.rescope(crawler, area=area)
