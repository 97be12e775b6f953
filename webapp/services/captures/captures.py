"""The one door to fetched bytes."""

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
from crawlers.archive.addresses import archive_key
from crawlers.digests import digest
from crawlers.gathering.gatherer import FetchedDocument
from crawlers.sources import Fetched
from webapp.batching import BATCH, in_key_order
from webapp.models import Capture, Content, Crawler
from webapp.models.captures import ContentPiece

PIECE_BYTES = 2_000_000
SAMPLE_BYTES = 200_000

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
    """Such as a film, which is compressed already."""
    sample = memoryview(data)[len(data) // 2 :][:SAMPLE_BYTES]
    return len(zlib.compress(sample, zlib.Z_BEST_SPEED)) > 0.9 * len(sample)


def _pieces(data: bytes, level: int) -> Iterator[bytes]:
    """One zlib stream, in at least one piece."""
    packer = zlib.compressobj(level)
    for start in range(0, len(data) or 1, PIECE_BYTES):
        end = start + PIECE_BYTES
        yield packer.compress(data[start:end]) + (packer.flush() if end >= len(data) else b"")


def keep(fetched: Fetched, crawler: Crawler | None, is_source: bool = True) -> Capture:
    return keep_all([fetched], crawler, is_source)[0]


def keep_source(sheet: FetchedDocument, crawler: Crawler, is_temporary: bool = False) -> Capture:
    """Keep a list's own document, in place of one that was kept only until now. Call it in a transaction."""
    _store([content := packed(sheet.fetched.data)])
    capture = _capture(sheet.fetched, content, crawler, is_source=True)
    if sheet.document.page:
        capture.wording, capture.is_temporary = _wording(sheet), is_temporary
    replaced = _last_source(crawler) if sheet.document.page else None
    capture.save()
    if replaced and replaced.is_temporary:
        unneeded = Capture.objects.filter(pk=replaced.pk, rows=None, drafts=None, claims=None)
        unneeded.delete()
        sweep([replaced.content_id])
    return capture


def shows_other_words(sheet: FetchedDocument, crawler: Crawler) -> bool:
    """Whether a page has other words than the crawler's last capture of its source."""
    last = _last_source(crawler)
    return last is None or last.wording != _wording(sheet)


def _last_source(crawler: Crawler) -> Capture | None:
    return crawler.captures.filter(is_source=True).order_by("pk").last()


def _wording(sheet: FetchedDocument) -> str:
    """Words with a digit are left out, since clocks, counters and tokens change at every fetch."""
    assert sheet.document.page
    return digest(" ".join(word for word in sheet.document.page.text.split() if not _DIGIT.search(word)))


def keep_all(pages: Sequence[Fetched], crawler: Crawler | None, is_source: bool) -> list[Capture]:
    """Call it in a transaction, so that unused content is not swept away in between."""
    contents = [packed(page.data) for page in pages]
    _store(contents)
    kept = [_capture(page, content, crawler, is_source) for page, content in zip(pages, contents, strict=True)]
    return Capture.objects.bulk_create(kept)


def keep_asset(fetched: Fetched, crawler: Crawler, leads_to: str = "") -> Capture:
    """An image, style sheet or font, or with `leads_to` a redirect to one. Call it in a transaction."""
    _store([content := packed(fetched.data)])
    capture = _capture(fetched, content, crawler, is_source=False)
    capture.is_asset, capture.location = True, leads_to
    capture.status = HTTPStatus.FOUND.value if leads_to else HTTPStatus.OK.value
    capture.save()
    return capture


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
    """Whether it differs from the crawler's last capture of its source, or of that further page."""
    kept = crawler.captures.filter(is_source=is_source)
    if not is_source:
        kept = kept.filter(url_key=archive_key(page.url))
    return kept.order_by("pk").values_list("url", "content").last() != (page.url, digest_of(page.data))


def keep_imported(captures: Sequence[Capture], contents: Sequence[Packed]) -> None:
    """Call it in a transaction. The contents come from `packed`, which is too slow to be called in one."""
    _store(contents)
    Capture.objects.bulk_create(captures)


def _store(contents: Sequence[Packed]) -> None:
    small = [_start_of(each) for each in contents if each.size <= PIECE_BYTES]
    Content.objects.bulk_create(small, ignore_conflicts=True)
    for each in contents:
        # What is stored may have been packed in another way, so it is not added to.
        if each.size > PIECE_BYTES and not Content.objects.filter(pk=each.digest).exists():
            Content.objects.bulk_create([_start_of(each)], ignore_conflicts=True)
            for number, piece in enumerate(each.pieces, 1):
                ContentPiece.objects.create(content_id=each.digest, start=number * PIECE_BYTES, compressed=piece)


def _start_of(content: Packed) -> Content:
    return Content(content.digest, next(content.pieces), content.size)


def unpacked(content: Content) -> bytes:
    unpacker, data = zlib.decompressobj(), io.BytesIO()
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
    data, validators = data_of(capture), (capture.etag, capture.last_modified)
    return Fetched(capture.url, data, capture.content_type or None, *validators, False, capture.fetched_at)


def document_of(capture: Capture) -> FetchedDocument:
    return FetchedDocument.of(fetched_of(capture))


def latest_source(crawler: Crawler) -> FetchedDocument:
    return document_of(crawler.captures.filter(is_source=True).latest("pk"))


def sweep(among: Collection[str]) -> None:
    """Removes the content of these digests that no capture refers to any more. Each batch commits alone."""
    unused = Content.objects.filter(~Exists(Capture.objects.filter(content=OuterRef("pk")))).only("digest")
    for batch in in_key_order(unused.filter(pk__in=among), BATCH):
        # Transactions take turns, so this second look sees what has been kept again since the first.
        with transaction.atomic():
            unused.filter(pk__in=[content.pk for content in batch]).delete()
