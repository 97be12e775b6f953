"""What alerts say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import quote

from django.utils.text import Truncator

from crawlers.exports import ExportedRecord
from crawlers.exports.records import moments_of, place_of, title_of
from webapp.models import Crawler, Run
from webapp.models.alerts import Alert
from webapp.services.captures import disk
from webapp.services.exports.records import RecordReader, keys_of
from webapp.wording import counted


class AlertKind(NamedTuple):
    apprise_type: str
    # Its words in the title of a digest.
    in_digest: str


# A collection's new records. Such an alert is always sent whole, and never as a line of a digest.
COLLECTED = "collected"
# The most urgent first.
KINDS = {
    "full": AlertKind("failure", "the disk is nearly full"),
    "broken": AlertKind("failure", "{count} broke"),
    "repaired": AlertKind("success", "{count} repaired"),
    "recovered": AlertKind("success", "{count} recovered"),
    "room": AlertKind("success", "crawling has resumed"),
    "records": AlertKind("info", "{count} with new records"),
    COLLECTED: AlertKind("info", ""),
}
TITLES_SHOWN = 5
RECORDS_LISTED = 100
LONGEST_LINK = 500
DIGEST_LINES = 20

# What chat services act on even in plain text: mentions, and links that hide their address.
_ACTIVE = re.compile(r"@(?=everyone|here)|(?<!\w)@(?=\S)|\](?=\()")


@dataclass(frozen=True, slots=True)
class Message:
    kind: str
    title: str
    body: str


DISK_FULL = Message("full", "The disk is nearly full", disk.FULL)
DISK_HAS_ROOM = Message("room", "Crawling has resumed", "The disk has room again.")
TEST = Message("records", "Test from Fieldmark", "Alerts about your crawlers will arrive here.")


def broken(crawler: Crawler) -> Message:
    state = "needs attention"
    cause = crawler.alarm
    if crawler.is_down:
        state = "is down"
        cause = crawler.error
    advice = "Its records are kept. You will be told when it works again."
    return Message("broken", f"{_name(crawler)} {state}", f"{_quoted(crawler, cause)}\n{advice}")


def recovered(crawler: Crawler) -> Message:
    return Message("recovered", f"{_name(crawler)} has recovered", "Its source is being read again.")


def repaired(crawler: Crawler, origin: str) -> Message:
    verdict = "Nothing needs doing."
    if crawler.alarm:
        verdict = f"It still needs a look. {_quoted(crawler, crawler.alarm)}"
    advice = f"{verdict} Its earlier marks are kept as a version that can be restored."
    return Message("repaired", f"{_name(crawler)} has repaired itself", f"{_quoted(crawler, origin)}\n{advice}")


def new_records(crawler: Crawler, run: Run) -> Message:
    during = (run.started_at, run.started_at + timedelta(seconds=run.seconds))
    # Of the records that the run wrote, the new ones have the highest ids.
    written = crawler.records.filter(updated_at__range=during, withdrawn=False).order_by("-pk")
    newest = list(written.values_list("pk", flat=True)[: min(run.new, TITLES_SHOWN)])
    records = RecordReader(crawler, None).of_rows(newest)
    lines = [f"• {_title(records[row])}" for row in sorted(records)]
    if run.new > len(lines):
        lines.append(f"And {run.new - len(lines)} more.")
    title = f"{_name(crawler)} has {counted(run.new, 'new record')}"
    return Message("records", title, "\n".join(lines))


def collected_records(name: str, shown: Sequence[ExportedRecord], count: int, is_daily: bool) -> Message:
    lines = [line for record in shown for line in _describe(record)]
    if count > len(shown):
        lines.append(f"And {count - len(shown)} more; the collection in Fieldmark has them all.")
    title = f"“{_inert(name, 100)}” has {counted(count, 'new record')}"
    if is_daily:
        title = f"Daily digest: {title}"
    return Message(COLLECTED, title, "\n".join(lines))


def digest(alerts: Sequence[Alert]) -> Message:
    counts = Counter(alert.kind for alert in alerts)
    kinds = [kind for kind in KINDS if kind in counts]
    summary = ", ".join(KINDS[kind].in_digest.format(count=counts[kind]) for kind in kinds)
    # Otherwise in order of time, so that the last line about a crawler is the one that holds.
    shown = sorted(alerts, key=lambda alert: alert.kind == "records")[:DIGEST_LINES]
    lines = [f"{alert.title}: {Truncator(alert.body.splitlines()[0]).chars(150)}" for alert in shown]
    if len(alerts) > len(shown):
        lines.append(f"And {len(alerts) - len(shown)} more; Fieldmark’s home page has them all.")
    return Message(kinds[0], f"{len(alerts)} alerts from Fieldmark: {summary}", "\n".join(lines))


def _name(crawler: Crawler) -> str:
    return f"“{_inert(crawler.name, 100)}”"


def _title(record: ExportedRecord) -> str:
    return _inert(record.text.get("title") or " – ".join(record.text.values()), 120)


def _describe(record: ExportedRecord) -> list[str]:
    """Say what a record is, when and where, and give its link in a line of its own."""
    dates = ", ".join(moments_of(record))
    parts = [_inert(title_of(record), 120), _inert(dates, 60), _inert(place_of(record), 60)]
    lines = ["• " + " – ".join(dict.fromkeys(filter(None, parts)))]
    if record.web_link and len(record.web_link) <= LONGEST_LINK:
        # A zero-width space would break it, so what a chat service acts on is escaped instead.
        lines.append("  " + quote(record.web_link, safe="%/:?#&=+,;!$'*", errors="replace"))
    return lines


def _quoted(crawler: Crawler, sentence: str) -> str:
    """Make a sentence about a crawler safe to send, since it may quote its source."""
    return _inert(keys_of(crawler).strip_text(sentence), 500)


def _inert(text: str, length: int) -> str:
    """Return one short line, with a zero-width space wherever a chat service would otherwise take it as an order."""
    return _ACTIVE.sub("\\g<0>\u200b", Truncator(" ".join(text.split())).chars(length))
