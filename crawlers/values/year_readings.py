"""The ways to give years to a list of dates, and how odd each would be.

A cost is about the logarithm of the odds against a reading. No cost may count on the list being the source as it
stands today: it may as well be one row, or a year's rows in the order in which they came.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from math import lgamma, log1p
from statistics import median
from typing import NamedTuple

from crawlers.values.moments import Day, nearby

# Days are counted as if each year were a leap year, so that a date moves by whole years with one addition.
YEAR = 366
_DAYS_BEFORE_MONTH = (0, 0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335)

# How far from its first sight a date can lie, in days.
FURTHEST_AHEAD = 440
RECENT_PAST = 90
_SAME_DAY = 3
_WEEKDAY_REACH = 550
# A list still counts as ordered if it steps back by this many days.
_SLIP = 14
_WIDEST_GAPS = 4
_USUAL_STEP = 20

# The costs of what is odd about a reading.
_NEW_GROUP = 5.5
_NO_ORDER = 60
_LARGEST_GAP_COST = 7
_GAP_BESIDE_YEAR = 2
_WRONG_WEEKDAY = 7
_PARTLY_OUTSIDE_HEADING = 6
_OUTSIDE_HEADING = 14
_BEYOND_REACH = 8
_FURTHER_AHEAD = 1.5
_AGAINST_TITLE = 3
_LONG_OVER = 2
_FURTHEST_FIRST = 1.5
_OLDEST_FIRST = 2.5
_PAST_WITHOUT_ORDER = 2.5

# How much what is usual for any source still counts, beside better evidence.
_WEIGHT_BESIDE_WEEKDAYS = 0.4
_WEIGHT_WITHIN_REACH = 0.25
_WEIGHT_BESIDE_STATEMENT = 0.1

# The directions of a list. The first two are also the steps by which its rows are sliced.
FORWARDS = 1
BACKWARDS = -1
UNORDERED = 0
# Where a list lies from today.
AHEAD = "ahead"
PAST = "past"
AROUND = "around"

# Each row's date, as a count of days.
Days = tuple[int, ...]

_AGAINST_AROUND = {AHEAD: 4, PAST: 7}


class StatedPeriod(NamedTuple):
    first: date
    last: date
    # False if the year may be part of a name, as in "Class of 2026".
    is_certain: bool = True
    # Set if the heading names one month.
    month: int = 0


class ListedDate(NamedTuple):
    """A row's date, with what is known of its year."""

    day: Day
    # When the row was published, or else first fetched.
    seen: date
    # The whole date, if the row leaves no choice.
    known: date | None = None
    period: StatedPeriod | None = None


class Reach(NamedTuple):
    """The least and the most days by which a source's dates lie after the day on which they are first seen."""

    least: int
    most: int


class SourceExpectation(NamedTuple):
    """What is known of the source, beyond these dates."""

    # As earlier runs saw it.
    reach: Reach | None
    # On which side of today its dates lie, according to a person and to its title.
    answer: str | None = None
    by_title: str | None = None


class YearReading(NamedTuple):
    """One way to give a year to every date of a list."""

    cost: float
    days: Days
    direction: int
    is_one_run: bool
    reach: Reach

    @property
    def has_only_long_groups(self) -> bool:
        """Dates that lie over a year ahead, but are read as near ones, would form short groups of their own."""
        if self.direction == UNORDERED:
            return False
        days = self.days[:: self.direction]
        ends = [before for before, after in pairwise(days) if after < before]
        return min([*ends, days[-1]]) > (min(days) + max(days)) / 2


_REACH_OF_ANSWER = {AHEAD: Reach(-1, FURTHEST_AHEAD), PAST: Reach(-100 * YEAR, 1)}


def _day_count(day: date) -> int:
    return day.year * YEAR + _day_of_year(day)


def _day_of_year(day: Day | date) -> int:
    return _DAYS_BEFORE_MONTH[day.month] + day.day - 1


