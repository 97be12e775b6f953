"""A direct request gives what the page would show of data that it has not seen, or else is in doubt."""

import json
from datetime import timedelta
from html import escape
from itertools import groupby
from zoneinfo import ZoneInfo

import pytest

from crawlers.direct.doubts import InDoubt
from crawlers.direct.proof import OTHER_REQUEST, OTHER_ROWS, OTHER_VALUES
from tests.support.drawn import API, NOW, DrawnSite, framed, show, shows, start_of

GERMAN = ("Januar", "Februar", "März")


def card(one, more=""):
    start = start_of(one)
    return (
        f'<article class="show"><h3><a href="/e/{one["slug"]}">{escape(one["title"])}</a></h3>'
        f'<p class="day">{start:%a} {start.day} {start:%b}</p><p class="hour">{start:%H:%M}</p>'
        f'<p class="price">EUR <!-- -->{one["cents"] / 100:.2f}</p>{more}</article>'
    )


def each(draw, **options):
    return lambda data: framed("".join(map(draw, data)), **options)


def site_of(page, data):
    return DrawnSite(lambda *_: {"data": {"shows": data}}, page(data))


def german(one):
    start = start_of(one)
    price = f"{one['cents'] / 100:.2f}".replace(".", ",")
    return (
        f'<div class="termin"><img src="/bild/{one["id"]}.jpg"><b>{escape(one["title"].upper())}</b><br>'
        f"<i>{start.day}. {GERMAN[start.month - 1]} {start.year}, {start:%H.%M} Uhr</i>"
        f"<span>{one['venue']['name']} ({one['venue']['town']})</span><em>{price}&nbsp;€</em></div>"
    )


def american(one):
    start = start_of(one, ZoneInfo("America/New_York"))
    cells = [f"{start:%m/%d/%Y}", f"{start:%-I:%M %p}", escape(one["title"]), ", ".join(one["genres"])]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def with_tags(one):
    return card(one, "<ul>" + "".join(f'<li class="tag tag-{tag}">{tag}</li>' for tag in one["genres"]) + "</ul>")


def by_day(data):
    groups = []
    for day, same in groupby(data, lambda one: f"{start_of(one):%A %-d %B %Y}"):
        rows = "".join(f"<li><b>{escape(one['title'])}</b> <i>{start_of(one):%H:%M}</i></li>" for one in same)
        groups.append(f"<section><h2>{day}</h2><ul>{rows}</ul></section>")
    return framed("".join(groups))


def with_badge(one):
    return card(one, '<span class="badge">Sold out</span>' * one["soldOut"])


def with_support(one):
    support = f" – with {one['support']}" if one.get("support") else ""
    price = f"€{one['cents'] / 100:.2f}" if one["cents"] else "Free"
    return f'<div class="show"><h3>{escape(one["title"])}{support}</h3><p>{price}</p></div>'


