"""Marking, previews and Undo, as a browser would read and answer them."""

import json
import re
from collections import Counter

from lxml import html

from tests.support.crawlers import records
from tests.support.marking import start_clean

SAYINGS = {
    "new": "will be published (?:for the first time|again)",
    "changed": "will change",
    "emptied": "will have a field emptied",
    "gone": "will be gone",
    "withdrawn": "will be withdrawn",
    "returned": "will be listed again",
}


class Marking:
    """The marking screen of a saved crawler, or of a new one for an address."""

    def __init__(self, editor, source):
        is_new = isinstance(source, str)
        opened = editor.post("/add", {"url": source}) if is_new else editor.post(f"/crawlers/{source.pk}/edit")
        self.editor, self.url = editor, opened.url
        start_clean(editor, self.url)

    def act(self, action, **given):
        done = self.editor.post(f"{self.url}/state", {"action": action, **given}, content_type="application/json")
        assert done.status_code == 200, done.text

    def mark(self, near, **texts):
        """Marks texts in the row that has the words `near`. On a page, each is the occurrence nearest to them."""
        sample, state = self._shown()
        if "text" not in sample:
            row, whole = self._feed_row(sample, near)
            guesses = state["rows"][row]["guesses"]
            return self.act("mark", row=row, marks=_marks("title", whole, near, texts), guesses=guesses)
        row, copy = self._page_row(sample, state, near), sample["copy"]
        marks = _marks(sample["part"], sample["text"], near, texts)
        return self.act("mark", copy=copy, marks=marks, place=row.get("place"), guesses=row.get("guesses", []))

    def dismiss(self, near):
        sample, state = self._shown()
        if "text" not in sample:
            return self.act("dismiss", row=self._feed_row(sample, near)[0])
        return self.act("dismiss", copy=sample["copy"], place=self._page_row(sample, state, near)["place"])

    def preview(self):
        shown = self.editor.get(f"{self.url}/save", follow=True)
        assert not shown.redirect_chain, list(map(str, shown.context["messages"]))
        return shown

    def _shown(self):
        data = json.loads(html.fromstring(self.editor.get(self.url).text).get_element_by_id("marking-data").text)
        return data["sample"], data["state"]

    def _feed_row(self, sample, near):
        titles = (dict(parts)["title"] for parts in sample["rows"])
        return next((number, title) for number, title in enumerate(titles) if near in title)

    def _page_row(self, sample, state, near):
        at = sample["text"].index(near)
        return next((row for row in state["rows"] if row["place"][0] <= at < row["place"][1]), {})


def _marks(part, whole, near, texts):
    marks = []
    for name, text in texts.items():
        starts = (found.start() for found in re.finditer(re.escape(text), whole))
        start = min(starts, key=lambda start: abs(start - whole.index(near)))
        marks.append({"field": name, "part": part, "start": start, "end": start + len(text)})
    return marks


def press(editor, response, label, **given):
    """Submits the form of the first button with that label."""
    button, *_ = html.fromstring(response.text).xpath("//main//button[starts-with(., $label)]", label=label)
    form = next(button.iterancestors("form"))
    fields = dict(form.form_values()) | ({button.get("name"): button.get("value")} if button.get("name") else {})
    return editor.post(form.get("action") or response.request["PATH_INFO"], fields | given, follow=True)


def promised(preview):
    said = " ".join(html.fromstring(preview.text).get_element_by_id("outlook").text_content().split())
    found = {kind: re.findall(rf"(\d+) \w+ {saying}", said) for kind, saying in SAYINGS.items()}
    return {kind: sum(map(int, counts)) for kind, counts in found.items() if counts}


def exported(crawler):
    kept = ("state", "link", "text", "values")
    return {record["id"]: {key: record[key] for key in kept} for record in records(crawler)}


def difference(before, after, renamed=None):
    """Between two exports, in the words of a preview."""
    counts = Counter(new=len(after.keys() - before.keys()), withdrawn=len(before.keys() - after.keys()))
    for key in before.keys() & after.keys():
        old, new = before[key], after[key]
        counts["changed"] += old | {"state": ""} != new | {"state": ""}
        counts["emptied"] += any(
            (renamed or {}).get(name, name) not in new[side] for side in ("text", "values") for name in old[side]
        )
        counts["gone"] += (old["state"], new["state"]) == ("listed", "gone")
        counts["returned"] += (old["state"], new["state"]) == ("gone", "listed")
    return dict(+counts)
