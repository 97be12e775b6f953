"""The tags of records and Review: pictures, rows as their source has them, and what waits for a person."""

import re
from dataclasses import replace

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from crawlers import Row
from crawlers.addresses import archive_key
from crawlers.data_fields import labelled_rows
from crawlers.exports.records import ExportedRecord, local_words
from crawlers.formats.links import is_web_address
from crawlers.list_fields import join_items, split_items
from crawlers.values.comparing import MOMENTS
from webapp.models import Crawler, Draft
from webapp.services.captures.holdings import Holdings
from webapp.services.collections import comparing
from webapp.services.marking import assets, drafts
from webapp.services.review import inbox
from webapp.templatetags.fieldmark import icon

register = template.Library()

SHOWN_PARTS = 8
SHOWN_CHARACTERS = 300

_PICTURE_FILE = re.compile(r"\.(avif|gif|jpe?g|png|svg|webp)$", re.IGNORECASE)

register.simple_tag(inbox.count_waiting, name="count_in_review")
register.filter("described", comparing.describe)


@register.simple_tag
def unsaved_marks(crawler: Crawler) -> Draft | None:
    return drafts.list_unsaved().filter(crawler=crawler).first()


@register.simple_tag
def picture(address: str | None, crawler: Crawler | None, capture_id: int | None = None) -> str:
    """Draw a source's picture, which Fieldmark fetches in the browser's place. It needs static/pictures.js."""
    if not (address and is_web_address(address)):
        return ""
    served_at = assets.picture_address(address, crawler)
    # The copy that was kept outlasts the source's own.
    if crawler and crawler.keep_assets and capture_id and Holdings().has(address):
        served_at = reverse("archived-media", args=[capture_id, archive_key(address)])
    return format_html('<span class="picture">{}<img src="{}" alt="" loading="lazy"></span>', icon("image"), served_at)


@register.filter
def in_one_style(record: ExportedRecord) -> ExportedRecord:
    """Write a collected record's dates and times alike for all sources, and keep only the links of its normal forms."""
    texts = dict(record.text)
    links = {}
    for name, form in record.values.items():
        if record.types[name] == "link":
            links[name] = form
        elif record.types[name] in MOMENTS:
            texts[name] = join_items(map(local_words, split_items(form)))
    return replace(record, text=texts, values=links)


@register.filter
def is_picture(address: str) -> bool:
    return _PICTURE_FILE.search(address.partition("#")[0].partition("?")[0]) is not None


@register.filter
def entry_parts(row: Row) -> list[tuple[str, str]]:
    """Give the parts of a feed's row as a reader shows them, where the content stands only in place of a summary."""
    parts = {part: _shortened(text) for part, text in row.parts.items()}
    if "summary" in parts:
        parts.pop("content", None)
    return list(parts.items())[:SHOWN_PARTS]


@register.filter
def labelled_values(row: Row, crawler: Crawler) -> list[tuple[str, str]]:
    """Give the values of a row of data under their labels, the useful ones first."""
    [(useful, others)] = labelled_rows([row], crawler.language or None)
    return [(label, _shortened(text)) for label, text in (useful or others)[:SHOWN_PARTS]]


def _shortened(text: str) -> str:
    return Truncator(text).chars(SHOWN_CHARACTERS)
