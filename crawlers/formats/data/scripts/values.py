"""Finds the values that a script writes out, without running it.

It follows what only passes data along: variables, assignments, `push`, `JSON.parse`, dates, and a function that is
called where it stands. Each token is read once, with no loops or conditions. All that is computed is None.
"""

import base64
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from crawlers.formats.data.scripts.tokens import JSON_DECODER, Brackets, Constant, Token, script_tokens
from crawlers.formats.data.trees import Decimals
from crawlers.formats.limits import Allowance, ShareSpent
from crawlers.formats.text import decode_references

_Tokens = deque[Token]

_WORDS = {"true": True, "false": False}
_PREFIXES = frozenset(("new", "var", "let", "const", "await"))
_GLOBALS = frozenset(("window", "self", "globalThis"))
_OPERATORS = frozenset((*"+-*/%<>?|&", "||", "&&", "??", "=>", "==", "===", "!=", "!==", "<=", ">="))
_CHANGES = frozenset(("+=", "-=", "*=", "%=", "||=", "&&=", "??="))
_JSON_TEXT = re.compile(r"""\s*+(?:\[\s*+)*+\{\s*+(?P<quote>"|&quot;|&q;|&\#0?34;|&\#x22;)|(?:%5B)?%7B%22""")
_ANGULAR_ESCAPES = {"&q;": '"', "&s;": "'", "&l;": "<", "&g;": ">", "&a;": "&"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WIDEST_GAP_IN_LIST = 10
_LONGEST_PATH = 200
# Making so many characters is one step of an allowance.
CHARACTERS_IN_A_STEP = 50


class ScriptReader:
    """Reads the scripts of one page, which share their variables."""

    def __init__(self) -> None:
        # Each list, object and string that is no part of another, by the name that it is assigned or passed to.
        self.found: list[tuple[str, Any]] = []
        self._variables: dict[str, Any] = {}
        self._allowance = Allowance(0, ValueError())

    def read(self, code: str, name: str, allowance: Allowance) -> None:
        """Add what a script has to `found`. One that takes too much work, or is nested too deeply, has nothing."""
        self._allowance = allowance
        first = len(self.found)
        try:
            self._keep(name, self._statements(script_tokens(code, allowance), name))
        except (ShareSpent, RecursionError):
            del self.found[first:]

    def _keep(self, name: str, value: object) -> None:
        if isinstance(value, dict | list | str):
            self.found.append((name, value))

    def _statements(self, code: list[Token], name: str) -> Any:
        """Read any code, and give what it returns."""
        tokens = deque(code)
        returned = None
        while tokens:
            if _take(tokens, "return"):
                self._keep(name, returned)
                returned = self._expression(tokens, name)
            else:
                self._statement(tokens, name)
        return returned

    def _statement(self, tokens: _Tokens, name: str) -> None:
        # What a variable holds was kept under its own name.
        is_written_out = not isinstance(tokens[0], str)
        value = self._expression(tokens, name)
        if is_written_out:
            self._keep(name, value)

    def _value(self, code: list[Token], name: str) -> Any:
        """Give the value of code that is one expression."""
        if len(code) == 1 and isinstance(code[0], Constant):
            return code[0].value
        tokens = deque(code)
        value = self._expression(tokens, name)
        if not tokens:
            return value
        self._keep(name, value)
        self._statements(list(tokens), name)
        return None

    def _expression(self, tokens: _Tokens, name: str) -> Any:
        operands = [self._operand(tokens, name)]
        operators = set()
        while tokens and tokens[0] in _OPERATORS:
            operators.add(tokens.popleft())
            operands.append(self._operand(tokens, name))
        if not operators:
            return operands[0]
        if operators == {"+"} and all(_is_text(operand) for operand in operands):
            self._charge(operands)
            return "".join(operands)
        for operand in operands:
            self._keep(name, operand)
        return None

    def _operand(self, tokens: _Tokens, name: str) -> Any:
        while tokens and tokens[0] in _PREFIXES:
            tokens.popleft()
        if not tokens:
            return None
        token = tokens.popleft()
        if isinstance(token, Constant):
            return self._follow(token.value, "", tokens, name)
        if isinstance(token, Brackets):
            return self._follow(self._bracketed(token, tokens, name), "", tokens, name)
        if token == "function":
            return self._function(tokens, name)
        if token in ("-", "!", "void"):
            return _unary(token, self._operand(tokens, name))
        if token in _WORDS:
            return _WORDS[token]
        if token[0].isalpha() or token[0] in "_$":
            return self._follow(self._variables.get(token), token, tokens, token)
        return None

    def _bracketed(self, brackets: Brackets, following: _Tokens, name: str) -> Any:
        inside = brackets.tokens
        if brackets.opening == "[":
            return self._items(inside, name)
        if brackets.opening == "{":
            return self._object_or_block(inside, name)
        if inside[:1] == ["function"] and isinstance(inside[-1], Brackets) and inside[-1].opening == "{":
            function = deque(inside[1:])
            call = _take_brackets(following, "(")
            if call:
                function.append(call)
            return self._function(function, name)
        *earlier, last = self._items(inside, name) or [None]
        for value in earlier:
            self._keep(name, value)
        return last

    def _items(self, code: list[Token], name: str) -> list[Any]:
        items = []
        for entry in _entries(code):
            if entry[0] != "...":
                items.append(self._value(entry, name))
            else:
                items += self._spread(entry, list, name)
        return items

    def _object_or_block(self, code: list[Token], name: str) -> dict[str, Any] | None:
        entries = _entries(code)
        is_block = ";" in code or (entries and not any(entry[1:2] == [":"] or entry[0] == "..." for entry in entries))
        if is_block:
            self._keep(name, self._statements(code, name))
            return None
        members: dict[str, Any] = {}
        for entry in entries:
            first = entry[0]
            key = str(first.value if isinstance(first, Constant) else first)
            if entry[1:2] == [":"] and not isinstance(first, Brackets):
                members[key] = self._value(entry[2:], key)
            elif first == "...":
                members.update(self._spread(entry, dict, name))
            elif len(entry) == 1 and key in self._variables:
                members[key] = self._variables[key]
            else:
                self._statements(entry, name)
        return members

    def _spread(self, entry: list[Token], kind: type, name: str) -> Any:
        value = self._value(entry[1:], name)
        if not isinstance(value, kind):
            return kind()
        self._charge([value])
        return value

    def _function(self, tokens: _Tokens, name: str) -> Any:
        """Read what follows the word `function`. If it is called there, give what it returns."""
        if tokens and isinstance(tokens[0], str):
            tokens.popleft()
        parameters = _take_brackets(tokens, "(")
        body = _take_brackets(tokens, "{")
        call = _take_brackets(tokens, "(")
        if parameters is None or body is None:
            return None
        arguments = []
        if call:
            arguments = self._items(call.tokens, name)
        names = [token for token in parameters.tokens if isinstance(token, str) and token != ","]
        shadowed = {parameter: self._variables.get(parameter) for parameter in names}
        self._variables.update(dict.fromkeys(names))
        self._variables.update(zip(names, arguments, strict=False))
        first = len(self.found)
        returned = self._statements(body.tokens, name)
        self._variables.update(shadowed)
        if call and returned is not None:
            # The variables from which it built its result are no data of their own.
            pieces = set(map(id, containers(returned, self._allowance)))
            self.found[first:] = [found for found in self.found[first:] if id(found[1]) not in pieces]
            return returned
        for value in (returned, *arguments):
            self._keep(name, value)
        return None

    def _follow(self, value: Any, path: str, tokens: _Tokens, name: str) -> Any:
        """Read the members, calls and assignment after a value. `path` is as in `app.events`, and `name` its end."""
        holder = None
        holder_name = name
        key = None
        while tokens:
            token = tokens[0]
            if token in (".", "?.") or (isinstance(token, Brackets) and token.opening == "["):
                holder = value
                holder_name = name
                key = self._key(tokens, name)
                path = str(key) if path in _GLOBALS else f"{path}.{key}"[-_LONGEST_PATH:]
                if isinstance(key, str) and (not isinstance(token, Brackets) or path == key):
                    name = key
                value = _member(holder, key, self._variables.get(path))
            elif isinstance(token, Brackets) and token.opening == "(":
                tokens.popleft()
                value = self._call(path, holder, holder_name, self._items(token.tokens, name))
                holder = None
                path = ""
            elif token == "=" or token in _CHANGES:
                tokens.popleft()
                return self._assign(holder, key, path, name, self._expression(tokens, name), token == "=")
            else:
                break
        return value

    def _key(self, tokens: _Tokens, name: str) -> Any:
        token = tokens.popleft()
        key = None
        if isinstance(token, Brackets):
            key = self._value(token.tokens, name)
        elif tokens and isinstance(tokens[0], str):
            key = tokens.popleft()
        if isinstance(key, int) or (isinstance(key, str) and len(key) <= _LONGEST_PATH):
            return key
        return None

    def _assign(self, holder: Any, key: Any, path: str, name: str, value: Any, is_whole: bool) -> Any:
        if not is_whole:
            self._keep(name, value)
            value = None
        if isinstance(holder, dict) and key is not None:
            holder[str(key)] = value
        elif isinstance(holder, list) and isinstance(key, int) and 0 <= key <= len(holder) + _WIDEST_GAP_IN_LIST:
            holder += [None] * (key + 1 - len(holder))
            holder[key] = value
        else:
            self._variables[path] = value
            self._keep(name, value)
        return value

    def _call(self, path: str, holder: Any, holder_name: str, arguments: list[Any]) -> Any:
        name = path.rpartition(".")[2]
        convert = _CONVERSIONS.get(path)
        if convert:
            self._charge(arguments)
            with suppress(ValueError, TypeError, AttributeError, OverflowError):
                return convert(*arguments)
        if name == "push" and isinstance(holder, list):
            holder += arguments
            return None
        self._keep(holder_name, holder)
        if _is_record(arguments):
            self._keep(name, [arguments])
        if name in ("push", "concat"):
            name = holder_name
        for argument in arguments:
            self._keep(name, argument)
        return None

    def _charge(self, values: list[Any]) -> None:
        """Pay for copying values, since a few lines can double them again and again."""
        for value in values:
            if isinstance(value, str):
                self._allowance.spend(len(value) // CHARACTERS_IN_A_STEP)
            elif isinstance(value, dict | list):
                self._allowance.spend(len(value))


def _take(tokens: _Tokens, word: str) -> bool:
    is_next = tokens[0] == word
    if is_next:
        tokens.popleft()
    return is_next


def _take_brackets(tokens: _Tokens, opening: str) -> Brackets | None:
    token = next(iter(tokens), None)
    if isinstance(token, Brackets) and token.opening == opening:
        tokens.popleft()
        return token
    return None


def _entries(code: list[Token]) -> list[list[Token]]:
    """Split code at its commas."""
    return [list(entry) for is_comma, entry in groupby(code, lambda token: token == ",") if not is_comma]


def _is_record(arguments: list[Any]) -> bool:
    """Tell whether a call is like `addShow("Jazz", "2027-03-01", 12)`, which is made for each record."""
    known = [argument for argument in arguments if argument is not None]
    return len(known) > 2 and all(isinstance(argument, str | int) for argument in known) and any(map(_is_text, known))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, Decimals)


def _unary(operator: str, value: Any) -> Any:
    if operator == "!" and isinstance(value, int):
        return not value
    if operator == "-" and isinstance(value, int):
        return -value
    if operator == "-" and isinstance(value, Decimals):
        return Decimals(f"-{value}")
    return None


def _member(holder: Any, key: Any, default: Any) -> Any:
    if isinstance(holder, dict):
        return holder.get(str(key))
    if isinstance(holder, list) and isinstance(key, int) and 0 <= key < len(holder):
        return holder[key]
    return default


def containers(root: object, allowance: Allowance) -> Iterator[Any]:
    """Yield each list and object once, in the order of the source. One may be changed when it is yielded."""
    seen = {}
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict | list) and id(node) not in seen:
            seen[id(node)] = node
            allowance.spend(len(node))
            yield node
            waiting += reversed(node.values() if isinstance(node, dict) else node)


