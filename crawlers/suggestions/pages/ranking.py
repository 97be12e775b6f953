"""Judges which of a page's possible lists are lists of records, and which of those the page is about."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, pairwise
from statistics import fmean, median

from crawlers.errors import FieldmarkError
from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import appearance_of
from crawlers.formats.limits import spread
from crawlers.pages.likeliest import MARGIN_TAGS
from crawlers.pages.link_roles import is_document
from crawlers.pages.markup import TextShape, language_of, length_of, words_in
from crawlers.stories.lines import parse_html
from crawlers.stories.signs import is_story, signs_of
from crawlers.suggestions.pages.columns import PieceColumn, are_like_items, columns_of, is_weekday, mean_distance
from crawlers.suggestions.pages.headings import GROUP_HEADING_TAGS
from crawlers.suggestions.pages.lists import Rows, possible_lists, sample_of
from crawlers.suggestions.pages.pieces import Piece, read_rows
from crawlers.visible.struck import LONGEST_VALUE, NUMBER, value_types_in

MOST_JUDGED = 30
JUDGED_ROWS = 16
# A row or a text counts for no more when it is longer than these, and a row for no more than so many columns.
FULL_ROW_LENGTH = 300
FULL_TEXT_LENGTH = 50
MOST_COUNTED_COLUMNS = 6
# A date, a time or a price counts as this many full texts, and any short text as this much of one.
VALUE_WORTH = 1.5
LEAST_WORTH = 0.3
# What is left of the score of a list in the page's margins, in what is named like them, and in hidden markup.
MARGIN_FACTOR = 0.05
ASIDE_FACTOR = 0.15
HIDDEN_FACTOR = 0.2
# And of one outside what the page calls its content.
BESIDE_CONTENT_FACTOR = 0.3
# And of one with a single column, which is often a menu, unless its lines have a date and more.
SINGLE_COLUMN_FACTOR = 0.4
# Rows with more columns are rather the sections of a page.
MOST_COLUMNS_OF_RECORD = 20
LEAST_PLAIN_ROWS = 3
LEAST_SCORE = 0.3
LEAST_SCORE_ASIDE = 0.8
MOST_DISTANCE_IN_COLUMN = 1.2
LONGEST_MENU_ITEM = 25
SHORTEST_DIRECTORY = 15
DIRECTORY_SHARE = 0.4
SHORTEST_PARAGRAPH = 100
OPENING_LENGTH = 12
# A list without dates is not offered if it has less than this share of the best one's score.
LEAST_SHARE_OF_BEST = 0.05
# Two lists are readings of one if this share of the shorter's text is in both.
WITHIN_SHARE = 0.25
# A list is only grouped by another if it has this share of that one's text, and this many times its rows.
LEAST_COVERAGE = 0.5
LEAST_ROWS_IN_GROUP = 1.1
LEAST_ITEM = 15
MOST_COLUMNS_OF_LINE_UP = 2
# A column is one of a list's own if this share of the rows have it.
CORE_SHARE = 0.6
# And if this share of its texts agree in being numeric or not. A text is, if more than this share of its tokens are.
LEAST_EVENNESS = 0.7
NUMERIC_TOKENS = 0.15
# What is left of the worth of a column that repeats another.
REPEAT_FACTOR = 0.3
MOST_COMPARED_COLUMNS = 30
# An element with this share of the page's text is no margin, whatever it is called.
MAIN_SHARE = 0.8
# A story has at least so many characters in paragraphs. Longer rows than this, without dates, may be its sections.
SHORTEST_STORY = 600
SHORTEST_SECTION = 400

_MARGIN_ROLES = frozenset(("navigation", "banner", "contentinfo", "complementary", "menu", "menubar"))
_CONTENT_ID = re.compile(r"main|(?:main[-_]?)?content|inhalt|contenu|contenido", re.IGNORECASE)
_ASIDE_NAME = re.compile(
    r"\b(?:(?:sub|main|mega|top|site) ?(?:nav|menu)|nav|navbar|navigation|footer|sidebar|aside|related|breadcrumbs?"
    r"|cookies?|consent|comments?|pagination|pager|filters?|facets?|dropdown|popular|trending|social)\b"
)


@dataclass(eq=False)
class RankedList:
    rows: Rows
    score: float
    # How many of its columns most rows have, and differ from row to row.
    width: int
    # The types of the values in those columns.
    types: frozenset[str]
    # It is not hidden, and not in a margin or in what is named like one.
    is_main: bool

    @property
    def is_dated(self) -> bool:
        return "date" in self.types

    @cached_property
    def length(self) -> int:
        return sum(map(length_of, self.rows))


def ranked_lists(page: Page) -> list[RankedList]:
    """Give the lists of records, the likeliest first. None lies within another."""
    possible = [(rows, _prominence(page, rows)) for rows in possible_lists(page) if rows]
    possible.sort(key=lambda one: _rough_score(one[0]) * one[1], reverse=True)
    judged = [_judge(page, rows, prominence) for rows, prominence in possible[:MOST_JUDGED]]
    waiting = sorted((one for one in judged if one.score), key=lambda one: one.score, reverse=True)
    ranked: list[RankedList] = []
    for outer in waiting:
        is_slight = bool(ranked) and not outer.is_dated and outer.score < LEAST_SHARE_OF_BEST * waiting[0].score
        if is_slight or any(_overlap(outer, other) for other in ranked):
            continue
        ranked.append(_ungrouped(page, outer, waiting))
    return ranked


def _ungrouped(page: Page, outer: RankedList, others: Sequence[RankedList]) -> RankedList:
    """Give the list whose rows a list only groups, or else that list itself."""
    for inner in others:
        if _is_grouped_by(page, inner, outer):
            return _ungrouped(page, inner, others)
    return outer


def is_story_page(url: str, page: Page, lists: Sequence[RankedList]) -> bool:
    """Tell whether a page is a story, whose lists only lead to other stories or belong to its text."""
    text = page.text
    least = SHORTEST_STORY
    if lists:
        rows = lists[0].rows
        least = max(least, lists[0].length // 2)
        if lists[0].is_dated or lists[0].length < SHORTEST_SECTION * len(rows):
            text = text[: rows[0].start] + text[rows[-1].end :]
    if sum(len(line) for line in text.split("\n") if len(line) >= SHORTEST_PARAGRAPH) < least:
        return False
    try:
        signs = signs_of(parse_html(page.source.encode(errors="replace"), "text/html; charset=utf-8"), url)
    except FieldmarkError:
        return False
    # A crawl takes any page with paragraphs for a story. Here a list would be lost, so the page has to say that it is.
    seen = set(signs["seen"])
    return is_story(signs) and ("declared article" in seen or {"item address", "dated"} <= seen)


def _rough_score(rows: Rows) -> float:
    return len(rows) * min(FULL_ROW_LENGTH, median(map(length_of, spread(rows, JUDGED_ROWS))))


def _prominence(page: Page, rows: Rows) -> float:
    """Give 1 for a list in the page's main part, and less for one in a margin or in hidden markup."""
    container = rows[len(rows) // 2].parent
    assert container
    factor = 1.0
    for outer in container.ancestors():
        is_most_of_page = length_of(outer) > MAIN_SHARE * len(page.text) and outer.tag not in ("nav", "select")
        if is_most_of_page or outer.tag == "main" or outer.get("role") == "main":
            break
        if outer.tag in MARGIN_TAGS or outer.get("role") in _MARGIN_ROLES:
            return MARGIN_FACTOR
        if outer.attributes and _ASIDE_NAME.search(" ".join(words_in(f"{outer.get('class')} {outer.get('id')}"))):
            factor = ASIDE_FACTOR
    if not any(appearance_of(page).is_shown_at_first(row) for row in spread(rows, JUDGED_ROWS)):
        factor *= HIDDEN_FACTOR
    return factor


def _is_beside_content(page: Page, row: Element) -> bool:
    return any(not box.start <= row.start < box.end for box in page.derive(_content_boxes)[-1:])


def _content_boxes(page: Page) -> list[Element]:
    """Give the elements that the page calls its content, the largest last."""
    boxes = []
    for element in page.root.descendants():
        if "main" in (element.tag, element.get("role")) or _CONTENT_ID.fullmatch(element.get("id")):
            boxes.append(element)
    return sorted(boxes, key=length_of)


def _judge(page: Page, rows: Rows, prominence: float) -> RankedList:
    """Score a list by how much its rows say in columns. One that holds no records gets 0."""
    sample = sample_of(rows, JUDGED_ROWS)
    _, by_row, head_row = read_rows(page, sample)
    columns = columns_of(page, by_row)
    worth_of = {column: _worth(page, column, len(by_row)) for column in columns}
    repeats = _find_repeats(sorted(columns, key=worth_of.__getitem__, reverse=True))
    for column in repeats:
        worth_of[column] *= REPEAT_FACTOR
    full = [column for column in columns if len(column.pieces) >= CORE_SHARE * len(by_row)]
    even = [column for column in full if _evenness(column) >= LEAST_EVENNESS]
    core = []
    if any(map(_varies, even)):
        core = [column for column in even if worth_of[column]]
    types = frozenset(type for column in full for type in _value_types(page, column))
    width = sum(column not in repeats and not is_weekday(page, column.firsts[0]) for column in core)

    record_count = len(rows) * len(by_row) / len(sample)
    worth_of_row = sum(sorted(worth_of.values())[-MOST_COUNTED_COLUMNS:])
    score = prominence * record_count * worth_of_row
    score *= MOST_COLUMNS_OF_RECORD / max(MOST_COLUMNS_OF_RECORD, len(columns))
    if len(core) == 1 and not ("date" in types and len(core[0].typical.text) > LONGEST_MENU_ITEM):
        score *= SINGLE_COLUMN_FACTOR
    # Without a date or a head to vouch for it, a list needs a few rows, and more to say the nearer it is to the margin.
    is_main = prominence == 1
    is_vouched_for = "date" in types or bool(head_row and len(columns) > 1 and is_main)
    least_score = LEAST_SCORE if is_main else LEAST_SCORE_ASIDE
    is_slight = len(rows) < LEAST_PLAIN_ROWS or prominence <= MARGIN_FACTOR or score < least_score
    if not core or (is_slight and not is_vouched_for) or _is_prose(sample, core) or _is_menu(page, rows, core):
        score = 0
    if _are_fields(sample, by_row):
        score = 0
    if _is_beside_content(page, rows[len(rows) // 2]):
        score *= BESIDE_CONTENT_FACTOR
    return RankedList(rows, score, width, types, is_main)


def _find_repeats(columns: Sequence[PieceColumn]) -> set[PieceColumn]:
    """Find the columns with the markup and the shape of an earlier one, as those of a row's further records have."""
    repeats = set()
    for earlier, later in combinations(columns[:MOST_COMPARED_COLUMNS], 2):
        if earlier.kind == later.kind and earlier.typical.way == later.typical.way and are_like_items(earlier, later):
            repeats.add(later)
    return repeats.union(columns[MOST_COMPARED_COLUMNS:])


def _evenness(column: PieceColumn) -> float:
    """Give the share of its texts that agree in being mostly numbers or not, or else in having any."""
    numeric = _numeric_share(column)
    with_digits = fmean(bool(TextShape.of(piece.text).digits) for piece in column.firsts)
    return max(numeric, 1 - numeric, with_digits)


def _numeric_share(column: PieceColumn) -> float:
    return fmean(TextShape.of(piece.text).digits > NUMERIC_TOKENS for piece in column.firsts)


def _value_types(page: Page, column: PieceColumn) -> frozenset[str]:
    """Give the types of the values that both its first and its last text have."""
    first, last = (value_types_in(column.firsts[end].text[:LONGEST_VALUE], language_of(page)) for end in (0, -1))
    return (first & last) - {NUMBER}


def _varies(column: PieceColumn) -> bool:
    return len(column.pieces) == 1 or len({piece.text for piece in column.firsts}) > 1


def _worth(page: Page, column: PieceColumn, row_count: int) -> float:
    """Give about 1 for a column that every row has, with texts that are of one kind and of some length."""
    texts = [piece.text for piece in column.firsts]
    regularity = (len(texts) / row_count * _evenness(column)) ** 2
    if _numeric_share(column) > 1 / 2 and _value_types(page, column):
        return VALUE_WORTH * regularity
    if not _varies(column):
        return 0
    length = min(FULL_TEXT_LENGTH, median(map(len, texts))) / FULL_TEXT_LENGTH
    variety = math.sqrt(len(set(texts)) / len(texts))
    return max(LEAST_WORTH, length) * variety * regularity


def _is_prose(rows: Rows, core: Sequence[PieceColumn]) -> bool:
    """Tell whether the rows are a text's paragraphs, subheadings or sections, which no link or number sets off."""
    pieces = [piece for column in core for piece in column.firsts]
    telling = [piece for piece in pieces if _is_link(piece) or any(map(str.isdecimal, piece.text[:OPENING_LENGTH]))]
    if 2 * len(telling) >= len(core[0].pieces) or pieces[0].element.column is not None:
        return False
    short = [column for column in core if median(len(piece.text) for piece in column.firsts) < SHORTEST_PARAGRAPH]
    are_subheadings = all([child.tag in GROUP_HEADING_TAGS for child in row.children] == [True] for row in rows)
    return are_subheadings or not short or (len(short) == 1 and median(map(length_of, rows)) > SHORTEST_SECTION)


def _is_menu(page: Page, rows: Rows, core: Sequence[PieceColumn]) -> bool:
    """Tell whether the rows are nothing but short links. Many of those under the headline are a list of names."""
    pieces = [piece for column in core for piece in column.firsts]
    if len({column.kind for column in core}) > 1 or not all(map(_is_link, pieces)):
        return False
    are_titles = any(step.tag in GROUP_HEADING_TAGS for step in pieces[0].way) or _leads_to_document(page, pieces[0])
    if are_titles or median(len(piece.text) for piece in pieces) >= LONGEST_MENU_ITEM:
        return False
    is_long = len(rows) >= SHORTEST_DIRECTORY and sum(map(length_of, rows)) >= DIRECTORY_SHARE * len(page.text)
    return not (is_long and any(headline.start < headline.end <= rows[0].start for headline in page.elements("h1")))


def _are_fields(rows: Rows, by_row: Sequence[Sequence[Piece]]) -> bool:
    """Tell whether the rows are a form's, or one record's names and values, of which each is unlike the one before."""
    if all({"label", "input"} <= {inner.tag for inner in row.descendants()} for row in rows):
        return all(any(step.tag == "label" for step in pieces[0].way) for pieces in by_row if pieces)
    are_named = all(len(pieces) == 2 and pieces[0].element.tag in ("th", "dt") for pieces in by_row)
    if len(by_row) < 2 or not are_named or TextShape.of(by_row[0][0].text).digits:
        return False
    return mean_distance(pairwise(pieces[-1] for pieces in by_row)) > MOST_DISTANCE_IN_COLUMN


def _link_around(piece: Piece) -> Element | None:
    return next((outer for outer in islice(piece.element.ancestors(), len(piece.way) + 1) if outer.tag == "a"), None)


def _is_link(piece: Piece) -> bool:
    return _link_around(piece) is not None


def _leads_to_document(page: Page, piece: Piece) -> bool:
    link = _link_around(piece)
    return link is not None and is_document(page, link, link.get("href"))


def _shared_length(one: RankedList, other: RankedList) -> int:
    """Give how much of one list's text is in rows of the other."""
    starts = [row.start for row in other.rows]
    shared = 0
    for row in one.rows:
        index = max(0, bisect_right(starts, row.start) - 1)
        while index < len(starts) and starts[index] < row.end:
            shared += max(0, min(row.end, other.rows[index].end) - max(row.start, starts[index]))
            index += 1
    return shared


def _overlap(one: RankedList, better: RankedList) -> bool:
    """Tell whether a list is another reading of a better one, or only the headings between that one's rows."""
    is_between = better.rows[0].start < one.rows[len(one.rows) // 2].start < better.rows[-1].end
    if is_between and one.width < 2:
        return True
    return _shared_length(one, better) >= WITHIN_SHARE * min(one.length, better.length)


def _is_grouped_by(page: Page, inner: RankedList, outer: RankedList) -> bool:
    """Tell whether the outer rows are only days, sections or the lines of a grid, with the records in them."""
    rows_in_group = len(inner.rows) / len(outer.rows)
    has_only_heading = 1 < inner.width == outer.width - 1
    if rows_in_group <= 1 or (rows_in_group < LEAST_ROWS_IN_GROUP and not has_only_heading):
        return False
    # What has a date and more of its own is a record, and the parts without any value are its line-up or the like.
    may_be_line_up = not inner.types and inner.width <= MOST_COLUMNS_OF_LINE_UP
    if outer.is_dated and may_be_line_up and outer.width > inner.width + 1:
        return False
    if inner.width < 2:
        # Plain items are records only under nothing but a heading, and not as the lines of one item.
        are_lines = outer.width < 2 and inner.rows[0].parent is outer.rows[0].parent
        are_items = bool(inner.types) or any(child.tag == "li" for child in inner.rows[0].children)
        if are_lines or outer.width > 2 or not are_items or inner.length < LEAST_ITEM * len(inner.rows):
            return False
    if _shared_length(inner, outer) < LEAST_COVERAGE * max(outer.length, inner.length):
        return False
    openings = {page.text[row.start : row.end].split("\n")[0].split(":")[0] for row in inner.rows}
    are_labels = len(openings) < 2 * rows_in_group < len(inner.rows) and not any(map(str.isdecimal, "".join(openings)))
    return not are_labels and _are_further_rows_alike(page, inner, outer)


def _are_further_rows_alike(page: Page, inner: RankedList, outer: RankedList) -> bool:
    """Tell whether what follows the first row of each group has dates too, and so is not just the rest of a record."""
    starts = [row.start for row in outer.rows]
    neighbours = pairwise(inner.rows)
    further = [row for above, row in neighbours if bisect_right(starts, above.start) == bisect_right(starts, row.start)]
    return bool(further) and (not inner.is_dated or _judge(page, further, 1).is_dated)
