"""Keeps the images, style sheets and fonts of a crawler's pages as captures of their own.

It follows behind the runs, page by page, and gives way to them. A page is done once the crawler's `assets_up_to` has
passed it, so after a kill it is taken up again, without fetching what was stored.
"""

import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.addresses import archive_key, host_of, normalised
from crawlers.fetching import Limits
from crawlers.sources import Fetched, FetchError, without_credentials
from crawlers.viewing.assets import Need, needs_of_asset, needs_of_page
from webapp.background import BackgroundTasks
from webapp.database import release_connection
from webapp.models import Asset, Capture, Crawler, Workspace
from webapp.services.captures import captures, disk, holdings
from webapp.services.sources.sources import fetch_asset

# For one page: the files that it may use, and the bytes that may be fetched for it.
MAX_COUNT = 200
MAX_BYTES = 40_000_000
LIMITS = Limits(max_bytes=5_000_000, max_redirects=5, total_time=30, longest_wait=60)
# An address is not fetched again within this time, and an older page is not given today's images.
FRESH_FOR = timedelta(days=7)
FAILURE_KEPT_FOR = timedelta(days=1)
# A younger page waits for a host that has asked for a pause. An older one goes without, so as not to hold up the rest.
PATIENCE = timedelta(hours=1)
THREADS = 4
PAGES_A_TASK = 20

_tasks = BackgroundTasks[int](THREADS)


class _Postponed(Exception):
    """The page cannot be finished now."""


def keep_new_assets() -> None:
    """Start the work in the background, or see it through if no crawler application is alive to carry it on."""
    if Workspace.get().crawler_process_is_alive:
        _start(_behind())
    else:
        catch_up()


def catch_up(crawlers: Collection[Crawler] | None = None) -> None:
    """Do the work for all or some crawlers, unless a crawler application is alive to do it."""
    before = None
    while not Workspace.get().crawler_process_is_alive:
        behind = _behind()
        if crawlers is not None:
            behind = {crawler.pk: behind[crawler.pk] for crawler in crawlers if crawler.pk in behind}
        if not behind or behind == before:
            return
        before = behind
        _start(behind)
        while _tasks.unfinished() and not Workspace.get().crawler_process_is_alive:
            time.sleep(0.05)


def _start(crawler_ids: Collection[int]) -> None:
    if crawler_ids and not disk.is_full():
        for crawler_id in crawler_ids:
            _tasks.start(crawler_id, _capture_assets, crawler_id)


def _behind() -> dict[int, int]:
    """Return how far each crawler has got that has pages left to do."""
    waiting = Capture.objects.filter(crawler=OuterRef("pk"), is_asset=False, pk__gt=OuterRef("assets_up_to"))
    return dict(Crawler.objects.filter(Exists(waiting), keep_assets=True).values_list("pk", "assets_up_to"))


def _capture_assets(crawler_id: int) -> None:
    crawler = Crawler.objects.filter(pk=crawler_id).first()
    if crawler:
        with suppress(_Postponed):
            _AssetCapturer(crawler).capture_next_pages()


