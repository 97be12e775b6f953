"""Makes one record of those that are the same thing: which source gives each field, its status, and who disagrees."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from crawlers.collections.differences import are_alike, differs
from crawlers.collections.meanings import EVENT_TIMES
from crawlers.collections.occurrences import days_of, first_span, is_only_published
from crawlers.data_marks.statuses import status_texts
from crawlers.exports.events import names_an_aside, timing_fields
from crawlers.exports.records import Disagreement, ExportedRecord, RecordSource, timestamp
from crawlers.exports.status import UNCONFIRMED, stated_statuses
from crawlers.field_meanings import PLACE_MEANINGS
from crawlers.field_names import told_apart
from crawlers.formats import Row
from crawlers.merging.profiles import Profile
from crawlers.merging.relisting import with_predecessors
from crawlers.notices.finding import CANCELLED, POSTPONED, SOLD_OUT, mentions_status, status_of_notice
from crawlers.rules.status import find_status
from crawlers.studies.fields import AnswerFields

# By field: the record that gives its value.
Givers = dict[str, ExportedRecord]
FieldTest = Callable[[ExportedRecord, str], bool]

_STATES = ("listed", "gone", "withdrawn")
# The weightiest first.
_STATUSES = (CANCELLED, POSTPONED, SOLD_OUT, UNCONFIRMED)
# A notice is short, or stands at the start. Dates, places and prices repeat.
_READ_LENGTH = 200
_mentions_status = lru_cache(maxsize=4096)(mentions_status)


@dataclass(frozen=True, slots=True)
class GroupMember:
    """A source's record, lined up, with its crawler's name in it."""

    record: ExportedRecord
    profile: Profile
    # A person has answered "Cancelled?" with yes.
    is_called_off: bool = False
    # What the readers of the collection's study have settled about it.
    answers: AnswerFields | None = None


def combine(members: Sequence[GroupMember]) -> ExportedRecord:
    """Combine records, of which the most preferred comes first. Whoever stores the result gives it its id."""
    # Nothing of a record that a person took back is published through another.
    counted = [member for member in members if member.record.state != "withdrawn" or member.is_called_off]
    members = sorted(map(_with_status, counted or members), key=lambda member: _STATES.index(member.record.state))
    records = _records_of(members)
    sources = _sources_of(records)
    if len(records) == 1:
        return replace(records[0], crawler=None, sources=sources)

    profiles = with_predecessors([member.profile for member in members])
    members = [replace(member, profile=profile) for member, profile in zip(members, profiles, strict=True)]
    # A source that changes the hour on the old day has not heard of the new day.
    on_the_day = _up_to_date(members, _has_moved_in_days, _is_on_former_day)
    on_time = _without_overtaken(_records_of(_up_to_date(on_the_day, _has_moved_in_time, _is_at_former_time)))
    in_place = _records_of(_up_to_date(members, _has_moved_in_place, _is_at_former_place))
    status = _status_of_all(records, on_time, max(profile.moved_at for profile in profiles))
    # A title may have a notice in it that no longer holds.
    givers = _givers_of_fields(sorted(records, key=lambda record: record.status not in (None, status)))
    givers = _with_group(givers, _is_timing, _givers_of_timing(on_time))
    givers = _with_group(givers, _is_place, _givers_of_place(in_place))
    stating = [record for record in records if record.status == status]
    givers = _with_group(givers, _is_status, _givers_of_fields(stating, _is_status))
    combined = replace(
        _assembled(records, givers),
        crawler=None,
        link=next((record.link for record in records if record.link), None),
        image=next((record.image for record in records if record.image), None),
        first_seen=min(record.first_seen for record in records),
        last_seen=max(record.last_seen for record in records),
        updated=max(record.updated for record in records),
        left_at=max((record.left_at for record in records if record.left_at), default=None),
        status=status,
        sources=sources,
    )
    return replace(combined, disagreements=_disagreements(combined, records, givers))


def _records_of(members: Sequence[GroupMember]) -> list[ExportedRecord]:
    return [member.record for member in members]


def _sources_of(records: Sequence[ExportedRecord]) -> list[RecordSource]:
    """Leave out what a crawler has dropped, if it has a later record in its place."""
    listing_crawlers = {record.crawler for record in records if record.state == "listed"}
    named = [record for record in records if record.state == "listed" or record.crawler not in listing_crawlers]
    return [RecordSource(record.crawler or "", record.id, record.link) for record in named]


def _givers_of_fields(records: Sequence[ExportedRecord], is_wanted: FieldTest | None = None) -> Givers:
    """Take each field from the first record that has it. A value that was understood goes before a mere text."""
    givers: Givers = {}
    for record in records:
        for name in record.text:
            is_better = name not in givers or (name in record.values and name not in givers[name].values)
            if is_better and (is_wanted is None or is_wanted(record, name)):
                givers[name] = record
    return givers


def _with_group(givers: Givers, is_in_group: FieldTest, of_group: Givers) -> Givers:
    return {name: record for name, record in givers.items() if not is_in_group(record, name)} | of_group


def _assembled(records: Sequence[ExportedRecord], givers: Givers) -> ExportedRecord:
    types = {name: type for record in records for name, type in record.types.items()}
    meanings = {name: meaning for record in records for name, meaning in record.meanings.items()}
    # The zone is that of the source that gives the time, or else the day.
    timing = [name for name, giver in givers.items() if _is_timing(giver, name)]
    timing.sort(key=lambda name: givers[name].types[name] not in ("time", "datetime"))
    in_zone = next((givers[name] for name in timing), records[0])
    return replace(
        records[0],
        text={name: giver.text[name] for name, giver in givers.items()},
        values={name: giver.values[name] for name, giver in givers.items() if name in giver.values},
        types=types | {name: giver.types[name] for name, giver in givers.items()},
        meanings=meanings,
        many=[name for name, giver in givers.items() if name in giver.many],
        timezone=in_zone.timezone,
    )


# Fields that belong together come from one source, and others add to them only where they agree with it.


def _is_timing(record: ExportedRecord, name: str) -> bool:
    if name in record.meanings:
        return record.meanings[name] in EVENT_TIMES
    starts, ends = timing_fields(record)
    return (name in starts or name in ends) and not names_an_aside(name)


def _is_place(record: ExportedRecord, name: str) -> bool:
    return record.meanings.get(name) in PLACE_MEANINGS


def _is_status(record: ExportedRecord, name: str) -> bool:
    return record.meanings.get(name) == "status"


def _givers_of_timing(records: Sequence[ExportedRecord]) -> Givers:
    dated = [record for record in records if any(_is_timing(record, name) for name in record.values)]
    first, *others = sorted(dated or records, key=lambda record: not days_of(record))
    givers = _givers_of_fields([first], _is_timing)
    for other in others:
        added = _givers_of_fields([other], _is_timing)
        for name in added.keys() & givers.keys():
            adds_the_time = "T" in other.values.get(name, "") and "T" not in givers[name].values.get(name, "")
            if not adds_the_time:
                del added[name]
        if added and _agrees_in_time(_assembled([first], givers), other):
            givers |= added
    return givers


def _agrees_in_time(known: ExportedRecord, other: ExportedRecord) -> bool:
    shared = [name for name in known.text if name in other.text]
    if days_of(known) != days_of(other) or any(differs(name, known, other) for name in shared):
        return False
    span = first_span(known)
    other_span = first_span(other)
    if not (span and other_span and isinstance(span.start, datetime)):
        return True
    has_other_end = isinstance(span.end, datetime) and other_span.end not in (None, span.end)
    return known.timezone == other.timezone and not has_other_end


def _givers_of_place(records: Sequence[ExportedRecord]) -> Givers:
    givers: Givers = {}
    for record in records:
        own = _givers_of_fields([record], _is_place)
        if not any(differs(name, givers[name], record) for name in own if name in givers):
            givers = own | givers
    return givers


# Moves


def _up_to_date(
    members: Sequence[GroupMember], has_moved: Callable[[Profile], bool], is_behind: Callable[[Profile, Profile], bool]
) -> list[GroupMember]:
    """Leave out the members that still say what another source has since changed."""
    movers = [member.profile for member in members if has_moved(member.profile)]
    current = []
    for member in members:
        profile = member.profile
        later = [mover for mover in movers if not has_moved(profile) or mover.moved_at > profile.moved_at]
        if not any(is_behind(profile, mover) for mover in later):
            current.append(member)
    return current


def _without_overtaken(records: list[ExportedRecord]) -> list[ExportedRecord]:
    """Leave out those that are postponed, if another source has the new date."""
    postponed = [days_of(record) for record in records if record.status == POSTPONED]
    if not postponed:
        return records
    others = [record for record in records if record.status != POSTPONED]
    return [record for record in others if record.state == "listed" and days_of(record) > max(postponed)] or records


def _has_moved_in_days(profile: Profile) -> bool:
    return bool(profile.day) and any(former.day not in (0, profile.day) for former in profile.former)


def _is_on_former_day(profile: Profile, mover: Profile) -> bool:
    return profile.day != mover.day and any(profile.day == former.day for former in mover.former)


def _has_moved_in_time(profile: Profile) -> bool:
    return bool(profile.start) and any(former.start not in ("", profile.start) for former in profile.former)


def _is_at_former_time(profile: Profile, mover: Profile) -> bool:
    """Being nearer to it will do, since one source gives the doors where another gives the start."""
    if not profile.start:
        return False
    distances = [_time_between(profile, former) for former in mover.former if former.start]
    return min(distances) < _time_between(profile, mover)


def _time_between(one: Profile, other: Profile) -> timedelta:
    starts = [one.start, other.start]
    if not all("T" in start for start in starts):
        starts = [start.partition("T")[0] for start in starts]
    earlier, later = sorted(datetime.fromisoformat(start).replace(tzinfo=UTC) for start in starts)
    return later - earlier


def _has_moved_in_place(profile: Profile) -> bool:
    former_places = [former.place for former in profile.former if former.place]
    return bool(profile.place) and not all(are_alike(place, profile.place) for place in former_places)


def _is_at_former_place(profile: Profile, mover: Profile) -> bool:
    is_at_former = any(are_alike(profile.place, former.place) for former in mover.former if former.place)
    return is_at_former and not are_alike(profile.place, mover.place)


# Status


def _with_status(member: GroupMember) -> GroupMember:
    status = _stated_status(member.record)
    if member.is_called_off:
        status = CANCELLED
    if status is None:
        return member
    return replace(member, record=replace(member.record, status=status))


def _stated_status(record: ExportedRecord) -> str | None:
    """Give what a record's calendar entry or the status rule would say. A story only tells of what is cancelled."""
    stated = stated_statuses(record)
    # Such as "sold out": "true".
    flags = status_texts(tuple((name, text) for name, text in record.text.items() if len(text) <= len("true")))
    stated.update(map(status_of_notice, flags))
    if any(_mentions_status(text[:_READ_LENGTH]) for text in record.text.values()):
        labels = dict(zip(record.text, told_apart(map(record.label_of, record.text)), strict=True))
        texts = {labels[name]: text for name, text in record.text.items() if name not in record.many}
        types = {label: record.types[name] for name, label in labels.items()}
        tags = {name: record.text.get(name, "") for name in record.many if record.label_of(name) == "category"}
        stated.add(find_status(Row(tags), texts, types, (), "status").get("status"))
    status = _weightiest(stated)
    if status and is_only_published(record) and "status" not in record.meanings.values():
        return None
    return status


