"""The places between marks: what stands there, and what it means to cross one."""

from dataclasses import dataclass, replace

from crawlers.patterns.nodes import DIGITS, GAP, Slot
from crawlers.patterns.tokens import is_word, tokenise

LONGEST_SEPARATOR = 12

# From a slot to the next. None is the edge of the part.
Joint = tuple[Slot | None, Slot | None]
# The generalised texts seen at each joint, in rows whose fields come in compatible orders.
Layout = dict[Joint, list[str]]


@dataclass(frozen=True, slots=True)
class Neighbour:
    """What is known of the field on one side of a joint."""

    values: tuple[str, ...]
    # Its values have a form of their own, so it needs no separator to end it.
    rigid: bool
    # That form is so particular, like a date's, that it needs no label either.
    distinctive: bool


@dataclass(frozen=True, slots=True)
class Terms:
    """What it means to take a connector."""

    cost: float = 0.0
    # Text that the gap held in no marked row.
    shuns: tuple[str, ...] = ()
    long_gap: bool = False
    # It is just what a marked row had.
    exact: bool = False
    # Nearly all rows have a more specific connector here, so this one is tried only if they fail.
    in_reserve: bool = False
    # Fields that are passed over, although no marked row lacked them here.
    omits: tuple[Slot, ...] = ()
    # One of those fields could lie unnoticed inside a neighbour.
    may_hide: bool = False
    # Allows text where no marked row had any.
    extra: bool = False
    # Does without the words that usually introduce the next field.
    unlabelled: bool = False

    @property
    def liberties(self) -> int:
        """In how many ways it departs from what was taught."""
        return len(self.omits) + self.extra + self.unlabelled

    def merge(self, other: "Terms") -> "Terms":
        """The terms of a connector that was arrived at in two ways."""
        best = min(self, other, key=lambda terms: (terms.liberties, terms.cost))
        if bool(self.liberties) != bool(other.liberties):
            return best
        shuns = tuple(text for text in self.shuns if text in other.shuns)
        return replace(
            best, shuns=shuns, long_gap=self.long_gap or other.long_gap, in_reserve=self.in_reserve and other.in_reserve
        )


def is_bare(between: str) -> bool:
    """Whether it is only punctuation and space."""
    return not any(map(_may_vary, tokenise(between)))


def separator_after(between: str) -> str:
    """The punctuation and space that directly follow a mark."""
    separator = ""
    for token in tokenise(between[:LONGEST_SEPARATOR]):
        if _may_vary(token):
            break
        separator += token
        if token == "\n" or (token == " " and separator.strip()):
            break
    return separator


def separator_before(between: str) -> str:
    return separator_after(between[: -LONGEST_SEPARATOR - 1 : -1])[::-1]


def _may_vary(token: str) -> bool:
    # Emoji are content, like words.
    return is_word(token) or token in (DIGITS, GAP) or token >= "\U0001f000" or "\u2600" <= token < "\u2700"
