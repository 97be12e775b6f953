"""Dates and time stamps in a page's request, which must move on with the clock when it is made again."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

# A stamp so near to the time of the rendering is that time.
NEAR_NOW = timedelta(minutes=10)
# A date that is further off is a fixed bound, such as 2099-12-31.
MOST_DAYS_OFF = 800

DIGITS_OF_SECONDS = 10
EPOCH_SECONDS = "seconds"
EPOCH_MILLISECONDS = "milliseconds"
# What `Math.random` gives, with which pages get past caches.
FRACTION = "fraction"

_SLASH = "(?:/|%2F)"
_COLON = "(?::|%3A)"
_MOMENT = re.compile(
    rf"""(?<![^\W_])(?<![\d.]) (?:
        20\d\d-?[01]\d-?[0-3]\d (?P<time> (?:T|\ |\+|%20) \d\d {_COLON} \d\d (?:{_COLON}\d\d(?:\.\d+)?)? Z? )?
      | (?P<ymd> 20\d\d {_SLASH} \d\d? {_SLASH} \d\d? )
      | (?P<dmy> \d\d? (?:{_SLASH}|[.-]) \d\d? (?:{_SLASH}|[.-]) 20\d\d )
      | (?P<epoch> [12]\d{{9}} (?:\d{{3}})? )
      | (?P<fraction> 0\.\d{{12,}} )
    ) (?![^\W_])""",
    re.VERBOSE,
)
_PERIOD = re.compile(r"(?<!\d)20\d\d(?:[01]\d)?(?!\d)|(?:month|week|maand|monat|mois)\W{1,3}\d", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class MovingMoment:
    # For `strftime`, or one of the forms named above.
    form: str
    # Counted from the day of the request.
    days: int = 0
    # On the browser's clock. Blank for the time of the request.
    time_of_day: str = ""
    is_utc: bool = False
    # It was the same on two days, as the first day of a month is. Then `form` is how it is written.
    is_fixed: bool = False

    def at(self, now: datetime) -> str:
        """Write it for a request that is made now, which is a time on the browser's clock."""
        if self.is_fixed:
            return self.form
        moment = now + timedelta(days=self.days)
        if self.time_of_day:
            moment = datetime.combine(moment.date(), time.fromisoformat(self.time_of_day), now.tzinfo)
        if self.form == EPOCH_SECONDS:
            return str(int(moment.timestamp()))
        if self.form == EPOCH_MILLISECONDS:
            return str(round(moment.timestamp() * 1000))
        if self.form == FRACTION:
            return f"0.{moment.timestamp() * 1_000_000:.0f}"
        if self.is_utc:
            moment = moment.astimezone(UTC)
        return moment.strftime(self.form)


@dataclass(slots=True)
class MomentFinder:
    """Puts a placeholder for each moment in the requests of one rendering."""

    now: datetime
    found: list[MovingMoment] = field(default_factory=list)

    def replace(self, text: str) -> str:
        return _MOMENT.sub(self._placeholder, text)

    def _placeholder(self, match: re.Match[str]) -> str:
        moment = None
        with suppress(ValueError):
            moment = self._read(match)
        if moment is None or abs(moment.days) > MOST_DAYS_OFF:
            return match[0]
        if moment not in self.found:
            self.found.append(moment)
        return f"${{moment{self.found.index(moment)}}}"

    def _read(self, match: re.Match[str]) -> MovingMoment | None:
        if match["fraction"]:
            return MovingMoment(FRACTION)
        if match["epoch"]:
            if len(match[0]) == DIGITS_OF_SECONDS:
                return self._of_stamp(datetime.fromtimestamp(int(match[0]), UTC), EPOCH_SECONDS)
            return self._of_stamp(datetime.fromtimestamp(int(match[0]) / 1000, UTC), EPOCH_MILLISECONDS)
        if match["time"]:
            is_utc = match[0].endswith("Z")
            day = ["%Y", "%m", "%d"] if "-" in match[0] else ["%Y%m%d"]
            form = _form_of(match[0], [*day, "%H", "%M", "%S", "000"])
            zone = UTC if is_utc else self.now.tzinfo
            stamp = datetime.strptime(match[0], form.replace("000", "%f")).replace(tzinfo=zone)
            return self._of_stamp(stamp, form, is_utc)
        orders = [["%Y", "%m", "%d"], ["%Y%m%d"]]
        if match["dmy"]:
            orders = [["%d", "%m", "%Y"], ["%m", "%d", "%Y"]]
        readings = []
        for order in orders:
            with suppress(ValueError):
                form = _form_of(match[0], order)
                readings.append(self._of_day(datetime.strptime(match[0], form).replace(tzinfo=UTC).date(), form))
        return min(readings, key=lambda moment: abs(moment.days), default=None)

    def _of_day(self, day: date, form: str) -> MovingMoment:
        is_today_in_utc = day != self.now.date() and day == self.now.astimezone(UTC).date()
        if is_today_in_utc:
            return MovingMoment(form, is_utc=True)
        return MovingMoment(form, (day - self.now.date()).days)

    def _of_stamp(self, stamp: datetime, form: str, is_utc: bool = False) -> MovingMoment | None:
        days = round((stamp - self.now) / timedelta(days=1))
        local = stamp.astimezone(self.now.tzinfo)
        is_round = (local.minute, local.second) in ((0, 0), (59, 59), (59, 0))
        if abs(stamp - self.now - timedelta(days=days)) <= NEAR_NOW and not is_round:
            return MovingMoment(form, days, is_utc=is_utc)
        # Any other number of that size is an id, or the version of a file.
        if not is_round:
            return None
        return MovingMoment(form, (local.date() - self.now.date()).days, local.time().isoformat(), is_utc)


def names_a_period(text: str) -> bool:
    """Whether a request has a year, a month or a week in it, which the page may work out from the clock."""
    return _PERIOD.search(text) is not None


def _form_of(written: str, directives: list[str]) -> str:
    """Put the directives in place of the numbers, in their order."""
    waiting = iter(directives)

    def replace(match: re.Match[str]) -> str:
        if match[0].startswith("%"):
            return f"%{match[0]}"
        return next(waiting, "")

    return re.sub(r"%[0-9A-F]{2}|\d+", replace, written)
