"""A story's day of publication, as its markup or a dateline states it. No date is better than a wrong one."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.timestamps import parse_timestamp
from crawlers.stories.lines import TextLine, is_boilerplate
from crawlers.stories.outline import Outline, is_menu
from crawlers.values import find_values, parse_column

_ISO_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_NAMED_MONTH = re.compile(
    r"(?<![\d:])\d\d?\.? (?:de )?[^\s\d]{3,},? (?:de )?\d{4}|\d{4}\. \w+ \d\d?|\d{4} ?[年년].{1,4}[月월].{1,4}[日일]"
)
_HAS_YEAR = re.compile(r"\d{4}|\d+([./])\d+\1\d\d")
_CHANGED = re.compile(r"updat|modif", re.IGNORECASE)
_EARLIEST = date(1800, 1, 1)
_DAY = timedelta(days=1)

_DATE_LIKE = re.compile(
    r"(?<!\d)\d\d?(?!\d)\D{1,24}\d{4}(?!\d)|\d{4}\D{1,3}\d\d?\D|\d{4}\. \w+ \d|\d\d?([./])\d\d?\1\d\d"
)
_OTHER_DATE = re.compile(
    r"©|\b(?:copyright|updated?|modified|edited|revised|today|when|deadline|printed|aktualisiert|mis à jour|"
    r"actualizad[oa]|atualizad[oa]|aggiornato|bijgewerkt|обновлено|heute|aujourd|hoy)\b|更新",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(
    r"\b(?:posted|published|filed|veröffentlicht|publié|publicad[oa]|pubblicato|gepubliceerd|опубликовано)\b",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\b(?:[ck]omment\w*|comentario\w*|repl(?:y|ies)|responses?|says|said|wrote)\b", re.IGNORECASE)
_DATE_OPENING_PARAGRAPH = re.compile(r"[^.!?]{0,30}?\d.{4,22}?\d\)?(?: \(\w{2,12}\))?(?= ?[—–] | ?— ?| --? )")
_LONGEST_DATELINE = 140
_LINES_UNDER_HEADLINE = 12


class PublicationDay(NamedTuple):
    date: str | None
    # It was counted back from the fetch, by words such as "2 hours ago".
    is_relative: bool = False


def date_of(outline: Outline, fetched_at: datetime | None, timezone: str | None = None) -> PublicationDay:
    return PublicationDay(_date_of(outline, fetched_at))


def _date_of(outline: Outline, fetched_at: datetime | None) -> str | None:
    """Return the day that the markup states, or else a dateline, or else the address."""
    today = (fetched_at or datetime.now(UTC)).date()
    language = outline.declared.language
    in_address = _parse_day(outline.address.day or "", None, today)
    for written in (*outline.declared.dates, *_dates_in_markup(outline), *outline.declared.page_dates):
        day = _parse_day(written, language, today)
        if not day:
            continue
        # Software often states UTC, whereas the address has the publisher's own day.
        if in_address and abs(in_address - day) <= _DAY:
            return in_address.isoformat()
        return day.isoformat()
    for text, is_doubtful in (*islice(datelines(outline), 6), (outline.declared.general_date, True)):
        day = _parse_day(text, language, today)
        if not day or (fetched_at and day > today + _DAY):
            continue
        if in_address and abs(in_address - day) > _DAY:
            break
        may_be_day_of_visit = is_doubtful and abs(day - today) <= _DAY
        if not may_be_day_of_visit:
            return day.isoformat()
    if in_address:
        return in_address.isoformat()
    return None


def _dates_in_markup(outline: Outline) -> Iterator[str]:
    """Yield the dates that the markup gives between the headline and the text, or as the article's own."""
    if outline.headline is None:
        return
    headline = outline.lines[outline.headline].block
    end = next((place for place in outline.own[:2] if outline.lines[place].size > 60), outline.headline + 3)
    near = {
        line.block for line in outline.lines[outline.headline : min(end, outline.headline + 12)] if _is_dateline(line)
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
    """Tell whether a <time> is named or labelled as that of an update."""
    before = time.getprevious()
    parent = time.getparent()
    label = ""
    if before is not None:
        label = f"{before.text}{before.tail}"
    elif parent is not None:
        label = parent.text or ""
    return bool(_CHANGED.search(f"{time.get('class')} {time.get('itemprop')} {time.text} {label[-30:]}"))


def _belongs_to(article: HtmlElement, holders: list[HtmlElement]) -> bool:
    """Tell whether an element is in the article's own header or footer, so neither in its text nor in a teaser."""
    inner = holders[: holders.index(article)] if article in holders else holders
    if any(each.tag in ("article", "li") or (each.tag != "footer" and is_boilerplate(each)) for each in inner):
        return False
    return not inner or inner[-1].tag in ("header", "footer")


def _parse_day(text: str, language: str | None, today: date) -> date | None:
    for written in _possible_days(text[:200], language, today):
        try:
            day = date.fromisoformat(written or "")
        except ValueError:
            continue
        if _EARLIEST < day < today + 366 * _DAY and day != date(1970, 1, 1):
            return day
    return None


def _possible_days(text: str, language: str | None, today: date) -> Iterator[str | None]:
    """Yield the days that a text may state, as YYYY-MM-DD, the likeliest first."""
    if not text:
        return
    iso = _ISO_DAY.search(text)
    if iso:
        yield iso[0]
        return
    if text.isdigit():
        yield (parse_timestamp(text) or "")[:10]
    found = [text[start:end] for start, end, kind in find_values(text, language) if kind == "date"]
    for written in (*found[:1], *_NAMED_MONTH.findall(text)[:1]):
        if _HAS_YEAR.search(written):
            # Whoever writes a date with dots puts the day first.
            is_dotted = not language and re.fullmatch(r"[\d. ]+", written)
            yield parse_column([written], "date", "de" if is_dotted else language, today)[0]


def datelines(outline: Outline) -> Iterator[tuple[str, bool]]:
    """Yield the lines in which a story may state its own date, the likeliest first.

    Each comes with whether it could also be a masthead's or a footer's date of the day.
    """
    for line, is_doubtful in _candidates(outline):
        text = _without_other_date(line)
        if _DATE_LIKE.search(text + " "):
            yield text, is_doubtful and not _PUBLISHED.search(text)


def _without_other_date(text: str) -> str:
    """Cut off what is said of an update, a copyright or the like."""
    other = _OTHER_DATE.search(text)
    if not other:
        return text
    published = _PUBLISHED.search(text, other.end())
    if published:
        return text[published.start() :]
    return text[: other.start()]


def _candidates(outline: Outline) -> Iterator[tuple[str, bool]]:
    lines = outline.lines
    paragraphs = [place for place in outline.own if not _is_dateline(lines[place])]
    if outline.headline is not None:
        top = outline.headline
    elif paragraphs:
        top = paragraphs[0] - 3
    else:
        return
    for text in _under_headline(outline, top, paragraphs):
        yield text, outline.headline is None
    for place in paragraphs[:2]:
        opening = _DATE_OPENING_PARAGRAPH.match(lines[place].text)
        if opening:
            yield opening[0], False
    if outline.headline is not None:
        yield from _above_headline(lines, outline.headline)
    if paragraphs:
        yield from _below_text(lines, paragraphs)


def _under_headline(outline: Outline, headline: int, paragraphs: list[int]) -> Iterator[str]:
    """Yield the short lines between the headline, or the place where it would be, and the text."""
    lines = outline.lines
    first_paragraph = min(paragraphs, default=len(lines))
    # The first paragraph may be a summary above the byline.
    text_start = max(paragraphs[:2], default=len(lines))
    end = min(text_start, headline + _LINES_UNDER_HEADLINE)
    start = max(headline + 1, 0)
    for place in range(max(headline, 0), min(first_paragraph, end)):
        # A date above the site's menu is the masthead's.
        if is_menu(lines[place], outline.url) and sum(len(line.links) for line in lines[place : place + 2]) > 1:
            start = max(start, place)
    for place in range(start, end):
        line = lines[place]
        is_teaser = line.is_link and line.size > 40 and line.stands_out
        if is_teaser:
            return
        if _is_dateline(line) and (place < first_paragraph or line.size < 30 or _PUBLISHED.search(line.text)):
            yield line.text


def _is_dateline(line: TextLine) -> bool:
    """Tell whether a line is neither a sentence that mentions a day, nor a teaser's link with its date."""
    if line.size > _LONGEST_DATELINE or any(len(words) > 32 for _, words in line.links):
        return False
    if line.is_prose or line.is_heading:
        return bool(_PUBLISHED.match(line.text) or line.text.startswith("By ") or line.size < 32)
    return True


def _above_headline(lines: list[TextLine], headline: int) -> Iterator[tuple[str, bool]]:
    """Yield the lines that open the element that holds the headline, if the masthead lies outside that."""
    if headline and _is_dateline(lines[headline - 1]) and _PUBLISHED.match(lines[headline - 1].text):
        yield lines[headline - 1].text, False
    holders = [each for each in lines[headline].block.iterancestors() if each.tag not in ("body", "html")][:2]
    for holder in holders:
        inside = [
            holder is line.block or holder in line.block.iterancestors()
            for line in lines[max(headline - 3, 0) : headline]
        ]
        is_article = holder.tag == "article"
        if all(inside) and not is_article:
            return
        for line, is_inside in zip(reversed(lines[:headline]), reversed(inside), strict=False):
            if is_inside and _is_dateline(line) and len(line.links) < 2:
                yield line.text, not is_article


def _below_text(lines: list[TextLine], own: list[int]) -> Iterator[tuple[str, bool]]:
    """Yield the lines that end the first unbroken stretch of prose, up to the comments or the next heading."""
    last = own[0]
    while last + 1 < len(lines) and lines[last + 1].is_prose and not _is_dateline(lines[last + 1]):
        last += 1
    block = lines[last].block
    holder = block.getparent() if block.tag == "p" else block
    for line in lines[last + 1 : last + 3]:
        is_labelled = bool(_PUBLISHED.match(line.text))
        if line.stands_out or not _is_dateline(line) or (_COMMENT.search(line.text) and not is_labelled):
            return
        is_inside = holder is line.block or (line.block.tag == "p" and holder is line.block.getparent())
        if is_labelled or (is_inside and not line.links and last == own[-1]):
            yield line.text, True
