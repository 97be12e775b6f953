"""Cuts a title into its parts, such as the act, its tour and its support, and leaves out notices and dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from crawlers.lazy_patterns import lazy_pattern
from crawlers.merging import vocabulary as known
from crawlers.merging.words import in_latin, words_in
from crawlers.notices import vocabulary as notices

LONGEST_TITLE = 300
# A title of this length may have been cut off without a sign.
SILENT_CUT_LENGTH = 30
SHORTEST_IN_A_COMPOUND = 3

_CHANGE = f"{notices.CANCELLED_WORDS}|{notices.POSTPONED_WORDS}|{known.MOVED_WORDS}"
_NOTICE = lazy_pattern(
    rf"(?:{_CHANGE})(?:\s+(?:to|from|naar|van|auf|vom|ins?|au|al?|{notices.REASON_WORDS})\b[^:|()\[\]*!–—-]*)?"
    rf"|(?:{notices.NEARLY_WORDS} )?{notices.SOLD_OUT_WORDS}|{known.SALES_WORDS}"
)
_VERSIONS = "|".join(sorted(word for words in known.FILM_LANGUAGES.values() for word in words))
# An act's country, an age limit, a time or a date.
_ASIDE = lazy_pattern(
    rf"[(\[](?!(?:vip|i+|{_VERSIONS})\b)"
    r"(?:[a-z]{2,3}|[bdf])(?:\s*[/,+]\s*[a-z]{1,3})*[)\]]|\b\d\d?\+(?!\s*\w)"
    r"|\b\d\d?(?:[:.]\d\d)?\s?(?:[ap]m|uhr|uur)\b|\b\d\d?[:h]\d\d\b|\b\d\d?[./]\d\d?[./](?:\d{4}|\d\d)?(?!\d)"
    rf"|\b\d\d?(?:st|nd|rd|th|\.)? {known.MONTHS}\b|\b{known.MONTHS} \d\d?(?:st|nd|rd|th)?\b|\b\d{{4}}-\d\d-\d\d\b"
)
# Between the sections of a title. A group's name is the role of what follows, but a presenter comes before.
_SECTION_BREAK = re.compile(
    r"(?P<SUPPORT>\+|\bw/|\b(?:(?:with|met|mit|avec|con) )?(?:very )?"
    r"(?:plus|feat|ft|featuring|supports?|supported by|special guests?|voorprogramma)\b\W*)"
    r"|(?P<PRESENTER>\b(?:a?pr(?:ae?|e)[sz]ent(?!ed|ati|ing)\w*|pres|predstav\w+)\b(?! by)(?=\W*\w))"
    r"|(?P<PLACE>@|(?<=\s)(?:at|im|bij)\b)"
    r"|(?P<REPERTOIRE>(?<=\s)(?:plays?|performs?|sings|spielt|spielen|singt|speelt|zingt|joue|chante|canta)\s"
    r"|\b(?:music|songs|hits|sound|musik|lieder|muziek|musique|chansons|musica|canciones) (?:of|von|van|de|di)\s)"
    r"|(?P<ASIDE>[(\[])"
    r"""|[:;|)\]{}<>"*~]|\s-|-\s|--|(?<=\w\w\w)[.!?]\s|\s'|'\s*$"""
)
# Between the parts of a section.
_PART_BREAK = re.compile(
    r"(?<!\bq)&|[,/]|(?<=\s)(?:and|en|und|et|y|x|vs?\.?|b2b|with|met|mit|avec|con|by|presented by|in)\s+(?=\w)"
)
# What stands before the support or the tour.
_ACT = re.compile(r"[^+]+?(?=\s*\+|\s[-–—]|:|$)")
_OWNER = re.compile(r"(\w+)'s\s")
_HOUR = re.compile(r"(?<![\d:.])(\d\d?)(?:[:h]\d\d\b|(?:\.\d\d)?\s?(?:[ap]m|uhr|uur)\b)")
_ORDINAL = re.compile(r"0*(\d+)(?:st|nd|rd|th|e|er|ere|eme|de|ste|te|o|s)?$")
YEAR = re.compile(r"(?:19|20)\d\d")
_ROMAN_LETTERS = {"i": "1", "v": "5"}
_PLAIN_WORDS = known.FILLERS | known.COMMON_WORDS


class PartRole(Enum):
    NAME = auto()
    # A name before the one that two titles share.
    SERIES = auto()
    # After "and", "with" or a comma.
    COMPANY = auto()
    # In brackets.
    ASIDE = auto()
    REPERTOIRE = auto()
    SUPPORT = auto()
    TOUR = auto()
    PRESENTER = auto()
    PLACE = auto()


class TitlePart(NamedTuple):
    role: PartRole
    words: tuple[str, ...]
    # Without fillers and numbers.
    names: tuple[str, ...]
    has_colon: bool = False


@dataclass(frozen=True, slots=True)
class Title:
    parts: tuple[TitlePart, ...]
    words: tuple[str, ...]
    names: tuple[str, ...]
    # The last word, if the title may end in the middle of it.
    stub: str
    is_cut: bool
    # The hours of any times of day in it, by a twelve-hour clock.
    hours: frozenset[int]
    # Its words that end in "'s".
    owners: frozenset[str]
    # Whether it goes on with support or a tour.
    bills_an_act: bool

    @property
    def place(self) -> tuple[str, ...]:
        """The words after "at"."""
        return next((part.words for part in self.parts if part.role is PartRole.PLACE and part.names), ())

    @property
    def is_repertoire(self) -> bool:
        return self.parts[0].role is PartRole.REPERTOIRE


