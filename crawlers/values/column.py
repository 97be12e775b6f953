"""What reading a column gives, and the rule by which a column settles a choice."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


class Context(NamedTuple):
    """What a row says of a date or a time, besides its text."""

    # The text that comes straight after it.
    following: str = ""
    # The headings above the row that state a year, nearest first.
    headings: tuple[str, ...] = ()
    published: date | None = None
    # The date that was published for this same text before.
    earlier: date | None = None
    # For a time, the day that it is on.
    day: date | None = None
    # Whether software wrote it, so that 10:30 is on the 24-hour clock.
    is_exact: bool = False


@dataclass(frozen=True)
class Question:
    """Asked once for a whole column. Each option is a label and the `settled` to pass on if it is chosen."""

    text: str
    example: str
    options: list[tuple[str, dict[str, str]]]


@dataclass(frozen=True)
class Column:
    """A normal form or None for each text, why some are in doubt, and what is now known of the source's writing."""

    values: list[str | None]
    doubts: dict[int, str]
    settled: dict[str, str]
    question: Question | None = None
    # The doubted rows that wait only for the answer to a question about their year, hour or zone.
    unanswered: frozenset[int] = frozenset()


class ValueDoubt(NamedTuple):
    """Stands in for a value that can be meant in several ways."""

    reason: str
    # Makes the question that settles it, from what is settled so far.
    ask: Callable[[dict[str, str]], Question] | None = None


class ColumnVerdict(NamedTuple):
    choice: str | None
    is_proven: bool = False
    remark: str = ""  # why there is no choice, if the reason is more than a lack of evidence
    can_ask: bool = True


def settle(possible: set[str], given: str | None, habit: str | None) -> ColumnVerdict:
    """Choose among the ways of writing that every value of a column allows.

    The column's evidence beats the language's habit. It does not overturn what was settled before: then the
    source has changed or the answer was wrong, and a person should look.
    """
    if not possible:
        return ColumnVerdict(None, remark=" The source writes them both ways.", can_ask=False)
    if given in possible:
        return ColumnVerdict(given)
    if given:
        return ColumnVerdict(None, remark=" The source now contradicts what was settled.")
    if len(possible) == 1:
        return ColumnVerdict(next(iter(possible)), is_proven=True)
    if habit in possible:
        return ColumnVerdict(habit)
    return ColumnVerdict(None)


def settled_choice(settled: dict[str, str], key: str, choices: tuple[str, ...]) -> str | None:
    """Give what was settled under a key, unless it is none of the choices."""
    if settled.get(key) in choices:
        return settled[key]
    return None


def ask(key: str, labels: dict[str, str], example: str, settled: dict[str, str]) -> Question:
    options = [(label, {**settled, key: choice}) for choice, label in labels.items()]
    return Question(" or ".join(dict.fromkeys(labels.values())) + "?", example, options)


def two_ways(text: str, labels: Iterable[str], remark: str = "") -> ValueDoubt:
    return ValueDoubt(f"“{text}” could be {' or '.join(dict.fromkeys(labels))}.{remark}")


def gather(results: list[str | ValueDoubt | None], settled: dict[str, str], question: Question | None) -> Column:
    """Make a column of each row's result. Without a question of its own, it asks that of its first doubt."""
    values: list[str | None] = [None] * len(results)
    doubts = {}
    unanswered = set()
    for row, result in enumerate(results):
        if not isinstance(result, ValueDoubt):
            values[row] = result
            continue
        doubts[row] = result.reason
        if result.ask:
            unanswered.add(row)
            question = question or result.ask(settled)
    return Column(values, doubts, settled, question, frozenset(unanswered))
