"""However a thing is written down or saved, reading it gives the same."""

import csv
import io
import json
from html.entities import codepoint2name
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers import FieldmarkError, learn, read
from crawlers.definition import parse_definition
from crawlers.patterns.marks import Example, Mark
from crawlers.search.query import Query, parse_query
from crawlers.source_lists import read_list
from crawlers.training import TrainingSet, training_set_of
from crawlers.training.to_definition import describe
from tests.crawlers.formats.samples import URL, atom, json_feed, page_of, rows_of, rss

words = st.sampled_from(["Quiz", "R&B", "café", "“late”", "€12", "a", "20:30", "-", "&", "東京", "😀", "it's", "3 > 2"])
lines = st.lists(words, min_size=1, max_size=5).map(" ".join)
titles = st.lists(lines, min_size=1, max_size=4)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
line_ends = st.sampled_from(["\n", "\r\n"])

DAMAGE = {
    "bare ampersands": lambda feed: feed.replace("&amp;", "&"),
    "HTML entities": lambda feed: feed.translate({code: f"&{codepoint2name[code]};" for code in map(ord, "é€“”")}),
    "Windows references": lambda feed: feed.replace("“", "&#147;").replace("€", "&#128;"),
    "an emoji in halves": lambda feed: feed.replace("😀", "&#55357;&#56832;"),
    "control characters": lambda feed: feed.replace("</title>", "\x08</title>"),
    "an undeclared prefix": lambda feed: feed.replace(' xmlns:dc="http://purl.org/dc/elements/1.1/"', ""),
    "dashes in a comment": lambda feed: feed.replace("<item>", "<!-- a -- b --><item>"),
    "blank lines first": lambda feed: f"\n\n {feed}",
    "a footer": lambda feed: f"{feed}\n<p>Made in 0.2 s",
}


def feed_of(titles):
    items = [
        f"<title>{escape(title)}</title><link>/?a={number}&amp;copy=2</link><dc:creator>Kade</dc:creator>"
        for number, title in enumerate(titles)
    ]
    return '<?xml version="1.0"?>' + rss(*items, namespaces='xmlns:dc="http://purl.org/dc/elements/1.1/"')


@given(titles, st.lists(st.sampled_from(list(DAMAGE)), min_size=1, unique=True), encodings)
def test_a_damaged_feed_gives_the_rows_of_the_clean_one(titles, damages, encoding):
    clean = damaged = feed_of(titles)
    for damage in damages:
        damaged = DAMAGE[damage](damaged)
    rows = read(damaged.encode(encoding), URL).rows
    assert rows == rows_of(clean)
    assert [row.parts["title"] for row in rows] == titles


@given(titles, st.data())
def test_a_feed_that_is_cut_off_anywhere_gives_no_rows(titles, data):
    feed = data.draw(st.sampled_from([feed_of(titles), json_feed(*({"title": title} for title in titles))]))
    with pytest.raises(FieldmarkError):
        rows_of(feed[: data.draw(st.integers(0, len(feed) - 1))])


@given(titles)
def test_every_format_gives_the_same_rows(titles):
    items = [f"<title>{escape(title)}</title>" for title in titles]
    assert rows_of(rss(*items)) == rows_of(atom(*items)) == rows_of(json_feed(*({"title": t} for t in titles)))


@given(lines, st.integers(2, 40), line_ends)
def test_a_calendar_can_be_folded_at_any_byte(title, width, end):
    content = ["BEGIN:VEVENT", f"SUMMARY:{title}", "DTSTART;TZID=Europe/Paris:20270116T203000", "END:VEVENT"]
    pieces = [[line[at : at + width] for at in range(0, len(line), width)] for line in map(str.encode, content)]
    folded = [f"{end} ".encode().join(line) for line in pieces]
    [row] = read(end.encode().join([b"BEGIN:VCALENDAR", *folded, b"END:VCALENDAR"]), URL).rows
    assert (row.parts["title"], row.parts["date"], row.parts["time"][:5]) == (title, "2027-01-16", "20:30")


@given(
    titles,
    st.sampled_from(["<p>{}", "<p>{}</p>", "<LI>\n {}", "<div><b>{}</div>", "{}<br>", "<table><td>{}</table>"]),
    st.sampled_from([" ", "\r\n\t", " <!-- a --> ", "&nbsp;", "<span> </span>", " <script>a</script>"]),
)
def test_a_page_has_the_same_text_whatever_its_markup(titles, block, space):
    body = "".join(block.format(escape(title).replace(" ", space)) for title in titles)
    assert page_of(f"<!doctype html>{body}").text.splitlines() == titles


@given(
    st.lists(st.sampled_from(["Paper Trio", "Harbour", "Copper Signal", "Velvet", "Orchard"]), min_size=3, unique=True),
    st.sampled_from(["<p><b>{}</b> <i>{}</i></p>", "<tr><td>{}<td>{}", "<dt>{}<dd>{}", "{} - {}<br>"]),
    st.data(),
)
def test_any_one_row_of_a_regular_page_teaches_all_the_others(names, row, data):
    records = [{"time": f"{12 + number}:30", "title": name} for number, name in enumerate(names)]
    body = "".join(row.format(*record.values()) for record in records)
    around = "table" if row.startswith("<tr>") else "div"
    page = read(f"<!doctype html><h1>Tonight</h1><{around}>{body}</{around}>".encode(), URL)
    result = learn(page, [{"marks": data.draw(st.sampled_from(records))}]).extract(page)
    assert [record.text for record in result.records] == records


@given(lines, encodings, st.data())
def test_marks_come_back_from_an_exported_definition_in_their_exact_places(title, encoding, data):
    document = read(feed_of([title]).encode(), URL)
    edges = sorted(data.draw(st.sets(st.integers(0, len(title)), min_size=2, max_size=6)))
    stretches = zip("xyz", edges[::2], edges[1::2], strict=False)
    marks = tuple(Mark(name, "title", a, b) for name, a, b in stretches if title[a:b] == title[a:b].strip())
    training_set = TrainingSet.start(document, [Example(document.rows[0], marks)])
    file = json.dumps({"name": "club", "url": URL} | describe(training_set, {}), ensure_ascii=False).encode(encoding)
    assert training_set_of(parse_definition(file), document, fetch=None).examples == training_set.examples


@given(st.lists(lines | st.just('a, "b"; c'), min_size=1), st.sampled_from(",;\t|"), line_ends, encodings)
def test_a_list_of_sources_is_the_same_however_a_spreadsheet_saves_it(names, delimiter, end, encoding):
    rows = [(name, f"https://example.org/{number}?a=1,2") for number, name in enumerate(names)]
    csv.writer(file := io.StringIO(), delimiter=delimiter, lineterminator=end).writerows([("Name", "URL"), *rows])
    assert [(line.name, line.url) for line in read_list(file.getvalue().encode(encoding))] == rows


phrases = st.lists(st.sampled_from(["wall", "OR", "NOT", "café", "1953"]), min_size=1, max_size=3).map(tuple)


@given(
    st.lists(st.lists(phrases, min_size=1, max_size=3).map(tuple), max_size=4, unique=True),
    st.lists(phrases, max_size=3),
    st.sampled_from(['"{}"', "“{}”", "«{}»"]),
    st.sampled_from(["-", "–", "NOT "]),
)
def test_a_query_is_read_as_it_was_written(groups, excluded, quotes, minus):
    def written(phrase):
        return quotes.format(" ".join(phrase))

    typed = [" OR ".join(map(written, group)) for group in groups] + [minus + written(each) for each in excluded]
    assert parse_query(" ".join(typed)) == Query(tuple(groups), tuple(excluded))
