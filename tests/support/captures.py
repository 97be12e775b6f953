"""Captures put straight into the archive, and a page that uses an image, styles and a font."""

from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import F

from crawlers.addresses import archive_key
from tests.support.venue import HTML
from webapp.models import Capture
from webapp.models.archives import ArchiveFile
from webapp.services.captures import captures

START = datetime(2020, 3, 1, 10, tzinfo=UTC)
PNG = b"\x89PNG\r\n\x1a\n"
DECOR = '<link rel="stylesheet" href="/site.css"><img src="/logo.png">'
DECOR_PATHS = ["/site.css", "/more.css", "/logo.png", "/face.woff2"]


@transaction.atomic
def hold(url, data=b"", content_type=HTML, day=0, **columns):
    content = captures.packed(data.encode() if isinstance(data, str) else data)
    capture = Capture(
        archive=ArchiveFile.objects.get_or_create(name="old.warc")[0],
        content_id=content.digest,
        url=url,
        url_key=archive_key(url),
        content_type=content_type,
        fetched_at=START + timedelta(days=day),
        **columns,
    )
    captures.keep_imported([capture], [content])
    return capture


def serve_decor(server):
    server.serve("/site.css", '@import "more.css"; p { color: green }', "text/css")
    server.serve("/more.css", "@import 'site.css'; @font-face { font-family: f; src: url(face.woff2) }", "text/css")
    server.serve("/face.woff2", b"wOF2 letters", "font/woff2")
    server.serve("/logo.png", PNG, "image/png")


def age(days):
    Capture.objects.update(fetched_at=F("fetched_at") - timedelta(days=days))
