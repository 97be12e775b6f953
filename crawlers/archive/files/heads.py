"""What stands before a record's block. An ARC record's line is given the names that WARC has for its parts."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from crawlers.archive.files.model import Spoilt
from crawlers.archive.files.streams import CUT_OFF, Stream

MAX_HEAD_BYTES = 1 << 18
YEARS = range(1970, 3000)

_WARC_LINE = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_ARC_LINE = re.compile(
    rb"(?>(?P<url>[a-zA-Z][a-zA-Z0-9+.-]{1,20}:\S.*?) (?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]*+:[\da-f:]++|-|0) "
    rb"(?P<date>\S++) )(?P<type>\S*+)(?: \S++)*? (?P<length>\d{1,18})\r?\n"
)
_CONTROL = re.compile("[\x00-\x1f\x7f]")

# By lower-case name.
Fields = dict[str, str]


def starts_record(line: bytes) -> bool:
    return bool(_WARC_LINE.fullmatch(line) or _ARC_LINE.fullmatch(line))


def leads_to_record(line: bytes) -> bool:
    """Also if the rest of a record that was cut short stands before it on the line."""
    return bool(_WARC_LINE.search(line, max(0, len(line) - 12)) or _ARC_LINE.fullmatch(line))


def read_head(first_line: bytes, stream: Stream) -> Fields:
    if arc := _ARC_LINE.fullmatch(first_line):
        return {
            "warc-type": "filedesc" if arc["url"].startswith(b"filedesc:") else "response",
            "warc-target-uri": _text(arc["url"]),
            "warc-date": _text(arc["date"]),
            "content-type": _text(arc["type"]),
            "content-length": _text(arc["length"]),
        }
    lines, size = [], 0
    while (line := stream.line()).strip():
        lines.append(line)
        if (size := size + len(line)) > MAX_HEAD_BYTES or leads_to_record(line):
            raise Spoilt("its header has no end")
    if not line:
        raise Spoilt(CUT_OFF)
    return fields_of(lines)


def fields_of(lines: Iterable[bytes]) -> Fields:
    fields, name = Fields(), ""
    for line in lines:
        if name and line.startswith((b" ", b"\t")):
            fields[name] = f"{fields[name]} {_text(line)}".strip()
        else:
            name, _, value = _text(line).partition(":")
            fields[name := name.strip().lower()] = value.strip()
    return fields


def length_in(head: Fields) -> int:
    if not re.fullmatch("[0-9]{1,18}", length := head.get("content-length", "")):
        raise Spoilt("it states no length")
    return int(length)


def address_in(head: Fields, name: str = "warc-target-uri") -> str:
    # WARC 1.0's grammar has angle brackets, which only some crawlers write.
    address = head.get(name, "")
    return address[1:-1] if address.startswith("<") and address.endswith(">") else address


def moment_of(text: str) -> datetime | None:
    if re.fullmatch("[0-9]{12,17}", text):
        text = f"{text[:8]}T{text[8:14]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) if moment.year in YEARS else None


def _text(data: bytes) -> str:
    return _CONTROL.sub("", data.decode(errors="replace")).strip()
