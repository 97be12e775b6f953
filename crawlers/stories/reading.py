"""Reads a story's title, date, author and text."""

from dataclasses import dataclass
from datetime import datetime

from lxml.html import HtmlElement

from crawlers.errors import FieldmarkError
from crawlers.formats.text import plain_line
from crawlers.stories.authors import author_of
from crawlers.stories.dates import date_of
from crawlers.stories.lines import parse_html
from crawlers.stories.outline import Outline, outline_of, title_without_site
from crawlers.stories.signs import is_story, signs_in
from crawlers.stories.text import text_of


@dataclass(frozen=True)
class Story:
    """A story's title, its day of publication as YYYY-MM-DD, and its paragraphs one to a line."""

    title: str
    date: str | None
    text: str
    author: str | None = None
    # Its date was counted back from the fetch, as for "2 hours ago". A later fetch must not move such a date.
    has_relative_date: bool = False
    # Why the text may be missing, cut short or not the story's. Such a story waits for a person.
    doubt: str = ""


def story_of(tree: HtmlElement, url: str, fetched_at: datetime | None = None, timezone: str | None = None) -> Story:
    """Read a page that is known to be a story. This is the costly step."""
    return story_in(outline_of(tree, url), tree, fetched_at, timezone)


def story_in(
    outline: Outline, tree: HtmlElement, fetched_at: datetime | None = None, timezone: str | None = None
) -> Story:
    """Read the story of a page whose outline has been made already."""
    if outline.headline is None:
        title = title_without_site(outline.declared, outline.lines)
    else:
        title = outline.lines[outline.headline].text
    day = date_of(outline, fetched_at, timezone)
    author = author_of(outline)
    text, doubt = text_of(tree, outline, title)
    return Story(plain_line(title), day.date, text, author, day.is_relative, doubt)


def read_story(
    data: bytes,
    url: str,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    timezone: str | None = None,
) -> Story | None:
    """Return the page's story, or None for any other page and for what cannot be read as a page.

    "2 hours ago" counts from `fetched_at`, or else from now. `timezone` is the paper's, in case its page shows none.
    """
    try:
        tree = parse_html(data, content_type)
    except FieldmarkError:
        return None
    outline = outline_of(tree, url)
    if not is_story(signs_in(outline, tree)):
        return None
    return story_in(outline, tree, fetched_at, timezone)
