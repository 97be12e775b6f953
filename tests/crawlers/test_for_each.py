from datetime import UTC, date, datetime
from xml.sax.saxutils import escape

import pytest

import crawlers
from crawlers.exports import export_of
from crawlers.facts import Facts
from crawlers.identity.children import Child, pair_children

TYPES = {"date": "date", "time": "time", "tickets": "link"}
FETCHED = datetime(2027, 2, 1, tzinfo=UTC)


def page(*cards):
    body = "".join(f"<div class=play><h3>{title}</h3>{rest}</div>" for title, rest in cards)
    return crawlers.read(f"<html lang=en><main>{body}</main>".encode(), url="https://example.org/", fetched_at=FETCHED)


def feed(*titles):
    items = "".join(f"<item><title>{escape(title)}</title></item>" for title in titles)
    data = f"<rss version='2.0'><channel><language>en</language>{items}</channel></rss>".encode()
    return crawlers.read(data, url="https://example.org/", fetched_at=FETCHED)


def learn(document, *examples, each="date", **options):
    many = [name for marks in examples for name, given in marks.items() if isinstance(given, list)]
    marked = [{"marks": marks} for marks in examples]
    extractor = crawlers.learn(document, marked, TYPES, many=many, record_for_each=each, **options)
    return crawlers.Extractor.from_json(extractor.to_json())


def values(extractor, document, *names):
    result = extractor.extract(document)
    assert not result.held
    return [tuple(record.values.get(name) for name in names) for record in result.records]


def test_times_and_links_go_to_their_dates_but_genres_stay_whole():
    def card(genres, *dates):
        lines = ""
        for day, time, link in dates:
            lines += f"<li><b>{day} May 2027</b> " + f"<span class=t>{time}</span> " * bool(time)
            lines += f"<a href=/t/{link}>Tickets</a>" * bool(link)
        return f"<p>{' '.join(f'<i>{genre}</i>' for genre in genres)}</p><ul>{lines}</ul>"

    document = page(
        ("Salt", card(["Drama", "Music"], (3, "20:00", 1), (4, "19:00", 2))),
        ("Bees", card(["Dance", "Circus", "Mime"], (5, "", 3), (6, "18:00", 0), (7, "17:00", 4))),
        ("Moth", card(["Opera"], (8, "21:00", 5))),
    )
    marks = {"title": "Salt", "genres": ["Drama", "Music"], "date": ["3 May 2027", "4 May 2027"]}
    links = [{"text": f"https://example.org/t/{number}", "attribute": "href"} for number in (1, 2)]
    extractor = learn(document, marks | {"time": ["20:00", "19:00"], "tickets": links})
    assert values(extractor, document, "date", "time", "tickets", "genres")[2:] == [
        ("2027-05-05", None, "https://example.org/t/3", ["Dance", "Circus", "Mime"]),
        ("2027-05-06", "18:00", None, ["Dance", "Circus", "Mime"]),
        ("2027-05-07", "17:00", "https://example.org/t/4", ["Dance", "Circus", "Mime"]),
        ("2027-05-08", "21:00", "https://example.org/t/5", ["Opera"]),
    ]


def test_what_stands_before_its_date_goes_to_that_date():
    def card(*dates):
        lines = [
            f"<a href=/t/{day}><img src=t.png></a>" * has_link + f"<b>{day} May 2027</b>" for day, has_link in dates
        ]
        return f"<ul><li>{'<li>'.join(lines)}</ul>"

    document = page(("Salt", card((3, True), (4, True))), ("Bees", card((5, False), (6, True), (7, False))))
    links = [{"text": f"https://example.org/t/{day}", "attribute": "href"} for day in (3, 4)]
    extractor = learn(document, {"title": "Salt", "date": ["3 May 2027", "4 May 2027"], "tickets": links})
    assert values(extractor, document, "tickets")[2:] == [(None,), ("https://example.org/t/6",), (None,)]


@pytest.mark.parametrize("each", ["date", "time"])
def test_a_day_with_several_times_is_several_records(each):
    def card(*days):
        blocks = [
            f"<h4>{day} May 2027</h4>{' '.join(f'<span>{time}</span>' for time in times)}" for day, *times in days
        ]
        return "".join(f"<div class=day>{block}</div>" for block in blocks)

    document = page(
        ("Salt", card((3, "14:00", "20:00"), (4, "19:00"))),
        ("Bees", card((5, "18:00"), (6, "11:00", "15:00", "21:00"))),
    )
    marks = {"title": "Salt", "date": ["3 May 2027", "4 May 2027"], "time": ["14:00", "20:00", "19:00"]}
    assert values(learn(document, marks, each=each), document, "date", "time")[3:] == [
        ("2027-05-05", "18:00"),
        ("2027-05-06", "11:00"),
        ("2027-05-06", "15:00"),
        ("2027-05-06", "21:00"),
    ]


def test_dates_in_one_text_share_their_month_and_the_rows_time():
    document = feed(
        "Salt | 3, 4 and 10 May 2027 | 20:00", "Bees | 12 June 2027 | 18:30", "Moth | 1 and 2 July 2027 | 21:00"
    )
    extractor = learn(document, {"title": "Salt", "date": ["3", "4", "10 May 2027"], "time": "20:00"})
    assert values(extractor, document, "title", "date", "time")[2:] == [
        ("Salt", "2027-05-10", "20:00"),
        ("Bees", "2027-06-12", "18:30"),
        ("Moth", "2027-07-01", "21:00"),
        ("Moth", "2027-07-02", "21:00"),
    ]


