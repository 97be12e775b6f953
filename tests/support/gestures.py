"""Replays a page's marks one gesture at a time, with the requests that the marking screen's script sends."""

import json
from dataclasses import asdict, dataclass, replace
from random import Random

from django.test import RequestFactory

from crawlers.patterns.marks import PAGE
from crawlers.training import TrainingExample, TrainingSet, list_extractor_of, marks_to_data, sample_to_data
from webapp.models import Draft
from webapp.views import marking

ORDERS = ("by record", "backwards", "fields shuffled", "by column", "shuffled")


def in_order(records, order, seed=0):
    """Gives each mark with the number of its record. `records` has the marks of each, in the page's order."""
    chance = Random(seed)
    gestures = [(number, mark) for number, marks in enumerate(records) for mark in marks]
    if order == "backwards":
        return gestures[::-1]
    if order != "by record":
        chance.shuffle(gestures)
    if order == "fields shuffled":
        gestures.sort(key=lambda gesture: gesture[0])
    if order == "by column":
        fields = [mark.field for _, mark in gestures]
        gestures.sort(key=lambda gesture: (fields.index(gesture[1].field), gesture[0]))
    return gestures


@dataclass
class Outcome:
    # The texts of the records that are published, and the number of rows that are held.
    result: tuple[list[dict[str, str]], int]
    asked: int = 0
    # How many fields the person had to remove from their records in the end, or to mark again.
    mended: int = 0


def at_once(document, records, types, many=()):
    training_set = TrainingSet.start(document, types=types, many=tuple(many))
    for marks in records:
        training_set = training_set.with_example(TrainingExample(training_set.snapshots[0], tuple(marks)))
    return _result_of(training_set)


def _result_of(training_set):
    result = list_extractor_of(training_set, "UTC").extract(training_set.document)
    return [record.text for record in result.records], len(result.held)


class Person:
    """Marks records, answers the screen's questions truly, and takes out of their records what those do not have."""

    def __init__(self, document, records, types, many=(), clicks_guesses=False):
        training_set = TrainingSet.start(document)
        columns = {"sample": sample_to_data(training_set), "marks": marks_to_data(training_set)}
        self.draft = Draft.objects.create(url=document.url, **columns)
        self.records = records
        self.types = types
        self.many = many
        self.clicks_guesses = clicks_guesses
        self.asked = []
        self.state = json.loads(marking.state(RequestFactory().get("/"), self.draft.pk).content)

    def replay(self, gestures):
        for number, mark in gestures:
            self.mark(number, mark)
        for name in self.many:
            self.send({"action": "many", "field": name, "many": True})
        mended = sum(map(self._check, range(len(self.records))))
        return Outcome(_result_of(self.training_set), len(self.asked), mended)

    @property
    def training_set(self):
        return Draft.objects.get(pk=self.draft.pk).training_set

    def mark(self, number, mark):
        """Drags over a text and chooses its field, or clicks the guess that is there and then chooses."""
        row = self._row_at(mark.start)
        more = {"type": self.types[mark.field]}
        items = [other for other in self.records[number] if other.field == mark.field and other != mark]
        if mark.field in self.many and any(map(self._is_marked, items)):
            more["many"] = True
        clicked = [guess for guess in row.get("guesses", []) if replace(mark, field=guess["field"]) == _as(mark, guess)]
        if self.clicks_guesses and clicked and mark.part == PAGE and not self._is_marked(mark):
            marked = [one for other in self.state["rows"] for one in other["marks"]]
            self._add_marks(row, clicked[:1], piece=True, is_click=True)
            if clicked[0]["field"] == mark.field and "many" not in more:
                return
            more |= {"replaces": clicked[0], "taken_back": [one for one in row["guesses"] if one not in marked]}
        answer = self._add_marks(row, [asdict(mark)], **more)
        while "ask" in answer:
            ask = answer["ask"]
            self.asked.append(ask["question"])
            more |= ask["yes"] if self._is_of_record(ask["yes"]["same_as"], number) else ask["no"]
            answer = self._add_marks(row, [asdict(mark)], **more)

    def send(self, change):
        request = RequestFactory().post("/", change, content_type="application/json")
        answer = json.loads(marking.state(request, self.draft.pk).content)
        assert "error" not in answer, answer["error"]
        if "ask" not in answer:
            self.state = answer
        return answer

    def _is_marked(self, mark):
        return any(_as(mark, one).overlaps(mark) for row in self.state["rows"] for one in row["marks"])

    def _is_of_record(self, start, number):
        return any(mark.start <= start <= mark.end for mark in self.records[number])

    def _check(self, number):
        """Marks what is still open and not guessed rightly, removes what the record lacks, and says that it is all."""
        marks = self.records[number]
        fields = {mark.field for mark in marks}
        row = self._row_at(marks[-1].start)
        left_open = [*row.get("unknown", []), *(guess["field"] for guess in row.get("guesses", []))]
        missing = [mark for mark in marks if mark.field in left_open and asdict(mark) not in row["guesses"]]
        for mark in missing:
            self.mark(number, mark)
        row = self._row_at(marks[-1].start)
        surplus = [mark for mark in [*row.get("marks", []), *row.get("guesses", [])] if mark["field"] not in fields]
        for mark in surplus:
            self._add_marks(self._row_at(marks[-1].start), [], replaces=mark)
        row = self._row_at(marks[-1].start)
        if row.get("unknown"):
            self._add_marks(row, [], is_complete=True)
        return len(missing) + len(surplus)

    # These two are `addMarks` and `rowAt` of static/marking/marks.js.

    def _add_marks(self, row, marks, **more):
        about = {"copy": 0, "place": row.get("place"), "guesses": row.get("guesses", [])}
        return self.send({"action": "mark", **about, "marks": marks, **more})

    def _row_at(self, point):
        rows = self.state["rows"]
        found = [row for row in rows if row["place"][0] <= point < row["place"][1]]
        for kind in ("marks", "guesses", "offers"):
            found += [row for row in rows if any(_is_drawn_at(mark, point) for mark in row[kind])]
        return next(iter(found), {})


def _is_drawn_at(mark, point):
    return mark["part"] == PAGE and mark["start"] <= point < mark["end"]


def types_of(records):
    return {mark.field: "text" if mark.part == PAGE else "link" for marks in records for mark in marks}


def _as(model, given):
    return replace(model, field=given["field"], part=given["part"], start=given["start"], end=given["end"])
