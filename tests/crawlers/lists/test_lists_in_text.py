"""Lists whose items are pieces of one text."""

from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest

import crawlers

NAMES = [
    "Blue Hour",
    "Static Bloom",
    "Quiz Night",
    "Paper Kites",
    "Low Tide",
    "Night Owls",
    "Glass Harbour",
    "Red Fern",
]
NOW = datetime(2027, 4, 20, tzinfo=UTC)


def read_feed(items: list[str]) -> crawlers.Document:
    data = f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
    return crawlers.read(data.encode(), url="https://example.org/", fetched_at=NOW)


def with_summaries(summaries: list[str]) -> crawlers.Document:
    bodies = [escape(escape(summary).replace("\n", "<br>")) for summary in summaries]
    return read_feed(
        [f"<title>{name}</title><description>{body}</description>" for name, body in zip(NAMES, bodies, strict=False)]
    )


def lists_of(document, marks, type="text", language=None, many=("items",)):
    """Give each row's items, None if it lacks them, or the reason for which it is held."""
    examples = [{"row": 0, "marks": {"title": NAMES[0], **marks}}]
    extractor = crawlers.learn(document, examples, {"items": type}, language, many=list(many))
    result = crawlers.Extractor.from_json(extractor.to_json()).extract(document)
    found = {record.row: record.values.get("items") for record in result.records}
    found |= {held.row: held.reason for held in result.held}
    return [found[row] for row in sorted(found)]


GENRES = [
    ["Jazz", "Soul", "Funk"],
    ["Rock"],
    ["Pop", "Hip-Hop", "80s", "World Music"],
    ["Folk", "Jazz"],
    ["R&B", "Soul"],
]


@pytest.mark.parametrize("marked", [["Jazz"], ["Jazz", "Soul"], ["Jazz", "Funk"], ["Soul", "Funk"], GENRES[0]])
@pytest.mark.parametrize(
    ("layout", "separator"),
    [
        ("Genres: {}", ", "),
        ("Doors at 20:00\nGenres: {}\nAn evening of music, with friends.", ", "),
        ("Style: {} | Tickets at the door", " / "),
        ("Live on stage. Tags: {}. Free entry.", "; "),
        ("Line-up:\n{}\nTickets: at the door", "\n"),
    ],
)
def test_any_marked_items_give_all(layout, separator, marked):
    document = with_summaries([layout.format(separator.join(items)) for items in GENRES])
    assert lists_of(document, {"items": marked}) == GENRES


def test_a_row_without_items_lacks_the_field():
    document = with_summaries(["Hall: Attic\nGenres: Jazz, Soul", "Hall: Cellar", "Hall: Attic\nGenres: Pop, Ska, Dub"])
    assert lists_of(document, {"items": ["Jazz", "Soul"]}) == [["Jazz", "Soul"], None, ["Pop", "Ska", "Dub"]]


def test_a_list_between_other_fields_with_the_same_separator():
    halls = ["Attic", "Cellar", "Garden", "Attic", "Foyer"]
    document = with_summaries([f"2{n}:00, {', '.join(items)} ({halls[n]})" for n, items in enumerate(GENRES[:4])])
    assert lists_of(document, {"time": "20:00", "items": ["Jazz", "Soul"], "hall": "Attic"}) == GENRES[:4]


def test_the_record_has_a_line_and_a_mark_for_each_item():
    document = with_summaries(["Jazz, Soul", "Pop, Ska, Dub"])
    extractor = crawlers.learn(document, [{"marks": {"genres": ["Jazz", "Soul"]}}], many=["genres"])
    record = extractor.extract(document).records[1]
    assert record.text == {"genres": "Pop\nSka\nDub"}
    assert [mark.text(document.rows[1]) for mark in record.marks] == ["Pop", "Ska", "Dub"]


def test_without_many_several_marks_are_pieces_of_one_value():
    document = with_summaries(["Jazz, Soul", "Pop, Ska"])
    extractor = crawlers.learn(document, [{"marks": {"genres": ["Jazz", "Soul"]}}])
    assert extractor.extract(document).records[1].values == {"genres": "Pop Ska"}


