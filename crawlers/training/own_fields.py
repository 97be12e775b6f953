"""The fields that rows bring themselves: a feed's title, and all those of a calendar or of schema.org records.

They stay beside the marked fields until a person replaces or removes them.
"""

from dataclasses import replace

from crawlers.exports.roles import TITLES
from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.pages.described import STATUS
from crawlers.training.lesson import AUTOMATIC, Lesson


def available_own_fields(lesson: Lesson) -> dict[str, str]:
    """Each with its type, whether it is kept or not."""
    if lesson.sample.fields:
        return dict(lesson.sample.fields)
    has_titles = lesson.list_copy is None and any("title" in row.parts for row in lesson.sample.rows)
    if has_titles and lesson.has_list_marks and "title" not in lesson.marked_fields:
        return {"title": "text"}
    return {}


def kept_own_fields(lesson: Lesson) -> dict[str, str]:
    available = available_own_fields(lesson)
    if _keeps_only_status(lesson):
        available = {name: type for name, type in available.items() if name == STATUS}
    elif not _keeps_own_fields(lesson):
        return {}
    return {name: type for name, type in available.items() if name not in lesson.removed_fields}


def _keeps_only_status(lesson: Lesson) -> bool:
    """Marks that describe a page's records from the start must not hide that its data calls one cancelled."""
    is_described_page = lesson.list_copy is not None and bool(lesson.sample.fields)
    return is_described_page and lesson.keeps_own_fields is None and not _keeps_own_fields(lesson)


def _keeps_own_fields(lesson: Lesson) -> bool:
    if not lesson.has_list_marks:
        return True
    if lesson.keeps_own_fields is not None:
        return lesson.keeps_own_fields
    marks = [mark for row in lesson.marks.values() for mark in row]
    if lesson.list_copy is not None:
        # Whoever marks a title on the page describes its records from the start.
        marks = [mark for row in lesson.page_marks.values() for mark in row if not lesson.copy_of(mark).is_detail]
        return not any(mark.field.lower() in TITLES for mark in marks)
    if lesson.sample.fields:
        return True
    return not any(mark.part == "title" and mark.field.lower() in TITLES for mark in marks)


def with_own_fields(extractor: Extractor, lesson: Lesson) -> Extractor:
    """`extractor` was learned from the lesson's marks alone."""
    own = kept_own_fields(lesson)
    if _keeps_only_status(lesson):
        added = {name: type for name, type in own.items() if name not in extractor.types}
        return replace(extractor, types=extractor.types | added, own_fields=tuple(own), takes_status_and_offsets=True)
    if not own:
        return extractor
    for name in own:
        if lesson.types.get(name, AUTOMATIC) != AUTOMATIC:
            own[name] = lesson.types[name]
    if not extractor.patterns.fields:
        return replace(extractor, types=own)
    added = {name: type for name, type in extractor.types.items() if name not in own}
    return replace(extractor, types=own | added, own_fields=tuple(own), has_finished_rows=bool(lesson.sample.fields))


def without_own_field(lesson: Lesson, name: str) -> Lesson:
    return replace(lesson, removed_fields=tuple(dict.fromkeys([*lesson.removed_fields, name])))


def with_own_field(lesson: Lesson, name: str) -> Lesson:
    """Brings back that one, and leaves the others as they are."""
    if name == STATUS and _keeps_only_status(lesson):
        return replace(lesson, removed_fields=tuple(other for other in lesson.removed_fields if other != name))
    kept = {*kept_own_fields(lesson), name}
    removed = tuple(other for other in available_own_fields(lesson) if other not in kept)
    return replace(lesson, keeps_own_fields=True, removed_fields=removed)


def with_own_fields_as_in(lesson: Lesson, old: Lesson) -> Lesson:
    """For the lesson of a redesigned source, whose records must keep the fields that they had."""
    if _keeps_only_status(old):
        undecided = replace(lesson, keeps_own_fields=None, removed_fields=old.removed_fields)
        return undecided if _keeps_only_status(undecided) else replace(undecided, keeps_own_fields=False)
    keeps = bool(kept_own_fields(old)) if lesson.has_list_marks or old.sample.fields else old.keeps_own_fields
    return replace(lesson, keeps_own_fields=keeps, removed_fields=old.removed_fields)


def with_new_own_fields(lesson: Lesson, document: Document) -> Lesson | None:
    """With the fields that the document's records are the first to have. None if that changes no record."""
    if _keeps_only_status(lesson):
        if STATUS in lesson.sample.fields or STATUS not in document.fields:
            return None
    elif lesson.has_list_marks and not (lesson.sample.fields and _keeps_own_fields(lesson)):
        return None
    if document.fields.keys() <= lesson.sample.fields.keys():
        return None
    return replace(lesson, sample=replace(lesson.sample, fields=lesson.sample.fields | document.fields))
