"""From CSV, a workbook and a page's script to typed records as they grow, beside pandas, and what is refused.

pip install pandas
python -m benchmarks.tables [MOST_ROWS]

Garbage is collected as in Fieldmark's processes, on both sides.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

import crawlers
from benchmarks.timing import forget_values
from crawlers.formats import UnreadableDocument
from crawlers.formats.data.lists import data_lists
from webapp.processes import collect_garbage_seldom

URL = "https://example.org/shows"
HEADINGS = ("title", "date", "hall", "price")
EXAMPLE = {"marks": {"title": "Evening 0", "date": "2027-01-16", "hall": "Hall 0", "price": "0.5"}}
TYPES = {"date": "date", "price": "number"}

Show = tuple[str, date, str, float]


def main() -> None:
    import pandas  # Not among the project's own dependencies.

    most_rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    formats: dict[str, tuple[Callable[[list[Show]], bytes], Any]] = {
        "CSV": (_as_csv, pandas.read_csv),
        "xlsx": (_as_workbook, partial(pandas.read_excel, engine="openpyxl")),
        "script": (_as_script, None),
    }
    collect_garbage_seldom()
    for name, (write, read_frame) in formats.items():
        extractor = crawlers.learn(crawlers.read(write(_shows(20)), URL), [EXAMPLE], TYPES)
        for count in (most_rows // 100, most_rows // 10, most_rows):
            data = write(_shows(count))
            rows = _seconds(partial(_rows, data))
            records = _seconds(partial(_check_records, extractor, data, count))
            line = f"{name:7}{count:8,} rows: {rows:5.2f} s to rows, {records:5.2f} s to records"
            if read_frame:
                line += f"; pandas {_seconds(partial(_with_pandas, read_frame, data)):5.2f} s"
            print(line)
    for name, data in _refused().items():
        print(f"{name:34}{len(data) / 1000:7,.0f} kB refused in {_seconds(partial(_refuse, data)):.2f} s")


def _seconds(job: Callable[[], object]) -> float:
    """Give the processor time, with that of the process which opens a workbook."""
    forget_values()
    before = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - before


def _shows(count: int) -> list[Show]:
    first = date(2027, 1, 16)
    return [(f"Evening {n}", first + timedelta(days=n // 24), f"Hall {n % 5}", n % 40 + 0.5) for n in range(count)]


def _as_csv(shows: list[Show]) -> bytes:
    return "\n".join(",".join(map(str, row)) for row in (HEADINGS, *shows)).encode()


def _as_workbook(shows: list[Show], last_cell: str = "") -> bytes:
    file = BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate((HEADINGS, *shows)):
            sheet.write_row(number, 0, row)
        if last_cell:
            sheet.write(last_cell, "x")
    return file.getvalue()


def _as_script(shows: list[Show]) -> bytes:
    records = [dict(zip(HEADINGS, show, strict=True)) for show in shows]
    return f"<html><script>window.shows = {json.dumps(records, default=str)};</script>".encode()


def _rows(data: bytes) -> list[crawlers.Row]:
    document = crawlers.read(data, URL)
    return document.rows or data_lists(document)[0].rows


def _check_records(extractor: crawlers.Extractor, data: bytes, count: int) -> None:
    if len(extractor.extract(crawlers.read(data, URL)).records) != count:
        sys.exit("Rows were lost.")


def _with_pandas(read_frame: Any, data: bytes) -> object:
    return read_frame(BytesIO(data), parse_dates=["date"]).to_dict("records")


def _refused() -> dict[str, bytes]:
    bomb = BytesIO(_as_workbook([]))
    with ZipFile(bomb, "a", ZIP_DEFLATED) as package, package.open("xl/worksheets/sheet2.xml", "w") as part:
        for _ in range(400):
            part.write(b" " * 1_000_000)
    return {
        "1,000,000 rows of CSV": b"a,b\n" + b"1,2\n" * 1_000_000,
        "100,000 columns of CSV": (b"a," * 100_000 + b"\n") * 3,
        "a workbook that unpacks to 400 MB": bomb.getvalue(),
        "a sheet of 17,000,000,000 cells": _as_workbook([], "XFD1048576"),
        "a sheet of 90,000,000 cells": _as_workbook([], "CL1000000"),
    }


def _refuse(data: bytes) -> None:
    with suppress(UnreadableDocument):
        crawlers.read(data, URL)
        sys.exit("It was not refused.")


if __name__ == "__main__":
    main()
