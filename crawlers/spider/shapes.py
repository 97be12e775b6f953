"""What an address looks like, and what it says of its page."""

import re
from calendar import monthrange
from datetime import date
from typing import NamedTuple

from crawlers.addresses import origin_of, path_of, target_of

MOST_SEGMENTS = 4
LONGEST = 200

_WORD = re.compile(r"[A-Za-z_-]{1,24}(?:\.[a-z]{2,4})?")
_WORD_BREAK = re.compile(r"[-_+]|%20")
_NUMBER = re.compile(r"\d{1,12}")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([/_.-])(\d\d?)\2(\d\d?)(?!\d)|(?<=/)((?:19|20)\d\d)()(\d\d)(\d\d)(?=[/_-])")
_MONTH = re.compile(r"(?<=[/=])((?:19|20)\d\d)(?:[/-]|&m(?:onth)?=)(\d\d?)(?=[/&.]|$)")
_YEAR = re.compile(r"(?:/|year=)((?:19|20)\d\d)(?:/$|$|&)")
_PAGING = re.compile(r"[/?&_-](?:paged?|pagina|seite|pg|offset|start|skip|limitstart)[/=_-]?\d+(?:[/&.]|$)", re.I)
_PAGING_TEXT = re.compile(
    r"\W*(?:(?:page )?\d{1,3}|(?:next|prev|previous|older|earlier|newer|later)"
    r"(?: (?:pages?|posts|stories|articles|entries|items|news|results|day|week|month|year|\d+))?"
    r"|volgende|vorige|weiter|zurück|suivante?|siguiente)\W*|[«»‹›<>←→]+",
    re.IGNORECASE,
)


class AddressPeriod(NamedTuple):
    first: date
    last: date


def shape_of(url: str) -> str:
    """Return a shape such as "/news/9/a-a" or "/show.php?id": the first word stays, the rest is told by its kind."""
    path, _, query = target_of(url).partition("?")
    segments = [segment for segment in path.split("/") if segment]
    kinds = [_kind(segment) for segment in segments[:MOST_SEGMENTS]]
    if kinds and kinds[0] == "a" and (query or len(kinds) > 1) and _WORD.fullmatch(segments[0]):
        kinds[0] = segments[0]
    names = sorted({_NUMBER.sub("9", pair.partition("=")[0]) for pair in query.split("&") if pair})
    shape = "/" + "/".join(kinds)
    if names:
        shape += "?" + "&".join(names)
    return shape[:LONGEST]


def _kind(segment: str) -> str:
    words = _WORD_BREAK.split(segment.partition(".")[0])
    if sum(not word.isdigit() for word in words) >= 3:
        return "a-a"
    if all(word.isdigit() for word in words):
        return "9"
    if _NUMBER.search(segment):
        return "a9"
    return "a"


def family_of(shape: str) -> str:
    """Return a name for all the shapes that begin alike."""
    return "/" + re.split("[/?]", shape)[1] + "*"


def period_in(url: str) -> AddressPeriod | None:
    """Return the day or the month that the address names."""
    target = target_of(url)
    try:
        if found := _DAY.search(target):
            year, _, month, day = (group for group in found.groups() if group is not None)
            named = date(int(year), int(month), int(day))
            return AddressPeriod(named, named)
        if found := _MONTH.search(target):
            first = date(int(found[1]), int(found[2]), 1)
            _, length = monthrange(first.year, first.month)
            return AddressPeriod(first, first.replace(day=length))
    except ValueError:
        return None
    return None


def number_in(url: str) -> int:
    """Return the highest number in the address, which on many sites counts the stories."""
    return max(map(int, _NUMBER.findall(target_of(url))), default=0)


def has_slug(url: str) -> bool:
    return any(map(is_slug, path_of(url).split("/")))


def is_slug(segment: str) -> bool:
    return _kind(segment) == "a-a"


def is_paging(url: str, text: str) -> bool:
    return bool(_PAGING.search(target_of(url)) or _PAGING_TEXT.fullmatch(text))


def without_paging(url: str) -> str:
    """Return the address of a list's first page, given that of a later one."""
    found = _PAGING.search(target_of(url))
    if not found or found.end() < len(target_of(url)):
        return url
    return origin_of(url) + (target_of(url)[: found.start()] or "/")


def names_section(url: str, text: str) -> bool:
    """Return whether a link on the front page has a word or three, with no number and no date."""
    is_name = 0 < len(text.split()) < 4 and any(map(str.isalpha, text)) and not _NUMBER.search(text)
    return is_name and not _PAGING_TEXT.fullmatch(text) and period_in(url) is None


def is_archive(url: str, text: str, today: date) -> bool:
    """Return whether an index page at this address is a later page of a list, or one for another time than now."""
    period = period_in(url)
    if period:
        return period.first > today or (today - period.last).days > 2 or is_paging(url, "")
    year = _YEAR.search(target_of(url))
    return is_paging(url, text) or bool(year and int(year[1]) != today.year)
