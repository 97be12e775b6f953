"""Keeps collections as they are when a crawler's field gets another name."""

from collections.abc import Mapping
from dataclasses import replace

from django.db.models import F

from crawlers.collections.columns import SourceFields, propose_columns
from crawlers.collections.view import BY_DATE, CollectionColumn, CollectionView
from crawlers.serialization import to_data
from webapp.models.collections import Collection
from webapp.services.collections.sources import CollectionSources, coverage_of, covered_crawlers, sources_of


def follow_renaming(crawler_id: int, names: Mapping[str, str]) -> None:
    """Call it in the transaction that renames the fields, before it does. `names` has the new name by the old one."""
    for collection in Collection.objects.order_by("pk").select_for_update(no_key=True):
        view = collection.view
        if covered_crawlers(coverage_of(collection)).filter(pk=crawler_id).exists():
            view = _renamed_view(view, sources_of(collection), crawler_id, names)
        else:
            # It may come back to its tag.
            view = replace(view, columns=_with_names(view.columns, crawler_id, names))
        if view != collection.view:
            counts = {"revision": F("revision") + 1, "writes": F("writes") + 1}
            Collection.objects.filter(pk=collection.pk).update(view_data=to_data(view), **counts)


def _renamed_view(
    stored: CollectionView, sources: CollectionSources, crawler_id: int, names: Mapping[str, str]
) -> CollectionView:
    """Keep each field in its column. Proposed columns stay proposals, unless these would now part a column's fields."""
    view = sources.view
    columns = _with_names(view.columns, crawler_id, names)
    if stored.columns:
        return replace(view, columns=columns)
    fields = [_renamed_fields(source.fields, crawler_id, names) for source in sources.by_id.values()]
    proposed = propose_columns(fields)
    new_names = {}
    for column in columns:
        successors = [each for each in proposed if column.fields.items() <= each.fields.items()]
        if not successors:
            return replace(view, columns=columns)
        new_names[column.name] = min(successors, key=lambda each: each.meaning != column.meaning).name
    filters = tuple(replace(each, field=new_names.get(each.field, each.field)) for each in view.filters)
    sort = view.sort if view.sort == BY_DATE else new_names.get(view.sort, view.sort)
    return replace(view, columns=(), filters=filters, sort=sort)


def _with_names(
    columns: tuple[CollectionColumn, ...], crawler_id: int, names: Mapping[str, str]
) -> tuple[CollectionColumn, ...]:
    key = str(crawler_id)
    renamed = []
    for column in columns:
        if column.fields.get(key) in names:
            column = replace(column, fields=column.fields | {key: names[column.fields[key]]})
        renamed.append(column)
    return tuple(renamed)


def _renamed_fields(source: SourceFields, crawler_id: int, names: Mapping[str, str]) -> SourceFields:
    if source.id != crawler_id:
        return source
    return replace(source, types={names.get(name, name): type for name, type in source.types.items()})
