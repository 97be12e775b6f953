"""Cuts a row into fields, or says why it cannot: matches each branch of the graph, and checks what results."""

from collections.abc import Sequence

from crawlers.formats import Row
from crawlers.immutable import immutable
from crawlers.interruption import stop_if_interrupted
from crawlers.patterns import checks
from crawlers.patterns.checks import Doubt
from crawlers.patterns.dafsa import Branch, Node, Slot
from crawlers.patterns.marks import Mark, quote, shared_mark
from crawlers.patterns.match import Breadth, Matcher, Parse
from crawlers.patterns.model import Patterns, fingerprint, whole_fingerprint
from crawlers.patterns.tokens import distinct_words

# A row with this share of the words that set a dismissed row apart is probably no record either.
DISMISSED_LIKENESS = 0.6
# Two values that would cost this much less in each other's place may have been swapped by the source.
SWAP_GAIN = 3.0
# A doubtful parse that departs from the marked rows in more ways than this is not even a useful guess.
MOST_DEPARTURES = 1
# A value that is odd for being longer than this is not mended by a wider search, which would take long.
OVERLONG_VALUE = 1_000


@immutable
class Cut:
    """Where a row's fields stand. With a doubt it is only a guess."""

    marks: tuple[Mark, ...]
    doubt: Doubt | None = None


