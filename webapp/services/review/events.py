"""Answers to "Cancelled?" and "Moved?". They are about one event, and change nothing in how rows are read."""

from collections.abc import Callable

from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.identity.known import CANCELLED, MOVED
from webapp.batching import short_transaction
from webapp.models import Crawler, SourceRow
from webapp.models.edits import Edit
from webapp.services.crawlers import corrections, edits
from webapp.services.runs import changes, rereading, scopes, store, undoing
from webapp.services.runs.changes import Changes, RecordPlanner
from webapp.services.runs.records import plan_record_changes

# All that a row knows of the source. Its key and its first sight stay with its record.
SOURCE_COLUMNS = (
    *("data", "capture_id", "fetched_at", "content_key", "guid_key", "link_key", "name_key"),
    *("listed", "last_seen", "left_at", "detail", "detail_capture_id", "detail_check"),
)

# Writes an answer that has been worked out, with the crawler locked.
Writer = Callable[[Crawler], None]


def withdraw_as_cancelled(asked: SourceRow) -> Edit:
    def plan(crawler: Crawler, stored: SourceRow) -> Writer:
        return lambda locked: corrections.set_withdrawn(stored.record, True, while_gone=True)

    return _answer(asked, CANCELLED, plan)


def keep(asked: SourceRow) -> Edit:
    def plan(crawler: Crawler, stored: SourceRow) -> Writer:
        return lambda locked: corrections.stop_asking(stored)

    return _answer(asked, CANCELLED, plan)


def take_as_moved(asked: SourceRow) -> Edit:
    return _answer(asked, MOVED, _plan_move)


def take_as_another(asked: SourceRow) -> Edit:
    return _answer(asked, MOVED, _plan_own_record)


def earlier_row(stored: SourceRow) -> SourceRow | None:
    """Find the row whose record a waiting row may be."""
    return store.stored_rows(stored.crawler).filter(key=stored.moved_from).exclude(record=None).first()


def _answer(asked: SourceRow, cause: str, plan: Callable[[Crawler, SourceRow], Writer]) -> Edit:
    return answer_rows(asked.crawler_id, lambda crawler, rows: plan(crawler, rows[0]), pk=asked.pk, cause=cause)


def answer_rows(crawler_id: int, plan: Callable[[Crawler, list[SourceRow]], Writer], **conditions: object) -> Edit:
    """Work out the answer for the waiting rows that meet the conditions, and write it with what it takes to undo it.

    Start again if the crawler changes.
    """
    while True:
        crawler = Crawler.objects.filter(pk=crawler_id).first()
        edits.await_earlier_edit(crawler_id)
        rows = crawler and list(store.stored_rows(crawler).filter(**conditions).exclude(cause=""))
        if not (crawler and rows):
            raise FieldmarkError("That question has been settled already.")
        keys = [key for stored in rows for key in (stored.key, stored.moved_from)]
        concerned = crawler.rows.filter(key__in=keys).values_list("pk", flat=True)
        before = undoing.pack(undoing.load_states(list(concerned)).values())
        if rows[0].cause == MOVED:
            before.append(undoing.pack_order(crawler))
        write = plan(crawler, rows)
        with short_transaction():
            locked = store.lock_crawler(crawler.pk)
            if locked and locked.revision == crawler.revision:
                write(locked)
                edit = _replace_last_answer(locked)
                undoing.keep(edit, before)
                return edit


def _replace_last_answer(crawler: Crawler) -> Edit:
    crawler.refresh_from_db(fields=["revision"])
    crawler.edits.filter(kind=Edit.ABOUT_EVENT).delete()
    number = crawler.version.number
    return crawler.edits.create(
        kind=Edit.ABOUT_EVENT, from_version=number, to_version=number, revision=crawler.revision, is_finished=True
    )


def _plan_own_record(crawler: Crawler, waiting: SourceRow) -> Writer:
    found = Changes()
    found.hold(waiting, "", "")
    _read_into(crawler, waiting, waiting, found)
    return lambda locked: store.write_changes(locked, found)


def _plan_move(crawler: Crawler, waiting: SourceRow) -> Writer:
    """Give the earlier row the waiting row's text, so that its record keeps its id and its corrections."""
    earlier = earlier_row(waiting)
    if earlier is None:
        raise FieldmarkError("The earlier record is no longer there, so this can only be another one.")
    plan = store.Plan(changes=Changes(doubles=[waiting]))
    if waiting.listed:
        plan.changes.returned.append(earlier)
    else:
        plan.changes.left.append(earlier)
    for column in SOURCE_COLUMNS:
        setattr(earlier, column, getattr(waiting, column))
    plan.changes.hold(earlier, "", "")
    plan.changes.touch(earlier)
    _read_into(crawler, waiting, earlier, plan.changes)
    order = [key for key in crawler.order if key != earlier.key]
    if waiting.key in order:
        order[order.index(waiting.key)] = earlier.key
    plan.columns["order"] = order
    return lambda locked: store.write_plan(locked, plan)


def _read_into(crawler: Crawler, source: SourceRow, target: SourceRow, found: Changes) -> None:
    """Read `source` among the listed rows, from which a date may take its year, and make it `target`'s record."""
    keys = scopes.keys_around(crawler, source.key)
    by_key = {stored.key: stored for stored in crawler.rows.filter(key__in=keys)}
    rows = [by_key[key] for key in keys if key in by_key]
    if source not in rows:
        rows.append(source)
    extractor = store.current_extractor(crawler)
    document = crawler.document_of([stored.row for stored in rows], now())
    result = rereading.only_rows(extractor.read(document, changes.details_of(rows)), [rows.index(source)])
    rules = extractor.rules_for(document, result)
    planner = RecordPlanner(found, extractor, rules, extractor.all_types, link_tokens=crawler.link_tokens)
    plan_record_changes(planner, [target], result)
