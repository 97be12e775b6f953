"""Stores and loads fetched bytes. A capture is one fetch, and its content is stored once, compressed."""

import hashlib
import io
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from http import HTTPStatus
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef

from crawlers import FieldmarkError
from crawlers.addresses import archive_key
from crawlers.digests import digest
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources import Fetched
from webapp.batching import BATCH, batches
from webapp.database import keep_from_deletion, lock_and_delete
from webapp.models import Capture, Content, Crawler
from webapp.models.captures import ContentPiece

PIECE_BYTES = 2_000_000
# Data is dense if a sample of this size keeps such a share of it when it is compressed.
SAMPLE_BYTES = 200_000
DENSE_SHARE = 0.9

_DIGIT = re.compile(r"\d")


class Packed(NamedTuple):
    """Content that is ready to be stored, once."""

    digest: str
    size: int
    pieces: Iterator[bytes]


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def packed(data: bytes) -> Packed:
    if len(data) > PIECE_BYTES and _is_dense(data):
        # Only wrapping it is quick enough to be done while it is stored, so it is never held twice.
        return Packed(digest_of(data), len(data), _pieces(data, zlib.Z_NO_COMPRESSION))
    return Packed(digest_of(data), len(data), iter(list(_pieces(data, zlib.Z_DEFAULT_COMPRESSION))))


