"""The requests of one visit, with its cookies, its sign-in and its secrets. What it returns holds no secret."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from http.cookiejar import CookieJar
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from crawlers.sources.address import may_share_secrets, with_credentials_of
from crawlers.sources.browser.rendered import Rendered
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched, Fetcher, RefusalError, is_absent
from crawlers.sources.headers import new_cookie_jar
from crawlers.sources.request import SourceRequest
from crawlers.sources.robots_exception import refuse_all_but_feeds
from crawlers.sources.secrets import Secrets
from crawlers.sources.sign_in.account import SessionStore, SignInNeeded
from crawlers.sources.sign_in.pages import SiteAnswer, is_same_page, may_be_sign_in_page, sign_in_page_of
from crawlers.sources.sign_in.signed_in import SignedIn, SiteAccess
from crawlers.sources.source import Source
from crawlers.sources.tokens import after_form_page
from crawlers.sources.transport import Payload

if TYPE_CHECKING:
    from crawlers.sources.browser.renderer import Action

_Answer = TypeVar("_Answer", bound=Fetched)

# Entered for as long as a session waits for the network, so that its owner can let go of what others need.
Waiting = Callable[[], AbstractContextManager[object]]


class Validators(NamedTuple):
    """What lets a server answer that a document has not changed, and the address that gave it."""

    etag: str = ""
    last_modified: str = ""
    validators_from: str = ""

    @classmethod
    def of(cls, fetched: Fetched) -> "Validators":
        if not (fetched.etag or fetched.last_modified):
            return cls()
        return cls(fetched.etag, fetched.last_modified, fetched.url)


NO_VALIDATORS = Validators()


class _Original(NamedTuple):
    """An answer as it came, since a page's scripts may need the secrets in it."""

    fetched: Fetched
    without_secrets: Fetched
    fetch_again: Callable[[], Fetched]


