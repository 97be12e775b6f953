"""Lists that go on over several pages: a link that changes, the page cap, empty months and icons."""

import pytest

from tests.support.crawlers import add_crawler, fresh, records, run, titles
from tests.support.programme import EXAMPLES, TYPES, season
from tests.support.venue import CARD, HTML, page, slug
from webapp.models import Crawler, Version
from webapp.services.alerts import alert_texts

pytestmark = pytest.mark.django_db

SHOWS = season(42)
NEXT = '<a href="{next}">Next</a>'
REDESIGN = '<li class="gig"><b>{hall}</b> <a href="/show/{slug}">{title}</a> <i>{date}</i> <u>{time}</u></li>'
BUTTON = '<button type="button">Mehr laden</button>'
ARROW = '<svg width="9" height="9"><path d="{}"/></svg>'


def numbered(number):
    return f"/agenda?page={number}"


def by_cursor(number):
    return f"/more/{'xyzuvwabcdefgh'[number] * 3}"


def in_pages(shows, per_page=4):
    return [shows[start : start + per_page] for start in range(0, len(shows), per_page)]


def publish(server, pages, link=NEXT, address=numbered, card=CARD, always=""):
    """Serve these pages and no others. `link` stands on all but the last, and `always` on each."""
    server.routes.clear()
    served = {}
    for number, shows in enumerate(pages, 1):
        cards = "".join(
            card.format(date=date, time=time, title=title, hall=hall, slug=slug(title))
            for date, time, title, hall, _ in shows
        )
        around = {"next": address(number + 1), "previous": address(number - 1), "last": address(len(pages))}
        pager = always + (link if number < len(pages) else "")
        pager = pager.format(**around, left=len(pages) - number, month="ABCDEFGHIJKL"[number - 1] + "ember")
        served[address(number) if number > 1 else "/agenda"] = page(f'<ul class="shows">{cards}</ul><p>{pager}</p>')

    def answer(exchange):
        exchange.respond(served.get(exchange.path, ""), HTML, 200 if exchange.path in served else 404)

    for path in served:
        server.route(path, answer)


def add(server, **given):
    return add_crawler(server.url("/agenda"), **{"examples": EXAMPLES[:2], "types": TYPES, "next": True, **given})


def listed(crawler):
    return {record["text"]["title"] for record in records(crawler) if record["state"] == "listed"}


def titles_of(shows):
    return {show[2] for show in shows}


@pytest.fixture
def paged(server):
    publish(server, in_pages(SHOWS[:12]))
    return add(server)


@pytest.mark.parametrize("card", [CARD, REDESIGN], ids=["same layout", "redesign"])
@pytest.mark.parametrize("address", [numbered, by_cursor])
@pytest.mark.parametrize(
    "link",
    [
        '<a href="{next}">Show more</a>',
        '<a href="/genres">Genres</a> <a href="{last}">Loppu</a> <a href="{next}">Näytä lisää</a>',
        '<a href="{next}">{month}</a>',
        '<a href="{next}">' + ARROW.format("M0 0L9 4L0 9") + "</a>",
    ],
)
def test_a_reworded_link_is_repaired(server, paged, link, address, card):
    ids = [record["id"] for record in records(paged)]
    publish(server, in_pages(SHOWS[:12]), link, address, card)
    for _ in range(2):
        done = run(paged)
        assert (done.status, done.new, done.errors) == ("ok", 0, {}), done.message
        assert listed(paged) == titles_of(SHOWS[:12])
    assert [record["id"] for record in records(paged)] == ids
    version = fresh(paged).version
    assert (version.number, version.kind) == (2, Version.REPAIRED)
    assert "link to the list's next page has changed" in version.origin


def test_a_link_that_is_no_address_is_passed_over(server):
    publish(server, in_pages(SHOWS[:8]), always='<a href="https://[site:url]/">Next</a> ')
    assert len(records(add(server))) == 8


