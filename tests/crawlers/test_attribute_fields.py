"""Links, pictures and attributes as fields: the right one of a row's is taken, and a missing one stays missing."""

import pytest

import crawlers
from crawlers import Extractor, FieldmarkError
from crawlers.learning import Options, learn_from_pages, place_on_page, with_link_quotes

SITE = "https://example.org"
BODIES = ["Finance", "Harbour Board", "Planning", "Youth Forum", "Licensing", "Parks", "Audit", "Schools"]
# Which documents each row has: its first, its second, and one of a kind that nobody marks.
PRESENT = ["12", "1", "2", "12", "", "3", "123", "23"]


def read(body, language="en"):
    html = f'<!doctype html><html lang="{language}"><meta charset="utf-8"><nav><a href="/">Start</a></nav>{body}'
    return crawlers.read(html.encode(), url=f"{SITE}/list/")


def values(document, marks, types=None, **options):
    examples = [{"marks": one} for one in (marks if isinstance(marks, list) else [marks])]
    extractor = Extractor.from_json(crawlers.learn(document, examples, types, **options).to_json())
    result = extractor.extract(document)
    assert not result.held
    return [record.values for record in result.records]


def column(records, name):
    return [record.get(name) for record in records]


def link(inner, address="/files/{n}{k}.pdf", more=""):
    return f'<a href="{address}"{more}>{inner}</a>'


def named(*words, **keys):
    return [link(word, **keys) for word in words]


CELL = "<tr><td>{body}</td><td>{1} {2} {3}</td></tr>"
COLUMNS = "<tr><td>{body}</td><td>{1}</td><td>{2}</td><td>{3}</td></tr>"
CARD = '<div class="item"><h3>{body}</h3><p>{1} {2} {3}</p></div>'
PDF = '<img src="/pdf.png" alt="">'
LAYOUTS = {
    "words": (CELL, named("Agenda", "Minutes", "Cancellation notice")),
    "words in Welsh": (CARD, named("Rhaglen", "Cofnodion", "Hysbysiad")),
    "words in Japanese": (CARD, named("配布資料", "会議概要", "お知らせ")),
    "words that begin alike": (CELL, named("Agenda", "Agenda Packet", "Video")),
    "words with the row's own": (CARD, named("Einladung {body}", "Niederschrift {body}", "Bekanntmachung {body}")),
    "words with sizes": (CARD, named("Darba kārtība (1{n} kB)", "Lēmumi (2{n} kB)", "Paziņojums (9 kB)")),
    "columns": (COLUMNS, named("PDF", "PDF", "PDF")),
    "columns of icons": (COLUMNS, named(PDF, PDF, PDF)),
    "icon fonts": (CARD, named(*(f'<i class="fa fa-{name}"></i>' for name in ("list", "book", "bell")))),
    "icon files": (CELL, named(*(f'<img src="/i/{name}.gif">' for name in ("to", "ns", "bk")))),
    "icon sprites": (CARD, named(*(f'<svg><use href="/s.svg#{name}"/></svg>' for name in ("plan", "log", "ad")))),
    "titles": (CELL, [link(PDF, more=f' title="{name} {{body}}"') for name in ("Kutsu", "Muistio", "Liite")]),
    "classes": (CARD, [link("PDF", more=f' class="doc {name}"') for name in ("pre", "post", "misc")]),
    "labels": (CARD, [f"{name}: {link('download')}<br>" for name in ("Program", "Usnesení", "Příloha")]),
    "labels in a line": (CARD, [f"{name} ({link('PDF')})" for name in ("Dnevni red", "Sklepi", "Gradivo")]),
    "labels after icons": (CARD, [f"{link(PDF)} {name}" for name in ("Gündem", "Kararlar", "Ekler")]),
    "labels as terms": (
        "<article><h3>{body}</h3><dl>{1}{2}{3}</dl></article>",
        [f"<dt>{name}<dd>{link('Download')}" for name in ("Darbotvarkė", "Sprendimai", "Priedai")],
    ),
    "an icon beside the words": (CELL, [link(PDF) + link(name) for name in ("Kutsu", "Muistio", "Liite")]),
    "folders": (CELL, [link("PDF", f"/{name}/{{n}}{{k}}.pdf") for name in ("before", "after", "other")]),
    "queries": (CELL, [link(PDF, f"/View.ashx?M={name}&ID={{n}}{{k}}") for name in "AMX"]),
    "wrappers": (CARD, [f'<span class="{name}">{link("View")}</span>' for name in ("first", "second", "third")]),
    "cells of a grid": (
        "<div class=row><div>{body}</div><div>{1}</div><div>{2}</div><div>{3}</div></div>",
        named(PDF, PDF, PDF),
    ),
    "names of cells": (
        CARD,
        [f'<span data-label="{name}">{link("PDF")}</span>' for name in ("Kutsu", "Muistio", "Liite")],
    ),
    "headings above": (
        "<article><h3>{body}</h3>{1}{2}{3}</article>",
        [f"<h4>{name}</h4><p>{link('Download')}</p>" for name in ("Kutsu", "Muistio", "Liite")],
    ),
    "ids": (CARD, [link("View", more=f' id="ctl{{n}}_hyp{name}"') for name in ("Before", "After", "Other")]),
    "titles of drawings": (
        CARD,
        named(*(f"<svg><title>{name}</title></svg>" for name in ("Kutsu", "Muistio", "Liite"))),
    ),
    "emoji": (CARD, named("📄", "📝", "🔔")),
    "drawings": (CARD, named(*(f'<svg><path d="M{size} 0h8"/></svg>' for size in (1, 2, 3)))),
    "lines": ("<b>{body}</b> {1} {2} {3}<br>", named(*(f'<img src="/{name}.gif">' for name in ("a", "b", "c")))),
    "terms": ("<dt>{body}</dt><dd>Papers {1} {2} {3}</dd>", named("Ordre du jour", "Compte rendu", "Avis")),
}