class SiteClient:
    def __init__(
        self,
        undated: Source,
        months: Sequence[Source],
        fetcher: Fetcher,
        waiting: Waiting,
        store: SessionStore,
        render_afresh: Callable[[Fetched, "Action | None"], Rendered],
    ) -> None:
        """`months` has the source with each month's dates. `render_afresh` opens a page in a new browser."""
        # That of the month being read.
        self.source = months[0]
        self.cookies = new_cookie_jar()
        self._undated = undated
        self._months = months
        self._fetcher = fetcher
        self._waiting = waiting
        self._secrets = Secrets(self.source)
        # The last of the list's own, and the last of a link.
        self._originals: dict[str, _Original] = {}
        self.signed_in = None
        if undated.sign_in:
            site = SiteAccess(
                undated.url, self.cookies, self._fetch_first_page, self._send_step, render_afresh, waiting
            )
            self.signed_in = SignedIn(undated.sign_in, site, store)

    def fetch(self, url: str, validators: Validators, request: SourceRequest | None) -> Fetched:
        """Fetch a page, signed in if the source says so, or raise FetchError. With no `request`, it is a link."""
        is_source = url == self.source.url and request == self.source.request
        send = partial(self._send, url, request=request, cookies=self.cookies)
        with self._hiding_secrets_in_errors():
            if self.signed_in:
                if not self.signed_in.may_use_validators:
                    validators = NO_VALIDATORS
                # A site may have no page for one month.
                is_source = is_source and not self._undated.has_dates
                fetched = self.signed_in.fetch(url, partial(send, validators), is_source)
            elif is_source:
                fetched = _unless_sent_to_sign_in(url, partial(send, validators))
            else:
                fetched = send(validators)
        hidden = self.hidden_in(fetched)
        if self.signed_in or hidden is not fetched:
            self._originals["list" if request else "link"] = _Original(fetched, hidden, partial(send, NO_VALIDATORS))
        return hidden

    def fetch_asset(self, url: str) -> Fetched:
        """Fetch a picture or a style sheet with the session as it is. None of them is worth a sign-in."""
        return self.hidden_in(self._send(url, NO_VALIDATORS, None, self.cookies))

    def render(self, served: Fetched, render: Callable[[Fetched], Rendered]) -> Rendered:
        """Let `render` run the scripts of a page that was fetched."""
        fetch_again: Callable[[], Fetched] = partial(self._send, served.url, NO_VALIDATORS, None, self.cookies)
        for original in self._originals.values():
            if original.without_secrets is served:
                served = original.fetched
                fetch_again = original.fetch_again
        with self._hiding_secrets_in_errors():
            rendered = self.signed_in.render(served, render, fetch_again) if self.signed_in else render(served)
        hidden = self.hidden_in(rendered)
        if hidden is rendered:
            return rendered
        exchanges = [replace(each, answer=self.hidden_in(each.answer)) for each in rendered.exchanges]
        return replace(hidden, served=self.hidden_in(rendered.served or served), exchanges=tuple(exchanges))

    def hidden_in(self, fetched: _Answer) -> _Answer:
        """Take the secrets out of an answer."""
        self._note_session()
        return self._secrets.hidden_in(fetched)

    def close(self) -> None:
        if self.signed_in:
            self.signed_in.keep()

    def _send(self, url: str, validators: Validators, request: SourceRequest | None, cookies: CookieJar) -> Fetched:
        source = self.source
        excepted_url = source.excepted_url if request else ""
        if request is None:
            request = source.request.for_link(source.url, url)
        elif source.request.headers and not may_share_secrets(source.url, url):
            request = request.without_headers(*(name.lower() for name in source.request.secret_headers))
        if request.form_page:
            request = after_form_page(
                request, url, lambda page: self._send(page, NO_VALIDATORS, None, cookies), cookies
            )
        self._note_session()
        with self._waiting():
            fetched = self._fetcher.fetch(
                self._with_secrets(url),
                payload=request.payload(),
                cookies=cookies,
                robots_exception=excepted_url,
                etag=validators.etag,
                last_modified=validators.last_modified,
                validators_from=self._secrets.restored_in(validators.validators_from),
                on_redirect=self._secrets.check_redirect,
            )
        if excepted_url:
            refuse_all_but_feeds(fetched)
        return fetched

    def _fetch_first_page(self, cookies: CookieJar) -> Fetched:
        """Fetch the source whole. Of several months, it is the first that the site has."""
        *earlier, last = self._months
        for month in earlier:
            try:
                return self._send(month.url, NO_VALIDATORS, month.request, cookies)
            except FetchError as error:
                if not is_absent(error):
                    raise
        return self._send(last.url, NO_VALIDATORS, last.request, cookies)

    def _send_step(self, url: str, payload: Payload) -> Fetched:
        """Signing in is what a person asked for and no crawling, so robots.txt has no say in it."""
        headers = {**self.source.request.for_link(self.source.url, url).payload().headers, **payload.headers}
        with self._waiting():
            return self._fetcher.fetch(
                self._with_secrets(url),
                payload=replace(payload, headers=headers),
                cookies=self.cookies,
                obeys_robots=False,
                on_redirect=self._secrets.check_redirect,
            )

    def _with_secrets(self, url: str) -> str:
        url = self._secrets.restored_in(url)
        if self.source.url == self.source.shown_url:
            return url
        return with_credentials_of(url, self.source.url)

    def _note_session(self) -> None:
        """The cookies of a source that anyone may read are no secret."""
        if self.source.has_secrets:
            self._secrets.note_cookies(self.cookies)
        if self.signed_in:
            for stored in self.signed_in.local_storage.values():
                self._secrets.note_fields(stored.items())

    @contextmanager
    def _hiding_secrets_in_errors(self) -> Iterator[None]:
        try:
            yield
        except FetchError as error:
            self._note_session()
            error.message = self._secrets.hide(error.message)
            raise


def refuse_sign_in_page(asked_url: str, answer: SiteAnswer) -> None:
    """Raise SignInNeeded if a sign-in page came in place of the one that was asked for."""
    page = sign_in_page_of(asked_url, answer)
    if page:
        raise SignInNeeded(page, is_in_place=not answer.refusal and is_same_page(asked_url, page))


def _unless_sent_to_sign_in(url: str, fetch: Callable[[], Fetched]) -> Fetched:
    """Look only into a refusal or a redirect, so that other answers are not read twice."""
    try:
        fetched = fetch()
    except RefusalError as error:
        if not error.is_bot_wall:
            refuse_sign_in_page(url, SiteAnswer(error.answer, error))
        raise
    if not is_same_page(url, fetched.url) and may_be_sign_in_page(fetched):
        refuse_sign_in_page(url, SiteAnswer(fetched))
    return fetched
