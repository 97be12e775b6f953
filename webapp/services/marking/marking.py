"""What the marking screen shows, as data for its script. `copy` is a stored page's number, or None for a feed."""

from dataclasses import replace
from typing import Any

from crawlers import Extractor, FieldmarkError, training
from crawlers.patterns import advice, proposals
from crawlers.stored import to_data
from crawlers.training import AUTOMATIC, SAMPLE_ROWS, Lesson
from crawlers.training.own_fields import available_own_fields, kept_own_fields
from webapp.models import Draft
from webapp.services.marking import actions, drafts, page_marking
from webapp.services.marking.fields import OFFERED, colours
from webapp.services.marking.page_actions import Request
from webapp.services.marking.shown_rows import ShownRow, add_offers, show_marks, show_result

PROPOSED_ROWS = 30


def copy_asked(lesson: Lesson, given: str | None) -> int | None:
    numbers = [str(number) for number in range(len(lesson.copies))]
    if given and given in numbers:
        return int(given)
    # A site has no list, but only its sample stories.
    return len(numbers) - 1 if numbers and not lesson.sample.rows and lesson.list_copy is None else lesson.list_copy


def sample(lesson: Lesson, copy: int | None) -> dict[str, Any]:
    """What never changes while marking."""
    if copy is not None:
        return page_marking.sample(lesson, copy)
    rows = lesson.sample.rows
    groups = advice.group_alike(dict(enumerate(advice.looks(rows))))
    return {
        "rows": [list(row.parts.items()) for row in rows],
        "groups": [group for group in groups if len(group) > 1],
        "others": sorted(group[0] for group in groups if len(group) == 1),
        "is_full": len(rows) >= SAMPLE_ROWS,
    }


def edit(draft: Draft, request: Request) -> Draft:
    """Applies what the screen asks for."""
    if request == {"action": "undo"}:
        return drafts.undo(draft.pk)
    is_saved_unmarked = draft.crawler is not None and not draft.crawler.version.lesson.has_list_marks

    def change(lesson: Lesson) -> Lesson:
        if is_saved_unmarked and lesson.sample.fields and lesson.keeps_own_fields is None:
            # They are published already, so not even a marked title starts them afresh.
            lesson = replace(lesson, keeps_own_fields=True)
        return actions.apply(lesson, request)

    return drafts.edit(draft.pk, change)


def state(draft: Draft, copy: int | None) -> dict[str, Any]:
    lesson, extractor, problem = draft.lesson, None, ""
    is_detail = copy is not None and lesson.copies[copy].is_detail
    try:
        if is_detail:
            extractor = training.detail_extractor_of(lesson, drafts.zone_name(draft))
        elif lesson.has_list_marks or lesson.sample.fields:
            extractor = training.list_extractor_of(lesson, drafts.zone_name(draft))
    except FieldmarkError as error:
        problem = str(error)
    shown = _feed_state(lesson, extractor) if copy is None else page_marking.state(lesson, copy, extractor)
    own = {} if is_detail else kept_own_fields(lesson)
    available = {} if is_detail else available_own_fields(lesson)
    general = {
        "fields": _fields(lesson, extractor, own),
        "left_out": [name for name in available if name not in own and name not in lesson.marked_fields],
        "language": lesson.language,
        "can_undo": bool(draft.history),
    }
    blank = {"columns": [], "questions": [], "read": 0, "filled": {}, "unplaced": [], "problem": problem}
    data: dict[str, Any] = to_data(blank | shown | general)
    return data


def _feed_state(lesson: Lesson, extractor: Extractor | None) -> dict[str, Any]:
    sample = lesson.sample
    rows = [ShownRow(link=row.link) for row in sample.rows]
    shown = show_result(rows, extractor.extract(sample), extractor) if extractor else {}
    held = {number: row.cause for number, row in enumerate(rows) if row.state == "held" and row.cause != "value"}
    for number, marks in lesson.marks.items():
        if marks:
            show_marks(rows[number], marks, lesson.marked_fields.intersection(lesson.unknown.get(number, ())))
        else:
            rows[number].state, rows[number].guesses = "dismissed", []
    following = advice.row_to_mark(sample.rows, advice.looks(sample.rows), lesson.marks, held)
    labels = proposals.recurring_labels(sample.rows)
    for number, (shown_row, row) in enumerate(zip(rows, sample.rows, strict=True)):
        if shown_row.marks and extractor and not (learned := extractor.cutter.guess(row)).doubt:
            # A field that was taught on a later row may be in this one too.
            add_offers(shown_row, learned.marks)
        if shown_row.marks or number == following or (shown_row.state == "open" and number < PROPOSED_ROWS):
            add_offers(shown_row, proposals.propose(row, labels, lesson.language or sample.language))
    return shown | {"rows": rows, "next": following}


def _fields(lesson: Lesson, extractor: Extractor | None, own: dict[str, str]) -> list[dict[str, Any]]:
    learned, marked, fields = extractor.types if extractor else {}, lesson.marked_fields, []
    for name, colour in colours([*lesson.types, *own]).items():
        chosen = lesson.types.get(name) or own.get(name) or OFFERED[name]
        fields.append(
            {
                "name": name,
                "colour": colour,
                "type": learned.get(name, "text") if chosen == AUTOMATIC else chosen,
                "used": name in marked or name in own,
                "is_own": name in own and name not in marked,
                "answered": name in lesson.answers,
            }
        )
    return fields
