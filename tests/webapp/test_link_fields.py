"""Link fields as a source changes: documents that come later, tokens, redesigns, and records' own pages."""

import io
import json
from dataclasses import replace

import pytest
from lxml import html
from openpyxl import load_workbook

from crawlers.exports import FORMATS
from tests.support import council, review
from tests.support.council import EXAMPLE, HTML, MEETINGS, TYPES, Meeting
from tests.support.crawlers import add_crawler, fresh, records, run, valid_xml
from webapp.models import Version
from webapp.services.crawlers import definitions
from webapp.services.exports import exports
from webapp.services.runs import details

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def crawler(server):
    server.serve("/meetings", council.table(), HTML)
    return add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)


def documents(crawler):
    return [(record["values"].get("agenda"), record["values"].get("minutes")) for record in records(crawler)]


def ids(crawler):
    return [record["id"] for record in records(crawler)]


def changed(index, **numbers):
    return [replace(meeting, **numbers) if number == index else meeting for number, meeting in enumerate(MEETINGS)]


@pytest.mark.parametrize(
    "meetings",
    [changed(4, minutes=4203), changed(7, agenda=4140), changed(1, agenda=4300), changed(0, agenda=None)],
    ids=["minutes come", "a first link comes", "another address", "a link goes"],
)
def test_a_record_follows_its_links_and_keeps_its_id(server, crawler, meetings):
    before = ids(crawler)
    server.serve("/meetings", council.table(meetings), HTML)
    report = run(crawler)
    assert (report.status, report.new, report.changed, report.held) == ("ok", 0, 1, 0)
    assert (ids(crawler), documents(crawler)) == (before, council.documents(server.url(""), meetings))


def test_an_icon_that_comes_later_changes_the_record(server):
    server.serve("/meetings", council.cards(), HTML)
    marks = EXAMPLE["marks"] | {"agenda": council.address(4101), "minutes": council.address(4177)}
    crawler = add_crawler(server.url("/meetings"), examples=[{"marks": marks}], types=TYPES)
    server.serve("/meetings", council.cards(changed(4, minutes=4203)), HTML)
    assert run(crawler).changed == 1
    assert documents(crawler) == council.documents(server.url(""), changed(4, minutes=4203))


@pytest.mark.parametrize("query", ["?PHPSESSID={}", "?ticket={}"])
def test_tokens_in_links_are_no_change(server, query):
    def serve(token, meetings=MEETINGS):
        # The rows' own links have no token, so they cannot show which piece is one.
        page = council.table(meetings, query.format(token))
        for number, meeting in enumerate(meetings):
            page = page.replace(meeting.body, f'<a href="/meeting/{number}">{meeting.body}</a>')
        server.serve("/meetings", page, HTML)

    serve("a81f03c2")
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    serve("77be19d0")
    assert run(crawler).changed == 0
    serve("c4d2e655", changed(1, agenda=4300))
    assert run(crawler).changed == 1


