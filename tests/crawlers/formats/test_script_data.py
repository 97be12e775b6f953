import html
import json

import pytest

import crawlers
from crawlers.formats.data.lists import data_lists
from crawlers.formats.data.scripts import script_trees

SHOWS = [{"title": "Brass & Co", "day": "2027-03-01"}, {"title": "Één 🎭", "day": "2027-03-02"}]
AS_JSON = json.dumps(SHOWS)
FIRST, SECOND = map(json.dumps, SHOWS)
LITERAL = """[{title: 'Brass \\x26 Co', day: `2027-03-01`,}, /* ] */ {"title": "Één " + '\\ud83c\\udfad',
    day: new Date(2027, 2, 2)}, // it's the last
]"""
TEXTS = '"Brass & Co","2027-03-01","Één 🎭","2027-03-02"'


def page(body):
    return crawlers.read(f"<!doctype html><html><meta charset=utf-8><body>{body}".encode(), "https://example.org/")


def script(*codes):
    return "".join(f"<script>{code}</script>" for code in codes)


def trees(body):
    return script_trees(page(body).page)


def flight(stream):
    chunks = [json.dumps([1, stream[start : start + 50]]) for start in range(0, len(stream), 50)]
    return script("(self.__next_f=self.__next_f||[]).push([0])", *(f"self.__next_f.push({one})" for one in chunks))


def attribute(name, value, tag="div"):
    return f'<{tag} {name}="{html.escape(json.dumps(value))}"></{tag}>'


PAGES = {
    "json": f'<script id="__NEXT_DATA__" type="application/json">{{"props":{{"shows":{AS_JSON}}}}}</script>',
    "angular": f'<script type="application/json">{AS_JSON.replace("&", "&a;").replace(chr(34), "&q;")}</script>',
    "fetched": f'<script type="application/json">{json.dumps({"status": 200, "body": AS_JSON})}</script>',
    "assignment": script(f"var odd = /['[]/g, half = 1 / 2\nwindow['shows'] = {LITERAL}.map(tidy)"),
    "call": script(f"$(function () {{ if (ok) {{ $('#c').calendar({{click(e) {{ go() }}, events: {LITERAL}}}) }} }})"),
    "arrow": script(f"load().then(([kit, app]) => {{ kit.start(app, {{data: [null, {{data: {LITERAL}}}]}}); }});"),
    "fallback": script(f"app.shows = app.shows || {LITERAL};"),
    "parse": script(f"const state = JSON.parse({json.dumps(AS_JSON)});"),
    "replace": script(f"x = JSON.parse('{html.escape(json.dumps(SHOWS))}'.replace(/&quot;/g, '\"'))"),
    "push": script("var shows = [];", f"shows.push({FIRST});", f"shows.push({SECOND});"),
    "numbered": script(f"shows = new Array(); shows[1] = {FIRST}; shows[2] = {SECOND}"),
    "call for each": script(f"add({FIRST}); add({{zoom: 3}}); add({SECOND}); add({SECOND})"),
    "nuxt 2": script(
        "window.__NUXT__=(function(a,b,c,d,e){e.title=c;e.day=d;return {data:[{shows:[{title:a,day:b},e]}]}}"
        f"({TEXTS},{{}}));"
    ),
    "nuxt 3": '<script type="application/json" id="__NUXT_DATA__">[["ShallowReactive",1],{"shows":2},[3,4],'
    f'{{"title":5,"day":6,"none":-1}},{{"title":7,"day":9}},{TEXTS},["Date","2027-03-02"]]</script>',
    "remix": script(
        *(
            f"window.__reactRouterContext.streamController.enqueue({json.dumps(line)})"
            for line in (
                '[{"_1":2},"shows",["P",2]]\n',
                f'P2:[[4,5],{{"_6":8,"_7":9}},{{"_6":10,"_7":11}},"title","day",{TEXTS}]\n',
            )
        )
    ),
    "app router": flight(
        '1:I[7,[],"List"]\n:HL["a.css","style"]\n2:Ta,Één 🎭'
        '0:["$","main",null,{"children":[["$","$L1",null,{"top":{"title":"$2","day":"$D2027-03-02"}}],"$L3"]}]\n'
        f'3:["$","$L1",null,{{"gone":"$undefined","shows":[{FIRST},"$0:props:children:0:props:top"]}}]\n'
    ),
    "apollo": script(
        f'window.__APOLLO_STATE__={{"Show:a":{FIRST},"Show:b":{SECOND},'
        '"ROOT_QUERY":{"shows({\\"from\\":1})":[{"__ref":"Show:a"},{"type":"id","id":"Show:b","generated":false}]}}'
    ),
    "tanstack": script(
        f'state = {{queries: [{{queryKey: ["shows", 7], state: {{data: {AS_JSON}}}}},'
        '{queryKey: [["hall", "all"]], state: {data: [{title: "Nave"}]}}]}'
    ),
    "inertia": attribute("data-page", {"component": "Agenda", "props": {"shows": SHOWS}}),
    "attribute for each": attribute("data-show", SHOWS[0]) + attribute("data-show", SHOWS[1]),
    "alpine": f'<div x-data="agenda({{open: false, shows: {html.escape(LITERAL)}}})"></div>',
    "livewire": attribute("wire:snapshot", {"data": {"shows": [[[s, {"s": "arr"}] for s in SHOWS], {"s": "arr"}]}}),
    "astro": attribute(
        "props", {"shows": [1, [[0, {"title": [0, s["title"]], "day": [3, s["day"]]}] for s in SHOWS]]}, "astro-island"
    ),
}


