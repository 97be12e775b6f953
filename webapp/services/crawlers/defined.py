"""Makes a crawler of either kind from a definition."""

from dataclasses import dataclass, replace

from crawlers.definition import Definition
from crawlers.gathering import FetchedDocument
from crawlers.training import training_set_of
from webapp.models import Crawler
from webapp.services.crawlers import crawlers
from webapp.services.runs import leases, runs
from webapp.services.sites import sites
from webapp.services.sources import sources

SITE_ADDED = "Its first crawl is due now."


@dataclass(frozen=True, slots=True)
class Added:
    crawler: Crawler
    message: str


def add(definition: Definition, with_further_pages: bool = True) -> Added:
    """Further pages that are not fetched here are left to the crawler application."""
    if Crawler.objects.filter(name=definition.name).exists():
        raise crawlers.NameInUse(definition.name)
    settings = crawlers.Settings(
        definition.name, definition.url, definition.schedule, definition.timezone, definition.tags, definition.fixed
    )
    settings = replace(settings, keeping=definition.keeps)
    if definition.scope:
        return Added(sites.add_defined(definition, settings), SITE_ADDED)
    first = FetchedDocument.of(sources.fetch(settings.url))
    training_set = training_set_of(definition, first.document, lambda url: sources.read(url, settings.url))
    run = crawlers.create(settings, training_set, first)
    # Later pages and the records' own pages are not part of a first run.
    has_more = with_further_pages and (definition.next or definition.detail)
    if has_more and (lease := leases.take(run.crawler_id, only_if_due=True)):
        return Added(run.crawler, f"{run.message} Then, with its further pages: {runs.run(lease).message}")
    return Added(run.crawler, run.message)