def meetings(layout):
    """Gives the page, and the addresses of each row's first and second document."""
    template, links = LAYOUTS[layout]
    rows = ""
    addresses = []
    for n, (body, present) in enumerate(zip(BODIES, PRESENT, strict=True), 70):
        made = [one.format(n=n, k=k, body=body.upper()) if str(k) in present else "" for k, one in enumerate(links, 1)]
        rows += template.format(None, *made, body=body)
        addresses.append([SITE + one.split('href="')[1].split('"')[0] if one else None for one in made[:2]])
    around = {"<tr": "<table>{}</table>", "<dt": "<dl>{}</dl>"}.get(template[:3], "<main>{}</main>")
    return read(around.format(rows)), addresses


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("rows", "fields"), [([0], [0, 1]), ([0], [0]), ([0], [1]), ([1], [0]), ([2], [1]), ([1, 2], [0, 1])], ids=str
)
def test_a_missing_link_is_not_replaced_by_its_neighbour(layout, rows, fields):
    document, addresses = meetings(layout)
    examples = []
    for row in rows:
        links = {f"link {k}": {"text": addresses[row][k], "attribute": "href"} for k in fields if addresses[row][k]}
        examples.append({"title": BODIES[row], **links})
    records = values(document, examples)
    for k in fields:
        assert column(records, f"link {k}") == [row[k] for row in addresses]


def test_a_link_field_has_the_words_as_text_and_the_address_as_value():
    document, addresses = meetings("words")
    extractor = crawlers.learn(document, [{"marks": {"title": "Youth Forum", "agenda": "Agenda"}}], {"agenda": "link"})
    record = extractor.extract(document).records[0]
    assert (record.text["agenda"], record.values["agenda"]) == ("Agenda", addresses[0][0])


def shows(row, around="<ul>{}</ul>"):
    return read(around.format("".join(row.format(n=n, name=name) for n, name in enumerate(BODIES[:5], 1))))


def expected(template):
    return [template.format(n=n) for n in range(1, 6)]


def test_the_same_words_can_be_a_title_and_a_link():
    document = shows('<li><a href="/tag/x">Talks</a> <h3><a href="show/{n}">{name}</a></h3></li>')
    records = values(document, {"title": "Finance", "page": "Finance"}, {"page": "link"})
    assert (column(records, "title"), column(records, "page")) == (BODIES[:5], expected(SITE + "/list/show/{n}"))


