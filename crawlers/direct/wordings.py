"""The ways in which a page words a value of its data: as a text, a number, a part of a date, or a list."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, lru_cache
from itertools import product
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from crawlers.direct.entries import NO_DAY, DataEntry
from crawlers.formats.text import html_to_text, plain_line
from crawlers.values.locales import cldr, locale_of

SAMPLED_ROWS = 8
# Some rows have no time, such as those of whole days.
SHARE_WITH_HOUR = 0.7

_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase + "123456789", "a" * 26 + "A" * 26 + "0" * 9)
_SPELLED_OUT = str.maketrans({"&": "and", "ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "æ": "ae", "ø": "o", "ł": "l"})
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")
# One for each common offset and each rule for summer time. A page may show its times in a zone of its own.
OTHER_ZONES = (
    *("Pacific/Honolulu", "America/Anchorage", "America/Los_Angeles", "America/Phoenix", "America/Denver"),
    *("America/Mexico_City", "America/Chicago", "America/Bogota", "America/New_York", "America/Halifax"),
    *("America/Sao_Paulo", "Europe/London", "Europe/Berlin", "Africa/Lagos", "Europe/Athens", "Africa/Johannesburg"),
    *("Europe/Moscow", "Asia/Dubai", "Asia/Karachi", "Asia/Kolkata", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo"),
    *("Australia/Adelaide", "Australia/Brisbane", "Australia/Sydney", "Pacific/Auckland"),
)
CUT_LENGTHS = (40, 50, 60, 80, 90, 100, 120, 140, 150, 160, 180, 200, 250, 300)
SEPARATORS = (", ", ",", " ", "; ", " / ", "/", " | ", " · ", " • ", " + ", " & ", " - ", " – ", "、")


def _without_markup(text: str) -> str:
    if "<" in text or "&" in text:
        text = html_to_text(text)
    return plain_line(text)


def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", letters.lower()))


def _spelled_slug(text: str) -> str:
    return _slug(text.lower().translate(_SPELLED_OUT))


# A text is most likely shown in one of the first two.
LIKELY_STYLES = ("plain", "html")
STYLES: dict[str, Callable[[str], str]] = {
    "plain": plain_line,
    "html": _without_markup,
    "upper": lambda text: plain_line(text).upper(),
    "lower": lambda text: plain_line(text).lower(),
    "capital": lambda text: plain_line(text[:1].upper() + text[1:]),
    "quoted": lambda text: quote(text, safe="!'()*", errors="replace"),
    # Sites make slugs in many ways, which differ where a text has more than plain letters and digits.
    "slug": _slug,
    "spelled slug": _spelled_slug,
    "slug without signs": lambda text: _slug(re.sub(r"[^\w\s-]", "", text)),
    "slug with signs": lambda text: "-".join(text.lower().split()),
    "bare slug": lambda text: "-".join(re.findall("[a-z0-9]+", text.lower())),
}
# Where a wording has `names`, the number is the place of one among them.
DATE_UNITS: dict[str, Callable[[datetime], int]] = {
    "year": lambda moment: moment.year,
    "year of century": lambda moment: moment.year % 100,
    "month": lambda moment: moment.month,
    "day": lambda moment: moment.day,
    "date": lambda moment: moment.year * 10_000 + moment.month * 100 + moment.day,
    "weekday": datetime.isoweekday,
}
TIME_UNITS: dict[str, Callable[[datetime], int]] = {
    "hour": lambda moment: moment.hour,
    "hour of twelve": lambda moment: moment.hour % 12 or 12,
    "minute": lambda moment: moment.minute,
    "half": lambda moment: moment.hour // 12 + 1,
}
UNITS = DATE_UNITS | TIME_UNITS
ZONE_NAMES: dict[str, Callable[[datetime], str]] = {
    "zone": lambda moment: f"{moment:%Z}",
    "offset": lambda moment: re.sub(r"0?(\d+)00$", r"\1", f"GMT{moment:%z}"),
}
NUMBERED_UNITS = {
    1: ("year", "month", "day", "date", "hour", "hour of twelve"),
    2: ("year of century", "month", "day", "hour", "hour of twelve", "minute"),
}
HALVES = (("am", "pm"), ("AM", "PM"), ("a.m.", "p.m."))
ORDINALS = ("st", "nd", "rd", *["th"] * 17, "st", "nd", "rd", *["th"] * 7, "st")


@dataclass(frozen=True, slots=True)
class TextWording:
    key: str
    style: str = "plain"

    def show(self, entry: DataEntry) -> str:
        return STYLES[self.style](entry.values.get(self.key, ""))


@dataclass(frozen=True, slots=True)
class CutWording:
    key: str
    length: int
    ending: str

    def show(self, entry: DataEntry) -> str:
        value = entry.values.get(self.key, "")
        if len(value) > self.length:
            value = value[: self.length] + self.ending
        return plain_line(value)


@dataclass(frozen=True, slots=True)
class NumberWording:
    key: str
    divisor: int
    decimals: int
    # Whether a whole number has its decimals too.
    pads_whole: bool
    point: str
    thousands: str

    def show(self, entry: DataEntry) -> str:
        whole, fraction = _rounded(entry.values.get(self.key, ""), self.divisor, self.decimals)
        whole = whole.replace(",", self.thousands)
        if fraction.strip("0") or (fraction and self.pads_whole):
            return whole + self.point + fraction
        return whole


@dataclass(frozen=True, slots=True)
class MomentWording:
    key: str
    # Blank for the time as the data writes it.
    zone: str
    unit: str
    digits: int = 1
    names: tuple[str, ...] = ()

    def show(self, entry: DataEntry) -> str:
        moment = entry.moments.get(self.key)
        if moment is None:
            return ""
        if self.zone and moment.tzinfo:
            moment = moment.astimezone(ZoneInfo(self.zone))
        if self.unit in ZONE_NAMES:
            return ZONE_NAMES[self.unit](moment)
        number = UNITS[self.unit](moment)
        if self.names:
            return self.names[number - 1]
        return str(number).zfill(self.digits)


@dataclass(frozen=True, slots=True)
class ListWording:
    key: str
    item_key: str
    separator: str

    def show(self, entry: DataEntry) -> str:
        texts = [plain_line(item.values.get(self.item_key, "")) for item in entry.lists.get(self.key, [])]
        return self.separator.join(filter(None, texts))


Wording = TextWording | CutWording | NumberWording | MomentWording | ListWording


class Sample(NamedTuple):
    entry: DataEntry
    # All text and attributes of the row that shows it.
    row: str

    def has(self, wording: Wording) -> bool:
        shown = wording.show(self.entry)
        if shown.isdecimal():
            return shown in _numbers_in(self.row)
        return bool(shown) and shown in self.row


def find_wordings(key: str, samples: Sequence[Sample], timezone: str, languages: tuple[str, ...]) -> list[Wording]:
    """Give what some rows may have made of a value. The samples are the entries that have it."""
    spread = list(samples[:: max(1, len(samples) // SAMPLED_ROWS)])
    # Only a value of another shape, such as one with decimals, tells some wordings apart.
    by_shape = {sample.entry.values[key].translate(_SHAPES): sample for sample in samples}
    by_length = [by_shape[shape] for shape in sorted(by_shape, key=len, reverse=True)]
    spread += by_length[:: max(1, len(by_length) // SAMPLED_ROWS)]
    longest = by_length[0].entry
    wordings = list(_value_wordings(key, longest))
    if key in longest.moments:
        wordings += _moment_wordings(key, longest.moments[key], _find_zones(key, spread, timezone), languages)
    plain = [TextWording(key).show(sample.entry) for sample in spread]
    found = []
    for wording in wordings:
        if any(sample.has(wording) for sample in spread):
            may_be_needless = not (is_likely(wording, timezone) or isinstance(wording, ListWording))
            if not (may_be_needless and [wording.show(sample.entry) for sample in spread] == plain):
                found.append(wording)
    return found


def _value_wordings(key: str, entry: DataEntry) -> Iterator[Wording]:
    value = entry.values[key]
    for style in STYLES:
        yield TextWording(key, style)
    if key in entry.lists:
        for item_key, separator in product(entry.lists[key][0].values, SEPARATORS):
            yield ListWording(key, item_key, separator)
    elif _NUMBER.fullmatch(value):
        yield from _number_wordings(key)
    for length, ending in product(CUT_LENGTHS, ("…", "...", "")):
        if length < len(value):
            yield CutWording(key, length, ending)


def _find_zones(key: str, samples: Sequence[Sample], timezone: str) -> list[str]:
    """Give the time zones in which the rows show a moment's hour. Its day alone would fit many more."""
    if not any(sample.entry.moments[key].tzinfo for sample in samples if key in sample.entry.moments):
        # These agree until the data begins to give offsets.
        return ["", timezone]

    def shows_hour(zone: str) -> bool:
        hours = [MomentWording(key, zone, unit, digits) for unit in ("hour", "hour of twelve") for digits in (1, 2)]
        return any(sum(sample.has(hour) for sample in samples) >= SHARE_WITH_HOUR * len(samples) for hour in hours)

    likely = _likely_zones(timezone)
    return list(filter(shows_hour, likely)) or list(filter(shows_hour, OTHER_ZONES)) or likely