def test_no_query_is_lost_to_the_number_that_another_is_given():
    queries = [
        {"queryKey": [name], "state": {"data": [{"title": f"Show {number}"}]}}
        for number, name in enumerate(["shows 2", "shows", "shows"])
    ]
    lists = data_lists(page(script(f"state = {json.dumps({'queries': queries})}")))
    assert {row.parts.get("title") for one in lists for row in one.rows} >= {"Show 0", "Show 1", "Show 2"}


@pytest.mark.parametrize("form", PAGES)
def test_each_form_gives_the_same_rows(form):
    assert [row.parts for row in data_lists(page(PAGES[form]))[0].rows] == SHOWS


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("!0", True),
        ("void 0", None),
        ("-.5", "-0.5"),
        ("1.50", "1.50"),
        ("17e11", "1700000000000"),
        ("0x10", "16"),
        ("new Date(18e11)", "2027-01-15T08:00:00Z"),
        ("new Date(2027, 0, 5, 20, 30)", "2027-01-05T20:30:00"),
        ("'a\\\nb\\u{41}\\''", "abA'"),
        ("decodeURIComponent(atob('JUMzJUE5'))", "é"),
        ("known.hall", "Foyer"),
        ("{...known}", {"hall": "Foyer"}),
    ],
)
def test_a_value_is_read_as_the_script_would_have_it(written, value):
    assert trees(script(f"let known = {{hall: 'Foyer'}}; data = {{a: {written}, b: 1}}"))["data"] == {
        "a": value,
        "b": "1",
    }


@pytest.mark.parametrize(
    "written",
    [
        "'No. ' + n",
        "1.5 + 1.5",
        "`at ${f(`}`)}`",
        "x ? 'a' : 'b'",
        "x || 'b'",
        "new Date()",
        "f('a')",
        "'a'.up()",
        "sum",
    ],
)
def test_a_computed_value_is_missing_rather_than_wrong(written):
    assert trees(script(f"sum = 1; sum += 2; data = {{a: {written}, b: 1}}"))["data"] == {"a": None, "b": "1"}


def test_a_call_for_each_record_gives_a_list_of_its_arguments():
    code = "shows[0] = new Show('Jazz', 12, null, 'Foyer'); shows[1] = new Show('Folk', 8, 1, 'Nave'); go('x', 1)"
    assert trees(script(code)) == {"Show": [["Jazz", "12", None, "Foyer"], ["Folk", "8", "1", "Nave"]]}


def test_a_query_keeps_its_path_when_its_arguments_change():
    assert data_lists(page(PAGES["apollo"]))[0].path == ("__APOLLO_STATE__", "ROOT_QUERY", "shows", "[]")
    assert trees(script("api = {'getShows({\"from\":1})': {data: []}}")) == {"api": {"getShows": {"data": []}}}


def test_a_list_that_is_cut_off_is_not_taken_for_whole():
    assert trees(script(f"shows = [{FIRST}, {SECOND}, {{title: 'Thi")) == {}


def test_a_list_that_is_empty_today_is_still_there():
    assert trees(script("var shows = [];")) == {"shows": []}


def test_a_show_has_its_hall_but_not_the_halls_other_shows():
    code = "h = {name: 'Foyer'}; a = {title: 'A', hall: h}; b = {title: 'B', hall: h}; h.shows = [a, b]; all = [a, b]"
    assert trees(script(code))["all"] == [{"title": title, "hall": {"name": "Foyer", "shows": None}} for title in "AB"]


@pytest.mark.parametrize(
    "hostile",
    [
        script("x = (function () { a = [{b: 1}];" + "a = [a, a];" * 60 + "return a })()"),
        script("a = 'text';" + "a = a + a;" * 60),
        script("x = (function () { a = [1];" + "a = [...a, ...a];" * 60 + "})()"),
        script("a = " + "[" * 20_000 + "]" * 20_000),
        script("a = " + '{"a":' * 20_000),
        flight('1:"$2"\n2:"$1"\n'),
        flight("".join(f'{n}:["${n + 1}:0:0"]\n' for n in range(40)) + '40:["$40"]\n'),
        '<script type="application/json">[{"a":1},["Ref",1],"text",["D","x"]]</script>',
    ],
    ids=["expansion", "long text", "long list", "deep", "deep JSON", "cycle", "references", "wrappers"],
)
def test_a_hostile_script_costs_only_itself(hostile):
    assert trees(hostile + script(f"shows = {LITERAL}"))["shows"] == SHOWS
