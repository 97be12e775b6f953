"""What `suggest` promises, whichever way its table was found."""

import pytest

import crawlers
from crawlers.patterns.marks import PAGE
from crawlers.patterns.quotes import resolve_examples
from crawlers.suggestions import FieldNames, suggest_marks
from crawlers.suggestions.examples import mark_rows
from crawlers.suggestions.tables import Cell, Column, Field, Table
from crawlers.training import TrainingSet, extractor_of
from tests.support.feeds import ACTS, AGENDA, LATER, NOTICE, rss

HALLS = ("Main Hall", "Cellar")
NAMES = [f"{first} {second}" for first in ("Copper", "Static", "Paper", "Night", "Harbour") for second in ACTS]


def read(text):
    return crawlers.read(text.encode(), url="https://example.org/")


def decisions(dates, beside=""):
    rows = "".join(f"<tr><td>{name}</td><td>{date}</td></tr>" for name, date in zip(NAMES, dates, strict=False))
    return read(f"<html lang=en><p>{beside}</p><table><tr><th>Case</th><th>Filed</th></tr>{rows}</table></html>")


def test_a_suggested_extractor_is_stored_and_reads_later_rows():
    extractor = crawlers.Extractor.from_json(crawlers.suggest(read(rss(AGENDA))).to_json())
    assert list(extractor.types.items())[:3] == [("title", "text"), ("date", "date"), ("time", "time")]
    [record] = extractor.extract(read(rss([LATER]))).records
    assert sorted(record.values.values()) == sorted(["Static Bloom", "2027-02-20", "22:00", "Cellar"])


def test_a_suggestion_is_marks_on_a_few_rows():
    examples = suggest_marks(read(rss(AGENDA)), FieldNames()).examples
    assert [example.texts["title"] for example in examples] == [ACTS[0], ACTS[2]]
    assert all(example.is_suggested for example in examples)


@pytest.mark.parametrize("odd", [NOTICE, "Mon 6 Mar 2027 20:00 - Low Tide - Cellar"])
def test_a_doubtful_row_is_left_for_a_person(odd):
    document = read(rss([odd, *(f"Sat {item}" for item in [*AGENDA, LATER])]))
    result = crawlers.suggest(document).extract(document)
    assert (len(result.records), [held.row for held in result.held]) == (5, [0])


def test_rows_of_another_layout_are_not_published_without_a_title():
    festivals = ["Small Hours | Courtyard | 28 Jan 2027, doors 18:00", "Jazz Days | Foyer | 15 Feb 2027, doors 19:00"]
    shows = [f"{day} Mar 2027 20:{day} - {name} - {HALLS[day % 2]}" for day, name in enumerate(NAMES[:11], 10)]
    document = read(rss([*shows, *festivals]))
    result = crawlers.suggest(document).extract(document)
    assert len(result.records) >= len(shows)
    assert all("title" in record.text for record in result.records)


def test_a_short_sentence_keeps_its_full_stop():
    blurbs = ["Folk with brass.", "Slow guitars, loud endings.", "Teams of up to six.", "Film music, old and new."]
    items = [{"title": title, "description": blurb} for title, blurb in zip(AGENDA, blurbs, strict=True)]
    document = read(rss(items))
    records = crawlers.suggest(document).extract(document).records
    assert all(blurb in record.text.values() for blurb, record in zip(blurbs, records, strict=True))


def test_a_field_that_the_source_calls_removed_is_published():
    document = read(rss(["Elm Street: 12", "Mill Lane: 7"]))
    examples = resolve_examples(document, [{"marks": {"street": "Elm Street", "Trees (removed)": "12"}}])
    records = extractor_of(TrainingSet.start(document, examples), "UTC").extract(document).records
    assert [record.text["Trees (removed)"] for record in records] == ["12", "7"]


def test_a_page_without_a_list_has_no_suggestion():
    document = read("<html><h1>Closed</h1><p>We are back in March.</p></html>")
    assert crawlers.suggest(document) is None
    with pytest.raises(crawlers.FieldmarkError, match="No list was found"):
        crawlers.learn(document, "suggested")


def test_learn_takes_the_suggestion_with_types_and_rules():
    rules = [{"if": "title", "is": "Quiz Night", "then": "skip"}]
    extractor = crawlers.learn(read(rss(AGENDA)), "suggested", types={"date": "text"}, rules=rules)
    records = extractor.extract(read(rss(AGENDA))).records
    assert [record.values["date"] for record in records] == ["16 Jan 2027", "23 Jan 2027", "13 Feb 2027"]


@pytest.mark.parametrize(
    ("beside", "days"),
    [("Search by date (MM/DD/YYYY)", {"2026-04-03"}), ("From dd/mm/yyyy", {"2026-03-04"}), ("Search", set())],
)
def test_the_order_of_day_and_month_is_taken_from_the_page_or_asked(beside, days):
    document = decisions(["04/03/2026"] * 6, beside)
    result = crawlers.learn(document, "suggested").extract(document)
    assert {record.values.get("date") for record in result.records} - {None} == days
    assert ("date" in result.questions) == (not days)


def test_with_nobody_to_ask_a_date_that_reads_two_ways_is_text():
    document = decisions(["04/03/2026"] * 6)
    extractor = crawlers.suggest(document)
    assert extractor.types == {"title": "text", "date": "text"}
    assert [record.values["date"] for record in extractor.extract(document).records] == ["04/03/2026"] * 6


def test_a_lesser_field_whose_type_holds_many_rows_becomes_text():
    days = [f"Monday {day} March 2027" for day in range(1, 9)]
    rows = [(name, f"{name} Trio", f"{name} Hall", day) for name, day in zip(NAMES, days, strict=False)]
    document = read("<html lang=en><table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows))
    fields = []
    for position, type in enumerate(["text", "text", "text", "date"]):
        cells = {}
        for number, row in enumerate(rows):
            start = document.page.text.index(row[position], document.page.text.index(row[0]))
            cells[number] = Cell(PAGE, start, start + len(row[position]), row[position])
        fields.append(Field("abcd"[position], type, Column(cells)))
    extractor = extractor_of(mark_rows(Table(document, len(rows), []), fields), "UTC")
    assert extractor.types["d"] == "text"
    assert [record.text["d"] for record in extractor.extract(document).records] == days
