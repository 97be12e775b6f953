"""How a record is presented in an agenda. Each field has one place, chosen by its type and by what its name means."""

import re
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import MAXYEAR, MINYEAR, date, datetime, tzinfo
from typing import NamedTuple

from crawlers.collections.agenda.wording import Wording
from crawlers.collections.occurrences import Occurrence, is_only_published, occurrences_of
from crawlers.exports.events import DATED_TYPES, DAY
from crawlers.exports.ics import write_ics
from crawlers.exports.records import Export, ExportedRecord, place_of, title_of, web_address
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.list_fields import split_items
from crawlers.notices.finding import CANCELLED, status_of_notice
from crawlers.values.locales import load_time_zone

# Of a longer text, all but an excerpt is folded away.
LONGEST_UNFOLDED = 240
EXCERPT_LENGTH = 180
LONGEST_DETAIL = 120
LONGEST_LABEL = 40
MOST_FURTHER_DATES = 4
STORY_TEXT = "text"

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_ONE_MOMENT = re.compile(r"[^/\n]+")
_BARE_NUMBER = re.compile(r"[\d.,\s]+")


class Labelled(NamedTuple):
    """A text or an address, with the words that stand before it or for it."""

    label: str
    text: str


class Passage(NamedTuple):
    label: str
    excerpt: str
    rest: str


@dataclass(slots=True)
class AgendaEntry:
    """One record in plain texts. The addresses that it has from its source all begin with http or https."""

    record: ExportedRecord
    title: str
    link: str | None
    image: str | None
    status: str
    # When it is on. The day is left out where a heading gives it.
    day: str = ""
    hours: str = ""
    further_dates: list[str] = field(default_factory=list)
    subtitles: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    # For an event without a place. A venue's own site seldom names the venue.
    source: str = ""
    price: str = ""
    categories: list[str] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    details: list[Labelled] = field(default_factory=list)
    tickets: str = ""
    links: list[Labelled] = field(default_factory=list)
    # The papers that have a story, each with its address or "".
    papers: list[Labelled] = field(default_factory=list)
    fits_calendar: bool = False

    @property
    def is_cancelled(self) -> bool:
        return self.record.status == CANCELLED

    @property
    def calendar_address(self) -> str:
        """An address that holds the event itself, for a page that has no server to ask."""
        return "data:text/calendar;base64," + b64encode(calendar_of(self.record)).decode()


def entry_of(
    record: ExportedRecord, wording: Wording, papers: Collection[str] = (), under: date | None = None
) -> AgendaEntry:
    """Present a record. `papers` names the crawlers of news sites, and `under` is the day of the heading above it."""
    entry = AgendaEntry(record, title_of(record), record.web_link, web_address(record.image), _status(record, wording))
    is_story = is_only_published(record) or any(source.crawler in papers for source in record.sources)
    occurrences = occurrences_of(record)
    if occurrences:
        _tell_times(entry, occurrences, wording, under)
        is_over = occurrences[-1].last_day < wording.today - DAY
        entry.fits_calendar = not (is_story or is_over or entry.is_cancelled)
    if is_story:
        links = {source.crawler: web_address(source.link) or "" for source in reversed(record.sources)}
        entry.papers = [Labelled(name, links[name]) for name in dict.fromkeys(one.crawler for one in record.sources)]
    for name, type, text, form in record.fields():
        repeats_status = bool(record.status) and record.status in (text, status_of_notice(text))
        if text == entry.title or repeats_status or _is_told(type, form, occurrences) or not text.strip():
            continue
        if type in DATED_TYPES and form and _ONE_MOMENT.fullmatch(form):
            entry.details.append(Labelled(_label(name), _moment_in_words(form, record.timezone, wording)))
        else:
            _place_field(entry, name, type, text, form)
    if occurrences and record.sources and not (is_story or entry.places):
        entry.source = record.sources[0].crawler
    return entry


def brief_entry_of(record: ExportedRecord, wording: Wording, day: date) -> AgendaEntry:
    """Give only the title, the status and the starting times, for a day of the month view."""
    starts = [
        wording.hours(occurrence.start_time) for occurrence in occurrences_of(record) if occurrence.first_day == day
    ]
    return AgendaEntry(
        record, title_of(record), None, None, _status(record, wording), hours=", ".join(filter(None, starts))
    )


def calendar_of(record: ExportedRecord) -> bytes:
    """Write one event, with the UID that it has in the collection's calendar.

    The file has no name, since some programs would make a new calendar of that name.
    """
    return b"".join(write_ics(Export("", "", record.updated, [record])))


def google_event_of(record: ExportedRecord, now: datetime) -> dict[str, str]:
    """Give the parameters with which Google Calendar offers to save the next occurrence of a dated record."""
    occurrences = occurrences_of(record)
    span = next((one for one in occurrences if one.end > now), occurrences[-1]).span
    return {
        "action": "TEMPLATE",
        "text": title_of(record),
        "dates": f"{_compact(span.start)}/{_compact(span.end or span.start)}",
        "location": place_of(record),
        "details": record.web_link or "",
    }


