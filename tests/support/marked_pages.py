"""Pages written with their right marks inline. In "{2:title|Judo}", 2 numbers the records that it belongs to."""

import re

import crawlers

FIELD = re.compile(r"\{(\d+):(\w+)\|([^}]*)\}")
URL = "https://example.org/list/"
MENU = (
    '<nav><ul><li><a href="/">Home page</a></li><li><a href="/b">About us</a></li>'
    '<li><a href="/c">Contact us</a></li></ul></nav>'
)


def read(html):
    plain = FIELD.sub(r"\3", html)
    return crawlers.read(f"<!doctype html><meta charset=utf-8>{MENU}{plain}".encode(), url=URL)


def records_of(html):
    records = {}
    for numbers, field, text in FIELD.findall(html):
        for number in numbers:
            records.setdefault(number, {})[field] = re.sub("<[^>]*>", "", text.replace("<br>", "\n"))
    return [records[number] for number in sorted(records)]
