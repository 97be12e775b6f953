"""What a run makes of its document: it is stored, or learned anew and stored, or it raises the alarm."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import F, Min
from django.utils.timezone import now

from crawlers import Extractor
from crawlers.gathering import FetchedDocument, Gatherer
from crawlers.health.diagnosis import KEPT_RUNS, Vitals, mostly_unread
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import quote
from crawlers.repair import Repair
from crawlers.training import extractor_of
from webapp.models import Crawler, Version, statements
from webapp.models.records import DETAIL, UNTRUSTED
from webapp.services import versions
from webapp.services.runs import details, health, matching, paging, repairs, storing
from webapp.services.runs.health import Examination
from webapp.services.runs.paging import Followed
from webapp.services.versions import NewVersion

SHORT_RUNS_TO_ALARM = 3
NOT_SURE = "A repair was tried, but it did not read the source as usual."


@dataclass(frozen=True, slots=True)
class Outcome:
    """Worked out before any transaction."""

    planned: storing.Plan
    # Of a healthy run that saw the whole list.
    vitals: Vitals | None = None
    alarm: str = ""
    is_suspended: bool = False
    repair: NewVersion | None = None
    # Why the list could not be followed to its end.
    broke_off: str = ""
    # That is no passing fault, so it raises the alarm at once.
    has_lost_pages: bool = False
    # What a person should know although the crawler works.
    notice: str = ""

    @property
    def has_effect(self) -> bool:
        """Whether it changes a record or the crawler's marks."""
        changes = self.planned.changes
        is_any_record_changed = any(change.kind != "kept" for change in changes.records)
        return bool(is_any_record_changed or changes.left or changes.returned or self.repair)


def of_stored(crawler: Crawler, extractor: Extractor, first: FetchedDocument) -> Outcome:
    """Of a document that is at hand, with nothing fetched."""
    document = extractor.in_rows(first.document)
    matched = matching.match(crawler, extractor, document, [first] * len(document.rows), not extractor.next_link)
    examined = health.examine(crawler, extractor, matched, first.document)
    if examined.alarm:
        return _suspended(crawler, examined, first, "")
    return _healthy(crawler, extractor, examined, None)


def work_out(crawler: Crawler, first: FetchedDocument | None, gatherer: Gatherer) -> Outcome | None:
    """None if there is nothing to do. An unchanged source may still have records whose own pages are due."""
    if first is None and (crawler.is_suspended or not _awaits_details(crawler)):
        return None
    extractor, repair = storing.current_extractor(crawler), None
    examined, followed = _examine(crawler, extractor, first, gatherer)
    if first and examined.alarm:
        repair, objection = _mend_list(crawler, extractor, first) if examined.is_repairable else (None, "")
        if repair is None:
            return _suspended(crawler, examined, first, objection)
        again, followed = _examine(crawler, repair.extractor, first, gatherer)
        if again.alarm:
            return _suspended(crawler, examined, first, objection)
        extractor, examined = repair.extractor, again
    outcome = replace(_healthy(crawler, extractor, examined, gatherer), repair=repair)
    if repair := _mend_details(crawler, extractor, outcome, gatherer):
        examined, followed = _examine(crawler, repair.extractor, first, gatherer)
        outcome = replace(_healthy(crawler, repair.extractor, examined, gatherer, renews_details=True), repair=repair)
    return _with_paging(crawler, outcome, followed) if first else replace(outcome, vitals=None)


def _awaits_details(crawler: Crawler) -> bool:
    return crawler.details_due_at is not None and crawler.details_due_at <= now()


def _examine(
    crawler: Crawler, extractor: Extractor, first: FetchedDocument | None, gatherer: Gatherer
) -> tuple[Examination, Followed]:
    if first is None:
        followed = Followed(matching.match(crawler, extractor, matching.listed_document(crawler), []))
    else:
        followed = paging.follow(crawler, extractor, first, gatherer)
    return health.examine(crawler, extractor, followed.matching, first.document if first else None), followed


def _with_paging(crawler: Crawler, outcome: Outcome, followed: Followed) -> Outcome:
    """Add what came of following the list over its pages."""
    columns = outcome.planned.columns
    if not followed.broke_off and followed.pages != crawler.list_pages:
        columns["list_pages"] = followed.pages
    if followed.beyond_cap and "order" in columns:
        columns["order"] = [row.key for row in (*outcome.planned.rows, *followed.beyond_cap)]
    return replace(
        outcome,
        repair=_mend_link(crawler, followed.new_link, outcome.repair),
        broke_off=followed.broke_off,
        # After a redesign, waiting will not bring the later pages back.
        has_lost_pages=followed.has_lost_link or bool(followed.broke_off and outcome.repair),
        notice=" ".join(filter(None, [followed.notice, outcome.notice])),
    )


