"""What a row of data says about its own status, in words that the search for notices can read."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from crawlers.field_names import words_of
from crawlers.formats.data.records import family_of
from crawlers.formats.data.roles import is_wrapper
from crawlers.notices.finding import mentions_status, status_of_notice

_YES = frozenset(("true", "1", "yes"))
_LEADING_WORDS = ("is", "has", "event")
_LISTS_OF_LABELS = frozenset(("tags", "labels", "badges", "categories", "flags"))
# A key with one of these holds the site's wording for a notice, whether or not that applies.
_WORDING_KEYS = frozenset(("text", "label", "message", "msg"))


# Each click on the marking screen asks again about the same rows, which may have hundreds of values.
@lru_cache(maxsize=256)
def status_texts(parts: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """Give those of a row's own values that mention a status, with a flag such as `"soldOut": true` as its words.

    One of several dates or offers may be sold out, which the record is not.
    """
    lists = _lists_of_several(part for part, _ in parts)
    texts = []
    for part, text in parts:
        holder, _, key = family_of(part).rpartition(".")
        if holder in lists:
            continue
        notice, is_wording = _notice_in_key(key)
        if notice and not is_wording and text.lower() in _YES:
            texts.append(notice)
        elif not (notice and is_wording):
            texts.append(text)
    return tuple(filter(mentions_status, texts))


def _lists_of_several(parts: Iterable[str]) -> set[str]:
    """Name the lists of objects of which the row has several items."""
    counts = Counter(map(family_of, parts))
    repeated = [
        family for family, count in counts.items() if count > 1 and _LISTS_OF_LABELS.isdisjoint(words_of(family))
    ]
    holders = {family.rpartition(".")[0] for family in repeated}
    # A record that stands in a wrapper, such as "node", may have a plain list among its own values.
    return {holder for holder in holders if holder and not is_wrapper(holder)}


@lru_cache(maxsize=1024)
def _notice_in_key(key: str) -> tuple[str, bool]:
    """Give the notice that a key names, if any, and whether its value is only a wording."""
    words = [word for word in words_of(key) if word not in _LEADING_WORDS]
    notice = " ".join(word for word in words if word not in _WORDING_KEYS)
    if not (notice and status_of_notice(notice)):
        return "", False
    return notice, not _WORDING_KEYS.isdisjoint(words)
