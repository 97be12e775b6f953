"""The tokens without which a site refuses its own search form, and which last only for one visit.

A request that needs them names the page with the form. That page is opened first, and its tokens replace the old ones.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from http.cookiejar import CookieJar
from urllib.parse import unquote, urlsplit

from crawlers.errors import FieldmarkError
from crawlers.formats import Page
from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.forms import HtmlForm, read_forms
from crawlers.sources.headers import cookies_for
from crawlers.sources.request import SourceRequest

# These are always made anew, so their pasted values are not kept.
_FORM_TOKEN = re.compile(
    r".*(?:viewstate|eventvalidation|[cx]srf|verificationtoken|authenticity_token|form_build_id|form_token|form_key).*"
    r"|_token|__previouspage|__requestdigest|_wpnonce|_flowexecutionkey",
    re.IGNORECASE,
)
# These may also be a key that lasts, so the pasted value stands unless the page has another.
_POSSIBLE_TOKEN = re.compile(r".*(?:token|nonce).*|security|p_auth|sesskey", re.IGNORECASE)
# Some sites give the token a random name instead of a random value.
_RANDOM_NAME = re.compile(r"[0-9a-f]{32}")
_RANDOM_VALUE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/=.:%-]{20,}", re.ASCII)
_FORGERY_TOKEN = re.compile(r"[cx]srf(?!-param)|verificationtoken|antiforgery", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)


def is_form_token(name: str) -> bool:
    return _FORM_TOKEN.fullmatch(name) is not None


def missing_headers(request: SourceRequest) -> list[str]:
    """Name the headers whose values someone still has to give."""
    blank = [name for name, value in request.headers if not value]
    return [name for name in blank if not (request.form_page and is_form_token(name))]


def with_form_page(request: SourceRequest, page_url: str) -> SourceRequest:
    """Make a pasted request last: if it has tokens or a session's cookie, it takes new ones from the page."""
    fields = request.form or []
    names = list(_named_values(request))
    has_token = any(is_form_token(name) or _POSSIBLE_TOKEN.fullmatch(name) for name in names)
    has_random_part = any(_RANDOM_NAME.fullmatch(name) or _RANDOM_VALUE.fullmatch(value) for name, value in fields)
    has_session = request.method != "GET" and bool(request.header("Cookie"))
    if not (has_token or has_random_part or has_session):
        return request
    if fields:
        request = request.with_form(field for field in fields if not _RANDOM_NAME.fullmatch(field[0]))
    return replace(_with_values(request, dict.fromkeys(filter(is_form_token, names), "")), form_page=page_url)


def after_form_page(request: SourceRequest, url: str, fetch: Callable[[str], Fetched], jar: CookieJar) -> SourceRequest:
    """Open the request's page, and return the request as that page would now send it to `url`."""
    try:
        fetched = fetch(request.form_page)
        page = fetched.read().require_page("It is not a web page.")
    except FieldmarkError as error:
        if isinstance(error, FetchError) and error.retry_after is not None:
            raise
        if _needs_form_page(request):
            raise FetchError("form", f"The page with the search form could not be opened. {error}") from None
    else:
        request = _with_fresh_tokens(request, url, page, fetched.url, cookies_for(jar, Address.parse(url).url))
    address = Address.parse(request.form_page)
    from_page = [("Referer", address.url)]
    if request.method != "GET":
        from_page.append(("Origin", address.origin))
    return request.with_headers([*from_page, *(pair for pair in request.headers if pair[1])])


def _needs_form_page(request: SourceRequest) -> bool:
    """Tell whether the request is bound to be refused without what its page gives."""
    return any(is_form_token(name) and not value for name, value in _named_values(request).items())


def _with_fresh_tokens(
    request: SourceRequest, url: str, page: Page, page_url: str, cookies: Mapping[str, str]
) -> SourceRequest:
    """Return the request to `url` with the tokens of the page that was just opened, and of its cookies."""
    sent = _named_values(request)
    form = _likeliest_form(read_forms(page, page_url), url, sent)
    hidden = form.hidden if form else {}
    meta = {element.get("name"): element.get("content") for element in page.elements("meta")}
    offered = {name: unquote(value) for name, value in cookies.items()} | meta | hidden
    fresh = {}
    for name in sent:
        if is_form_token(name) or _POSSIBLE_TOKEN.fullmatch(name):
            found = _find_token(name, offered, page)
            if found is not None:
                fresh[name] = found
        elif _RANDOM_VALUE.fullmatch(sent[name]) and _RANDOM_VALUE.fullmatch(hidden.get(name, "")):
            fresh[name] = hidden[name]
    if _needs_form_page(request) and not fresh:
        message = f"The search form of {urlsplit(url).hostname} is no longer on its page; search there in a browser"
        raise FetchError("form", f"{message}, and paste its “Copy as cURL” as the address again.")
    request = _with_values(request, fresh)
    fields = request.form
    if fields is None or form is None or not _is_same_target(form.action, url):
        return request
    return request.with_form([*fields, *((name, value) for name, value in hidden.items() if name not in sent)])


def without_session(url: str) -> str:
    """Remove the id of a session from an address's path. The cookie of a new one does as well."""
    return _SESSION_IN_PATH.sub("", url)


def _likeliest_form(forms: list[HtmlForm], url: str, sent: Mapping[str, str]) -> HtmlForm | None:
    def likeness(form: HtmlForm) -> tuple[int, bool]:
        return len({control.name for control in form.controls} & sent.keys()), _is_same_target(form.action, url)

    return max(forms, key=likeness, default=None)


def _is_same_target(action: str, url: str) -> bool:
    return urlsplit(without_session(action)).path.lower() == urlsplit(url).path.lower()


def _find_token(name: str, offered: Mapping[str, str], page: Page) -> str | None:
    """Look for a token by its name, among the page's named values and then in its scripts."""
    if name in offered:
        return offered[name]
    if is_form_token(name):
        # It is often sent under another name than it is given under.
        by_stem = {_stem(key): value for key, value in offered.items()}
        alike = [value for key, value in offered.items() if _FORGERY_TOKEN.search(key) and "header" not in key]
        if _stem(name) in by_stem:
            return by_stem[_stem(name)]
        if alike and (_FORGERY_TOKEN.search(name) or name == "_token"):
            return alike[-1]
    found = _in_scripts(rf"\b{re.escape(name)}", page)
    if not found and "nonce" in name.lower():
        found = _in_scripts("nonce", page)
    # With several, nothing says which is meant.
    return found.pop() if len(found) == 1 else None


def _in_scripts(key: str, page: Page) -> set[str]:
    assignment = re.compile(rf"""{key}["']?\s{{0,5}}[:=]\s{{0,5}}["']([\w+/=.:-]{{8,}})["']""", re.IGNORECASE)
    return {value for script in page.raw.values() for value in assignment.findall(script)}


def _stem(name: str) -> str:
    """Spell X-CSRF-Token, csrf-token and _csrftoken alike."""
    return re.sub(r"^x-|[^a-z0-9]", "", name.lower())


def _named_values(request: SourceRequest) -> dict[str, str]:
    return dict(request.texts) | dict(request.headers)


def _with_values(request: SourceRequest, values: Mapping[str, str]) -> SourceRequest:
    request = request.with_texts(values.get)
    return replace(request, headers=tuple((name, values.get(name, value)) for name, value in request.headers))
