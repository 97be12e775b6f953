"""Steps, taken in Chromium."""

from datetime import UTC, datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawlers.source_definition import parse_steps
from crawlers.sources import FetchError, Source
from tests.support.scripted import SHOWS, serve_data, serve_page, visit

pytestmark = pytest.mark.usefixtures("warm_chromium")

TITLES = [show["title"] for show in SHOWS]
LIST = '<ul id="shows"></ul>'
NOTICE = (
    '<div style="position: fixed; inset: 0">We use cookies <button onclick="parentNode.remove()">Agree</button></div>'
)
LOAD_MORE = """let page = 1;
load("/shows/1");
more.onclick = async () => { await load(`/shows/${++page}`); if (page === 3) more.remove(); };"""


def serve_in_three(server):
    for page in range(3):
        serve_data(server, f"/shows/{page + 1}", SHOWS[2 * page : 2 * page + 2])


def fetch(server, url, *steps):
    with visit(Source(url, steps=parse_steps(list(steps))), server) as session:
        return session.fetch_source()


def titles(fetched):
    return [node.text() for node in LexborHTMLParser(fetched.data).css("#shows h3")]


def test_a_button_is_pressed_until_it_is_gone_though_it_was_renamed_and_a_notice_lies_over_it(server):
    serve_in_three(server)
    url = serve_page(server, LOAD_MORE, f'{LIST}<button id="more">Mehr laden</button>{NOTICE}')
    fetched = fetch(server, url, {"press": "Accept", "optional": True}, {"press": "Load more", "until_gone": True})
    assert titles(fetched) == TITLES
    assert len(fetched.exchanges) == 3
    assert not fetched.cap_notice


def test_a_part_that_does_not_come_is_not_the_end_of_the_list(server):
    serve_in_three(server)
    server.serve("/shows/3", "", status=500)
    url = serve_page(server, LOAD_MORE, f'{LIST}<button id="more">Load more</button>')
    with pytest.raises(FetchError, match=r"could not be read to its end.*error 500"):
        fetch(server, url, {"press": "Load more", "until_gone": True})


def test_a_part_behind_a_long_timer_is_waited_for_and_an_error_in_place_of_data_is_told(server):
    serve_in_three(server)
    server.serve("/shows/3", "<html>Sorry</html>")
    script = """let page = 1;
    load("/shows/1");
    more.onclick = () => {
      more.replaceWith(Object.assign(document.createElement("p"), {id: "note", textContent: "One moment"}));
      setTimeout(() => load(`/shows/${++page}`).then(() => note.replaceWith(button)), page === 1 ? 3100 : 0);
    };
    const button = more;"""
    url = serve_page(server, script, f'{LIST}<button id="more">Load more</button>')
    fetched = fetch(server, url, {"press": "Load more", "until_gone": True})
    assert titles(fetched) == TITLES[:4]
    assert "the last press brought an error" in fetched.cap_notice


def test_pages_that_replace_each_other_make_one_list_and_a_limit_is_told(server):
    serve_in_three(server)
    script = (
        'let page = 1; load("/shows/1"); next.onclick = () => { shows.replaceChildren(); load(`/shows/${++page}`); };'
    )
    url = serve_page(server, script, f'{LIST}<span id="next" style="cursor: pointer">›</span>')
    fetched = fetch(server, url, {"press": "›", "until_gone": True, "times": 2})
    assert titles(fetched) == TITLES
    assert "at its limit of 2" in fetched.cap_notice


def test_scrolling_meets_every_row_of_a_list_that_draws_only_what_is_in_view(server):
    body = f'<div id="view" style="height: 300px; overflow: auto"><div style="height: 3000px">{LIST}</div></div>'
    script = """view.onscroll = () => {
      const first = Math.floor(view.scrollTop / 100);
      shows.replaceChildren();
      draw([0, 1, 2, 3].map((place) => first + place).filter((number) => number < 30)
        .map((number) => ({ title: `Show ${number}`, date: "2031-03-04", hall: "Yard" })));
    };
    view.onscroll();"""
    fetched = fetch(server, serve_page(server, script, body), {"scroll": True})
    assert titles(fetched) == [f"Show {number}" for number in range(30)]


def test_fields_are_filled_in_and_the_form_is_sent(server):
    year = datetime.now(UTC).year
    form = '<form action="/found"><label>Hall <select name="hall"><option>All<option value="2">Yard</select></label>'
    url = serve_page(server, "", f'{form}<input name="year" placeholder="Year"></form>')
    serve_data(server)
    serve_page(server, 'load("/shows.json")', path=f"/found?hall=2&year={year}")
    assert titles(fetch(server, url, {"fill": "Hall", "with": "yard"}, {"fill": "Year", "with": "{year}"})) == TITLES


def test_a_tab_that_is_gone_fails_the_fetch_and_the_picture_shows_how_far_it_came(server):
    url = serve_page(server, "", f'<button>Films</button><input type="password">{NOTICE}')
    with visit(Source(url, steps=parse_steps([{"press": "Concerts"}])), server) as session:
        with pytest.raises(FetchError, match="no longer has “Concerts”"):
            session.fetch_source()
        picture = session.picture()
    assert "no longer has “Concerts”" in picture.warning
    assert [(shown.control.words, shown.floats) for shown in picture.controls] == [("Films", False), ("Agree", True)]
    assert picture.jpeg.startswith(b"\xff\xd8")


def test_scrolling_does_not_pass_the_end_of_a_list_above_a_tall_footer(server):
    serve_in_three(server)
    body = (
        f'<div style="height: 900px"></div>{LIST}<div id="end">.</div><footer style="height: 4000px">Contact</footer>'
    )
    script = """let page = 0;
    const soon = () => setTimeout(() => load(`/shows/${++page}`), 600);
    new IntersectionObserver(([seen]) => seen.isIntersecting && page < 3 && soon()).observe(end);"""
    assert titles(fetch(server, serve_page(server, script, body), {"scroll": True})) == TITLES
