"""Finds all that may be a list on a page: alike elements, runs of siblings, lines, and the columns of a table.

Nothing is judged here. Most of what is found is a menu, a record's fields or a story's paragraphs.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice, pairwise

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.formats.limits import spread
from crawlers.pages.columns import Columns
from crawlers.pages.lists import Build, Lines, follows_divider, lines_of, row_of, row_of_text
from crawlers.pages.markup import (
    PathStep,
    are_akin,
    has_text,
    is_full_width,
    kind_of,
    length_of,
    likeness,
    own_children,
    without_states,
)
from crawlers.patterns.marks import PAGE, Mark

LEAST_ROWS = 2
LEAST_LINES = 3
# Elements with other classes are alike if this share of the markup within them is the same, or this much if their
# classes are akin. It is read from their first elements.
SAME_BUILD = 0.6
SIMILAR_BUILD = 0.3
ELEMENTS_IN_BUILD = 40
MOST_KINDS_COMPARED = 12
# What opens a run is one of the commonest kinds of sibling. Of two that are about as common, it is the earlier.
MOST_OPENERS = 4
ABOUT_AS_MANY = 0.8
LONGEST_RUN = 16
# How many of a block's lines are tried as the one that opens a row, and how many of the rules that they give.
TRIED_LINES = 24
MOST_LINE_RULES = 4
MOST_LINES_IN_COLUMN = 12

# Menus are built of these as much as lists are.
_PLAIN_MARKUP = frozenset(("ul.", "li.", "a.", "div.", "span.", "p."))

Rows = list[Element]


def possible_lists(page: Page) -> Iterator[Rows]:
    """Yield the rows of each, in the page's order."""
    yield from _tables_with_same_heads(page)
    waiting = [[page.root]]
    while waiting:
        containers = waiting.pop()
        children = [child for container in containers for child in own_children(container) if has_text(child)]
        groups = _group_alike(page, children)
        waiting += groups
        for group in groups:
            if _has_siblings(group) or _is_only_line_of_table(group, children):
                for alike in (group, *_split_by_build(page, group)):
                    yield [row_of(element.parent, [element]) for element in alike if element.parent]
        if len(children) >= 2 * LEAST_ROWS and containers[0].tag != "tr":
            yield from _lists_of_runs(page, containers, children)
        if containers[0].tag in BLOCKS:
            yield from _lists_of_lines(page, containers)
        if containers[0].tag == "table":
            yield from _lists_of_columns(page, containers[0])


