"""A language's words for dates and times, mostly from its CLDR data, and the step from tokens to words."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from crawlers.values import grammar, spellings
from crawlers.values.locales import LETTER, cldr, fold, language_of, split

# For each word or phrase, the value that it has as each symbol.
Meanings = dict[str, dict[str, int]]
_DISPUTED = -9999

# (spelling, symbol, value)
WordEntry = tuple[str, str, int]

COUNT = "#"  # stands for the number in "# days ago"
_COUNTS_OF_PLURALS = {"one": 1, "two": 2}
_NAMED_HOURS = {"noon": 12, "midnight": 24}
_SKELETONS = ("MMMd", "MMMMd", "yMMMd", "yMMMMd", "yMMMEd", "yMMMMEd", "H", "Hm", "h", "hm", "Bh", "Bhm")
_FIELD = re.compile(r"%\((\w)\w*\)s")
_GLUED_MONTH = re.compile(r"(?:(?<= )([^\s%]+))?%\(M{3,4}\)s([^\s%.,/-]*)")


class Word(NamedTuple):
    """One or more tokens. Spanish "mar" has two symbols, a month and a weekday; the grammar chooses."""

    symbols: str
    values: dict[str, int]
    tokens: int = 1


UNKNOWN = Word(grammar.UNKNOWN, {grammar.UNKNOWN: 0})


def _number(digits: str) -> Word:
    symbol = {1: grammar.ONE_DIGIT, 2: grammar.TWO_DIGITS, 4: grammar.FOUR_DIGITS}.get(
        len(digits), grammar.OTHER_DIGITS
    )
    return Word(symbol, {symbol: int(digits[:4])})


@cache
def _numbers_and_punctuation() -> dict[str, Word]:
    numbers = [*(str(n) for n in (*range(10), *range(1990, 2060))), *(f"{n:02}" for n in range(100))]
    marks = {mark: Word(symbol, {symbol: 1 if symbol == "+" else -1}) for mark, symbol in grammar.PUNCTUATION.items()}
    return {digits: _number(digits) for digits in numbers} | marks


class Vocabulary:
    """The words of one or more locales, by which tokens become words."""

    def __init__(self, locales: tuple[str, ...], meanings: Meanings) -> None:
        self.locales = locales
        self.counts_buddhist_years = any(language_of(locale) in ("th", "lo") for locale in locales)
        self._words = {key: Word("".join(values), values, key.count(" ") + 1) for key, values in meanings.items()}
        self.has_months_like_weekdays = any(
            {grammar.MONTH, grammar.WEEKDAY} <= each.keys() for each in meanings.values()
        )
        self._words.update(_numbers_and_punctuation())
        phrases = [key.split(" ") for key in meanings if " " in key]
        self._beginnings = {" ".join(phrase[:size]) for phrase in phrases for size in range(1, len(phrase))}
        # Few pairs of tokens begin a phrase, so most tokens need no search.
        self._followers: dict[str, set[str]] = {}
        for first, second, *_ in phrases:
            self._followers.setdefault(_class_of(first), set()).add(_class_of(second))

    def words(self, tokens: list[str]) -> list[Word]:
        """Take the longest phrase at each place."""
        words = []
        place = 0
        last = len(tokens) - 1
        while place <= last:
            token = tokens[place]
            if token.isdigit():
                word = self._words.get(token) or _number(token)
                followers = self._followers.get(COUNT)
            else:
                word = self._words.get(token, UNKNOWN)
                followers = self._followers.get(token)
            if followers and place < last and _class_of(tokens[place + 1]) in followers:
                word = self._phrase(tokens, place) or word
            words.append(word)
            place += word.tokens
        return words

    def _phrase(self, tokens: list[str], start: int) -> Word | None:
        found = None
        count = None
        beginnings = [""]
        for place in range(start, len(tokens)):
            token = tokens[place]
            forms = [token.strip()]
            if token.isdigit() and len(token) < 4:
                forms = [token.lstrip("0"), COUNT]
                count = int(token)
            keys = [f"{beginning} {form}".lstrip() for beginning in beginnings for form in forms]
            for key in keys:
                word = self._words.get(key)
                if not word or place == start:
                    continue
                if COUNT not in key:
                    found = word
                elif count is not None and grammar.RELATIVE in word.values:
                    found = word._replace(
                        values={**word.values, grammar.RELATIVE: word.values[grammar.RELATIVE] * count}
                    )
            beginnings = [key for key in keys if key in self._beginnings]
            if not beginnings:
                break
        return found


def _class_of(token: str) -> str:
    return COUNT if token.isdigit() else token.strip()


def _collect(entries: Iterable[WordEntry]) -> Meanings:
    """Gather entries of equal standing. A word that they give two months, say, keeps neither."""
    meanings: Meanings = {}
    for key, symbol, value in entries:
        values = meanings.setdefault(key, {})
        if symbol in (grammar.WEEKDAY, grammar.PERIOD):
            values[symbol] = values.get(symbol, 0) | value
        elif values.setdefault(symbol, value) != value:
            values[symbol] = _DISPUTED
    return meanings


def _keyed(entries: Iterable[WordEntry]) -> Iterator[WordEntry]:
    for spelling, symbol, value in dict.fromkeys(entries):
        spelled_out = spelling.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
        for key in map(_key_of, dict.fromkeys([spelling, spelled_out])):
            if key.strip("0123456789 "):
                yield key, symbol, value


def _listed(words: dict[str, str]) -> Iterator[WordEntry]:
    return ((word.replace("+", " "), symbol, 0) for symbol, row in words.items() for word in row.split())


def _shortened(entries: list[WordEntry]) -> Iterator[WordEntry]:
    """Abbreviate names as people do, more freely than CLDR: "Sept", "Thurs", "segunda" for "segunda-feira"."""
    for key, symbol, value in entries:
        if symbol in (grammar.MONTH, grammar.WEEKDAY) and (" " not in key or " - " in key):
            first = key.partition(" ")[0]
            yield from ((short, symbol, value) for short in (first[:3], first[:4], first[:5], first) if len(short) > 2)


@lru_cache(maxsize=256)
def _entries(locale: str) -> list[WordEntry]:
    language = language_of(locale)
    other_names = [(name, *meaning) for name, meaning in spellings.OTHER_NAMES.get(language, {}).items()]
    return list(_keyed([*_cldr_words(cldr(locale)), *other_names, *_listed(spellings.small_words(language))]))


@cache
def _entries_everywhere() -> list[WordEntry]:
    entries = list(_listed(spellings.EVERYWHERE))
    for month, numeral in enumerate(spellings.ROMAN_MONTHS, 1):
        entries += [
            (numeral, grammar.ROMAN_MONTH, month),
            (f"{month}月", grammar.MONTH, month),
            (f"{month}월", grammar.MONTH, month),
        ]
    entries += [
        (zone, grammar.ZONE, hours * 60) for hours, row in spellings.ZONES_BY_HOURS.items() for zone in row.split()
    ]
    entries += [(zone, grammar.ZONE, grammar.NO_OFFSET) for zone in spellings.ZONES_WITHOUT_OFFSET]
    # Two-letter English weekdays are too often something else in another language.
    english = [entry for entry in _entries("en") if entry[1] != grammar.WEEKDAY or len(entry[0]) > 2]
    return [*_keyed(entries), *english]


@lru_cache(maxsize=256)
def vocabulary_of(locales: tuple[str, ...]) -> Vocabulary:
    """Give the words on which these locales agree, and English where they have no word of their own."""
    own = [entry for locale in locales for entry in _entries(locale)]
    meanings = _collect(own)
    for key, values in _collect(_entries_everywhere()).items():
        meanings[key] = values | meanings.get(key, {})
    for entries in (own, _entries("en")):
        meanings = _collect(_shortened(entries)) | meanings
    for values in meanings.values():
        if grammar.RELATIVE in values:
            values.pop(grammar.PERIOD, None)  # "morgen" and "mañana" alone mean tomorrow.
    agreed = {key: {symbol: v for symbol, v in values.items() if v != _DISPUTED} for key, values in meanings.items()}
    return Vocabulary(locales, {key: values or {grammar.UNSUPPORTED: 0} for key, values in agreed.items()})


def _cldr_words(data: Any) -> Iterator[WordEntry]:
    yield from cldr_names(data)
    yield from _counted_days(data)
    yield from _periods(data)
    yield from _pattern_words(data)
    yield from _joining_words(data)
    yield from _utc_names(data)


def _table_at(data: Any, *path: str) -> Any:
    """Follow a path, past the gaps and unresolved aliases that a locale's own file has without its parents."""
    for key in path:
        if not hasattr(data, "get"):
            return {}
        data = data.get(key)
    if not hasattr(data, "items"):
        return {}
    return data


