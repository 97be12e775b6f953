"""The ways in which frameworks and shops style, hide, strike and link, and the look-alikes of those."""

import pytest

import crawlers

NAMES = ["Ahorn", "Birke", "Erle", "Fichte", "Kiefer", "Linde", "Pappel"]


def extract(body: str, marks: dict[str, str], types: dict[str, str] | None = None):
    document = crawlers.read(f"<html lang=de><meta charset=utf-8>{body}".encode(), url="https://example.org/")
    extractor = crawlers.learn(document, [{"marks": marks}], types)
    result = crawlers.Extractor.from_json(extractor.to_json()).extract(document)
    assert not result.held
    return result.records


def cards(cells: list[str]) -> str:
    return "".join(f"<div class=card><h3>{name}</h3>{cell}</div>" for name, cell in zip(NAMES, cells, strict=False))


def last_value(plain: str, odd: str, marked: str, type: str = "text") -> str | None:
    """Mark the first of some plain rows, and give the value of an odd one after them."""
    return extract(cards([plain] * 4 + [odd]), {"name": NAMES[0], "x": marked}, {"x": type})[-1].values.get("x")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Ein Abend <span class=label-name>Kompakt</span>", "Ein Abend Kompakt"),
        ("Tanz mit <span class=tag>Anna</span>", "Tanz mit Anna"),
        ("Tanz in <span class=city>Paris</span>", "Tanz in Paris"),
        ("Tanz <span class=text-info>Lisboa</span>", "Tanz Lisboa"),
        ("Tanz <span class=text-primary>2027</span>", "Tanz 2027"),
        ("<span class=x>1984</span>: Lesung", "1984: Lesung"),
        ("Some like it <em class=x>Hot</em> Revue", "Some like it Hot Revue"),
        ("नाटक और <span class=venue>गीत</span>", "नाटक और गीत"),
        ("<span class=ruby>市民<span class=rt>しみん</span></span>講座", "市民講座"),
        ("Tanz<noscript>Bitte Skripte erlauben</noscript>", "Tanz"),
        ("Tanz <sup>neu</sup>", "Tanz"),
        ("Carry on <span class=badge>Familie</span>", "Carry on"),
        ("Carry on <span class=tag>Neu</span>", "Carry on"),
        ("Tanz <span class=text-danger>Ausverkauft</span>", "Tanz"),
        ("Tanz <span class=text-muted>Saal Nord</span>", "Tanz"),
    ],
)
def test_a_title_keeps_the_words_that_belong_to_it(markup, text):
    assert last_value("<h4>Lange Nacht</h4>", f"<h4>{markup}</h4>", "Lange Nacht") == text


@pytest.mark.parametrize(
    ("attributes", "text"),
    [
        ("class='tag tag--hidden'", None),
        ("class='tag Card_hidden__a8Xk2'", None),
        ("class='tag opacity-0'", None),
        ("class=tag style='opacity: 0'", None),
        ("class=tag style='font-size:0'", None),
        ("class=tag style='height:0;overflow:hidden'", None),
        ("class=tag style='height:0'", "Voll"),
        ("class=tag style='opacity:0.5'", "Voll"),
        ("class='tag overflow--hidden'", "Voll"),
    ],
)
def test_further_ways_to_hide_a_badge(attributes, text):
    assert last_value("<p class=tag>Voll</p>", f"<p {attributes}>Voll</p>", "Voll") == text


def test_text_that_fades_in_is_read():
    assert last_value("<p>Saal 1</p>", "<p style='opacity:0'>Saal 2</p>", "Saal 1") == "Saal 2"


def test_a_stand_in_for_an_address_is_not_published():
    stand_in = "<p><span id=cloak4f1a>Diese Adresse ist geschützt.</span></p>"
    cells = [f"<p>{name}@example.org</p><b>Saal</b>" for name in "abc"] + [stand_in + "<b>Saal</b>"]
    assert "x" not in extract(cards(cells), {"name": NAMES[0], "x": "a@example.org"})[-1].values


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("class='price old'", "class='price new'"),
        ("class='price price--regular'", "class='price price--sale'"),
        ("class='price preco-de'", "class='price preco-por'"),
        ("class=price data-a-strike=true", "class=price"),
    ],
)
def test_old_prices_are_known_by_their_markup(old, new):
    on_sale = f"<p><span {old}>30,00 €</span> <span {new}>21,00 €</span></p>"
    assert last_value("<p><span class=price>9,00 €</span></p>", on_sale, "9,00 €", "price") == "21.00 EUR"


@pytest.mark.parametrize("price", ["21,00 €*", "21,00* €", "21,00 €¹", "21,00 € [2]"])
def test_a_footnote_sign_in_plain_text_costs_no_currency(price):
    assert last_value("<p>9,00 €</p>", f"<p>{price}</p>", "9,00 €", "price") == "21.00 EUR"


