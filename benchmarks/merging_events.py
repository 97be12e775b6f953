"""The truth for `benchmarks.merging`: the cases' real events, and other events that are made to look like them."""

import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks.cases import Case, load_case
from crawlers import parse_column

LABELS = tomllib.loads(Path(__file__).with_name("merging_labels.toml").read_text("utf-8"))
HALVES = ("working", "held-out")
# Every programme is moved by whole weeks to start here, so that they overlap. Clocks go back during the season.
SEASON = date(2027, 9, 6)
USUALLY_FETCHED = date(2026, 7, 1)
USUAL_START = time(20)
MOST_REPEATS = 4
TWINS_OF_A_KIND = 16
# As `difflib` measures likeness: of titles that look alike, and of two spellings of one word.
ALIKE_TITLES = 0.6
ONE_WORD = 0.75
# Closer than this, a source that gave the time of the doors would leave a reader unsure which show it means.
CLEARLY_APART = timedelta(hours=4)

_NOTICE = re.compile(r"\W*\b(cancelled|sold out|revised time)\b\W*|\s-\s[\d/]{8,10}$", re.IGNORECASE)
_EPOCH = re.compile(r"/Date\((\d+)\d{3}\)/")
_END_OF_NAME = re.compile(r"\s(?:[-\u2013·•|]\s?|\+\s|w/\s|\()")


@dataclass(frozen=True)
class Place:
    # The usual name comes first.
    names: tuple[str, ...]
    town: str
    address: str = ""
    hall: str = ""


@dataclass(eq=False)
class Event:
    title: str
    start: datetime
    place: Place
    kind: str
    language: str
    # The case that lists it, and what that says of its place and whether it gives a time.
    programme: str = ""
    own_place: str = ""
    has_own_time: bool = True
    last_day: date | None = None
    tour: str = ""
    support: str = ""
    # What a reader needs of every source to tell it from another: "title", "time", "start", "place", "hall", "town".
    needs: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        # A date in a title moves with its event.
        self.title = re.sub(r"\d+/\d+/\d{4}", f"{self.start:%m/%d/%Y}", self.title)

    @property
    def name(self) -> str:
        """The title without a subtitle, further acts or a notice."""
        return _END_OF_NAME.split(_NOTICE.sub(" ", self.title).strip())[0].strip()


@dataclass(frozen=True)
class Lookalikes:
    kind: str
    one: Event
    other: Event


