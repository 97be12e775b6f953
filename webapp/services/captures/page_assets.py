"""Keeps the images, style sheets and fonts of a crawler's pages as captures of their own.

It follows behind the runs, page by page, and gives way to them. A page is done once the crawler's `assets_up_to` has
passed it, so after a kill it is taken up again, without fetching what was stored.
"""

import time
from collections import deque
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.addresses import host_of, normalised
from crawlers.archive.addresses import archive_key
from crawlers.sources import Fetched, FetchError, Limits, without_credentials
from crawlers.viewing.needs import Need, needs_of_asset, needs_of_page
from webapp.background import BackgroundTasks
from webapp.database import release_connection
from webapp.models import Asset, Capture, Crawler, Workspace
from webapp.services.captures import captures, disk, holdings
from webapp.services.sources.sources import shared_fetcher

# For one page: the files that it may use, and the bytes that may be fetched for it.
MAX_COUNT = 200
MAX_BYTES = 40_000_000
LIMITS = Limits(max_bytes=5_000_000, max_redirects=5, total_time=30, longest_wait=60)
# An address is not fetched again within this time, and an older page is not given today's images.
FRESH_FOR = timedelta(days=7)
FAILURE_KEPT_FOR = timedelta(days=1)
# A younger page waits for a host that has asked for a pause. An older one goes without, so that others get their turn.
PATIENCE = timedelta(hours=1)
THREADS = 4
PAGES_A_TURN = 20

_tasks = BackgroundTasks[int](THREADS)


class _Later(Exception):
    """The page cannot be finished now."""


def keep_new_assets() -> None:
    """Starts the work in the background. Where no crawler application is alive to carry it on, this sees it through."""
    if Workspace.get().crawler_process_is_alive:
        _start(_behind())
    else:
        catch_up()


def catch_up(crawlers: Collection[Crawler] | None = None) -> None:
    """Of all, or of some crawlers. It leaves the work to a crawler application, so that nothing is fetched twice."""
    before, chosen = None, None if crawlers is None else {crawler.pk for crawler in crawlers}
    while not Workspace.get().crawler_process_is_alive:
        behind = {pk: up_to for pk, up_to in _behind().items() if chosen is None or pk in chosen}
        if not behind or behind == before:
            return
        _start(before := behind)
        while _tasks.unfinished() and not Workspace.get().crawler_process_is_alive:
            time.sleep(0.05)


def _start(crawler_ids: Collection[int]) -> None:
    if crawler_ids and not disk.is_full():
        for crawler_id in crawler_ids:
            _tasks.start(crawler_id, _capture_assets, crawler_id)


def _behind() -> dict[int, int]:
    waiting = Capture.objects.filter(crawler=OuterRef("pk"), is_asset=False, pk__gt=OuterRef("assets_up_to"))
    return dict(Crawler.objects.filter(Exists(waiting), keep_assets=True).values_list("pk", "assets_up_to"))


def _capture_assets(crawler_id: int) -> None:
    try:
        if crawler := Crawler.objects.filter(pk=crawler_id).first():
            _Keeper(crawler).work()
    except _Later:
        pass
    finally:
        connection.close()


