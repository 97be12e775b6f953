"""A page's lists are found, and their cells lined up, with nothing marked."""

import json

import pytest

import crawlers
from crawlers.suggestions.pages.tables import page_tables

TITLES = [
    "Night Ferry",
    "The Glass Orchard",
    "Quartet for a Rainy Day",
    "Ada & the Owls",
    "Salt",
    "Northern Lights Trio",
]
DATES = ["4 May 2027", "11 May 2027", "12 May 2027", "2 June 2027", "19 June 2027", "30 June 2027"]
TIMES = ["19:30", "20:00", "18:15", "21:00", "19:00", "20:30"]
HALLS = ["Main Hall", "Studio", "Garden Stage", "Studio", "Old Chapel", "Main Hall"]
PRICES = ["€ 12", "€ 18", "€ 9", "€ 24", "€ 15", "€ 30"]
BLURBS = [
    f"{title} returns to town with a programme that was written on the road, and praised wherever it was heard."
    for title in TITLES
]
TEXTS = {"title": TITLES, "date": DATES, "time": TIMES, "hall": HALLS, "price": PRICES, "blurb": BLURBS}
MENU = "".join(
    f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Visit", "Shop", "Press", "Jobs", "About", "Hire")
)
STORY = "".join(
    f"<p>The council met for the {word} time this year to talk about the harbour wall, which has been crumbling since "
    f'the storm, and heard from <a href="/people/{word}">an engineer</a> that it will not last another winter.</p>'
    for word in ("first", "second", "third", "fourth", "fifth", "sixth")
)


def tables(body, head="", language="en"):
    html = (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8"><title>Stage</title>{head}</head><body>'
        f"<div><ul>{MENU}</ul></div><div id=content>{body}</div><footer><p>© The Stage</p></footer></body></html>"
    )
    return page_tables(crawlers.read(html.encode(), url="https://example.org/whats-on"))


def rows(*templates, numbers=range(6), **columns):
    """Fill in the templates in turn, one for each row."""
    columns = TEXTS | columns
    return "".join(
        templates[number % len(templates)].format(n=number, **{name: texts[number] for name, texts in columns.items()})
        for number in numbers
    )


def by_month(heading, row, around="{}"):
    months = (("May 2027", range(3)), ("June 2027", range(3, 6)))
    return "".join(around.format(heading.format(month) + rows(row, numbers=numbers)) for month, numbers in months)


def texts(table):
    """Give the columns that vary, with None where a row has no cell."""
    columns = [
        [
            " ".join(column.cells[row].whole_text.split()) if row in column.cells else None
            for row in range(table.row_count)
        ]
        for column in table.columns
    ]
    return [column for column in columns if len(set(column)) > 1]


def only(column, *numbers):
    return [text if number in numbers else None for number, text in enumerate(column)]


def cast(markup, number):
    return ", ".join(markup.format(f"Player {letter}{letter.lower() * number}") for letter in "ABCDEFGH"[: number + 2])


MONTHS = 3 * ["May 2027"] + 3 * ["June 2027"]
CARD = '<div class="show"><h3>{title}</h3><p class="when">{date}</p></div>'
NOTE = "<div><h3>{title}</h3><p>{blurb}</div>"
SLOT = "<div class=slot><i>{time}</i><h3>{title}</h3></div>"
NAMES = [
    f"{first} {last}" for first in ("Ann", "Bo", "Cyril", "Di", "Ed") for last in ("Lee", "Marsh", "Young", "Okafor")
]

