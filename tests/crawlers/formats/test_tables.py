import pytest

import crawlers
from crawlers.formats import UnreadableDocument, limits
from crawlers.formats.data.lists import data_lists, in_list

HEADINGS = "Title,Date,Hall,Price\n"
FIRST = "Café Müller,2027-03-01,Foyer,12\n"
OTHERS = "Brass Band,2027-03-02,Main hall,8\nTotal Recall,2027-03-05,Studio,10\n"
CLEAN = HEADINGS + FIRST + OTHERS
MARKED = [{"marks": {"title": "Brass Band"}}]
ROWS = [
    {"Title": "Café Müller", "Date": "2027-03-01", "Hall": "Foyer", "Price": "12"},
    {"Title": "Brass Band", "Date": "2027-03-02", "Hall": "Main hall", "Price": "8"},
    {"Title": "Total Recall", "Date": "2027-03-05", "Hall": "Studio", "Price": "10"},
]


def read(text, content_type="text/plain"):
    return crawlers.read(text.encode() if isinstance(text, str) else text, "https://example.org/list", content_type)


def parts(text, content_type="text/plain"):
    return [row.parts for row in read(text, content_type).rows]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "\t").encode("utf-16-be"),
        CLEAN.replace(",", " | ").replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.replace(",", ", ").replace("Foyer", '"Foyer"') + "\x1a",
        "sep=^\n" + CLEAN.replace(",", "^"),
        "\n,,,\n" + CLEAN.replace("\n", ",,\n\n"),
        "".join(f",,{line.replace(',', ',,', 1)}\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_table_gives_the_same_rows_however_it_is_saved(saved):
    assert parts(saved) == ROWS


@pytest.mark.parametrize(
    ("above", "between", "below", "left_out"),
    [
        ("Spring, at a glance\nAs of 2 January,,,\n\n", "", "", 2),
        ("Printed by,Ann\nPrinted on,2027-01-02\n", "", "", 2),
        ("Town hall,Season,Spring\n\n", "", "", 1),
        ("", "", "Total,,,30\n", 1),
        ("", "", "Kokku,,,30\n* Children pay half\n", 2),
        ("", "", "\nBox office\nSource:,the town\n", 2),
        ("", f"Subtotal,,,12\n\n{HEADINGS}", "", 2),
    ],
)
def test_titles_totals_and_notes_are_left_out_and_listed(above, between, below, left_out):
    document = read(above + HEADINGS + FIRST + between + OTHERS + below)
    assert [row.parts for row in document.rows] == ROWS
    assert len(crawlers.learn(document, MARKED).read(document).left_out) == left_out


@pytest.mark.parametrize("last", ["Puppets,,,", "Puppets,,,31", "\nPuppets,soon,Garden,free\nChoir,2027-04-01,Nave,5"])
def test_a_record_with_gaps_is_still_one(last):
    assert parts(CLEAN + last)[3]["Title"] == "Puppets"


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        ("", ["Column 1", "Column 2", "Column 3", "Column 4"]),
        ("What,,What,Price 2\n", ["What", "Column 2", "What 2", "Price 2"]),
        ('"The\ntitle",Date,Hall\n', ["The title", "Date", "Hall", "Column 4"]),
        ("Title,Date,Seat,\n,,Hall,Price\n", ["Title", "Date", "Seat Hall", "Seat Price"]),
        ("Show,,Seat,\nName,Date,Name,Price\n", ["Show Name", "Show Date", "Seat Name", "Seat Price"]),
        ("Show,,Seat,\n" + HEADINGS, ["Title", "Date", "Hall", "Price"]),
        ("Title,Date,2026,2027\n", ["Title", "Date", "2026", "2027"]),
    ],
)
def test_each_column_has_a_name_of_its_own(headings, names):
    assert parts(headings + FIRST + OTHERS) == [dict(zip(names, row.values(), strict=True)) for row in ROWS]


