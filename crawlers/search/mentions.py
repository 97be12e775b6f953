"""The days, months and years that running text names. See docs/documents.md."""

import re
from contextlib import suppress
from datetime import date

_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")


def mentioned_periods(text: str, language: str | None, written_on: date | None) -> set[tuple[date, date]]:
    periods = set()
    for written in _ISO_DAY.findall(text)[:500]:
        with suppress(ValueError):
            periods.add((date.fromisoformat(written),) * 2)
    return periods
