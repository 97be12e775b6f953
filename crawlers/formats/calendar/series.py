"""When a calendar's events take place. recurring-ical-events works out a series from its rules and its changes.

The library is given each series on its own clock, without zones. With them it takes a time in UTC and the same time on
the local clock for one occurrence, and loses the other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, partial
from typing import Any

import icalendar
import recurring_ical_events

from crawlers.formats import limits
from crawlers.formats.calendar.parsing import first_value, parameter, properties
from crawlers.formats.calendar.rules import RecurrenceRule
from crawlers.formats.calendar.zones import Zones, from_clock_of, on_clock_of, zone_of

# What reading a date or following a rule can raise.
DATE_ERRORS = (ValueError, OverflowError, LookupError)
# The library compares each occurrence with each change of all later ones.
_COMPARISONS_IN_A_STEP = 100


@dataclass(frozen=True, eq=False)
class Event:
    """One VEVENT. Its methods raise one of `DATE_ERRORS` for dates that cannot be read."""

    component: icalendar.Component
    calendar: icalendar.Component
    zones: Zones

    def value(self, name: str) -> str:
        return first_value(self.component, name)

    @property
    def repeats(self) -> bool:
        return "RRULE" in self.component or "RDATE" in self.component

    @property
    def changes_later_occurrences(self) -> bool:
        originals = properties(self.component, "RECURRENCE-ID")
        return any(parameter(original, "RANGE").upper() == "THISANDFUTURE" for original in originals)

    @cached_property
    def start(self) -> date | None:
        return self.moment("DTSTART")

    @cached_property
    def _end(self) -> date | None:
        return self.moment("DTEND")

    @cached_property
    def _duration(self) -> str:
        return self.value("DURATION")

    def moment(self, name: str) -> date | None:
        return next((start for start, _ in self.periods(name)), None)

    def periods(self, name: str) -> Iterator[tuple[date, date | None]]:
        """Give each moment that the property lists, with its end if it is written as a period."""
        for found in properties(self.component, name):
            zone = self.zones.named(parameter(found, "TZID"))
            for text in filter(None, found.split(",")):
                start_text, _, end_text = text.partition("/")
                start = self.zones.moment(start_text, zone)
                if "P" in end_text.upper():
                    yield start, _add_duration(start, end_text)
                elif end_text:
                    yield start, self.zones.moment(end_text, zone)
                else:
                    yield start, None

    def end_for(self, start: date) -> date | None:
        """Give the end of the occurrence that starts then. Each lasts as long on the clock as the first."""
        end = self._end
        if end is None and self._duration:
            return _add_duration(start, self._duration)
        if end is None:
            return None
        first_start = self.start or start
        if start != first_start:
            length = on_clock_of(first_start, end) - on_clock_of(first_start, first_start)
            return start + length
        return from_clock_of(start, on_clock_of(start, end))


@dataclass(frozen=True, slots=True)
class EventInstance:
    # The event that describes it.
    event: Event
    start: date | None
    end: date | None
    # In a series: where the rules put it, on the series' clock. It stays the same when the occurrence is moved.
    original_start: datetime | None = None


def original_start(series_start: date, moment: date) -> datetime:
    """Give the occurrence that a moment names, even if only one of the two has a time."""
    if isinstance(series_start, datetime) and isinstance(moment, datetime):
        return on_clock_of(series_start, moment)
    return datetime.combine(moment, on_clock_of(series_start, series_start).time())


class EventSeries:
    """A repeating event. `changes` are those of its changed occurrences that apply to later ones too."""

    def __init__(self, event: Event, start: date, changes: Sequence[EventInstance], steps: limits.Allowance) -> None:
        self._event = event
        self._start = start
        self._changes = changes
        self._steps = steps
        self._clock_start = on_clock_of(start, start)
        self._rules = self._rules_of("RRULE")
        self._added = [(original_start(start, begin), end) for begin, end in event.periods("RDATE")]

    def between(self, first: datetime, last: datetime) -> Iterator[EventInstance]:
        """Give the occurrences that start from `first` to `last`, on the series' clock."""
        repeating = _RepeatingAdapter(self._repeating_event(first, last), self._event, self._rules)
        changes = [_Adapter(self._changing_event(change), change.event) for change in self._changes]
        for found in _LibrarySeries([repeating, *changes]).between(first, last):
            self._steps.spend(len(changes) // _COMPARISONS_IN_A_STEP)
            assert isinstance(found, _LibraryOccurrence)
            if found.clock_start >= first:
                yield self._occurrence(found)

    def reaches_past(self, last: datetime) -> bool:
        """Tell whether it may have occurrences after `last`. Ask after `between`, which counts out the rules."""
        ends = [self._clock_start, *(rule.end for rule in self._rules), *(begin for begin, _ in self._added)]
        delays = [
            self._clock_start_of(change) - change.original_start for change in self._changes if change.original_start
        ]
        return max(ends) > last - max([timedelta(), *delays])

    def _rules_of(self, name: str) -> list[RecurrenceRule]:
        read_until = partial(self._event.zones.until, self._start)
        texts = dict.fromkeys(map(str, properties(self._event.component, name)))
        return [RecurrenceRule(text, self._clock_start, read_until, self._steps) for text in texts]

    def _repeating_event(self, first: datetime, last: datetime) -> icalendar.Event:
        """Make the library's event. It has no length, so that an occurrence with one comes from an RDATE's period."""
        event = icalendar.Event()
        event.add("DTSTART", self._clock_start)
        for begin, end in self._added:
            if end is not None and on_clock_of(self._start, end) > begin:
                event.add("RDATE", [(begin, on_clock_of(self._start, end))])
            else:
                event.add("RDATE", [begin])
        excluded = [original_start(self._start, moment) for moment, _ in self._event.periods("EXDATE")]
        for rule in self._rules_of("EXRULE"):
            excluded += rule.between(first, last, with_start=False)
        if excluded:
            event.add("EXDATE", excluded)
        return event

    def _changing_event(self, change: EventInstance) -> icalendar.Event:
        event = icalendar.Event()
        event.add("DTSTART", self._clock_start_of(change))
        event.add("RECURRENCE-ID", change.original_start, parameters={"RANGE": "THISANDFUTURE"})
        return event

    def _clock_start_of(self, change: EventInstance) -> datetime:
        assert change.start
        return on_clock_of(self._start, change.start)

    def _occurrence(self, found: "_LibraryOccurrence") -> EventInstance:
        event = found.adapter.event
        start = from_clock_of(self._start, found.clock_start)
        if event is not self._event:
            # A change may turn whole days into times, or the reverse.
            changed_start = event.start or start
            if isinstance(changed_start, datetime) != isinstance(start, datetime):
                start = from_clock_of(changed_start, found.clock_start)
        is_period = found.clock_end > found.clock_start
        end = from_clock_of(start, found.clock_end) if is_period else event.end_for(start)
        return EventInstance(event, start, end, found.clock_start - found.adapter.move_recurrences_by)


def _add_duration(start: date, duration_text: str) -> date:
    """Add a duration. Days count on the clock. Hours are exact, also when the clocks change."""
    duration_text = duration_text.strip().upper()
    duration: timedelta = icalendar.vDuration.from_ical(duration_text)  # type: ignore[no-untyped-call]
    if not isinstance(start, datetime) or zone_of(start) is None:
        return start + duration
    days = timedelta()
    if "D" in duration_text or "W" in duration_text:
        days = timedelta(days=duration.days)
    return ((start + days).astimezone(UTC) + (duration - days)).astimezone(start.tzinfo)


# What follows fits our events and our bounded rules into the library, by the classes that it offers for that.


class _Adapter(recurring_ical_events.EventAdapter):
    def __init__(self, on_clock: icalendar.Event, event: Event) -> None:
        super().__init__(on_clock)
        self.event = event


class _RepeatingAdapter(_Adapter):
    def __init__(self, on_clock: icalendar.Event, event: Event, rules: list[RecurrenceRule]) -> None:
        super().__init__(on_clock, event)
        self.rules = rules


class _LibraryOccurrence(recurring_ical_events.Occurrence):
    def __init__(self, adapter: _Adapter, start: Any, end: Any) -> None:
        super().__init__(adapter, start, end)
        self.adapter = adapter
        assert isinstance(self.start, datetime)
        assert isinstance(self.end, datetime)
        self.clock_start = self.start
        self.clock_end = self.end


class _LibrarySeries(recurring_ical_events.Series):
    class RecurrenceRules(recurring_ical_events.Series.RecurrenceRules):
        core: _RepeatingAdapter

        def rrule_between(self, span_start: Any, span_stop: Any) -> Any:
            yield from super().rrule_between(span_start, span_stop)
            for rule in self.core.rules:
                yield from rule.between(span_start, span_stop)

    def occurrence(self, adapter: Any, start: Any = None, end: Any = None) -> _LibraryOccurrence:
        return _LibraryOccurrence(adapter, start, end)