class Season:
    """The events of one half."""

    def __init__(self, cases: Path, half: str, seed: int) -> None:
        self.half = half
        self.chance = random.Random(f"{half} {seed}")
        self.real: list[Event] = []
        for name, programme in LABELS["programmes"].items():
            if programme["half"] == half:
                self.real += self._read_programme(load_case(next(cases.glob(f"*/{name}"))), programme)
        self._give_acts_support_and_tours()
        self.events = list(self.real)
        self.lookalikes: list[Lookalikes] = []
        self._add_lookalikes()
        self._note_needs()

    def word(self, list_name: str, language: str) -> Any:
        """Choose among this half's entries of a list."""
        return self.chance.choice(LABELS["words"][language][list_name][HALVES.index(self.half) :: 2])

    def _read_programme(self, case: Case, programme: dict[str, Any]) -> list[Event]:
        rows = _labelled_rows(case)
        starts = _read_moments(rows, programme.get("when", ["start"]), programme)
        ends = _read_moments(rows, [programme.get("until", "")], programme)
        first = min(filter(None, starts))
        shift = timedelta(weeks=-((first.date() - SEASON).days // 7))
        events: list[Event] = []
        repeats: Counter[str] = Counter()
        for row, start, end in zip(rows, starts, ends, strict=True):
            title = row.get(programme.get("title", "title"))
            own_place = row.get(programme.get("place", ""), "")
            names = tuple(programme.get("venue", [own_place]))
            if not title or not start or not names[0]:
                continue
            town = row.get(programme.get("town_field", ""), programme["town"])
            place = Place(names, town, programme.get("address", ""), self.chance.choice(programme.get("halls", [""])))
            event = Event(title, start + shift, place, programme["kind"], programme["language"], case.name, own_place)
            event.tour = row.get(programme.get("tour", ""), "")
            if start.time() == time(0):
                event.has_own_time = False
                event.start = datetime.combine(event.start, USUAL_START)
            if end and end.date() > start.date():
                event.last_day = (end + shift).date()
            repeats[event.name.lower()] += 1
            is_listed_twice = any(_is_too_close(event, earlier) for earlier in events)
            if repeats[event.name.lower()] <= MOST_REPEATS and not is_listed_twice:
                events.append(event)
        return events

    def _give_acts_support_and_tours(self) -> None:
        acts = [event for event in self.real if event.kind == "act"]
        for event in acts:
            on_other_days = [act for act in acts if abs(act.start - event.start).days > 2 and act.name != event.name]
            event.support = self.chance.choice(on_other_days).name
            event.tour = event.tour or self.word("tour", event.language)

    def _add_lookalikes(self) -> None:
        unused = [event for event in self.real if not event.last_day]
        for kind, (kinds_of_event, make) in TWINS.items():
            self.chance.shuffle(unused)
            made = 0
            for event in [event for event in unused if event.kind in kinds_of_event]:
                pair = make(self, event)
                if not pair or not self._has_room_for(pair):
                    continue
                self.lookalikes.append(Lookalikes(kind, *pair))
                if event in pair:
                    unused.remove(event)
                self.events += [twin for twin in pair if twin is not event]
                made += 1
                if made == TWINS_OF_A_KIND:
                    break

    def _has_room_for(self, pair: tuple[Event, Event]) -> bool:
        """Tell whether the new events of a pair have no namesake on their day, other than each other."""
        new = [twin for twin in pair if twin not in self.real]
        others = [event for event in self.events if event not in pair]
        return not any(
            twin.start.date() == other.start.date() and _are_namesakes(twin, other) for twin in new for other in others
        )

    def _note_needs(self) -> None:
        by_day = defaultdict(list)
        for event in self.events:
            by_day[event.start.date()].append(event)
        for events in by_day.values():
            for one, other in combinations(events, 2):
                needs = _needed_to_tell_apart(one, other)
                one.needs |= needs
                other.needs |= needs

    def elsewhere(self, event: Event, **changes: Any) -> Event:
        """Copy an event to another of the season's places, whose own site lists it if it has one."""
        hosts = [
            host
            for host in self.real
            if host.kind != "meeting" and host.programme != event.programme and host.place.address
        ]
        host = self.chance.choice([host for host in hosts if host.place.town == event.place.town] or hosts)
        moved = _twin(event, place=host.place, programme=host.programme, own_place=host.own_place, **changes)
        event.needs.add("place")
        moved.needs.add("place")
        return moved


def _labelled_rows(case: Case) -> list[dict[str, str]]:
    """Give the texts of each record's marks. A feed's row has its own title unless one is marked."""
    feed_rows = case.read().rows if "row" in case.rows[0] else []
    rows = []
    for record in case.records:
        row = {name: " ".join(mark["text"].split()) for name, mark in record["marks"].items() if "text" in mark}
        if feed_rows:
            row.setdefault("title", feed_rows[record["row"]].parts["title"])
        rows.append(row)
    return rows


def _read_moments(rows: list[dict[str, str]], names: list[str], programme: dict[str, Any]) -> list[datetime | None]:
    """Read the named fields as a time on the local clock. Midnight stands for no time."""
    texts = [" ".join(row.get(name, "") for name in names) for row in rows]
    texts = [_EPOCH.sub(lambda found: datetime.fromtimestamp(int(found[1]), UTC).isoformat(), text) for text in texts]
    locale = programme["language"].replace("en", "en-US")
    zone = ZoneInfo(programme.get("zone", "Europe/Berlin"))
    moments: list[datetime | None] = []
    for form in parse_column(texts, "datetime", locale, today=programme.get("fetched", USUALLY_FETCHED)):
        if not form:
            moments.append(None)
            continue
        moment = datetime.fromisoformat(form.partition("/")[0])
        if moment.tzinfo:
            moment = moment.astimezone(zone)
        moments.append(moment.replace(tzinfo=None, second=0, microsecond=0))
    return moments


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower()))


def _are_namesakes(one: Event, other: Event) -> bool:
    words = _words(one.name) or {one.name}
    other_words = _words(other.name) or {other.name}
    return words <= other_words or other_words <= words


def _is_too_close(one: Event, other: Event) -> bool:
    return _are_namesakes(one, other) and abs(one.start - other.start) < timedelta(hours=2)


def _needed_to_tell_apart(one: Event, other: Event) -> set[str]:
    if one.name.lower() != other.name.lower():
        if _words(one.name) & _words(other.name):
            return {"title"}
        return set()
    if one.title.lower() != other.title.lower():
        return {"title"}
    if one.place.names != other.place.names:
        return {"place"}
    if one.place.town != other.place.town:
        return {"place", "town"}
    if abs(one.start - other.start) < CLEARLY_APART:
        return {"time", "start"}
    return {"time"}


Pair = tuple[Event, Event] | None


def _twin(event: Event, **changes: Any) -> Event:
    twin = replace(event, needs=set(), has_own_time=True)
    if "title" in changes:
        twin = replace(twin, tour="", support="", needs={"title"})
    return replace(twin, **changes)


