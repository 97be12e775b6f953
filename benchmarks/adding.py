"""The gestures and the time that it takes to add 20 labelled sources, with the corrections that their values need.

python -m benchmarks.adding FOLDER_OF_CASES [--all-fields] [--by-hand] [--tree CHECKOUT]

A script plays the person against a real web application, with the requests that the screens send. It pastes the
addresses into the import form once, and takes the sources in the queue's order. It knows the labels, and mends a table
until every labelled row is right or it has taken steps 2 to 4 MOST_CORRECTED times:

1. A suggested column that has a wanted field's values under another name is renamed.
2. A question such as whether the day comes first is answered.
3. In the first row that is wrong, each wrong or missing field is marked, and each surplus one removed. If that row is
   held, the suggested columns without labels are removed first, since the script cannot check their guesses.
4. A published row that is no record is dismissed.

The wanted fields are those of FIELDS that a source has labels for, and the sources are the 20 with most of those.
`--all-fields` wants all labelled fields of the same sources, and chooses none on the form. Other columns do not count.
`--by-hand` is for a `--tree` without suggestions, where saving takes two clicks and opens the next source.

Waiting is measured. The person's own time is not: it is estimated from the gestures, by the constants below.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

import crawlers
from benchmarks.cases import Case, load_cases
from crawlers.learning import place_on_page
from crawlers.patterns.marks import Mark
from crawlers.patterns.quotes import resolve_examples
from crawlers.training.editing import OFFERED
from tests.support.processes import Installation
from tests.support.server import SourceServer

FIELDS = ("title", "date", "time", "location")
SOURCES = 20
MOST_CORRECTED = 5
# After the keystroke-level model: 1.35 s to prepare, 1.1 s to point, 0.2 s for a click and 0.28 s for a key.
# Looking a table over is a guess. Typing a name is one gesture, and neither that look nor a letter is any.
SECONDS = {"click": 2.65, "drag": 3.75, "key": 1.63, "name": 1.35, "letter": 0.28, "look": 5.0}
GESTURES = ("click", "drag", "key", "name")

_OUTSIDE = re.compile(rb"(?:https?:)?(?:\\?/){2}[\w-]+(?:\.[\w-]+)+(?::\d+)?")
_MARKUP = re.compile(rb"<(script|style)\b.*?</\1|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_NAMESPACE = re.compile(rb"""xmlns[:\w-]*\s*=\s*["']$""")

# A record's texts by field, without white space.
Values = dict[str, str]


@dataclass
class Goal:
    """A source as it is served, and the records that it should give."""

    name: str
    url: str
    fields: list[str]
    # Of each labelled row: its number in a feed, its marks and its values.
    rows: list[tuple[int | None, list[Mark], Values]]


@dataclass
class Person:
    """Uses the pages, and counts what that takes."""

    address: str
    session: requests.Session = field(default_factory=requests.Session)
    counts: Counter[str] = field(default_factory=Counter)
    waited: float = 0.0
    typed_names: set[str] = field(default_factory=lambda: set(OFFERED))

    def send(self, path: str, is_awaited: bool = True, **body: Any) -> requests.Response:
        started = time.perf_counter()
        headers = {"X-CSRFToken": next((one.value or "" for one in self.session.cookies if "csrf" in one.name), "")}
        response = self.session.request("POST" if body else "GET", self.address + path, headers=headers, **body)
        if is_awaited:
            self.waited += time.perf_counter() - started
        return response

    def type(self, text: str) -> None:
        self.counts.update(name=1, letter=len(text))

    @property
    def gestures(self) -> int:
        return sum(self.counts[kind] for kind in GESTURES)

    @property
    def seconds(self) -> float:
        return sum(SECONDS[kind] * count for kind, count in self.counts.items())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", type=Path)
    parser.add_argument("--all-fields", action="store_true")
    parser.add_argument("--by-hand", action="store_true")
    parser.add_argument("--tree", type=Path, default=Path(__file__).parents[1])
    options = parser.parse_args()
    cases = [*load_cases(options.cases / "pages"), *load_cases(options.cases / "feeds")]
    cases.sort(key=lambda case: (-len(set(_labelled_fields(case)) & set(FIELDS)), case.name))

    with SourceServer() as server, _application(options.tree, server) as person:
        goals = [_serve(case, server, options.all_fields) for case in cases[:SOURCES]]
        entries = _import(person, goals, wanted="" if options.all_fields or options.by_hand else ", ".join(FIELDS))
        shares = []
        untouched = 0
        for entry, goal in zip(entries, goals, strict=True):
            before = person.gestures
            share, corrections = _add(person, entry, goal, options.by_hand)
            shares.append(share)
            untouched += not corrections
            print(f"{goal.name:28}{person.gestures - before:4} gestures, {corrections} corrections, {share:.2f} right")
        while len(set(re.findall(r'href="/crawlers/(\d+)"', person.send("/", is_awaited=False).text))) < len(goals):
            time.sleep(0.5)
    print(
        f"{len(goals)} sources saved, {untouched} of them without a correction: {person.gestures} gestures, "
        f"{person.waited:.0f} s of waiting and an estimated {person.seconds:.0f} s of the person's own. "
        f"{sum(shares) / len(shares):.3f} of the labelled records are right."
    )


