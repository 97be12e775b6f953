"""The status rule is learned on a source without any notice, and meets one later."""

import json
from datetime import UTC, datetime

import pytest

import crawlers
from crawlers.definition import parse_definition
from crawlers.training import extractor_of, training_set_of
from tests.support.calendars import calendar
from tests.support.feeds import AGENDA, MARKS, rss

STATUS = [{"find": "status"}]
SHOWS = [
    ("16 Jan 2027", "The Lanterns", "Main Hall", "€ 12"),
    ("23 Jan 2027", "Copper Wire", "Cellar", "€ 9"),
    ("30 Jan 2027", "Quiz Night", "Foyer", "€ 5"),
    ("13 Feb 2027", "Harbour Lights Orchestra", "Main Hall", "€ 24"),
    ("20 Feb 2027", "Static Bloom", "Cellar", "€ 10"),
]
FIELDS = ("date", "title", "location", "price")
TYPES = {"date": "date", "time": "time", "price": "price"}


def read(text):
    return crawlers.read(text.encode(), url="https://example.org/", fetched_at=datetime(2027, 1, 2, tzinfo=UTC))


def learn(source, *marks):
    definition = {"name": "a", "url": "https://example.org/", "types": TYPES, "rules": STATUS}
    definition["examples"] = [{"marks": one} for one in marks]
    return extractor_of(training_set_of(parse_definition(json.dumps(definition).encode()), read(source), None), "UTC")


def texts(extractor, source):
    result = extractor.extract(read(source))
    assert [held.reason for held in result.held] == []
    return [record.text for record in result.records]


@pytest.mark.parametrize(
    ("written", "title", "status"),
    [
        ("CANCELLED: Hamlet", "Hamlet", "cancelled"),
        ("Cancelled - Hamlet", "Hamlet", "cancelled"),
        ("Hamlet (ausverkauft)", "Hamlet", "sold out"),
        ("[ABGESAGT] Hamlet", "Hamlet", "cancelled"),
        ("+++ Verschoben +++ Hamlet", "Hamlet", "postponed"),
        ("*** SOLD OUT *** Hamlet", "Hamlet", "sold out"),
        ("SOLD OUT! Hamlet", "Hamlet", "sold out"),
        ("¡Agotado! Hamlet", "Hamlet", "sold out"),
        ("Hamlet – Entradas agotadas", "Hamlet", "sold out"),
        ("Hamlet | UITVERKOCHT!", "Hamlet", "sold out"),
        ("Hamlet // COMPLET", "Hamlet", "sold out"),
        ("Hamlet SOLD OUT", "Hamlet", "sold out"),
        ("ANNULÉ Hamlet", "Hamlet", "cancelled"),
        ("HAMLET - SOLD OUT", "HAMLET", "sold out"),
        ("HAMLET SOLD OUT", "HAMLET", "sold out"),
        ("Hamlet: fällt leider aus", "Hamlet", "cancelled"),
        ("Hamlet - postponed to 12 May", "Hamlet", "postponed"),
        ("Hamlet - Cancelled due to illness", "Hamlet", "cancelled"),
        ("Hamlet (sold out) + support", "Hamlet + support", "sold out"),
        ("Planning Board - Meeting Cancelled", "Planning Board", "cancelled"),
        ("Planning Board Meeting Cancelled", "Planning Board Meeting", "cancelled"),
        ("Cancellation Notice: Planning Board", "Planning Board", "cancelled"),
        ("CANCELLED: Hamlet (sold out)", "Hamlet", "cancelled"),
        ("Cancelled (sold out)", "Cancelled", "sold out"),
        ("【公演中止】ハムレット", "ハムレット", "cancelled"),
        ("ハムレット（完売）", "ハムレット", "sold out"),
        ("ОТМЕНА. Гамлет", "Гамлет", "cancelled"),
        ("Hamlet – INSTÄLLT", "Hamlet", "cancelled"),
        ("Hamlet (VYPRODÁNO)", "Hamlet", "sold out"),
        ("Hamlet (odwołany)", "Hamlet", "cancelled"),
    ],
)
def test_a_notice_moves_from_the_title_to_the_status(written, title, status):
    [found] = texts(learn(rss(["Macbeth"])), rss([written]))
    assert found == {"title": title, "status": status}


@pytest.mark.parametrize(
    "title",
    [
        "Cancelled",
        "SOLD OUT",
        "Cancelled (a comedy)",
        "Jo Brown: Cancelled",
        "“Cancelled” - a comedy",
        "Signed, Sealed, Cancelled",
        "Hamlet - The Sold Out Tour",
        "Hamlet (not sold out)",
        "Hamlet (almost sold out)",
        "Hamlet - bijna uitverkocht!",
        "Hamlet almost SOLD OUT",
        "Hamlet (fast) AUSVERKAUFT",
        "Hamlet NOT CANCELLED",
        "Hamlet (cancelled?)",
        "Why trains get cancelled",
        "CHRISTMAS IS CANCELLED",
        "Le Ring complet",
        "The Ring (complete)",
        "Reporte: el año en cifras",
    ],
)
def test_other_uses_of_the_words_are_left_alone(title):
    assert texts(learn(rss(["Macbeth"])), rss([title])) == [{"title": title}]


