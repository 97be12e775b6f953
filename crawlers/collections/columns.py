"""Lines up the fields that sources name differently."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from crawlers.collections.view import CollectionColumn, CollectionView
from crawlers.exports.records import ExportedRecord


@dataclass(frozen=True, slots=True)
class SourceFields:
    """The fields that one crawler's records may have, fixed ones too."""

    id: int
    types: Mapping[str, str]


def columns_of(view: CollectionView, sources: Sequence[SourceFields]) -> tuple[CollectionColumn, ...]:
    return view.columns or propose_columns(sources)


def propose_columns(sources: Sequence[SourceFields]) -> tuple[CollectionColumn, ...]:
    """Give a column for each field of the sources, the preferred one first."""
    types: dict[str, str] = {}
    for source in sources:
        for name, type in source.types.items():
            types.setdefault(name, type)
    return tuple(CollectionColumn(name, type) for name, type in types.items())


def names_in_view(source: SourceFields, columns: Sequence[CollectionColumn]) -> dict[str, str]:
    """Give the column of each field that goes by another name in the collection."""
    return {column.fields[str(source.id)]: column.name for column in columns if column.fields.get(str(source.id))}


def line_up(record: ExportedRecord, names: Mapping[str, str]) -> ExportedRecord:
    """Give a record's fields the names of their columns. It keeps those that have none."""
    if not names:
        return record
    return replace(
        record,
        text={names.get(name, name): text for name, text in record.text.items()},
        values={names.get(name, name): value for name, value in record.values.items()},
        types={names.get(name, name): type for name, type in record.types.items()},
        many=[names.get(name, name) for name in record.many],
    )


def chosen_part(record: ExportedRecord, view: CollectionView) -> ExportedRecord:
    """Keep only what may leave the collection, in the order of its columns. The view must have its columns."""
    chosen = [column.name for column in view.columns if column.is_chosen and column.name in record.text]
    return replace(
        record,
        link=record.link if view.shows_link else None,
        image=record.image if view.shows_image else None,
        text={name: record.text[name] for name in chosen},
        values={name: record.values[name] for name in chosen if name in record.values},
        types={name: record.types[name] for name in chosen},
        many=[name for name in chosen if name in record.many],
        disagreements=[each for each in record.disagreements if each.field in chosen],
    )