CARD = {"title": "Harbour Lights Quartet", "date": "Thu 16 Jan", "time": "19:00", "price": "EUR 12.50"}
TITLE = {"title": "Harbour Lights Quartet"}
TYPES = {"date": "date", "time": "time", "price": "price"}
SAME_DAY = {"start": "2031-01-16T20:30:00Z"}
# The page, the marks, and what is special about some of the entries.
CASES = {
    "formatted": (each(card), CARD, {}),
    "german without a language": (
        each(german, language=""),
        {"title": "HARBOUR LIGHTS QUARTET", "date": "16. Januar 2031", "place": "Cellar (Delft)", "price": "12,50 €"},
        {7: {"start": "2031-03-01T19:00:00Z"}},
    ),
    "a table in another zone": (
        lambda data: framed(f"<table><tr><th>Day</th><th>Time</th></tr>{''.join(map(american, data))}</table>"),
        TITLE | {"date": "01/16/2031", "time": "1:00 PM", "genres": "jazz"},
        {9: {"start": "2031-03-07T01:15:00Z"}},
    ),
    "an element for each item": (each(with_tags), CARD | {"genres": ["jazz"]}, {9: {"genres": list("abcde")}}),
    "under a heading for each day": (
        by_day,
        TITLE | {"date": "Thursday 16 January 2031", "time": "19:00"},
        {1: SAME_DAY},
    ),
    "a badge": (each(with_badge), CARD | {"status": "Sold out"}, {0: {"soldOut": True}, 9: {"soldOut": True}}),
    "optional pieces": (
        each(with_support),
        {"title": "Harbour Lights Quartet – with Ada Brook", "entry": "€12.50"},
        {0: {"support": "Ada Brook"}, 3: {"support": "Moss"}, 4: {"cents": 0}, 8: {"cents": 0}, 9: {"support": "Io"}},
    ),
    "sorted by the page": (
        lambda data: each(card)(sorted(data, key=start_of)),
        CARD,
        {2: {"start": "2031-02-25T19:00:00Z"}, 9: {"start": "2031-01-20T19:00:00Z"}},
    ),
    "markup in a value": (
        each(lambda one: card(one, f'<div class="about">{one.get("about", "")}</div>')),
        CARD | {"about": "Songs of the sea"},
        {n: {"about": f"<p>Songs of the <b>sea{'s' * n}</b></p>"} for n in range(10)},
    ),
    "a text that is cut short": (
        each(lambda one: card(one, f'<p class="about">{one["about"][:40]}{"…" * (len(one["about"]) > 40)}</p>')),
        CARD | {"about": "Songs of the sea"},
        {n: {"about": "Songs of the sea" + " and so on" * n} for n in range(10)},
    ),
    "the same hour and hall in every row": (
        each(lambda one: card(one, f"<i>{start_of(one):%Z}</i><b>{one['venue']['name']}</b><u>55+</u>")),
        CARD | {"zone": "CET", "hall": "Loft"},
        {n: {"start": f"2031-01-{16 + n}T18:00:00Z", "venue": {"name": "Loft"}} for n in range(9)}
        | {9: {"start": "2031-06-12T12:15:00Z", "venue": {"name": "Yard"}}},
    ),
    "a label for each code": (
        each(lambda one: card(one, f"<b>{ {'wo': 'Workshop', 'co': 'Concert'}[one['kind']] }</b>")),
        CARD | {"kind": "Concert"},
        {n: {"kind": "wo" if n in (1, 2, 5, 9) else "co"} for n in range(10)},
    ),
    "rows of two elements": (
        each(lambda one: f"<dt>{start_of(one):%d/%m/%y}</dt><dd>{escape(one['title'])}</dd>"),
        TITLE | {"date": "16/01/31"},
        {},
    ),
    "a cell that nobody marked or can explain": (
        each(lambda one: card(one, f"<small>{hash(one['id'] ** 3) % 97} people going</small>")),
        CARD,
        {},
    ),
}


@pytest.mark.parametrize(("page", "marks", "changes"), CASES.values(), ids=CASES)
def test_new_entries_read_as_the_page_would_show_them(page, marks, changes):
    later = [show(number, **changes.get(number, {})) for number in range(10)]
    data = later[:8]
    site = site_of(page, data)
    lists = [name for name, mark in marks.items() if isinstance(mark, list)]
    site.learn(marks, types={name: TYPES[name] for name in TYPES.keys() & marks}, many=lists)
    data[:] = later[1:]

    assert site.read_directly() == site.records(page(data))
    assert len(site.records(page(data))) >= 7


@pytest.mark.parametrize("stamp", [lambda start: int(start.timestamp()), lambda start: f"{start:%Y-%m-%d %H:%M:%S}"])
def test_other_ways_to_write_a_moment(stamp):
    data = shows()
    site = DrawnSite(lambda *_: [one | {"start": stamp(start_of(one))} for one in data], each(card)(data))
    site.learn(CARD, types=TYPES)
    data.append(show(9, start="2031-07-04T18:45:00Z"))

    assert site.read_directly() == site.records(each(card)(data))


def test_data_in_the_script_of_the_plain_page():
    data = shows()

    def script():
        return f'<script id="state" type="application/json">{json.dumps({"shows": data})}</script>'

    site = DrawnSite(lambda *_: framed("", head=script()), each(card, head=script())(data), asked=[])
    site.learn(CARD, types=TYPES)
    data.append(show(9))

    assert site.read_directly() == site.records(each(card)(data))


def in_hall(halls):
    return each(lambda one: card(one, f'<b class="hall">{halls[one["id"] % 2]}</b>'))


SIDE_TABLES = {
    "list": lambda data, halls: {
        "shows": [one | {"hallId": one["id"] % 2} for one in data],
        "halls": [{"id": number, "name": name} for number, name in enumerate(halls)],
    },
    "map": lambda data, halls: {
        "shows": [one | {"hall_id": one["id"] % 2} for one in data],
        "halls": dict(enumerate(halls)),
    },
    "JSON:API": lambda data, halls: {
        "data": [one | {"relationships": {"at": {"data": {"type": "hall", "id": one["id"] % 2}}}} for one in data],
        "included": [{"type": "hall", "id": number, "attributes": {"name": name}} for number, name in enumerate(halls)],
    },
}


@pytest.mark.parametrize("answer", SIDE_TABLES.values(), ids=SIDE_TABLES)
def test_a_value_from_another_list_of_the_answer(answer):
    halls = ["Attic", "Boathouse"]
    site = DrawnSite(lambda *_: answer(shows(), halls), in_hall(halls)(shows()))
    site.learn(CARD | {"hall": "Attic"})
    halls[1] = "Crypt"

    assert site.read_directly() == site.records(in_hall(halls)(shows()))


