"""Marks on data: whole values, pieces, twins, nested lists and typed values."""

import json

import pytest

import crawlers
from crawlers.definition import parse_definition
from crawlers.errors import FieldmarkError
from crawlers.patterns.marks import Mark
from crawlers.training.editing import add_mark
from crawlers.training.extractors import extractor_of
from crawlers.training.from_definition import training_set_of
from crawlers.training.storage import marks_to_data, sample_to_data, training_set_from_data
from crawlers.training.to_definition import describe

URL = "https://example.org/api/events"


def read(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return crawlers.read(text.encode(), url=URL)


def extract(data, *marks, later=None, **options):
    """Learn, store and load the extractor, and read the same data or that of a later day."""
    learned = crawlers.learn(read(data), [{"marks": one} for one in marks], **options)
    result = crawlers.Extractor.from_json(learned.to_json()).extract(read(later or data))
    assert not result.held
    return result.records


def column(records, name):
    return [record.values.get(name) for record in records]


def trained(data, **keys):
    definition = parse_definition(json.dumps({"name": "a", "url": URL, **keys}).encode())
    return training_set_of(definition, read(data), fetch=None)


def test_a_whole_value_is_taken_whatever_it_holds():
    titles = ["Quiz", "2027-01-16 | 20:00 – a < b & c", "one\ntwo: three", "12", "x " * 3000 + "y", "?"]
    assert column(extract([{"title": title} for title in titles], {"title": "Quiz"}), "title") == titles


def test_a_missing_value_is_absent():
    data = [{"title": "Quiz", "hall": "Foyer"}, {"title": "Jazz", "hall": None}, {"title": "Folk"}, {"hall": "Loft"}]
    records = extract(data, {"title": "Quiz", "hall": "Foyer"})
    assert [record.text for record in records[1:]] == [{"title": "Jazz"}, {"title": "Folk"}, {"hall": "Loft"}]


def test_a_value_that_was_left_unmarked_stands_for_none():
    data = [{"title": title, "hall": hall} for title, hall in zip("ABCD", ["Foyer", "tba", "tba", "Loft"], strict=True)]
    records = extract(data, {"title": "A", "hall": "Foyer"}, {"title": {"text": "B", "part": "title"}})
    assert column(records, "hall") == ["Foyer", None, None, "Loft"]


def test_a_piece_is_cut_beside_whole_values():
    names = ["Vos v. State", "Amin v. Ortiz, Inc.", "In re Lund"]
    data = [{"line": f"27-10{number} - {name}", "court": f"Court {name}"} for number, name in enumerate(names)]
    records = extract(
        [*data, {"court": "Other"}], {"docket": "27-100", "line": data[0]["line"], "court": "Court Vos v. State"}
    )
    assert column(records, "docket") == ["27-100", "27-101", "27-102", None]
    assert records[1].text["line"] == data[1]["line"]


def test_a_second_key_fills_in_where_the_first_is_missing():
    data = [
        {"name": "Quiz"},
        {"name": "jazz-night", "shown": "Jazz"},
        {"name": "folk-night", "shown": "Folk"},
        {"name": "Pop"},
    ]
    assert column(extract(data, {"title": "Quiz"}, {"title": "Jazz"}), "title") == ["Quiz", "Jazz", "Folk", "Pop"]


def test_two_values_join_in_one_field():
    data = [{"first": "Ada", "last": "Vos"}, {"last": "Amin"}, {"first": "Bo", "last": "Lund"}]
    assert column(extract(data, {"name": ["Ada", "Vos"]}), "name") == ["Ada Vos", "Amin", "Bo Lund"]


@pytest.mark.parametrize(
    ("field", "first", "second", "wanted"),
    [
        ("end", {"start": "5", "end": "5"}, {"start": "6", "end": "7"}, "7"),
        ("start", {"utc_start": "5", "start_date": "5"}, {"utc_start": "6", "start_date": "7"}, "7"),
        ("title", {"venue": {"name": "Aa"}, "name": "Aa"}, {"venue": {"name": "Bb"}, "name": "Cc"}, "Cc"),
        ("act", {"seo": "Aa", "heading": "Aa"}, {"seo": None, "heading": "Cc"}, "Cc"),
        ("act", {"teaser": "See Aa", "heading": "Aa"}, {"teaser": "See Bb", "heading": "Cc"}, "Cc"),
        (
            "datum",
            {"created": "2027-01-05", "wann": "2027-01-05"},
            {"created": "2027-01-06", "wann": "2027-02-01"},
            "2027-02-01",
        ),
    ],
)
def test_of_twin_keys_the_likelier_is_taken(field, first, second, wanted):
    text = list(first.values())[-1]
    assert extract([first, second], {field: text})[1].text == {field: wanted}


def test_a_second_example_tells_twins_apart():
    data = [{"title": "Aa", "b": "Aa"}, {"title": "Bb", "b": "Cc"}, {"title": "Dd", "b": "Ee"}]
    assert column(extract(data, {"title": "Aa"}, {"title": "Cc"}), "title") == ["Aa", "Cc", "Ee"]


@pytest.mark.parametrize("hint", ["node.b", "b", "edges.node.b", "edges[0].node.b"])
def test_a_part_is_a_hint(hint):
    data = {"edges": [{"node": {"title": "Aa", "b": "Aa"}}, {"node": {"title": "Bb", "b": "Cc"}}]}
    assert column(extract(data, {"title": {"text": "Aa", "part": hint}}), "title") == ["Aa", "Cc"]


def test_the_marks_choose_the_list():
    data = {
        "events": [{"title": f"Show {n}", "date": f"2027-01-0{n}"} for n in (1, 2, 3)],
        "halls": [{"n": "Foyer"}, {"n": "Loft"}],
    }
    assert column(extract(data, {"hall": "Foyer"}), "hall") == ["Foyer", "Loft"]
    with pytest.raises(FieldmarkError, match="“Attic”, marked as hall, is not in the source"):
        extract(data, {"title": "Show 2", "hall": "Attic"})


def test_a_whole_value_in_one_list_goes_before_a_piece_in_another():
    data = {
        "events": [{"title": f"Night at the Loft {n}", "date": "2027-01-16"} for n in "abc"],
        "halls": [{"n": "Loft"}],
    }
    assert len(extract(data, {"hall": "Loft"})) == 1


def test_highlights_give_way_to_the_whole_list():
    shows = [{"title": f"Show {n}"} for n in range(5)]
    more = {"date": "2027-01-16", "url": "/e/1", "hall": "Foyer"}
    assert len(extract({"top": [shows[0] | more, shows[3] | more], "rest": {"shows": shows}}, {"title": "Show 0"})) == 5


def test_pairs_of_a_name_and_a_value_give_both():
    data = [
        {"title": "Quiz", "facts": [{"name": "Hall", "value": "Foyer"}, {"name": "Age", "value": "18+"}]},
        {"title": "Jazz", "facts": [{"name": "Seats", "value": "none"}, {"name": "Hall", "value": "Loft"}]},
    ]
    _, record = extract(data, {"title": "Quiz", "room": "Foyer", "names": ["Hall", "Age"]}, many=["names"])
    assert record.values == {"title": "Jazz", "room": "Loft", "names": ["Seats", "Hall"]}


def test_a_groups_value_reaches_its_rows():
    days = [
        {"day": "2027-01-16", "shows": [{"title": "Quiz"}, {"title": "Jazz"}]},
        {"day": "2027-01-17", "shows": []},
        {"day": "2027-01-18", "shows": [{"title": "Folk"}]},
    ]
    records = extract({"days": days}, {"title": "Quiz", "date": "2027-01-16"})
    assert [tuple(sorted(record.text.values())) for record in records] == [
        ("2027-01-16", "Quiz"),
        ("2027-01-16", "Jazz"),
        ("2027-01-18", "Folk"),
    ]


def test_a_pages_data_is_meant_only_where_its_text_is_not():
    data = json.dumps({"shows": [{"title": title, "slug": f"s-{title.lower()}"} for title in ("Quiz", "Jazz", "Folk")]})
    page = f'<html><ul><li>Quiz<li>Jazz</ul><script type="application/json" id="state">{data}</script></html>'
    assert len(extract(page, {"title": "Quiz"})) == 2
    assert len(extract(page, {"title": {"text": "Quiz", "part": "title"}})) == 3
    assert len(extract(page, {"title": "Quiz", "slug": "s-quiz"})) == 3


SHOWS = [
    {
        "title": "Quiz",
        "genres": ["Pub", "Wit, dry"],
        "dates": [
            {"note": "", "tickets": "/t/1", "start": "2027-01-16T19:00:00Z"},
            {"note": "Sold out", "start": "2027-01-17T23:30:00Z"},
            {"tickets": "/t/lost", "start": None},
            {"start": "2027-01-19T19:00:00Z", "tickets": "/t/4"},
        ],
    },
    {"title": "Jazz", "genres": ["Rock and roll"], "dates": [{"tickets": "/t/5", "start": "2027-02-01T19:00:00Z"}]},
    {"title": "Folk", "genres": [], "dates": []},
]


def test_one_item_stands_for_its_list():
    records = extract(SHOWS, {"title": "Jazz", "genres": "Rock and roll", "first": "Rock and roll"}, many=["genres"])
    assert column(records, "genres") == [["Pub", "Wit, dry"], ["Rock and roll"], None]
    assert column(records, "first") == ["Pub", "Rock and roll", None]


def test_a_value_that_becomes_a_list_keeps_all_items():
    today = "<r><e><t>Quiz</t><g>Pub</g></e><e><t>Jazz</t><g>Bop</g></e></r>"
    later = "<r><e><t>Folk</t><g>Reel</g><g>Jig</g></e></r>"
    assert column(extract(today, {"title": "Quiz", "g": "Pub"}, many=["g"], later=later), "g") == [["Reel", "Jig"]]


def test_items_are_cut_out_of_one_value_or_out_of_each():
    data = [
        {"title": "Quiz", "tags": "pub, wit", "cast": ["Ada Vos (host)", "Bo Lund (guest)"]},
        {"title": "Jazz", "tags": "bop, swing, cool", "cast": ["Cy Amin (piano)"]},
    ]
    records = extract(
        data, {"title": "Quiz", "tags": ["pub", "wit"], "cast": ["Ada Vos", "Bo Lund"]}, many=["tags", "cast"]
    )
    assert records[1].values == {"title": "Jazz", "tags": ["bop", "swing", "cool"], "cast": ["Cy Amin"]}


def test_the_values_of_an_item_stay_together():
    start = SHOWS[0]["dates"][0]["start"]
    records = extract(
        SHOWS,
        {"title": "Quiz", "date": start, "time": start, "tickets": "/t/1"},
        types={"date": "date", "time": "time", "tickets": "link"},
        record_for_each="date",
        timezone="Europe/Amsterdam",
        rules=[{"find": "status"}],
    )
    assert [tuple(map(record.values.get, ("date", "time", "tickets", "status"))) for record in records] == [
        ("2027-01-16", "20:00", "https://example.org/t/1", None),
        ("2027-01-18", "00:30", None, "sold out"),
        ("2027-01-19", "20:00", "https://example.org/t/4", None),
        ("2027-02-01", "20:00", "https://example.org/t/5", None),
        (None, None, None, None),
    ]


def test_a_status_is_the_records_own():
    dates = [{"on": "2027-01-16", "state": "Sold out"}, {"on": "2027-01-17"}]
    shows = [
        {"title": "Quiz", "dates": dates},
        {"title": "Jazz", "isSoldOut": True},
        {"title": "Folk", "cancelled": False, "soldOutText": "Sold out"},
        {"title": "Pop", "tags": [{"name": "Loud"}, {"name": "Postponed"}]},
        {"title": "Soul", "genres": ["a", "b"], "soldout": 1},
    ]
    records = extract([{"node": show} for show in shows], {"title": "Quiz"}, rules=[{"find": "status"}])
    assert column(records, "status") == [None, "sold out", None, "postponed", "sold out"]


def test_a_row_can_be_no_record():
    data = [{"title": title, "tags": ["a", "b"]} for title in ("Quiz", "Gift vouchers", "Jazz")]
    examples = [{"marks": {"title": "Quiz"}}, {"row": 1, "marks": {}}]
    result = crawlers.learn(read(data), examples).extract(read(data))
    assert (column(result.records, "title"), len(result.left_out)) == (["Quiz", "Jazz"], 1)


def test_html_is_read_as_it_is_seen_and_its_links_can_be_marked():
    def show(title, price):
        html = f'<p>Price: <del>€ 30</del> € {price}</p><p><a href="/{title}.pdf">Flyer</a><img src="/{title}.jpg"></p>'
        return {"title": f"{title} &#8211; <em>live</em>", "body": html}

    marks = {
        "title": "Quiz – live",
        "price": "€ 12",
        "flyer": "Flyer",
        "picture": {"text": "/Quiz.jpg", "attribute": "src"},
    }
    _, record = extract([show("Quiz", 12), show("Jazz", 15)], marks, types={"flyer": "link", "price": "price"})
    assert record.values == {
        "title": "Jazz – live",
        "price": "15 EUR",
        "flyer": "https://example.org/Jazz.pdf",
        "picture": "https://example.org/Jazz.jpg",
    }


def test_relative_addresses_become_absolute():
    links = ["/e/1", "e/2.html", "https://other.example/3", "www.example.net/4", "example.com/5", "TBA", "n/a"]
    records = extract([{"url": link} for link in links], {"link": "/e/1"}, types={"link": "link"})
    assert column(records, "link") == [
        "https://example.org/e/1",
        "https://example.org/api/e/2.html",
        "https://other.example/3",
        "https://www.example.net/4",
        "https://example.com/5",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("written", "forms"),
    [
        ("1800149400", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("1800149400000", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("1800149400.25", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("/Date(1800149400000)/", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("/Date(1800149400000-0600)/", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("/Date(1800149400000+0100)/", ("2027-01-17", "02:30+01:00", "2027-01-17T02:30+01:00")),
        ("2027-01-17T01:30:00.000Z", ("2027-01-16", "19:30", "2027-01-17T01:30:00Z")),
        ("2027-01-17 01:30:00+00", ("2027-01-16", "19:30", "2027-01-17T01:30:00+00:00")),
        ("Sun, 17 Jan 2027 01:30:00 GMT", ("2027-01-16", "19:30", "2027-01-16T19:30-06:00")),
        ("2027-01-17T09:30+01:00", ("2027-01-17", "09:30+01:00", "2027-01-17T09:30+01:00")),
        ("2027-01-17 09:30:00", ("2027-01-17", "09:30:00", "2027-01-17T09:30:00")),
        ("/Date(-62135596800000)/", (None, None, None)),
        ("0001-01-01T00:00:00", (None, None, None)),
    ],
)
def test_one_moment_gives_a_date_and_a_time_in_the_crawlers_zone(written, forms):
    types = {type: type for type in ("date", "time", "datetime")}
    [record] = extract([{"at": written}], dict.fromkeys(types, written), types=types, timezone="America/Chicago")
    assert tuple(map(record.values.get, types)) == forms


def test_midnights_in_utc_are_days_unless_the_source_has_times():
    midnight = {"at": "2027-01-17T00:00:00Z"}
    options = {"types": {"date": "date"}, "timezone": "America/Chicago"}
    assert column(extract([midnight], {"date": midnight["at"]}, **options), "date") == ["2027-01-17"]
    timed = [midnight, {"at": "2027-01-18T19:00:00Z"}]
    assert column(extract(timed, {"date": midnight["at"]}, later=[midnight], **options), "date") == ["2027-01-16"]


def test_a_midnight_that_gives_a_time_is_a_moment():
    at = "2027-01-17T00:00:00Z"
    [record] = extract([{"at": at}], {"d": at, "t": at}, types={"d": "date", "t": "time"}, timezone="America/Chicago")
    assert record.values == {"d": "2027-01-16", "t": "18:00"}


def test_pieces_of_a_moment_in_utc_are_local_too():
    data = [{"at": "2027-01-17T01:30:00Z"}, {"at": "2027-07-18T20:15:00Z"}]
    options = {"types": {"d": "date", "t": "time"}, "timezone": "America/Chicago"}
    records = extract(data, {"d": "2027-01-17", "t": "01:30"}, **options)
    assert [record.values for record in records] == [
        {"d": "2027-01-16", "t": "19:30"},
        {"d": "2027-07-18", "t": "15:15"},
    ]


def test_many_addresses_leave_room_for_the_links_in_html():
    sizes = {f"size_{n}": f"https://example.org/{n}.jpg" for n in range(200)}
    data = [sizes | {"body": f'<p>Read the <a href="/{name}.pdf">flyer</a></p>'} for name in "ab"]
    assert column(extract(data, {"f": "flyer"}, types={"f": "link"}), "f")[1] == "https://example.org/b.pdf"


def test_an_empty_list_gives_no_fields_to_follow():
    with pytest.raises(FieldmarkError, match="no records at the moment"):
        extract({"events": []})


def test_numbers_stay_as_written():
    data = '[{"n": 12.50, "ok": true}, {"n": 1.234, "ok": false}, {"n": 12345678901234567890.1}, {"n": 1e3}]'
    records = extract(data, {"n": "12.50", "ok": "true"}, types={"n": "number"}, language="de")
    assert column(records, "n") == ["12.50", "1.234", "12345678901234567890.1", "1000"]
    assert column(records, "ok") == ["true", "false", None, None]
    as_texts = extract([{"n": "1.234"}, {"n": "12,5"}], {"n": "12,5"}, types={"n": "number"}, language="de")
    assert column(as_texts, "n") == ["1234", "12.5"]


def test_unmarked_data_publishes_its_useful_values():
    hits = [
        {
            "_id": f"a{n}",
            "_source": {
                "name": f"Show {n}",
                "startsAt": 1800149400 + n,
                "tags": ["x", f"y{n}"],
                "url": f"/e/{n}",
                "v": 2,
            },
        }
        for n in range(3)
    ]
    assert extract({"hits": hits})[0].values == {
        "name": "Show 0",
        "startsAt": "2027-01-17T01:30+00:00",
        "url": "https://example.org/e/0",
        "tags": ["x", "y0"],
    }


def test_an_unmarked_table_publishes_all_its_columns():
    assert list(extract([{"id": n, "size": "L", "name": f"Coat {n}"} for n in range(3)])[0].text) == [
        "id",
        "size",
        "name",
    ]


def test_a_second_field_on_a_moment_leaves_the_first():
    [row] = read([{"at": 1800149400, "title": "Quiz"}]).rows
    assert len(add_mark(row, [Mark("date", "at", 0, 10)], Mark("time", "at", 0, 10))) == 2
    assert len(add_mark(row, [Mark("hall", "title", 0, 4)], Mark("title", "title", 0, 4))) == 1


def test_a_training_set_keeps_its_list_through_storage_and_export():
    data = {
        "news": [{"title": f"Story {n}", "date": f"2027-01-0{n}", "url": f"/n/{n}"} for n in range(1, 9)],
        "shows": SHOWS,
    }
    start = SHOWS[0]["dates"][0]["start"]
    marks = {"title": "Quiz", "date": start, "time": start, "genres": ["Pub", "Wit, dry"]}
    training_set = trained(data, examples=[{"marks": marks}], many=["genres"], types={"date": "date", "time": "time"})
    training_set = training_set_from_data(sample_to_data(training_set), marks_to_data(training_set))
    extractor = extractor_of(training_set, "UTC")
    keys = describe(training_set, extractor.types)
    wanted = [record.values for record in extractor.extract(read(data)).records]
    assert [values["title"] for values in wanted] == ["Quiz", "Jazz", "Folk"]
    for definition in (keys, keys | {"sample": {}}):
        again = extractor_of(trained(data, **definition), "UTC")
        assert [record.values for record in again.extract(read(data)).records] == wanted


@pytest.mark.parametrize(
    ("written", "quoted", "texts"),
    [
        (["12.50", "8.25"], "12.5", ["12.50", "8.25"]),
        (["true", "false"], "True", ["true", "false"]),
        (['"R &amp;amp; B"', '"Folk"'], "R &amp; B", ["R &amp; B", "Folk"]),
    ],
)
def test_a_value_may_be_quoted_as_another_program_shows_it(written, quoted, texts):
    data = f'[{{"title": "Quiz", "x": {written[0]}}}, {{"title": "Jazz", "x": {written[1]}}}]'
    assert column(extract(data, {"x": quoted}), "x") == texts


def test_false_in_the_place_of_a_text_is_no_value():
    data = [{"title": "Quiz", "with": "Ann", "free": True}, {"title": "Jazz", "with": False, "free": False}]
    records = extract(data, {"title": "Quiz", "guest": "Ann", "free": "true"})
    assert records[1].text == {"title": "Jazz", "free": "false"}


@pytest.mark.parametrize(
    ("first", "second", "day"),
    [
        ({"endsAt": "2027-01-17T02:30:00Z"}, "2027-01-19T00:00:00Z", "2027-01-16"),
        ({"endsAt": "2027-01-17T23:59:59Z", "updated": "2027-01-17T02:30:00Z"}, "2027-01-19T00:00:00Z", "2027-01-17"),
        ({"isAllDay": True}, "2027-01-19T15:00:00Z", "2027-01-17"),
    ],
)
def test_a_row_tells_whether_its_midnight_is_a_day(first, second, day):
    at = "2027-01-17T00:00:00Z"
    data = [{"at": at, **first}, {"at": second}]
    assert column(extract(data, {"date": at}, types={"date": "date"}, timezone="America/Chicago"), "date")[0] == day


@pytest.mark.parametrize(
    ("written", "form"), [("202701171930", "2027-01-17T19:30"), ("2027-01-17+01:00", "2027-01-17")]
)
def test_compact_moments_and_days_with_an_offset_are_read(written, form):
    assert column(extract([{"date": written}], {"at": written}, types={"at": "datetime"}), "at") == [form]


def test_html_in_an_envelope_without_a_list_is_a_page():
    shows = "".join(f"<div class=show><h3>{title}</h3><p>In the hall</p></div>" for title in ("Quiz", "Jazz", "Folk"))
    records = extract({"success": True, "data": {"html": shows, "more": False}}, {"title": "Quiz"})
    assert column(records, "title") == ["Quiz", "Jazz", "Folk"]
    with pytest.raises(FieldmarkError, match="answers with an error"):
        read({"success": False, "data": "<p>Not allowed</p>"})


def test_the_pieces_of_a_field_are_joined_in_the_order_of_the_row():
    days = [("16", "January, Cellar"), ("23", "March, Foyer"), ("4", "May, Yard")]
    data = json.dumps([{"day": day, "rest": rest} for day, rest in days]).encode()
    document = crawlers.read(data, "https://example.org/")
    examples = [
        {"marks": {"hall": "Cellar"}, "unknown": ["date"]},
        {"marks": {"hall": "Foyer", "date": ["23", "March"]}},
    ]
    records = crawlers.learn(document, examples).extract(document).records
    assert records[2].text == {"hall": "Yard", "date": "4 May"}
