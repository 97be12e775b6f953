"""An answer in Review adds to the crawler's marks, and so releases the rows that it settles."""

from dataclasses import replace

from crawlers import Extractor, FieldmarkError
from crawlers.data_fields import first_text
from crawlers.patterns.marks import Mark, quote, within_limit
from crawlers.training import Snapshot, TrainingExample, TrainingSet
from crawlers.training.extractors import learn_with_types
from webapp.models import Crawler, Draft, SourceRow, Version
from webapp.models.edits import Edit
from webapp.services.crawlers import edits
from webapp.services.marking import drafts
from webapp.services.review import guesses
from webapp.services.runs import store
from webapp.services.versions import NewVersion


def accept(stored: SourceRow, seen_version: int, seen: str = "") -> Edit:
    """Mark a row as its best guess has it. `seen` is the fingerprint of a preview, if the answer needed one."""
    crawler = _crawler_at(stored, seen_version)
    extractor = store.current_extractor(crawler)
    guess = guesses.best_guess(crawler, extractor, stored)
    if not guess.marks:
        raise FieldmarkError("There is no guess for this row. Choose “Mark it”.")
    if guess.objection:
        raise FieldmarkError(f"{guess.objection} So the row was not accepted. Choose “Correct the marks”.")
    marks = tuple(within_limit(stored.row, guess.marks, extractor.many))
    training_set = drafts.current_training_set(crawler).with_example(_as_record(stored, extractor, marks))
    return _learn_from(crawler, stored, training_set, "was accepted", seen)


def dismiss(stored: SourceRow, seen_version: int, seen: str = "") -> Edit:
    """Mark a row as not a record."""
    crawler = _crawler_at(stored, seen_version)
    example = TrainingExample.of_row(stored.row, lambda: drafts.captured_document(stored))
    training_set = drafts.current_training_set(crawler).with_example(example)
    return _learn_from(crawler, stored, training_set, "was marked as not a record", seen)


def choose(stored: SourceRow, seen_version: int, field: str, option: str, seen: str = "") -> Edit:
    """Answer a question such as "3 April or 4 March?" with the number of one of its options."""
    crawler = _crawler_at(stored, seen_version)
    question = guesses.best_guess(crawler, store.current_extractor(crawler), stored).questions.get(field)
    if question is None or option not in map(str, range(len(question.options))):
        raise edits.Outdated
    label, settled = question.options[int(option)]
    training_set = drafts.current_training_set(crawler)
    training_set = replace(training_set, answers=training_set.answers | {field: settled})
    return _learn_from(crawler, stored, training_set, f"was said to mean {label}", seen)


def _crawler_at(stored: SourceRow, seen_version: int) -> Crawler:
    crawler = Crawler.objects.defer("order").filter(pk=stored.crawler_id).first()
    if crawler is None or crawler.version.number != seen_version:
        raise edits.Outdated
    return crawler


def _learn_from(crawler: Crawler, stored: SourceRow, training_set: TrainingSet, what: str, seen: str) -> Edit:
    training_set, extractor = learn_with_types(training_set, crawler.zone_name, dict(crawler.version.fields))
    origin = f"In review, {quote(first_text(stored.row))} {what}."
    version = NewVersion(training_set, extractor, origin, crawler.version.since, Version.REVIEWED)
    edit = edits.make(edits.Proposal(crawler, version, answered=stored.pk), seen)
    # So that marks which are being edited meanwhile show the answer.
    for draft in Draft.objects.filter(crawler=crawler, based_on=edit.from_version, since=version.since):
        drafts.catch_up(draft)
    return edit


def _as_record(stored: SourceRow, extractor: Extractor, marks: tuple[Mark, ...]) -> TrainingExample:
    if stored.row.place is None:
        return TrainingExample(stored.row, marks)
    snapshot = Snapshot.of(drafts.captured_document(stored))
    if extractor.layout:
        rows = extractor.layout.find(snapshot.page)
        for number, found in enumerate(rows):
            has_cells = all(mark.is_on_attribute or mark.part in found.spots for mark in marks)
            if found.place == stored.row.place and has_cells:
                placed = extractor.marks_on_page(snapshot.page, rows, {number: marks})
                return TrainingExample(snapshot, tuple(placed[number]))
    raise FieldmarkError("This row is from an earlier layout of the page. Choose “Correct the marks” to mark it there.")
