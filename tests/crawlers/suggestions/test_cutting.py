"""Texts that share a template are cut with nothing marked, and others stay whole.

Each block of `templates.txt` is a column. Its pieces stand in ‹these›, and ⏎ is a line break.
"""

import cProfile
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import crawlers
from benchmarks.timing import forget_values
from crawlers.formats import Row
from crawlers.suggestions.cutting import cut_columns
from crawlers.suggestions.feed_tables import feed_tables
from crawlers.suggestions.tables import Cell, Column, Table
from tests.support.feeds import rss

BLOCKS = [block.splitlines() for block in Path(__file__).with_name("templates.txt").read_text("utf-8").split("\n\n")]
COLUMNS = {name.removeprefix("# "): [line.replace("⏎", "\n") for line in lines] for name, *lines in BLOCKS}
FEED = crawlers.read(b"<rss><channel></channel></rss>", url="https://example.org/")
PAGE = crawlers.read(b"<html><body><p>Agenda</p></body></html>", url="https://example.org/")
PLACES = ["North Sea", "Mull", "Irish Sea", "Islay"]


def plain(texts):
    return [re.sub("[‹›]", "", text) for text in texts]


def cut_feed(texts, part="title"):
    (table,) = feed_tables(replace(FEED, rows=[Row({part: text}) for text in texts]))
    return cut_columns(table).columns


def cut_page(texts, others=2, **clues):
    def column(part, own, **clues):
        return Column({number: Cell(part, 0, len(text), text) for number, text in enumerate(own)}, **clues)

    beside = [column("other", map(str, range(len(texts)))) for _ in range(others)]
    return cut_columns(Table(PAGE, len(texts), [*beside, column("page", texts, **clues)])).columns[others:]


def shown(texts, columns):
    """Write the cuts as the file has them."""
    lines = []
    for number, text in enumerate(texts):
        cells = [column.cells[number] for column in columns if number in column.cells]
        for cell in sorted(cells, key=lambda cell: -cell.start):
            text = f"{text[: cell.start]}‹{cell.text}›{text[cell.end :]}"
        lines.append(text)
    return lines


@pytest.mark.parametrize("name", COLUMNS)
def test_a_feeds_titles(name):
    expected = [line if "‹" in line else f"‹{line}›" for line in COLUMNS[name]]
    columns = cut_feed(plain(expected))
    assert shown(plain(expected), columns) == expected
    assert len(columns) == max(line.count("‹") for line in expected)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("act at venue city", ["", "at", ""]),
        ("times told apart by their words", ["Doors", "Show"]),
        ("labelled lines", ["Venue", "Start date", "End date", "Price"]),
        ("recurring values before labels", ["Status", "Type", "Start Date", "End Date"]),
        ("when where", ["When", "When", "Where"]),
        ("sentence", ["From", "", "to", "at"]),
        ("episode", ["Episode", ""]),
    ],
)
def test_constant_words_become_labels(name, labels):
    assert [column.label for column in cut_feed(plain(COLUMNS[name]))] == labels


def test_a_missing_piece_leaves_its_own_column_empty():
    titles, genres, halls = cut_feed(plain(COLUMNS["an optional last piece"]))
    assert (titles.cells[2].text, genres.cells[2].text) == ("Zomernacht", "Film")
    assert 2 not in halls.cells


@pytest.mark.parametrize("name", ["city country", "sold out", "version"])
def test_a_page_that_sets_its_values_apart_is_cut_less(name):
    texts = plain(COLUMNS[name])
    assert len(cut_page(texts)) == 1
    assert len(cut_page(texts, others=0)) == 2


@pytest.mark.parametrize("name", ["date and time", "docket name date", "a dash inside a piece", "filed"])
def test_a_plain_template_is_cut_on_any_page(name):
    texts = plain(COLUMNS[name])
    assert shown(texts, cut_page(texts)) == COLUMNS[name]


