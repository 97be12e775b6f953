"""How running text writes a date: the forms, the names of months, and the words that mark a year.

Each form is matched at a number, and has a bounded length.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from crawlers.values import grammar, spellings
from crawlers.values.locales import UNSPACED, cldr, fold, language_of
from crawlers.values.vocabulary import cldr_names

_LANGUAGES = ("en", "ca", "cs", "da", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "uk")


_GAP = r"[^\S\n]{0,3}+"
# A line may be wrapped inside a date, but a number that ends one line is no day of the month that opens the next.
_SPACE = r"\s{1,3}+"
_WORD = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963]){{2,14}}+"
# Not the start of a longer number, a time or a word.
_END = rf"(?![^\W{UNSPACED}]|[.,:]\d)"
_YEAR = r"(?:(?:1\d|2[01])\d\d|[^\D0-9]{4})"
_AND = rf"(?:,?{_SPACE}(?:and|or|&|und|en|et|y|e|i|och|og|и){_SPACE}|/)"
_OF = r"(?:(?:of|de|del|di)\s|d['’])"

NUMBER = re.compile(r"\d\d*+")
# What makes a number part of a price, a code, a time, an address or a longer number.
GLUED = re.compile(rf"(?<=[^\W{UNSPACED}]|[$€£¥#№+=@/])|(?<=\d[.,:])|(?<=[$€£¥][ \xa0])")

_WIDESPREAD = "ar bg ca cs da de el es et fi fr he hi hr hu id it lt lv nl no pl pt ro ru sk sl sv tr uk"
# "In December" takes a case there that CLDR does not list.
_INFLECTING = frozenset(("be", "cs", "et", "fi", "hr", "hu", "lt", "lv", "pl", "ru", "sk", "sl", "sr", "uk"))
_LONGEST_ENDING = 3

# Words that put a time, and hardly anything else, before a bare number.
_SURE_CUES = {
    "en": "in since during circa year early late mid spring summer autumn winter",
    "de": "jahr jahre jahres seit anno anfang ende mitte frühjahr frühling sommer herbst winter",
    "nl": "in sinds jaar anno begin eind medio voorjaar zomer najaar",
    "fr": "en depuis année l'année l'an début fin printemps l'été l'automne l'hiver",
    "es": "en desde año",
    "ca": "en l'any",
    "pt": "em desde ano",
    "it": "nel dal l'anno nell'anno",
    "ro": "în anul",
    "sv": "år sedan under våren sommaren hösten vintern",
    "da": "i år siden",
    "no": "i år siden",
    "nb": "i år siden",
    "fi": "vuonna vuoden vuodesta vuoteen",
    "cs": "roce roku",
    "sk": "roku",
    "pl": "roku",
    "sl": "leta letu",
    "id": "tahun",
    "vi": "năm",
    "el": "το έτος",
    "ar": "عام سنة",
    "he": "בשנת שנת",
}
# Words that stand as readily before an amount.
_LIKELY_CUES = {
    "en": "by from of for until till before after between through the its his her their",
    "de": "ab bis von vor nach zwischen erst bereits schon",
    "nl": "van vanaf tot voor na uit tussen",
    "fr": "de dès avant après entre jusqu'en",
    "es": "de del hasta entre",
    "pt": "de até entre",
    "it": "del al",
}
_SURE_WORDS = {language: frozenset(row.split()) for language, row in _SURE_CUES.items()}
_LIKELY_WORDS = {language: frozenset(row.split()) for language, row in _LIKELY_CUES.items()}
_SURE_ANYWHERE = frozenset().union(*_SURE_WORDS.values()) - {"i", "under", "fin", "begin", "το"}

# No count is followed by one of these.
_SMALL = """a after also and are as at before because but by for from had has have he his i in is it its on or she so
    that the their there they this to until was we were when where which while who will with would
    als am auf bis das der die ein eine er gab hat im ist mit sie sind und von war wird wurde wurden
    een en het hij is kwam met naar op tot van was werd werden zijn
    à au avec dans elle est et il la le les lors par pour sur un une
    al com con e el em foi fu fue los o os para por se y"""
_SMALL_WORDS = frozenset(_SMALL.split())
_UNIT = re.compile(
    r""" [ \xa0]?[%€$£¥°×+] | [ \xa0-] (?:
        k?m|[cm]m|k?g|mg|ml|cc|ft|[kmg]b|[kmg]?hz|[km]?wh?|rpm|dpi|px|x|mph|sq|h|hrs|gmt|utc|bst|[ce][ce]?s?t|uhr|uur
      | bce?|b\.c|v\.\ ?chr|av|a\.\ ?c|a\.?m\.|p\.?m|usd|eur|gbp|chf|kr|euros?|dollars?|pounds?|yen|per\ ?cent
      | [mb]illions?|miles?|met(?:er|re)s?|feet|tons?|tonnes|acres|hours?|minutes?|seconds?|days?|years?|times
      | people|men|women|children|words|pages|pieces|points|votes|cases|steps|units|copies|pixels|homes|places
      | different|other|more|jahren?|menschen|personen|fällen|mensen|jaar|gevallen|ans|personnes|cas|años|anos|anni
      | personas|pessoas|casos|casi ) \b""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_WORD = re.compile(
    r"\.? ?(?:год[ауе]?\b|року\b|році\b|рік\b|roku\b|r\.|godin[ea]\b|yılı|aasta|gad[aā]\b|metais\b)|-b[ae]n\b"
)
_NEXT_WORD = re.compile(r"[ \xa0]+(\w+)")
_COPYRIGHT = re.compile(r"©|copyright|\(c\) ?\d|rights reserved", re.IGNORECASE)
_LINE_REACH = 60


