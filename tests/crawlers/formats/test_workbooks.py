from datetime import date, datetime, time
from io import BytesIO
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

import crawlers
from crawlers.formats import UnreadableDocument
from crawlers.formats.data import workbooks
from crawlers.formats.data.lists import data_lists, in_list

ODS = """<office:document-content xmlns:office="{urn}office:1.0" xmlns:table="{urn}table:1.0" xmlns:text="{urn}text:1.0"
 xmlns:xlink="http://www.w3.org/1999/xlink"><office:body><office:spreadsheet><table:table table:name="Spring">
<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
<table:table-row>{cell}Day{end}{cell}Title{end}</table:table-row>
<table:table-row><table:table-cell table:number-rows-spanned="2" office:value-type="date"
 office:date-value="2027-03-01"/>
{cell}<text:a xlink:href="https://example.org/jazz">Jazz</text:a>{end}</table:table-row>
<table:table-row><table:covered-table-cell/>{cell}Folk{end}</table:table-row>
<table:table-row table:number-rows-repeated="1048570"><table:table-cell table:number-columns-repeated="1024"/>
</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"""


def xlsx(fill):
    file = BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yy"}) as workbook:
        fill(workbook)
    return file.getvalue()


def ods():
    content = ODS.replace("\n", "").format(
        urn="urn:oasis:names:tc:opendocument:xmlns:",
        cell='<table:table-cell office:value-type="string"><text:p>',
        end="</text:p></table:table-cell>",
    )
    file = BytesIO()
    with ZipFile(file, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", content)
    return file.getvalue()


def read(data):
    return crawlers.read(data, "https://example.org/download")


def season(workbook):
    workbook.add_worksheet("Read me").write_column(0, 0, ["About", "These are our dates."])
    sheet = workbook.add_worksheet("March")
    sheet.merge_range("B1:E1", "The season")
    sheet.merge_range("B3:B4", "Day")
    sheet.merge_range("C3:C4", "Title")
    sheet.merge_range("D3:E3", "Evening")
    sheet.write_row("D4", ["Start", "Price"])
    sheet.merge_range("B5:B6", "")
    sheet.write("B5", date(2027, 3, 1))
    sheet.write_url("C5", "https://example.org/jazz", string="Jazz")
    sheet.write("D5", time(19, 30), workbook.add_format({"num_format": "h:mm"}))
    sheet.write("E5", 0.1 + 0.2)
    sheet.write_row("C6", ["Folk", datetime.fromisoformat("2027-03-01 21:10"), 12])
    sheet.write_row("B7", ["Total", "", "", 12.3])
    for name in ("April", "Drafts"):
        other = workbook.add_worksheet(name)
        other.write_row(0, 0, ["Day", "Title", "Evening Start", "Evening Price"])
        other.write_row(1, 0, [date(2027, 4, 1), "Choir"])
    other.hide()


def test_each_sheet_is_a_list_with_its_cells_as_they_are_meant():
    document = read(xlsx(season))
    jazz, folk = document.rows
    assert list(jazz.parts) == ["Day", "Title", "Evening Start", "Evening Price", "Title link"]
    assert list(jazz.parts.values()) == ["2027-03-01", "Jazz", "19:30", "0.3", "https://example.org/jazz"]
    assert list(folk.parts.values()) == ["2027-03-01", "Folk", "2027-03-01 21:10", "12"]
    assert [row.text for row in document.left_out] == ["The season", "Total | 12.3"]
    lists = data_lists(document)
    assert [(one.label, one.count) for one in lists] == [("March", 2), ("All sheets", 3), ("April", 1), ("Read me", 1)]
    assert in_list(document, lists[2].path).left_out == ()
    # What was marked on a file with one table goes on reading the main one.
    assert in_list(document, read(b"Day,Title\n1,a\n2,b").list_path).rows == document.rows


def test_an_open_document_sheet_has_its_links_and_merged_cells():
    assert [row.parts for row in read(ods()).rows] == [
        {"Day": "2027-03-01", "Title": "Jazz", "Title link": "https://example.org/jazz"},
        {"Day": "2027-03-01", "Title": "Folk"},
    ]


@pytest.mark.parametrize("corner", ["XFD1048576", "Z200000"])
def test_a_huge_sparse_sheet_is_refused(corner):
    def fill(workbook):
        sheet = workbook.add_worksheet()
        sheet.write("A1", "first")
        sheet.write(corner, "last")

    with pytest.raises(UnreadableDocument, match="too much for Fieldmark"):
        read(xlsx(fill))


def test_a_file_that_unpacks_to_too_much_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UnreadableDocument, match="when unpacked"):
        read(xlsx(season))


def test_a_damaged_file_is_refused():
    with pytest.raises(UnreadableDocument, match="damaged or cut off"):
        read(xlsx(season)[:-200])
