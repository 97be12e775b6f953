from crawlers.patterns import advice

ROWS = [
    "Closed on Monday",
    "3 May - Copper - Cellar",
    "Bloom | 4 May",
    "5 May - The Quiz - Roof",
    "Fair | 6 May",
    "7 May - Tin - Roof",
]


def test_rows_that_look_alike_are_grouped_largest_first(source):
    looks = advice.row_signatures(source(*ROWS).document.rows)
    assert advice.group_alike(dict(enumerate(looks))) == [[1, 3, 5], [2, 4], [0]]


def test_the_first_row_to_mark_is_a_typical_one_and_the_next_is_of_the_largest_unread_kind(source):
    feed = source(*ROWS)
    rows, looks = feed.document.rows, advice.row_signatures(feed.document.rows)
    assert advice.row_to_mark(rows, looks, [], {}) in (1, 3, 5)
    assert advice.row_to_mark(rows, looks, [1], {0: "unread", 2: "unread", 4: "unread"}) in (2, 4)
    assert advice.row_to_mark(rows, looks, [1], {}) is None


def test_dates_times_prices_and_recurring_labels_are_proposed(source):
    rows = source(
        "Copper, 3 May 2027 at 20:30 // €12 at the door\nHall: Cellar\nNote: once", "Bloom // Hall: Roof"
    ).document.rows
    marks = advice.propose_marks(rows[0], advice.recurring_labels(rows), "en")
    assert {mark.field: mark.text(rows[0]) for mark in marks} == {
        "date": "3 May 2027",
        "time": "20:30",
        "price": "€12",
        "hall": "Cellar",
    }


def test_a_separator_that_few_rows_have_makes_no_other_layout(source):
    rows = [f"{day} May - Copper" for day in range(1, 27)] + ["27 May - Salt, Smoke", "28 May - Tin, Lead"]
    assert len(set(advice.row_signatures(source(*rows).document.rows))) == 1


def test_rows_that_begin_alike_look_alike_however_long_their_lists_are(source):
    rows = [", ".join(["Copper"] * count) for count in (10, 12, 15)]
    assert len(set(advice.row_signatures(source(*rows).document.rows))) == 1


def test_a_word_before_a_colon_is_no_label_if_few_rows_have_it(source):
    rows = ["Copper // Hall: Roof"] * 18 + ["Bloom // Hall: Roof\nWarning: loud"] * 2
    assert advice.recurring_labels(source(*rows).document.rows) == {"Hall"}


def test_nothing_is_proposed_from_deep_in_a_long_text(source):
    [row] = source("Copper // At 20:30\n" + "A long story.\n" * 200 + "It once cost €12").document.rows
    assert [mark.field for mark in advice.propose_marks(row, set(), "en")] == ["time"]