def test_a_heading_between_the_rows_is_a_part_of_those_below_it():
    rows = parts(f"{HEADINGS}Dance,,,\n{FIRST}Music,,,\n{OTHERS}")
    assert [row.pop("Section") for row in rows] == ["Dance", "Music", "Music"]
    assert rows == ROWS


def test_a_row_of_units_is_no_record():
    assert parts(f"{HEADINGS},,,EUR\n{FIRST}{OTHERS}") == ROWS


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Our members\nName,Ward,Party\nAda,North,\nBen,South,Green", {"Name": "Ada", "Ward": "North"}),
        ("Owner,Clerk\nName,Ward,Party\nAda,,Red\nBen,South,Green", {"Name": "Ada", "Party": "Red"}),
        ("Name,Ward\nAda,,new\nBen,South,\nCy,West,", {"Name": "Ada", "Column 3": "new"}),
        ("Of,Shows\nBy,Ann\n\nShow,Day\nJazz,1 May\nFolk,2 May", {"Show": "Jazz", "Day": "1 May"}),
        ("# made, by a program\nShow,Online\nJazz,Online\nFolk,", {"Show": "Jazz", "Online": "Online"}),
        ("Hall,1,2,3\nNave,10,,\nFoyer,3,4,7", {"Hall": "Nave", "1": "10"}),
        ("Hall,2027-01-01\nNave,Jazz\nFoyer,Folk", {"Hall": "Nave", "2027-01-01": "Jazz"}),
        ("Sat 1 May,Jazz\n3-4 October 2027,Folk", {"Column 1": "Sat 1 May", "Column 2": "Jazz"}),
        ("Jazz,Nave\nFolk,Foyer\nPop,Nave", {"Column 1": "Jazz", "Column 2": "Nave"}),
    ],
)
def test_headings_are_told_from_notes_and_from_records(text, first):
    assert parts(text, "text/csv")[0] == first


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('"Rock, ""Paper""\r\nScissors"', 'Rock, "Paper"\nScissors'),
        ('"Heroes" tribute', '"Heroes" tribute'),
        ('"A \\"big\\" band, live"', 'A "big" band, live'),
        ("<p>Jazz <b>night</b></p>", "Jazz night"),
    ],
)
def test_a_cell_is_read_whole(written, title):
    assert parts(CLEAN.replace("Brass Band", written), "text/csv")[1] == ROWS[1] | {"Title": title}


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Gig for £5", "cp1252"), ("Łódź śpiewa", "cp1250"), ("Лебединое озеро", "cp1251"), ("白鳥の湖", "cp932")],
)
def test_an_encoding_that_nothing_names_is_guessed(title, encoding):
    pytest.importorskip("chardetng_py")
    assert parts(f"Title;Price\n{title};1,5\nJazz;2,5\n".encode(encoding))[0] == {"Title": title, "Price": "1,5"}


def test_a_row_with_a_comma_too_many_is_held():
    document = read(CLEAN + "Blood, Sweat,2027-03-09,Foyer,9\n")
    result = crawlers.learn(document, MARKED).read(document)
    assert (len(result.records), [held.row for held in result.held]) == (3, [3])


def test_a_second_table_is_a_list_of_its_own():
    document = read(CLEAN + "\nHalls\nSeats,Name\n80,Foyer\n400,Main hall\n")
    second = in_list(document, data_lists(document)[1].path)
    assert [row.parts for row in document.rows] == ROWS
    assert second.rows[0].parts == {"Seats": "80", "Name": "Foyer"}
    assert [row.text for row in document.left_out + second.left_out] == ["Halls", "Halls"]


def test_one_column_or_headings_alone_need_the_servers_word():
    assert parts("Title\nJazz\nFolk\n", "text/csv") == [{"Title": "Jazz"}, {"Title": "Folk"}]
    assert parts(HEADINGS, "text/csv") == []
    with pytest.raises(UnreadableDocument):
        read(HEADINGS)


