"""Saves a draft: as a new crawler, or as the next version of its own. A preview works out the same."""

import json
from collections.abc import Callable
from dataclasses import replace

from crawlers.digests import digest
from crawlers.training import TrainingSet
from webapp.database import lock_and_delete
from webapp.models import Capture, Crawler, Draft
from webapp.models.crawlers import QueuedSource
from webapp.services.captures import captures
from webapp.services.crawlers import crawlers, edits, importing
from webapp.services.crawlers.outlook import Outlook, count_first_run
from webapp.services.marking import drafts
from webapp.services.versions import NewVersion

REREAD_STORIES = 200


def preview_as_new(draft: Draft) -> Outlook:
    """Tell what a new crawler would publish from its whole document, of which the sample can be only a part."""
    settings = crawlers.Settings("", draft.source, importing.HOURLY, "")
    first = captures.document_of(Capture.objects.get(drafts=draft))
    crawler, _, plan = crawlers.plan_first_run(settings, draft.training_set, first)
    return replace(count_first_run(crawler, plan), fingerprint=fingerprint(draft))


def fingerprint(draft: Draft) -> str:
    """A new crawler's document is fixed, so its first records depend on the marks and their list alone."""
    return digest(json.dumps([draft.marks, draft.sample.get("list")], sort_keys=True))


def proposed_settings(draft: Draft) -> crawlers.Settings:
    """Give the settings of a crawler that is saved without questions: those of its line in a list, or the usual."""
    entry = QueuedSource.objects.filter(draft=draft).first()
    if entry:
        return importing.settings_of(entry, draft.source, draft.title)
    return crawlers.Settings(crawlers.name_for(draft.title, draft.url), draft.source, importing.HOURLY, "")


def save_as_new(draft: Draft, settings: crawlers.Settings, check: Callable[[], object] | None = None) -> Crawler:
    """Make a crawler of the draft, which then goes, together with its place in the queue. `check` may refuse that."""

    def end_draft() -> None:
        # A second click on the button waits here, and then finds the draft gone.
        if not Draft.objects.select_for_update().filter(pk=draft.pk).exists():
            raise drafts.DraftGone
        if check:
            check()
        QueuedSource.objects.filter(draft=draft).delete()
        drafts.discard(draft)

    first = captures.document_of(Capture.objects.get(drafts=draft))
    is_as_suggested = not draft.history and draft.training_set.has_list_marks
    return crawlers.create(settings, draft.training_set, first, end_draft, draft.page_requests, is_as_suggested).crawler


def as_proposal(draft: Draft) -> edits.Proposal:
    """Learn from the draft of a saved crawler. Making the proposal ends the draft."""
    crawler = Crawler.objects.get(draft=draft)
    if drafts.is_behind(draft, crawler):
        raise edits.Outdated

    def end_draft() -> None:
        # Another tab may have changed or saved it while it was being learned.
        if not lock_and_delete(Draft.objects.filter(pk=draft.pk, updated_at=draft.updated_at)):
            raise edits.Outdated

    return edits.Proposal(crawler, _as_version(draft, crawler), alongside=end_draft)


def _as_version(draft: Draft, crawler: Crawler) -> NewVersion:
    if crawler.is_site:
        # Each story's page is parsed anew, which for a whole archive would hold up every other crawler.
        newest = crawler.rows.order_by("-pk").values_list("fetched_at", flat=True)
        since = newest[REREAD_STORIES : REREAD_STORIES + 1].first()
        return NewVersion(draft.training_set, drafts.extractor_of(draft), "A sample story was marked.", since)
    origin = "The marks were edited." if draft.since == crawler.version.since else "A new layout was marked."
    if _has_only_other_rules(draft.training_set, crawler.version.training_set):
        origin = "The rules were edited."
    return NewVersion(draft.training_set, drafts.extractor_of(draft), origin, draft.since)


def _has_only_other_rules(new: TrainingSet, old: TrainingSet) -> bool:
    return new.rules != old.rules and [one.texts for one in new.examples] == [one.texts for one in old.examples]
