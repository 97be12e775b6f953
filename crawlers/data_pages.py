"""Shows a record's own data as a web page, on which it is marked and read like any other own page."""

from datetime import time, timedelta, tzinfo
from html import escape

from crawlers.data_fields import labels_of
from crawlers.digests import digest
from crawlers.formats import Document
from crawlers.formats.data.records import Flattener, family_of
from crawlers.formats.data.roles import Role, ranked_parts
from crawlers.formats.data.tables import Tables
from crawlers.formats.html.reader import read_page
from crawlers.formats.links import is_web_address
from crawlers.values.exact import exact_moment
from crawlers.values.locales import load_time_zone

_STYLE = "body { font: 16px/1.5 sans-serif; margin: 1rem } h2 { font-size: .8rem; margin: 1rem 0 0; color: #555 }"
# A class with digits would be taken for one that changes from page to page.
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_CLASS_LENGTH = 8


def as_own_page(document: Document, timezone: str) -> Document:
    """Give JSON or XML as a page with a section for each key. Any other document stays as it is."""
    if document.tree is None or isinstance(document.tree, Tables):
        return document
    parts = Flattener().flatten(document.tree).parts
    moments = {part.name for part in ranked_parts([parts]) if part.role is Role.MOMENT}
    zone = load_time_zone(timezone)
    values: dict[str, list[str]] = {}
    for part, text in parts.items():
        name = family_of(part)
        values.setdefault(name, []).append(_in_zone(text, zone) if name in moments else text)
    sections = [_section(name, label, values[name]) for name, label in labels_of(values).items()]
    source = f"<!doctype html><style>{_STYLE}</style><main>{''.join(sections)}</main>"
    return read_page(source, document.url, document.fetched_at)


def _in_zone(text: str, zone: tzinfo) -> str:
    """A page's dates are read as they are written, so a count of seconds or a moment in UTC must be local already."""
    moment = exact_moment(text)
    if moment is None or moment.utcoffset() != timedelta(0):
        return text
    if moment.time() != time():
        moment = moment.astimezone(zone)
    return moment.isoformat(timespec="minutes")


def _section(name: str, label: str, texts: list[str]) -> str:
    """Its class comes from its key, so that its values are found whichever other keys a record has."""
    own_class = digest(name)[:_CLASS_LENGTH].translate(_AS_LETTERS)
    items = "".join(f'<p class="{own_class}">{_as_html(text)}</p>' for text in texts)
    return f'<section class="of-{own_class}"><h2>{escape(label)}</h2>{items}</section>'


def _as_html(text: str) -> str:
    if is_web_address(text):
        return f'<a href="{escape(text)}">{escape(text)}</a>'
    return escape(text).replace("\n", "<br>")
