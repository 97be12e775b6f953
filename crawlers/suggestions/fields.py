"""Chooses the columns that are worth a field, and gives them their names, their types and their order.

Each useful column gets a meaning, and only one is the title, the date or the time. It is then called what the person
calls that meaning, or else what the source calls it, or else by the meaning itself.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from crawlers.column_types import type_meant_by
from crawlers.data_fields import name_for
from crawlers.field_meanings import meanings_of
from crawlers.field_names import words_of
from crawlers.formats.data.tables import Tables
from crawlers.suggestions.clues import Clues
from crawlers.suggestions.clutter import useful_columns
from crawlers.suggestions.main_columns import MAIN, meanings_in
from crawlers.suggestions.markup_names import name_in_markup
from crawlers.suggestions.tables import Field, FieldNames, Table
from crawlers.suggestions.wording import is_action, is_name
from crawlers.values import TYPES
from crawlers.values.context import DATE_TYPES

MOST_FIELDS = 12

# The fields that come first, and those that come last. Others stand between them, in the source's order.
_FIRST = (*MAIN, "location", "room", "end date", "end time", "doors", "subtitle", "performer", "category", "price")
_LAST = ("description", "link", "image", "published", "updated")
# Exports know these by their names, whatever the source calls them.
_FIXED_NAMES = (*MAIN, "end date", "end time", "doors", "published", "updated", "image")
# These go before a label, so that the records of many sources fit together, but not before a table's own heading.
_USUAL_NAMES = ("location", "category", "price", "description", "status")
# What may fill a field if nothing has its own meaning.
_STAND_INS = {
    "location": ("room", "address", "city"),
    "room": ("location",),
    "performer": ("title",),
    "time": ("doors",),
    "published": ("date",),
}
_SAME_PLACE = {"location": "room", "room": "location"}


def choose_fields(table: Table, names: FieldNames) -> list[Field]:
    """Give the table's fields, the most useful first, or those of the wanted ones that it has."""
    if not table.row_count:
        return []
    meanings = meanings_in(useful_columns(table))
    if names.wanted:
        return _wanted_fields(meanings, names.wanted)
    columns = sorted(meanings, key=lambda clues: _rank(clues, meanings[clues]))
    columns = [clues for clues in columns if not clues.column.is_spare or _fills_a_gap(clues, meanings)]
    if not (isinstance(table.document.tree, Tables) or table.document.fields):
        columns = columns[:MOST_FIELDS]
    known = _known_names({clues: meanings[clues] for clues in columns}, names.known)
    taken = set(known.values())
    fields = []
    for clues in columns:
        name = known.get(clues) or _own_name(clues, meanings[clues], "location" in meanings.values(), taken)
        taken.add(name)
        fields.append(Field(name, _type_for(clues, names.known.get(name, "")), clues.column))
    return fields


def _fills_a_gap(spare: Clues, meanings: Mapping[Clues, str]) -> bool:
    """Tell whether it is the first column with a meaning that matters."""
    alike = [clues for clues, meaning in meanings.items() if meaning == meanings[spare]]
    return meanings[spare] in (*_FIRST, "description") and spare is min(alike, key=lambda one: one.column.is_spare)


def _rank(clues: Clues, meaning: str) -> tuple[bool, int]:
    if meaning in MAIN:
        return False, MAIN.index(meaning)
    is_minor = clues.fullness < 1 / 4 or clues.type == "link"
    if meaning in _FIRST:
        return is_minor, _FIRST.index(meaning)
    if meaning in _LAST:
        return is_minor, len(_FIRST) + 1 + _LAST.index(meaning)
    return is_minor, len(_FIRST)


def _own_name(clues: Clues, meaning: str, has_location: bool, taken: Collection[str]) -> str:
    names = [name_for(name) for name in _possible_names(clues, meaning, has_location) if name]
    if meaning not in MAIN:
        names = [name for name in names if name not in MAIN] or [f"other {names[0]}"]
    return next((name for name in names if name not in taken), None) or name_for(names[0], taken)


def _possible_names(clues: Clues, meaning: str, has_location: bool) -> Iterator[str]:
    """Give the names that a column could have, the best first. Some are blank."""
    is_headed = clues.column.heading and not clues.column.label
    # As "categories.name" in data.
    is_nested = len(words_of(clues.caption)) > 1 and "title" in meanings_of(clues.caption)[1:]
    if meaning in _FIXED_NAMES or (meaning in _USUAL_NAMES and (is_nested or not is_headed)):
        yield meaning
    yield clues.column.own_field
    # A piece of a cell has the heading of the whole, which may be about another piece.
    is_about_it = clues.stated_meaning or clues.is_extra_part or not meanings_of(clues.caption)
    if clues.type == "link":
        yield _link_caption(clues)
    elif is_about_it and is_name(clues.caption):
        yield clues.caption
    if meaning == "room" and not has_location:
        yield "location"
    if clues.stated_meaning and not meaning.startswith("other "):
        yield meaning
    yield clues.unit
    if clues.has_telling_markup and not (clues.is_shared or clues.type == "link"):
        yield name_in_markup(clues.markup_names[:1])
    yield _name_by_looks(clues, meaning)


