"""Trying out steps on a draft's page, and settling on them."""

from dataclasses import replace

from crawlers.sources import Source
from crawlers.sources.steps import Picture, Step
from webapp.models import Draft
from webapp.services.crawlers import crawlers
from webapp.services.sources import sources


def picture_after(draft: Draft, steps: tuple[Step, ...]) -> Picture:
    with sources.open_session(_source_with(draft, steps), _timezone_of(draft)) as session:
        return session.picture()


def use(draft: Draft, steps: tuple[Step, ...]) -> None:
    source = _source_with(draft, steps)
    sources.first_page(source, _timezone_of(draft))
    if draft.crawler_id:
        crawlers.change_source(draft.crawler_id, lambda current: replace(current, steps=steps, browser=source.browser))


def _timezone_of(draft: Draft) -> str:
    return draft.crawler.zone_name if draft.crawler else ""


def _source_with(draft: Draft, steps: tuple[Step, ...]) -> Source:
    source = replace(draft.source, steps=steps)
    if steps and source.browser is False:
        return replace(source, browser=None)
    return source
