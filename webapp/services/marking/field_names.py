"""The names of fields over all crawlers."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction

from crawlers import FieldmarkError
from crawlers.patterns.marks import check_field_name
from crawlers.training import extractor_of
from webapp.models import Crawler, Draft, Version
from webapp.models.crawlers import without_removed
from webapp.services.marking import drafts
from webapp.services.runs import changes, rereading
from webapp.services.versions import NewVersion, is_replaced


@dataclass(frozen=True, slots=True)
class FieldName:
    name: str
    # The type that it has most often.
    type: str
    crawler_ids: list[int]


def list_field_names() -> list[FieldName]:
    """The commonest first."""
    uses = defaultdict[str, dict[int, str]](dict)
    in_use = without_removed(Version.objects.filter(~is_replaced()))
    for crawler_id, fields, fixed in in_use.values_list("crawler", "fields", "crawler__fixed"):
        for name, type in [*((name, "text") for name, _ in fixed), *fields]:
            uses[name][crawler_id] = type
    found = (FieldName(name, Counter(types.values()).most_common(1)[0][0], list(types)) for name, types in uses.items())
    return sorted(found, key=lambda field: (-len(field.crawler_ids), field.name))


def rename_everywhere(old: str, new: str, among: Collection[int] | None = None) -> tuple[int, list[str]]:
    """Gives the number of crawlers in which it was renamed, and a sentence for each in which it was not."""
    check_field_name(new)
    crawler_ids = next((field.crawler_ids for field in list_field_names() if field.name == old and old != new), [])
    crawler_ids = [pk for pk in crawler_ids if among is None or pk in among]
    refusals = []
    for crawler_id in crawler_ids:
        try:
            _rename(crawler_id, old, new)
        except FieldmarkError as error:
            refusals.append(str(error))
    return len(crawler_ids) - len(refusals), refusals


@transaction.atomic
def _rename(crawler_id: int, old: str, new: str) -> None:
    crawler = Crawler.objects.select_for_update().get(pk=crawler_id)
    read, training_set = dict(crawler.version.fields), drafts.current_training_set(crawler)
    if new in read or new in dict(crawler.fixed):
        raise FieldmarkError(f"“{crawler.name}” has a field named “{new}” already.")
    if old in read and old not in training_set.marked_fields:
        raise FieldmarkError(f"“{crawler.name}” takes its fields as the source names them. Mark them to name them.")
    crawler.fixed = [[new if name == old else name, text] for name, text in crawler.fixed]
    crawler.save(update_fields=["fixed"])
    if old in read:
        training_set, origin = training_set.renamed(old, new), f"The field “{old}” was renamed “{new}”."
        version = NewVersion(training_set, extractor_of(training_set, crawler.zone_name), origin, crawler.version.since)
        rereading.teach(crawler_id, version)
        for draft in Draft.objects.filter(crawler=crawler).only("pk"):
            drafts.edit(draft.pk, lambda unsaved: unsaved.renamed(old, new))
    else:
        changes.mark_all_changed(crawler)
