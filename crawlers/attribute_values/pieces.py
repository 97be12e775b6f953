"""Pieces of an attribute, such as the date in `title="Filed on 4 May 2027 by the clerk"`.

A piece counts as an attribute of its own, whose name says how it is found: `title(date)` is the first date in the
title, `title(time2)` the second time, and `title(by,1,,0)` what follows the first "by". Stored marks have these names.
"""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import quote, unquote

from crawlers.values import find_values

# Dates, times and prices are looked for only in a text of at most this length.
LONGEST_SEARCHED = 300

_NAME = re.compile(r"([^()]+)\((\S+)\)")
# The sign before a piece and its number from the left, and the sign after it and its number from the right. A plus
# says that the piece itself may have these signs.
_BETWEEN = re.compile(r"([^,]*),(\d{1,4}),([^,]*),(\d{1,4})(\+?)")
# A word, a number, or any one other character. Chinese and Japanese have no spaces between words.
_SIGN = re.compile(r"[^\W\d_\u3040-\u9fff]+|\d+|\S")


def whole_of(attribute: str) -> str:
    """Name the attribute that this one is a piece of. Any other stays."""
    name = _NAME.fullmatch(attribute)
    return name[1] if name else attribute


def read_piece(attribute: str, whole: str) -> str:
    """Cut the piece with this name out of a whole value. Blank if that lacks it."""
    way = attribute.removeprefix(whole_of(attribute))[1:-1]
    between = _BETWEEN.fullmatch(way)
    if between is None:
        return _typed_pieces(whole).get(way, "")
    before = unquote(between[1])
    after = unquote(between[3])
    signs = list(_SIGN.finditer(whole))
    starts = [0, *(sign.end() for sign in signs if sign[0].casefold() == before)]
    ends = [len(whole), *(sign.start() for sign in reversed(signs) if sign[0].casefold() == after)]
    if int(between[2]) >= len(starts) or int(between[4]) >= len(ends):
        return ""
    piece = whole[starts[int(between[2])] : ends[int(between[4])]].strip()
    # With a sign more than the marked value had, there is no telling where the piece begins.
    if not between[5] and _has_any(piece, before, after):
        return ""
    return piece


def typed_pieces_of(attribute: str, whole: str) -> list[str]:
    """Name the dates, times and prices that stand among other words in a value."""
    if " " not in whole or not any(map(str.isdecimal, whole)):
        return []
    pieces = _typed_pieces(whole)
    rest = whole
    for piece in pieces.values():
        rest = rest.replace(piece, "")
    if not any(map(str.isalpha, rest)):
        return []
    return [f"{attribute}({way})" for way in pieces]


def name_piece(attribute: str, whole: str, piece: str) -> str | None:
    """Give the name by which a piece is found in values like this one. None if it is no run of whole words in it."""
    for way, typed in _typed_pieces(whole).items():
        if typed == piece:
            return f"{attribute}({way})"
    signs = [sign.casefold() for sign in _SIGN.findall(whole)]
    own = [sign.casefold() for sign in _SIGN.findall(piece)]
    first = next((index for index in range(len(signs)) if signs[index : index + len(own)] == own), None)
    if first is None:
        return None
    leading = signs[:first]
    trailing = signs[first + len(own) :]
    before = "".join(leading[-1:])
    after = "".join(trailing[:1])
    way = f"{_escaped(before)},{leading.count(before)},{_escaped(after)},{trailing.count(after)}"
    if _has_any(piece, before, after):
        way += "+"
    return f"{attribute}({way})"


@lru_cache(maxsize=1024)
def _typed_pieces(whole: str) -> dict[str, str]:
    if len(whole) > LONGEST_SEARCHED:
        return {}
    counts = Counter[str]()
    pieces = {}
    for start, end, type in find_values(whole):
        counts[type] += 1
        way = type if counts[type] == 1 else f"{type}{counts[type]}"
        pieces[way] = whole[start:end]
    return pieces


def _has_any(text: str, *signs: str) -> bool:
    return any(sign.casefold() in signs for sign in _SIGN.findall(text))


def _escaped(sign: str) -> str:
    return quote(sign, safe="").lower()
