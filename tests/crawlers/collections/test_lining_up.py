"""Which columns are proposed, and what a source's record puts into them."""

from dataclasses import replace

import pytest

from crawlers.collections.columns import SourceFields, propose_columns, with_columns
from crawlers.collections.lining_up import chosen_part, line_up, placements_of
from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.exports.events import span_of
from crawlers.exports.records import Disagreement, RecordSource, place_of, title_of
from crawlers.values.comparing import FieldFilter
from tests.support.exports import record_of


def sources_of(*described):
    """A source is written as "title, day:date, genres*", where a star makes a list."""
    sources = []
    for number, fields in enumerate(described, 1):
        pairs = [f"{field}:text".split(":")[:2] for field in fields.split(", ")]
        types = {name.rstrip("*"): type for name, type in pairs}
        sources.append(SourceFields(number, types, [name[:-1] for name, _ in pairs if name.endswith("*")]))
    return sources


def table(columns, count=2):
    return {column.name: [column.fields.get(str(number + 1)) for number in range(count)] for column in columns}


def lined_up(fields, columns, **more):
    record = record_of(fields, **more)
    return line_up(record, placements_of(SourceFields(9, record.types, record.many), columns))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("venue", "Ort", {"location": ["venue", "Ort"]}),
        ("venue", "Venue", {"venue": ["venue", "Venue"]}),
        ("end_date:date", "endDate:date", {"end_date": ["end_date", "endDate"]}),
        ("artist", "Titel", {"title": ["artist", "Titel"]}),
        ("artist", "title, artist", {"title": ["artist", "title"], "artist": [None, "artist"]}),
        ("esitys", "name", {"title": ["esitys", "name"]}),
        ("school", "title, school", {"title": [None, "title"], "school": ["school", "school"]}),
        ("title:link, Ort:link", "name, venue", {"title": ["title", "name"], "location": ["Ort", "venue"]}),
        ("Originaltitel, Titel", "title", {"title": ["Titel", "title"], "Originaltitel": ["Originaltitel", None]}),
        ("location, venue", "venue", {"location": ["location", None], "venue": ["venue", "venue"]}),
        ("hall", "venue", {"venue": [None, "venue"], "hall": ["hall", None]}),
        ("start:date", "start:time", {"start": ["start", None], "time": [None, "start"]}),
        ("Einlass:time", "Beginn:time", {"Beginn": [None, "Beginn"], "Einlass": ["Einlass", None]}),
        ("doors:time, show:time", "aanvang:time", {"time": ["show", "aanvang"], "doors": ["doors", None]}),
        ("closing time:time", "koniec:time", {"end time": ["closing time", "koniec"]}),
        ("published:datetime", "Datum:date", {"Datum": [None, "Datum"], "published": ["published", None]}),
        ("sale date:date", "Datum:date", {"Datum": [None, "Datum"], "sale date": ["sale date", None]}),
        ("day, when:date", "date:date", {"date": ["when", "date"], "day": ["day", None]}),
        ("ticket price", "vvk:price", {"price": ["ticket price", "vvk"]}),
        ("summary", "internal description", {"summary": ["summary", None], "internal description": [None, ...]}),
        ("country", "artist country", {"country": ["country", None], "artist country": [None, ...]}),
        ("phone", "fax", {"phone": ["phone", None], "fax": [None, "fax"]}),
        ("soldout", "cancelled", {"soldout": ["soldout", None], "cancelled": [None, "cancelled"]}),
        ("ticket url:link", "Karten:link", {"tickets": ["ticket url", "Karten"]}),
        ("start:datetime", "start:datetime", {"start": ["start", "start"]}),
        ("start:datetime", "date:date", {"date": ["start", "date"], "time": ["start", None]}),
        ("start:datetime", "Tag:date, Zeit:time", {"date": ["start", "Tag"], "time": ["start", "Zeit"]}),
    ],
)
def test_fields_are_lined_up_by_name_meaning_and_type(one, other, expected):
    expected = {name: [name if field is ... else field for field in fields] for name, fields in expected.items()}
    assert table(propose_columns(sources_of(one, other))) == expected


def test_the_date_of_a_story_is_that_of_its_publication():
    feed, venue = sources_of("published:datetime", "date:date")
    site = SourceFields(3, {"date": "date"}, has_stories=True)
    expected = {"date": [None, "date", None], "published": ["published", None, "date"]}
    assert table(propose_columns([site, feed, venue]), 3) == expected


def test_a_choice_goes_before_any_proposal_and_lapses_with_its_field():
    sources = sources_of("title, venue, hall", "title, venue", "title, Ort")
    chosen = CollectionColumn("where", fields={"1": "hall", "2": "", "3": "Saal"}, meaning="location")
    columns = with_columns(CollectionView(columns=(chosen,)), sources).columns
    assert table(columns, 3)["where"] == ["hall", "", "Ort"]
    assert [column.name for column in columns if column.is_chosen] == ["where"]


def test_a_new_hidden_column_takes_no_field_from_a_chosen_one():
    view = CollectionView(columns=propose_columns(sources_of("title, location")))
    sources = sources_of("title, location, venue", "title, venue")
    columns = with_columns(view, sources).columns
    assert line_up(record_of({"venue": "Attic"}), placements_of(sources[1], columns)).text == {"location": "Attic"}


