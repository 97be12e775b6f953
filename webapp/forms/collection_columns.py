"""The columns on the screen that builds a collection: keeping, naming and ordering them, and correcting their fields.

The screen carries the columns as they were drawn, and its inputs say what a person has done to them since. A column
goes by the name that it was first drawn with until the collection is previewed or saved, so that filters and the order
stay with one that is being renamed.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.core import signing
from django.http import QueryDict

from crawlers import FieldmarkError
from crawlers.collections.columns import SourceFields, column_meaning, columns_of, fields_in_columns
from crawlers.collections.meanings import EVENT_TIMES
from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.digests import digest
from crawlers.serialization import from_data, to_data
from webapp.services.collections.preview import sample_values
from webapp.services.collections.sources import CollectionSource

_SALT = "collection columns"
# A column with one of these meanings is worth showing even if few sources have it.
_ESSENTIAL = {*EVENT_TIMES, "title", "published", "location", "price", "tickets", "status", "description"}


@dataclass(frozen=True, slots=True)
class DrawnColumns:
    columns: tuple[CollectionColumn, ...] = ()
    # Until a person changes one, they are proposed anew whenever the sources change.
    is_arranged: bool = False
    # "COLUMN.CRAWLER" for each field that a person has put in its column, or saved there.
    decided: frozenset[str] = frozenset()

    @classmethod
    def of_saved(cls, columns: tuple[CollectionColumn, ...]) -> "DrawnColumns":
        decided = frozenset(f"{key_of(column.name)}.{source}" for column in columns for source in column.fields)
        return cls(columns, bool(columns), decided)

    @classmethod
    def of_signed(cls, signed: str) -> "DrawnColumns":
        try:
            drawn: DrawnColumns = from_data(cls, signing.loads(signed, salt=_SALT))
        except signing.BadSignature:
            raise FieldmarkError("This screen is out of date. Open it again.") from None
        return drawn

    @property
    def signed(self) -> str:
        return signing.dumps(to_data(self), salt=_SALT, compress=True)


class FieldChoice(NamedTuple):
    """Which of one source's fields stands in a column."""

    source: CollectionSource
    input_name: str
    field: str
    is_proposed: bool
    samples: dict[str, str]


@dataclass(frozen=True, slots=True)
class ColumnRow:
    """A column as the screen shows it."""

    column: CollectionColumn
    key: str
    # As it is typed.
    name: str
    source_count: int
    sample: str
    # The fields of other names that stand in it, by whether that is only proposed.
    proposed: list[str]
    decided: list[str]
    # Only for the column that is opened.
    choices: list[FieldChoice]


def key_of(name: str) -> str:
    """Give what stands for a column in the names and ids of inputs."""
    return digest(name)[:10]


