import json as jsonlib
import signal
from typing import Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from webapp.management.base import PlainCommand
from webapp.models import Crawler, Run
from webapp.services.captures import page_assets
from webapp.services.collections.sources import coverage_of, covered_crawlers
from webapp.services.exports.exports import crawler_or_collection_named
from webapp.services.runs import details, reports
from webapp.wording import counted
from webapp.worker import jobs
from webapp.worker.dispatcher import run_now


class Command(PlainCommand):
    help = "Run crawlers now, whether or not they are due."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", metavar="NAME", nargs="*", help="a crawler, or a collection for all its crawlers")
        parser.add_argument("--all", action="store_true", help="run every crawler that is not paused")
        parser.add_argument("--json", action="store_true", help="print a list of run reports")

    def handle(self, *, names: list[str], all: bool, json: bool, **options: Any) -> None:
        if bool(names) == all:
            raise FieldmarkError("Name the crawlers to run, or give --all.")
        if all:
            chosen = list(Crawler.objects.filter(paused=False).order_by("name"))
        else:
            chosen = list(dict.fromkeys(crawler for name in names for crawler in _crawlers_named(name)))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with jobs.around_command():
            details.request_refresh(chosen)
            done = run_now(chosen, self.stderr.write)
            self._report(done, json)
            page_assets.catch_up(chosen)

    def _report(self, done: list[Run], json: bool) -> None:
        if json:
            self.stdout.write(jsonlib.dumps([reports.report(run) for run in done], indent=2))
        for run in done:
            if run.status == "failed":
                self.fail(f"{run.crawler.name}: {run.message}")
            elif not json:
                self.stdout.write(f"{run.crawler.name}: {run.message}")
            if not json:
                self._list_failed_pages(run)

    def _list_failed_pages(self, run: Run) -> None:
        for group in run.failed_pages:
            if group["reason"] in run.message and group["count"] == 1:
                continue
            self.stdout.write(f"  {counted(group['count'], 'page')}: {group['reason']}")
            for url in group["urls"]:
                self.stdout.write(f"    {url}")
            if group["count"] > len(group["urls"]):
                self.stdout.write(f"    and {group['count'] - len(group['urls']):,} more")


def _crawlers_named(name: str) -> list[Crawler]:
    subject = crawler_or_collection_named(name)
    if isinstance(subject, Crawler):
        return [subject]
    return list(covered_crawlers(coverage_of(subject)).filter(paused=False).order_by("name"))
