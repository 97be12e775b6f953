"""Rows that stand in a list in a layout that nobody has marked."""

import json

import pytest

import crawlers

SHOWS = [
    ("The Lanterns", "16 Jan 2027", "Main Hall"),
    ("Copper Wire", "23 Jan 2027", "Cellar"),
    ("Quiz Night", "30 Jan 2027", "Foyer"),
    ("Harbour Lights", "13 Feb 2027", "Main Hall"),
    ("Static Bloom", "20 Feb 2027", "Cellar"),
]
TITLES = [show[0] for show in SHOWS]
FIRST = {"marks": dict(zip(("title", "date", "location"), SHOWS[0], strict=True))}
GALA = {"marks": {"title": "Winter Gala", "date": "6 Feb 2027", "location": "Ballroom"}}

LISTS = {
    "cards": (
        '<div class="agenda">{}</div>',
        '<div class="show"><h3><a href="/shows/{n}">{0}</a></h3><p class="when">{1}</p><p class="where">{2}</p></div>',
    ),
    "items": ("<ul>{}</ul>", "<li><b>{0}</b> <i>{1}</i> <span>{2}</span></li>"),
    "table": ("<table><tr><th>Show<th>Date<th>Hall</tr>{}</table>", "<tr><td>{0}<td>{1}<td>{2}</tr>"),
    "runs": ("<main>{}</main>", '<h3><a href="/shows/{n}">{0}</a></h3><p class="when">{1}</p><p class="where">{2}</p>'),
    "terms": ("<dl>{}</dl>", '<dt>{0}</dt><dd class="when">{1}</dd><dd class="where">{2}</dd>'),
}
BOX = '<section class="featured"><h2>Winter Gala</h2><div><time>6 Feb 2027</time> <em>Ballroom</em></div></section>'
FEATURED = [
    ("cards", BOX),
    ("cards", '<div class="hero"><strong>Winter Gala</strong> <em>6 Feb 2027</em> <u>Ballroom</u></div>'),
    ("cards", '<div class="show"><h2>Winter Gala</h2><span>6 Feb 2027</span> <em>Ballroom</em></div>'),
    ("cards", '<a class="tip" href="/shows/gala">Winter Gala, 6 Feb 2027, Ballroom</a>'),
    ("items", '<li class="featured"><h2>Winter Gala</h2><p>6 Feb 2027</p><p>Ballroom</p></li>'),
    ("items", "<li><h2>Winter Gala</h2><p>6 Feb 2027</p><p>Ballroom</p></li>"),
    ("table", f'<tr><td colspan="3">{BOX}</td></tr>'),
    ("table", '<tr class="tip"><td colspan="3">Winter Gala - 6 Feb 2027 - Ballroom</td></tr>'),
    ("table", f'</tbody><tbody><tr><td colspan="3">{BOX}</td></tr></tbody><tbody>'),
    ("runs", BOX),
    ("runs", '<h2>Winter Gala</h2><p class="when">6 Feb 2027</p><p class="where">Ballroom</p>'),
    ("runs", "<h3>Winter Gala</h3><div><time>6 Feb 2027</time> <em>Ballroom</em></div>"),
    ("terms", '<div class="tip"><dt>Winter Gala</dt><dd>6 Feb 2027</dd><dd>Ballroom</dd></div>'),
]
FURNITURE = [
    "<h2>February 2027</h2>",
    "<h2>Saturday 6 February 2027</h2>",
    '<div class="label">Week of 1 February</div>',
    '<div class="group-header"><span>Saturday 6 February</span> <small>three concerts</small></div>',
    "<hr>",
    "<div>* * *</div>",
    '<div class="ad">Advertisement</div>',
    '<div><a href="?page=1">Previous</a> <a href="?page=2">2</a> <a href="?page=3">Next</a></div>',
    '<nav>Page 1 of 4 <a href="/shows/2">Later shows</a></nav>',
    '<div><a href="?page=2">Show more events</a></div>',
    '<div><h4>Newsletter</h4><p>Hear of it first.</p><form><input type="email"><button>Join</button></form></div>',
    "<p>All prices include the booking fee.</p>",
]


def page(kind, extra="", at=2, after=""):
    frame, row = LISTS[kind]
    rows = [row.format(*show, n=number) for number, show in enumerate(SHOWS)]
    rows.insert(at, extra)
    source = f'<!doctype html><html lang="en"><body><h1>Agenda</h1>{frame.format("".join(rows))}{after}'
    return crawlers.read(source.encode(), url="https://example.org/agenda")


def outcome(extractor, document):
    result = extractor.extract(document)
    return [record.text.get("title") for record in result.records], [result.rows[held.row] for held in result.held]


