"""The XML export, as static/records.xsd describes it, and the RSS 2.0 export."""

import html
import re
from collections.abc import Iterator, Mapping
from email.utils import format_datetime

from crawlers.exports.records import Export, ExportedRecord, categories_of, description_of, timestamp, title_of
from crawlers.list_fields import split_items
from crawlers.values.links import is_clickable

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_xml(export: Export) -> Iterator[bytes]:
    header = _attributes({name: str(value) for name, value in export.header().items()})
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<records{header}>\n'.encode()
    for record in export.records:
        yield _record_element(record).encode()
    yield b"</records>\n"


def _record_element(record: ExportedRecord) -> str:
    own = {
        "id": record.id,
        "crawler": record.crawler,
        "link": record.link,
        "image": record.image,
        "state": record.state,
        "first-seen": timestamp(record.first_seen),
        "last-seen": timestamp(record.last_seen),
        "updated": timestamp(record.updated),
        **_standing_of(record),
    }
    lines = [f"  <record{_attributes(own)}>\n"]
    for name, type, text, value in record.items():
        described = _attributes({"name": name, "type": type, "value": None if type == "text" else value})
        lines.append(f"    <field{described}>{escape(text)}</field>\n")
    lines += [f"    {element}\n" for element in _merging_elements(record)]
    return "".join(lines) + "  </record>\n"


def _standing_of(record: ExportedRecord) -> dict[str, str | None]:
    return {"status": record.status, "left-because": record.left_because, "merged-into": record.merged_into}


def _merging_elements(record: ExportedRecord, prefix: str = "") -> Iterator[str]:
    for source in record.sources:
        yield f"<{prefix}source{_attributes({'crawler': source.crawler, 'id': source.id, 'link': source.link})}/>"
    for other in record.disagreements:
        described = _attributes({"field": other.field, "crawler": other.crawler, "value": other.value})
        yield f"<{prefix}disagreement{described}>{escape(other.text)}</{prefix}disagreement>"


def legible(text: str) -> str:
    """Drop the characters that XML has no way to write."""
    return _NOT_IN_XML.sub("", text)


def escape(text: str) -> str:
    return legible(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def _attributes(values: dict[str, str | None]) -> str:
    return "".join(f' {name}="{_quoted(value)}"' for name, value in values.items() if value is not None)


def _quoted(value: str) -> str:
    # A parser would turn a bare line break or tab in an attribute into a space.
    return escape(value).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def write_rss(export: Export) -> Iterator[bytes]:
    channel = {
        "title": export.name,
        "link": export.source,
        "description": html.escape(f"The records of {export.name}"),
        "lastBuildDate": format_datetime(export.generated),
        "generator": "Fieldmark",
    }
    if export.cursor is not None:
        channel["fieldmark:cursor"] = str(export.cursor)
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" xmlns:fieldmark="urn:fieldmark:records">\n'
    yield f"<channel>{_elements(channel)}\n".encode()
    for record in export.records:
        yield _rss_item(record).encode()
    yield b"</channel>\n</rss>\n"


def _rss_item(record: ExportedRecord) -> str:
    title = title_of(record)
    if record.left_because:
        title = "No longer listed"
    elif record.state == "withdrawn":
        title = f"Withdrawn: {title}"
    item = {
        "title": title,
        "link": record.web_link,
        # Readers take a description for HTML, so text is escaped once for that and once for XML.
        "description": _description_as_html(record),
        "pubDate": format_datetime(record.first_seen),
        "category": record.crawler,
        "fieldmark:state": record.state,
        **{f"fieldmark:{name}": text for name, text in _standing_of(record).items()},
    }
    merging = "".join(_merging_elements(record, "fieldmark:"))
    categories = "".join(
        f"<category{_attributes({'domain': name})}>{escape(text)}</category>" for name, text in categories_of(record)
    )
    return f'<item><guid isPermaLink="false">{record.id}</guid>{_elements(item)}{categories}{merging}</item>\n'


def _description_as_html(record: ExportedRecord) -> str:
    """The lines of the description, with the addresses of link fields as links."""
    lines = [html.escape(line, quote=False) for line in description_of(record)]
    for number, (name, type, _, value) in enumerate(record.fields()):
        if value and type == "link":
            lines[number] = f"{html.escape(name, quote=False)}: {', '.join(map(_anchor, split_items(value)))}"
    return "<br>".join(lines)


def _anchor(address: str) -> str:
    escaped = html.escape(address)
    if is_clickable(address):
        return f'<a href="{escaped}">{escaped}</a>'
    return escaped


def _elements(texts: Mapping[str, str | None]) -> str:
    return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in texts.items() if text is not None)
