"""Lines up the fields that sources name differently: which columns there are, and which field stands in each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from crawlers.collections.meanings import CLOCK_OF, LINK_WORDS, meanings_of_fields
from crawlers.collections.view import BY_DATE, FIRST_SEEN, CollectionColumn, CollectionView
from crawlers.field_meanings import meanings_of
from crawlers.field_names import told_apart
from crawlers.values.comparing import MOMENTS, comparable

# Proposed columns with these meanings come first, in this order.
_LEADING = ("title", "date", "time", "end date", "end time", "doors", "location", "room")


@dataclass(frozen=True, slots=True)
class SourceFields:
    """The fields that one crawler's records may have, fixed ones too."""

    id: int
    types: Mapping[str, str]
    many: Collection[str] = ()
    # As a news site and a news feed do.
    has_stories: bool = False

    @property
    def meanings(self) -> Mapping[str, str]:
        return meanings_of_fields(self.types, self.has_stories)


def with_columns(view: CollectionView, sources: Sequence[SourceFields]) -> CollectionView:
    """Give a view a column for every field of its sources, and let its filters and its order name those columns."""
    columns = columns_of(view, sources)
    filters = tuple(replace(each, field=column_name(each.field, columns) or each.field) for each in view.filters)
    sort = view.sort
    if sort not in ("", BY_DATE, FIRST_SEEN):
        sort = column_name(sort, columns) or sort
    return replace(view, columns=columns, filters=filters, sort=sort)


def columns_of(view: CollectionView, sources: Sequence[SourceFields]) -> tuple[CollectionColumn, ...]:
    """Give the view's own columns and further ones that are not chosen, or else the proposed ones."""
    if not view.columns:
        return propose_columns(sources)
    own = _filled(view.columns, sources)
    return (*own, *further_columns(sources, own))


def column_name(wanted: str, columns: Sequence[CollectionColumn]) -> str | None:
    """Find a column by its name, a source's name for it, or its meaning. Proposed names change as sources join."""
    tests: list[Callable[[CollectionColumn], bool]] = [
        lambda column: column.name == wanted,
        lambda column: _name_key(column.name) == _name_key(wanted),
        lambda column: _name_key(wanted) in map(_name_key, column.fields.values()),
        lambda column: meanings_of(wanted)[:1] == (column.meaning,) and wanted.isalpha(),
    ]
    return next((column.name for test in tests for column in columns if test(column)), None)


# Which field stands in which column


def fields_in_columns(source: SourceFields, columns: Sequence[CollectionColumn]) -> dict[str, tuple[str, ...]]:
    """Give a source's field for each column that has one.

    A field with a day and a time can stand in two columns, and a day with its time in one. Nothing else is shared.
    """
    decided: dict[str, str] = {}
    for column in columns:
        choice = column.fields.get(str(source.id))
        # A choice lapses with its field.
        if choice is not None and (not choice or choice in source.types):
            decided[column.name] = choice
    meanings = source.meanings
    for fits in (_has_name_and_meaning, _has_meaning, _has_name):
        for field in [name for name in source.types if name not in decided.values()]:
            for column in columns:
                if column.name not in decided and fits(column, field, meanings[field]):
                    decided[column.name] = field
                    break
    placed: dict[str, tuple[str, ...]] = {name: (field,) for name, field in decided.items() if field}
    for day_meaning, clock_meaning in CLOCK_OF.items():
        day_column = column_meaning(day_meaning, columns)
        clock_column = column_meaning(clock_meaning, columns)
        if day_column is None or day_column.name not in placed:
            continue
        day = decided[day_column.name]
        if clock_column and clock_column.name not in decided and source.types[day] == "datetime":
            placed[clock_column.name] = (day,)
        has_no_time_column = clock_column is None or not clock_column.is_chosen
        if has_no_time_column and day_column.type == "datetime" and source.types[day] == "date":
            clocks = [name for name, meaning in meanings.items() if meaning == clock_meaning]
            if clocks and source.types[clocks[0]] == "time" and {day, *clocks}.isdisjoint(source.many):
                placed[day_column.name] = (day, *clocks)
    return placed


def column_meaning(meaning: str, columns: Sequence[CollectionColumn]) -> CollectionColumn | None:
    return next((column for column in columns if column.meaning == meaning), None)


def _has_name_and_meaning(column: CollectionColumn, field: str, meaning: str) -> bool:
    has_meaning = column.meaning == meaning or (not column.meaning and _is_guessed(field, meaning))
    return has_meaning and _name_key(column.name) == _name_key(field)


def _is_guessed(field: str, meaning: str) -> bool:
    """A field that is the title only for want of another goes with its namesakes, if it has any."""
    return meaning == "title" and not meanings_of(field)


def _has_meaning(column: CollectionColumn, field: str, meaning: str) -> bool:
    return bool(meaning) and column.meaning == meaning


def _has_name(column: CollectionColumn, field: str, meaning: str) -> bool:
    """One name can mean two things: "start" a day or a time, and "date" that of an event or of a story."""
    return not (meaning and column.meaning) and _name_key(column.name) == _name_key(field)


@lru_cache(maxsize=16_384)
def _name_key(name: str) -> str:
    """Give what "End date", "end_date" and "endDate" share."""
    return "".join(filter(str.isalnum, comparable(name))) or name


