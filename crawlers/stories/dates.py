"""A story's day of publication, as its markup or a dateline states it. No date is better than a wrong one.

The day is that of the paper's own calendar, whichever zone its software writes.
"""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.timestamps import offset_zone, parse_timestamp
from crawlers.stories.lines import TextLine, is_boilerplate
from crawlers.stories.metadata import text_of_value
from crawlers.stories.outline import Outline, is_menu
from crawlers.values import find_values, parse_column
from crawlers.values.ages import DAYS_IN_UNITS, FoundAge, find_age
from crawlers.values.locales import load_time_zone

_ISO_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_NAMED_MONTH = re.compile(
    r"(?<![\d:])\d\d?\.? (?:de )?[^\s\d]{3,},? (?:de )?\d{4}|\d{4}\. \w+ \d\d?|\d{4} ?[年년].{1,4}[月월].{1,4}[日일]"
)
_HAS_YEAR = re.compile(r"\d{4}|\d+([./])\d+\1\d\d")
_CHANGED = re.compile(r"updat|modif", re.IGNORECASE)
_EARLIEST = date(1800, 1, 1)
_DAY = timedelta(days=1)

_IN_UTC = re.compile(r"\b(?:UTC|GMT)\b(?! ?[+-])|\dZ\b|\+00:?00\b")
_OFFSET = re.compile(r"\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?([+-]\d\d:?\d\d)\Z")
_CLOCK = re.compile(r"\d[:h]\d\d")
_NAMED_ZONE = re.compile(r"\d:\d\d.{0,12}[A-Z]{1,4}T\b")
_FURTHEST_WEST = timedelta(hours=-11)
_FURTHEST_EAST = timedelta(hours=13)
# One language that puts the day first, and one that puts the month first.
_ORDERS = ("en-GB", "en-US")
_MOST_TIMES = 50

_DATE_LIKE = re.compile(
    r"(?<!\d)\d\d?(?!\d)\D{1,24}\d{4}(?!\d)|\d{4}\D{1,3}\d\d?\D|\d{4}\. \w+ \d|\d\d?([./])\d\d?\1\d\d"
)
_OTHER_DATE = re.compile(
    r"©|\b(?:copyright|updated?|modified|edited|revised|when|deadline|printed|aktualisiert|mis à jour|"
    r"actualizad[oa]|atualizad[oa]|aggiornato|bijgewerkt|обновлено)\b|更新",
    re.IGNORECASE,
)
_TODAYS_DATE = re.compile(r"\b(?:today|heute|aujourd|hoy)\b", re.IGNORECASE)
_PUBLISHED = re.compile(
    r"\b(?:posted|published|filed|veröffentlicht|publié|publicad[oa]|pubblicato|gepubliceerd|опубликовано)\b",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?i:by|von|par|por|door|di|av) [^\W\da-z]")
_COMMENT = re.compile(r"\b(?:[ck]omment\w*|comentario\w*|repl(?:y|ies)|responses?|says|said|wrote)\b", re.IGNORECASE)
_DATE_OPENING_PARAGRAPH = re.compile(r"[^.!?]{0,30}?\d.{4,22}?\d\)?(?: \(\w{2,12}\))?(?= ?[—–] | ?— ?| --? )")
_SEPARATORS = "-|·•–—/,:()"
_BEFORE_DAY_NAME = re.compile(rf"(?:^|[{_SEPARATORS}]|{_PUBLISHED.pattern})\s*\Z", re.IGNORECASE)
# The end, a separator, a time of day after at most two short words, or the author.
_AFTER_AGE = re.compile(
    rf"\s*(?:\.?\s*\Z|[{_SEPARATORS}]|(?:\w{{1,3}}\.? ){{0,2}}\d|(?:by|in|von|par|por|door|di|av) )", re.IGNORECASE
)
_MOST_DAYS_AGO = 366
_MOST_DATELINES = 6
_LONGEST_DATELINE = 140
_LINES_UNDER_HEADLINE = 12


class PublicationDay(NamedTuple):
    date: str | None
    # It was counted back from the fetch, by words such as "2 hours ago".
    is_relative: bool = False


