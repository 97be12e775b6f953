"""Signs in as a person would: opens the page, fills in its form or its two, and sees what comes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import urlencode

from w3lib.encoding import html_to_unicode

from crawlers.sources.address import Address
from crawlers.sources.fetcher import Fetched, RefusalError
from crawlers.sources.sign_in.account import SignIn, SignInError
from crawlers.sources.sign_in.pages import SignInStep, SiteAnswer
from crawlers.sources.transport import Payload

CAPTCHA = "its form has a captcha, which Fieldmark does not solve; ask the site for a feed or a key instead."
SECOND_FACTOR = (
    "it asks for a second step, such as a code, which Fieldmark cannot give; use an account without one, "
    "or ask the site for a feed or a key."
)
NO_FORM = "its sign-in page has no form for a name and a password; check that page's address."

_ACCEPT = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
# With these a site says that the form is not meant to be sent as it stands. 419 is Laravel's, for a missing token.
_NOT_AS_IT_STANDS = (404, 405, 415, 419, 501)
_MOST_PASSING_FORMS = 3


@dataclass(frozen=True, slots=True)
class SignInOutcome:
    """Where the steps ended."""

    landing: SiteAnswer
    # What shows that they failed. Its absence does not show that they worked.
    failure: SignInError | None
    # After a sign-in in the browser, by origin: what the page's scripts have stored. Some keep the session there.
    local_storage: dict[str, dict[str, str]] | None = field(default=None, repr=False)


class NeedsScripts(Exception):
    """The sign-in cannot be done without a browser. No password has been judged so far."""


def answer_to(fetch: Callable[[], Fetched]) -> SiteAnswer:
    """Take a refusal as an answer too, since forms come with all kinds of statuses. A site's own fault is raised."""
    try:
        return SiteAnswer(fetch())
    except RefusalError as error:
        if error.is_bot_wall or (error.kind == "server" and error.answer.status not in _NOT_AS_IT_STANDS):
            raise
        return SiteAnswer(error.answer, error)


@dataclass(frozen=True, slots=True)
class FormSender:
    """Signs in with plain requests."""

    sign_in: SignIn
    # Sends with the session's cookies, and follows redirects.
    send: Callable[[str, Payload], Fetched]
    # Without one, a form that has a script is tried as it stands.
    has_browser: bool

    def first_page(self, visitor_view: SiteAnswer) -> SiteAnswer:
        """Prefer the form that the source itself leads to. It has the way back, which may be new each time."""
        page = visitor_view
        if page.refusal and page.refusal.kind == "robots":
            page = self._open(page.url)
        if self.sign_in.may_be_sent_to(page.url) and page.is_sign_in_page:
            return page
        page = self._open(self.sign_in.url)
        if page.sign_in_form is None and self.sign_in.may_be_sent_to(page.sign_in_link):
            return self._open(page.sign_in_link)
        return page

    def sign_in_at(self, page: SiteAnswer) -> SignInOutcome:
        """Raises NeedsScripts, or FetchError if no password could be sent."""
        step = page.sign_in_form
        if step is None:
            if page.page and page.fetched.status == HTTPStatus.OK and "<script" in page.page.source.lower():
                raise NeedsScripts
            raise self.sign_in.failure(NO_FORM)
        if step.password is None:
            second_page = self._submit(page, step)
            step = second_page.password_form
            if step is None:
                return SignInOutcome(second_page, refusal_of_name(self.sign_in, page, second_page))
            page = second_page
        landing = self._submit(page, step)
        if landing.fetched.status in _NOT_AS_IT_STANDS and self.has_browser and landing.url == step.action:
            raise NeedsScripts
        return judge(self.sign_in, page, self._pass_on(landing))

    def _open(self, url: str) -> SiteAnswer:
        return answer_to(lambda: self.send(url, Payload(headers=_ACCEPT)))

    def _submit(self, page: SiteAnswer, step: SignInStep) -> SiteAnswer:
        if page.has_captcha(step):
            raise self.sign_in.failure(CAPTCHA)
        if not step.can_be_posted or (step.has_script and self.has_browser):
            raise NeedsScripts
        for url in (page.url, step.action):
            if not self.sign_in.may_be_sent_to(url):
                raise sent_elsewhere(self.sign_in, url)
        return self._post(page, step.action, step.filled(self.sign_in.name, self.sign_in.password))

    def _pass_on(self, page: SiteAnswer) -> SiteAnswer:
        for _ in range(_MOST_PASSING_FORMS):
            form = page.passing_form
            if form is None or self.sign_in.password in form.hidden.values():
                break
            page = self._post(page, form.action, form.fields)
        return page

    def _post(self, page: SiteAnswer, action: str, fields: list[tuple[str, str]]) -> SiteAnswer:
        encoding, _ = html_to_unicode(page.fetched.content_type, page.fetched.data)
        body = urlencode(fields, encoding=encoding, errors="xmlcharrefreplace").encode()
        origin = Address.parse(page.url).origin
        referer = page.url if action.startswith(f"{origin}/") else f"{origin}/"
        headers = {**_ACCEPT, "Content-Type": "application/x-www-form-urlencoded", "Origin": origin, "Referer": referer}
        return answer_to(lambda: self.send(action, Payload("POST", body, headers)))


def judge(sign_in: SignIn, form_page: SiteAnswer, landing: SiteAnswer) -> SignInOutcome:
    """Name the cause, if the page that came after the password shows one."""
    complaint = _quoted(landing.complaint(form_page), sign_in)
    step = landing.sign_in_form
    if landing.asks_second_factor:
        cause = SECOND_FACTOR
    elif step and landing.has_captcha(step):
        cause = CAPTCHA
    elif step or landing.fetched.status == HTTPStatus.UNAUTHORIZED:
        cause = f"it did not accept the name and password{complaint}; check them."
    elif landing.fetched.status >= HTTPStatus.BAD_REQUEST:
        cause = f"it refused the form with error {landing.fetched.status}{complaint}; try signing in in a browser."
    elif landing.has_way_in(sign_in.url) and not landing.has_way_out:
        cause = f"it still asks to sign in afterwards{complaint}; check the name and password."
    else:
        return SignInOutcome(landing, None)
    return SignInOutcome(landing, sign_in.failure(cause))


def refusal_of_name(sign_in: SignIn, first_page: SiteAnswer, second_page: SiteAnswer) -> SignInError:
    if second_page.asks_second_factor:
        return sign_in.failure(SECOND_FACTOR)
    complaint = _quoted(second_page.complaint(first_page), sign_in)
    return sign_in.failure(f"it asked for no password after the name{complaint}; check the name.")


def sent_elsewhere(sign_in: SignIn, url: str) -> SignInError:
    origin = Address.parse(url).origin
    return sign_in.failure(
        f"its form would send the password to {origin}, so it was not sent; "
        "if you trust that site, give it under “Password may also go to”."
    )


def _quoted(complaint: str, sign_in: SignIn) -> str:
    if not complaint or sign_in.password in complaint:
        return ""
    return f" (it says “{complaint}”)"
