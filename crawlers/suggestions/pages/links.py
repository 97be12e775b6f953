"""The links in a page's rows that are worth a column: to documents, and those with a purpose, such as tickets.

A row's own link needs none, since every record has it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from crawlers.attributes.traits import MOST_NAMING_WORDS, MOST_PURPOSE_WORDS, purposes_in
from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import appearance_of
from crawlers.pages.link_roles import is_document
from crawlers.pages.links import links_among
from crawlers.suggestions.pages.columns import PieceColumn, columns_of
from crawlers.suggestions.pages.pieces import Piece, step_to
from crawlers.visible.text import visible_text_of

MOST_NAMES = 6

_DOWNLOAD = re.compile(r"download|do[ck]ument|attachment|getfile|viewfile|télécharg|descarg|scarica|pobierz", re.I)
# A picture is the row's own, and a calendar entry only says the row again.
_NO_DOCUMENT = re.compile(r"\.(?:jpe?g|png|ics)(?:$|[?#])", re.IGNORECASE)


def link_columns(page: Page, rows: Sequence[Element]) -> list[PieceColumn]:
    """Give columns whose pieces have an anchor as their element, and its address as their text."""
    by_row = [_links_in(page, row) for row in rows]
    _keep_recurring_names(by_row)
    columns = []
    for column in columns_of(page, by_row):
        useful = [piece for piece in column.sample if _is_useful(page, piece)]
        varies = 2 * len({piece.text for piece in column.firsts}) > len(column.pieces)
        if varies and 2 * len(useful) > len(column.sample):
            columns.append(column)
    return columns


def _keep_recurring_names(by_row: Sequence[Sequence[Piece]]) -> None:
    """A link's words name its kind only where links have few different words. Elsewhere they are a title."""
    by_way = defaultdict(list)
    for pieces in by_row:
        for piece in pieces:
            by_way[piece.way].append(piece)
    for pieces in by_way.values():
        counts = Counter(piece.label for piece in pieces if piece.label)
        commonest = sum(count for _, count in counts.most_common(MOST_NAMES) if count > 1)
        if 2 * commonest < len(pieces):
            for piece in pieces:
                piece.label = ""


def _links_in(page: Page, row: Element) -> list[Piece]:
    """Give a piece for each address. Of two links to one, such as an icon and a name, that with words is taken."""
    pieces: dict[str, Piece] = {}
    is_hidden = appearance_of(page).is_hidden
    for anchor, address in links_among(page, row.descendants()):
        has_words = address in pieces and pieces[address].start < pieces[address].end
        is_hidden_alone = is_hidden(anchor) and not is_hidden(row.children[0])
        if not (has_words or is_hidden_alone):
            within = takewhile(lambda outer: outer.parent is not row.parent, anchor.ancestors())
            way = tuple(map(step_to, within))[::-1]
            pieces[address] = Piece(anchor.start, anchor.end, address, anchor, way, label=_name_of(page, anchor))
    return list(pieces.values())


def _name_of(page: Page, anchor: Element) -> str:
    """Give a link's purpose, or else its words if they are few and have no number."""
    words = visible_text_of(page, anchor).strip() or anchor.get("title") or anchor.get("aria-label")
    if len(words.split()) <= MOST_PURPOSE_WORDS and purposes_in(words):
        return " ".join(sorted(purposes_in(words)))
    if len(words.split()) <= MOST_NAMING_WORDS and not any(map(str.isdecimal, words)):
        return words
    return ""


def _is_useful(page: Page, piece: Piece) -> bool:
    if _NO_DOCUMENT.search(piece.text):
        return False
    is_download = _DOWNLOAD.search(f"{piece.label} {piece.text}") or "download" in piece.element.attributes
    return bool(is_download or purposes_in(piece.label)) or is_document(page, piece.element, piece.text)
