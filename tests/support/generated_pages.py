"""Makes listing pages at random, with their records: a kind of row, a way of grouping them, and some disorder."""

import random
from dataclasses import dataclass
from itertools import count

from crawlers.formats import Document
from crawlers.patterns.marks import PAGE, Mark
from tests.support.marked_pages import read

TITLES = [
    "Harbour Lights", "Quiz", "The Copper Wire Trio", "Open Stage", "Owls of the North", "Tango", "Repair Café",
    "A Night at the Mill", "Brass and Bells", "Puppets", "Salt Roads", "Winter Readings", "Chess for All", "Folk Club",
    "Letters from the Coast", "Improv", "Paper Birds", "Late Jazz", "Seed Swap", "Stories in the Dark", "Choir",
    "River Walk", "Silent Disco", "Maps and Myths",
]  # fmt: skip
PLACES = ["Main Hall", "Cellar", "Old Gym", "Town Library", "Foyer", "North Studio"]
BLURBS = [
    "All are welcome, and there is no need to book ahead.",
    "Please come early, since we close the doors on time.",
]


@dataclass(frozen=True)
class RowKind:
    # Around the rows of a group, around one row, and around each of its texts, in their order.
    group: str
    row: str
    texts: dict[str, str]
    # A heading among the rows.
    heading: str = "<h2>{}</h2>"
    # What stands in the place of a text that a row lacks.
    blank: str = ""
    # Only then can a row do without some of its texts.
    has_telling_markup: bool = True


def _kind(group: str, row: str, order: str, *markups: str, **options) -> RowKind:
    return RowKind(group, row, dict(zip(order.split(), markups, strict=True)), **options)


_LINK = '<a href="/shows/{number}">{}</a>'
_TABLE_HEADING = '<tr><th colspan="4">{}</th></tr>'
_PAIR = "<tr><td>%s</td><td>{}</td></tr>"
ROW_KINDS = {
    "cards": _kind("<div>{}</div>", '<div class="event {stripe}">{}</div>', "date time title place blurb",
        '<p class="d">{}</p>', '<p class="t">{}</p>', "<h3>{}</h3>", '<p class="p">{}</p>', '<p class="b">{}</p>'),
    "plain cards": _kind("<div>{}</div>", "<div>{}</div>", "title date time place",
        "<h3>{}</h3>", "<div><b>{}</b></div>", "<time>{}</time>", "<address>{}</address>"),
    "deep cards": _kind('<div class="row">{}</div>', '<div><article class="card {stripe}">{}</article></div>',
        "title date time place blurb", f"<header><h3>{_LINK}</h3></header>", '<div class="on"><span>{}</span></div>',
        '<div class="at"><span>{}</span></div>', '<div class="in"><span>{}</span></div>', "<p>{}</p>"),
    "items": _kind("<ul>{}</ul>", '<li class="{stripe}">{}</li>', "date time title place",
        "<b>{}</b> ", "<span>{}</span> ", _LINK, " <i>{}</i>", heading='<li class="head"><h2>{}</h2></li>'),
    "links": _kind("<div>{}</div>", '<a class="show" href="/shows/{number}">{}</a>', "date title place time",
        '<div class="on">{}</div>', "<h3>{}</h3>", '<div class="in">{}</div>', '<div class="at">{}</div>'),
    "table": _kind("<table>{}</table>", '<tr class="{stripe}">{}</tr>', "date time title place",
        "<td>{}</td>", "<td>{}</td>", f"<td>{_LINK}</td>", "<td>{}</td>", heading=_TABLE_HEADING, blank="<td></td>"),
    "siblings": _kind("<div>{}</div>", "{}", "title date time place blurb",
        "<h3>{}</h3>", '<p class="on">{}</p>', '<p class="at">{}</p>', '<p class="in">{}</p>', "<p>{}</p>"),
    "terms": _kind("<dl>{}</dl>", "{}", "title date time place",
        f"<dt>{_LINK}</dt>", '<dd class="on">{}</dd>', '<dd class="at">{}</dd>', '<dd class="in">{}</dd>'),
    "paragraphs": _kind("<div>{}</div>", "<p>{}</p>", "title date time place",
        "<strong>{}</strong>", "<br><u>{}</u>", "<br><span>{}</span>", "<br><em>{}</em>"),
    "plain paragraphs": _kind("<div>{}</div>", "{}", "title date time place",
        "<p><b>{}</b></p>", "<p>{}</p>", "<p>{}</p>", "<p>{}</p>", has_telling_markup=False),
    "lines": _kind("<div>{}</div>", "{}<br>", "date time title place",
        "{}, ", "{} ", "<b>{}</b>", " ({})", has_telling_markup=False),
    "labelled lines of a table": _kind("<table>{}</table>", "{}", "title date time place",
        f'<tr><td colspan="2">{_LINK}</td></tr>', _PAIR % "Day", _PAIR % "Begins", _PAIR % "Where",
        heading=_TABLE_HEADING),
}  # fmt: skip
# What stands around a day's group of rows. With "{day}", the rows do not repeat their date.
GROUPINGS = {
    "none": "",
    "headings among the rows": "",
    "lists": "{rows}",
    "boxes": '<div class="day">{rows}</div>',
    "headed lists": "<h2>{day}</h2>{rows}",
    "sections": '<section class="{stripe}"><h2>{day}</h2>{rows}</section>',
    "deep sections": '<div class="day"><div class="side"><b>{day}</b></div><div class="shows">{rows}</div></div>',
}