class DateList:
    """A column's dates in the source's order, from which the readings are made and priced."""

    def __init__(self, entries: Sequence[ListedDate], expected: SourceExpectation) -> None:
        self.entries = entries
        self._reach, self._answer, self._by_title = expected
        self.seen = [_day_count(entry.seen) for entry in entries]
        self._latest = max(self.seen)
        self._in_year = [_day_of_year(entry.day) for entry in entries]
        self._known = {row: _day_count(entry.known) for row, entry in enumerate(entries) if entry.known}
        self._without_year = [row for row in range(len(entries)) if row not in self._known]
        self._with_weekday = [row for row in self._without_year if _depends_on_year(entries[row].day)]
        self._rows_by_period: dict[StatedPeriod, list[int]] = {}
        for row in self._without_year:
            period = entries[row].period
            if period and period.is_certain:
                self._rows_by_period.setdefault(period, []).append(row)
        self._sections = _sections(entries)
        self._step = _usual_step(_gaps(self._in_year))
        # In a grouped list, neighbours lie further apart than the dates do as a whole.
        steps = [abs((after - before + YEAR // 2) % YEAR - YEAR // 2) for before, after in pairwise(self._in_year)]
        self._step_in_groups = max(self._step, _usual_step(steps))
        # Only a single order can have shown that a source covers more than a year.
        is_one_run = self._reach is not None and self._reach.most - self._reach.least > YEAR and not self._answer
        self._new_group = _NEW_GROUP
        if is_one_run:
            self._new_group *= 2
        self._distinct_count = len(set(self._in_year))

    def readings(self, margin: float) -> list[YearReading]:
        """Give the likeliest reading, followed by those that cost at most `margin` more."""
        priced = []
        for days in dict.fromkeys(map(self._with_known, self._candidates())):
            reach = self._reach_of(days)
            evidence = self._heading_cost(days) + _WRONG_WEEKDAY * self._count_misfits(days)
            costs = {way: evidence + cost for way, cost in self._place_costs(days, reach).items()}
            priced.append((min(costs.values()), days, reach, costs))
        found: list[YearReading] = []
        limit = float("inf")
        for least, days, reach, costs in sorted(priced, key=lambda each: each[0]):
            if least > limit:
                break
            found.append(min(self._arranged(days, reach, costs)))
            limit = min(limit, found[-1].cost + margin)
        return sorted(reading for reading in found if reading.cost <= limit)

    def fits(self, row: int, count: int) -> bool:
        """Tell whether the row's date exists in that year, and has the weekday that it names."""
        day = self.entries[row].day
        found = day.in_year(count // YEAR)
        return found is not None and day.allows(found)

    def _with_known(self, days: Sequence[int]) -> Days:
        if not self._known:
            return tuple(days)
        return tuple(self._known.get(row, count) for row, count in enumerate(days))

    def _candidates(self) -> Iterator[Sequence[int]]:
        for shape in dict.fromkeys(self._shapes()):
            for years in self._shifts(shape):
                yield [count + years * YEAR for count in shape]
        if self._with_weekday:
            yield [self._by_weekday(row) for row in range(len(self.entries))]
        if self._rows_by_period:
            for summer_is_last in (False, True):
                yield [self._by_heading(row, summer_is_last) for row in range(len(self.entries))]

    def _shapes(self) -> Iterator[Days]:
        """List how the dates may lie beside each other: within twelve months, or one after another as listed."""
        for origins in dict.fromkeys([tuple(self.seen), (self._latest,) * len(self.seen)]):
            for start in self._starts(origins):
                yield tuple(self._first_from(row, origin + start) for row, origin in enumerate(origins))
        rows = range(len(self.entries))
        yield self._in_sequence(rows)
        yield self._in_sequence(rows[::-1])[::-1]

    def _starts(self, origins: Sequence[int]) -> list[int]:
        """Find where twelve months that hold all the dates may begin: about today, or after a wide gap."""
        offsets = sorted({(in_year - origin) % YEAR for in_year, origin in zip(self._in_year, origins, strict=True)})
        gaps = sorted(pairwise([offsets[-1] - YEAR, *offsets]), key=lambda gap: gap[0] - gap[1])
        return [_SAME_DAY, 0, -_SAME_DAY, -30, -60, -RECENT_PAST, *(after for _, after in gaps[:_WIDEST_GAPS])]

    def _first_from(self, row: int, start: int) -> int:
        return start + (self._in_year[row] - start) % YEAR

    def _in_sequence(self, rows: Sequence[int]) -> Days:
        days = [self._first_from(rows[0], self.seen[rows[0]])]
        for row in rows[1:]:
            days.append(self._first_from(row, days[-1] - _SLIP))
        return tuple(days)

    def _shifts(self, shape: Days) -> set[int]:
        """Find by how many years a shape must move to lie near today, on a known date or under a heading."""
        years = set()
        for count in (min(shape), max(shape)):
            before_today = (self._latest - count) // YEAR
            years |= {before_today, before_today + 1}
        years |= {0, -1}
        for row, count in list(self._known.items())[:1]:
            years.add((count - shape[row]) // YEAR)
        for period, rows in list(self._rows_by_period.items())[:1]:
            for row in (rows[0], rows[-1]):
                years |= {period.first.year - shape[row] // YEAR, period.last.year - shape[row] // YEAR}
        return years

    def _by_weekday(self, row: int) -> int:
        entry = self.entries[row]
        for found in nearby(entry.day, entry.seen, _WEEKDAY_REACH):
            if entry.day.allows(found):
                return _day_count(found)
        return self._first_from(row, self.seen[row] - YEAR // 2)

    def _by_heading(self, row: int, summer_is_last: bool) -> int:
        period = self.entries[row].period
        if not period or not period.is_certain:
            return self._first_from(row, self.seen[row] - RECENT_PAST)
        if summer_is_last:
            return self._first_from(row, _day_count(period.last) - YEAR + 1)
        return self._first_from(row, _day_count(period.first))

    def _reach_of(self, days: Days) -> Reach:
        offsets = [days[row] - self.seen[row] for row in self._without_year]
        return Reach(min(offsets), max(offsets))

    def _count_misfits(self, days: Days) -> int:
        return sum(not self.fits(row, days[row]) for row in self._with_weekday)

    def _heading_cost(self, days: Days) -> float:
        """Price the dates outside their heading. An "Agenda 2027" may run on into January, but hardly further."""
        cost = 0
        for period, rows in self._rows_by_period.items():
            first = _day_count(period.first)
            last = _day_count(period.last)
            inside = sum(first <= days[row] <= last for row in rows)
            if inside == len(rows):
                continue
            # A page that heads each year anew does not run on.
            if inside and len(self._rows_by_period) == 1:
                cost += _PARTLY_OUTSIDE_HEADING
            else:
                cost += _OUTSIDE_HEADING
        return cost

    def _place_costs(self, days: Days, reach: Reach) -> dict[int, float]:
        """Give, for each direction of the list, how odd it is for a source to show these dates."""
        side, costs = self._usual_costs(days, reach)
        weight = 1.0
        extra = self._cost_against_title(reach)
        if self._reach:
            extra = self._cost_of_change(days, reach, self._reach)
            if extra < _FURTHER_AHEAD:
                weight = _WEIGHT_WITHIN_REACH
        if self._answer in _REACH_OF_ANSWER:
            weight = _WEIGHT_BESIDE_STATEMENT
            extra /= 4
            excess = _excess(reach, _REACH_OF_ANSWER[self._answer])
            if excess:
                extra += min(4 + excess / 5, 12)
        elif self._answer == AROUND and not self._reach:
            extra = _AGAINST_AROUND.get(side, min(-reach.least / 15, 4))
        if self._rows_by_period and not self._heading_cost(days):
            weight = _WEIGHT_BESIDE_STATEMENT
            extra = self._cost_of_stale_heading(reach)
        elif 2 * len(self._with_weekday) > len(self._without_year):
            weight *= _WEIGHT_BESIDE_WEEKDAYS
        return {direction: weight * cost + extra for direction, cost in costs.items()}

    def _usual_costs(self, days: Days, reach: Reach) -> tuple[str, dict[int, float]]:
        """Price the dates for any source: news ends about today, and an agenda begins there or a little before."""
        earliest = min(days)
        latest = max(days)
        too_far = max(0, reach.most - 300) / 280 + max(0, reach.most - FURTHEST_AHEAD) / 15
        if reach.most <= _SAME_DAY and latest <= self._latest + _SAME_DAY:
            lag = max(0, self._latest - latest)
            cost = self._distance_cost(lag)
            if self._distinct_count == 1:
                # One date alone is more often an event than old news.
                cost += min(lag / 15, 3.5)
            too_old = 0.0
            if not self._known:
                # Few lists go back for years without naming them, and groups can pass for years.
                too_old = max(0, -reach.least - FURTHEST_AHEAD) / 60
            return PAST, {
                BACKWARDS: cost + too_old,
                FORWARDS: cost + 3 * too_old + _OLDEST_FIRST,
                UNORDERED: cost + too_old + _PAST_WITHOUT_ORDER,
            }
        if reach.least >= -_SAME_DAY:
            cost = self._distance_cost(max(0, earliest - self._latest)) + too_far
            if earliest < self._latest - 2 * RECENT_PAST:
                cost += _LONG_OVER
            return AHEAD, {FORWARDS: cost, BACKWARDS: cost + _FURTHEST_FIRST, UNORDERED: cost}
        cost = 1 + min(-reach.least, 240) / 120 + max(0, -reach.least - 270) / 25 + too_far
        is_years_programme = earliest // YEAR == latest // YEAR and earliest % YEAR < 60
        forwards = min(cost, 1) if is_years_programme else cost
        return AROUND, {FORWARDS: forwards, BACKWARDS: cost + _FURTHEST_FIRST, UNORDERED: cost}

    def _cost_against_title(self, reach: Reach) -> float:
        looks_ahead = reach.most > -reach.least
        if (self._by_title == PAST and looks_ahead) or (self._by_title == AHEAD and not looks_ahead):
            return _AGAINST_TITLE
        return 0

    def _cost_of_change(self, days: Days, reach: Reach, usual: Reach) -> float:
        earlier = max(0, usual.least - reach.least)
        later = max(0, reach.most - usual.most - _SLIP)
        cost = min(earlier / 5, _BEYOND_REACH + earlier / 50)
        # An agenda may announce a whole season at once, but an archive does not turn into an agenda.
        may_reach_further = usual.most > _SAME_DAY and later > 0 and not self._moves_older_rows(days, usual)
        if may_reach_further:
            cost += min(later / 5, _FURTHER_AHEAD)
        else:
            cost += min(later / 5, _BEYOND_REACH)
        # A long list hardly ends a year short of where it used to.
        has_fallen_short = max(days) - self._latest <= max(_SAME_DAY, usual.most - 300)
        if has_fallen_short and usual.most > RECENT_PAST and max(days) - min(days) > RECENT_PAST:
            cost += _BEYOND_REACH
        return cost

    def _moves_older_rows(self, days: Days, usual: Reach) -> bool:
        """Tell whether rows that an earlier run has seen would lie beyond the reach that it found."""
        older = (row for row in self._without_year if self.seen[row] < self._latest)
        return any(days[row] - self.seen[row] > usual.most + _SLIP for row in older)

    def _cost_of_stale_heading(self, reach: Reach) -> float:
        """Price a past heading: a source that always looked ahead has sooner left it up than become an archive."""
        if self._reach and self._reach.most > _SAME_DAY and reach.most < self._reach.least - RECENT_PAST:
            return _OUTSIDE_HEADING
        return 0

    def _arranged(self, days: Days, reach: Reach, costs: dict[int, float]) -> Iterator[YearReading]:
        for direction in (FORWARDS, BACKWARDS):
            sections = [self._cost_in_order(days, section[::direction]) for section in self._sections]
            cost = sum(cost for cost, _ in sections)
            yield YearReading(
                costs[direction] + cost, days, direction, all(groups == 1 for _, groups in sections), reach
            )
        offsets = {count - seen for count, seen in zip(days, self.seen, strict=True)}
        # Two or three dates are in some order anyway.
        cost = 2 + min(0.6 * lgamma(self._distinct_count + 1), _NO_ORDER)
        # An agenda's dates lie close together, and a feed's lie close to their publication.
        cost += min(self._gap_costs(set(days)), self._gap_costs(offsets))
        yield YearReading(costs[UNORDERED] + cost, days, UNORDERED, False, reach)

    def _cost_in_order(self, days: Days, rows: range) -> tuple[float, int]:
        """Give the cost of these rows as groups that each run forwards from the list's beginning, and their number."""
        beginning = min(days[row] for row in rows)
        groups = 1 + sum(days[after] < days[before] - _SLIP for before, after in pairwise(rows))
        # Groups that are laid end to end, each in its own year, must not pass for one sparse list.
        is_stretched = 4 * sum(days[row] >= beginning + YEAR - 30 for row in rows) > len(rows)
        usual = self._step if is_stretched else self._step_in_groups
        cost = self._gap_cost(days[rows[0]] - beginning)
        for before, after in pairwise(rows):
            step = days[after] - days[before]
            if step < -_SLIP:
                cost += self._new_group + self._gap_cost(days[after] - beginning)
            elif step < 0:
                cost += 1
            elif before in self._known or after in self._known:
                # A source often states the year of just those dates that lie far from the rest.
                cost += min(_surprise(step, usual), _GAP_BESIDE_YEAR)
            else:
                cost += _surprise(step, usual) + max(0, step - YEAR / 2) / 25
        return cost, groups

    def _gap_costs(self, days: set[int]) -> float:
        return sum(self._gap_cost(after - before) for before, after in pairwise(sorted(days)))

    def _gap_cost(self, days: int) -> float:
        return min(_surprise(days, self._step), _LARGEST_GAP_COST)

    def _distance_cost(self, days: int) -> float:
        """Price the days between today and the list. Even a sparse one seldom keeps months away."""
        return _surprise(days, min(self._step, _USUAL_STEP))


def _surprise(days: int, step: float) -> float:
    """Price how odd it is for a list with this step to have nothing for so many days."""
    return 2 * log1p((days / (2.5 * step)) ** 2)


def _depends_on_year(day: Day) -> bool:
    return bool(day.weekdays) or (day.month, day.day) == (2, 29)


def _sections(entries: Sequence[ListedDate]) -> list[range]:
    """Divide the rows by heading, since the order may begin anew under each."""
    years = [entry.period and entry.period.first for entry in entries]
    starts = [row for row in range(1, len(years)) if years[row] != years[row - 1]]
    return [range(start, end) for start, end in pairwise([0, *starts, len(years)])]


def _gaps(days_of_year: Sequence[int]) -> list[int]:
    """List the gaps between the dates around the year, but for the widest."""
    days = sorted(set(days_of_year))
    return sorted(after - before for before, after in pairwise([days[-1] - YEAR, *days]))[:-1]


def _usual_step(steps: Sequence[int]) -> float:
    """Estimate the mean step, without the rare long ones. A short list says little, and is taken to be sparse."""
    return max(1.4 * median([*steps, _USUAL_STEP, _USUAL_STEP]), 7)


def _excess(reach: Reach, usual: Reach) -> int:
    return max(0, usual.least - reach.least, reach.most - usual.most)
