"""Pairs a person's names for fields with the columns that hold those things, whatever the language of either."""

from collections.abc import Mapping

from crawlers.column_types import type_meant_by
from crawlers.field_meanings import meanings_of
from crawlers.field_names import words_of
from crawlers.suggestions.naming.clues import Clues
from crawlers.suggestions.naming.main_columns import MAIN
from crawlers.values import TYPES
from crawlers.values.context import DATE_TYPES

# By the meaning of a name: what else may go by it, the likeliest first. A wanted field takes more than a known name.
_STAND_INS: dict[str, tuple[str, ...]] = {"location": ("room",), "room": ("location",)}
_FURTHER_STAND_INS = {"location": ("address", "city"), "performer": ("title",), "docket": ("number",)}
# Two names with one of these meanings are seldom about the same thing, as a product's code and a page's number.
_VAGUE = ("number", "note", "file")


def pair_names(meanings: Mapping[Clues, str], types: Mapping[str, str], are_wanted: bool) -> dict[str, Clues]:
    """Give by name the column that it fits, the surest pairs first. A name or a column may stay without."""
    pairs = []
    for order, (name, type) in enumerate(types.items()):
        for clues, meaning in meanings.items():
            distance = _distance(name, type, clues, meaning, are_wanted)
            if distance is not None and _can_be(clues, type):
                pairs.append(((distance, order, not clues.stated_meaning, -clues.fullness), name, clues))
    paired: dict[str, Clues] = {}
    for _, name, clues in sorted(pairs, key=lambda pair: pair[0]):
        if name not in paired and clues not in paired.values():
            paired[name] = clues
    return paired


def _distance(name: str, type: str, clues: Clues, meaning: str, is_wanted: bool) -> int | None:
    """Say how far a name is from what a column holds, from 0 for the very same. None if it is something else."""
    meant = meaning_of_field(name, type)
    if name == meaning and name in MAIN:
        return 0
    if meant in MAIN and meant == meaning:
        return 1
    if meant in MAIN:
        return None
    own_names = [clues.column.own_field, clues.caption, clues.unit, *clues.markup_names[:1]]
    is_called_so = any(words_of(own.lower()) == words_of(name.lower()) for own in own_names if words_of(own))
    if not is_called_so and set(clues.texts) <= {"true", "false"}:
        # It is a switch, such as "show_location".
        return None
    if meaning in MAIN:
        # An artist who serves as the title is still the artist.
        is_still = is_called_so or (meant and meant == clues.stated_meaning)
        if is_still and (is_wanted or meant == "performer"):
            return 3
    elif is_called_so:
        return 0
    elif meant and meant == meaning and (is_wanted or meant not in _VAGUE):
        return 2
    stand_ins = _STAND_INS.get(meant, ())
    if is_wanted:
        stand_ins += _FURTHER_STAND_INS.get(meant, ())
    if meaning in stand_ins and not _only_mentions(clues, meaning):
        return 4 + stand_ins.index(meaning)
    return None


def _only_mentions(clues: Clues, meaning: str) -> bool:
    """A key such as "stage_backdrop" mentions a place and holds none, unlike "main_stage" and "stage_name"."""
    names = [name for meant, name in clues.stated_meanings if meant == meaning]
    if clues.table.document.page or not names:
        return False
    for name in names:
        words = [word for word in words_of(name) if "title" not in meanings_of(word)]
        if words and meaning in meanings_of(words[-1]):
            return False
    return True


def meaning_of_field(name: str, type: str) -> str:
    """Say what a person means by a field's name. Its type tells whether "start" is a date or a time."""
    meanings = meanings_of(name)
    fitting = [meaning for meaning in meanings if type_meant_by(meaning) == type.replace("datetime", "date")]
    return next(iter(fitting or meanings), "")


def _can_be(clues: Clues, type: str) -> bool:
    if type in DATE_TYPES:
        return clues.type in DATE_TYPES
    if type in ("price", "number"):
        return clues.type in ("price", "number")
    if type in ("time", "link"):
        return clues.type == type
    return True


def type_for(clues: Clues, chosen: str) -> str:
    """Take the type that the person has for a name, if the column can be read so. Text says nothing against another."""
    lacks_times = chosen == "datetime" and clues.type == "date"
    if chosen not in TYPES or chosen == "text" or lacks_times or not _can_be(clues, chosen):
        return clues.type
    return chosen
