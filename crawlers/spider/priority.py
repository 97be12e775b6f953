"""Which address to fetch next. Higher comes first."""

import math
import re
from dataclasses import astuple, dataclass
from datetime import date
from typing import Any

from crawlers.spider import priority, shapes
from crawlers.spider.links import FEED, SITEMAP, Link
from crawlers.spider.shapes import family_of

# Feeds and the sitemaps that a site names, and pages that a person has corrected.
FIRST = 40.0
# Below a likely story, above other unknown pages.
REVISIT = 3.5
# What an earlier run left waiting makes way for today's links.
BACKLOG = 30.0

_CHORES = re.compile(
    r"\b(?:log-?in|sign-?(?:in|up)|register|account|subscribe|cart|search|share|print|amp|comments?|tags?|authors?"
    r"|calendar|privacy|terms|contact)\b",
    re.IGNORECASE,
)


def is_headline(text: str) -> bool:
    # Some scripts put no spaces between words.
    return len(text.split()) >= 4 or (len(text) >= 10 and max(text) >= "\u0e00" and text[:4].isalpha())


def score(link: Link, depth: int, today: date, highest_number: int) -> float:
    """From the link alone. `highest_number` is that of the latest story with an address of this shape."""
    days = shapes.days_in(link.url)
    recency = _recency(day, today) if (day := link.day or (days and _nearest(days, today))) else 0.0
    if link.role == FEED:
        return FIRST
    if link.role == SITEMAP:
        return FIRST if depth == 0 else 2 + recency + 2 * ("news" in link.url.rpartition("/")[2])
    has_slug, number = shapes.has_slug(link.url), 0 if days else shapes.number_in(link.url)
    points = 4.0 * is_headline(link.text) + 2.0 * has_slug + recency - 0.2 * min(depth, 10)
    if shapes.is_paging(link.url, link.text):
        return points - 1
    if number:
        points += math.log10(number) / 2 + (2 * min(number / highest_number, 1) if highest_number else 0)
    return points - 3.0 * bool(_CHORES.search(link.url.rpartition("/")[0 if has_slug else 2]))


def _nearest(days: tuple[date, date], today: date) -> date:
    return min(max(today, days[0]), days[1])


def _recency(day: date, today: date) -> float:
    age = (today - day).days
    # A day's grace for time zones. Later days are a calendar's.
    return -3.0 if age < -1 else 4 - math.log10(1 + max(age, 0)) * 1.3


def bonus(fetched: int, stories: int) -> int:
    """From what a shape has given. In whole steps, since each change rewrites that shape's part of the frontier."""
    return round(6 * (stories + 1) / (fetched + 2)) - 3


# Fruitless pages in a row: of one shape, of shapes that begin alike, and of the whole site.
MOST_OF_A_SHAPE, MOST_OF_A_FAMILY, MOST_OF_A_SITE = 30, 48, 200
# A link that looks like a story is tried for so many times as long.
PATIENCE_WITH_HEADLINES = 3
# Each run tries this many new addresses of a shape that was cut off.
SECOND_CHANCES = 5
MOST_TALLIES = 2000
_SITE = "*"


@dataclass(slots=True)
class Tally:
    fetched: int = 0
    stories: int = 0
    highest_number: int = 0
    fruitless: int = 0
    has_skipped: bool = False
    has_borne: bool = False


class Yields:
    def __init__(self, data: dict[str, list[Any]]) -> None:
        self._tallies = {name: Tally(*values) for name, values in data.items()}
        for name, tally in self._tallies.items():
            tally.fruitless = min(tally.fruitless, _limit(name) - SECOND_CHANCES)

    def to_data(self) -> dict[str, tuple[Any, ...]]:
        return {name: astuple(tally) for name, tally in self._tallies.items()}

    def of(self, name: str) -> Tally:
        return self._tallies.get(name) or Tally()

    def bonus(self, shape: str) -> int:
        tally = self.of(shape)
        return priority.bonus(tally.fetched, tally.stories)

    def count(self, shape: str, story_number: int | None) -> None:
        """A first visit. It is fruitless until `credit` says otherwise."""
        for tally in self._groups(shape).values():
            tally.fetched += 1
            tally.fruitless += 1
            if story_number is not None:
                tally.stories += 1
                tally.highest_number = max(tally.highest_number, story_number)

    def credit(self, shape: str) -> bool:
        """A page of this shape was a new story, or led to one. Returns whether skipped pages deserve another look."""
        has_skipped = False
        for tally in self._groups(shape).values():
            has_skipped |= tally.has_skipped
            tally.fruitless, tally.has_skipped, tally.has_borne = 0, False, True
        return has_skipped

    def skips(self, shape: str, patience: int) -> bool:
        """A patience of 0 is endless."""
        for name, tally in self._groups(shape).items():
            if patience and tally.fruitless >= _limit(name) * patience:
                tally.has_skipped = True
                return True
        return False

    def is_barren(self, shape: str) -> bool:
        """It was cut off, and has never led to a story."""
        own = self.of(shape)
        return not own.has_borne and (own.has_skipped or self.of(family_of(shape)).has_skipped)

    def _groups(self, shape: str) -> dict[str, Tally]:
        names = (_SITE, family_of(shape), shape)
        for name in names:
            if name not in self._tallies and len(self._tallies) < MOST_TALLIES:
                self._tallies[name] = Tally()
        return {name: self.of(name) for name in reversed(names)}


def _limit(name: str) -> int:
    return MOST_OF_A_SITE if name == _SITE else MOST_OF_A_FAMILY if name.endswith("*") else MOST_OF_A_SHAPE
