"""What belongs to each date of a production: its time, its link, its month and its badge."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

import crawlers
from crawlers.exports import export_of
from crawlers.exports.events import spans_of
from crawlers.gathering.gatherer import detail_row
from crawlers.learning import Options, learn_from_pages, place_on_page, with_for_each, with_rules
from crawlers.own_page_cells import extract_own_page
from crawlers.patterns.marks import MAX_MARKS, within_limit
from crawlers.rules import parse_rules

NOW = datetime(2027, 2, 1, tzinfo=UTC)
TYPES = {"date": "date", "time": "time"}
STATUS = [{"find": "status"}]
PLAYS = {"Salt": [3, 4, 10], "Bees": [12], "Moth": [5, 6], "Lamps": [20, 21, 22]}


def read(body, language="en"):
    html = f"<html lang={language}><meta charset=utf-8><nav><a href=/>Home</a></nav><main>{body}</main>"
    return crawlers.read(html.encode(), url="https://example.org/", fetched_at=NOW)


def cards(rests, language="en"):
    return read(
        "".join(f"<div class=play><h3>{name}</h3>{rest}</div>" for name, rest in zip(PLAYS, rests, strict=False)),
        language,
    )


def feed(*titles):
    items = "".join(f"<item><title>{title}</title></item>" for title in titles)
    data = f"<rss version='2.0'><channel><language>en</language>{items}</channel></rss>".encode()
    return crawlers.read(data, url="https://example.org/", fetched_at=NOW)


def learn(document, marks, types=TYPES, **options):
    extractor = crawlers.learn(document, [{"marks": marks}], types, **options)
    return crawlers.Extractor.from_json(extractor.to_json())


def values(result, *names):
    assert [held.reason for held in result.held] == []
    return [tuple(record.values.get(name) for name in names) for record in result.records]


ENTRIES = {
    "list": (
        "<ul>{}</ul>",
        "<li><b>{day} May 2027</b> <i>{time}</i> <u>Hall {hall}</u> <a href=/t/{day}>Book</a>",
    ),
    "table": ("<table>{}</table>", "<tr><td>{day} May 2027<td>{time}<td>Hall {hall}<td><a href=/t/{day}>Book</a>"),
    "time first": ("{}", "<p><i>{time}</i> <b>{day} May 2027</b> <u>Hall {hall}</u> <a href=/t/{day}>Book</a></p>"),
}


@pytest.mark.parametrize("marked", [("Salt", 3), ("Salt", 4), ("Bees", 12)], ids=str)
@pytest.mark.parametrize("layout", ENTRIES)
def test_a_single_field_beside_one_date_is_not_given_to_the_others(layout, marked):
    def own(day):
        return {"day": day, "time": f"{10 + day % 13}:30", "hall": "ABC"[day % 3]}

    around, entry = ENTRIES[layout]
    lists = [around.format("".join(entry.format(**own(day)) for day in days)) for days in PLAYS.values()]
    document = cards(f"{dates}<p class=price>£{len(dates)}</p>" for dates in lists)
    title, day = marked
    marks = {"title": title, "date": [f"{day} May 2027"], "time": own(day)["time"], "hall": f"Hall {own(day)['hall']}"}
    marks["price"] = f"£{len(lists[list(PLAYS).index(title)])}"
    marks["tickets"] = {"text": f"https://example.org/t/{day}", "attribute": "href"}
    result = learn(document, marks, TYPES | {"tickets": "link"}, record_for_each="date").extract(document)
    days = [day for days in PLAYS.values() for day in days]
    expected = [(own(day)["time"], f"Hall {own(day)['hall']}", f"https://example.org/t/{day}") for day in days]
    assert values(result, "time", "hall", "tickets") == expected
    assert all(record.values["price"].startswith("£") for record in result.records)


def test_a_time_is_a_dates_own_before_any_row_has_a_second_date():
    def season(*lists):
        return cards(
            "".join(f"<li><b>{day} May 2027</b> <i>{day}:30</i></li>" for day in days).join(["<ul>", "</ul>"])
            for days in lists
        )

    extractor = learn(
        season([11], [12], [13]), {"title": "Salt", "date": ["11 May 2027"], "time": "11:30"}, record_for_each="date"
    )
    assert values(extractor.extract(season([11], [14, 15])), "time") == [("11:30",), ("14:30",), ("15:30",)]


def test_a_single_time_among_the_dates_of_a_feed():
    document = feed("Salt | 3 May 20:00, 4 May 19:00", "Bees | 5 May 18:00, 7 May 17:00")
    extractor = learn(document, {"title": "Salt", "date": ["3 May", "4 May"], "time": "20:00"}, record_for_each="date")
    assert values(extractor.extract(document), "time") == [("20:00",), ("19:00",), ("18:00",), ("17:00",)]


@pytest.mark.parametrize(
    ("language", "months", "group", "day", "separator"),
    [
        ("en", ["May 2027", "June 2027"], "<h4>{}</h4><ul>{}</ul>", "<li>{}</li>", ""),
        ("de", ["Mai", "Juni"], "<div class=month><b>{}</b><p>{}</p></div>", "<a href=/t>{}.</a>", " "),
        ("fr", ["mai", "juin"], "<p>{} : {}</p>", "{}", ", "),
        ("ja", ["2027年5月", "2027年6月"], "<dl><dt>{}</dt>{}</dl>", "<dd>{}日</dd>", ""),
    ],
)
@pytest.mark.parametrize("is_own_page", [False, True])
def test_days_take_the_month_above_them(language, months, group, day, separator, is_own_page):
    def listed(*by_month):
        pairs = zip(months, by_month, strict=True)
        return "".join(group.format(month, separator.join(map(day.format, days))) for month, days in pairs if days)

    lists = [listed([13, 14], []), listed([30], [1, 30]), listed([], [8]), listed([9, 11], [])]
    ending = {"de": ".", "ja": "日"}.get(language, "")
    marked = [f"13{ending}", f"14{ending}"]
    if is_own_page:
        result = from_own_page(lists[0], lists[1], {"date": marked}, language, many=("date",))
        assert values(result, "date") == [(["2027-05-30", "2027-06-01", "2027-06-30"],)]
        return
    document = cards(lists, language)
    result = learn(document, {"title": "Salt", "date": marked}, many=["date"]).extract(document)
    assert values(result, "date")[1:3] == [(["2027-05-30", "2027-06-01", "2027-06-30"],), (["2027-06-08"],)]


def test_a_month_below_its_day_is_not_that_of_the_next_day():
    leaf = "<li><p class=day>{}</p><p class=month>{}</p></li>"
    lists = [leaf.format(13, "May") + leaf.format(14, "May"), leaf.format(30, "May") + leaf.format(1, "June")]
    document = cards(f"<p>April</p><ul>{leaves}</ul>" for leaves in lists)
    result = learn(document, {"title": "Salt", "date": ["13", "14"]}, many=["date"]).extract(document)
    assert not any("date" in record.values for record in result.records)


def test_an_odd_item_of_a_marked_row_leaves_the_others_their_values():
    document = feed("Salt | 3 May, TBA, 5 May", "Bees | 6 May, 7 May")
    extractor = learn(document, {"title": "Salt", "date": ["3 May", "TBA", "5 May"]}, many=["date"])
    records = extractor.extract(document).records
    assert records[0].text["date"] == "3 May\nTBA\n5 May"
    assert records[0].values["date"] == ["2027-05-03", "2027-05-05"]
    [exported, _] = export_of("plays", document, records, extractor.types, "UTC").records
    assert [span.start.day for span in spans_of(exported)] == [3, 5]


@pytest.mark.parametrize("kind", ["page", "feed"])
def test_the_guesses_of_a_long_list_can_be_confirmed(kind):
    names = [f"{first}{second}{third}" for first in "BDFGH" for second in "aeiou" for third in "lmnrst"]
    document = feed(*(f"{title} | {', '.join(cast)}" for title, cast in (("Salt", names[:2]), ("Bees", names))))
    if kind == "page":
        document = cards(f"<ul><li>{'<li>'.join(cast)}</ul>" for cast in (names[:2], names))
    result = learn(document, {"title": "Salt", "cast": names[:2]}, {}, many=["cast"]).extract(document)
    guessed = [*result.records, *result.held][1]
    marks = within_limit(result.rows[1], guessed.marks, ["cast"])
    assert len(marks) <= MAX_MARKS < len(guessed.marks)
    confirmed = {"title": "Bees", "cast": [mark.text(result.rows[1]) for mark in marks if mark.field == "cast"]}
    assert values(learn(document, confirmed, {}, many=["cast"]).extract(document), "cast")[1] == (names,)


PLAIN = "<article class=show><h3>{0}</h3><p class=when>{1} May 2027</p><p class=hall>Attic</p></article>"
BADGE = "<span class=flag>Sold out</span>"


@pytest.mark.parametrize(
    "wrapped",
    [
        PLAIN.replace("<h3>{0}</h3>", f"<div class=head><h3>{{0}}</h3>{BADGE}</div>"),
        PLAIN.replace("<p class=when>{1} May 2027</p>", f"<div>{BADGE}<p class=when>{{1}} May 2027</p></div>"),
        PLAIN.replace("<h3>", f"<div class=grey>{BADGE}<h3>").replace("</article>", "</div></article>"),
        PLAIN.replace("<h3>", f"<div class=grey><div class=top>{BADGE}<h3>").replace("</h3>", "</h3></div></div>"),
        f"<div class=full>{BADGE}{PLAIN}</div>",
        f"<div class=full>{PLAIN}<div class=ribbon>{BADGE}</div></div>",
    ],
)
def test_a_badge_that_brings_its_own_box(wrapped):
    def season(second):
        return read(
            "".join((second if name == "Bees" else PLAIN).format(name, days[0]) for name, days in PLAYS.items())
        )

    extractor = learn(season(PLAIN), {"title": "Salt", "date": "3 May 2027", "hall": "Attic"}, rules=STATUS)
    records = values(extractor.extract(season(wrapped)), "title", "date", "hall", "status")
    assert records[:2] == [("Salt", "2027-05-03", "Attic", None), ("Bees", "2027-05-12", "Attic", "sold out")]


def from_own_page(marked, later, marks, language="en", many=(), each=""):
    """Learn from one own page, and read another as a run does. The marking screen must show the same."""
    first, second = (read(f"<h1>Salt</h1>{body}", language) for body in (marked, later))
    options = Options(TYPES, many=many, reads_notices=True)
    detail = learn_from_pages(first, place_on_page(first, [{"marks": marks}]), options, is_single=True)
    listing = replace(feed("Salt"), language=language)

    def finished(extractor):
        return with_rules(with_for_each(extractor, each, [first]), parse_rules(STATUS), {}, has_finished_rows=False)

    extractor = finished(replace(crawlers.learn(listing, [], many=many), detail=detail, reads_notices=True))
    result = extractor.extract(listing, {0: detail_row(second, extractor)})
    assert not result.unread_details
    assert values(extract_own_page(second, finished(detail)), "date", "status") == values(result, "date", "status")
    return result


LEAD = "<p class=lead>An evening in May</p>"


@pytest.mark.parametrize(
    ("more", "status"),
    [
        (BADGE, "sold out"),
        ("<div class=alert><p>This event has been cancelled.</p></div>", "cancelled"),
        ("<div class=buy><span>From £12</span> <button disabled>Ausverkauft</button></div>", "sold out"),
        (f"<aside>{BADGE}</aside>", None),
        (f"<div class=also><a href=/bees>Bees</a> {BADGE}</div>", None),
        (f"<ul><li>Stalls {BADGE}</li><li>Balcony £12</li></ul>", None),
        (f"<div class=day><b>3 May</b> {BADGE}</div><div class=day><b>4 May</b></div>", None),
        ("<span hidden>Sold out</span>", None),
    ],
)
def test_an_unmarked_badge_on_an_own_page(more, status):
    assert values(from_own_page(LEAD, LEAD + more, {"lead": "An evening in May"}), "status") == [(status,)]


@pytest.mark.parametrize(
    ("around", "entry"),
    [
        ("<table>{}</table>", "<tr><td>{0} May 2027<td>{0}:30<td>{1}"),
        ("<table>{}</table>", "<tr><td>{1}<td>{0} May 2027<td>{0}:30"),
        ("<p>{}</p>", "{0} May 2027 at {0}:30 {1}<br>"),
        ("{}", "<div class=on><div class=when><p>{0} May 2027</p><p>{0}:30</p></div><div class=buy>{1}</div></div>"),
    ],
)
@pytest.mark.parametrize("full", [11, 12, 13])
def test_a_badge_on_an_own_page_is_about_its_date(around, entry, full):
    def dates(full):
        entries = [entry.format(day, BADGE if day == full else "<a href=/t>Book</a>") for day in (11, 12, 13)]
        return around.format("".join(entries))

    marks = {"date": ["11 May 2027", "12 May 2027"], "time": ["11:30", "12:30"]}
    options = {"many": ("date", "time")}
    result = from_own_page(dates(0), dates(full), marks, each="date", **options)
    assert values(result, "time", "status") == [
        (f"{day}:30", "sold out" if day == full else None) for day in (11, 12, 13)
    ]
    assert values(from_own_page(dates(0), dates(full), marks, **options), "status") == [(None,)]


def test_a_notice_between_the_dates_of_one_text():
    dates = "<p class=lead>Soon</p><p class=dates>11 May 2027, 12 May 2027{}, 13 May 2027</p>"
    marks = {"lead": "Soon", "date": ["11 May 2027", "12 May 2027"]}
    result = from_own_page(dates.format(""), dates.format(f" {BADGE}"), marks, many=("date",), each="date")
    assert values(result, "status") == [(None,), ("sold out",), (None,)]


@pytest.mark.parametrize(
    ("around", "plain", "changed", "expected"),
    [
        ("<table>{}</table>", "<tr><td><td>{} May 2027", f"<tr><td>{BADGE}<td>{{}} May 2027", "sold out"),
        ("<ul>{}</ul>", "<li>{} May 2027", "<li>{} May 2027 <img src=x.png alt=Cancelled>", "cancelled"),
        ("<ul>{}</ul>", "<li>{} May 2027", "<li><s>{} May 2027</s> <b>Cancelled</b>", "cancelled"),
        ("<p>{}</p>", "{} May 2027<br>", "<s>{} May 2027</s> <b>Cancelled</b><br>", "cancelled"),
    ],
)
@pytest.mark.parametrize("odd", [11, 12, 13])
def test_a_badge_in_a_row_goes_to_no_other_date(around, plain, changed, expected, odd):
    def dates(*days):
        return around.format("".join((changed if day == odd else plain).format(day) for day in days))

    document = cards([dates(3, 4), dates(11, 12, 13), dates(20, 21)])
    marks = {"title": "Salt", "date": ["3 May 2027", "4 May 2027"]}
    result = learn(document, marks, record_for_each="date", rules=STATUS).extract(document)
    statuses = dict(values(result, "date", "status"))
    # A date that is struck out may have no record at all.
    assert statuses.pop(f"2027-05-{odd}", expected if "<s>" in changed else None) == expected
    assert list(statuses.values()) == [None] * 6


def test_a_badge_below_all_dates_is_about_each():
    listed = "<ul><li>{} May 2027<li>{} May 2027</ul><p>{}</p>"
    document = cards([listed.format(3, 4, "On sale"), listed.format(5, 6, BADGE), listed.format(7, 8, "On sale")])
    extractor = learn(document, {"title": "Salt", "date": ["3 May 2027"]}, record_for_each="date", rules=STATUS)
    assert values(extractor.extract(document), "status")[1:5] == [(None,), ("sold out",), ("sold out",), (None,)]


def test_two_days_with_the_same_times_of_which_one_is_sold_out():
    day = "<li><b>{} May 2027</b> <i>14:00</i> {} <i>20:00</i>"
    document = cards(f"<ul>{days}</ul>" for days in (day.format(3, ""), day.format(5, BADGE) + day.format(6, "")))
    marks = {"title": "Salt", "date": ["3 May 2027"], "time": ["14:00", "20:00"]}
    result = learn(document, marks, many=["time"], record_for_each="date", rules=STATUS).extract(document)
    assert values(result, "time", "status")[2:] == [
        ("14:00", "sold out"),
        ("20:00", None),
        ("14:00", None),
        ("20:00", None),
    ]
