"""Decides from one run's findings and the crawler's history whether its source has broken."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from crawlers.identity.known import Vitals

KEPT_RUNS = 30
SHORT_RUNS_TO_ALARM = 3
# The usual share of rows that are read is that of so many runs.
RECENT_RUNS = 5
# The alarm is raised when this share of the known records is misread, or this share of those present has gained words.
UPSET_SHARE = 0.1
STRETCHED_SHARE = 0.75
# A source has collapsed when it has less than this share of its fewest rows.
COLLAPSED_SHARE = 0.1
# An emptied page is still the same page while the text around its list stays between these shares of what it was.
LEAST_SURROUNDINGS = 0.8
MOST_SURROUNDINGS = 1.1
LEAST_ROWS_TO_BE_MISSED = 3
# Room for a line such as "Nothing is planned at the moment".
NOTICE_LENGTH = 300
# So few records may all leave at once without anything being wrong.
SHORT_LIST = 3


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


@dataclass(slots=True)
class Findings:
    """What has become of the records that were listed before a run."""

    is_page: bool = False
    # How many are among its rows.
    present: int = 0
    # Of those: the ones that say what they said but are misread or unread, and those that gained words.
    upset: int = 0
    stretched: int = 0
    # Also of those: the unread ones that have lost a value.
    damaged: int = 0
    # How many are not among its rows, and how many of those are today or later.
    missing: int = 0
    missing_to_come: int = 0
    # Of the missing: those whose day has passed, and those that are still on the page, but outside any row.
    expired: int = 0
    displaced: int = 0
    displaced_to_come: int = 0
    # A sweeping difference between the new records and the usual ones, as a sentence.
    changed_trait: str = ""
    # The page has a line such as "No vacancies", and none of its records was still to come.
    says_it_is_empty: bool = False

    @property
    def known(self) -> int:
        return self.present + self.missing


def diagnose(vitals: Vitals, found: Findings, history: Sequence[Vitals]) -> str:
    """Say why nothing of a run can be trusted. Blank if it can. The history must not be empty."""
    return (
        _lost_records(found)
        or _lost_rows(vitals, found, history)
        or _unread_rows(vitals, found, history)
        or found.changed_trait
    )


def has_only_moved(found: Findings) -> bool:
    """Whether the list still reads, and some records have left it for another place on the page."""
    return not (found.upset or found.damaged or found.stretched) and 2 * found.present > found.known


def mostly_unread(vitals: Vitals) -> str:
    """Say so if most rows were not read. Blank if they were."""
    if vitals.rows - vitals.read > max(1, vitals.rows / 2):
        return _describe_unread(vitals)
    return ""


def _lost_records(found: Findings) -> str:
    lost = found.upset
    # A few rows are edited past reading, or moved to a box of cancellations, without any redesign.
    if 2 * found.damaged >= found.present:
        lost += found.damaged
    if found.displaced_to_come >= max(min(SHORT_LIST, found.known), found.known / 3):
        lost += found.displaced_to_come
    if lost >= max(min(2, found.known), UPSET_SHARE * found.known, 1):
        return f"{lost} of the {found.known} known records are still on the source, but no longer read as before."
    if found.displaced >= max(2, found.known / 2):
        return f"{found.displaced} of the {found.known} known records are still on the page, but no longer found."
    if found.upset + found.stretched >= max(SHORT_LIST, STRETCHED_SHARE * found.present):
        return f"{found.upset + found.stretched} known records would get text in a field that does not belong there."
    return ""


def _lost_rows(vitals: Vitals, found: Findings, history: Sequence[Vitals]) -> str:
    fewest = min(run.rows for run in history)
    has_run_out = found.expired == found.known
    if vitals.rows:
        is_closing_notice = vitals.rows == 1 and found.says_it_is_empty
        if vitals.rows + found.expired < COLLAPSED_SHARE * fewest and not is_closing_notice:
            return f"The source has only {vitals.rows} of its usual {fewest} or more rows."
    elif found.is_page:
        is_bare = vitals.surroundings <= MOST_SURROUNDINGS * history[-1].surroundings + NOTICE_LENGTH
        is_empty = is_bare and (has_run_out or _has_lost_its_last(vitals, found, history))
        if not is_empty:
            return "No rows were found on the page."
    else:
        was_short = found.known > 0 and (found.known <= SHORT_LIST or has_run_out)
        if fewest >= LEAST_ROWS_TO_BE_MISSED and not was_short:
            return f"The source has no rows, although it always had at least {fewest}."
    return ""


def _has_lost_its_last(vitals: Vitals, found: Findings, history: Sequence[Vitals]) -> bool:
    """Whether a short list, as of vacancies, has emptied. The rest of its page stays, unlike on an error page."""
    is_same_page = vitals.surroundings >= LEAST_SURROUNDINGS * history[-1].surroundings
    is_elsewhere = found.displaced or found.displaced_to_come
    has_new_words = vitals.rows > 0 or vitals.surroundings > history[-1].surroundings
    is_expected = found.known - found.expired <= SHORT_LIST or (found.says_it_is_empty and has_new_words)
    return is_expected and is_same_page and not is_elsewhere


def _unread_rows(vitals: Vitals, found: Findings, history: Sequence[Vitals]) -> str:
    usual_share = median([run.read / run.rows for run in history[-RECENT_RUNS:] if run.rows] or [0])
    has_emptied = not found.present and _has_lost_its_last(vitals, found, history)
    is_closing_notice = vitals.rows == 1 and (found.expired == found.known or has_emptied)
    if vitals.read < usual_share * vitals.rows / 2 and not is_closing_notice:
        return _describe_unread(vitals)
    return ""


def _describe_unread(vitals: Vitals) -> str:
    if vitals.rows == 1:
        return "The source's only row looks too unlike the marked ones to be read."
    unread = vitals.rows - vitals.read
    return f"{unread} of the source's {vitals.rows} rows look too unlike the marked ones to be read."
