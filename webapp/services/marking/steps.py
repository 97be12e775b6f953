"""Trying out steps on a draft's page, and settling on them."""

from dataclasses import replace

from crawlers.sources import Source
from crawlers.sources.steps import Picture, Step
from webapp.models import Draft
from webapp.services.crawlers import crawlers
from webapp.services.sources import sources


def picture_after(draft: Draft, steps: tuple[Step, ...]) -> Picture:
    timezone = draft.crawler.zone_name if draft.crawler else ""
    with sources.open_session(_source_with(draft, steps), timezone) as session:
        return session.picture()


def use(draft: Draft, steps: tuple[Step, ...]) -> None:
    crawlers.change_source(draft, _source_with(draft, steps))


def _source_with(draft: Draft, steps: tuple[Step, ...]) -> Source:
    source = replace(draft.source, steps=steps)
    if steps and source.browser is False:
        return replace(source, browser=None)
    return source
