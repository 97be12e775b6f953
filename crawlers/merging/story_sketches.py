"""Tells a news story from other records, and reduces it to the sketch by which it is compared.

A sketch has the headline and the first words of the text, with one character standing for each word, so that two
sketches can be aligned as two strings are.
"""

import base64
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from crawlers.exports.events import DATED_TYPES
from crawlers.exports.records import ExportedRecord, title_of
from crawlers.lazy_patterns import lazy_pattern
from crawlers.search.terms import COMMON_WORDS, composed, word_pattern
from crawlers.values.comparing import MOMENTS
from crawlers.values.locales import UNSPACED, fold

WORDS_KEPT = 200
HEADLINE_WORDS_KEPT = 30
# The rest of a word is mostly its ending, which a headline often changes.
LETTERS_KEPT = 6
SHORTEST_TELLING_WORD = 3
# In letters.
LONGEST_LABEL = 30

FULL_STOP = "."
# The characters that stand for each kind of word.
_NEGATION = "!"
_COMMON = range(0x100, 0x1000)
_NUMBERS = range(0x1000, 0x4000)
_TELLING = range(0x4000, 0xD800)

_TIMES = ("published", "date", "time")
_VENUES = frozenset(("location", "venue", "room"))
_OF_AN_ARTICLE = frozenset(("title", "description", "author", "category", "link", "image"))
_COMMON_WORDS = frozenset(fold(word) for words in COMMON_WORDS.values() for word in words)
_NEGATIONS = frozenset(fold("not never nicht kein keine niet geen pas não non nie inte ikke ei nem не δεν").split())
_LONGEST_TEXT = 20 * WORDS_KEPT
# A point after an initial or a short title, as in "U.S." and "Dr.", ends no sentence. The end of a dateline does.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?…][\"'”’»\]]*\s|\s[-–]+\s|\)\s|[—。！？）】।؟\n]")
# A summary may end in the middle of a name or a number.
_CUT_OFF_WORD = re.compile(r"\w[\w.,]{0,11}(?=…|\.\.\.| \[(…|\.\.\.)\])")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[.,](?=\d)")
_unspaced_letter = lazy_pattern(f"[{UNSPACED}]")


class _Script(NamedTuple):
    """A way of writing without spaces, in which each group of so many letters in a row is taken for a word."""

    first: str
    last: str
    group: int
    # So many groups say about as much as one word of English.
    word_length: float


# Thai, Lao, Burmese and Khmer; then Japanese, Chinese and Korean.
_SCRIPTS = (_Script("\u0e00", "\u17ff", 3, 4.0), _Script("\u3040", "\ud7af", 2, 1.6))


@dataclass(frozen=True, slots=True)
class StorySketch:
    day: date
    # Without its common words.
    headline: str
    opening: str
    # The words of the opening that are never written with a small letter, and so may be names.
    names: str
    word_length: float

    def length_of(self, words: int) -> int:
        """Give the length that so many words have in this sketch."""
        return round(words * self.word_length)


def sketch_of(record: ExportedRecord, is_of_site: bool) -> str:
    """Give the packed sketch of a story whose fields are lined up, or nothing for any other record.

    A story is a record of a news site, or one that says when it was published but has no other date and no venue,
    or one that has a description and no facts beside it.
    """
    labels = {name: record.label_of(name) for name in record.types}
    dated = [name for name, type in record.types.items() if type in MOMENTS or labels[name] in _TIMES]
    published = [name for name in dated if is_of_site or labels[name] == "published"]
    day = _day_of(record, published)
    if not is_of_site:
        has_own_date = any(labels[name] not in ("published", "updated") for name in dated)
        # Some feeds give an event's date as that of its publication.
        is_ahead = day > record.first_seen.date() + timedelta(days=1)
        is_article = "description" in labels.values() and _OF_AN_ARTICLE.issuperset(labels.values())
        if not (published or is_article) or has_own_date or is_ahead or _VENUES.intersection(labels.values()):
            return ""
    headline = title_of(record)
    texts = [text for _, type, text, _ in record.fields() if type == "text" and text != headline and _is_prose(text)]
    return pack(sketch_story(headline, max(texts, key=len, default=""), day))


