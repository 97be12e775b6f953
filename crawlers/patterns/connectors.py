"""Loosens the unmarked text beside a mark into connectors: strings of nodes, which cost more the vaguer they are.

Throughout, `left` and `right` are the fields on either side of the text, and None is the edge of the part.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product, takewhile

from crawlers.patterns.brackets import CLOSING, OPENING
from crawlers.patterns.dafsa import DIGITS, GAP, SKIP, Weight
from crawlers.patterns.tokens import (
    PartCorpus,
    is_punctuation,
    leading_separator,
    tokenise,
    trailing_separator,
    visible_tokens,
)

# Another spelling, or a small text left off, is a little less likely than what was marked.
VARIANT_COST = 1.5
# A wildcard fits more rows than fixed text, so it says less.
GAP_COST = 1.5
# In a table, counting separators is surer than a gap, which could end at any of them.
UNCOUNTED_COST = 2.5
# Two fields with text between them in the marked row seldom touch in another.
SHORTCUT_COST = 4.0
# Text before the first field or after the last is more often part of that field.
EXTRA_TEXT_COST = 3.0
# A space stands everywhere, so it hardly tells where a field is.
SPACE_ONLY_COST = 2.5
# Nor does a separator that marked values hold too, like the comma of "Acme, Inc., et al.".
SHARED_SEPARATOR_COST = 4.0
# A field that lacks the word which nearly always introduces it is probably something else.
UNLABELLED_COST = 5.0

# Longer text is prose. If only one row has it, no other will, and it would swell the graph.
LONGEST_ONE_OFF = 30
# The same for text that recurs, such as a standard closing paragraph, which its two ends find as well.
LONGEST_LITERAL = 120
# A gap that was longer than this in the marked row is prose, which may have any length.
SHORT_GAP = 40
# Each further spelling is a further search in every row.
MOST_SPELLINGS = 4
# More separators than this before a field are those of prose.
MOST_COLUMNS = 16
# Rows form a table if this share of them have equally many separators.
TABLE_SHARE = 0.6
# Between spaces, a word that fewer rows than this have is prose rather than a column's value.
RARE_WORD_SHARE = 0.1
# A single word that fewer rows than this have stands for any word.
FIXED_WORD_SHARE = 0.8
# An anchor grows for as long as this share of the rows that have its start also have the rest.
STEADY_SHARE = 0.8
# A longer anchor is no surer, and only swells the graph.
MOST_ANCHOR_TOKENS = 12
# From this share of the rows, the word beyond a space is expected there.
EXPECTED_BEYOND_SPACE = 0.3
# Punctuation says more than a space, so the word beyond it must be commoner to be expected.
EXPECTED_BEYOND_PUNCTUATION = 0.7
# What is left at the end of a row when its source had nothing to put after a separator.
DANGLING_SEPARATORS = (" -", " –", " —", " |", ",")

_ATTACHES_TO_RIGHT = re.compile(rf"""[\w{DIGITS}#$€£“"'{re.escape(OPENING)}]""")

Connectors = Iterator[tuple[str, Weight]]


@dataclass(frozen=True, slots=True)
class FieldSummary:
    """What generalising needs to know of a field. `ValueProfile` explains the flags."""

    values: tuple[str, ...]
    rigid: bool
    distinctive: bool
    is_whole_code: bool

    @property
    def has_lines(self) -> bool:
        return any("\n" in value for value in self.values)


def connectors_between(
    text: str, left: FieldSummary | None, right: FieldSummary | None, corpus: PartCorpus
) -> Connectors:
    """Give the text as it stands, as other rows spell it, and with wildcards for what may vary."""
    if _is_worth_keeping(text, corpus):
        yield text, Weight(is_exact=True)
        for spelling in _other_spellings(text, left, right, corpus):
            yield spelling, Weight(VARIANT_COST)
    if is_punctuation(text):
        yield from _with_extra_text(text, left, right)
    elif not (left and right and _is_unit(text, corpus)):
        yield from _with_varying_text(text, left, right, corpus)


def connectors_behind_label(label: str, field: FieldSummary | None, corpus: PartCorpus) -> Connectors:
    """Find a field by its label alone, whatever comes before that."""
    yield GAP + label, Weight(has_long_gap=True, is_exact=True, unexpected=(label,))
    name, skip, rest = label.partition(SKIP)
    for spelling in [*_other_spellings(name, None, field, corpus), *_inline_labels(name, field, corpus)]:
        yield GAP + spelling + skip + rest, Weight(VARIANT_COST, has_long_gap=True)


def connectors_to_end_of_line(text: str, label: str, field: FieldSummary, corpus: PartCorpus) -> Connectors:
    """End a labelled field with its line at the latest, unless a marked one ran on."""
    if field.has_lines:
        yield from connectors_between(text, field, None, corpus)
        return
    if _ends_at_space(label, field):
        yield f" {GAP}", Weight(has_long_gap=True)
    rest_of_line = text.partition("\n")[0]
    for connector, weight in connectors_between(rest_of_line, field, None, corpus):
        if GAP not in connector:
            connector += f"\n{GAP}"
        yield connector, weight._replace(has_long_gap=True, unexpected=())


def attached_prefix(text: str) -> str:
    """Find what belongs to the field after the text, like "$" or an opening bracket."""
    return "".join(takewhile(_ATTACHES_TO_RIGHT.match, reversed(text)))[::-1]


def _is_worth_keeping(text: str, corpus: PartCorpus) -> bool:
    if GAP in text:
        return False
    return len(text) <= LONGEST_ONE_OFF or (len(text) <= LONGEST_LITERAL and corpus.recurs(text))


def _ends_at_space(label: str, field: FieldSummary) -> bool:
    """In "key=value" pairs, a value that has no quotes ends at the next space."""
    return label.endswith("=") and not any(" " in value for value in field.values)


def _is_unit(text: str, corpus: PartCorpus) -> bool:
    """One word that touches a field in most rows, like the "x" of "752x594", does not vary."""
    return len(visible_tokens(text)) == 1 and text.count(" ") < 2 and corpus.is_common(text)


# Other spellings


def _other_spellings(
    text: str, left: FieldSummary | None, right: FieldSummary | None, corpus: PartCorpus
) -> Iterator[str]:
    if left and _opens_with_stray_stop(text, at_end=right is None):
        yield text[1:]
    if left and not right and not text:
        for separator in DANGLING_SEPARATORS:
            if corpus.count(f"{separator}\n") and not left.values[0].endswith(separator):
                yield separator
    if len(text) > LONGEST_ONE_OFF:
        return
    if not (left and right):
        yield from corpus.spellings_at_edge(text, at_end=right is None)[:MOST_SPELLINGS]
    for spelling in corpus.spellings(text)[:MOST_SPELLINGS]:
        if not left:
            spelling = spelling.lstrip(" ")
        if not right:
            spelling = spelling.rstrip(" ")
        if not _loses_needed_space(text, spelling, left, right):
            yield spelling


def _opens_with_stray_stop(text: str, at_end: bool) -> bool:
    """A full stop or comma right after a value is often left out."""
    if text.startswith((".\n", " .")):
        return True
    if at_end:
        return text == "."
    return text.startswith(", ") and not is_punctuation(text)


def _loses_needed_space(text: str, spelling: str, left: FieldSummary | None, right: FieldSummary | None) -> bool:
    """Next to free text, a dash without its spaces is a hyphen, and a word is part of a longer one."""
    touches_left = text.startswith(" ") and not spelling.startswith((" ", ",", ";", ":"))
    touches_right = text.endswith(" ") and not spelling.endswith(" ")
    return (touches_left and not _is_rigid(left)) or (touches_right and not _is_rigid(right))


def _inline_labels(label: str, field: FieldSummary | None, corpus: PartCorpus) -> list[str]:
    """A label that opens a line in the marked row may stand in the middle of one in others."""
    if not (label.startswith("\n") and label.rstrip().endswith(":")):
        return []
    words = label.removeprefix("\n")
    spellings = [f" {spelling}" for spelling in [words, *_other_spellings(words, None, field, corpus)]]
    return [spelling for spelling in spellings if corpus.count(spelling)]


# Wildcards


def _with_extra_text(separator: str, left: FieldSummary | None, right: FieldSummary | None) -> Connectors:
    """Let other rows have text before their first field or after their last."""
    if any(field and field.is_whole_code for field in (left, right)):
        return
    weight = Weight(EXTRA_TEXT_COST, allows_extra_text=True)
    if left is None and right and (right.rigid or separator):
        yield GAP + (separator or " "), weight
    if right is None and left and (left.rigid or separator.strip(".")):
        yield (separator or " ") + GAP, weight


def _with_varying_text(
    text: str, left: FieldSummary | None, right: FieldSummary | None, corpus: PartCorpus
) -> Connectors:
    """Let other rows have other words in the text, or none."""
    head = ""
    tail = ""
    if left:
        head = leading_separator(text)
    if right:
        tail = trailing_separator(text)
    inner = text[len(head) : len(text) - len(tail)]

    is_in_columns = bool(tail) and _is_in_columns(inner, tail, corpus)
    is_one_word = tail == " " and " " not in inner and corpus.share(text) < FIXED_WORD_SHARE
    if is_in_columns or (is_one_word and (left is None or left.rigid or _is_rigid(right))):
        skips = (SKIP + tail) * (inner.count(tail) + 1)
        # Separators that are only counted are no evidence, so what `build_graph` takes off for them is added here.
        cost = GAP_COST + corpus.evidence(skips) - corpus.evidence(tail)
        if not is_in_columns:
            cost += SPACE_ONLY_COST
        yield head + skips, Weight(cost)

    openings = _anchors(text, head, left, corpus, follows_field=True)
    closings = _anchors(text, tail, right, corpus, follows_field=False)
    for connector, weight in _with_gap(text, head, openings, closings, is_in_columns):
        yield connector, weight._replace(is_fallback=corpus.is_template(text))

    if left and right:
        yield from _shortcuts(head, list(closings), left, right)
    elif left:
        yield from _without_last_words(text, head, left, corpus)
    elif right and right.rigid and tail:
        yield from _without_first_words(text, corpus)
        if tail.strip() and len(closings) == 1:
            yield from _after_any_text(text)


def _is_in_columns(inner: str, separator: str, corpus: PartCorpus) -> bool:
    """Whether the field can be found by counting separators, as in a table, rather than standing in prose."""
    cells = inner.split(separator)
    if not 1 < len(cells) <= MOST_COLUMNS:
        return False
    if separator == " ":
        rare_words = [cell for cell in cells if cell.isalpha() and corpus.share(f"{cell} ") < RARE_WORD_SHARE]
        return len(rare_words) < 2
    rows_by_count = Counter(text.count(separator) for text in corpus.texts)
    return max(rows_by_count.values()) >= TABLE_SHARE * len(corpus.texts)


def _with_gap(
    text: str, head: str, openings: dict[str, Weight], closings: dict[str, Weight], is_in_columns: bool
) -> Connectors:
    """Put a gap between each anchor at the start of the text and each at its end."""
    for opening, closing in product(openings, closings):
        overlap = max(0, len(opening) + len(closing) - len(text))
        if closing[:overlap].strip():
            continue
        gap = text[len(opening) : len(text) - len(closing)]
        cost = GAP_COST + openings[opening].cost + closings[closing].cost
        if is_in_columns:
            cost += UNCOUNTED_COST
        edges = dict.fromkeys([head, closing])
        unexpected = tuple(edge for edge in edges if edge.strip() and DIGITS not in edge and edge not in gap)
        weight = closings[closing]._replace(cost=cost, unexpected=unexpected, has_long_gap=len(gap) > SHORT_GAP)
        yield opening + GAP + closing[overlap:], weight


def _shortcuts(head: str, closings: list[str], left: FieldSummary, right: FieldSummary) -> Connectors:
    """Let an edge of the text part two fields on its own, in a row that lacks the rest of it."""
    edges = list(closings)
    if right.rigid:
        edges.append(head)
    for edge in dict.fromkeys(edges):
        if not edge.strip(" "):
            continue
        ends_left = left.rigid or edge[0] in " ,;\n"
        begins_right = left.rigid or right.rigid or edge[-1] in " \n"
        if ends_left and begins_right:
            yield edge, Weight(SHORTCUT_COST)


def _without_last_words(text: str, head: str, field: FieldSummary, corpus: PartCorpus) -> Connectors:
    """Let a row end with its last field, or the brackets that close it, unless the words after it are template."""
    opening = text[: len(head) + 3]
    if corpus.is_template(opening):
        return
    brackets = text.removesuffix(text.lstrip(CLOSING + '”"'))
    # Free text may have taken in other words in their place, if most rows have some there.
    yield brackets, Weight(VARIANT_COST, allows_extra_text=not field.rigid and corpus.is_common(opening))
    if field.distinctive and head != " " and not corpus.is_common(opening):
        yield f"{brackets} {GAP}", Weight(EXTRA_TEXT_COST, allows_extra_text=True)


def _without_first_words(text: str, corpus: PartCorpus) -> Connectors:
    """Let a row begin with its first field, unless the words before it are common."""
    if not corpus.is_common(f"\n{text}"):
        yield attached_prefix(text), Weight(VARIANT_COST)


def _after_any_text(text: str) -> Connectors:
    """Let a first field that has a form of its own do without the punctuation that happened to precede it."""
    yield GAP, Weight(GAP_COST + SPACE_ONLY_COST, has_long_gap=len(text) > SHORT_GAP)


# Anchors: the unmarked text right next to a mark, by which its field is found in other rows


def _anchors(
    text: str, separator: str, field: FieldSummary | None, corpus: PartCorpus, follows_field: bool
) -> dict[str, Weight]:
    """List the anchors at one end of the text, from the most specific to the bare separator."""
    if field is None:
        return {"": Weight()}
    if follows_field and _ends_with_line(separator, field):
        return dict.fromkeys([separator, separator.removeprefix(".")], Weight())
    stretches = [stretch for stretch in _stretches(text, follows_field) if len(stretch) > len(separator)]
    recurring = [stretch for stretch in stretches if GAP not in stretch and corpus.recurs(stretch)]
    if not recurring:
        return {separator: Weight()}

    nearest = recurring[0]
    steady = [stretch for stretch in recurring if corpus.count(stretch) >= STEADY_SHARE * corpus.count(nearest)]
    longest = steady[-1]
    short = steady[:2][-1]
    anchors = dict.fromkeys([longest, short], Weight())
    weight = _weight_without_words(separator, field, _label_share(nearest, corpus), follows_field)
    if weight is not None:
        anchors[separator] = weight
    return anchors


def _ends_with_line(separator: str, field: FieldSummary) -> bool:
    """The end of its line is enough to end a field of one line, whatever the next line says."""
    return "\n" in separator and not field.has_lines


def _stretches(text: str, at_start: bool) -> list[str]:
    """List the first token of the text, the first two, and so on; or else the last."""
    counts = range(1, MOST_ANCHOR_TOKENS + 1)
    if at_start:
        tokens = tokenise(text[:LONGEST_LITERAL])
        return ["".join(tokens[:count]) for count in counts]
    tokens = tokenise(text[-LONGEST_LITERAL:])
    return ["".join(tokens[-count:]) for count in counts]


def _label_share(anchor: str, corpus: PartCorpus) -> float:
    """A number next to a mark is no label for it, however many rows have one."""
    return 0.0 if DIGITS in anchor else corpus.share(anchor)


def _weight_without_words(separator: str, field: FieldSummary, share: float, follows_field: bool) -> Weight | None:
    """Weigh going by the separator alone, where `share` of the rows have the word beyond it too."""
    is_space = not separator.strip(" ")
    unlabelled = Weight(UNLABELLED_COST, lacks_label=True)
    if follows_field and not is_space and not field.rigid and any(separator in value for value in field.values):
        return Weight(SHARED_SEPARATOR_COST)
    if field.distinctive or (follows_field and (field.rigid or not is_space)):
        return Weight()
    if not is_space:
        return Weight() if share < EXPECTED_BEYOND_PUNCTUATION else unlabelled
    if share < EXPECTED_BEYOND_SPACE and (follows_field or field.rigid):
        return Weight(SPACE_ONLY_COST)
    if field.rigid:
        return unlabelled
    # Free text that any space could begin or end is nowhere in particular.
    return None


def _is_rigid(field: FieldSummary | None) -> bool:
    return field is not None and field.rigid
