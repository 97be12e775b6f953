import pytest

from crawlers.formats.html.parsing import parse_page
from crawlers.viewing.view import describe, mode_of


def view_of(markup):
    return describe(parse_page(markup, "http://v.example/"), lambda address, kind: f"/{kind}{address[16:]}")


def elements(markup):
    return [(node["tag"], node["attributes"]) for node in view_of(markup)["nodes"] if "tag" in node][2:]


def test_only_listed_tags_and_attributes_are_kept():
    markup = "<show-card class=a onclick=b data-day=1 name=c><script>d</script><embed src=e><form action=f><o:p>g"
    assert elements(markup) == [("show-card", {"class": "a", "data-day": "1"}), ("fieldmark-form", {}), ("span", {})]


def test_inline_svg_keeps_its_shapes_and_refers_only_to_itself():
    markup = "<svg viewbox='0 0 1 1'><clipPath/><use xlink:href=#a /><use href=b.svg#a /><set attributeName=href />"
    assert elements(markup) == [
        ("svg", {"viewBox": "0 0 1 1"}),
        ("clipPath", {}),
        ("use", {"href": "#a"}),
        ("use", {}),
        ("g", {}),
    ]


def test_sheets_come_in_order_with_those_that_a_handler_would_switch_on():
    markup = """<base href=/b/><link rel=stylesheet href=a media=print onload="this.media='all'"><style>p{}</style>
        <link rel="alternate stylesheet" href=b><link rel=preload href=c onload="this.rel='stylesheet'">"""
    assert view_of(markup)["sheets"] == [
        {"address": "/style/b/a", "media": "all"},
        {"css": "p{}", "media": ""},
        {"address": "/style/b/c", "media": ""},
    ]


def test_a_lazy_image_is_not_repeated_by_its_noscript_twin():
    nodes = view_of("<p><img data-src=a><noscript><img src=a></noscript><p><noscript><img src=b></noscript>")["nodes"]
    assert [node["image"] for node in nodes if "image" in node] == ["/media/a", "/media/b"]


@pytest.mark.parametrize(
    ("start", "mode"),
    [
        ("", "quirks"),
        ("text<!-- --><!doctype html>", "quirks"),
        ('<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">', "quirks"),
        ('<?xml version="1.0"?><!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN">', "limited-quirks"),
        ("\n<!-- made by hand -->\n<!doctype html>", "standards"),
    ],
)
def test_the_doctype_decides_the_mode(start, mode):
    assert mode_of(f"{start}<p>Text") == mode