class Cutter:
    def __init__(self, patterns: Patterns, part: str | None = None) -> None:
        """With a `part`, it cuts rows that have only that one."""
        self.patterns = patterns
        self._whole_parts = {name: field for name, field in patterns.whole_parts.items() if part in (None, name)}
        branches = [branch for branch in patterns.branches if branch.part not in patterns.whole_parts]
        self._branches = [branch for branch in branches if part in (None, branch.part)]
        self._matcher = Matcher(patterns.graph, patterns.fields, patterns.language)
        # A run reads its new rows twice: to tell whether they are new, and then among the others.
        # Each row is kept with its cut, so that no other can get its id.
        self._last_cuts: dict[int, tuple[Row, Cut | None]] = {}
        # A page's cells, such as halls and times, come back in row after row, and nearly all in its next edition.
        self._cell_parses: dict[tuple[Branch, str], tuple[Parse | None, Doubt | None]] = {}
        self._last_cell_parses = self._cell_parses

    def cut(self, rows: Sequence[Row]) -> dict[int, Cut]:
        """Give the cuts by row number, leaving out the rows that were marked as not a record."""
        self._matcher.forget_scores()
        self._last_cell_parses = self._cell_parses
        self._cell_parses = {}
        earlier = self._last_cuts
        remembered = {}
        cuts = {}
        for number, row in enumerate(rows):
            stop_if_interrupted()
            _, cut = remembered[id(row)] = earlier.get(id(row)) or (row, self.cut_row(row))
            if cut:
                cuts[number] = cut
        self._last_cuts = remembered
        return cuts

    def guess(self, row: Row) -> Cut:
        """Cut a row by the graph alone, whether or not a person marked it."""
        parts = row.parts
        whole = [
            shared_mark(field, part, 0, len(parts[part])) for part, field in self._whole_parts.items() if part in parts
        ]
        if whole and not self._branches:
            return Cut(tuple(whole))
        found: dict[Slot, Mark] = {}
        unmatched = []
        doubt = None
        for branch in self._branches:
            parse, branch_doubt = self._parse(branch, row)
            stated = (parse is None or branch_doubt) and self._stated_date(branch, row, parse)
            if stated:
                found.update(stated)
                continue
            doubt = doubt or branch_doubt
            if parse is None:
                unmatched.append(branch)
                continue
            for span in parse.spans:
                mark = Mark(span.slot.field, branch.part, span.start, span.end)
                clash = _check_clash(row, span.slot, mark, found)
                if clash is None:
                    found.setdefault(span.slot, mark)
                doubt = doubt or clash
        if not (found or whole):
            return Cut((), doubt or checks.UNREAD)
        for branch in unmatched:
            doubt = doubt or self._check_unmatched(row, branch, found)
        marks = tuple(found[slot] for slot in sorted(found, key=lambda slot: slot.piece))
        return Cut((*whole, *marks), doubt or _check_pieces(found))

    def node_lists(self, row: Row) -> list[tuple[Node, ...]]:
        """Give the words of the graph that read a row, one for each branch that matches."""
        words = []
        for branch in self.patterns.branches:
            parse, _ = self._parse(branch, row)
            if parse is None:
                continue
            nodes: list[Node] = [branch]
            for transition in parse.transitions:
                nodes += [*transition.connector, transition.weight]
                if transition.target:
                    nodes.append(transition.target.slot)
            words.append(tuple(nodes))
        return words

    def cut_row(self, row: Row) -> Cut | None:
        """Cut one row. None if it was marked as not a record."""
        patterns = self.patterns
        if patterns.dismissed and whole_fingerprint(row, patterns.parts) in patterns.dismissed:
            return None
        marks = patterns.pinned.get(fingerprint(row, patterns.parts))
        if marks:
            return Cut(marks)
        cut = self.guess(row)
        if cut.doubt:
            return cut
        if row.doubt:
            return Cut(cut.marks, Doubt("ambiguous", row.doubt))
        if patterns.dismissed and self._is_like_dismissed(row):
            return Cut(cut.marks, checks.LIKE_DISMISSED)
        return cut

    def is_marked(self, row: Row) -> bool:
        return fingerprint(row, self.patterns.parts) in self.patterns.pinned

    def _stated_date(self, branch: Branch, row: Row, parse: Parse | None) -> dict[Slot, Mark]:
        """A cell's one date is where its `<time>` is, however unlike the marked dates its words are."""
        moments = row.moments.get(branch.part, ())
        slots = self.patterns.branches[branch]
        if row.place is None or len(moments) != 1 or len(slots) != 1:
            return {}
        [slot] = slots
        [(start, end, _)] = moments
        is_date = self.patterns.fields[slot].profile.type in ("date", "datetime")
        is_cut_so = parse is not None and [(span.start, span.end) for span in parse.spans] == [(start, end)]
        if slot.piece or not (is_date or is_cut_so):
            return {}
        return {slot: Mark(slot.field, branch.part, start, end)}

    def _parse(self, branch: Branch, row: Row) -> tuple[Parse | None, Doubt | None]:
        text = row.parts.get(branch.part)
        if not text:
            return None, None
        if row.place is None:
            return self._parse_text(branch, text)
        parses = self._cell_parses
        if (branch, text) not in parses:
            parses[branch, text] = self._last_cell_parses.get((branch, text)) or self._parse_text(branch, text)
        return parses[branch, text]

    def _parse_text(self, branch: Branch, text: str) -> tuple[Parse | None, Doubt | None]:
        """Try the connectors that marked rows had, and the whole graph only if those do not convince."""
        parse, doubt = self._match_and_check(branch, text, Breadth.USUAL)
        # The whole graph has more ways to try, so it would run out of effort too.
        if doubt is checks.TOO_MANY_PARSES:
            return None, doubt
        if parse is None:
            return self._match_and_check(branch, text, Breadth.FULL)
        if self._deserves_wider_search(text, parse, doubt):
            other, other_doubt = self._match_and_check(branch, text, Breadth.FULL)
            if other and not (doubt and other_doubt):
                return other, other_doubt
        return parse, doubt

    def _deserves_wider_search(self, text: str, parse: Parse, doubt: Doubt | None) -> bool:
        if doubt and self._is_overlong(text, parse):
            return False
        # More connectors do not make two close parses one.
        if doubt and doubt.cause != "ambiguous":
            return True
        return any(checks.is_unusual(span, self.patterns) for span in parse.spans)

    def _is_overlong(self, text: str, parse: Parse) -> bool:
        """Whether the row is laid out as marked, but has a very long value with no separator to cut at."""
        odd_values = [span.value(text) for span in parse.spans if span.oddness > 1]
        return (
            bool(odd_values)
            and all(len(value) > OVERLONG_VALUE and "\n" not in value for value in odd_values)
            and all(transition.weight.is_as_marked for transition in parse.transitions)
            and not checks.check_merged(text, parse, self.patterns)
        )

    def _match_and_check(self, branch: Branch, text: str, breadth: Breadth) -> tuple[Parse | None, Doubt | None]:
        best, rival, ran_out_of_effort = self._matcher.match(branch, text, breadth)
        if ran_out_of_effort:
            return None, checks.TOO_MANY_PARSES
        if best is None or (not branch.label and _is_only_odd_values(best)):
            return None, None
        if rival and not self._matcher.is_too_close(text, best, rival):
            rival = None
        doubt = (
            checks.check_parse(text, best, rival, self.patterns)
            or self._check_swap(text, best)
            or self._check_skipped_fields(branch, text, best)
        )
        if doubt and sum(transition.weight.departures for transition in best.transitions) > MOST_DEPARTURES:
            return None, None
        return best, doubt

    def _check_swap(self, text: str, parse: Parse) -> Doubt | None:
        swap = self._matcher.find_swap(text, parse, SWAP_GAIN)
        if swap is None:
            return None
        return checks.swapped_fields(text, *swap)

    def _check_skipped_fields(self, branch: Branch, text: str, parse: Parse) -> Doubt | None:
        slots = self.patterns.branches[branch]
        if len(parse.spans) == len(slots):
            return None
        filled = {span.slot for span in parse.spans}
        missing = [slot for slot in slots if slot not in filled]
        return checks.check_unread_values(text, parse, missing, self.patterns)

    def _check_unmatched(self, row: Row, branch: Branch, found: dict[Slot, Mark]) -> Doubt | None:
        """Check that the row really lacks the fields of a branch that did not match."""
        text = row.parts.get(branch.part, "")
        read = {slot.field for slot in found}
        missing = [slot for slot in self.patterns.branches[branch] if slot.field not in read]
        if not missing:
            return None
        # Any part may be empty, except a title that has fields of its own.
        if not text and (branch.label or branch.part != "title" or row.is_data):
            return None
        if branch.label and not _is_unread_cell(row, branch.part, found):
            if checks.has_label(text, branch):
                return checks.missing_field(missing[0].field)
            return None
        for slot in missing:
            if branch not in self.patterns.optional or checks.seems_present(text, slot, self.patterns):
                return checks.missing_field(slot.field)
        return None

    def _is_like_dismissed(self, row: Row) -> bool:
        present = distinct_words(row.parts.get(part, "") for part in self.patterns.parts)
        return any(
            telling and len(present.intersection(telling)) >= DISMISSED_LIKENESS * len(telling)
            for telling in self.patterns.dismissed.values()
        )


