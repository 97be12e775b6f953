"""How the sources of `benchmarks.merging` write an event: the ways in which guides, shops and venues differ."""

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from babel.dates import format_date

from benchmarks.merging_events import LABELS, Event, Season
from benchmarks.served import Source

ZONES = {"working": "Europe/Berlin", "held-out": "America/Chicago"}
SOURCES_OF_AN_EVENT = (2, 2, 3, 3, 4)
# A source has at most so many habits in one title, and most have fewer.
MOST_TITLE_CHANGES = 3
ACTS = ("act",)
SHOWS = ("act", "show")
MEETINGS = ("meeting",)
ALL = ("act", "show", "meeting")


@dataclass(eq=False)
class Mention:
    """One source's record of an event."""

    event: Event
    source: str
    title: str
    # On the local clock.
    start: datetime
    has_time: bool
    place: str
    town: str = ""
    ways: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Way:
    name: str
    # Of the records that it can apply to.
    share: float
    kinds: tuple[str, ...]
    change: Callable[[Season, Event, str], str]
    loses_words: bool = False


def _worded(list_name: str, detail: Callable[[Event], str] = lambda event: "") -> Callable[[Season, Event, str], str]:
    return lambda season, event, title: str(season.word(list_name, event.language).format(title, detail(event)))


def _swapped(*pairs: tuple[str, str]) -> Callable[[Season, Event, str], str]:
    """Apply the first pattern that changes the text."""

    def change(season: Season, event: Event, text: str) -> str:
        for pattern, replacement in pairs:
            changed = re.sub(pattern, replacement, text)
            if changed != text:
                return changed
        return text

    return change


def _with_tour(season: Season, event: Event, title: str) -> str:
    if not event.tour:
        return title
    return season.chance.choice(("{} - {}", "{}: {}", '{} "{}"', "{} {}", "{} ({})")).format(title, event.tour)


def _with_named_support(season: Season, event: Event, title: str) -> str:
    if not event.support or "+" in event.title:
        return title
    return str(season.word("named_support", event.language).format(title, event.support))


def _reordered(season: Season, event: Event, title: str) -> str:
    for separator in (" + ", " - ", " \u2013 ", ": "):
        first, found, rest = title.partition(separator)
        if found and rest.lower() != "support":
            return rest + separator + first
    return title


def _with_and(season: Season, event: Event, title: str) -> str:
    if " & " in title:
        return title.replace(" & ", {"en": " and ", "de": " und ", "fr": " et "}[event.language])
    return re.sub(r"(?i) (and|und|et) ", " & ", title)


