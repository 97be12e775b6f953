"""Lists whose items a page's markup sets apart."""

from datetime import UTC, date, datetime

import pytest

import crawlers

NOW = datetime(2027, 4, 20, tzinfo=UTC)
NAMES = ["Blue Hour", "Static Bloom", "Quiz Night", "Paper Kites", "Low Tide", "Night Owls"]
HALLS = ["Attic", "Cellar", "Garden", "Main hall", "Attic", "Foyer"]
GENRES = [
    ["Jazz", "Soul", "Funk"],
    ["Rock"],
    [],
    ["Pop", "Hip-Hop", "80s", "World Music"],
    ["Folk", "Jazz"],
    ["Dub", "Ska"],
]
DAYS = [[3, 4, 10], [12], [], [5, 6, 7, 8, 13, 14, 15, 16, 17, 18, 19], [20, 21], [25, 28]]


def read_page(body: str) -> crawlers.Document:
    page = (
        f'<html lang="en"><nav><a href="/">Home</a></nav><main>{body}</main><footer><p>Contact us</p></footer></html>'
    )
    return crawlers.read(page.encode(), url="https://example.org/", fetched_at=NOW)


def records_of(document, examples, many, types=None):
    extractor = crawlers.learn(document, [{"marks": marks} for marks in examples], types, many=many)
    result = crawlers.Extractor.from_json(extractor.to_json()).extract(document)
    assert [(held.reason, result.rows[held.row].parts) for held in result.held] == []
    return [record.values for record in result.records]


def genre_page(row: str, around: str, item: str, separator: str, outer: str = "{}") -> crawlers.Document:
    rows = []
    for number, (name, hall, genres) in enumerate(zip(NAMES, HALLS, GENRES, strict=False)):
        items = separator.join(item.format(genre, slug=genre.lower().replace(" ", "-")) for genre in genres)
        rows.append(row.format(name=name, hall=hall, number=number, list=around.format(items) if genres else ""))
    return read_page(outer.format("".join(rows)))


CARD = '<div class="card"><h3><a href="/e/{number}">{name}</a></h3><span class="hall">{hall}</span>{list}</div>'
LAYOUTS = {
    "list": (CARD, "<ul>{}</ul>", "<li>{}</li>", ""),
    "tags without space": (CARD, '<div class="tags">{}</div>', '<span class="tag">{}</span>', ""),
    "tags with their own class": (CARD, "<div>{}</div>", '<a class="tag tag-{slug}" href="/t/{slug}">{}</a>', " "),
    "tags beside the fields": (CARD, "{}", '<a class="tag" href="/t/{slug}">{}</a>', " "),
    "links in a sentence": (CARD, "<p>Genres: {}</p>", '<a href="/t/{slug}">{}</a>', ", "),
    "lines": (CARD, '<p class="genres">{}</p>', "{}", "<br>"),
    "one text": (CARD, '<p class="genres">{}</p>', "{}", ", "),
    "one labelled text among others": (
        CARD.replace("{list}", "{list}<p>Host: Ann, Ben</p>"),
        "<p>Genres: {}</p>",
        "{}",
        ", ",
    ),
    "a second list after": (
        CARD.replace("{list}", '{list}<p>With: <a href="/a{number}">Ann {hall}</a>, <a href="/b">Ben</a></p>'),
        "<p>Genres: {}</p>",
        '<a href="/t/{slug}">{}</a>',
        ", ",
    ),
    "a second list with another class": (
        CARD.replace("{list}", '<ul class="meta-cast"><li>Ann {hall}</li><li>Ben</li></ul>{list}'),
        '<ul class="meta-genres">{}</ul>',
        "<li>{}</li>",
        "",
    ),
    "definitions": (
        "<article><h2>{name}</h2><p>{hall}</p><dl>{list}<dt>Host</dt><dd>Ann {number}</dd></dl></article>",
        "<dt>Genres</dt>{}",
        "<dd>{}</dd>",
        "",
    ),
    "before the title": (
        "<li>{list}<h3>{name}</h3><p>{hall}</p></li>",
        "<ul>{}</ul>",
        "<li><a>{}</a></li>",
        "",
        "<ul>{}</ul>",
    ),
    "a table's column": (
        "<tr><td>{name}</td><td>{hall}</td><td>{list}</td></tr>",
        "{}",
        "<span>{}</span>",
        " ",
        "<table>{}</table>",
    ),
    "no element around a row": ('<h3>{name}</h3><p class="hall">{hall}</p>{list}', "{}", '<p class="genre">{}</p>', ""),
    "a list after a heading": ("<h3>{name}</h3><p>{hall}</p>{list}", "<ul>{}</ul>", "<li>{}</li>", ""),
    "in the cell of another field": ("<div><h3>{name}</h3><p>{hall}{list}</p></div>", " | {}", "{}", ", "),
}


