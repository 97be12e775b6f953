"""What each field of a source holds, judged by its name, its type and the source's other fields.

A wrong meaning puts a value into a column where it misleads or is published unasked. So a field has a meaning only
where that is plain, and otherwise goes by its name alone.
"""

from collections.abc import Mapping
from functools import lru_cache

from crawlers.exports.events import DATED_TYPES, names_an_aside, names_an_end
from crawlers.field_meanings import CLOCKS, DAYS, meanings_of
from crawlers.field_names import TITLES, words_of
from crawlers.notices.finding import mentions_status
from crawlers.values.comparing import MOMENTS

# The meaning of the time that belongs to each day.
CLOCK_OF = {"date": "time", "end date": "end time"}
# They say when the event itself takes place, unlike a date of publication.
EVENT_TIMES = frozenset((*CLOCK_OF, *CLOCK_OF.values(), "doors"))
# Of a link with one of these meanings, the words count and not the address.
LINK_WORDS = ("title", "location", "performer")

# Of a source's fields, only one can have each of these.
_SINGLE = frozenset(("title", *DAYS, *CLOCKS))
_OCCASIONS = ("doors", "published", "updated", "deadline", "duration")
# Two fields with one of these need not hold the same: "phone" and "fax", or "latitude" and "longitude".
_VAGUE = frozenset(("number", "coordinates", "phone", "note", "file", "link"))
# These leave another word's meaning as it is, as in "venue address", "ticket price" and "support act".
_NEUTRAL = {"title", "location", "tickets"}
# Such as the "de" in "nom de salle".
_LONGEST_FILLER = 3


def meanings_of_fields(types: Mapping[str, str], has_stories: bool = False) -> Mapping[str, str]:
    """Give each field's meaning, or "" for none."""
    return _meanings_of_fields(tuple(types.items()), has_stories)


def meaning_of(name: str, type: str) -> str:
    """Give what one field means by itself, or "" for nothing."""
    return next(iter(_candidates(name, type)), "")


@lru_cache(maxsize=4096)
def _meanings_of_fields(fields: tuple[tuple[str, str], ...], has_stories: bool) -> Mapping[str, str]:
    types = dict(fields)
    candidates = {name: _candidates(name, type) for name, type in fields}
    if has_stories and "date" in types:
        # A story's date is that of its publication.
        candidates["date"] = ["published"]

    def rank(name: str) -> tuple[bool, ...]:
        is_named_so = candidates[name][:1] == [name.lower()]
        return types[name] in ("text", "link"), not meanings_of(name), not is_named_so, name.lower() not in TITLES

    meanings = dict.fromkeys(types, "")
    for name in sorted(types, key=rank):
        taken = _SINGLE.intersection(meanings.values())
        meanings[name] = next((meaning for meaning in candidates[name] if meaning not in taken), "")
    if "title" not in meanings.values():
        texts = [name for name, type in fields if type == "text"]
        performers = [name for name in texts if meanings[name] == "performer"]
        unknown = [name for name in texts if not meanings_of(name)]
        for name in [*performers, *unknown][:1]:
            meanings[name] = "title"
    return meanings


def _candidates(name: str, type: str) -> list[str]:
    """Give what a field may mean, the likeliest first."""
    if type in MOMENTS:
        return _moment_candidates(name, type)
    found = meanings_of(name)
    # The words of a link may be the title or the venue, but those of a "venue link" are not.
    if type == "link" and not (len(found) == 1 and found[0] in LINK_WORDS):
        return [meaning for meaning in ("tickets", "image") if meaning in found]
    if type == "price" and (not found or "tickets" in found):
        return ["price"]
    if not found or not _is_understood(name) or mentions_status(name):
        return []
    telling = [meaning for meaning in found if meaning not in _NEUTRAL] or found[:1]
    if "support" in telling:
        return ["support"]
    is_moment = _SINGLE.issuperset(telling)
    is_plain = len(telling) == 1 and telling[0] not in (*_VAGUE, "tickets", "image")
    if is_moment or is_plain:
        return [telling[0]]
    return []


def _moment_candidates(name: str, type: str) -> list[str]:
    found = meanings_of(name)
    occasions = [meaning for meaning in found if meaning in _OCCASIONS]
    is_end = "end date" in found or names_an_end(name)
    # A closing time is an end, and a closing date a deadline.
    if is_end and "doors" not in occasions and (type == "time" or not occasions):
        wanted = ["end date", "end time"]
    elif occasions or names_an_aside(name):
        wanted = occasions[:1]
    else:
        wanted = ["date", "time"]
    fitting: set[str] = set()
    if type in DATED_TYPES:
        fitting |= DAYS
    if type != "date":
        fitting |= CLOCKS
    return [meaning for meaning in wanted if meaning in fitting]


def _is_understood(name: str) -> bool:
    """Tell whether no unknown word narrows a name, as in "internal description" or "original title"."""
    words = words_of(name)
    is_phrase = not any(map(meanings_of, words))
    if len(words) < 2 or is_phrase:
        return True
    return all(len(word) <= _LONGEST_FILLER or meanings_of(word) for word in words)
