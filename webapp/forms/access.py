"""A source's address and how it is asked for, as the forms for adding and for the settings have them.

No secret is ever written into a page. A stored one is shown as dots, and those of a form that comes back with an error
travel in it encrypted.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django import forms

from crawlers import FieldmarkError
from crawlers.sources import FetchError, Source, clean_address, without_credentials
from crawlers.sources.address import may_share_secrets
from crawlers.sources.curl import is_command, parse_curl
from crawlers.sources.dates import MOST_MONTHS
from crawlers.sources.keys import REDACTED
from crawlers.sources.request import PLAIN_REQUEST, SourceRequest, readable_form
from crawlers.sources.tokens import missing_headers
from webapp.forms.fields import set_choices
from webapp.forms.sign_in import SignInFields
from webapp.sealing import seal, unseal

NO_SOURCE = Source("")
HIDDEN_VALUE = "••••••••"
SECONDS_TO_MEND_A_FORM = 24 * 60 * 60

_CODE_BOX = {"rows": 3, "spellcheck": "false", "autocomplete": "off", "class": "code"}


class AccessForm(SignInFields):
    """Once it is valid, `source` is what it describes. A field that was not sent leaves its part as it was."""

    # These stand under "How it is asked for".
    FOLDED = ("method", "body", "form_page", "headers", "months")

    url = forms.CharField(
        label="Address",
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off", "spellcheck": "false"}),
    )
    method = forms.ChoiceField(choices=[("GET", "GET: just open it"), ("POST", "POST: send a form")], required=False)
    body = forms.CharField(
        label="What is sent",
        required=False,
        help_text="A form's fields, one on each line, such as “city=Ghent”. Or JSON. A key is shown as dots.",
        widget=forms.Textarea(_CODE_BOX),
    )
    form_page = forms.CharField(
        label="Page to open first",
        required=False,
        help_text="The page with the search form, if the site wants its cookies or hidden values fresh each time.",
        widget=forms.TextInput({"inputmode": "url"}),
    )
    headers = forms.CharField(
        label="Headers and cookies",
        required=False,
        help_text="One on each line, such as “X-Api-Key: abc” or “Cookie: city=Ghent”. The values go only to this "
        "site, and are never shown again. Leave the dots to keep one.",
        widget=forms.Textarea(_CODE_BOX),
    )
    months = forms.IntegerField(
        label="Months to read",
        required=False,
        min_value=1,
        max_value=MOST_MONTHS,
        help_text="From this month on. Write {year}, {month} or {day} where today's date belongs.",
    )
    earlier = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, source: Source = NO_SOURCE, **options: Any) -> None:
        super().__init__(data, **options)
        self.source = source
        earlier = "earlier" in self.data and _unsealed(self.data["earlier"])
        if earlier:
            # An exception may have been revoked since.
            self.source = replace(earlier, robots_exception=None)
            if earlier.url == source.url:
                self.source = replace(earlier, robots_exception=source.robots_exception)
        self._show(self.source)

    def drop_fields(self, *names: str) -> None:
        for name in names:
            del self.fields[name]

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in super().visible_fields() if field.name not in (*self.FOLDED, *self.SIGN_IN)]

    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FOLDED if name in self.fields]

    @property
    def is_for_site(self) -> bool:
        return False

    @property
    def is_unfolded(self) -> bool:
        has_errors = any(field.errors for field in self.folded_fields())
        return has_errors or bool(_missing_secrets(self.source.request))

    @property
    def summary(self) -> str:
        """Say in a few words what is folded away."""
        request = self.source.request
        is_set = {
            request.method: request.method != "GET",
            "with headers": bool(request.headers),
            f"{self.source.months} months": self.source.months > 1,
        }
        return ", ".join(words for words in is_set if is_set[words])

    def clean(self) -> None:
        if "url" not in self.fields:
            return
        pasted = self.cleaned_data.get("url", "")
        before = self.source
        steps: list[tuple[str, Callable[[Any], None]]] = [
            ("url", self._take_address),
            ("headers", self._take_headers),
            ("months", self._take_months),
        ]
        if not is_command(pasted):
            steps += [("body", self._take_body), ("form_page", self._take_form_page)]
        mistyped = {}
        for name, take in steps:
            if name not in self.data or name not in self.cleaned_data:
                continue
            try:
                take(self.cleaned_data[name])
            except FieldmarkError as error:
                self.add_error(name, str(error))
                mistyped[name] = self.data[name]
        if not self.errors and "sign_in_password" in self.data:
            self._take_sign_in()
        if not self.errors:
            self._check(before)
        self._show_again(mistyped)

    def _take_address(self, text: str) -> None:
        if is_command(text):
            pasted = parse_curl(text)
            self.source = replace(self._at(pasted.url), request=pasted.request)
        elif text != self.source.shown_url:
            # The form never shows a password, so an address that comes back as it was shown keeps its own.
            self.source = self._at(clean_address(text))

    def _take_sign_in(self) -> None:
        try:
            self.source = replace(self.source, sign_in=self.typed_sign_in())
        except FieldmarkError as error:
            self.add_error("sign_in_url" if isinstance(error, FetchError) else "sign_in_password", str(error))

    def _at(self, url: str) -> Source:
        return self.source.at(url) if self.source.url else replace(self.source, url=url)

    def _is_edited(self, name: str) -> bool:
        typed = str(self.data.get(name, self.initial[name]))
        return typed.split() != str(self.initial[name]).split()

    def _take_headers(self, text: str) -> None:
        if not self._is_edited("headers"):
            return
        request = self.source.request
        headers = []
        if is_command(self.data.get("url", "")):
            headers = list(request.headers)
        for name, value in typed_headers(text):
            headers.append((name, request.header(name) if _is_left_hidden(value) else value))
        self.source = replace(self.source, request=self._with_method(request).with_headers(headers))

    def _take_months(self, months: int | None) -> None:
        self.source = replace(self.source, months=months or 1)

    def _take_body(self, text: str) -> None:
        request = self._with_method(self.source.request)
        if self._is_edited("body"):
            request = _with_kept_fields(_with_typed_body(request, text), request)
        self.source = replace(self.source, request=request)

    def _with_method(self, request: SourceRequest) -> SourceRequest:
        """Whoever fills in what is sent means POST."""
        if is_command(self.data.get("url", "")):
            return request
        if self._is_edited("method"):
            return replace(request, method=self.cleaned_data.get("method") or request.method)
        if request.method == "GET" and self.cleaned_data.get("body"):
            return replace(request, method="POST")
        return request

    def _take_form_page(self, text: str) -> None:
        if self._is_edited("form_page"):
            form_page = text and without_credentials(clean_address(text))
            self.source = replace(self.source, request=replace(self.source.request, form_page=form_page))

    def _check(self, before: Source) -> None:
        source = self.source
        if self.is_for_site:
            if source.request != PLAIN_REQUEST or source.has_dates or source.sign_in:
                self.add_error("url", "A news site is read by its address alone, without headers, dates or a sign-in.")
            return
        try:
            source.request.check(source.url)
        except FieldmarkError as error:
            self.add_error("body", str(error))
        if source.months > 1 and not source.has_dates:
            self.add_error("months", "To read several months, write {month} where the month belongs.")
        known = {name for name, value in [*before.request.headers, *before.request.secret_fields] if value}
        left_behind = [name for name in _missing_secrets(source.request) if name in known]
        if left_behind and before.url and not may_share_secrets(before.url, source.url):
            self.add_error(
                "body" if source.request.left_out_fields else "headers",
                f"The address is now at another site, to which the value of {' and '.join(left_behind)} is not taken "
                "along. Type it again, or remove its line.",
            )

    def _show(self, source: Source) -> None:
        request = source.request
        public = request.public_headers
        headers = [f"{name}: {public.get(name, value and HIDDEN_VALUE)}" for name, value in request.headers]
        shown = {
            "url": source.shown_url,
            "method": request.method,
            "body": _shown_body(request.without_secret_fields(HIDDEN_VALUE)),
            "form_page": request.form_page,
            "headers": "\n".join(headers),
            "months": source.months,
        }
        self.initial = {**self.initial, **shown}
        self.show_sign_in(source.sign_in)
        if "method" in self.fields and request.method not in ("GET", "POST"):
            set_choices(self.fields["method"], [("GET", "GET"), (request.method, request.method)])

    def _show_again(self, mistyped: dict[str, str]) -> None:
        """Replace what was sent by what may be shown of it, in case the form comes back."""
        self._show(self.source)
        data = {name: self.data[name] for name in self.data}
        data |= {name: self.initial[name] for name in ("url", *self.FOLDED) if name in self.initial}
        data |= {name: without_credentials(text) for name, text in mistyped.items() if _may_be_shown(name, text)}
        self.data = data | {"earlier": seal([self.source.url, self.source.stored_access()])}


def typed_headers(text: str) -> list[tuple[str, str]]:
    lines = [line.partition(":") for line in filter(str.strip, text.splitlines())]
    if not all(colon for _, colon, _ in lines):
        raise FieldmarkError("Write each header as its name, a colon and its value.")
    return [(name.strip(), value.strip()) for name, _, value in lines]


def _missing_secrets(request: SourceRequest) -> list[str]:
    return missing_headers(request) + request.left_out_fields


def _is_left_hidden(value: str) -> bool:
    if value != HIDDEN_VALUE and HIDDEN_VALUE[:2] in value:
        raise FieldmarkError("Type a new value in place of all the dots, or leave them all.")
    return value == HIDDEN_VALUE


def _with_kept_fields(typed: SourceRequest, earlier: SourceRequest) -> SourceRequest:
    """Put back the secrets whose dots were left. A name may have several."""
    kept: dict[str, list[str]] = {}
    for name, value in earlier.secret_fields:
        kept.setdefault(name, []).append(value)

    def restored(name: str, value: str) -> str:
        if not _is_left_hidden(value):
            return value
        return kept[name].pop(0) if kept.get(name) else REDACTED

    return typed.with_texts(restored)


def _may_be_shown(name: str, text: str) -> bool:
    # What is no address and has spaces in it may be half of a command.
    return name != "headers" and not (name == "url" and len(text.split()) > 1 and ":" in text)


def _shown_body(request: SourceRequest) -> str:
    fields = readable_form(request)
    if fields is None:
        return request.body
    return "\n".join(map("=".join, fields))


def _with_typed_body(request: SourceRequest, text: str) -> SourceRequest:
    if not text:
        return replace(request, body="", content_type="")
    is_shown_as_sent = request.content_type and not request.is_json and readable_form(request) is None
    if is_shown_as_sent:
        return replace(request, body=text)
    if text.startswith(("{", "[")):
        request = replace(request.with_json(None), body=text)
        if request.json is None:
            raise FieldmarkError("That is not valid JSON; look for a missing quote, or a comma too many or too few.")
        return request
    lines = [line.partition("=") for line in filter(str.strip, text.splitlines())]
    if not all(sign for _, sign, _ in lines):
        raise FieldmarkError("Write each field as its name, an equals sign and its value.")
    return request.with_form((name.strip(), value) for name, _, value in lines)


def _unsealed(token: str) -> Source | None:
    stored = unseal(token, SECONDS_TO_MEND_A_FORM)
    return Source.from_stored(*stored) if stored else None