class _Keeper:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._itself = crawler, Crawler.objects.filter(pk=crawler.pk, keep_assets=True)
        # The captures of each address that was met in this turn, and what it loads in its turn.
        self._met: dict[Need, tuple[list[int], list[Need]]] = {}
        self._spent = 0

    def work(self) -> None:
        pages = self._crawler.captures.filter(is_asset=False).order_by("pk")
        latest, newest = pages.filter(is_source=True).last(), pages.last()
        wanted = pages.filter(Q(fetched_at__gte=now() - FRESH_FOR) | Q(pk=latest.pk if latest else 0))
        batch = list(wanted.filter(pk__gt=self._crawler.assets_up_to)[:PAGES_A_TURN])
        for page in batch:
            self._finish(page, self._gather(page))
        if newest and len(batch) < PAGES_A_TURN:
            self._pass(newest)

    def _gather(self, page: Capture) -> list[int]:
        self._give_way(page.url)
        waiting, self._spent = deque(_needs_of(page)), 0
        used: dict[Need, list[int]] = {}
        while waiting and len(used) < MAX_COUNT:
            if (need := waiting.popleft()) not in used:
                used[need], further = self._met.get(need) or self._meet(need, page)
                # An imported sheet matters more than an image, and a sheet's own images less than the page's.
                waiting.extendleft(one for one in reversed(further) if one[1] == "style")
                waiting.extend(one for one in further if one[1] != "style")
        return [pk for kept in used.values() for pk in kept]

    def _meet(self, need: Need, page: Capture) -> tuple[list[int], list[Need]]:
        address, kind = need
        kept = self._recent(address) or (self._bring(need, page) if self._spent < MAX_BYTES else [])
        further = needs_of_asset(captures.fetched_of(kept[-1]), kind) if kept and kind == "style" else None
        found = [capture.pk for capture in kept], further or []
        if kept:
            self._met[need] = found
        return found

    def _recent(self, address: str) -> list[Capture]:
        """Its capture, after that of its redirect if it has one."""
        recent = self._crawler.captures.filter(is_asset=True, fetched_at__gte=now() - FRESH_FOR).order_by("fetched_at")
        found = recent.filter(url_key=archive_key(address)).last()
        if found and found.location:
            target = recent.filter(url_key=archive_key(holdings.target_of(found)), location="").last()
            return [found, target] if target else []
        return [found] if found else []

    def _bring(self, need: Need, page: Capture) -> list[Capture]:
        address, kind = need
        # Failures go in the cache of shown pages, where they expire by themselves.
        owner, key = f"crawler {self._crawler.pk}", archive_key(address)
        if Asset.objects.filter(page=owner, key=key, expires_at__gt=now()).exists():
            return []
        self._give_way(address)
        release_connection()
        try:
            fetched = shared_fetcher(settings.HOST_DELAY, LIMITS).fetch(address)
        except FetchError as error:
            if error.retry_after is not None and now() - page.fetched_at < PATIENCE:
                raise _Later from None
            self._spent += LIMITS.max_bytes * (error.kind == "too_large")
        else:
            self._spent += len(fetched.data)
            if needs_of_asset(fetched, kind) is not None:
                return self._store(address, fetched)
        remembered = {"size": 0, "seconds": 0, "expires_at": now() + FAILURE_KEPT_FOR}
        Asset.objects.update_or_create(page=owner, key=key, defaults=remembered)
        return []

    def _give_way(self, address: str) -> None:
        """To a run of this crawler, or of another at the same host, with which it would compete for turns."""
        running = Crawler.objects.filter(leased_until__gt=now())
        rivals = running.filter(Q(pk=self._crawler.pk) | Q(url__contains=_host_part(address)))
        if rivals.exists() or not self._itself.exists() or disk.is_full():
            raise _Later

    @transaction.atomic
    def _store(self, address: str, fetched: Fetched) -> list[Capture]:
        self._lock()
        kept = [captures.keep_asset(fetched, self._crawler)]
        if archive_key(address) != kept[0].url_key:
            asked = replace(
                fetched, url=without_credentials(address), data=b"", content_type=None, etag="", last_modified=""
            )
            kept.insert(0, captures.keep_asset(asked, self._crawler, leads_to=fetched.url))
        disk.outdate_use(self._crawler)
        return kept

    @transaction.atomic
    def _finish(self, page: Capture, used: list[int]) -> None:
        self._lock()
        # Any of them may have expired meanwhile.
        left = set(Capture.objects.filter(pk__in=[page.pk, *used]).values_list("pk", flat=True))
        if page.pk in left:
            page.assets.add(*(left - {page.pk}))
        self._pass(page)

    def _pass(self, page: Capture) -> None:
        self._itself.filter(assets_up_to__lt=page.pk).update(assets_up_to=page.pk)

    def _lock(self) -> None:
        if not self._itself.select_for_update().only("pk").first():
            raise _Later


def _needs_of(page: Capture) -> list[Need]:
    try:
        parsed = captures.document_of(page).document.page
    except FieldmarkError:
        return []
    return needs_of_page(parsed) if parsed else []


def _host_part(address: str) -> str:
    """What the address of any crawler at that host contains."""
    return f"{host_of(normal)}/" if (normal := normalised(address)) else address
