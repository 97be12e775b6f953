"""Finds a time zone by what people know of it: a city, a country, or its name."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from crawlers import FieldmarkError
from crawlers.values.locales import cldr, fold

# In countries that have several zones: those in which most people live, with their other large cities.
MAIN_ZONES = {
    "America/New_York": "Washington, Boston, Philadelphia, Atlanta, Miami, Baltimore, Pittsburgh, Charlotte, Cleveland",
    "America/Chicago": "Houston, Dallas, Austin, San Antonio, Minneapolis, New Orleans, Nashville, St Louis, Milwaukee",
    "America/Denver": "Salt Lake City, Albuquerque",
    "America/Los_Angeles": "San Francisco, San Diego, Seattle, Las Vegas, Sacramento",
    "America/Toronto": "Montreal, Ottawa, Quebec",
    "America/Edmonton": "Calgary",
    "America/Mexico_City": "Guadalajara, Puebla",
    "America/Sao_Paulo": "Rio de Janeiro, Brasilia, Belo Horizonte, Porto Alegre",
    "Asia/Shanghai": "Beijing, Guangzhou, Shenzhen",
    "Asia/Jakarta": "Surabaya, Bandung",
    "Australia/Sydney": "Canberra",
    "Europe/Berlin": "Hamburg, Munich, Cologne, Frankfurt",
    "Europe/Kyiv": "Kiev, Kharkiv, Lviv",
    "Europe/Lisbon": "Porto",
    "Europe/Madrid": "Barcelona, Valencia, Seville",
    "Europe/Moscow": "St Petersburg",
    "Pacific/Auckland": "Wellington, Christchurch",
}
OTHER_ZONE_NAMES = {
    "Africa/Johannesburg": "Cape Town, Durban",
    "America/New_York": "Eastern Time, Eastern",
    "America/Chicago": "Central Time, Central",
    "America/Denver": "Mountain Time, Mountain",
    "America/Los_Angeles": "Pacific Time, Pacific, California",
    "Asia/Kolkata": "New Delhi, Delhi, Mumbai, Bengaluru, Chennai",
    "Europe/London": "Manchester, Birmingham, Glasgow, Edinburgh",
    "Europe/Rome": "Milan, Naples",
}
OTHER_COUNTRY_NAMES = {
    "AE": "UAE",
    "CZ": "Czech Republic",
    "GB": "UK, Great Britain, England, Scotland, Wales, Northern Ireland",
    "NL": "Holland",
    "TR": "Turkey",
    "US": "USA",
}


@dataclass(frozen=True, slots=True)
class Zone:
    name: str
    country: str
    # The whole names that it is found by, in the form of `_plain`.
    places: tuple[str, ...]

    @property
    def city(self) -> str:
        return _city_of(self.name)

    @property
    def clock(self) -> str:
        return f"{datetime.now(ZoneInfo(self.name)):%H:%M}"


def find_zones(typed: str) -> list[Zone]:
    """Return the zones with a word that begins as each typed word does. Places of just that name come first."""
    wanted = _plain(typed)
    if not wanted:
        return []
    found = [zone for zone in _zones() if _has_words(zone, wanted.split())]
    return sorted(found, key=lambda zone: wanted not in zone.places)


def zone_named(typed: str) -> str:
    """Return the name of the one zone that a text means."""
    wanted = _plain(typed)
    meant = [zone for zone in _zones() if wanted in zone.places]
    if len({_offsets(zone) for zone in meant}) == 1:
        return meant[0].name
    if typed in zone_names():
        return typed
    if not meant:
        raise FieldmarkError(
            f"“{typed}” is not a place that Fieldmark knows. Type the country, and choose from the list."
        )
    raise FieldmarkError(f"“{typed}” has several time zones. Choose one from the list, or type a large city.")


@cache
def zone_names() -> set[str]:
    """With the older names, such as Asia/Calcutta, which browsers still give."""
    return available_timezones() - {"localtime", "Factory"}


@cache
def _zones() -> list[Zone]:
    countries = cldr("en")["territories"]
    zones = [Zone("UTC", "Universal time", ("utc", "gmt"))]
    for line in files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        code, _, name = line.split("\t")[:3]
        country = countries.get(code, code)
        others = ",".join([MAIN_ZONES.get(name, ""), OTHER_ZONE_NAMES.get(name, ""), OTHER_COUNTRY_NAMES.get(code, "")])
        places = map(_plain, (name, _city_of(name), country, *others.split(",")))
        zones.append(Zone(name, country, tuple(filter(None, places))))
    return sorted(zones, key=lambda zone: zone.name not in MAIN_ZONES)


def _city_of(name: str) -> str:
    return name.rpartition("/")[2].replace("_", " ")


def _plain(text: str) -> str:
    """Drop capitals, accents and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


def _has_words(zone: Zone, beginnings: list[str]) -> bool:
    words = " " + " ".join(zone.places)
    return all(f" {beginning}" in words for beginning in beginnings)


def _offsets(zone: Zone) -> tuple[object, ...]:
    """Return its distances from UTC in this year's winter and summer."""
    now = datetime.now(ZoneInfo(zone.name))
    return tuple(now.replace(month=month, day=1).utcoffset() for month in (1, 7))
