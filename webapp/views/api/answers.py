"""Crawlers and runs as the API gives them. Columns are named one by one, so that no secret can slip in."""

from datetime import datetime
from typing import Any

from crawlers.exports.model import timestamp
from crawlers.source_keys import SourceKeys, public_address
from webapp.models import Crawler, Run, Workspace
from webapp.services.exports.source_keys import keys_of
from webapp.services.runs import reports

USUAL_LIMIT = 100
MAX_LIMIT = 1000


def page_of_crawlers(name: str | None, tag: str | None, after: int, limit: int) -> tuple[list[Any], int | None]:
    found = Crawler.objects.filter(pk__gt=after).defer("history", "order").order_by("pk")
    found = found.prefetch_related("tags", "former_addresses")
    found = found.filter(name=name) if name else found
    found = found.filter(tags__name=tag) if tag else found
    page, zone = list(found[: limit + 1]), Workspace.get().timezone
    return [_summary(crawler, zone) for crawler in page[:limit]], page[limit - 1].pk if page[limit:] else None


def crawler_as_data(crawler: Crawler) -> dict[str, Any]:
    fields = [{"name": name, "type": type} for name, type in crawler.version.fields]
    return _summary(crawler, crawler.zone_name) | {"fields": fields, "fixed": dict(crawler.fixed)}


def page_of_runs(crawler: Crawler, after: int, limit: int) -> tuple[list[Any], int | None]:
    found = crawler.runs.filter(pk__lt=after) if after else crawler.runs.all()
    page = list(found.order_by("-pk")[: limit + 1])
    keys = keys_of(crawler)
    return [_run_as_data(run, keys) for run in page[:limit]], page[limit - 1].pk if page[limit:] else None


def _summary(crawler: Crawler, workspace_zone: str) -> dict[str, Any]:
    return {
        "id": crawler.pk,
        "name": crawler.name,
        "kind": crawler.kind,
        "url": public_address(crawler.url),
        "state": crawler.state,
        "problem": keys_of(crawler).strip_text(crawler.error or crawler.alarm) or None,
        "paused": crawler.paused,
        "every": crawler.every,
        "at": crawler.at or None,
        "on": crawler.on or None,
        "timezone": crawler.timezone or workspace_zone,
        "tags": sorted(tag.name for tag in crawler.tags.all()),
        "record_count": crawler.record_count,
        "held_count": crawler.held_count,
        "last_run": _moment(crawler.last_run_at),
        "next_run": _moment(crawler.next_run_at),
    }


def _run_as_data(run: Run, keys: SourceKeys) -> dict[str, Any]:
    report = reports.report(run) | {"message": keys.strip_text(run.message)}
    return {"id": run.pk, "started": timestamp(run.started_at), **report}


def _moment(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None
