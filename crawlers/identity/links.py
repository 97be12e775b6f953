"""What of a link names its item, as against the tokens of one fetch, the item's date or its place in the list."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from itertools import pairwise
from urllib.parse import urldefrag, urlsplit

from crawlers.addresses import normalised

# Of the links that have a piece, this share must have changed it at once for it to be a token.
TOKEN_SHARE = 0.8

_MAY_HAVE_TOKENS = re.compile(r"[?;(]")
_PIECE_ENDS = re.compile(r"(?=[/?&;#])")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-?\d\d){0,2}")
_RANDOM_VALUE = re.compile(r".*\d.*|.{12,}")
_RANDOM_FOLDER = re.compile(r"(?=.*\d)[\w=-]{10,}")
_DATE = re.compile(r"(?<!\d)(?:((?:19|20)\d\d)[-/_.]?(\d\d?)[-/_.]?(\d\d?)|(\d\d?)[-/_.](\d\d?)[-/_.](\d{4}))(?!\d)")
_POSITION = re.compile(r"[?&/#](?:row|pos|position|index|idx|offset)[=/-]?\d", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,9})")


def without_tokens(link: str | None, tokens: Collection[str] = ()) -> str | None:
    """Strip the well-known tracking and session parameters, and the pieces that `find_tokens` has named."""
    if not link:
        return None
    if tokens:
        link = _without(link, tokens)
    if not _MAY_HAVE_TOKENS.search(link):
        return link
    address, fragment = urldefrag(link)
    address = normalised(address) or address
    if fragment:
        return f"{address}#{fragment}"
    return address


def is_same_address(one: str | None, other: str | None, tokens: Collection[str] = ()) -> bool:
    return one == other or without_tokens(one, tokens) == without_tokens(other, tokens)


def find_tokens(links: Sequence[tuple[str, str]]) -> set[str]:
    """Name the pieces that changed in nearly all links at once, and tell no two apart.

    Each pair is one item's link, then and now. A parameter is named "?name", and a folder "/" and its number.
    """
    having = Counter[str]()
    changed = Counter[str]()
    for old, new in links:
        before = dict(_pieces(old))
        after = dict(_pieces(new))
        for name in before.keys() & after.keys():
            having[name] += 1
            if before[name] != after[name] and _looks_random(name, before[name]) and _looks_random(name, after[name]):
                changed[name] += 1
    current = {new for _, new in links}
    tokens = set()
    for name, count in changed.items():
        has_changed_everywhere = count >= max(2, TOKEN_SHARE * having[name])
        if has_changed_everywhere and len({_without(link, [name]) for link in current}) == len(current):
            tokens.add(name)
    return tokens


def without_day(link: str, day: date) -> str:
    """Strip the day from an address such as /2027/01/16/quiz, which changes when its event moves."""
    if str(day.year) not in link:
        return link

    def unless_that_day(found: re.Match[str]) -> str:
        numbers = sorted(int(number) for number in found.groups() if number)
        if numbers == sorted([day.year, day.month, day.day]):
            return ""
        return found[0]

    return _DATE.sub(unless_that_day, link)


def numbers_in(link: str | None) -> tuple[str, ...] | None:
    """Return the numbers after a link's host. They stay when the words of an address follow a new title."""
    _, _, from_host = (link or "").partition("//")
    _, _, after_host = from_host.partition("/")
    return tuple(_NUMBER.findall(after_host)) or None


def names_a_position(link: str | None) -> bool:
    return bool(_POSITION.search(link or ""))


def is_front_page(link: str) -> bool:
    address = urlsplit(link)
    return not (address.path.strip("/") or address.query or address.fragment)


def are_row_numbers(identifiers: Sequence[str | None]) -> bool:
    """Whether these links or guids, in the list's order, differ only in a number that goes 1, 2, 3 or 3, 2, 1."""
    split = [_NUMBER.split(identifier or "") for identifier in identifiers]
    if len(split) < 2 or len({len(pieces) for pieces in split}) > 1:
        return False
    varying = [column for column in zip(*split, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(map(_NUMBER.fullmatch, varying[0])):
        return False
    numbers = list(map(int, varying[0]))
    return min(numbers) <= 1 and {later - earlier for earlier, later in pairwise(numbers)} in ({1}, {-1})


def _pieces(link: str) -> list[tuple[str, str]]:
    """Return each piece's name, and its text with the sign before it."""
    pieces = []
    for number, text in enumerate(_PIECE_ENDS.split(link)):
        if text.startswith(("?", "&", ";")):
            pieces.append((f"?{text[1:].partition('=')[0]}", text))
        else:
            pieces.append((f"/{number}", text))
    return pieces


def _without(link: str, names: Collection[str]) -> str:
    kept = "".join(text for name, text in _pieces(link) if name not in names)
    if "?" in link and "?" not in kept:
        return kept.replace("&", "?", 1)
    return kept


def _looks_random(name: str, text: str) -> bool:
    """A new season or a renamed folder is a real change of address."""
    if name.startswith("/"):
        return text.startswith("/") and bool(_RANDOM_FOLDER.fullmatch(text[1:])) and not _PERIOD.fullmatch(text[1:])
    value = text.partition("=")[2] or text[1:]
    return bool(_RANDOM_VALUE.fullmatch(value)) and not _PERIOD.fullmatch(value)
