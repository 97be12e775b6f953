"""What an archived document is shown as, and which other pages a browser would show in it or in its place."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from crawlers.addresses import normalised
from crawlers.errors import FieldmarkError
from crawlers.formats import Document, UnreadableDocument
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.page import Page
from crawlers.formats.readers import may_have_rows
from crawlers.formats.text import drop_controls, html_to_text
from crawlers.sources import Fetched, without_credentials
from crawlers.spider.links import refresh_target
from crawlers.stories import parse_html
from crawlers.viewing.assets import media_type_of

_IS_TEXT = re.compile(r"^text/|[/+](?:xml|json)$|javascript$")

MAX_ONWARD_ADDRESSES = 100

_FRAME_OR_REFRESH = re.compile(r"<i?frame\s|http-equiv\W+refresh", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Replay:
    """What is shown of an archived document: an image, or else a feed or page, or else text."""

    image_type: str = ""
    document: Document | None = None
    text: str = ""
    # Why a web page is given as text.
    refusal: str = ""
    title: str = ""


def replay_of(fetched: Fetched, is_crawled: bool) -> Replay:
    """Decide how a document is shown. What a crawler has read is a feed or a page, whatever its server called it."""
    media_type = media_type_of(fetched) or ""
    if media_type.startswith("image/"):
        return Replay(image_type=media_type)
    declared = (fetched.content_type or "").partition(";")[0].strip().lower()
    refusal = ""
    if is_crawled or may_have_rows(declared):
        try:
            return Replay(document=fetched.read())
        except UnreadableDocument as error:
            refusal = str(error)
    if not _IS_TEXT.search(declared):
        return Replay()
    _, text = html_to_unicode(fetched.content_type, fetched.data)
    if "html" in declared:
        return Replay(text=html_to_text(text), refusal=refusal)
    return Replay(text=drop_controls(text))


def wayback_address(url: str, moment: datetime) -> str | None:
    """Return the address of the Wayback Machine's copy from about that moment."""
    if not is_web_address(url):
        return None
    target = quote(without_credentials(url), safe="%/:?&=@!$()*+,;[]")
    return f"https://web.archive.org/web/{moment.astimezone(UTC):%Y%m%d%H%M%S}/{target}"


def onward_addresses(page: Page) -> list[str]:
    """List where a page's markup redirects to, and what its frames hold."""
    base = normalised(page.base)
    if not (base and _FRAME_OR_REFRESH.search(page.source)):
        return []
    try:
        # A Page leaves embedded frames out.
        tree = parse_html(page.source.encode(errors="replace"), "text/html; charset=utf-8")
    except FieldmarkError:
        return []
    frames = (normalised(resolve_url(frame.get("src"), base) or "") for frame in tree.iter("frame", "iframe"))
    return list(dict.fromkeys(filter(None, (refresh_target(tree, base), *frames))))[:MAX_ONWARD_ADDRESSES]
