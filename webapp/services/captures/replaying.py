"""Shows a capture with only what the archive holds."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse

from crawlers.addresses import archive_key
from crawlers.errors import FieldmarkError
from crawlers.formats import Document, Page
from crawlers.formats.data.lists import has_list, in_list
from crawlers.sources import Fetched, without_credentials
from crawlers.viewing.addresses import AssetKind, image_addresses
from crawlers.viewing.assets import servable
from crawlers.viewing.replay import Replay, onward_addresses, replay_of
from crawlers.viewing.view import describe, mode_of
from webapp.models import Capture, Content, Record, SourceRow
from webapp.models.search import EntryText
from webapp.services.captures import captures, holdings
from webapp.services.captures.holdings import Holdings

# A larger capture is not opened, except to download it.
MAX_BYTES = 20_000_000
SHOWN_ONWARD = 5
TOO_LARGE = f"It is larger than {MAX_BYTES // 1_000_000} MB."
# Without its style sheet, each icon of a page would fill the frame.
STAND_IN_STYLE = "@layer fieldmark { svg { max-width: 3em; max-height: 3em } img { max-width: 100% } }"


def size_of(capture: Capture) -> int:
    return Content.objects.values_list("size", flat=True).get(pk=capture.content_id)


def replay(capture: Capture) -> Replay:
    read = EntryText.objects.filter(entry=capture.entry_id).values_list("entry__type", "title", "text").first()
    kind, title, text = read or ("", "", "")
    if kind in ("pdf", "word"):
        return Replay(text=text, title=title)
    if size_of(capture) > MAX_BYTES:
        return Replay(text=text, refusal=TOO_LARGE, title=title)
    is_crawled = kind == "page" or bool(capture.crawler_id and not capture.is_asset)
    found = replay_of(_fetched(capture), is_crawled=is_crawled)
    if found.document:
        return found
    return replace(found, title=title, text=found.text or text)


def in_crawlers_list(capture: Capture, document: Document) -> Document:
    """Give data, or a page whose scripts' data is read, as the rows of the list that its crawler follows."""
    is_own_page = document.page is not None and not capture.is_source
    if capture.crawler is None or capture.crawler.is_site or is_own_page:
        return document
    path = capture.crawler.version.extractor.list_path
    with suppress(FieldmarkError):
        if path and has_list(document, path):
            return in_list(document, path)
    return document


def page_view(capture: Capture, page: Page) -> dict[str, Any]:
    """Describe a captured page as static/capture.js takes it."""
    held = Holdings()
    # The original address of each asset, by the one at which it is served here.
    originals: dict[str, str] = {}

    def locate(address: str, kind: AssetKind) -> str:
        served_at = _locate(capture.pk, address, kind)
        originals[served_at] = address
        return served_at

    def originals_of(items: list[dict[str, Any]], name: str) -> set[str]:
        served_at = {item.get(name, "").partition("#")[0] for item in items}
        return {originals[address] for address in served_at & originals.keys()}

    held.look_up(address for image in page.elements("img") for address in image_addresses(image, page.base))
    view = describe(page, locate, held.has)
    links = {node["link"] for node in view["nodes"] if "link" in node}
    style_sheets = originals_of(view["sheets"], "address")
    needed = style_sheets | originals_of(view["nodes"], "image")
    held.look_up(links | needed)
    if not all(map(held.has, style_sheets)):
        view["sheets"].insert(0, {"css": STAND_IN_STYLE})
    return view | {
        "frame": f"{reverse('frame')}?mode={mode_of(page.source)}&archived",
        "base": page.base,
        "targets": {link: link_to(capture, link) for link in links if held.has(link)},
        "needed": len(needed),
        "missing": sum(not held.has(address) for address in needed),
    }


def onward_links(capture: Capture, page: Page) -> list[tuple[str, str]]:
    """Return the addresses that the page sends on to, each with its link in the archive if it has one."""
    addresses = onward_addresses(page)
    held = Holdings()
    held.look_up(addresses)
    links = []
    for address in addresses:
        if held.has(address):
            links.append((address, link_to(capture, address)))
        elif not page.text:
            # One that the archive lacks matters only if the page is blank.
            links.append((address, ""))
    return links[:SHOWN_ONWARD]


def link_to(capture: Capture, address: str) -> str:
    return reverse("archived-link", args=[capture.pk, archive_key(address)])


def asset(page: Capture, key: str, kind: AssetKind) -> tuple[str, bytes] | None:
    """Return the content type and the bytes of what a page loads, as it was nearest to the page's time."""
    found = holdings.nearest(key, page.fetched_at)
    return as_asset(found, kind, page) if found else None


def as_asset(capture: Capture, kind: AssetKind, page: Capture) -> tuple[str, bytes] | None:
    if size_of(capture) > MAX_BYTES:
        return None
    return servable(_fetched(capture), kind, partial(_locate, page.pk), Holdings().has)


def records_of(capture: Capture) -> QuerySet[Record]:
    rows = SourceRow.objects.filter(Q(capture=capture) | Q(detail_capture=capture))
    return Record.objects.filter(row__in=rows).select_related("row").defer("row__data").order_by("pk")


def _locate(page_id: int, address: str, kind: AssetKind) -> str:
    return reverse(f"archived-{kind}", args=[page_id, archive_key(address)])


def _fetched(capture: Capture) -> Fetched:
    return replace(captures.fetched_of(capture), url=without_credentials(capture.url))