ROWS = {
    "cards": (rows(CARD), [TITLES, DATES]),
    "two cards": (rows(CARD, numbers=range(2)), [TITLES[:2], DATES[:2]]),
    "cards in the lines of a grid": (
        "".join(f'<div class="row">{rows(CARD, numbers=range(n, n + 3))}</div>' for n in (0, 3)),
        [TITLES, DATES],
    ),
    "cards with classes and ids of their own": (
        rows(
            '<article id="{kind}-night" class="{kind}"><h2>{title}</h2><time>{date}</time></article>',
            kind=["jazz", "film", "talk", "folk", "kids", "dance"],
        ),
        [TITLES, DATES],
    ),
    "cards in two sections": (
        f'<section id="soon">{rows(CARD, numbers=range(2))}</section>'
        f'<section id="later" class="grey">{rows(CARD, numbers=range(2, 6))}</section>',
        [TITLES, DATES],
    ),
    "cards whose lines are built alike": (
        rows(
            '<div class="r"><div class="f a"><div>{title}</div></div><div class="f b"><i>{date}</i></div>'
            '<div class="f c"><div>{hall}</div></div><div class="f d"><div>{blurb}</div></div></div>',
            '<div class="r"><div class="f a"><div>{title}</div></div><div class="f b"><i>{date}</i></div>'
            '<div class="f c"><div>{hall}</div></div><div class="f d"><i>{blurb}</i></div></div>',
        ),
        [TITLES, DATES, HALLS, BLURBS],
    ),
    "cards with an icon and a shortened word": (
        rows("<div><h3><span>▼</span>{title}</h3><p>{date} at <abbr>St.</abbr> {hall}</p></div>"),
        [TITLES, [f"{date} at St. {hall}" for date, hall in zip(DATES, HALLS, strict=True)]],
    ),
    "cards with tags in several colours": (
        rows(
            *(
                f'<div><h3>{{title}}</h3><p>{{date}}</p><b class="tag {colour}">{{hall}}</b></div>'
                for colour in ("red", "blue")
            )
        ),
        [TITLES, DATES, HALLS],
    ),
    "cards that are links": (rows('<a href="/s/{n}"><b>{title}</b><span>{date}</span></a>'), [TITLES, DATES]),
    "cards between adverts in the same markup": (
        rows("<div><h3>{title}</h3><p>{date}</p></div><div><a href=/ad><em>Become a friend</em></a></div>"),
        [TITLES, DATES],
    ),
    "runs of siblings": (
        "<h1>Programme</h1>" + rows("<h3>{title}</h3><p>{date}</p><p>{blurb}</p>") + "<p>See you soon.</p>",
        [TITLES, DATES, BLURBS],
    ),
    "runs that open with a date": (
        rows('<p class="d">{date}</p><h3>{title}</h3><p>{hall}</p>'),
        [DATES, TITLES, HALLS],
    ),
    "runs of paragraphs": (
        rows("<p><strong>{title}</strong></p><p>{date}</p><p>{hall}</p>"),
        [TITLES, DATES, HALLS],
    ),
    "runs of plain paragraphs": (rows("<p>{date}</p><p>{title}</p>"), [DATES, TITLES]),
    "runs between rules": (rows("<p>{title}</p><p>{hall}</p><p>{price}</p><hr>"), [TITLES, HALLS, PRICES]),
    "terms and descriptions": (f"<dl>{rows('<dt>{date}</dt><dd>{title}</dd>')}</dl>", [DATES, TITLES]),
    "pairs of table rows": (
        f"<table>{rows('<tr><td>{date}<td>{title}<tr><td colspan=2>{blurb}')}</table>",
        [DATES, TITLES, BLURBS],
    ),
    "a table for each record": (
        rows("<table><tr><th>Title<td>{title}<tr><th>Date<td>{date}<tr><th>Hall<td>{hall}</table>"),
        [TITLES, DATES, HALLS],
    ),
    "a record in each column": (
        f"<table><tr><th>Title{rows('<td>{title}')}<tr><th>Date{rows('<td>{date}')}"
        f"<tr><th>Price{rows('<td>{price}')}</table>",
        [TITLES, DATES, PRICES],
    ),
    "a record in each cell": (
        "<table>"
        + "".join(f"<tr>{rows('<td><h4>{title}</h4><p>{date}</p>', numbers=range(n, n + 2))}" for n in (0, 2, 4))
        + "</table>",
        [TITLES, DATES],
    ),
    "lines": (f"<p>{rows('{date} <b>{title}</b><br>')}</p>", [DATES, TITLES]),
    "lines with a support act in some": (
        f"<p>{rows('{date} <b>{title}</b><br>', '{date} <b>{title}</b> + {hall}<br>')}</p>",
        [DATES, TITLES, only([f"+ {hall}" for hall in HALLS], 1, 3, 5)],
    ),
    "cards without values, under days in pieces": (
        "".join(
            f"<div><h2><i>{weekday}</i> <b>{day}</b></h2>"
            + rows("<div class=s><h3>{title}</h3><i>{hall}</i><p>{blurb}</p></div>", numbers=numbers)
            + "</div>"
            for weekday, day, numbers in (("Tue", "4 May", [0, 1]), ("Wed", "5 May", [2]), ("Fri", "7 May", [3, 4, 5]))
        ),
        [2 * ["Tue 4 May"] + ["Wed 5 May"] + 3 * ["Fri 7 May"], TITLES, HALLS, BLURBS],
    ),
    "lines with links to papers in some": (
        f"<ul>{rows('<li>{date}: {title}', '<li>{date}: {title} - <a href=/{n}>Agenda</a>', '<li>{date}: {title}')}",
        [
            [f"{date}: {title}" for date, title in zip(DATES, TITLES, strict=True)],
            only(6 * ["Agenda"], 1, 4),
            only([f"https://example.org/{number}" for number in range(6)], 1, 4),
        ],
    ),
    "typed rows with a link or a free entry in some": (
        "<table>"
        + rows(
            "<tr><td>{date}<td><b><font>{title}</font></b><td>{time}<br>{price}",
            "<tr><td>{date}<td><font><b><a href=/{n}>{title}</a></b></font><td>{time}<br>{price}",
            price=["$5", "$8", "FREE", "$5", "$10", "$8"],
        )
        + "</table>",
        [DATES, TITLES, TIMES, ["$5", "$8", "FREE", "$5", "$10", "$8"]],
    ),
    "several lines each": (f"<div>{rows('<b>{title}</b><br>{date}<br>{hall}<br>')}</div>", [TITLES, DATES, HALLS]),
    "lines between blank ones": (f"<div>{rows('{title}<br>{hall}<br>{price}<br><br>')}</div>", [TITLES, HALLS, PRICES]),
    "a plain line each": (
        f"<ul>{rows('<li>{date}: {title}')}</ul>",
        [[f"{date}: {title}" for date, title in zip(DATES, TITLES, strict=True)]],
    ),
    "under headings": (by_month("<h2>{}</h2>", CARD), [MONTHS, TITLES, DATES]),
    "in boxes with headings": (by_month("<h2>{}</h2>", CARD, "<section>{}</section>"), [MONTHS, TITLES, DATES]),
    "runs under headings": (by_month("<h2>{}</h2>", "<h3>{title}</h3><p>{time}</p>"), [MONTHS, TITLES, TIMES]),
    "under headings in a table": (
        f"<table>{by_month('<tr><td colspan=3>{}', '<tr><td>{time}<td>{title}<td>{hall}')}</table>",
        [MONTHS, TIMES, TITLES, HALLS],
    ),
    "under headings in a table of two columns": (
        f"<table>{by_month('<tr><td colspan=2>{}', '<tr><td>{time}<td>{title}')}</table>",
        [MONTHS, TIMES, TITLES],
    ),
    "under headings in a list": (
        f"<ul>{by_month('<li class=month>{}', '<li><span>{time}</span> <a href=/s/{n}>{title}</a>')}</ul>",
        [MONTHS, TIMES, TITLES],
    ),
    "plain items under headings": (
        by_month("<h2>{}</h2><ul>", "<li>{time} {title}", "{}</ul>"),
        [MONTHS, [f"{time} {title}" for time, title in zip(TIMES, TITLES, strict=True)]],
    ),
    "lines under headings": (
        f"<div>{by_month('<b>{}</b><br>', '{time} <a href=/s/{n}>{title}</a><br>')}</div>",
        [MONTHS, TIMES, TITLES],
    ),
    "a date that spans rows": (
        f"<table>{rows('<tr><td rowspan=2>{date}<td>{time}<td>{title}', '<tr><td>{time}<td>{title}')}</table>",
        [[DATES[number - number % 2] for number in range(6)], TIMES, TITLES],
    ),
    "a date only where it changes": (
        f"<table>{rows('<tr><td>{date}<td>{time}<td>{title}', '<tr><td><td>{time}<td>{title}')}</table>",
        [[DATES[number - number % 2] for number in range(6)], TIMES, TITLES],
    ),
    "events with a line-up for each stage": (
        rows(
            "<div><p>{date}<h2>{title}</h2><h3>{hall}</h3><h4>The house band and friends, with {title}</h4></div>",
            "<div><p>{date}<h2>{title}</h2><h3>{hall}</h3><h4>The house band and friends, with {title}</h4>"
            "<h3>Cellar</h3><h4>Records from the archive until the last tram</h4></div>",
        ),
        [
            DATES,
            TITLES,
            HALLS,
            [f"The house band and friends, with {title}" for title in TITLES],
            only(6 * ["Cellar"], 1, 3, 5),
            only(6 * ["Records from the archive until the last tram"], 1, 3, 5),
        ],
    ),
    "days that mostly have one record": (
        "".join(
            f"<div><h2>{DATES[day]}</h2>{rows(SLOT, numbers=[day % 6] + [5] * (day == 2))}</div>"
            for day in (*range(6), 0, 1, 3, 4, 5)
        ),
        [
            [texts[row] for row in (0, 1, 2, other, 3, 4, 5, 0, 1, 3, 4, 5)]
            for texts, other in ((DATES, 2), (TIMES, 5), (TITLES, 5))
        ],
    ),
    "the days of a calendar": (
        "<table>"
        + "".join(
            f"<tr>{rows(f'<td class=day><b>{{n}}</b>{SLOT}', '<td class=day><b>{n}</b>', numbers=n)}"
            for n in (range(3), range(3, 6))
        )
        + "</table>",
        [["0", "2", "4"], TIMES[::2], TITLES[::2]],
    ),
    "links to documents": (
        rows('<a href="/{n}.pdf">{title} v. State, No. 27-1{n}</a><br>'),
        [
            [f"{title} v. State, No. 27-1{n}" for n, title in enumerate(TITLES)],
            [f"https://example.org/{n}.pdf" for n in range(6)],
        ],
    ),
    "a directory of names": (
        "<h1>Members</h1><ol>" + "".join(f'<li><a href="/{name}">{name}</a>' for name in NAMES) + "</ol>",
        [NAMES],
    ),
    "three names": (f"<ol>{rows('<li>{title}', numbers=range(3))}</ol>", [TITLES[:3]]),
    "three names with places": (
        rows("<div><h3>{title}</h3><p>{hall}</div>", numbers=range(3)),
        [TITLES[:3], HALLS[:3]],
    ),
    "names with one date": (f"<table><tr><th>Case<th>Filed{rows('<tr><td>{title}<td>04/03/2026')}</table>", [TITLES]),
    "two rows with heads": (
        f"<table><tr><th>Act<th>Hall{rows('<tr><td>{title}<td>{hall}', numbers=range(2))}</table>",
        [TITLES[:2], HALLS[:2]],
    ),
    "tables with the same heads": (
        f"<table><tr><th>Act<th>Day{rows('<tr><td>{title}<td>{date}', numbers=range(3))}</table>"
        f"<details><table><tr><th>Act<th>Day{rows('<tr><td>{title}<td>{date}', numbers=range(3, 6))}</table></details>",
        [TITLES, DATES],
    ),
    "short titles that are links": (rows("<div><h3><a href=/s/{n}>{title}</a></h3></div>"), [TITLES]),
    "titles with a sentence each": (rows("<h3>{title}</h3><p>{blurb}"), [TITLES, BLURBS]),
    "striped table rows under a repeated head": (
        "<table>"
        + by_month(
            "<tr><td><b>Act</b><td><b>Day</b>", "<tr class=shade{hall[0]}><td class=x{hall[0]}>{title}<td>{date}"
        )
        + "</table>",
        [TITLES, DATES],
    ),
    "items with a class each": (
        "<ul>" + rows("<li class={hall[0]}{title[0]}><a>{title}</a> <span>{date}</span>") + "</ul>",
        [TITLES, DATES],
    ),
    "long paragraphs that open with a date": (rows("<p>{date}: {blurb}"), [list(map("{}: {}".format, DATES, BLURBS))]),
    "long links": (rows("<p><a href=/n/{n}>{blurb}</a>"), [BLURBS]),
    "a term only where it changes": (
        rows("<dl><dt>{hall}<dd><h3>{title}</h3><p>{price}</dl>", "<dl><dd><h3>{title}</h3><p>{price}</dl>"),
        [[HALLS[number - number % 2] for number in range(6)], TITLES, PRICES],
    ),
    "a heading above the later rows only": (
        rows(CARD, numbers=[0])
        + "<h2>Soon</h2>"
        + rows(CARD, numbers=[1, 2])
        + "<h2>Later</h2>"
        + rows(CARD, numbers=[3, 4, 5]),
        [[None, "Soon", "Soon", "Later", "Later", "Later"], TITLES, DATES],
    ),
    "a page that is all in its header": (f"<header>{rows(NOTE)}</header>", [TITLES, BLURBS]),
    "two table rows beside one date": (
        f"<table>{rows('<tr class=a><td rowspan=2>{date}<td><h3>{title}</h3><tr class=b><td><p>{blurb}')}</table>",
        [DATES, TITLES, BLURBS],
    ),
    "a list with a briefer copy": (
        f"<div>{rows('<div class=show><h3>{title}</h3><p>{date}<p>{hall}<p>{price}</div>')}</div>"
        f"<div>{rows('<div class=show><h3>{title}</h3></div>')}</div>",
        [TITLES, DATES, HALLS, PRICES],
    ),
}

