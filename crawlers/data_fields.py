"""What to call the values in rows of data, and which field each would make.

The screens show rows of data under these labels. A suggestion takes them as its columns' headings.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, filterfalse

from crawlers.data_marks.unmarked import type_of_part
from crawlers.date_wording import day_in_words, moment_in_words
from crawlers.field_names import PLACES, words_of
from crawlers.formats import Row
from crawlers.formats.data.records import family_of, texts_by_family
from crawlers.formats.data.roles import (
    USUAL,
    DataPart,
    Role,
    in_source_order,
    is_flat,
    link_part,
    picture_part,
    ranked_parts,
    telling_keys,
    telling_words,
)
from crawlers.patterns.marks import MAX_NAME_LENGTH
from crawlers.values.context import DATE_TYPES
from crawlers.values.exact import exact_moment
from crawlers.values.locales import load_time_zone

# So many of a row's values are shown before the others are asked for.
FEWEST_USEFUL = 8
MOST_USEFUL = 12
# Of these, so many may be dates, links or the like. A record can have dozens of one kind.
MOST_OF_A_ROLE = {
    Role.TITLE: 2,
    Role.MOMENT: 3,
    Role.PLACE: 2,
    Role.TEXT: 5,
    Role.LINK: 2,
    Role.PROSE: 2,
    Role.PICTURE: 1,
    Role.NUMBER: 2,
}
# A row with no more values than this has nothing to fold away.
FEW_VALUES = 12
# Values that lie under more keys than this are not shown only to fill a row.
DEEPEST_SPARE = 3
TYPED_VALUES = 8
SUMMARY_VALUES = 3

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+\d*|[A-Z]+s?(?![a-z])\d*|\d+")
# A table's heading may have a full stop in it, as in "No. of seats".
_SENTENCE = re.compile(r"\.(?:\s|$)|^[^.]* ")
_PREFIX = re.compile(r"^[a-z0-9]+:(?=\w)")
# These keys mean little without the one above them.
_VAGUE = re.compile(
    "name|title|label|id|url|href|src|uri|link|path|slug|date|type|code|key|status|formatted|alt|email|number"
    "|description|caption|rendered|lat|lng|count",
    re.IGNORECASE,
)
_START_WORDS = frozenset(("start", "starts", "begin", "begins", "from"))
_REWRITTEN_WORDS = frozenset(("formatted", "display", "text"))
# A date with one of these words is about the record's keeping, or about something that belongs to it.
_ASIDE_WORDS = frozenset(
    ("created", "modified", "updated", "published", "publish", "processed", "utc", "gmt", "image", "organizer", "venue")
)
_CAPITALS = frozenset(("id", "url", "uri", "pdf", "utc"))

# Values, each with its label.
Labelled = list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class ValueKind:
    """The values that the rows have under one name."""

    name: str
    label: str
    role: Role
    is_list: bool
    is_useful: bool
    # The field that is proposed for them.
    field: str
    type: str


def value_kinds(rows: Sequence[Row], language: str | None = None) -> list[ValueKind]:
    """Describe the values of rows of data, the most useful first."""
    return list(_kinds_in(tuple(tuple(row.parts.items()) for row in rows), language))


# Each click on the marking screen asks again about the same rows, which may have hundreds of values.
@lru_cache(maxsize=4)
def _kinds_in(values: tuple[tuple[tuple[str, str], ...], ...], language: str | None) -> list[ValueKind]:
    rows = list(map(dict, values))
    parts = _in_order(rows)
    columns = _first_texts(rows)
    # A long list is judged by some of its rows, which lack the rarest values.
    known = {part.name for part in parts}
    parts += ranked_parts([{name: texts[0] for name, texts in columns.items() if name not in known}])
    labels = labels_of(part.name for part in parts)
    useful = _useful_names(parts)
    usual_names = _usual_names(parts)
    kinds = []
    for part in parts:
        type = type_of_part(part, columns[part.name], language)
        field = name_for(labels[part.name])
        if part.role is Role.TITLE or type == "link":
            field = usual_names.get(part.name, field)
        if field == "time" and type in ("date", "datetime"):
            field = "date"
        kinds.append(ValueKind(part.name, labels[part.name], part.role, part.is_list, part.name in useful, field, type))
    return kinds


def _first_texts(rows: Sequence[dict[str, str]]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    full: set[str] = set()
    for row in rows:
        for part in filterfalse(full.__contains__, row):
            texts = columns.setdefault(family_of(part), [])
            if len(texts) < TYPED_VALUES:
                texts.append(row[part])
            else:
                full.add(part)
    return columns


def _in_order(rows: Sequence[dict[str, str]]) -> list[DataPart]:
    """Where no key says "title", the first text of words that differs from row to row tells most."""
    parts = _with_main_dates_first(ranked_parts(rows))
    texts = [part for part in parts if part.role is Role.TEXT and not part.is_list and part.filled >= USUAL]
    texts = [part for part in texts if _is_words(next((row[part.name] for row in rows if part.name in row), ""))]
    if texts and parts[0].role is not Role.TITLE:
        most_telling = max(texts, key=lambda part: min(round(part.variety, 1), 1 / 2))
        parts.remove(most_telling)
        parts.insert(0, most_telling)
    return parts


def _is_words(text: str) -> bool:
    return 2 * sum(map(str.isalpha, text)) > len(text)


def _with_main_dates_first(parts: list[DataPart]) -> list[DataPart]:
    """Sort the dates among themselves: when a thing starts matters more than when it was published."""

    def distance(part: DataPart) -> tuple[bool, bool, bool, bool]:
        words = set(words_of(part.name))
        is_aside = not words.isdisjoint(_ASIDE_WORDS)
        return is_aside, part.is_list, words.isdisjoint(_START_WORDS), not words.isdisjoint(_REWRITTEN_WORDS)

    dates = iter(sorted((part for part in parts if part.role is Role.MOMENT), key=distance))
    return [next(dates) if part.role is Role.MOMENT else part for part in parts]


def _useful_names(parts: Sequence[DataPart]) -> set[str]:
    """Choose values of many kinds and from many branches, since one branch can have dozens that are alike."""
    if len(parts) <= FEW_VALUES:
        return {part.name for part in parts}
    by_role: Counter[Role] = Counter()
    branches = set()
    useful = []
    for part in parts:
        *branch, last_key = telling_keys(part.name)
        is_nested = bool(branch) and (part.is_list or part.role is not Role.MOMENT)
        key = (branch[0] if is_nested else part.name, part.role)
        is_aside = part.role is Role.MOMENT and by_role[part.role] and not _ASIDE_WORDS.isdisjoint(words_of(part.name))
        is_enough = key in branches or by_role[part.role] >= MOST_OF_A_ROLE.get(part.role, 0)
        is_code = part.role is Role.NUMBER and _VAGUE.fullmatch(_words_of(last_key)[-1])
        if not (is_aside or is_enough or is_code):
            by_role[part.role] += 1
            branches.add(key)
            useful.append(part.name)
    spare = [part.name for part in parts if part.name not in useful and _is_worth_showing(part)]
    useful += spare[: max(0, FEWEST_USEFUL - len(useful))]
    return set((useful or [part.name for part in parts])[:MOST_USEFUL])


def _is_worth_showing(part: DataPart) -> bool:
    """The name of a hall is, even if every row has the same."""
    words = telling_words(part.name)
    if part.role is Role.CONSTANT:
        return bool(words) and words[0] in PLACES and words[1:] in ((), ("name",), ("title",))
    return part.role in (Role.PLACE, Role.TEXT, Role.PROSE) and len(telling_keys(part.name)) <= DEEPEST_SPARE


def _usual_names(parts: Sequence[DataPart]) -> dict[str, str]:
    """Give the main values the names that all crawlers use, so that their records fit together."""
    title = next((part.name for part in parts if part.role is Role.TITLE and not part.is_list), "")
    return {picture_part(parts): "image", link_part(parts): "link", title: "title"}


def labels_of(names: Iterable[str]) -> dict[str, str]:
    """Give each name of a part in plain words, with as few of its keys as tell it from the others."""
    ways = {name: _ways_to_say(name) for name in names}
    uses = Counter(label for labels in ways.values() for label in set(labels))
    chosen = {}
    for name, labels in ways.items():
        is_whole = len(labels) == 1
        unique = [label for label in labels if uses[label] == 1 or is_whole]
        chosen[name] = next(iter(unique), labels[-1])
    return chosen


def _ways_to_say(name: str) -> list[str]:
    """Give the labels that a name could have, the shortest first."""
    keys = [name] if _SENTENCE.search(name) else telling_keys(name)
    words: list[str] = []
    labels = []
    for key in reversed(keys):
        words = [word for word in _words_of(key) if word not in words] + words
        label = " ".join(word.upper() if word in _CAPITALS else word for word in words)
        labels.append(label[:1].upper() + label[1:])
    while len(labels) > 1 and _VAGUE.fullmatch(labels[0]):
        del labels[0]
    return labels


def _words_of(key: str) -> list[str]:
    is_for_people = " " in key or not key.isascii()
    if is_for_people:
        return key.replace("_", " ").split() or [key]
    return [word.lower() for word in _WORD.findall(_PREFIX.sub("", key))] or [key]


def name_for(label: str, taken: Collection[str] = ()) -> str:
    """Make a field's name of a label, with a number if it is taken."""
    plain = "".join(filter(str.isprintable, label.lower())).strip("_ ")
    name = plain[: MAX_NAME_LENGTH - 4].strip() or "value"
    numbered = (f"{name} {number}" for number in count(2))
    return next(other for other in chain([name], numbered) if other not in taken)


