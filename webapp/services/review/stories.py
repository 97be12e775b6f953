"""Answers about a site's stories whose text is in doubt. They change nothing in how other stories are read."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.utils.timezone import now

from crawlers import FieldmarkError, Row
from crawlers.formats.text import plain_lines
from crawlers.identity.known import UNWANTED_STORY
from webapp.models import Crawler, SourceRow
from webapp.models.edits import Edit
from webapp.services.review.events import Writer, answer_rows
from webapp.services.runs import changes, store
from webapp.services.runs.changes import Changes, RecordPlanner
from webapp.services.runs.records import plan_record_changes


def is_doubted_story(crawler: Crawler, stored: SourceRow) -> bool:
    return crawler.is_site and bool(stored.cause and stored.row.doubt)


def publish(asked: SourceRow, keys: Sequence[str]) -> Edit:
    """Publish the stories with these keys, which wait for the same reason as `asked`, as they are."""
    return _answer(asked, keys, lambda row: replace(row, doubt=""))


def publish_with_text(asked: SourceRow, pasted: str) -> Edit:
    text = plain_lines("\n".join(pasted.splitlines()))
    if not text:
        raise FieldmarkError("The box is empty. Paste the story's text into it first.")
    return _answer(asked, [asked.key], lambda row: replace(row, parts=row.parts | {"text": text}, doubt=""))


def leave_out(asked: SourceRow, keys: Sequence[str]) -> Edit:
    return _answer(asked, keys, lambda row: replace(row, doubt=UNWANTED_STORY))


def _answer(asked: SourceRow, keys: Sequence[str], answered: Callable[[Row], Row]) -> Edit:
    """Keep the answer in the rows themselves, so that it holds whenever they are read again."""

    def plan(crawler: Crawler, rows: list[SourceRow]) -> Writer:
        found = Changes()
        for stored in rows:
            changes.fill(stored, answered(stored.row))
            found.touch(stored)
        extractor = store.current_extractor(crawler)
        document = crawler.document_of([stored.row for stored in rows], now())
        result = extractor.read(document, changes.details_of(rows))
        rules = extractor.rules_for(document, result)
        planner = RecordPlanner(found, extractor, rules, extractor.all_types, fetches_own_pages=False)
        plan_record_changes(planner, rows, result)
        return lambda locked: store.write_changes(locked, found)

    return answer_rows(asked.crawler_id, plan, key__in=keys, reason=asked.reason)