@pytest.mark.parametrize(
    ("item", "status"),
    [
        ("CANCELLED: 23 Jan 2027 21:00 - Copper Wire - Cellar", "cancelled"),
        ("[Sold out] 23 Jan 2027 21:00 - Copper Wire - Cellar", "sold out"),
        ("23 Jan 2027 21:00 - AFGELAST: Copper Wire - Cellar", "cancelled"),
        ("23 Jan 2027 21:00 - POSTPONED - Copper Wire - Cellar", "postponed"),
        ("23 Jan 2027 21:00 - Copper Wire - SOLD OUT - Cellar", "sold out"),
        ("23 Jan 2027 21:00 - Copper Wire - Cellar - Sold out", "sold out"),
        ("23 Jan 2027 21:00 - Copper Wire - Cellar (complet)", "sold out"),
        ("23 Jan 2027 21:00 (cancelled) - Copper Wire - Cellar", "cancelled"),
        ({"title": AGENDA[1], "category": "Ausverkauft"}, "sold out"),
        ({"title": AGENDA[1], "description": "This concert has been cancelled. Refunds follow."}, "cancelled"),
        ({"title": AGENDA[1], "description": "Support act: cancelled"}, None),
        ({"title": AGENDA[1], "description": "Sold out: no"}, None),
        ({"title": AGENDA[1], "description": "Refunds only if cancelled"}, None),
        ({"title": AGENDA[1], "description": "Their last tour, sold out, took a year."}, None),
    ],
)
def test_a_feeds_row_reads_as_before(item, status):
    extractor = learn(rss(AGENDA), MARKS)
    before = texts(extractor, rss(AGENDA))
    before[1] |= {"status": status} if status else {}
    assert texts(extractor, rss([AGENDA[0], item, *AGENDA[2:]])) == before


def test_a_notice_may_stand_in_place_of_a_feeds_price():
    items = [" | ".join(show) for show in SHOWS]
    found = texts(learn(rss(items), *marks_of(0, 2)), rss([items[1].replace("€ 9", "Sold out")]))
    assert found == [{"date": "23 Jan 2027", "title": "Copper Wire", "location": "Cellar", "status": "sold out"}]


def test_a_play_in_a_feed_may_be_called_cancelled():
    [found] = texts(learn(rss(AGENDA), MARKS), rss(["23 Jan 2027 21:00 - Cancelled - Cellar"]))
    assert (found["title"], "status" in found) == ("Cancelled", False)


CARD = "<li><time>{0}</time><h3><a href='/{1}'>{1}</a></h3><p class=hall>{2}</p><p class=price>{3}</p></li>"
PLAIN = "<div><div>{0}</div><div>{1}</div><div>{2}</div><div>{3}</div></div>"
LINE = "<p><b>{0}</b> <span>{1}</span> <span>{2}</span> <span>{3}</span></p>"
TABLE = "<tr><td>{0}</td><td>{1}</td><td>{2}</td><td>{3}</td></tr>"


def page(layout, second=None, head=""):
    rows = [layout.format(*show) for show in SHOWS]
    rows[1] = (second or layout).format(*SHOWS[1])
    tag = {CARD: "ul", TABLE: "table"}.get(layout, "section")
    return f"<!doctype html><html><head>{head}</head><body><h1>Agenda</h1><{tag}>{''.join(rows)}</{tag}></body></html>"


def marks_of(*numbers):
    return [dict(zip(FIELDS, SHOWS[number], strict=True)) for number in numbers]


BADGES = [
    (CARD, "<time>", "<span class=badge>Sold out</span><time>", "sold out"),
    (CARD, "</h3>", "</h3><p>Abgesagt</p>", "cancelled"),
    (CARD, "</h3>", "<span class=label>Uitverkocht</span></h3>", "sold out"),
    (CARD, "</a>", " <em>annulé</em></a>", "cancelled"),
    (CARD, ">{1}</a>", "><strong>Postponed</strong> {1}</a>", "postponed"),
    (CARD, "<li>", "<li class='event is-off'><div class=ribbon><span>Cancelled</span></div>", "cancelled"),
    (CARD, "</li>", "<a class=button href=/wait>Entradas agotadas</a></li>", "sold out"),
    (CARD, "<h3>", "<h3>Esaurito</h3><h3>", "sold out"),
    (CARD, "</li>", "<img src=/stamp.png alt='Sold out'></li>", "sold out"),
    (CARD, "</h3>", "</h3><p>Almost sold out</p>", None),
    (CARD, "</h3>", "</h3><p><span>Almost</span> <span>sold out</span></p>", None),
    (CARD, "</li>", "<p>Tickets: <b>sold out</b></p></li>", "sold out"),
    (CARD, "</li>", "<p>VIP tickets: <b>sold out</b></p></li>", None),
    (CARD, "</li>", "<p>Early bird <span>Sold out</span></p></li>", None),
    (CARD, "</li>", "<p>After their <em>sold out</em> tour</p></li>", None),
    (CARD, "</h3>", "</h3><span hidden>Sold out</span>", None),
    (PLAIN, "<div>{0}", "<div>Slutsålt</div><div>{0}", "sold out"),
    (PLAIN, "<div>{1}", "<div>CANCELLED</div><div>{1}", "cancelled"),
    (PLAIN, "<div>{2}", "<div>Verschoben</div><div>{2}", "postponed"),
    (PLAIN, "{1}", "{1} - SOLD OUT", "sold out"),
    (LINE, "<span>{1}", "<span>Sold out</span> <span>{1}", "sold out"),
    (LINE, "<b>", "<b>Cancelled!</b> <b>", "cancelled"),
    (LINE, "</p>", " (complet)</p>", "sold out"),
    (TABLE, "{0}", "{0}<br><font color=red>CANCELLED</font>", "cancelled"),
    (TABLE, "{1}", "{1}<br>Meeting cancelled", "cancelled"),
    (TABLE, "{1}", "<s>{1}</s> <b>Cancelled</b>", "cancelled"),
    (TABLE, "</tr>", "<td>Wyprzedane</td></tr>", "sold out"),
]


