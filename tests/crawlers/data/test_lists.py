"""Finding the records in answers as services give them, and refusing those that have none."""

import json

import pytest

import crawlers
from crawlers.formats import UnreadableDocument
from crawlers.formats.data.lists import data_lists, has_list
from crawlers.formats.data.roles import ranked_parts

URL = "https://example.org/api/events"
TITLES = ["Čaj o páté", "Quiz & Co", "月の夜"]
EVENTS = [
    {"id": 70 + 3 * n, "title": title, "start": f"2027-01-1{n}T20:00:00", "url": f"/e/{n}"}
    for n, title in enumerate(TITLES)
]
FACETS = [{"name": f"Genre {n}", "count": n} for n in range(40)]
AS_JSON = json.dumps(EVENTS, ensure_ascii=False)
AS_ARRAYS = [list(event.values()) for event in EVENTS]


def read(data):
    if not isinstance(data, str | bytes):
        data = json.dumps(data)
    return crawlers.read(data.encode() if isinstance(data, str) else data, url=URL)


def as_xml(template):
    return "".join(template.format(**event | {"title": event["title"].replace("&", "&amp;")}) for event in EVENTS)


ELEMENTS = as_xml("<event><title>{title}</title><start>{start}</start></event>")
SHAPES = {
    "array": (EVENTS, "title"),
    "wordpress": (
        [
            one | {"title": {"rendered": one["title"]}, "_embedded": {"wp:term": [FACETS]}, "tags": [1, 2]}
            for one in EVENTS
        ],
        "title.rendered",
    ),
    "json-api": (
        {
            "data": [{"type": "node--event", "attributes": one} for one in EVENTS],
            "included": [{"attributes": one} for one in FACETS],
        },
        "attributes.title",
    ),
    "graphql": (
        {"data": {"site": {"events": {"edges": [{"cursor": "YQ==", "node": one} for one in EVENTS]}}}},
        "node.title",
    ),
    "elasticsearch": (
        {
            "hits": {"hits": [{"_score": 1.0, "_source": one} for one in EVENTS]},
            "aggregations": {"genre": {"buckets": FACETS}},
        },
        "_source.title",
    ),
    "algolia": ({"results": [{"hits": EVENTS, "nbHits": 3, "facets": {"genre": {"Jazz": 3}}}]}, "title"),
    "odata": (
        {"d": {"results": [{"__metadata": {"uri": "https://example.org/a.svc/E(1)"}} | one for one in EVENTS]}},
        "title",
    ),
    "arcgis": (
        {
            "fields": [{"name": f"F{n}", "type": "esriFieldTypeString", "alias": f"Field {n}"} for n in range(30)],
            "features": [{"attributes": one, "geometry": {"rings": [[[1.5, 2.5]] * 50]}} for one in EVENTS],
        },
        "attributes.title",
    ),
    "socrata": (
        {"meta": {"view": {"columns": [{"name": key, "fieldName": key} for key in EVENTS[0]]}}, "data": AS_ARRAYS},
        "title",
    ),
    "squarespace": (
        {
            "website": EVENTS[0] | {"title": "Club"},
            "upcoming": EVENTS,
            "past": [one | {"title": "Old"} for one in EVENTS * 9],
        },
        "title",
    ),
    "sheets": ({"range": "A1:D4", "values": [list(EVENTS[0]), *AS_ARRAYS]}, "title"),
    "datatables": ({"draw": 1, "aaData": AS_ARRAYS}, "1"),
    "columns": ({"recent": {key: [one[key] for one in EVENTS] for key in EVENTS[0]}}, "title"),
    "by id": ({"events": {str(one["id"]): one for one in EVENTS}}, "title"),
    "firebase": ({f"-Nx{letter}aB_cDeFgHiJkLmNo": one for letter, one in zip("abc", EVENTS, strict=True)}, "title"),
    "by date": ({"2027-01-10": EVENTS[:1], "2027-01-11": [], "2027-01-12": EVENTS[1:]}, "title"),
    "by month and day": ({"2027": {"1": {"10": EVENTS[:2]}, "2": {"3": EVENTS[2:]}}}, "title"),
    "days": (
        {"days": [{"date": "2027-01-10", "events": EVENTS[:2]}, {"date": "2027-01-12", "events": EVENTS[2:]}]},
        "title",
    ),
    "pages": ([EVENTS[:2], EVENTS[2:]], "title"),
    "with an index": ({"result": {"uids": ["70"], **{str(one["id"]): one for one in EVENTS}}}, "title"),
    "by weekday": ({"lundi": EVENTS[:1], "mardi": EVENTS[1:]}, "title"),
    "texts by date": ({one["start"][:10]: one["title"] for one in EVENTS}, "(text)"),
    "queries": (
        {"queries": [{"data": [{"title": "Home", "href": "/"}]}, {"data": {"a": 1}}, {"data": EVENTS}]},
        "title",
    ),
    "total first": ([{"page": 1, "total": 3}, EVENTS], "title"),
    "details": (
        [one | {"cast": [{"name": f"Actor {n}", "url": f"/a/{n}"} for n in range(30)]} for one in EVENTS],
        "title",
    ),
    "named values": (
        [{"id": one["id"], "fields": [{"name": k, "value": v} for k, v in one.items()]} for one in EVENTS],
        "fields.title",
    ),
    "asp.net": ({"d": AS_JSON}, "title"),
    "text of json": (json.dumps(AS_JSON), "title"),
    "jsonp": (f"/**/ typeof jQuery3_1 === 'function' && jQuery3_1({AS_JSON});", "title"),
    "prefix": (f")]}}',\n{AS_JSON}", "title"),
    "loop": (f"for (;;);{AS_JSON}", "title"),
    "warning before": (
        f"<br />\n<b>Warning</b>: Undefined index in <b>/a.php</b> on line <b>3</b><br />\n{AS_JSON}",
        "title",
    ),
    "warning after": (f"{AS_JSON}\n<!-- cached -->", "title"),
    "written by hand": (f"// Made today\n{AS_JSON[:-1]} /* all */,\n]", "title"),
    "files": (
        [
            one
            | {
                "files": [
                    {"made": one["start"], "due": one["start"], "url": f"/f/{n}.pdf", "kind": f"K{n}"} for n in range(9)
                ]
            }
            for one in EVENTS
        ],
        "title",
    ),
    "by town": ({"made": "today", "Gent": EVENTS[:1], "Lille": EVENTS[1:2], "Aachen": EVENTS[2:]}, "title"),
    "widgets": ({"widgetcomp-k1b2c3d4": {"events": EVENTS[:2]}, "widgetcomp-m5n6p7q8": {"events": EVENTS}}, "title"),
    "xml with short names": ("<r>" + as_xml("<i><t>{title}</t><d>{start}</d></i>") + "</r>", "t"),
    "xml with markup": ("<r>" + as_xml("<e><t><p><b>{title}</b></p></t><d>{start}</d></e>") + "</r>", "t"),
    "xml that names feeds": (
        "<r>" + as_xml("<item><title>{title}</title><feed>https://a.example/</feed></item>") + "</r>",
        "title",
    ),
    "xml of two kinds": (f"<r>{ELEMENTS.replace('event', 'play', 2)}</r>", "title"),
    "xml with numbered names": (
        "<r>" + as_xml("<e{id}><title>{title}</title><on>{start}</on></e{id}>") + "</r>",
        "title",
    ),
    "an envelope with a title": (
        {"title": "Agenda", "made": "2027-01-01", "url": "/a", "r": [{"t": one} for one in TITLES]},
        "t",
    ),
    "cells": ({"table": {"cols": FACETS[:4], "rows": [{"c": [{"v": v} for v in one]} for one in AS_ARRAYS]}}, "c.1.v"),
    "no header": ([[TITLES[0], "Jan 10", "Free"], [TITLES[1], "Jan 11", "€ 5"], [TITLES[2], "Jan 12", "€ 6"]], "0"),
    "assigned": (f"var events = {AS_JSON};", "title"),
    "lines": ("\r\n".join(map(json.dumps, EVENTS)) + "\n\n", "title"),
    "quotes a page": ([one | {"body": "<html><rss><p>\nBEGIN:VCALENDAR"} for one in EVENTS], "title"),
    "utf-8 with a mark": (AS_JSON.encode("utf-8-sig"), "title"),
    "utf-16": (AS_JSON.encode("utf-16"), "title"),
    "utf-16 without a mark": (AS_JSON.encode("utf-16-be"), "title"),
    "xml": (f"<events>{ELEMENTS}</events>", "title"),
    "xml in utf-16": (f'<?xml version="1.0" encoding="UTF-16"?><events>{ELEMENTS}</events>'.encode("utf-16"), "title"),
    "xml with a hyphen": (f"<event-list>{ELEMENTS}</event-list>", "title"),
    "xml attributes": ("<table>" + as_xml('<row title="{title}" start="{start}"/>') + "</table>", "title"),
    "xml with a root like a feed's": (f"<feed>{ELEMENTS}</feed>", "title"),
    "xml that quotes a page": (f"<events><![CDATA[<html>]]>{ELEMENTS}</events>", "title"),
    "xml days": (f'<schedule><day date="2027-01-10"><room name="A">{ELEMENTS}</room></day></schedule>', "title"),
    "solr": (
        "<response><result>"
        + as_xml('<doc><str name="title">{title}</str><date name="start">{start}</date></doc>')
        + "</result></response>",
        "str.title",
    ),
    "soap": (
        f'<s:Envelope xmlns:s="urn:s"><s:Body><Result xmlns="urn:a">{ELEMENTS}</Result></s:Body></s:Envelope>',
        "title",
    ),
    "json in xml": (f"<string>{AS_JSON.replace('&', '&amp;')}</string>", "title"),
    "xml in xml": (f"<string><![CDATA[<events>{ELEMENTS}</events>]]></string>", "title"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_records_are_found(shape):
    data, part = SHAPES[shape]
    document = read(data)
    assert [row.parts.get(part) for row in document.rows] == TITLES
    records = crawlers.learn(document, [{"marks": {"title": TITLES[1]}}]).extract(read(data)).records
    assert [record.text["title"] for record in records] == TITLES


def test_what_an_answer_includes_reaches_its_records():
    hall = {"type": "hall", "id": "7"}
    data = [{"attributes": one, "relationships": {"hall": {"data": hall}}} for one in EVENTS]
    row = read({"data": data, "included": [hall | {"attributes": {"name": "Foyer"}}]}).rows[2]
    assert row.parts["relationships.hall.data.attributes.name"] == "Foyer"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("1 < 2 & <Hamlet> at R&B's, ?a=1&copy", "1 < 2 & <Hamlet> at R&B's, ?a=1&copy"),
        ("Fish &amp; chips &#8211; late", "Fish & chips – late"),
        ("<p>One<hr><li>Two &amp; <Hamlet><script>x</script>", "One\nTwo & <Hamlet>"),
        ("&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;", "Fish & chips"),
        (" One\r\n\r\ntwo\x00\ud83d ", "One\ntwo"),
        ("[Sold out] {late}", "[Sold out] {late}"),
    ],
)
def test_a_value_is_read_as_text(value, text):
    assert read([{"about": value}]).rows[0].parts == {"about": text}


