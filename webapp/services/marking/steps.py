"""Trying out steps on a draft's page, and settling on them."""

from dataclasses import replace

from crawlers.gathering.expectations import Expectation
from crawlers.sources import Source
from crawlers.sources.steps import Control, Picture, Step, load_more_button
from crawlers.training.training_set import Snapshot
from webapp.models import Draft
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts
from webapp.services.sources import sources


def proposed_button(draft: Draft, snapshot: Snapshot | None) -> Control | None:
    """Give the button that seems to continue the list, unless a step sees to that already."""
    if snapshot is None or any(step.is_repeated for step in draft.source.steps):
        return None
    return load_more_button(snapshot.page)


def picture_after(draft: Draft, steps: tuple[Step, ...]) -> Picture:
    with sources.open_session(_source_with(draft, steps), drafts.zone_name(draft)) as session:
        return session.picture()


def use(draft: Draft, steps: tuple[Step, ...]) -> None:
    """Show the page that the steps lead to for marking. A saved crawler takes them at once, like any setting."""
    source = _source_with(draft, steps)
    drafts.take_page(draft, source, sources.first_page(source, drafts.zone_name(draft), Expectation()))
    if draft.crawler_id:
        crawlers.change_source(draft.crawler_id, lambda current: replace(current, steps=steps, browser=source.browser))


def _source_with(draft: Draft, steps: tuple[Step, ...]) -> Source:
    source = replace(draft.source, steps=steps)
    if steps and source.browser is False:
        return replace(source, browser=None)
    return source