@dataclass(frozen=True)
class GeneratedPage:
    document: Document
    records: list[dict[str, str]]
    # The right marks of each record.
    marks: list[tuple[Mark, ...]]

    def expected(self, marked: list[int]) -> list[dict[str, str]]:
        """Give the records with the fields that these marked ones have."""
        fields = {name for number in marked for name in self.records[number]}
        return [{name: text for name, text in record.items() if name in fields} for record in self.records]


def generate(kind_name: str, grouping: str, seed: int, most_a_day: int = 4) -> GeneratedPage:
    chance = random.Random(f"{kind_name} {grouping} {seed}")
    kind = ROW_KINDS[kind_name]
    days = _make_days(chance, kind, most_a_day)
    stripes = chance.choice([[""], ["odd", "even"], ["", "alt"]])
    around = GROUPINGS[grouping]
    has_headings = "{day}" in around or grouping == "headings among the rows"
    numbers = count()

    def write_row(record: dict[str, str]) -> str:
        number = next(numbers)
        texts = dict(record)
        if chance.random() < 0.5:
            texts["blurb"] = chance.choice(BLURBS)
        pieces = []
        for name, markup in kind.texts.items():
            if name not in texts:
                pieces.append(kind.blank)
            elif name != "date" or not has_headings:
                pieces.append(markup.format(texts[name], number=number))
        return kind.row.format("".join(pieces), number=number, stripe=stripes[number % len(stripes)])

    groups = []
    for number, records in enumerate(days):
        rows = "".join(map(write_row, records))
        day = records[0]["date"]
        if around:
            groups.append(around.format(day=day, rows=kind.group.format(rows), stripe=stripes[number % len(stripes)]))
        elif has_headings:
            groups.append(kind.heading.format(day) + rows)
        else:
            groups.append(rows)
    body = "".join(groups) if around else kind.group.format("".join(groups))
    document = read(f"<main><h1>Programme</h1>{body}</main>")
    records = [record for of_day in days for record in of_day]
    return GeneratedPage(document, records, _find_marks(document.page.text, records, kind, has_headings))


def _find_marks(text: str, records: list[dict[str, str]], kind: RowKind, has_headings: bool) -> list[tuple[Mark, ...]]:
    marks_of_records = []
    position = 0
    for record in records:
        marks = []
        for name in filter(record.__contains__, kind.texts):
            if name == "date" and has_headings:
                start = text.index(record[name])
            else:
                start = text.index(record[name], position)
                position = start + len(record[name])
            marks.append(Mark(name, PAGE, start, start + len(record[name])))
        marks_of_records.append(tuple(marks))
    return marks_of_records


def _make_days(chance: random.Random, kind: RowKind, most_a_day: int) -> list[list[dict[str, str]]]:
    titles = chance.sample(TITLES, len(TITLES))
    sizes = chance.choice([[1, 1, 1, 2], [1, 2, 2], [2], [1, 2, 3, 4]])
    optional = chance.choice([[], ["time"], ["place"], ["time", "place"]]) if kind.has_telling_markup else []
    days = []
    for day in range(chance.randint(3, 6)):
        records = []
        for _ in range(min(most_a_day, chance.choice(sizes))):
            title = titles.pop()
            record = {
                "date": f"{11 + 3 * day} May 2027",
                "title": title,
                "time": f"{chance.randint(10, 21)}:{10 + len(titles)}",
            }
            record["place"] = chance.choice(PLACES)
            # A row that lacks more waits for a person, unless one like it is marked.
            absent = chance.choice(["", *optional])
            records.append({name: text for name, text in record.items() if name != absent})
        days.append(records)
    return days
