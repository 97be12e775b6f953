"""Writes WARC 1.1, plain or with each record as a gzip member of its own."""

import io
from collections.abc import Iterable, Iterator
from datetime import UTC
from http.client import responses
from typing import Any

from crawlers.archive.files.model import Archived
from crawlers.version import __version__

REBUILT = (
    "The HTTP headers of these records are rebuilt from the few that Fieldmark keeps, and are not those that the "
    "server sent. Payloads are as received, with transfer and content encodings removed."
)


def write_warc(title: str, captures: Iterable[Archived], is_gzipped: bool) -> Iterator[bytes]:
    from warcio.warcwriter import WARCWriter

    output = io.BytesIO()
    writer = WARCWriter(output, gzip=is_gzipped, warc_version="1.1")

    def written(record: Any) -> bytes:
        output.seek(0)
        output.truncate()
        writer.write_record(record)
        return output.getvalue()

    about = {"software": f"Fieldmark/{__version__}", "format": "WARC File Format 1.1", "isPartOf": _one_line(title)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in (about | {"description": REBUILT}).items()).encode()
    yield written(writer.create_warc_record("", "warcinfo", io.BytesIO(lines), len(lines)))
    for capture in captures:
        yield written(_response(writer, capture))


def _response(writer: Any, capture: Archived) -> Any:
    from warcio.statusandheaders import StatusAndHeaders

    headers = {
        "Content-Type": capture.content_type,
        "Content-Length": str(len(capture.data)),
        "Location": capture.location,
        "ETag": capture.etag,
        "Last-Modified": capture.last_modified,
    }
    status = capture.status or 200
    return writer.create_warc_record(
        _one_line(capture.url),
        "response",
        io.BytesIO(capture.data),
        len(capture.data),
        warc_headers_dict={"WARC-Date": capture.fetched_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")},
        http_headers=StatusAndHeaders(
            f"{status} {responses.get(status, 'Unknown')}",
            [(name, _one_line(value)) for name, value in headers.items() if value],
            protocol="HTTP/1.1",
        ),
    )


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
