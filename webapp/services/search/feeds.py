"""A search as an RSS feed."""

from django.utils.timezone import now

from crawlers.exports import FORMATS, Export, ExportedRecord
from crawlers.search.snippets import plain
from crawlers.source_keys import SourceKeys
from webapp.models import Crawler
from webapp.services.exports.source_keys import keys_of
from webapp.services.search import hits, records
from webapp.services.search.criteria import Criteria

MOST_ITEMS = 200


def feed_of(criteria: Criteria, name: str, address: str) -> bytes:
    records.catch_up(records.MOMENT)
    found = hits.latest(criteria, MOST_ITEMS)
    crawler_ids = {hit.crawler_id for hit in found if hit.crawler_id}
    crawlers = Crawler.objects.filter(pk__in=crawler_ids).only("url", "moved_to")
    keys = {crawler.pk: keys_of(crawler) for crawler in crawlers.prefetch_related("former_addresses")}
    # The index follows behind the records, so an entry may be older than what is known of its source's keys.
    items = [keys.get(hit.crawler_id or 0, SourceKeys()).strip_record(_item(hit)) for hit in found]
    return b"".join(FORMATS["rss"].write(Export(name, address, now(), items)))


def _item(hit: hits.Hit) -> ExportedRecord:
    fields = {"title": plain(hit.title), "date": str(hit.day or ""), "text": plain(hit.snippet)}
    text, types, seen = (
        {name: text for name, text in fields.items() if text},
        dict.fromkeys(fields, "text"),
        hit.crawled_at,
    )
    return ExportedRecord(hit.id, hit.url, None, "listed", seen, seen, seen, text, text, types, crawler=hit.crawler)