def json_in_text(text: str) -> Any:
    """Give the object or list of objects that a text holds as JSON, perhaps escaped, or else the text."""
    start = _JSON_TEXT.match(text)
    if start is None:
        return text
    unescaped = text
    if start["quote"] is None:
        unescaped = unquote(text)
    elif start["quote"] == "&q;":
        for escape, character in _ANGULAR_ESCAPES.items():
            unescaped = unescaped.replace(escape, character)
    elif start["quote"] != '"':
        unescaped = decode_references(text)
    with suppress(ValueError, RecursionError):
        return JSON_DECODER.decode(unescaped)
    return text


def utc_moment(milliseconds: int) -> str:
    return (_EPOCH + timedelta(milliseconds=milliseconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def _date(first: Any, month: Any = ..., day: Any = 1, *clock: Any) -> str:
    if month is ... and isinstance(first, str):
        return first
    if month is ...:
        return utc_moment(first)
    named = date(first, month + 1, day)  # Its months count from 0.
    if clock:
        return datetime.combine(named, time(*clock[:3])).isoformat()
    return named.isoformat()


def _array(*items: Any) -> list[Any]:
    is_length = len(items) == 1 and isinstance(items[0], int)
    return [] if is_length else list(items)


def _same(value: Any) -> Any:
    return value


# The calls that give their argument in another form. They raise for an argument that does not suit them.
_CONVERSIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("JSON.parse", "$.parseJSON", "jQuery.parseJSON"), JSON_DECODER.decode),
    **dict.fromkeys(("Object.freeze", "Set", "URL", "BigInt", "moment", "dayjs"), _same),
    "Date": _date,
    "Array": _array,
    "Object": dict,
    "Object.create": lambda _: {},
    "Map": lambda pairs=(): {str(key): value for key, value in pairs if isinstance(key, str | int)},
    "atob": lambda text: base64.b64decode(text).decode(),
    "decodeURIComponent": unquote,
}