def _link_caption(clues: Clues) -> str:
    """Give "agenda" for "View agenda", and nothing for a link on a text that has the caption itself."""
    if not clues.is_on_page or clues.meaning == "tickets":
        return clues.caption
    texts = [column for column in clues.table.columns if not column.is_address and len(set(column.texts)) > 1]
    if not is_name(clues.caption) or any(clues.caption == column.heading for column in texts):
        return ""
    return " ".join(word for word in clues.caption.split() if not is_action(word))


def _name_by_looks(clues: Clues, meaning: str) -> str:
    if clues.type == "link" and clues.is_on_page and meaning == "link":
        return "document"
    if meaning and meaning != "other title":
        return meaning
    if clues.type != "text":
        return clues.type
    if clues.is_shared:
        return "section"
    if not clues.is_words:
        return "number"
    if clues.variety <= 1 / 2 and clues.mostly(lambda text: len(text.split()) == 1):
        return "category"
    return "details"


def _known_names(meanings: Mapping[Clues, str], known: Mapping[str, str]) -> dict[Clues, str]:
    """Give columns the names that the person's other crawlers have for the same things."""
    # These keep their usual names if any crawler has them.
    usual = {name: type for name, type in known.items() if name in MAIN}
    matches = _matches(meanings, usual | dict(known), {one: (other,) for one, other in _SAME_PLACE.items()})
    return {clues: name for name, clues in matches.items()}


def _wanted_fields(meanings: Mapping[Clues, str], wanted: Mapping[str, str]) -> list[Field]:
    matches = _matches(meanings, wanted, _STAND_INS)
    return [
        Field(name, _type_for(matches[name], wanted[name]), matches[name].column) for name in wanted if name in matches
    ]


def _matches(
    meanings: Mapping[Clues, str], types: Mapping[str, str], stand_ins: Mapping[str, Sequence[str]]
) -> dict[str, Clues]:
    """Pair a person's names with columns, the surest pairs first. A name or a column may stay without."""
    pairs = []
    for order, (name, type) in enumerate(types.items()):
        for clues, meaning in meanings.items():
            distance = _distance(name, type, clues, meaning, stand_ins)
            if distance is not None and _can_be(clues, type):
                pairs.append(((distance, order, not clues.stated_meaning, -clues.fullness), name, clues))
    matches: dict[str, Clues] = {}
    for _, name, clues in sorted(pairs, key=lambda pair: pair[0]):
        if name not in matches and clues not in matches.values():
            matches[name] = clues
    return matches


def _distance(name: str, type: str, clues: Clues, meaning: str, stand_ins: Mapping[str, Sequence[str]]) -> int | None:
    """Say how far a name is from what a column holds, from 0 for the very same. None if it is something else."""
    meant = _meaning_of_field(name, type)
    own_names = [clues.column.own_field, clues.caption, clues.unit, *clues.markup_names]
    is_called_so = any(words_of(own.lower()) == words_of(name.lower()) for own in own_names if own)
    if meant in MAIN and meaning == meant:
        return 0
    if is_called_so and meant not in MAIN and meaning not in MAIN:
        return 0
    if meant and meant == meaning:
        return 1
    if is_called_so and meant not in MAIN:
        return 2
    if meaning in stand_ins.get(meant, ()):
        return 3 + stand_ins[meant].index(meaning)
    return None


def _meaning_of_field(name: str, type: str) -> str:
    """Its type tells whether "start" is a date or a time."""
    meanings = meanings_of(name)
    kind = "date" if type in DATE_TYPES else type
    return next((one for one in meanings if type_meant_by(one) == kind), meanings[0] if meanings else "")


def _can_be(clues: Clues, type: str) -> bool:
    if type in DATE_TYPES:
        return clues.type in DATE_TYPES
    if type in ("price", "number"):
        return clues.type in ("price", "number")
    return type not in ("time", "link") or clues.type == type


def _type_for(clues: Clues, chosen: str) -> str:
    """Take the type that the person has chosen for the name, if the column can be read so."""
    if chosen not in TYPES or chosen == "text" or not _can_be(clues, chosen):
        return clues.type
    if chosen == "datetime" and clues.type == "date":
        return clues.type
    return chosen