@pytest.mark.parametrize(("layout", "old", "new", "status"), BADGES)
def test_a_badge_gives_the_status_and_disturbs_no_field(layout, old, new, status):
    wanted = marks_of(*range(5))
    wanted[1] |= {"status": status} if status else {}
    later = page(layout, layout.replace(old, new, 1))
    assert texts(learn(page(layout), *marks_of(0, 2)), later) == wanted
    assert texts(learn(later, *marks_of(0, 2)), later) == wanted
    assert texts(learn(later, *marks_of(0, 1)), later) == wanted


@pytest.mark.parametrize(
    ("layout", "old", "new", "lost"),
    [
        (CARD, "{3}", "Sold out", "price"),
        (CARD, "<p class=price>{3}</p>", "<span class=badge>Sold out</span>", "price"),
        (PLAIN, "{3}", "<b>Ausverkauft</b>", "price"),
        (TABLE, "{2}", "SOLD OUT", "location"),
    ],
)
def test_a_notice_may_stand_in_place_of_a_field(layout, old, new, lost):
    found = texts(learn(page(layout), *marks_of(0, 2)), page(layout, layout.replace(old, new)))
    assert found[1] == {name: text for name, text in marks_of(1)[0].items() if name != lost} | {"status": "sold out"}


@pytest.mark.parametrize(
    "layout", [CARD, PLAIN, PLAIN.replace("</div></div>", "</div><div>Tickets</div></div>"), LINE, TABLE]
)
def test_a_play_on_a_page_may_be_called_cancelled(layout):
    found = texts(learn(page(layout), *marks_of(0, 2)), page(layout, layout.replace("{1}", "Cancelled")))
    assert found[1] == marks_of(1)[0] | {"title": "Cancelled"}


def test_styled_words_in_a_title_are_no_badge():
    found = texts(
        learn(page(CARD), *marks_of(0, 2)), page(CARD, CARD.replace(">{1}<", ">Christmas is <em>Cancelled</em><"))
    )
    assert found[1] == marks_of(1)[0] | {"title": "Christmas is Cancelled"}


def test_a_marked_badge_keeps_its_words():
    source = page(CARD, CARD.replace("</h3>", "</h3><p class=note>Uitverkocht</p>"))
    found = texts(
        learn(source, *marks_of(0), marks_of(1)[0] | {"note": "Uitverkocht"}), source.replace("Uitverkocht", "Afgelast")
    )
    assert (found[1]["note"], found[1]["status"]) == ("Afgelast", "cancelled")


def described(**second):
    events = [{"@type": "Event", "name": title, "startDate": f"2027-01-{day[:2]}"} for day, title, *_ in SHOWS]
    events[1] |= second
    return page(CARD, head=f"<script type='application/ld+json'>{json.dumps(events)}</script>")


@pytest.mark.parametrize("marks", [[], marks_of(0, 2)])
@pytest.mark.parametrize(
    ("second", "status"),
    [
        ({"eventStatus": "https://schema.org/EventPostponed"}, "postponed"),
        ({"offers": {"availability": "https://schema.org/SoldOut"}}, "sold out"),
        ({"offers": [{"availability": "SoldOut"}, {"availability": "InStock"}]}, None),
    ],
)
def test_the_status_in_schema_org_data_counts(marks, second, status):
    found = texts(learn(described(), *marks), described(**second))
    assert [text.get("status") for text in found] == [None, status, None, None, None]


def test_the_status_in_a_calendar_counts():
    def events(*extras):
        return calendar(*(f"UID:{n} DTSTART:20270116T200000Z {extra}" for n, extra in enumerate(extras))).decode()

    later = events("SUMMARY:Quiz STATUS:CANCELLED", "SUMMARY:Film~(sold~out) STATUS:CONFIRMED", "SUMMARY:Talk")
    found = texts(learn(events("SUMMARY:Quiz")), later)
    assert [(text["title"], text.get("status")) for text in found] == [
        ("Quiz", "cancelled"),
        ("Film", "sold out"),
        ("Talk", None),
    ]
