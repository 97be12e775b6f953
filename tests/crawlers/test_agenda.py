"""On which days an agenda shows a record, and how it presents one."""

from datetime import date

import pytest

from crawlers.collections.agenda import days
from crawlers.collections.agenda.entries import entry_of, google_event_of
from crawlers.collections.agenda.wording import Wording, default_locale
from crawlers.collections.occurrences import occurrences_of
from crawlers.exports.records import RecordSource
from crawlers.values.locales import languages
from tests.support.exports import NOW, record_of

TODAY = date(2027, 1, 10)
ENGLISH = Wording("en-GB", TODAY)
EVENING = {"title": "The Lanterns", "date": ("date", "2027-01-16"), "time": ("time", "20:30")}


def dated(form, type="datetime", zone="Europe/Amsterdam"):
    return record_of({"title": "The Lanterns", "date": (type, form)}, timezone=zone, many=["date"] * ("\n" in form))


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (dated("2027-01-16", "date"), "2027-01-16"),
        (dated("2027-01-16/2027-03-01", "date"), "2027-01-16/2027-03-01"),
        (dated("2027-01-16T23:00/2027-01-17T04:00"), "2027-01-16T23:00"),
        (dated("2027-01-16T10:00/2027-01-19T00:00"), "2027-01-16T10:00/2027-01-18"),
        (dated("2027-01-16T23:30Z"), "2027-01-17T00:30"),
        (dated("2027-01-16T21:00-08:00", zone="UTC"), "2027-01-16T21:00"),
        (dated("2027-03-27T20:00+01:00\n2027-03-28T20:00+02:00"), "2027-03-27T20:00 2027-03-28T20:00"),
        (dated("\n".join(f"20{year}-01-16" for year in range(27, 99)), "date"), "2027-01-16/2098-01-16"),
        (record_of({"title": "Some day"}), ""),
    ],
)
def test_days_are_those_of_the_events_own_zone(record, text):
    assert days.days_text(occurrences_of(record)) == text


def test_the_list_has_each_record_once_on_its_next_day():
    records = ["", "2027-01-03 2027-01-17 2027-01-24", "2026-11-01/2027-03-01", "2027-01-17/2027-04-01"]
    records += ["2027-01-01 2027-01-02", "2027-01-10T20:00", "2027-01-10T09:00", "2027-01-09/2027-01-10"]
    layout = days.lay_out_list(enumerate(records), TODAY, is_newest_first=False)
    assert list(layout.by_day.items()) == [
        ("2027-01-02", [4]),
        ("2027-01-10", [6, 5]),
        ("2027-01-17", [1, 3]),
        ("", [0]),
    ]
    assert layout.ongoing == [7, 2]


def test_a_month_has_a_festival_on_each_day_and_an_exhibition_once():
    records = ["2026-12-31/2027-01-02", "2027-01-05/2027-03-01", "2026-11-01/2027-01-01", "2026-11-01/2026-12-31"]
    records += ["2027-01-31T14:00 2027-01-31T20:00 2027-02-01T20:00"]
    layout = days.lay_out_period(enumerate(records), date(2027, 1, 1), date(2027, 1, 31), is_newest_first=False)
    assert layout.by_day == {"2027-01-01": [0], "2027-01-02": [0], "2027-01-05": [1], "2027-01-31": [4]}
    assert layout.ongoing == [2]


@pytest.mark.parametrize(("past", "coming", "first"), [(70, 60, 70), (3, 4, 0), (0, 51, 0), (120, 0, 70), (0, 0, None)])
def test_pages_open_at_today_and_together_hold_every_record(past, coming, first):
    by_day = {"2027-01-09": list(range(past)), "2027-01-10": list(range(past, past + coming))}

    def keys(number):
        return [key for keys in days.cut_page(by_day, number, TODAY).by_day.values() for key in keys]

    last = days.cut_page(by_day, None, TODAY).last_number
    assert next(iter(keys(None)), None) == first
    assert [key for number in range(1, last + 1) for key in keys(number)] == list(range(past + coming))
    assert keys(99) == keys(last)


