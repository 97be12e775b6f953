# ruff: noqa: E501
"""A page for each of the special rules by which rows and cells are found. It is read wrongly without its rule."""

import pytest

import crawlers
from tests.support.marked_pages import read, records_of

CARDS = """<div class=agenda>
    <div class=show><h3>{1:title|Judo}</h3><p class=when>{1:date|3 May 2027}</p><p class=where>{1:place|Gym}</p></div>
    <div class=show><h3>{2:title|Chess}</h3><p class=when>{2:date|9 May 2027}</p><p class=where>{2:place|Library}</p></div>
    <div class=show><h3>{3:title|Walk}</h3><p class=when>{3:date|14 May 2027}</p><p class=where>{3:place|Park}</p></div>%s</div>"""
NAMES = """<div class=clubs><p class=club>{1:name|Old Town Judo Club}</p><p class=club>{2:name|The Chess Circle}</p>
    <p class=club>{3:name|Friends of the River}</p>%s</div>"""
RUNS = """<main><h3>{1:title|Judo}</h3><p class=when>{1:date|3 May 2027}</p><h3>{2:title|Chess}</h3><p class=when>{2:date|9 May 2027}</p>
    <h3>{3:title|Walk}</h3><p class=when>{3:date|14 May 2027}</p>%s</main>"""
PROSE = "All are welcome, and there is no need to book. Please come early, since the doors close when we begin. " * 3
ITEMS = "<ul class=events><li><b>{1:title|Judo}</b> <i>{1:place|Gym}</i><li><b>{2:title|Chess}</b> <i>{2:place|Library}</i></ul>"

