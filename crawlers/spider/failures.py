"""The pages that a crawl could not get: which they were and why, and whether they make the run a failure."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

MOST_GROUPS = 20
MOST_PAGES_A_GROUP = 10
# Every site has a few dead links, and on a quiet day they may well be most of the little that is fetched.
LEAST_FAILURES = 10
LEAST_FAULTS = 5
# A page that has failed on so many runs in a row says nothing more about how the site is today.
LONG_KNOWN_TRIES = 7

CAUSES = {
    "busy": "The site was too busy",
    "connection": "The site could not be reached",
    "damaged": "The answer was damaged or cut off",
    "dns": "The site's name was not found",
    "forbidden": "The site refused access",
    "not_found": "The page does not exist",
    "proxy": "The proxy could not reach the site",
    "redirects": "The page kept leading to other addresses",
    "server": "The site answered with an error",
    "timeout": "The site did not answer in time",
    "tls": "No secure connection could be made",
    "too_large": "The page is too large",
    "unreadable": "The page could not be read",
}


def cause_of(kind: str) -> str:
    return CAUSES.get(kind, "The page could not be fetched")


class FailedPages:
    """One run's failures, in a fixed amount of memory."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], dict[str, Any]] = {}
        # By kind: those that had not failed before, and those that had, but not for long.
        self._fresh: Counter[str] = Counter()
        self._repeated: Counter[str] = Counter()

    def add(self, url: str, kind: str, reason: str, earlier_tries: int = 0) -> None:
        if not earlier_tries:
            self._fresh[kind] += 1
        elif earlier_tries < LONG_KNOWN_TRIES:
            self._repeated[kind] += 1
        if not reason or ((kind, reason) not in self._groups and len(self._groups) >= MOST_GROUPS):
            reason = f"{cause_of(kind)}."
        group = self._groups.setdefault((kind, reason), {"kind": kind, "reason": reason, "count": 0, "urls": []})
        group["count"] += 1
        if len(group["urls"]) < MOST_PAGES_A_GROUP:
            group["urls"].append(url)

    def outweigh(self, fetched: int, were_most_before: bool) -> bool:
        """Tell whether most fetches failed. Known failures count only while they keep up an earlier such verdict."""
        counted = self._fresh
        if were_most_before:
            counted = self._fresh + self._repeated
        faults = counted.total() - counted["not_found"]
        return counted.total() > fetched and (counted.total() >= LEAST_FAILURES or faults >= LEAST_FAULTS)

    def count_fresh(self, kinds: Iterable[str]) -> int:
        return sum(self._fresh[kind] for kind in kinds)

    def to_data(self) -> list[dict[str, Any]]:
        """Return the groups, the largest first."""
        return sorted(self._groups.values(), key=lambda group: -group["count"])
