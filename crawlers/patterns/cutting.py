"""Cuts one row into fields, or says why it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from crawlers.formats import Row
from crawlers.patterns import checks, tokens
from crawlers.patterns.checks import Doubt
from crawlers.patterns.hops import Walk
from crawlers.patterns.marks import Mark, quote
from crawlers.patterns.matcher import Matcher, Reading, Span
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.patterns.nodes import Branch, Node, Slot

LIKENESS_TO_DISMISSED = 0.6
SWAP_GAIN = 3.0
OVERLONG = 1_000


@dataclass(frozen=True, slots=True)
class Cut:
    """The best reading of a row. With a doubt it is only a guess."""

    marks: tuple[Mark, ...]
    doubt: Doubt | None = None


class Cutter:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns, self._parts, self._slots = patterns, patterns.parts, patterns.strands
        self._matcher = Matcher(patterns.graph, patterns.fields, patterns.language)
        # A run reads its new rows twice: to tell whether they are new, and then among the others.
        self._last: dict[int, tuple[Row, Cut | None]] = {}

    def cut(self, rows: Sequence[Row]) -> dict[int, Cut]:
        """The cuts by row number, leaving out rows that were marked as not a record."""
        self._matcher.forget()
        last = self._last
        self._last = cuts = {id(row): last.get(id(row)) or (row, self._cut(row)) for row in rows}
        return {number: cut for number, row in enumerate(rows) if (cut := cuts[id(row)][1])}

    def _cut(self, row: Row) -> Cut | None:
        patterns = self._patterns
        if patterns.dismissed and fingerprint(row, row.parts) in patterns.dismissed:
            return None
        if marks := patterns.pinned.get(fingerprint(row, self._parts)):
            return Cut(marks)
        cut = self.guess(row)
        if not cut.doubt and row.doubt:
            return Cut(cut.marks, Doubt("ambiguous", row.doubt))
        if not cut.doubt and patterns.dismissed and self._is_like_dismissed(row):
            return Cut(cut.marks, checks.LIKE_DISMISSED)
        return cut

    def guess(self, row: Row) -> Cut:
        """What the graph alone makes of a row, whether or not a person marked it."""
        found: dict[Slot, Mark] = {}
        absent = []
        doubt = None
        for strand, slots in self._slots.items():
            reading, strand_doubt = self._walk(strand, row.parts.get(strand.part, ""))
            if reading is None:
                absent.append((strand, slots))
            for span in reading.spans if reading else ():
                mark = Mark(span.slot.field, strand.part, span.start, span.end)
                clash = _clash(row, span.slot, mark, found)
                if clash is None:
                    found.setdefault(span.slot, mark)
                strand_doubt = strand_doubt or clash
            doubt = doubt or strand_doubt
        if not found:
            return Cut((), doubt or checks.UNREAD)
        for strand, slots in absent:
            doubt = doubt or self._doubt_absence(row, strand, slots, found)
        marks = tuple(mark for _, mark in sorted(found.items(), key=lambda item: item[0].piece))
        return Cut(marks, doubt or self._doubt_pieces(found))

    def node_lists(self, row: Row) -> list[tuple[Node, ...]]:
        """The paths through the graph that read a row."""
        paths = []
        for strand in self._slots:
            if reading := self._walk(strand, row.parts.get(strand.part, ""))[0]:
                nodes: list[Node] = [strand, *reading.hops[0].connector]
                for span, hop in zip(reading.spans, reading.hops[1:], strict=True):
                    nodes += [span.slot, *hop.connector]
                paths.append(tuple(nodes))
        return paths

    def _walk(self, strand: Branch, text: str) -> tuple[Reading | None, Doubt | None]:
        """Tries the connectors that marked rows had, and the more adventurous ones only if those do not convince."""
        if not text:
            return None, None
        reading, doubt = self._try(strand, text, Walk.CAREFUL)
        # The bolder walk has more ways to try, so it would run out of effort too.
        if doubt is checks.TANGLED or (reading and doubt and self._is_overlong(text, reading)):
            return reading, doubt
        if not reading or (doubt and doubt.cause != "ambiguous") or any(map(self._is_unusual, reading.spans)):
            other, other_doubt = self._try(strand, text, Walk.BOLD)
            if not reading or (other and not (doubt and other_doubt)):
                return other, other_doubt
        return reading, doubt

    def _try(self, strand: Branch, text: str, walk: Walk) -> tuple[Reading | None, Doubt | None]:
        best, rival, complete = self._matcher.match(strand, text, walk)
        if best is None or (not strand.label and _is_baseless(best)):
            return None, None if complete else checks.TANGLED
        rival = rival if rival and self._matcher.is_near(text, best, rival) else None
        doubt = checks.doubt_reading(text, best, rival, self._patterns)
        if not doubt and (swap := self._matcher.find_swap(text, best, SWAP_GAIN)):
            doubt = checks.swapped(*swap, text)
        if not doubt and len(best.spans) < len(self._slots[strand]):
            missing = [slot for slot in self._slots[strand] if all(slot != span.slot for span in best.spans)]
            doubt = checks.doubt_unread(text, best, missing, self._patterns)
        # A doubtful reading that also departs far from the marked rows is not even a useful guess.
        if doubt and sum(hop.terms.liberties for hop in best.hops) > 1:
            return None, None
        return best, doubt

    def _is_overlong(self, text: str, reading: Reading) -> bool:
        """Laid out as marked, but with a very long value that has no separator to cut at. No search mends that."""
        odd = [text[span.start : span.end] for span in reading.spans if span.oddness > 1]
        return (
            bool(odd)
            and all(len(value) > OVERLONG and "\n" not in value for value in odd)
            and all(hop.terms.exact and not hop.terms.omits for hop in reading.hops)
            and not checks.doubt_merged(text, reading, self._patterns)
        )

    def _is_unusual(self, span: Span) -> bool:
        return span.oddness > checks.UNUSUAL and self._patterns.fields[span.slot].profile.rigid

    def _doubt_absence(self, row: Row, strand: Branch, slots: list[Slot], found: dict[Slot, Mark]) -> Doubt | None:
        text = row.parts.get(strand.part, "")
        read = {slot.field for slot in found}
        missing = [slot for slot in slots if slot.field not in read]
        if not missing or (not text and (strand.label or strand.part != "title")):
            return None
        # A cell of a page is there for its fields, whereas a feed's summary need not have a labelled line.
        is_idle_cell = row.place is not None and all(mark.part != strand.part for mark in found.values())
        if strand.label and not is_idle_cell:
            return checks.not_read(missing[0].field) if checks.has_label(text, strand) else None
        if strand not in self._patterns.optional:
            return checks.not_read(missing[0].field)
        for slot in missing:
            if checks.seems_present(text, slot, self._patterns):
                return checks.not_read(slot.field)
        return None

    def _doubt_pieces(self, found: dict[Slot, Mark]) -> Doubt | None:
        for slot in found:
            if slot.piece and any(Slot(slot.field, piece) not in found for piece in {1, 2, slot.piece - 1} - {0}):
                return Doubt("missing", f"Only a piece of the {slot.field} was read.")
            if slot.piece and Slot(slot.field) in found:
                return Doubt("ambiguous", f"The {slot.field} was read in two places.")
        return None

    def _is_like_dismissed(self, row: Row) -> bool:
        present = tokens.distinct_words(row.parts.get(part, "") for part in self._parts)
        return any(
            telling and len(present.intersection(telling)) >= LIKENESS_TO_DISMISSED * len(telling)
            for telling in self._patterns.dismissed.values()
        )


def _is_baseless(reading: Reading) -> bool:
    return all(span.oddness > 1 for span in reading.spans) and not all(
        hop.terms.exact and not hop.terms.omits for hop in reading.hops
    )


def _clash(row: Row, slot: Slot, mark: Mark, found: dict[Slot, Mark]) -> Doubt | None:
    """Strands are walked one by one, so two of them can lay claim to one field or one stretch of text."""
    for other_slot, other in found.items():
        if other.field == mark.field and other_slot == slot and other.text(row) != mark.text(row):
            return Doubt("ambiguous", f"The {slot.field} could be {quote(other.text(row))} or {quote(mark.text(row))}.")
        if other.overlaps(mark) and other != mark:
            return Doubt("ambiguous", f"{quote(mark.text(row))} could be the {other.field} or the {mark.field}.")
    return None