def test_the_other_lists_are_offered():
    found = data_lists(read({"genreFacets": FACETS, "data": {"comingEvents": EVENTS}}))
    assert [(one.label, one.count, len(one.rows)) for one in found] == [
        ("Coming events", 3, 3),
        ("Genre facets", 40, 40),
    ]


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ({"events": EVENTS[:1]}, {"events": EVENTS}),
        ({"events": {"event": EVENTS[0]}}, {"events": {"event": EVENTS}}),
        ({"event": EVENTS[0], "genres": FACETS[:3]}, {"event": EVENTS}),
        ({"70": EVENTS[0]}, {str(one["id"]): one for one in EVENTS}),
        (json.dumps(EVENTS[0]), "\n".join(map(json.dumps, EVENTS))),
        (
            "<events><event><title>Čaj o páté</title><start>2027-01-10</start></event></events>",
            f"<events>{ELEMENTS}</events>",
        ),
        ("<events><event><title>Čaj o páté</title></event></events>", f"<events>{ELEMENTS}</events>"),
        (
            "<events><event><title>Čaj o páté</title><start>2027-01-10</start><a n='A'/><a n='B'/></event></events>",
            f"<events>{ELEMENTS}</events>",
        ),
        (
            f"<r><day><event><title>{TITLES[0]}</title><start>2027-01-10</start></event></day></r>",
            f"<r><day/><day>{ELEMENTS}</day></r>",
        ),
    ],
)
def test_a_list_of_one_is_the_same_list(one, several):
    for learned_on in (one, several):
        extractor = crawlers.learn(read(learned_on), [{"marks": {"title": TITLES[0]}}])
        assert len(extractor.extract(read(one)).records) == 1
        assert len(extractor.extract(read(several)).records) == 3


