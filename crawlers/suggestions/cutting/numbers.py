"""Splits texts around a number that is no part of the words beside it: a count, a reference or a score."""

import re
from collections.abc import Sequence
from functools import partial

from crawlers.formats.data.roles import word_set
from crawlers.suggestions.cutting.anchors import Anchor, split_around
from crawlers.suggestions.cutting.masks import MASKS, mask_asides
from crawlers.suggestions.cutting.pieces import (
    FEWEST_TEXTS,
    HALF,
    MOST,
    NEARLY_ALL,
    SHORT_PIECE,
    SOME,
    VERSUS,
    Split,
    commonest,
    is_prose,
    share_with,
    typical_length,
)

# These stay with their numbers. Other words after a number say what is counted, and are template.
MEASURES = word_set("""mm cm m km ft mi m2 m² ft2 ft² sqft sqm qm ha g kg lb lbs oz ml cl l s sec min mins minutes
    minuten h hr hrs hours kb mb gb tb kw kwh ps hp cc kcal mph""")
_COUNT = re.compile(
    rf"(?<![^\s(])(?P<value>\d+(?:[.,]\d+)*\+?) ?(?!(?:st|nd|rd|th|e|er)\b)(?P<unit>[^\W\d_]+[2²]?)"
    rf"(?:(?: [a-z]+){{1,2}}(?=\Z|[\n,]))?"
    rf"(?=(?<=[^\W\dA-Z]{{6}}) |\.?\Z|\n|[,;] | [-–—|·•/] | [{MASKS}]| \d[\d.,]* ?[a-z])"
)
_MEASURE = r"-?\d[\d.,]* ?[°a-z][\w/]{0,4}"
_CONVERTED = re.compile(rf"\A(?P<value>{_MEASURE}) \({_MEASURE}\)\Z")
_CODE = r"(?=\S*\d\S*\d\S*\d)(?![\d-]{9} )(?:\w+(?:[-/.:]\w+)+\.?|[A-Z]*\d{5,}[A-Z\d]*|[A-Z\d]{8,})"
_TITLE = r"[^\W\d_]\S* \S*[^\W\d_]"
# Where a number or a code is plainly no part of the words beside it.
_CODES = (
    re.compile(r"\b[Ss](?P<value>\d\d?)(?= ?[Ee]\d{1,3}\b)"),
    re.compile(r"\A[Ee](?P<value>\d{1,3})\b"),
    re.compile(r"(?:(?<!\S)(?:#|№ ?)|\A(?:N[or]|Ep|Vol)\. ?)(?P<value>\d[\w-]*)"),
    re.compile(rf"\A(?P<value>\d{{1,3}})[.)](?= {_TITLE})"),
    re.compile(rf"\A(?P<value>{_CODE}(?:, {_CODE})*)(?=,? (?:{_TITLE}|\S+ \S+ {_TITLE}))"),
    re.compile(r"\A(?P<value>[A-Z]{2,}-\d[\d-]*)(?= [^\W\d_])"),
    re.compile(r"\A(?P<value>\d\d?[./]\d\d?\.?|[A-Z]{1,3}\d+[A-Z]?)(?= [^\W\d_a-z])"),
    re.compile(
        rf"(?<=[^\W\d_]\S)(?<! [a-z]{{2}})(?<! [a-z]{{3}}),? (?=\S+-)(?!\d{{4,5}}-\d{{2,4}}\Z)(?P<value>{_CODE})\Z"
    ),
)
_NUMBERS = (
    re.compile(r"(?<=\D )(?P<value>\d{1,3} ?[-–:] ?\d{1,3})(?= \D|\Z)"),
    re.compile(r"(?<!\S)(?P<value>[-+]?\d+(?:[.,]\d+)? ?%)"),
    re.compile(r"(?<=\S )(?P<value>v?\d+\.\d+[\w.-]*)(?!\S)"),
    re.compile(rf"\A(?P<value>(?:19|20)\d\d)(?= {_TITLE}\D*\Z)"),
)


def split_at_count(texts: Sequence[str]) -> Split | None:
    """Split off a number with the word for what it counts or measures, as in "3 rooms"."""
    units = [dict.fromkeys(_stem(match["unit"]) for match in _COUNT.finditer(mask_asides(text))) for text in texts]
    unit, count = commonest((unit for own in units for unit in own), "")
    if count < max(FEWEST_TEXTS, HALF * len(texts)) or is_prose(texts):
        return None
    # The word is part of the value if it varies, as in "3 days" and "5 weeks".
    is_varying = all(len(own) <= 1 for own in units) and count < sum(map(len, units)) * NEARLY_ALL
    if is_varying:
        return None

    def locate(text: str) -> Anchor | None:
        for match in _COUNT.finditer(mask_asides(text)):
            if _stem(match["unit"]) == unit:
                is_measure = match["unit"].lower() in MEASURES
                return Anchor(match.span(), (match.start(), match.end("unit")) if is_measure else match.span("value"))
        return None

    return split_around(texts, locate, is_final=True)


def _stem(word: str) -> str:
    """Singular and plural seldom differ in their first letters."""
    return word[:4].lower()


def split_at_count_in_text(texts: Sequence[str]) -> Split | None:
    """Split at a count only if the texts have much more than it."""
    if typical_length(texts) <= SHORT_PIECE:
        return None
    return split_at_count(texts)


def split_at_conversion(texts: Sequence[str]) -> Split | None:
    """Leave out the brackets that give a measure again in another unit, as in "10°C (50°F)"."""
    if share_with(_CONVERTED, texts) < NEARLY_ALL:
        return None
    return split_around(texts, partial(_locate_match, _CONVERTED), is_final=True)


def split_at_code(texts: Sequence[str]) -> Split | None:
    """Split off a running number or a reference, which differs from text to text."""
    return _split_at_commonest(_CODES, texts)


def split_at_number(texts: Sequence[str]) -> Split | None:
    """Split off a score, a percentage, a version or a year."""
    if share_with(VERSUS, texts) >= SOME:
        return None
    return _split_at_commonest(_NUMBERS, texts)


def _split_at_commonest(patterns: Sequence[re.Pattern[str]], texts: Sequence[str]) -> Split | None:
    if is_prose(texts):
        return None
    counts = {pattern: sum(len(pattern.findall(text)) == 1 for text in texts) for pattern in patterns}
    pattern = max(counts, key=counts.__getitem__)
    if counts[pattern] < max(FEWEST_TEXTS, MOST * len(texts)):
        return None
    return split_around(texts, partial(_locate_match, pattern), is_final=True)


def _locate_match(pattern: re.Pattern[str], text: str) -> Anchor | None:
    match = pattern.search(text)
    if match is None:
        return None
    return Anchor(match.span(), match.span("value"))
