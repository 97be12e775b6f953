"""What the marking screen shows, as data for its script. `copy` is a stored page's number, or None for a feed."""

from dataclasses import replace
from typing import Any

from crawlers import Extractor, FieldmarkError, training
from crawlers.patterns import suggest
from crawlers.serialization import to_data
from crawlers.training import AUTOMATIC, SAMPLE_ROWS, TrainingSet
from crawlers.training.own_fields import available_own_fields, kept_own_fields
from webapp.models import Draft
from webapp.services.marking import actions, drafts, page_marking
from webapp.services.marking.fields import OFFERED, colours
from webapp.services.marking.page_actions import Request
from webapp.services.marking.shown_rows import ShownRow, add_offers, show_marks, show_result

PROPOSED_ROWS = 30


def copy_asked(training_set: TrainingSet, given: str | None) -> int | None:
    numbers = [str(number) for number in range(len(training_set.snapshots))]
    if given and given in numbers:
        return int(given)
    # A site has no list, but only its sample stories.
    return (
        len(numbers) - 1
        if numbers and not training_set.sample.rows and training_set.list_copy is None
        else training_set.list_copy
    )


def sample(training_set: TrainingSet, copy: int | None) -> dict[str, Any]:
    """What never changes while marking."""
    if copy is not None:
        return page_marking.sample(training_set, copy)
    rows = training_set.sample.rows
    groups = suggest.group_alike(dict(enumerate(suggest.row_signatures(rows))))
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
    is_saved_unmarked = draft.crawler is not None and not draft.crawler.version.training_set.has_list_marks

    def change(training_set: TrainingSet) -> TrainingSet:
        if is_saved_unmarked and training_set.sample.fields and training_set.keeps_own_fields is None:
            # They are published already, so not even a marked title starts them afresh.
            training_set = replace(training_set, keeps_own_fields=True)
        return actions.apply(training_set, request)

    return drafts.edit(draft.pk, change)


def state(draft: Draft, copy: int | None) -> dict[str, Any]:
    training_set, extractor, problem = draft.training_set, None, ""
    is_detail = copy is not None and training_set.snapshots[copy].is_detail
    try:
        if is_detail:
            extractor = training.detail_extractor_of(training_set, drafts.zone_name(draft))
        elif training_set.has_list_marks or training_set.sample.fields:
            extractor = training.list_extractor_of(training_set, drafts.zone_name(draft))
    except FieldmarkError as error:
        problem = str(error)
    shown = _feed_state(training_set, extractor) if copy is None else page_marking.state(training_set, copy, extractor)
    own = {} if is_detail else kept_own_fields(training_set)
    available = {} if is_detail else available_own_fields(training_set)
    general = {
        "fields": _fields(training_set, extractor, own),
        "left_out": [name for name in available if name not in own and name not in training_set.marked_fields],
        "language": training_set.language,
        "can_undo": bool(draft.history),
    }
    blank = {"columns": [], "questions": [], "read": 0, "filled": {}, "unplaced": [], "problem": problem}
    data: dict[str, Any] = to_data(blank | shown | general)
    return data


def _feed_state(training_set: TrainingSet, extractor: Extractor | None) -> dict[str, Any]:
    sample = training_set.sample
    rows = [ShownRow(link=row.link) for row in sample.rows]
    shown = show_result(rows, extractor.extract(sample), extractor) if extractor else {}
    held = {number: row.cause for number, row in enumerate(rows) if row.state == "held" and row.cause != "value"}
    for number, marks in training_set.marks.items():
        if marks:
            show_marks(
                rows[number], marks, training_set.marked_fields.intersection(training_set.unknown.get(number, ()))
            )
        else:
            rows[number].state, rows[number].guesses = "dismissed", []
    following = suggest.row_to_mark(sample.rows, suggest.row_signatures(sample.rows), training_set.marks, held)
    labels = suggest.recurring_labels(sample.rows)
    for number, (shown_row, row) in enumerate(zip(rows, sample.rows, strict=True)):
        if shown_row.marks and extractor and not (learned := extractor.cutter.guess(row)).doubt:
            # A field that was taught on a later row may be in this one too.
            add_offers(shown_row, learned.marks)
        if shown_row.marks or number == following or (shown_row.state == "open" and number < PROPOSED_ROWS):
            add_offers(shown_row, suggest.propose_marks(row, labels, training_set.language or sample.language))
    return shown | {"rows": rows, "next": following}


def _fields(training_set: TrainingSet, extractor: Extractor | None, own: dict[str, str]) -> list[dict[str, Any]]:
    learned, marked, fields = extractor.types if extractor else {}, training_set.marked_fields, []
    for name, colour in colours([*training_set.types, *own]).items():
        chosen = training_set.types.get(name) or own.get(name) or OFFERED[name]
        fields.append(
            {
                "name": name,
                "colour": colour,
                "type": learned.get(name, "text") if chosen == AUTOMATIC else chosen,
                "used": name in marked or name in own,
                "is_own": name in own and name not in marked,
                "answered": name in training_set.answers,
            }
        )
    return fields
