"""Tells how alike two titles are.

A title is cut into parts, such as the act, its tour and its support. What counts is not how many letters two titles
share, but whether the words that only one has stand in parts of their own, and what those parts are.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from crawlers.lazy_patterns import lazy_pattern
from crawlers.merging import vocabulary as known
from crawlers.merging.words import in_latin, sound_of, words_found, words_in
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
NAMES_OF_A_LONG_TITLE = 3
_SHORTEST_IN_A_COMPOUND = 3
_SHORTEST_ENDING = 7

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
# Between the sections of a title. A group's name is the role of what follows, but a presenter comes before.
_SECTION_BREAK = re.compile(
    r"(?P<SUPPORT>\+|\bw/|\b(?:plus|feat|ft|featuring|supports?|supported by|special guests?|voorprogramma)\b\W*)"
    r"|(?P<PRESENTER>\b(?:presents?|pres|presenteert|prasentiert|presente|presenta|apresenta)\b(?! by))"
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
_ORDINAL = re.compile(r"0*(\d+)(?:st|nd|rd|th|e|er|ere|eme|de|ste|te|o)?")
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


_LEADING = {_Role.NAME, _Role.COMPANY, _Role.TOUR, _Role.PRESENTER}
_OFTEN_LEFT_OUT = {_Role.SUPPORT, _Role.TOUR, _Role.PRESENTER}


class _Part(NamedTuple):
    role: _Role
    words: tuple[str, ...]
    # Without fillers and numbers.
    names: tuple[str, ...]
    has_colon: bool = False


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
    def is_repertoire(self) -> bool:
        return self.parts[0].role is _Role.REPERTOIRE


def compare_titles(one: Title, other: Title, place_words: Collection[str] = ()) -> TitleComparison:
    """Compare two titles. Either may have `place_words` that the other lacks."""
    if not one.words or not other.words:
        return TitleComparison(TitleLikeness.UNLIKE)
    if "".join(one.words) == "".join(other.words) and one.is_repertoire == other.is_repertoire:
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
        self._place_words = place_words
        self.shared_names = [word for word in title.names if word in self.shared]
        self.own_names = self.own(title.names)
        # The roles of the parts that the other title has whole, and the parts of which it has some words.
        self.whole: set[_Role] = set()
        self.mixed: list[_Part] = []
        # The roles of the parts that it lacks, though sources seldom leave them out.
        self.unexplained: set[_Role] = set()
        self.may_begin_with_act = False
        # The parts that tell what the event is, unlike the name of a tour or of a support act.
        self.main_parts: list[_Part] = []
        for part in title.parts:
            self._sort(part)
        self.own_words = [word for part in self.main_parts for word in self.own(part.words)]

    def own(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word not in self.shared and word not in self._place_words]

    def has_shared(self, part: _Part) -> bool:
        return not self.shared.isdisjoint(part.names)

    def _sort(self, part: _Part) -> None:
        own = self.own(part.names)
        if self.has_shared(part) and own:
            self.mixed.append(part)
        elif self.has_shared(part):
            self.whole.add(part.role)
        comes_first = not self.whole and not self.mixed
        is_added_tour = part.role is _Role.TOUR and not self.has_shared(part) and not comes_first
        if part.role is not _Role.SUPPORT and not is_added_tour:
            self.main_parts.append(part)
        is_a_label = comes_first and _are_common(own) and not _are_common(self.shared)
        if own and part.role not in _OFTEN_LEFT_OUT and not is_a_label:
            self.unexplained.add(_Role.SERIES if comes_first else part.role)
            self.may_begin_with_act |= comes_first and not part.has_colon


def _likeness_of_parts(first: _Side, second: _Side, is_common: bool) -> TitleLikeness:
    if not first.own_names and not second.own_names and not _is_imitation(first, second):
        return TitleLikeness.EQUAL
    if first.whole and second.whole:
        return _likeness_of_whole_parts(first, second, is_common)
    for short, long in ((first, second), (second, first)):
        if short.whole & _LEADING and short.unexplained <= {_Role.ASIDE, _Role.SERIES} and long.mixed:
            return _likeness_within_a_part(short, long, is_common)
    most_names = max(len(side.shared_names) + len(side.own_names) for side in (first, second))
    if not is_common and min(len(first.shared_names), len(second.shared_names)) >= SIMILAR_SHARE * most_names:
        return TitleLikeness.SIMILAR
    return TitleLikeness.UNLIKE


def _is_imitation(first: _Side, second: _Side) -> bool:
    """Return whether one title has only as its repertoire what the other has as its act: "The Songs of Moths"."""
    return (first.whole == {_Role.REPERTOIRE}) != (second.whole == {_Role.REPERTOIRE})


def _likeness_of_whole_parts(first: _Side, second: _Side, is_common: bool) -> TitleLikeness:
    """Judge titles that have a part in common, such as "Moths + support" and "Moths: Night Songs"."""
    roles = first.whole | second.whole
    both_say_more = bool(first.own_names and second.own_names)
    # Two shows may have one presenter, one support act, or tours of one name.
    if roles.isdisjoint(_LEADING | {_Role.REPERTOIRE}) or (both_say_more and _Role.NAME not in roles):
        return TitleLikeness.UNLIKE
    both_lead = bool(first.whole & _LEADING and second.whole & _LEADING)
    if first.unexplained and second.unexplained:
        if is_common or not both_lead:
            return TitleLikeness.UNLIKE
        # An act with two descriptions of one kind looks just like two events of a series.
        if first.unexplained & second.unexplained or first.may_begin_with_act or second.may_begin_with_act:
            return TitleLikeness.SIMILAR
        return TitleLikeness.LIKELY
    if _is_imitation(first, second) or (both_say_more and not both_lead):
        return TitleLikeness.SIMILAR
    is_festival_alone = any(
        side.title.names[-1] in known.FESTIVALS and not side.own_names for side in (first, second) if side.title.names
    )
    if is_festival_alone and not (first.unexplained | second.unexplained) <= {_Role.SERIES, _Role.ASIDE}:
        return TitleLikeness.SIMILAR
    if is_common or not both_lead or any(part.role is _Role.COMPANY for part in first.mixed + second.mixed):
        return TitleLikeness.LIKELY
    return TitleLikeness.SAME_NAME


def _likeness_within_a_part(short: _Side, long: _Side, is_common: bool) -> TitleLikeness:
    """Judge a name that runs on in the other title. "Moths Night Songs Tour" is "Moths", but "Killer Moths" is not."""
    part = long.mixed[0]
    extra = long.own(part.names)
    if is_common and known.OCCASIONS.issuperset(extra):
        return TitleLikeness.LIKELY
    # One word before a long name is a label, such as "Tickets".
    if extra == [part.names[0]] and len(part.names) > NAMES_OF_A_LONG_TITLE and not is_common:
        return TitleLikeness.LIKELY
    if part.names[0] in extra:
        return TitleLikeness.SIMILAR
    if short.is_cut and len(short.shared_names) > 1:
        return TitleLikeness.SAME_NAME
    name = part.names[: part.names.index(extra[0])]
    if is_common or not long.shared.isdisjoint(part.names[len(name) :]):
        return TitleLikeness.SIMILAR
    if _says_tour(part.words):
        return TitleLikeness.SAME_NAME
    is_sure_name = len(name) > 1 or (len(extra) > 1 and len(name[0]) >= LETTERS_OF_A_SURE_NAME)
    if (is_sure_name or part.role is _Role.TOUR) and extra[-1] not in known.THEMES:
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
    if any(
        ones.intersection(side.own_words) and theirs.intersection(other.own_words) for ones, theirs in known.OPPOSITES
    ):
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
    if _names_an_audience(side, other):
        return TitleLikeness.SIMILAR
    is_body = any(word.endswith(known.BODIES) for word in side.shared)
    if is_body and (side.mixed or side.unexplained & {_Role.NAME, _Role.COMPANY}) and not other.is_cut:
        return TitleLikeness.SIMILAR
    return _limit_by_spelling(side, other)


def _limit_by_spelling(side: _Side, other: _Side) -> TitleLikeness:
    """Distrust a short name that is spelt differently. Letters are swapped by mistake, but "Hamnet" is not "Hamlet"."""
    name = "".join(side.shared_names)
    other_name = "".join(other.shared_names)
    if len(name) >= LETTERS_OF_A_SURE_NAME or sound_of(name) == sound_of(other_name):
        return TitleLikeness.EQUAL
    if not set(side.shared_names).isdisjoint(other.title.words):
        return TitleLikeness.EQUAL
    if len(name) == len(other_name) and sorted(name) != sorted(other_name):
        return TitleLikeness.SIMILAR
    return TitleLikeness.LIKELY


def _own_numbers(side: _Side) -> set[str]:
    return {word for part in _counted_parts(side) for word in side.own(part.words) if _is_number(word)}


def _sequel_numbers(side: _Side) -> Iterator[str]:
    for part in _counted_parts(side):
        last = part.words[-1]
        if not known.INSTALMENTS.isdisjoint(part.words):
            yield from part.words
        elif not last.isdigit() or int(last) < FIRST_EDITION:
            yield last


def _counted_parts(side: _Side) -> Iterator[_Part]:
    """Give the parts whose numbers are those of the event, unlike that in "Fresh Voices 7: Moths"."""
    for part in side.main_parts:
        if side.has_shared(part) or not side.own(part.names) or not known.INSTALMENTS.isdisjoint(part.words):
            yield part


def _names_an_audience(side: _Side, other: _Side) -> bool:
    """Return whether only this title says for whom the event is. "Baby Come Back" is an album."""
    for part in side.main_parts:
        own = side.own(part.names)
        kinds = _kinds_in(own, known.AUDIENCES)
        is_a_name = part not in side.mixed and sum(not is_common_word(word) for word in own) > 1
        if kinds and not is_a_name and not kinds <= _kinds_in(other.title.words, known.AUDIENCES):
            return True
    return False


def _is_extra(side: _Side) -> bool:
    return not known.EXTRAS.isdisjoint(_with_phrases(side.own(side.title.words)))


def _describes_a_tribute(side: _Side) -> bool:
    """Return whether a title names a band, and then whom it plays: "Mothlike, a tribute to Moths"."""
    name, *rest = side.title.parts
    tribute = known.SIDE_EVENTS["tribute"]
    if not name.names or not side.shared.issuperset(name.names) or not tribute.isdisjoint(name.words):
        return False
    described = [part for part in rest if not tribute.isdisjoint(part.words) and not side.has_shared(part)]
    return any(not _are_common(set(part.names) - tribute) for part in described)


def _own_kinds(side: _Side, other: _Side, kinds: Mapping[str, frozenset[str]]) -> set[str]:
    own = _kinds_in(side.own_words, kinds)
    if not own:
        return own
    return own - _kinds_in(other.title.words, kinds)


def _kinds_in(words: Collection[str], kinds: Mapping[str, frozenset[str]]) -> set[str]:
    phrases = _with_phrases(words)
    return {kind for kind, its_words in kinds.items() if not its_words.isdisjoint(phrases)}


def _with_phrases(words: Collection[str]) -> list[str]:
    """Add each two words as one, and the endings that may be the last word of a compound."""
    endings = [word[-size:] for word in words for size in range(_SHORTEST_ENDING, len(word) - _SHORTEST_IN_A_COMPOUND)]
    return [*words, *map("".join, pairwise(words)), *endings]


def _are_common(words: Collection[str]) -> bool:
    """Return whether some words name nothing in particular. A number alone may be a name, as "1984" is."""
    if words and all(word.isdigit() for word in words):
        return False
    uncommon = [word for word in words if not is_common_word(word)]
    # "Tarot Night" and "Skatabend" say what is done, and not who does it.
    return not uncommon or (len(uncommon) == 1 and any(word.endswith(known.PASTIMES) for word in words))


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
    for role, section, ending in _sections_of(text):
        pieces = list(filter(None, map(_telling_words, _PART_BREAK.split(section))))
        if not parts and role not in (_Role.PRESENTER, _Role.REPERTOIRE):
            role = _Role.NAME
        # "Moths and Owls Tour" begins with an act, but "Moths: Salt and Stone Tour" goes on with a tour.
        if parts and role in (_Role.NAME, _Role.ASIDE) and any(map(_names_a_tour, pieces)):
            role = _Role.TOUR
        for words in pieces:
            own_role = role
            if role is _Role.NAME and _names_a_tour(words):
                own_role = _Role.TOUR
            elif role is _Role.NAME and words is not pieces[0]:
                own_role = _Role.COMPANY
            parts.append(_Part(own_role, words, _names_among(words, is_first=not parts), ":" in ending))
    return parts


def _sections_of(text: str) -> Iterator[tuple[_Role, str, str]]:
    """Give each section's role, its text and what ends it."""
    role = _Role.NAME
    start = 0
    for found in _SECTION_BREAK.finditer(text):
        following = _Role[found.lastgroup or "NAME"]
        if following is _Role.PRESENTER:
            role = following
            following = _Role.NAME
        yield role, text[start : found.start()], found[0]
        role = following
        start = found.end()
    yield role, text[start:], ""


def _names_a_tour(words: tuple[str, ...]) -> bool:
    return _says_tour(words) or (len(words) > 2 and _YEAR.fullmatch(words[-1]) is not None)


def _says_tour(words: tuple[str, ...]) -> bool:
    return any(word in known.TOURS or word[_SHORTEST_IN_A_COMPOUND:].endswith(known.TOUR_ENDINGS) for word in words)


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
