# ruff: noqa: E501
"""Common layouts of lists, read from the fewest marks."""

import pytest

import crawlers
from crawlers.pages.likeliest import likeliest_list
from crawlers.pages.next_link import NextLink, propose
from tests.support.marked_pages import URL, read, records_of

# How many records are marked, and the page.
PAGES = {
    "cards with state classes": (1, """<div class=list>
        <div class="card first"><h3>{1:title|Judo}</h3><span class=at>{1:time|9:30}</span></div>
        <div class="card sold-out"><h3>{2:title|Chess club} <span class=badge>Full</span></h3><span class=at>{2:time|11:00}</span></div>
        <div class=advert><img src=a.png><p>Buy things</p></div>
        <div class=card><h3><a href=x>{3:title|Pottery}</a></h3><span class=at>{3:time|14:15}</span></div></div>"""),
    "a table with a header row and rowspan": (1, """<table><tr><th>Day<th>What<th>Where
        <tr><td rowspan=2>{12:day|Monday}<td>{1:title|Judo}<td>{1:place|Gym}<tr><td>{2:title|Chess}<td rowspan=2>{23:place|Library}
        <tr><td>{3:day|Friday}<td>{3:title|Stories}</table>"""),
    "records spread over siblings": (1, """<h3>{1:title|Judo}</h3><p class=at>{1:place|Gym}</p><p>Bring a towel.</p>
        <h3>{2:title|Chess}</h3><p class=at>{2:place|Library}</p><h3>{3:title|Walk}</h3><p>Anywhere.</p><p class=at>{3:place|Park}</p>"""),
    "siblings that only their text tells apart": (1, """<p>{1:date|03.05.2027}<p>{1:title|Judo for all ages}
        <p>{2:date|11.05.2027}<p>{2:title|Chess in the library}<p>{3:date|19.06.2027}<p>{3:title|A walk by the river}"""),
    "a definition list": (1, "<dl><dt>{1:date|3 May}<dd>{1:title|Judo}<dt>{23:date|9 May}<dd>{2:title|Chess}<dd>{3:title|Walk}</dl>"),
    "lines split by br": (1, """<p><b>Spring term</b><br>{1:date|Mo 03.05.} - {1:title|Judo}<br>{2:date|Tu 04.05.} - {2:title|Chess club}<br>
        {3:date|Fr 14.05.} - {3:title|Walk}<br><br>Ask at the desk.</p>"""),
    "lists under two levels of heading": (1, """<h2>{123:month|May}</h2><h3>{12:day|Monday}</h3><ul><li>{1:title|Judo}<li>{2:title|Chess}</ul>
        <h3>{3:day|Friday}</h3><ul><li>{3:title|Walk}</ul><h2>{4:month|June}</h2><h3>{4:day|Sunday}</h3><ul><li>{4:title|Picnic}</ul>"""),
    "a value printed once for a run of rows": (2, """<ul><li><b>{12:course|Soup}</b> <i>{1:dish|Leek}</i><li><b></b> <i>{2:dish|Tomato}</i>
        <li><b>{34:course|Main}</b> <i>{3:dish|Risotto}</i><li><b></b> <i>{4:dish|Pie}</i></ul>"""),
    "an optional field among labelled look-alikes": (1, """
        <article><h2>{1:title|Judo}</h2><p><b>Where:</b> {1:place|Gym}</p><p><b>Who:</b> {1:who|Adults}</p></article>
        <article><h2>{2:title|Webinar}</h2><p><b>Who:</b> {2:who|Parents}</p></article>
        <article><h2>{3:title|Walk}</h2><p><b>Who:</b> {3:who|Everyone}</p><p><b>Where:</b> {3:place|Park}</p></article>"""),
    "one field over several elements": (1, """<ul><li><h4>{1:title|Judo}</h4><div class=at>{1:place|<span>Old Gym</span><br><span>High Street</span>}</div>
        <li><h4>{2:title|Chess}</h4><div class=at>{2:place|<span>Library</span>}</div></ul>"""),
    "a look-alike list in a sidebar": (1, """<div class=content><ul><li><b>{1:title|Judo}</b> <i>{1:place|Gym}</i><li><b>{2:title|Chess}</b> <i>{2:place|Library}</i></ul></div>
        <div class=sidebar><ul><li><b>Most read</b> <i>Today</i><li><b>Old news</b> <i>Archive</i></ul></div>"""),
    "a grid of cards in rows of two": (1, """<div class=row><div class=col><a href=1>{1:title|Judo}</a></div><div class=col><a href=2>{2:title|Chess}</a></div></div>
        <div class=row><div class=col><a href=3>{3:title|Walk}</a></div><div class=col><a href=4>{4:title|Picnic}</a></div></div>"""),
    "broken markup": (1, "<table><tr><td><b>{1:title|Judo}<td>{1:place|Gym}</b><tr><td><b>{2:title|Chess}</td></div><td>{2:place|Library}"),
}  # fmt: skip