def test_a_filter_follows_a_proposed_column_that_changes_its_name():
    view = CollectionView(filters=(FieldFilter("venue", equals="Attic"),), sort="venue")
    view = with_columns(view, sources_of("title, Ort", "title, location"))
    assert (view.filters[0].field, view.sort) == ("location", "location")


@pytest.mark.parametrize(
    ("moment", "day", "time"),
    [
        ("2027-01-16T20:30", "2027-01-16", "20:30"),
        ("2027-01-16", "2027-01-16", None),
        ("2027-01-16T22:00/2027-01-17T02:00", "2027-01-16", "22:00/02:00"),
        ("2027-01-16T20:00/2027-01-18T23:00", "2027-01-16/2027-01-18", "20:00/23:00"),
        ("2027-01-16T20:00/2027-01-18", "2027-01-16/2027-01-18", "20:00"),
    ],
)
def test_a_moment_is_parted_and_joined_without_loss(moment, day, time):
    whole = {"start": ("datetime", moment)}
    parts = lined_up(whole, propose_columns(sources_of("date:date, time:time")))
    assert (parts.values["date"], parts.values.get("time")) == (day, time)
    assert span_of(parts) == span_of(record_of(whole))
    joined = lined_up({"Tag": ("date", day), "Uhr": ("time", time)}, propose_columns(sources_of("start:datetime")))
    assert joined.values["start"] == moment


def test_a_moment_in_utc_gets_the_day_of_its_own_zone():
    columns = propose_columns(sources_of("date:date, time:time"))
    record = lined_up({"start": ("datetime", "2027-01-16T23:30Z")}, columns, timezone="Europe/Oslo")
    assert record.text == {"date": "2027-01-17", "time": "00:30"}
    fields = {"date": ("date", "2027-01-17"), "time": ("time", "02:00Z"), "end time": ("time", "05:30Z")}
    record = lined_up(fields, columns, timezone="America/New_York")
    assert record.text == {"date": "2027-01-16", "time": "21:00", "end time": "00:30"}
    assert span_of(record) == span_of(record_of(fields))


def test_a_list_of_moments_gives_times_only_if_each_has_one():
    columns = propose_columns(sources_of("date:date, time:time"))
    record = lined_up({"start": ("datetime", "2027-01-16\n2027-01-17T20:00")}, columns, many=["start"])
    assert record.values == {"date": "2027-01-16\n2027-01-17"}


def test_a_column_is_a_list_for_every_source_or_for_none():
    columns = propose_columns(sources_of("title, genres*, performers*"))
    single = lined_up({"name": "Blue", "categories": "Jazz, Soul", "artist": "Ada, Bo and Cy"}, columns)
    assert (single.text["genres"], single.text["performers"]) == ("Jazz\nSoul", "Ada, Bo and Cy")
    assert single.many == ["genres", "performers"]
    listed = lined_up({"bands": "Ada\nBo"}, columns, many=["bands"])
    assert (listed.text, listed.many) == ({"title": "Ada, Bo"}, [])


def test_a_column_keeps_its_part_in_the_calendar_under_any_name():
    fields = {"title": "Blue", "artist": "Ada", "venue": "Attic", "date": ("date", "2027-01-16")}
    fields |= {"time": ("time", "20:00"), "end time": ("time", "22:00")}
    source = SourceFields(9, record_of(fields).types)
    names = {"title": "a", "artist": "name", "venue": "c", "date": "until", "time": "booking", "end time": "f"}
    columns = [replace(column, name=names[column.name]) for column in reversed(propose_columns([source]))]
    record = chosen_part(lined_up(fields, columns), CollectionView(columns=tuple(columns)))
    assert (title_of(record), place_of(record), span_of(record)) == ("Blue", "Attic", span_of(record_of(fields)))


def test_nothing_leaves_of_what_is_not_chosen():
    record = record_of(
        {"title": "Blue", "fee": ("price", "900")},
        link="https://example.org/1",
        sources=[RecordSource("club", "1", "https://example.org/1")],
        disagreements=[Disagreement("fee", "paper", "800")],
        meanings={"fee": "price"},
    )
    columns = (CollectionColumn("title"), CollectionColumn("fee", is_chosen=False))
    left = repr(chosen_part(record, CollectionView(columns=columns, shows_link=False)))
    assert "Blue" in left
    assert not any(hidden in left for hidden in ("fee", "900", "800", "example.org"))


def test_a_linked_title_or_venue_gives_its_words_and_no_address_once_links_are_left_out():
    columns = propose_columns(sources_of("title:link, venue:link"))
    fields = {"title": ("link", "https://a.example/1", "Lanterns"), "venue": ("link", "https://a.example/2", "Attic")}
    record = lined_up(fields, columns)
    assert [(type, value) for _, type, _, value in record.fields()] == [("text", "Lanterns"), ("text", "Attic")]
    assert ([column.type for column in columns], record.link) == (["text", "text"], "https://a.example/1")
    assert "example" not in repr(chosen_part(record, CollectionView(columns=columns, shows_link=False)))
