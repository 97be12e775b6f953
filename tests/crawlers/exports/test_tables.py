import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers import FieldmarkError
from crawlers.exports import tables
from tests.support.exports import csv_rows, record_of, workbook, written

FORMULAS = ["=1+1", "+31 20 555", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1+1", "-5"]


def test_csv_has_the_mark_and_line_ends_that_excel_expects_and_prefers_normal_forms():
    fields = {"date": ("date", "2027-01-16", "za 16 jan"), "time": ("time", None, "late"), "title": "Café 🎪"}
    assert written("csv", record_of(fields)).decode() == (
        "\ufeffdate,time,title,_id,_link,_image,_state,_first_seen,_last_seen,_updated\r\n"
        "2027-01-16,late,Café 🎪,r1,,,listed,2027-01-01T00:00:00Z,2027-01-01T00:00:00Z,2027-01-01T00:00:00Z\r\n"
    )


@given(st.text())
def test_csv_gives_text_back_as_it_was(text):
    assert csv_rows(written("csv", record_of({"title": f"a{text}"})))[0]["title"] == f"a{text}"


@pytest.mark.parametrize("text", FORMULAS)
def test_values_and_field_names_that_start_like_a_formula_stay_text(text):
    record = record_of({text: text})
    assert csv_rows(written("csv", record))[0][f"'{text}"] == f"'{text}"
    cells = workbook(written("xlsx", record)).active["A"]
    assert [(cell.value, cell.data_type, cell.quotePrefix) for cell in cells] == [(text, "s", True)] * 2


@pytest.mark.parametrize(
    ("field", "in_csv", "in_workbook"),
    [
        (("number", "-4.5", "−4,5 °C"), "-4.5", -4.5),
        (("price", "12.50"), "12.50", 12.5),
        (("number", "-4/8"), "'-4/8", "-4/8"),
        (("price", "-5 EUR"), "'-5 EUR", "-5 EUR"),
        (("number", None, "-many"), "'-many", "-many"),
        (("number", "1234567890123456789"), "1234567890123456789", "1234567890123456789"),
        ("007", "007", "007"),
    ],
)
def test_only_a_real_number_is_a_number(field, in_csv, in_workbook):
    record = record_of({"amount": field})
    assert csv_rows(written("csv", record))[0]["amount"] == in_csv
    assert workbook(written("xlsx", record)).active["A2"].value == in_workbook


@pytest.mark.parametrize(
    ("type", "form", "value", "shown_as"),
    [
        ("date", "2027-01-16", "2027-01-16 00:00:00", "yyyy-mm-dd"),
        ("date", "1900-03-01", "1900-03-01 00:00:00", "yyyy-mm-dd"),
        ("time", "00:00", "00:00:00", "hh:mm"),
        ("time", "20:30:15-05:00", "20:30:15", 'hh:mm:ss "-05:00"'),
        ("datetime", "2027-01-16", "2027-01-16 00:00:00", "yyyy-mm-dd"),
        ("datetime", "2027-01-16T20:30", "2027-01-16 20:30:00", "yyyy-mm-dd hh:mm"),
        ("datetime", "2027-01-16T23:30+01:00", "2027-01-16 23:30:00", 'yyyy-mm-dd hh:mm "+01:00"'),
    ],
)
def test_dates_and_times_are_real_cells(type, form, value, shown_as):
    record = record_of({"when": (type, form, "as written")})
    cell = workbook(written("xlsx", record)).active["A2"]
    assert (cell.data_type, str(cell.value), cell.number_format) == ("d", value, shown_as)
    assert csv_rows(written("csv", record))[0]["when"] == form


@pytest.mark.parametrize(
    "field",
    [
        ("date", "2027-06-03/2027-06-06"),
        ("time", "10:00/14:00"),
        ("time", "24:00"),
        ("date", "1900-02-28"),
        ("datetime", "1848-03-18T14:30"),
        ("date", None, "2027-01-16"),
        ("text", None, "2027-01-16"),
    ],
)
def test_what_is_not_one_moment_that_excel_knows_stays_text(field):
    assert workbook(written("xlsx", record_of({"when": field}))).active["A2"].value == field[-1]


def test_the_times_of_a_record_itself_are_in_utc():
    cell = workbook(written("xlsx", record_of({}))).active["E2"]
    assert (str(cell.value), cell.number_format) == ("2027-01-01 00:00:00", 'yyyy-mm-dd hh:mm:ss "UTC"')


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<r></is><f>1+1</f> & </r>", "<r></is><f>1+1</f> & </r>"),
        ("{=1+1}", "{=1+1}"),
        ("a\x00\ud800b\nc", "ab\nc"),
        ("🎪" * 20_000, "🎪" * 16_383 + "…"),
    ],
    ids=["markup", "array formula", "illegible", "too long"],
)
def test_a_workbook_opens_whatever_a_cell_holds(text, kept):
    cell = workbook(written("xlsx", record_of({"title": text}))).active["A2"]
    assert (cell.value, cell.data_type) == (kept, "s")


def test_records_that_do_not_fit_on_a_sheet_go_on_to_the_next(monkeypatch):
    monkeypatch.setattr(tables, "RECORDS_ON_A_SHEET", 2)
    book = workbook(written("xlsx", *(record_of({"title": title}) for title in "abc")))
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [["title", "a", "b"], ["title", "c"]]
    assert book.custom_doc_props["cursor"].value == "7"


def test_more_fields_than_excel_has_columns_are_refused():
    with pytest.raises(FieldmarkError, match="Use CSV"):
        written("xlsx", record_of({f"field {number}": "" for number in range(tables.MOST_COLUMNS)}))
