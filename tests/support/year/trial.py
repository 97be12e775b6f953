"""Follows the venue for a year, and holds the exports against the truth after every run."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import time_machine

from tests.support.year.editor import Editor
from tests.support.year.sources import Source
from tests.support.year.venue import QUIZ, Venue

CORRECTED_HALL = "The Annex"


class Untrue(AssertionError):
    pass


def follow_for_a_year(server, form, seed, longest_gap, days=365):
    """Runs are from one to `longest_gap` days apart. Returns counts of what happened, or raises Untrue."""
    random = Random(f"{form} {seed}")
    start = date(2030, 1, 1) + timedelta(days=random.randrange(365))
    venue = Venue(random, start)
    source = Source.at_random(form, venue, server.url(""))
    name = f"{form} {seed}"
    definition = {"name": name, "url": server.route(f"/{name.replace(' ', '-')}", source.respond)}
    with time_machine.travel(_morning_of(start)) as clock:
        trial = Trial(source, Editor(definition | source.definition()), is_attended=bool(seed % 2))
        trial.audit()
        while (venue.today - start).days < days:
            venue.go_on_to(venue.today + timedelta(days=random.randint(1, longest_gap)))
            clock.move_to(_morning_of(venue.today))
            trial.live_a_day()
    return trial.counts + Counter(shows=len(trial.ids))


def _morning_of(day):
    return datetime.combine(day, time(9), UTC)


@dataclass
class Trial:
    source: Source
    editor: Editor
    # Whether somebody answers what Review asks.
    is_attended: bool
    counts: Counter = field(default_factory=Counter)
    # By show: its record's id, and what that record said when the show was last published.
    ids: dict = field(default_factory=dict)
    published: dict = field(default_factory=dict)
    corrected: set = field(default_factory=set)
    withdrawn: set = field(default_factory=set)
    # Withdrawn by answering "Cancelled?", which lasts only while the show stays away.
    called_off: set = field(default_factory=set)

    def live_a_day(self):
        self.editor.sign_in()
        before, report = dict(self.published), self.editor.run()
        self.counts["runs"] += 1
        self._expect(report["status"] in ("ok", "unchanged"), f"the run says: {report['message']}")
        self.audit()
        changed = sum(self.published[show] != said for show, said in before.items())
        self._expect(report["changed"] <= changed, f"{report['changed']} records changed for {changed} shows")
        has_edited = self._edit_by_hand()
        if (self.is_attended and self._answer()) or has_edited:
            self.audit()

    def audit(self):
        records = {record["id"]: record for record in self.editor.records()}
        statuses = self.editor.calendar_statuses()
        review = [" ".join(case.text_content().split()) for case in self.editor.cases()]
        live = set()
        for show in self.source.venue.listed:
            self.counts["checked"] += 1
            if record := self._record_of(show, records):
                self._check_listed(show, record, statuses[record["id"]])
                live.add(show)
            else:
                self._check_waiting(show, review)
        for show, id in self.ids.items():
            if show not in live:
                self._check_absent(show, records[id], statuses[id])
        strays = [records[id]["text"] for id in records.keys() - set(self.ids.values())]
        self._expect(not strays, f"these records are of no show: {strays}")

    def _record_of(self, show, records):
        said = show.title, show.day.isoformat()
        found = [record for record in records.values() if (record["text"]["title"], record["values"]["date"]) == said]
        self._expect(len(found) <= 1, f"{show} has {len(found)} records")
        # A show can move back to where its record still stands, and wait in Review on the way.
        return found[0] if found and found[0]["state"] != "gone" else None

    def _check_listed(self, show, record, status):
        self._expect(self.ids.setdefault(show, record["id"]) == record["id"], f"{show} has a second record")
        self._expect(list(self.ids.values()).count(record["id"]) == 1, f"{show} has the record of another show")
        self.called_off.discard(show)
        expected = self.source.values(show)
        self.published[show] = expected, show.is_cancelled, self.source.link(show)
        self._check_values(show, record)
        is_withdrawn = show in self.withdrawn
        self._expect(record["state"] == ("withdrawn" if is_withdrawn else "listed"), f"{show} is {record['state']}")
        is_off = is_withdrawn or show.is_cancelled
        self._expect(status == ("CANCELLED" if is_off else "CONFIRMED"), f"{show} is {status}")

    def _check_waiting(self, show, review):
        texts = self.source.texts(show)
        is_waiting = any(texts["title"] in case and texts["date"] in case for case in review)
        self._expect(is_waiting, f"{show} is neither published nor in Review")
        self.counts["waiting"] += 1

    def _check_absent(self, show, record, status):
        self._check_values(show, record)
        state = "withdrawn" if show in self.withdrawn | self.called_off else "gone"
        self._expect(record["state"] == state, f"{show} is not on the source, but {record['state']}")
        is_to_come = date.fromisoformat(record["values"]["date"]) > self.source.venue.today
        self._expect(not is_to_come or status != "CONFIRMED", f"{show} is not on the source, but CONFIRMED")

    def _check_values(self, show, record):
        expected, _, link = self.published[show]
        if show in self.corrected:
            expected = expected | {"location": CORRECTED_HALL}
        found = {name: record["values"].get(name) for name in expected}
        self._expect(found == expected, f"{show} is published as {found}")
        found_link = record["link"] and record["link"].partition("&")[0]
        self._expect(found_link == link, f"{show} links to {record['link']}")

    def _edit_by_hand(self):
        random = self.source.venue.random
        shows = [show for show in self.source.venue.listed if show in self.ids and show not in self.called_off]
        show, chance = random.choice(shows), random.random()
        if chance < 0.15:
            self.editor.correct(self.ids[show], "location", CORRECTED_HALL)
            self.corrected.add(show)
        elif chance < 0.2:
            self.editor.withdraw(self.ids[show])
            self.withdrawn.add(show)
        return chance < 0.2

    def _answer(self):
        cases = self.editor.cases()
        for case in cases:
            text = " ".join(case.text_content().split())
            if "Moved?" in text:
                self.editor.press(case, "No" if QUIZ in text else "Yes")
                self.counts["moved?"] += 1
            elif "Cancelled?" in text:
                self._answer_cancelled(case)
        return bool(cases)

    def _answer_cancelled(self, case):
        id = case.find(".//form").action.rpartition("/")[2]
        [show] = [show for show in self.ids if self.ids[show] == id]
        self._expect(show.is_removed, f"Review asks whether {show} is cancelled")
        self.editor.press(case, "Yes")
        self.called_off.add(show)
        self.counts["cancelled?"] += 1

    def _expect(self, condition, otherwise):
        if not condition:
            source = self.source
            habits = {name: value for name, value in vars(source).items() if name not in ("venue", "site")}
            raise Untrue(f"On {source.venue.today}, {otherwise}. The source: {habits}")
