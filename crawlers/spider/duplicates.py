"""Whether two addresses hold one story. A wrong merge loses a story, so every rule errs towards "two"."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlers.addresses import path_of, target_of
from crawlers.digests import digest
from crawlers.spider.overlap import are_alike
from crawlers.spider.shapes import is_slug

_DEFAULT_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$")


class Namesake(NamedTuple):
    """One of several stories with the same title."""

    url: str
    claim_key: str
    date: str
    text: str


@lru_cache(maxsize=4096)
def key_of(url: str) -> str:
    """Digest an address, alike for all that name one page. It has no host, so stories stay known when a site moves."""
    path, _, query = target_of(url).partition("?")
    path = _DEFAULT_FILE.sub("", path).rstrip("/")
    query = "&".join(sorted(query.split("&")))
    return digest(f"{path}?{query}")


def text_key(title: str, text: str, date: str) -> str:
    """Digest a story. The title counts, since behind a paywall all have one text; the date, since notices recur."""
    return digest(" ".join(f"{title} {text} {date}".casefold().split()))


def title_key(title: str) -> str:
    return digest(title.casefold())


def claim_key(canonical_key: str, title: str) -> str:
    """Digest a canonical address. The title counts, because some sites give every page the same one."""
    return digest(f"{canonical_key} {title.casefold()}")


def is_same_story(one: Namesake, other: Namesake) -> bool:
    if one.claim_key == other.claim_key:
        return are_alike(one.text, other.text)
    if one.date and other.date and one.date != other.date:
        return False
    return one.text == other.text or (_are_variants(one.url, other.url) and are_alike(one.text, other.text))


def _are_variants(one: str, other: str) -> bool:
    """Return whether one address has the other's number or words, and perhaps more, as a print version's does."""
    fewer, more = sorted((_numbers(one), _numbers(other)), key=len)
    if fewer:
        return fewer <= more
    return any(map(is_slug, _last_segments(one) & _last_segments(other)))


def _numbers(url: str) -> set[str]:
    return set(re.findall(r"\d+", target_of(url)))


def _last_segments(url: str) -> set[str]:
    without_extension = re.sub(r"\.\w+$", "", path_of(url).rstrip("/"))
    return set(without_extension.split("/")[-2:])
