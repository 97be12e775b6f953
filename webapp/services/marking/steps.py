"""A draft's page in the browser: showing it there, trying out steps on it, and settling on them."""

from dataclasses import replace

from crawlers.gathering.expectations import Expectation
from crawlers.gathering.gatherer import FetchedDocument, Gatherer
from crawlers.pages import scripting
from crawlers.sources import Source
from crawlers.sources.steps import Control, Picture, Step, load_more_button
from crawlers.training.training_set import Snapshot
from webapp.models import Draft
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts


def proposed_button(draft: Draft, snapshot: Snapshot | None) -> Control | None:
    """Give the button that seems to continue the list, unless a step sees to that already."""
    if snapshot is None or any(step.is_repeated for step in draft.source.steps):
        return None
    return load_more_button(snapshot.page)


def picture_after(draft: Draft, steps: tuple[Step, ...]) -> Picture:
    with drafts.open_session(draft, _source_with(draft, steps)) as session:
        return session.picture()


def use(draft: Draft, steps: tuple[Step, ...]) -> None:
    """Show the page that the steps lead to for marking. A saved crawler takes them at once, like any setting."""
    source = _source_with(draft, steps)
    drafts.take_page(draft, source, _first_page(draft, source))
    if draft.crawler_id:
        crawlers.change_source(draft.crawler_id, lambda current: replace(current, steps=steps, browser=source.browser))


def may_show_more_in_browser(draft: Draft, snapshot: Snapshot) -> bool:
    is_site = draft.crawler is not None and draft.crawler.is_site
    if is_site or draft.source.browser is False:
        return False
    return scripting.has_scripts(snapshot.page) and not scripting.is_rendered(snapshot.page)


def show_in_browser(draft: Draft, snapshot: Snapshot) -> str:
    """Render the page, and give the address at which it is marked. No setting changes: runs go by the marked page."""
    if snapshot.is_detail:
        return drafts.open_detail(draft, snapshot.url, in_browser=True)
    first = _first_page(draft, replace(draft.source, browser=True))
    drafts.take_page(draft, draft.source, first)
    return draft.get_absolute_url()


def _source_with(draft: Draft, steps: tuple[Step, ...]) -> Source:
    source = replace(draft.source, steps=steps)
    if steps and source.browser is False:
        return replace(source, browser=None)
    return source


def _first_page(draft: Draft, source: Source) -> FetchedDocument:
    with drafts.open_session(draft, source) as session:
        return Gatherer(session).first_page(expected=Expectation())
