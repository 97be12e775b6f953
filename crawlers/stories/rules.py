"""A person's corrections, carried over to the pages that are like them."""

from collections.abc import Iterable
from typing import Any

from crawlers.stories.signs import Signs, looks_like_story

Rule = dict[str, Any]

# These tell kinds of page apart. The others vary among the pages of one kind.
_TELLING = frozenset(("dated", "declared article", "mostly teasers", "standing page", "front page"))


def learn_rule(corrections: Iterable[tuple[Signs, bool]]) -> Rule | None:
    """JSON data for `is_story`, from pages of one site. Of two verdicts on one page the later holds.

    A page whose signs have "alone" passes its verdict to no other.
    """
    pages = {signs["place"]: {**signs, "story": bool(verdict)} for signs, verdict in corrections}
    return {"pages": list(pages.values())} if pages else None


def is_story(signs: Signs, rule: Rule | None = None) -> bool:
    """The verdict on the most alike corrected page. With none alike, or a tie, the signs decide."""
    distances = [(_distance(signs, page), bool(page["story"])) for page in rule["pages"]] if rule else []
    nearest = min((distance for distance, _ in distances), default=1)
    verdicts = {verdict for distance, verdict in distances if distance == nearest < 1}
    return verdicts.pop() if len(verdicts) == 1 else looks_like_story(signs)


def _distance(signs: Signs, page: Signs) -> float:
    """Below 1 for like pages."""
    if signs["place"] == page["place"]:
        return -1
    if page.get("alone") or signs["shape"] != page["shape"]:
        return 1
    ours, theirs = set(signs["template"]), set(page["template"])
    unshared = len(ours ^ theirs) / (len(ours | theirs) or 1)
    differing = set(signs["seen"]) ^ set(page["seen"])
    return 2 * unshared + sum(1 if name in _TELLING else 0.2 for name in sorted(differing))