def test_a_repaired_link_reaches_pages_that_are_new(server, paged):
    publish(server, in_pages(SHOWS[:20]), '<a href="{next}">Verder kijken</a>', by_cursor)
    assert run(paged).new == 8


def test_a_link_that_was_stored_without_its_address_is_repaired(server, paged):
    version = fresh(paged).version
    stored = version.marks["next_link"]
    version.patterns = version.patterns.replace(f'"address": "{stored.pop("address")}", ', "")
    version.save()
    Crawler.objects.update(list_pages=[])
    assert fresh(paged).version.extractor.next_link.address == ""
    publish(server, in_pages(SHOWS[:12]), '<a href="{next}">Daha fazla</a>')
    assert (run(paged).status, listed(paged)) == ("ok", titles_of(SHOWS[:12]))


def test_a_link_that_is_reworded_while_the_list_has_one_page_is_found_when_it_grows(server, paged):
    publish(server, [SHOWS[:4]])
    run(paged)
    publish(server, in_pages(SHOWS[:12]), '<a href="{next}">Több</a>')
    run(paged)
    assert listed(paged) == titles_of(SHOWS[:12])


def test_the_old_words_on_a_link_to_somewhere_else_do_not_end_the_list(server, paged):
    publish(server, in_pages(SHOWS[:12]), '<a href="/slides">Next</a> <a href="{next}">Meer</a>', by_cursor)
    server.serve("/slides", page("<p>Our halls in pictures</p>"), HTML)
    assert (run(paged).status, listed(paged)) == ("ok", titles_of(SHOWS[:12]))


@pytest.mark.parametrize("card", [CARD, REDESIGN], ids=["same layout", "redesign"])
@pytest.mark.parametrize(("link", "address"), [(BUTTON, by_cursor), ("", numbered)], ids=["button", "scrolling"])
def test_a_link_that_cannot_be_repaired_raises_the_alarm_at_once(server, paged, editor, link, address, card):
    publish(server, in_pages(SHOWS[:12]), link, address, card)
    for _ in range(2):
        done = run(paged)
        assert (done.status, listed(paged)) == ("attention", titles_of(SHOWS[:12]))
        assert "Choose the link to the next page" in done.message
    assert "Nothing needs doing" not in alert_texts.repaired(fresh(paged), "Repaired.").body

    editor.post(f"/crawlers/{paged.pk}/trust")
    assert [run(paged).status for _ in range(2)] == ["ok", "ok"]
    assert listed(paged) == titles_of(SHOWS[:4])


@pytest.mark.parametrize("left", [4, 3, 8])
@pytest.mark.parametrize(
    "rest", ["", '<a href="/visit/parking">Parking »</a>', '<span class="disabled"><a href="#">Next</a></span>']
)
def test_a_list_that_shrinks_is_no_alarm(server, paged, left, rest):
    publish(server, in_pages(SHOWS[:left]), always=rest)
    runs = [run(paged) for _ in range(4)]
    assert [(done.status, done.errors) for done in runs] == [("ok", {})] * 4
    assert (listed(paged), fresh(paged).version.number) == (titles_of(SHOWS[:left]), 1)


def test_the_last_row_leaving_sends_no_request_to_the_menu_or_to_records(server, paged):
    publish(server, in_pages(SHOWS[:11]))
    server.requests.clear()
    run(paged)
    assert server.paths == ["/agenda", numbered(2), numbered(3)]


def test_the_page_cap_is_told_and_rows_pushed_beyond_it_have_not_left(server, editor):
    publish(server, in_pages(SHOWS[:8]))
    crawler = add(server, max_pages=2)
    assert "goes on" not in run(crawler).message

    publish(server, in_pages([*SHOWS[20:23], SHOWS[0], *SHOWS[2:8]]))
    for _ in range(2):
        assert "The list goes on after page 2" in run(crawler).message
        assert listed(crawler) == titles_of([*SHOWS[20:23], SHOWS[0], *SHOWS[2:8]])
    assert "The list goes on after page 2" in editor.get(crawler.get_absolute_url()).text

    publish(server, in_pages(SHOWS[2:7]))
    assert "goes on" not in run(crawler).message
    assert listed(crawler) == titles_of(SHOWS[2:7])