def later_rows(first, later):
    extractor = crawlers.learn(read(first), [{"marks": {"title": TITLES[0]}}])
    document = read(later)
    return extractor.extract(document).rows, has_list(document, extractor.list_path)


@pytest.mark.parametrize(
    "later",
    [
        {"events": []},
        {"events": None},
        {"events": {}},
        {"total": 0},
        {},
        {"events": [], "genres": FACETS},
        {"events": [], "error": None, "errors": [], "success": True, "status": 200, "message": "No events"},
        {"events": [], "user": {"loggedIn": False}},
    ],
)
def test_an_empty_list_is_empty(later):
    assert later_rows({"events": EVENTS}, later) == ([], True)


@pytest.mark.parametrize(
    "later", ["<events/>", '<events count="0">\n</events>', "<events><made>2027-01-01</made></events>"]
)
def test_xml_without_records_is_empty(later):
    assert later_rows(f"<events>{ELEMENTS}</events>", later) == ([], True)


def test_a_list_that_has_moved_is_not_taken_for_empty_or_for_another():
    assert later_rows({"events": EVENTS}, {"shows": EVENTS}) == ([], False)
    assert later_rows(EVENTS, {"events": EVENTS}) == ([], False)
    assert later_rows(f"<events>{ELEMENTS}</events>", f"<events>{ELEMENTS.replace('event', 'show')}</events>") == (
        [],
        False,
    )