def date_of(outline: Outline, fetched_at: datetime | None, timezone: str | None = None) -> PublicationDay:
    """Return the paper's own day: as the markup states it, or else a dateline, or else the address.

    `timezone` is taken for the paper's if the page shows none.
    """
    now = (fetched_at or datetime.now(UTC)).astimezone(UTC)
    today = now.date()
    usual_zone = load_time_zone(timezone or "UTC")
    language = outline.declared.language
    in_address = _parse_day(outline.address.day or "", None, today)
    for written in (*outline.declared.dates, *_dates_in_markup(outline), *outline.declared.page_dates):
        day = _parse_day(written, language, today)
        if day:
            return PublicationDay(_own_day(outline, written, day, in_address, usual_zone).isoformat())
    for text, is_doubtful in (*islice(datelines(outline), _MOST_DATELINES), (outline.declared.general_date, True)):
        day = _parse_day(text, language, today)
        age = None if day else _age_in(text, language)
        if age and not in_address and not (is_doubtful and age.is_day_name):
            return _counted_back(age, now, _zone_of(outline, usual_zone))
        if not day or (fetched_at and day > today + _DAY):
            continue
        if in_address and abs(in_address - day) > _DAY:
            break
        may_be_day_of_visit = is_doubtful and abs(day - today) <= _DAY
        if may_be_day_of_visit:
            continue
        if _IN_UTC.search(text):
            day = _own_day(outline, text, day, in_address, usual_zone)
        return PublicationDay(day.isoformat())
    if in_address:
        return PublicationDay(in_address.isoformat())
    age = _age_of_update(outline)
    if age:
        return _counted_back(age, now, _zone_of(outline, usual_zone))
    return PublicationDay(None)


# The paper's own day


def _own_day(outline: Outline, written: str, day: date, in_address: date | None, usual_zone: tzinfo) -> date:
    """Correct a day that software wrote, often in UTC, to the one that it was where the paper is."""
    moment = _parse_moment(written, outline.declared.language)
    is_in_utc = moment is not None and moment.utcoffset() == timedelta()
    possible = {day - _DAY, day, day + _DAY}
    if moment and is_in_utc:
        possible = {day, (moment + _FURTHEST_WEST).date(), (moment + _FURTHEST_EAST).date()}
    has_own_offset = moment is not None and bool(moment.utcoffset())
    if not has_own_offset:
        shown = next(_shown_days(outline, day), None)
        if shown and shown in possible:
            return shown
    if in_address and abs(in_address - day) <= _DAY:
        return in_address
    if moment and is_in_utc:
        return moment.astimezone(_zone_of(outline, usual_zone)).date()
    return day


def _shown_days(outline: Outline, near: date) -> Iterator[date]:
    """Yield the days that the byline shows in the paper's own time. They may lack their year."""
    language = outline.declared.language
    # A date that opens the text is that of the event or of the wire.
    for line, is_doubtful in islice(_candidates(outline, with_openings=False), _LINES_UNDER_HEADLINE):
        text = _without_other_date(line)
        # Without a time of day or a word such as "Posted", a date beside the story may be the masthead's.
        may_be_masthead = is_doubtful and not (_PUBLISHED.search(text) or _CLOCK.search(text))
        if may_be_masthead or _IN_UTC.search(text) or not re.search(r"\d", text):
            continue
        for start, end, kind in find_values(text, language, with_prices=False):
            if kind != "date":
                continue
            # The stated day settles the year, and the order in 01/02/2027.
            forms = [parse_column([text[start:end]], "date", each, near - _DAY)[0] for each in (language, *_ORDERS)]
            days = [date.fromisoformat(form[:10]) for form in forms if form]
            yield from sorted(days, key=lambda day: abs(day - near))[:1]


def _parse_moment(written: str, language: str | None) -> datetime | None:
    """Return None if it has no time of day. Midnight is how software writes that."""
    [form] = parse_column([written[:200]], "datetime", language)
    if not form or "/" in form:
        return None
    moment = datetime.fromisoformat(form)
    if moment.time() == time():
        return None
    return moment


def _zone_of(outline: Outline, usual_zone: tzinfo) -> tzinfo:
    """Return the first offset from UTC that the page gives with a time, or else the given zone."""
    for written in _written_times(outline):
        offset = _OFFSET.search(written)
        zone = offset and offset_zone(offset[1])
        if zone and zone.utcoffset(None):
            return zone
    return usual_zone


def _written_times(outline: Outline) -> Iterator[str]:
    """Yield what may be a time with an offset, those that are nearest to the story first."""
    declared = outline.declared
    yield from declared.dates
    yield from _dates_in_markup(outline)
    for line, _ in islice(_candidates(outline), _LINES_UNDER_HEADLINE):
        if _NAMED_ZONE.search(line):
            times = [line[start:end] for start, end, kind in find_values(line, declared.language) if kind == "time"]
            yield from filter(None, parse_column(times, "time", declared.language))
    yield from (text_of_value(node.get(key)) for node in declared.nodes for key in ("dateModified", "datePublished"))
    yield from declared.meta.values()
    if outline.lines:
        elements = outline.lines[0].block.getroottree().iter("time")
        yield from (element.get("datetime", "") for element in islice(elements, _MOST_TIMES))


# Words such as "2 hours ago"


