import pytest

from crawlers import FieldmarkError
from crawlers.source_lists import UnusableLine, is_definition, parse_field_names, read_list

ROWS = [
    ["Address", "Name", "Kind", "Schedule", "Tags"],
    ["https://one.example/feed", "Café Één", "list", "daily at 7:00", '"Jazz, ghent"'],
    ["two.example/agenda", "", "", "15m", ""],
]
OPML = """<?xml version="1.0"?>
<opml version="2.0"><body>
<outline text="Music"><outline text="Jazz">
<outline text="Rock & Roll" xmlUrl="https://one.example/feed?a=1&b=2" htmlUrl="https://one.example/" category="/Ghent"/>
</outline></outline>
<outline title="Bare" xmlurl="feed://two.example/rss"/>
<outline text="A note"/>
</body></opml>"""


def said(lines):
    return [(line.url, line.name, line.schedule and str(line.schedule), line.tags) for line in lines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("above", [None, "", "sep=;\r\n", "Our venues\r\n\r\n"])
def test_a_table_loads_the_same_however_a_spreadsheet_saved_it(encoding, delimiter, above):
    text = (above or "") + "".join(delimiter.join(row) + "\r\n" for row in ROWS[above is None :])
    assert said(read_list(text.encode(encoding), "venues.csv")) == [
        ("https://one.example/feed", "Café Één", "daily at 07:00", ("jazz", "ghent")),
        ("https://two.example/agenda", "", "every 15 minutes", ()),
    ]


@pytest.mark.parametrize("name", ["Łódź", "東京ホール", "Дом", "Ωδείο", "مسرح", "É", "🎺", "Ça “va” – €5"])
def test_a_name_in_any_script_is_kept(name):
    assert read_list(f"name,notes,url\n{name},x,https://one.example/?q=%20&_".encode())[0].name == name


def test_a_comma_or_semicolon_in_a_bare_address_is_part_of_it():
    addresses = ["https://one.example/?in=1,2", "https://two.example/a;b"]
    assert [line.url for line in read_list("\n\n# more\n".join(addresses).encode())] == addresses


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Hourly", "hourly"), ("every 6 hours", "every 6 hours"), ("Mondays at 07:30", "Mondays at 07:30")],
)
def test_a_schedule_may_be_written_as_the_screens_show_it(written, meant):
    assert str(read_list(f"url,schedule\none.example,{written}".encode())[0].schedule) == meant


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (",Nameless", "no address"),
        ("soon,Later", "“soon” is not a web address"),
        ("info@one.example", "not a web address"),
        ("ftp://me:hush@one.example/", "“ftp://one.example/” is not"),
        ("one.example,,blog", "“list” or “site”"),
        ("one.example,,,often", "“often” is not understood"),
        ("one.example,,,0m", "“0m” is not understood"),
        ('one.example,"Big" Hall', "quotation mark"),
    ],
)
def test_a_line_that_cannot_be_used_is_named_and_the_next_is_still_read(row, words):
    bad, good = read_list(f"address,name,kind,schedule\n{row}\ntwo.example".encode())
    assert (bad.line, words in bad.reason, good.line, good.url) == (2, True, 3, "https://two.example/")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_folders_of_an_opml_file_become_tags(encoding):
    *feeds, note = read_list(OPML.encode(encoding))
    assert said(feeds) == [
        ("https://one.example/feed?a=1&b=2", "Rock & Roll", None, ("music", "jazz", "ghent")),
        ("http://two.example/rss", "Bare", None, ()),
    ]
    assert note == UnusableLine(7, "The entry “A note” has no address.")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "no addresses"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"<rss/>", "not OPML"),
        (OPML[:120].encode(), "damaged"),
        (b"address,shedule\none.example,1d", "Did you mean “schedule”"),
        (b"one.example\n" * 10_001, "at most 10,000"),
        (b" " * 5_000_001, "at most 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_list_is_refused(data, words):
    with pytest.raises(FieldmarkError, match=words):
        read_list(data)


def test_a_definition_is_told_from_a_list_by_its_content():
    assert [is_definition(text.encode("utf-16")) for text in ("\r\n {}", OPML, "one.example")] == [True, False, False]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "table",
    [
        "Name,Feed URL\nThe Club,https://one.example/\nCafé,https://two.example/",
        "Venue,Website\nThe Club,one.example\nCafé,two.example",
        "Venue,URL\nThe Club,one.example\nCafé,two.example",
        "Webseite,Spielstätte\nhttps://one.example/,The Club\nhttps://two.example/,Café",
        "Our venues\n\nNr,City,会場,ホームページ\n1,Ghent,The Club,one.example\n2,Ghent,Café,two.example",
        "Venue,Address,Mail,Website\nThe Club,1 Quay St.,a@one.example,one.example\nCafé,2 Mill Rd,,two.example",
        "Name,Website,Feed\nThe Club,club.example,one.example\nCafé,cafe.example,two.example",
        "Name,Facebook,Website\nThe Club,social.example/club,one.example\nCafé,social.example/cafe,two.example",
        "The Club,https://one.example/\nCafé,https://two.example/",
    ],
)
def test_the_column_that_holds_addresses_is_used_whatever_its_heading(table, delimiter):
    lines = read_list(table.replace(",", delimiter).encode())
    assert said(lines) == [("https://one.example/", "The Club", None, ()), ("https://two.example/", "Café", None, ())]


def test_a_single_column_may_have_a_heading():
    assert [line.url for line in read_list(b"Website\none.example")] == ["https://one.example/"]


def test_two_columns_of_addresses_are_not_chosen_between_at_random():
    with pytest.raises(FieldmarkError, match="“Old” and “New” both hold addresses"):
        read_list(b"Name,Old,New\nClub,one.example,two.example")


@pytest.mark.parametrize("between", [" ", ", ", "; ", "\t"])
def test_no_address_is_lost_that_shares_its_line_with_another(between):
    addresses = ["https://one.example/a", "https://two.example/b", "https://three.example/c"]
    lines = read_list(between.join(addresses).encode())
    assert [(line.url, line.name) for line in lines] == [(address, "") for address in addresses]


@pytest.mark.parametrize("before", ["The Hall ", "The Hall: ", "- The Hall – "])
def test_words_before_an_address_are_its_name(before):
    lines = read_list(f"{before}https://one.example/a\nhttps://two.example/b".encode())
    assert [line.name for line in lines] == ["The Hall", ""]


def test_the_usual_fields_need_no_commas():
    assert parse_field_names("Title date time") == ("Title", "date", "time")
    assert parse_field_names("start time") == ("start time",)
