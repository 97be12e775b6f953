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


def keep(fetched: Fetched, crawler: Crawler | None, is_source: bool = True) -> Capture:
    return keep_all([fetched], crawler, is_source)[0]


def keep_all(pages: Sequence[Fetched], crawler: Crawler | None, is_source: bool) -> list[Capture]:
    """Call it in a transaction, so that unused content is not swept away in between."""
    contents = [Content(digest_of(page.data), zlib.compress(page.data), len(page.data)) for page in pages]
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


def sheet_of(capture: Capture) -> Sheet:
    data, validators = zlib.decompress(capture.content.compressed), (capture.etag, capture.last_modified)
    return Sheet.of(Fetched(capture.url, data, capture.content_type or None, *validators, False, capture.fetched_at))


def latest_source(crawler: Crawler) -> Sheet:
    return sheet_of(crawler.captures.filter(is_source=True).latest("pk"))


def sweep() -> None:
    """Removes the content that no capture refers to any more."""
    Content.objects.filter(captures=None).only("digest").delete()
