"""Cuts JavaScript into words, signs and values, nested by their brackets, in linear time.

Any text gives tokens, also code that no browser would accept.
"""

import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field

from crawlers.formats.data.trees import Decimals
from crawlers.formats.limits import Allowance

# Unlike that of other data, it gives whole numbers as such, because they may be references or milliseconds.
JSON_DECODER = json.JSONDecoder(parse_float=Decimals, parse_constant=lambda _: None, strict=False)

_TOKEN = re.compile(
    r"""(?: \s++ | //[^\n]*+ | /\*.*?(?:\*/|\Z) | <!--[^\n]*+ )*+
    (?: (?P<word> (?:[^\W\d]|\$)[\w$]*+ )
      | (?P<opening> [\[{(] )
      | (?P<closing> [\]})] )
      | (?P<string> "(?:[^"\\\n]++|\\\r?.)*+"? | '(?:[^'\\\n]++|\\\r?.)*+'? )
      | (?P<template> `(?: [^`\\$]++ | \\. | \$\{(?:[^{}`]++|`[^`]*+`|\{[^{}]*+\})*+ | \$ )*+`? )
      | (?P<number> \.?\d[\w.]*+(?:(?<=[eE])[+-]\d++)? )
      | (?P<sign> \.\.\. | \?\.(?!\d) | => | [=!<>]=++ | (?:\|\||&&|\?\?|[-+*%])=? | . )
      | \Z )""",
    re.DOTALL | re.VERBOSE,
)
_REST_OF_REGEX = re.compile(r"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?)*+/?\w*+")
_BEFORE_REGEX = frozenset((*"=,;:!?+&|", "&&", "||", "=>", "==", "===", "return"))
_JSON_START = re.compile(r'(?:\[\s*+)*+\{\s*+"')
_CLOSING = {"[": "]", "{": "}", "(": ")"}
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "", "f": " ", "v": " ", "0": "", "\n": "", "\r\n": ""}
# How many times over a script may be read in vain as JSON, before the rest is left to the slower way.
_MOST_VAIN_READINGS = 20
_STEPS_FOR_A_TOKEN = 3
_LONGEST_NUMBER = 40
_LONGEST_JSON_START = 200


@dataclass(slots=True, eq=False)
class Constant:
    """A string, a number, or a whole piece of JSON. None stands for what only running the script would tell."""

    value: object


@dataclass(slots=True, eq=False)
class Brackets:
    opening: str
    tokens: "list[Token]" = field(default_factory=list)


Token = str | Constant | Brackets


def script_tokens(code: str, allowance: Allowance) -> list[Token]:
    """Give the outermost tokens. A whole piece of JSON is one."""
    opened = [Brackets("")]
    json_reader = _JsonReader(code)
    position = 0
    while True:
        found = _TOKEN.match(code, position)
        if found is None or found.lastgroup is None:
            break
        allowance.spend(_STEPS_FOR_A_TOKEN)
        kind = found.lastgroup
        text = found[kind]
        position = found.end()
        tokens = opened[-1].tokens
        if kind == "opening":
            value, end = json_reader.read(position - 1)
            if end:
                tokens.append(Constant(value))
                position = end
            else:
                opened.append(Brackets(text))
                tokens.append(opened[-1])
        elif kind == "closing":
            if text == _CLOSING.get(opened[-1].opening):
                opened.pop()
        elif text == "/" and (not tokens or tokens[-1] in _BEFORE_REGEX):
            regex = _REST_OF_REGEX.match(code, position)
            assert regex
            tokens.append(Constant(None))
            position = regex.end()
        elif kind in ("word", "sign"):
            tokens.append(text)
        elif kind == "number":
            tokens.append(Constant(_number(text)))
        else:
            tokens.append(Constant(_string(text)))
    for unclosed in opened:
        if unclosed.opening == "[":
            # The start of a list must not pass for all of it.
            unclosed.opening = "("
            unclosed.tokens.clear()
    return opened[0].tokens


class _JsonReader:
    """Reads the stretches of a script that are plain JSON, which is many times faster than by tokens."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._spare = _MOST_VAIN_READINGS * len(code)

    def read(self, start: int) -> tuple[object, int]:
        """Give the value that starts there and its end, which is 0 if there is none."""
        if self._spare > 0 and _JSON_START.match(self._code, start, start + _LONGEST_JSON_START):
            with suppress(ValueError, RecursionError):
                return JSON_DECODER.raw_decode(self._code, start)
            self._spare -= len(self._code)
        return None, 0


def _string(quoted: str) -> str | None:
    is_closed = len(quoted) > 1 and quoted.endswith(quoted[0])
    is_computed = quoted.startswith("`") and "${" in quoted
    if not is_closed or is_computed:
        return None
    if "\\" not in quoted:
        return quoted[1:-1]
    with suppress(ValueError):
        return str(JSON_DECODER.decode(quoted))
    text = _ESCAPE.sub(_unescaped, quoted[1:-1])
    # An emoji is written as the two halves of its UTF-16 form.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    if digits:
        return chr(min(int(digits, 16), sys.maxunicode))
    return _ESCAPED.get(escape[4], escape[4])


def _number(written: str) -> int | Decimals | None:
    """Give a whole number as one, also if a minifier wrote it as `17e11`, and a fraction as its text."""
    if len(written) > _LONGEST_NUMBER:
        return None
    with suppress(ValueError):
        return int(written.removesuffix("n"), 0)
    with suppress(ValueError):
        return int(written)
    try:
        number = float(written)
    except ValueError:
        return None
    if "e" in written.lower() and number.is_integer():
        return int(number)
    if written.startswith("."):
        return Decimals(f"0{written}")
    return Decimals(written)
