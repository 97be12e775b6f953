"""An answer in the inbox teaches the crawler, and so releases the rows that it settles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.timezone import now

from crawlers import Extractor, FieldmarkError
from crawlers.lessons import Copy, Lesson, extractor_of
from crawlers.patterns.marks import Mark, quote
from webapp.models import Crawler, Draft, Record, SourceRow, Version
from webapp.services.keeping import captures
from webapp.services.running import changes, storing
from webapp.services.running.changes import Change, Changes
from webapp.services.running.matching import stored_rows
from webapp.services.teaching import drafts
from webapp.services.upkeep import inbox, rereading
from webapp.services.upkeep.versions import NewVersion

Teaching = Callable[[Lesson], Lesson]


class Outdated(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("That crawler's marks have changed since the page was shown, so nothing was done. Look again.")


@dataclass(frozen=True, slots=True)
class Answered:
    version: int
    # How many rows no longer wait.
    settled: int


def accept(stored: SourceRow, seen_version: int) -> Answered:
    crawler = stored.crawler
    extractor = storing.current_extractor(crawler)
    marks, _ = inbox.guess(crawler, extractor, stored.row)
    if not marks:
        raise FieldmarkError("There is no guess for this row. Choose “Mark it”.")
    return _teach(stored, seen_version, _marking(stored, extractor, marks), "was accepted")


def dismiss(stored: SourceRow, seen_version: int) -> Answered:
    return _teach(stored, seen_version, _dismissal(stored), "was marked as not a record")


def choose(stored: SourceRow, seen_version: int, field: str, option: int) -> Answered:
    """Answers a question such as "3 April or 4 March?"."""
    _, questions = inbox.guess(stored.crawler, storing.current_extractor(stored.crawler), stored.row)
    if field not in questions or option not in range(len(questions[field].options)):
        raise Outdated
    label, settled = questions[field].options[option]

    def teaching(lesson: Lesson) -> Lesson:
        return replace(lesson, answers=lesson.answers | {field: settled})

    return _teach(stored, seen_version, teaching, f"was said to mean {label}")


@transaction.atomic
def undo(crawler_id: int, number: int) -> None:
    crawler = Crawler.objects.select_for_update().get(pk=crawler_id)
    if (crawler.version.number, crawler.version.kind) != (number, Version.REVIEWED):
        raise Outdated
    earlier = crawler.versions.get(number=number - 1)
    version = NewVersion(earlier.lesson, earlier.extractor, "The last answer was taken back.", earlier.since)
    rereading.teach(crawler_id, version)
    _hold_again(Crawler.objects.get(pk=crawler_id), crawler.version.released)


def _hold_again(crawler: Crawler, released: list[list[Any]]) -> None:
    """Each row waits as it did, with the record that it had then, if any."""
    found = Changes()
    rows = stored_rows(crawler).in_bulk([pk for pk, *_ in released])
    for pk, cause, reason, text, values in released:
        if (row := rows.get(pk)) and not (record := row.record).withdrawn:
            found.hold(row, cause, reason)
            earlier = text and Record(crawler=crawler, text=text, values=values, link=record.link, image=record.image)
            found.records.append(Change("changed" if earlier else "withdrawn", row, record, earlier or None))
    changes.write(crawler, found, now())


@transaction.atomic
def _teach(stored: SourceRow, seen_version: int, teaching: Teaching, what: str) -> Answered:
    crawler = Crawler.objects.select_for_update().get(pk=stored.crawler_id)
    if crawler.version.number != seen_version:
        raise Outdated
    lesson, since = teaching(drafts.current_lesson(crawler)), crawler.version.since
    origin = f"In review, {quote(next(iter(stored.row.parts.values()), ''))} {what}."
    version = NewVersion(lesson, extractor_of(lesson, crawler.zone_name), origin, since, Version.REVIEWED)
    rereading.teach(crawler.pk, version, answered=stored.pk)
    # Or saving marks that are being edited meanwhile would forget the answer.
    for draft in Draft.objects.filter(crawler=crawler, since=since):
        drafts.teach(draft, teaching)
    return Answered(seen_version + 1, crawler.held_count - Crawler.objects.get(pk=crawler.pk).held_count)


def _marking(stored: SourceRow, extractor: Extractor, marks: tuple[Mark, ...]) -> Teaching:
    if stored.row.place is None:
        return lambda lesson: lesson.with_marked_row(stored.row, marks)
    copy = _copy_of(stored)
    rows = extractor.layout.find(copy.page) if extractor.layout else []
    found = next((row for row in rows if (row.element.start, row.element.end) == stored.row.place), None)
    if found is None or not {mark.part for mark in marks} <= found.spots.keys():
        raise FieldmarkError(
            "This row is from an earlier layout of the page. Choose “Correct the marks” to mark it there."
        )

    def teaching(lesson: Lesson) -> Lesson:
        lesson, number = lesson.with_copy(copy)
        return lesson.with_record(found.on_page(marks, str(number)))

    return teaching


def _dismissal(stored: SourceRow) -> Teaching:
    if (place := stored.row.place) is None:
        return lambda lesson: lesson.with_marked_row(stored.row, ())
    copy = _copy_of(stored)

    def teaching(lesson: Lesson) -> Lesson:
        lesson, number = lesson.with_copy(copy)
        return replace(lesson, dismissed=(*lesson.dismissed, Mark("", str(number), *place)))

    return teaching


def _copy_of(stored: SourceRow) -> Copy:
    if stored.capture is None:
        raise drafts.Expired
    return Copy.of(captures.sheet_of(stored.capture).document)
