# ruff: noqa: E501
"""Cells are read as a visitor sees them."""

import json

import pytest

import crawlers
from crawlers.formats.html.parsing import parse_page
from crawlers.visible.text import visible_text

NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gum", "Hazel"]
MASKED = '<a href="/cdn-cgi/l/email-protection#10717e7e5075687d607c753e7f6277"><span class="__cf_email__" data-cfemail="10717e7e5075687d607c753e7f6277">[email&#160;protected]</span></a>'


def document_of(cells: list[str], language: str = "en", css: str = ""):
    """Make a list whose rows have a name each, and then one of these."""
    rows = "".join(f"<li class=item><h3>{name}</h3>{cell}</li>" for name, cell in zip(NAMES, cells, strict=False))
    html = f"<!doctype html><html lang={language}><meta charset=utf-8><style>{css}</style><ul>{rows}</ul>"
    return crawlers.read(html.encode(), url="https://example.org/")


def learned(document, marked: dict[int, str | None], type: str = "text"):
    examples = [{"marks": {"name": NAMES[row]} | ({"x": text} if text else {})} for row, text in marked.items()]
    return crawlers.Extractor.from_json(crawlers.learn(document, examples, {"x": type}).to_json())


def column(
    cells: list[str], marked: dict[int, str | None], type: str = "text", language: str = "en"
) -> list[str | None]:
    document = document_of(cells, language)
    result = learned(document, marked, type).extract(document)
    found = {record.row: record.values.get("x") for record in result.records} | {
        held.row: "HELD" for held in result.held
    }
    return [found[row] for row in sorted(found)]


def seen(markup: str, language: str = "en") -> str:
    page = parse_page(f"<html lang={language}><p>{markup}</p><p>End</p>", "https://example.org/")
    return visible_text(page, 0, page.text.rindex("\n")).text