def _any_of(symbol: str, more: str) -> str:
    """Make a pattern of the words that any of the languages has for a symbol of the date grammar, and some more."""
    rows = [more, spellings.EVERYWHERE[symbol], *(spellings.small_words(each).get(symbol, "") for each in _LANGUAGES)]
    longest_first = sorted(set(" ".join(rows).split()), key=lambda word: (-len(word), word))
    choices = "|".join(re.escape(word.replace("+", " ")) for word in longest_first)
    return f"(?:{choices})"


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


_ORDINAL = rf"(?:-?{_any_of(grammar.DAY_SUFFIX, 'º ° ª')}(?!\w)|\.º)"
_UNTIL = rf"(?:{_GAP}[-–—~]{_GAP}|{_SPACE}{_any_of(grammar.UNTIL, '')}{_SPACE})"
_MORE_DAYS = rf"(?:(?:(?P<until>{_UNTIL})|{_AND})(?P<last>\d\d?){_ORDINAL}?)"

YEAR_FIRST = _form(
    rf"""(?P<year>{_YEAR}) (?P<mark>[-/.]|\.\ ) (?P<month>\d\d?) (?P=mark) (?P<day>\d\d?)
    (?:(?=T\d)|{_END}(?![-/]\d(?!\d\d\d-)))"""
)
YEAR_LAST = _form(
    rf"""(?:(?P<first>\d\d?)\.?[-–](?=\d\d?\.))? (?P<one>\d\d?) (?P<mark>[-/.]|\.\ ) (?P<two>\d\d?) (?P=mark)
    (?P<year>{_YEAR}|\d\d) {_END} (?!/\d|-\d++(?![./]))"""
)
EAST_ASIAN = _form(
    r"""(?:(?P<year>\d{4})\ ?[年년](?![間间代前来來以간]|\ 전)\ ?)?
    (?:(?P<month>\d\d?)\ ?[月월] (?:\ ?(?P<day>\d\d?)\ ?[日号號일] (?:[-–~〜～至到](?P<last>\d\d?)[日号號일])?)?)?"""
)
DAY_MONTH = _form(
    rf"""(?P<day>\d\d?){_ORDINAL}? (?:\.?{_MORE_DAYS})? \.? (?:[-/]|{_GAP}(?P<wrap>\n)?) {_OF}? (?P<month>{_WORD})
    (?: \.? (?:[-/]|,?\s{{0,3}}+{_OF}?) (?P<year>{_YEAR}){_END}
      | (?:-|\ ['’])(?P<short>\d\d){_END}(?!\ ?{_WORD}\ \d) )?"""
)
# These two follow the month's name.
DAY_YEAR = _form(
    rf"""(?P<day>\d\d?){_ORDINAL}? (?:{_MORE_DAYS}{_END})? (?:{_END}|(?=,\d{{4}}))
    (?: (?:\ \d\d:\d\d:\d\d(?:\ [A-Z]{{3,4}})?)? (?:,|,?{_SPACE}) (?:of\ )? (?P<year>{_YEAR}){_END} )?"""
)
YEARS = _form(
    rf"""(?P<year>{_YEAR}) (?:(?:{_UNTIL}|{_AND})(?P<last>{_YEAR}) | [-–/](?P<short>\d\d))?
    {_END} (?![-/]\d|\ \d{{3}})"""
)
# Hungarian, Lithuanian and Latvian.
YEAR_MONTH = _form(
    rf"""(?P<year>{_YEAR}) (?:\.\ gada|\.|\ m\.)\ (?:(?P<early>\d\d?)\.\ )? (?P<month>{_WORD})
    (?:\.?\ (?P<day>\d\d?)(?!\d))?"""
)
JOINT = _form(rf"\.?(?:{_UNTIL}|{_AND}|,\ )(?:{_WORD}\.?,?\ ){{0,2}}")
# After a day and month: signs of a year that is not read, and may be far from the time of writing.
OTHER_YEAR = _form(
    r""",?\ (?: (?:of\ )?(?:last|next|that|the\ (?:same|following|previous))\ year
    | (?:19|20)\d\d\w | AD\ \d | \d{1,4}\ (?:BCE?|AD|CE)\b | \d{3}[.,)](?!\d) )"""
)


