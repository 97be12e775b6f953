"""Dates, times, numbers and prices, read from text a whole column at a time. See docs/reference/values.md.

A date goes text -> tokens (`locales`) -> words (`vocabulary`) -> layouts (`grammar`) -> every reading (`moments`).
The column then chooses one reading (`dates`, `orders`, `partial_dates`) and supplies what is missing (`years`, `times`,
`zones`). An amount is read by `amounts`, with `currencies` and `multipliers`, and chosen by `amount_columns`.
"""

from crawlers.values.column import Column, Context, Question
from crawlers.values.finding import FoundValue, find_values, fits, guess_type
from crawlers.values.locales import is_language, languages
from crawlers.values.moments import detect_language
from crawlers.values.parsing import TYPES, parse_column, read_column

__all__ = [
    "TYPES",
    "Column",
    "Context",
    "FoundValue",
    "Question",
    "detect_language",
    "find_values",
    "fits",
    "guess_type",
    "is_language",
    "languages",
    "parse_column",
    "read_column",
]
