"""Cuts a row a second time where rules know better than the marks: without its notices, or with a wording replaced.

The marks of such a cut still count in the row as it is, so what is read remains the source's own text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from crawlers.formats import Row
from crawlers.formats.document import WHOLE, Change
from crawlers.notices.finding import find_notices, mentions_status, status_of_notice
from crawlers.patterns.checks import missing_field
from crawlers.patterns.cutting import Cut
from crawlers.patterns.model import Patterns
from crawlers.rules.kinds import Filter, Replace, Rule, SetFields
from crawlers.visible.text import VisibleText

# A notice may stand in place of a value of these types, as "Sold out" does for a price.
_REPLACED_TYPES = ("price", "number", "time")
# How many occurrences of replaced wordings are tried in one row.
MOST_TRIES = 8

CutRows = Callable[[Sequence[Row]], dict[int, Cut]]


class ChangedRow:
    """A row with some stretches of its parts taken out or replaced."""

    def __init__(self, number: int, row: Row, changes: Mapping[str, list[Change]]) -> None:
        self.number = number
        self._texts = {part: VisibleText(row.parts[part], 0, len(row.parts[part]), changes[part]) for part in changes}
        parts = row.parts | {part: changed.text for part, changed in self._texts.items()}
        # The row's own changes count in the text as it was.
        own = {part: found for part, found in row.changes.items() if part not in changes}
        self.row = replace(row, parts={part: text for part, text in parts.items() if text}, changes=own)

    def in_original(self, cut: Cut) -> Cut:
        marks = []
        for mark in cut.marks:
            if mark.part in self._texts:
                start, end = self._texts[mark.part].to_page(mark.start, mark.end)
                mark = replace(mark, start=start, end=end)
            marks.append(mark)
        return Cut(tuple(marks))


def cut_around_notices(
    cut_all: CutRows, is_marked: Callable[[Row], bool], types: Mapping[str, str], rows: Sequence[Row]
) -> dict[int, Cut]:
    """Give the cuts by row number, taking a row's cut without its notices where that is no worse."""
    variants = []
    for number, row in enumerate(rows):
        notices = _notices_by_part(row)
        if notices and not is_marked(row):
            variants.append(ChangedRow(number, row, notices))
    cuts = cut_all([*rows, *(variant.row for variant in variants)])
    replaceable = [missing_field(name) for name, type in types.items() if type in _REPLACED_TYPES]
    for extra, variant in enumerate(variants, len(rows)):
        cleaned = cuts.pop(extra, None)
        plain = cuts.get(variant.number)
        if plain is None or cleaned is None:
            continue
        if plain.doubt:
            is_better = bool(cleaned.marks) and cleaned.doubt in (None, *replaceable)
        else:
            # A notice that is a field of its own stays one, and so does a play that is called "Cancelled".
            is_better = not cleaned.doubt and _fields_of(cleaned) >= _fields_of(plain)
        if is_better:
            cuts[variant.number] = variant.in_original(cleaned)
    return cuts


def _notices_by_part(row: Row) -> dict[str, list[Change]]:
    by_part = {}
    for part, text in _cut_parts(row):
        if not mentions_status(text):
            continue
        gaps = [Change(notice.start, notice.end) for notice in find_notices(text)]
        if row.place and status_of_notice(text):
            gaps = [Change(0, len(text))]
        if gaps:
            by_part[part] = gaps
    return by_part


def _cut_parts(row: Row) -> list[tuple[str, str]]:
    """Give the texts that patterns read. Those of a page's row are its cells."""
    return [(part, text) for part, text in row.parts.items() if not (row.place and part == WHOLE)]


def _fields_of(cut: Cut) -> set[str]:
    return {mark.field for mark in cut.marks}


def cut_with_replacements(
    cut_all: CutRows, rules: Sequence[Rule], patterns: Patterns, rows: Sequence[Row]
) -> dict[int, Cut]:
    """Give the cuts by row number. A row that is in doubt over "free" is read if a rule deals with just that."""
    cuts = cut_all(rows)
    if not any(cut.doubt for cut in cuts.values()):
        return cuts
    replacements = list(_replacements(rules))
    # The marks know a price as "€ 12" and not as "0", so a value that they know takes the wording's place too.
    usual = {
        slot.field: model.likelihood.marked for slot, model in patterns.fields.items() if model.profile.type != "text"
    }
    replacements += [replace(rule, new=usual[rule.field][0]) for rule in replacements if usual.get(rule.field)]
    tries = []
    for number, cut in cuts.items():
        if cut.doubt:
            for rule, part, change in islice(_occurrences(replacements, rows[number]), MOST_TRIES):
                tries.append((rule.field, part, change, ChangedRow(number, rows[number], {part: [change]})))
    if not tries:
        return cuts
    others = cut_all([variant.row for *_, variant in tries])
    for index, (name, part, change, variant) in enumerate(tries):
        if index not in others or others[index].doubt or not cuts[variant.number].doubt:
            continue
        cut = variant.in_original(others[index])
        own = [mark for mark in cut.marks if (mark.field, mark.part) == (name, part)]
        # A wording that is only removed may have stood at the value's edge, with a space in between.
        if any(mark.start <= change.end + 1 and change.start - 1 <= mark.end for mark in own):
            cuts[variant.number] = cut
    return cuts


def _replacements(rules: Sequence[Rule]) -> Iterator[Replace]:
    """Give each wording of a field that the rules do away with, and the text that takes its place."""
    for rule in rules:
        condition = rule.condition
        if condition is None and isinstance(rule, Replace):
            yield rule
        if condition is None or condition.is_negative:
            continue
        for old in filter(None, condition.texts):
            if isinstance(rule, Filter) and not rule.keeps:
                yield Replace(condition.field, old, old)
            elif isinstance(rule, SetFields) and condition.field in dict(rule.texts):
                yield Replace(condition.field, old, dict(rule.texts)[condition.field])


def _occurrences(replacements: Sequence[Replace], row: Row) -> Iterator[tuple[Replace, str, Change]]:
    for rule in replacements:
        for part, text in _cut_parts(row):
            for found in rule.pattern.finditer(text):
                yield rule, part, Change(*found.span(), rule.new)
