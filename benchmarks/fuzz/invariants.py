"""What must hold of a reader's result, whatever it was given."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import combinations
from typing import Any

from crawlers import Document, Extractor, FieldmarkError, Result
from crawlers.formats import Page
from crawlers.formats.limits import MAX_ADDRESS_LENGTH
from crawlers.training import row_from_data, row_to_data

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_ADDRESS = re.compile(r"(?!javascript:|data:)[a-z][\w+.-]*:", re.IGNORECASE)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


@contextmanager
def no_refusal() -> Iterator[None]:
    """For a step that follows from an input which was accepted."""
    try:
        yield
    except FieldmarkError as error:
        raise AssertionError(f"refused too late: {error}") from error


def check_plain(text: str) -> None:
    assert not _CONTROL.search(text), f"a control character in {text!r}"
    assert not text or all(line and line == " ".join(line.split()) for line in text.split("\n")), f"spaces in {text!r}"


def check_storable(*texts: str | None) -> None:
    for text in filter(None, texts):
        assert not _UNSTORABLE.search(text), f"no database takes {text!r}"


def as_stored(data: Any) -> Any:
    return json.loads(json.dumps(data, ensure_ascii=False, allow_nan=False).encode())


def check_document(document: Document) -> None:
    check_plain(document.title)
    for row in document.rows:
        for name, text in row.parts.items():
            assert name, "a part without a name"
            assert text, f"{name} is empty"
            check_plain(text)
        check_storable(row.link, row.image, row.guid, *row.parts)
        for address in filter(None, (row.link, row.image)):
            assert _ADDRESS.match(address), f"{address!r} is relative, or holds a program"
            assert len(address) <= 2 * MAX_ADDRESS_LENGTH
        assert row.published is None or datetime.fromisoformat(row.published).utcoffset() is not None
        assert row_from_data(as_stored(row_to_data(row))) == row
    if document.page:
        _check_page(document.page)


def _check_page(page: Page) -> None:
    check_storable(page.text)
    assert "\n\n" not in page.text
    for element in page.root.descendants():
        assert 0 <= element.start <= element.end <= len(page.text), f"<{element.tag}> lies outside the text"
        if (parent := element.parent) and element.start < element.end:
            assert parent.start <= element.start <= element.end <= parent.end, f"<{element.tag}> leaves its parent"


def check_value(value: str, type: str) -> None:
    ends = value.split("/") if type not in ("text", "link") else []
    assert len(ends) <= 2
    for end in ends:
        assert end.isascii(), value
        if type in ("number", "price"):
            assert Decimal(end.partition(" ")[0]).is_finite()
        else:
            datetime.fromisoformat(f"2027-01-01T{end}" if type == "time" else end)
    assert type != "date" or ends == sorted(ends), f"{value} runs backwards"


def checked_result(extractor: Extractor, document: Document) -> Result:
    with no_refusal():
        result = extractor.extract(document)
        assert Extractor.from_json(extractor.to_json()).extract(document) == result, "storing changed the extractor"
    numbers = [record.row for record in result.records] + [held.row for held in result.held]
    assert len(set(numbers)) == len(numbers), "a row came out twice"
    assert all(held.reason for held in result.held)
    for record in result.records:
        row = result.rows[record.row]
        assert all(0 <= mark.start < mark.end <= len(row.parts[mark.part]) for mark in record.marks)
        pieces = record.marks
        if extractor.list_path:
            # A whole value of data may serve further fields, as a moment does a date and a time.
            pieces = tuple(mark for mark in pieces if mark.end - mark.start < len(row.parts[mark.part]))
        assert not any(one.overlaps(other) for one, other in combinations(pieces, 2)), "fields overlap"
        for name, value in record.forms.items():
            for item in filter(None, value.split("\n")):
                check_value(item, extractor.all_types[name])
    return result