def _status_of_all(records: Sequence[ExportedRecord], on_time: Sequence[ExportedRecord], moved_at: str) -> str | None:
    """Give the weightiest status that still holds."""
    listing_crawlers = {record.crawler for record in records if record.state == "listed"}

    def still_holds(record: ExportedRecord) -> bool:
        was_cancelled_before = record.status == CANCELLED and timestamp(record.updated) < moved_at
        is_off = record.status == POSTPONED or was_cancelled_before
        if is_off and all(days_of(each) != days_of(record) for each in on_time):
            # Another source has the new date already.
            return False
        if record.state == "listed" or not listing_crawlers:
            return True
        # A source that drops a show which it has called off does not take that back, unless it lists the show anew.
        return record.status in (CANCELLED, POSTPONED) and record.crawler not in listing_crawlers

    return _weightiest({record.status for record in records if record.status and still_holds(record)})


def _weightiest(stated: Collection[str | None]) -> str | None:
    return next((status for status in _STATUSES if status in stated), None)


def _disagreements(combined: ExportedRecord, records: Sequence[ExportedRecord], givers: Givers) -> list[Disagreement]:
    """List what the other sources say. What a source said before it dropped the record no longer counts."""
    found = []
    for record in records:
        if record.state != combined.state:
            continue
        for name, text in record.text.items():
            if name in givers and givers[name] is not record and differs(name, combined, record):
                found.append(Disagreement(name, record.crawler or "", text, record.values.get(name)))
    if found and is_only_published(combined):
        # Each paper tells a story in its own words.
        return []
    return found
