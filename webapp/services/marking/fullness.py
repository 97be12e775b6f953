"""How many of a crawler's records have each field."""

from collections import Counter
from dataclasses import dataclass

from webapp.models import Crawler
from webapp.models.records import with_corrections

# So that the page of a large crawler opens as quickly as a small one's.
COUNTED_RECORDS = 1000


@dataclass(frozen=True, slots=True)
class Fullness:
    records: int
    # By field, in the crawler's order.
    filled: dict[str, int]

    @property
    def is_of_newest(self) -> bool:
        return self.records == COUNTED_RECORDS


def fullness_of(crawler: Crawler) -> Fullness:
    """Of the published records that are on the source now."""
    listed = crawler.rows.filter(listed=True, record__withdrawn=False).order_by("-pk")
    records = list(listed.values_list("record__text", "record__corrections")[:COUNTED_RECORDS])
    counts = Counter(name for text, corrections in records for name in with_corrections(text, {}, corrections)[0])
    return Fullness(len(records), {name: counts[name] for name, _ in crawler.version.fields})
