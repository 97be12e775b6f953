"""Targets that mark: the marking screen's requests, and definition files."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from functools import cache
from random import Random
from typing import Any

import crawlers
from benchmarks.fuzz.corpus import FEEDS, NOW, PAGES, SEEDS, URL, Corpus
from benchmarks.fuzz.invariants import as_stored, check_storable, checked_result, no_refusal
from benchmarks.fuzz.mutation import mutated_file, mutated_json, mutated_text
from benchmarks.scratch import databases
from crawlers import Document, FieldmarkError, training
from crawlers.definition import parse_definition
from crawlers.patterns.marks import texts_by_field
from crawlers.sources import Fetched
from crawlers.spider import reading
from crawlers.spider.links import PAGE
from crawlers.training import TrainingSet
from crawlers.training.to_definition import describe
from crawlers.values import TYPES

FIELDS = ("title", "date", "time", "price", "a b", "名")
COMMON = {"name": "club", "url": URL, "every": "1d", "at": "07:00", "timezone": "Europe/Amsterdam", "language": "en"}
FIRST = {"date": "Sat 16 Jan 2027", "time": "20:30", "title": {"text": "The Lanterns", "before": "-", "part": "title"}}
DEFINITIONS: dict[str, dict[str, Any]] = {
    "agenda.rss": {
        "types": {"date": "date", "time": "time", "price": "price"},
        "examples": [{"marks": FIRST | {"price": ["€", "12,50"]}}, {"row": 3, "marks": {}}],
        "answers": {"date": {"order": "dmy"}},
        "tags": ["jazz"],
        "fixed": {"city": "Ghent"},
        "keep_days": 30,
    },
    "cards.html": {
        "types": {"date": "date"},
        "examples": [{"marks": FIRST}, {"marks": {}, "text": "Gift vouchers"}],
        "next": "Next",
        "max_pages": 3,
        "detail": [{"url": f"{URL}1", "marks": {"built": "1884"}}],
    },
    "story.html": {
        "kind": "site",
        "max_depth": 3,
        "section": "/news/",
        "area": {"tag": "aside", "names": [["<aside>"], []], "heading": "news", "twins": 1, "place": 0},
        "rule": {"pages": [{"place": "/a", "shape": "/a", "template": ["main"], "seen": ["dated"], "story": True}]},
    },
}


def marks(chance: Random, corpus: Corpus) -> None:
    files = corpus.files(*FEEDS, *PAGES)
    data = chance.choice(files) if chance.random() < 0.7 else mutated_file(chance, files)
    document = crawlers.read(data, URL, fetched_at=NOW)
    if not document.rows:
        document.require_page("As on the screen, there is nothing to mark.")
    training_set = TrainingSet.start(document)
    for _ in range(chance.randint(1, 7)):
        request = _request(chance, training_set)
        with suppress(FieldmarkError):
            training_set = _apply()(training_set, mutated_json(chance, request) if chance.random() < 0.2 else request)
    with no_refusal():
        _screen()(training_set)
    extractor = training.extractor_of(_stored(training_set), "UTC")
    result = checked_result(extractor, document)
    published = {record.row: record.text for record in result.records}
    published |= {held.row: held.text for held in result.held if held.row in result.unanswered}
    for example in training_set.examples if document.page is None else ():
        number = training_set.number_of(example.marked_on)
        texts = texts_by_field(example.row, example.marks)
        may_gain = {*extractor.own_fields, *example.unknown} - texts.keys() if texts else set()
        read = {name: text for name, text in published.get(number, {}).items() if name not in may_gain}
        assert _squeezed(read) == _squeezed(texts), "a marked row did not come out as marked"
    changed = crawlers.read(mutated_file(chance, [data]), URL, fetched_at=NOW)
    # A feed that has turned into other data is refused.
    if extractor.list_path or changed.tree is None:
        checked_result(extractor, changed)


def _squeezed(texts: dict[str, str]) -> dict[str, list[str]]:
    return {name: text.split() for name, text in texts.items()}


def _request(chance: Random, training_set: TrainingSet) -> dict[str, Any]:
    where: dict[str, Any]
    if training_set.snapshots:
        [(part, text)] = training_set.snapshots[0].parts.items()
        start = chance.randint(0, len(text))
        where = {"copy": 0, "place": chance.choice([None, [start, start + 40]])}
        where["wants_to_choose"] = chance.random() < 0.1
    else:
        where = {"row": chance.randrange(min(3, len(training_set.sample.rows)) or 1)}
        parts = training_set.sample.rows[where["row"]].parts if training_set.sample.rows else {}
        part, text = chance.choice(list(parts.items())[:2] or [("title", "")])
        start = chance.randint(0, len(text))
    if chance.random() < 0.6:
        start = max(text.rfind(" ", 0, start), text.rfind("\n", 0, start)) + 1
    end = min(len(text), start + chance.choice([1, 2, 5, 8, 15, 60]))
    field = chance.choice(FIELDS)
    mark = {"field": field, "part": part, "start": start, "end": end}
    others: list[dict[str, Any]] = [
        {"action": "dismiss"},
        {"action": "clear"},
        {"action": "type", "field": field, "type": chance.choice(TYPES)},
        {"action": "rename", "field": field, "name": chance.choice(FIELDS)},
        {"action": "drop", "field": field},
        {"action": "restore", "field": field},
        {"action": "mark", "marks": [], "is_complete": True},
        {"action": "language", "language": chance.choice(["", "nl", "ja"])},
        {"action": "answer", "field": field, "settled": {chance.choice(["order", "decimal"]): "dmy"}},
        {"action": "follow", "address": f"{URL}?page=2", "text": "Next"},
        {"action": "pages", "pages": 3},
    ]
    marking: dict[str, Any] = {"action": "mark", "marks": [mark], "piece": chance.random() < 0.2, "guesses": []}
    if chance.random() < 0.2:
        marking |= {"guesses": [mark], "is_click": chance.random() < 0.5, "taken_back": [mark], "same_as": start}
    return where | (marking if chance.random() < 0.7 else chance.choice(others))


@cache
def _apply() -> Callable[[TrainingSet, Any], TrainingSet]:
    """The screen's actions, which can be imported only once Django is set up."""
    _screen()
    from webapp.services.marking import actions

    return actions.apply


