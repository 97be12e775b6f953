"""Targets that read a short text: values, mentioned dates, queries and pasted requests."""

from datetime import date
from itertools import pairwise
from random import Random

from benchmarks.fuzz.corpus import NOW, Corpus
from benchmarks.fuzz.invariants import as_stored, check_storable, check_value, no_refusal
from benchmarks.fuzz.mutation import mutated_text
from crawlers.search.mentions import MAX_PERIODS, mentioned_periods
from crawlers.search.query import LONGEST_PIECE, MAX_WORDS, in_terms, parse_query, plain, snippet
from crawlers.search.terms import composed, terms_of, words_of
from crawlers.search.trends import parse_period
from crawlers.sources import Source
from crawlers.sources.curl import parse_curl
from crawlers.sources.date_offers import offer_dates
from crawlers.values import TYPES, find_values, guess_type, read_column

DATES = (
    *("Sat 16 Jan 2027", "za 16 jan", "16/01/27", "03/04/2027", "2027-01-16T20:30:00+01:00", "January 5th, 2027"),
    *("30 Dec - 2 Jan 2028", "5.-7. März", "tomorrow", "3 days ago", "2027年1月16日", "16 มกราคม 2570", "29 February"),
    *("Fri, 01 Jan 2027 12:00:00 GMT", "31 December 2027, 11 pm - 2 am", "between 1953 and 1962", "in March 2019"),
)
TIMES = ("20:30", "8 p.m.", "7-9 pm", "20u30", "noon", "19.30 - 24.00 Uhr", "午後8時30分")
AMOUNTS = ("€ 1.250,00", "£4 to £9", "12.50 EUR", "-4.5", "1 234,5", "(12)", "$1.2k", "CHF 1'000.–", "12,34,567", "5%")
WRITTEN = {"date": DATES, "datetime": DATES, "time": TIMES, "number": AMOUNTS, "price": AMOUNTS}
LANGUAGES = (None, "en", "en-US", "nl", "de", "ja", "th", "ar", "tr", "junk", "")
DAYS = (NOW.date(), NOW.date(), date(2028, 2, 29), date(1970, 1, 1), date(8999, 12, 31))
QUERIES = (
    'harbour "storm wall" -ferry',
    "R&B OR jazz NOT „late night“",
    "東京の夜 İstanbul's café",
    "a AND b* (c)",
)
COMMANDS = (
    "curl 'https://example.org/2027/01?from=2027-01-01' -H 'Accept: */*' -b 'seen=1' --data-raw 'year=2027&q=a%20b'",
    "curl https://example.org/api \\\n -X POST -H 'Content-Type: application/json' --data-raw $'{\"q\": \"it\\'s\"}'",
    'curl ^"https://example.org/find^" ^\n -H ^"X-Key: 7Hq2Lp90Xc^" --data-raw ^"month=1^&day=01^" --compressed',
)


def values(chance: Random, corpus: Corpus) -> None:
    type, language = chance.choice(list(WRITTEN)), chance.choice(LANGUAGES)
    texts = chance.choices(WRITTEN[type], k=chance.randint(1, 4))
    texts = [mutated_text(chance, text, DATES + TIMES, most=2) if chance.random() < 0.7 else text for text in texts]
    todays = [chance.choice(DAYS)] * len(texts)
    with no_refusal():
        column = read_column(texts, type, language=language, todays=todays)
        assert guess_type(texts, language) in TYPES
        found = find_values(" ".join(texts), language)
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert len(column.values) == len(texts)
    assert all(column.values[row] is None for row in column.doubts)
    for value in filter(None, column.values):
        check_value(value, type)


def requests(chance: Random, corpus: Corpus) -> None:
    # It comes from a form, which cannot send half a character.
    source = parse_curl(mutated_text(chance, chance.choice(COMMANDS), COMMANDS).encode(errors="replace").decode())
    with no_refusal():
        assert Source.from_stored(source.url, as_stored(source.stored_access())) == source
        offer = offer_dates(source, NOW.date(), "en")
        payload = (offer.source if offer else source).on(NOW.date()).request.payload()
    assert not any(set(name + value) & set("\r\n\0") for name, value in payload.headers.items()), "a header is split"


def mentions(chance: Random, corpus: Corpus) -> None:
    text = mutated_text(chance, " and ".join(chance.choices(DATES, k=3)), DATES)
    periods = mentioned_periods(text, chance.choice(LANGUAGES), chance.choice([*DAYS, None, date.min, date.max]))
    assert len(periods) <= MAX_PERIODS
    assert all(first <= last for first, last in periods)


def queries(chance: Random, corpus: Corpus) -> None:
    if chance.random() < 0.2:
        first, last = parse_period(mutated_text(chance, chance.choice(["2019", "2019-05", "2019-05-31"]), most=2))
        assert first <= last
        return
    typed = mutated_text(chance, chance.choice(QUERIES), QUERIES)
    query, language = parse_query(typed), chance.choice(["en", "tr", "de"])
    phrases = [*query.sought, *query.excluded]
    assert all(phrases), "an empty phrase"
    assert sum(map(len, phrases)) <= MAX_WORDS
    # A document that is the query itself must have every phrase of it.
    text = composed(typed)
    terms, sought = terms_of(words_of(text), language), in_terms(phrases, [language])
    check_storable(terms)
    assert not set(terms) & set("\"'*:()&|!<\\"), "a term holds an operator of the index"
    assert all(phrase in terms for phrase in sought), f"{typed!r} does not find itself"
    if len(text) <= LONGEST_PIECE:
        assert plain(snippet(text, terms, sought, whole=True)).split() == text.split()