def test_a_time_after_several_dates_is_that_of_each():
    document = feed("Salt | 3 May 20:00, 4 May 19:00", "Bees | 5 May, 6 May 18:00, 7 May 17:00")
    extractor = learn(document, {"title": "Salt", "date": ["3 May", "4 May"], "time": ["20:00", "19:00"]})
    assert values(extractor, document, "time")[2:] == [("18:00",), ("18:00",), ("17:00",)]


def test_rules_judge_each_date_and_rescue_the_others_from_an_odd_one():
    document = feed("Salt | 3 May, 4 May", "Bees | 5 May, 31 June, 7 May, 7 May")
    rules = [{"in": "date", "replace": "31 June", "with": "6 May"}, {"if": "date", "is": "2027-05-03", "then": "skip"}]
    extractor = learn(document, {"title": "Salt", "date": ["3 May", "4 May"]}, rules=rules)
    assert values(extractor, document, "date") == [(f"2027-05-0{day}",) for day in (4, 5, 6, 7)]


def test_a_single_extraction_gives_a_date_the_same_id_when_another_has_gone():
    documents = [feed("Salt | 3 May, 4 May", "Bees | 5 May"), feed("Salt | 4 May", "Bees | 5 May")]
    extractor = learn(documents[0], {"title": "Salt", "date": ["3 May", "4 May"]})
    ids = []
    for document in documents:
        export = export_of("plays", document, extractor.extract(document).records, extractor.types, "UTC")
        ids.append([record.id for record in export.records])
    assert ids[0][1:] == ids[1]


@pytest.mark.parametrize(("each", "said"), [("day", "no field has that name"), (["date"], "the name of one field")])
def test_a_wrong_field_is_named(each, said):
    with pytest.raises(crawlers.FieldmarkError, match=said):
        learn(feed("Salt | 3 May, 4 May"), {"title": "Salt", "date": ["3 May", "4 May"]}, each=each)


def children(text):
    """From "5 20:00, 12", which are days of March."""
    found = []
    for one in filter(None, text.split(", ")):
        day, _, time = one.partition(" ")
        facts = Facts({"date": f"{day} March", "time": time}, {"date": f"2027-03-{day:0>2}", "time": time})
        found.append(Child.of(facts, ["date", "time"], TYPES))
    return found


@pytest.mark.parametrize(
    ("before", "now", "paired"),
    [
        pytest.param("9, 12, 19", "12, 19, 26", [1, 2, None], id="one has passed and one is added"),
        pytest.param("12, 19, 26", "12, 20, 26", [0, 1, 2], id="one has moved"),
        pytest.param("12, 19, 26", "12, 26, 30", [0, 2, None], id="one is cancelled and one is added"),
        pytest.param("12, 19, 26", "12, 20, 21, 26", [0, None, None, 2], id="two could be the moved one"),
        pytest.param("11", "18", [None], id="next week's comes on the eve"),
        pytest.param("12 14:00, 12 20:00", "12 20:00", [1], id="the matinee has gone"),
        pytest.param("12 14:00, 12 20:00", "12 15:00, 12 20:00", [0, 1], id="the matinee is later"),
        pytest.param("10 11:00, 10 20:00", "10 20:00, 10 22:30", [1, None], id="today's matinee is over"),
    ],
)
def test_pairing(before, now, paired):
    known = children(before)
    new = children(now)
    pairs = pair_children(new, known, [], date(2027, 3, 10))
    assert [known.index(pairs[child]) if child in pairs else None for child in new] == paired


def test_a_date_that_stays_is_the_same_in_another_year_but_today_is_not():
    def child(text, value):
        return Child.of(Facts({"date": text}, {"date": value}), ["date"], TYPES)

    known = [child("5 Jan", "2027-01-05"), child("Today", "2027-11-01")]
    new = [child("5 Jan", "2028-01-05"), child("Today", "2027-11-02")]
    assert pair_children(new, known, [], date(2027, 11, 2)) == {new[0]: known[0]}


def test_a_link_on_each_of_two_dates_goes_with_it():
    def card(*days):
        return "<ul>" + "".join(f"<li><a href=/t/{day}>{day} May 2027</a>" for day in days) + "</ul>"

    document = page(("Salt", card(3, 4)), ("Bees", card(5, 6)))
    dates = ["3 May 2027", "4 May 2027"]
    extractor = learn(document, {"title": "Salt", "date": dates, "tickets": dates})
    assert values(extractor, document, "tickets") == [(f"https://example.org/t/{day}",) for day in range(3, 7)]


def test_a_date_before_a_label_does_not_keep_out_the_other_weekdays():
    days = [f"{date(2027, 3, number):%a %d.%m.}" for number in (1, 2, 3, 8, 12, 15, 19, 22, 29)]
    acts = ["Salt", "Bees", "Moth", "Weir", "Tin", "Ash", "Elm", "Fir", "Oak"]
    lines = "".join(f"<p>{day}Live: {act}</p>" for day, act in zip(days, acts, strict=True))
    document = crawlers.read(f"<main>{lines}</main>".encode(), url="https://example.org/", fetched_at=FETCHED)
    extractor = learn(document, {"date": [days[0]], "title": "Salt"})
    assert values(extractor, document, "title") == [(act,) for act in acts]
