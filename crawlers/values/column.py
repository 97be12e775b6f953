"""What reading a column gives, and the rule by which a column settles a choice."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

# The key that names a choice which is right though it looks like a slip's doing: a person or a column confirmed it.
CHECKED = "checked"
# One value is an odd one among any two others, and several are if the others are this many times more.
_FAR_MORE = 10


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
    # Whether software wrote it, so that 10:30 is on the 24-hour clock and 1.2345 is no slip.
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
    is_second_look: bool = False  # what was settled is itself in question


class HabitStrength(Enum):
    # Too often wrong to dismiss a value by itself.
    WEAK = auto()
    USUAL = auto()
    # It gives way only to most of the column.
    FIRM = auto()


class ColumnEvidence(NamedTuple):
    """What a column shows of the way in which it is written: of its decimal mark, or of its order of day and month."""

    ways: tuple[str, ...]
    # For each distinct value that depends on the way, the ways that it allows.
    allowed: Sequence[Set[str]]
    habit: str | None
    strength: HabitStrength
    # The way in which the values make most sense together, if one clearly does.
    likelier: str | None

    def count_against(self, way: str) -> int:
        return sum(way not in each for each in self.allowed)

    def count_open(self) -> int:
        return sum(len(each) > 1 for each in self.allowed)


_CONTRADICTED = ColumnVerdict(None, remark=" The source now writes them differently than before.")
_DISPUTED = ColumnVerdict(None, remark=" Only a few of the source's values show which, and they may be typing errors.")
SETTLED_BY_A_SLIP = ColumnVerdict(None, remark=" The earlier choice may rest on a typing error.", is_second_look=True)


def settle(evidence: ColumnEvidence, given: str | None, is_trusted: bool) -> ColumnVerdict:
    """Choose a column's way of writing. A value that does not allow the choice is an odd one.

    The column's evidence beats the language's habit, unless it is no more than a slip could be. It does not overturn
    what was settled before: then the source has changed or the answer was wrong, and a person should look.
    Unless `is_trusted`, they should also look if no more than a slip bears it out.
    """
    possible = set(evidence.ways).intersection(*evidence.allowed)
    if not possible:
        return _settle_mixed(evidence, given)
    if given in possible:
        if not is_trusted and _rests_on_a_slip(evidence, possible):
            return SETTLED_BY_A_SLIP
        return ColumnVerdict(given)
    if given:
        return ColumnVerdict(given) if _outweighs_its_exceptions(evidence, given) else _CONTRADICTED
    if len(possible) == 1:
        return _settle_by_proof(evidence, possible.pop())
    if evidence.habit in possible:
        return ColumnVerdict(evidence.habit)
    return ColumnVerdict(None)


def are_few(count: int, others: int) -> bool:
    return (count == 1 and others >= 2) or count * _FAR_MORE <= others


def _outweighs_its_exceptions(evidence: ColumnEvidence, way: str) -> bool:
    against = evidence.count_against(way)
    others = len(evidence.allowed) - against
    if evidence.likelier == way:
        return against <= others
    return evidence.likelier is None and are_few(against, others)


def _rests_on_a_slip(evidence: ColumnEvidence, possible: set[str]) -> bool:
    """Tell whether the only values that bear out the one possible way would not have been enough to settle it."""
    if len(possible) > 1 or evidence.likelier != evidence.habit or evidence.habit in (None, *possible):
        return False
    return are_few(len(evidence.allowed) - evidence.count_open(), evidence.count_open())


def _settle_by_proof(evidence: ColumnEvidence, shown: str) -> ColumnVerdict:
    """Weigh the values that allow only one way against the habit, and against the look of the whole column."""
    habit = evidence.habit
    proofs = len(evidence.allowed) - evidence.count_open()
    is_slip_possible = are_few(proofs, evidence.count_open())
    if shown in (habit, evidence.likelier):
        return ColumnVerdict(shown, is_proven=True)
    if habit and evidence.strength is HabitStrength.FIRM and proofs <= evidence.count_open():
        return ColumnVerdict(habit)
    if habit and is_slip_possible and (evidence.likelier or evidence.strength is not HabitStrength.WEAK):
        return ColumnVerdict(habit)
    if (habit and is_slip_possible) or (evidence.likelier and proofs <= evidence.count_open()):
        return _DISPUTED
    return ColumnVerdict(shown, is_proven=True)


def _settle_mixed(evidence: ColumnEvidence, given: str | None) -> ColumnVerdict:
    """Choose for a column that has proofs of two ways. One of them must be the exception."""
    expected = given or evidence.habit
    leader = min(evidence.ways, key=lambda way: (evidence.count_against(way), way != expected))
    against = evidence.count_against(leader)
    proofs = len(evidence.allowed) - evidence.count_open() - against
    backing = proofs
    if leader == expected and evidence.count_open() >= 2:
        backing += evidence.count_open()
    is_exception = are_few(against, backing) or (leader == evidence.likelier and against * 2 <= proofs)
    if not is_exception:
        return ColumnVerdict(None, remark=" The source writes them both ways.", can_ask=False)
    if given and given != leader:
        return _CONTRADICTED
    return ColumnVerdict(leader, is_proven=proofs > against)


def settled_choice(settled: Mapping[str, str], key: str, choices: tuple[str, ...]) -> str | None:
    """Give what was settled under a key, unless it is none of the choices."""
    if settled.get(key) in choices:
        return settled[key]
    return None


def ask(key: str, labels: dict[str, str], example: str, settled: dict[str, str]) -> Question:
    options = [(label, {**settled, key: choice}) for choice, label in labels.items()]
    return Question(" or ".join(dict.fromkeys(labels.values())) + "?", example, options)


def ask_way(
    key: str, labels: dict[str, str], example: str, settled: dict[str, str], verdict: ColumnVerdict
) -> Question | None:
    """Make the question that a verdict without a choice leaves, if an answer would help."""
    if not verdict.can_ask:
        return None
    if verdict.is_second_look:
        settled = {**settled, CHECKED: key}
    return ask(key, labels, example, settled)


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
