"""The kinds of rule, the sentence that each reads as, and what becomes of rules when a field is renamed or removed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crawlers.patterns.marks import quote

STATUS = "status"
# The tests of a condition, by their keys in a definition. Each has its opposite.
OPPOSITES = {
    "is": "is_not",
    "contains": "does_not_contain",
    "starts_with": "does_not_start_with",
}
TESTS = (*OPPOSITES, *OPPOSITES.values())
NAMED_TEXTS = 5

# Turkish has four forms of the letter i, which no one way of folding case pairs up.
_ALIKE = str.maketrans({"ı": "i", "\u0307": None, "’": "'", "‘": "'"})


def comparable_text(text: str) -> str:
    """Give a text without its letter case and its choice of white space."""
    if not text.isascii():
        return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_ALIKE).split())
    return " ".join(text.lower().split())


@dataclass(frozen=True)
class Condition:
    field: str
    test: str
    # Any one of them will do. A field that a record lacks is the empty text.
    texts: tuple[str, ...]

    @property
    def is_negative(self) -> bool:
        return self.test not in OPPOSITES

    @cached_property
    def wanted(self) -> frozenset[str]:
        return frozenset(map(comparable_text, self.texts))

    def holds(self, spellings: Iterable[str]) -> bool:
        """Test a field, given as its text, its normal form, or each of its items."""
        return self.is_found_in(spellings) != self.is_negative

    def is_found_in(self, spellings: Iterable[str]) -> bool:
        return any(self._fits(comparable_text(spelling)) for spelling in spellings)

    def _fits(self, text: str) -> bool:
        if self.test in ("is", "is_not"):
            return text in self.wanted
        if self.test in ("contains", "does_not_contain"):
            return any(wanted in text for wanted in self.wanted)
        return text.startswith(tuple(self.wanted))

    @property
    def clause(self) -> str:
        named = [quote(text) if text else "empty" for text in self.texts]
        if len(named) > NAMED_TEXTS + 1:
            named[NAMED_TEXTS:] = [f"{len(named) - NAMED_TEXTS} others"]
        return f"{self.field} {self.test.replace('_', ' ')} {_enumerate(named, 'or')}"


@dataclass(frozen=True)
class Filter:
    """Skips the records that meet the condition, or with `keeps` all the others."""

    condition: Condition
    keeps: bool = False

    @property
    def sentence(self) -> str:
        if self.keeps:
            return f"Keep only records whose {self.condition.clause}."
        return f"Leave out records whose {self.condition.clause}."


@dataclass(frozen=True)
class SetFields:
    # None for every record.
    condition: Condition | None
    # By field. An empty text takes the field away.
    texts: tuple[tuple[str, str], ...]

    @property
    def sentence(self) -> str:
        steps = [f"set {name} to {quote(text)}" if text else f"empty {name}" for name, text in self.texts]
        if self.condition is None:
            return f"In every record, {_enumerate(steps, 'and')}."
        return f"When {self.condition.clause}, {_enumerate(steps, 'and')}."


@dataclass(frozen=True)
class Replace:
    field: str
    old: str
    new: str
    # Whether the wording must be the whole value, so that "Room 1" leaves "Room 12" alone.
    is_whole: bool = False
    condition: Condition | None = None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(r"\s+".join(map(re.escape, self.old.split())), re.IGNORECASE)

    @property
    def sentence(self) -> str:
        wording = quote(self.old)
        if self.is_whole:
            wording = f"the value {wording}"
        step = f"remove {wording}"
        if self.new:
            step = f"replace {wording} with {quote(self.new)}"
        if self.condition is None:
            return f"In {self.field}, {step}."
        return f"When {self.condition.clause}, {step} in {self.field}."


@dataclass(frozen=True)
class FindStatus:
    """Moves "cancelled", "postponed" and "sold out" from wherever the row says them into a field."""

    field: str = STATUS
    condition: None = None

    @property
    def sentence(self) -> str:
        return f"Set {self.field} when a record is cancelled, postponed or sold out, and keep that out of its title."


Rule = Filter | SetFields | Replace | FindStatus


def fields_read(rule: Rule) -> list[str]:
    """Give the fields that must exist before the rule's turn."""
    names = []
    if rule.condition:
        names.append(rule.condition.field)
    if isinstance(rule, Replace):
        names.append(rule.field)
    return names


def fields_set(rules: Iterable[Rule]) -> list[str]:
    """Give the fields that the rules fill, whether or not the source has them too."""
    names = []
    for rule in rules:
        if isinstance(rule, SetFields):
            names += [name for name, _ in rule.texts]
        elif isinstance(rule, FindStatus):
            names.append(rule.field)
    return list(dict.fromkeys(names))


def finds_status(rules: Iterable[Rule]) -> bool:
    return any(isinstance(rule, FindStatus) for rule in rules)


def with_renamed_field(rules: Iterable[Rule], old: str, new: str) -> tuple[Rule, ...]:
    renamed = []
    for rule in rules:
        if rule.condition and rule.condition.field == old:
            rule = replace(rule, condition=replace(rule.condition, field=new))
        if isinstance(rule, SetFields):
            texts = {new if name == old else name: text for name, text in rule.texts}
            rule = replace(rule, texts=tuple(texts.items()))
        elif isinstance(rule, Replace | FindStatus) and rule.field == old:
            rule = replace(rule, field=new)
        renamed.append(rule)
    return tuple(renamed)


def without_rules_about(rules: Iterable[Rule], names: Collection[str]) -> tuple[Rule, ...]:
    """Drop the rules that read or set these fields. One that sets others too keeps those."""
    kept = []
    for rule in rules:
        if isinstance(rule, SetFields):
            rule = replace(rule, texts=tuple(pair for pair in rule.texts if pair[0] not in names))
            if not rule.texts:
                continue
        if not any(name in names for name in (*fields_read(rule), *fields_set([rule]))):
            kept.append(rule)
    return tuple(kept)


def _enumerate(texts: Sequence[str], conjunction: str) -> str:
    if len(texts) == 1:
        return texts[0]
    return f"{', '.join(texts[:-1])} {conjunction} {texts[-1]}"
