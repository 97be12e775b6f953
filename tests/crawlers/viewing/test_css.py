import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.viewing.addresses import AddressRewriter
from crawlers.viewing.css import rewrite_css


def rewrite(css):
    return rewrite_css(css, AddressRewriter("http://v.example/css/", lambda address, kind: f"/{kind}{address[16:]}"))


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{background:URL( ../a.png )}", 'a{background:url("/media/a.png")}'),
        ("--icon:u\\72l('a.svg#top')", '--icon:url("/media/css/a.svg#top")'),
        (
            "x:image-set('a' 1x,'b' type('image/png'))",
            'x:image-set(url("/media/css/a") 1x,url("/media/css/b") type("image/png"))',
        ),
        ("@import'a.css' print;", '@import url("/style/css/a.css") print;'),
        ("@media print{a{x:url(a)}}", '@media print{a{x:url("/media/css/a")}}'),
        ("x:url(file:///a)", "x:none"),
        ("@font-face{src:url(a.eot?#ie),url(a.woff2),url(a.ttf);x:y}", '@font-face{src:url("/media/css/a.woff2");x:y}'),
        (
            "form :is(button),.button{appearance:button}",
            "fieldmark-form :is(fieldmark-button),.button{appearance:button}",
        ),
        ("a:link{x:y}", "a[data-fieldmark-link]{x:y}"),
    ],
)
def test_addresses_and_selectors_are_rewritten(css, expected):
    assert rewrite(css) == expected


@pytest.mark.parametrize(
    "css",
    [
        'a{fill:url("#glow");content:"url(a)"}',
        'x:url("data:image/png;base64,AA")',
        ".md\\:w-1\\/2>li:nth-child(2n+1){margin:calc(1px + -2em)!important}",
        "@font-face{unicode-range:U+20-7F}",
    ],
)
def test_what_loads_nothing_is_unchanged(css):
    assert rewrite(css) == css


def test_endless_nesting_is_cut_off():
    assert len(rewrite("a{" * 5000)) < 500


@given(
    st.lists(st.sampled_from([*"{}()[];:,'\"\\\n ", "url(", "@import", "@namespace", "src", "/*", "a"])).map("".join)
)
def test_any_broken_css_is_taken(css):
    assert isinstance(rewrite(css), str)
