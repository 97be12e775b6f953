"""The other pages that a browser would show in a page, or in its place."""

import re

from crawlers.addresses import normalised
from crawlers.errors import FieldmarkError
from crawlers.formats.links import resolve_url
from crawlers.formats.page import Page
from crawlers.spider.links import refresh_target
from crawlers.stories import parse_html

MOST = 100

_SIGN = re.compile(r"<i?frame\s|http-equiv\W+refresh", re.IGNORECASE)


def onward_addresses(page: Page) -> list[str]:
    """Where its markup redirects to, and what its frames hold."""
    if not (_SIGN.search(page.source) and (base := normalised(page.base))):
        return []
    try:
        # A Page leaves embedded frames out.
        tree = parse_html(page.source.encode(errors="replace"), "text/html; charset=utf-8")
    except FieldmarkError:
        return []
    frames = (normalised(resolve_url(frame.get("src"), base) or "") for frame in tree.iter("frame", "iframe"))
    return list(dict.fromkeys(filter(None, (refresh_target(tree, base), *frames))))[:MOST]