@pytest.mark.parametrize(
    ("marks", "rules", "reason"),
    [({}, [], ""), ({"hall": "Attic"}, [], OTHER_REQUEST), ({}, [{"find": "status"}], OTHER_REQUEST)],
)
def test_the_browser_stays_if_a_value_may_come_from_another_request(marks, rules, reason):
    data = [{key: one[key] for key in ("title", "slug", "start", "cents")} | {"at": one["id"] % 2} for one in shows()]
    answers = {API: data, f"{API}/halls": ["Attic", "Boathouse"]}
    site = DrawnSite(lambda url, _: answers[url], in_hall(["Attic", "Boathouse"])(shows()), list(answers))

    assert site.learn(CARD | marks, rules=rules).reason == reason


def is_coming(one, now=NOW):
    return start_of(one) > now


PAST = [show(number, id=number, start=f"2030-12-{10 + number}T19:00:00Z") for number in range(14)]
# What the page shows, the entries that it leaves out at first, and one that it will leave out.
FILTERS = {
    "a flag": (lambda one: not one.get("draft"), [show(8, draft=True)], {"draft": True}),
    "a status": (lambda one: one["state"] == "live", [show(8, state="new")], {"state": "new"}),
    "the past, with the same titles": (is_coming, PAST, {"start": "2031-01-02T19:00:00Z"}),
    "drafts and the past": (
        lambda one: is_coming(one) and not one.get("draft"),
        [*PAST[:3], show(5, id=20, draft=True)],
        {"draft": True},
    ),
}


@pytest.mark.parametrize(("is_shown", "hidden", "change"), FILTERS.values(), ids=FILTERS)
def test_entries_that_the_page_leaves_out_stay_out(is_shown, hidden, change):
    def page(data):
        return each(card)(filter(is_shown, data))

    data = [{"state": "live"} | one for one in [*hidden, *shows()]]
    site = site_of(page, data)
    site.learn(CARD)
    data += [show(9, state="live"), show(10, state="live") | change]

    assert site.read_directly() == site.records(page(data))
    assert len(site.read_directly()) == 9


@pytest.mark.parametrize("last", [show(8), show(8, note="By chance the only one with a note")])
def test_the_browser_stays_if_the_data_does_not_tell_what_is_left_out(last):
    site = site_of(lambda data: each(card)(data[:8]), [*shows(), last])

    assert site.learn(CARD).reason == OTHER_ROWS


def test_what_has_begun_and_not_ended_is_not_taken_for_past():
    data = [*PAST[:2], *shows(7), show(7, end="2031-04-01")]
    site = site_of(lambda data: each(card)(filter(is_coming, data)), data)
    site.learn(CARD)
    data[-1]["start"] = PAST[0]["start"]

    with pytest.raises(InDoubt):
        site.read_directly()


@pytest.mark.parametrize("title", ["Olga's Night", "Salt & Pepper", "Köln Calling", "Encore!"])
def test_a_slug_with_a_sign_that_none_had_is_a_doubt(title):
    data = [show(number, slug=None, genres=[]) for number in (0, 2, 3, 4)]
    site = site_of(each(lambda one: card(one | {"slug": one["title"].lower().replace(" ", "-")})), data)
    site.learn(CARD)
    data.append(show(5, slug=None, genres=[]))
    assert len(site.read_directly()) == 5
    data[-1]["title"] = title

    with pytest.raises(InDoubt):
        site.read_directly()


def test_times_that_begin_to_be_given_in_utc_are_a_doubt():
    data = [one | {"start": f"{start_of(one):%Y-%m-%dT%H:%M}"} for one in shows()]
    site = DrawnSite(lambda *_: data, each(card)(shows()))
    site.learn(CARD)
    data[:] = shows()

    with pytest.raises(InDoubt):
        site.read_directly()


def test_a_british_page_is_not_taken_to_show_utc_in_summer():
    data = shows()
    site = site_of(each(lambda one: card(one, f"<i>{start_of(one, ZoneInfo('Europe/London')):%H.%M}</i>")), data)
    site.learn(CARD)
    data[3]["start"] = "2031-07-04T18:45:00Z"

    with pytest.raises(InDoubt):
        site.read_directly()


@pytest.mark.parametrize("sold_out", [(4100, 4107), (4100,)])
def test_the_browser_stays_if_a_badge_has_no_counterpart(sold_out):
    data = [show(0, note="By chance the only one with a note"), *shows()[1:]]
    site = site_of(each(lambda one: with_badge(one | {"soldOut": one["id"] in sold_out})), data)

    assert site.learn(CARD | {"status": "Sold out"}).reason == OTHER_VALUES


