"""Which address to fetch next. Higher comes first."""

import math
import re
from dataclasses import astuple, dataclass
from datetime import date
from typing import Any

from crawlers.spider import shapes
from crawlers.spider.links import FEED, SITEMAP, Link
from crawlers.spider.shapes import family_of

# Feeds and the sitemaps that a site names, and pages that a person has corrected.
FIRST = 40.0
# Below a likely story, above other unknown pages.
REVISIT = 3.5
# What an earlier run left waiting makes way for today's links.
BACKLOG = 30.0

HEADLINE_POINTS = 4.0
SLUG_POINTS = 2.0
LATEST_NUMBER_POINTS = 2.0
SITEMAP_POINTS = 2.0
NEWS_SITEMAP_POINTS = 2.0
TODAY_POINTS = 4.0
# For each tenfold of a link's age in days.
AGE_COST = 1.3
FUTURE_COST = 3.0
DEPTH_COST = 0.2
DEEPEST_COUNTED = 10
PAGING_COST = 1.0
SERVICE_PAGE_COST = 3.0
# What a shape of address can gain or lose by what it has given.
MOST_BONUS = 3

# Fruitless pages in a row after which further ones are skipped: of one shape, of shapes that begin alike, and of all.
MOST_OF_A_SHAPE = 30
MOST_OF_A_FAMILY = 48
MOST_OF_A_SITE = 200
# A page's patience multiplies these limits.
ENDLESS_PATIENCE = 0
USUAL_PATIENCE = 1
PATIENCE_WITH_HEADLINES = 3
# Each run tries this many new addresses of a shape that was cut off.
SECOND_CHANCES = 5
MOST_TALLIES = 2000
_SITE = "*"

_SERVICE_WORDS = re.compile(
    r"\b(?:log-?in|sign-?(?:in|up)|register|account|subscribe|cart|search|share|print|amp|comments?|tags?|authors?"
    r"|calendar|privacy|terms|contact)\b",
    re.IGNORECASE,
)


def score(link: Link, depth: int, today: date, highest_number: int) -> float:
    """Score a link by itself. `highest_number` is that of the latest story with an address of this shape."""
    if link.role == FEED or (link.role == SITEMAP and depth == 0):
        return FIRST
    period = shapes.period_in(link.url)
    day = link.day
    if period and not day:
        day = min(max(today, period.first), period.last)
    points = _recency(day, today)
    folder, _, last_segment = link.url.rpartition("/")
    if link.role == SITEMAP:
        if "news" in last_segment:
            points += NEWS_SITEMAP_POINTS
        return points + SITEMAP_POINTS

    has_slug = shapes.has_slug(link.url)
    if is_headline(link.text):
        points += HEADLINE_POINTS
    if has_slug:
        points += SLUG_POINTS
    points -= DEPTH_COST * min(depth, DEEPEST_COUNTED)
    if shapes.is_paging(link.url, link.text):
        return points - PAGING_COST
    if not period:
        points += _number_points(shapes.number_in(link.url), highest_number)
    # A story's own words say nothing about the kind of page.
    if _SERVICE_WORDS.search(folder if has_slug else last_segment):
        points -= SERVICE_PAGE_COST
    return points


def is_headline(text: str) -> bool:
    if len(text.split()) >= 4:
        return True
    # The scripts from Thai onwards may put no spaces between words.
    return len(text) >= 10 and max(text) >= "\u0e00" and text[:4].isalpha()


def _recency(day: date | None, today: date) -> float:
    if day is None:
        return 0.0
    age = (today - day).days
    # A day's grace for time zones. Later days are a calendar's.
    if age < -1:
        return -FUTURE_COST
    return TODAY_POINTS - math.log10(1 + max(age, 0)) * AGE_COST


def _number_points(number: int, highest_number: int) -> float:
    """Favour a long number, and one near that of the latest story."""
    if not number:
        return 0.0
    points = math.log10(number) / 2
    if highest_number:
        points += LATEST_NUMBER_POINTS * min(number / highest_number, 1)
    return points


@dataclass(slots=True)
class ShapeTally:
    """What the pages of one shape, one family or the whole site have given. It is stored by position."""

    fetched: int = 0
    stories: int = 0
    highest_number: int = 0
    fruitless: int = 0
    has_skipped: bool = False
    has_led_to_story: bool = False


class Yields:
    """Learns which shapes of address lead to stories, and which are not worth fetching."""

    def __init__(self, data: dict[str, list[Any]]) -> None:
        self._tallies = {name: ShapeTally(*values) for name, values in data.items()}
        for name, tally in self._tallies.items():
            tally.fruitless = min(tally.fruitless, _limit(name) - SECOND_CHANCES)

    def to_data(self) -> dict[str, tuple[Any, ...]]:
        return {name: astuple(tally) for name, tally in self._tallies.items()}

    def of(self, name: str) -> ShapeTally:
        return self._tallies.get(name) or ShapeTally()

    def bonus(self, shape: str) -> int:
        """Score a shape by its share of stories. It is a whole number, since each change rewrites the frontier."""
        tally = self.of(shape)
        return round(2 * MOST_BONUS * (tally.stories + 1) / (tally.fetched + 2)) - MOST_BONUS

    def count(self, shape: str, story_number: int | None) -> None:
        """Count a first visit. It is fruitless until `credit` says otherwise."""
        for tally in self._groups(shape).values():
            tally.fetched += 1
            tally.fruitless += 1
            if story_number is not None:
                tally.stories += 1
                tally.highest_number = max(tally.highest_number, story_number)

    def credit(self, shape: str) -> bool:
        """Note that a page of this shape was or led to a new story. Return whether to look at skipped pages again."""
        has_skipped = False
        for tally in self._groups(shape).values():
            has_skipped |= tally.has_skipped
            tally.fruitless = 0
            tally.has_skipped = False
            tally.has_led_to_story = True
        return has_skipped

    def skips(self, shape: str, patience: int) -> bool:
        """Return whether a page of this shape is to be skipped, and remember it if so."""
        for name, tally in self._groups(shape).items():
            if patience != ENDLESS_PATIENCE and tally.fruitless >= _limit(name) * patience:
                tally.has_skipped = True
                return True
        return False

    def was_given_up(self, shape: str) -> bool:
        """Return whether the shape was cut off, and has never led to a story."""
        own = self.of(shape)
        return not own.has_led_to_story and (own.has_skipped or self.of(family_of(shape)).has_skipped)

    def _groups(self, shape: str) -> dict[str, ShapeTally]:
        names = (_SITE, family_of(shape), shape)
        for name in names:
            if name not in self._tallies and len(self._tallies) < MOST_TALLIES:
                self._tallies[name] = ShapeTally()
        return {name: self.of(name) for name in reversed(names)}


def _limit(name: str) -> int:
    if name == _SITE:
        return MOST_OF_A_SITE
    if name.endswith("*"):
        return MOST_OF_A_FAMILY
    return MOST_OF_A_SHAPE