@pytest.mark.parametrize(
    ("attributes", "link"),
    [
        ("data-event-url=/e/%d", "https://example.org/e/2"),
        ("""data-element-link='{"url":"\\/e\\/%d"}'""", "https://example.org/e/2"),
        ("data-lien=/e/%d", "https://example.org/e/2"),
        ("data-share-url=/s/%d", None),
    ],
)
def test_links_in_attributes_of_any_name(attributes, link):
    body = "".join(f"<div class=card {attributes % row}><h3>{NAMES[row]}</h3></div>" for row in range(3))
    assert extract(body, {"name": NAMES[0]})[2].link == link


def test_a_link_that_asks_to_view_the_record_is_its_own():
    body = cards([f"<a href=/editoria/{row}>Editoria {row}</a> <a href=/e/{row}>Ver matéria</a>" for row in range(3)])
    assert extract(body, {"name": NAMES[0]})[2].link == "https://example.org/e/2"


def test_a_background_in_a_class():
    body = cards([f"""<div class="h-40 bg-[url('/{row}.jpg')]"></div>""" for row in range(3)])
    assert extract(body, {"name": NAMES[0]})[2].image == "https://example.org/2.jpg"


@pytest.mark.parametrize(
    ("box", "count"),
    [
        ("id=april class=hidden", 5),
        ("id=april style='display: none'", 5),
        ("id=april", 5),
        ("id=other", 3),
        ("id=sidebar hidden", 3),
    ],
)
def test_a_list_goes_on_in_a_closed_box_or_another_month(box, count):
    rows = [f"<div class=card><h3>{name}</h3></div>" for name in NAMES]
    body = f"<div id=march>{''.join(rows[:3])}</div><div {box}>{''.join(rows[3:5])}</div>"
    assert len(extract(body, {"name": NAMES[0]})) == count


def test_a_marked_row_with_a_sort_key_teaches_the_plain_ones():
    keyed = "<p><span style='display:none'>Roy, Ann</span><span class=fn>Ann Roy</span></p>"
    records = extract(cards([keyed, "<p>Bo Lind</p>", "<p>Cy Berg</p>"]), {"name": NAMES[0], "x": "Ann Roy"})
    assert [record.text["x"] for record in records] == ["Ann Roy", "Bo Lind", "Cy Berg"]


@pytest.mark.parametrize(
    ("texts", "last"),
    [
        (["€ 350 Foo"], None),
        (["€ 420.000", "€ 350 Fantasie"], None),
        (["€ 420", "€ 350 Foo"], "350 EUR"),
        (["€ 4200 Foo", "€ 350 Foo"], "350 EUR"),
        (["€ 350 warm"], "350 EUR"),
        (["€ 12,50 Foo"], "12.50 EUR"),
    ],
)
def test_an_unknown_word_after_a_price_needs_the_support_of_its_column(texts, last):
    assert crawlers.parse_column(texts, "price", language="de")[-1] == last


@pytest.mark.parametrize(
    ("texts", "last"),
    [(["420.000", "85.500", "350 Foo"], None), (["420", "85", "35 Foo"], "35"), (["420.000 Foo", "350 Foo"], "350")],
)
def test_so_does_one_after_a_number(texts, last):
    assert crawlers.parse_column(texts, "number", language="de")[-1] == last


@pytest.mark.parametrize(
    ("plain", "odd", "value"),
    [
        ("<p>€ 900</p>", "<p>€ 350 <span class=unit>Tsd.</span></p>", "350000 EUR"),
        ("<p><b>€ 900</b></p>", "<p><b>€ 2</b> Mio.</p>", "2000000 EUR"),
        ("<p><b>€ 900</b></p>", "<p><b>€ 20</b> <span class=hall>Grand Hall</span></p>", "20 EUR"),
    ],
)
def test_a_multiplier_in_other_markup_belongs_to_its_amount(plain, odd, value):
    assert last_value(plain, odd, "€ 900", "price") == value


@pytest.mark.parametrize(
    "record",
    [
        "<p>{}</p><p>{}</p><hr>",
        "<p>{}</p><p>{}</p><p>&nbsp;</p>",
        "<p><b>{}</b></p><p>{}</p>",
        "<div>{}</div><div><i>{}</i></div>",
        "{}<br>{}<br><br>",
    ],
)
def test_one_marked_line_of_two_gives_a_record_for_both(record):
    body = "".join(map(record.format, NAMES, ["Nord", "Ost", "West", "Mitte", "Hafen", "Markt", "Dom"]))
    assert [found.text["name"] for found in extract(f"<div>{body}</div>", {"name": NAMES[0]})] == NAMES


def test_years_of_an_era():
    texts = ["令和9年3月12日", "令和元年5月1日", "平成30年1月4日"]
    assert crawlers.parse_column(texts, "date", language="ja") == ["2027-03-12", "2019-05-01", "2018-01-04"]


@pytest.mark.parametrize(
    ("odd", "value"),
    [("42 Mio. Aufrufe", "42000000"), ("1,2 Millionen Aufrufe", "1200000"), ("42 neue Aufrufe", "42")],
)
def test_a_number_is_not_cut_off_its_multiplier(odd, value):
    assert last_value("<p>210 Aufrufe</p>", f"<p>{odd}</p>", "210", "number") == value


