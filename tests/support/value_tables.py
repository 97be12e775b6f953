"""Columns of values written as text, one a line: `language | text ; text | expected ; expected`.

An expected `?` is a doubt, and `-` neither a value nor a doubt.
"""

from datetime import date

from crawlers.values import Column, read_column

TODAY = date(2031, 3, 12)  # a Wednesday


def lines_of(table: str) -> list[str]:
    return [line.strip() for line in table.strip().splitlines()]


def read(kind: str, language: str | None, texts: str, settled: dict[str, str] | None = None) -> Column:
    cells = texts.split(" ; ")
    return read_column(cells, kind, language=language, todays=[TODAY] * len(cells), settled=settled or {})


def outcome(column: Column) -> str:
    return " ; ".join(value or ("?" if row in column.doubts else "-") for row, value in enumerate(column.values))


def check_line(kind: str, line: str) -> None:
    language, texts, expected = line.split(" | ")
    found = outcome(read(kind, language, texts))
    assert found == expected, f"{line} gives {found}"