@contextmanager
def _application(tree: Path, server: SourceServer) -> Iterator[Person]:
    """Start that checkout without a browser, and without a delay, since real sources are on hosts of their own."""
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder), (sys.executable, tree.resolve() / "manage.py"), database_url="")
        installation.environment |= {
            "PYTHONPATH": str(tree.resolve()),
            "FIELDMARK_PRIVATE_HOSTS": urlsplit(server.url()).netloc,
            "FIELDMARK_HOST_DELAY": "0",
            "FIELDMARK_BROWSER": str(Path(folder, "none")),
        }
        with installation.start("up", "--port", "0") as running:
            person = Person(running.address)
            person.session.trust_env = False
            link = urlsplit(running.first_account_link).path
            person.send(link, is_awaited=False)
            password = "only for this benchmark"
            person.send(link, False, data={"username": "editor", "password1": password, "password2": password})
            yield person


def _labelled_fields(case: Case) -> list[str]:
    return list(dict.fromkeys(name for row in case.rows for name in row["marks"]))


def _serve(case: Case, server: SourceServer, wants_all: bool) -> Goal:
    """Serve a copy in which every outside address leads to this server, but for those in a page's visible text."""
    own = server.url("").encode()

    def localise(data: bytes) -> bytes:
        def replacement(found: re.Match[bytes]) -> bytes:
            return found[0] if _NAMESPACE.search(data[max(0, found.start() - 60) : found.start()]) else own

        return _OUTSIDE.sub(replacement, data)

    is_page = case.read().page is not None
    data = _MARKUP.sub(lambda markup: localise(markup[0]), case.data) if is_page else localise(case.data)
    server.serve(f"/{case.name}", data, case.content_type or "application/xml")
    document = crawlers.read(data, url=server.url(f"/{case.name}"), content_type=case.content_type)

    fields = [name for name in _labelled_fields(case) if wants_all or name in FIELDS]
    rows: list[tuple[int | None, list[Mark], Values]] = []
    for labelled in case.records:
        quotes = {name: quote for name, quote in labelled["marks"].items() if name in fields}
        if not quotes:
            continue
        values = _squeezed({name: quote["text"] for name, quote in quotes.items()})
        if is_page:
            marks = [mark for mark in place_on_page(document, [labelled])[0].marks if mark.field in fields]
        else:
            bare = {name: {"text": quote["text"], "part": quote["part"]} for name, quote in quotes.items()}
            has_address = any("/" in quote["before"] + quote["after"] for quote in quotes.values())
            marks = list(resolve_examples(document, [labelled | {"marks": bare if has_address else quotes}])[0].marks)
        rows.append((labelled.get("row"), marks, values))
    return Goal(case.name, server.url(f"/{case.name}"), fields, rows)


def _squeezed(texts: dict[str, str]) -> Values:
    return {name: "".join(text.split()) for name, text in texts.items() if text}


