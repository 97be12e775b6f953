"""Keeps a visit signed in: it goes on with the last session, notices when that has ended, and signs in again.

Few sites say that a session has ended. So each sign-in first looks at the source as a mere visitor, and notes what
tells that view from the member's. Later answers are held against it.
"""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from crawlers.serialization import from_data, to_data
from crawlers.sources.address import Address
from crawlers.sources.browser.rendered import Rendered
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched
from crawlers.sources.headers import new_cookie_jar
from crawlers.sources.sign_in.account import (
    Failures,
    SessionStore,
    SignIn,
    SignInError,
    restore_cookies,
    stored_cookies,
)
from crawlers.sources.sign_in.pages import SiteAnswer, is_same_page, sign_in_page_of
from crawlers.sources.sign_in.sending import FormSender, NeedsScripts, SignInOutcome, answer_to
from crawlers.sources.transport import Payload

if TYPE_CHECKING:
    from crawlers.sources.browser.renderer import Action

# In one visit. A site whose sessions end faster than that cannot be read.
MOST_SIGN_INS = 3
# For so many seconds a session is trusted, where nothing at all tells a member's view from a visitor's.
TRUSTED_FOR = 6 * 60 * 60

_SIGN_IN_PAGE = "a sign-in page"
_TOKEN = re.compile(r"\w+")

# Threads that need the same account at once sign in once.
_account_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_account_locks_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class MemberView:
    """What tells a source as a member gets it from the same source as a visitor does."""

    # A visitor is refused, or sent to another page.
    is_closed: bool
    # Only a member's page has a link to sign out, and only a visitor's invites to sign in.
    has_way_out: bool
    lacks_way_in: bool
    # A member gets more.
    has_more: bool

    @property
    def has_signs(self) -> bool:
        return self.has_way_out or self.lacks_way_in

    @property
    def differs(self) -> bool:
        return self.is_closed or self.has_signs or self.has_more


@dataclass(frozen=True, slots=True)
class _KeptAccount:
    """Shared by all sources that are read with one account, since many sites allow an account only one session."""

    signed_in_at: float = 0.0
    failures: Failures = field(default_factory=Failures)
    local_storage: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class _KeptSource:
    view: MemberView | None = None
    # What makes its rendered pages look like a visitor's even just after a sign-in.
    usual_doubts: frozenset[str] = frozenset()
    # The sign-ins that seemed to work, and after which this source was still closed.
    failures: Failures = field(default_factory=Failures)


@dataclass(frozen=True, slots=True)
class SiteAccess:
    """What a session lends of its ways to the site."""

    source_url: str
    # The session's own.
    cookies: CookieJar
    # Fetches the source whole, with the given cookies.
    fetch_source: Callable[[CookieJar], Fetched]
    # Sends a step of the sign-in with the session's cookies.
    send: Callable[[str, Payload], Fetched]
    # Opens a page in a new browser, and does the action on it.
    render: Callable[[Fetched, "Action | None"], Rendered]
    waiting: Callable[[], AbstractContextManager[object]]