def test_a_redesign_is_repaired_at_the_page_cap(server):
    publish(server, in_pages(SHOWS[:12]))
    crawler = add(server, max_pages=2)
    publish(server, in_pages(SHOWS[:12]), card=REDESIGN)
    done = run(crawler)
    assert (done.status, done.new, fresh(crawler).version.kind) == ("ok", 0, Version.REPAIRED)
    assert listed(crawler) == titles_of(SHOWS[:8])


def test_a_removed_row_does_not_draw_the_list_into_a_page_of_past_events(server, paged):
    publish(server, in_pages(SHOWS[:11]), always='<a href="/agenda/archive">Older</a> ')
    cards = (CARD.format(date=d, time=t, title=n, hall=h, slug=p) for d, t, n, h, p in [SHOWS[11], *SHOWS[30:36]])
    server.serve("/agenda/archive", page(f'<ul class="shows">{"".join(cards)}</ul>'), HTML)
    assert (run(paged).new, listed(paged)) == (0, titles_of(SHOWS[:11]))


def test_paging_goes_on_past_empty_months(server):
    publish(server, [SHOWS[:4], [], [], SHOWS[4:6], [], SHOWS[6:8]])
    crawler = add(server)
    assert listed(crawler) == titles_of(SHOWS[:8])
    publish(server, [[], [], [], SHOWS[4:6], [], SHOWS[6:8]])
    assert (run(crawler).status, listed(crawler)) == ("ok", titles_of(SHOWS[4:8]))


def test_a_month_that_is_emptied_is_no_alarm(server, paged):
    publish(server, [SHOWS[:4], [], SHOWS[8:12]])
    assert [run(paged).status for _ in range(4)] == ["ok"] * 4
    assert listed(paged) == titles_of(SHOWS[:4] + SHOWS[8:12])


def test_empty_months_without_end_are_not_followed_for_ever(server):
    publish(server, [SHOWS[:4], *[[]] * 11])
    crawler = add(server, max_pages=200)
    done = run(crawler)
    assert (done.fetched, done.status, fresh(crawler).notice) == (8, "ok", "")


def test_months_that_are_named_in_the_link_are_followed_over_new_year(server):
    months = {2: "2040-11", 3: "2040-12", 4: "2041-01"}

    def address(number):
        return f"/agenda/{months.get(number, '2039-01')}"

    publish(server, in_pages(SHOWS[:16]), '<a href="{next}">{month}</a>', address)
    assert len(records(add(server, next="Aember"))) == 16


@pytest.mark.parametrize(
    ("icon", "named"),
    [
        (ARROW, True),
        (ARROW, "/agenda?page=2"),
        ('<img src="/i/{}.png">', True),
        ('<img src="/i/arrow.png" alt="Lapozás {}">', "Lapozás on"),
        ("<svg><title>{}</title></svg>", "on"),
        ('<i class="i-{}"></i>', True),
        ("", True),
    ],
)
def test_a_link_that_is_only_an_icon_is_followed(server, icon, named):
    back, on, last = (icon.format(way) for way in ("back", "on", "end"))
    link = f'<a href="{{next}}">{on}</a> <a href="{{last}}">{last}</a>'
    publish(server, in_pages(SHOWS[:20]), link, always=f'<a href="/"></a> <a href="{{previous}}">{back}</a> ')
    crawler = add(server, next=named)
    assert titles(crawler) == [show[2] for show in SHOWS[:20]]
    done = run(crawler)
    assert (done.fetched, done.errors, fresh(crawler).version.number) == (5, {}, 1)
