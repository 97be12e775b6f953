"""What an edit does to a crawler's exports, counted from its records before and after."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field

from crawlers.identity.known import CANCELLED, DETAIL
from webapp.models.records import with_corrections
from webapp.services.crawlers.snapshots import Columns, StoredState

SHOWN_OF_A_KIND = 20
# One click may change this many records without asking first.
FEW_RECORDS = 5
# The worst first. A record that is emptied is also changed, and one that is kept can no longer be read.
KINDS = ("withdrawn", "gone", "emptied", "kept", "changed", "returned", "new")


@dataclass(frozen=True, slots=True)
class Published:
    """A record as it is exported."""

    text: dict[str, str]
    # The normal form of each field that has one. That of a text field is its text.
    values: dict[str, str]
    link: str
    image: str


@dataclass(frozen=True, slots=True)
class Difference:
    kind: str
    before: Published | None
    after: Published | None


@dataclass(slots=True)
class Outlook:
    # By kind.
    counts: Counter[str] = field(default_factory=Counter)
    # By field: how many records lose its value.
    emptied_fields: Counter[str] = field(default_factory=Counter)
    # How many records it touches, how many of those were neither exported nor in Review, and how many were exported.
    touched: int = 0
    unseen: int = 0
    altered: int = 0
    # How many records were exported before.
    total: int = 0
    # Rows without a record that begin to wait for a person, and rows that no longer wait.
    waiting: int = 0
    settled: int = 0
    shown: list[Difference] = field(default_factory=list)
    # The crawler's fields afterwards, in order.
    fields: list[str] = field(default_factory=list)
    # Sentences on what only a run can tell.
    unknowns: list[str] = field(default_factory=list)
    # The crawler's alarm afterwards.
    alarm: str = ""
    # Equal for two outlooks only if they do the same.
    fingerprint: str = ""

    @property
    def is_abridged(self) -> bool:
        return len(self.shown) < self.touched

    @property
    def losses(self) -> list[tuple[str, int]]:
        return self.emptied_fields.most_common()

    @property
    def is_sweeping(self) -> bool:
        """Releasing rows that waited is what an answer is for, so those do not count."""
        return are_many(self.altered, self.total) or self.unseen > FEW_RECORDS


def are_many(count: int, total: int) -> bool:
    return count > FEW_RECORDS or (count > 1 and 2 * count >= total)


def between(before: StoredState, after: StoredState, renamed: Mapping[str, str], marks: object) -> Outlook:
    """`renamed` has the new name of each renamed field. `marks` is JSON data, for the fingerprint."""
    outlook, shown = Outlook(), Counter[str]()
    fingerprint = hashlib.sha256(json.dumps(marks, sort_keys=True).encode())
    for pk in before.differing(after):
        (old_row, old_record), (row, record) = before.columns(pk), after.columns(pk)
        old, new = _published(old_record, before), _published(record, after)
        lost = _lost_fields(old, new, renamed) if old and new else []
        kinds = list(_kinds(old_row, old, row, new, bool(lost)))
        outlook.settled += _waits(old_row) and not _waits(row)
        outlook.waiting += new is None and _is_unread(row) and not _is_unread(old_row)
        if not kinds:
            continue
        outlook.counts.update(kinds)
        outlook.emptied_fields.update(lost)
        outlook.touched += 1
        if not _waits(old_row):
            outlook.altered += old is not None
            outlook.unseen += old is None
        difference = Difference(min(kinds, key=KINDS.index), old, new)
        fingerprint.update(json.dumps(asdict(difference), sort_keys=True).encode())
        shown[difference.kind] += 1
        if shown[difference.kind] <= SHOWN_OF_A_KIND:
            outlook.shown.append(difference)
    outlook.shown.sort(key=lambda difference: KINDS.index(difference.kind))
    outlook.fingerprint = fingerprint.hexdigest()
    return outlook


def _published(record: Columns | None, snapshot: StoredState) -> Published | None:
    if record is None or record["withdrawn"]:
        return None
    text, values = with_corrections(record["text"], record["values"], record["corrections"])
    types = snapshot.types[record["version_id"]]
    plain = {name: written for name, written in text.items() if types.get(name, "text") == "text"}
    return Published(text, plain | values, record["link"], record["image"])


def _lost_fields(old: Published, new: Published, renamed: Mapping[str, str]) -> list[str]:
    lost = []
    for name in old.text:
        now = renamed.get(name, name)
        if now not in new.text or (name in old.values and now not in new.values):
            lost.append(name)
    return lost


def _kinds(
    old_row: Columns | None, old: Published | None, row: Columns | None, new: Published | None, is_emptied: bool
) -> Iterator[str]:
    if new and not old:
        yield "new"
    if old and not new:
        yield "withdrawn"
    if not (old and new and old_row and row):
        return
    if old != new:
        yield "changed"
    if is_emptied:
        yield "emptied"
    if old_row["listed"] and not row["listed"]:
        yield "gone"
    elif row["listed"] and not old_row["listed"]:
        yield "returned"
    elif _is_unread(row) and not _is_unread(old_row):
        yield "kept"


def _waits(row: Columns | None) -> bool:
    return bool(row and row["cause"])


def _is_unread(row: Columns | None) -> bool:
    return row is not None and row["cause"] not in ("", CANCELLED, DETAIL)