@pytest.mark.parametrize(
    ("texts", "marked", "language", "expected"),
    [
        (["Jazz, Soul and Funk", "Pop and Ska", "Dub"], ["Jazz", "Soul"], None, [["Pop", "Ska"], ["Dub"]]),
        (["Jazz, Soul", "Pop, Ska, and Dub"], ["Jazz", "Soul"], None, [["Pop", "Ska", "Dub"]]),
        (["Jazz, Soul", "Pop, Ska und Dub"], ["Jazz", "Soul"], "de", [["Pop", "Ska", "Dub"]]),
        (["Jazz and Soul", "Pop, Ska and Dub"], ["Jazz", "Soul"], None, [["Pop", "Ska", "Dub"]]),
        (["Jazz, Soul y Funk", "Pop y Ska"], ["Jazz", "Soul", "Funk"], None, [["Pop", "Ska"]]),
        (["爵士、灵魂", "摇滚、民谣、流行"], ["爵士", "灵魂"], None, [["摇滚", "民谣", "流行"]]),
        (["#jazz #soul", "#pop #ska #dub"], ["jazz", "soul"], None, [["pop", "ska", "dub"]]),
        (["Kiss / Queen", "AC/DC / Yes"], ["Kiss", "Queen"], None, [["AC/DC", "Yes"]]),
        (["Jazz, Soul", "Pop (old, new), Ska"], ["Jazz", "Soul"], None, [["Pop (old, new)", "Ska"]]),
        (["Lee, Ann; Roy, Ben", "Fox, Cy"], ["Lee, Ann", "Roy, Ben"], None, [["Fox, Cy"]]),
        # The source does not end its lists with "and".
        (
            ["Jazz, Soul", "Pop, Drum and Bass", "Ska, Dub"],
            ["Jazz", "Soul"],
            None,
            [["Pop", "Drum and Bass"], ["Ska", "Dub"]],
        ),
        # It does, but this one is seen before a comma.
        (
            ["Jazz, Soul and Funk", "Drum and Bass, Ska and Dub", "Drum and Bass"],
            ["Jazz", "Soul", "Funk"],
            None,
            [["Drum and Bass", "Ska", "Dub"], ["Drum and Bass"]],
        ),
    ],
)
def test_separators(texts, marked, language, expected):
    assert lists_of(with_summaries(texts), {"items": marked}, language=language)[1:] == expected


def test_two_conjunctions_hold_the_row():
    document = with_summaries(["Jazz, Soul and Funk", "Pop, Rock and Roll and Ska"])
    assert "more than one way" in lists_of(document, {"items": ["Jazz", "Soul", "Funk"]})[1]


@pytest.mark.parametrize("marked", [["Jazz"], ["Soul"], ["Jazz", "Soul"]])
def test_categories(marked):
    lists = [["Jazz", "Soul"], [], ["Rock and Roll"], ["Pop", "Books, Maps", "Arts and Crafts", "live"]]
    tags = ["".join(f"<category>{name}</category>" for name in names) for names in lists]
    document = read_feed([f"<title>{name}</title>{categories}" for name, categories in zip(NAMES, tags, strict=False)])
    assert lists_of(document, {"items": marked}) == [names or None for names in lists]


def test_other_repeated_elements():
    lists = [["Ann Lee", "Ben Roy"], ["Fox, Cy"], [], ["Di Ash", "Ed Oak", "Flo Elm"]]
    tags = ["".join(f"<performer>{name}</performer>" for name in names) for names in lists]
    document = read_feed([f"<title>{name}</title>{performers}" for name, performers in zip(NAMES, tags, strict=False)])
    assert lists_of(document, {"items": lists[0]}) == [names or None for names in lists]


@pytest.mark.parametrize("marked", [["Ann Lee"], ["Ann Lee", "Ben Roy"]])
def test_items_with_remarks_between(marked):
    texts = [
        "Ann Lee (violin), Ben Roy (cello), Al Fir (harp)",
        "Cy Fox (piano)",
        "Di Ash (oboe), Ed Oak (double bass)",
    ]
    expected = [["Ann Lee", "Ben Roy", "Al Fir"], ["Cy Fox"], ["Di Ash", "Ed Oak"]]
    assert lists_of(with_summaries([f"With: {text}" for text in texts]), {"items": marked}) == expected