def _is_only_odd_values(parse: Parse) -> bool:
    """A parse that has only odd values, found by loosened connectors, shows that the fields are not there."""
    if not all(span.oddness > 1 for span in parse.spans):
        return False
    return not all(transition.weight.is_as_marked for transition in parse.transitions)


def _is_unread_cell(row: Row, part: str, found: dict[Slot, Mark]) -> bool:
    """A cell of a page is there for its fields, whereas a feed's summary need not have a labelled line."""
    return row.place is not None and all(mark.part != part for mark in found.values())


def _check_clash(row: Row, slot: Slot, mark: Mark, found: dict[Slot, Mark]) -> Doubt | None:
    """Branches are matched one by one, so two of them can claim one field, or one stretch of text."""
    for other_slot, other in found.items():
        if other_slot == slot and other.text(row) != mark.text(row):
            return Doubt("ambiguous", f"The {slot.field} could be {quote(other.text(row))} or {quote(mark.text(row))}.")
        if other.overlaps(mark) and other != mark:
            return Doubt("ambiguous", f"{quote(mark.text(row))} could be the {other.field} or the {mark.field}.")
    return None


def _check_pieces(found: dict[Slot, Mark]) -> Doubt | None:
    """A field that was marked in pieces needs at least two, none left out in between, and no whole value besides."""
    for field, piece in found:
        if not piece:
            continue
        needed = {1, 2, max(1, piece - 1)}
        if any(Slot(field, number) not in found for number in needed):
            return Doubt("missing", f"Only a piece of the {field} was read.")
        if Slot(field) in found:
            return Doubt("ambiguous", f"The {field} was read in two places.")
    return None