def in_shown_order(kinds: Sequence[ValueKind], rows: Sequence[Row]) -> list[ValueKind]:
    """A table's few columns stay in the order in which people know them, with ids and the like at the end."""
    parts = ranked_parts([row.parts for row in rows])
    if len(kinds) > FEW_VALUES or len(parts) < len(kinds) or not is_flat(parts):
        return list(kinds)
    by_name = {kind.name: kind for kind in kinds}
    parts = sorted(in_source_order(parts, [row.parts for row in rows]), key=lambda part: part.role > Role.CONSTANT)
    return [by_name[part.name] for part in parts]


def summary_of(row: Row, kinds: Sequence[ValueKind]) -> list[str]:
    """Give the few values by which a person recognises a row."""
    return [row.parts[kind.name] for kind in kinds if kind.name in row.parts][:SUMMARY_VALUES]


def main_kinds(kinds: Sequence[ValueKind]) -> list[ValueKind]:
    """Pick the title, the date and the link. A text that comes before all else stands in for a title."""
    single = [kind for kind in kinds if not kind.is_list]
    stand_ins = [kind for kind in single[:1] if kind.role is Role.TEXT and kind.type == "text"]
    dates = [kind for kind in single if kind.role is Role.MOMENT and kind.type in DATE_TYPES]
    return [*stand_ins, *(kind for kind in single if kind.field in ("title", "link")), *dates[:1]]