def test_each_field_has_one_place():
    fields = EVENING | {
        "doors": ("time", "19:30", "7.30pm"),
        "presale": ("datetime", "2027-01-04T11:00+01:00"),
        "Zaal": "Main Hall",
        "price": ("price", "12.50 EUR", "€ 12,50"),
        "info": ("link", "https://example.org/buy", "Kaarten"),
        "programme_notes": ("link", "https://example.org/notes.pdf"),
        "poster": "https://example.org/poster.jpg",
        "genre": "folk\njazz",
        "status": "sold out",
        "description": "A long night. " * 30,
    }
    meanings = {"Zaal": "room", "genre": "category", "description": "description"}
    entry = entry_of(
        record_of(fields, status="sold out", many=["genre"], meanings=meanings), ENGLISH, under=date(2027, 1, 16)
    )
    assert (entry.title, entry.day, entry.hours, entry.status) == ("The Lanterns", "", "20:30", "Sold out")
    assert (entry.places, entry.price, entry.categories) == (["Main Hall"], "€ 12,50", ["folk", "jazz"])
    assert (entry.tickets, entry.image) == ("https://example.org/buy", "https://example.org/poster.jpg")
    assert entry.links == [("Programme notes", "https://example.org/notes.pdf")]
    assert entry.details == [("Doors", "7.30pm"), ("Presale", "Mon 4 Jan 10:00")]
    [passage] = entry.passages
    assert passage.rest
    assert passage.excerpt + passage.rest == fields["description"]


@pytest.mark.parametrize("address", ["javascript:alert(1)", "data:text/html,x", "//example.org/a", "file:///a.png"])
def test_only_web_addresses_are_links_or_pictures(address):
    fields = EVENING | {"tickets": ("link", address), "image": address}
    entry = entry_of(record_of(fields, link=address), ENGLISH)
    assert (entry.link, entry.image, entry.tickets, entry.links) == (None, None, "", [])


def test_further_dates_and_periods_are_told_briefly():
    weekly = dated("\n".join(f"2027-01-{day:02}T20:00" for day in range(8, 20)))
    entry = entry_of(weekly, ENGLISH, under=date(2027, 1, 12))
    assert entry.further_dates == ["Wed 13 Jan", "Thu 14 Jan", "Fri 15 Jan", "Sat 16 Jan", "+3 (until Tue 19 Jan)"]
    assert entry_of(dated("2026-11-01/2027-03-01", "date"), ENGLISH).day == "Until Mon 1 Mar"
    assert entry_of(dated("2027-12-01/2028-03-01", "date"), ENGLISH).day == "1 Dec – 1 Mar 2028"


def test_a_past_event_offers_no_calendar():
    assert [entry_of(dated(day), ENGLISH).fits_calendar for day in ("2027-01-08", "2027-01-10")] == [False, True]


def test_a_story_names_its_papers_and_is_no_event():
    sources = [RecordSource("Herald", "a", "https://example.org/a"), RecordSource("Post", "b", "javascript:x")]
    entry = entry_of(record_of(EVENING, sources=sources), ENGLISH, papers={"Post"})
    assert entry.papers == [("Herald", "https://example.org/a"), ("Post", "")]
    assert not entry.fits_calendar
    assert not entry_of(record_of({"title": "News", "published": ("date", "2026-12-09")}), ENGLISH).fits_calendar


def test_google_is_given_the_next_showing():
    event = google_event_of(dated("2026-12-01T20:00\n2027-01-16T20:30"), NOW)
    assert event["dates"] == "20270116T193000Z/20270116T193000Z"


def test_dates_follow_any_language_and_words_fall_back_to_english():
    assert (Wording("nl", TODAY).day(TODAY), Wording("nl", TODAY).nearness(TODAY)) == ("10 januari", "Vandaag")
    assert (Wording("ja", TODAY).month(TODAY), Wording("ja", TODAY).nearness(TODAY)) == ("2027年1月", "Today")
    assert (default_locale("America/Chicago"), default_locale("UTC")) == ("en_US", "en_GB")
    for code, _ in languages():
        wording = Wording(code, TODAY)
        for day in (TODAY, date(2030, 5, 5)):
            assert all(write(day) for write in (wording.day, wording.short_day, wording.month, wording.full_day))
