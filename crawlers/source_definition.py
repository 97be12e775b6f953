"""A source as a definition has it, read and written. What is written leaves the secrets out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawlers.definition_file import value_of
from crawlers.errors import FieldmarkError, parse_each
from crawlers.sources.address import clean_address, without_credentials
from crawlers.sources.dates import MOST_MONTHS
from crawlers.sources.request import FORM_TYPE, JSON_TYPE, PLAIN_REQUEST, SourceRequest, readable_form
from crawlers.sources.sign_in.account import LONGEST_CREDENTIAL, SignIn, origin_of
from crawlers.sources.source import Source
from crawlers.sources.steps import (
    FILL,
    LONGEST_TEXT,
    MOST_STEPS,
    MOST_TIMES,
    PRESS,
    PRESS_UNTIL_GONE,
    SCROLL,
    USUAL_TIMES,
    Control,
    Step,
)
from crawlers.sources.tokens import missing_headers

REQUEST_KEYS = ("method", "json", "form", "body", "headers", "form_page")
SIGN_IN_KEYS = ("url", "name", "password", "sent_to")
STEP_KEYS = (PRESS, FILL, SCROLL, "with", "until_gone", "optional", "times", "hints")
HINT_KEYS = ("id", "name", "classes")


@dataclass(frozen=True, slots=True)
class LeftOutSecrets:
    """What an exported definition lacks, as the person who imports it gives it."""

    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    name: str = field(default="", repr=False)
    password: str = field(default="", repr=False)


NO_SECRETS = LeftOutSecrets()


def parse_source(given: dict[str, Any], secrets: LeftOutSecrets) -> Source:
    url = clean_address(given["url"])
    request = parse_request(value_of(given, "request", {})).with_left_out(secrets.headers)
    request.check(url)
    months = given.get("months")
    if months is not None and not (type(months) is int and 1 <= months <= MOST_MONTHS):
        raise FieldmarkError(f'"months" is {months!r}, but must be a whole number from 1 to {MOST_MONTHS}.')
    sign_in = value_of(given, "sign_in", {})
    if sign_in and secrets.password:
        sign_in = sign_in | {"name": secrets.name, "password": secrets.password}
    browser = given.get("browser")
    if not isinstance(browser, bool | None):
        raise FieldmarkError('"browser" must be true or false. Without it, a browser is used where the page needs one.')
    steps = parse_steps(given.get("steps"))
    if steps and browser is False:
        raise FieldmarkError('"steps" are taken in a browser, so they do not go with "browser": false.')
    account = parse_sign_in(sign_in, url) if sign_in else None
    return Source(url, request, months or 1, account, browser=browser, steps=steps)


def source_warnings(source: Source) -> Iterator[str]:
    if source.months > 1 and not source.has_dates:
        yield '"months" has no effect, since neither "url" nor "request" has {year} or {month} in it.'
    missing = [f"header {name}" for name in missing_headers(source.request)]
    missing += [f"field {name}" for name in source.request.left_out_fields]
    for secret in missing:
        yield (
            f"The {secret} has no value, since definitions leave secrets out. "
            'Fill it in under "request" in the file, or under “What a definition leaves out” when importing it.'
        )


def describe_source(source: Source) -> dict[str, Any]:
    """Give the keys that say more than a plain address does."""
    keys: dict[str, Any] = {"url": source.shown_url}
    if source.request != PLAIN_REQUEST:
        keys["request"] = describe_request(source.request)
    if source.months > 1:
        keys["months"] = source.months
    if source.sign_in:
        keys["sign_in"] = describe_sign_in(source.sign_in)
    if source.browser is not None:
        keys["browser"] = source.browser
    if source.steps:
        keys["steps"] = describe_steps(source.steps)
    return keys


def parse_request(given: Mapping[str, Any]) -> SourceRequest:
    """Read a definition's "request"."""
    _refuse_unknown_keys(given, "request", REQUEST_KEYS)
    bodies = [key for key in ("json", "form", "body") if given.get(key) is not None]
    if len(bodies) > 1:
        raise FieldmarkError(f'"request" has both "{bodies[0]}" and "{bodies[1]}", but can send only one.')
    method = _text(given, "method").strip().upper() or ("POST" if bodies else "GET")
    form_page = _text(given, "form_page")
    request = SourceRequest(method, _text(given, "body"), form_page=form_page and clean_address(form_page))
    if "json" in bodies:
        request = request.with_json(given["json"])
    elif "form" in bodies:
        request = request.with_form(_fields(given, "form"))
    return request.with_headers(_fields(given, "headers"))


def _text(given: Mapping[str, Any], key: str) -> str:
    text = given.get(key)
    if text is not None and not isinstance(text, str):
        raise FieldmarkError(f'"{key}" in "request" must be text in quotes.')
    return text or ""


def _fields(given: Mapping[str, Any], key: str) -> list[tuple[str, str]]:
    """Read an object of names and values. A list repeats its name."""
    named = given.get(key)
    if named is not None and not isinstance(named, dict):
        raise FieldmarkError(f'"{key}" in "request" must be an object in {{ }}, of names and their values.')
    fields = []
    for name, values in (named or {}).items():
        if isinstance(values, list):
            fields += [(name, _as_text(value, key)) for value in values]
        else:
            fields.append((name, _as_text(values, key)))
    return fields


def _as_text(value: Any, key: str) -> str:
    if isinstance(value, dict | list):
        raise FieldmarkError(f'The values under "{key}" in "request" must be texts or numbers.')
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value)


