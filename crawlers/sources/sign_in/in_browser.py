"""Signs in in the browser, where a form needs its scripts. The form is found as it is without them."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Locator, Page, TimeoutError

from crawlers.sources.browser.renderer import Action
from crawlers.sources.browser.tab import Tab
from crawlers.sources.browser.traffic import BrowserRequest
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.forms import FormControl
from crawlers.sources.keys import Secret
from crawlers.sources.sign_in.account import SignIn
from crawlers.sources.sign_in.pages import SIGN_IN_WORDS, SignInStep, SiteAnswer
from crawlers.sources.sign_in.sending import CAPTCHA, NO_FORM, SignInOutcome, judge, refusal_of_name, sent_elsewhere

_PATIENCE_MS = 3000
# How often the page is let come to rest while its form has not appeared.
_LOOKS = 4
# Longer values are caches.
_LOCAL_STORAGE = """() => {
  const entries = Object.entries(localStorage).filter(([, value]) => value.length < 20000).slice(0, 50);
  return {[location.origin]: Object.fromEntries(entries)};
}"""


class BrowserSignIn:
    """One sign-in. `render` opens a page and does the action on it."""

    def __init__(self, sign_in: SignIn, render: Callable[[Fetched, Action], Fetched]) -> None:
        self._sign_in = sign_in
        self._render = render
        # Empty until it has been typed, since until then a request can only have it by chance.
        self._passwords: list[Secret] = []
        self._outcome: SignInOutcome | None = None
        self._refusal: FetchError | None = None

    def sign_in_at(self, page: Fetched) -> SignInOutcome:
        """Raises FetchError if no password could be sent."""
        self._render(page, self._go_through_forms)
        assert self._outcome
        return self._outcome

    async def _go_through_forms(self, tab: Tab) -> None:
        tab.traffic.obeys_robots = False
        tab.traffic.check = self._check_request
        first_page = await self._page_with_form(tab)
        step = first_page.sign_in_form
        if step is None:
            raise self._sign_in.failure(NO_FORM)
        page = await self._submit(tab, first_page, step)
        if step.password:
            outcome = judge(self._sign_in, first_page, page)
        elif page.password_form:
            outcome = judge(self._sign_in, page, await self._submit(tab, page, page.password_form))
        else:
            outcome = SignInOutcome(page, refusal_of_name(self._sign_in, first_page, page))
        self._outcome = replace(outcome, local_storage=await tab.page.evaluate(_LOCAL_STORAGE))

    async def _page_with_form(self, tab: Tab) -> SiteAnswer:
        """Some pages draw their form late, and some only when "Sign in" is pressed."""
        page = await _visible_part(tab)
        if page.sign_in_form is None:
            with suppress(TimeoutError):
                await _sign_in_buttons(tab.page).first.click(timeout=_PATIENCE_MS)
        for _ in range(_LOOKS):
            if page.sign_in_form:
                break
            await tab.settle()
            page = await _visible_part(tab)
        return page

    async def _submit(self, tab: Tab, page: SiteAnswer, step: SignInStep) -> SiteAnswer:
        if page.has_captcha(step):
            raise self._sign_in.failure(CAPTCHA)
        if not self._sign_in.may_be_sent_to(page.url):
            raise sent_elsewhere(self._sign_in, page.url)
        if step.password:
            self._passwords = _as_scripts_send_it(self._sign_in)
        typed = [(step.name, self._sign_in.name), (step.password, self._sign_in.password)]
        try:
            for control, text in typed:
                if control:
                    await _located(tab.page, control).fill(text, timeout=_PATIENCE_MS)
            await self._press(tab, step)
        except TimeoutError:
            raise self._sign_in.failure("its form could not be filled in; check that nothing covers it.") from None
        await tab.settle()
        landing = await _visible_part(tab)
        # If the sign-in went through, what was held back was not needed for it.
        if self._refusal and (landing.sign_in_form or not landing.text.strip()):
            raise self._refusal
        return landing

    async def _press(self, tab: Tab, step: SignInStep) -> None:
        """The press is dispatched, so that a notice which lies over the button does not catch it."""
        last_field = step.password or step.name
        assert last_field
        button = step.button or step.first_button("button")
        if button:
            await _located(tab.page, button).dispatch_event("click", timeout=_PATIENCE_MS)
        else:
            await _located(tab.page, last_field).press("Enter", timeout=_PATIENCE_MS)

    def _check_request(self, request: BrowserRequest) -> None:
        """Keep the password where the person has allowed it."""
        address = request.address
        if self._sign_in.may_be_sent_to(address.url):
            return
        body = (request.payload.body or b"").decode("latin-1")
        sent = " ".join([address.target, body, *request.payload.headers.values()])
        if any(password.may_be_in(sent) for password in self._passwords):
            self._refusal = sent_elsewhere(self._sign_in, address.url)
            raise self._refusal


def _as_scripts_send_it(sign_in: SignIn) -> list[Secret]:
    encoded = [b64encode(text.encode()).decode() for text in (sign_in.password, f"{sign_in.name}:{sign_in.password}")]
    return [Secret("password", value) for value in (sign_in.password, *encoded)]


# Numbers the controls, and gives a copy of the page without those that cannot be seen.
_VISIBLE_PART = """() => {
  const controls = [...document.querySelectorAll("input, button")];
  controls.forEach((control, number) => control.setAttribute("data-fieldmark", number));
  const copy = new DOMParser().parseFromString(document.documentElement.outerHTML, "text/html");
  for (const [number, control] of controls.entries()) {
    const twin = copy.querySelector(`[data-fieldmark="${number}"]`);
    if (control.type !== "hidden" && !control.checkVisibility({visibilityProperty: true})) twin?.remove();
    twin?.removeAttribute("disabled");
    twin?.removeAttribute("readonly");
    if (control.tagName === "BUTTON") twin?.setAttribute("aria-label", control.textContent);
  }
  return copy.documentElement.outerHTML;
}"""


async def _visible_part(tab: Tab) -> SiteAnswer:
    html = await tab.page.evaluate(_VISIBLE_PART)
    data = html.encode(errors="replace")
    return SiteAnswer(Fetched(tab.page.url, data, "text/html; charset=utf-8"))


def _located(page: Page, control: FormControl) -> Locator:
    return page.locator(f'[data-fieldmark="{int(control.attributes["data-fieldmark"])}"]').first


def _sign_in_buttons(page: Page) -> Locator:
    return page.locator("a, button, [role=button], input[type=button]").filter(has_text=SIGN_IN_WORDS, visible=True)