CELLS = {
    "an optional cell before others": (
        rows(
            "<div><h3>{title}</h3><p class=a>{hall}<p class=b>{price}</div>",
            "<div><h3>{title}</h3><p class=b>{price}</div>",
        ),
        [TITLES, only(HALLS, 0, 2, 4), PRICES],
    ),
    "an optional look-alike": (
        rows(
            "<div><h3>{title}</h3><p>{date}<p>{hall}<p>{price}</div>", "<div><h3>{title}</h3><p>{date}<p>{price}</div>"
        ),
        [TITLES, DATES, only(HALLS, 0, 2, 4), PRICES],
    ),
    "look-alikes with icons": (
        rows(
            "<div><h3>{title}</h3><p><i class=icon-user></i>{host}<p><i class=icon-pin></i>{hall}</div>",
            "<div><h3>{title}</h3><p><i class=icon-pin></i>{hall}</div>",
            host=["Ann Lee", "", "Bo Marsh", "", "Cy Young", ""],
        ),
        [TITLES, ["Ann Lee", None, "Bo Marsh", None, "Cy Young", None], HALLS],
    ),
    "titles that are sometimes links": (
        rows(CARD, CARD.replace("{title}", '<a class="more" href="/s/{n}">{title}</a>')),
        [TITLES, DATES],
    ),
    "classes that vary": (
        rows(
            '<li><div class="box jazz"><b class="name">{title}</b><i class="hall hall--{n}a">{hall}</i></div>',
            '<li><div class="box folk"><b class="name big">{title}</b><i class="hall hall--b">{hall}</i></div>',
        ),
        [TITLES, HALLS],
    ),
    "a badge in a title": (
        rows(CARD, CARD, CARD.replace("{title}", '{title} <span class="badge">Sold out</span>')),
        [TITLES, only(6 * ["Sold out"], 2, 5), DATES],
    ),
    "a notice in a field's place": (
        rows(
            *2 * ['<div><h3>{title}</h3><p class="x">{time}</div>'],
            '<div><h3>{title}</h3><p class="x red">Cancelled</div>',
        ),
        [TITLES, only(6 * ["Cancelled"], 2, 5), only(TIMES, 0, 1, 3, 4)],
    ),
    "stressed words in a title": (
        rows(CARD, title=[title.replace("Glass", "<em>Glass</em>").replace("Trio", "<i>Trio</i>") for title in TITLES]),
        [TITLES, DATES],
    ),
    "links in every passage": (
        rows(
            "<div><h3>{title}</h3><time>{date}</time><p>{blurb}</div>",
            blurb=[blurb.replace("programme", "<a href=/p>programme</a>") for blurb in BLURBS],
        ),
        [TITLES, DATES, BLURBS],
    ),
    "parties in italics": (
        f"<table>{rows('<tr><td>{date}<td><i>{title}</i> v. <i>{hall}</i>')}</table>",
        [DATES, [f"{title} v. {hall}" for title, hall in zip(TITLES, HALLS, strict=True)]],
    ),
    "a subtitle in a heading": (
        rows("<div><h3>{title} <small>{hall}</small></h3><p>{date}</div>"),
        [TITLES, HALLS, DATES],
    ),
    "separators between cells": (
        rows("<p><a href=/s/{n}>{title}</a> | {hall} | <time>{date}</time></p>"),
        [TITLES, HALLS, DATES],
    ),
    "a day and a month": (
        rows(
            "<div><div class=leaf><b>{day}</b> <i>{month}</i></div><h3>{title}</h3></div>",
            day=[date.split()[0] for date in DATES],
            month=[date.split()[1] for date in DATES],
        ),
        [[date.removesuffix(" 2027") for date in DATES], TITLES],
    ),
    "a weekday and a date without a year": (
        rows("<div><b>Tue</b> <i>{day}</i><h3>{title}</h3></div>", day=[f"{day} May" for day in (4, 11, 18) * 2]),
        [[f"Tue {day} May" for day in (4, 11, 18) * 2], TITLES],
    ),
    "the lines of an address": (
        f"<table>{rows('<tr><td>{title}<td>{hall}<br>Kaistraße {n}<br>2414{n} Kiel')}</table>",
        [TITLES, [f"{hall} Kaistraße {n} 2414{n} Kiel" for n, hall in enumerate(HALLS)]],
    ),
    "many names": (
        rows(
            "<div><h3>{title}</h3><time>{date}</time><p>{cast}</div>",
            cast=[cast("<span>{}</span>", n) for n in range(6)],
        ),
        [TITLES, DATES, [cast("{}", n) for n in range(6)]],
    ),
    "prices in a shop": (
        rows(
            "<li><h2>{title}</h2><p><span class=sum><span class=sign>£</span>1{n}</span>",
            "<li><h2>{title}</h2><p><del><span class=sum><span class=sign>£</span>99</span></del> "
            "<ins><span class=sum><span class=sign>£</span>1{n}</span></ins>",
        ),
        [TITLES, [f"£1{n}" for n in range(6)]],
    ),
    "markup from an editor": (
        rows(
            "<p><span><b>{date}</b></span> <span>{title}</span>",
            "<p><strong>{date}</strong> {title}",
            "<p><font><b><span>{date}</span></b> {title}</font>",
        ),
        [DATES, TITLES],
    ),
    "an optional look-alike that comes first": (
        rows(
            "<div><h3>{title}</h3><p>{hall}</div>", "<div><h3>{title}</h3><p>with the guests of {title}<p>{hall}</div>"
        ),
        [TITLES, only([f"with the guests of {title}" for title in TITLES], 1, 3, 5), HALLS],
    ),
    "a sale price in markup of its own": (
        rows(
            "<li><h2>{title}</h2><p><span class=regular>{price}</span>",
            "<li><h2>{title}</h2><p><span class=regular><del>€ 99</del></span> <span class=sale>{price}</span>",
        ),
        [TITLES, PRICES],
    ),
    "a rare subtitle": (
        rows(*5 * [CARD], CARD.replace("{title}", "{title} <small>{hall}</small>")),
        [TITLES, only(HALLS, 5), DATES],
    ),
    "a styled word and a rare addition": (
        rows(
            *2 * [CARD.replace("{title}", "{title}")],
            CARD.replace("{title}", "{title} <span class=venue>{hall}</span>"),
            title=[title.replace("Glass", "<span class=caps>Glass</span>") for title in TITLES],
        ),
        [TITLES, only(HALLS, 2, 5), DATES],
    ),
    "lines that were broken to fit": (
        rows("<p>{date}<br>{title},<br>{hall}<br>v.<br>The State<br>{price}</p>"),
        [DATES, [f"{title}, {hall} v. The State" for title, hall in zip(TITLES, HALLS, strict=True)], PRICES],
    ),
    "a passage that was broken to fit": (
        rows(
            "<p><b>{title}</b><br>{blurb}<br>{date}</p>",
            blurb=[blurb.replace(" wherever", "<br>wherever") for blurb in BLURBS],
        ),
        [TITLES, BLURBS, DATES],
    ),
    "several values under one label": (
        rows(
            *2 * ["<div><h3>{title}</h3><dl><dt>Hall<dd>{hall}</dl></div>"],
            "<div><h3>{title}</h3><dl><dt>Hall<dd>{hall}<dd>Bar</dl></div>",
        ),
        [TITLES, [hall + " Bar" * (number % 3 == 2) for number, hall in enumerate(HALLS)]],
    ),
    "classes above a cell that vary": (
        rows(
            "<li><div class=past><b class=name><i>{title}</i></b><b class=hall><i>{hall}</i></b></div>",
            "<li><div class=next><b class=name><i>{title}</i></b><b class=hall><i>{hall}</i></b></div>",
        ),
        [TITLES, HALLS],
    ),
    "a day and a month in cells of their own": (
        f"<table>{rows('<tr><td>1{n}<td>{month}<td>{title}', month=['May', 'June'] * 3)}</table>",
        [[f"1{n}" for n in range(6)], ["May", "June"] * 3, TITLES],
    ),
    "a date and a time": (rows("<div><b>{date}</b> <i>{time}</i><h3>{title}</h3></div>"), [DATES, TIMES, TITLES]),
    "a currency and an amount": (
        rows(
            "<div><h3>{title}</h3><p><span class=c>€</span> <span class=a>{sum}</span></div>",
            sum=[p[2:] for p in PRICES],
        ),
        [TITLES, PRICES],
    ),
    "hidden and replaced text": (
        rows(
            "<div><h3>{title}</h3><p><span hidden>{n}0{n}</span>{date}<p class=p><s>€ 99</s> <b>{price}</b></div>",
            "<div><h3>{title}</h3><p><span hidden>{n}0{n}</span>{date}<p class=p><b>{price}</b></div>",
        ),
        [TITLES, DATES, PRICES],
    ),
    "labels in any order": (
        rows(
            "<div><h3>{title}</h3><p>Hall: {hall}<br>Host: {host}</div>",
            "<div><h3>{title}</h3><p>Host: {host}<br>Hall: {hall}</div>",
            host=TITLES[::-1],
        ),
        [TITLES, HALLS, TITLES[::-1]],
    ),
    "titles with colons": (
        rows(CARD, title=["Bach: Mass", "Bach: Suites", *TITLES[2:]]),
        [["Bach: Mass", "Bach: Suites", *TITLES[2:]], DATES],
    ),
    "a second line in one table cell": (
        f"<table>{rows('<tr><td>{date}<td>{title}', title=['Night<br>Ferry', *TITLES[1:]])}</table>",
        [DATES, TITLES],
    ),
    "paragraphs of a passage": (
        rows(
            *2 * ["<div><h3>{title}</h3><b>{date}</b><p>{blurb}</div>"],
            "<div><h3>{title}</h3><b>{date}</b><p>{blurb}<p>Do come.</div>",
        ),
        [TITLES, DATES, [blurb + " Do come." * (number % 3 == 2) for number, blurb in enumerate(BLURBS)]],
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_rows_are_found(name):
    body, expected = ROWS[name]
    [table] = tables(body)
    assert texts(table) == expected


@pytest.mark.parametrize("name", CELLS)
def test_cells_are_lined_up(name):
    body, expected = CELLS[name]
    [table] = tables(body)
    assert texts(table) == expected


def test_a_cards_times_and_tags_are_lists_and_no_rows():
    times = ["<li>14:00<li>17:30<li>20:15", "<li>18:00", "<li>15:45<li>21:00"] * 2
    tags = ["<a>jazz</a> <a>folk</a>", "<a>folk</a> <a>pop</a> <a>jazz</a>", "<a>pop</a>"] * 2
    [table] = tables(
        rows("<div><h3>{title}</h3><p>{blurb}<ul>{times}</ul><div>{tags}</div></div>", times=times, tags=tags)
    )
    assert [column.is_list for column in table.columns] == [False, False, True, True]
    assert [column[0] for column in texts(table)] == [TITLES[0], BLURBS[0], "14:00 17:30 20:15", "jazz folk"]


@pytest.mark.parametrize(
    "details",
    [
        "<p>Datum: {date}<br>Saal: {hall}</p>",
        "<p><b>Datum:</b> {date} <b>Saal:</b> {hall}</p>",
        "<p><b>Datum</b>: {date}</p><p><b>Saal</b>: {hall}</p>",
        "<dl><dt>Datum<dd>{date}<dt>Saal<dd>{hall}</dl>",
        "<table><tr><td>Datum<td>{date}<tr><td>Saal<td>{hall}</table>",
        "<div><p class=k>Datum<p class=v>{date}</div><div><p class=k>Saal<p class=v>{hall}</div>",
        "<p>Datum：{date}</p><p>Saal：{hall}</p>",
    ],
)
def test_a_label_is_a_clue_and_no_part_of_the_value(details):
    [table] = tables(rows(f"<div><h3>{{title}}</h3>{details}</div>"))
    assert texts(table) == [TITLES, DATES, HALLS]
    assert [column.label for column in table.columns] == ["", "Datum", "Saal"]


@pytest.mark.parametrize(
    "body",
    [
        f"<table><thead><tr><td>Fecha<td>Obra</thead>{rows('<tr><td>{date}<td>{title}')}</table>",
        f"<table><tr><th>Fecha<th>Obra{rows('<tr><td>{date}<td>{title}')}</table>",
        f"<table><tr><td>Fecha<td>Obra{rows('<tr><td>{date}<td>{title}')}</table>",
        f"<table><tr><td><b>Fecha</b><td><b>Obra</b>{rows('<tr><td>{hall}<td>{title}')}</table>",
        f"<table>{rows('<tr><td data-label=Fecha>{date}<td data-label=Obra>{title}')}</table>",
        f"<div class=r><p>Fecha<p>Obra</div>{rows('<div class=r><p>{date}<p>{title}</div>')}",
        f"<table><tr><th>Fecha{rows('<td>{date}')}<tr><th>Obra{rows('<td>{title}')}</table>",
    ],
)
def test_the_heads_of_columns_are_clues_and_no_row(body):
    [table] = tables(body)
    assert [column.heading for column in table.columns] == ["Fecha", "Obra"]
    assert table.columns[1].texts == TITLES


def test_a_table_with_a_head_may_have_one_row():
    head = "<thead><tr><th>Date<th>Title<th>Hall</thead>"
    [table] = tables(f"<table>{head}<tbody>{rows('<tr><td>{date}<td>{title}<td>{hall}', numbers=[0])}</table>")
    assert [column.texts for column in table.columns] == [DATES[:1], TITLES[:1], HALLS[:1]]


def test_a_rows_cells_never_overlap():
    lines = "<tr><td>{time}<tr><td>{title}"
    [table, *_] = tables(f"<table>{rows('<tr><td rowspan=2>{date}' + lines, lines)}</table>")
    for row in range(table.row_count):
        starts = [column.cells[row].start for column in table.columns if row in column.cells]
        assert len(set(starts)) == len(starts)


def test_icons_and_names_for_tests_are_clues():
    [table] = tables(rows('<li><h3 data-hook=name>{title}</h3><p><i class="fa-map-marker"></i> {hall}</p>'))
    assert [column.markup_names for column in table.columns] == [("name",), ("location",)]


def test_a_line_with_several_labels_is_left_whole():
    [table] = tables(rows("<div><h3>{title}</h3><p>Doors: {time} | Entry: {price}</p></div>"))
    assert table.columns[1].texts[0] == "Doors: 19:30 | Entry: € 12"


def test_the_month_above_a_calendar_is_a_column():
    head = "".join(f"<th>{day}" for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"))
    days = rows("<td class=day><p>1{n}</p><div><a href=/s/{n}>{title}</a><p>{time}</div>")
    [table, *_] = tables(f"<h2>May 2027</h2><table><tr>{head}<tr>{days}<td></table>")
    assert table.columns[0].texts == 6 * ["May 2027"]


def test_a_dated_list_beside_the_content_comes_second():
    teasers = rows("<li><a href=/n/{n}>{title}</a> <time>{date}</time>", numbers=range(4))
    found = tables(rows("<p><b>{title}</b><br>{hall}") + f"</div><div class=right><ol>{teasers}</ol>")
    assert [table.row_count for table in found] == [6, 4]


def test_plain_lines_with_dates_come_before_a_few_teasers():
    teasers = rows("<p><a href=/n/{n}>{hall}</a> <time>{date}</time>", numbers=range(3))
    found = tables(f"<ul>{rows('<li>{date}, {time}: {title}')}</ul><div>{teasers}</div>")
    assert [table.row_count for table in found] == [6, 3]


def test_class_names_come_nearest_first():
    [table] = tables(rows('<li><h3>{title}</h3><div class="meta"><span class="when big">{date}</span></div>'))
    assert table.columns[1].markup_names == ("when", "big", "meta")


def test_links_to_documents_are_columns_and_others_are_not():
    start = '<tr><td>{date}<td><a href="/meeting/{n}">{title}</a><td><a href="/terms.pdf">Terms</a> '
    minutes = '<a href="/view?m={n}">Minutes</a> '
    rest = '<td><a href="/files/{n}.pdf"><img src="/pdf.png"></a>'
    [table] = tables(
        f"<table>{rows(start + '<a href=/view?a={n}>Agenda</a> ' + minutes + rest, start + minutes + rest)}</table>"
    )
    links = {column.label: column.texts for column in table.columns if column.is_address}
    assert links == {
        "agenda": [f"https://example.org/view?a={number}" for number in (0, 2, 4)],
        "minutes": [f"https://example.org/view?m={number}" for number in range(6)],
        "": [f"https://example.org/files/{number}.pdf" for number in range(6)],
    }


@pytest.mark.parametrize(
    ("link", "is_column"),
    [
        ('<a href="/get?id={n}">Download</a>', True),
        ('<a href="/get?id={n}" download>Save</a>', True),
        ('<a href="/get?id={n}" title="Tickets"><img src="/t.png"></a>', True),
        ('<a href="/{n}.jpg">Download</a>', False),
        ('<a href="/{n}.pdf" hidden>Draft</a>', False),
    ],
)
def test_a_link_is_a_column_by_what_it_leads_to(link, is_column):
    [table] = tables(rows(f"<div><h3>{{title}}</h3>{link}</div>"))
    assert table.columns[-1].is_address == is_column


def test_titles_that_recur_do_not_part_their_links():
    titles = [f"Case {letter}" for letter in "ABCDEFGHIJKLMNOPQRST" * 2]
    [table] = tables(
        rows("<p><a href=/{n}.pdf>{title}</a> 4 May 2027", numbers=range(40), **dict.fromkeys(TEXTS, titles))
    )
    assert [len(column.cells) for column in table.columns if column.is_address] == [40]


@pytest.mark.parametrize("box", ["<div role=navigation>", "<div class=sidebar>", "<div class=d-none>", "<aside>"])
def test_a_longer_list_in_a_margin_or_hidden_comes_second(box):
    teasers = 2 * rows("<li><a href=/n/{n}>{hall}</a> <time>{date}</time>")
    found = tables(f"<main>{rows(CARD)}</main><section>{box}<ul>{teasers}</ul></section>")
    assert [table.row_count for table in found] == [6, 12]


def test_several_lists_come_likeliest_first_with_labels_of_their_own():
    news = rows("<li><a href=/n/{n}>A word from the director of {title}</a> <time>{date}</time>", numbers=range(3))
    staff = rows("<tr><td>{title} stage manager<td>020 555 010{n}", numbers=range(3))
    found = tables(
        f"<aside><h2>News</h2><ul>{news * 4}</ul></aside><table>{staff}</table><h2>What's on</h2>{rows(CARD)}"
    )
    assert [table.label for table in found] == [
        "What's on",
        "Night Ferry stage manager, The Glass Orchard stage manager…",
        "News",
    ]


def test_tables_with_other_heads_are_other_lists():
    first = f"<table><tr><th>Date<th>Title<th>Hall{rows('<tr><td>{date}<td>{title}<td>{hall}')}</table>"
    second = (
        f"<table><tr><th>Date<th>Hall<th>Title{rows('<tr><td>{date}<td>{hall}<td>{title}', numbers=range(4))}</table>"
    )
    assert [table.row_count for table in tables(first + first + second)] == [12, 4]


def test_a_menu_with_descriptions_does_not_beat_a_short_list():
    items = rows("<li><a href=/m/{n}>All about the {hall}</a><p>How to find it, and {title} too") * 2
    found = tables(f'<div class="mega-menu"><ul>{items}</ul></div>{rows(CARD, numbers=range(4))}{STORY}')
    assert texts(found[0]) == [TITLES[:4], DATES[:4]]


ARTICLE = '<script type="application/ld+json">{"@type": "NewsArticle", "datePublished": "2027-01-01"}</script>'
HEADLINE = "<h1>The harbour wall will not last another winter</h1>"


@pytest.mark.parametrize(
    ("body", "head"),
    [
        (HEADLINE + STORY, ""),
        (
            HEADLINE + "".join(f"<h2>{title}</h2><p>{4 * blurb}" for title, blurb in zip(TITLES, BLURBS, strict=True)),
            "",
        ),
        (f"<article>{HEADLINE}{STORY}</article><div>{rows(CARD)}</div>", ARTICLE),
        (
            "<h1>Sign in</h1><form><div><label>Club</label><input><small>Where you joined</small></div>"
            "<div><label>Name</label><input><small>As on your card</small></div>"
            "<div><label>Password</label><input><small>At least 12 characters</small></div></form>",
            "",
        ),
        ("<h1>Contact</h1><p>The Stage<br>12 Quay Street<br>Northport NP1 4QS<br>Telephone 020 555 0100</p>", ""),
        (
            "<table><tr><th>Date<td>4 May 2027<tr><th>Hall<td>Studio<tr><th>Price<td>€ 12<tr><th>Age<td>12</table>",
            "",
        ),
        ("", ""),
    ],
    ids=["story", "story with subheadings", "story with teasers", "form", "address", "one record", "menu"],
)
def test_a_page_without_a_list_has_no_table(body, head):
    assert tables(body, head) == []


def test_a_list_under_a_long_introduction_is_kept():
    [table] = tables(HEADLINE + STORY + rows(CARD))
    assert texts(table) == [TITLES, DATES]


def script(count):
    events = [
        {"name": f"Evening number {n}", "start": f"2027-05-{n + 1:02}", "hall": HALLS[n % 6]} for n in range(count)
    ]
    return f'<script type="application/json">{json.dumps({"events": events})}</script>'


@pytest.mark.parametrize(
    ("body", "count", "row_counts"),
    [("", 8, [8]), (rows(CARD), 8, [6, 8]), (rows(CARD, numbers=range(3)), 25, [25, 3])],
    ids=["none shown", "most shown", "few shown"],
)
def test_a_list_in_a_script_comes_first_if_no_better_one_is_shown(body, count, row_counts):
    assert [table.row_count for table in tables(body, script(count))] == row_counts


def test_records_that_are_shown_and_described_are_offered_once():
    events = [{"@type": "Event", "name": title, "startDate": f"2027-05-1{n}"} for n, title in enumerate(TITLES)]
    head = f'<script type="application/ld+json">{json.dumps(events)}</script>'
    [shown] = tables(rows(CARD), head)
    [described] = tables("", head)
    assert texts(shown) == [TITLES, DATES]
    assert described.columns[0].own_field == "title"


def test_a_scripts_menu_is_no_table_beside_a_list_or_a_text():
    links = [
        {"title": f"All about {title}", "url": f"/about/{n}", "image": f"/{n}.jpg"} for n, title in enumerate(TITLES)
    ]
    head = f'<script type="application/json">{json.dumps({"links": links})}</script>'
    assert [len(tables(body, head)) for body in ("", STORY * 3, rows(CARD))] == [1, 0, 1]
