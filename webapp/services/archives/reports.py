"""What an import did, in words, for the command and the page alike."""

from collections import Counter, defaultdict

from crawlers.archive.records import MAX_RECORD_BYTES
from webapp.models.archives import ArchiveFile
from webapp.wording import counted, kind_of_file

NO_RECORD = "Nothing in it could be read. Check that it is an ARC or WARC file and was copied whole."
NO_DOCUMENT = (
    "It holds only notes on a crawl, as WAT and WET files do. Import the crawl's WARC files for its documents."
)

_CAUSES = {
    "unsupported": "of a kind that has no text",
    "too_large": "too large to read",
    "too_slow": "too slow to read",
    "damaged": "damaged",
    "locked": "locked with a password",
    "empty": "blank or scanned",
}


def _count_skipped(archive: ArchiveFile) -> int:
    return max(0, archive.documents - archive.kept - archive.revisits.count())


def summary(archive: ArchiveFile) -> str:
    parts = [f"{counted(archive.kept, 'capture')} kept, {archive.indexed:,} searchable"]
    skipped = _count_skipped(archive)
    if skipped:
        parts.append(f"{skipped:,} skipped as already kept")
    if archive.damaged:
        parts.append(counted(archive.damaged, "damaged record"))
    return f"{counted(archive.records + archive.damaged, 'record')}; {'; '.join(parts)}."


def remarks(archive: ArchiveFile) -> list[str]:
    """Say what could not be read, by cause and type."""
    by_cause: dict[str, dict[str, int]] = defaultdict(dict)
    for name, count in archive.unread.items():
        cause, _, media_type = name.partition(" ")
        by_cause[cause][media_type] = count
    lines = [
        f"Kept but not searchable, being {_CAUSES.get(cause, cause)}: {_listed(by_cause[cause])}."
        for cause in sorted(by_cause)
    ]
    if archive.oversized:
        lines.append(f"Not kept, being over {MAX_RECORD_BYTES // 1_000_000} MB: {_listed(archive.oversized)}.")
    if archive.state != ArchiveFile.State.DONE:
        return lines
    has_only_notes = archive.records and not (archive.documents or archive.oversized or archive.damaged)
    if has_only_notes:
        lines.append(NO_DOCUMENT)
    waiting = archive.revisits.count()
    if waiting:
        lines.append(f"Waiting: {counted(waiting, 'repeat visit')} whose content is in a file not imported yet.")
    return lines


def _listed(counts: dict[str, int]) -> str:
    kinds = Counter[str]()
    for media_type, count in sorted(counts.items()):
        kinds[kind_of_file(media_type)] += count
    return ", ".join(counted(count, kind) for kind, count in kinds.most_common())
