"""The reader of a toy format: the line "#shows", and then "address title" for each show."""

from crawlers.formats.document import Document, Row
from crawlers.formats.limits import check_row_count
from crawlers.formats.links import resolve_url
from crawlers.formats.raw import RawDocument
from crawlers.formats.text import plain_lines


def read_shows(raw: RawDocument) -> Document | None:
    if not raw.text.startswith("#shows"):
        return None
    lines = plain_lines(raw.text).splitlines()[1:]
    check_row_count(len(lines))
    rows = []
    for line in lines:
        address, _, title = line.partition(" ")
        rows.append(Row({"title": title}, link=resolve_url(address, raw.url)))
    return Document(rows, raw.url, raw.fetched_at)