@pytest.mark.parametrize(
    ("row", "mark", "wanted"),
    [
        ('<li data-id="e{n}"><h3>{name}</h3></li>', ("data-id", "e1"), "e{n}"),
        ('<li><h3 title="Room {n}">{name}</h3><p title="More">…</p></li>', ("title", "Room 1"), "Room {n}"),
        ('<li><img src="/{n}.jpg" alt="Poster {n}"><h3>{name}</h3></li>', ("alt", "Poster 1"), "Poster {n}"),
        ('<li><img src="../{n}.jpg"><h3>{name}</h3><img src="/i.png"></li>', ("src", "../1.jpg"), SITE + "/{n}.jpg"),
        ('<li><img src="/x.png" data-src="/{n}.jpg"><h3>{name}</h3></li>', ("src", "/1.jpg"), SITE + "/{n}.jpg"),
        ('<li><img src="/x.png" data-src="/{n}.jpg"><h3>{name}</h3></li>', ("data-src", "/1.jpg"), SITE + "/{n}.jpg"),
        ('<li><h3>{name}</h3><button data-url="/buy/{n}">Buy</button></li>', ("data-url", "/buy/1"), SITE + "/buy/{n}"),
        (
            '<li>{name} <a href="#" onclick="window.open(\'/{n}.pdf\')">PDF</a></li>',
            ("href", "/1.pdf"),
            SITE + "/{n}.pdf",
        ),
        (
            '<li>{name} <a href="mailto:{n}@example.org">Write</a></li>',
            ("href", "mailto:1@example.org"),
            "mailto:{n}@example.org",
        ),
        (
            '<li><meta itemprop="sku" content="s{n}"><meta itemprop="id" content="i{n}">{name}</li>',
            ("content", "i1"),
            "i{n}",
        ),
        ('<a href="/{n}"><h3>{name}</h3><p>Hall</p></a>', ("href", "/1"), SITE + "/{n}"),
        ('<h3>{name}</h3><p>Doors at eight. <a href="/{n}">More</a></p>', ("href", "/1"), SITE + "/{n}"),
        ('<img src="/{n}.jpg"><h3>{name}</h3>', ("src", "/1.jpg"), SITE + "/{n}.jpg"),
    ],
)
def test_an_attribute_of_an_element_in_the_row(row, mark, wanted):
    attribute, text = mark
    records = values(shows(row), {"title": "Finance", "value": {"text": text, "attribute": attribute}})
    assert column(records, "value") == expected(wanted)


def test_one_attribute_gives_a_date_and_a_time_and_a_start_does_without_its_end():
    times = '<time datetime="2027-01-0{n}T20:30">Soon</time> <time datetime="2027-02-0{n}">End</time>'
    row = "<li><h3>{name}</h3>" + times + "</li>"
    document = read(shows(row).page.source.replace('<time datetime="2027-02-03">End</time>', ""))
    mark = {"text": "2027-01-01T20:30", "attribute": "datetime"}
    records = values(document, {"title": "Finance", "date": mark, "time": mark}, {"date": "date", "time": "time"})
    assert (column(records, "date"), column(records, "time")) == (expected("2027-01-0{n}"), ["20:30"] * 5)


@pytest.mark.parametrize(
    "day",
    [
        '<h2><time datetime="2027-01-0{n}">Day</time></h2>SHOWS',
        '<section datetime="2027-01-0{n}">SHOWS</section>',
    ],
)
def test_rows_share_the_attribute_of_their_heading_or_box(day):
    mark = {"text": "2027-01-01", "attribute": "datetime"}
    day = day.replace("SHOWS", "<ul><li><b>{name}</b> <i>am</i></li><li><b>{name}</b> <i>pm</i></li></ul>")
    document = read(shows(day, "<main>{}</main>").page.source.replace("<li><b>Planning</b> <i>am</i></li>", ""))
    records = values(document, {"title": "Finance", "hour": "pm", "date": mark})
    assert column(records, "date") == [f"2027-01-0{n}" for n in "112234455"]


def test_a_link_can_be_the_only_field():
    document = shows('<li><a href="/{n}.pdf">{name}</a></li>')
    assert values(document, {"file": "Finance"}, {"file": "link"}) == [
        {"file": one} for one in expected(SITE + "/{n}.pdf")
    ]


def test_a_list_of_links_has_all_that_stand_with_the_marked_ones():
    document, _ = meetings("words")
    records = values(
        document, {"title": "Finance", "papers": ["Agenda", "Minutes"]}, {"papers": "link"}, many=["papers"]
    )
    assert [len(record.get("papers", ())) for record in records] == list(map(len, PRESENT))