def _age_in(text: str, language: str | None) -> FoundAge | None:
    """Find the words that say how old a story is, unless they are part of a phrase, as in "Yesterday's vote"."""
    age = find_age(text, language)
    if age is None or age.days < 0 or not _AFTER_AGE.match(text, age.end):
        return None
    before = text[: age.start]
    if age.is_day_name and not _BEFORE_DAY_NAME.search(before):
        # "Today" is in the name of many a paper.
        is_in_byline = age.days > 0 and (_PUBLISHED.match(before) or _BYLINE.match(before))
        if not is_in_byline:
            return None
    return age


def _age_of_update(outline: Outline) -> FoundAge | None:
    """Find "Updated 2 hours ago", all that some papers say of today's stories. An older update tells nothing."""
    for line, is_doubtful in islice(_candidates(outline, with_openings=False), _MOST_DATELINES):
        if is_doubtful or not _OTHER_DATE.search(line):
            continue
        age = _age_in(line, outline.declared.language)
        if age and age.unit < 1 and age.days < 1:
            return age
    return None


def _counted_back(age: FoundAge, now: datetime, zone: tzinfo) -> PublicationDay:
    # "3 weeks ago" is right to within days, but "3 months ago" is not.
    if age.unit > DAYS_IN_UNITS["week"] or age.days > _MOST_DAYS_AGO:
        return PublicationDay(None)
    if age.unit >= 1:
        day = now.astimezone(zone).date() - timedelta(days=age.days)
    else:
        day = (now - timedelta(days=age.days)).astimezone(zone).date()
    return PublicationDay(day.isoformat(), is_relative=True)


# Dates in the markup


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


def _is_of_change(element: HtmlElement) -> bool:
    """Tell whether a <time> is named or labelled as that of an update."""
    before = element.getprevious()
    parent = element.getparent()
    label = ""
    if before is not None:
        label = f"{before.text}{before.tail}"
    elif parent is not None:
        label = parent.text or ""
    return bool(
        _CHANGED.search(
            f"{element.get('class')} {element.get('itemprop')} {''.join(islice(element.itertext(), 5))} {label[-30:]}"
        )
    )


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


# Datelines


def datelines(outline: Outline) -> Iterator[tuple[str, bool]]:
    """Yield the lines in which a story may state its own date, the likeliest first.

    Each comes with whether it could also be a masthead's or a footer's date of the day.
    """
    for line, is_doubtful in _candidates(outline):
        text = _without_other_date(line)
        if _DATE_LIKE.search(text + " ") or _age_in(text, outline.declared.language):
            yield text, is_doubtful and not _PUBLISHED.search(text)


def _without_other_date(text: str) -> str:
    """Cut off what is said of an update, a copyright or the like."""
    other = _OTHER_DATE.search(text)
    if not other and _DATE_LIKE.search(text + " "):
        other = _TODAYS_DATE.search(text)
    if not other:
        return text
    published = _PUBLISHED.search(text, other.end())
    if published:
        return text[published.start() :]
    return text[: other.start()]


def _candidates(outline: Outline, with_openings: bool = True) -> Iterator[tuple[str, bool]]:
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
        if opening and with_openings:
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
    for place in range(max(headline + 1, 0), end):
        line = lines[place]
        is_byline = _BYLINE.match(line.text)
        if place < start and not is_byline:
            continue
        is_teaser = line.is_link and line.size > 40 and line.stands_out
        if is_teaser:
            return
        is_labelled = is_byline or _PUBLISHED.search(line.text)
        if _is_dateline(line) and (place < first_paragraph or line.size < 30 or is_labelled):
            yield line.text
            yield from _parts_run_together(line)


def _parts_run_together(line: TextLine) -> list[str]:
    """Return the parts of a line that only its style sheet sets apart, as in "2 hours agoShare"."""
    parts = [child.text or "" for child in islice(line.block, _MOST_DATELINES)]
    if len(parts) < 2 or "".join(parts) != line.text or _OTHER_DATE.search(" ".join(parts)):
        return []
    return [part for part in parts if re.search(r"\d", part)]


def _is_dateline(line: TextLine) -> bool:
    """Tell whether a line is neither a sentence that mentions a day, nor a teaser's link with its date."""
    if line.size > _LONGEST_DATELINE or any(len(words) > 32 for _, words in line.links):
        return False
    if line.is_prose or line.is_heading:
        has_two_times = len(_CLOCK.findall(line.text)) > 1 and len(_DATE_LIKE.findall(line.text)) > 1
        is_labelled = _PUBLISHED.match(line.text) or line.text.startswith("By ")
        return bool(is_labelled or line.size < 32 or (has_two_times and _OTHER_DATE.search(line.text)))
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
