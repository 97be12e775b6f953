"""Previews, makes and undoes what a person does to many records at once.

A preview is the edit itself, in a transaction that is rolled back. So the two cannot differ.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max, Q
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.training import marks_to_data
from webapp.models import Crawler, Version
from webapp.models.edits import Edit
from webapp.services.crawlers import last_source, outlook, snapshots
from webapp.services.crawlers.outlook import Outlook
from webapp.services.crawlers.snapshots import StoredState
from webapp.services.runs import renaming, rereading, store
from webapp.services.versions import NewVersion
from webapp.wording import counted

# Later the source has moved on, and restoring a version is the way back.
TIME_TO_UNDO = timedelta(hours=1)
# What an edit can change in the crawler itself.
STATE = ("alarm", "notice", "is_suspended", "short_runs", "history", "order", "settled", "list_pages", "link_tokens")


class Outdated(FieldmarkError):
    def __init__(self) -> None:
        super().__init__("That crawler's marks have changed since the page was shown, so nothing was done. Look again.")


class NeedsLook(FieldmarkError):
    """The edit was not made, since it would do something that the person has not seen."""

    def __init__(self, outlook: Outlook) -> None:
        super().__init__(f"That would change {counted(outlook.touched, 'record')}, so nothing was done yet.")
        self.outlook = outlook


@dataclass(frozen=True, slots=True)
class Proposal:
    # As it was when the proposal was worked out.
    crawler: Crawler
    # None keeps the marks, and takes the source on trust.
    version: NewVersion | None
    # The row in Review that it is an answer to.
    answered: int | None = None


@dataclass(frozen=True, slots=True)
class Made:
    edit: Edit
    outlook: Outlook


def preview(proposal: Proposal) -> Outlook:
    with _rolled_back():
        return _carry_out(proposal)[0]


def preview_first_save(create: Callable[[], Crawler]) -> Outlook:
    with _rolled_back():
        crawler = Crawler.objects.get(pk=create().pk)
        found = outlook.between(StoredState({}, {}), snapshots.take(crawler, Q()), {}, None)
        return _with_state(found, crawler)


@transaction.atomic
def make(proposal: Proposal, seen: str = "") -> Made:
    """`seen` is the fingerprint of the preview that the person has agreed to.

    An answer in Review comes without a preview, and needs one only if it turns out to change many records.
    """
    found, edit = _carry_out(proposal)
    if seen and seen != found.fingerprint:
        raise NeedsLook(found)
    if not seen and proposal.answered and found.is_sweeping:
        raise NeedsLook(found)
    Edit.objects.filter(crawler=edit.crawler).delete()
    edit.save()
    return Made(edit, found)


@transaction.atomic
def undo(crawler_id: int, **which: int) -> None:
    """Put the marks, rows and records back as they were before the crawler's last edit, if it is the one meant."""
    crawler = Crawler.objects.select_for_update().get(pk=crawler_id)
    edit = Edit.objects.filter(crawler=crawler, to_version=crawler.version.number, **which).first()
    if edit is None or edit.made_at + TIME_TO_UNDO < now():
        raise FieldmarkError("That can no longer be undone here. Restore an earlier version under “Versions” instead.")
    if edit.from_version != edit.to_version:
        earlier = crawler.versions.get(number=edit.from_version)
        what = "answer" if crawler.version.kind == Version.REVIEWED else "change to the marks"
        origin = f"The last {what} was taken back."
        rereading.teach(crawler_id, NewVersion(earlier.training_set, earlier.extractor, origin, earlier.since))
    added = [] if crawler.is_site else crawler.rows.filter(listed=True, pk__gt=edit.before["last_row"])
    snapshots.put_back(crawler, edit.before["rows"], [row.pk for row in added])
    columns = edit.before["state"] | {"revision": F("revision") + 1}
    if not crawler.is_site and crawler.last_run_at and crawler.last_run_at > edit.made_at:
        # What that run brought has been put back too, and is to be read again.
        columns |= rereading.run_anew(crawler)
    Crawler.objects.filter(pk=crawler_id).update(**columns)
    edit.delete()