@pytest.mark.parametrize("marked", [(0, 1), (0, 2), (0, 3), (1, 1), (4, 2)], ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_gives_its_own_items(layout, marked):
    row, count = marked
    marks = {"title": NAMES[row], "hall": HALLS[row], "genres": GENRES[row][:count]}
    records = records_of(genre_page(*LAYOUTS[layout]), [marks], ["genres"])
    assert [(record["title"], record.get("genres", [])) for record in records] == list(zip(NAMES, GENRES, strict=False))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_several_marked_rows_of_which_one_has_no_items(layout):
    examples = [{"title": NAMES[row], "hall": HALLS[row], "genres": GENRES[row]} for row in (2, 1, 3)]
    records = records_of(genre_page(*LAYOUTS[layout]), examples, ["genres"])
    assert [record.get("genres", []) for record in records] == GENRES


@pytest.mark.parametrize("marked", [["Jazz"], ["Jazz", "Soul"]])
@pytest.mark.parametrize("layout", ["list", "tags without space", "one text"])
def test_a_list_as_the_only_field(layout, marked):
    document = genre_page(*LAYOUTS[layout])
    records = crawlers.learn(document, [{"marks": {"genres": marked}}], many=["genres"]).extract(document).records
    assert [record.values["genres"] for record in records] == [genres for genres in GENRES if genres]


def production_page(row: str, around: str, entry: str, separator: str = "", outer: str = "{}") -> crawlers.Document:
    rows = []
    for name, days in zip(NAMES, DAYS, strict=False):
        entries = [
            entry.format(day=f"{day} May", time=time_on(day), stripe=("odd", "even")[number % 2], hall=HALLS[day % 6])
            for number, day in enumerate(days)
        ]
        rows.append(row.format(name=name, list=around.format(separator.join(entries)) if days else ""))
    return read_page(outer.format("".join(rows)))


def time_on(day: int) -> str:
    return f"{14 + day % 7}:30"


SHOW = '<section class="show"><h2>{name}</h2><p>A play in two acts, about {name}.</p>{list}</section>'
PRODUCTIONS = {
    "table": (
        SHOW,
        "<table>{}</table>",
        '<tr class="{stripe}"><td>{day}</td><td>{time}</td><td><a href="/t">Tickets</a></td></tr>',
    ),
    "table with a head": (
        SHOW,
        "<table><tr><td>Date</td><td>Time</td></tr>{}</table>",
        "<tr><td>{day}</td><td>{time}</td></tr>",
    ),
    "blocks": (
        SHOW,
        "<div>{}</div>",
        '<div class="date {stripe}"><span>{day}</span> <span>{time}</span> <span>{hall}</span></div>',
    ),
    "labelled blocks": (SHOW, "{}", '<div class="when"><p>Date: {day}</p><p>Time: {time}</p></div>'),
    "one text in each entry": (SHOW, "<ul>{}</ul>", "<li>{day}, {time} – {hall}</li>"),
    "two lines in each entry": (SHOW, "<ul>{}</ul>", "<li>{day}<br>{time}</li>"),
    "lines": (SHOW, "<p>{}</p>", "{day} at {time}", "<br>"),
    "no element around a row": ("<h2>{name}</h2>{list}", "{}", "<p>{day} at {time}</p>"),
    "lines after a bold title": ("<b>{name}</b><br>{list}<br>", "{}<br>", "{day}, {time}", "<br>", "<div>{}</div>"),
    "table rows under a title row": (
        '<tr class="title"><th colspan="2">{name}</th></tr>{list}',
        "{}",
        "<tr><td>{day}</td><td>{time}</td></tr>",
        "",
        "<table>{}</table>",
    ),
}
DATES = [[date(2027, 5, day).isoformat() for day in days] for days in DAYS]


@pytest.mark.parametrize("marked", [(0, 1), (0, 2), (1, 1)], ids=str)
@pytest.mark.parametrize("layout", PRODUCTIONS)
def test_a_production_with_its_dates_is_one_record(layout, marked):
    row, count = marked
    marks = {"title": NAMES[row], "dates": [f"{day} May" for day in DAYS[row][:count]]}
    records = records_of(production_page(*PRODUCTIONS[layout]), [marks], ["dates"], {"dates": "date"})
    assert [(record["title"], record.get("dates", [])) for record in records] == list(zip(NAMES, DATES, strict=False))


@pytest.mark.parametrize(("dates", "times"), [(1, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("layout", PRODUCTIONS)
def test_two_lists_side_by_side(layout, dates, times):
    marks = {"title": NAMES[0], "dates": ["3 May", "4 May"][:dates], "times": [time_on(3), time_on(4)][:times]}
    types = {"dates": "date", "times": "time"}
    records = records_of(production_page(*PRODUCTIONS[layout]), [marks], ["dates", "times"], types)
    assert [record.get("dates", []) for record in records] == DATES
    assert [record.get("times", []) for record in records] == [list(map(time_on, days)) for days in DAYS]


def test_a_title_that_spans_the_rows_of_its_dates():
    rows = []
    for name, days in zip(NAMES, DAYS, strict=False):
        titles = [f'<td rowspan="{len(days)}">{name}</td>', *[""] * len(days)]
        rows += [f"<tr>{title}<td>{day} May</td></tr>" for title, day in zip(titles, days, strict=False)]
    document = read_page(f"<table>{''.join(rows)}</table>")
    records = records_of(document, [{"title": NAMES[0], "dates": ["3 May", "4 May"]}], ["dates"], {"dates": "date"})
    assert [record["dates"] for record in records] == [dates for dates in DATES if dates]


def cards(lists: list[str]) -> crawlers.Document:
    return read_page(
        "".join(f'<div class="card"><h3>{name}</h3>{items}</div>' for name, items in zip(NAMES, lists, strict=False))
    )


def second_row(first: str, second: str, marked: list[str], type: str = "text"):
    """Give the items of a row that comes after learning, or the reason for which it is held."""
    example = {"marks": {"title": NAMES[0], "items": marked}}
    extractor = crawlers.learn(
        cards([first, first.replace(marked[0], marked[-1], 1)]), [example], {"items": type}, many=["items"]
    )
    result = extractor.extract(cards([first, second]))
    if result.held:
        return result.held[0].reason
    return result.records[1].values.get("items")


TAGS = "<ul><li>Jazz</li><li>Soul</li></ul>"
LINKS = '<p>With: <a href="/a">Ann</a>, <a href="/b">Ben</a></p>'


@pytest.mark.parametrize(
    ("first", "second", "marked", "expected"),
    [
        (TAGS, "<ul><li>Earth, Wind and Fire</li></ul>", ["Jazz", "Soul"], ["Earth, Wind and Fire"]),
        (
            TAGS,
            '<ul><li class="new">Pop</li><li><a href="/s">Ska</a></li><li>+3</li></ul>',
            ["Jazz", "Soul"],
            ["Pop", "Ska"],
        ),
        (
            TAGS,
            "<ul><li>Pop</li><li hidden>Ska</li><li><s>Dub</s></li><li>Rap</li></ul>",
            ["Jazz", "Soul"],
            ["Pop", "Rap"],
        ),
        (
            LINKS,
            '<p>With: Cy, <a href="/d">Di</a>, Ed Oak and <a href="/f">Flo</a></p>',
            ["Ann", "Ben"],
            ["Cy", "Di", "Ed Oak", "Flo"],
        ),
        (LINKS, "<p>With: Cy, Di</p>", ["Ann", "Ben"], ["Cy", "Di"]),
        (LINKS, "<p>With: Cy</p>", ["Ann"], ["Cy"]),
        (
            "<p><i>Jazz, </i><i>Soul, </i><i>Funk</i></p>",
            "<p><i>Ska, </i><i>Dub</i></p>",
            ["Jazz", "Soul"],
            ["Ska", "Dub"],
        ),
        (LINKS, '<p>Host: <a href="/d">Di</a></p>', ["Ann", "Ben"], None),
        (f"<b>Genres:</b>{TAGS}", "<b>Genre:</b><ul><li>Pop</li></ul>", ["Jazz", "Soul"], ["Pop"]),
    ],
)
def test_rows_unlike_the_marked_one(first, second, marked, expected):
    assert second_row(first, second, marked) == expected


MAY = "<h4>May</h4><ul><li>3 May</li><li>4 May</li></ul>"


def test_dates_in_several_groups():
    second = "<h4>June</h4><ul><li>30 June</li></ul><h4>July</h4><ul><li>1 July</li><li>2, 3 July</li></ul>"
    assert second_row(MAY, second, ["3 May", "4 May"], "date") == [
        "2027-06-30",
        "2027-07-01",
        "2027-07-02",
        "2027-07-03",
    ]


def test_an_item_that_is_no_date_holds_the_row():
    assert "TBA" in second_row(MAY, "<ul><li>5 May</li><li>TBA</li></ul>", ["3 May", "4 May"], "date")


def test_a_link_that_every_row_has_after_its_items_is_none():
    links = ["".join(f'<a href="/{genre}">{genre}</a> ' for genre in genres) for genres in GENRES]
    document = cards([f'<p>{tags}<a href="/more">Details</a></p>' for tags in links])
    records = records_of(document, [{"title": NAMES[0], "genres": ["Jazz", "Soul"]}], ["genres"])
    assert [record.get("genres", []) for record in records] == GENRES


def test_a_list_that_may_be_another_one_holds_the_row():
    both = f"{TAGS}<ul><li>Anna</li><li>Bert</li></ul>"
    assert second_row(both, "<ul><li>Pop</li></ul><ul><li>Carl</li></ul>", ["Jazz", "Soul"]) == ["Pop"]
    assert "which of its texts are items" in second_row(both, "<ul><li>Carl</li></ul>", ["Jazz", "Soul"])


def test_a_dismissed_row_stays_out_whatever_its_items():
    document = genre_page(*LAYOUTS["list"])
    examples = [{"marks": {"title": NAMES[0], "genres": ["Jazz", "Soul"]}}, {"marks": {}, "text": NAMES[3]}]
    result = crawlers.learn(document, examples, many=["genres"]).extract(document)
    assert [record.text["title"] for record in result.records] == [*NAMES[:3], *NAMES[4:]]
    assert not result.held


def test_items_within_quotes_and_brackets():
    first = '<p>" Ann " (Punk)</p><p>" Ben " (Folk)</p>'
    assert second_row(first, '<p>" Cy " (Ska)</p>', ["Ann", "Ben"]) == ["Cy"]


def test_items_under_two_of_several_labels():
    facts = "<ul><li><b>Hall:</b> {}</li><li><b>Age:</b> {}</li><li><b>Kind:</b> {}</li></ul>"
    first = facts.format("Attic", "Teens", "Film")
    assert second_row(first, facts.format("Foyer", "Adults", "Talk"), ["Teens", "Film"]) == ["Adults", "Talk"]


def test_details_before_the_items_in_the_same_list():
    facts = "<ul><li>Week {}</li><li>{}</li><li>{}</li></ul>"
    first = facts.format(12, "Teens", "Film")
    assert second_row(first, facts.format(13, "Adults", "Talk"), ["Teens", "Film"]) == ["Adults", "Talk"]


FLOOR = '<p class="floor"><span><i class="name">{}</i>,</span> <span><i class="name">{}</i></span></p>'


def test_an_entry_whose_item_lacks_the_marked_class():
    second = FLOOR.format("Cy", "Di").replace(' class="name"', "", 1)
    assert second_row(FLOOR.format("Ann", "Ben"), second, ["Ann", "Ben"]) == ["Cy", "Di"]


def test_a_second_group_of_items_holds_the_row_until_one_is_marked():
    first = FLOOR.format("Ann", "Ben")
    second = FLOOR.format("Cy", "Di") + FLOOR.format("Edmund Oak", "Flo")
    assert "which of its texts are items" in second_row(first, second, ["Ann", "Ben"])
    assert second_row(second, first + second, ["Cy", "Flo"]) == ["Ann", "Ben", "Cy", "Di", "Edmund Oak", "Flo"]


def test_items_in_another_wrapper():
    tags = '<ul class="tags"><li>{}</li><li>{}</li></ul>'
    second = f"<section><div>{tags.format('Pop', 'Ska')}</div></section>"
    assert second_row(f"<div>{tags.format('Jazz', 'Soul')}</div>", second, ["Jazz", "Soul"]) == ["Pop", "Ska"]


def test_an_item_that_every_row_has_is_still_one():
    times = [["19:30", "15:00"], ["19:30"], ["19:30", "11:00"], ["19:30", "21:00"]]
    document = cards([f"<ul><li>{'<li>'.join(own)}</ul>" for own in times])
    records = records_of(document, [{"title": NAMES[0], "times": ["15:00"]}], ["times"], {"times": "time"})
    assert [record["times"] for record in records] == times


GROUPS = {
    "lists": ("<h4>{}</h4><ul>{}</ul>", "<li>{}</li>", ""),
    "boxes": ("<div class=group><h4>{}</h4><p>{}</p></div>", "<span class=act>{}</span>", ", "),
    "paragraphs": ("<h4>{}</h4>{}", "<p class=act>{}</p>", ""),
    "texts": ("<h4>{}</h4><p>{}</p>", "{}", ", "),
}
ACTS = [
    {"Hall": ["Ann Oak", "Ben Ash"]},
    {"Hall": ["Cy Elm"], "Bar": ["Di Fir", "Ed Yew"]},
    {"Bar": ["Flo Bay"]},
    {"Hall": ["Gus Ivy", "Hal Box"]},
]


def under_headings(layout, rows, examples, type="text"):
    """Give each row's items, or None if it is held."""
    group, item, separator = GROUPS[layout]
    lists = [[group.format(name, separator.join(map(item.format, own))) for name, own in row.items()] for row in rows]
    document = cards(["".join(groups) for groups in lists])
    marked = [{"marks": {"title": NAMES[row], "items": items}} for row, items in examples.items()]
    result = crawlers.learn(document, marked, {"items": type}, many=["items"]).extract(document)
    read = {record.row: record.text.get("items", "").splitlines() for record in result.records}
    return [read.get(number) for number in range(len(rows))]


def all_items(rows):
    return [[item for items in row.values() for item in items] for row in rows]


@pytest.mark.parametrize("layout", GROUPS)
def test_items_under_another_heading_wait_until_a_marked_row_tells_what_they_are(layout):
    first = {0: ACTS[0]["Hall"]}
    everything = all_items(ACTS)
    assert under_headings(layout, ACTS, first) == [everything[0], None, None, everything[3]]
    assert under_headings(layout, ACTS, first | {1: everything[1]}) == everything
    assert under_headings(layout, ACTS, first | {1: ["Cy Elm"]}) == [row.get("Hall", []) for row in ACTS]


@pytest.mark.parametrize("layout", GROUPS)
def test_headings_that_come_in_any_order_name_groups(layout):
    rows = [*ACTS, {"Bar": ["Ida Fig"], "Hall": ["Jo Gum"]}]
    assert under_headings(layout, rows, {0: ACTS[0]["Hall"]}) == all_items(rows)


@pytest.mark.parametrize("layout", GROUPS)
def test_the_dates_of_a_tour_stand_under_any_town(layout):
    rows = [{"Leeds": ["3 May", "4 May"]}, {"Leeds": ["5 May"], "York": ["6 May", "7 May"]}, {"Hull": ["8 May"]}]
    assert under_headings(layout, rows, {0: ["3 May", "4 May"]}, "date") == all_items(rows)


@pytest.mark.parametrize("marked", [["Soul"], ["Jazz", "Soul"]])
@pytest.mark.parametrize(
    "play",
    [
        "<article><h2>{name}</h2><div class=tags>{tags}</div><ul>{dates}</ul></article>",
        "<article><div class=tags>{tags}</div><h2>{name}</h2><ul>{dates}</ul></article>",
        "<article><header><h2>{name}</h2>{tags}</header><ul>{dates}</ul></article>",
        "<article><h2>{name}</h2><ul>{dates}</ul><p>{tags}</p></article>",
        "<h2>{name}</h2><p>{tags}</p><ul>{dates}</ul>",
    ],
)
def test_the_rows_under_a_heading_share_its_list(play, marked):
    plays = list(zip(NAMES, GENRES, [[3, 4, 10], [12], [5, 6], [7, 8, 13], [20, 21], [25]], strict=True))
    body = ""
    for name, genres, days in plays:
        tags = " ".join(f"<span class=tag>{genre}</span>" for genre in genres)
        dates = "".join(f"<li><b>{day} May</b> <i>{time_on(day)}</i></li>" for day in days)
        body += play.format(name=name, tags=tags, dates=dates)
    marks = {"title": NAMES[0], "genres": marked, "date": "4 May", "time": time_on(4)}
    records = records_of(read_page(body), [marks], ["genres"], {"date": "date", "time": "time"})
    expected = [(name, genres, time_on(day)) for name, genres, days in plays for day in days]
    assert [(record["title"], record.get("genres", []), record["time"]) for record in records] == expected


@pytest.mark.parametrize(("line", "cell"), [("ul", "li"), ("div", "span")])
def test_tags_above_dates_are_no_grid(line, cell):
    def play(days):
        tags = "".join(f"<span>{genre}</span> " for genre in GENRES[0])
        dates = "".join(f"<{cell}>{day} May</{cell}> " for day in days)
        return f"<p>Main hall</p><div>{tags}</div><{line}>{dates}</{line}>"

    document = cards([play([3, 4, 10]), play([5, 6, 7]), play([20, 21, 22])])
    result = crawlers.learn(document, [{"marks": {"genre": "Soul", "date": "4 May"}}]).extract(document)
    assert "4 May" in [record.text["date"] for record in result.records]


@pytest.mark.parametrize("entry", ["{} ", "<li>{}</li>"])
@pytest.mark.parametrize("full", ["<span class=full>17:00</span>", "<em>17:00</em>"])
def test_a_time_that_has_lost_its_link_is_still_an_item(entry, full):
    def times(*items):
        return f"<ul>{''.join(map(entry.format, items))}</ul>"

    early, late = (f"<a class=book href=/t>{time}</a>" for time in ("14:00", "20:00"))
    first = times(early, late)
    assert second_row(first, times(early, full, late), ["14:00", "20:00"], "time") == ["14:00", "17:00", "20:00"]
    assert second_row(first, times(full), ["14:00", "20:00"], "time") == ["17:00"]


def test_a_time_without_a_link_that_every_row_has_is_no_item():
    document = cards([f"<p><i>1{hour}:00</i> <a href=/t>20:0{hour}</a> <a href=/t>22:00</a></p>" for hour in range(4)])
    records = records_of(document, [{"title": NAMES[0], "times": ["20:00", "22:00"]}], ["times"], {"times": "time"})
    assert records[1]["times"] == ["20:01", "22:00"]