def test_a_time_that_few_dates_have_is_cut_on_a_page():
    dates, times = cut_page(["4 May 2027", "5 May 2027", "6 May 2027 19:00", "7 May 2027", "8 May 2027 20:00"])
    assert (len(dates.cells), times.texts) == (5, ["19:00", "20:00"])


def test_a_few_odd_cells_among_many_equal_ones_are_no_template():
    assert len(cut_page(["Online"] * 20 + ["Dover | Online", "Hull | Online", "York | Online"])) == 1


def test_a_town_with_its_district_is_one_thing_on_a_page():
    assert len(cut_page(["Dover - Harbour", "Hull - Old Town", "Dover - Castle Hill"])) == 1


@pytest.mark.parametrize("clue", [{"is_whole": True}, {"is_list": True}, {"is_address": True}, {"label": "Act"}])
def test_what_is_known_to_be_one_thing_stays_whole(clue):
    assert len(cut_page(plain(COLUMNS["tiny at"]), **clue)) == 1


def test_a_feeds_categories_stay_whole_and_its_other_parts_are_cut_as_a_pages():
    assert len(cut_feed(plain(COLUMNS["an optional last piece"]), "categories")) == 1
    assert len(cut_feed(plain(COLUMNS["city country"]), "place")) == 1
    assert len(cut_feed(plain(COLUMNS["lines"]), "host")) == 1
    assert len(cut_feed(plain(COLUMNS["date and time"]), "start")) == 2


def test_an_article_is_not_searched():
    articles = [f"Author: {name}\n" + "Words and more words. " * 300 for name in ("Reed", "Vale", "Holt")]
    assert len(cut_feed(articles, "content")) == 1


def test_ten_times_the_rows_take_at_most_ten_times_the_work():
    def calls(count):
        texts = [f"{number % 28 + 1} May 2027 - Act {number} - Hall {number % 3}" for number in range(count)]
        forget_values()
        profile = cProfile.Profile()
        assert len(profile.runcall(cut_feed, texts)) == 3
        return sum(entry.callcount for entry in profile.getstats())

    calls(10)  # What is loaded on first use is not counted.
    assert calls(500) < 10 * calls(50)


# What is learned from the cuts


def suggested(items):
    feed = rss({"title": title, "description": summary} for title, summary in items)
    document = crawlers.read(feed.encode(), url="https://example.org/")
    return [record.text for record in crawlers.suggest(document).extract(document).records]


def test_a_feeds_template_gives_named_fields():
    records = suggested(
        [
            ("Sat 16 Jan, 20:30 - Blue Hour", "Venue: The Forge<br>Price: £12"),
            ("Sun 17 Jan, 19:00 - Static Bloom - Album Launch", "Venue: Old Mill<br>Price: £8"),
            ("Fri 22 Jan, 21:00 - The Larks", "Venue: Corn Exchange"),
            ("Sat 23 Jan, 20:00 - Quiz Night", "Venue: The Forge<br>Price: £3"),
        ]
    )
    assert [record["title"] for record in records] == [
        "Blue Hour",
        "Static Bloom - Album Launch",
        "The Larks",
        "Quiz Night",
    ]
    assert list(records[0].values()) == ["Blue Hour", "Sat 16 Jan", "20:30", "The Forge", "£12"]


def test_a_moment_cut_from_a_title_gives_a_date_and_a_time():
    records = suggested((f"1{day}/05/2027 07:4{day}:12 - {place}", "") for day, place in enumerate(PLACES, 3))
    assert records[0] == {"title": "North Sea", "date": "13/05/2027", "time": "07:43:12"}


