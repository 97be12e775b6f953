"""Tells what a record of data says from what only belongs to one fetch: stamps, counters, ranks and tokens.

`read` always has the parts from which a crawler's fields are read. Whatever those are like, they count.
"""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import lru_cache

from crawlers.field_names import words_of
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import telling_keys
from crawlers.formats.document import Row

_VOLATILE_WORD = re.compile(
    r"views?|viewed|hits|visits|likes|clicks|popularity|score|rank|index|idx|pos|rownum|cursor|token|nonce|csrf"
    r"|signature|etag|hash|checksum|ttl|ago|generated|fetched|served|cached|retrieved|requested|updated|modified"
    r"|synced|lastmod|revision|now"
)
_ID = re.compile(r"[_@]?(?:id|uid|uuid|guid|nid|pk|(?:event|item|record)_?id)", re.IGNORECASE)
# A long run of letters and digits, as in a signature, or the time limit that comes with one.
_TOKEN = re.compile(r"(?=[^\s/]*\d[^\s/]*\d)(?=\S*[a-zA-Z])[\w+/=.-]{20,}")
_SIGNATURE = re.compile(
    r"(?<=[?&;])(?:[\w-]*(?:sig|signature|token|exp|expires|hmac|date)=[^&;#]*|[\w-]+=[\w%.~-]{20,})", re.I
)
_WORDS_WITH_DIGITS = re.compile(r"[^\s/?&=]*\d[^\s/?&=]*")


def without_volatile(row: Row, read: Collection[str]) -> Row:
    """Give the row as it is compared with others. Its id is left to its guid, which may not be believed."""
    parts = {}
    for part, text in row.parts.items():
        if family_of(part) in read:
            parts[part] = text
        elif not (text == row.guid or _is_volatile(part, text)):
            parts[part] = _unsigned(text)
    return replace(row, parts=parts)


def says_the_same(row: Row, before: Row, read: Collection[str], is_same_address: Callable[[str, str], bool]) -> bool:
    """Whether two fetches of one record differ only in tokens, and in numbers that are not read."""
    for part in row.parts.keys() | before.parts.keys():
        new = row.parts.get(part, "")
        old = before.parts.get(part, "")
        if new == old or is_same_address(new, old):
            continue
        if family_of(part) in read:
            return False
        is_renumbered = bool(new and old) and _WORDS_WITH_DIGITS.sub("", new) == _WORDS_WITH_DIGITS.sub("", old)
        is_new_id = new == row.guid and bool(old)
        if not (is_renumbered or is_new_id or _is_volatile(part, new or old) or _unsigned(new) == _unsigned(old)):
            return False
    return True


def record_key(row: Row, read: Collection[str]) -> Hashable:
    """Give a key that a record has on whichever page of one run it stands."""
    if row.guid and read:
        return row.guid, read_values(row, read)
    return row.guid, frozenset((part, _unsigned(text)) for part, text in without_volatile(row, read).parts.items())


def lasting_parts(row: Row, read: Collection[str]) -> list[str]:
    """Name the parts by which a row is known at a later fetch. Beside an id, those that are read are enough."""
    ids = [part for part in row.parts if _ID.fullmatch(".".join(telling_keys(part)))]
    if ids:
        return [part for part in row.parts if part in ids or family_of(part) in read]
    return list(without_volatile(replace(row, guid=None), read).parts)


def read_values(row: Row, read: Collection[str]) -> Hashable:
    return frozenset((part, _unsigned(text)) for part, text in row.parts.items() if family_of(part) in read)


def _is_volatile(part: str, text: str) -> bool:
    is_token = text.count("-") in (0, 4) and _TOKEN.fullmatch(text) is not None and not text.startswith("/")
    return is_token or _has_volatile_name(part)


@lru_cache(maxsize=4096)
def _has_volatile_name(part: str) -> bool:
    return any(map(_VOLATILE_WORD.fullmatch, words_of(family_of(part).rpartition(".")[2])))


def _unsigned(text: str) -> str:
    if "?" not in text or " " in text:
        return text
    return _SIGNATURE.sub("", text)
