"""Reads a column of texts as one type."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, tzinfo
from types import MappingProxyType

from crawlers.errors import FieldmarkError
from crawlers.values import exact, partial_dates, times, years, zones
from crawlers.values.amount_columns import read_amount_column
from crawlers.values.amounts import DECIMAL_MARKS
from crawlers.values.column import CHECKED, Column, Context
from crawlers.values.dates import MomentCell, read_date_column, read_time_column
from crawlers.values.links import read_link
from crawlers.values.locales import ORDERS

TYPES = ("text", "date", "time", "datetime", "number", "price", "link")

ANSWERS = {
    "order": ORDERS,
    "decimal": tuple(DECIMAL_MARKS),
    CHECKED: ("order", "decimal"),
    **partial_dates.ANSWERS,
    "years": years.ANSWERS,
    "clock": times.CLOCK_ANSWERS,
    "eleven": times.ELEVEN_ANSWERS,
    **{name: tuple(meaning.offset for meaning in meanings) for name, meanings in zones.AMBIGUOUS_ZONES.items()},
}
_PROVEN = {"years": (years.UNSURE,), "clock": (times.TWENTY_FOUR, times.TWELVE), exact.MOMENTS: (exact.TIMED,)}


def check_type(type: str) -> None:
    if type not in TYPES:
        raise FieldmarkError(f"“{type}” is not a type of field. The types are {', '.join(TYPES)}.")


def read_column(
    texts: Sequence[str],
    type: str,
    *,
    language: str | None,
    todays: Sequence[date],
    settled: Mapping[str, str] = MappingProxyType({}),
    contexts: Sequence[Context] | None = None,
    zone: tzinfo | None = None,
    title: str = "",
) -> Column:
    """Read the texts together, in the source's order, since one value often settles the others.

    `todays` holds the day on which each row was first fetched. `settled` is an earlier `Column.settled`, or
    the chosen option of a `Question`. `zone` is the one in which the source is taken to be, and `title` its name.
    """
    check_type(type)
    if len(todays) != len(texts):
        raise ValueError("todays must hold one date for each text")
    if type == "text":
        return Column(list(texts), {}, dict(settled))
    contexts = contexts or [Context()] * len(texts)
    if type == "link":
        return Column([read_link(text) for text in texts], {}, dict(settled))
    if type in ("number", "price"):
        is_exact = all(context.is_exact for context in contexts)
        return read_amount_column(texts, type == "price", language, is_exact, dict(settled))
    cells = [MomentCell(*cell) for cell in zip(texts, todays, contexts, strict=True)]
    if type == "time":
        return read_time_column(cells, language, zone, dict(settled))
    return read_date_column(cells, type == "datetime", language, zone, title, dict(settled))


def parse_column(
    texts: Iterable[str], type: str, language: str | None = None, today: date | None = None
) -> list[str | None]:
    """Give a normal form or None for each text."""
    texts = list(texts)
    today = today or datetime.now().astimezone()
    if isinstance(today, datetime):
        today = today.date()
    return read_column(texts, type, language=language, todays=[today] * len(texts)).values


def is_answer(key: str, choice: object) -> bool:
    """Tell whether a column's `settled` may hold this."""
    if key == "reach":
        return isinstance(choice, str) and bool(years.REACH.fullmatch(choice))
    return choice in ANSWERS.get(key, ()) or choice in _PROVEN.get(key, ())
