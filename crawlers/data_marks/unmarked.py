"""The fields of data in which nothing is marked, and the types that values written by software show."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crawlers.field_names import words_of
from crawlers.formats import Row
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import DataPart, Role, in_source_order, is_flat, ranked_parts, telling_keys
from crawlers.list_fields import join_items
from crawlers.patterns.marks import MAX_FIELDS, MAX_NAME_LENGTH
from crawlers.values.exact import exact_type

MOST_UNMARKED_FIELDS = 20
_JUDGED_VALUES = 100


class UnmarkedFields(NamedTuple):
    # By field.
    parts: dict[str, str]
    types: dict[str, str]
    lists: tuple[str, ...]


def unmarked_fields(rows: Sequence[Row]) -> UnmarkedFields:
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
    types = {name: _type_of(part, rows) for name, part in named.items()}
    lists = tuple(name for name, part in named.items() if part.is_list)
    return UnmarkedFields({name: part.name for name, part in named.items()}, types, lists)


def _as_field_name(name: str) -> str:
    if name.startswith("(") and name.endswith(")"):
        name = " ".join(words_of(name))
    visible = "".join(filter(str.isprintable, name))
    return visible[-MAX_NAME_LENGTH:].lstrip("_. ").strip() or "value"


def _type_of(part: DataPart, rows: Sequence[Row]) -> str:
    texts = [row.parts[part.name] for row in rows[:_JUDGED_VALUES] if part.name in row.parts]
    # A leading zero makes a code of a number.
    if part.role is Role.NUMBER and all(exact_type(text) == "number" for text in texts):
        return "number"
    return type_in_data(part.name, texts) or "text"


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