def test_a_new_version_of_every_document_is_a_change(server):
    server.serve("/meetings", council.table(query="?v=1"), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    server.serve("/meetings", council.table(query="?v=2"), HTML)
    assert run(crawler).changed == 7


def test_coming_meetings_without_documents_raise_no_alarm(server):
    past = [replace(meeting, agenda=5000 + n, minutes=6000 + n) for n, meeting in enumerate(MEETINGS)]
    server.serve("/meetings", council.table([MEETINGS[0], *past[1:]]), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    coming = [Meeting(meeting.day.replace("January", "March"), meeting.body) for meeting in MEETINGS]
    server.serve("/meetings", council.table([MEETINGS[0], *past[1:], *coming]), HTML)
    assert (run(crawler).status, len(records(crawler))) == ("ok", 16)


@pytest.mark.parametrize("query", ["", "?ticket=a81f03c2"])
def test_a_redesign_is_repaired_by_the_known_addresses(server, query):
    server.serve("/meetings", council.table(query=query), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    before = ids(crawler)
    meetings = [*MEETINGS, Meeting("29 January 2027", "Youth Forum", None, 4250)]
    server.serve("/meetings", council.cards(meetings, query and "?ticket=77be19d0"), HTML)
    report = run(crawler)
    assert (report.status, report.new, fresh(crawler).version.kind) == ("ok", 1, Version.REPAIRED)
    bare = [tuple(link and link.partition("?")[0] for link in pair) for pair in documents(crawler)]
    assert (ids(crawler)[:8], bare) == (before, council.documents(server.url(""), meetings))


def test_links_that_change_their_looks_alone_are_repaired_and_not_dropped(server, crawler):
    page = council.table().replace(">Agenda<", '><img src="/a.png"><').replace(">Minutes<", '><img src="/m.png"><')
    server.serve("/meetings", page.replace('<a href="/files', '</td><td><a href="/files'), HTML)
    report = run(crawler)
    assert report.status == "ok", report.message
    assert documents(crawler) == council.documents(server.url(""))


def test_a_doubtful_link_is_accepted_in_review(server, editor):
    meetings = [replace(meeting, minutes=None) for meeting in MEETINGS]
    server.serve("/meetings", council.table(meetings), HTML)
    marks = {name: text for name, text in EXAMPLE["marks"].items() if name != "minutes"}
    crawler = add_crawler(server.url("/meetings"), examples=[{"marks": marks}], types=TYPES)
    meetings.append(Meeting("29 January 2027", "Youth Forum", 4250))
    server.serve("/meetings", council.table(meetings).replace('4250.pdf">Agenda', '4250.pdf">Summons'), HTML)
    assert run(crawler).held == 1
    [case] = review.cases(editor)
    assert "4250.pdf" in case.text_content()
    review.answer(editor, case, "accept")
    assert documents(crawler) == council.documents(server.url(""), meetings)


def test_an_exported_definition_gives_the_same_links(server, crawler):
    server.serve("/meetings", council.table(MEETINGS[1:]), HTML)
    exported = definitions.definition_json(crawler)
    copy = add_crawler(server.url("/meetings"), **json.loads(exported) | {"name": "copy"})
    assert documents(copy) == documents(crawler)[1:]


def exported(crawler, format):
    return b"".join(exports.export(fresh(crawler), FORMATS[format]))


def test_every_export_has_the_address(server, crawler):
    address = server.url(council.address(4101))
    field = valid_xml(exported(crawler, "xml")).find("record/field[@name='agenda']")
    assert (field.get("type"), field.get("value"), field.text) == ("link", address, "Agenda")
    cells = [cell for cell in load_workbook(io.BytesIO(exported(crawler, "xlsx"))).active[2] if cell.hyperlink]
    assert (cells[0].value, cells[0].hyperlink.target) == (address, address)
    assert f",{address}," in exported(crawler, "csv").decode()
    assert f'agenda: &lt;a href="{address}"&gt;' in exported(crawler, "rss").decode()
    assert f"agenda: {address}" in exported(crawler, "ics").decode().replace("\r\n ", "")


def test_only_safe_addresses_are_offered_for_a_click(server, editor):
    page = (
        council.table().replace(council.address(4104), "ms-word://open/4104").replace(council.address(4112), "tel:112")
    )
    server.serve("/meetings", page, HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    assert documents(crawler)[1][0] == "ms-word://open/4104"
    offered = html.fromstring(editor.get(crawler.get_absolute_url()).text).xpath("//td[@data-label='agenda']//a/@href")
    assert sorted(offered) == [*(server.url(council.address(number)) for number in (4101, 4120, 4126, 4131)), "tel:112"]
    assert load_workbook(io.BytesIO(exported(crawler, "xlsx"))).active["C3"].hyperlink is None
    assert b'href="ms-word' not in exported(crawler, "rss")


def test_the_sources_key_stays_out_of_links(server):
    key = "?api_key=9f8e7d6c5b4a39281706"
    server.serve(f"/meetings{key}", council.table(query=f" (final).pdf{key}"), HTML)
    crawler = add_crawler(server.url(f"/meetings{key}"), examples=[EXAMPLE], types=TYPES)
    assert documents(crawler)[0][0] == server.url(council.address(4101, " (final).pdf"))


def test_a_link_is_corrected_by_its_address(server, crawler, editor):
    page = f"/crawlers/{crawler.pk}/records/{ids(crawler)[0]}"

    def correct(old, new):
        form = dict(html.fromstring(editor.get(page).text).find_class("stack")[0].form_values())
        return editor.post(page, {key: new if text == old and key[0] == "f" else text for key, text in form.items()})

    source = server.url(council.address(4101))
    assert "Write it like https://" in correct(source, "javascript:alert(1)").text
    correct(source, "https://example.org/agenda.pdf")
    assert documents(crawler)[0][0] == "https://example.org/agenda.pdf"
    correct("https://example.org/agenda.pdf", source)
    assert records(crawler)[0]["text"]["agenda"] == "Agenda"


def test_any_link_can_lead_to_the_own_page_whose_links_are_fields_too(server):
    def serve(number, token, video="film"):
        links = f'<a href="/share">Share</a> <a href="/{video}/{number}?key={token}">Watch the recording</a>'
        page = council.page(f"<h1>Minutes</h1><p>Chair: Councillor {number}</p><p>{links}</p>")
        server.serve(council.address(number), page, HTML)

    numbers = [meeting.minutes for meeting in MEETINGS if meeting.minutes]
    for number in numbers:
        serve(number, "a81f03c2")
    server.serve("/meetings", council.table(), HTML)
    detail = [{"marks": {"chair": "Councillor 4177", "video": "Watch the recording"}}]
    types = TYPES | {"video": "link"}
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=types, own_page="minutes", detail=detail)
    run(crawler)
    found = records(crawler)
    assert [record["link"] for record in found] == [minutes for _, minutes in documents(crawler)]
    assert [record["values"]["video"] for record in found if record["link"]] == [
        server.url(f"/film/{number}?key=a81f03c2") for number in numbers
    ]

    for number in numbers:
        serve(number, "77be19d0", "clip" if number == 4180 else "film")
    details.request_refresh([crawler])
    assert run(crawler).changed == 1


def test_a_feeds_links_change_its_records_and_not_their_ids(server):
    server.serve("/feed", council.feed(), "application/rss+xml")
    crawler = add_crawler(server.url("/feed"), examples=[EXAMPLE], types=TYPES)
    before = ids(crawler)
    server.serve("/feed", council.feed(changed(1, agenda=4300)), "application/rss+xml")
    assert run(crawler).changed == 1
    assert (ids(crawler), documents(crawler)) == (before, council.documents(server.url(""), changed(1, agenda=4300)))


@pytest.mark.parametrize(("query", "is_renewed"), [("?Expires=17{0}&Signature=f{0}c", True), ("?ticket=f{0}c", False)])
def test_a_signed_address_is_renewed_without_being_a_change(server, query, is_renewed):
    server.serve("/meetings", council.table(query=query.format(81030211)), HTML)
    crawler = add_crawler(server.url("/meetings"), examples=[EXAMPLE], types=TYPES)
    before = records(crawler)[0]
    cursor = fresh(crawler).change
    server.serve("/meetings", council.table(query=query.format(77051942)), HTML)
    assert run(crawler).changed == 0
    after = records(crawler)[0]
    assert after["updated"] == before["updated"]
    assert ("77051942" in after["values"]["agenda"], "77051942" in after["link"]) == (is_renewed, is_renewed)
    assert (fresh(crawler).change > cursor) == is_renewed


@pytest.mark.parametrize(
    "item",
    [
        "<li><b>{day} May 2027</b> {link}",
        "<li>{link} <b>{day} May 2027</b>",
        "<li><b>{day} May 2027</b> <i>7:30</i> pm {link}",
        "<li>{day} May 2027, 7:30 pm {link}",
        "<li><time datetime='{day} May 2027'>soon</time> {link}",
        "<li><time datetime='{day} May 2027'>soon</time> <i>7:30</i> pm {link}",
    ],
)
def test_links_go_to_their_dates_on_an_own_page(server, item):
    days = {"Salt": [3, 4], "The Long Night of the Bees": [5, 6, 7], "Moth": [8, 9]}
    for number, (title, own) in enumerate(days.items()):
        items = "".join(item.format(day=day, link=f"<a href=/t/{day}>Tickets</a>" * (day != 6)) for day in own)
        server.serve(f"/{number}", council.page(f"<h1>{title}</h1><p>A play in two acts.</p><ul>{items}</ul>"), HTML)
    cards = [f"<div class=play><h3><a href=/{number}>{title}</a></h3></div>" for number, title in enumerate(days)]
    server.serve("/plays", council.page("".join(cards)), HTML)
    marks = {"date": ["3 May 2027", "4 May 2027"], "tickets": ["Tickets", "Tickets"]}
    if "datetime" in item:
        marks["date"] = [{"text": text, "attribute": "datetime"} for text in marks["date"]]
    if "7:30" in item:
        marks["time"] = ["7:30", "7:30"]
    crawler = add_crawler(
        server.url("/plays"),
        examples=[{"marks": {"title": "Salt"}}],
        detail=[{"marks": marks | {"about": "A play in two acts."}}],
        types={"date": "date", "time": "time", "tickets": "link"},
        many=list(marks),
        record_for_each="date",
    )
    run(crawler)
    found = sorted((record["values"]["date"], record["values"].get("tickets", "")) for record in records(crawler))
    assert found == [(f"2027-05-0{day}", server.url(f"/t/{day}") * (day != 6)) for day in range(3, 10)]
