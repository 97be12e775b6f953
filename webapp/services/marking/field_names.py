"""Renaming a field in all crawlers."""

from collections.abc import Collection

from crawlers import FieldmarkError
from crawlers.patterns.marks import check_field_name
from crawlers.training import extractor_of
from webapp.batching import REQUEST_SECONDS, Budget, short_transaction
from webapp.models import Crawler, Draft
from webapp.services.collections.renaming import follow_renaming
from webapp.services.crawlers import edits
from webapp.services.marking import drafts
from webapp.services.marking.fields import list_field_names
from webapp.services.runs import editing, renaming, resending
from webapp.services.versions import NewVersion


def rename_everywhere(old: str, new: str, among: Collection[int] | None = None) -> tuple[int, list[str]]:
    """Rename a field, and give the number of crawlers in which that was done and a sentence for each other one."""
    check_field_name(new)
    if old == new:
        return 0, []
    uses = {field.name: field.crawler_ids for field in list_field_names()}
    crawler_ids = [pk for pk in uses.get(old, []) if among is None or pk in among]
    refusals = []
    for crawler_id in crawler_ids:
        try:
            _rename(crawler_id, old, new)
        except FieldmarkError as error:
            refusals.append(str(error))
    return len(crawler_ids) - len(refusals), refusals


def _rename(crawler_id: int, old: str, new: str) -> None:
    editing.finish_all(crawler_id)
    crawler = Crawler.objects.filter(pk=crawler_id).first()
    if crawler is None:
        raise FieldmarkError("One has just been removed.")
    read = dict(crawler.version.fields)
    training_set = drafts.current_training_set(crawler)
    if new in read or new in dict(crawler.fixed):
        raise FieldmarkError(f"“{crawler.name}” has a field named “{new}” already.")
    named_by_people = (*training_set.marked_fields, *training_set.built_links, *crawler.version.extractor.rule_types)
    if old in read and old not in named_by_people:
        raise FieldmarkError(f"“{crawler.name}” takes its fields as the source names them. Mark them to name them.")

    def rename_fixed() -> None:
        fixed = dict(Crawler.objects.select_for_update(no_key=True).get(pk=crawler_id).fixed)
        if old in fixed:
            follow_renaming(crawler_id, {old: new})
            Crawler.objects.filter(pk=crawler_id).update(fixed=list(renaming.renamed(fixed, {old: new}).items()))
            resending.request([crawler_id])

    def rename_fixed_and_draft() -> None:
        rename_fixed()
        for draft in Draft.objects.filter(crawler=crawler).exclude(history=[]).only("pk"):
            drafts.edit(draft.pk, lambda unsaved: unsaved.renamed(old, new))

    if old in read:
        training_set = training_set.renamed(old, new)
        origin = f"The field “{old}” was renamed “{new}”."
        version = NewVersion(training_set, extractor_of(training_set, crawler.zone_name), origin, crawler.version.since)
        edits.rename(edits.Proposal(crawler, version, alongside=rename_fixed_and_draft))
    else:
        with short_transaction():
            rename_fixed()
    resending.carry_on(Budget(REQUEST_SECONDS), crawler_id)