@contextmanager
def _rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _carry_out(proposal: Proposal) -> tuple[Outlook, Edit]:
    """Call it in a transaction. The edit that it gives has not been saved."""
    crawler, version = Crawler.objects.select_for_update().get(pk=proposal.crawler.pk), proposal.version
    if crawler.version.number != proposal.crawler.version.number:
        raise Outdated
    chosen = _rows_at_stake(proposal)
    before = snapshots.take(crawler, chosen)
    listed = [] if crawler.is_site else list(crawler.rows.filter(listed=True).values_list("pk", flat=True))
    last_row = crawler.rows.aggregate(last=Max("pk", default=0))["last"]

    if version is None:
        last_source.take_in(crawler.pk, overrules_alarm=True)
        store.take_on_trust(crawler)
    else:
        rereading.teach(crawler.pk, version, proposal.answered)
        if not crawler.is_site:
            last_source.take_in(crawler.pk, _overrules_alarm(crawler, version))

    edited = Crawler.objects.get(pk=crawler.pk)
    after = snapshots.take(edited, chosen)
    renamed = renaming.new_names(crawler.version.training_set, version.training_set) if version else {}
    marks = marks_to_data(version.training_set) if version else None
    found = outlook.between(before, after, renamed, [crawler.version.number, marks])
    found = _with_state(replace(found, total=crawler.record_count), edited)
    # The listed rows too, since the run that follows an edit may change them because of it.
    kept = [before.rows[pk] for pk in sorted({*before.differing(after), *listed}) if pk in before.rows]
    state = {name: getattr(crawler, name) for name in STATE}
    edit = Edit(crawler=edited, from_version=crawler.version.number, to_version=edited.version.number)
    edit.before = {"state": state, "rows": kept, "last_row": last_row}
    return found, edit


def _rows_at_stake(proposal: Proposal) -> Q:
    """A site's older stories are many, and are not read again."""
    if proposal.crawler.is_site and proposal.version and proposal.version.since:
        waiting = proposal.crawler.rows.exclude(cause="").values_list("pk", flat=True)
        return Q(fetched_at__gte=proposal.version.since) | Q(pk__in=list(waiting))
    return Q()


def _overrules_alarm(crawler: Crawler, version: NewVersion) -> bool:
    """Whether the person has marked the source as it is now, so that the old records are not to judge the marks."""
    if version.kind == Version.RESTORED:
        return version.since == crawler.version.since and not crawler.is_suspended
    return version.since != crawler.version.since or not crawler.is_suspended


def _with_state(found: Outlook, edited: Crawler) -> Outlook:
    alarm = "" if edited.is_site else edited.alarm
    return replace(found, fields=list(dict(edited.version.fields)), unknowns=_unknowns(edited), alarm=alarm)


def _unknowns(crawler: Crawler) -> list[str]:
    if crawler.is_site:
        return []
    if crawler.is_suspended:
        return ["The source cannot be read as usual with these marks, so runs publish nothing until that is mended."]
    extractor, unknowns = crawler.version.extractor, []
    if extractor.next_link:
        unknowns.append(
            "The list's later pages are fetched at the next run. Only then is it known which records they add, "
            "and which records are no longer found and so count as gone."
        )
    if extractor.detail:
        unfetched = crawler.rows.filter(listed=True, record__withdrawn=False, detail__isnull=True).exclude(link_key="")
        if count := unfetched.count():
            unknowns.append(
                f"The own pages of {counted(count, 'record')} are fetched at the next run, "
                "so the fields marked on them are not counted here."
            )
    return unknowns


def propose_restoring(crawler: Crawler, older: Version) -> Proposal:
    origin = f"Version {older.number} was restored."
    extractor = older.extractor.resumed(crawler.zone_name, {})
    return Proposal(crawler, NewVersion(older.training_set, extractor, origin, older.since, Version.RESTORED))
