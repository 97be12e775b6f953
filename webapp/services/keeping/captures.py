"""The one door to fetched bytes."""

import hashlib
import io
import zlib
from collections.abc import Collection, Sequence
from http import HTTPStatus

from django.db import transaction
from django.db.models import Exists, OuterRef

from crawlers import FieldmarkError
from crawlers.archive.addresses import archive_key
from crawlers.fetching import Fetched
from crawlers.gathering import Sheet
from webapp.batching import in_key_order
from webapp.models import Capture, Content, Crawler, statements
from webapp.models.captures import ContentPiece

BATCH = 500
PIECE_BYTES = 4_000_000


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def packed(data: bytes) -> Content:
    # In pieces, since zlib.compress holds its result twice.
    packer, compressed = zlib.compressobj(), io.BytesIO()
    for start in range(0, len(data), PIECE_BYTES):
        compressed.write(packer.compress(data[start : start + PIECE_BYTES]))
    compressed.write(packer.flush())
    return Content(digest_of(data), compressed.getvalue(), len(data))


def keep(fetched: Fetched, crawler: Crawler | None, is_source: bool = True) -> Capture:
    return keep_all([fetched], crawler, is_source)[0]


def keep_all(pages: Sequence[Fetched], crawler: Crawler | None, is_source: bool) -> list[Capture]:
    """Call it in a transaction, so that unused content is not swept away in between."""
    contents = [packed(page.data) for page in pages]
    _store(contents)
    kept = [_capture(page, content, crawler, is_source) for page, content in zip(pages, contents, strict=True)]
    statements.insert(kept)
    return kept


def keep_asset(fetched: Fetched, crawler: Crawler, leads_to: str = "") -> Capture:
    """An image, style sheet or font, or with `leads_to` a redirect to one. Call it in a transaction."""
    _store([content := packed(fetched.data)])
    capture = _capture(fetched, content, crawler, is_source=False)
    capture.is_asset, capture.location = True, leads_to
    capture.status = HTTPStatus.FOUND.value if leads_to else HTTPStatus.OK.value
    capture.save()
    return capture


def _capture(page: Fetched, content: Content, crawler: Crawler | None, is_source: bool) -> Capture:
    return Capture(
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


def has_changed(page: Fetched, crawler: Crawler, is_source: bool) -> bool:
    """Whether it differs from the crawler's last capture of its source, or of that further page."""
    kept = crawler.captures.filter(is_source=is_source)
    if not is_source:
        kept = kept.filter(url_key=archive_key(page.url))
    return kept.order_by("pk").values_list("url", "content").last() != (page.url, digest_of(page.data))


def keep_imported(captures: Sequence[Capture], contents: Sequence[Content]) -> None:
    """Call it in a transaction. The contents come from `packed`, which is too slow to be called in one."""
    _store(contents)
    Capture.objects.bulk_create(captures)


def _store(contents: Sequence[Content]) -> None:
    statements.insert([Content(each.digest, each.compressed[:PIECE_BYTES], each.size) for each in contents])
    for each in contents:
        # Another version of zlib may have packed what is stored, so its pieces are not added to.
        if len(each.compressed) > PIECE_BYTES and not ContentPiece.objects.filter(content=each.pk).exists():
            for start in range(PIECE_BYTES, len(each.compressed), PIECE_BYTES):
                piece = ContentPiece(
                    content_id=each.pk, start=start, compressed=each.compressed[start : start + PIECE_BYTES]
                )
                ContentPiece.objects.bulk_create([piece], ignore_conflicts=True)


def unpacked(content: Content) -> bytes:
    unpacker, data = zlib.decompressobj(), io.BytesIO()
    data.write(unpacker.decompress(content.compressed))
    if not unpacker.eof:
        for piece in content.pieces.order_by("start").values_list("compressed", flat=True):
            data.write(unpacker.decompress(piece))
    if not unpacker.eof:
        raise FieldmarkError("This capture has just been removed, or the database is damaged.")
    return data.getvalue()


def data_of(capture: Capture) -> bytes:
    return unpacked(capture.content)


def fetched_of(capture: Capture) -> Fetched:
    data, validators = data_of(capture), (capture.etag, capture.last_modified)
    return Fetched(capture.url, data, capture.content_type or None, *validators, False, capture.fetched_at)


def sheet_of(capture: Capture) -> Sheet:
    return Sheet.of(fetched_of(capture))


def latest_source(crawler: Crawler) -> Sheet:
    return sheet_of(crawler.captures.filter(is_source=True).latest("pk"))


def sweep(among: Collection[str] | None = None) -> None:
    """Removes the content that no capture refers to any more: of all, or of a few digests. Each batch commits alone."""
    unused = Content.objects.filter(~Exists(Capture.objects.filter(content=OuterRef("pk")))).only("digest")
    for batch in in_key_order(unused if among is None else unused.filter(pk__in=among), BATCH):
        # Transactions take turns, so this second look sees what has been kept again since the first.
        with transaction.atomic():
            unused.filter(pk__in=[content.pk for content in batch]).delete()
