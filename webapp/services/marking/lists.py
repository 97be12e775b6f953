"""The lists that a source of data has, or that a page has in its scripts: which is marked, and changing to another."""

import json
from dataclasses import dataclass, replace

from django.core.cache import cache

from crawlers import Document, FieldmarkError
from crawlers.data_fields import first_text, summary_of, value_kinds
from crawlers.digests import digest
from crawlers.facts import Haystack
from crawlers.field_names import told_apart
from crawlers.formats.data.lists import in_list
from crawlers.formats.data.trees import ListPath
from crawlers.pages import scripting
from crawlers.suggestions.data_tables import JUDGED_ROWS, lists_of_records
from crawlers.training import SAMPLE_ROWS, TrainingSet
from webapp.models import Capture, Draft
from webapp.services.captures import captures
from webapp.services.marking import suggested

KEPT_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class OfferedList:
    # Empty for a web page itself.
    path: ListPath
    label: str
    count: int = 0
    sample: str = ""

    @property
    def key(self) -> str:
        return json.dumps(self.path)


THE_PAGE = OfferedList((), "The page itself", sample="As a visitor sees it")


@dataclass(frozen=True, slots=True)
class ListChoice:
    # None while a page itself is marked.
    current: OfferedList | None
    others: list[OfferedList]

    @property
    def is_in_page(self) -> bool:
        return THE_PAGE in self.others


def first_choice(document: Document) -> Document:
    """Give what is marked to begin with.

    That is the records in a page's scripts if the page shows no list, or shows those same records only in a browser.
    """
    page = document.page
    if page is None or document.rows:
        return document
    shown = [page.text_of(row) for row in scripting.shown_rows(page)]
    if shown and not scripting.is_rendered(page):
        return document
    for offered in _find_offers(document):
        if offered.path:
            listed = in_list(document, offered.path)
            if not shown or _has_all(listed, shown):
                return listed
    return document


def _has_all(listed: Document, shown: list[str]) -> bool:
    if len(listed.rows) < len(shown):
        return False
    names = [first_text(row) for row in listed.rows[:SAMPLE_ROWS]]
    return all(any(map(Haystack(text).has, names)) for text in shown[:JUDGED_ROWS])


def choice_of(draft: Draft, training_set: TrainingSet) -> ListChoice | None:
    """Give the lists to choose from. None for a feed, and for a crawler that reads its list as it should."""
    capture = _capture_of(draft)
    if capture is None or not (training_set.list_path or training_set.list_snapshot):
        return None
    offers = cache.get(_cache_key(capture))
    if offers is None:
        offers = remember(capture, captures.document_of(capture).document)
    current = [offered for offered in offers if offered.path and offered.path == training_set.list_path]
    return ListChoice(next(iter(current), None), [one for one in offers if one.path != training_set.list_path])


def remember(capture: Capture, document: Document) -> list[OfferedList]:
    """Keep a document's offers, so that a large one is not parsed again for each view of the screen."""
    offers = _find_offers(document)
    cache.set(_cache_key(capture), offers, KEPT_SECONDS)
    return offers


def _cache_key(capture: Capture) -> str:
    return f"lists {digest(capture.url + capture.content_type)} {capture.content_id}".replace(" ", ":")


def _capture_of(draft: Draft) -> Capture | None:
    """Another list is another layout, which a saved crawler takes on only once its own has gone."""
    if draft.crawler is None:
        return draft.capture
    if draft.crawler.is_site or draft.since == draft.crawler.version.since:
        return None
    return draft.crawler.captures.filter(is_source=True).order_by("pk").last()


def _find_offers(document: Document) -> list[OfferedList]:
    offers = []
    if document.page:
        offers.append(THE_PAGE)
    for found in lists_of_records(document):
        rows = found.first_rows(JUDGED_ROWS)
        if rows:
            sample = " · ".join(summary_of(rows[0], value_kinds(rows, document.language)))
            offers.append(OfferedList(found.path, found.label, found.count, sample[: suggested.LONGEST_SAMPLE]))
    labels = told_apart(offered.label for offered in offers)
    return [replace(offered, label=label) for offered, label in zip(offers, labels, strict=True)]


def on_other_list(draft: Draft, path: object) -> TrainingSet:
    """Begin again on another list, with its suggestion. A saved crawler keeps what it knows about its fields."""
    old = draft.training_set
    choice = choice_of(draft, old)
    capture = _capture_of(draft)
    wanted = [offered for offered in choice.others if list(offered.path) == path] if choice else []
    if not wanted or capture is None:
        raise FieldmarkError("That list is not on offer any more. Reload the page.")
    document = in_list(captures.document_of(capture).document, wanted[0].path)
    if draft.crawler is None:
        return replace(suggested.on_same_list(document, suggested.wanted_for(draft)), language=old.language)
    new = TrainingSet.start(document, language=old.language)
    new = replace(old, sample=new.sample, snapshots=new.snapshots, examples=(), next_link=None)
    for example in old.examples_of(is_detail=True):
        new = new.with_example(example)
    return new
