import pytest

from crawlers.formats import EmbeddedList, embedded_lists, obstacle, read
from crawlers.sources import clean_address

SHEET = "https://docs.google.com/spreadsheets/d/1aB_c-0123456789"
PUBLISHED = "https://docs.google.com/spreadsheets/d/e/2PACX-1v0123456789"
CALENDAR = "https://calendar.google.com/calendar/ical/hall%40example.org/public/basic.ics"


def offers(body, url="https://example.org/agenda/"):
    return embedded_lists(read(f"<!doctype html><html>{body}".encode(), url).page)


@pytest.mark.parametrize(
    "frame",
    [
        '<iframe src="//shop.example.net/list?a=1&amp;b=2" width="100%" height="0"></iframe>',
        '<iframe src="about:blank" data-src="https://shop.example.net/list?a=1&b=2"></iframe>',
        '<iframe src="/blank.html" data-lazy-src="https://shop.example.net/list?a=1&b=2"></iframe>',
        '<iframe data-src-cmplz="https://shop.example.net/list?a=1&b=2" style="display:none"></iframe>',
        '<frameset><frame src="https://shop.example.net/list?a=1&b=2"></frameset>',
    ],
)
def test_a_frame_is_offered_once(frame):
    assert offers(frame * 2) == [EmbeddedList("https://shop.example.net/list?a=1&b=2", "shop.example.net")]


@pytest.mark.parametrize(
    "attributes",
    [
        'src="https://www.youtube-nocookie.com/embed/x"',
        'src="https://www.google.com/maps/embed?pb=1"',
        'src="https://player.example.net/1"',
        'src="https://example.net/count" style="width: 1px; height: 1px"',
        'src="https://example.net/offer" width="728" height="90"',
        'src="https://example.net/offer" width="300" height="250"',
        'src="season.pdf"',
        'src="javascript:false"',
        'src="http://[broken"',
        'src="#"',
        'srcdoc="<p>Hello"',
    ],
)
def test_what_cannot_be_a_list_is_not_offered(attributes):
    assert offers(f"<iframe {attributes}></iframe>") == []


def test_a_published_sheet_or_calendar_leads_to_its_data():
    calendars = "src=aGFsbEBleGFtcGxlLm9yZw&src=en.uk%23holiday%40group.v.calendar.google.com&src=b@example.org"
    found = offers(
        f'<iframe title="Our  dates" src="{PUBLISHED}/pubhtml?gid=7&amp;single=true&amp;widget=true"></iframe>'
        f'<iframe src="https://calendar.google.com/calendar/embed?{calendars}&ctz=UTC"></iframe>'
    )
    assert found == [
        EmbeddedList(f"{PUBLISHED}/pub?output=csv&gid=7", "Our dates"),
        EmbeddedList(CALENDAR, "Calendar"),
        EmbeddedList(CALENDAR.replace("hall", "b"), "Calendar 2"),
    ]
    assert offers("<table>", f"{PUBLISHED}/pubhtml") == [EmbeddedList(f"{PUBLISHED}/pub?output=xlsx", "Spreadsheet")]


def test_a_page_with_nothing_but_a_frame_is_no_empty_shell():
    page = b'<html><script src="count.js"></script><iframe src="list.html"></iframe>'
    assert obstacle(read(page, "https://example.org/")) is None
    assert offers(page.decode()) == [EmbeddedList("https://example.org/agenda/list.html", "list.html")]


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        (f"{SHEET}/edit?usp=sharing", f"{SHEET}/export?format=xlsx"),
        (f"{SHEET}/edit?gid=0#gid=42", f"{SHEET}/export?format=csv&gid=42"),
        (SHEET.removeprefix("https://").replace("/d/", "/u/1/d/"), f"{SHEET}/export?format=xlsx"),
        (f"{SHEET}/export?format=ods", f"{SHEET}/export?format=ods"),
        (f"{PUBLISHED}/pubhtml", f"{PUBLISHED}/pubhtml"),
        ("https://calendar.google.com/calendar/u/0/embed?src=hall@example.org", CALENDAR),
        ("https://calendar.google.com/calendar/u/0?cid=aGFsbEBleGFtcGxlLm9yZw", CALENDAR),
        (CALENDAR, CALENDAR),
    ],
)
def test_a_pasted_sheet_or_calendar_becomes_the_address_of_its_data(pasted, meant):
    assert clean_address(pasted) == meant
