"""A crawler as a definition file."""

import json
from dataclasses import asdict, replace

from crawlers import FieldmarkError
from crawlers.definition import MAX_BYTES
from crawlers.source_keys import SourceKeys
from crawlers.training.describing import describe
from webapp.models import Crawler
from webapp.services.runs import storing
from webapp.services.sites import sites


def key_warning(crawler: Crawler) -> str:
    """Blank if the address has no key."""
    if not SourceKeys(crawler.url).names:
        return ""
    return (
        "The definition holds the key in the source’s address, which the crawler needs. Share it as you would the key."
    )


def definition_json(crawler: Crawler) -> bytes:
    """With the time zone that is in force and all that runs have settled, so that it reads the same elsewhere."""
    extractor = storing.current_extractor(crawler)
    settings: dict[str, object] = {
        "name": crawler.name,
        "kind": crawler.kind,
        "url": crawler.source,
        "every": crawler.every,
        "at": crawler.at,
        "on": crawler.on,
        "timezone": crawler.zone_name,
        "tags": sorted(crawler.tags.values_list("name", flat=True)),
        "fixed": dict(crawler.fixed),
        **asdict(crawler.keeping),
    }
    settings |= asdict(sites.scope_of(crawler)) if crawler.is_site else {}
    answers = (extractor.detail.settled if extractor.detail else {}) | extractor.settled
    taught = describe(replace(crawler.version.training_set, answers=answers), extractor.all_types)
    keys = {key: value for key, value in settings.items() if value} | taught
    data = f"{json.dumps(keys, ensure_ascii=False, indent=2)}\n".encode()
    if len(data) > MAX_BYTES:
        raise FieldmarkError(
            f"With its marked pages the definition is over {MAX_BYTES // 1_000_000} MB, too large to import. "
            "Remove the marks from some of them."
        )
    return data
