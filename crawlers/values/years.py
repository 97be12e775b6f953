"""Finds the years of dates that give none. A date gets one only if all likely readings of its list agree."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from crawlers.date_wording import day_in_words
from crawlers.values import spellings
from crawlers.values.column import Context, Question
from crawlers.values.locales import LETTER, fold
from crawlers.values.moments import Day, declared_vocabulary, nearby, read_moments, text_vocabulary
from crawlers.values.year_readings import (
    AHEAD,
    AROUND,
    FURTHEST_AHEAD,
    PAST,
    RECENT_PAST,
    YEAR,
    DateList,
    ListedDate,
    Reach,
    SourceExpectation,
    StatedPeriod,
    YearReading,
)

HEADING = "heading"
ANSWERS = (AHEAD, PAST, AROUND, HEADING)
# After a doubt, dates wait for the answer. Otherwise one of many later runs would tip the balance by chance, and a row
# that is read alone in Review would not raise its question.
UNSURE = "unsure"
REACH = re.compile(r"(-?\d{1,6})/(-?\d{1,6})")

# A reading is likely if it costs at most this much more than the best.
_MARGIN = 4
# The dates fill the year unless they leave a gap of this many of their mean steps, and this many days.
_CLEAR_GAP = (9, 80)
_CLEAR_GAP_AFTER_GROUPS = (4.5, 21)
# A year further from today than this, in a heading that does not name a list, is part of a name.
_YEARS_IN_NAMES = 3
_MEANINGS = {
    AHEAD: "to come",
    PAST: "past",
    HEADING: "heading",
}

LONGEST_HEADING = 100
STATED_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<![\d/.-])\d\d ?[/–-] ?\d\d(?![\d/.-])")

_SEASON = re.compile(r"(?<![\d/.-])(?P<first>(?:20)?\d\d) ?[/–-] ?(?P<last>(?:20)?\d\d)(?![\d/.-])")
_FULL_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOT_ABOUT_THE_LIST = re.compile(
    r"©|\(c\)|\b(?:copyright|rights|since|est|established|founded|updated|seit|stand|sinds|depuis|desde)\b",
    re.IGNORECASE,
)
# A season begins or ends in these months, so they may belong to either of its years.
_SEASON_START = (7, 1)
_SEASON_END = (8, 31)


class YearChoices(NamedTuple):
    # For each entry, the dates that it may be. Where no year suits its weekday, its one date lacks that weekday.
    choices: list[list[date]]
    settled: dict[str, str]


def listed_date(day: Day, today: date, context: Context, language: str | None, answer: str | None) -> ListedDate:
    """Gather what is known of the year of a date that gives none."""
    period = find_period(context.headings, language)
    if answer == HEADING and period and context.earlier and not period.first <= context.earlier <= period.last:
        # It was published under an earlier heading, and the person has chosen this one.
        context = context._replace(earlier=None)
    seen = min(context.published or today, today)
    return ListedDate(day, seen, _known_date(day, period, context), period)


def _known_date(day: Day, period: StatedPeriod | None, context: Context) -> date | None:
    """Give the whole date if a month's heading, the row's publication or an earlier run leaves no choice."""
    if period and period.month:
        in_month = nearby(day, date(period.first.year, period.month, 15), 31)
        if in_month:
            return in_month[0]
    if context.published:
        same_day = nearby(day, context.published, 1)
        if same_day and day.allows(same_day[0]):
            return same_day[0]
    earlier = context.earlier
    if not earlier or (earlier.month, earlier.day) != (day.month, day.day):
        return None
    if period and period.is_certain and abs(earlier.year - period.first.year) > 1:
        return None  # The heading overrules it.
    return earlier


def assign_years(entries: Sequence[ListedDate], title: str, settled: dict[str, str]) -> YearChoices:
    """Find the possible years of all the column's dates, which come in its order and include those with a year."""
    if all(entry.known for entry in entries):
        return YearChoices([[entry.known] for entry in entries if entry.known], settled)
    # Neighbours on one day are one piece of evidence.
    distinct: list[ListedDate] = []
    places = []
    for entry in entries:
        if not distinct or entry != distinct[-1]:
            distinct.append(entry)
        places.append(len(distinct) - 1)
    if settled.get("years") in ANSWERS:
        placed = _as_answered(distinct, settled)
    else:
        placed = _by_evidence(distinct, title, settled)
    return YearChoices([placed.choices[place] for place in places], placed.settled)


