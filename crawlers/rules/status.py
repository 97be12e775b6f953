"""Decides whether a record is cancelled, postponed or sold out, from its fields and from the rest of its row."""

import re
from collections.abc import Collection, Iterator, Mapping

from crawlers.data_marks.statuses import status_texts
from crawlers.field_names import PLACES, TITLES
from crawlers.formats import Row
from crawlers.formats.document import WHOLE
from crawlers.notices import vocabulary as words
from crawlers.notices.finding import (
    LONGEST_NOTICE,
    READ_LENGTH,
    STATUSES,
    find_notices,
    is_hedged,
    is_status_label,
    mentions_status,
    status_of_notice,
    without_notices,
)
from crawlers.notices.vocabulary import folded
from crawlers.visible.descriptions import visible_row

# Texts between commas are a list of labels, and no sentence, if each has at most this many words.
MOST_LABEL_WORDS = 2

_AVAILABLE = re.compile(words.AVAILABLE_WORDS)
_DENIAL = re.compile("no|false|0|nee|nein|non|nej|nie|nao")
_CLAUSE_END = re.compile(r"[.,;!|/()\[\]*–—•·。【】]|\s-\s")
_SENTENCE_END = re.compile(r"[.!。]\s|[–—:]|\s-\s")
# It stands where a field's text has been taken out of a row.
_GAP = "\x1f"


def find_status(
    row: Row, text: Mapping[str, str], types: Mapping[str, str], many: Collection[str], status_field: str
) -> dict[str, str]:
    """Give the new texts: the status if there is one, and the fields that have lost a notice."""
    if row.is_data:
        row = Row({str(number): own for number, own in enumerate(status_texts(tuple(visible_row(row).parts.items())))})
    if not any(map(mentions_status, (*row.parts.values(), *text.values()))):
        return {}
    title = _title_field(text, types, status_field)
    found: set[str] = set()
    new_texts = {}
    for name, written in text.items():
        if name in many or not mentions_status(written):
            continue
        is_typed = types.get(name, "text") not in ("text", "link")
        is_name = name == title or name.lower() in PLACES
        notices = find_notices(written) if is_typed or is_name else []
        status = status_of_notice(written)
        if notices:
            new_texts[name] = without_notices(written, notices).strip()
            found.update(notice.status for notice in notices)
        elif status and (is_typed or name.lower() in PLACES):
            # It stands in place of a price, a time or a hall.
            new_texts[name] = ""
            found.add(status)
        elif name != title:
            found.update(_stated_in(written))
    for rest in _unmarked_texts(row, text, types, many):
        found.update(_stated_in(rest))
    for status in STATUSES:
        if status in found:
            return new_texts | {status_field: status}
    return {}


def _title_field(text: Mapping[str, str], types: Mapping[str, str], status_field: str) -> str | None:
    """Give the field that is named as a title, or else the first text that is neither a place nor a status."""
    names = [name for name, type in types.items() if type == "text" and name in text and name != status_field]
    by_lower = {name.lower(): name for name in names}
    for title in TITLES:
        if title in by_lower:
            return by_lower[title]
    for name in names:
        if name.lower() not in PLACES and not is_status_label(name) and any(map(str.isalpha, text[name])):
            return name
    return None


def _unmarked_texts(
    row: Row, text: Mapping[str, str], types: Mapping[str, str], many: Collection[str]
) -> Iterator[str]:
    """Give each of the row's texts without the single fields that were read from it."""
    # The cells of a page's row only repeat its text.
    parts = [part for name, part in visible_row(row).parts.items() if name == WHOLE or not name.startswith("@")]
    dates = [text[name].split("\n") for name in many if name in text and types[name] in ("date", "datetime", "time")]
    for part in filter(mentions_status, parts):
        part = part[:READ_LENGTH]
        for items in dates:
            # From the first of several dates on, a notice is about one of them.
            if len(items) > 1:
                part = part.partition(items[0])[0]
        for name in sorted(text, key=lambda name: -len(text[name])):
            if name not in many:
                # Each time, since a card may repeat the title of a play that is called "Cancelled".
                part = re.sub(rf"(?<![a-z]){re.escape(text[name])}(?![a-z])", _GAP, part)
        yield part


def _stated_in(text: str) -> Iterator[str]:
    """Give the statuses that a text states about the record itself, as a badge or in its first sentence."""
    for number, line in enumerate(text[:READ_LENGTH].split("\n")):
        if not mentions_status(line):
            continue
        if len(line) <= LONGEST_NOTICE or _GAP in line:
            clauses = [clause for stretch in line.split(_GAP) for clause in _clauses_of_label(stretch)]
        elif number == 0:
            clauses = _SENTENCE_END.split(line, maxsplit=1)[:1]
        else:
            clauses = []
        yield from filter(None, map(status_of_notice, clauses))


def _clauses_of_label(text: str) -> list[str]:
    label, colon, rest = text.partition(":")
    is_labelled = colon and not rest[:1].isdigit()
    if is_labelled and status_of_notice(label):
        if _DENIAL.fullmatch(folded(rest).strip(" .")):
            return []
        return [label]
    if is_labelled and not is_status_label(label):
        # "Support act: cancelled" is about something else.
        return [label]
    if is_labelled:
        text = rest
    clauses = [clause for clause in _CLAUSE_END.split(text) if clause.strip()]
    # Of several offers, one may have sold out.
    if _AVAILABLE.search(folded(text)) and "," in text:
        return []
    is_prose = "," in text and any(len(clause.split()) > MOST_LABEL_WORDS for clause in clauses)
    if is_prose or is_hedged(text) or len(text) > LONGEST_NOTICE:
        return clauses[:1]
    return [text, *clauses]