def test_a_multiplier_that_the_mark_left_out_stays_out():
    assert last_value("<p>210 Tsd.</p>", "<p>35 Tsd.</p>", "210", "number") == "35"


def test_a_currency_in_a_span_of_its_own_stays():
    assert last_value("<p>9,00 €</p>", "<p>21,00 <span class=unit>€</span></p>", "9,00 €", "price") == "21.00 EUR"


@pytest.mark.parametrize(("other", "count"), [("studio", 5), ("past-events", 3)])
def test_a_list_goes_on_in_a_section_that_is_built_alike(other, count):
    rows = [f"<div class=card><h3>{name}</h3></div>" for name in NAMES]
    body = f"<div id=hall><h2>Saal</h2>{''.join(rows[:3])}</div><div id={other}><h2>Mehr</h2>{''.join(rows[3:5])}</div>"
    assert len(extract(body, {"name": NAMES[0]})) == count


def table(lines: list[list[str]]) -> str:
    return "<table>" + "".join("<tr><td>" + "<td>".join(line) for line in lines) + "</table>"


DAYS = [f"{day}.03.2027" for day in range(13, 19)]
PAIRS = [[name, day] for name, day in zip(NAMES, DAYS, strict=False)]
BOXES = [f"<b>{name}</b><br>{day}" for name, day in PAIRS]
TITLES = [f"<b>{name}</b>" for name, _ in PAIRS]


@pytest.mark.parametrize(
    "lines",
    [
        [BOXES[:3], BOXES[3:]],
        [BOXES[:2], BOXES[2:4], BOXES[4:]],
        [["Name", "Tag"] * 2, PAIRS[0] + PAIRS[1], PAIRS[2] + PAIRS[3], PAIRS[4] + PAIRS[5]],
        [TITLES[:3], DAYS[:3], TITLES[3:], DAYS[3:]],
    ],
)
@pytest.mark.parametrize("marked", [0, 3])
def test_records_that_stand_side_by_side_in_a_table(lines, marked):
    records = extract(table(lines), {"name": NAMES[marked], "day": DAYS[marked]})
    assert [[record.text["name"], record.text["day"]] for record in records] == PAIRS


def test_columns_that_only_look_alike_are_one_record():
    lines = [[name, day, "Saal", "30.03.2027"] for name, day in PAIRS]
    assert len(extract(table(lines), {"name": NAMES[0], "day": DAYS[0]})) == len(PAIRS)


def test_two_marks_in_one_line_show_that_the_columns_are_records():
    page = table([["Titel", *TITLES], ["Tag", *DAYS]])
    document = crawlers.read(f"<html>{page}".encode(), url="https://example.org/")
    result = crawlers.learn(document, [{"marks": {"name": name}} for name in NAMES[:2]]).extract(document)
    assert [record.text["name"] for record in result.records] == NAMES[:6]


def test_a_day_gains_a_record_that_has_only_a_title():
    def programme(extra: str):
        shows = [f"<p><strong>{name}</strong><br><span>19:30</span></p>" for name in NAMES]
        days = [
            f"<section><h2>{day}</h2><div>{show}{extra}</div></section>" for day, show in zip(DAYS, shows, strict=False)
        ]
        return crawlers.read(f"<html lang=de>{''.join(days)}".encode(), url="https://example.org/")

    extractor = crawlers.learn(programme(""), [{"marks": {"day": DAYS[0], "name": NAMES[0], "time": "19:30"}}])
    later = programme("<p><strong>Tanz</strong></p><p><strong>Chor</strong><br><span>21:00</span></p>")
    result = extractor.extract(later)
    assert [found.text.get("name") for found in [*result.records, *result.held]].count("Tanz") == len(DAYS)


def test_a_second_show_in_the_marked_hall_is_not_swallowed():
    def programme(extra: str):
        days = [
            f"<section><h2>{day}</h2><div>19:30 <b>{name}</b> (Saal)<br>{extra}</div></section>" for name, day in PAIRS
        ]
        return crawlers.read(f"<html lang=de>{''.join(days)}".encode(), url="https://example.org/")

    marks = {"day": DAYS[0], "time": "19:30", "name": NAMES[0], "hall": "Saal"}
    result = crawlers.learn(programme(""), [{"marks": marks}]).extract(programme("21:00 <b>Tanz</b> (Saal)<br>"))
    held = [result.rows[found.row].parts["text"] for found in result.held]
    published = [record.text["name"] for record in result.records]
    assert sum("Tanz" in text for text in [*held, *published]) == len(PAIRS)


def test_a_marked_row_on_sale_teaches_the_plain_ones():
    old = "<p class=old-price><span class=label>De:</span> <span class=price>30,00 €</span></p>"
    new = "<p class=special-price><span class=label>Por:</span> <span class=price>21,00 €</span></p>"
    plain = "<div class=box><span class=regular><span class=price>9,00 €</span></span></div>"
    records = extract(cards([f"<div class=box>{old}{new}</div>", plain, plain]), {"name": NAMES[0], "x": "21,00 €"})
    assert [record.text["x"] for record in records] == ["21,00 €", "9,00 €", "9,00 €"]