@pytest.mark.parametrize("marked", [["3 May"], ["3 May", "4 May"]])
def test_a_date_on_each_of_several_lines(marked):
    texts = [
        "3 May 20:00 Attic\n4 May 15:00 Main hall",
        "9 June 19:30 Garden",
        "1 July 20:00 Attic\n2 July 21:00 Cellar\n8 July 14:00 Foyer",
    ]
    document = with_summaries([f"Dates:\n{text}\nPrice: 12 euro" for text in texts])
    expected = [["2027-05-03", "2027-05-04"], ["2027-06-09"], ["2027-07-01", "2027-07-02", "2027-07-08"]]
    assert lists_of(document, {"items": marked}, "date") == expected


@pytest.mark.parametrize("times", [["20:00"], ["20:00", "15:00"]])
def test_two_lists_that_take_turns(times):
    document = with_summaries(["3 May 20:00; 4 May 15:00", "9 June 19:30; 10 June 21:00; 12 June 11:00"])
    marks = {"days": ["3 May", "4 May"], "items": times}
    assert lists_of(document, marks, "time", many=["days", "items"])[1] == ["19:30", "21:00", "11:00"]


@pytest.mark.parametrize(
    ("type", "first", "marked", "text", "expected"),
    [
        ("date", "3, 4 and 10 May", ["3", "4", "10 May"], "30, 31 May and 1 June", "2027-05-30 2027-05-31 2027-06-01"),
        ("date", "3, 4 and 10 May", ["3", "4"], "7 June", "2027-06-07"),
        ("date", "3 May, 4 May", ["3 May", "4 May"], "5, 6 & 20 June", "2027-06-05 2027-06-06 2027-06-20"),
        ("date", "3 May", ["3 May"], "5, 6 and 20 June 2028", "2028-06-05 2028-06-06 2028-06-20"),
        (
            "date",
            "May 3, 4",
            ["May 3", "4"],
            "June 5, 6, July 1 and 2, 2028",
            "2028-06-05 2028-06-06 2028-07-01 2028-07-02",
        ),
        ("date", "3 May, 4 May", ["3 May", "4 May"], "30 Dec and 2 Jan 2029", "2028-12-30 2029-01-02"),
        ("date", "Mon, 3 May, Tue, 4 May", ["Mon, 3 May"], "Sat, 5 June, Sun, 6 June", "2027-06-05 2027-06-06"),
        ("date", "3. und 4. Mai", ["3.", "4. Mai"], "5., 6. und 20. Juni", "2027-06-05 2027-06-06 2027-06-20"),
        ("date", "3 y 4 de mayo", ["3", "4 de mayo"], "5, 6 y 20 de junio", "2027-06-05 2027-06-06 2027-06-20"),
        ("date", "5月3日、4日", ["5月3日", "4日"], "6月5日、6日、7月1日", "2027-06-05 2027-06-06 2027-07-01"),
        ("time", "2 and 8 pm", ["2", "8 pm"], "11, 3 and 7:30 pm", "11:00 15:00 19:30"),
        ("time", "14:00 / 20:00", ["14:00"], "11:00 / 15:30 / 21:00", "11:00 15:30 21:00"),
        ("datetime", "3 May 20:00", ["3 May 20:00"], "5 June 15:00 and 20:00", "2027-06-05T15:00 2027-06-05T20:00"),
        ("datetime", "3 May, 20:00", ["3 May, 20:00"], "5 and 6 June, 19:00", "2027-06-05T19:00 2027-06-06T19:00"),
        ("price", "€12 / €8", ["€12", "€8"], "€20 / 15 / 7.50", "20_EUR 15_EUR 7.50_EUR"),
        ("number", "12, 14", ["12", "14"], "1,250.5, 7, 300", "1250.5 7 300"),
    ],
)
def test_typed_items_with_shared_parts(type, first, marked, text, expected):
    document = with_summaries([f"When: {first}", f"When: {text}"])
    assert lists_of(document, {"items": marked}, type)[1] == [value.replace("_", " ") for value in expected.split()]


