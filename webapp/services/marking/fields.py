"""Fields as every screen shows them: the colour that each keeps, how many records have it, and the names in use."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from crawlers.training.editing import OFFERED
from webapp.models import Crawler, Version
from webapp.models.crawlers import without_removed
from webapp.models.records import with_corrections
from webapp.services.versions import is_replaced

# The same hues as the classes field-0 to field-13 in the style sheet, dark enough for a white drawing.
INKS = (
    "#1d5fc2", "#1c7a3d", "#a85a00", "#8a3fc0", "#c02a5e", "#0b7683", "#6f7000",
    "#b5391f", "#4f50c9", "#7a5a44", "#a8219b", "#44607a", "#3f7400", "#82233f",
)  # fmt: skip
# So that the page of a large crawler opens as quickly as a small one's.
COUNTED_RECORDS = 1000


def colours(names: Iterable[str]) -> dict[str, int]:
    """Number the colours of the offered fields, and then of the others in the order in which they were made."""
    offered = {name: number for number, name in enumerate(OFFERED)}
    others = [name for name in dict.fromkeys(names) if name not in OFFERED]
    spare = len(INKS) - len(OFFERED)
    return offered | {name: len(OFFERED) + number % spare for number, name in enumerate(others)}


def field_colours(version: Version) -> dict[str, int]:
    return colours(name for name, _ in [*version.marks["types"], *version.fields])


@dataclass(frozen=True, slots=True)
class Fullness:
    records: int
    # By field, in the crawler's order: how many of those records have it.
    filled: dict[str, int]

    @property
    def is_of_newest(self) -> bool:
        return self.records == COUNTED_RECORDS


def fullness_of(crawler: Crawler) -> Fullness:
    """Count the fields of the published records that are on the source now."""
    listed = crawler.rows.filter(listed=True, record__withdrawn=False).order_by("-pk")
    records = list(listed.values_list("record__text", "record__corrections")[:COUNTED_RECORDS])
    counts: Counter[str] = Counter()
    for text, corrections in records:
        corrected, _ = with_corrections(text, {}, corrections)
        counts.update(corrected.keys())
    return Fullness(len(records), {name: counts[name] for name, _ in crawler.version.fields})


@dataclass(frozen=True, slots=True)
class FieldInUse:
    name: str
    # The type that it has most often.
    type: str
    crawler_ids: list[int]


def list_field_names() -> list[FieldInUse]:
    """List the names that are in use, the commonest first."""
    uses = defaultdict[str, dict[int, str]](dict)
    in_use = without_removed(Version.objects.filter(~is_replaced()))
    for crawler_id, fields, fixed in in_use.values_list("crawler", "fields", "crawler__fixed"):
        for name, _ in fixed:
            uses[name][crawler_id] = "text"
        for name, type in fields:
            uses[name][crawler_id] = type
    found = []
    for name, types in uses.items():
        [(usual_type, _)] = Counter(types.values()).most_common(1)
        found.append(FieldInUse(name, usual_type, list(types)))
    return sorted(found, key=lambda field: (-len(field.crawler_ids), field.name))