class _AssetCapturer:
    """Captures the assets of some pages of one crawler."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._stored_crawler = Crawler.objects.filter(pk=crawler.pk, keep_assets=True)
        # For each asset so far: the ids of its captures, and the further assets that it loads.
        self._seen: dict[Need, tuple[list[int], list[Need]]] = {}
        self._bytes_fetched = 0

    def capture_next_pages(self) -> None:
        pages = self._crawler.captures.filter(is_asset=False).order_by("pk")
        newest = pages.last()
        is_wanted = Q(fetched_at__gte=now() - FRESH_FOR)
        latest_source = pages.filter(is_source=True).last()
        if latest_source:
            is_wanted |= Q(pk=latest_source.pk)
        batch = list(pages.filter(is_wanted, pk__gt=self._crawler.assets_up_to)[:PAGES_A_TASK])
        for page in batch:
            self._finish(page, self._capture_all(page))
        if newest and len(batch) < PAGES_A_TASK:
            self._advance_to(newest)

    def _capture_all(self, page: Capture) -> list[int]:
        """Return the ids of the captures that a page uses, and fetch those that are missing."""
        self._give_way(page.url)
        self._bytes_fetched = 0
        waiting = deque(_needs_of(page))
        used: dict[Need, list[int]] = {}
        while waiting and len(used) < MAX_COUNT:
            need = waiting.popleft()
            if need in used:
                continue
            used[need], further = self._seen.get(need) or self._capture_one(need, page)
            # An imported style sheet matters more than an image, and its own images less than the page's.
            waiting.extendleft((address, kind) for address, kind in reversed(further) if kind == "style")
            waiting.extend((address, kind) for address, kind in further if kind != "style")
        return [pk for kept in used.values() for pk in kept]

    def _capture_one(self, need: Need, page: Capture) -> tuple[list[int], list[Need]]:
        address, kind = need
        kept = self._recent(address)
        if not kept and self._bytes_fetched < MAX_BYTES:
            kept = self._fetch(need, page)
        if not kept:
            return [], []
        further: list[Need] = []
        if kind == "style":
            further = needs_of_asset(captures.fetched_of(kept[-1]), kind) or []
        self._seen[need] = [capture.pk for capture in kept], further
        return self._seen[need]

    def _recent(self, address: str) -> list[Capture]:
        """Return the address's recent capture, after that of its redirect if it has one."""
        recent = self._crawler.captures.filter(is_asset=True, fetched_at__gte=now() - FRESH_FOR).order_by("fetched_at")
        found = recent.filter(url_key=archive_key(address)).last()
        if not found:
            return []
        if not found.location:
            return [found]
        target = recent.filter(url_key=archive_key(holdings.target_of(found)), location="").last()
        if not target:
            return []
        return [found, target]

    def _fetch(self, need: Need, page: Capture) -> list[Capture]:
        address, kind = need
        # Failures go in the cache of shown pages, where they expire by themselves.
        owner = f"crawler {self._crawler.pk}"
        key = archive_key(address)
        if Asset.objects.filter(page=owner, key=key, expires_at__gt=now()).exists():
            return []
        self._give_way(address)
        release_connection()
        try:
            fetched = fetch_asset(address, self._crawler.source, settings.HOST_DELAY, LIMITS)
        except FetchError as error:
            if error.retry_after is not None and now() - page.fetched_at < PATIENCE:
                raise _Postponed from None
            if error.kind == "too_large":
                self._bytes_fetched += LIMITS.max_bytes
        else:
            self._bytes_fetched += len(fetched.data)
            if needs_of_asset(fetched, kind) is not None:
                return self._store(address, fetched)
        remembered = {"size": 0, "seconds": 0, "expires_at": now() + FAILURE_KEPT_FOR}
        Asset.objects.update_or_create(page=owner, key=key, defaults=remembered)
        return []

    def _give_way(self, address: str) -> None:
        """Give way to a run of this crawler, or of another at the same host, which would be slowed down."""
        running = Crawler.objects.filter(leased_until__gt=now())
        rivals = running.filter(Q(pk=self._crawler.pk) | Q(url__contains=_host_part(address)))
        if rivals.exists() or not self._stored_crawler.exists() or disk.is_full():
            raise _Postponed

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
        self._advance_to(page)

    def _advance_to(self, page: Capture) -> None:
        self._stored_crawler.filter(assets_up_to__lt=page.pk).update(assets_up_to=page.pk)

    def _lock(self) -> None:
        if not self._stored_crawler.select_for_update(no_key=True).only("pk").first():
            raise _Postponed


def _needs_of(page: Capture) -> list[Need]:
    try:
        parsed = captures.document_of(page).document.page
    except FieldmarkError:
        return []
    return needs_of_page(parsed) if parsed else []


def _host_part(address: str) -> str:
    """Return what the address of any crawler at that host contains."""
    normal = normalised(address)
    return f"{host_of(normal)}/" if normal else address