class SignedIn:
    """The signed-in state of one visit."""

    def __init__(self, sign_in: SignIn, site: SiteAccess, store: SessionStore) -> None:
        self._sign_in = sign_in
        self._site = site
        self._store = store
        self._account_key, self._source_key = _store_keys(sign_in, site.source_url)
        self._kept_source: _KeptSource = from_data(_KeptSource, store.load(self._source_key))
        self._kept_cookies: list[dict[str, Any]] = []
        self._account = self._load_account()
        self._visitor_view: SiteAnswer | None = None
        self._sign_ins = 0
        # No page has been rendered since this visit signed in.
        self._is_fresh = False
        # Once a sign-in has failed, every further page of the visit fails with it.
        self.failure: SignInError | None = None

    @property
    def may_use_validators(self) -> bool:
        """Where a visitor gets part of the source, "not modified" could be about that part."""
        view = self._kept_source.view
        return view is not None and view.is_closed

    @property
    def local_storage(self) -> dict[str, dict[str, str]]:
        return self._account.local_storage

    def fetch(self, url: str, fetch: Callable[[], Fetched], is_source: bool) -> Fetched:
        """Call `fetch` as a member, and again after signing in if its answer was a visitor's."""
        with self._failing_for_good():
            if is_source:
                return self._fetch_source(fetch)
            return self._fetch_further_page(url, fetch)

    def render(self, served: Fetched, render: Callable[[Fetched], Rendered], fetch: Callable[[], Fetched]) -> Rendered:
        """Do the same for a page's scripts, since an empty shell is the same for members and visitors."""
        if not self._is_of_the_site(served.url):
            return render(served)
        with self._failing_for_good():
            try:
                rendered = render(served)
                doubts = self._doubts_about(served.url, rendered)
            except FetchError as error:
                if error.kind != "step":
                    raise
                # What was to be pressed may be missing because the session has ended.
                doubts = self._doubts_about(served.url, self._site.render(served, None))
                if not self._are_new(doubts):
                    raise
            if self._are_new(doubts):
                self._enter()
                rendered = render(fetch())
                doubts = self._doubts_about(served.url, rendered)
            if _SIGN_IN_PAGE in doubts:
                raise self._still_closed("a request to sign in")
            if not doubts <= self._kept_source.usual_doubts or self._kept_source.failures.count:
                self._save_source(_KeptSource(self._kept_source.view, doubts | self._kept_source.usual_doubts))
            self._is_fresh = False
            return rendered

    def keep(self) -> None:
        """Store the cookies if the site has renewed them, unless another visit has signed in since."""
        if not self._account.signed_in_at or self.failure or stored_cookies(self._site.cookies) == self._kept_cookies:
            return
        if self._store.load(self._account_key).get("signed_in_at") == self._account.signed_in_at:
            self._save_account(self._account)

    @contextmanager
    def _failing_for_good(self) -> Iterator[None]:
        if self.failure:
            raise self.failure
        try:
            yield
        except SignInError as error:
            self.failure = error
            raise

    def _are_new(self, doubts: frozenset[str]) -> bool:
        return not (self._is_fresh or doubts <= self._kept_source.usual_doubts)

    def _doubts_about(self, url: str, rendered: Rendered) -> frozenset[str]:
        answer = SiteAnswer(rendered)
        if sign_in_page_of(url, answer):
            return frozenset([_SIGN_IN_PAGE])
        doubts = {
            f"refused at {key}" for key, failure in rendered.failures.items() if failure.error.kind == "forbidden"
        }
        if answer.has_way_in(self._sign_in.url):
            doubts.add("a way in")
        if is_same_page(url, self._site.source_url) and not answer.has_way_out:
            doubts.add("no way out")
        return frozenset(doubts)

    def _fetch_source(self, fetch: Callable[[], Fetched]) -> Fetched:
        if self._account.signed_in_at and self._kept_source.view:
            answer = answer_to(fetch)
            if self._is_members_source(answer):
                return answer.fetched
        return self._enter().fetched

    def _fetch_further_page(self, url: str, fetch: Callable[[], Fetched]) -> Fetched:
        if self._account.signed_in_at and not self._is_of_the_site(url):
            return fetch()
        if not (self._account.signed_in_at and self._kept_source.view):
            self._enter()
        answer = answer_to(fetch)
        # One page may be gone, barred or of another design. Only the source tells whether the session has ended.
        if self._is_doubtful(url, answer) and not self._is_members_source(self._source_with(self._site.cookies)):
            self._enter()
            answer = answer_to(fetch)
        if answer.refusal:
            raise answer.refusal
        if self._is_sent_to_sign_in(url, answer):
            raise FetchError("forbidden", f"{self._sign_in.site} does not show this page to the account.")
        return answer.fetched

    def _is_of_the_site(self, url: str) -> bool:
        """Tell whether the session can have a bearing on an address."""
        domains = [Address.parse(self._site.source_url).name, *(cookie.domain for cookie in self._site.cookies)]
        return any(f".{Address.parse(url).name}".endswith(f".{domain.lstrip('.')}") for domain in domains)

    def _is_members_source(self, answer: SiteAnswer) -> bool:
        view = self._kept_source.view
        assert view
        if answer.fetched.unchanged:
            return True
        if self._is_turned_away(self._site.source_url, answer) or self._has_signs_of_visitor(answer, view):
            return False
        if view.is_closed or view.has_signs:
            return True
        if self._visitor_view is None:
            self._visitor_view = self._source_with(new_cookie_jar())
        if _has_more(answer, self._visitor_view):
            return True
        return self._is_taken_on_trust(view)

    def _is_taken_on_trust(self, view: MemberView) -> bool:
        is_recent = time.time() < self._account.signed_in_at + TRUSTED_FOR
        return is_recent and not (view.has_signs or view.has_more)

    def _is_doubtful(self, url: str, answer: SiteAnswer) -> bool:
        view = self._kept_source.view
        assert view
        if answer.fetched.unchanged:
            return False
        if self._is_turned_away(url, answer) or self._has_signs_of_visitor(answer, view):
            return True
        has_telling_signs = view.has_signs and answer.page is not None
        return not (view.is_closed or has_telling_signs or self._is_taken_on_trust(view))

    def _has_signs_of_visitor(self, answer: SiteAnswer, view: MemberView) -> bool:
        if answer.page is None:
            return False
        if view.has_way_out:
            return not answer.has_way_out
        return view.lacks_way_in and answer.has_way_in(self._sign_in.url)

    def _is_turned_away(self, url: str, answer: SiteAnswer) -> bool:
        return answer.refusal is not None or self._is_sent_to_sign_in(url, answer)

    def _is_sent_to_sign_in(self, url: str, answer: SiteAnswer) -> bool:
        if is_same_page(url, answer.url):
            return False
        is_at_form = is_same_page(answer.url, self._sign_in.url) and answer.sign_in_form is not None
        return is_at_form or bool(sign_in_page_of(url, answer))

    def _enter(self) -> SiteAnswer:
        """Get a session that works, and return the source as a member gets it."""
        with _account_locks_lock:
            lock = _account_locks.setdefault(self._account_key, threading.Lock())
        with ExitStack() as held:
            # Whoever has the lock may need what this visit lets go of while it waits.
            with self._site.waiting():
                held.enter_context(lock)
            tried_session = self._account.signed_in_at if self._kept_source.view else 0.0
            self._account = self._load_account()
            if self._account.signed_in_at not in (0.0, tried_session):
                # Another source has signed in with this account.
                member = self._source_with(self._site.cookies)
                view = self._compare(member, self._source_with(new_cookie_jar()))
                if view and (view.is_closed or view.has_signs):
                    self._save_source(_KeptSource(view, self._kept_source.usual_doubts))
                    return member
            return self._sign_in_anew()

    def _sign_in_anew(self) -> SiteAnswer:
        if not self._sign_in.password:
            raise self._sign_in.failure("its password was stored with a key that is gone; type it again.")
        self._account.failures.refuse_early_try()
        self._kept_source.failures.refuse_early_try()
        self._sign_ins += 1
        if self._sign_ins > MOST_SIGN_INS:
            raise self._failed_for_source("it ends each session before all pages are read; read fewer pages.")
        self._site.cookies.clear()
        self._account = replace(self._account, signed_in_at=0.0, local_storage={})
        visitor = self._visitor_view = self._source_with(self._site.cookies)
        sender = FormSender(self._sign_in, self._site.send, has_browser=True)
        form_page = sender.first_page(visitor)
        visitors_cookies = {cookie.name for cookie in self._site.cookies}
        outcome = self._go_through_forms(sender, form_page)
        has_new_cookie = any(cookie.name not in visitors_cookies for cookie in self._site.cookies)
        self._is_fresh = True
        signed_in = _KeptAccount(time.time(), local_storage=outcome.local_storage or {})
        # Noted at once, so that a wrong password counts even if the next request fails.
        if outcome.failure:
            self._save_account(_KeptAccount(failures=self._account.failures.after(outcome.failure)))
        else:
            self._save_account(signed_in)

        member = self._source_with(self._site.cookies)
        view = self._compare(member, visitor)
        if outcome.failure:
            if not (view and (view.is_closed or view.has_way_out)):
                raise outcome.failure
            self._save_account(signed_in)
        if member.refusal and member.fetched.status >= HTTPStatus.BAD_REQUEST:
            raise self._still_closed(f"error {member.fetched.status}")
        # A page's scripts may hide the form that it has.
        was_in_browser = outcome.local_storage is not None
        if view is None or (member.is_sign_in_page and not view.has_more and not was_in_browser):
            raise self._still_closed("a request to sign in")
        has_session = has_new_cookie or outcome.landing.has_way_out or bool(outcome.local_storage)
        if not view.differs and self._should_differ(member, has_session):
            raise self._still_closed("only what any visitor gets")
        # In a browser, only the rendered page shows that the source is open.
        failures = self._kept_source.failures if was_in_browser and not view.is_closed else Failures()
        self._save_source(replace(self._kept_source, view=view, failures=failures))
        return member

    def _should_differ(self, member: SiteAnswer, has_session: bool) -> bool:
        """Members may have nothing extra for a while, but some sites also refuse a password without a word."""
        earlier = self._kept_source.view
        if has_session:
            return earlier is not None and earlier.has_signs
        if earlier:
            return earlier.differs
        # An empty shell is the same for everyone, and is judged once it is rendered.
        return b"<script" not in member.fetched.data

    def _go_through_forms(self, sender: FormSender, page: SiteAnswer) -> SignInOutcome:
        """Use the browser only for a form that needs it."""
        with suppress(NeedsScripts):
            return sender.sign_in_at(page)
        # Playwright is slow to load.
        from crawlers.sources.sign_in.in_browser import BrowserSignIn

        try:
            return BrowserSignIn(self._sign_in, self._site.render).sign_in_at(page.fetched)
        except FetchError as error:
            if error.kind == "no_browser":
                with suppress(NeedsScripts):
                    return replace(sender, has_browser=False).sign_in_at(page)
            raise

    def _compare(self, member: SiteAnswer, visitor: SiteAnswer) -> MemberView | None:
        """Tell what sets the two apart. None if the first is clearly no member's."""
        url = self._site.source_url
        if self._is_turned_away(url, member):
            return None
        has_way_in = member.has_way_in(self._sign_in.url)
        return MemberView(
            is_closed=self._is_turned_away(url, visitor),
            has_way_out=member.has_way_out and not visitor.has_way_out,
            lacks_way_in=visitor.has_way_in(self._sign_in.url) and not has_way_in,
            has_more=_has_more(member, visitor),
        )

    def _source_with(self, cookies: CookieJar) -> SiteAnswer:
        return answer_to(lambda: self._site.fetch_source(cookies))

    def _still_closed(self, answer: str) -> SignInError:
        advice = "check its address, the name and password, and that the account may see it"
        return self._failed_for_source(f"afterwards the source still gives {answer}; {advice}.")

    def _failed_for_source(self, cause: str) -> SignInError:
        error = self._sign_in.failure(cause)
        self._save_source(replace(self._kept_source, failures=self._kept_source.failures.after(error)))
        return error

    def _load_account(self) -> _KeptAccount:
        stored = self._store.load(self._account_key)
        self._kept_cookies = stored.get("cookies", [])
        restore_cookies(self._site.cookies, self._kept_cookies)
        account: _KeptAccount = from_data(_KeptAccount, stored)
        return account

    def _save_account(self, account: _KeptAccount) -> None:
        self._account = account
        self._kept_cookies = stored_cookies(self._site.cookies)
        self._store.save(self._account_key, to_data(account) | {"cookies": self._kept_cookies})

    def _save_source(self, kept: _KeptSource) -> None:
        self._kept_source = kept
        self._store.save(self._source_key, to_data(kept))


def forget_failures(sign_in: SignIn, source_url: str, store: SessionStore) -> None:
    for key in _store_keys(sign_in, source_url):
        kept = store.load(key)
        if kept:
            store.save(key, kept | {"failures": {}})


def _store_keys(sign_in: SignIn, source_url: str) -> tuple[str, str]:
    """Give those of the account and of the source. Another password is another account, and so is tried at once."""
    account = repr((Address.parse(sign_in.url).origin, sign_in.name, sign_in.password))
    return account, f"{account} {source_url}"


def _has_more(member: SiteAnswer, visitor: SiteAnswer) -> bool:
    """Compare their words. Those with digits are only counted, since times and tokens differ at each request."""
    members_words = _TOKEN.findall(member.text)
    visitors_words = _TOKEN.findall(visitor.text)
    own_words = set(members_words).difference(visitors_words)
    return len(members_words) > len(visitors_words) or any(map(str.isalpha, own_words))
