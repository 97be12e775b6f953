"""How a source is asked for beyond its address: a method, a form or JSON, and headers."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from crawlers.errors import FieldmarkError
from crawlers.sources import dates
from crawlers.sources.address import Address, may_share_secrets
from crawlers.sources.headers import check_header, is_own_header
from crawlers.sources.keys import REDACTED, Parameter
from crawlers.sources.transport import Payload

FORM_TYPE = "application/x-www-form-urlencoded"
JSON_TYPE = "application/json"
# The others are not for reading.
METHODS = ("GET", "POST", "PUT", "QUERY", "REPORT", "SEARCH")
LONGEST_REQUEST = 1_000_000
MOST_HEADERS = 50

# These only say what kind of answer is wanted. Every other header's value is a secret.
_PUBLIC_HEADER = re.compile(
    r"accept: [a-z*]+/[a-z0-9*.+-]+(?:[,;] ?[a-z0-9*./+=-]+)*|x-requested-with: xmlhttprequest"
    r"|accept-language: (?:(?:[a-z]{2,3}(?:-[a-z0-9]{2,4})*|\*)(?:;q=[0-9.]+)?(?:, ?|$))+"
    r"|content-type: application/json",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(r'multipart/form-data;\s*boundary="?([^";]+)', re.IGNORECASE)
_TEXT_PART = re.compile(
    r'\r\nContent-Disposition: form-data; name="([^"]*)"\r\n\r\n(.*)\r\n', re.DOTALL | re.IGNORECASE
)
# A string of JSON, and the one that is its value if it is a name.
_NAMED_STRING = re.compile(r'("(?:[^"\\]|\\.)*+")(?:(\s*+:\s*+)("(?:[^"\\]|\\.)*+"))?')

Pairs = Iterable[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class SourceRequest:
    method: str = "GET"
    # As it is sent, but for its dates. Parsed, it would lose the order of its keys in the database.
    body: str = field(default="", repr=False)
    content_type: str = ""
    # One with a blank value is still to be filled in, and is not sent.
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    # A page that is opened first, for the cookies and the tokens that the request needs fresh.
    form_page: str = field(default="", repr=False)

    @property
    def is_json(self) -> bool:
        return "json" in self.content_type.lower()

    @property
    def is_urlencoded(self) -> bool:
        return self.content_type.lower().startswith(FORM_TYPE)

    @property
    def json(self) -> Any:
        """The body's value, or None if it is no JSON."""
        if not self.is_json:
            return None
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    @property
    def form(self) -> list[tuple[str, str]] | None:
        """The body's fields, or None if it is no form. Bytes that are not UTF-8 are kept as surrogates."""
        if self.is_urlencoded:
            # A placeholder's plus sign is no space.
            body = dates.PLACEHOLDER.sub(lambda found: found[0].replace("+", "%2B"), self.body)
            return parse_qsl(body, keep_blank_values=True, errors="surrogateescape")
        boundary = _BOUNDARY.match(self.content_type)
        if boundary is None:
            return None
        parts = [_TEXT_PART.fullmatch(part) for part in self.body.split(f"--{boundary[1]}")[1:-1]]
        if not parts or not all(parts):
            return None
        return [(part[1], part[2]) for part in parts if part]

    @property
    def texts(self) -> list[tuple[str, str]]:
        """A form's fields, or the JSON's named texts, however deep they stand."""
        if self.json is None:
            return self.form or []
        return [(json.loads(name), json.loads(text)) for name, _, text in _NAMED_STRING.findall(self.body) if text]

    def with_texts(self, change: Callable[[str, str], str]) -> Self:
        """Give each of `texts` the value that `change` makes of its name and value. The rest stays as it is written."""
        if self.json is None:
            fields = self.form or []
            changed = [(name, change(name, value)) for name, value in fields]
            return self if changed == fields else self.with_form(changed)

        def rewritten(found: re.Match[str]) -> str:
            if found[3] is None:
                return found[0]
            value = json.loads(found[3])
            new_value = change(json.loads(found[1]), value)
            return found[0] if new_value == value else found[1] + found[2] + json.dumps(new_value, ensure_ascii=False)

        return replace(self, body=_NAMED_STRING.sub(rewritten, self.body))

    @property
    def secret_fields(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.texts if Parameter(name, value).is_credential]

    @property
    def left_out_fields(self) -> list[str]:
        """The names of the secret fields whose values someone still has to give."""
        return [name for name, value in self.texts if value == REDACTED]

    def without_secret_fields(self, stand_in: str = REDACTED) -> Self:
        def shown(name: str, value: str) -> str:
            return stand_in if value != REDACTED and Parameter(name, value).is_credential else value

        return self.with_texts(shown)

    def with_left_out(self, secrets: Pairs) -> Self:
        """Take the values that a definition lacks: each for the field of its name, or else as a header."""
        given = dict(secrets)
        fields = self.left_out_fields
        request = self.with_texts(lambda name, value: given.get(name, value) if value == REDACTED else value)
        return request.with_headers([*self.headers, *(pair for pair in given.items() if pair[0] not in fields)])

    def with_json(self, value: Any) -> Self:
        body = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return replace(self, body=body, content_type=self.content_type if self.is_json else JSON_TYPE)

    def with_form(self, fields: Pairs) -> Self:
        boundary = _BOUNDARY.match(self.content_type)
        if boundary:
            line = f"--{boundary[1]}"
            parts = [f'\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n' for name, value in fields]
            return replace(self, body=line.join(["", *parts, "--\r\n"]))
        pairs = list(fields)
        body = dates.with_written_placeholders(urlencode(pairs, errors="surrogateescape"), str(pairs))
        return replace(self, body=body, content_type=self.content_type if self.is_urlencoded else FORM_TYPE)

    def with_headers(self, headers: Pairs) -> Self:
        """Take these headers, without those that Fieldmark sets itself. Raise FieldmarkError for a malformed one."""
        content_type = self.content_type
        kept = {}
        for name, value in headers:
            check_header(name, value)
            if name.lower() == "content-type" and self.method != "GET":
                content_type = value.strip()
            elif not is_own_header(name):
                kept[name.lower()] = (name, value.strip())
        return replace(self, content_type=content_type, headers=tuple(kept.values()))

    def without_headers(self, *lower_names: str) -> Self:
        return replace(self, headers=tuple(pair for pair in self.headers if pair[0].lower() not in lower_names))

    def header(self, name: str) -> str:
        return next((value for each, value in self.headers if each.lower() == name.lower()), "")

    @property
    def public_headers(self) -> dict[str, str]:
        return {name: value for name, value in self.headers if _PUBLIC_HEADER.fullmatch(f"{name}: {value}")}

    @property
    def secret_headers(self) -> dict[str, str]:
        public = self.public_headers
        return {name: value for name, value in self.headers if value and name not in public}

    @property
    def has_dates(self) -> bool:
        return any(map(dates.has_dates, [self.body, self.form_page, *dict(self.headers).values()]))

    def on(self, day: date) -> Self:
        """Return the request with its dates filled in."""
        fill = dates.with_date
        if self.is_json:
            fill = dates.json_with_date
        elif self.is_urlencoded:
            fill = dates.escaped_with_date
        headers = tuple((name, dates.with_date(value, day)) for name, value in self.headers)
        form_page = dates.escaped_with_date(self.form_page, day)
        return replace(self, body=fill(self.body, day), headers=headers, form_page=form_page)

    def payload(self) -> Payload:
        headers = {name: value for name, value in self.headers if value}
        if self.method == "GET":
            return Payload(headers=headers)
        if self.content_type:
            headers["Content-Type"] = self.content_type
        return Payload(self.method, self.body.encode(errors="surrogateescape"), headers)

    def for_link(self, source_url: str, url: str) -> "SourceRequest":
        """Return how a page that the source leads to is asked for: with its headers, if it is at the same origin."""
        if not self.headers or not may_share_secrets(source_url, url):
            return PLAIN_REQUEST
        headers = self.headers
        if Address.parse(url).target.partition("?")[0] != Address.parse(source_url).target.partition("?")[0]:
            # Asked for as data, a record's own page would not be a web page.
            headers = self.without_headers("accept", "x-requested-with").headers
        return SourceRequest(headers=headers)

    def check(self, url: str) -> None:
        """Raise FieldmarkError if this cannot be sent to the source at `url`."""
        if self.method not in METHODS:
            raise FieldmarkError("Fieldmark only reads, so a request's method is GET or POST.")
        if self.body and self.method == "GET":
            raise FieldmarkError("A GET request sends no form and no JSON. Use POST, or put the values in the address.")
        if len(self.headers) > MOST_HEADERS:
            raise FieldmarkError(f"A request can have at most {MOST_HEADERS} headers.")
        if len(self.body) + sum(len(name) + len(value) for name, value in self.headers) > LONGEST_REQUEST:
            raise FieldmarkError(f"A request can have at most {LONGEST_REQUEST:,} characters.")
        if re.search(r"[\x00\ud800-\udfff]", self.body):
            raise FieldmarkError(
                "The request sends something that is not text, such as a file, which Fieldmark cannot."
            )
        if self.form_page and not may_share_secrets(url, self.form_page):
            raise FieldmarkError("The page with the form must be at the same site as the address.")


PLAIN_REQUEST = SourceRequest()


def readable_form(request: SourceRequest) -> list[tuple[str, str]] | None:
    """Return the fields of an ordinary form, or None if the body says more than they would."""
    if not request.is_urlencoded or not all("=" in pair for pair in request.body.split("&") if pair):
        return None
    fields = request.form or []
    is_one_line_each = all(f"{name}{value}".isprintable() and "=" not in name for name, value in fields)
    return fields if is_one_line_each else None
