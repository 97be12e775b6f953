"""The parameters of a request, wherever they stand: in its path, its query, its form or its JSON.

They nest, as when a query holds GraphQL variables, or JSON holds a query. A change leaves all others as they are spelt.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import quote, unquote_plus, urlsplit

from crawlers.digests import digest
from crawlers.sources.request import SourceRequest

DEEPEST = 8

# The names that lead to a parameter, of which the first is "path", "query" or "body".
Place = tuple[str, ...]

_PAIRS = re.compile(r"[^\s=&/?]+=\S*")
# As in /page/2, /events-2.json and /2.
_NUMBER_IN_PATH = re.compile(r"(?:(?P<name>[a-z]+)[/=_-]?|/)(?P<value>\d{1,6})(?=/|\.\w+$|$)", re.IGNORECASE)
_GRAPHQL = re.compile(r"\s*(query\b[^{]*)?\{\s*\w")
_ARGUMENT = re.compile(r'(?<![$\w])(?P<name>\w+)\s*:\s*(?P<value>(?:0|[1-9][0-9]{0,8})\b|"[^"\\]*"|null\b)')
_VARIABLE = re.compile(r"\$(\w+)\s*:")


@dataclass(frozen=True, slots=True)
class PageRequest:
    """What differs between the requests for the pages of one list."""

    url: str = field(repr=False)
    # None for an address that is followed as a link.
    request: SourceRequest | None = None

    @property
    def body(self) -> Any:
        """The form or the JSON that is sent, parsed. None if there is neither."""
        if self.request is None:
            return None
        form = self.request.form
        return self.request.json if form is None else dict(form)

    @property
    def key(self) -> str:
        """Tells it from the others, and may be stored: a body can hold secrets."""
        if not (self.request and self.request.body):
            return self.url
        return f"{self.url}#{digest(self.request.body)}"

    def parameters(self) -> dict[Place, Any]:
        """Give each parameter's value. A GraphQL variable that is declared and not given has None."""
        address = urlsplit(self.url)
        found: dict[Place, Any] = {("path", name): match["value"] for name, match in _in_path(address.path).items()}
        found.update(_walk(("query",), _pairs(address.query)))
        if self.body is not None:
            found.update(_walk(("body",), self.body))
        return found

    def with_parameter(self, place: Place, value: int | str) -> Self:
        address = urlsplit(self.url)
        where, name, *inner = place
        if where == "body":
            assert self.request
            return replace(self, request=_with_body(self.request, name, _with_value(self.body, [name, *inner], value)))
        if where == "path":
            path = _with_match(address.path, _in_path(address.path)[name], str(value))
            return replace(self, url=address._replace(path=path).geturl())
        query = _with_pair(address.query, name, _with_value(_pairs(address.query).get(name), inner, value))
        return replace(self, url=address._replace(query=query).geturl())


def _with_body(request: SourceRequest, changed: str, body: Any) -> SourceRequest:
    form = request.form
    if form is None:
        return request.with_json(body)
    text = _as_text(body[changed])
    if changed not in dict(form):
        form.append((changed, text))
    # Names may repeat in a form.
    return request.with_form((name, text if name == changed else value) for name, value in form)


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return str(value)


def _walk(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    members = _members(value)
    if members is None:
        yield place, value
        return
    if len(place) > DEEPEST:
        return
    query = members.get("query")
    if isinstance(query, str) and _GRAPHQL.match(query):
        for name in _VARIABLE.findall(query):
            yield (*place, "variables", name), None
    for name, member in members.items():
        yield from _walk((*place, name), member)


def _members(value: Any) -> dict[str, Any] | None:
    """Give what a value holds, by name. None for a plain value."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {str(number): item for number, item in enumerate(value)}
    if not isinstance(value, str):
        return None
    if _GRAPHQL.match(value):
        return {match["name"]: json.loads(match["value"], strict=False) for match in _ARGUMENT.finditer(value)}
    # A cursor may end in "=", and is no pair.
    if _PAIRS.fullmatch(value.rstrip("=")):
        return _pairs(value)
    return _json_object(value)


def _with_value(holder: Any, names: list[str], value: int | str) -> Any:
    """Give the holder with a new value at the place that the names lead to. A number that was quoted stays so."""
    if not names:
        if isinstance(holder, str):
            return str(value)
        return value
    name, *inner = names
    members = _members(holder) or {}
    member = _with_value(members.get(name), inner, value)
    if isinstance(holder, list):
        return list((members | {name: member}).values())
    if not isinstance(holder, str):
        return members | {name: member}
    if _GRAPHQL.match(holder):
        arguments = {match["name"]: match for match in _ARGUMENT.finditer(holder)}
        if name not in arguments:
            return holder
        return _with_match(holder, arguments[name], json.dumps(member))
    if members and _json_object(holder) is None:
        return _with_pair(holder, name, member)
    return _as_text(members | {name: member})


def _json_object(text: str) -> dict[str, Any] | None:
    if not text.startswith("{"):
        return None
    try:
        parsed: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed


def _pairs(query: str) -> dict[str, Any]:
    pairs = (pair.partition("=") for pair in query.split("&") if pair)
    return {unquote_plus(name): unquote_plus(value) for name, _, value in pairs}


def _with_pair(query: str, name: str, value: Any) -> str:
    spelt = quote(_as_text(value), safe="", errors="replace")
    pairs = [pair for pair in query.split("&") if pair]
    for number, pair in enumerate(pairs):
        written, _, _ = pair.partition("=")
        if unquote_plus(written) == name:
            pairs[number] = f"{written}={spelt}"
            return "&".join(pairs)
    return "&".join([*pairs, f"{quote(name, safe='$')}={spelt}"])


def _in_path(path: str) -> dict[str, re.Match[str]]:
    return {match["name"] or "": match for match in _NUMBER_IN_PATH.finditer(path)}


def _with_match(text: str, match: re.Match[str], value: str) -> str:
    return text[: match.start("value")] + value + text[match.end("value") :]