def cldr_names(data: Any) -> Iterator[WordEntry]:
    """List the months, the weekdays, and words such as "yesterday"."""
    yield from _plain_names(data)
    yield from _affixed_names(data)


def _plain_names(data: Any) -> Iterator[WordEntry]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated", "short"):
            for month, name in _table_at(data, "months", context, width).items():
                yield name, grammar.MONTH, month
            for day, name in _table_at(data, "days", context, width).items():
                yield name, grammar.WEEKDAY, 1 << day
    for days, name in _table_at(data, "date_fields", "day", "relative").items():
        yield name, grammar.RELATIVE, days
        yield name.replace(" ", ""), grammar.RELATIVE, days  # "i dag" and "idag"
    for day, name in _table_at(data, "days", "format", "narrow").items():
        if name >= "\u3400":  # One Han character or Hangul syllable names a day; one letter does not.
            yield name, grammar.WEEKDAY, 1 << day


def _patterns(data: Any) -> set[str]:
    patterns = [*_table_at(data, "date_formats").values(), *_table_at(data, "time_formats").values()]
    patterns += [_table_at(data, "datetime_skeletons").get(name) for name in _SKELETONS]
    return {pattern.format for pattern in patterns if hasattr(pattern, "pattern")}


def _affixed_names(data: Any) -> Iterator[WordEntry]:
    """List the months with the letters that a pattern glues to them, as in Hebrew and Basque."""
    for before, after in {pair for pattern in _patterns(data) for pair in _GLUED_MONTH.findall(pattern) if any(pair)}:
        for name, symbol, value in _plain_names(data):
            if symbol == grammar.MONTH:
                yield before + name + after, symbol, value