def readable_moments(row: Row, kinds: Sequence[ValueKind], timezone: str) -> dict[str, str]:
    """Say by part which day and time a count of seconds or a moment in UTC is, on the clocks of a time zone."""
    zone = load_time_zone(timezone)
    types = {kind.name: kind.type for kind in kinds if kind.type in DATE_TYPES}
    readable = {}
    for part, text in row.parts.items():
        type = types.get(family_of(part))
        moment = exact_moment(text) if type else None
        if moment is None or moment.tzinfo is None or (moment.utcoffset() and not text.endswith("/")):
            continue
        if type == "date":
            readable[part] = day_in_words(moment)
        else:
            local = moment if moment.utcoffset() else moment.astimezone(zone)
            readable[part] = f"{moment_in_words(local)} {local:%Z}"
    return readable


def telling_parts(row: Row) -> list[str]:
    """Name a row's parts with those first by which a person recognises it. Only in data are they not in that order."""
    if not row.is_data:
        return list(row.parts)
    ranked = _in_order([row.parts])
    return [part.name for part in ranked if part.name in row.parts]


def first_text(row: Row) -> str:
    return next(filter(None, (row.parts[part] for part in telling_parts(row))), "")


def labelled_rows(rows: Sequence[Row], language: str | None) -> list[tuple[Labelled, Labelled]]:
    """Give each row's useful values and its others. The items of a list stand together, one a line."""
    kinds = value_kinds(rows, language)
    labelled = []
    for row in rows:
        texts = texts_by_family(row)
        useful: Labelled = []
        others: Labelled = []
        for kind in kinds:
            if kind.name not in texts:
                continue
            value = (kind.label, "\n".join(texts[kind.name]))
            if kind.is_useful:
                useful.append(value)
            else:
                others.append(value)
        labelled.append((useful, others))
    return labelled
