"""The one door to fetched bytes."""

import hashlib
import zlib
from collections.abc import Sequence

from crawlers.archive.addresses import archive_key
from crawlers.fetching import Fetched
from crawlers.gathering import Sheet
from webapp.models import Capture, Content, Crawler


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def packed(data: bytes) -> Content:
    return Content(digest_of(data), zlib.compress(data), len(data))


def keep(fetched: Fetched, crawler: Crawler | None, is_source: bool = True) -> Capture:
    return keep_all([fetched], crawler, is_source)[0]


def keep_all(pages: Sequence[Fetched], crawler: Crawler | None, is_source: bool) -> list[Capture]:
    """Call it in a transaction, so that unused content is not swept away in between."""
    contents = [packed(page.data) for page in pages]
    Content.objects.bulk_create(contents, ignore_conflicts=True)
    return Capture.objects.bulk_create(
        Capture(
            crawler_id=crawler.pk if crawler else None,
            content_id=content.digest,
            is_source=is_source,
            url=page.url,
            url_key=archive_key(page.url),
            content_type=page.content_type or "",
            etag=page.etag,
            last_modified=page.last_modified,
            fetched_at=page.fetched_at,
        )
        for page, content in zip(pages, contents, strict=True)
    )


def keep_imported(captures: Sequence[Capture], contents: Sequence[Content]) -> None:
    """Call it in a transaction. The contents come from `packed`, which is too slow to be called in one."""
    Content.objects.bulk_create(contents, ignore_conflicts=True)
    Capture.objects.bulk_create(captures)


def unpacked(content: Content) -> bytes:
    return zlib.decompress(content.compressed)


def data_of(capture: Capture) -> bytes:
    return unpacked(capture.content)


def sheet_of(capture: Capture) -> Sheet:
    data, validators = data_of(capture), (capture.etag, capture.last_modified)
    return Sheet.of(Fetched(capture.url, data, capture.content_type or None, *validators, False, capture.fetched_at))


def latest_source(crawler: Crawler) -> Sheet:
    return sheet_of(crawler.captures.filter(is_source=True).latest("pk"))


def sweep() -> None:
    """Removes the content that no capture refers to any more."""
    Content.objects.filter(captures=None).only("digest").delete()