def _published(row: dict[str, Any]) -> Values:
    if row["state"] in ("read", "marked") and row["text"]:
        return _squeezed(row["text"])
    return {}


def _import(person: Person, goals: list[Goal], wanted: str) -> list[int]:
    """Open the form, paste, type the fields or tick that feeds wait too, and import. Give the entries' numbers."""
    person.counts.update(click=4, key=1)
    if wanted:
        person.type(wanted)
    pasted = "\n".join(f"{goal.url}\t{goal.name}" for goal in goals)
    person.send("/add/many", data={"pasted": pasted, "every": "6h", "wanted": wanted, "marks_feeds": "on"})
    return list(range(1, len(goals) + 1))


def _add(person: Person, entry: int, goal: Goal, is_by_hand: bool) -> tuple[float, int]:
    """Take one source from the queue to a crawler. Give the share of right records, and the corrections."""
    seen = "" if is_by_hand else _wait_for_table(person, entry)
    waited = person.waited
    draft = urlsplit(person.send(f"/queue/{entry}/mark", data={"open": ""}).url).path
    screen = MarkingScreen(person, draft, goal)
    opening = person.waited - waited
    person.counts.update(look=not is_by_hand)
    corrections = screen.correct()

    if is_by_hand:
        person.counts.update(click=2 + (entry == 1))
        person.send(f"{draft}/save")
        person.send(f"{draft}/save", data={"name": goal.name, "every": "6h"})
    elif corrections:
        person.counts.update(key=1, click=1)
        person.send(f"{draft}/save", data={"as_proposed": "yes"})
    else:
        # Only the script had to open it, to compare it with the labels.
        person.waited -= opening
        person.counts.update(key=1)
        person.send(f"/queue/{entry}/accept", data={"seen": seen})
    return 1 - len(screen.wrong_rows()) / len(goal.rows), corrections


def _wait_for_table(person: Person, entry: int) -> str:
    while f"/queue/{entry}/ahead" not in (page := person.send(f"/queue?from={entry}").text):
        assert "could not be read" not in page, "A source could not be read."
        time.sleep(0.1)
        person.waited += 0.1
    person.send(f"/queue/{entry}/ahead", is_awaited=False, data={"load": ""})
    return str(re.findall(r'name="seen" value="([^"]*)"', page)[0])


