"""The fuzz run of benchmarks/fuzz in small, and what it has found."""

import json
from io import BytesIO

import pytest

from benchmarks.fuzz.running import Plan, fuzz
from benchmarks.fuzz.targets import TARGETS
from crawlers import FieldmarkError, learn, read
from crawlers.addresses import normalised
from crawlers.archive.files import Damage, read_archive
from crawlers.archive.streams import FilePosition
from crawlers.definition import parse_definition
from crawlers.patterns.marks import Mark
from crawlers.training import Snapshot, TrainingExample, TrainingSet, extractor_of
from tests.crawlers.formats.samples import URL
from tests.support import archives, faulty_readers
from webapp.services.marking import actions

PAGE = b"<!doctype html><p>Quiz</p><p>Jazz</p>"


@pytest.mark.parametrize("name", TARGETS)
def test_changed_input_gives_a_sound_result_or_a_refusal(name):
    report = fuzz(TARGETS[name], Plan(seed=0, numbers=range(25), seconds=120, seconds_an_input=60))
    assert report.faults == {}
    assert report.counts.total() == 25
    assert report.counts["read"]


@pytest.mark.parametrize(
    ("target", "fault"),
    [
        (faulty_readers.keeps_control_characters, "AssertionError"),
        (faulty_readers.hangs, "TooSlow"),
        (faulty_readers.takes_too_much_memory, "MemoryError"),
        (faulty_readers.dies, "exit code 3"),
    ],
)
def test_a_faulty_reader_is_found_out(target, fault):
    report = fuzz(
        target, Plan(seed=0, numbers=range(200), seconds=120, seconds_an_input=0.01 if "Slow" in fault else 60)
    )
    assert any(fault in name for name in report.faults)


def refusal(**keys):
    with pytest.raises(FieldmarkError) as raised:
        parse_definition(json.dumps({"name": "club", "url": URL} | keys).encode())
    return str(raised.value)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "site", "section": "/a\0"}, r"\u0000, which is no whole character"),
        ({"examples": [{"marks": {"title": "\ud800"}}]}, r"\ud800, which is no whole character"),
        ({"kind": "site", "area": {"place": float("nan")}}, "nan where a number belongs"),
        ({"timezone": "a/" * 1000 + "a"}, "is not a time zone"),
        ({"\x1btags": 1}, r'The key "\x1btags" is unknown'),
    ],
)
def test_a_definition_with_what_cannot_be_stored_or_shown_is_refused_by_name(keys, words):
    assert words in refusal(**keys)


def test_a_message_that_quotes_a_long_input_keeps_its_cause_and_its_advice():
    message = refusal(at="x" * 100_000)
    assert len(message) == 1000
    assert message.startswith('"at" is')
    assert message.endswith("such as 07:00.")


def test_a_link_is_left_out_if_escaping_makes_it_too_long():
    assert normalised("https://example.org/" + "東" * 200) == "https://example.org/" + "%E6%9D%B1" * 200
    assert normalised("https://example.org/" + "東" * 300) is None


def test_a_dismissed_row_of_a_page_needs_some_text():
    with pytest.raises(FieldmarkError, match='Example 2: Its "text" is empty'):
        learn(read(PAGE, URL), [{"marks": {"title": "Quiz"}}, {"marks": {}, "text": []}])


def test_a_heading_may_be_marked_with_the_line_break_after_it():
    document = read(b"<h2>May</h2><p>Quiz</p><p>Jazz</p><h2>June</h2><p>Folk</p>", URL)
    marks = (Mark("month", "page", 0, len("May\n")), Mark("title", "page", 4, 8))
    training_set = TrainingSet.start(document).with_example(TrainingExample(Snapshot.of(document), marks))
    records = extractor_of(training_set, "UTC").extract(document).records
    as_trimmed = learn(document, [{"marks": {"month": "May", "title": "Quiz"}}]).extract(document).records
    assert records[0].text == {"month": "May", "title": "Quiz"}
    assert [record.text for record in records] == [record.text for record in as_trimmed]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"action": "dismiss", "copy": 0, "place": [0, float("inf")]}, "not understood"),
        ({"action": "answer", "field": "\ud800", "settled": {"order": "dmy"}}, "cannot be a field's name"),
        ({"action": "answer", "field": "date", "settled": {"order": "\0"}}, "must be an object that sets"),
    ],
)
def test_the_marking_screen_refuses_a_request_that_makes_no_sense(asked, words):
    with pytest.raises(FieldmarkError, match=words):
        actions.apply(TrainingSet.start(read(PAGE, URL)), asked)


def test_records_that_each_claim_more_than_the_file_holds_do_not_each_read_it_to_its_end():
    class Counting(BytesIO):
        taken = 0

        def read(self, size):
            self.taken += len(data := super().read(size))
            return data

    data = archives.resource(URL, b"a" * 5000).replace(b"Length: 5000", b"Length: 99999999") * 200
    steps = list(read_archive(file := Counting(data), FilePosition()))
    assert [type(step.found) for step in steps] == [Damage] * 200
    assert file.taken < 4 * len(data)


def test_a_record_with_a_huge_first_line_is_read_alike_after_resuming():
    data = archives.resource(URL, b"a") + archives.arc_record(URL + "a" * 80_000, b"b") + archives.resource(URL, b"c")
    first, *rest = read_archive(BytesIO(data), FilePosition())
    assert [step.found for step in read_archive(BytesIO(data), first.resume_at)] == [step.found for step in rest]
    assert rest[-1].found.data == b"c"