def describe_request(request: SourceRequest) -> dict[str, Any]:
    """Write a definition's "request". A secret keeps its name, so that its value can be asked for."""
    request = request.without_secret_fields()
    described: dict[str, Any] = {"method": request.method}
    public = request.public_headers
    headers = {name: public.get(name) for name, _ in request.headers}
    form = readable_form(request)
    if request.json is not None:
        described["json"] = request.json
    elif form is not None:
        by_name: dict[str, list[str]] = {}
        for name, value in form:
            by_name.setdefault(name, []).append(value)
        described["form"] = {name: values if len(values) > 1 else values[0] for name, values in by_name.items()}
    elif request.body:
        described["body"] = request.body
    if request.content_type and (request.content_type not in (JSON_TYPE, FORM_TYPE) or "body" in described):
        headers["Content-Type"] = request.content_type
    if headers:
        described["headers"] = headers
    if request.form_page:
        described["form_page"] = request.form_page
    return described


def parse_sign_in(given: Mapping[str, Any], source_url: str) -> SignIn:
    """Read a definition's "sign_in"."""
    _refuse_unknown_keys(given, "sign_in", SIGN_IN_KEYS)
    texts = {}
    for key, text in given.items():
        if text is not None and not (isinstance(text, str) and len(text) <= LONGEST_CREDENTIAL and text.isprintable()):
            raise FieldmarkError(f'"{key}" in "sign_in" must be one line of text in quotes.')
        texts[key] = text or ""
    if not texts.get("password"):
        raise FieldmarkError('Fill in "name" and "password" under "sign_in": exported definitions leave them out.')
    url = without_credentials(clean_address(texts.get("url") or source_url))
    return SignIn(url, texts.get("name", ""), texts["password"], origin_of(texts.get("sent_to", "")))


def describe_sign_in(sign_in: SignIn) -> dict[str, str | None]:
    """Write a definition's "sign_in", with places for what it leaves out."""
    described = {"url": sign_in.url, "name": None, "password": None}
    if sign_in.sent_to:
        described["sent_to"] = sign_in.sent_to
    return described


def parse_steps(given: Any) -> tuple[Step, ...]:
    if given is None:
        return ()
    if not isinstance(given, list) or len(given) > MOST_STEPS:
        raise FieldmarkError(f'"steps" must be a list of at most {MOST_STEPS} steps.')
    return parse_each(given, _parse_step, "Step {}")


def _parse_step(given: Any) -> Step:
    actions = [action for action in (PRESS, FILL, SCROLL) if isinstance(given, dict) and action in given]
    if len(actions) != 1:
        raise FieldmarkError('must have one of "press", "fill" and "scroll", as in {"press": "Load more"}.')
    [action] = actions
    for key in given:
        if key not in STEP_KEYS:
            raise FieldmarkError(f'has the unknown key "{key}".')
    times = given.get("times", USUAL_TIMES)
    if type(times) is not int or not 1 <= times <= MOST_TIMES:
        raise FieldmarkError(f"can be repeated 1 to {MOST_TIMES} times.")
    if action == SCROLL:
        if given[SCROLL] is not True:
            raise FieldmarkError('must be written as {"scroll": true}.')
        return Step(SCROLL, times=times)
    control = _parse_control(given[action], given.get("hints", {}), is_field=action == FILL)
    is_optional = _step_flag(given, "optional")
    if action == FILL:
        return Step(FILL, control, _step_text(given.get("with"), "with"), is_optional)
    if _step_flag(given, "until_gone"):
        return Step(PRESS_UNTIL_GONE, control, times=times)
    return Step(PRESS, control, is_optional=is_optional)


def _parse_control(words: Any, hints: Any, is_field: bool) -> Control:
    if not isinstance(hints, dict) or not hints.keys() <= set(HINT_KEYS):
        raise FieldmarkError('may only have "id", "name" and "classes" in its "hints".')
    markup = {name: _step_text(value, name) for name, value in hints.items()}
    if not (_step_text(words, FILL if is_field else PRESS).strip() or any(markup.values())):
        raise FieldmarkError("is about something without words or a name, which could not be found again.")
    return Control(words.strip(), **markup, is_field=is_field)


def _step_text(value: Any, key: str) -> str:
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise FieldmarkError(f'needs a text of at most {LONGEST_TEXT} characters for "{key}".')
    return value


def _step_flag(given: dict[str, Any], key: str) -> bool:
    value = given.get(key, False)
    if not isinstance(value, bool):
        raise FieldmarkError(f'needs true or false for "{key}".')
    return value


def describe_steps(steps: Sequence[Step]) -> list[dict[str, Any]]:
    return [_describe_step(step) for step in steps]


def _describe_step(step: Step) -> dict[str, Any]:
    data: dict[str, Any] = {PRESS: step.control.words}
    if step.action == SCROLL:
        data = {SCROLL: True}
    elif step.action == FILL:
        data = {FILL: step.control.words, "with": step.text}
    elif step.action == PRESS_UNTIL_GONE:
        data["until_gone"] = True
    if step.is_optional:
        data["optional"] = True
    if step.times != USUAL_TIMES:
        data["times"] = step.times
    hints = {name: getattr(step.control, name) for name in HINT_KEYS if getattr(step.control, name)}
    if hints:
        data["hints"] = hints
    return data


def _refuse_unknown_keys(given: Mapping[str, Any], name: str, known: tuple[str, ...]) -> None:
    for key in given:
        if key not in known:
            raise FieldmarkError(f'"{name}" has the unknown key "{key}". It may have {", ".join(known)}.')
