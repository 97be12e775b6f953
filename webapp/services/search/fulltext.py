"""The SQL for each database's full-text index. Terms hold only letters, digits and marks, and go in as parameters."""

import json
from collections.abc import Sequence

from django.db import connection
from django.db.models.expressions import RawSQL

from webapp.models.search import EntryText

# Phrases in terms, of which a document must have one.
Choice = Sequence[str]
Sql = tuple[str, list[str]]

TITLE_WEIGHT = 5


def languages() -> list[str]:
    """Those of the indexed documents, by one step in the index for each."""
    found, codes = [""], EntryText.objects.order_by("language").values_list("language", flat=True)
    while code := codes.filter(language__gt=found[-1]).first():
        found.append(code)
    return found[1:]


def matching(wanted: Sequence[Choice], unwanted: Choice) -> RawSQL:
    """The ids of the entries. Keep it for all the queries of one search, since it may hold work already done."""
    select = _select_on_sqlite if connection.vendor == "sqlite" else _select_on_postgresql
    sql, parameters = select(wanted) if wanted else ("SELECT id FROM webapp_entry", [])
    if unwanted:
        others, more = select([unwanted])
        sql, parameters = f"{sql} EXCEPT {others}", parameters + more
    return RawSQL(sql, parameters)


def scores(wanted: Sequence[Choice], entries: Sequence[int]) -> dict[int, float]:
    """For entries that match. Higher is better."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The plus keeps SQLite from searching the index anew for each id.
            cursor.execute(
                f"SELECT rowid, -bm25(webapp_fulltext, {TITLE_WEIGHT}, 1) FROM webapp_fulltext(%s) "
                "WHERE rowid BETWEEN %s AND %s AND +rowid IN (SELECT value FROM json_each(%s))",
                [_expression(wanted), min(entries), max(entries), json.dumps(entries)],
            )
        else:
            # Any of the words, since for all of them ts_rank would count only how close they stand.
            words = " | ".join(f"'{term}'" for choice in wanted for phrase in choice for term in phrase.split())
            cursor.execute(
                f"SELECT entry_id, ts_rank('{{{1 / TITLE_WEIGHT}, 0, 0, 1}}', vector, to_tsquery('simple', %s), 1) "
                "FROM webapp_entrytext WHERE entry_id = ANY(%s)",
                [words, list(entries)],
            )
        return dict(cursor.fetchall())


def _select_on_sqlite(wanted: Sequence[Choice]) -> Sql:
    return "SELECT rowid FROM webapp_fulltext(%s)", [_expression(wanted)]


def _expression(wanted: Sequence[Choice]) -> str:
    return " AND ".join("(" + " OR ".join(f'"{phrase}"' for phrase in choice) + ")" for choice in wanted)


def _select_on_postgresql(wanted: Sequence[Choice]) -> Sql:
    """A tsvector forgets positions after 16,383 words, and after 255 of one word, so phrases are found in the terms."""
    # If it could see that a word is common, the planner would skip the index and unpack every vector, ten times slower.
    has_words = "vector @@ (SELECT to_tsquery('simple', %s))"
    conditions, parameters = [has_words], [" & ".join(f"({' | '.join(map(_all_of, choice))})" for choice in wanted)]
    for choice in wanted:
        if any(len(phrase.split()) > 1 for phrase in choice):
            conditions.append(" OR ".join(["strpos(title_terms, %s) > 0 OR strpos(text_terms, %s) > 0"] * len(choice)))
            parameters += [phrase for phrase in choice for _ in range(2)]
    sql = f"SELECT entry_id FROM webapp_entrytext WHERE ({') AND ('.join(conditions)})"
    return _carried_out(sql, parameters) if len(conditions) > 1 else (sql, parameters)


def _carried_out(sql: str, parameters: list[str]) -> Sql:
    """Reading the terms is slow, so it is done once for both the chart and the hits."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT ARRAY({sql})::text", parameters)
        [ids] = cursor.fetchone()
    return "SELECT unnest(%s::bigint[])", [ids]


def _all_of(phrase: str) -> str:
    return " & ".join(f"'{term}'" for term in phrase.split())