def _likely_zones(timezone: str) -> list[str]:
    if timezone == "UTC":
        return ["", "UTC"]
    # A page that seems to show UTC in winter is more likely a British one.
    return list(dict.fromkeys(["", "UTC", "Europe/London", timezone]))


@lru_cache(maxsize=64)
def _numbers_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\d+", text))


def is_likely(wording: Wording, timezone: str) -> bool:
    """Where a likely wording of a key fits a page, the others of that key are not considered."""
    if isinstance(wording, TextWording):
        return wording.style in LIKELY_STYLES
    if isinstance(wording, MomentWording):
        return wording.zone in _likely_zones(timezone)
    return False


@lru_cache(maxsize=64)
def _rounded(value: str, divisor: int, decimals: int) -> tuple[str, str]:
    """Give the digits before and after the point. Several wordings of one value ask in turn."""
    if not _NUMBER.fullmatch(value):
        return "", ""
    number = (Decimal(value) / divisor).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    whole, _, fraction = f"{number:,}".partition(".")
    return whole, fraction


def _number_wordings(key: str) -> Iterator[NumberWording]:
    marks = [(".", ""), (".", ","), (".", "’"), (",", ""), (",", "."), (",", " ")]
    for divisor, (point, thousands) in product((1, 100), marks):
        for decimals, pads_whole in ((0, False), (1, True), (2, True), (2, False)):
            yield NumberWording(key, divisor, decimals, pads_whole, point, thousands)


