import pytest

PAIRS = ["()", "[]", "（）", "（)", "【】", "「」", "〈〉", '""', "“”", "„“", "„”", "””", "«»", "»«", "‹›", "‘’", "''"]
TITLES = [
    "Party :)",
    "Sad :( songs",
    "1) Intro",
    'A 12" single',
    "The Smiths' Night",
    "'Til Tuesday",
    "Bloom [live] (2)",
    "« Hamlet »",
    "Quiz (music - film)",
]


@pytest.mark.parametrize(("opening", "closing"), [*PAIRS, ("« ", " »")])
def test_a_row_is_not_cut_between_the_halves_of_a_pair(source, opening, closing):
    feed = source("{act|Copper} - {hall|Cellar}", "Quiz - Roof", f"Bloom {opening}live - part 2{closing}")
    assert [(held.row, held.cause) for held in feed.extract(0).held] == [(2, "odd")]


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("layout", ["{act|%s} - {hall|%s}", "{act|%s} ({hall|%s}) {price|$15}"])
def test_a_title_that_is_cut_right_is_published_whatever_signs_it_has(source, layout, title):
    feed = source(layout % ("Copper", "Cellar"), layout % ("Quiz Night", "Roof"), layout % (title, "Roof"))
    assert feed.texts(0) == feed.expected


@pytest.mark.parametrize("title", ["Party :)", "1) Intro", 'A 12" single', "The Smiths' Night", "'Til Tuesday"])
def test_a_harmless_sign_in_the_marked_row_does_not_excuse_a_wrong_cut(source, title):
    feed = source(f"{{act|{title}}} - {{hall|{title}}}", "Quiz - Roof", "Bloom (live - loud)")
    assert [held.row for held in feed.extract(0).held] == [2]


def test_a_title_that_the_source_has_cut_short_is_published(source):
    feed = source("{act|Copper} - {hall|Cellar}", "{act|Bloom (with supp…} - {hall|Roof}")
    assert feed.texts(0) == feed.expected


def test_two_smileys_are_no_pair(source):
    feed = source("{act|Copper} - {mood|fine}", "{act|Rain :(} - {mood|still fun :)}")
    assert feed.texts(0) == feed.expected


def test_a_quotation_may_open_with_another(source):
    feed = source('"{act|Copper}" at {hall|Cellar}', '"{act|“Hedges” live}" at {hall|Roof}')
    assert feed.texts(0) == feed.expected


def test_signs_on_different_lines_are_no_pair(source):
    feed = source(
        "A // Where: {place|Room 4}\nFree",
        "B // Where: {place|Roof}\nFree",
        "C // Where: {place|Hall (east}\nPart b) follows",
    )
    assert feed.texts(0) == feed.expected


def test_of_two_pairs_of_brackets_the_one_is_taken_that_leaves_the_other_whole(source):
    things = ["Sunny flat", "Quiet loft", "Garden cottage", "Studio by the park", "Family house", "Top floor"] * 4
    rows = [
        f"{{thing|{thing} {'AB'[n % 2]}}} ({{area|old town}}) {{rent|${900 + n}}}" for n, thing in enumerate(things)
    ]
    feed = source(*rows, "{thing|Flat (2 beds) near the old mill, 52 m2} ({area|harbour side}) {rent|$875}")
    assert feed.texts(0) == feed.expected