@lru_cache(maxsize=4096)
def month_in(word: str, locale: str | None) -> int | None:
    """Return the month that a word names in the text's own language or in English."""
    key = fold(word)
    return (locale and _month_names(locale).get(key)) or _month_names("en").get(key)


@lru_cache(maxsize=4096)
def month_anywhere(word: str) -> int | None:
    """Return the month that a word names in any widespread language, for a text whose own is not known."""
    return _widespread_names().get(fold(word))


@lru_cache(maxsize=4096)
def inflected_month(word: str, locale: str | None) -> int | None:
    """Return the month that a word names with the ending of a grammatical case."""
    if not locale or language_of(locale) not in _INFLECTING:
        return None
    key = fold(word)
    stems = _stems(locale)
    longest_ending = _LONGEST_ENDING if len(key) > 7 else 1
    for length in range(1, longest_ending + 1):
        stem = key[:-length]
        if stem in stems:
            return stems[stem]
    return None


@cache
def _month_names(locale: str) -> dict[str, int]:
    others = [(name, *meaning) for name, meaning in spellings.OTHER_NAMES.get(language_of(locale), {}).items()]
    names = [(name, month) for name, kind, month in (*cldr_names(cldr(locale)), *others) if kind == grammar.MONTH]
    names += [(name.replace("ä", "ae"), month) for name, month in names] + [("sept", 9)]
    # Catalan lists "de desembre" and "d’abril".
    return _undisputed((fold(name).rstrip(".").removeprefix("de ").removeprefix("d'"), month) for name, month in names)


@cache
def _stems(locale: str) -> dict[str, int]:
    stems = []
    for context in cldr(locale)["months"].values():
        for month, name in context["wide"].items():
            stems += [(fold(name), month), (fold(name)[:-1], month)]
    return _undisputed(stems)


@cache
def _widespread_names() -> dict[str, int]:
    return _undisputed(pair for locale in _WIDESPREAD.split() for pair in _month_names(locale).items())


def _undisputed(names: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Keep the names that stand for one month only. Listopad is November in Czech and October in Croatian."""
    meanings: dict[str, set[int]] = {}
    for name, month in names:
        meanings.setdefault(name, set()).add(month)
    return {name: months.pop() for name, months in meanings.items() if len(months) == 1}


def is_amount(text: str, end: int) -> bool:
    """Tell whether the number that ends here counts or measures something."""
    return _UNIT.match(text, end) is not None


def is_in_copyright_line(text: str, start: int, end: int) -> bool:
    before = text[max(start - _LINE_REACH, 0) : start].rpartition("\n")[2]
    return _COPYRIGHT.search(before + text[start : end + _LINE_REACH // 2].partition("\n")[0]) is not None


def is_year(text: str, start: int, end: int, cue: str, language: str | None) -> bool:
    """Tell by the words around them whether four digits are a year. In doubt they are not.

    `cue` is the word before the number, in lower case. `end` is that of the last year, if it opens a range.
    """
    if _YEAR_WORD.match(text, end):
        return True
    is_sure = cue in _SURE_WORDS.get(language or "", _SURE_ANYWHERE) or cue in ("in", "since")
    if not (is_sure or cue in _LIKELY_WORDS.get(language or "en", ())) or is_amount(text, end):
        return False
    year = int(text[start : start + 4])
    next_word = _NEXT_WORD.match(text, end)
    following = next_word[1] if next_word else ""
    stands_alone = not following or following.lower() in _SMALL_WORDS
    is_round = year % 100 == 0
    if is_sure:
        is_usual = 1800 <= year < 2100 and not is_round
        return stands_alone or is_usual or (year == 2000 and not following.endswith(("s", "en")))
    is_range = end - start > 4
    if not 1900 <= year <= 2050 or (is_round and not is_range):
        return False
    # "The 2004 election", but not "a total of 2004 ballots".
    return stands_alone or (language in ("en", None) and (following.istitle() or not following.endswith("s")))