def sample_of(rows: Rows, most: int) -> Rows:
    """Give the first rows and some from the middle. Every other row would hide that they differ in turn."""
    if len(rows) <= most:
        return rows
    half = most // 2
    middle = max(half, (len(rows) - half) // 2)
    return [*rows[:half], *rows[middle : middle + half]]


def _has_siblings(group: Sequence[Element]) -> bool:
    return len({element.parent for element in group}) < len(group)


def _is_only_line_of_table(group: Sequence[Element], children: Sequence[Element]) -> bool:
    """A table with a head is a list however short it is."""
    body = group[0].parent
    if len(children) > 1 or body is None or body.parent is None or body.tag != "tbody":
        return False
    return any(section.tag == "thead" for section in body.parent.children)


def _tables_with_same_heads(page: Page) -> Iterator[Rows]:
    """Join such tables wherever they stand, as those for each month are, of which the earlier are folded away."""
    by_heads = defaultdict(list)
    for table in page.elements("table"):
        by_heads[_build_of(page, table)].append(table)
    for build, tables in by_heads.items():
        if len(build) > 1 and len(tables) > 1:
            sections = [section for table in tables for section in table.children if section.tag != "thead"]
            yield [row_of(section, [line]) for section in sections for line in section.children if has_text(line)]


# Alike elements


def _group_alike(page: Page, elements: Sequence[Element]) -> list[list[Element]]:
    """Group the elements that play one part, although their classes or ids may differ."""
    by_markup = defaultdict(list)
    for element in elements:
        by_markup[_markup_of(page, element)].append(element)
    if len(by_markup) == 1:
        return list(by_markup.values())
    groups_by_tag: dict[str, list[list[Element]]] = defaultdict(list)
    builds: dict[Element, frozenset[str]] = {}
    for same in sorted(by_markup.values(), key=len, reverse=True):
        groups = groups_by_tag[same[0].tag]
        for group in groups[:MOST_KINDS_COMPARED]:
            for element in (same[0], group[0]):
                if element not in builds:
                    builds[element] = _build_of(page, element)
            if _are_alike(same[0], group[0], builds[same[0]], builds[group[0]]):
                group += same
                break
        else:
            groups.append(list(same))
    return [sorted(group, key=lambda element: element.start) for groups in groups_by_tag.values() for group in groups]


def _split_by_build(page: Page, group: list[Element]) -> list[list[Element]]:
    """Part the elements that have the same markup, but different things in them. None if they are all alike."""
    if len(group) < 2 * LEAST_ROWS or group[0].tag not in BLOCKS:
        return []
    if len(_group_by_build(page, sample_of(group, MOST_KINDS_COMPARED))) == 1:
        return []
    return [alike for alike in _group_by_build(page, group) if len(alike) >= max(LEAST_LINES, len(group) / 5)]


def _group_by_build(page: Page, elements: Sequence[Element]) -> list[list[Element]]:
    groups: dict[frozenset[str], list[Element]] = {}
    for element in elements:
        build = _build_of(page, element)
        known = (other for other in islice(groups, MOST_KINDS_COMPARED) if likeness(build, other) >= SIMILAR_BUILD)
        groups.setdefault(next(known, build), []).append(element)
    return list(groups.values())


def _markup_of(page: Page, element: Element) -> Hashable:
    if element.tag == "table":
        return element.tag, element.classes, _build_of(page, element)
    if element.attributes:
        return PathStep.of(element)
    return PathStep(element.tag, element.classes, column=element.column)


def _build_of(page: Page, element: Element) -> frozenset[str]:
    """Name the markup within an element. That of a table is its width and its headings."""
    inner = list(islice(element.descendants(), 1, ELEMENTS_IN_BUILD))
    if element.tag == "table":
        width = max((len(line.children) for line in inner if line.tag == "tr"), default=0)
        heads = [f"{cell.column} {page.text_of(cell)}" for cell in inner if _is_head_of_column(cell)]
        return frozenset([f"{width} wide", *heads])
    return frozenset(f"{one.tag}.{min(one.classes, default='')}" for one in inner if has_text(one))


def _is_head_of_column(cell: Element) -> bool:
    return (
        cell.tag == "th"
        and cell.parent is not None
        and cell.parent.children[-1].tag == "th"
        and not is_full_width(cell)
    )


def _are_alike(one: Element, other: Element, build: frozenset[str], other_build: frozenset[str]) -> bool:
    shared = likeness(build, other_build)
    if one.tag == "table":
        return shared >= SAME_BUILD or (shared >= SIMILAR_BUILD and min(len(build), len(other_build)) == 1)
    if one.tag == "tr":
        return len(one.children) == len(other.children) or one.classes == other.classes
    is_built_alike = shared >= SAME_BUILD and len(build) > 1 and not build & other_build <= _PLAIN_MARKUP
    # The cells of a calendar or of a layout table hold whole records.
    if one.column != other.column:
        return is_built_alike or PathStep.of(one).is_marked_up_like(other)
    has_same_id = PathStep.of(one).id == PathStep.of(other).id
    if has_same_id and without_states(one.classes) == without_states(other.classes):
        return True
    is_akin = are_akin(one.classes, other.classes) and (has_same_id or bool(one.classes))
    if is_akin or one.tag in ("li", "article"):
        return shared >= SIMILAR_BUILD
    return is_built_alike


# Runs of siblings


def _lists_of_runs(page: Page, containers: Sequence[Element], children: Sequence[Element]) -> Iterator[Rows]:
    """Tell siblings apart in ever finer ways, and let each common kind open a run."""
    if max(len(container.children) for container in containers) < 2 * LEAST_ROWS:
        return
    ways_to_tell: list[Callable[[Element], Hashable]] = [
        lambda child: (child.tag, without_states(child.classes)),
        lambda child: (child.tag, Build.of(page, child).tags),
        lambda child: (child.tag, _opens_with_number(page, child)),
        follows_divider,
    ]
    tried = set()
    for tell in ways_to_tell:
        kinds = list(map(tell, children))
        for opener, heading_kinds in _openers(kinds):
            starts = tuple(kind == opener for kind in kinds)
            if starts not in tried:
                tried.add(starts)
                runs = _cut_into_runs(children, kinds, opener, heading_kinds)
                long_runs = [run for run in runs if len(run) > 1]
                if len(long_runs) >= max(LEAST_ROWS, len(runs) / 2) and _has_siblings([run[0] for run in runs]):
                    yield [row_of(run[0].parent, run) for run in runs if run[0].parent]


def _opens_with_number(page: Page, element: Element) -> bool:
    first_words = page.text[element.start : min(element.end, element.start + 24)].split()[:3]
    return any(word[0].isdecimal() for word in first_words)


def _openers(kinds: Sequence[Hashable]) -> Iterator[tuple[Hashable, set[Hashable]]]:
    """Yield each kind that may open a run, with the rarer kinds that come before it, as headings do."""
    counts = Counter(kinds)
    in_order = list(counts)
    for opener, count in counts.most_common(MOST_OPENERS):
        earlier = in_order[: in_order.index(opener)]
        is_later_field = any(ABOUT_AS_MANY * count <= counts[kind] <= count / ABOUT_AS_MANY for kind in earlier)
        if count >= LEAST_ROWS and not is_later_field:
            yield opener, {kind for kind in earlier if counts[kind] < count}


def _cut_into_runs(
    children: Sequence[Element], kinds: Sequence[Hashable], opener: Hashable, heading_kinds: set[Hashable]
) -> list[list[Element]]:
    runs: list[list[Element]] = []
    is_open = False
    for child, kind in zip(children, kinds, strict=True):
        if kind == opener:
            runs.append([child])
            is_open = True
        elif is_open and child.parent is runs[-1][0].parent and kind not in heading_kinds:
            runs[-1].append(child)
        else:
            is_open = False
    # Nothing ends the last run, which would take in what follows the list.
    longest = max(map(len, runs[:-1]))
    return [run[: min(longest, LONGEST_RUN)] for run in runs]


# Lines, and columns


def _lists_of_lines(page: Page, blocks: Sequence[Element]) -> Iterator[Rows]:
    """Cut the blocks that have nothing but lines as the learner would, if one of those were marked."""
    block = max(blocks, key=length_of)
    if page.text.count("\n", block.start, block.end) + 1 < LEAST_LINES or _has_mostly_blocks(block):
        return
    lines = list(lines_of(page, block))
    paragraphs = [start for start, _ in lines if start in page.paragraphs]
    tried = [*spread(lines, TRIED_LINES), *((start, end - 1) for start, end in pairwise(paragraphs[:MOST_LINE_RULES]))]
    rules = Counter(Lines.like(page, row_of_text(block, start, end)) for start, end in tried)
    for rule, _ in rules.most_common(MOST_LINE_RULES):
        rows = list(rule.rows(page))
        if len(rows) >= LEAST_LINES and _has_siblings(rows):
            yield _without_subheadings(page, rows)


def _without_subheadings(page: Page, rows: Rows) -> Rows:
    """Take off a few rows their last line, if that is marked up like the line above the first row."""
    container = rows[0].parent
    if container is None or rows[0].start == container.start:
        return rows
    above = page.around(rows[0].start - 2, rows[0].start - 1)
    trimmed = []
    for row in rows:
        last_line = page.text.rfind("\n", row.start, row.end) + 1
        holder = page.around(last_line, row.end) if last_line else row
        is_heading = holder.start == last_line > row.start and kind_of(holder) == kind_of(above)
        trimmed.append(row_of_text(row.parent, row.start, last_line - 1) if is_heading and row.parent else row)
    is_exception = 2 * sum(one is not other for one, other in zip(rows, trimmed, strict=True)) < len(rows)
    return trimmed if is_exception else rows


def _has_mostly_blocks(element: Element) -> bool:
    covered = 0
    waiting = list(element.children)
    while waiting:
        inner = waiting.pop()
        if inner.tag in BLOCKS:
            covered += length_of(inner)
        else:
            waiting += inner.children
    return 2 * covered > length_of(element)


def _lists_of_columns(page: Page, table: Element) -> Iterator[Rows]:
    """Give a table's columns as rows, if the learner would take them so with the second one marked."""
    lines = [line for section in table.children for line in section.children if line.tag == "tr"]
    if len(lines) > MOST_LINES_IN_COLUMN:
        return
    cells = [cell for line in lines for cell in own_children(line) if cell.column == 1 and has_text(cell)]
    if len(cells) > 1:
        found = Columns.around(page, [Mark("", PAGE, cell.start, cell.end) for cell in cells])
        if found:
            _, rule = found
            yield list(rule.rows(page))