def _moment_wordings(key: str, moment: datetime, zones: list[str], languages: tuple[str, ...]) -> Iterator[Wording]:
    forms: list[tuple[str, int, tuple[str, ...]]] = [(unit, 1, names) for unit, names in _names(languages)]
    for digits, units in NUMBERED_UNITS.items():
        forms += [(unit, digits, ()) for unit in units]
    if moment.tzinfo:
        forms += [(unit, 1, ()) for unit in ZONE_NAMES]
    if moment.year == NO_DAY.year:
        forms = [form for form in forms if form[0] in TIME_UNITS]
    for zone, form in product(zones, forms):
        yield MomentWording(key, zone, *form)


@cache
def _names(languages: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
    """List the names of months and weekdays as browsers write them, which take them from the CLDR too."""
    found = [("half", names) for names in HALVES] + [("day", ORDINALS)]
    for locale in filter(None, map(locale_of, languages)):
        for unit, table in (("month", "months"), ("weekday", "days")):
            for context, width in product(("format", "stand-alone"), ("abbreviated", "wide")):
                names = [name for _, name in sorted(cldr(locale)[table][context][width].items())]
                # A full stop is left to the text around it, unless only some names have one.
                for spelled in (names, [name.rstrip(".") for name in names]):
                    for style in ("plain", "upper", "lower", "capital"):
                        found.append((unit, tuple(map(STYLES[style], spelled))))
    return list(dict.fromkeys(found))
