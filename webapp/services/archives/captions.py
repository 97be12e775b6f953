"""Lets images be found by the alt texts of pages, in whichever order and file the two come."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from crawlers.archive.addresses import archive_key
from crawlers.archive.texts import Reading
from crawlers.archive.texts.plain import read_image
from webapp.batching import batches
from webapp.models import Capture
from webapp.models.archives import Caption
from webapp.models.search import Entry, EntryText
from webapp.services.captures import holdings
from webapp.services.search import index

MOST_FOR_AN_IMAGE = 10
BATCH = 200


class Found(NamedTuple):
    archive: int | None
    url_key: str
    text: str


def found_on(page: Capture, reading: Reading) -> set[Found]:
    return {Found(page.archive_id, archive_key(url), text) for url, text in reading.captions.items()}


def keep(found: Collection[Found]) -> None:
    for part in batches(sorted(found), BATCH):
        known, new = defaultdict(set), []
        stored = Caption.objects.filter(url_key__in={each.url_key for each in part})
        for archive, url_key, text in stored.values_list(*Found._fields):
            known[archive, url_key].add(text)
        for archive, url_key, text in part:
            if text not in (texts := known[archive, url_key]) and len(texts) < MOST_FOR_AN_IMAGE:
                texts.add(text)
                new.append(Caption(archive_id=archive, url_key=url_key, text=text))
        Caption.objects.bulk_create(new)


def expect(url_keys: Collection[str]) -> None:
    """These are new images or redirects, which still lack their captions."""
    Caption.objects.filter(url_key__in=url_keys).update(is_applied=False)


def apply_some() -> bool:
    """Brings some images' entries up to date. False if none was waiting."""
    waiting = Caption.objects.filter(is_applied=False)
    if not waiting.exists():
        return False
    with transaction.atomic():
        url_keys = set(waiting.values_list("url_key", flat=True)[:BATCH])
        concerned = Caption.objects.filter(url_key__in=url_keys)
        concerned.filter(archive=None).delete()
        texts: dict[str, list[str]] = defaultdict(list)
        for url_key, text in concerned.order_by("pk").values_list("url_key", "text"):
            texts[url_key].append(text)
        entries = Capture.objects.filter(url_key__in=url_keys).values("entry")
        images = EntryText.objects.filter(entry__in=entries, entry__type="image").select_related("entry")
        index.write_imported(
            {each.entry.key or "": _captioned(each, each.entry, texts[archive_key(each.url)]) for each in images}
        )
        concerned.update(is_applied=True)
        keep(_redirected(concerned))
    return True


def _redirected(captions: QuerySet[Caption]) -> set[Found]:
    """An image that a page names by a redirect has the alt text too."""
    redirects = Capture.objects.filter(holdings.IS_REDIRECT, url_key__in=captions.values("url_key"))
    targets = defaultdict(set)
    for url_key, location in redirects.values_list("url_key", "location").distinct():
        targets[url_key].add(archive_key(location))
    found = map(Found._make, captions.filter(url_key__in=targets).values_list(*Found._fields))
    return {each._replace(url_key=target) for each in found for target in targets[each.url_key]}


def _captioned(image: EntryText, entry: Entry, texts: list[str]) -> index.Prepared:
    text = "\n".join([*dict.fromkeys(texts), read_image(image.url).text])
    return index.prepare(image.url, entry.type, image.title, text, entry.day, None, entry.crawled_at)