def test_tickets_are_known_by_their_button_whatever_it_says():
    words = ["Tickets", "Buy now", "Tickets", "Last few", "Tickets"]
    rows = [
        f'<li><h3>{name}</h3><a class="buy" href="https://shop{n}x.example/{n}">{words[n]}</a></li>'
        for n, name in enumerate(BODIES[:5])
    ]
    records = values(read(f"<ul>{''.join(rows)}</ul>"), {"title": "Finance", "tickets": "Tickets"}, {"tickets": "link"})
    assert all(column(records, "tickets"))


def test_minutes_are_no_agenda_although_no_row_has_both():
    words = ["Agenda", "Agenda", "Minutes", "Minutes", "Revised agenda"]
    rows = [f'<tr><td>{name}<td><a href="/{n}.pdf">{words[n]}</a>' for n, name in enumerate(BODIES[:5])]
    records = values(
        read(f"<table>{''.join(rows)}</table>"), {"title": "Finance", "agenda": "Agenda"}, {"agenda": "link"}
    )
    assert list(map(bool, column(records, "agenda"))) == [True, True, False, False, True]


def test_a_frequent_host_does_not_choose_between_links_to_all_sorts_of_sites():
    hosts = [("social", "w"), ("band", "social"), ("social", "x"), ("social", "y"), ("social", "z")]
    pair = link("website", "https://{0}.example/{n}0") + " " + link("website", "https://{1}.example/{n}1")
    links = [pair.format(*two, n=n) for n, two in enumerate(hosts)]
    document = read("<ul>" + "".join(f"<li><b>{name}</b> {two}" for name, two in zip(BODIES, links, strict=False)))
    records = values(document, {"title": "Finance", "site": {"text": "https://social.example/00", "attribute": "href"}})
    assert records[1]["site"] == "https://band.example/10"


def test_the_text_before_a_rows_first_icon_is_no_name_of_it():
    names = ["Finance", "Finance", "Parks", "Audit", "Finance"]
    icons = link(PDF, "/{n}_first.pdf") + link(PDF, "/{n}_second.pdf")
    rows = [f"<li><i>{n} May</i> <b>{name}</b> {icons.format(n=n)}</li>" for n, name in enumerate(names, 1)]
    marks = {"day": "1 May", "title": "Finance", "first": {"text": "/1_first.pdf", "attribute": "href"}}
    assert column(values(read(f"<ul>{''.join(rows)}</ul>"), marks), "first") == expected(SITE + "/{n}_first.pdf")


def test_one_of_two_links_that_only_their_order_tells_apart_is_held():
    rows = [
        f'<li>{name} <a href="/{n}1.pdf">PDF</a> <a href="/{n}2.pdf">PDF</a></li>' for n, name in enumerate(BODIES[:5])
    ]
    document = read(f"<ul>{''.join(rows)}</ul>".replace('<a href="/31.pdf">PDF</a>', ""))
    extractor = crawlers.learn(
        document, [{"marks": {"title": "Finance", "first": {"text": "/01.pdf", "attribute": "href"}}}]
    )
    result = extractor.extract(document)
    assert ([held.row for held in result.held], len(result.records)) == ([3], 4)


@pytest.mark.parametrize(
    ("mark", "message"),
    [
        ("Hall", "The more is a link, but “Hall” leads nowhere."),
        ("Run", "The more is a link, but “Run” leads nowhere."),
        ({"text": "/9", "attribute": "href"}, "No element in the source has “/9” as its href"),
        ({"text": "/9", "attribute": 3}, "must be text"),
    ],
)
def test_a_mark_that_is_no_link_is_refused(mark, message):
    document = shows('<li><h3>{name}</h3><p>Hall</p><a href="javascript:run({n})">Run</a></li>')
    with pytest.raises(FieldmarkError, match=message):
        values(document, {"title": "Finance", "more": mark}, {"more": "link"})


RSS = (
    '<item><title>{name}</title><description><![CDATA[<img src="/{n}.jpg"> Papers: {links}]]></description>'
    '<enclosure url="/{n}.mp3" type="audio/mpeg"/></item>'
)
ATOM = (
    '<entry><title>{name}</title><link rel="enclosure" href="/{n}.mp3"/><summary>In short</summary>'
    '<content type="xhtml">'
    '<div xmlns="http://www.w3.org/1999/xhtml"><img src="/{n}.jpg"/> Papers: {links}</div></content></entry>'
)


