"""Links that are built from a record's values: finding them in an example address, and keeping them in their place."""

import pytest

from crawlers import FieldmarkError
from crawlers.built_links.finding import RowValue, find_example
from crawlers.built_links.templates import LinkTemplate, parse_built_links

SITE = "https://example.org"
ROWS = [
    {"title": "Café Größe & Co", "type": "event", "id": "4711", "hall": "1", "file": "2027/a b.pdf", "genre": "jazz"},
    {"title": "Ночь музеев", "type": "event", "id": "12", "hall": "2", "file": "/get?doc=7&v=2", "genre": "Folk"},
    {"title": "Blue Hour", "type": "event", "id": "47", "hall": "1", "slug": "blue-hour", "day": "2027-03-09"},
    {"title": "Red", "type": "event", "id": "48", "hall": "3", "slug": "%d0%b0%d0%bb%d0%be", "day": "2027-03-10"},
]


def found_in(path, **options):
    rows = [[RowValue(name, text, text) for name, text in row.items()] for row in ROWS]
    example = find_example(SITE + path, rows, **options)
    return example.row, example.template({name: name for row in ROWS for name in row}).text.removeprefix(SITE)


@pytest.mark.parametrize(
    ("path", "row", "template"),
    [
        ("/event/4711", 0, "/event/{id}"),
        ("/v1/show4711.html", 0, "/v1/show{id}.html"),
        ("?p=12", 1, "?p={id}"),
        ("/shows/blue-hour/", 2, "/shows/{slug}/"),
        ("/shows/blue-hour-47", 2, "/shows/{slug}-{id}"),
        ("/jazz/4711", 0, "/{genre}/{id}"),
        ("/folk/12", 1, "/{genre|lower}/{id}"),
        ("/cafe-grosse-co", 0, "/{title|slug}"),
        ("/cafe-groesse-co", 0, "/{title|slug with ae}"),
        ("/ночь-музеев", 1, "/{title|slug}"),
        ("/s?q=Caf%c3%a9+Gr%c3%b6%c3%9fe+%26+Co", 0, "/s?q={title|plus}"),
        ("/wiki/Blue_Hour", 2, "/wiki/{title|underscores}"),
        ("/files/2027/a b.pdf#search=x", 0, "/files/{file|path}#search=x"),
        ("/get?f=2027%2Fa%20b.pdf", 0, "/get?f={file}"),
        ("/get?doc=7&v=2", 1, "/{file|path and query}"),
        ("/2027/03/10/ало", 3, "/{day|year}/{day|month}/{day|day}/{slug}"),
    ],
)
def test_an_example_address_gives_its_row_and_a_template(path, row, template):
    assert found_in(path) == (row, template)


def test_a_value_that_is_there_by_chance_can_stay_as_written():
    assert found_in("/1/4711") == (0, "/{hall}/{id}")
    assert found_in("/1/4711", fixed={"hall"}) == (0, "/1/{id}")


@pytest.mark.parametrize("path", ["/event", "/show/47110", "/jazzy"])
def test_an_address_without_a_whole_value_is_refused(path):
    with pytest.raises(FieldmarkError, match="No value of these rows"):
        found_in(path)


@pytest.mark.parametrize("pasted", ["", "shows/4711", "javascript:alert(4711)", "https://name:4711@example.org/4711"])
def test_what_is_no_web_address_is_refused(pasted):
    with pytest.raises(FieldmarkError, match="not a whole address"):
        find_example(pasted, [[RowValue("id", "4711")]])


@pytest.mark.parametrize(
    ("template", "value", "path"),
    [
        ("/a/{v}", "b/c?d=e#f", "/a/b%2Fc%3Fd%3De%23f"),
        ("/a?v={v}", "1&admin=yes", "/a?v=1%26admin%3Dyes"),
        ("/a/{v}", "100% sure\n", "/a/100%25%20sure%0A"),
        ("/{v|path}", "//other.example/x?y", "/other.example/x%3Fy"),
        ("/a/{v}/b", "..", None),
        ("/a/{v}/b", "%2e%2E", None),
        ("/a/{v|path}", "b/../../c", None),
        ("/a/{v|path}", "..\\c", None),
        ("/a/{v|slug}", "!!!", None),
        ("/a/{v|year}", "soon", None),
        ("/a/{v}", "x" * 100_000, None),
        ("/a/{other}", "b", None),
    ],
    ids=range(12),
)
def test_a_value_stays_in_its_place_or_gives_no_address(template, value, path):
    assert LinkTemplate(SITE + template).build({"v": value}, {}) == (SITE + path if path else "")


def test_lists_give_an_address_for_each_item_unless_their_lengths_differ():
    template = LinkTemplate(SITE + "/{case}/{id}/{file}")
    text = {"case": "7", "id": "1\n2", "file": "a.pdf\nb.pdf"}
    assert template.build(text, {}, {"id", "file"}).split() == [f"{SITE}/7/1/a.pdf", f"{SITE}/7/2/b.pdf"]
    assert template.build(text | {"id": "1"}, {}, {"id", "file"}) == ""


def test_a_field_can_take_any_name():
    template = LinkTemplate(SITE + "/{id|lower}").renamed("id", "{a|b} 5%")
    assert parse_built_links({"page": template.text})["page"].build({"{a|b} 5%": "X"}, {}) == SITE + "/x"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["x"], "must be like"),
        ({"page": "https://{town}.example.org/"}, "whole site"),
        ({"page": "https://example.org{path}"}, "whole site"),
        ({"page": SITE + "/shows"}, "1 to 8 fields"),
        ({"page": SITE + "/{id|upper}"}, "unknown spelling"),
        ({"page": SITE + "/{id}/{"}, "curly bracket"),
    ],
)
def test_a_faulty_template_is_refused_with_its_cause(given, cause):
    with pytest.raises(FieldmarkError, match=cause):
        parse_built_links(given)
