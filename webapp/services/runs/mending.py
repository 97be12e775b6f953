"""What a run makes of its document: it is stored, or learned anew and stored, or it raises the alarm."""

from dataclasses import replace
from datetime import datetime

from django.utils.timezone import now

from crawlers import Extractor
from crawlers.gathering import FetchedDocument, Gatherer
from crawlers.pages.next_link import NextLink
from crawlers.patterns.marks import quote
from crawlers.repair import Repair
from crawlers.training import extractor_of
from webapp.models import Crawler, Version
from webapp.models.records import DETAIL
from webapp.services.runs import health, matching, paging, repairs
from webapp.services.runs.health import Examination
from webapp.services.runs.paging import Followed
from webapp.services.runs.plans import plan_publication, plan_suspension
from webapp.services.runs.store import Plan, current_extractor, redesigned_at
from webapp.services.versions import NewVersion

NOT_SURE = "A repair was tried, but it did not read the source as usual."


def plan_run(crawler: Crawler, first: FetchedDocument | None, gatherer: Gatherer) -> Plan | None:
    """None if there is nothing to do. An unchanged source may still have records whose own pages are due."""
    if first is None and (crawler.is_suspended or not _awaits_details(crawler)):
        return None
    extractor, repair = current_extractor(crawler), None
    examined, followed = _examine(crawler, extractor, first, gatherer)
    if first and examined.alarm:
        repair, objection = _mend_list(crawler, extractor, first) if examined.is_repairable else (None, "")
        if repair is None:
            return plan_suspension(crawler, examined, first, objection)
        again, followed = _examine(crawler, repair.extractor, first, gatherer)
        if again.alarm:
            return plan_suspension(crawler, examined, first, objection)
        extractor, examined = repair.extractor, again
    outcome = replace(plan_publication(crawler, extractor, examined, first, gatherer), repair=repair)
    if repair := _mend_details(crawler, extractor, outcome, gatherer):
        examined, followed = _examine(crawler, repair.extractor, first, gatherer)
        outcome = replace(
            plan_publication(crawler, repair.extractor, examined, first, gatherer, renews_details=True), repair=repair
        )
    return (
        _with_paging(crawler, outcome, followed)
        if first
        else replace(outcome, health=replace(outcome.health, vitals=None))
    )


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


def _with_paging(crawler: Crawler, outcome: Plan, followed: Followed) -> Plan:
    """Add what came of following the list over its pages."""
    columns = outcome.columns
    if not followed.broke_off and followed.pages != crawler.list_pages:
        columns["list_pages"] = followed.pages
    if followed.beyond_cap and "order" in columns:
        columns["order"] = [row.key for row in (*outcome.rows, *followed.beyond_cap)]
    health = replace(
        outcome.health,
        broke_off=followed.broke_off,
        has_lost_pages=followed.has_lost_link or bool(followed.broke_off and outcome.repair),
        notice=" ".join(filter(None, [followed.notice, outcome.health.notice])),
    )
    return replace(outcome, health=health, repair=_mend_link(crawler, followed.new_link, outcome.repair))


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


def _mend_list(crawler: Crawler, extractor: Extractor, first: FetchedDocument) -> tuple[NewVersion | None, str]:
    """A version to try, and what to tell the person if there is none or it fails."""
    if not (extractor.patterns.fields and repairs.is_wanted(crawler)):
        return None, ""
    repair = repairs.of_list(crawler, extractor, first.document)
    if repair.objection:
        return None, repair.objection
    return _version(crawler, repair, "the source's layout", redesigned_at(crawler, first.fetched.fetched_at)), NOT_SURE


def _mend_details(crawler: Crawler, extractor: Extractor, outcome: Plan, gatherer: Gatherer) -> NewVersion | None:
    planned, earlier = outcome, outcome.repair
    if not any(row.cause == DETAIL for row, _ in planned.own_pages) or not repairs.is_wanted(crawler):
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
