"""How far the crawl of a site goes, and what a crawler keeps of all that it fetches."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlsplit

from crawlers.errors import FieldmarkError

DEFAULT_PAGES = 2_000
DEFAULT_DEPTH = 10
DEFAULT_MINUTES = 60
MOST_DAYS = 36_500
AUTHOR = "author"
STORY_FIELDS = {"title": "text", "date": "date", "text": "text", AUTHOR: "text"}
MOST = {
    "max_pages": 1_000_000,
    "max_depth": 1_000,
    "max_minutes": 24 * 60,
    "max_days": MOST_DAYS,
}

# What becomes of a story whose text is missing or cut short, as behind a paywall.
ASK = ""
PUBLISH = "publish"
LEAVE_OUT = "leave"

RETENTION_KEYS = ("keep_assets", "keep_days")


@dataclass(frozen=True, slots=True)
class Scope:
    """The bounds of a site's crawl, named as in a definition file and as they are stored."""

    max_pages: int = DEFAULT_PAGES
    max_depth: int = DEFAULT_DEPTH
    max_minutes: int = DEFAULT_MINUTES
    max_days: int | None = None
    section: str = ""
    # Even if the address is a section's.
    whole_site: bool = False
    incomplete_stories: str = ASK
    # What pointing at a part of the front page gave, and what was learned from corrections.
    area: Any = None
    rule: Any = None


SCOPE_KEYS = tuple(field.name for field in fields(Scope))


def parse_scope(given: Mapping[str, Any]) -> Scope:
    keys = {key: given[key] for key in SCOPE_KEYS if given.get(key) is not None}
    for key, most in MOST.items():
        if key in keys and not (type(keys[key]) is int and 1 <= keys[key] <= most):
            raise FieldmarkError(f'"{key}" is {keys[key]!r}, but must be a whole number from 1 to {most:,}.')
    section = keys.pop("section", "")
    if not isinstance(section, str):
        raise FieldmarkError('"section" must be text in quotes, such as "/sport/".')
    if not isinstance(keys.get("whole_site", False), bool):
        raise FieldmarkError('"whole_site" must be true or false, without quotes.')
    if keys.get("whole_site") and clean_section(section):
        raise FieldmarkError('"whole_site" and "section" contradict each other. Leave one of them out.')
    if keys.get("incomplete_stories", ASK) not in (ASK, PUBLISH, LEAVE_OUT):
        raise FieldmarkError(f'"incomplete_stories" must be "{PUBLISH}" or "{LEAVE_OUT}", or not be given.')
    if section.strip() == "/":
        keys["whole_site"] = True
    scope = Scope(section=clean_section(section), **keys)
    if scope.area is not None or scope.rule is not None:
        _check_area_and_rule(scope)
    return scope


def _check_area_and_rule(scope: Scope) -> None:
    """Try both on a small page, since a definition may be from anywhere."""
    # Slow to load, and every command imports this module.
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
    """Give a section's path and query, from its whole address or from the part after the site's name."""
    try:
        address = urlsplit(text.strip())
    except ValueError:
        raise FieldmarkError("A section is given by its address, or by the end of it, such as /sport/.") from None
    path = address.path.lstrip("/")
    if address.query:
        return f"/{path}?{address.query}"
    return f"/{path}" if path else ""


@dataclass(frozen=True, slots=True)
class Retention:
    """What a crawler keeps beside its records, and for how long."""

    # The images, style sheets and fonts of its pages.
    keep_assets: bool = False
    # The retention period of its captures. None for ever.
    keep_days: int | None = None


def parse_retention(given: dict[str, Any]) -> Retention:
    assets = given.get("keep_assets")
    days = given.get("keep_days")
    if assets is not None and not isinstance(assets, bool):
        raise FieldmarkError('"keep_assets" must be true or false, without quotes.')
    if days is not None and not (type(days) is int and 1 <= days <= MOST_DAYS):
        raise FieldmarkError(
            f'"keep_days" is {days!r}, but must be a whole number from 1 to {MOST_DAYS}, or left out to keep for ever.'
        )
    return Retention(bool(assets), days)
