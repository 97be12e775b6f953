"""The lesson that a redesigned source starts from."""

from collections.abc import Iterable
from dataclasses import replace

from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.patterns.marks import Mark
from crawlers.training import Lesson


def start_afresh(old: Lesson, extractor: Extractor, document: Document) -> Lesson:
    """The new document, unmarked, with all that the old lesson says about fields, paging and records' own pages."""
    types, details = old.types | extractor.all_types, keeping(old, is_detail=True)
    lesson = Lesson.start(
        document, types=types, language=old.language, answers=extractor.settled, keeps_own_fields=False
    )
    for marks in details.page_marks.values():
        lesson, number = lesson.with_copy(details.copy_of(marks[0]))
        lesson = lesson.with_record([replace(mark, part=str(number)) for mark in marks])
    return replace(lesson, next_link=old.next_link if document.page else None)


def keeping(lesson: Lesson, is_detail: bool) -> Lesson:
    """With only the copies of one kind of page, and the marks on them."""
    kept = [number for number, copy in enumerate(lesson.copies) if copy.is_detail == is_detail]
    numbers = {str(old): str(new) for new, old in enumerate(kept)}

    def moved(marks: Iterable[Mark]) -> tuple[Mark, ...]:
        return tuple(replace(mark, part=numbers[mark.part]) for mark in marks if mark.part in numbers)

    records = {number: moved(marks) for number, marks in lesson.page_marks.items() if moved(marks)}
    copies = tuple(lesson.copies[number] for number in kept)
    return replace(lesson, copies=copies, page_marks=records, dismissed=moved(lesson.dismissed))