@pytest.mark.parametrize(("marked", "html"), PAGES.values(), ids=PAGES)
def test_every_record_is_read_right_by_the_stored_extractor(marked, html):
    document, expected = read(html), records_of(html)
    stored = crawlers.learn(document, [{"marks": marks} for marks in expected[:marked]]).to_json()
    result = crawlers.Extractor.from_json(stored).extract(document)
    assert ([record.text for record in result.records], result.held) == (expected, [])


def test_a_field_that_may_have_shifted_is_held():
    row = "<div class=job><h2>{}</h2><p>{}</p>{}</div>"
    html = (
        row.format("Baker", "Mill Foods", "<p>Old Town</p>")
        + row.format("Cook", "The Anchor", "<p>Port Lane</p>")
        + row.format("Clerk", "New Town", "")
    )
    document = read(html)
    result = crawlers.learn(
        document, [{"marks": {"title": "Baker", "firm": "Mill Foods", "place": "Old Town"}}]
    ).extract(document)
    assert ([record.text["title"] for record in result.records], [held.row for held in result.held]) == (
        ["Baker", "Cook"],
        [2],
    )


def test_dismissing_two_rows_of_a_twin_list_leaves_all_of_it_out():
    document = read("<h2>On now</h2><ul><li>Judo<li>Chess</ul><h2>Past</h2><ul><li>Fair<li>Quiz<li>Gala</ul>")
    examples = [{"marks": {"title": "Judo"}}, {"text": "Fair", "marks": {}}, {"text": "Quiz", "marks": {}}]
    assert [record.text["title"] for record in crawlers.learn(document, examples).extract(document).records] == [
        "Judo",
        "Chess",
    ]


def test_a_record_gets_its_own_link_and_image_rather_than_shared_ones():
    card = '<li><img src=/icon.png><a href=/tag/talks>Talks</a><img src=/blank.gif data-src="{0}.jpg"><h3>{0}</h3><a href="{0}">More</a>'
    document = read("<base href=/shows/><ul>" + "".join(map(card.format, ("Owls", "Bats", "Newts"))) + "</ul>")
    record = crawlers.learn(document, [{"marks": {"title": "Owls"}}]).extract(document).records[1]
    assert (record.link, record.image) == ("https://example.org/shows/Bats", "https://example.org/shows/Bats.jpg")


def test_the_likeliest_list_is_not_the_menu():
    page = read(
        "<div>" + "".join(f"<div class=show><h3>Show number {n}</h3><p>{n} May</p></div>" for n in range(3)) + "</div>"
    ).page
    assert [page.text_of(row).split("\n")[0] for row in likeliest_list(page)] == [f"Show number {n}" for n in range(3)]


@pytest.mark.parametrize(
    "links",
    [
        "<a href=?p=0>Previous</a> <a href=?p={next}>Next »</a>",
        '<a href=?p=9>Last</a> <a class="btn next" href=?p={next}><svg></svg></a>',
        "<div class=pager><a href=?p=1>1</a> <a href=?p=2>2</a> <a href=?p=3>3</a></div>",
        "<a rel=next href=?p={next}>Month {next}</a>",
    ],
)
def test_the_next_link_is_proposed_and_found_again_on_the_second_page(links):
    first, second = (read(links.format(next=number)).page for number in (2, 3))
    link = NextLink.like(first, propose(first, URL))
    assert (link.find(first, URL, 1)[1], link.find(second, f"{URL}?p=2", 2)[1]) == (f"{URL}?p=2", f"{URL}?p=3")


@pytest.mark.parametrize(
    "rival",
    [
        "<footer><ul>" + "<li><b>A partner of ours</b> since 1990" * 9 + "</ul></footer>",
        "<ul>" + "<li><a href=/c>A kind of event</a>" * 20 + "</ul>",
        "<div>" + "<p>We have been putting on shows in this hall for a long time, and hope to go on." * 6 + "</div>",
    ],
    ids=["footer", "menu", "prose"],
)
def test_the_likeliest_list_is_not_a_longer_one_beside_it(rival):
    shows = "".join(f"<div class=show><h3>Show number {n}</h3><p>{n} May</p></div>" for n in range(3))
    page = read(f"<main>{shows}</main>{rival}").page
    assert [row.classes for row in likeliest_list(page)] == [{"show"}] * 3


@pytest.mark.parametrize(
    ("card", "link"),
    [
        ("<li><h3>{0}</h3><a href=/tickets>Tickets</a>", None),
        ("<li><a href=/share/{0}>Share</a><h3><a href={0}>{0}</a></h3>", URL + "Bats"),
    ],
    ids=["one for all rows", "on the marked text"],
)
def test_a_link_is_a_records_own_if_it_is_on_its_text_and_not_if_all_share_it(card, link):
    document = read("<ul>" + "".join(map(card.format, ("Owls", "Bats", "Newts"))) + "</ul>")
    assert crawlers.learn(document, [{"marks": {"title": "Owls"}}]).extract(document).records[1].link == link