def _without_accents(season: Season, event: Event, text: str) -> str:
    if event.language == "de" and season.chance.random() < 0.5:
        text = text.translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "AE", "Ö": "OE", "Ü": "UE"}))
    letters = unicodedata.normalize("NFD", text.replace("ß", "ss"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _with_typo(season: Season, event: Event, title: str) -> str:
    words = [word for word in re.findall(r"[^\W\d]{6,}", event.name) if word in title]
    if not words:
        return title
    word = season.chance.choice(words)
    at = season.chance.randrange(1, len(word) - 1)
    dropped = word[:at] + word[at + 1 :]
    doubled = word[: at + 1] + word[at:]
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return title.replace(word, season.chance.choice((dropped, doubled, swapped)), 1)


def _cut_short(season: Season, event: Event, title: str) -> str:
    width = season.chance.choice((28, 34, 40))
    if len(title) <= width + 3 or not title.lower().startswith(event.name[:width].lower()):
        return title
    return title[:width].rstrip() + season.chance.choice(("…", "...", " …"))


def _in_other_case(season: Season, event: Event, text: str) -> str:
    if text.isupper():
        return string.capwords(text)
    return season.chance.choice((text.upper(), text.upper(), text.lower(), string.capwords(text)))


# In the order in which they are applied: what is billed, what stands around it, and how it is spelt.
TITLE_WAYS = (
    Way("no subtitle or further acts", 0.40, ALL, lambda season, event, title: event.name, loses_words=True),
    Way("parts in another order", 0.12, SHOWS, _reordered),
    Way("other signs between acts", 0.40, ACTS, _swapped((r" \+ ", ", "), (" • ", " & "), (" w/ ", " with "))),
    Way("no country after an act", 0.50, ACTS, _swapped((r" \([A-Z][A-Za-z/]{0,6}\)", ""))),
    Way("an article more or less", 0.25, SHOWS, _swapped((r"(?i)^(the|die|les?|la) ", ""))),
    Way("committee worded otherwise", 0.35, MEETINGS, _swapped((r"^Committee on (.*)", r"\1 Committee"))),
    Way("meeting added or dropped", 0.35, MEETINGS, _swapped((r" Meetings?\b", ""), (r"(?<=[a-z])$", " Meeting"))),
    Way("abbreviated", 0.15, ALL, _swapped(("Committee", "Cmte."), ("Meeting", "Mtg"), ("Association", "Assoc."))),
    Way("a country after an act", 0.06, ACTS, _swapped((r"^([^(]*)$", r"\1 (UK)"))),
    Way("+ support", 0.14, ACTS, _worded("support")),
    Way("a named support act", 0.16, ACTS, _with_named_support),
    Way("a tour's name", 0.22, ACTS, _with_tour),
    Way("live, in concert", 0.08, ACTS, _worded("live")),
    Way("a series or presenter", 0.10, SHOWS, _worded("series")),
    Way("a category or tickets", 0.05, SHOWS, _worded("category")),
    Way("the place in the title", 0.06, SHOWS, _worded("at_place", lambda event: event.place.names[0])),
    Way("the date in the title", 0.04, ALL, lambda season, event, title: f"{title} ({event.start:%d.%m.%Y})"),
    Way("a notice", 0.10, SHOWS, _worded("notice")),
    Way("a notice", 0.12, MEETINGS, _worded("meeting_notice")),
    Way("& or and", 0.60, ALL, _with_and),
    Way("other punctuation", 0.30, ALL, _swapped(("['`]", "\u2019"), (" [-\u2013] ", ": "), (r"[.!?,\"]", ""))),
    Way("words joined or parted", 0.15, SHOWS, _swapped((r"(?<=[a-z])-(?=\w)", " "), (r"([a-z])([A-Z])", r"\1 \2"))),
    Way("no accents", 0.50, ALL, _without_accents),
    Way("a typo", 0.06, ALL, _with_typo),
    Way("cut short", 0.15, ALL, _cut_short, loses_words=True),
    Way("other letter case", 0.30, ALL, _in_other_case),
)


@dataclass(frozen=True)
class Guide:
    """A source that lists many places: its names for the fields, and how it writes a date and a time."""

    name: str
    language: str
    title: str
    place: str
    date: str
    # Without it, `date` holds both, in ISO 8601.
    time: str = ""
    date_form: str = "d MMMM y"
    time_form: str = "%H:%M"
    town: str = ""
    doors: str = ""
    # "utc" writes times in UTC. "offset" writes local ones with their offset, and its crawler is set to UTC.
    clock: str = "local"
    # Whether it says when an event ends.
    end: str = ""


GUIDES = (
    Guide("Stadtmagazin", "de", "Titel", "Ort", "Datum", "Uhrzeit", "EEE, dd.MM.y", "%H.%M Uhr"),
    Guide("Ticket shop", "en-GB", "name", "venue", "startDate", town="city", clock="utc"),
    Guide("Evening Post", "en-US", "what", "where", "day", "time", "EEEE, MMMM d, y", "%I:%M %p"),
    Guide("Promoter", "en-GB", "event", "location", "date", "start", "d MMM y", town="town", doors="doors"),
    Guide("Community calendar", "en-GB", "title", "location", "start", clock="offset", end="end"),
    Guide("Sortir", "fr", "titre", "lieu", "date", "heure", "EEEE d MMMM y", "%Hh%M", town="ville"),
    Guide("Uitagenda", "nl", "naam", "locatie", "datum", "aanvang"),
)


def mention_all(season: Season) -> list[Mention]:
    """Give each event to two to four sources. A look-alike may have only one, so that no source need list both."""
    mentions = []
    for event in season.events:
        count = season.chance.choice(SOURCES_OF_AN_EVENT)
        is_real = event in season.real
        if not is_real:
            count -= season.chance.choice((0, 1))
        is_at_own_site = is_real or "start" in event.needs or season.chance.random() < 0.6
        if event.programme and is_at_own_site:
            mentions.append(_mention_at_own_site(event))
            count -= 1
        mentions += [_mention_in_guide(season, event, guide) for guide in season.chance.sample(GUIDES, count)]
    return mentions


def _mention_at_own_site(event: Event) -> Mention:
    """Write it as the case does. A venue's crawler is named after the venue, which its records seldom name."""
    programme = LABELS["programmes"][event.programme]
    source = programme.get("venue", [f"{event.programme} listings"])[0]
    has_time = (event.has_own_time or "time" in event.needs) and not event.last_day
    mention = Mention(event, source, event.title, event.start, has_time, event.own_place)
    if not event.own_place:
        mention.ways.add("place: only the crawler's name")
    if not has_time:
        mention.ways.add("time: none")
    return mention


def _mention_in_guide(season: Season, event: Event, guide: Guide) -> Mention:
    mention = Mention(event, guide.name, event.title, event.start, True, event.place.names[0])
    for way in TITLE_WAYS:
        is_allowed = event.kind in way.kinds and not (way.loses_words and "title" in event.needs)
        if is_allowed and len(mention.ways) < MOST_TITLE_CHANGES and season.chance.random() < way.share:
            title = way.change(season, event, mention.title)
            if title != mention.title:
                mention.title = title
                mention.ways.add(f"title: {way.name}")
    _change_time(season, mention, guide)
    _change_place(season, mention, guide)
    return mention


def _change_time(season: Season, mention: Mention, guide: Guide) -> None:
    event = mention.event
    draw = season.chance.random()
    has_doors = event.kind != "meeting" and event.start.hour >= 14 and "start" not in event.needs
    if event.last_day:
        mention.has_time = False
        mention.ways.add("time: a run of many days")
    elif draw < 0.15 and "time" not in event.needs:
        mention.has_time = False
        mention.ways.add("time: none")
    elif event.start.minute == 59:
        mention.start += timedelta(minutes=1)
        mention.ways.add("time: midnight for 23:59")
    elif draw > 0.75 and has_doors and not guide.doors:
        minutes = season.chance.choice((15, 30, 30, 60, 60, 60, 90))
        mention.start -= timedelta(minutes=minutes)
        mention.ways.add(f"time: doors, {minutes} minutes before")
    if mention.has_time and guide.clock != "local":
        mention.ways.add(f"time: written with {guide.clock}")


def _change_place(season: Season, mention: Mention, guide: Guide) -> None:
    event = mention.event
    place = event.place
    name = place.names[0]
    spellings = {
        "the same": name,
        "another name": season.chance.choice(place.names[1:] or [name.partition(",")[0].partition(" - ")[0]]),
        "with its town": f"{name}, {place.town}",
        "other case, no accents": _without_accents(season, event, name).upper(),
    }
    if place.address:
        spellings["with its address"] = f"{name}, {place.address}"
    if place.hall:
        spellings["with its hall"] = f"{name} ({place.hall})"
    # Without a time, only an act's name says enough to do without a place too.
    if "place" not in event.needs and (mention.has_time or event.kind == "act"):
        spellings["none"] = ""
        if place.hall:
            spellings["the hall only"] = place.hall
    way = season.chance.choice(["the same", "another name", *spellings])
    if "town" in event.needs and not guide.town:
        way = "with its town"
    if "hall" in event.needs:
        way = "with its hall"
    mention.place = spellings[way]
    if mention.place != name:
        mention.ways.add(f"place: {way}")
    if guide.town:
        mention.town = place.town


def write_sources(mentions: list[Mention], half: str) -> list[Source]:
    """Write the records as their sources serve them. A row's `id` is its place among the mentions."""
    guides = {guide.name: guide for guide in GUIDES}
    rows = defaultdict(list)
    for number, mention in sorted(enumerate(mentions), key=lambda numbered: numbered[1].start):
        guide = guides.setdefault(mention.source, Guide(mention.source, "en-GB", "title", "location", "date", "time"))
        rows[guide].append({"id": str(number)} | _write_row(mention, guide, ZoneInfo(ZONES[half])))
    sources = []
    for guide, its_rows in rows.items():
        types = {guide.date: "datetime", guide.end: "datetime"}
        if guide.time:
            types = {guide.date: "date", guide.time: "time", guide.doors: "time"}
        zone = "UTC" if guide.clock == "offset" else ZONES[half]
        sources.append(Source(guide.name, its_rows, types, guide.language, zone))
    return sources


def _write_row(mention: Mention, guide: Guide, zone: ZoneInfo) -> dict[str, str]:
    row = {guide.title: mention.title, guide.place: mention.place, guide.town: mention.town}
    days = filter(None, (mention.start.date(), mention.event.last_day))
    locale = guide.language.replace("-", "_")
    row[guide.date] = " - ".join(format_date(day, guide.date_form, locale) for day in days)
    if mention.has_time and guide.time:
        row[guide.time] = mention.start.strftime(guide.time_form)
        row[guide.doors] = (mention.start - timedelta(hours=1)).strftime(guide.time_form)
    elif mention.has_time:
        start = mention.start.replace(tzinfo=zone)
        if guide.clock == "utc":
            start = start.astimezone(UTC)
        row[guide.date] = start.isoformat()
        row[guide.end] = (start + timedelta(hours=3)).isoformat()
    return {name: text for name, text in row.items() if name and text}
