"""The ways in which running text writes a date. Each is matched at a number, and has a bounded length."""

import re

from crawlers.values import grammar, spellings
from crawlers.values.locales import UNSPACED

_LANGUAGES = ("en", "ca", "cs", "da", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "uk")


def _any_of(symbol: str, more: str) -> str:
    rows = [more, spellings.EVERYWHERE[symbol], *(spellings.small_words(each).get(symbol, "") for each in _LANGUAGES)]
    words = sorted({word for row in rows for word in row.split()}, key=lambda word: (-len(word), word))
    return "(?:{})".format("|".join(re.escape(word.replace("+", " ")) for word in words))


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


_GAP = r"[^\S\n]{0,3}+"
# A line may be wrapped inside a date, but a number that ends one line is no day of the month that opens the next.
_SPACE = r"\s{1,3}+"
_WORD = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963]){{2,14}}+"
# Not the start of a longer number, a time or a word.
_END = rf"(?![^\W{UNSPACED}]|[.,:]\d)"
_YEAR = r"(?:(?:1\d|2[01])\d\d|[^\D0-9]{4})"
_ORDINAL = rf"(?:-?{_any_of(grammar.DAY_SUFFIX, 'º ° ª')}(?!\w)|\.º)"
_UNTIL = rf"(?:{_GAP}[-–—~]{_GAP}|{_SPACE}{_any_of(grammar.UNTIL, '')}{_SPACE})"
_AND = rf"(?:,?{_SPACE}(?:and|or|&|und|en|et|y|e|i|och|og|и){_SPACE}|/)"
_MORE_DAYS = rf"(?:(?:(?P<until>{_UNTIL})|{_AND})(?P<last>\d\d?){_ORDINAL}?)"
_OF = r"(?:(?:of|de|del|di)\s|d['’])"

NUMBER = re.compile(r"\d\d*+")
# What makes a number part of a price, a code, a time, an address or a longer number.
GLUED = re.compile(rf"(?<=[^\W{UNSPACED}]|[$€£¥#№+=@/])|(?<=\d[.,:])|(?<=[$€£¥][ \xa0])")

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
