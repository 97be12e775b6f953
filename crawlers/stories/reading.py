from dataclasses import dataclass
from datetime import datetime

from lxml.html import HtmlElement

from crawlers.errors import FieldmarkError
from crawlers.formats.text import plain_line, plain_lines
from crawlers.stories.dates import date_of
from crawlers.stories.headline import title_without_site
from crawlers.stories.outline import Outline, outline_of
from crawlers.stories.parsing import parse_html
from crawlers.stories.rules import is_story
from crawlers.stories.signs import signs_in
from crawlers.stories.text import text_of


@dataclass(frozen=True)
class Story:
    title: str
    date: str | None
    text: str


def story_of(tree: HtmlElement, url: str, fetched_at: datetime | None = None) -> Story:
    """Reads a page that is known to be a story. This is the costly step."""
    return story_in(outline_of(tree, url), tree, fetched_at)


def story_in(outline: Outline, tree: HtmlElement, fetched_at: datetime | None = None) -> Story:
    """Read the story of a page whose outline has been made already."""
    if outline.headline is None:
        title = title_without_site(outline.declared, outline.lines)
    else:
        title = outline.lines[outline.headline].text
    return Story(plain_line(title), date_of(outline, fetched_at), plain_lines(text_of(tree, outline)))


def read_story(data: bytes, url: str, content_type: str | None = None) -> Story | None:
    """The page's story, or None for any other page and for what cannot be read as a page."""
    try:
        tree = parse_html(data, content_type)
    except FieldmarkError:
        return None
    outline = outline_of(tree, url)
    if not is_story(signs_in(outline, tree)):
        return None
    return story_in(outline, tree)