@pytest.mark.parametrize(
    ("around", "item"),
    [("<rss><channel>{}</channel></rss>", RSS), ('<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>', ATOM)],
)
def test_a_feeds_links_pictures_and_enclosures(around, item):
    items = ""
    for n, name in enumerate(BODIES[:5], 1):
        agenda = "" if n == 3 else f'<a href="/{n}1.pdf">Agenda</a>'
        items += item.format(n=n, name=name, links=f'{agenda} <a href="/{n}2.pdf">Minutes</a>')
    document = crawlers.read(around.format(items).encode(), url=f"{SITE}/feed")
    marks = {"agenda": "Agenda", "sound": "/1.mp3", "picture": {"text": "/1.jpg", "attribute": "src"}}
    records = values(document, {"title": "Finance", **marks}, {"agenda": "link", "sound": "link"})
    assert column(records, "agenda") == [None if n == 3 else f"{SITE}/{n}1.pdf" for n in range(1, 6)]
    assert column(records, "sound") == expected(SITE + "/{n}.mp3")
    assert column(records, "picture") == expected(SITE + "/{n}.jpg")


def test_a_pictures_description_is_no_name_of_it_although_it_recurs():
    names = ["Quiz", "Quiz", "Jazz Night", "Open Stage", "Ceilidh"]
    rows = [
        f'<li><a href="/{n}"><img src="/{n}.jpg" alt="{name}"></a><h3>{name}</h3></li>'
        for n, name in enumerate(names, 1)
    ]
    marks = {"picture": {"text": "/1.jpg", "attribute": "src"}, "page": {"text": "/1", "attribute": "href"}}
    records = values(read(f"<ul>{''.join(rows)}</ul>"), {"title": "Quiz", **marks})
    assert (column(records, "picture"), column(records, "page")) == (
        expected(SITE + "/{n}.jpg"),
        expected(SITE + "/{n}"),
    )


@pytest.mark.parametrize(
    "wordings",
    [
        ["27-101-CA", "27-102-CA", "27-103-KA", "27-104-CA", "27-105-CA", "27-106-CW"],
        ["4 January", "11 January", "18 January", "25 January", "1 February", "8 February"],
        ["State v. Ames", "State v. Bell", "State v. Cole", "In re Dunn", "State v. Eddy", "Fox v. Gale"],
    ],
)
@pytest.mark.parametrize("has_second", [False, True])
def test_words_that_are_about_the_record_are_no_name_of_its_link(wordings, has_second):
    links = [link(words, f"/{n}.pdf") for n, words in enumerate(wordings)]
    if has_second:
        links[1] += " and " + link(wordings[2], "/9.pdf")
    rows = [f"<tr><td>{name}<td>{one}" for name, one in zip(BODIES, links, strict=False)]
    records = values(
        read(f"<table>{''.join(rows)}</table>"), {"title": "Finance", "file": wordings[0]}, {"file": "link"}
    )
    assert column(records, "file") == [f"{SITE}/{n}.pdf" for n in range(6)]


OWN_PAGE = (
    '<header><a href="/"><img src="/logo.png" alt="The Venue"></a></header><main><h1>{name}</h1>'
    '<figure><img src="/posters/{slug}.jpg" alt="{name}">'
    '<img src="/stills/{slug}.jpg" alt="Scene from {name}"></figure>'
    '<p class="where"><a href="/halls/{hall}">{hall}</a></p><p>{site}</p>'
    '<p>Share: <a href="/share/{slug}">by mail</a></p>'
    '<div>{tickets} <a href="/terms">Terms</a></div></main><footer><a href="/tickets">Tickets</a></footer>'
)


def own_page(name, hall, has_links=True):
    slug = name.lower()
    links = {"site": "", "tickets": ""}
    if has_links:
        links = {
            "site": f'Website: <a href="https://{slug}.example/">{name} online</a>',
            "tickets": f'<a href="https://shop.example/{slug}">Tickets</a>',
        }
    return read(OWN_PAGE.format(name=name, slug=slug, hall=hall, **links))


