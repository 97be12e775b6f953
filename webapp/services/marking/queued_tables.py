"""A queued source's table: what saving its draft would publish. It is stored, so that it can be shown at once."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.timezone import now

from crawlers import Document, Extractor, FieldmarkError
from crawlers.training import TrainingSet
from webapp.models import Draft, Record, Workspace
from webapp.models.crawlers import QueuedSource
from webapp.services.captures import captures
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts, like_crawlers, saving, screen
from webapp.services.marking.like_crawlers import ChosenFields
from webapp.services.marking.rows import proposed_paging

SHOWN_RECORDS = 30
SHOWN_REASONS = 2
LONGEST_TEXT = 400


@dataclass(frozen=True, slots=True)
class QueuedTable:
    # The state of the draft that it was made from.
    revision: str
    title: str
    record_count: int = 0
    # By field, the chosen ones first: how many records have it.
    filled: dict[str, int] = field(default_factory=dict)
    many: list[str] = field(default_factory=list)
    # The first records, each with its "text" and its "values".
    records: list[dict[str, dict[str, str]]] = field(default_factory=list)
    held_count: int = 0
    # The commonest reasons for that.
    held_reasons: list[str] = field(default_factory=list)
    left_out_count: int = 0
    is_paged: bool = False
    # The first thing to settle without marking: its "text", and "options" of a label and the change that it makes.
    question: dict[str, Any] | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.record_count or self.held_count)

    @property
    def missing(self) -> list[str]:
        return [name for name, count in self.filled.items() if not count and self.record_count]


def chosen_fields(entry: QueuedSource) -> ChosenFields:
    return ChosenFields(entry.wanted, entry.queued_at)


def revision_of(draft: Draft) -> str:
    """Name all that a new crawler's first records depend on. Its time is also the draft's revision."""
    return f"{draft.pk} {draft.updated_at.timestamp()} {Workspace.get().timezone}"


def current_table(entry: QueuedSource) -> QueuedTable:
    """Give an entry's table, after catching up with its draft and with what people have marked meanwhile."""
    draft = follow_new_crawlers(entry)
    if entry.table.get("revision") != revision_of(draft):
        columns = columns_for(entry, draft)
        # What a person has accepted must stay as they saw it.
        QueuedSource.objects.filter(pk=entry.pk, is_accepted=False).update(**columns)
        entry.table = columns["table"]
    return QueuedTable(**entry.table)


def answer(entry: QueuedSource, seen: str, number: int) -> None:
    """Take an option of the table's question, counted from 1, unless the table is no longer the one that was `seen`."""
    table = current_table(entry)
    if entry.draft and table.question and seen == table.revision:
        for _, change in table.question["options"][number - 1 : number]:
            screen.edit(entry.draft, change)


def follow_new_crawlers(entry: QueuedSource) -> Draft:
    """Give an untouched draft the marks of a like source that a person has corrected since it was suggested."""
    draft = entry.draft
    assert draft
    started = now()
    since = entry.compared_at or entry.queued_at
    if draft.history or not draft.capture or not like_crawlers.marked_since(since).exists():
        return draft
    document = captures.document_of(draft.capture).document
    first = like_crawlers.follow_marked_since(since, document, chosen_fields(entry))
    if first:
        entry.draft = draft = drafts.begin_again(draft, first)
    QueuedSource.objects.filter(pk=entry.pk).update(compared_at=started)
    return draft


def columns_for(entry: QueuedSource, draft: Draft) -> dict[str, Any]:
    """Make the table, and give it as the entry stores it."""
    try:
        table = _make_table(entry, draft)
    except FieldmarkError:
        # Nothing is marked on a page.
        table = QueuedTable(revision_of(draft), draft.title)
    return {"table": asdict(table), "needs_marks": table.is_empty}


def _make_table(entry: QueuedSource, draft: Draft) -> QueuedTable:
    """Plan the first run, as saving does."""
    assert draft.capture
    first = captures.document_of(draft.capture)
    crawler, version, plan = crawlers.plan_first_run(saving.proposed_settings(draft), draft.training_set, first)
    records = [change.after for change in plan.changes.records if change.after and not change.after.withdrawn]
    counts = Counter(name for record in records for name in record.text)
    reasons = Counter(row.reason for row in plan.changes.rows.values() if row.cause)
    return QueuedTable(
        revision=revision_of(draft),
        title=draft.title,
        record_count=len(records),
        filled={name: counts[name] for name in [*entry.wanted, *dict(crawler.version.fields)]},
        many=crawler.version.many,
        records=[_shown(record) for record in records[:SHOWN_RECORDS]],
        held_count=reasons.total(),
        held_reasons=[reason for reason, _ in reasons.most_common(SHOWN_REASONS)],
        left_out_count=sum(plan.columns.get("left_out", {}).values()),
        is_paged=crawler.is_paged,
        question=_question_about_values(version.extractor, first.document) or _offer_of_pages(draft.training_set),
    )


def _question_about_values(extractor: Extractor, document: Document) -> dict[str, Any] | None:
    for name, question in extractor.extract(document).questions.items():
        options = [(label, {"action": "answer", "field": name, "settled": one}) for label, one in question.options]
        return {"text": f"Is the {name} “{question.example}” {question.text}", "options": options}
    return None


def _offer_of_pages(training_set: TrainingSet) -> dict[str, Any] | None:
    snapshot = training_set.list_snapshot
    if snapshot is None or training_set.next_link:
        return None
    link = proposed_paging(snapshot.page, snapshot.url)
    if not link["address"]:
        return None
    change = {"action": "follow", **training_set.reference_to(snapshot), **link}
    return {"text": "It seems to have further pages, which are not read.", "options": [("Read them too", change)]}


def _shown(record: Record) -> dict[str, dict[str, str]]:
    text = {name: written if name in record.values else written[:LONGEST_TEXT] for name, written in record.text.items()}
    return {"text": text, "values": record.values}