class ColumnsForm:
    def __init__(self, given: QueryDict, sources: Mapping[int, CollectionSource], is_new: bool) -> None:
        self._given = given
        self._sources = sources
        self._samples: dict[int, dict[str, str]] = {}
        self.opened = given.get("opened", "")
        drawn = DrawnColumns.of_signed(given.get("drawn", ""))
        decided = set(drawn.decided)
        columns = self._in_order(drawn.columns)
        for column, source, field in list(self._corrections(columns)):
            columns = _with_field(columns, column, source, field)
            decided.add(f"{key_of(column.name)}.{source.crawler.pk}")
        is_renamed = any(self._name_of(column) != column.name for column in columns)
        is_arranged = drawn.is_arranged or is_renamed or tuple(columns) != drawn.columns

        own = tuple(columns) if is_arranged else ()
        fields = [source.fields for source in sources.values()]
        columns = list(columns_of(CollectionView(columns=own), fields))
        if is_new:
            columns = _for_a_new_collection(columns, len(own), fields)
        self.drawn = DrawnColumns(tuple(columns), is_arranged, frozenset(decided))
        self.names = {column.name: self._name_of(column) for column in columns}

    @property
    def renamed(self) -> tuple[CollectionColumn, ...]:
        return tuple(replace(column, name=self.names[column.name]) for column in self.drawn.columns)

    @property
    def chosen_by_key(self) -> dict[str, CollectionColumn]:
        keys = map(key_of, self.names)
        return {key: column for key, column in zip(keys, self.renamed, strict=True) if column.is_chosen}

    def _name_of(self, column: CollectionColumn) -> str:
        typed = self._given.get(f"name.{key_of(column.name)}", "")
        if typed == column.name:
            return typed
        return " ".join(typed.split()) or column.name

    def _in_order(self, columns: Sequence[CollectionColumn]) -> list[CollectionColumn]:
        """Put the columns in the order of their inputs, and tick them. A screen that is first opened has none."""
        places = {key: place for place, key in enumerate(self._given.getlist("column"))}
        if not places:
            return list(columns)
        chosen = set(self._given.getlist("chosen"))
        in_order = sorted(columns, key=lambda column: places.get(key_of(column.name), len(places)))
        return [replace(column, is_chosen=key_of(column.name) in chosen) for column in in_order]

    def _corrections(
        self, columns: Sequence[CollectionColumn]
    ) -> Iterator[tuple[CollectionColumn, CollectionSource, str]]:
        for column in columns:
            key = key_of(column.name)
            for crawler_id, source in self._sources.items():
                field = self._given.get(f"field.{key}.{crawler_id}")
                if field is not None and field != _field_in(column, source):
                    yield column, source, field

    def row_of(self, column: CollectionColumn) -> ColumnRow:
        key = key_of(column.name)
        filled = [source for source in self._sources.values() if _field_in(column, source)]
        others = [source for source in filled if _field_in(column, source) != column.name]
        sample = ""
        if filled:
            sample = self._samples_of(filled[0]).get(_field_in(column, filled[0]), "")
        choices = []
        if key == self.opened:
            choices = [self._choice(column, source) for source in self._sources.values()]
        return ColumnRow(
            column,
            key,
            name=self.names[column.name],
            source_count=len(filled),
            sample=sample,
            proposed=sorted({_field_in(column, each) for each in others if self._is_proposed(column, each)}),
            decided=sorted({_field_in(column, each) for each in others if not self._is_proposed(column, each)}),
            choices=choices,
        )

    def _choice(self, column: CollectionColumn, source: CollectionSource) -> FieldChoice:
        field = _field_in(column, source)
        is_proposed = bool(field) and self._is_proposed(column, source)
        input_name = f"field.{key_of(column.name)}.{source.crawler.pk}"
        return FieldChoice(source, input_name, field, is_proposed, self._samples_of(source))

    def _is_proposed(self, column: CollectionColumn, source: CollectionSource) -> bool:
        return f"{key_of(column.name)}.{source.crawler.pk}" not in self.drawn.decided

    def _samples_of(self, source: CollectionSource) -> dict[str, str]:
        if source.crawler.pk not in self._samples:
            self._samples[source.crawler.pk] = sample_values(source)
        return self._samples[source.crawler.pk]


def _for_a_new_collection(
    columns: Sequence[CollectionColumn], arranged_count: int, sources: Sequence[SourceFields]
) -> list[CollectionColumn]:
    """Drop the columns that no source fills. Of those after the arranged ones, tick the essential and the common."""
    source_counts = Counter(name for source in sources for name in fields_in_columns(source, columns))
    proposed = []
    for column in columns[arranged_count:]:
        is_essential = column.meaning in _ESSENTIAL and column is column_meaning(column.meaning, columns)
        is_common = 2 * source_counts[column.name] >= len(sources)
        proposed.append(replace(column, is_chosen=is_essential or is_common))
    proposed.sort(key=lambda column: not column.is_chosen)
    return [column for column in (*columns[:arranged_count], *proposed) if source_counts[column.name]]


def _field_in(column: CollectionColumn, source: CollectionSource) -> str:
    field = column.fields.get(str(source.crawler.pk), "")
    return field if field in source.fields.types else ""


def _with_field(
    columns: Sequence[CollectionColumn], wanted: CollectionColumn, source: CollectionSource, field: str
) -> list[CollectionColumn]:
    """Put a source's field into a column. It leaves any other, unless it has a day for one and a time for the other."""
    has_day_and_time = source.fields.types.get(field) == "datetime"
    source_id = str(source.crawler.pk)
    corrected = []
    for column in columns:
        is_shared = has_day_and_time and {column.type, wanted.type} == {"date", "time"}
        if column.name == wanted.name:
            corrected.append(replace(column, fields=column.fields | {source_id: field}))
        elif column.fields.get(source_id) == field and not is_shared:
            corrected.append(replace(column, fields=column.fields | {source_id: ""}))
        else:
            corrected.append(column)
    return corrected
