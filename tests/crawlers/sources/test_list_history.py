import pytest
from selectolax.lexbor import LexborHTMLParser

from crawlers.sources.browser.list_history import ListHistory


def items(first, last, row="<li><b>Show {0}</b><i>Main hall</i></li>"):
    return "".join(row.format(number) for number in range(first, last + 1))


def joined(*bodies, button="Next"):
    history = ListHistory()
    for body in bodies:
        assert history.add(f"<!doctype html><nav>Home</nav><main>{body}<button>{button}</button></main>", {button})
    return history.whole_page()


def texts(html, selector):
    return [node.text() for node in LexborHTMLParser(html).css(selector)]


def shows(last):
    return [f"Show {number}" for number in range(1, last + 1)]


@pytest.mark.parametrize(
    "windows",
    [[(1, 9), (10, 18), (19, 19)], [(1, 9), (10, 10)], [(1, 6), (2, 12), (8, 19)], [(1, 1), (2, 2), (3, 3)]],
    ids=["pages", "one row on the last", "only what is in view", "one at a time"],
)
def test_rows_that_left_are_put_back_in_order(windows):
    html = joined(*(f"<ul>{items(*window)}</ul>" for window in windows))
    assert texts(html, "ul > li > b") == shows(windows[-1][1])
    assert texts(html, "nav") == ["Home"]


def test_a_table_keeps_one_head_and_one_counter():
    row = "<tr><td>Show {0}</td><td>{0} March</td></tr>"
    pages = [
        f"<p>Page {page + 1} of 3</p><table><tr><th>Title</th></tr>{items(10 * page + 1, 10 * page + 10, row)}</table>"
        for page in range(3)
    ]
    html = joined(*pages)
    assert texts(html, "tr > :first-child") == ["Title", *shows(30)]
    assert texts(html, "p") == ["Page 3 of 3"]


def test_rows_stay_under_their_own_month():
    months = [("March", 1, 9), ("April", 10, 18), ("May", 1, 0), ("June", 19, 27)]
    html = joined(*(f"<h2>{month}</h2><ul>{items(first, last)}</ul>" for month, first, last in months))
    found = texts(html, "h2, b")
    assert found == ["March", *shows(9), "April", *shows(18)[9:], "June", *shows(27)[18:]]


def test_a_month_that_goes_on_on_the_next_page_keeps_its_first_rows():
    html = joined(
        f"<div><h2>March</h2>{items(1, 3)}<h2>April</h2>{items(4, 5)}</div>",
        f"<div><h2>April</h2>{items(6, 10)}</div>",
        f"<div><h2>April</h2>{items(11, 12)}</div>",
    )
    assert texts(html, "h2, b") == ["March", *shows(3), "April", *shows(5)[3:], "April", *shows(12)[5:]]


def test_the_days_of_other_months_in_a_grid_are_left_to_their_own():
    grid = '<h2>{}</h2><table><tr><td class="day">{}<td class="day day--other-month">{}</table>'
    html = joined(grid.format("March", items(1, 3), items(4, 4)), grid.format("April", items(4, 6), items(7, 7)))
    assert texts(html, "h2, b") == ["March", *shows(3), "April", *shows(6)[3:]]


@pytest.mark.parametrize(("heading", "runs_dry"), [("Month 2{:03}", True), ("{} July 2031", False)])
def test_a_year_of_empty_months_is_the_end_and_empty_days_are_not(heading, runs_dry):
    history = ListHistory()
    for number in range(1, 14):
        assert not history.has_run_dry
        history.add(f"<h2>{heading.format(number)}</h2><p>Nothing on</p>")
    assert history.has_run_dry == runs_dry


def test_a_list_that_was_folded_again_is_given_unfolded():
    history = ListHistory()
    for last in (3, 9, 3):
        history.add(f"<ul>{items(1, last)}</ul>")
    assert texts(history.whole_page(), "b") == shows(9)


def test_a_last_page_without_a_list_loses_nothing():
    html = joined(f"<ul>{items(1, 5)}</ul>", f"<ul>{items(6, 10)}</ul>", "<p>Nothing more</p>")
    assert texts(html, "ul > li > b") == shows(10)


@pytest.mark.parametrize(
    "page",
    [
        lambda last: f"<ul>{items(1, last)}</ul><p>Showing {last} of 30</p>",
        lambda last: f"<ul><li><h3>Monday</h3>{items(1, last, '<b>Show {0}</b>')}</li></ul><p>{last} shown</p>",
        lambda last: "<ul>" + items(1, last, f"<li><b>Show {{0}}</b><i>Hall</i><u>in {last} min</u></li>") + "</ul>",
        lambda last: f"<div><p>Seen {last} of 30</p><ul>{items(1, last)}</ul><p>{'Go on ' * last}</div>",
        lambda last: f"<ol>{items(last, last + 2, '<li>Genre ({})')}</ol><ul>{items(1, last)}</ul>",
    ],
    ids=["counter", "growing group", "countdown", "reworded note", "filters"],
)
def test_a_list_that_only_grows_is_left_alone(page):
    assert joined(page(10), page(20), page(21)) is None


def test_a_clock_or_a_page_that_comes_round_again_is_no_news():
    history = ListHistory()
    assert history.add(f"<ul>{items(1, 3)}</ul><p>12:00:01</p>")
    assert not history.add(f"<ul>{items(1, 3)}</ul><p>12:00:02</p>")
    assert history.add(f"<ul>{items(4, 6)}</ul>")
    assert not history.add(f"<ul>{items(1, 3)}</ul>")
    assert texts(history.whole_page(), "b") == shows(6)


def test_a_list_that_vanishes_while_it_loads_comes_once():
    html = joined(f"<ul>{items(1, 5)}</ul>", "<p>Loading</p>", f"<ul>{items(1, 10)}</ul>")
    assert texts(html, "b") == shows(10)


@pytest.mark.parametrize(
    "states",
    [
        [
            f"<h2>{month}</h2><ul>{items(first, first + 5)}</ul>"
            for month, first in (("May", 1), ("June", 5), ("July", 9))
        ],
        [
            f"<div><ul>{items(first, middle)}</ul><ul>{items(middle + 1, first + 5)}</ul></div>"
            for first, middle in ((1, 2), (5, 8), (9, 12))
        ],
    ],
    ids=["heading that changes", "groups"],
)
def test_a_row_that_stays_in_view_while_scrolling_comes_once(states):
    history = ListHistory()
    history.is_scrolled = True
    for state in states:
        history.add(state)
    assert texts(history.whole_page(), "li") == [f"{title}Main hall" for title in shows(14)]


def test_a_row_that_scrolled_away_keeps_what_it_has_in_common_with_others():
    row = "<li><div>Show {0}</div><div><i>Main hall</i><i>20:00</i></div><img src=a.png></li>"
    history = ListHistory()
    history.is_scrolled = True
    for first in (1, 4):
        history.add(f"<ul>{items(first, first + 5, row)}</ul>")
    assert items(1, 9, row).replace("a.png", '"a.png"') in history.whole_page()


@pytest.mark.parametrize("layout", ["<aside>{offers}</aside><ul>{rows}</ul>", "<ul>{rows}</ul><aside>{offers}</aside>"])
def test_pages_beside_a_larger_advertisement_that_changes_too_are_all_kept(layout):
    pages = [
        layout.format(offers=items(1, 8, f"<p>Offer {{0}}: {letter * 40}</p>"), rows=items(*window))
        for letter, window in zip("xyz", [(1, 10), (11, 20), (21, 21)], strict=True)
    ]
    assert texts(joined(*pages), "b") == shows(21)
