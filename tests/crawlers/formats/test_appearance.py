"""Which elements of a page are hidden, folded away, struck out or raised."""

import pytest

from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.formats.html.parsing import parse_page

PASSAGE = "Doors open an hour early, and the bar stays open until the last tram has left."


def look_of(markup: str, css: str = "") -> Look | None:
    """Give the look of the element whose id is x."""
    page = parse_page(f"<style>{css}</style><body>{markup}", "https://example.org/")
    [element] = [element for element in page.root.descendants() if element.get("id") == "x"]
    return appearance_of(page).looks.get(element)


@pytest.mark.parametrize(
    "attributes",
    [
        "hidden",
        'style="color: red; DISPLAY : none !important"',
        'style="visibility:hidden"',
        'style="position:absolute;left:-9999px"',
        'class="badge d-none"',
        'class="sr-only"',
        'class="govuk-visually-hidden"',
        'class="tag w-condition-invisible"',
        'class="d-block d-md-none"',
        'class="hidden sm:block lg:hidden"',
        'class="visible-xs-inline"',
        'class="elementor-hidden-desktop"',
        'class="hidden print:block"',
        'class="material-icons"',
    ],
)
def test_hidden(attributes):
    assert look_of(f"<span id=x {attributes}>Complet</span>") is Look.HIDDEN


@pytest.mark.parametrize(
    "attributes",
    [
        'aria-hidden="true"',
        'class="d-none d-md-block"',
        'class="hidden md:flex"',
        'class="hidden tablet:inline"',
        'class="d-md-none d-lg-inline"',
        'class="sr-only md:not-sr-only"',
        'class="overflow-hidden hidden-xs d-print-none max-md:hidden 2xl:hidden"',
        'class="visible-xs visible-lg"',
        'class="elementor-invisible" style="opacity:0"',
        'class="hidden" style="display:inline"',
        'class="bold-price regular-price"',
    ],
)
def test_seen(attributes):
    assert look_of(f"<span id=x {attributes}>Complet</span>") is None


@pytest.mark.parametrize(
    ("css", "look"),
    [
        (".k{display:none}", Look.HIDDEN),
        ("/* } */ @charset 'utf-8'; p, li > b.k { color: red; display: none }", Look.HIDDEN),
        ("ul > .k{display:none}", None),
        (".k{display:none} .full .k{display:inline}", None),
        (".k{display:none} .free .k{display:inline}", Look.HIDDEN),
        ("li:not(.full) .k{display:none}", None),
        (".k{display:none!important} #x{display:inline}", Look.HIDDEN),
        ("[data-n='0']{display:none}", Look.HIDDEN),
        (".k:hover, .k::after, .k:empty{display:none}", None),
        ("@media print{.k{display:none}}", None),
        ("@media (max-width:767px){.a{} .k{display:none}}", None),
        ("@media (max-width:767px){.a{top:0}} .k{display:none}", Look.HIDDEN),
        ("@media only screen and (min-width:48em){.k{display:none}}", Look.HIDDEN),
        (".k{display:none} @media (width >= 700px){.k{display:block}}", None),
        (".k{position:absolute;clip:rect(0, 0, 0, 0)}", Look.HIDDEN),
        (".k{text-decoration:red line-through}", Look.STRUCK),
        (".k{vertical-align:super}", Look.RAISED),
    ],
)
def test_the_pages_own_rules(css, look):
    assert look_of("<ul><li class=full><b id=x class=k data-n=0>Complet</b></li></ul>", css) is look


@pytest.mark.parametrize(
    "markup",
    [
        "<div id=x role=tabpanel hidden>Mardi</div>",
        '<div id=x class="accordion-body" style="display:none">Salle 2</div>',
        "<button aria-controls=x>Plus</button><span id=x hidden>Salle 2</span>",
        "<h3><button aria-expanded=false>Concert</button></h3><p id=x hidden>Salle 2</p>",
        f"<div id=x class=hidden>{PASSAGE}</div>",
    ],
)
def test_folded(markup):
    assert look_of(markup) is Look.FOLDED


def test_a_long_copy_for_phones_is_hidden():
    assert look_of(f"<div id=x class=md:hidden>{PASSAGE}</div>") is Look.HIDDEN


@pytest.mark.parametrize(
    ("markup", "look"),
    [
        ("<del id=x>9 €</del>", Look.STRUCK),
        ('<s id=x style="text-decoration:none">9 €</s>', None),
        ('<span id=x class="product__price--old">9 €</span>', Look.STRUCK),
        ('<span id=x class="text-decoration-line-through">9 €</span>', Look.STRUCK),
        ('<span id=x class="streichpreis">9 €</span>', Look.STRUCK),
        ("9<sup id=x>95</sup>", Look.RAISED),
        ("<ruby>山<rt id=x>やま</rt></ruby>", Look.READING),
    ],
)
def test_other_looks(markup, look):
    assert look_of(markup) is look
