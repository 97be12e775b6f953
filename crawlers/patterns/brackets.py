"""Pairs up brackets and quotation marks, to tell whether a value was cut between the two halves of a pair.

A smiley, the "1)" of a list, an apostrophe and the sign for inches are no halves of anything.
"""

import re
from typing import NamedTuple

# The forms of each kind of bracket, opening and closing. Editors mix the narrow and the wide ones.
_BRACKETS = [
    ("(（", ")）"),
    ("[［", "]］"),
    ("{｛", "}｝"),
    ("「｢", "」｣"),
    *zip("【『《〈〔〖〘〚⟨⟦༺༼﴿", "】』》〉〕〗〙〛⟩⟧༻༽﴾", strict=True),
]
# Languages disagree on which quotation mark opens, as in «this» and »this«, so the spaces around it must tell.
_APOSTROPHES = "'‘’‚"
_QUOTES = ['"“”„‟＂', "«»", "‹›", _APOSTROPHES]

OPENING = "".join(opening for opening, _ in _BRACKETS) + "«"
CLOSING = "".join(closing for _, closing in _BRACKETS) + "»"

_QUOTE_MARKS = "".join(_QUOTES)
_KIND = {sign: forms for forms in [*map("".join, _BRACKETS), *_QUOTES] for sign in forms}
_SIGN = re.compile(f"[{re.escape(''.join(_KIND))}]")
_PLAIN_PAIR = re.compile(rf"\([^{re.escape(''.join(_KIND))}]*\)|(?<=\w)['’](?=\w)")
_SMILEY = re.compile(r"(?<!\S)[:;=]['-]?[()]+(?!\w)")
# What ends in a sign that is no stray if nothing has opened it: "1)", "b)", 12" and the Smiths'.
_HARMLESS_END = re.compile(r"""(?:(?<!\S)(?:\d{1,2}|\w)[)）]|\d["”]|['’])\Z""")
_LONGEST_HARMLESS_END = 3


class _Pairing(NamedTuple):
    # The places of the two halves of each pair.
    pairs: list[tuple[int, int]]
    has_unopened: bool
    has_unclosed: bool


def is_balanced(text: str) -> bool:
    """Whether each bracket and quotation mark is closed after it is opened."""
    if _SIGN.search(text) is None or _has_only_plain_pairs(text):
        return True
    pairing = _pair_up(text)
    return not (pairing.has_unopened or pairing.has_unclosed)


def closes_unopened(text: str) -> bool:
    return _SIGN.search(text) is not None and _pair_up(text).has_unopened


def splits_pair(text: str, start: int, end: int) -> bool:
    """Whether a stretch of the text has one half of a pair, and the other stands outside it on the same line."""
    if _SIGN.search(text, start, end) is None or _has_only_plain_pairs(text[start:end]):
        return False
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end)
    if line_end < 0:
        line_end = len(text)
    inside = range(start - line_start, end - line_start)
    pairs = _pair_up(text[line_start:line_end]).pairs
    return any((opening in inside) != (closing in inside) for opening, closing in pairs)


def without_asides(text: str) -> str:
    """Leave out what stands in brackets or quotation marks."""
    kept = []
    position = 0
    for opening, closing in sorted(_pair_up(text).pairs):
        if opening >= position:
            kept.append(text[position : opening + 1])
        position = max(position, closing)
    return "".join(kept) + text[position:]


def _has_only_plain_pairs(text: str) -> bool:
    """Tell the usual case quickly, without pairing sign by sign."""
    return _SIGN.search(_PLAIN_PAIR.sub("", text)) is None


def _pair_up(text: str) -> _Pairing:
    text = _SMILEY.sub(lambda smiley: "." * len(smiley.group()), text)
    pairs = []
    has_unopened = False
    unclosed: dict[str, list[int]] = {}
    for match in _SIGN.finditer(text):
        place = match.start()
        waiting = unclosed.setdefault(_KIND[match.group()], [])
        may_open, may_close = _directions(text, place)
        opens_inner_quote = may_open and waiting[-1:] == [place - 1]
        if may_close and waiting and not opens_inner_quote:
            pairs.append((waiting.pop(), place))
        elif may_open:
            waiting.append(place)
        elif may_close and not _HARMLESS_END.search(text, max(0, match.end() - _LONGEST_HARMLESS_END), match.end()):
            has_unopened = True
    # What never closes was an apostrophe, as in "'Til Tuesday".
    unclosed.pop(_APOSTROPHES, None)
    return _Pairing(pairs, has_unopened, any(unclosed.values()))


def _directions(text: str, place: int) -> tuple[bool, bool]:
    """Tell whether the sign at a place may open a pair, and whether it may close one."""
    sign = text[place]
    if sign not in _QUOTE_MARKS:
        return sign in OPENING, sign in CLOSING
    before = text[place - 1 : place] or " "
    after = text[place + 1 : place + 2] or " "
    begins_word = before.isspace() or before in OPENING
    if sign in _APOSTROPHES:
        return begins_word and after.isalpha(), not begins_word and not after.isalnum()
    ends_word = not after.isalnum() and after not in OPENING
    if begins_word:
        # With a space on both sides, as the French set them, it may be either.
        return True, after.isspace() or (ends_word and sign in "»›”")
    return not ends_word, True