@pytest.mark.parametrize("content_type", ["text/plain", "text/csv"])
@pytest.mark.parametrize(
    "text",
    [
        "Sorry, something went wrong",
        "Error 503\nService unavailable\nTry again later",
        "Dear visitor, we are closed today.\nFrom Monday, we are open again.\n",
        "%PDF-1.4\n1,2,3\n4,5,6\n",
        b"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR\x01,\x02\n\x03,\x04\n",
    ],
)
def test_other_text_is_no_table(text, content_type):
    with pytest.raises(UnreadableDocument, match="This is not"):
        read(text, content_type)


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-02 10:00:00,123 started\n2027-01-02 10:00:01,456 stopped\n",
        'Traceback:\n File "a", line 3, in x\n File "b", line 9, in f\n',
        "The hall is dark, the doors are shut\nthe band has gone, the lights are out\n",
    ],
)
def test_lines_that_happen_to_have_commas_are_no_table(text):
    with pytest.raises(UnreadableDocument, match="This is not"):
        read(text)


def test_a_page_below_a_warning_stays_a_page():
    assert read("Notice: a, b\nNotice: c, d\n<html><p>Jazz, folk").page
    assert read("Shows,March\n<p>Jazz,1 May</p>\n<p>Folk,2 May</p>").page
    assert parts('Title,About\nJazz,"<p>Live</p>\n<p>Free</p>"\nFolk,Sold out')[0]["About"] == "Live\nFree"


def test_a_quotation_mark_that_would_swallow_rows_is_refused():
    with pytest.raises(UnreadableDocument, match="line 5"):
        read(CLEAN + '"Choir,2027-04-01,Nave,5\n' + OTHERS)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(UnreadableDocument, match="more than 2 records"):
        read(CLEAN)


def test_headings_in_three_rows_are_joined():
    headings = ",Spring,,,,Autumn,\n,Adults,,Children,,Adults,\nHall,Seats,Sold,Seats,Sold,Seats,Sold\n"
    rows = parts(headings + "Foyer,1,9,3,4,5,6\nLoft,7,2,9,1,2,3\n", "text/csv")
    assert list(rows[0])[:4] == ["Hall", "Spring Adults Seats", "Spring Adults Sold", "Spring Children Seats"]
    assert [row["Hall"] for row in rows] == ["Foyer", "Loft"]


def test_a_first_row_of_words_above_words_is_also_offered_as_a_record():
    document = read("Ann,Leeds\nBob,York\nCy,Hull\n", "text/csv")
    assert [(one.label, one.count) for one in data_lists(document)] == [("Table", 2), ("First row as a record", 3)]
    extractor = crawlers.learn(document, [{"marks": {"name": "Ann"}}])
    later = read("Bob,York\nCy,Hull\nDi,York\n", "text/csv")
    assert [record.text["name"] for record in extractor.extract(later).records] == ["Bob", "Cy", "Di"]
    assert len(data_lists(read(CLEAN))) == 1


def test_years_with_gaps_are_headings_and_a_formula_for_zeros_is_its_text():
    assert parts('Code,2019,2020,2022\n="007",1,5,3\n="008",4,2,6\n', "text/csv")[0] == {
        "Code": "007",
        "2019": "1",
        "2020": "5",
        "2022": "3",
    }


def test_the_xml_of_excel_2003_is_a_table():
    lines = [
        "".join(f'<Cell><Data ss:Type="String">{cell}</Data></Cell>' for cell in line.split(","))
        for line in CLEAN.splitlines()
    ]
    lines.append('<Cell><Data>Quiz</Data></Cell><Cell/><Cell ss:Index="4"><Data ss:Type="Number">3</Data></Cell>')
    excel = "urn:schemas-microsoft-com:office:spreadsheet"
    table = "".join(f"<Row>{line}</Row>" for line in lines)
    workbook = f'<Workbook xmlns="{excel}" xmlns:ss="{excel}"><Worksheet ss:Name="A"><Table>{table}</Table></Worksheet>'
    assert parts(f'<?xml version="1.0"?>{workbook}</Workbook>') == [*ROWS, {"Title": "Quiz", "Price": "3"}]
