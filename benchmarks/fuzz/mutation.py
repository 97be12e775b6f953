"""Seeded changes that know about tags, numbers and JSON, so that most inputs get past a reader's first check."""

import copy
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

_TOKEN = re.compile(r"<[^<>]{0,200}>|&#?\w+;|\d+|[^\W\d]+|.", re.DOTALL)
_INNER_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_LONGEST_REPEAT = 30_000

NUMBERS = (
    *("0", "00", "1", "-1", "13", "24", "29", "31", "32", "60", "99", "366", "0000", "0001", "1969", "9999", "65536"),
    *("00010101", "99991231", "235960", "2147483648", "9" * 20, "9" * 5000, "1e999", "²", "٣", "１２", "①", "½"),
)
CHARACTERS = (
    *"\0\x01\t\n\r\x0b\x1c\x7f\x85\xa0\xad\u0301\u200b\u200d\u2028\u202e\ufeff\ufffd\uffff\ud800İßﬃǆ😀年月日",
    *" \"'\\/<>&=%#?@:;,.|-–+*()[]{}$€_",
)
SNIPPETS = (
    *("<![CDATA[", "]]>", "<!--", "-->", "<?x", "&#0;", "&#xD800;", "&#1114112;", "&nbsp;", "&amp;lt;", "<x:y>"),
    *(' xmlns:x=""', ' xml:base="//["', "<br>", "<p>", "</p>", "<b>", "<li>", "<table>", "<tr>", "<td rowspan=0>"),
    *("<td colspan=999>", "<template>", "<svg>", "<frameset>", "<plaintext>", "<h2></h2>", "<a href='//['>", "\\ud800"),
    *("javascript:", "//[", "http://a:b", "%00", "xn--", "Feb", "pm", "tomorrow", "days ago", " to ", "Z", "+24:00"),
    *("SECONDLY", "YEARLY", ";BYWEEKNO=53", ";BYYEARDAY=-366", ";BYHOUR=25", ";INTERVAL=0", " OR ", " NOT ", "\r\n"),
)
VALUES: tuple[Any, ...] = (
    *(None, True, False, 0, -1, 1, 2, 7, 10**6, 10**30, 1.5, float("inf"), float("nan"), "", " ", "0", "a\0", "\ud800"),
    *([], {}, [[]], [None], [""], [0, 1], {"": ""}, {"text": "a"}, "x" * 2000, "date", "price", "title", "__class__"),
)


def mutated_text(chance: Random, text: str, others: Sequence[str] = (), most: int = 4) -> str:
    for _ in range(chance.randint(1, most)):
        tokens = (_TOKEN if chance.random() < 0.6 else _INNER_TOKEN).findall(text) or [""]
        _change(chance, tokens, chance.choice([text, *others]))
        text = "".join(tokens)
    return text


def _change(chance: Random, tokens: list[str], other: str) -> None:
    start = chance.randrange(len(tokens))
    end = _end_of_piece(chance, tokens, start)
    piece = tokens[start:end]
    numbers = [place for place, token in enumerate(tokens) if token.isdigit()] or [start]
    match chance.randrange(10):
        case 0:
            del tokens[start:end]
        case 1:
            tokens[start:end] = piece * min(chance.choice([2, 2, 3, 30, 3000]), _most_repeats(piece))
        case 2:
            del tokens[start:end]
            tokens.insert(chance.randint(0, len(tokens)), "".join(piece))
        case 3:
            theirs = _TOKEN.findall(other) or [""]
            first = chance.randrange(len(theirs))
            tokens[start : chance.choice([start, end])] = theirs[first : _end_of_piece(chance, theirs, first)]
        case 4 | 5:
            tokens[chance.choice(numbers)] = chance.choice(NUMBERS)
        case 6 | 7:
            tokens[start : start + chance.randrange(2)] = [chance.choice(CHARACTERS)]
        case 8:
            tokens[start : start + chance.randrange(2)] = [chance.choice(SNIPPETS)]
        case _:
            added = chance.choice([*CHARACTERS, *SNIPPETS]) + chance.choice(["", "", " ", "a", "1"])
            tokens.insert(start, added * chance.choice([2, 2, 300, _most_repeats([added])]))


def _most_repeats(piece: list[str]) -> int:
    return _LONGEST_REPEAT // (sum(map(len, piece)) + 1) + 1


def _end_of_piece(chance: Random, tokens: list[str], start: int) -> int:
    """A whole element if one opens here, else a few tokens or the rest of the line."""
    opening = re.match(r"<([\w:]+)", tokens[start])
    last = f"</{opening[1]}>" if opening else chance.choice(["\n", "", ""])
    if last and last in tokens[start:]:
        return tokens.index(last, start) + 1
    return start + chance.choice([1, 1, 2, 5])


def mutated_bytes(chance: Random, data: bytes) -> bytes:
    changed = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(changed))
        changed[start : start + chance.choice([0, 1, 1, 4, 100, len(data)])] = chance.randbytes(chance.randrange(5))
    return bytes(changed)


def mutated_file(chance: Random, files: Sequence[bytes]) -> bytes:
    seed, other = (chance.choice(files).decode(errors="replace") for _ in range(2))
    encoding = chance.choice(["utf-8"] * 12 + ["utf-8-sig", "utf-16", "cp1252"])
    data = mutated_text(chance, seed, [other]).encode(encoding, "replace")
    return mutated_bytes(chance, data) if chance.random() < 0.05 else data


def mutated_json(chance: Random, data: Any) -> Any:
    holder = [copy.deepcopy(data)]
    for _ in range(chance.choice([1, 1, 2])):
        places = list(_places(holder))
        parent, key = chance.choice(places)
        value, kind = parent[key], chance.randrange(7)
        if kind == 0 and parent is not holder:
            del parent[key]
        elif kind == 1:
            source, source_key = chance.choice(places)
            parent[key] = copy.deepcopy(source[source_key])
        elif kind == 2 and isinstance(parent, dict):
            parent[mutated_text(chance, key, most=1)] = parent.pop(key)
        elif kind in (3, 4) and isinstance(value, str):
            parent[key] = mutated_text(chance, value, most=2)
        elif kind in (3, 4) and isinstance(value, list):
            parent[key] = [copy.deepcopy(item) for item in value * chance.choice([2, 30])]
        else:
            parent[key] = copy.deepcopy(chance.choice(VALUES))
    return holder[0]


def _places(parent: Any) -> Iterator[tuple[Any, Any]]:
    for key in parent if isinstance(parent, dict) else range(len(parent)) if isinstance(parent, list) else ():
        yield parent, key
        yield from _places(parent[key])