@pytest.mark.parametrize(
    ("markup", "language", "text"),
    [
        ("$24<sup>95</sup>", "en", "$24.95"),
        ("<sup>$</sup>1,299<sup>00</sup>", "en", "$1,299.00"),
        ("1.299 <sup>95 €</sup>", "de", "1.299,95 €"),
        ("€ 1.299<sup>95</sup>", "en", "€ 1299.95"),
        ("24,<sup>95</sup> zł", "pl", "24,95 zł"),
        ("24<sup>,95</sup> zł", "pl", "24,95 zł"),
        ("24€<sup>95</sup>", "fr", "24€95"),
        ("R$ <span class=price-fraction>59</span><span class=price-cents>90</span>", "pt", "R$ 59,90"),
        ("kr<span class=amount__fraction>5</span>", "da", "kr5"),
        ("<b class=a>24</b><b class=b>95</b> €", "de", "24,95 €"),
        ("$24<small>95</small>", "en", "$24.95"),
        ("<s>30</s><b class=b>21</b> €", "de", "21 €"),
        ("Room 2<b class=b>14</b>", "en", "Room 214"),
        ("15<sup>-</sup> €", "de", "15 €"),
        ("CHF 9<sup>90</sup> oder CHF 12.50", "de", "CHF 9.90 oder CHF 12.50"),
        ("560<sup>12</sup>", "en", "560"),
        ("560<a href=#n2>2</a>", "en", "560"),
        ("€1.79<sup>9</sup>", "en", "€1.799"),
        ("€19.90<sup>12</sup>", "en", "€19.90"),
        ("20<sup>30</sup>", "pl", "20.30"),
        ("20<sup>00</sup>–22<sup>30</sup> Uhr", "de", "20:00–22:30 Uhr"),
        ("godz. 9<sup>15</sup>", "pl", "godz. 9:15"),
        ("20h<sup>30</sup>", "fr", "20h30"),
        ("7<sup>pm</sup>", "en", "7pm"),
        ("1<sup>st</sup> May", "en", "1st May"),
        ("le 1<sup>er</sup> mai, XIX<sup>e</sup>, M<sup>me</sup> Roy", "fr", "le 1er mai, XIXe, Mme Roy"),
        ("2<sup>a</sup>", "es", "2a"),
        ("85 m<sup>2</sup>", "de", "85 m²"),
        ("85平米<sup>2</sup>", "ja", "85平米"),
        ("3 × 10<sup>12</sup>", "en", "3 × 10¹²"),
        ("Tesa<sup>®</sup> Film", "de", "Tesa® Film"),
        ("560<sup>2</sup>", "en", "560"),
        ("10<sup>2</sup>", "en", "10"),
        ("560<sup>b</sup>", "en", "560"),
        ("560<sup>1,3</sup> seats", "en", "560 seats"),
        ("560<a href=#n12><sup>12</sup></a>", "en", "560"),
        ("Lyon<sup class=reference>[14]</sup>, Rhône<sup>*</sup>", "fr", "Lyon, Rhône"),
        ("12 €<sup>1)</sup>", "de", "12 €"),
        ("12 €<sup>1</sup>", "de", "12 €"),
        ("Faust <sup>Neu</sup>", "de", "Faust"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "en", "1 1/2 cups"),
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</rt></ruby>駅", "ja", "東京駅"),
        ("<i class=material-icons>place</i> Aula <span class=sr-only>(map)</span> 2", "it", "Aula 2"),
        ("<b hidden>a</b> <b hidden>b</b> Aula <b hidden>c</b> <b hidden>d</b>", "it", "Aula"),
        ("from <del>£18</del> <ins>£13</ins>", "en", "from £13"),
        ("13,50 € <s>18,00 €</s>", "de", "13,50 €"),
        ("<b>Late Mix</b><i hidden>—</i><b>Part 2</b>", "en", "Late Mix Part 2"),
        ("<del>£18</del> Free", "en", "Free"),
        ("Sat <s>9</s> 16 March", "en", "Sat 16 March"),
        ("<s>9 March</s> – Hamlet, 20:00", "en", "9 March – Hamlet, 20:00"),
        ("<s>Großer Saal</s> → Studio", "de", "Studio"),
        ("<s>Faust</s> abgesagt", "de", "Faust abgesagt"),
        (f"Write to {MASKED}.", "en", "Write to ann@exmple.org."),
        ("<span data-cfemail=zz>[email protected]</span> or call", "en", "[email protected] or call"),
    ],
)
def test_a_text_is_read_as_it_is_seen(markup, language, text):
    assert seen(markup, language) == text


def test_two_raised_digits_are_a_footnote_if_the_page_has_that_note():
    page = parse_page("<p>560<sup>15</sup></p><p><sup>15</sup> Estimated.</p>", "https://example.org/")
    assert visible_text(page, 0, 5).text == "560"


def test_places_lead_back_to_the_page():
    page = parse_page("<p><b hidden>007</b> Jam <s>$30</s> $24<sup>95</sup> each</p>", "https://example.org/")
    visible = visible_text(page, 0, len(page.text))
    assert visible.text == "Jam $24.95 each"
    for text, flattened in [("Jam", "Jam"), ("$24.95", "$2495"), ("24", "24"), ("95", "95"), ("each", "each")]:
        own = visible.text.index(text), visible.text.index(text) + len(text)
        start, end = visible.to_page(*own)
        assert page.text[start:end] == flattened
        assert visible.from_page(start, end) == own


PLAIN = "<p class=price><span class=amount>%s €</span></p>"
SALES = [
    "<p class=price><del><span class=amount>30 €</span></del> <span class=screen-reader-text>War 30 €</span><ins><span class=amount>21 €</span></ins></p>",
    "<p class=price><span class='amount old-price'>30 €</span><span class=amount>21 €</span></p>",
    "<p class=price><span class=amount style='text-decoration:line-through'>30 €</span> <b>21 €</b> <i>-30 %</i></p>",
    "<p class=price><strong>21 €</strong> statt <span class=amount><s>30 €</s></span></p>",
    "<p class=price><span class=amount><s>30 €</s></span> 21 €</p>",
    "<p class=price><span class=amount><s>30 €</s> 21 €</span></p>",
    "<p class=price><span class=amount><s>30 €</s></span><span class=save>9 €</span><span class=now>21 €</span></p>",
    "<p class=price><span class=amount><del>30 €</del></span></p><p class=offer>21 €</p>",
]