@pytest.mark.parametrize(
    "change",
    [{"draft": True}, {"soldOut": True}, {"cents": 0}, {"state": "hidden"}, {"start": None}, {"start": "2031-01-02"}],
    ids=str,
)
def test_a_state_that_no_rendering_had_is_a_doubt(change):
    data = [one | {"state": "public"} for one in shows()]
    site = site_of(each(card), data)
    site.learn(CARD)
    data[3] |= change

    with pytest.raises(InDoubt):
        site.read_directly()


def test_a_date_that_passes_is_a_doubt_until_the_page_is_seen_to_keep_it():
    site = site_of(each(card), shows())
    later = NOW + timedelta(days=10)
    site.learn(CARD)
    with pytest.raises(InDoubt):
        site.read_directly(later)

    site.learn(CARD, now=later)
    assert len(site.read_directly(later + timedelta(days=6))) == 8


def test_a_badge_is_remembered_while_no_row_has_it():
    data = [show(0, soldOut=True), *shows()[1:]]
    site = site_of(each(with_badge), data)
    first = site.learn(CARD | {"status": "Sold out"})
    del data[0]
    site.html = each(with_badge)(data)
    site.check(first)
    data[4]["soldOut"] = True

    assert site.read_directly() == site.records(each(with_badge)(data))


@pytest.mark.parametrize("cancelled", [{"cancelled": True}, {"state": "off"}], ids=str)
def test_a_badge_with_a_cause_for_each_of_its_texts(cancelled):
    def draw(one):
        if cancelled.items() <= one.items():
            return card(one, '<span class="badge">Cancelled</span>')
        return with_badge(one)

    data = [one | {"state": "on"} for one in shows()]
    data[0]["soldOut"] = True
    data[1] |= cancelled
    site = site_of(each(draw), data)
    site.learn(CARD | {"status": "Sold out"})
    data[4]["soldOut"] = True
    data[5] |= cancelled
    assert site.read_directly() == site.records(each(draw)(data))

    data[4] |= cancelled
    with pytest.raises(InDoubt):
        site.read_directly()


# What a row says, what makes it say that in its short or plain form, and what makes it say more.
RULES = {
    "minutes": (
        lambda one: f"{start_of(one):%-I:%M%p}".replace(":00", ""),
        lambda number: {"start": f"2031-02-1{number}T{16 + number % 4}:00:00Z"},
        lambda number: {"start": f"2031-02-1{number}T{16 + number % 4}:30:00Z"},
    ),
    "year": (
        lambda one: f"{start_of(one):%d %B %Y}".replace(" 2031", ""),
        lambda number: {},
        lambda number: {"start": f"2032-02-1{number}T19:00:00Z"},
    ),
    "all seats sold": (
        lambda one: "Sold out" if one["sold"] == one["seats"] else "Tickets",
        lambda number: {"sold": 20 + number, "seats": 90 + number},
        lambda number: {"sold": 90 + number, "seats": 90 + number},
    ),
}


@pytest.mark.parametrize(("say", "plain", "special"), RULES.values(), ids=RULES)
def test_a_rule_of_the_page_is_a_doubt_until_a_record_has_met_it(say, plain, special):
    page = each(lambda one: f'<div class="show"><h3>{escape(one["title"])}</h3><p>{say(one)}</p></div>')
    data = [show(number, **plain(number)) for number in range(8)]
    site = site_of(page, data)
    first = site.learn(TITLE | {"note": say(data[0])})
    data[6:] = [show(number, **special(number)) for number in (6, 7)]
    with pytest.raises(InDoubt):
        site.read_directly()

    site.html = page(data)
    site.check(first)
    data += [show(8, **plain(8)), show(9, **special(9))]
    assert site.read_directly() == site.records(page(data))


def test_unrelated_numbers_that_meet_are_no_doubt():
    data = [one | {"views": 5 + 3 * number, "rank": 15} for number, one in enumerate(shows())]
    site = site_of(each(card), data)
    site.learn(CARD)
    data[0]["views"] = 15

    assert len(site.read_directly()) == 8


def test_explanations_that_disagree_are_a_doubt():
    data = [one | {"end": one["start"]} for one in shows()]
    site = site_of(each(card), data)
    site.learn(CARD)
    data[2]["end"] = "2031-02-02T21:00:00Z"

    with pytest.raises(InDoubt):
        site.read_directly()


def test_text_from_the_data_stays_text():
    data = shows()
    site = site_of(each(card), data)
    site.learn(CARD)
    data[2] |= {"slug": '" hidden="', "title": "Less < More"}

    assert [text["title"] for text, *_ in site.read_directly()] == [one["title"] for one in data]
