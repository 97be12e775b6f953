import pytest

from crawlers.formats.html.parsing import parse_page
from crawlers.viewing.addresses import image_address


def address_in(markup):
    page = parse_page(markup, "https://venue.example/shows/")
    return image_address(next(page.elements("img")), page.base)


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=a.jpg>",
        "<img src=tiny.jpg data-src=a.jpg width=1>",
        "<img src='data:image/gif;base64,R0lG' data-lazy-srcset='s.jpg 300w, a.jpg 900w, l.jpg 3000w'>",
        "<img src=s.jpg srcset='s.jpg 100w,a.jpg 400w'>",
        "<img srcset='a.jpg, l.jpg 2x'>",
        "<picture><source srcset='a.jpg'><img src=/img/placeholder.png></picture>",
    ],
)
def test_the_real_image_is_found_wherever_the_page_keeps_it(markup):
    assert address_in(markup) == "https://venue.example/shows/a.jpg"


def test_an_address_in_a_srcset_may_hold_commas():
    assert address_in("<img srcset='/w_800,h_600/a.jpg 800w'>") == "https://venue.example/w_800,h_600/a.jpg"


@pytest.mark.parametrize(
    "attributes",
    ["", "src=/spacer.gif", "src=c?id=7 width=1", "src=c style='height: 0px'", "src=javascript:go()", "src=ftp://a/b"],
)
def test_placeholders_and_counting_pixels_have_no_address(attributes):
    assert address_in(f"<img {attributes}>") is None