@pytest.mark.parametrize("sale", SALES)
@pytest.mark.parametrize("marked", [{0: "12 €", 1: "8 €"}, {2: "21 €", 0: "12 €"}])
def test_the_current_price_is_taken(sale, marked):
    cells = [PLAIN % 12, PLAIN % 8, sale, PLAIN % 15, sale.replace("21", "19")]
    assert column(cells, marked, "price", "de") == ["12 EUR", "8 EUR", "21 EUR", "15 EUR", "19 EUR"]


@pytest.mark.parametrize("sale", SALES[:2] + SALES[5:6])
def test_one_marked_sale_reads_the_plain_prices(sale):
    assert column([sale, PLAIN % 8, PLAIN % 15], {0: "21 €"}, "price", "de") == ["21 EUR", "8 EUR", "15 EUR"]


@pytest.mark.parametrize("sale", SALES[:6])
def test_a_marked_old_price_is_a_field_of_its_own(sale):
    document = document_of([sale, PLAIN % 8, sale.replace("30 €", "44 €"), PLAIN % 15], "de")
    examples = [{"marks": {"name": "Alder", "old": "30 €", "now": "21 €"}}, {"marks": {"name": "Birch", "now": "8 €"}}]
    records = crawlers.learn(document, examples).extract(document).records
    assert [(record.text.get("old"), record.text.get("now")) for record in records] == [
        ("30 €", "21 €"),
        (None, "8 €"),
        ("44 €", "21 €"),
        (None, "15 €"),
    ]


@pytest.mark.parametrize("first", ["<s>12 €</s> Ausverkauft", "<span class=original-price>12 €</span>"])
def test_a_marked_price_that_nothing_has_replaced_is_the_current_one(first):
    cells = [f"<p>{price}</p>" for price in (first, "8 €", "<span class=original-price>30 €</span> <b>21 €</b>")]
    assert column(cells, {0: "12 €"}, "price", "de") == ["12 EUR", "8 EUR", "21 EUR"]


def test_a_struck_date_is_held_if_another_stands_further_off():
    cells = [
        f"<div><p class=when>{day} May 2027</p><p>Hall 1</p></div><p class=note>Bring a pen</p>" for day in (3, 4, 5)
    ]
    cells.append("<div><p class=when><s>6 May 2027</s></p><p>Hall 1</p></div><p class=note>Moved to 20 May 2027</p>")
    assert column(cells, {0: "3 May 2027"}, "date")[2:] == ["2027-05-05", "HELD"]


@pytest.mark.parametrize(
    "cancelled",
    [
        "<tr style='text-decoration:line-through'><td>6 May 2027<td><a href=4>Quiz Night</a><td>€9",
        "<tr><td><s>6 May 2027</s><td><s><a href=4>Quiz Night</a></s><td><s>€9</s>",
        "<tr><td><del>6 May 2027</del> Cancelled<td><a href=4><del>Quiz Night</del></a><td>€9",
        "<tr hidden><td>6 May 2027<td><a href=4>Quiz Night</a><td>€9",
        "<tr><td class=d-none>6 May 2027<td class=d-none><a href=4>Quiz Night</a><td class=d-none>€9",
    ],
)
@pytest.mark.parametrize("marked", [0, 2])
def test_a_row_that_is_struck_or_hidden_as_a_whole_stays(cancelled, marked):
    wanted = [
        {"date": "3 May 2027", "title": "Open Judo", "price": "€5"},
        {"date": "4 May 2027", "title": "Chess Club", "price": "€7"},
    ]
    rows = "".join("<tr><td>{date}<td><a href=/{price}>{title}</a><td>{price}".format(**row) for row in wanted)
    wanted.append({"date": "6 May 2027", "title": "Quiz Night", "price": "€9"})
    document = crawlers.read(
        f"<!doctype html><meta charset=utf-8><table>{rows}{cancelled}</table>".encode(), url="https://example.org/"
    )
    result = crawlers.learn(document, [{"marks": wanted[marked]}]).extract(document)
    assert [record.text for record in result.records] == wanted


