"""A collection as a definition file: looking up what the file names, and naming what the collection has."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from django.db import transaction

from crawlers import FieldmarkError
from crawlers.collections.columns import SourceFields, column_name, fields_in_columns, propose_columns
from crawlers.collections.definition import CollectionDefinition, describe_collection, did_you_mean
from crawlers.collections.meanings import meaning_of
from crawlers.collections.view import BY_DATE, FIRST_SEEN, CollectionColumn, CollectionView
from crawlers.values.comparing import FieldFilter, ValueOrder
from webapp.models import Crawler, Tag
from webapp.models.alerts import CollectionWatch
from webapp.models.collections import Collection
from webapp.models.topics import Topic
from webapp.services.collections import collections
from webapp.services.collections.sources import Coverage, coverage_of, find_sources, sources_of
from webapp.services.topics import filing

_EXAMPLES = {"date": "2027-01-16", "datetime": "2027-01-16T20:30", "time": "20:30", "number": "12.5", "price": "12.5"}


def add_collection(definition: CollectionDefinition) -> Collection:
    """Create a definition's collection, or refuse it if it names anything that is not there."""
    crawler_ids = dict(Crawler.objects.values_list("name", "pk"))
    _look_up("tag", definition.tags, dict(Tag.objects.values_list("name", "pk")))
    coverage = Coverage(
        _look_up("crawler", definition.crawlers, crawler_ids),
        definition.tags,
        _look_up("topic", definition.topics, dict(Topic.objects.values_list("name", "pk"))),
        _look_up("crawler", definition.prefer, crawler_ids),
    )
    if coverage.topics:
        # There may be no crawler process to have done it.
        filing.catch_up()
    sources = [source.fields for source in find_sources(coverage, CollectionView()).by_id.values()]
    proposed = propose_columns(sources)
    columns = [_with_crawler_ids(column, crawler_ids, sources) for column in definition.view.columns]
    view = replace(definition.view, columns=tuple(_completed(column, proposed) for column in columns))
    # A topic without records has no fields yet.
    if sources:
        _check_fields(find_sources(coverage, view).view)
    with transaction.atomic():
        collection = collections.save(definition.name, coverage, view)
        if definition.alerts_at is not None:
            # The records with which a collection is first built are no news.
            CollectionWatch.objects.create(collection=collection, daily_at=definition.alerts_at, told_change=0)
    return collection


def definition_json(collection: Collection) -> bytes:
    coverage = coverage_of(collection)
    sources = sources_of(collection)
    names = {crawler_id: source.crawler.name for crawler_id, source in sources.by_id.items()}
    fields = [source.fields for source in sources.by_id.values()]
    definition = CollectionDefinition(
        name=collection.name,
        tags=coverage.tags,
        crawlers=tuple(names[crawler_id] for crawler_id in coverage.crawlers if crawler_id in names),
        topics=tuple(collection.topics.order_by("pk").values_list("name", flat=True)),
        prefer=tuple(names[crawler_id] for crawler_id in coverage.preferred if crawler_id in names),
        view=replace(sources.view, columns=_with_crawler_names(collection.view.columns, fields, names)),
        alerts_at=CollectionWatch.objects.filter(pk=collection.pk).values_list("daily_at", flat=True).first(),
    )
    return f"{json.dumps(describe_collection(definition), ensure_ascii=False, indent=2)}\n".encode()


def _look_up(noun: str, names: Iterable[str], ids: Mapping[str, int]) -> tuple[int, ...]:
    for name in names:
        if name not in ids:
            advice = did_you_mean(name, ids) or " Add its sources before the collection, or together with it."
            raise FieldmarkError(f"There is no {noun} named “{name}”.{advice}")
    return tuple(ids[name] for name in names)


def _with_crawler_ids(
    column: CollectionColumn, crawler_ids: Mapping[str, int], sources: Sequence[SourceFields]
) -> CollectionColumn:
    types = {source.id: source.types for source in sources}
    fields = {}
    for crawler, field in column.fields.items():
        [crawler_id] = _look_up("crawler", [crawler], crawler_ids)
        if field and crawler_id in types and field not in types[crawler_id]:
            advice = did_you_mean(field, types[crawler_id])
            raise FieldmarkError(f"The crawler “{crawler}” has no field “{field}” for “{column.name}”.{advice}")
        fields[str(crawler_id)] = field
    return replace(column, fields=fields)


def _completed(column: CollectionColumn, proposed: Sequence[CollectionColumn]) -> CollectionColumn:
    """Give a column without a type that of the proposal which holds its fields, or else which goes by its name."""
    if column.type:
        return column
    name = column_name(column.meaning or column.name, proposed)
    fitting = [each for each in proposed if column.fields.items() & each.fields.items()]
    fitting.sort(key=lambda each: each.name != name)
    fitting += [each for each in proposed if each.name == name]
    if fitting:
        model = fitting[0]
        is_list = column.is_list or model.is_list
        return replace(column, type=model.type, meaning=column.meaning or model.meaning, is_list=is_list)
    if proposed:
        raise _no_such_field("for a column", column.name, proposed)
    return replace(column, type="text", meaning=column.meaning or meaning_of(column.name, "text"))


def _check_fields(view: CollectionView) -> None:
    """Check the order and the filters of a view that has its columns."""
    types = {column.name: column.type for column in view.columns}
    if view.sort not in ("", BY_DATE, FIRST_SEEN, *types):
        raise _no_such_field("to sort by", view.sort, view.columns)
    for wanted in view.filters:
        if wanted.field not in types:
            raise _no_such_field("to filter by", wanted.field, view.columns)
        for bound in filter(None, (wanted.lowest, wanted.highest)):
            _check_bound(wanted.field, types[wanted.field], bound)


def _check_bound(field: str, type: str, bound: str) -> None:
    if type not in _EXAMPLES:
        raise FieldmarkError(f"The field “{field}” is no date, time or amount, so it has no “from” and “to”.")
    reaches = ValueOrder(type, UTC).test_for(FieldFilter(field, lowest=bound))
    if not reaches(bound, bound):
        raise FieldmarkError(f"The filter on “{field}” cannot compare with “{bound}”. Write it as {_EXAMPLES[type]}.")


def _no_such_field(purpose: str, name: str, columns: Sequence[CollectionColumn]) -> FieldmarkError:
    names = [column.name for column in columns]
    advice = did_you_mean(name, names) or f" They have: {', '.join(names)}."
    return FieldmarkError(f"The collection’s sources have no field “{name}” {purpose}.{advice}")


def _with_crawler_names(
    columns: Sequence[CollectionColumn], sources: Sequence[SourceFields], names: Mapping[int, str]
) -> tuple[CollectionColumn, ...]:
    """Name only the crawlers that would line up otherwise by themselves, so that the file suits other workspaces."""
    named = [replace(column, fields={}) for column in columns]
    for source in sources:
        placed = fields_in_columns(source, columns)
        by_itself = fields_in_columns(source, named)
        if placed == by_itself:
            continue
        for column, stored in zip(named, columns, strict=True):
            if column.name in placed or str(source.id) in stored.fields:
                column.fields[names[source.id]] = placed.get(column.name, [""])[0]
    return tuple(named)
