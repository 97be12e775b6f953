"""A crawler's rules, ready for the rows of one document: for one record, or for a whole result."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from crawlers.formats import LeftOut, Row
from crawlers.list_fields import join_items, pair_items, split_items
from crawlers.notices.own_pages import with_notices
from crawlers.patterns.marks import quote
from crawlers.results import Held, Record, Result
from crawlers.rules.applying import Outcome, Reading, apply_rules
from crawlers.rules.kinds import Rule
from crawlers.values import Column
from crawlers.values.context import FieldText, find_day
from crawlers.values.links import is_clickable

AWAITS_OWN_PAGE = "A rule needs a field of its own page, which has not been read yet."

# Reads texts as the values of a field.
ColumnReader = Callable[[str, list[FieldText]], Column]


@dataclass(frozen=True, slots=True)
class RuleSet:
    rules: tuple[Rule, ...]
    # Of every field, also those that the rules set.
    types: Mapping[str, str]
    many: Collection[str]
    own_page_fields: Collection[str]
    read_column: ColumnReader
    # The fields that differ between the records of one row. A rule can judge them only once the row is split.
    item_fields: Collection[str] = ()

    @property
    def _later_fields(self) -> list[str]:
        return [*self.own_page_fields, *self.item_fields]

    def apply(self, result: Result) -> Result:
        """Give what is published of a result. The rows that rules skip are added to its `left_out`."""
        if not self.rules:
            return result
        records = []
        held = []
        left_out = list(result.left_out)
        skipped = []
        touched = [0] * len(self.rules)
        for found, outcome in self.outcomes(result):
            if isinstance(found, Held) and outcome.skipped_by is None:
                held.append(found)
                continue
            for number in outcome.touched_by:
                touched[number] += 1
            record = replace(_as_record(found), text=self.in_order(outcome.text), forms=outcome.forms)
            reason = self.reason_of(outcome)
            if not reason and outcome.doubt:
                held.append(Held(found.row, outcome.doubt, "value", found.text, found.marks))
            elif reason or outcome.is_undecided:
                left_out.append(LeftOut.of_row("rule", reason or AWAITS_OWN_PAGE, _row_of(found, result), found.row))
                skipped.append(record)
            else:
                records.append(record)
        return replace(
            result, records=records, held=held, left_out=left_out, skipped=skipped, touched_by_rule=tuple(touched)
        )

    def outcomes(self, result: Result) -> list[tuple[Record | Held, Outcome]]:
        """Give each record and each held row, in the document's order, with what the rules make of it."""
        found: list[tuple[Record | Held, Outcome]] = []
        for record in result.records:
            lacks_own_page = record.link and record.text.keys().isdisjoint(self.own_page_fields)
            unknown = self.own_page_fields if lacks_own_page else ()
            found.append((record, self.outcome_of(_row_of(record, result), record, unknown)))
        found += [(held, self.outcome_of_held(result.rows[held.row], held)) for held in result.held]
        return sorted(found, key=lambda pair: pair[0].row)

    def outcome_of(
        self, row: Row, record: Record, unknown: Collection[str] = (), corrected: Mapping[str, str] | None = None
    ) -> Outcome:
        """Apply the rules to one record. `Reading` explains `unknown` and `corrected`."""
        reading = self._reading(row, record)
        return apply_rules(self.rules, replace(reading, unknown=unknown, corrected=corrected or {}))

    def outcome_of_held(self, row: Row, held: Held, corrected: Mapping[str, str] | None = None) -> Outcome:
        """Apply the rules to a held row's guess, which tells only whether it is skipped."""
        reading = self._reading(row, _as_record(held))
        reading = replace(reading, unknown=self._later_fields, corrected=corrected or {}, is_guess=True)
        return apply_rules(self.rules, reading)

    def skipped_by_list(self, result: Result, corrected: Mapping[int, Mapping[str, str]] | None = None) -> set[int]:
        """Give the rows that are skipped whatever their own pages say, so that those need not be fetched."""
        corrected = corrected or {}
        outcomes = {}
        for record in result.records:
            row = result.rows[record.row]
            outcomes[record.row] = self.outcome_of(row, record, self._later_fields, corrected.get(record.row))
        for held in result.held:
            outcomes[held.row] = self.outcome_of_held(result.rows[held.row], held, corrected.get(held.row))
        return {number for number, outcome in outcomes.items() if outcome.skipped_by is not None}

    def settles(self, row: Row, record: Record, doubted: Collection[str], unknown: Collection[str] = ()) -> bool:
        """Tell whether the doubts about these fields' values no longer matter once the rules have been applied."""
        outcome = self.outcome_of(row, record, {*unknown} - {*doubted})
        if outcome.skipped_by is None:
            return outcome.rewritten.issuperset(doubted) and not outcome.doubt
        # A filter that compares normal forms cannot judge a value that has none yet.
        condition = self.rules[outcome.skipped_by].condition
        assert condition
        return condition.field not in doubted or condition.is_found_in([record.text[condition.field]])

    def release_settled(self, result: Result) -> Result:
        """Make records of the rows that wait only for a value which the rules rewrite, or which they skip.

        Such a record still has the source's text, without a normal form, so it counts as read and is no alarm.
        """
        released = {}
        for held in result.held:
            if held.record and self.settles(result.rows[held.row], held.record, held.doubted, self._later_fields):
                released[held.row] = held.record
        if not released:
            return result
        return replace(
            result,
            records=sorted([*result.records, *released.values()], key=lambda record: record.row),
            held=[held for held in result.held if held.row not in released],
            unanswered=result.unanswered.difference(released),
        )

    def reason_of(self, outcome: Outcome) -> str:
        """Give the sentence of the rule that skips a record. Blank if none does."""
        if outcome.skipped_by is None:
            return ""
        return self.rules[outcome.skipped_by].sentence

    def in_order(self, text: Mapping[str, str]) -> dict[str, str]:
        return {name: text[name] for name in self.types if name in text} | dict(text)

    def with_values_read(self, row: Row, record: Record, names: Iterable[str]) -> Record:
        """Give these of a record's fields the normal forms of their texts, where there are any."""
        forms = {}
        for name in names:
            if name in record.text and self.types[name] != "text":
                forms[name], _ = self._read_value(row, record, name, record.text[name])
        return replace(record, forms=record.forms | {name: form for name, form in forms.items() if form})

    def _reading(self, row: Row, record: Record) -> Reading:
        read_value = partial(self._read_value, row, record)
        row = with_notices(row, record.notices)
        return Reading(row, record.text, record.forms, self.types, self._lists_of(record), read_value)

    def _lists_of(self, record: Record) -> Collection[str]:
        if record.item_row:
            return record.many
        return self.many

    def _read_value(self, row: Row, record: Record, name: str, text: str) -> tuple[str | None, str]:
        """Read a new text in the place of the old one. A list's other items keep the forms that they have."""
        old_text = record.text.get(name, "")
        if self.types[name] == "link":
            return _address(text, record.forms.get(name)), ""
        texts = [text]
        known = {}
        is_list = name in self._lists_of(record)
        if is_list:
            texts = split_items(text)
            known = dict(pair_items(old_text, record.forms.get(name)))
        marks = [mark for mark in record.marks if mark.field == name]
        day = find_day(record.forms, self.types, name)
        earlier = None if is_list else record.forms.get(name)
        column = self.read_column(name, [FieldText(row, item, marks, day, earlier) for item in texts])
        forms = []
        for index, item in enumerate(texts):
            form = known.get(item) or column.values[index]
            if form is None and is_list:
                return None, column.doubts.get(index, f"{quote(item)}, in the {name}, is not a {self.types[name]}.")
            if form is None:
                return None, column.doubts.get(index, "")
            forms.append(form)
        return join_items(forms), ""


def _as_record(found: Record | Held) -> Record:
    if isinstance(found, Record):
        return found
    return found.record or Record(found.row, found.text, {}, None, None, found.marks)


def _row_of(found: Record | Held, result: Result) -> Row:
    if isinstance(found, Record) and found.item_row:
        return found.item_row
    return result.rows[found.row]


def _address(text: str, address: str | None) -> str | None:
    """A link keeps its address when its words are changed."""
    if is_clickable(text):
        return text
    return address
