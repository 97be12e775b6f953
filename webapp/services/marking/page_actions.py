"""What the marking screen can ask for on a page. A request names a copy, and the `place` of a row on it if any."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from crawlers import FieldmarkError
from crawlers.pages import next_link
from crawlers.pages.next_link import MOST_PAGES, NextLink
from crawlers.patterns.marks import Mark
from crawlers.training import TrainingSet

Request = Mapping[str, Any]


def record_for(
    training_set: TrainingSet, request: Request, new: list[Mark], guesses: list[Mark]
) -> tuple[int, list[Mark]]:
    """The record that new marks belong to, and the marks that it has so far."""
    part, on_copy = str(request["copy"]), _records_on(training_set, request)
    last = max(on_copy, default=None)
    if last is not None and (request.get("to_last") or training_set.snapshots[request["copy"]].is_detail):
        return last, list(on_copy[last])
    if (number := _record_at(training_set, request)) is not None:
        return number, list(on_copy[number])
    # Text outside the rows found so far, like a heading or a neighbouring line, widens the record being marked.
    is_outside = not request.get("place") or all(
        guess.overlaps(mark) and mark.field not in training_set.marked_fields for guess in guesses for mark in new
    )
    if last is not None and new and is_outside and not {mark.field for mark in new} & {m.field for m in on_copy[last]}:
        return last, list(on_copy[last])
    return max(training_set.page_marks, default=-1) + 1, [guess for guess in guesses if guess.part == part]


def clear(training_set: TrainingSet, request: Request) -> TrainingSet:
    stretch = _stretch(training_set, request)
    training_set = replace(
        training_set, dismissed=tuple(mark for mark in training_set.dismissed if not mark.overlaps(stretch))
    )
    number = _record_at(training_set, request)
    return training_set if number is None else training_set.with_page_marks(number, ())


def dismiss(training_set: TrainingSet, request: Request) -> TrainingSet:
    training_set = clear(training_set, request)
    return replace(training_set, dismissed=(*training_set.dismissed, _stretch(training_set, request)))


def follow(training_set: TrainingSet, request: Request) -> TrainingSet:
    """Follows the link with the given address and text. Without one, only the first page is read."""
    if not request["address"]:
        return replace(training_set, next_link=None)
    copy = training_set.snapshots[request["copy"]]
    leading = [link for link in next_link.links(copy.page, copy.url) if link.address == request["address"]]
    if not leading:
        raise FieldmarkError("That link does not lead to another page. Choose the one that says “next”.")
    clicked = [link for link in leading if copy.page.text_of(link.anchor).split() == request["text"].split()]
    anchor = next_link.best_named(copy.page, clicked or leading).anchor
    most_pages = training_set.next_link.most_pages if training_set.next_link else next_link.DEFAULT_PAGES
    return replace(training_set, next_link=NextLink.like(copy.page, anchor, most_pages))


def limit_pages(training_set: TrainingSet, request: Request) -> TrainingSet:
    if training_set.next_link is None or not 1 <= int(request["pages"]) <= MOST_PAGES:
        raise FieldmarkError(f"A list can be followed for 1 to {MOST_PAGES} pages.")
    return replace(training_set, next_link=replace(training_set.next_link, most_pages=int(request["pages"])))


def _records_on(training_set: TrainingSet, request: Request) -> dict[int, tuple[Mark, ...]]:
    return {number: marks for number, marks in training_set.page_marks.items() if marks[0].part == str(request["copy"])}


def _record_at(training_set: TrainingSet, request: Request) -> int | None:
    """By its last mark, since the earlier ones may be headings that it shares."""
    if not request.get("place"):
        return None
    stretch = _stretch(training_set, request)
    return next(
        (number for number, marks in _records_on(training_set, request).items() if marks[-1].overlaps(stretch)), None
    )


def _stretch(training_set: TrainingSet, request: Request) -> Mark:
    start, end = map(int, request["place"])
    if not 0 <= start < end <= len(training_set.pages.parts[str(request["copy"])]):
        raise ValueError
    return Mark("", str(request["copy"]), start, end)
