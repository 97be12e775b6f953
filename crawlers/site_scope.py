"""How far the crawl of a site goes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlsplit

from crawlers.errors import FieldmarkError

DEFAULT_PAGES, MOST_PAGES = 2_000, 1_000_000
DEFAULT_DEPTH, MOST_DEPTH = 10, 1_000
DEFAULT_MINUTES, MOST_MINUTES = 60, 24 * 60
MOST_DAYS = 36_500
STORY_FIELDS = {"title": "text", "date": "date", "text": "text"}
MOST = {
    "max_pages": MOST_PAGES,
    "max_depth": MOST_DEPTH,
    "max_minutes": MOST_MINUTES,
    "max_days": MOST_DAYS,
}


@dataclass(frozen=True, slots=True)
class Scope:
    """Named as in a definition file, and as they are stored."""

    max_pages: int = DEFAULT_PAGES
    max_depth: int = DEFAULT_DEPTH
    max_minutes: int = DEFAULT_MINUTES
    max_days: int | None = None
    section: str = ""
    # What pointing at a part of the front page gave, and what corrections have taught.
    area: Any = None
    rule: Any = None


KEYS = tuple(field.name for field in fields(Scope))


def parse_scope(given: Mapping[str, Any]) -> Scope:
    keys = {key: given[key] for key in KEYS if given.get(key) is not None}
    for key, most in MOST.items():
        if key in keys and not (type(keys[key]) is int and 1 <= keys[key] <= most):
            raise FieldmarkError(f'"{key}" is {keys[key]!r}, but must be a whole number from 1 to {most:,}.')
    if not isinstance(section := keys.pop("section", ""), str):
        raise FieldmarkError('"section" must be text in quotes, such as "/sport/".')
    scope = Scope(section=clean_section(section), **keys)
    if scope.area is not None or scope.rule is not None:
        _try_out(scope)
    return scope


def _try_out(scope: Scope) -> None:
    from crawlers.spider.area import find_area
    from crawlers.stories import is_story, parse_html, signs_of

    tree = parse_html(b"<p><a href='/'>A page</a></p>", None)
    try:
        is_story(signs_of(tree, "https://example.org/"), scope.rule)
        if scope.area is not None:
            find_area(tree, scope.area)
    except (LookupError, TypeError, ValueError):
        raise FieldmarkError('"area" or "rule" is damaged. Export the definition again, or remove them.') from None


def clean_section(text: str) -> str:
    """From a section's whole address, or from the part of it after the site's name."""
    try:
        address = urlsplit(text.strip())
    except ValueError:
        raise FieldmarkError("A section is given by its address, or by the end of it, such as /sport/.") from None
    section = f"/{address.path.lstrip('/')}" + f"?{address.query}" * bool(address.query)
    return "" if section == "/" else section