def _as_answered(entries: list[ListedDate], settled: dict[str, str]) -> YearChoices:
    answer = settled["years"]
    usual = _stored_reach(settled)
    if answer == HEADING:
        entries = [entry._replace(period=entry.period and entry.period._replace(is_certain=True)) for entry in entries]
        answer = AROUND
    best = DateList(entries, SourceExpectation(usual, answer=answer)).readings(0)[0]
    choices = [_dates(entry, {count // YEAR}) for entry, count in zip(entries, best.days, strict=True)]
    return YearChoices(choices, settled | _widened(usual, best, entries))


def _by_evidence(entries: list[ListedDate], title: str, settled: dict[str, str]) -> YearChoices:
    usual = _stored_reach(settled)
    was_unsure = settled.get("years") == UNSURE
    dates = DateList(entries, SourceExpectation(usual, by_title=_side_named(title)))
    readings = dates.readings(_MARGIN)
    best = readings[0]
    may_overlap = _may_overlap(best, dates, usual)
    choices = []
    for row, entry in enumerate(entries):
        if entry.known:
            choices.append([entry.known])
            continue
        counts = {best.days[row]}
        # Only the order of the whole list can show that a weekday is a slip.
        counts |= {each.days[row] for each in readings if each.is_one_run or dates.fits(row, each.days[row])}
        if may_overlap and not (entry.period and entry.period.is_certain):
            counts |= _a_year_off(best.days[row], row, dates)
        years = {count // YEAR for count in counts}
        if not entry.day.weekdays:
            years |= _years_of_uncertain_heading(entry, years)
            if was_unsure:
                years |= {each.year for each in nearby(entry.day, entry.seen, 2 * YEAR)[:2]}
        choices.append(_dates(entry, years))
    if was_unsure or any(len(each) > 1 for each in choices):
        # What was seen of the source has not held, so it must not weigh against the answer.
        return YearChoices(
            choices, {key: value for key, value in settled.items() if key != "reach"} | {"years": UNSURE}
        )
    return YearChoices(choices, settled | _widened(usual, best, entries))


def _side_named(title: str) -> str | None:
    """Tell whether the source calls itself an agenda or an archive."""
    is_ahead = _has_word(title, spellings.AHEAD_WORDS)
    is_past = _has_word(title, spellings.PAST_WORDS)
    if is_ahead and not is_past:
        return AHEAD
    if is_past and not is_ahead:
        return PAST
    return None


def _dates(entry: ListedDate, years: set[int]) -> list[date]:
    if entry.known:
        return [entry.known]
    dates = list(filter(None, map(entry.day.in_year, sorted(years))))
    if not dates:  # 29 February
        return nearby(entry.day, entry.seen, FURTHEST_AHEAD)[:1]
    # If a reading with the wrong weekday is likely, the weekday may be the source's slip.
    return [each for each in dates if not entry.day.allows(each)][:1] or dates


def _may_overlap(best: YearReading, dates: DateList, usual: Reach | None) -> bool:
    """Tell whether the list may cover over twelve months, with no single order to tell its ends apart."""
    if best.is_one_run or len(set(best.days)) < 4:
        return False
    if usual and usual.most - usual.least < YEAR - 30 and best.reach.most <= usual.most + 14:
        return False
    offsets = {count - seen for count, seen in zip(best.days, dates.seen, strict=True)}
    return not (_leaves_clear_gap(offsets, best) or _leaves_clear_gap(set(best.days), best))


def _leaves_clear_gap(days: set[int], best: YearReading) -> bool:
    steps, least = _CLEAR_GAP_AFTER_GROUPS if best.has_only_long_groups else _CLEAR_GAP
    span = max(days) - min(days)
    return span < YEAR / 2 or YEAR - span > max(steps * span / len(days), least)


def _a_year_off(count: int, row: int, dates: DateList) -> set[int]:
    """Give the row's date in the year before and the year after, where an agenda could list it then."""
    earliest = dates.seen[row] - RECENT_PAST
    latest = dates.seen[row] + FURTHEST_AHEAD
    return {other for other in (count - YEAR, count + YEAR) if earliest <= other <= latest and dates.fits(row, other)}


def _years_of_uncertain_heading(entry: ListedDate, years: set[int]) -> set[int]:
    """Give the years that put the found ones in doubt: "Harbour Days 2028" may state the year or name an act."""
    period = entry.period
    if not period or period.is_certain or abs(period.first.year - entry.seen.year) > _YEARS_IN_NAMES:
        return set()
    stated = {each.year for each in _within(entry.day, period)}
    if stated & years:
        return set()
    return stated


def _within(day: Day, period: StatedPeriod) -> list[date]:
    dates = [day.in_year(period.first.year), day.in_year(period.last.year)]
    return [each for each in dates if each and period.first <= each <= period.last]


def _stored_reach(settled: dict[str, str]) -> Reach | None:
    match = REACH.fullmatch(settled.get("reach", ""))
    if not match:
        return None
    return Reach(int(match[1]), int(match[2]))


def _widened(usual: Reach | None, best: YearReading, entries: list[ListedDate]) -> dict[str, str]:
    """Give what is now known of the source's reach. One or two dates are too few to found it on."""
    if usual is None and len(entries) < 3:
        return {}
    usual = usual or best.reach
    return {"reach": f"{min(usual.least, best.reach.least, 0)}/{max(usual.most, best.reach.most, 0)}"}


def ask_year(text: str, entry: ListedDate, settled: dict[str, str]) -> Question:
    """Ask for a date's year. The answer says how the whole list lies, and so holds for the rows to come."""
    without_heading = entry._replace(period=None)
    entries_by_answer = {AHEAD: without_heading, PAST: without_heading}
    if entry.period and not entry.period.is_certain:
        entries_by_answer[HEADING] = entry
    options = []
    dates = []
    for answer, alone in entries_by_answer.items():
        for found in _as_answered([alone], {"years": answer}).choices[0]:
            dates.append(day_in_words(found))
            options.append((f"{dates[-1]} ({_MEANINGS[answer]})", settled | {"years": answer}))
    options.append(("Some past, some to come", settled | {"years": AROUND}))
    return Question(" or ".join(dict.fromkeys(dates)) + "?", text, options)


def find_period(headings: Iterable[str], language: str | None) -> StatedPeriod | None:
    """Give what the headings above a row say of its date. Of several, given nearest first, a certain one counts."""
    periods = filter(None, (read_heading(heading, language) for heading in headings))
    return max(periods, key=lambda period: period.is_certain, default=None)


@lru_cache(maxsize=1024)
def read_heading(text: str, language: str | None) -> StatedPeriod | None:
    if len(text) > LONGEST_HEADING or _NOT_ABOUT_THE_LIST.search(text):
        return None
    folded = fold(text)
    return _season(folded) or _year_or_month(folded, language)


def _season(folded: str) -> StatedPeriod | None:
    match = _SEASON.search(folded)
    if not match:
        return None
    first, last = (2000 + int(digits) % 100 for digits in match.groups())
    names_a_list = _names_a_list(folded)
    if last != first + 1 or (len(match["first"]) == 2 and not names_a_list):
        return None
    return StatedPeriod(date(first, *_SEASON_START), date(last, *_SEASON_END), names_a_list or folded == match[0])


def _year_or_month(folded: str, language: str | None) -> StatedPeriod | None:
    years = sorted({int(digits) for digits in _FULL_YEAR.findall(folded)})
    if not years or years[-1] - years[0] > 1:
        return None
    names_a_list = _names_a_list(folded)
    if len(years) == 2:  # "September 2027 to June 2028"
        return StatedPeriod(date(years[0], *_SEASON_START), date(years[1], *_SEASON_END), names_a_list)
    year = years[0]
    month = 0
    if not names_a_list:
        month = _month(folded, language)
    return StatedPeriod(date(year, 1, 1), date(year, 12, 31), names_a_list or bool(month) or folded == str(year), month)


def _month(folded: str, language: str | None) -> int:
    """Give the month of a heading that is just a month and its year, else 0. With a day added, that is a date."""
    with_day = f"{folded} 15" if folded[:4].isdigit() else f"15 {folded}"
    moments = read_moments(with_day, text_vocabulary(with_day, declared_vocabulary(language)), False)
    months = {day.month for moment in moments for day in moment.days if day.day == 15 and day.year}
    if len(months) != 1:
        return 0
    return months.pop()


def _names_a_list(folded: str) -> bool:
    return any(
        _has_word(folded, words) for words in (spellings.AHEAD_WORDS, spellings.PAST_WORDS, spellings.LIST_WORDS)
    )


def _has_word(text: str, words: str) -> bool:
    """Tell whether the text has one of the words. See `spellings` for the form of `words`."""
    return bool(_pattern_of(words).search(fold(text)))


@cache
def _pattern_of(words: str) -> re.Pattern[str]:
    stems = [fold(word.removesuffix("*")) for word in words.split() if word.endswith("*")]
    whole = [fold(word).replace("+", " ") for word in words.split() if not word.endswith("*")]
    return re.compile(rf"{'|'.join(stems)}|(?<!{LETTER})(?:{'|'.join(whole)})(?!{LETTER})")