@pytest.mark.parametrize("text", ["5 June, TBA", "5 June, 31 June", "30 and 1 June", "5 June, sold out, 7 June"])
def test_one_item_that_is_not_understood_holds_the_row(text):
    document = with_summaries(["When: 3 May, 4 May", f"When: {text}"])
    assert isinstance(lists_of(document, {"items": ["3 May", "4 May"]}, "date")[1], str)


def test_a_long_list():
    names = [f"Player {chr(65 + number // 26)}{chr(97 + number % 26)}" for number in range(300)]
    document = with_summaries(["Cast: Ann Lee, Ben Roy | Attic", f"Cast: {', '.join(names)} | Cellar"])
    assert lists_of(document, {"items": ["Ann Lee", "Ben Roy"], "hall": "Attic"})[1] == names


@pytest.mark.parametrize("many", ["genres", [1], {"genres": True}, ["_id"]])
def test_many_must_name_fields(many):
    with pytest.raises(crawlers.FieldmarkError):
        crawlers.learn(with_summaries(["Jazz"]), [], many=many)


@pytest.mark.parametrize(
    ("type", "texts", "expected"),
    [
        ("text", ["Jazz, Soul", "Pop, Ska, Dub"], ["Pop", "Ska", "Dub"]),
        ("text", ["Jazz\nSoul", "Pop\nSka"], ["Pop", "Ska"]),
        ("date", ["3 and 4 May", "5, 6 and 7 June"], ["2027-06-05", "2027-06-06", "2027-06-07"]),
    ],
)
def test_one_mark_over_a_whole_list(type, texts, expected):
    first, second = lists_of(with_summaries(texts), {"items": texts[0]}, type)
    assert (len(first), second) == (2, expected)


@pytest.mark.parametrize("ending", ["Tickets at the door", "Come to {}."])
def test_the_line_after_a_list_of_lines_is_no_item(ending):
    texts = [
        "\n".join(["A night of music.", *items, ending.format(name)])
        for name, items in zip(NAMES, GENRES, strict=False)
    ]
    assert lists_of(with_summaries(texts), {"items": ["Jazz", "Soul"]}) == GENRES


@pytest.mark.parametrize("layout", ["{name} [{items}]", "[{items}] {name}", "{name} | Genres: {items}"])
def test_a_title_without_its_list_is_read(layout):
    titles = [layout.format(name=name, items=", ".join(items)) for name, items in zip(NAMES, GENRES, strict=False)]
    document = read_feed([f"<title>{escape(title)}</title>" for title in [*titles, "Night Owls"]])
    assert lists_of(document, {"items": ["Jazz", "Soul"]}) == [*GENRES, None]


def test_two_bare_days_show_a_list_of_dates_without_a_type():
    document = read_feed([f"<title>{title}</title>" for title in ["3, 4 and 10 May: Blue Hour", "5, 6 June: Low Tide"]])
    assert lists_of(document, {"items": ["3", "4"]}) == [["3", "4", "10 May"], ["5", "6 June"]]


def test_dates_follow_the_first_of_their_row_into_the_next_year():
    months = ["May", "June", "August", "October", "November", "December"]
    texts = [f"3 {month}, 9 {month}" for month in months] + ["30 December, 2 January, 9 March"]
    found = lists_of(with_summaries(texts), {"items": ["3 May", "9 May"]}, "date")
    assert found[-1] == ["2027-12-30", "2028-01-02", "2028-03-09"]


def test_unmarked_items_before_a_colon_and_in_small_letters():
    document = read_feed([f"<title>{title}</title>" for title in ["Jazz, dub, Funk: Blue Hour", "Pop: Low Tide"]])
    assert lists_of(document, {"items": ["Jazz"]}) == [["Jazz", "dub", "Funk"], ["Pop"]]
