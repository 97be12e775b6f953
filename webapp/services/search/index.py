"""Writes the entries that searches run on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from crawlers.search.periods import EARLIEST, LATEST
from crawlers.search.terms import composed, language_for, terms_of, words_of
from webapp.batching import BATCH
from webapp.models.search import Entry, EntryText, Mention

MAX_TITLE_LENGTH = 500
MAX_TEXT_LENGTH = 1_000_000


@dataclass(frozen=True, slots=True)
class Prepared:
    entry: Entry
    written: EntryText
    mentions: set[tuple[date, date]]


def prepare(
    url: str,
    type: str,
    title: str,
    text: str,
    day: date | None,
    language: str | None,
    crawled_at: datetime,
    named_days: Iterable[date] = (),
) -> Prepared:
    """The slow part, for outside transactions."""
    from crawlers.search.mentions import mentioned_periods  # Its patterns are slow to compile.

    title, text = _as_stored(title, text)
    day = day if day and EARLIEST <= day <= LATEST else None
    title_words, text_words = words_of(title), words_of(text)
    code = language_for(title_words + text_words, language)
    terms = {"title_terms": terms_of(title_words, code), "text_terms": terms_of(text_words, code)}
    # The declared language also has the region, which settles the order of day and month.
    spoken = language if language and language.lower().startswith(code) else code
    return Prepared(
        Entry(type=type, crawled_at=crawled_at, day=day),
        EntryText(language=code, url=url, title=title, text=text, **terms),
        mentioned_periods(f"{title}\n{text}", spoken, day) | {(named, named) for named in named_days},
    )


def _as_stored(title: str, text: str) -> tuple[str, str]:
    if len(title) > MAX_TITLE_LENGTH:
        title, text = f"{title[: MAX_TITLE_LENGTH - 1]}…", f"{title}\n{text}"
    return composed(title), composed(text[:MAX_TEXT_LENGTH])


def write_imported(documents: Mapping[str, Prepared]) -> dict[str, int]:
    """Creates or rewrites an entry for each key, and gives its id. Call it in a transaction."""
    known = dict(Entry.objects.filter(key__in=documents).values_list("key", "crawled_at"))
    for key, document in documents.items():
        document.entry.key = key
        document.entry.crawled_at = min(document.entry.crawled_at, known.get(key, document.entry.crawled_at))
    write(list(documents.values()), "key")
    return {key: document.entry.pk for key, document in documents.items()}


def write(documents: Sequence[Prepared], identity: str) -> None:
    """`identity` is the column by which an entry that is there already is known. Call it in a transaction."""
    entries = [document.entry for document in documents]
    columns = ["type", "crawled_at", "day"]
    for entry in entries:
        # An attempt that was rolled back has left one.
        entry.pk = None
    Entry.objects.bulk_create(entries, BATCH, update_conflicts=True, update_fields=columns, unique_fields=[identity])
    for document in documents:
        document.written.entry_id = document.entry.pk
    _blank([entry.pk for entry in entries])
    EntryText.objects.bulk_create((document.written for document in documents), BATCH)
    mentions = ((document.entry.pk, *period) for document in documents for period in document.mentions)
    Mention.objects.bulk_create((Mention(entry_id=pk, first=first, last=last) for pk, first, last in mentions), BATCH)


def _blank(entries: Iterable[int]) -> None:
    EntryText.objects.filter(entry__in=entries).delete()
    Mention.objects.filter(entry__in=entries).delete()