@pytest.mark.parametrize("at", [0, 2, 5])
@pytest.mark.parametrize(("kind", "featured"), FEATURED)
class TestAFeaturedRow:
    def test_is_held_and_leaves_the_others_as_they_were(self, kind, featured, at):
        extractor, later = crawlers.learn(page(kind), [FIRST]), page(kind, featured, at)
        titles, [held] = outcome(extractor, later)
        assert titles == TITLES
        assert all(text in held.parts["text"] for text in GALA["marks"].values())
        before, after = extractor.extract(page(kind)).rows, extractor.extract(later).rows
        assert [(row.parts, row.link) for row in after if row != held] == [(row.parts, row.link) for row in before]

    def test_is_held_though_it_stood_there_when_the_others_were_marked(self, kind, featured, at):
        document = page(kind, featured, at)
        second = {"marks": dict(zip(FIRST["marks"], SHOWS[1], strict=True))}
        titles, held = outcome(crawlers.learn(document, [second]), document)
        assert (titles, len(held)) == (TITLES, 1)

    @pytest.mark.parametrize("examples", [[FIRST, GALA], [GALA, FIRST]])
    def test_is_read_once_one_like_it_is_marked(self, kind, featured, at, examples):
        extractor = crawlers.learn(page(kind, featured, at), examples)
        result = extractor.extract(page(kind, featured.replace("Winter Gala", "Spring Ball"), 3))
        expected = [*SHOWS[:3], ("Spring Ball", "6 Feb 2027", "Ballroom"), *SHOWS[3:]]
        assert [tuple(map(record.text.get, FIRST["marks"])) for record in result.records] == expected
        assert result.held == []

    def test_stays_out_once_it_is_dismissed_but_another_in_its_box_is_held(self, kind, featured, at):
        extractor = crawlers.learn(page(kind, featured, at), [FIRST, {"marks": {}, "text": "Winter Gala"}])
        assert outcome(extractor, page(kind, featured.replace("6 Feb", "7 Feb"), 3)) == (TITLES, [])
        titles, held = outcome(extractor, page(kind, featured.replace("Winter Gala", "Spring Ball")))
        assert (titles, len(held)) == (TITLES, 1)


@pytest.mark.parametrize("at", [0, 2, 5])
@pytest.mark.parametrize("furniture", FURNITURE)
@pytest.mark.parametrize("kind", ["cards", "items", "table", "runs"])
def test_headings_dividers_and_pagers_are_not_held(kind, furniture, at):
    wrapper = {"items": "<li>{}</li>", "table": '<tr><td colspan="3">{}</td></tr>'}.get(kind, "{}")
    assert outcome(crawlers.learn(page(kind), [FIRST]), page(kind, wrapper.format(furniture), at)) == (TITLES, [])


def test_a_line_of_details_under_each_row_is_not_held():
    details = '<tr><td colspan="3">Tickets are on sale from 2 Jan 2027 at the box office</td></tr>'
    rows = "".join(LISTS["table"][1].format(*show) + details for show in SHOWS)
    document = crawlers.read(f"<!doctype html><table>{rows}</table>".encode(), url="https://example.org/")
    assert outcome(crawlers.learn(document, [FIRST]), document) == (TITLES, [])


def test_two_dismissals_leave_out_all_in_that_markup():
    adverts = BOX + BOX.replace("Winter Gala", "Gift Vouchers")
    examples = [FIRST, {"marks": {}, "text": "Winter Gala"}, {"marks": {}, "text": "Gift Vouchers"}]
    extractor = crawlers.learn(page("cards", adverts), examples)
    assert outcome(extractor, page("cards", BOX.replace("Winter Gala", "Hire Our Rooms"))) == (TITLES, [])


def test_an_undated_list_in_another_language_holds_its_featured_row():
    def listing(extra):
        jobs = [("Bäcker", "Köln"), ("Tischlerin", "Bonn"), ("Fahrer", "Essen")]
        rows = "".join(f'<div class="job"><b>{job}</b> <i>{town}</i></div>' for job, town in jobs)
        return crawlers.read(f"<!doctype html><div>{rows}{extra}</div>".encode(), url="https://example.org/")

    extractor = crawlers.learn(listing(""), [{"marks": {"title": "Tischlerin", "town": "Bonn"}}])
    _, held = outcome(extractor, listing("<h2>Neu diese Woche</h2><aside><h4>Köchin</h4><p>Trier</p></aside>"))
    assert [row.parts["text"] for row in held] == ["Köchin\nTrier"]


def test_a_featured_row_is_held_when_it_is_all_that_is_left():
    left = crawlers.read(f'<!doctype html><div class="agenda">{BOX}</div>'.encode(), url="https://example.org/")
    assert len(crawlers.learn(page("cards"), [FIRST]).extract(left).held) == 1


def test_an_extractor_in_the_first_stored_form_holds_it_too():
    stored = json.loads(crawlers.learn(page("cards"), [FIRST]).to_json())
    del stored["layout"]["excluded_strays"], stored["own_fields"], stored["has_finished_rows"]
    titles, held = outcome(crawlers.Extractor.from_json(json.dumps(stored)), page("cards", BOX))
    assert (titles, len(held)) == (TITLES, 1)