def _is_dense(data: bytes) -> bool:
    """Return whether the data is compressed already, as a film is."""
    sample = memoryview(data)[len(data) // 2 :][:SAMPLE_BYTES]
    return len(zlib.compress(sample, zlib.Z_BEST_SPEED)) > DENSE_SHARE * len(sample)


def _pieces(data: bytes, level: int) -> Iterator[bytes]:
    """Yield one zlib stream, in at least one piece."""
    packer = zlib.compressobj(level)
    for start in range(0, len(data) or 1, PIECE_BYTES):
        end = start + PIECE_BYTES
        piece = packer.compress(data[start:end])
        if end >= len(data):
            piece += packer.flush()
        yield piece


@transaction.atomic(savepoint=False)
def keep(fetched: Fetched, crawler: Crawler | None, is_source: bool = True) -> Capture:
    return keep_all([fetched], crawler, is_source)[0]


def keep_source(source: FetchedDocument, crawler: Crawler, is_temporary: bool = False) -> Capture:
    """Keep a list's own document, in place of one that was kept only until now. Call it in a transaction."""
    capture = _store_one(source.fetched, crawler, is_source=True)
    replaced = None
    if source.document.page:
        capture.wording = _wording(source)
        capture.is_temporary = is_temporary
        replaced = _last_source(crawler)
    capture.save()
    if replaced and replaced.is_temporary:
        lock_and_delete(Capture.objects.filter(pk=replaced.pk, rows=None, drafts=None, claims=None))
        sweep([replaced.content_id])
    return capture


def shows_other_words(source: FetchedDocument, crawler: Crawler) -> bool:
    """Return whether a page has other words than the crawler's last capture of its source."""
    last = _last_source(crawler)
    return last is None or last.wording != _wording(source)


def _last_source(crawler: Crawler) -> Capture | None:
    return crawler.captures.filter(is_source=True).order_by("pk").last()


def _wording(source: FetchedDocument) -> str:
    """Digest a page's words, but not those with a digit: clocks, counters and tokens change at every fetch."""
    assert source.document.page
    return digest(" ".join(word for word in source.document.page.text.split() if not _DIGIT.search(word)))


def keep_all(pages: Sequence[Fetched], crawler: Crawler | None, is_source: bool) -> list[Capture]:
    """Keep these pages. Call it in a transaction, so that unused content is not swept away in between."""
    contents = [packed(page.data) for page in pages]
    _store(contents)
    kept = [_capture(page, content, crawler, is_source) for page, content in zip(pages, contents, strict=True)]
    return Capture.objects.bulk_create(kept)


def keep_asset(fetched: Fetched, crawler: Crawler, leads_to: str = "") -> Capture:
    """Keep an image, style sheet or font, or with `leads_to` a redirect to one. Call it in a transaction."""
    capture = _store_one(fetched, crawler, is_source=False)
    capture.is_asset = True
    capture.location = leads_to
    capture.status = HTTPStatus.FOUND.value if leads_to else HTTPStatus.OK.value
    capture.save()
    return capture


def _store_one(page: Fetched, crawler: Crawler, is_source: bool) -> Capture:
    """Store a page's content, and return its unsaved capture."""
    content = packed(page.data)
    _store([content])
    return _capture(page, content, crawler, is_source)


def _capture(page: Fetched, content: Packed, crawler: Crawler | None, is_source: bool) -> Capture:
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
    """Return whether it differs from the crawler's last capture of its source, or of that further page."""
    kept = crawler.captures.filter(is_source=is_source)
    if not is_source:
        kept = kept.filter(url_key=archive_key(page.url))
    return kept.order_by("pk").values_list("url", "content").last() != (page.url, digest_of(page.data))


def keep_imported(captures: Sequence[Capture], contents: Sequence[Packed]) -> None:
    """Keep an archive's captures. Call it in a transaction, but `packed`, which is slow, before that."""
    _store(contents)
    Capture.objects.bulk_create(captures)


def _store(contents: Sequence[Packed]) -> None:
    """Store the contents that are new, and keep `sweep` from removing the others."""
    by_digest = {content.digest: content for content in contents}
    stored = keep_from_deletion(Content, by_digest)
    # In one order, so that two transactions do not wait for each other.
    new = [by_digest[key] for key in sorted(by_digest.keys() - stored)]
    small = [_start_of(content) for content in new if content.size <= PIECE_BYTES]
    Content.objects.bulk_create(small, ignore_conflicts=True)
    for content in new:
        if content.size > PIECE_BYTES:
            _store_in_pieces(content)


def _store_in_pieces(content: Packed) -> None:
    start = _start_of(content)
    _, is_new = Content.objects.get_or_create(
        pk=start.pk, defaults={"compressed": start.compressed, "size": start.size}
    )
    # What another process has just stored may have been packed in another way, so it is not added to.
    if is_new:
        for number, piece in enumerate(content.pieces, 1):
            ContentPiece.objects.create(content_id=content.digest, start=number * PIECE_BYTES, compressed=piece)


def _start_of(content: Packed) -> Content:
    return Content(content.digest, next(content.pieces), content.size)


def unpacked(content: Content) -> bytes:
    unpacker = zlib.decompressobj()
    data = io.BytesIO()
    data.write(unpacker.decompress(content.compressed))
    start = 0
    while not unpacker.eof:
        piece = content.pieces.filter(start__gt=start).order_by("start").values_list("start", "compressed").first()
        if piece is None:
            raise FieldmarkError("This capture has just been removed, or the database is damaged.")
        start, compressed = piece
        data.write(unpacker.decompress(compressed))
    return data.getvalue()


def data_of(capture: Capture) -> bytes:
    return unpacked(capture.content)


def fetched_of(capture: Capture) -> Fetched:
    return Fetched(
        capture.url,
        data_of(capture),
        capture.content_type or None,
        capture.etag,
        capture.last_modified,
        unchanged=False,
        fetched_at=capture.fetched_at,
    )


def document_of(capture: Capture) -> FetchedDocument:
    return FetchedDocument.of(fetched_of(capture))


def latest_source(crawler: Crawler) -> FetchedDocument:
    return document_of(crawler.captures.filter(is_source=True).latest("pk"))


def sweep(among: Collection[str]) -> None:
    """Remove the content of these digests that no capture refers to any more. Each batch commits alone."""
    unused = Content.objects.filter(~Exists(Capture.objects.filter(content=OuterRef("pk")))).only("digest")
    for digests in batches(list(among), BATCH):
        with transaction.atomic():
            # Content that is locked is being kept again.
            free = unused.filter(pk__in=digests).select_for_update(skip_locked=True)
            locked = list(free.values_list("pk", flat=True))
            # This second look sees the captures that were committed just before the lock was taken.
            unused.filter(pk__in=locked).delete()
