"""Joints that pass over a field or two, which other rows may lack."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from crawlers.patterns.joints import Joint, Layout, Neighbour
from crawlers.patterns.nodes import DIGITS, Slot
from crawlers.patterns.tokens import CLOSING, OPENING

MOST_OMITTED = 2

_CLINGS_AFTER = re.compile(rf"""[\w{DIGITS}%°”"'{re.escape(CLOSING)}]""")
_CLINGS_BEFORE = re.compile(rf"""[\w{DIGITS}#$€£“"'{re.escape(OPENING)}]""")


def omissions(
    layout: Layout, fields: Mapping[Slot, Neighbour], keep_first: bool
) -> Iterator[tuple[Joint, str, tuple[Slot, ...], bool]]:
    """(joint, the text that would stand there, the fields left out, whether a neighbour may hide one of them)."""
    pending: list[tuple[Slot | None, tuple[Slot, ...], str]] = []
    for (left, right), (before, *_) in layout.items():
        if right and (left or not keep_first):
            pending.append((left, (right,), before))
    for left, omitted, before in pending:
        for (source, right), (after, *_) in layout.items():
            if source != omitted[-1] or (left is None and right is None):
                continue
            if (left, right) not in layout:
                loose = [text for slot, text in ((left, before), (right, after)) if slot and not fields[slot].rigid]
                is_free = not all(fields[slot].rigid for slot in omitted)
                may_hide = any(is_free or not text.strip(" ") for text in loose)
                for between in _closed_up(before, after, left is None, right is None):
                    yield (left, right), between, omitted, may_hide
            if right and len(omitted) < MOST_OMITTED:
                pending.append((left, (*omitted, right), before))


def clinging_after(between: str) -> str:
    """What belongs to the field before it, like "kg" or a closing bracket."""
    return "".join(takewhile(_CLINGS_AFTER.match, between))


def clinging_before(between: str) -> str:
    return "".join(takewhile(_CLINGS_BEFORE.match, reversed(between)))[::-1]


def _closed_up(before: str, after: str, at_start: bool, at_end: bool) -> list[str]:
    """A field leaves with one of the two separators around it."""
    suffix, first, _ = _split(before, at_start, at_end=False)
    _, second, prefix = _split(after, at_start=False, at_end=at_end)
    middles = [first] if at_start else [second] if at_end else [first, second]
    texts = [suffix + middle + prefix for middle in dict.fromkeys(middles)]
    return [text for text in texts if text or at_start or at_end]


def _split(between: str, at_start: bool, at_end: bool) -> tuple[str, str, str]:
    prefix = "" if at_end else clinging_before(between)
    rest = between.removesuffix(prefix)
    suffix = "" if at_start else clinging_after(rest)
    return suffix, rest.removeprefix(suffix), prefix
