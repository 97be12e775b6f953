"""Generalises the unmarked text at a joint into connectors: strings of nodes, which cost more the vaguer they are."""

from collections.abc import Iterator
from dataclasses import replace

from crawlers.patterns.anchors import BLANK_COST, LAST_RESORT_COST, anchors
from crawlers.patterns.corpus import Corpus
from crawlers.patterns.joints import Neighbour, Terms, is_bare, separator_after, separator_before
from crawlers.patterns.nodes import DIGITS, GAP, SKIP
from crawlers.patterns.omissions import clinging_before
from crawlers.patterns.respellings import COST as RESPELLING_COST
from crawlers.patterns.respellings import respellings
from crawlers.patterns.tokens import CLOSING, visible_tokens

LONGEST_ONE_OFF = 30
LONGEST_LITERAL = 120
MOST_COLUMNS = 16
SHORT_GAP = 40

GAP_COST = 1.5
UNCOUNTED_COST = 2.5
SHORTCUT_COST = 4.0
EXTRA_TEXT_COST = 3.0

Connectors = Iterator[tuple[str, Terms]]


def connectors(between: str, left: Neighbour | None, right: Neighbour | None, corpus: Corpus) -> Connectors:
    """None stands for the edge of the part."""
    if GAP not in between and len(between) <= (LONGEST_LITERAL if corpus.recurs(between) else LONGEST_ONE_OFF):
        yield between, Terms(exact=True)
        yield from ((text, Terms(RESPELLING_COST)) for text in respellings(between, left, right, corpus))
    if is_bare(between):
        yield from _with_extra_text(between, left, right)
    elif not (left and right and _is_unit(between, corpus)):
        yield from _with_varying_text(between, left, right, corpus)


def behind_label(label: str, field: Neighbour | None, corpus: Corpus) -> Connectors:
    """A label is enough to find a field, whatever comes before it."""
    yield GAP + label, Terms(long_gap=True, exact=True, shuns=(label,))
    name, skip, rest = label.partition(SKIP)
    spellings = list(respellings(name, None, field, corpus))
    if name.startswith("\n") and name.rstrip().endswith(":"):
        inline = [f" {text}" for text in [name[1:], *respellings(name[1:], None, field, corpus)]]
        spellings += filter(corpus.count, inline)
    for text in spellings:
        yield GAP + text + skip + rest, Terms(RESPELLING_COST, long_gap=True)


def to_end_of_line(between: str, label: str, field: Neighbour, corpus: Corpus) -> Connectors:
    """A labelled field ends with its line at the latest, unless a marked one ran on."""
    if any("\n" in value for value in field.values):
        yield from connectors(between, field, None, corpus)
        return
    if label.endswith("=") and not any(" " in value for value in field.values):
        yield f" {GAP}", Terms(long_gap=True)
    for connector, terms in connectors(between.partition("\n")[0], field, None, corpus):
        yield connector if GAP in connector else f"{connector}\n{GAP}", replace(terms, long_gap=True, shuns=())


def _with_extra_text(between: str, left: Neighbour | None, right: Neighbour | None) -> Connectors:
    """Lets other rows have text before their first field or after their last."""
    if left is None and right and (right.rigid or between):
        yield GAP + (between or " "), Terms(EXTRA_TEXT_COST, extra=True)
    if right is None and left and (left.rigid or between.strip(".")):
        yield (between or " ") + GAP, Terms(EXTRA_TEXT_COST, extra=True)


def _with_varying_text(between: str, left: Neighbour | None, right: Neighbour | None, corpus: Corpus) -> Connectors:
    head, tail = separator_after(between) if left else "", separator_before(between) if right else ""
    inner = between[len(head) : len(between) - len(tail)]
    is_in_columns = bool(tail) and _is_in_columns(inner, tail, corpus)
    is_one_word = tail == " " and " " not in inner and corpus.share(between) < 0.8
    if is_in_columns or (is_one_word and (not left or left.rigid or (right and right.rigid))):
        skips = (SKIP + tail) * (inner.count(tail) + 1)
        yield (
            head + skips,
            Terms(GAP_COST + corpus.worth(skips) - corpus.worth(tail) + BLANK_COST * (not is_in_columns)),
        )
    is_usual = corpus.share(between) >= 0.9
    heads = anchors(between, head, left, corpus, forwards=True)
    tails = anchors(between, tail, right, corpus, forwards=False)
    for first, first_cost in heads.items():
        for last, last_cost in tails.items():
            overlap = max(0, len(first) + len(last) - len(between))
            if not last[:overlap].strip():
                gap = between[len(first) : len(between) - len(last)]
                shuns = tuple(
                    {text: None for text in (head, last) if text.strip() and DIGITS not in text and text not in gap}
                )
                cost = GAP_COST + UNCOUNTED_COST * is_in_columns + first_cost + last_cost
                terms = Terms(cost, shuns, long_gap=len(gap) > SHORT_GAP, unlabelled=last_cost == LAST_RESORT_COST)
                yield first + GAP + last[overlap:], replace(terms, in_reserve=is_usual)
    if left and right:
        yield from (
            (text, Terms(SHORTCUT_COST))
            for text in _shortcuts([*tails, head] if right.rigid else [*tails], left, right)
        )
    elif left and corpus.share(between[: len(head) + 3]) < 0.9:
        yield (
            between[: len(between) - len(between.lstrip(CLOSING + '”"'))],
            Terms(RESPELLING_COST, extra=not left.rigid),
        )
    elif right and right.rigid and tail:
        if corpus.share(f"\n{between}") < 0.5:
            yield clinging_before(between), Terms(RESPELLING_COST)
        if tail.strip() and len(tails) == 1:
            yield GAP, Terms(GAP_COST + BLANK_COST, long_gap=len(between) > SHORT_GAP)


def _is_unit(between: str, corpus: Corpus) -> bool:
    """Whether it is one word that touches a field in most rows, like the "x" of "752x594"."""
    return len(visible_tokens(between)) == 1 and between.count(" ") < 2 and corpus.share(between) >= 0.5


def _shortcuts(edges: list[str], left: Neighbour, right: Neighbour) -> Iterator[str]:
    """The edges of the unmarked text that could part two fields on their own, in a row that lacks the rest of it."""
    for text in dict.fromkeys(edges):
        if text.strip(" ") and (left.rigid or text[0] in " ,;\n") and (left.rigid or right.rigid or text[-1] in " \n"):
            yield text


def _is_in_columns(inner: str, separator: str, corpus: Corpus) -> bool:
    """Whether the field can be found by counting separators, as in a table, rather than standing in prose."""
    cells = inner.split(separator)
    if not 1 < len(cells) <= MOST_COLUMNS:
        return False
    if separator == " ":
        return sum(cell.isalpha() and corpus.share(f"{cell} ") < 0.1 for cell in cells) < 2
    counts = [text.count(separator) for text in corpus.texts]
    return max(map(counts.count, set(counts))) >= 0.6 * len(counts)
