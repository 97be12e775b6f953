"""What the name of a field says about it: which names are those of a title or a place, and a name's words.

Exports, statuses and the pairing of rows go by these lists, so a further word can change what is published. The far
larger vocabulary in `field_meanings` only serves to name and type fields that nobody has marked.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

TITLES = ("title", "name", "act", "artist", "event", "headline", "titel", "titre", "título", "titolo")
# From the smallest place to the largest, which is how an address is written.
PLACES = (
    *("room", "hall", "stage", "zaal", "saal", "salle", "sala"),
    *("location", "locatie", "ort", "lieu", "lugar", "luogo", "place", "venue"),
    *("address", "adres", "adresse", "city", "town", "stad", "plaats", "stadt", "ville", "ciudad", "country"),
)

# A marked field whose name ends so is cut, to show where its neighbours end, but is not published.
# The space does not break, so that a name which a person or a source gives, such as "Trees (removed)", is never one.
_REMOVED = "\N{NO-BREAK SPACE}(removed)"
_LONGEST_BEFORE_REMOVED = 50

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")


@lru_cache(maxsize=1024)
def words_of(name: str) -> tuple[str, ...]:
    """Split a field's name into words, the same for "End date", "end_date" and "endDate"."""
    return tuple(word.lower() for word in _WORD.findall(name))


def removed_name(name: str) -> str:
    return name_before_removal(name)[:_LONGEST_BEFORE_REMOVED] + _REMOVED


def name_before_removal(name: str) -> str:
    return name.removesuffix(_REMOVED)


def is_removed(name: str) -> bool:
    return name.endswith(_REMOVED)


def told_apart(names: Iterable[str]) -> list[str]:
    """Give a number to each name that has come before, as in "Price", "Price 2"."""
    counts: Counter[str] = Counter()
    distinct: dict[str, None] = {}
    for name in names:
        numbered = name
        while numbered in distinct:
            counts[name] += 1
            numbered = f"{name} {counts[name] + 1}"
        distinct[numbered] = None
    return list(distinct)
