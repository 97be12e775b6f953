"""The style sheets, images and fonts of a page that is shown, and the pictures of records.

Asking for one never waits for its site, or a slow site would take up the server's threads and the browser's
connections. It is fetched in the background, and the browser asks again when it is no longer awaited.
"""

import time
from datetime import timedelta
from functools import partial
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.signing import Signer
from django.db import connection
from django.db.models import Count, QuerySet, Sum
from django.urls import reverse
from django.utils.timezone import now

from crawlers.attribute_values.elements import element_numbers
from crawlers.fetching import Limits
from crawlers.formats import Page
from crawlers.sources import FetchError, Source
from crawlers.viewing.addresses import AssetKind
from crawlers.viewing.assets import servable
from crawlers.viewing.view import describe, mode_of
from webapp.background import BackgroundTasks
from webapp.database import release_connection
from webapp.models import Asset, Crawler, Draft
from webapp.services.sources.sources import fetch_asset

# The allowance of one page.
MAX_COUNT = 300
MAX_BYTES = 40_000_000
MAX_SECONDS = 180

LIMITS = Limits(max_bytes=4_000_000, max_redirects=5, total_time=15, connect_time=5, longest_wait=10, longest_pause=2)
DELAY = 0.05
THREADS = 4
KEPT_FOR = timedelta(hours=24)
FAILURE_KEPT_FOR = timedelta(minutes=10)

# Style sheets have threads of their own, so that they wait for no image. A task's key is its page and its token.
_style_downloads = BackgroundTasks[tuple[str, str]](THREADS)
_other_downloads = BackgroundTasks[tuple[str, str]](THREADS)


def page_view(page: Page, url: str, owner: Draft | Crawler | None = None) -> dict[str, Any]:
    """Give what `showPage` in static/frame/frame.js takes. Pages with one `url` share an allowance and a cache.

    Those of an owner whose source has secrets are fetched in its session, and shared with no other.
    """
    owner_id = _id_if_secret(owner)
    key = _digest(url + owner_id)
    return {
        "frame": f"{reverse('frame')}?mode={mode_of(page.source)}",
        "assets": reverse("awaited-assets", args=[key]),
        **describe(page, partial(_locate, key, owner_id), numbers=element_numbers(page)),
    }


def picture_address(address: str, crawler: Crawler | None) -> str:
    """Give the address at which a record's picture is served. It belongs to no page, and is fetched only once."""
    owner_id = _id_if_secret(crawler)
    return _locate(_digest(address + owner_id), owner_id, address, "media")


def _id_if_secret(owner: Draft | Crawler | None) -> str:
    if owner and owner.source.has_secrets:
        return str(owner.pk)
    return ""


def _source_of(owner_id: str) -> Source | None:
    """A crawler's id is a number, and a draft's is not."""
    owner: Draft | Crawler | None = None
    if owner_id.isdigit():
        owner = Crawler.objects.filter(pk=owner_id).only("url", "access").first()
    elif owner_id:
        owner = Draft.objects.filter(pk=owner_id).only("url", "access", "crawler").first()
    return owner.source if owner else None


def ask_for(page: str, token: str) -> Asset | None:
    """Give an asset: None while it is awaited, and an empty one if it cannot be had. Raises BadSignature."""
    address, kind, *owner_id = _signer(page).unsign_object(token)
    found = _cached(page).filter(key=_digest(token)).first()
    if found:
        return found
    if _is_spent(page):
        return Asset()
    downloads = _style_downloads if kind == "style" else _other_downloads
    downloads.start((page, token), _fetch_and_store, page, token, address, kind, *owner_id)
    return None


def awaited(page: str) -> list[str]:
    """Give the last part of the address of each asset that is still to come."""
    unfinished = _style_downloads.unfinished() + _other_downloads.unfinished()
    return [token for its_page, token in unfinished if its_page == page]


def _locate(page: str, owner_id: str, address: str, kind: AssetKind) -> str:
    return reverse("asset", args=[page, _signer(page).sign_object([address, kind, owner_id], compress=True)])


def _fetch_and_store(page: str, token: str, address: str, kind: AssetKind, owner_id: str = "") -> None:
    try:
        # Both may have changed while it stood in the queue.
        if not (_cached(page).filter(key=_digest(token)).exists() or _is_spent(page)):
            asset = _download(Asset(page=page, key=_digest(token)), address, kind, owner_id)
            Asset.objects.filter(expires_at__lte=now()).delete()
            Asset.objects.bulk_create([asset], ignore_conflicts=True)
    finally:
        connection.close()


def _download(asset: Asset, address: str, kind: AssetKind, owner_id: str) -> Asset:
    source = _source_of(owner_id)
    release_connection()
    started = time.monotonic()
    try:
        fetched = fetch_asset(address, source, min(DELAY, settings.HOST_DELAY), LIMITS)
    except FetchError as error:
        asset.size = LIMITS.max_bytes if error.kind == "too_large" else 0
    else:
        asset.content_type, asset.data = servable(fetched, kind, partial(_locate, asset.page, owner_id)) or ("", b"")
        asset.size = max(len(fetched.data), len(asset.data))
    asset.seconds = time.monotonic() - started
    asset.expires_at = now() + (KEPT_FOR if asset.content_type else FAILURE_KEPT_FOR)
    return asset


def _is_spent(page: str) -> bool:
    used = _cached(page).aggregate(count=Count("pk"), bytes=Sum("size", default=0), time=Sum("seconds", default=0))
    return bool(used["count"] >= MAX_COUNT or used["bytes"] >= MAX_BYTES or used["time"] >= MAX_SECONDS)


def _cached(page: str) -> QuerySet[Asset]:
    return Asset.objects.filter(page=page, expires_at__gt=now())


def _signer(page: str) -> Signer:
    return Signer(salt=f"assets of {page}")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
