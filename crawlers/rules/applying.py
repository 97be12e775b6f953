"""Applies rules, in their order, to what was read from one row."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crawlers.formats import Row
from crawlers.formats.text import plain_line, plain_lines
from crawlers.list_fields import join_items, split_items
from crawlers.rules.kinds import Condition, Filter, FindStatus, Replace, Rule, SetFields, comparable_text, fields_set
from crawlers.rules.status import find_status
from crawlers.values.links import is_clickable, read_link

# Rules can feed each other, so that a text would double with each. None makes one grow beyond this length.
LONGEST_GROWN = 100_000

_ADDRESS_PIECE = re.compile(r"\w[./:?=]\w|https?:|[/?&]\w+[/=]")


@dataclass(frozen=True, slots=True)
class Reading:
    """What was read from a row, and what the rules need to know besides."""

    row: Row
    text: Mapping[str, str]
    # The normal forms. Like its text, a list has one item a line.
    forms: Mapping[str, str]
    types: Mapping[str, str]
    many: Collection[str]
    # Gives the normal form of a typed field's new text, or else None and any reason for doubt.
    read_value: Callable[[str, str], tuple[str | None, str]]
    # The fields that are not known yet, such as those of an own page that has not been fetched.
    unknown: Collection[str] = ()
    # The texts that a person has put in place of the source's. They can save a record from a filter.
    corrected: Mapping[str, str] = field(default_factory=dict)
    # Whether the fields are only a guess, so that a record is skipped only on evidence.
    is_guess: bool = False


@dataclass(slots=True)
class Outcome:
    text: dict[str, str]
    forms: dict[str, str]
    # The number, from 0, of the rule that skips the record.
    skipped_by: int | None = None
    # The numbers of the rules that changed or skipped it.
    touched_by: list[int] = field(default_factory=list)
    # The fields that have another text than was read.
    rewritten: set[str] = field(default_factory=set)
    # Why a rewritten text needs a person. Blank if none does.
    doubt: str = ""
    # Whether a filter needs a field that is not known yet.
    is_undecided: bool = False


def apply_rules(rules: Sequence[Rule], reading: Reading) -> Outcome:
    record = _RuledRecord(reading)
    outcome = record.outcome
    for number, rule in enumerate(rules):
        if record.cannot_tell(rule):
            continue
        if isinstance(rule, Filter):
            if record.is_skipped_by(rule):
                outcome.skipped_by = number
                outcome.touched_by.append(number)
                break
        elif record.meets(rule.condition) and record.rewrite(rule):
            outcome.touched_by.append(number)
    outcome.doubt = next(filter(None, record.doubts.values()), "")
    return outcome


class _RuledRecord:
    """One record on its way through the rules."""

    def __init__(self, reading: Reading) -> None:
        self.outcome = Outcome(dict(reading.text), dict(reading.forms))
        self.doubts: dict[str, str] = {}
        self._reading = reading
        self._unknown = set(reading.unknown)

    def cannot_tell(self, rule: Rule) -> bool:
        """Tell whether the rule's condition is about an unknown field. What it would change is then unknown too."""
        if rule.condition is None or rule.condition.field not in self._unknown:
            return False
        if isinstance(rule, Filter):
            self.outcome.is_undecided = True
        elif isinstance(rule, Replace):
            self._unknown.add(rule.field)
        self._unknown.update(fields_set([rule]))
        return True

    def meets(self, condition: Condition | None) -> bool:
        if condition is None:
            return True
        name = condition.field
        spellings = self._items(name, self.outcome.text.get(name, ""))
        if name in self.outcome.forms and self._reading.types.get(name) != "text":
            spellings += self._items(name, self.outcome.forms[name])
        return condition.holds(spellings)

    def is_skipped_by(self, rule: Filter) -> bool:
        condition = rule.condition
        name = condition.field
        if self.meets(condition) == rule.keeps:
            return False
        corrected = self._reading.corrected.get(name)
        if corrected is not None and condition.holds(self._items(name, corrected)) == rule.keeps:
            return False
        return not self._reading.is_guess or self._is_evident(rule)

    def _is_evident(self, rule: Filter) -> bool:
        """A guess may lack the field, or have it cut short, while the wanted text stands elsewhere in the row."""
        condition = rule.condition
        if condition.field not in self.outcome.text:
            return False
        skips_for_absence = condition.is_negative != rule.keeps
        if not skips_for_absence:
            return True
        if condition.field in self.outcome.forms:
            return True
        is_as_written = self._reading.types.get(condition.field) == "text"
        whole = comparable_text("\n".join(self._reading.row.parts.values()))
        return is_as_written and not any(wanted in whole for wanted in condition.wanted)

    def rewrite(self, rule: SetFields | Replace | FindStatus) -> bool:
        """Apply a rule, and tell whether anything changed."""
        if isinstance(rule, Replace) and self._reading.types.get(rule.field) == "link":
            return self._replace_in_links(rule)
        return self._write(self._new_texts(rule))

    def _replace_in_links(self, rule: Replace) -> bool:
        """Each link keeps its words and its address together."""
        outcome = self.outcome
        name = rule.field
        words = split_items(outcome.text.get(name, ""))
        addresses = split_items(outcome.forms.get(name, ""))
        if len(words) != len(addresses):
            return self._write(self._new_texts(rule))
        links = list(zip(words, addresses, strict=True))
        replaced = [_replaced_link(rule, *link) for link in links]
        if replaced == links:
            return False
        kept = [(text, address) for text, address in replaced if text and read_link(address)]
        outcome.rewritten.add(name)
        outcome.text[name] = join_items(text for text, _ in kept)
        outcome.forms[name] = join_items(address for _, address in kept)
        if not kept:
            del outcome.text[name], outcome.forms[name]
        return True

    def _new_texts(self, rule: SetFields | Replace | FindStatus) -> dict[str, str]:
        reading = self._reading
        if isinstance(rule, SetFields):
            self._unknown.difference_update(fields_set([rule]))
            return dict(rule.texts)
        if isinstance(rule, FindStatus):
            return find_status(reading.row, self.outcome.text, reading.types, reading.many, rule.field)
        items = self._items(rule.field, self.outcome.text.get(rule.field, ""))
        replaced = [_replaced(rule, item) for item in items]
        if replaced == items:
            return {}
        return {rule.field: plain_lines("\n".join(dict.fromkeys(replaced)))}

    def _write(self, texts: Mapping[str, str]) -> bool:
        """Give fields new texts with their normal forms, and tell whether anything changed."""
        outcome = self.outcome
        changed = {name: text for name, text in texts.items() if text != outcome.text.get(name, "")}
        for name, text in changed.items():
            outcome.rewritten.add(name)
            outcome.forms.pop(name, None)
            self.doubts.pop(name, None)
            if not text:
                del outcome.text[name]
                continue
            outcome.text[name] = text
            form: str | None = text
            if self._reading.types[name] != "text":
                form, self.doubts[name] = self._reading.read_value(name, text)
            if form is not None:
                outcome.forms[name] = form
        return bool(changed)

    def _items(self, name: str, text: str) -> list[str]:
        if name in self._reading.many:
            return text.split("\n")
        return [text]


def _replaced_link(rule: Replace, words: str, address: str) -> tuple[str, str]:
    """Give a link's new words and address. A plain word such as "Agenda" is not replaced in the address."""
    new_words = plain_line(_replaced(rule, words))
    if new_words != words and is_clickable(new_words):
        return new_words, new_words
    if new_words == words and _ADDRESS_PIECE.search(rule.old):
        return words, _replaced(rule, address)
    return new_words, address


def _replaced(rule: Replace, text: str) -> str:
    if rule.is_whole:
        if comparable_text(text) == comparable_text(rule.old):
            return rule.new
        return text
    pieces = rule.pattern.split(text)
    growth = (len(pieces) - 1) * (len(rule.new) - len(rule.old))
    if growth > 0 and len(text) + growth > LONGEST_GROWN:
        return text
    return rule.new.join(pieces)
