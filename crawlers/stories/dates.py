"""A story's day of publication, as its publisher states it. No date is better than a wrong one."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice

from lxml.html import HtmlElement

from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.timestamps import parse_timestamp
from crawlers.stories.datelines import datelines, is_dateline
from crawlers.stories.lines import is_furniture
from crawlers.stories.outline import Outline
from crawlers.values import find_values, parse_column

_ISO_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_NAMED_MONTH = re.compile(
    r"(?<![\d:])\d\d?\.? (?:de )?[^\s\d]{3,},? (?:de )?\d{4}|\d{4}\. \w+ \d\d?|\d{4} ?[年년].{1,4}[月월].{1,4}[日일]"
)
_HAS_YEAR = re.compile(r"\d{4}|\d+([./])\d+\1\d\d")
_CHANGED = re.compile(r"updat|modif", re.IGNORECASE)
_EARLIEST = date(1800, 1, 1)
_DAY = timedelta(days=1)


def date_of(outline: Outline, fetched_at: datetime | None) -> str | None:
    today = (fetched_at or datetime.now(UTC)).date()
    language = outline.declared.language
    in_address = _day(outline.address.day or "", None, today)
    for written in (*outline.declared.dates, *_marked(outline), *outline.declared.page_dates):
        if day := _day(written, language, today):
            # Software often states UTC, whereas the address has the publisher's own day.
            return (in_address if in_address and abs(in_address - day) <= _DAY else day).isoformat()
    for text, is_doubtful in (*islice(datelines(outline), 6), (outline.declared.general_date, True)):
        day = _day(text, language, today)
        if not day or (fetched_at and day > today + _DAY):
            continue
        if in_address and abs(in_address - day) > _DAY:
            break
        if not (is_doubtful and abs(day - today) <= _DAY):
            return day.isoformat()
    return in_address.isoformat() if in_address else None


def _marked(outline: Outline) -> Iterator[str]:
    """The dates that the markup gives between the headline and the text, or as the article's own."""
    if outline.headline is None:
        return
    headline = outline.lines[outline.headline].block
    end = next((place for place in outline.own[:2] if outline.lines[place].size > 60), outline.headline + 3)
    near = {
        line.block for line in outline.lines[outline.headline : min(end, outline.headline + 12)] if is_dateline(line)
    }
    article = next(headline.iterancestors("article"), None)
    scope = headline.getroottree().getroot() if article is None else article
    for element in islice(scope.iter("time", "abbr", "meta", "span"), 3000):
        is_published = element.get("itemprop") == "datePublished" or "published" in element.get("class", "").split()
        if not is_published and (element.tag != "time" or _is_of_change(element)):
            continue
        holders = list(islice(element.iterancestors(), 30))
        if _is_near(near, holders) or (article is not None and _belongs_to(article, holders)):
            yield element.get("datetime") or element.get("content") or element.get("title") or element.text or ""


def _is_near(near: set[HtmlElement], holders: list[HtmlElement]) -> bool:
    return next((each for each in holders if each.tag in BLOCKS), None) in near


def _is_of_change(time: HtmlElement) -> bool:
    before = time.getprevious()
    parent = time.getparent()
    label = (parent.text if parent is not None else "") if before is None else f"{before.text}{before.tail}"
    return bool(_CHANGED.search(f"{time.get('class')} {time.get('itemprop')} {time.text} {(label or '')[-30:]}"))


def _belongs_to(article: HtmlElement, holders: list[HtmlElement]) -> bool:
    """Whether it is in the article's own header or footer, and so neither in its sentences nor in a teaser."""
    inner = holders[: holders.index(article)] if article in holders else holders
    if any(each.tag in ("article", "li") or (each.tag != "footer" and is_furniture(each)) for each in inner):
        return False
    return not inner or inner[-1].tag in ("header", "footer")


def _day(text: str, language: str | None, today: date) -> date | None:
    for written in _readings(text[:200], language, today):
        try:
            day = date.fromisoformat(written or "")
        except ValueError:
            continue
        if _EARLIEST < day < today + 366 * _DAY and day != date(1970, 1, 1):
            return day
    return None


def _readings(text: str, language: str | None, today: date) -> Iterator[str | None]:
    if iso := _ISO_DAY.search(text):
        yield iso[0]
    elif text:
        if text.isdigit():
            yield (parse_timestamp(text) or "")[:10]
        found = [text[start:end] for start, end, kind in find_values(text, language) if kind == "date"]
        for written in (*found[:1], *_NAMED_MONTH.findall(text)[:1]):
            if _HAS_YEAR.search(written):
                # Whoever writes a date with dots puts the day first.
                is_dotted = not language and re.fullmatch(r"[\d. ]+", written)
                yield parse_column([written], "date", "de" if is_dotted else language, today)[0]
