"""Lets images be found by the alt texts of pages, in whichever order and file the two come."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import QuerySet

from crawlers.addresses import archive_key
from crawlers.archive.texts import DocumentText
from crawlers.archive.texts.markup import read_image
from webapp.batching import batches
from webapp.database import AdvisoryLock, exclusive_transaction
from webapp.models import Capture
from webapp.models.archives import Caption
from webapp.models.search import EntryText
from webapp.services.captures import holdings
from webapp.services.search import index

MOST_FOR_AN_IMAGE = 10
IMAGES_A_BATCH = 200


class AltText(NamedTuple):
    archive: int | None
    url_key: str
    text: str


def found_on(page: Capture, reading: DocumentText) -> set[AltText]:
    return {AltText(page.archive_id, archive_key(url), text) for url, text in reading.captions.items()}


def keep(found: Collection[AltText]) -> None:
    """Store alt texts, up to a limit for each image in each file."""
    for part in batches(sorted(found), IMAGES_A_BATCH):
        known = defaultdict(set)
        new = []
        stored = Caption.objects.filter(url_key__in={each.url_key for each in part})
        for archive, url_key, text in stored.values_list(*AltText._fields):
            known[archive, url_key].add(text)
        for archive, url_key, text in part:
            texts = known[archive, url_key]
            if text not in texts and len(texts) < MOST_FOR_AN_IMAGE:
                texts.add(text)
                new.append(Caption(archive_id=archive, url_key=url_key, text=text))
        Caption.objects.bulk_create(new)


def expect(url_keys: Collection[str]) -> None:
    """Have the captions of these new images or redirects applied again."""
    Caption.objects.filter(url_key__in=url_keys).update(is_applied=False)


def apply_some() -> bool:
    """Bring some images' entries up to date. Return False if none was waiting."""
    url_keys = set(Caption.objects.filter(is_applied=False).values_list("url_key", flat=True)[:IMAGES_A_BATCH])
    if not url_keys:
        return False
    concerned = Caption.objects.filter(url_key__in=url_keys)
    entries = Capture.objects.filter(url_key__in=url_keys).values("entry")
    stored_images = EntryText.objects.filter(entry__in=entries, entry__type="image")
    texts = _texts_by_image(concerned)
    images = list(stored_images.select_related("entry"))
    prepared = {image.entry.key or "": _captioned(image, texts.get(archive_key(image.url), [])) for image in images}
    with exclusive_transaction(AdvisoryLock.IMPORTING):
        present = dict(stored_images.values_list("entry", "entry__crawled_at"))
        is_current = present == {image.entry_id: image.entry.crawled_at for image in images}
        # Otherwise they still wait, and are prepared again.
        if is_current and _texts_by_image(concerned) == texts:
            concerned.filter(archive=None).delete()
            index.write_imported(prepared)
            concerned.update(is_applied=True)
            keep(_redirected(concerned))
    return True


def _texts_by_image(captions: QuerySet[Caption]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for url_key, text in captions.exclude(archive=None).order_by("pk").values_list("url_key", "text"):
        texts.setdefault(url_key, []).append(text)
    return texts


def _redirected(captions: QuerySet[Caption]) -> set[AltText]:
    """Give the alt text of a redirect to the image that it leads to."""
    redirects = Capture.objects.filter(holdings.IS_REDIRECT, url_key__in=captions.values("url_key"))
    targets = defaultdict(set)
    for url_key, location in redirects.values_list("url_key", "location").distinct():
        targets[url_key].add(archive_key(location))
    found: set[AltText] = set()
    for archive, url_key, text in captions.filter(url_key__in=targets).values_list(*AltText._fields):
        found.update(AltText(archive, target, text) for target in targets[url_key])
    return found


def _captioned(image: EntryText, texts: list[str]) -> index.PreparedEntry:
    entry = image.entry
    text = "\n".join([*dict.fromkeys(texts), read_image(image.url).text])
    return index.prepare(image.url, entry.type, image.title, text, entry.day, None, entry.crawled_at)
