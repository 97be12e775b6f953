"""Reads what a page says about signing in: its form, the way in or out, and the site's complaint.

Markup names its parts in English on most sites, whatever language they are in, so few other words are needed.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from crawlers.formats import Page, UnreadableDocument
from crawlers.formats.html.reader import read_html
from crawlers.formats.links import is_web_address, resolve_url
from crawlers.formats.page import Element
from crawlers.sources.fetcher import Fetched, RefusalError
from crawlers.sources.forms import FormControl, HtmlForm, read_forms

SIGN_IN_WORDS = re.compile(
    r"(?<!b)(?<!ata)(?<!dia)log[-_ ]?[io]n|(?<!de)(?<!as)sign[-_ ]?[io]n|sessions?\b|authenticat|anmeld|einloggen"
    r"|inloggen|aanmelden|(?<![ée])connexion|se connecter|iniciar[-_ ]ses|acceder|accedi\b|entrar\b|logga[-_ ]in"
    r"|logg[-_ ]inn|zaloguj|kirjaudu|přihl[aá]|войти|ログイン|登录",
    re.IGNORECASE,
)
# "Anmelden" also enrols in an event, and a conference has sessions.
_AMBIGUOUS_WORDS = re.compile(r"anmeld|aanmeld|session", re.IGNORECASE)
_SIGN_OUT_WORDS = re.compile(
    r"(?:log|sign)[-_ ]?o(?:ut|ff)(?![a-z])|abmelden|ausloggen|uitloggen|afmelden|d[ée]conne(?:xion|ct)"
    r"|cerrar[-_ ]sesi|^(?:salir|sair|esci)$|logga[-_ ]ut|logg[-_ ]ut|log[-_ ]ud|wyloguj|odhl[aá]s|выйти|ログアウト",
    re.IGNORECASE,
)
_OTHER_PURPOSE = re.compile(
    r"regist|sign[-_ ]?up|create|inscri|join\b|newsletter|subscri|search|forgot|lost|reset|recover|cancel|change"
    r"|delete|confirm|new[-_ ]?pass",
    re.IGNORECASE,
)
_NAME_WORDS = re.compile(r"user|e-?mail|log|account|ident|member|benutzer|gebruiker|usuario|utilisateur", re.IGNORECASE)
_SHOWS_PASSWORD = re.compile(r"(?:show|hide|toggle)[-_ ]?(?:pass|pw)|reveal|\beye|visibility", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rb"""=["']?(?:password|Password|PASSWORD)""")
_REMEMBER = re.compile(r"remember|persist|keep|stay|autologin|permalogin", re.IGNORECASE)
_CAPTCHA = re.compile(r"captcha|turnstile|altcha", re.IGNORECASE)
_SECOND_FACTOR = re.compile(
    r"one[-_ ]?time|(?<![a-z])t?otp|2fa|(?<![a-z])mfa|two[-_ ]?(?:factor|step)"
    r"|(?:verif\w{0,9}|auth|sms|security)[-_ ]?code",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(r"error|alert|invalid|danger|fail|warning|flash|feedback", re.IGNORECASE)
_UNSEEN = re.compile(r"display:\s*none|visibility:\s*hidden|left:\s*-\d{3}", re.IGNORECASE)
_TYPED = ("text", "email", "tel", "number", "password")
_DESCRIBING = ("name", "id", "class", "action", "formaction", "value", "autocomplete", "placeholder", "aria-label")
_MENUS = ("header", "nav", "aside", "footer", "dialog")
# In characters, without the menus. A page that has more besides its form is about something else.
_MOST_SIGN_IN_TEXT = 300
_TURNING_AWAY = (HTTPStatus.FOUND, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_LONGEST_LABEL = 30
_LONGEST_COMPLAINT = 200


@dataclass(frozen=True, slots=True)
class SignInStep:
    """One step of a sign-in. It asks for the name, for the password or for both."""

    form: HtmlForm
    name: FormControl | None
    password: FormControl | None

    @property
    def button(self) -> FormControl | None:
        """The button that sends it."""
        return self.first_button("submit", "image")

    def first_button(self, *types: str) -> FormControl | None:
        """Look after its fields. In ASP.NET one form holds the whole page, with the buttons of everything else."""
        last_typed = self.password or self.name
        place = next(number for number, control in enumerate(self.form.controls) if control is last_typed)
        for control in self.form.controls[place:]:
            words = _words_of(control)
            if control.type in types and not (_OTHER_PURPOSE.search(words) or _SHOWS_PASSWORD.search(words)):
                return control
        return None

    @property
    def action(self) -> str:
        own_action = self.button.attributes.get("formaction") if self.button else None
        return resolve_url(own_action, self.form.action) or self.form.action

    @property
    def can_be_posted(self) -> bool:
        """Whether it works without scripts. One that would put the password into an address is meant for a script."""
        is_named = all(control.name for control in (self.name, self.password) if control)
        return is_named and self.form.method == "POST" and self.action.startswith("http")

    @property
    def has_script(self) -> bool:
        """Whether a script has a hand in sending it. ASP.NET's own only checks the fields."""
        handler = self.form.attributes.get("onsubmit", "")
        return self.button is None or bool(handler and "WebForm_OnSubmit" not in handler)

    def filled(self, name: str, password: str) -> list[tuple[str, str]]:
        """Give what a browser sends once the person has typed, ticked "remember me" and pressed the button."""
        fields: list[tuple[str, str]] = []
        button = self.button
        for control in self.form.controls:
            values = control.values
            if control is self.name:
                values = (name,)
            elif control is self.password:
                values = (password,)
            elif control.type == "checkbox" and _REMEMBER.search(_words_of(control)):
                values = (control.attributes.get("value", "on"),)
            elif control is button and control.type == "submit":
                values = (control.attributes.get("value", ""),)
            elif control is button and control.name:
                fields += [(f"{control.name}.x", "1"), (f"{control.name}.y", "1")]
            if control.name:
                fields += [(control.name, value) for value in values]
        return fields


class SiteAnswer:
    """Any answer of a site, read only as far as it is asked about."""

    def __init__(self, fetched: Fetched, refusal: RefusalError | None = None) -> None:
        self.fetched = fetched
        self.refusal = refusal
        self.url = fetched.url

    @cached_property
    def page(self) -> Page | None:
        try:
            document = read_html(self.fetched.as_raw())
        except UnreadableDocument:
            return None
        return document.page if document else None

    @cached_property
    def forms(self) -> list[HtmlForm]:
        if self.page is None:
            return []
        return read_forms(self.page, self.url, with_loose=True)

    @property
    def text(self) -> str:
        if self.page is None:
            return self.fetched.data.decode(errors="replace")
        return self.page.text

    @cached_property
    def password_form(self) -> SignInStep | None:
        """The form that signs in with a password, and not one that registers or changes it."""
        found = [step for form in self.forms for step in _password_steps(form)]
        best = max(found, key=_likelihood, default=None)
        if best is None or _likelihood(best) < 0:
            return None
        return best

    @cached_property
    def sign_in_form(self) -> SignInStep | None:
        """That form, or else the first of two, which asks only for the name."""
        return self.password_form or next(filter(None, map(_name_step, self.forms)), None)

    @cached_property
    def is_sign_in_page(self) -> bool:
        """Whether signing in is what the page is for. Many pages have such a form beside their content."""
        if self.page is None or self.sign_in_form is None or self.has_way_out:
            return False
        title = next((text for element, text in self.page.raw.items() if element.tag == "title"), "")
        heading = f"{urlsplit(self.url).path} {title}"
        if _says_sign_in(heading):
            return True
        menus = [each for each in self.page.root.descendants() if each.tag in _MENUS]
        outer_menus = [menu for menu in menus if sum(each.tag in _MENUS for each in menu.ancestors()) == 1]
        if any(each.get("type") == "password" for menu in outer_menus for each in menu.descendants()):
            return False
        own_text_length = len(self.page.text) - sum(menu.end - menu.start for menu in outer_menus)
        return own_text_length <= _MOST_SIGN_IN_TEXT or SIGN_IN_WORDS.search(heading) is not None

    @property
    def passing_form(self) -> HtmlForm | None:
        """A form that a script sends at once, by which a sign-in service hands the visitor back to a site."""
        if len(self.forms) != 1 or self.page is None or ".submit()" not in self.page.source:
            return None
        form = self.forms[0]
        is_automatic = form.method == "POST" and form.hidden and not form.of_type(*_TYPED)
        if not is_automatic or len(self.page.text) > _MOST_SIGN_IN_TEXT:
            return None
        return form

    @cached_property
    def has_way_out(self) -> bool:
        return any(_SIGN_OUT_WORDS.search(words) for way in self._ways for words in way)

    def has_way_in(self, sign_in_url: str) -> bool:
        """Tell whether it invites the visitor to sign in, by a form or by a link."""
        if self.password_form:
            return True
        is_other_page = not is_same_page(sign_in_url, self.url)
        for address, label in self._ways:
            leads_there = is_other_page and is_same_page(resolve_url(address, self.url) or "", sign_in_url)
            # A front page may hold the form, and WordPress signs out at the same address.
            if leads_there and SIGN_IN_WORDS.search(f"{address} {label}") and not _SIGN_OUT_WORDS.search(address):
                return True
        return bool(self.sign_in_link)

    @property
    def sign_in_link(self) -> str:
        """The address to which it invites the visitor to sign in, or ""."""
        for address, label in self._ways:
            if SIGN_IN_WORDS.match(label) and _says_sign_in(label) and not _SIGN_OUT_WORDS.search(address):
                link = resolve_url(address, self.url) or ""
                return link if is_web_address(link) else self.url
        return ""

    def has_captcha(self, step: SignInStep) -> bool:
        """Tell whether that form has one. A form beside it may well."""
        assert self.page
        number = next(number for number, form in enumerate(self.forms) if form is step.form)
        for form in list(self.page.elements("form"))[number : number + 1]:
            if any(_CAPTCHA.search(f"{each.get('class')} {each.get('id')} {each.tag}") for each in form.descendants()):
                return True
        return any(_CAPTCHA.search(control.name) for control in step.form.controls)

    @property
    def asks_second_factor(self) -> bool:
        for form in self.forms:
            typed = form.of_type(*_TYPED)
            words = " ".join([urlsplit(form.action).path, *map(_words_of, typed)])
            if typed and _SECOND_FACTOR.search(words):
                return True
        return False

    def complaint(self, before: "SiteAnswer") -> str:
        """Give the site's own words for what went wrong, which it did not show before."""
        if self.page is None:
            return ""
        for element in self.page.root.descendants():
            text = self.page.text_of(element)
            is_notice = _COMPLAINT.search(f"{element.get('role')} {element.get('class')} {element.get('id')}")
            if is_notice and len(text) <= _LONGEST_COMPLAINT and text not in before.text:
                return " ".join(text.split())
        return ""

    @cached_property
    def _ways(self) -> list[tuple[str, str]]:
        """The address and the label of each link, button and form. A long label is a title, and counts as none."""
        if self.page is None:
            return []
        elements = (each for each in self.page.root.descendants() if each.tag in ("a", "button", "form"))
        return [(each.get("href") or each.get("action"), _label(self.page, each)) for each in elements]


def sign_in_page_of(asked_url: str, answer: SiteAnswer) -> str:
    """Give the address of the sign-in page that came in place of the one asked for, or "" if none did."""
    if answer.refusal and answer.fetched.status not in _TURNING_AWAY:
        return ""
    is_refused_with_form = answer.refusal and answer.password_form
    if answer.is_sign_in_page or is_refused_with_form or _is_redirect_to_sign_in(asked_url, answer):
        return answer.url
    if answer.refusal:
        return answer.sign_in_link
    return ""


def _is_redirect_to_sign_in(asked_url: str, answer: SiteAnswer) -> bool:
    if is_same_page(asked_url, answer.url) or answer.has_way_out:
        return False
    address = urlsplit(answer.url)
    asked_path = urlsplit(asked_url).path
    leads_back = len(asked_path) > 1 and asked_path in unquote(address.query)
    if leads_back and answer.sign_in_form:
        return True
    # Scripts may draw the form, or robots.txt may forbid the page.
    is_bare = answer.refusal is not None or (answer.page is not None and len(answer.text) <= _MOST_SIGN_IN_TEXT)
    return is_bare and _says_sign_in(address.path)


def may_be_sign_in_page(fetched: Fetched) -> bool:
    """Tell without reading the page."""
    return bool(_PASSWORD_FIELD.search(fetched.data) or SIGN_IN_WORDS.search(urlsplit(fetched.url).path))


def is_same_page(one: str, other: str) -> bool:
    """Compare two addresses without their schemes and queries."""
    return _host_and_path(one) == _host_and_path(other)


def _says_sign_in(text: str) -> bool:
    return any(not _AMBIGUOUS_WORDS.match(word) for word in SIGN_IN_WORDS.findall(text))


def _host_and_path(url: str) -> str:
    return re.split("[?#;]", url)[0].partition("://")[2].rpartition("@")[2].removeprefix("www.").rstrip("/")


def _label(page: Page, element: Element) -> str:
    text = page.text_of(element) or element.get("aria-label") or element.get("title")
    return text if len(text) <= _LONGEST_LABEL else ""


def _password_steps(form: HtmlForm) -> list[SignInStep]:
    """Pair each password with the field before it. One beside another password is a new one, to be typed twice."""
    typed = [control for control in form.of_type(*_TYPED) if not _is_trap(control)]
    steps = []
    for number, control in enumerate(typed):
        neighbours = typed[max(number - 1, 0) : number + 2]
        if control.type != "password" or sum(each.type == "password" for each in neighbours) > 1:
            continue
        earlier = [each for each in typed[max(number - 3, 0) : number] if each.type != "password"]
        name = next(filter(_is_for_name, reversed(earlier)), None)
        if name is None and earlier and not _OTHER_PURPOSE.search(_words_of(earlier[-1])):
            name = earlier[-1]
        steps.append(SignInStep(form, name, control))
    return steps


def _name_step(form: HtmlForm) -> SignInStep | None:
    """A newsletter's form also asks for nothing but an address, so this one has to say what it is for."""
    typed = [control for control in form.of_type(*_TYPED) if not _is_trap(control)]
    if len(typed) != 1 or not _is_for_name(typed[0]):
        return None
    words = f"{_purpose_of(form)} {_words_of(typed[0])}"
    says_so = "username" in typed[0].attributes.get("autocomplete", "") or SIGN_IN_WORDS.search(words)
    if not says_so or _OTHER_PURPOSE.search(words):
        return None
    return SignInStep(form, typed[0], None)


def _likelihood(step: SignInStep) -> int:
    assert step.password
    purpose = _purpose_of(step.form)
    own_words = " ".join(_words_of(control) for control in (step.password, step.button) if control)
    signs_for = ["current-password" in own_words, SIGN_IN_WORDS.search(purpose), SIGN_IN_WORDS.search(own_words)]
    # Sign-in forms also say "new-password", to keep browsers from filling them in.
    signs_against = [_OTHER_PURPOSE.search(purpose), _OTHER_PURPOSE.search(own_words.replace("new-password", ""))]
    # The more a form asks besides, the likelier it registers.
    is_short = len(step.form.of_type(*_TYPED)) <= 2
    return 2 * sum(map(bool, signs_for)) - 2 * sum(map(bool, signs_against)) + is_short


def _is_for_name(control: FormControl) -> bool:
    words = _words_of(control)
    return (control.type == "email" or bool(_NAME_WORDS.search(words))) and "search" not in words.lower()


def _is_trap(control: FormControl) -> bool:
    """Tell whether no person would fill it in. Sites hide a field to catch programs that do."""
    attributes = control.attributes
    is_unseen = "hidden" in attributes or _UNSEEN.search(attributes.get("style", ""))
    is_fixed = "readonly" in attributes and any(control.values)
    return bool(is_unseen) or is_fixed or attributes.get("tabindex") == "-1"


def _purpose_of(form: HtmlForm) -> str:
    own_words = [form.attributes.get(name, "") for name in ("id", "name", "class")]
    return " ".join([urlsplit(form.action).path, *own_words])


def _words_of(control: FormControl) -> str:
    return " ".join(control.attributes.get(name, "") for name in _DESCRIBING)
