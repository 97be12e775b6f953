"""Chooses the columns that are worth a field, and gives them their names, their types and their order.

Each useful column gets a meaning, and only one is the title, the date or the time. It is then called what the person
calls that meaning, or else what the source calls it, or else by the meaning itself.
"""

from collections.abc import Collection, Iterator, Mapping

from crawlers.data_fields import name_for
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.field_names import PLACES
from crawlers.formats.data.tables import Tables
from crawlers.patterns.marks import MAX_FIELDS
from crawlers.suggestions.naming.chosen_names import meaning_of_field, pair_names, type_for
from crawlers.suggestions.naming.clues import Clues
from crawlers.suggestions.naming.clutter import useful_columns
from crawlers.suggestions.naming.main_columns import MAIN, meanings_in
from crawlers.suggestions.naming.markup_names import name_in_markup
from crawlers.suggestions.naming.wording import is_action, is_name
from crawlers.suggestions.tables import Field, FieldNames, Table

MOST_FIELDS = 12
SENTENCE_SPACES = 3

# The fields that come first, and those that come last. Others stand between them, in the source's order.
_FIRST = (
    *(*MAIN, "location", "room", "end date", "end time", "doors"),
    *("docket", "subtitle", "performer", "category", "price"),
)
_LAST = ("description", "link", "image", "published", "updated")
# Exports know these by their names, whatever the source calls them.
_FIXED_NAMES = (
    *(*MAIN, "end date", "end time", "doors", "published", "updated", "image", "coordinates"),
    *("published time", "updated time", "deadline time"),
)
# These go before a label, so that the records of many sources fit together, but not before a table's own heading.
_USUAL_NAMES = ("location", "category", "price", "description", "status")


def choose_fields(table: Table, names: FieldNames) -> list[Field]:
    """Give the table's fields, the most useful first, or those of the wanted ones that it has."""
    if not table.row_count:
        return []
    if names.wanted:
        return _wanted_fields(table, names.wanted)
    meanings = meanings_in(useful_columns(table), splits_moments=bool(table.document.list_path))
    columns = sorted(meanings, key=lambda clues: _rank(clues, meanings[clues]))
    columns = [clues for clues in columns if not clues.column.is_spare or _fills_a_gap(clues, meanings)]
    is_given_whole = isinstance(table.document.tree, Tables) or any(clues.column.own_field for clues in columns)
    columns = columns[:MAX_FIELDS]
    if not is_given_whole:
        columns = columns[:MOST_FIELDS]

    paired = pair_names({clues: meanings[clues] for clues in columns}, names.known, are_wanted=False)
    known = {clues: name for name, clues in paired.items()}
    has_location = "location" in meanings.values()
    taken = set(paired)
    fields = []
    for clues in columns:
        if clues in known:
            fields.append(Field(known[clues], type_for(clues, names.known[known[clues]]), clues.column))
        else:
            fields.append(Field(_own_name(clues, meanings[clues], has_location, taken), clues.type, clues.column))
        taken.add(fields[-1].name)
    return fields


def _wanted_fields(table: Table, wanted: Mapping[str, str]) -> list[Field]:
    wants_time = any(meaning_of_field(name, type) == "time" for name, type in wanted.items())
    meanings = meanings_in(useful_columns(table, keeps_named=True), splits_moments=wants_time)
    paired = pair_names(meanings, wanted, are_wanted=True)
    return [Field(name, type_for(paired[name], wanted[name]), paired[name].column) for name in wanted if name in paired]


def _fills_a_gap(spare: Clues, meanings: Mapping[Clues, str]) -> bool:
    """Tell whether it is the first column with a meaning that matters."""
    alike = [clues for clues, meaning in meanings.items() if meaning == meanings[spare]]
    return meanings[spare] in (*_FIRST, "description") and spare is min(alike, key=lambda one: one.column.is_spare)


def _rank(clues: Clues, meaning: str) -> tuple[int, ...]:
    if meaning in MAIN:
        return False, MAIN.index(meaning)
    is_minor = clues.fullness < 1 / 4 or clues.type == "link"
    if meaning in _FIRST:
        # A column that the source calls so has the first claim to the name.
        return is_minor, _FIRST.index(meaning), not clues.stated_meaning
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
    # As "Categories name", which comes of nested keys.
    is_nested = clues.caption.endswith((" name", " title")) and not clues.is_on_page
    if meaning in _FIXED_NAMES or (meaning in _USUAL_NAMES and (is_nested or not is_headed)):
        yield meaning
    caption = clues.caption.rpartition(" ")[0] if is_nested and clues.stated_meaning else clues.caption
    # Exports know a place only by some of its names.
    if meaning in PLACE_MEANINGS and caption.lower() not in PLACES:
        yield "location" if meaning == "room" and not has_location else meaning
    yield clues.column.own_field
    # A piece of a cell has the heading of the whole, which may be about another piece.
    has_own_label = clues.is_extra_part or (clues.is_piece and clues.column.label)
    is_about_it = clues.stated_meaning or has_own_label or not meanings_of(clues.caption)
    if clues.is_on_page and clues.stated_meaning in ("", "title") and not clues.has_own_caption:
        is_about_it = False
    # Of a sentence's words, as in "an earthquake occurred with magnitude 3", the last says what the value is.
    if clues.is_piece and caption.islower() and caption.count(" ") >= SENTENCE_SPACES:
        caption = caption.rpartition(" ")[2]
    if clues.type == "link":
        yield _link_caption(clues)
    elif is_about_it and is_name(clues.caption):
        yield caption
    if clues.stated_meaning and not meaning.startswith("other "):
        yield meaning
    yield clues.unit
    if clues.has_telling_markup and not (clues.is_shared or clues.type == "link"):
        yield name_in_markup(clues.markup_names)
    yield _name_by_looks(clues, meaning)


def _link_caption(clues: Clues) -> str:
    """Give "agenda" for "View agenda", and nothing for a link on a text that has the caption itself."""
    if not clues.is_on_page or clues.meaning == "tickets":
        return clues.caption
    texts = [column for column in clues.table.columns if not column.is_address and column.heading not in column.texts]
    texts = [column for column in texts if len(set(column.texts)) > 1]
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