# The records that are marked, how many rows are held, and the page.
PAGES = {
    # Cells
    "a badge in a field's place is held": ("1", 2, CARDS % """
        <div class=show><h3>Quiz</h3><p class=when>20 May 2027</p><p class="where off">Cancelled</p></div>
        <div class=show><h3>Gala</h3><p class=when>22 May 2027</p><p class="where off">Cancelled</p></div>"""),
    "a usual value in another style is no badge": ("1", 0, CARDS % """
        <div class=show><h3>{4:title|Quiz}</h3><p class=when>{4:date|20 May 2027}</p><p class="where near">{4:place|Gym}</p></div>
        <div class=show><h3>{5:title|Gala}</h3><p class=when>{5:date|22 May 2027}</p><p class="where near">{5:place|Gym}</p></div>"""),
    "a row with half the fields is held": ("12", 1, """<ul>
        <li><h3>{1:title|Judo}</h3><b>{1:place|Gym}</b> <i>{1:time|9:30}</i><li><h3>{2:title|Chess}</h3><b>{2:place|Library}</b>
        <li><h3>Support us</h3></ul>"""),
    "a field in other wrappers": ("1", 0, """
        <article><h3>{1:title|Judo}</h3><div class=meta><span class=venue>{1:place|Gym}</span></div></article>
        <article><h3>{2:title|Chess}</h3><footer><span class=venue>{2:place|Library}</span></footer></article>"""),
    "a field in a wrapper more": ("1", 0, """<ul><li><h3>{1:title|Judo}</h3><i>{1:place|Gym}</i>
        <li><h3>{2:title|Chess}</h3><a href=/map><i>{2:place|Library}</i></a></ul>"""),
    "a title without its usual link": ("1", 0, """<ul><li><h3><a href=1>{1:title|Judo}</a></h3><i>{1:place|Gym}</i>
        <li><h3>{2:title|Chess}</h3><i>{2:place|Library}</i></ul>"""),
    "a value that is wholly in a styled element": ("1", 0, CARDS % """
        <div class=show><h3><span class=new>{4:title|Quiz}</span></h3><p class=when>{4:date|20 May 2027}</p><p class=where>{4:place|Foyer}</p></div>"""),
    "one linked name becomes several": ("1", 0, """<ul><li><h3>{1:title|Judo}</h3><p><a href=a>{1:by|Ann Lee}</a></p><b>{1:time|9:30}</b>
        <li><h3>{2:title|Chess}</h3><p>{2:by|<a href=b>Bo Tan</a>, <a href=c>Cy Ode</a>}</p><b>{2:time|11:00}</b></ul>"""),
    "headings coloured by kind": ("1", 0, """<ul><li><h3 class=sport>{1:title|Judo}</h3><i>{1:place|Gym}</i>
        <li><h3 class=games>{2:title|Chess}</h3><i>{2:place|Library}</i></ul>"""),
    "classes with one stem": ("1", 0, """<ul><li><h3>{1:title|Judo}</h3><span class=kind-sport>{1:kind|Sport}</span>
        <li><h3>{2:title|Chess}</h3><span class=kind-games>{2:kind|Games}</span></ul>"""),
    "a sibling with a shared class is not the missing field": ("1", 0, """<ul>
        <li><h3>{1:title|Judo}</h3><p class=meta>{1:place|Gym}</p><p class="meta note">Bring towels</p><b>{1:time|9:30}</b>
        <li><h3>{2:title|Chess}</h3><p class="meta note">All welcome</p><b>{2:time|11:00}</b></ul>"""),
    "another label is not the missing field": ("1", 0, """
        <article><h2>{1:title|Judo}</h2><time>{1:time|9:30}</time><p><b>Where:</b> <i>{1:place|Gym}</i></p></article>
        <article><h2>{2:title|Webinar}</h2><time>{2:time|11:00}</time><p><b>Who:</b> <i>Parents</i></p></article>"""),
    "a word before one value is no label": ("1", 0, """
        <article><h2>{1:title|Judo}</h2><p>New</p><p>{1:date|3 May 2027}</p></article>
        <article><h2>{2:title|Chess}</h2><p>Full</p><p>{2:date|9 May 2027}</p></article>
        <article><h2>{3:title|Walk}</h2><p>Free</p><p>{3:date|14 May 2027}</p></article>"""),
    "a first field stays first without the text after it": ("1", 0, """
        <article><h2>{1:title|Judo}</h2><p>{1:place|Old Gym}</p><p>Bring towels</p><b>{1:time|9:30}</b></article>
        <article><h2>{2:title|Chess}</h2><p>{2:place|Town Library}</p><b>{2:time|11:00}</b></article>"""),
    "two fields in like places": ("12", 0, """<ul><li><h3>{1:title|Judo}</h3><p class=at>{1:time|9:30}</p><li><h3>{2:title|Chess}</h3><p class="at hall">{2:place|Library}</p>
        <li><h3>{3:title|Walk}</h3><p class=at>{3:time|14:15}</p><p class="at hall">{3:place|Park}</p></ul>"""),
    "what a marked row leaves unmarked is no field": ("12", 0, """<ul><li><h3>{1:title|Judo}</h3><p>{1:time|9:30}</p>
        <li><h3>{2:title|Chess}</h3><p>Ask at the desk</p><li><h3>{3:title|Walk}</h3><p>Ask your guide about it</p></ul>"""),
    "a missing field does not take its neighbour's text": ("1", 0, """<ul>
        <li><h3>{1:title|Judo}</h3><b>{1:time|9:30}</b><a class=venue href=a>{1:place|Gym}</a> <i><a class=host href=b>{1:by|Ann Lee}</a></i>
        <li><h3>{2:title|Chess}</h3><b>{2:time|11:00}</b><i><a class=host href=c>{2:by|Bo Tan}</a></i></ul>"""),
    # Lists
    "a list under another id": ("1", 0, f"<div id=agenda>{ITEMS}</div><div id=archive><ul class=events><li><b>Fair</b> <i>Square</i></ul></div>"),
    "a list in a box that is named as an aside": ("1", 0, f'<div class=box>{ITEMS}</div><div class="box related"><ul class=events><li><b>Fair</b> <i>Square</i></ul></div>'),
    "cards in the columns of a table": ("1", 0, """<table>
        <tr><td class=card><b class=name>{1:title|Judo}</b><br><i class=at>{1:place|Gym}</i><td class=card><b class=name>{2:title|Chess}</b><br><i class=at>{2:place|Library}</i>
        <tr><td class=card><b class=name>{3:title|Walk}</b><br><i class=at>{3:place|Park}</i><td class=card><b class=name>{4:title|Quiz}</b><br><i class=at>{4:place|Foyer}</i></table>"""),
    "siblings that share a class": ("1", 0, """<main><p class=line>{1:title|Judo}</p><p class="line place">{1:place|Gym}</p>
        <p class=line>{2:title|Chess}</p><p class="line place">{2:place|Library}</p><p class=line>{3:title|Walk}</p><p class="line place">{3:place|Park}</p></main>"""),
    "paragraphs of plain lines": ("2", 0, """<div>{1:title|Judo}<br>at {1:place|Gym}<br><br>{2:title|Chess}<br>at {2:place|Library}<br><br>{3:title|Walk}<br>at {3:place|Park}</div>"""),
    "a blank line within each record": ("1", 0, """<div>{1:date|3 May}<br><br>{1:title|Judo}<br><br>{2:date|9 May}<br><br>{2:title|Chess}<br><br>{3:date|14 May}<br><br>{3:title|Walk}</div>"""),
    "a heading holds only within its section": ("1", 0, """<section><h2>{12:day|Monday}</h2><ul><li>{1:title|Judo}<li>{2:title|Chess}</ul></section>
        <section><h2>{3:day|Friday}</h2><ul><li>{3:title|Walk}</ul></section><section><ul><li>{4:title|Quiz}</ul></section>"""),
    "a note that looks like the heading above it": ("1", 0, """<main><p>{12:day|3 May 2027}</p><p>Doors open early on this day</p><ul><li>{1:title|Judo}<li>{2:title|Chess}</ul>
        <p>{34:day|9 May 2027}</p><p>The lift is out of order</p><ul><li>{3:title|Walk}<li>{4:title|Quiz}</ul></main>"""),
    # How far a record extends
    "links under each day": ("1", 0, """<section><h2>{12:day|Monday}</h2><p><a href=1>{1:title|Judo}</a><p><a href=2>{2:title|Chess}</a></section>
        <section><h2>{34:day|Friday}</h2><p><a href=3>{3:title|Long walk}</a><p><a href=4>{4:title|Pub quiz}</a></section>
        <section><h2>{56:day|Sunday}</h2><p><a href=5>{5:title|Picnic}</a><p><a href=6>{6:title|Evensong}</a></section>"""),
    "short paragraphs under each day": ("1", 0, """<section><h2>{12:day|Monday}</h2><p>{1:title|Judo for all}<p>{2:title|Chess evening}</section>
        <section><h2>{3:day|Friday}</h2><p>{3:title|A long walk}</section>"""),
    "long items under each day": ("1", 0, """<section><h2>{12:day|Monday}</h2><ul>
        <li>{1:title|The council hears the residents of the harbour district on the plan for a new bridge and its approach roads}
        <li>{2:title|The committee for schools decides on the budget for next year and on the repair of the roof of the old gym}</ul></section>
        <section><h2>{3:day|Friday}</h2><ul><li>{3:title|The board of the library meets to talk about longer opening hours and about a reading room for children}</ul></section>"""),
    "as many paragraphs in every card": ("1", 0, """<article><h2>{1:title|Judo}</h2><p>{1:place|The Old Gym}<p>Bring a towel</article>
        <article><h2>{2:title|Chess}</h2><p>{2:place|The Town Library}<p>All are welcome</article><article><h2>{3:title|Walk}</h2><p>{3:place|The River Park}<p>Wear good shoes</article>"""),
    "a card's second line": ("1", 0, """<article><h2>{1:title|Judo}</h2><p>{1:place|The Old Gym}<br>Bring a towel</article>
        <article><h2>{2:title|Chess}</h2><p>{2:place|The Town Library}<br>All are welcome</article>"""),
    "a card's paragraphs of another shape": ("1", 0, """<article><h2>{1:title|Judo}</h2><p>{1:time|9:30}<p>Bring a towel and something to drink</article>
        <article><h2>{2:title|Chess}</h2><p>{2:time|11:00}<p>All are welcome, whatever their age<p>Boards are provided by the club</article>"""),
    "lines with two fields under each day": ("1", 0, """<section><h2>{12:day|Monday}</h2><p>{1:time|9:30} {1:title|Judo}<p>{2:time|11:00} {2:title|Chess}</section>
        <section><h2>{34:day|Friday}</h2><p>{3:time|9:00} {3:title|Walk}<p>{4:time|20:00} {4:title|Quiz}</section>
        <section><h2>{56:day|Sunday}</h2><p>{5:time|12:00} {5:title|Picnic}<p>{6:time|18:00} {6:title|Evensong}</section>"""),
    "two marked records in one group": ("12", 0, """<section><h2>{12:day|Monday}</h2><p>{1:title|Judo}<p>{2:title|Chess}</section>
        <section><h2>{34:day|Friday}</h2><p>{3:title|Walk}<p>{4:title|Quiz}</section><section><h2>{56:day|Sunday}</h2><p>{5:title|Picnic}<p>{6:title|Gala}</section>"""),
    # What else stands in a list
    "a date in two pieces is no row": ("1", 0, CARDS % "<div><a href=#june><b>1 June 2027</b> <i>(4)</i></a></div>"),
    "a note in prose is no row": ("1", 0, CARDS % f"<p>From 1 June 2027 the hall is closed. {'We are sorry for the trouble that this causes. ' * 8}</p>"),
    "a button is no row": ("1", 0, CARDS % "<button>Show the events after 14 May 2027</button>"),
    "a pager is no row": ("1", 0, CARDS % "<div><div class=pagination><span>Page 1 of 4</span> <span>until 14 May 2027</span> <a href=?p=2>Later</a></div></div>"),
    "a menu with long links is no row": ("1", 0, CARDS % "<div><a href=/a>Concerts and recitals</a> <a href=/b>Talks and guided tours</a> <a href=/c>Courses for children</a></div>"),
    "a small card with a date is held": ("1", 1, CARDS % "<aside><h4>Gala</h4><p>20 May 2027</p></aside>"),
    "a phrase among names is held": ("1", 1, NAMES % "<div>Harbour Rowing Society</div>"),
    "an announcement with the list's class is held": ("1", 1, CARDS % "<div class=show><b>Surprise concert</b></div>"),
    "a pager made of a picture is no row": ("1", 0, """<ul><li><a href=/shows/1>{1:title|Judo}</a><li><a href=/shows/2>{2:title|Chess}</a><li><a href=/shows/3>{3:title|Walk}</a>
        <li><a rel=next href=/shows/page2><img src=n.png alt="Later shows"></a></ul><p>Ask at the desk.</p>"""),
    "each row's own picture is no row": ("1", 0, """<div><a href=/shows/a><img src=a.png alt="Two fighters"></a><p class=show><a href=/shows/1>{1:title|Judo}</a></p>
        <a href=/shows/b><img src=b.png alt="A board"></a><p class=show><a href=/shows/2>{2:title|Chess}</a></p>
        <a href=/shows/c><img src=c.png alt="A river"></a><p class=show><a href=/shows/3>{3:title|Walk}</a></p></div>"""),
    "two loose rows are held apart": ("1", 2, CARDS % "<p class=tip><b>Gala</b> <i>20 May 2027</i> <u>Ballroom</u></p><p class=tip><b>Fair</b> <i>22 May 2027</i> <u>Square</u></p>"),
    "a block that every run has is no row": ("1", 0, """<main>
        <h3>{1:title|Judo}</h3><p class=when>{1:date|3 May 2027}</p><div class=sale><h4>Tickets</h4><p>On sale from 1 April 2027</p></div>
        <h3>{2:title|Chess}</h3><p class=when>{2:date|9 May 2027}</p><div class=sale><h4>Tickets</h4><p>On sale from 2 April 2027</p></div>
        <h3>{3:title|Walk}</h3><p class=when>{3:date|14 May 2027}</p><div class=sale><h4>Tickets</h4><p>On sale from 6 April 2027</p></div></main>"""),
    "a heading and its block are held as one row": ("1", 1, """<main><h3>{1:title|Judo}</h3><p>{1:date|3 May 2027}</p><p>{1:place|Gym}</p>
        <h3>{2:title|Chess}</h3><p>{2:date|6 May 2027}</p><p>{2:place|Library}</p><h3>Walk</h3><div><p>9 May 2027</p><p>Park</p></div></main>"""),
    "a marked run that took in another layout": ("34", 0, RUNS % "<section class=tip><h2>{4:title|Winter Gala}</h2><div><time>{4:date|20 May 2027}</time> <em>Ballroom</em></div></section>"),
    "a stray row whose fields look alike": ("14", 0, CARDS % "<aside><ul><li>{4:title|Winter Gala}</ul><p>{4:date|20 May 2027}<div><p>{4:place|Ballroom}<p>Black tie<p>No children</div></aside>"),
    "a stray row under the list's heading": ("32", 0, """<main><h1>{123:month|Spring}</h1><h3>{1:title|Judo}</h3><div><p>{1:date|3 May 2027}</p><p>{1:place|Gym}</p></div>
        <div class=show><b>{2:title|Chess}</b> <i>{2:date|6 May 2027}</i> <u>{2:place|Library}</u></div>
        <h3>{3:title|Walk}</h3><div><p>{3:date|9 May 2027}</p><p>{3:place|Park}</p></div></main>"""),
    "an optional field that few runs have is no row": ("12", 0, """<main><h3>{1:title|Judo}</h3><p class=when>{1:date|3 May 2027}</p>
        <h3>{2:title|Chess}</h3><p class=when>{2:date|9 May 2027}</p><div class=sale><h4>Tickets</h4><p>{2:sale|2 April 2027}</p></div>
        <h3>{3:title|Walk}</h3><p class=when>{3:date|14 May 2027}</p><div class=sale><h4>Tickets</h4><p>{3:sale|6 April 2027}</p></div></main>"""),
    "a marked row comes out as marked": ("12", 0, """<ul><li><h3>{1:title|Judo}</h3><p>{1:place|Old Gym}</p><b>{1:time|9:30}</b>
        <li><h3>{2:title|Chess}</h3><p>To Come</p><b>{2:time|11:00}</b></ul>"""),
    "pairs of paragraphs in a card are no list": ("1", 0, """
        <article><h2>{1:title|Judo for beginners and for those who return after a long pause, with our own trainers}</h2><p>{1:date|3 May 2027}<p>{1:place|Gym}<p>Bring a towel</article>
        <article><h2>{2:title|Chess against the clock for players of all ages, with tea in the break between rounds}</h2><p>{2:date|9 May 2027}<p>{2:place|Library}<p>2 May is the last day<p>Book online</article>"""),
    "a box that passes for a row gives way to the fuller row in it": ("31", 0, """<main><div><h3>{1:title|Judo}</h3><p>{1:place|Gym}</p></div><div><h3>{2:title|Chess}</h3><p>{2:place|Library}</p></div>
        <div><h3>Highlights</h3><ul><li><b>{3:title|Gala}</b> <i>{3:place|Ballroom}</i><li><b>{4:title|Quiz}</b> <i>{4:place|Foyer}</i></ul></div>
        <div><h3>Next month</h3><ul><li><b>{5:title|Fair}</b> <i>{5:place|Square}</i><li><b>{6:title|Picnic}</b> <i>{6:place|Garden}</i></ul></div></main>"""),
    "two kinds of run in turn": ("421", 0, """<main><h1>{12345:month|Spring}</h1>
        <div class=show><h3>{1:title|Judo}</h3><p>{1:date|3 May 2027}</p></div><div class="show more"><p>{1:place|Gym}</p></div>
        <h3>{2:title|Chess}</h3><p class=when>{2:date|6 May 2027}</p><p class=where>{2:place|Library}</p>
        <div class=show><h3>{3:title|Walk}</h3><p>{3:date|9 May 2027}</p></div><div class="show more"><p>{3:place|Park}</p></div>
        <h3>{4:title|Quiz}</h3><p class=when>{4:date|12 May 2027}</p><p class=where>{4:place|Foyer}</p>
        <h3>{5:title|Gala}</h3><p class=when>{5:date|15 May 2027}</p><p class=where>{5:place|Ballroom}</p></main>"""),
    "a marked run that took in a plain row": ("23", 0, """<main><h3>{1:title|Judo}</h3><p>{1:place|Gym}</p><h3>{2:title|Chess}</h3><p>{2:place|Library}</p>
        <div class=tip><b>{3:title|Gala}</b> <i>{3:place|Ballroom}</i></div><h3>{4:title|Walk}</h3><p>{4:place|Park}</p></main>"""),
    # Several records under a heading that was learned as part of the row
    "a marked row with a repetition is one record": ("123", 0, f"""
        <section><h2>{{1:title|Judo}}</h2><p>{PROSE}</p><div class=slot><b>{{1:time|9:30}}</b> <i>{{1:place|Gym}}</i></div><div class="slot after"><b>11:00</b> <i>Bar</i></div></section>
        <section><h2>{{2:title|Chess}}</h2><p>{PROSE}</p><div class=slot><b>{{2:time|18:00}}</b> <i>{{2:place|Library}}</i></div><div class="slot after"><b>21:00</b> <i>Foyer</i></div></section>
        <section><h2>{{3:title|Walk}}</h2><p>{PROSE}</p><div class=slot><b>{{3:time|14:15}}</b> <i>{{3:place|Park}}</i></div><div class="slot after"><b>17:00</b> <i>Inn</i></div></section>"""),
    "a look-alike more than the marked row had is no record": ("1", 0, f"""
        <section><h2>{{1:date|3 May 2027}}</h2><p>{{1:title|Judo night}}<p>19:00 - 21:00. {PROSE}</section>
        <section><h2>{{2:date|9 May 2027}}</h2><p>{{2:title|Chess night}}<p>18:30 - 22:00. {PROSE}<p>Sold out</section>"""),
    "a second record is marked": ("13", 0, """<main><h2>{1:date|3 May 2027}</h2><p><a href=1>{1:title|Judo}</a></p>
        <h2>{23:date|9 May 2027}</h2><p><a href=2>{2:title|Chess}</a></p><p><a href=3>{3:title|Quiz}</a></p>
        <h2>{45:date|14 May 2027}</h2><p><a href=4>{4:title|Walk}</a></p><p><a href=5>{5:title|Gala}</a></p></main>"""),
    "a field after the last record may be for all": ("1", 2, """<section><h2>{1:date|3 May 2027}</h2><div><b>{1:title|Judo}</b> <i>{1:time|9:30}</i></div><p>{1:place|Gym}</p></section>
        <section><h2>{2:date|4 May 2027}</h2><div><b>{2:title|Walk}</b> <i>{2:time|9:00}</i></div><p>{2:place|Park}</p></section>
        <section><h2>9 May 2027</h2><div><b>Chess</b> <i>11:00</i></div><div><b>Quiz</b> <i>20:00</i></div><p>Library</p></section>"""),
}  # fmt: skip


@pytest.mark.parametrize(("marked", "held", "html"), PAGES.values(), ids=PAGES)
def test_a_page_that_needs_a_special_rule(marked, held, html):
    document = read(html)
    expected = records_of(html)
    examples = [{"marks": expected[int(number) - 1]} for number in marked]
    result = crawlers.learn(document, examples).extract(document)
    assert [record.text for record in result.records] == expected
    assert len(result.held) == held


def test_a_stray_row_in_a_dismissed_list_is_not_held():
    row = "<li><b>{}</b> <i>{} May 2027</i>"
    now = row.format("Judo", 20) + row.format("Chess", 22)
    past = row.format("Fair", 3) + row.format("Quiz", 9) + "<li><h3>Gala</h3><p>12 May 2027</p><p>Ballroom</p>"
    document = read(f"<h2>On now</h2><ul>{now}</ul><h2>Past</h2><ul>{past}</ul>")
    dismissals = [{"text": title, "marks": {}} for title in ("Fair", "Quiz")]
    extractor = crawlers.learn(document, [{"marks": {"title": "Judo", "date": "20 May 2027"}}, *dismissals])
    result = extractor.extract(document)
    assert [record.text["title"] for record in result.records] == ["Judo", "Chess"]
    assert result.held == []
