"""Finds the notices in a text: "CANCELLED: Hamlet", "Hamlet (ausverkauft)", or a badge that says "Complet"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crawlers.lazy_patterns import lazy_pattern
from crawlers.notices import vocabulary as words
from crawlers.notices.vocabulary import folded

CANCELLED = "cancelled"
POSTPONED = "postponed"
SOLD_OUT = "sold out"
# The weightiest first.
STATUSES = (CANCELLED, POSTPONED, SOLD_OUT)

LONGEST_NOTICE = 80
LONGEST_LABEL = 30
# Notices are looked for in so many characters of a text.
READ_LENGTH = 2_000
# A notice that no separator sets apart has at most this many words.
MOST_BARE_WORDS = 4

_WORDS = {
    CANCELLED: f"{words.CANCELLED_WORDS}|{words.CANCELLATION_WORDS}",
    POSTPONED: words.POSTPONED_WORDS,
    SOLD_OUT: words.SOLD_OUT_WORDS,
}
_PATTERNS = {status: lazy_pattern(pattern) for status, pattern in _WORDS.items()}
_STATUS_WORD = "|".join(_WORDS.values())
_ANY_WORD = lazy_pattern(_STATUS_WORD)
_ANY_STEM = lazy_pattern(words.any_stem_of(_STATUS_WORD))
# A badge's text can run into that of its neighbour.
_ANY_LETTERS = lazy_pattern(_STATUS_WORD.replace(r"\b", ""))
# Without its accent, the French for "postponed" is the Spanish for "report".
_REPORT = re.compile(r"\b[Rr]eportes?\b")
_EVENT_WORD = lazy_pattern(words.EVENT_WORDS)
_LINKING_WORD = lazy_pattern(rf"{words.LINKING_WORDS}|are|were|be|gets?|got")
# Signs and pictures, but neither the quotes around a name nor a question mark.
_SIGN = r"""[^\w?¿"“”„«»‘'「」『』]"""
# An article just before the word makes a name of it, as a noun after it does: "The Sold Out Tour".
_NOTICE = lazy_pattern(
    rf"{_SIGN}*(?:(?:{words.SUBJECT_WORDS}|{words.TICKET_WORDS})[\W]*)*(?<!\bthe )(?P<word>{_STATUS_WORD})"
    rf"(?:됨|\W+(?:leider|helaas|sorry)|\W+{words.REASON_WORDS}.*)?{_SIGN}*"
)
_NEW_DATE = lazy_pattern(
    rf"{_SIGN}*(?P<word>{words.POSTPONED_WORDS})\W+(?:to|till|auf|naar|tot|au|al|a|para|na)\b.*\d.*"
)
_HEDGE = lazy_pattern(f"{words.HEDGE_WORDS}|{words.NEARLY_WORDS}")
# Fewer words, since "May" and "Can" also end names.
_QUALIFIER = lazy_pattern(rf"not|never|niet|nicht|pas|non|inte|ikke|{words.NEARLY_WORDS}|{words.TIER_WORDS}")
_STATUS_LABEL = lazy_pattern(rf"(?:(?:{words.STATUS_FIELD_WORDS}|{words.TICKET_WORDS}|{words.EVENT_WORDS})\W*)+")

_BRACKETED = re.compile(r"[(\[{（【〈<]+([^()\[\]{}（）【】〈〉<>\n]+)[)\]}）】〉>]+|[*+!#=~]+([^*+!#=~\n]+)[*+!#=~]+")
_SEPARATOR = re.compile(r"\s*(?:[:：|｜•·–—]+|/{2,}|!+(?=\s))\s*|\s+[-/]+\s*|-+\s+|\n")
_WORD = re.compile(r"\S+")


class Notice(NamedTuple):
    status: str
    # The stretch to take out of the text, with the brackets or the separator that belong to it.
    start: int
    end: int


def mentions_status(text: str) -> bool:
    """A quick test, which nearly every text fails."""
    text = folded(text[:READ_LENGTH])
    return bool(_ANY_STEM().search(text) and _ANY_LETTERS().search(text))


def status_of_notice(text: str) -> str | None:
    """Give the status if the text says just that, as "This concert has been cancelled" does."""
    if len(text) > LONGEST_NOTICE or not mentions_status(text) or _REPORT.search(text):
        return None
    text = " ".join(folded(text).split())
    found = _NOTICE().fullmatch(text) or _NEW_DATE().fullmatch(text)
    if found is None:
        return None
    return next(status for status, pattern in _PATTERNS.items() if pattern().fullmatch(found["word"]))


def is_hedged(text: str) -> bool:
    """Tell whether the text has a word such as "not", "if" or "almost"."""
    return _HEDGE().search(_ANY_WORD().sub(" ", folded(text))) is not None


def find_notices(text: str) -> list[Notice]:
    """Find the notices that are set apart from the rest of a text, in their order. A text on its own is not one."""
    if not mentions_status(text):
        return []
    notices: list[Notice] = []
    for find in (_in_brackets, _between_separators, _at_the_ends):
        for notice in find(text[:READ_LENGTH]):
            if any(other.start < notice.end and notice.start < other.end for other in notices):
                continue
            # "Cancelled (sold out)" is a play that has sold out.
            if any(map(str.isalnum, without_notices(text, [*notices, notice]))):
                notices.append(notice)
    return sorted(notices, key=lambda notice: notice.start)


def without_notices(text: str, notices: Sequence[Notice]) -> str:
    for notice in sorted(notices, key=lambda notice: -notice.start):
        text = text[: notice.start] + text[notice.end :]
    return text


def _in_brackets(text: str) -> Iterator[Notice]:
    for found in _BRACKETED.finditer(text):
        status = status_of_notice(found[1] or found[2])
        if status is None or follows_qualifier(text[: found.start()]):
            continue
        start, end = found.span()
        before = text[:start]
        separator_before = _separator_ending_at(text, start)
        separator_after = _SEPARATOR.match(text, end)
        if not before.strip() or separator_before:
            if separator_after:
                end = separator_after.end()
            elif separator_before and not text[end:].strip():
                start = separator_before.start()
            else:
                end = len(text) - len(text[end:].lstrip(" "))
        else:
            start = len(before.rstrip(" "))
        yield Notice(status, start, end)


def _separator_ending_at(text: str, end: int) -> re.Match[str] | None:
    return next((found for found in _SEPARATOR.finditer(text, 0, end) if found.end() == end), None)


def _between_separators(text: str) -> Iterator[Notice]:
    separators = [found for found in _SEPARATOR.finditer(text) if found.end() < len(text)]
    if not separators:
        return
    for before, after in zip([None, *separators], [*separators, None], strict=True):
        start = before.end() if before else 0
        piece = text[start : after.start() if after else len(text)]
        status = status_of_notice(piece)
        if status is None or follows_qualifier(text[:start]):
            continue
        # "Jo Brown: Cancelled" is a show's name, where "Jo Brown: CANCELLED" is news.
        if before and ":" in before[0] and piece.istitle() and piece.isascii() and not (after and ":" in after[0]):
            continue
        leads_what_follows = after is not None and (before is None or after[0].strip() in (":", "!"))
        if after and leads_what_follows:
            yield Notice(status, start, after.end())
        elif before:
            yield Notice(status, before.start(), start + len(piece))


def _at_the_ends(text: str) -> Iterator[Notice]:
    """Find the bare word at either end of a stretch: "SOLD OUT Hamlet", or "Board Meeting Cancelled"."""
    edges = [0, *(edge for found in _SEPARATOR.finditer(text) for edge in found.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        spans = [found.span() for found in _WORD.finditer(text, start, end)]
        for count in range(min(MOST_BARE_WORDS, len(spans) - 1), 0, -1):
            opening = text[start : spans[count - 1][1]]
            status = _status_of_word(opening)
            if status and opening.isupper() and not text[start:end].isupper():
                yield Notice(status, start, spans[count][0])
            closing = text[spans[-count][0] : end]
            before_start, before_end = spans[-count - 1]
            status = _status_of_word(closing)
            if status and _closes_as_notice(text[before_start:before_end], closing):
                yield Notice(status, before_end, end)


def _closes_as_notice(word_before: str, closing: str) -> bool:
    """Where the words go on a sentence, as in "CHRISTMAS IS CANCELLED", they are part of a name."""
    if continues_sentence(word_before):
        return False
    return closing.isupper() or _EVENT_WORD().fullmatch(folded(word_before)) is not None


def _status_of_word(text: str) -> str | None:
    word = folded(text).strip("!¡*.,")
    return next((status for status, pattern in _PATTERNS.items() if pattern().fullmatch(word)), None)


def is_status_label(text: str) -> bool:
    """Tell whether a label says no more than that a status follows, as "Tickets" does and "VIP tickets" does not."""
    label = folded(text).strip()
    return len(label) <= LONGEST_LABEL and _STATUS_LABEL().fullmatch(label) is not None


def continues_sentence(before: str) -> bool:
    """Tell whether a status after this text would belong to it: "almost", "Christmas is", or "Support act:"."""
    before = before.rstrip()
    if before.endswith(":"):
        return not is_status_label(before[:-1])
    return follows_qualifier(before) or _LINKING_WORD().fullmatch(folded(before.rpartition(" ")[2])) is not None


def follows_qualifier(before: str) -> bool:
    """Tell whether the text before a status ends in a word such as "almost", with at most a bracket in between."""
    last_word = before.rstrip(" ([)]*").rpartition(" ")[2].lstrip("([*")
    return _QUALIFIER().fullmatch(folded(last_word)) is not None
