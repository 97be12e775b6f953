"""An answer in the inbox teaches the crawler, and so releases the rows that it settles."""

from collections.abc import Callable
from dataclasses import replace

from crawlers import Extractor, FieldmarkError
from crawlers.patterns.marks import Mark, quote
from crawlers.training import Snapshot, TrainingExample, TrainingSet, extractor_of
from webapp.models import Crawler, Draft, SourceRow, Version
from webapp.models.edits import Edit
from webapp.services.captures import captures
from webapp.services.crawlers import edits
from webapp.services.marking import drafts
from webapp.services.review import guesses
from webapp.services.runs import store
from webapp.services.versions import NewVersion

Teaching = Callable[[TrainingSet], TrainingSet]


def accept(stored: SourceRow, seen_version: int, seen: str = "") -> Edit:
    """`seen` is the fingerprint of a preview, which an answer needs if it changes many records."""
    extractor = store.current_extractor(stored.crawler)
    guess = guesses.best_guess(stored.crawler, extractor, stored)
    if not guess.marks:
        raise FieldmarkError("There is no guess for this row. Choose “Mark it”.")
    if guess.objection:
        raise FieldmarkError(f"{guess.objection} So the row was not accepted. Choose “Correct the marks”.")
    return _teach(stored, seen_version, seen, _marking(stored, extractor, guess.marks), "was accepted")


def dismiss(stored: SourceRow, seen_version: int, seen: str = "") -> Edit:
    return _teach(stored, seen_version, seen, _dismissal(stored), "was marked as not a record")


def choose(stored: SourceRow, seen_version: int, field: str, option: str, seen: str = "") -> Edit:
    """Answers a question such as "3 April or 4 March?"."""
    questions = guesses.best_guess(stored.crawler, store.current_extractor(stored.crawler), stored).questions
    options = questions[field].options if field in questions else []
    if option not in map(str, range(len(options))):
        raise edits.Outdated
    label, settled = options[int(option)]

    def teaching(training_set: TrainingSet) -> TrainingSet:
        return replace(training_set, answers=training_set.answers | {field: settled})

    return _teach(stored, seen_version, seen, teaching, f"was said to mean {label}")


def _teach(stored: SourceRow, seen_version: int, seen: str, teaching: Teaching, what: str) -> Edit:
    crawler = Crawler.objects.get(pk=stored.crawler_id)
    if crawler.version.number != seen_version:
        raise edits.Outdated
    training_set, extractor = _learned(crawler, teaching(drafts.current_training_set(crawler)))
    origin = f"In review, {quote(next(iter(stored.row.parts.values()), ''))} {what}."
    version = NewVersion(training_set, extractor, origin, crawler.version.since, Version.REVIEWED)
    edit = edits.make(edits.Proposal(crawler, version, answered=stored.pk), seen)
    # So that marks which are being edited meanwhile show the answer.
    for draft in Draft.objects.filter(crawler=crawler, based_on=seen_version, since=version.since):
        drafts.catch_up(draft)
    return edit


def _learned(crawler: Crawler, training_set: TrainingSet) -> tuple[TrainingSet, Extractor]:
    """An answer changes no field's type. One that was taken from the values could turn to text, and let anything in."""
    extractor, types = extractor_of(training_set, crawler.zone_name), dict(crawler.version.fields)
    turned = {name: types[name] for name, type in extractor.all_types.items() if types.get(name, type) != type}
    if not turned:
        return training_set, extractor
    training_set = replace(training_set, types=training_set.types | turned)
    return training_set, extractor_of(training_set, crawler.zone_name)


def _marking(stored: SourceRow, extractor: Extractor, marks: tuple[Mark, ...]) -> Teaching:
    if stored.row.place is None:
        return lambda training_set: training_set.with_example(TrainingExample(stored.row, marks))
    copy = _copy_of(stored)
    rows = extractor.layout.find(copy.page) if extractor.layout else []
    found = next((row for row in rows if (row.element.start, row.element.end) == stored.row.place), None)
    if found is None or not {mark.part for mark in marks} <= found.spots.keys():
        raise FieldmarkError(
            "This row is from an earlier layout of the page. Choose “Correct the marks” to mark it there."
        )

    def teaching(training_set: TrainingSet) -> TrainingSet:
        return training_set.with_example(TrainingExample(copy, tuple(found.on_page(marks))))

    return teaching


def _dismissal(stored: SourceRow) -> Teaching:
    if (place := stored.row.place) is None:
        return lambda training_set: training_set.with_example(TrainingExample(stored.row))
    copy = _copy_of(stored)

    def teaching(training_set: TrainingSet) -> TrainingSet:
        return training_set.with_example(TrainingExample(copy, place=place))

    return teaching


def _copy_of(stored: SourceRow) -> Snapshot:
    if stored.capture is None:
        raise drafts.Expired
    return Snapshot.of(captures.document_of(stored.capture).document)
