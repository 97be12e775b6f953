"""robots.txt, as RFC 9309 describes it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache

from protego import Protego

from crawlers.sources import failures
from crawlers.sources.address import Address
from crawlers.sources.errors import FetchError
from crawlers.sources.hosts import HostBook
from crawlers.sources.limits import DAY
from crawlers.sources.transport import BOT_NAME, Answer

MAX_ROBOTS_BYTES = 512 * 1024

Download = Callable[[Address], Answer]


class Rules:
    """What one robots.txt asks of Fieldmark."""

    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(text)
        self.crawl_delay = min(self._parsed.crawl_delay(BOT_NAME) or 0, DAY)
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, address: Address) -> bool:
        return self._parsed.can_fetch(address.url, BOT_NAME)


_rules = lru_cache(maxsize=128)(Rules)


class Robots:
    """Finds a site's rules. Threads that need the same robots.txt share one download, and its failure."""

    def __init__(self, hosts: HostBook) -> None:
        self._hosts = hosts
        self._downloads: dict[str, Future[str]] = {}
        self._lock = threading.Lock()

    def rules_for(self, address: Address, download: Download) -> Rules:
        text = self._hosts.robots(address.origin)
        return _rules(self._download_once(_robots_address(address), download) if text is None else text)

    def _download_once(self, address: Address, download: Download) -> str:
        mine: Future[str] = Future()
        with self._lock:
            shared = self._downloads.setdefault(address.origin, mine)
        if shared is mine:
            try:
                # Another thread may have finished its download since this one looked.
                kept = self._hosts.robots(address.origin)
                mine.set_result(self._download(address, download) if kept is None else kept)
            except BaseException as error:
                mine.set_exception(error)
            del self._downloads[address.origin]
        return shared.result()

    def _download(self, address: Address, download: Download) -> str:
        try:
            answer = download(address)
        except FetchError as error:
            # Redirects that lead nowhere count as having no robots.txt.
            if error.kind != "redirects":
                raise
            self._keep(address, "")
            return ""
        if answer.status >= 500:
            raise failures.robots_unavailable(answer.status, address.name)
        text = robots_text(answer.body or b"")
        self._keep(address, text)
        # A site that has moved redirects its pages too, so the rules at its new address are needed next.
        final = answer.request.address
        if final != address and final == _robots_address(final):
            self._keep(final, text)
        return text

    def _keep(self, address: Address, text: str) -> None:
        # The delay goes first, so that nobody who can see the rules gets a turn too soon.
        if crawl_delay := _rules(text).crawl_delay:
            self._hosts.postpone(address.host, crawl_delay)
        self._hosts.keep_robots(address.origin, text, DAY)


def robots_text(body: bytes) -> str:
    if len(body) > MAX_ROBOTS_BYTES:
        # Half a rule would cover more than the whole one.
        start = body[:MAX_ROBOTS_BYTES]
        body = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    # The byte order mark may be broken. PostgreSQL cannot store NUL.
    return body.decode(errors="replace").lstrip("\ufeff\ufffd").replace("\0", "")


def _robots_address(address: Address) -> Address:
    return replace(address, target="/robots.txt", userinfo="")
