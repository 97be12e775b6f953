"""The frames of a page that may hold a list, such as a ticket shop's programme or a published calendar."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from crawlers.field_names import told_apart
from crawlers.formats.links import resolve_web_url
from crawlers.formats.page import Page
from crawlers.formats.text import plain_line
from crawlers.published_data import data_addresses

# In pixels. Buttons, banners and trackers are lower or narrower than any list.
_LEAST_SIZE = 120
_ADVERT_SIZES = frozenset(((300, 250), (336, 280), (160, 600), (120, 600), (970, 250)))

# Lazy loaders and cookie notices each have a name of their own for the address that they hold back.
_HELD_BACK = re.compile(r"data-.*(?:src|url)(?!set|doc).*|.+-src.*")
_PIXELS = re.compile(r"\s*+(\d{1,5})(?:px)?\s*+")
_STYLED_SIZE = re.compile(r"(?<![\w-])(width|height)\s*+:([^;!]*+)")
_OTHER_HOSTS = re.compile(
    r"(?:^|\.)(?:youtube(?:-nocookie)?|youtu|vimeo|dailymotion|twitch|wistia|brightcove|jwplayer|spotify|soundcloud"
    r"|mixcloud|bandcamp|deezer|facebook|instagram|twitter|x|tiktok|linkedin|pinterest|disqus|addtoany|openstreetmap"
    r"|mapbox|googletagmanager|doubleclick|googlesyndication|amazon-adsystem|adnxs|criteo|taboola|outbrain|hotjar"
    r"|hcaptcha|recaptcha|cloudflare|cookiebot|onetrust|stripe|paypal|list-manage|issuu|typeform|jotform)\.[a-z.]{2,6}$"
    r"|^(?:maps?|player|video|ads?|adserver|pixel|consent|embed\.(?:music|podcasts))\."
)
_OTHER_PATHS = re.compile(
    r"/(?:maps?|videos?|player|recaptcha|ads?|banners?|pixel|forms|newsletter)(?:[/.]|$)"
    r"|\.(?:pdf|gif|png|jpe?g|svg|webp|mp[34])$"
)


class EmbeddedList(NamedTuple):
    url: str
    title: str


def embedded_lists(page: Page) -> list[EmbeddedList]:
    """Give the addresses of its frames, without adverts, maps, videos and trackers. Nothing is fetched.

    A published sheet or calendar is given as its data, also where the page itself is one.
    """
    offers = dict.fromkeys(data_addresses(page.base), "")
    for frame in page.frames:
        address = _address_of(frame, page.base)
        if address is None:
            continue
        addresses = data_addresses(address)
        if not addresses and _may_hold_list(frame, address):
            addresses = [address]
        for one in addresses:
            offers.setdefault(one, plain_line(frame.get("title") or ""))
    names = told_apart(title or _name_of(address, page.base) for address, title in offers.items())
    return list(map(EmbeddedList, offers, names))


def _address_of(frame: Mapping[str, str | None], base: str) -> str | None:
    for name in (*filter(_HELD_BACK.fullmatch, frame), "src"):
        address = resolve_web_url(frame.get(name), base)
        if address and address.partition("#")[0] != base:
            return address
    return None


def _may_hold_list(frame: Mapping[str, str | None], address: str) -> bool:
    try:
        parts = urlsplit(address.lower())
    except ValueError:
        return False
    if _OTHER_HOSTS.search(parts.hostname or "") or _OTHER_PATHS.search(parts.path):
        return False
    sizes = {**frame, **dict(_STYLED_SIZE.findall(frame.get("style") or ""))}
    stated = [_PIXELS.fullmatch(sizes.get(side) or "") for side in ("width", "height")]
    width, height = (int(pixels[1]) if pixels else None for pixels in stated)
    is_small = width is not None and (width < _LEAST_SIZE or (height is not None and height < _LEAST_SIZE))
    # A frame as wide as the page may start low, and grow with its content.
    return not is_small and (width, height) not in _ADVERT_SIZES


def _name_of(address: str, base: str) -> str:
    if address.endswith(".ics"):
        return "Calendar"
    if address.startswith("https://docs.google.com/spreadsheets/"):
        return "Spreadsheet"
    parts = urlsplit(address)
    if f"{base}/".startswith(f"{parts.scheme}://{parts.netloc}/"):
        return parts.path.rstrip("/").rpartition("/")[2] or "Frame"
    return (parts.hostname or "").removeprefix("www.")