@pytest.mark.parametrize(
    ("summary", "name", "type"),
    [
        ("Wind: 1{}mph", "wind", "number"),
        ("Advisory: CVE-2027-2992{}", "advisory", "text"),
        ("Sunset: 19:1{}", "sunset", "time"),
        ("Sailing time: after {place}", "sailing time", "text"),
        ("A quake was felt with magnitude 2.{}", "magnitude", "number"),
    ],
)
def test_a_value_has_the_name_that_the_text_gives_it_and_no_far_fetched_type(summary, name, type):
    items = "".join(
        f"<item><title>{place}</title><description>{summary.format(number, place=place)}</description>"
        f"<pubDate>1{number} May 2026 10:00 GMT</pubDate></item>"
        for number, place in enumerate(PLACES, 2)
    )
    document = crawlers.read(f"<rss><channel>{items}</channel></rss>".encode(), url="https://example.org/")
    assert crawlers.suggest(document).types[name] == type


def test_a_question_about_a_lesser_field_does_not_hold_the_rows():
    summary = "Date: 1{0} May 2027<br>Time: 19:00<br>Booking closes: 0{0}/04/2027"
    records = suggested((place, summary.format(number)) for number, place in enumerate(PLACES, 5))
    assert len(records) == len(PLACES)


def test_stars_are_a_rating():
    assert suggested((f"{place} - {'★' * stars}", "") for stars, place in enumerate(PLACES, 1))[1]["rating"] == "★★"


def test_a_story_beside_its_summary_is_cut_only_at_labels():
    rows = [Row({"summary": place, "content": f"{place} - {place[::-1]}"}) for place in PLACES]
    assert len(cut_columns(*feed_tables(replace(FEED, rows=rows))).columns) == 2


def test_rows_that_repeat_in_turn_are_all_judged():
    names = ["Jazz Night", "Quiz"] * 45
    texts = [f"{name} {chr(97 + number % 26)}{chr(97 + number // 26)}" for number, name in enumerate(names)]
    assert cut_feed(texts)[0].texts == texts


def test_a_sheet_that_has_only_its_headings_has_no_list():
    assert crawlers.suggest(crawlers.read(b"Event,Date,Venue\n", url="https://example.org/a.csv")) is None


def test_the_words_around_the_values_of_a_lone_row_are_no_fields():
    assert suggested([("Quiz", "Starts at 20:00. Tickets £3")]) == [{"title": "Quiz", "time": "20:00", "price": "£3"}]


def test_short_titles_beside_their_dates_are_not_taken_for_labels():
    texts = [f"2027-05-1{day} {place}" for day, place in enumerate(PLACES)]
    document = crawlers.read(json.dumps(texts).encode(), url="https://example.org/a.json")
    assert "North Sea" in str(crawlers.suggest(document).extract(document).records[0].values)


def test_the_time_after_an_end_date_is_the_end_time():
    text = "{1} from 1{0} May 2027 at 9:1{0} until 2{0} May 2027 at 17:00"
    records = suggested((text.format(day, place), "") for day, place in enumerate(PLACES))
    assert records[0]["end time"] == "17:00"


def test_a_feed_of_headlines_keeps_them_whole():
    headlines = COLUMNS["whole headlines"]
    assert [record["title"] for record in suggested((title, "") for title in headlines)] == headlines


def test_a_calendar_keeps_its_own_fields_and_gains_the_labelled_ones():
    events = "".join(
        f"BEGIN:VEVENT\nUID:{day}\nDTSTART:202705{day}T190000\nSUMMARY:{title} - Live\n"
        f"DESCRIPTION:Speaker: {speaker}\\nPrice: £{day}\nEND:VEVENT\n"
        for day, title, speaker in [(11, "On bees", "Ann Reed"), (12, "Maps", "Tom Vale"), (13, "Salt", "Eva Marsh")]
    )
    document = crawlers.read(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n".encode(), url="https://example.org/")
    record = crawlers.suggest(document).extract(document).records[1].text
    assert (record["title"], record["date"], record["time"]) == ("Maps - Live", "2027-05-12", "19:00")
    assert {"Tom Vale", "£12"} <= set(record.values())


def test_a_feed_without_rows_has_no_table():
    assert feed_tables(FEED) == []
