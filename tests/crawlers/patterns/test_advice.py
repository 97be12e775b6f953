from crawlers.patterns import suggest

ROWS = [
    "Closed on Monday",
    "3 May - Copper - Cellar",
    "Bloom | 4 May",
    "5 May - The Quiz - Roof",
    "Fair | 6 May",
    "7 May - Tin - Roof",
]


def test_rows_that_look_alike_are_grouped_largest_first(source):
    looks = suggest.row_signatures(source(*ROWS).document.rows)
    assert suggest.group_alike(dict(enumerate(looks))) == [[1, 3, 5], [2, 4], [0]]


def test_the_first_row_to_mark_is_a_typical_one_and_the_next_is_of_the_largest_unread_kind(source):
    feed = source(*ROWS)
    rows, looks = feed.document.rows, suggest.row_signatures(feed.document.rows)
    assert suggest.row_to_mark(rows, looks, [], {}) in (1, 3, 5)
    assert suggest.row_to_mark(rows, looks, [1], {0: "unread", 2: "unread", 4: "unread"}) in (2, 4)
    assert suggest.row_to_mark(rows, looks, [1], {}) is None


def test_dates_times_prices_and_recurring_labels_are_proposed(source):
    rows = source(
        "Copper, 3 May 2027 at 20:30 // €12 at the door\nHall: Cellar\nNote: once", "Bloom // Hall: Roof"
    ).document.rows
    marks = suggest.propose_marks(rows[0], suggest.recurring_labels(rows), "en")
    assert {mark.field: mark.text(rows[0]) for mark in marks} == {
        "date": "3 May 2027",
        "time": "20:30",
        "price": "€12",
        "hall": "Cellar",
    }