def _compact(moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{moment:%Y%m%dT%H%M%S}Z"
    return f"{moment:%Y%m%d}"


def _status(record: ExportedRecord, wording: Wording) -> str:
    if not record.status:
        return ""
    return wording.words[record.status.replace(" ", "_")]


def _tell_times(entry: AgendaEntry, occurrences: list[Occurrence], wording: Wording, under: date | None) -> None:
    seen_from = under or wording.today
    shown, *further = [one for one in occurrences if one.last_day >= seen_from] or occurrences[-1:]
    entry.hours = wording.hours(shown.start_time, shown.end_time)
    has_begun = shown.first_day <= seen_from <= shown.last_day
    if shown.first_day < shown.last_day and has_begun:
        entry.day = f"{wording.words['until']} {wording.short_day(shown.last_day)}"
    elif shown.first_day != under:
        entry.day = wording.period(shown.first_day, shown.last_day)
    for occurrence in further[:MOST_FURTHER_DATES]:
        day = wording.period(occurrence.first_day, occurrence.last_day)
        if occurrence.start_time == shown.start_time:
            entry.further_dates.append(day)
        else:
            entry.further_dates.append(f"{day} {wording.hours(occurrence.start_time)}")
    if len(further) > MOST_FURTHER_DATES:
        last_day = wording.short_day(further[-1].last_day)
        entry.further_dates.append(
            f"+{len(further) - MOST_FURTHER_DATES} ({wording.words['until'].lower()} {last_day})"
        )


def _is_told(type: str, form: str | None, occurrences: list[Occurrence]) -> bool:
    """Tell whether a field is a date or a time of the event itself, unlike a deadline or the time of its doors."""
    if type not in (*DATED_TYPES, "time") or not form or not occurrences:
        return False
    told = set()
    for occurrence in occurrences:
        told |= {occurrence.first_day.isoformat(), occurrence.last_day.isoformat()}
        told |= {f"{clock:%H:%M}" for clock in (occurrence.start_time, occurrence.end_time) if clock is not None}
    return _day_or_clock(re.split("[/\n]", form)[0], occurrences[0].zone) in told


def _day_or_clock(form: str, zone: tzinfo) -> str:
    """Give the clock of a normal form, or its day if it has no clock."""
    if "T" in form:
        return f"{_on_the_clock(form, zone):%H:%M}"
    if ":" in form:
        return form[: len("20:30")]
    return form


def _moment_in_words(form: str, zone_name: str, wording: Wording) -> str:
    moment = _on_the_clock(form, load_time_zone(zone_name))
    if "T" in form:
        return f"{wording.short_day(moment.date())} {wording.hours(moment.time())}"
    return wording.short_day(moment.date())


def _on_the_clock(form: str, zone: tzinfo) -> datetime:
    moment = datetime.fromisoformat(form)
    if moment.tzinfo and MINYEAR < moment.year < MAXYEAR:
        return moment.astimezone(zone)
    return moment


def _place_field(entry: AgendaEntry, name: str, type: str, text: str, form: str | None) -> None:
    meaning = entry.record.meanings.get(name, "")
    label = _label(name)
    line = entry.record.in_one_line(name, text)
    if type == "price" and form and _BARE_NUMBER.fullmatch(line):
        # Its currency may have come from another part of the source.
        line = entry.record.in_one_line(name, form)
    addresses = split_items(form or text)
    if type == "link":
        addresses = [address.replace(" ", "%20") for address in addresses]
    if addresses and all(map(_WEB_ADDRESS.fullmatch, addresses)):
        _place_links(entry, name, split_items(text), addresses)
    elif meaning == "description" or name == STORY_TEXT or len(line) > LONGEST_DETAIL:
        entry.passages.append(_passage(name, line, meaning))
    elif (type == "price" or meaning == "price") and not entry.price and not _BARE_NUMBER.fullmatch(line):
        entry.price = line
    elif type != "text":
        entry.details.append(Labelled(label, line))
    elif meaning in PLACE_MEANINGS:
        if line not in entry.places:
            entry.places.append(line)
    elif meaning == "subtitle":
        entry.subtitles.append(line)
    elif meaning == "category":
        entry.categories += split_items(text)
    else:
        entry.details.append(Labelled(label, line))


def _place_links(entry: AgendaEntry, name: str, texts: list[str], addresses: list[str]) -> None:
    if len(texts) != len(addresses):
        texts = addresses
    for text, address in zip(texts, addresses, strict=True):
        label = text
        if web_address(text) or len(text) > LONGEST_LABEL:
            label = _label(name)
        own_meanings = meanings_of(entry.record.label_of(name))
        if "tickets" in (*own_meanings, *meanings_of(label)) and not entry.tickets:
            entry.tickets = address
        elif "image" in own_meanings and entry.image in (None, address):
            entry.image = address
        elif own_meanings == ("link",) and entry.link in (None, address):
            entry.link = address
        else:
            entry.links.append(Labelled(label, address))


def _label(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def _passage(name: str, text: str, meaning: str) -> Passage:
    label = _label(name)
    if meaning == "description" or name == STORY_TEXT:
        label = ""
    if len(text) <= LONGEST_UNFOLDED:
        return Passage(label, text, "")
    cut = text.rfind(" ", EXCERPT_LENGTH // 2, EXCERPT_LENGTH)
    if cut < 0:
        cut = EXCERPT_LENGTH
    return Passage(label, text[:cut], text[cut:])
