"""Decides from one run's findings and the crawler's history whether its source has broken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

KEPT_RUNS = 30
SHORT_RUNS_TO_ALARM = 3
UPSET_SHARE = 0.1
COLLAPSE = 0.1
LEAST_ROWS_TO_BE_MISSED = 3
# Room for a line such as "Nothing is planned at the moment".
NOTICE_LENGTH = 300
# So few records may all leave at once without anything being wrong.
SHORT_LIST = 3
LONGEST_NOTICE_LINE = 120

_NONE = re.compile(
    r"\b(?:no|none|nothing|keine?n?|geen|aucune?|pas d[e'’]|ning[uú]na?|nessun[ao]?|nenhuma?|inga|ingen|brak|žádné|нет)"
    r"\b(?! (?:connection|database|response|access|javascript))",
    re.IGNORECASE,
)


class Vitals(NamedTuple):
    """What is remembered of a healthy run."""

    rows: int
    read: int
    # How much of a page's text lies outside its rows.
    surroundings: int


@dataclass(frozen=True, slots=True)
class Health:
    """How a run leaves its crawler."""

    # Of a healthy run that saw the whole list.
    vitals: Vitals | None = None
    alarm: str = ""
    # Nothing of the document is published.
    is_suspended: bool = False
    # Why the list could not be followed to its end.
    broke_off: str = ""
    # That is no passing fault, so it raises the alarm at once.
    has_lost_pages: bool = False
    # What a person should know although the crawler works.
    notice: str = ""

    def count_short_runs(self, before: int) -> int:
        """Return how many runs in a row, with this one, could not follow the list to its end."""
        if self.has_lost_pages:
            return max(before + 1, SHORT_RUNS_TO_ALARM)
        if self.broke_off:
            return before + 1
        return 0

    def alarm_after(self, short_runs: int) -> str:
        if short_runs >= SHORT_RUNS_TO_ALARM:
            return self.alarm or self.broke_off
        return self.alarm

    def add_to(self, history: list[Vitals]) -> list[Vitals]:
        if self.vitals is None:
            return history
        return [*history, self.vitals][-KEPT_RUNS:]


@dataclass(frozen=True, slots=True)
class Findings:
    vitals: Vitals
    is_page: bool
    # The records that were listed before this run, and how many of them are among its rows.
    known: int
    present: int
    # Of those present: the ones that say what they said but are misread or unread, and those that gained words.
    upset: int
    stretched: int
    # Also of those present: the unread ones that have lost a value.
    damaged: int
    # Of the others: those whose day has passed, and those that are still on the page, but outside any row.
    expired: int
    displaced: int
    displaced_to_come: int
    # See `traits`.
    changed_trait: str
    # The page has a line such as "No vacancies", and none of its records was still to come.
    says_it_is_empty: bool = False


def diagnose(found: Findings, history: Sequence[Vitals]) -> str:
    """Why nothing of this run can be trusted. Blank if it can, as it is when there is no history to go by."""
    if not history:
        return ""
    return _lost_records(found) or _lost_rows(found, history) or _unread(found, history) or found.changed_trait


def has_notice_of_none(text: str) -> bool:
    """Whether a page has a short line that says there are none."""
    return any(_NONE.search(line) for line in text.splitlines() if len(line) <= LONGEST_NOTICE_LINE)


def has_only_moved(found: Findings) -> bool:
    """The list still reads, and some records have left it for another place on the page. That needs no repair."""
    return not (found.upset or found.damaged or found.stretched) and 2 * found.present > found.known


def _lost_records(found: Findings) -> str:
    # A few rows are edited past reading, or moved to a box of cancellations, without any redesign.
    lost = found.upset + found.damaged * (2 * found.damaged >= found.present)
    lost += found.displaced_to_come * (found.displaced_to_come >= max(min(3, found.known), found.known / 3))
    if lost >= max(min(2, found.known), UPSET_SHARE * found.known, 1):
        return f"{lost} of the {found.known} known records are still on the source, but no longer read as before."
    if found.displaced >= max(2, found.known / 2):
        return f"{found.displaced} of the {found.known} known records are still on the page, but no longer found."
    if found.upset + found.stretched >= max(3, 0.75 * found.present):
        return f"{found.upset + found.stretched} known records would take in text that stands beside their fields."
    return ""


def _lost_rows(found: Findings, history: Sequence[Vitals]) -> str:
    rows, fewest = found.vitals.rows, min(run.rows for run in history)
    has_run_out = found.expired == found.known
    if not rows and found.is_page:
        is_bare = found.vitals.surroundings <= 1.1 * history[-1].surroundings + NOTICE_LENGTH
        is_empty = is_bare and (has_run_out or _has_lost_its_last(found, history))
        return "" if is_empty else "No rows were found on the page."
    if not rows:
        was_short = 0 < found.known <= SHORT_LIST or (found.known > 0 and has_run_out)
        is_missed = fewest >= LEAST_ROWS_TO_BE_MISSED and not was_short
        return f"The source has no rows, where it has always had at least {fewest}." if is_missed else ""
    if rows + found.expired < COLLAPSE * fewest and not (rows == 1 and found.says_it_is_empty):
        return f"The source has only {rows} of its usual {fewest} or more rows."
    return ""


def _has_lost_its_last(found: Findings, history: Sequence[Vitals]) -> bool:
    """A short list, as of vacancies, empties now and then. The rest of its page stays, unlike on an error page."""
    is_same_page = found.vitals.surroundings >= 0.8 * history[-1].surroundings
    is_elsewhere = found.displaced or found.displaced_to_come
    has_new_words = found.vitals.rows > 0 or found.vitals.surroundings > history[-1].surroundings
    is_expected = found.known - found.expired <= SHORT_LIST or (found.says_it_is_empty and has_new_words)
    return is_expected and is_same_page and not is_elsewhere


def _unread(found: Findings, history: Sequence[Vitals]) -> str:
    usual, vitals = median([run.read / run.rows for run in history[-5:] if run.rows] or [0]), found.vitals
    has_emptied = not found.present and _has_lost_its_last(found, history)
    is_closing_notice = vitals.rows == 1 and (found.expired == found.known or has_emptied)
    return _unread_in_words(vitals) if vitals.read < usual * vitals.rows / 2 and not is_closing_notice else ""


def mostly_unread(vitals: Vitals) -> str:
    return _unread_in_words(vitals) if vitals.rows - vitals.read > max(1, vitals.rows / 2) else ""


def _unread_in_words(vitals: Vitals) -> str:
    if vitals.rows == 1:
        return "The source's only row fits none of the marks well enough to be read."
    return (
        f"{vitals.rows - vitals.read} of the source's {vitals.rows} rows fit none of the marks well enough to be read."
    )