def test_one_own_page_is_enough_to_find_links_and_pictures_on_the_others():
    marks = {
        "title": {"text": "Hamlet", "after": "cellar"},
        "poster": {"text": "/posters/hamlet.jpg", "attribute": "src"},
        "hall": "cellar",
        "site": "Hamlet online",
        "tickets": {"text": "Tickets", "after": "Terms"},
    }
    types = dict.fromkeys(["hall", "site", "tickets"], "link")
    document = own_page("Hamlet", "cellar")
    examples = place_on_page(document, with_link_quotes([{"marks": marks}], types))
    extractor = learn_from_pages(document, examples, Options(types), is_single=True)

    [record] = extractor.extract(own_page("Medea", "attic")).records
    shared = {"title": "Medea", "poster": f"{SITE}/posters/medea.jpg", "hall": f"{SITE}/halls/attic"}
    assert record.values == shared | {"site": "https://medea.example/", "tickets": "https://shop.example/medea"}
    [record] = extractor.extract(own_page("Medea", "attic", has_links=False)).records
    assert record.values == shared


def table(*cells):
    rows = [
        f"<tr><td>{body}<td>{cell.format(n=n, k=7)}" for n, (body, cell) in enumerate(zip(BODIES, cells, strict=False))
    ]
    return read(f"<table>{''.join(rows)}</table>")


def test_two_fields_that_quote_the_same_words_are_two_links():
    document = table(*[f"{link('PDF', '/a/{n}')}<td>{link('PDF', '/b/{n}')}"] * 4)
    records = values(document, {"body": "Finance", "one": "PDF", "two": "PDF"}, {"one": "link", "two": "link"})
    assert records[2] == {"body": "Planning", "one": f"{SITE}/a/2", "two": f"{SITE}/b/2"}


@pytest.mark.parametrize(
    "mark", [f"{SITE}/files/07.pdf", "/files/07.pdf", {"text": "/files/07.pdf", "attribute": "@href "}]
)
def test_a_link_with_words_can_be_quoted_by_its_address(mark):
    records = values(table(*[link("Papers")] * 4), {"body": "Finance", "papers": mark}, {"papers": "link"})
    assert records[2]["papers"] == f"{SITE}/files/27.pdf"


@pytest.mark.parametrize(
    ("usual", "later", "is_taken"),
    [
        ("Rhaglen", "Cofnodion", False),
        ("Rhaglen y cyfarfod", "Cofnodion y cyfarfod", False),
        ("Skoða dagskrá þessa fundar hér", "Skoða fundargerð þessa fundar hér", False),
        ("第3回議事日程", "第3回会議録", False),
        ('<img src="/i.gif" alt="Toplantı gündemi">', '<img src="/i.gif" alt="Toplantı tutanağı">', False),
        ("Rhaglen", "Rhaglen ddiwygiedig", True),
        ("Rhaglen (PDF, 90 kB)", "Rhaglen (Word, 2 MB)", True),
        ("Summons for the January sitting", "Summons for the February sitting", True),
        ("Meeting agenda", "Revised agenda", True),
    ],
)
def test_a_kind_of_document_that_comes_later_is_not_taken_for_the_marked_one(usual, later, is_taken):
    marks = {"body": "Finance", "agenda": {"text": "/files/07.pdf", "attribute": "href"}}
    extractor = crawlers.learn(table(*[link(usual)] * 5), [{"marks": marks}], {"agenda": "link"})
    records = extractor.extract(table(*[link(usual)] * 5, link(later))).records
    assert sum("agenda" in record.values for record in records) == 5 + is_taken


@pytest.mark.parametrize("order", ["ba", "cab", "ac", "cb"])
def test_columns_are_followed_by_their_headings(order):
    def with_columns(columns, bodies):
        names = {"a": "Agenda", "b": "Minutes", "c": "Video"}
        head = "".join(f"<th>{names[column]}" for column in columns)
        cells = "".join(f"<td>{link(PDF, f'/{{0}}{ord(column)}')}" for column in columns)
        rows = "".join(f"<tr><td>{body}{cells.format(BODIES.index(body))}" for body in bodies)
        return f"<table><tr><th>Body{head}{rows}</table>"

    marks = {"body": "Finance"} | {name: {"text": f"/0{ord(name)}", "attribute": "href"} for name in "ab"}
    extractor = crawlers.learn(read(with_columns("ab", BODIES[:5])), [{"marks": marks}])
    last = extractor.extract(read(with_columns("ab", BODIES[:5]) + with_columns(order, BODIES[5:]))).records[-1]
    assert last.values == {"body": "Schools"} | {name: f"{SITE}/7{ord(name)}" for name in "ab" if name in order}
