"""The state of the marking screen, as data for its script, and the edit that each click makes."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from crawlers import Extractor, FieldmarkError, Result
from crawlers.date_wording import normal_form_in_words
from crawlers.patterns import advice
from crawlers.patterns.marks import Mark
from crawlers.scope import STORY_FIELDS
from crawlers.serialization import to_data
from crawlers.training import AUTOMATIC, TrainingExample, TrainingSet, detail_extractor_of, list_extractor_of
from crawlers.training.editing import OFFERED, has_room_for
from crawlers.training.extractors import for_each_field, with_for_each_of, without_removed_fields
from crawlers.training.own_fields import available_own_fields, kept_own_fields
from crawlers.values.context import DATE_TYPES
from webapp.models import Draft
from webapp.services.marking import actions, addresses, dismissals, drafts, lists, rules, saving, suggested
from webapp.services.marking.fields import colours
from webapp.services.marking.odd_values import find_odd_values
from webapp.services.marking.rows import FeedRows, PageRows, ShownRow, is_of_site

# Before anything is learned, marks are proposed in this many rows.
PROPOSED_ROWS = 30
NOT_DESCRIBED = "A row that you marked is none of the records that the page describes. Mark its title too."


def edit(draft: Draft, request: actions.Request) -> Draft:
    """Apply what the screen asks for."""
    with actions.refusing_malformed():
        action = request["action"]
        is_for_other_list = request.get("list", _list_key(draft)) != _list_key(draft)
    if is_for_other_list:
        # Another tab has changed the list. The new state tells this one to load it.
        return draft
    if action == "undo":
        return drafts.undo(draft.pk)
    if action == "list":
        return drafts.start_afresh(draft.pk, partial(lists.on_other_list, path=request.get("path")))

    def change(training_set: TrainingSet) -> TrainingSet:
        if action == "clean" and draft.crawler is None:
            return suggested.without_marks(training_set)
        if action == "suggest" and draft.crawler is None:
            with actions.refusing_malformed():
                return suggested.with_suggestion(training_set, suggested.wanted_for(draft), request.get("table"))
        is_undecided = training_set.sample.fields and training_set.keeps_own_fields is None
        if is_undecided and draft.crawler and not draft.crawler.version.training_set.has_list_marks:
            # Its own fields are published already, so not even a marked title starts them afresh.
            training_set = replace(training_set, keeps_own_fields=True)
        if action == "build_link":
            return addresses.build(training_set, request, drafts.zone_name(draft)).training_set
        return actions.apply(training_set, request)

    return drafts.edit(draft.pk, change)


def _list_key(draft: Draft) -> str:
    return json.dumps(draft.sample.get("list", []))


def state(draft: Draft, shown: FeedRows | PageRows) -> dict[str, Any]:
    """Learn from the draft's marks, and tell what becomes of each row that is shown."""
    training_set = shown.training_set
    extractor = None
    problem = ""
    try:
        extractor = _learn(shown.learned_from, shown.is_detail, drafts.zone_name(draft))
        extractor = extractor and rules.with_shown_rules(training_set, with_for_each_of(shown.learned_from, extractor))
    except FieldmarkError as error:
        problem = str(error)
    result = shown.read(extractor) if extractor else None

    marked_fields = training_set.marked_fields
    for example in training_set.examples:
        for row in shown.rows_of(example):
            is_unread = row.state == "open" and row.place is not None
            if example.marks and is_unread and extractor and extractor.has_finished_rows:
                problem = NOT_DESCRIBED
            _show_example(row, example, marked_fields, training_set.many)
    besides_rows = shown.finish()
    following = None if shown.is_partial else _row_to_mark(shown)
    # Advice, counts and complaints wait for the whole page.
    whole_result = None if shown.is_partial else result
    _add_offers(shown, following)

    data: dict[str, Any] = to_data(
        {
            "is_partial": shown.is_partial,
            "next": following,
            "unplaced": [],
            **besides_rows,
            **_summarise(result, extractor),
            **_describe_fields(training_set, extractor, shown.is_detail),
            **rules.describe_rules(shown, extractor, whole_result, drafts.zone_name(draft)),
            **dismissals.describe_dismissals(shown, whole_result),
            "list": _list_key(draft),
            "data_paging": _data_paging(shown),
            "problem": "" if shown.is_partial else problem,
            "language": training_set.language,
            "own_page": training_set.own_page,
            "for_each": for_each_field(training_set),
            "can_undo": bool(draft.history),
            "odd": find_odd_values(whole_result, extractor),
            "dates_in_words": _dates_in_words(result, extractor),
            "is_suggested": any(example.suggested for example in training_set.examples),
            "is_clean": training_set == suggested.without_marks(training_set),
            "fingerprint": saving.fingerprint(draft),
        }
    )
    return data | {"rows": [row.to_data() for row in shown.rows]}