def sketch_story(headline: str, text: str, day: date) -> StorySketch:
    headline = composed(headline[:_LONGEST_TEXT])
    text = _CUT_OFF_WORD.sub("", composed(text[:_LONGEST_TEXT]).rstrip())
    first_end = _SENTENCE_END.search(text)
    if headline and first_end:
        # Many feeds end each summary with a sentence that repeats the headline.
        text = text[: first_end.end()] + text[first_end.end() :].replace(f" {headline} ", "\n")
    word_length = _word_length(headline + text)
    words: list[str] = []
    length = round(WORDS_KEPT * word_length)
    for sentence in _SENTENCE_END.split(text):
        found = list(_words_of(sentence))
        if found:
            words += [*found, FULL_STOP]
        if len(words) >= length:
            break
    opening = "".join(map(_character_for, words[:length]))
    plain = {character for word, character in zip(words, opening, strict=False) if word[0].islower()}
    names = telling(sorted(set(opening) - plain - numbers_in(opening)))
    told = telling(map(_character_for, _words_of(headline)))[: round(HEADLINE_WORDS_KEPT * word_length)]
    return StorySketch(day, told, opening, names, word_length)


def pack(story: StorySketch) -> str:
    words = "\n".join((story.headline, story.opening, story.names))
    return f"{story.day} {story.word_length} {base64.b64encode(words.encode('utf-16-le')).decode()}"


@lru_cache(maxsize=4096)
def unpack(packed: str) -> StorySketch:
    day, word_length, words = packed.split(" ")
    headline, opening, names = base64.b64decode(words).decode("utf-16-le").split("\n")
    return StorySketch(date.fromisoformat(day), headline, opening, names, float(word_length))


def telling(words: Iterable[str]) -> str:
    """Leave out the common words."""
    return "".join(word for word in words if word == _NEGATION or ord(word) >= _NUMBERS.start)


def numbers_in(words: Iterable[str]) -> set[str]:
    return {word for word in words if ord(word) in _NUMBERS}


def is_negated(words: str) -> bool:
    return _NEGATION in words


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _day_of(record: ExportedRecord, published: Iterable[str]) -> date:
    for name in published:
        if record.types[name] in DATED_TYPES and record.values.get(name):
            return date.fromisoformat(record.values[name][: len("YYYY-MM-DD")])
    return record.first_seen.date()


def _is_prose(text: str) -> bool:
    """Return whether a text is longer than the name of an author, a section or a paper."""
    return len(text) * _word_length(text[:LONGEST_LABEL]) > LONGEST_LABEL


def _word_length(text: str) -> float:
    letters = _unspaced_letter().findall(text)
    if len(letters) <= len(text) / 3:
        return 1.0
    return _script_of(letters[len(letters) // 2]).word_length


def _script_of(letter: str) -> _Script:
    return next(script for script in _SCRIPTS if script.first <= letter <= script.last)


def _words_of(sentence: str) -> Iterator[str]:
    group = ""
    for word in word_pattern().findall(_BETWEEN_DIGITS.sub("", sentence)):
        if word.isdigit() or not _unspaced_letter().match(word):
            group = ""
            yield word
        else:
            size = _script_of(word[0]).group
            group = (group + word)[-size:]
            if len(group) == size:
                yield group


@lru_cache(maxsize=50_000)
def _character_for(word: str) -> str:
    if word == FULL_STOP:
        return word
    plain = fold(word)
    if plain in _NEGATIONS:
        return _NEGATION
    if _unspaced_letter().match(word) and not word.isdigit():
        kind = _TELLING
    elif any(letter.isdigit() for letter in word):
        kind = _NUMBERS
    elif len(plain) < SHORTEST_TELLING_WORD or plain in _COMMON_WORDS:
        kind = _COMMON
    else:
        kind = _TELLING
        plain = plain.removesuffix("s")[:LETTERS_KEPT]
    return chr(kind[checksum(plain) % len(kind)])