@lru_cache(maxsize=16384)
def read_title(text: str) -> Title:
    text = notices.folded(text[:LONGEST_TITLE]).strip()
    # A play may be called "Cancelled".
    parts = _parts_of(_ASIDE().sub(" | ", in_latin(_NOTICE().sub(" | ", text)))) or _parts_of(in_latin(text))
    act = _ACT.match(text)
    if act and not _telling_words(in_latin(act[0])):
        # "The The" and "!!!" are bands.
        name = tuple(words_in(in_latin(act[0])) or act[0].split())
        parts = _parts_of(in_latin(text[act.end() :]), [TitlePart(PartRole.NAME, name, name)])
    elif len(parts) > 1 and not parts[0].names and all(part.role is PartRole.TOUR for part in parts[1:]):
        # So are "Live" and "The Band", if they are on tour.
        parts[0] = parts[0]._replace(names=parts[0].words)
    words = tuple(word for part in parts for word in part.words)
    is_cut = text.endswith(("...", "...]"))
    stub = ""
    if words and (is_cut or len(text) >= SILENT_CUT_LENGTH) and words[-1].isalpha():
        stub = words[-1]
    if not is_cut and is_number(stub):
        stub = ""
    names = tuple(name for part in parts for name in part.names)
    hours = frozenset(int(hour) % 12 for hour in _HOUR.findall(text))
    owners = frozenset(f"{word}s" for word in _OWNER.findall(in_latin(text)))
    bills_an_act = "+ support" in text or any(part.role is PartRole.TOUR for part in parts[1:])
    return Title(tuple(parts), words, names, stub, is_cut, hours, owners, bills_an_act)


def _parts_of(text: str, earlier: Sequence[TitlePart] = ()) -> list[TitlePart]:
    parts = list(earlier)
    for role, section, ending in _sections_of(text):
        pieces = list(filter(None, map(_telling_words, _PART_BREAK.split(section))))
        if not parts and role not in (PartRole.PRESENTER, PartRole.REPERTOIRE):
            role = PartRole.NAME
        # "Moths and Owls Tour" begins with an act, but "Moths: Salt and Stone Tour" goes on with a tour.
        if parts and role in (PartRole.NAME, PartRole.ASIDE) and any(map(_names_a_tour, pieces)):
            role = PartRole.TOUR
        for words in pieces:
            own_role = role
            if role is PartRole.NAME and _names_a_tour(words):
                own_role = PartRole.TOUR
            elif role is PartRole.NAME and words is not pieces[0]:
                own_role = PartRole.COMPANY
            parts.append(TitlePart(own_role, words, _names_among(words, is_first=not parts), ":" in ending))
    return parts


def _sections_of(text: str) -> Iterator[tuple[PartRole, str, str]]:
    """Give each section's role, its text and what ends it."""
    role = PartRole.NAME
    start = 0
    for found in _SECTION_BREAK.finditer(text):
        following = PartRole[found.lastgroup or "NAME"]
        if following is PartRole.PRESENTER:
            role = following
            following = PartRole.NAME
        yield role, text[start : found.start()], found[0]
        role = following
        start = found.end()
    yield role, text[start:], ""


def _names_a_tour(words: tuple[str, ...]) -> bool:
    return says_tour(words) or (len(words) > 2 and YEAR.fullmatch(words[-1]) is not None)


def says_tour(words: tuple[str, ...]) -> bool:
    return any(word in known.TOURS or word[SHORTEST_IN_A_COMPOUND:].endswith(known.TOUR_ENDINGS) for word in words)


def _telling_words(text: str) -> tuple[str, ...]:
    written = words_in(text)
    words = []
    for place, word in enumerate(written):
        is_label = len(word) == 1 and place > 0 and place == len(written) - 1
        if is_label:
            words.append(_ROMAN_LETTERS.get(word, word))
        elif _ORDINAL.fullmatch(word):
            words.append(_ORDINAL.sub(r"\1", word))
        elif word not in known.SMALL_WORDS:
            words.append(known.SYNONYMS.get(word, word))
    return tuple(words)


def _names_among(words: tuple[str, ...], is_first: bool) -> tuple[str, ...]:
    names = [word for word in words if word not in known.FILLERS]
    if is_first and all(map(is_number, names)):
        return tuple(names)
    return tuple(word for word in names if not is_number(word) and word not in known.INSTALMENTS)


def are_common(words: Sequence[str]) -> bool:
    """Return whether some words name nothing in particular. A number or a letter alone may be a name, as "1984" is."""
    if words and all(map(is_number, words)):
        return False
    uncommon = list(dict.fromkeys(word for word in words if not is_common_word(word)))
    if len(uncommon) != 1:
        return not uncommon
    # "Tarot Night" and "Skatabend" say what is done, but "Night Owls" says who does it.
    from_there = words[words.index(uncommon[0]) :]
    return any(word.endswith(known.PASTIMES) for word in from_there) or not known.LEADING_PASTIMES.isdisjoint(words)


@lru_cache(maxsize=65536)
def is_common_word(word: str) -> bool:
    if word in _PLAIN_WORDS or is_number(word):
        return True
    cuts = range(SHORTEST_IN_A_COMPOUND, len(word) - SHORTEST_IN_A_COMPOUND + 1)
    return any(word[:cut] in _PLAIN_WORDS and word[cut:] in _PLAIN_WORDS for cut in cuts)


def is_number(word: str) -> bool:
    """A single letter counts too, as in "Group B"."""
    return word.isascii() and (word.isdigit() or len(word) == 1)