def _matinee(season: Season, event: Event) -> Pair:
    if event.start.hour < 18 or not event.has_own_time:
        return None
    return event, _twin(event, start=event.start - timedelta(hours=season.chance.choice((4, 4.5, 5))))


def _late_show(season: Season, event: Event) -> Pair:
    if event.start.hour > 20 or not event.has_own_time:
        return None
    return event, _twin(event, start=event.start + timedelta(hours=season.chance.choice((2, 2.5, 3))))


def _next_night(season: Season, event: Event) -> Pair:
    return event, _twin(event, start=event.start + timedelta(days=1))


def _generic_at_venues(season: Season, event: Event) -> Pair:
    if not event.place.address:
        return None
    one = _twin(event, title=season.word("generic", event.language), kind="show", start=_another_week(event))
    return one, season.elsewhere(one)


def _generic_in_guides(season: Season, event: Event) -> Pair:
    title = season.word("generic", event.language)
    one, other = (
        _twin(event, title=title, kind="show", programme="", place=Place((name,), event.place.town))
        for name in season.word("places", event.language)
    )
    return one, other


def _two_towns(season: Season, event: Event) -> Pair:
    name = season.word("common_place", event.language)
    title = season.word("generic", event.language)
    one, other = (
        _twin(event, title=title, kind="show", programme="", place=Place((name,), town))
        for town in season.chance.sample(sorted({real.place.town for real in season.real}), 2)
    )
    return one, other


def _like_title(season: Season, event: Event) -> Pair:
    """Put the real event with the likest title, which must plainly be another, at the same time."""
    alike = [other for other in season.real if _likeness(event.name, other.name) >= ALIKE_TITLES]
    others = [other for other in alike if _has_own_word(event, other) and _has_own_word(other, event)]
    if not others:
        return None
    likest = max(others, key=lambda other: _likeness(event.name, other.name))
    event.needs.add("title")
    return event, _twin(likest, start=event.start, last_day=None, needs={"title"})


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _has_own_word(one: Event, other: Event) -> bool:
    return any(all(_likeness(word, known) < ONE_WORD for known in _words(other.title)) for word in _words(one.name))


def _two_of(list_name: str, hours_apart: tuple[float, ...]) -> Callable[[Season, Event], Pair]:
    def make(season: Season, event: Event) -> Pair:
        first, second = season.word(list_name, event.language)
        start = _another_week(event)
        earlier = start - timedelta(hours=season.chance.choice(hours_apart))
        return (
            _twin(event, title=first.format(event.name), start=earlier),
            _twin(event, title=second.format(event.name), start=start),
        )

    return make


def _named_after(list_name: str) -> Callable[[Season, Event], Pair]:
    def make(season: Season, event: Event) -> Pair:
        title = season.word(list_name, event.language).format(event.name)
        return event, season.elsewhere(event, title=title, kind="show")

    return make


def _afterparty(season: Season, event: Event) -> Pair:
    if event.start.hour > 20:
        return None
    title = season.word("afterparty", event.language).format(event.name)
    return event, _twin(event, title=title, kind="show", start=event.start + timedelta(hours=3))


def _one_series(season: Season, event: Event) -> Pair:
    """Bill two acts alike, at one time in two halls of one place. Without the halls they might share a bill."""
    billing = season.chance.choice((season.word("series", event.language), "{} - " + event.tour))
    one, other = (
        _twin(
            event,
            title=billing.format(name),
            start=_another_week(event),
            place=replace(event.place, hall=hall),
            own_place=hall,
            needs={"title", "hall"},
        )
        for name, hall in ((event.name, "Hall 1"), (event.support, "Hall 2"))
    )
    return one, other


def _another_week(event: Event) -> datetime:
    return event.start + timedelta(days=8)


# Each kind of look-alike, with the kinds of event that it starts from.
TWINS: dict[str, tuple[tuple[str, ...], Callable[[Season, Event], Pair]]] = {
    "real titles that are alike": (("act", "show", "meeting"), _like_title),
    "matinee and evening": (("act", "show"), _matinee),
    "early and late show": (("act", "show"), _late_show),
    "two nights": (("act", "show"), _next_night),
    "generic title, two venues' own sites": (("act", "show"), _generic_at_venues),
    "generic title, two places in guides": (("act", "show"), _generic_in_guides),
    "generic title, two towns": (("act", "show"), _two_towns),
    "parts 1 and 2": (("show",), _two_of("parts", (1, 1.5, 2, 3))),
    "two groups or levels": (("show",), _two_of("levels", (0, 1, 1.5))),
    "an act and its tribute": (("act",), _named_after("tribute")),
    "a name within another": (("act",), _named_after("longer_name")),
    "a show and its afterparty": (("act",), _afterparty),
    "two acts of one series or tour": (("act",), _one_series),
}
