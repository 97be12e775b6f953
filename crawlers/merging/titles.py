"""Tells how alike two titles are.

A title is cut into parts, such as the act, its tour and its support. What counts is not how many letters two titles
share, but whether the words that only one has stand in parts of their own, and what those parts are.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crawlers.lazy_patterns import lazy_pattern
from crawlers.merging import vocabulary as known
from crawlers.merging.words import in_latin, words_found, words_in
from crawlers.notices import vocabulary as notices

LONGEST_TITLE = 300
# A title of this length may have been cut off without a sign.
SILENT_CUT_LENGTH = 30
# A number below this at the end of a name makes a sequel of it, and a higher one counts editions.
FIRST_EDITION = 10
# Two titles that each have words of their own are similar if they share this much of the longer.
SIMILAR_SHARE = 0.65
# One letter makes another name of a name that is shorter than this.
LETTERS_OF_A_SURE_NAME = 7
_SHORTEST_IN_A_COMPOUND = 3

_CHANGE = f"{notices.CANCELLED_WORDS}|{notices.POSTPONED_WORDS}|{known.MOVED_WORDS}"
_NOTICE = lazy_pattern(
    rf"(?:{_CHANGE})(?:\s+(?:to|from|naar|van|auf|vom|ins?|au|al?|{notices.REASON_WORDS})\b[^:|()\[\]*!–—-]*)?"
    rf"|(?:{notices.NEARLY_WORDS} )?{notices.SOLD_OUT_WORDS}|{known.SALES_WORDS}"
)
# An act's country, an age limit, a time or a date.
_ASIDE = lazy_pattern(
    r"[(\[](?!vip|i+\b)(?:[a-z]{2,3}|[bdf])(?:\s*[/,+]\s*[a-z]{1,3})*[)\]]|\b(?:1[2468]|21)\+(?!\s*\w)"
    r"|\b\d\d?(?:[:.]\d\d)?\s?(?:[ap]m|uhr|uur)\b|\b\d\d?[:h]\d\d\b|\b\d\d?[./]\d\d?[./](?:\d{4}|\d\d)?(?!\d)"
    rf"|\b\d\d?(?:st|nd|rd|th|\.)? {known.MONTHS}\b|\b{known.MONTHS} \d\d?(?:st|nd|rd|th)?\b|\b\d{{4}}-\d\d-\d\d\b"
)
_SEPARATOR = re.compile(
    r"(?P<support>\+|\bw/|\b(?:plus|feat|ft|featuring|supports?|supported by|special guests?|voorprogramma)\b)"
    r"|(?P<presents>\b(?:presents?|pres|presenteert|prasentiert|presente|presenta|apresenta)\b(?! by))"
    r"|(?P<place>@|\b(?:at|im|bij)\b)"
    r"""|(?<!\bq)&|[:;,|/()\[\]{}<>"*~]|\s-|-\s|--|[.!?]\s|\s'|'\s*$"""
    r"|\b(?:and|en|und|et|y|x|b2b|with|met|mit|avec|con|by|in|plays|performs|spielt|speelt|presented)\b(?=\s+\S)"
)
_ORDINAL = re.compile(r"0*(\d+)(?:st|nd|rd|th|e|er|de|ste)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_ROMAN_LETTERS = {"i": "1", "v": "5"}
_PLAIN_WORDS = known.FILLERS | known.COMMON_WORDS


class TitleLikeness(IntEnum):
    # They cannot be the same, whatever else agrees: part 1 and part 2.
    OPPOSED = auto()
    UNLIKE = auto()
    # Worth a question.
    SIMILAR = auto()
    # Enough if the place and the time are the very same.
    LIKELY = auto()
    # One name, with more or less around it.
    SAME_NAME = auto()
    EQUAL = auto()


class TitleComparison(NamedTuple):
    likeness: TitleLikeness
    # Whether they share only words such as "Open Mic".
    is_common: bool = False


class _Role(Enum):
    NAME = auto()
    SUPPORT = auto()
    TOUR = auto()
    PRESENTER = auto()
    PLACE = auto()


class _Part(NamedTuple):
    role: _Role
    words: tuple[str, ...]
    # Without fillers and numbers.
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Title:
    parts: tuple[_Part, ...]
    words: tuple[str, ...]
    names: tuple[str, ...]
    # The last word, if the title may end in the middle of it.
    stub: str
    is_cut: bool

    @property
    def place(self) -> tuple[str, ...]:
        """The words after "at"."""
        return next((part.words for part in self.parts if part.role is _Role.PLACE and part.names), ())

    @property
    def showings(self) -> set[str]:
        return _kinds_in(self.words, known.SHOWINGS)


def compare_titles(one: Title, other: Title, place_words: Collection[str] = ()) -> TitleComparison:
    """Compare two titles. Either may have `place_words` that the other lacks."""
    if not one.words or not other.words:
        return TitleComparison(TitleLikeness.UNLIKE)
    if "".join(one.words) == "".join(other.words):
        return TitleComparison(TitleLikeness.EQUAL, _are_common(one.words) or _are_common(other.words))
    first = _Side(one, other, place_words)
    second = _Side(other, one, place_words)
    if not first.shared or not second.shared:
        return TitleComparison(TitleLikeness.UNLIKE)
    is_common = _are_common(first.shared) or _are_common(second.shared)
    likeness = min(_likeness_of_parts(first, second, is_common), _limit(first, second), _limit(second, first))
    return TitleComparison(likeness, is_common)


class _Side:
    """A title, as far as another has its words."""

    def __init__(self, title: Title, other: Title, place_words: Collection[str]) -> None:
        self.title = title
        self.shared = words_found(title.words, other.words)
        if other.stub and other.stub not in title.words:
            self.shared.update([word for word in title.words if word.startswith(other.stub)][:1])
        self.is_cut = title.is_cut
        if title.stub not in ("", *other.words) and any(word.startswith(title.stub) for word in other.words):
            self.shared.add(title.stub)
            self.is_cut = True
        self.shared_names = [word for word in title.names if word in self.shared]
        self.own_names: list[str] = []
        # The roles of the parts that the other title has whole.
        self.whole: set[_Role] = set()
        # The parts that it has in part, and those that it lacks for no evident reason.
        self.mixed: list[_Part] = []
        self.unexplained: list[_Part] = []
        for part in title.parts:
            own = [word for word in part.names if word not in self.shared and word not in place_words]
            is_shared = not self.shared.isdisjoint(part.names)
            self.own_names += own
            if is_shared and not own:
                self.whole.add(part.role)
            elif is_shared:
                self.mixed.append(part)
            if own and part.role in (_Role.NAME, _Role.PLACE):
                self.unexplained.append(part)
        self.main_parts = [part for part in title.parts if self._is_main(part)]
        self.own_words = [word for part in self.main_parts for word in part.words if word not in self.shared]

    def _is_main(self, part: _Part) -> bool:
        """Return whether a part tells what the event is, unlike the name of a tour or of a support act."""
        if part.role is _Role.TOUR:
            return not self.shared.isdisjoint(part.names)
        return part.role is not _Role.SUPPORT


def _likeness_of_parts(first: _Side, second: _Side, is_common: bool) -> TitleLikeness:
    if not first.own_names and not second.own_names:
        return TitleLikeness.EQUAL
    if first.whole and second.whole:
        return _likeness_of_whole_parts(first, second, is_common)
    for short, long in ((first, second), (second, first)):
        if short.whole - {_Role.SUPPORT, _Role.PLACE} and not short.unexplained and long.mixed:
            return _likeness_within_a_part(short, long, is_common)
    most_names = max(len(side.shared_names) + len(side.own_names) for side in (first, second))
    if not is_common and min(len(first.shared_names), len(second.shared_names)) >= SIMILAR_SHARE * most_names:
        return TitleLikeness.SIMILAR
    return TitleLikeness.UNLIKE


def _likeness_of_whole_parts(first: _Side, second: _Side, is_common: bool) -> TitleLikeness:
    """Judge titles that have a part in common, such as "Moths + support" and "Moths: Night Songs"."""
    leading = [side for side in (first, second) if side.whole - {_Role.SUPPORT, _Role.PLACE}]
    if not leading:
        return TitleLikeness.UNLIKE
    if first.unexplained and second.unexplained:
        # An act with two descriptions looks just like two events of a series.
        is_named = all(_Role.NAME in side.whole for side in (first, second))
        if is_named and not is_common:
            return TitleLikeness.SIMILAR
        return TitleLikeness.UNLIKE
    both_say_more = bool(first.own_names and second.own_names)
    if both_say_more and (is_common or len(leading) == 1):
        return TitleLikeness.SIMILAR
    may_be_its_festival = not known.FESTIVALS.isdisjoint(first.shared) and bool(first.unexplained or second.unexplained)
    if is_common or may_be_its_festival or len(leading) == 1:
        return TitleLikeness.LIKELY
    return TitleLikeness.SAME_NAME


def _likeness_within_a_part(short: _Side, long: _Side, is_common: bool) -> TitleLikeness:
    """Judge a name that runs on in the other title. "Moths Night Songs Tour" is "Moths", but "Killer Moths" is not."""
    part = long.mixed[0]
    if part.names[0] not in long.shared:
        return TitleLikeness.SIMILAR
    if short.is_cut and len(short.shared_names) > 1:
        return TitleLikeness.SAME_NAME
    if is_common:
        return TitleLikeness.SIMILAR
    if part.role is _Role.TOUR:
        return TitleLikeness.SAME_NAME
    is_interrupted = not long.shared.issuperset(part.names[: len(long.shared.intersection(part.names))])
    if len(part.names) > 2 and not is_interrupted:
        return TitleLikeness.LIKELY
    return TitleLikeness.SIMILAR


def _limit(side: _Side, other: _Side) -> TitleLikeness:
    """Give the most that two titles can be alike, in view of single words that only the first has."""
    numbers = _own_numbers(side)
    others = _own_numbers(other)
    years = {number for number in numbers if _YEAR.fullmatch(number)}
    other_years = {number for number in others if _YEAR.fullmatch(number)}
    if (years and other_years) or (numbers - years and others - other_years):
        return TitleLikeness.OPPOSED
    if side.title.showings and other.title.showings and side.title.showings.isdisjoint(other.title.showings):
        return TitleLikeness.OPPOSED
    if _is_extra(side) and known.EXTRAS.isdisjoint(_with_phrases(other.title.words)):
        return TitleLikeness.OPPOSED
    side_events = _own_kinds(side, other, known.SIDE_EVENTS)
    if side_events == {"tribute"} and _describes_a_tribute(side):
        return TitleLikeness.SAME_NAME
    if side_events:
        return TitleLikeness.OPPOSED
    if _own_kinds(side, other, known.QUALIFIERS) or not numbers.isdisjoint(_sequel_numbers(side)):
        return TitleLikeness.SIMILAR
    is_body = any(word.endswith(known.BODIES) for word in side.shared)
    if is_body and side.own_names and not other.is_cut:
        return TitleLikeness.SIMILAR
    is_misspelt = set(side.shared_names).isdisjoint(other.title.words)
    if is_misspelt and len("".join(side.shared_names)) < LETTERS_OF_A_SURE_NAME:
        return TitleLikeness.LIKELY
    return TitleLikeness.EQUAL


def _own_numbers(side: _Side) -> set[str]:
    return {word for word in side.own_words if _is_number(word)}


def _sequel_numbers(side: _Side) -> Iterator[str]:
    for part in side.main_parts:
        yield from (word for before, word in pairwise(part.words) if before in known.INSTALMENTS)
        last = part.words[-1]
        if not last.isdigit() or int(last) < FIRST_EDITION:
            yield last


def _is_extra(side: _Side) -> bool:
    own = [word for word in side.title.words if word not in side.shared]
    return not known.EXTRAS.isdisjoint(_with_phrases(own))


def _describes_a_tribute(side: _Side) -> bool:
    """Return whether a title names a band, and then whom it plays: "Mothlike, a tribute to Moths"."""
    name, *rest = side.title.parts
    tribute = known.SIDE_EVENTS["tribute"]
    if not name.names or not side.shared.issuperset(name.names) or not tribute.isdisjoint(name.words):
        return False
    return any(not tribute.isdisjoint(part.words) and not _are_common(set(part.names) - tribute) for part in rest)


def _own_kinds(side: _Side, other: _Side, kinds: Mapping[str, frozenset[str]]) -> set[str]:
    own = _kinds_in(side.own_words, kinds)
    if not own:
        return own
    return own - _kinds_in(other.title.words, kinds)


def _kinds_in(words: Collection[str], kinds: Mapping[str, frozenset[str]]) -> set[str]:
    phrases = _with_phrases(words)
    return {kind for kind, its_words in kinds.items() if not its_words.isdisjoint(phrases)}


def _with_phrases(words: Collection[str]) -> list[str]:
    return [*words, *map("".join, pairwise(words))]


def _are_common(words: Collection[str]) -> bool:
    """Return whether some words name nothing in particular. A number alone may be a name, as "1984" is."""
    if words and all(word.isdigit() for word in words):
        return False
    return all(map(is_common_word, words))


@lru_cache(maxsize=65536)
def is_common_word(word: str) -> bool:
    if word in _PLAIN_WORDS or _is_number(word):
        return True
    cuts = range(_SHORTEST_IN_A_COMPOUND, len(word) - _SHORTEST_IN_A_COMPOUND + 1)
    return any(word[:cut] in _PLAIN_WORDS and word[cut:] in _PLAIN_WORDS for cut in cuts)


def _is_number(word: str) -> bool:
    """A single letter counts too, as in "Group B"."""
    return word.isascii() and (word.isdigit() or len(word) == 1)


@lru_cache(maxsize=16384)
def read_title(text: str) -> Title:
    text = notices.folded(text[:LONGEST_TITLE]).strip()
    # A play may be called "Cancelled".
    parts = _parts_of(_ASIDE().sub(" | ", in_latin(_NOTICE().sub(" | ", text)))) or _parts_of(in_latin(text))
    words = tuple(word for part in parts for word in part.words)
    if not words and text:
        # "The The" and "!!!" are bands.
        words = tuple(words_in(in_latin(text)) or text.split())
        parts = [_Part(_Role.NAME, words, words)]
    is_cut = text.endswith(("...", "...]"))
    stub = ""
    if words and (is_cut or len(text) >= SILENT_CUT_LENGTH) and words[-1].isalpha():
        stub = words[-1]
    if not is_cut and _is_number(stub):
        stub = ""
    return Title(tuple(parts), words, tuple(name for part in parts for name in part.names), stub, is_cut)


def _parts_of(text: str) -> list[_Part]:
    parts: list[_Part] = []
    role = _Role.NAME
    start = 0
    for separator in [*_SEPARATOR.finditer(text), None]:
        words = _telling_words(text[start : separator.start() if separator else None])
        kind = separator and separator.lastgroup
        if words:
            if kind == "presents":
                role = _Role.PRESENTER
            elif role is _Role.NAME and not known.TOURS.isdisjoint(words):
                role = _Role.TOUR
            parts.append(_Part(role, words, _names_among(words, is_first=not parts)))
            # A list of support acts goes on after a comma.
            is_in_list = role is _Role.SUPPORT and separator is not None and separator[0] in (",", "&", "and", "/")
            if not is_in_list:
                role = _Role.NAME
        if parts and kind == "support":
            role = _Role.SUPPORT
        elif parts and kind == "place":
            role = _Role.PLACE
        if separator:
            start = separator.end()
    return parts


def _telling_words(text: str) -> tuple[str, ...]:
    written = words_in(text)
    words = []
    for place, word in enumerate(written):
        is_label = len(word) == 1 and place > 0 and place == len(written) - 1
        if is_label:
            words.append(_ROMAN_LETTERS.get(word, word))
        elif word[0].isdigit() and (ordinal := _ORDINAL.fullmatch(word)):
            words.append(ordinal[1])
        elif word not in known.SMALL_WORDS:
            words.append(known.SYNONYMS.get(word, word))
    return tuple(words)


def _names_among(words: tuple[str, ...], is_first: bool) -> tuple[str, ...]:
    names = [word for word in words if word not in known.FILLERS]
    if is_first and all(map(_is_number, names)):
        return tuple(names)
    return tuple(word for word in names if not _is_number(word) and word not in known.INSTALMENTS)