def _filled(columns: Sequence[CollectionColumn], sources: Sequence[SourceFields]) -> list[CollectionColumn]:
    """Write each source's field into the columns, so that further columns cannot draw it away."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for source in sources:
        for name, fields in fields_in_columns(source, columns).items():
            found[name][str(source.id)] = fields[0]
    return [replace(column, fields=column.fields | found[column.name]) for column in columns]


# Proposals


def propose_columns(sources: Sequence[SourceFields]) -> tuple[CollectionColumn, ...]:
    """Give the columns that hold all fields of the sources, of which the most preferred comes first."""
    columns = _proposed(sources, {source.id: source.types for source in sources}, [])
    return tuple(sorted(columns, key=lambda column: (*_LEADING, column.meaning).index(column.meaning)))


def further_columns(sources: Sequence[SourceFields], columns: Sequence[CollectionColumn]) -> list[CollectionColumn]:
    """Propose columns for the fields that have none. They are not chosen, so nothing is published unasked."""
    unplaced = {}
    for source in sources:
        placed = {field for fields in fields_in_columns(source, columns).values() for field in fields}
        unplaced[source.id] = [field for field in source.types if field not in placed]
    further = _proposed(sources, unplaced, [column.name for column in columns])
    return [replace(column, is_chosen=False) for column in further]


def _proposed(
    sources: Sequence[SourceFields], fields: Mapping[int, Collection[str]], taken: Sequence[str]
) -> list[CollectionColumn]:
    """Make columns for some fields of each source, with names that are not taken."""
    groups = _grouped(sources, fields)
    for day_meaning, clock_meaning in CLOCK_OF.items():
        _part_days_and_times(groups, day_meaning, clock_meaning)
    # Of two that want one name, the one that it describes gets it.
    claims = sorted(groups, key=lambda group: group.name != group.meaning)
    wanted = list(taken)
    for group in claims:
        name = group.name
        # As for a story's "date" beside an event's.
        if name in wanted and group.meaning:
            name = group.meaning
        wanted.append(name)
    name_of = dict(zip(claims, told_apart(wanted)[len(taken) :], strict=True))
    return [group.as_column(name_of[group]) for group in groups]


@dataclass(eq=False, slots=True)
class _FieldGroup:
    """The fields that are proposed for one column, with at most one of each source."""

    meaning: str
    members: list[tuple[SourceFields, str]]
    # Only where it is not that of the members.
    type: str = ""

    @property
    def types(self) -> list[str]:
        return [source.types[field] for source, field in self.members]

    @property
    def name(self) -> str:
        """The meaning's own name if a source uses it, or else the name that most sources use, or else the meaning's."""
        if self.type == "time":
            return self.meaning
        names = [field for _, field in self.members]
        [(usual, count)] = Counter(map(_name_key, names)).most_common(1)
        is_agreed = count == len(names) or (2 * count > len(names) and self.meaning not in names)
        if self.meaning and not is_agreed:
            return self.meaning
        return next(name for name in names if _name_key(name) == usual)

    def as_column(self, name: str) -> CollectionColumn:
        # Where some give words and others a value, the column is sorted and filtered by the values.
        type = self.type or min(self.types, key=lambda type: (type == "link", type == "text"))
        if type == "link" and self.meaning in LINK_WORDS:
            type = "text"
        has_list = any(field in source.many for source, field in self.members)
        is_list = has_list and type not in MOMENTS and self.meaning != "title"
        fields = {str(source.id): field for source, field in self.members}
        return CollectionColumn(name, type, True, fields, self.meaning, is_list)


def _grouped(sources: Sequence[SourceFields], fields: Mapping[int, Collection[str]]) -> list[_FieldGroup]:
    """Put each field with those of earlier sources that have its name and meaning, or else just its meaning."""
    groups: list[_FieldGroup] = []
    by_key: dict[tuple[str, str], list[_FieldGroup]] = defaultdict(list)
    plain = {_name_key(field) for source in sources for field in fields[source.id] if not source.meanings[field]}
    for source in sources:
        meanings = dict(source.meanings)
        for field in meanings:
            if _name_key(field) in plain and _is_guessed(field, meanings[field]):
                meanings[field] = ""
        keys = {field: (meanings[field], _name_key(field)) for field in fields[source.id]}
        for field in sorted(keys, key=lambda field: keys[field] not in by_key):
            meaning = meanings[field]
            fitting = [*by_key[keys[field]], *by_key[meaning, ""]]
            group = next((each for each in fitting if each.members[-1][0] is not source), None)
            if group is None:
                group = _FieldGroup(meaning, [])
                groups.append(group)
                if meaning:
                    by_key[meaning, ""].append(group)
            if group not in by_key[keys[field]]:
                by_key[keys[field]].append(group)
            group.members.append((source, field))
    return groups


def _part_days_and_times(groups: list[_FieldGroup], day_meaning: str, clock_meaning: str) -> None:
    """Give the day and the time a column each, unless every source has both in one field."""
    days = next((group for group in groups if group.meaning == day_meaning), None)
    clocks = next((group for group in groups if group.meaning == clock_meaning), None)
    if days is None or "datetime" not in days.types or (clocks is None and "date" not in days.types):
        return
    if clocks is None:
        clocks = _FieldGroup(clock_meaning, [])
        groups.insert(groups.index(days) + 1, clocks)
    days.type = "date"
    clocks.type = "time"
    with_clock = {source.id for source, _ in clocks.members}
    for source, field in days.members:
        if source.types[field] == "datetime" and source.id not in with_clock:
            clocks.members.append((source, field))
