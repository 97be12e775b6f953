"""The reader of JSON Feed 1 and 1.1."""

import json
import re
from typing import Any

from crawlers.formats.attributes import RowMarkup
from crawlers.formats.document import Document, Row, UnreadableDocument, cut_off, damaged, past_limit
from crawlers.formats.limits import (
    MAX_NESTING,
    MAX_NODES,
    MAX_PARTS,
    check_row_count,
    has_too_many_values,
    too_deep,
    too_many_parts,
)
from crawlers.formats.links import first_picture, is_web_address, resolve_url
from crawlers.formats.parts import OtherTexts, add_other_parts, listed, main_parts, nested_name, with_commas
from crawlers.formats.raw import RawDocument, Signature, find_signature
from crawlers.formats.text import drop_controls, html_to_text, plain_line, plain_lines, to_plain_text
from crawlers.formats.timestamps import parse_timestamp

JsonObject = dict[str, Any]

# Numbers stay as written, and a raw line break inside a string is let through.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
# Without one of these it is other data, which need not be parsed twice.
_SIGNS = ("jsonfeed.org", '"content_html"', '"content_text"')
UNFINISHED_VALUE = re.compile(r"\\?[\w.+-]*+\s*+")


def read_json_feed(raw: RawDocument) -> Document | None:
    if raw.signature is not Signature.JSON or not any(sign in raw.text for sign in _SIGNS):
        return None
    feed = _parse(raw.text)
    if not _is_feed(feed):
        return None
    items = feed["items"]
    check_row_count(len(items))
    if not all(isinstance(item, dict) for item in items):
        raise UnreadableDocument("The feed is damaged, as its list of items holds other things: tell the site's owner.")
    return Document(
        rows=[_read_item(item, raw.url) for item in items],
        url=raw.url,
        fetched_at=raw.fetched_at,
        title=to_plain_text(_take(feed, "title")),
        language=plain_line(_take(feed, "language")) or None,
    )


def _parse(text: str) -> JsonObject:
    """Parse the object at the text's start. It is empty for a text that is neither JSON nor meant as a feed."""
    signature, start = find_signature(text)
    if signature is not Signature.JSON:
        return {}
    if has_too_many_values(text):
        raise past_limit(f"more than {MAX_NODES:,} values")
    try:
        feed, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or UNFINISHED_VALUE.fullmatch(text, error.pos):
            raise cut_off() from None
        if "jsonfeed.org" in text:
            raise damaged(error.lineno) from None
        return {}
    if text.find('"id"', end) >= 0 and "items" in feed:
        raise damaged(text.count("\n", 0, end) + 1)  # What follows the end is more rows, not junk.
    return dict(feed)


def _is_feed(feed: JsonObject) -> bool:
    if not isinstance(feed.get("items"), list):
        return False
    return "jsonfeed.org" in str(feed.get("version")) or any(
        isinstance(item, dict) and ("content_html" in item or "content_text" in item) for item in feed["items"]
    )


def _read_item(item: JsonObject, base: str) -> Row:
    """Take the known keys out of `item`. What is left makes the other parts."""
    markup = _take(item, "content_html")
    text = _take(item, "content_text")
    tags = _names(item.pop("tags", None))
    parts = main_parts(
        to_plain_text(_take(item, "title")),
        to_plain_text(_take(item, "summary")),
        html_to_text(markup) or plain_lines(text),
        listed(tags),
        listed(_names([item.pop("authors", None), item.pop("author", None)])),
        plain_line(_take(item, "date_published") or _take(item, "date_modified")),
    )
    guid = drop_controls(_take(item, "id")).strip()
    link = resolve_url(_take(item, "url"), base) or resolve_url(_take(item, "external_url"), base)
    if not link and is_web_address(guid):
        link = resolve_url(guid, base)
    image = resolve_url(_take(item, "image"), base) or resolve_url(_take(item, "banner_image"), base)
    others: OtherTexts = {}
    _collect_texts(item, "", 1, others)
    add_other_parts(parts, others)
    return Row(
        parts,
        link=link,
        published=parse_timestamp(parts.get("published", "")),
        guid=guid or None,
        image=image or first_picture(markup, base),
        unbroken=with_commas(tags),
        markup=RowMarkup(base, (markup,)),
    )


def _take(source: JsonObject, key: str) -> str:
    """Take out a text. A value of another type stays, to become a part of its own."""
    if isinstance(source.get(key), str):
        return str(source.pop(key))
    return ""


def _names(value: object) -> list[str]:
    """List tags or authors, which come singly or in lists, as texts or as objects with a name."""
    names = []
    waiting = [value]
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, list):
            waiting += reversed(entry)
        elif isinstance(entry, dict):
            waiting.append(entry.get("name") or entry.get("url"))
        elif isinstance(entry, str):
            names.append(to_plain_text(entry))
    return names


def _collect_texts(value: object, name: str, depth: int, others: OtherTexts) -> None:
    if depth > MAX_NESTING:
        raise too_deep()
    if len(others) > MAX_PARTS:
        raise too_many_parts()
    if isinstance(value, dict):
        for key, inner in value.items():
            _collect_texts(inner, nested_name(name, plain_line(key) or "_"), depth + 1, others)
    elif isinstance(value, list):
        for inner in value:
            _collect_texts(inner, name, depth + 1, others)
    elif isinstance(value, str):
        others.setdefault(name, []).append(to_plain_text(value))
    elif value is not None:
        others.setdefault(name, []).append(json.dumps(value))