def _data_paging(shown: FeedRows | PageRows) -> dict[str, int] | None:
    """Give how many pages of data are read, which is 0 for only the first. None for any other kind of rows."""
    link = shown.training_set.next_link
    if shown.is_detail or not shown.training_set.list_path:
        return None
    return {"pages": link.most_pages if link else 0}


def _learn(training_set: TrainingSet, is_detail: bool, timezone: str) -> Extractor | None:
    if is_detail:
        return detail_extractor_of(training_set, timezone)
    if training_set.has_list_marks or training_set.sample.fields:
        return without_removed_fields(list_extractor_of(training_set, timezone))
    return None


def _show_example(row: ShownRow, example: TrainingExample, marked_fields: set[str], many: tuple[str, ...]) -> None:
    """Show what a person has said about a row.

    What was read for a field that is newer than its marks stays a guess, and so do the items that were not marked.
    """
    newer = example.unknown & marked_fields
    row.state = "marked" if example.marks else "dismissed"
    row.marks = list(example.marks)
    row.suggested = sorted(example.suggested & example.fields)
    row.is_suggested = example.is_suggested
    further = [guess for guess in row.guesses if guess.field in newer or guess.field in many]
    row.guesses = [guess for guess in further if has_room_for(example.row, guess, row.marks)]
    row.unknown = sorted(newer - {guess.field for guess in row.guesses})


def _row_to_mark(shown: FeedRows | PageRows) -> int | None:
    """Advise a row: a typical one to begin with, and then one of the largest kind that is not read."""
    rows = shown.rows
    answered = {number for number, row in enumerate(rows) if row.state in ("marked", "dismissed")}
    # A value that is not understood is no reason to mark a row.
    held = {number: row.cause for number, row in enumerate(rows) if row.state == "held" and row.cause != "value"}
    is_all_read = not held and all(row.state != "open" for row in rows)
    if is_all_read and shown.training_set.examples_of(shown.is_detail):
        return None
    return advice.row_to_mark(shown.texts(), shown.signatures(), answered, held)


def _add_offers(shown: FeedRows | PageRows, following: int | None) -> None:
    language = shown.training_set.language or shown.document.language
    for number, row in enumerate(shown.rows):
        is_early_and_open = row.state == "open" and number < PROPOSED_ROWS
        if row.marks or number == following or is_early_and_open:
            _offer(row, shown.propose_marks(number, language))


def _offer(row: ShownRow, marks: Iterable[Mark]) -> None:
    for mark in marks:
        taken = [*row.marks, *row.guesses, *row.offers]
        if not any(mark.field == other.field or mark.overlaps(other) for other in taken):
            row.offers.append(mark)


def _summarise(result: Result | None, extractor: Extractor | None) -> dict[str, Any]:
    if result is None or extractor is None:
        return {"columns": [], "questions": [], "lists": [], "read": 0, "records": 0, "skipped": 0, "filled": {}}
    return {
        "columns": list(extractor.all_types),
        "questions": [{"field": name, **to_data(question)} for name, question in result.questions.items()],
        "lists": extractor.published_lists,
        "read": result.rows_read,
        "records": len(result.records),
        "skipped": len(result.skipped),
        "filled": {name: sum(name in record.text for record in result.records) for name in extractor.all_types},
    }


def _dates_in_words(result: Result | None, extractor: Extractor | None) -> dict[str, str]:
    """Give each date's normal form as screens write it. A list has one on each line."""
    if result is None or extractor is None:
        return {}
    names = [name for name, type in extractor.all_types.items() if type in DATE_TYPES]
    forms = {record.forms.get(name, "") for record in [*result.records, *result.skipped] for name in names}
    return {form: "\n".join(map(normal_form_in_words, form.split("\n"))) for form in forms}


def _describe_fields(training_set: TrainingSet, extractor: Extractor | None, is_detail: bool) -> dict[str, Any]:
    marked = training_set.marked_fields
    learned = extractor.types if extractor else {}
    set_by_rules = extractor.rule_types if extractor else {}
    built = training_set.built_links
    own = {}
    left_out = []
    if not is_detail:
        own = kept_own_fields(training_set)
        left_out = [name for name in available_own_fields(training_set) if name not in own and name not in marked]
    fields = []
    offered = OFFERED
    if is_of_site(training_set):
        offered = OFFERED | STORY_FIELDS
    for name, colour in colours([*offered, *training_set.types, *own, *set_by_rules]).items():
        type = training_set.types.get(name) or own.get(name) or set_by_rules.get(name) or offered[name]
        if type == AUTOMATIC:
            type = learned.get(name, "text")
        fields.append(
            {
                "name": name,
                "colour": colour,
                "type": type,
                "many": name in training_set.many,
                "used": name in marked or name in own or name in set_by_rules or name in built,
                "built_from": built[name].fields if name in built else None,
                "can_be_list": name in marked or name in own,
                "is_own": name in own and name not in marked,
                "answered": name in training_set.answers,
            }
        )
    return {"fields": fields, "left_out": left_out}
