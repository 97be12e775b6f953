"""Makes one record of those that are the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from crawlers.exports.records import ExportedRecord, RecordSource
from crawlers.merging.listings import Listing


@dataclass(frozen=True, slots=True)
class GroupMember:
    """A source's record, lined up, with its crawler's name in it."""

    record: ExportedRecord
    listing: Listing
    # A person has answered "Cancelled?" with yes.
    is_called_off: bool = False


def combine(members: Sequence[GroupMember]) -> ExportedRecord:
    """Combine records, of which the most preferred comes first. Whoever stores the result gives it its id."""
    records = sorted((member.record for member in members), key=lambda record: record.state != "listed")
    sources = [RecordSource(record.crawler or "", record.id, record.link) for record in records]
    return replace(records[0], crawler=None, sources=sources)
