"""Gives each item of a list what the list writes only once, as the month of "3, 4 and 10 May"."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from crawlers.values.finding import find_values, fits, guess_type
from crawlers.values.moments import detect_language
from crawlers.values.parsing import parse_column

_DAY = r"(?<![\d:])(\d{1,2})(?![\d:])(?:st|nd|rd|th|er|e|º|°)?"
_FIRST_DAY = re.compile(_DAY)
# A day without its month, perhaps behind a weekday and before a year or a time.
BARE_DAY = re.compile(rf"([^\W\d_]{{2,12}}\.?,? )?{_DAY}([.日일]?)((?:,? .*\d.*)?)")
# What stands before the day where the month comes first: "May ", "2027年5月".
_LEADING_MONTH = re.compile(r"(?:[^\W\d_]{3,}\.? |(?:\d{4}[年년] ?)?\d{1,2}[月월] ?)(?=\d{1,2}(?![\d:]))")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_BARE_CLOCK = re.compile(r"(\d{1,2})(?:[:.]\d\d)?")
_BARE_AMOUNT = re.compile(r"\d+(?:[.,]\d+)*")
_AFTERNOON = re.compile(r"p(?=\.?m)", re.IGNORECASE)
# A leap year, so that every day can be placed in it.
_ANY_YEAR = 2000


def with_shared_parts(items: Sequence[str], type: str, language: str | None) -> list[str]:
    """Complete the items of one list. What cannot be completed for sure stays as it is, and so is not understood."""
    items = list(items)
    if len(items) < 2:
        return items
    if type in ("date", "datetime") and not any(is_dated(item, language) for item in items):
        language = detect_language(items)
    if type == "date":
        return _with_years(_with_months(items, language), language)
    if type == "datetime":
        return _with_last_time(_with_years(_with_days(_with_months(items, language), language), language), language)
    if type == "time":
        return _with_periods(items)
    if type == "price":
        return _with_currencies(items, language)
    return items


def guess_item_type(lists: Sequence[Sequence[str]], language: str | None) -> str:
    """Give the type that nearly all items of these lists have, once they are complete."""
    for type in ("date", "datetime", "time", "price"):
        completed = [item for items in lists for item in with_shared_parts(items, type, language)]
        if guess_type(completed, language) == type:
            return type
    return guess_type([item for items in lists for item in items], language)


def is_dated(text: str, language: str | None) -> bool:
    return fits(text, "date", language) or fits(text, "datetime", language)


def _with_months(items: list[str], language: str | None) -> list[str]:
    """A month that follows its day holds for the bare days before it, and one that leads holds for those after."""
    dated = [number for number, item in enumerate(items) if is_dated(item, language)]
    completed = list(items)
    for number, item in enumerate(items):
        bare = BARE_DAY.fullmatch(item)
        place = bisect_left(dated, number)
        if bare is None or dated[place : place + 1] == [number]:
            continue
        before = [items[other] for other in dated[max(0, place - 1) : place]]
        after = [items[other] for other in dated[place : place + 1]]
        choices = [_behind_month_of(bare, donor) for donor in before]
        choices += [_before_month_of(bare, donor, is_earlier=True) for donor in after]
        if not after:
            choices += [_before_month_of(bare, donor, is_earlier=False) for donor in before]
        completed[number] = next((text for text in choices if text and is_dated(text, language)), item)
    return completed


def _behind_month_of(bare: re.Match[str], donor: str) -> str:
    weekday, day, ending, rest = bare.groups("")
    months = list(_LEADING_MONTH.finditer(donor))
    if not months:
        return ""
    month = months[-1]
    # In "Sat 3 May" it is a weekday that leads.
    if re.match(r"\d+(?:st|nd|rd|th)?\.? ?[^\W\d_日일]{3}|\d+[./-]", donor[month.end() :]):
        return ""
    return f"{weekday}{month[0]}{day}{ending.strip('.')}{rest}"


def _before_month_of(bare: re.Match[str], donor: str, is_earlier: bool) -> str:
    weekday, day, _, rest = bare.groups("")
    own_day = _FIRST_DAY.search(donor)
    # The 30th in "30 and 1 June" is not in June.
    if own_day is None or (int(day) > int(own_day[1]) if is_earlier else int(day) < int(own_day[1])):
        return ""
    month = donor[own_day.end() :]
    if rest:
        month = _without_time(month)
    return f"{weekday}{day}{month}{rest}"


def _time_at(text: str, language: str | None = None) -> int | None:
    return next((found.start for found in find_values(text, language) if found.type == "time"), None)


def _without_time(text: str) -> str:
    return text[: _time_at(text)].rstrip(" ,")


def _with_days(items: list[str], language: str | None) -> list[str]:
    """In "3 May 15:00 and 20:00" the second time is on the same day."""
    completed = items[:1]
    for item in items[1:]:
        start = _time_at(completed[-1], language)
        if start and fits(item, "time", language):
            item = completed[-1][:start] + item
        completed.append(item)
    return completed


def _with_last_time(items: list[str], language: str | None) -> list[str]:
    """A time that only the last item has, as in "3 May and 4 June at 20:00", holds for all."""
    *earlier, last = items
    start = _time_at(last, language)
    if not start or not all(fits(item, "date", language) for item in earlier):
        return items
    return [*(f"{item} {last[start:]}" for item in earlier), last]


def _with_years(items: list[str], language: str | None) -> list[str]:
    """A year holds for the items before it, which lie in the year before if they come later in the calendar."""
    completed = list(items)
    for number in reversed(range(len(items) - 1)):
        item = items[number]
        following = completed[number + 1]
        year = _YEAR.search(following)
        if year is None or _YEAR.search(item) or not fits(item, "date", language):
            continue
        own_day = _day_in_year(_in_year(item, _ANY_YEAR), language)
        next_day = _day_in_year(_YEAR.sub(str(_ANY_YEAR), following), language)
        if own_day and next_day:
            completed[number] = _in_year(item, int(year[0]) - (own_day > next_day))
    return completed


def _in_year(item: str, year: int) -> str:
    numeric = re.search(r"\d([./-])\d+\.?$", item)
    if numeric:
        return f"{item.rstrip('.')}{numeric[1]}{year}"
    return f"{item} {year}"


def _day_in_year(text: str, language: str | None) -> str | None:
    """Give the month and day. A weekday is left out, since it is that of another year."""
    without_weekday = text.partition(" ")[2]
    for spelling in (text, without_weekday):
        [value] = parse_column([spelling], "date", language, date(_ANY_YEAR, 1, 1))
        if value:
            return value[5:10]
    return None


def _with_periods(items: list[str]) -> list[str]:
    """In "2, 5 and 8 pm" all are in the afternoon, and in "11 and 2 pm" the first is not."""
    completed = list(items)
    for number in reversed(range(len(items) - 1)):
        own = _BARE_CLOCK.fullmatch(items[number])
        following = _BARE_CLOCK.match(completed[number + 1])
        if own is None or following is None:
            continue
        ending = completed[number + 1][following.end() :]
        if not re.fullmatch(r"[^\d]+", ending):
            continue
        hour = int(own[1])
        if re.search(r"[ap]\.?m", ending, re.IGNORECASE):
            if hour > 12:
                continue
            if hour % 12 > int(following[1]) % 12:
                if not _AFTERNOON.search(ending):
                    continue
                ending = _AFTERNOON.sub("a", ending)
        completed[number] += ending
    return completed


def _with_currencies(items: list[str], language: str | None) -> list[str]:
    """In "12 / 8 €" and "€12 / 8" both are in euros."""
    frames = set()
    for item in items:
        amount = _BARE_AMOUNT.search(item)
        if amount and amount[0] != item and fits(item, "price", language):
            frames.add((item[: amount.start()], item[amount.end() :]))
    if len(frames) != 1:
        return items
    [(before, after)] = frames
    return [before + item + after if _BARE_AMOUNT.fullmatch(item) else item for item in items]