def _mend_link(crawler: Crawler, link: NextLink | None, earlier: NewVersion | None) -> NewVersion | None:
    """The version to store, with the link to the next page as it looks now."""
    if link is None or not repairs.is_wanted(crawler):
        return earlier
    looks = quote(link.text) if link.text else "an icon"
    origin = f"The link to the list's next page has changed, and is now {looks}."
    version = crawler.version
    base = earlier or NewVersion(version.training_set, version.extractor, "", version.since, Version.REPAIRED)
    return replace(
        base,
        training_set=replace(base.training_set, next_link=link),
        extractor=replace(base.extractor, next_link=link),
        origin=f"{base.origin} {origin}".strip(),
    )


def _healthy(
    crawler: Crawler,
    extractor: Extractor,
    examined: Examination,
    gatherer: Gatherer | None,
    renews_details: bool = False,
) -> Outcome:
    planned = storing.plan(crawler, extractor, examined.matching, examined.result, gatherer, renews_details)
    is_telling = examined.matching.is_whole or not crawler.history
    notice = details.failure_notice(planned.rows) if extractor.detail else ""
    return Outcome(planned, examined.vitals if is_telling else None, mostly_unread(examined.vitals), notice=notice)


def _suspended(crawler: Crawler, examined: Examination, first: FetchedDocument, objection: str) -> Outcome:
    alarm = " ".join(filter(None, [examined.alarm, objection, "Nothing was published or removed."]))
    planned = storing.plan_in_doubt(crawler, examined.matching, examined.result, first)
    return Outcome(planned, alarm=alarm, is_suspended=True)


def _mend_list(crawler: Crawler, extractor: Extractor, first: FetchedDocument) -> tuple[NewVersion | None, str]:
    """A version to try, and what to tell the person if there is none or it fails."""
    if not (extractor.patterns.fields and repairs.is_wanted(crawler)):
        return None, ""
    repair = repairs.of_list(crawler, extractor, first.document)
    if repair.objection:
        return None, repair.objection
    return _version(crawler, repair, "the source's layout", redesigned_at(crawler, first.fetched.fetched_at)), NOT_SURE


def _mend_details(crawler: Crawler, extractor: Extractor, outcome: Outcome, gatherer: Gatherer) -> NewVersion | None:
    planned, earlier = outcome.planned, outcome.repair
    if not any(row.cause == DETAIL for row, _ in planned.details) or not repairs.is_wanted(crawler):
        return None
    repair = repairs.of_details(
        earlier.training_set if earlier else crawler.version.training_set, extractor, planned.rows, gatherer
    )
    if repair is None or repair.objection:
        return None
    new = _version(crawler, repair, "the records' own pages", crawler.version.since)
    return replace(new, origin=f"{earlier.origin} {new.origin}", since=earlier.since) if earlier else new


def _version(crawler: Crawler, repair: Repair, what: str, since: datetime | None) -> NewVersion:
    extractor = extractor_of(repair.training_set, crawler.zone_name)
    origin = f"Repaired after a change to {what}. {repair.proof}"
    return NewVersion(repair.training_set, extractor, origin, since, Version.REPAIRED)


def redesigned_at(crawler: Crawler, latest: datetime) -> datetime:
    """The rows that were kept during the alarm have the new layout too."""
    kept = crawler.rows.filter(cause=UNTRUSTED, listed=True)
    first: datetime = kept.aggregate(first=Min("fetched_at", default=latest))["first"]
    return first


def write(crawler: Crawler, outcome: Outcome, first: FetchedDocument | None) -> None:
    """Call it in a transaction that has locked the crawler."""
    if outcome.repair:
        versions.add(crawler, outcome.repair)
    storing.write(crawler, outcome.planned, first, now())
    crawler.short_runs = crawler.short_runs + 1 if outcome.broke_off else 0
    if outcome.has_lost_pages:
        crawler.short_runs = max(crawler.short_runs, SHORT_RUNS_TO_ALARM)
    crawler.alarm = outcome.alarm or outcome.broke_off * (crawler.short_runs >= SHORT_RUNS_TO_ALARM)
    crawler.is_suspended = outcome.is_suspended
    crawler.notice = outcome.notice
    crawler.history = [*crawler.history, outcome.vitals][-KEPT_RUNS:] if outcome.vitals else crawler.history
    statements.update([crawler], ("alarm", "notice", "is_suspended", "short_runs", "history"))


def take_on_trust(crawler: Crawler) -> None:
    """A person has said that nothing is wrong, so the source as it is becomes the usual."""
    forgotten = {"history": [], "etag": "", "last_modified": "", "digest": ""}
    Crawler.objects.filter(pk=crawler.pk).update(**forgotten, next_run_at=now(), revision=F("revision") + 1)
