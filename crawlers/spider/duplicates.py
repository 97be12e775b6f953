"""Whether two addresses hold one story. A wrong merge loses a story, so every rule errs towards "two"."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlers.addresses import path_of, target_of
from crawlers.digests import digest
from crawlers.spider.shapes import is_slug

LEAST_OVERLAP = 0.7


class Namesake(NamedTuple):
    """One of several stories with the same title."""

    url: str
    claim_key: str
    date: str
    text: str


def text_key(title: str, text: str, date: str) -> str:
    """The title counts, because behind a paywall every story has the same text; the date, because notices recur."""
    return digest(" ".join(f"{title} {text} {date}".casefold().split()))


def title_key(title: str) -> str:
    return digest(title.casefold())


def claim_key(canonical_key: str, title: str) -> str:
    """The title counts, because some sites give every page the same canonical address."""
    return digest(f"{canonical_key} {title.casefold()}")


def is_same_story(one: Namesake, other: Namesake) -> bool:
    if one.claim_key == other.claim_key:
        return is_alike(one.text, other.text)
    if one.date and other.date and one.date != other.date:
        return False
    return one.text == other.text or (_are_variants(one.url, other.url) and is_alike(one.text, other.text))


def _are_variants(one: str, other: str) -> bool:
    """As a print version's address is, which has the story's number or words and perhaps more."""
    fewer, more = sorted((set(re.findall(r"\d+", target_of(url))) for url in (one, other)), key=len)
    ends = [re.sub(r"\.\w+$", "", path_of(url).rstrip("/")).split("/")[-2:] for url in (one, other)]
    return fewer <= more and (bool(fewer) or any(map(is_slug, {*ends[0]} & {*ends[1]})))


def is_alike(one: str, other: str) -> bool:
    """Most runs of three words in the shorter text are in the longer."""
    fewer, more = sorted((_phrases(one), _phrases(other)), key=len)
    return bool(fewer) and len(fewer & more) >= LEAST_OVERLAP * len(fewer)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = text.casefold().split()
    return set(zip(words, words[1:], words[2:], strict=False))


@lru_cache(maxsize=4096)
def key_of(url: str) -> str:
    """Equal for addresses of one page. It leaves the host out, so that a site's stories stay known when it moves."""
    path, _, query = target_of(url).partition("?")
    return digest(f"{_DEFAULT_FILE.sub('', path).rstrip('/')}?{'&'.join(sorted(query.split('&')))}")


_DEFAULT_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$")