@pytest.mark.parametrize(
    "hidden",
    [
        "<div class='flag w-condition-invisible'>%s</div>",
        "<div hidden><div class=flag>%s</div></div>",
        "<div class=flag><b class=hide>%s</b></div>",
    ],
)
def test_a_hidden_badge_is_not_read(hidden):
    shown = hidden.replace(" w-condition-invisible", "").replace(" hidden", "").replace("class=hide", "")
    cells = [shown % "Complet", hidden % "Complet", hidden % "Complet", shown % "Complet"]
    assert column(cells, {0: "Complet", 1: None}) == ["Complet", None, None, "Complet"]
    assert column(cells, {0: "Complet"}) == ["Complet", None, None, "Complet"]


@pytest.mark.parametrize("name", ["more-info", "box"])
def test_a_hidden_notice_that_is_the_same_in_every_row_is_no_panel(name):
    notice = "This evening is fully booked, but returns go on sale at the door."
    cells = [f"<div class={name} {state}>{notice}</div>" for state in ("", "hidden", "hidden")]
    assert column(cells, {0: notice, 1: None}) == [notice, None, None]


def test_a_value_may_come_in_a_wide_and_a_narrow_form():
    both = "<p><span class='d-none d-md-inline'>5 May 2027</span><span class=d-md-none>5/5</span></p>"
    assert column(["<p>3 May 2027</p>", both], {0: "3 May 2027"}) == ["3 May 2027", "5 May 2027"]


def test_a_marked_row_follows_its_badge():
    shown = "<b class=flag>Complet</b>"
    hidden = "<b class=flag hidden>Complet</b>"
    extractor = learned(document_of([shown, hidden, hidden]), {0: "Complet", 1: None})
    records = extractor.extract(document_of([hidden, shown, hidden])).records
    assert [record.text.get("x") for record in records] == [None, "Complet", None]


def test_marked_hidden_text_is_read():
    cells = [f"<p>In stock <span class=sku hidden>{code}</span></p>" for code in ("AB-12", "CD-7", "EF-301")]
    assert column(cells, {0: "AB-12"}) == ["AB-12", "CD-7", "EF-301"]


@pytest.mark.parametrize(
    "closed",
    [
        "<div class='accordion-body' hidden>%s</div>",
        "<div class=body style='display:none'>%s</div>",
        "<details>%s</details>",
    ],
)
def test_closed_panels_are_content(closed):
    opened = closed.replace(" hidden", "").replace(" style='display:none'", "")
    places = ["Sala Verdi", "Piccolo Teatro", "Aula Magna", "Teatro Litta"]
    cells = [(closed if number else opened) % f"<p>{place}</p>" for number, place in enumerate(places)]
    assert column(cells, {0: "Sala Verdi"}) == places


@pytest.mark.parametrize("quote", ["1523", "0015231523"])
def test_a_sort_key_is_left_out_however_it_is_quoted(quote):
    cells = [f"<p><span style='display:none'>{number:06}</span>{number}</p>" for number in (1523, 87, 640)]
    assert column(cells, {0: quote}, "number") == ["1523", "87", "640"]


@pytest.mark.parametrize("quote", ["€ 2495", "€ 24.95", "€ 24,95"])
def test_raised_cents_are_found_however_they_are_quoted(quote):
    cells = [f"<p>€ {whole}<sup>{cents}</sup></p>" for whole, cents in [(24, 95), ("1.299", "00"), (6, 49)]]
    assert column(cells, {0: quote}, "price", "nl") == ["24.95 EUR", "1299.00 EUR", "6.49 EUR"]


