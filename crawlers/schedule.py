"""When a crawler runs."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Self

from crawlers.errors import FieldmarkError

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNITS = {"w": ("week", 604_800), "d": ("day", 86_400), "h": ("hour", 3_600), "m": ("minute", 60), "s": ("second", 1)}
LONGEST_INTERVAL = timedelta(days=366)
LONGEST_BACK_OFF = timedelta(hours=12)

_EVERY = re.compile(r"([0-9]{1,7}) ?([smhdw])")
_AT = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")


@dataclass(frozen=True, slots=True)
class Schedule:
    """Every so often; a daily or weekly schedule can also name a time of day, and a weekly one its day."""

    every: str
    at: str = ""
    on: str = ""

    @classmethod
    def parse(cls, every: str, at: str = "", on: str = "") -> Self:
        interval = _EVERY.fullmatch(every.strip().lower())
        clock = _AT.fullmatch(at.strip())
        if not interval or not int(interval[1]):
            raise FieldmarkError(f'"every" is {every!r}, but must be a number and a unit, such as 15m, 1h, 1d or 1w.')
        if at and not clock:
            raise FieldmarkError(f'"at" is {at!r}, but must be a time of day such as 07:00.')
        if on and on.lower() not in WEEKDAYS:
            raise FieldmarkError(f'"on" is {on!r}, but must be a day of the week such as monday.')
        if clock:
            at = f"{clock[1]:0>2}:{clock[2]}"
        schedule = cls(f"{int(interval[1])}{interval[2]}", at, on.lower())
        if schedule.interval > LONGEST_INTERVAL:
            raise FieldmarkError(f'"every" is {every!r}, but can be at most a year.')
        is_daily = schedule.every == "1d" and at and not on
        is_weekly = schedule.every == "1w" and at and on
        if (at or on) and not (is_daily or is_weekly):
            raise FieldmarkError('"at" goes with "every": "1d", or together with "on" with "every": "1w".')
        return schedule

    @property
    def interval(self) -> timedelta:
        return timedelta(seconds=int(self.every[:-1]) * UNITS[self.every[-1]][1])

    def next_after(self, moment: datetime, zone: tzinfo, failures: int = 0) -> datetime:
        """Give the next run's time after the last run, so that missed runs happen once. Failures stretch the wait."""
        if failures > 1:
            wait = min(self.interval * 2 ** min(failures - 1, 12), LONGEST_BACK_OFF)
            return max(moment + wait, self.next_after(moment, zone))
        if not self.at:
            return moment + self.interval
        day = moment.astimezone(zone).date()
        while True:
            # In UTC, so that the hour that comes twice when clocks go back gives one run.
            due = datetime.combine(day, time.fromisoformat(self.at), zone).astimezone(UTC)
            if due > moment and self.on in ("", WEEKDAYS[day.weekday()]):
                return due
            day += timedelta(days=1)

    def __str__(self) -> str:
        if self.at and self.on:
            return f"{self.on.title()}s at {self.at}"
        if self.at:
            return f"daily at {self.at}"
        count = int(self.every[:-1])
        unit, _ = UNITS[self.every[-1]]
        if count > 1:
            return f"every {count} {unit}s"
        return {"hour": "hourly", "day": "daily", "week": "weekly"}.get(unit, f"every {unit}")