@pytest.mark.parametrize(
    ("later", "said"),
    [
        (
            {"error": {"code": 403, "message": "Quota used up", "errors": [{"reason": "a"}]}},
            "Quota used up",
        ),
        (
            {"events": None, "errors": [{"message": "No such field", "locations": [{"line": 1, "column": 2}]}]},
            "No such field",
        ),
        ({"events": [], "success": False, "msg": "Sitzung abgelaufen"}, "Sitzung abgelaufen"),
        ({"events": [], "status": "error"}, "error instead"),
        ({"code": "rest_forbidden", "message": "Nee.", "data": {"status": 401}}, "Nee."),
        ({"type": "about:blank", "title": "Gone", "status": 410, "timestamp": "2027-01-01T00:00:00Z"}, "Gone"),
        ({"detail": "Authentication credentials were not provided."}, "Authentication"),
        ([{"message": "Session expired or invalid", "errorCode": "INVALID_SESSION_ID"}], "Session expired"),
        ({"Message": "Fehler", "StackTrace": "", "ExceptionType": "System.Exception"}, "Fehler"),
        ({"events": [], "loginRequired": True}, "sign-in"),
        ({"events": [], "errcode": 40001, "errmsg": "令牌无效"}, "令牌无效"),
        ({"redirect": "/login"}, "no list of records"),
        ("<html><form><input type=password></form></html>", "sign-in"),
        (
            "<Envelope><Body><Fault><faultstring>No key</faultstring></Fault></Body></Envelope>",
            "No key",
        ),
        ("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>", "Access Denied"),
    ],
)
def test_an_error_is_not_an_empty_list(later, said):
    with pytest.raises(UnreadableDocument, match=said):
        later_rows({"events": EVENTS}, later)


def test_records_that_are_about_errors_are_records():
    assert (
        len(
            read(
                [
                    {
                        "title": "Build 7",
                        "status": "failed",
                        "error": "timeout",
                        "branch": "main",
                        "started": "2027-01-01",
                    }
                ]
            ).rows
        )
        == 1
    )


def test_null_is_an_empty_array():
    assert later_rows(EVENTS, "null") == ([], True)


def test_feeds_and_pages_behind_odd_openings_stay_what_they_are():
    items = "<item><title>Quiz</title></item>" * 20
    assert len(read(f'["debug"]<rss><channel>{items}</channel></rss>').rows) == 20
    assert read('<?xml version="1.0"?><!DOCTYPE html><body><p>Quiz<br></body>').page


