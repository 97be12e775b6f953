"""The fields of data in which nothing is marked, and the types that values written by software show."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crawlers.column_types import column_type
from crawlers.field_meanings import meanings_of
from crawlers.field_names import words_of
from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import DataPart, Role, in_source_order, is_flat, ranked_parts, telling_keys
from crawlers.list_fields import join_items
from crawlers.patterns.marks import MAX_FIELDS, MAX_NAME_LENGTH
from crawlers.values.context import DATE_TYPES
from crawlers.values.exact import exact_type

MOST_UNMARKED_FIELDS = 20
_JUDGED_VALUES = 100
_WITH_LEADING_ZEROS = frozenset(("docket", "phone", "postcode"))
_WHOLE_ADDRESS = re.compile(r"https?://|\.{0,2}/")


class UnmarkedFields(NamedTuple):
    # By field.
    parts: dict[str, str]
    types: dict[str, str]
    lists: tuple[str, ...]


def unmarked_fields(rows: Sequence[Row], language: str | None) -> UnmarkedFields:
    """Take all the columns of a plain table in their order, and of any other data the most useful values."""
    ranked = ranked_parts([row.parts for row in rows])
    chosen = [part for part in ranked if not part.is_clutter][:MOST_UNMARKED_FIELDS] or ranked[:MOST_UNMARKED_FIELDS]
    if len(ranked) <= MAX_FIELDS and is_flat(ranked):
        chosen = in_source_order(ranked, [row.parts for row in rows[:_JUDGED_VALUES]])
    named: dict[str, DataPart] = {}
    for part in chosen:
        names = (_as_field_name(".".join(telling_keys(part.name))), _as_field_name(part.name))
        name = next((name for name in names if name not in named), None)
        if name:
            named[name] = part
    types = {name: _type_of(part, rows, language) for name, part in named.items()}
    lists = tuple(name for name, part in named.items() if part.is_list)
    return UnmarkedFields({name: part.name for name, part in named.items()}, types, lists)


def _as_field_name(name: str) -> str:
    if name.startswith("(") and name.endswith(")"):
        name = " ".join(words_of(name))
    visible = "".join(filter(str.isprintable, name))
    return visible[-MAX_NAME_LENGTH:].lstrip("_. ").strip() or "value"


def _type_of(part: DataPart, rows: Sequence[Row], language: str | None) -> str:
    """Without marks no address can be built, so a bare file name counts from the source's own."""
    texts = [row.parts[part.name] for row in rows[:_JUDGED_VALUES] if part.name in row.parts]
    return type_in_data(part.name, texts) or type_of_part(part, texts, language)


def type_of_part(part: DataPart, texts: Sequence[str], language: str | None) -> str:
    """Give the type of a part's values, whether software or people wrote them."""
    if not texts:
        return "text"
    if part.role is not Role.MOMENT and all(map(_WHOLE_ADDRESS.match, texts)):
        return "link"
    # A bare file name leads nowhere until an address is built from it.
    if part.role in (Role.LINK, Role.PICTURE, Role.TITLE, Role.PROSE, Role.FLAG, Role.ID, Role.TECHNICAL):
        return "text"
    as_software_writes = type_in_data(part.name, texts)
    if as_software_writes in DATE_TYPES:
        return as_software_writes
    meanings = meanings_of(telling_keys(part.name)[-1])
    type = column_type(texts, meanings, language)
    # A leading zero makes a code of a number, and tomorrow's postcode may have one.
    is_plain_number = part.role is Role.NUMBER and all(exact_type(text) == "number" for text in texts)
    if type == "text" and is_plain_number and _WITH_LEADING_ZEROS.isdisjoint(meanings):
        return "number"
    return type


def type_in_data(name: str, texts: Sequence[str]) -> str:
    """Give the type of values that are addresses or moments as software writes them. Blank for any others.

    `name` has the words of the field and of its part, which tell a count of seconds from any other number.
    """
    if not texts:
        return ""
    [described] = ranked_parts([{name: text} for text in dict.fromkeys(texts[:_JUDGED_VALUES])])
    if described.role in (Role.LINK, Role.PICTURE):
        return "link"
    if described.role is not Role.MOMENT:
        return ""
    kinds = {exact_type(text, may_be_epoch=True) for text in texts[:_JUDGED_VALUES]}
    if kinds == {"date"}:
        return "date"
    if kinds <= {"date", "datetime"}:
        return "datetime"
    return ""


def texts_of_parts(row: Row, parts: Mapping[str, str], many: Collection[str]) -> dict[str, str]:
    """Give the texts of fields that are parts as they stand."""
    texts = {}
    for name, part in parts.items():
        if name in many:
            texts[name] = join_items(text for item, text in row.parts.items() if family_of(item) == part)
        else:
            texts[name] = row.parts.get(part, "")
    return texts
