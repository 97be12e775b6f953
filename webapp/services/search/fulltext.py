"""The SQL for each database's full-text index. Terms hold only letters, digits and marks, and go in as parameters."""

import json
from collections.abc import Sequence
from itertools import chain

from django.db import connection
from django.db.models.expressions import RawSQL

from webapp.models.search import EntryText

# Phrases in terms, of which a document must have one.
Choice = Sequence[str]
Sql = tuple[str, list[str]]

TITLE_WEIGHT = 5


def languages() -> list[str]:
    """List the languages of the indexed documents, by one step in the index for each."""
    codes = EntryText.objects.order_by("language").values_list("language", flat=True)
    found = []
    code = codes.filter(language__gt="").first()
    while code:
        found.append(code)
        code = codes.filter(language__gt=code).first()
    return found


def matching(wanted: Sequence[Choice], unwanted: Choice) -> RawSQL:
    """Select the ids of the entries. Keep it for all the queries of one search, since it may hold work already done."""
    sql, parameters = _select(wanted)
    if unwanted:
        unwanted_sql, unwanted_parameters = _select([unwanted])
        return RawSQL(f"{sql} EXCEPT {unwanted_sql}", parameters + unwanted_parameters)
    return RawSQL(sql, parameters)


def scores(wanted: Sequence[Choice], entries: Sequence[int]) -> dict[int, float]:
    """Score entries that match. Higher is better."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The plus keeps SQLite from searching the index anew for each id.
            cursor.execute(
                f"SELECT rowid, -bm25(webapp_fulltext, {TITLE_WEIGHT}, 1) FROM webapp_fulltext(%s) "
                "WHERE rowid BETWEEN %s AND %s AND +rowid IN (SELECT value FROM json_each(%s))",
                [_fts5_query(wanted), min(entries), max(entries), json.dumps(entries)],
            )
        else:
            # Any of the words, since for all of them ts_rank would count only how close they stand.
            terms = " ".join(chain.from_iterable(wanted)).split()
            words = " | ".join(f"'{term}'" for term in terms)
            cursor.execute(
                f"SELECT entry_id, ts_rank('{{{1 / TITLE_WEIGHT}, 0, 0, 1}}', vector, to_tsquery('simple', %s), 1) "
                "FROM webapp_entrytext WHERE entry_id = ANY(%s)",
                [words, list(entries)],
            )
        return dict(cursor.fetchall())


def _select(wanted: Sequence[Choice]) -> Sql:
    if not wanted:
        return "SELECT id FROM webapp_entry", []
    if connection.vendor == "sqlite":
        return "SELECT rowid FROM webapp_fulltext(%s)", [_fts5_query(wanted)]
    return _select_on_postgresql(wanted)


def _fts5_query(wanted: Sequence[Choice]) -> str:
    groups = []
    for choice in wanted:
        alternatives = " OR ".join(f'"{phrase}"' for phrase in choice)
        groups.append(f"({alternatives})")
    return " AND ".join(groups)


def _select_on_postgresql(wanted: Sequence[Choice]) -> Sql:
    """Find the words in the index, and then any phrases in the terms.

    A tsvector forgets positions after 16,383 words, and after 255 of one word.
    """
    # If it could see that a word is common, the planner would skip the index and unpack every vector, ten times slower.
    sql = "SELECT entry_id FROM webapp_entrytext WHERE vector @@ (SELECT to_tsquery('simple', %s))"
    alternatives = [" | ".join(map(_all_of, choice)) for choice in wanted]
    parameters = [" & ".join(f"({group})" for group in alternatives)]
    with_phrases = [choice for choice in wanted if any(len(phrase.split()) > 1 for phrase in choice)]
    if not with_phrases:
        return sql, parameters
    for choice in with_phrases:
        conditions = []
        for phrase in choice:
            conditions.append("strpos(title_terms, %s) > 0 OR strpos(text_terms, %s) > 0")
            parameters += [phrase, phrase]
        sql += f" AND ({' OR '.join(conditions)})"
    # Reading the terms is slow, so it is done once for both the chart and the hits.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT ARRAY({sql})::text", parameters)
        [ids] = cursor.fetchone()
    return "SELECT unnest(%s::bigint[])", [ids]


def _all_of(phrase: str) -> str:
    return " & ".join(f"'{term}'" for term in phrase.split())