def test_a_feeds_extractor_refuses_data():
    extractor = crawlers.learn(read("<rss><channel><item><title>Quiz</title></item></channel></rss>"), [])
    with pytest.raises(UnreadableDocument, match="now gives data"):
        extractor.extract(read(EVENTS))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (AS_JSON[:-20], "data is cut off"),
        (AS_JSON.replace("}, {", "} {"), "data is damaged near line 1"),
        ('{"a": 1}\n{"a": 2}\noops\n{"a": 3}', "data is damaged near line 3"),
        (f"<events>{ELEMENTS}", "data is cut off"),
        ("[" * 100_000, "data is too much.*nested"),
        ('{"a":' * 500 + "1" + "}" * 500, "data is too much.*nested"),
        ("[" + '{"a":' * 500 + "1" + "}" * 500 + "]", "data is too much.*nested"),
        ("<z>" * 250 + "</z>" * 250, "data is too much.*nested"),
        ("<z>" * 5000 + "</z>" * 5000, "data is too much.*nested"),
        ("[" + '{"a":1},' * 100_000 + "{}]", "data is too much.*100,000 records"),
        (
            '<!DOCTYPE a [<!ENTITY x SYSTEM "file:///etc/hostname">]><events><e>&x;</e></events>',
            "data has instructions",
        ),
    ],
    ids=range(11),
)
def test_damaged_or_oversized_data_is_refused(text, said):
    with pytest.raises(UnreadableDocument, match=said):
        read(text)


def test_a_row_has_its_own_link_picture_and_id():
    def event(n):
        return {
            "index": n,
            "venue": {"id": n + 5, "url": f"https://example.org/halls/{n}"},
            "ticketUrl": f"https://shop.example/{n}",
            "self": f"https://example.org/api/v2/events/{n}",
            "eventId": f"e{n}",
            "fullUrl": f"/events/{n}",
            "poster": {"src": f"/p/{n}", "width": 800},
        }

    row = read([event(n) for n in range(3)]).rows[1]
    assert (row.link, row.image, row.guid) == ("https://example.org/events/1", "https://example.org/p/1", "e1")


def test_a_bare_file_name_is_no_link():
    assert read([{"title": "Vos v. State", "file": "2027WY1.pdf"}]).rows[0].link is None


def test_useful_parts_come_first_and_clutter_last():
    clutter = {"kind": "event", "etag": "a", "logo": {"width": 3}}
    events = [
        {"hash": f"9f8e7d6c5b4a39281706{n}", **clutter, **one, "seo": one["title"]} for n, one in enumerate(EVENTS)
    ]
    ranked = ranked_parts([row.parts for row in read(events).rows])
    assert [part.name for part in ranked if not part.is_clutter] == ["title", "start", "url"]
    assert ranked[0].name == "title"


def test_a_file_of_javascript_is_read_unless_it_is_cut_off():
    script = "var events = [{title: 'Quiz', note: '<p>Free</p>'}, {title: 'Jazz'}];"
    assert [row.parts for row in read(script).rows] == [{"title": "Quiz", "note": "Free"}, {"title": "Jazz"}]
    with pytest.raises(UnreadableDocument):
        read(script[:-8])
    with pytest.raises(UnreadableDocument, match="damaged"):
        read('show([{"title": "Quiz"}, {"title": "Jazz" "hall": "Loft"}, {"title": "Folk"}])')


def test_commands_that_insert_html_are_a_page():
    commands = [{"command": "settings", "merge": True}, {"command": "insert", "data": "<div><h3>Quiz</h3></div>"}]
    assert read(commands).page.text.strip() == "Quiz"


def test_the_properties_of_odata_in_atom_are_parts():
    service = "http://schemas.microsoft.com/ado/2007/08/dataservices"
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:d="{service}" xmlns:m="{service}/metadata">'
    entry = '<entry><content type="application/xml"><m:properties><d:Id>{id}</d:Id><d:Name>{title}</d:Name>'
    document = read(feed + as_xml(entry + "</m:properties></content></entry>") + "</feed>")
    assert [row.parts["d:Name"] for row in document.rows] == TITLES
