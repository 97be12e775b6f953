"""A search as an RSS feed."""

from django.utils.timezone import now

from crawlers.exports import FORMATS, Export, ExportedRecord
from crawlers.search.snippets import plain
from webapp.services.search import hits, records
from webapp.services.search.criteria import Criteria

MOST_ITEMS = 200


def feed_of(criteria: Criteria, name: str, address: str) -> bytes:
    records.catch_up(records.MOMENT)
    items = map(_item, hits.latest(criteria, MOST_ITEMS))
    return b"".join(FORMATS["rss"].write(Export(name, address, now(), items)))


def _item(hit: hits.Hit) -> ExportedRecord:
    fields = {"title": plain(hit.title), "date": str(hit.day or ""), "text": plain(hit.snippet)}
    text, types, seen = (
        {name: text for name, text in fields.items() if text},
        dict.fromkeys(fields, "text"),
        hit.crawled_at,
    )
    return ExportedRecord(hit.id, hit.url, None, "listed", seen, seen, seen, text, text, types, crawler=hit.crawler)