@cache
def _screen() -> Callable[[TrainingSet], object]:
    """What the marking screen would be sent. The draft is not saved, so no database is opened."""
    with databases():
        from webapp.models import Crawler, Draft
        from webapp.services.marking import rows, screen

    def show(training_set: TrainingSet) -> object:
        sample, marks = training.sample_to_data(training_set), training.marks_to_data(training_set)
        draft = Draft(crawler=Crawler(timezone="UTC"), sample=sample, marks=marks)
        return as_stored(screen.state(draft, rows.rows_to_show(draft.training_set, None)))

    return show


def _stored(training_set: TrainingSet) -> TrainingSet:
    return training.training_set_from_data(
        *as_stored([training.sample_to_data(training_set), training.marks_to_data(training_set)])
    )


def definitions(chance: Random, corpus: Corpus) -> None:
    source = chance.choice(list(DEFINITIONS))
    given = _exported(source) if chance.random() < 0.5 else COMMON | DEFINITIONS[source]
    text = json.dumps(mutated_json(chance, given))
    text = mutated_text(chance, text, most=1) if chance.random() < 0.1 else text
    definition = parse_definition(text.encode(errors="replace"))
    check_storable(definition.name, definition.source.url, definition.language, definition.timezone, *definition.tags)
    assert definition.schedule.next_after(NOW, UTC) > NOW
    if scope := definition.scope:
        check_storable(scope.section)
        as_stored([scope.area, scope.rule])
        reading.read(
            Fetched(URL, (SEEDS / source).read_bytes(), None, "", "", False, NOW), PAGE, scope.rule, None, scope.area
        )
        return
    training_set = _stored(training.training_set_of(definition, _seed(source), lambda _: _seed("story.html")))
    extractor = training.extractor_of(training_set, definition.timezone or "UTC")
    checked_result(extractor, _seed(source))
    if extractor.next_link and (page := _seed(source).page):
        extractor.next_link.find(page, URL, 1)
    with no_refusal():
        as_stored(describe(training_set, extractor.all_types))


@cache
def _seed(name: str) -> Document:
    return crawlers.read((SEEDS / name).read_bytes(), URL, fetched_at=NOW)


@cache
def _exported(source: str) -> dict[str, Any]:
    given = COMMON | DEFINITIONS[source]
    definition = parse_definition(json.dumps(given).encode())
    if definition.scope:
        return given
    training_set = training.training_set_of(definition, _seed(source), lambda _: _seed("story.html"))
    return given | describe(training_set, definition.types)