class MarkingScreen:
    def __init__(self, person: Person, draft: str, goal: Goal) -> None:
        self.person = person
        self.path = f"{draft}/state"
        self.goal = goal
        self.state = person.send(self.path).json()

    def correct(self) -> int:
        """Mend the table, and tell how many columns and rows that took."""
        columns = self._mend_columns()
        tried: list[object] = []
        while len(tried) < MOST_CORRECTED:
            questions = [one for one in self.state["questions"] if one["field"] in self.goal.fields]
            questions = [one for one in questions if one not in tried]
            wrong = [row for row in self.wrong_rows() if row not in tried]
            strays = [about for about in self._strays() if about not in tried]
            if wrong and questions:
                tried.append(questions[0])
                [(_, settled), *_] = questions[0]["options"]
                self._send({"action": "answer", "field": questions[0]["field"], "settled": settled}, click=1)
            elif wrong:
                tried.append(wrong[0])
                self._mend_row(*wrong[0][:2])
            elif strays:
                tried.append(strays[0])
                self._send({"action": "dismiss", **strays[0]}, click=1)
            else:
                break
            self.person.counts.update(look=1)
        return columns + len(tried)

    def wrong_rows(self) -> list[tuple[int | None, list[Mark], Values]]:
        published = [self._values_of(row) for row in self.state["rows"]]
        wrong = []
        for number, marks, values in self.goal.rows:
            is_right = values in published if number is None else published[number] == values
            if not is_right:
                wrong.append((number, marks, values))
        return wrong

    def _values_of(self, row: dict[str, Any]) -> Values:
        return {name: text for name, text in _published(row).items() if name in self.goal.fields}

    def _strays(self) -> list[dict[str, Any]]:
        """The published rows of a page in which nothing is labelled, up to its last label."""
        starts = [mark.start for _, marks, _ in self.goal.rows for mark in marks]
        places = [row["place"] for row in self.state["rows"] if row.get("place") and self._values_of(row)]
        return [
            {"copy": 0, "place": [start, end]}
            for start, end in places
            if start < max(starts) and not any(start <= labelled < end for labelled in starts)
        ]

    def _mend_columns(self) -> int:
        """Rename the columns that hold wanted fields. If it is another list altogether, start clean."""
        if not self.state.get("is_suggested"):
            return 0
        records = [_published(row) for row in self.state["rows"]]
        labelled = [mark for _, marks, _ in self.goal.rows for mark in marks]
        if self.goal.rows[0][0] is None and not any(self._row_at(None, mark) for mark in labelled):
            self._send({"action": "clean"}, click=1)
            return 1
        renamed = 0
        for name in self.goal.fields:
            texts = {values[name] for _, _, values in self.goal.rows if name in values}
            found = Counter(column for record in records for column, text in record.items() if text in texts)
            column = max(found, key=lambda column: (found[column], column == name), default=name)
            is_mostly_it = 2 * found[column] >= sum(name in values for _, _, values in self.goal.rows)
            if column != name and column in self.state["columns"] and is_mostly_it:
                if name in self.state["columns"]:
                    self._send({"action": "drop", "field": name}, click=2)
                self._send({"action": "rename", "field": column, "name": name}, click=1)
                self.person.type(name)
                self.person.typed_names.add(name)
                records = [_published(row) for row in self.state["rows"]]
                renamed += 1
        return renamed

    def _mend_row(self, number: int | None, marks: list[Mark]) -> None:
        gestures = self.person.gestures
        if self.state.get("is_suggested") and self._row_at(number, marks[-1]).get("state") == "held":
            for name in sorted(set(self.state["columns"]) - set(self.goal.fields)):
                self._send({"action": "drop", "field": name}, click=1)
        for mark in marks:
            row = self._row_at(number, marks[-1])
            if asdict(mark) not in [*row.get("marks", []), *row.get("guesses", [])]:
                self._mark(number, mark, marks)
        unlabelled = set(self.goal.fields) - {mark.field for mark in marks}
        row = self._row_at(number, marks[-1])
        for surplus in [*row.get("marks", []), *row.get("guesses", [])]:
            if surplus["field"] in unlabelled:
                self._send(self._about(number, marks[-1]) | {"marks": [], "replaces": surplus}, click=2)
        if self.person.gestures == gestures:
            # The guess is right, and only has to be confirmed.
            self._send(self._about(number, marks[-1]) | {"marks": []}, click=1)

    def _mark(self, number: int | None, mark: Mark, record: list[Mark]) -> None:
        """Drag over the text and choose its field, and say truly which record it is of if the screen asks."""
        if mark.field not in self.person.typed_names:
            self.person.typed_names.add(mark.field)
            self.person.type(mark.field)
        request = self._about(number, mark) | {"marks": [asdict(mark)]}
        answer = self._send(request, drag=1, click=1)
        while "ask" in answer:
            ask = answer["ask"]
            is_same = any(other.start <= ask["yes"]["same_as"] <= other.end for other in record)
            request |= ask["yes"] if is_same else ask["no"]
            answer = self._send(request, click=1)

    def _about(self, number: int | None, mark: Mark) -> dict[str, Any]:
        row = self._row_at(number, mark)
        where = {"copy": 0, "place": row.get("place")} if number is None else {"row": number}
        return {"action": "mark", "guesses": row.get("guesses", []), **where}

    def _row_at(self, number: int | None, mark: Mark) -> dict[str, Any]:
        rows: list[dict[str, Any]] = self.state["rows"]
        if number is not None:
            return rows[number]
        return next((row for row in rows if row["place"][0] <= mark.start < row["place"][1]), {})

    def _send(self, change: dict[str, Any], **gestures: int) -> dict[str, Any]:
        self.person.counts.update(gestures)
        answer: dict[str, Any] = self.person.send(self.path, json=change).json()
        if "rows" in answer:
            self.state = answer
        return answer


if __name__ == "__main__":
    main()