def _counted_days(data: Any) -> Iterator[WordEntry]:
    for unit, days in (("day", 1), ("week", 7)):
        for width in ("", "-short", "-narrow"):
            for tense, sign in (("past", -1), ("future", 1)):
                for plural, pattern in _table_at(data, "date_fields", unit + width, tense).items():
                    if pattern[0] in "+-−":
                        continue  # "-3 d" is CLDR's stand-in for a missing translation.
                    if "{0}" in pattern:
                        yield pattern.replace("{0}", f" {COUNT} "), grammar.RELATIVE, sign * days
                    elif plural in _COUNTS_OF_PLURALS:
                        yield pattern, grammar.RELATIVE, sign * days * _COUNTS_OF_PLURALS[plural]


def _periods(data: Any) -> Iterator[WordEntry]:
    hours = {"am": grammar.AM, "pm": grammar.PM, "noon": 1 << 12, "midnight": 1}
    for period, rules in _table_at(data, "day_period_rules").get(None, {}).items():
        for rule in rules:
            if "from" in rule:
                first = rule["from"] // 3600
                last = rule["before"] // 3600
                hours[period] = sum(1 << (first + hour) % 24 for hour in range((last - first) % 24))
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated", "narrow"):
            for period, name in _table_at(data, "day_periods", context, width).items():
                if period in hours and (width != "narrow" or period in ("am", "pm")):
                    yield name, grammar.PERIOD, hours[period]
                    if period in _NAMED_HOURS:
                        yield name, grammar.NAMED_HOUR, _NAMED_HOURS[period]
                    elif period in ("am", "pm"):
                        yield name.replace(".", "").replace(" ", ""), grammar.PERIOD, hours[period]


def _words_of(literal: str) -> list[str]:
    return re.findall(rf"{LETTER}+(?:\.{LETTER}+)*", fold(literal))


def _pattern_words(data: Any) -> Iterator[WordEntry]:
    """List the literal words of the date and time patterns. The field before a word tells its part."""
    for pattern in _patterns(data):
        opening, *rest = _FIELD.split(pattern)
        fields = rest[::2]
        literals = rest[1::2]
        is_time = not {"H", "h", "m"}.isdisjoint(fields)
        for word in _words_of(opening):
            yield word, grammar.CLOCK_PREFIX if is_time else grammar.FILLER, 0
        has_colon = bool(re.search(r"\)s[:.]%\(m", pattern))
        for place, (field, literal) in enumerate(zip(fields, literals, strict=True)):
            is_suffix = place == len(fields) - 1 or not literal.startswith(" ")
            for word in _words_of(literal):
                yield word, _symbol_after(field, has_colon, is_suffix), 0
    for width in ("abbreviated", "narrow"):
        era = _table_at(data, "eras", width).get(1) or ""
        # Arabic has one letter for both "AD" and "pm", so it may only follow a year.
        if len(era) == 1:
            yield era, grammar.YEAR_SUFFIX, 0
        elif era:
            yield era, grammar.FILLER, 0


def _symbol_after(field: str, has_colon: bool, is_suffix: bool) -> str:
    if field in "Hh" or (field in "ms" and has_colon):
        return grammar.HOUR_SUFFIX
    if field in "ms":
        return grammar.MINUTE_SUFFIX
    if field == "d" and is_suffix:
        return grammar.DAY_SUFFIX
    if field == "y" and is_suffix:
        return grammar.YEAR_SUFFIX
    return grammar.FILLER


def _joining_words(data: Any) -> Iterator[WordEntry]:
    """Give what stands between a date and its time, and between the ends of a range."""
    for pattern in (*data["datetime_formats"].values(), *data["datetime_formats_relative"].values()):
        yield from ((word, grammar.FILLER, 0) for word in _words_of(re.sub(r"\{\d\}|'", " ", pattern)))
    between = re.search(r"\{0\}(.*)\{1\}", data["interval_formats"][None])
    if between and _words_of(between[1]):
        yield between[1], grammar.UNTIL, 0


def _utc_names(data: Any) -> Iterator[WordEntry]:
    for width in ("long", "short"):
        yield from ((name, grammar.UTC, 0) for name in _table_at(data, "time_zones", "Etc/UTC", width).values())
        yield from ((name, grammar.UTC, 0) for name in _table_at(data, "meta_zones", "GMT", width).values())
    yield from (
        (form.replace("%s", ""), grammar.UTC, 0) for kind, form in data["zone_formats"].items() if "gmt" in kind
    )


def _key_of(spelling: str) -> str:
    """Give a word or phrase as it is looked up: folded tokens with one space between them."""
    tokens = [token.strip() for token in split(fold(spelling))]
    return " ".join(token.lstrip("0") if token.isdigit() else token for token in tokens).strip(" ,.*")
