import pytest

import crawlers
from tests.support.feeds import rss
from tests.support.programme import lines, season

DOUBTFUL = {
    "two readings": ("2 Feb 2027 20:00 - Bloom - Album Launch - Roof", "The title "),
    "a value unlike its field": (
        "2 Feb 2027 20:00 - Bloom - €12.50",
        "unlike other values",
    ),
    "a field that may lie inside another": ("2 Feb 2027 20:00 - Bloom @ Cellar", "“Bloom @ Cellar”"),
    "a time in another place": ("2 Feb 2027 - Bloom from 20:00 - Cellar", "No time was read"),
    "another layout altogether": ("The box office is closed", "laid out unlike"),
}


@pytest.mark.parametrize(("title", "reason"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubtful_row_is_held_with_a_reason(source, agenda, title, reason):
    feed = source(*agenda, title)
    result = feed.extract(0)
    assert [record.text for record in result.records] == feed.expected[:-1]
    [held] = result.held
    assert held.row == len(agenda)
    assert reason in held.reason


def test_a_held_row_comes_with_its_best_guess(source, agenda):
    [held] = source(*agenda, "2 Feb 2027 20:00 - Bloom - Album Launch - Cellar").extract(0).held
    assert held.text == {"date": "2 Feb 2027", "time": "20:00", "title": "Bloom - Album Launch", "hall": "Cellar"}


@pytest.mark.parametrize(
    "title",
    [
        "12 Mar 2027 20:30 - Main Hall - The Lanterns",
        "12 Mar 2027 20:30 | Brand New Act | Cellar",
        "Brand New Act - Cellar - 12 Mar 2027 20:30",
        "12 Mar 2027 20:30 - Brand New Act - Cellar - €12",
    ],
)
def test_a_redesigned_row_is_never_published(source, agenda, title):
    result = source(*agenda).learn(0, 1, 2).extract(source(title).document)
    assert (result.records, len(result.held)) == ([], 1)


def test_a_label_whose_value_could_not_be_read_holds_the_row(source):
    feed = source(
        *(f"Talk {n} // Room: {{room|B{n}}}\nSeats: {{seats|{n}0}} in all" for n in range(1, 9)),
        "Talk // Room: B2\nSeats: ask us",
    )
    assert [held.row for held in feed.extract(0).held] == [8]


def test_a_value_cut_in_the_middle_of_its_brackets_is_held(source):
    [held] = source("{act|Copper} - {hall|Cellar}", "Quiz - Roof", "Bloom (live - loud)").extract(0).held
    assert (held.row, held.reason) == (2, "The act “Bloom (live” seems to be cut in the wrong place.")


def test_a_row_that_is_not_a_record_never_comes_out_and_its_like_is_held(source, agenda):
    closed = "{} Feb 2027 18:00 - Closed for a private party - Cellar"
    result = source(*agenda, closed.format(2), closed.format(9)).extract(0, len(agenda))
    assert [record.row for record in result.records] == list(range(len(agenda)))
    assert [(held.row, held.cause) for held in result.held] == [(len(agenda) + 1, "dismissed")]


def test_a_row_of_separators_is_held_after_bounded_work(source):
    fields = " ".join(f"{{f{n}|word{n} more}}" for n in range(12))
    extractor = source(fields).learn(0)
    [held] = extractor.extract(source("a " * 5000).document).held
    assert "too many ways" in held.reason


def test_every_row_is_a_record_or_held(source, agenda):
    document = source(*agenda).document
    document.rows.append(crawlers.Row({}))
    result = source(*agenda).learn(0).extract(document)
    assert sorted(found.row for found in [*result.records, *result.held]) == list(range(len(document.rows)))


def test_a_second_time_where_the_marked_rows_have_only_a_word_is_held():
    shows = season(9)
    rows = [*lines(shows[:8], "{title}, doors {time}"), *lines(shows[8:], "{title}, doors {time} or 23:00")]
    document = crawlers.read(rss(rows).encode(), url="https://example.org/")
    examples = [{"marks": {"title": shows[0][2], "time": shows[0][1]}}]
    assert [held.row for held in crawlers.learn(document, examples, {"time": "time"}).extract(document).held] == [8]


def test_a_row_with_a_huge_value_is_held_with_the_right_guess(source, agenda):
    title = " ".join(["Bloom"] * 50_000)
    extractor = source(*agenda).learn(0)
    [held] = extractor.extract(source(f"2 Feb 2027 20:00 - {title} - Cellar").document).held
    assert (held.cause, held.text["title"]) == ("odd", title)


def test_a_cell_of_a_page_that_lacks_its_labels_holds_the_row():
    cells = [f"Hall - {hall}<br>Host - Li Wei" for hall in ("Roof", "Cellar", "Roof")] + ["Garden<br>Tom Reed"]
    items = "".join(
        f"<li><h2>Show {day}</h2><time>{day} May</time><b>20:00</b><i>€12</i><p>{cell}</p></li>"
        for day, cell in enumerate(cells, 1)
    )
    page = crawlers.read(f"<!doctype html><meta charset=utf-8><ul>{items}</ul>".encode(), url="https://example.org/")
    marks = {"title": "Show 1", "date": "1 May", "time": "20:00", "price": "€12", "hall": "Roof", "host": "Li Wei"}
    examples = [{"marks": marks}]
    assert [held.row for held in crawlers.learn(page, examples).extract(page).held] == [3]


def test_a_field_in_pieces_is_held_if_one_of_them_is_missing(source):
    feed = source("Copper // Day: 16\nMonth: March", "Bloom // Day: 2\nMonth: April", "Quiz // Month: May")
    extractor = crawlers.learn(feed.document, [{"marks": {"title": "Copper", "date": ["16", "March"]}}])
    assert [held.reason for held in extractor.extract(feed.document).held] == ["Only a piece of the date was read."]