@pytest.mark.parametrize("quote", ["2030", "20:30", "20.30"])
def test_raised_minutes_are_a_time(quote):
    cells = [f"<p>{hour}<sup>{minutes}</sup></p>" for hour, minutes in [(20, 30), (9, 15), (18, "00")]]
    assert column(cells, {0: quote}, "time", "pl") == ["20:30", "09:15", "18:00"]


@pytest.mark.parametrize("quote", ["工作", "工作こうさく"])
def test_a_title_that_is_one_ruby_may_be_marked(quote):
    cells = [
        "<p><ruby>工作<rt>こうさく</rt></ruby></p>",
        "<p>こども<ruby>映画<rt>えいが</rt></ruby></p>",
        "<p>おはなし</p>",
    ]
    assert column(cells, {0: quote}, language="ja") == ["工作", "こども映画", "おはなし"]


@pytest.mark.parametrize("quote", ["ann@exmple.org", "[email protected]"])
def test_a_masked_address_is_published_unmasked(quote):
    other = MASKED.replace("10717e7e", "10727f72")
    assert column([f"<p>{MASKED}</p>", f"<p>{other}</p>"], {0: quote}) == ["ann@exmple.org", "bob@exmple.org"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Hommage à <span class=artiste>Barbara</span>", "Hommage à Barbara"),
        ("<span class=marke>Bosch</span> Akku Schrauber", "Bosch Akku Schrauber"),
        ("Die <b class=rot>große</b> Gala", "Die große Gala"),
        ("<span class=dropcap>W</span>inter songs", "Winter songs"),
        ("Rock <span class=amp>&amp;</span> Roll", "Rock & Roll"),
        ("Reading <i class=x lang=la>Aeneis</i>", "Reading Aeneis"),
        ("Winter songs <span class='badge bg-red'>Few seats</span>", "Winter songs"),
        ("<span class=x>Neu!</span> Winter songs", "Winter songs"),
        ("Winter songs <span class=x>ausverkauft</span>", "Winter songs"),
        ("Die <span class=title-date>Zeit</span> der Wunder", "Die Zeit der Wunder"),
        ("Winter songs <span class=x>EXTRA SHOW</span>", "Winter songs"),
        ("Winter songs <span class=x>(12)</span>", "Winter songs"),
        ("Winter songs <span class=subtitle>A recital</span>", "Winter songs"),
        ("Songs of <em class=who>Ravel</em> <span class=pill>Few seats</span>", "Songs of Ravel"),
    ],
)
@pytest.mark.parametrize("first", ["Morning chorus", "Morning <span class=caps>chorus</span>", "<i>Morning chorus</i>"])
def test_styled_words_stay_in_a_title_and_badges_do_not(markup, text, first):
    cells = [f"<h4>{title}</h4>" for title in (first, "Brass in the park", markup)]
    assert column(cells, {0: "Morning chorus", 1: "Brass in the park"})[2] == text


def test_what_ends_many_titles_alike_is_no_part_of_them():
    cells = ["<h4>Morning chorus</h4>", *(f"<h4>Winter songs <span class=x>{name}</span></h4>" for name in NAMES[:3])]
    assert column(cells, {0: "Morning chorus"})[1:] == ["Winter songs"] * 3


def test_a_layout_of_an_earlier_release_reads_the_flattened_text():
    document = document_of([f"<p>{number}</p>" for number in (12, 87, "64<sup>2</sup>")])
    stored = json.loads(learned(document, {0: "12", 1: "87"}).to_json())
    for cells in stored["layout"]["cells"].values():
        for cell in cells:
            del cell["reads"]
    assert crawlers.Extractor.from_json(json.dumps(stored)).extract(document).records[2].text["x"] == "642"
