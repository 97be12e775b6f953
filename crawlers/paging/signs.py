"""What an answer says about the rest of its list: a total, that there is more, a next address or a cursor.

These stand beside the list or in the headers, and are known by their names. A name is only a hint, so what they
suggest is tried before it is believed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

DEEPEST = 4
MOST_VALUES = 500

# The keys that lead to a value.
Keys = tuple[str, ...]

_PAGES = r"(pages?|seiten?|paginas?|pagine|sidor|sider|stron)"
_NEXT = r"(next|naechste|nächste|weiter|volgende|suivante?|siguiente|proxim[ao]|successiv[ao]|nasta|neste)"
_TOTAL = re.compile(
    r"(x|wp|i|odata|pagination)*(recordsfiltered|numfound|nb?hits|found(posts)?|numbermatched|gesamt(anzahl|zahl)?"
    r"|(total|totale|totaal|totalt|num|nb|anzahl|aantal|nombre)"
    r"(numberof|of|de)?(count|size|items?|elements?|results?|resultats|resultados|records?|rows?|hits|entries|docs"
    r"|objects|matches|posts|events?|found|treffer|registros|)(count)?"
    r"|(results?|items?|records?|rows?|objects?|hits?)?(total|count)(total)?|treffer|antal)"
)
_PAGE_COUNT = re.compile(
    rf"(x|wp|pagination)*((total|totaal|num|nb|numberof|max|maxnum|anzahl|aantal|nombre|last)(de)?{_PAGES}"
    rf"|{_PAGES}(count|total|anzahl)|pages|seiten|paginas)"
)
_HAS_MORE = re.compile(rf"(has|is)?(more|{_NEXT})({_PAGES}|results|items|records|data)?(available|exists)?")
_IS_LAST = re.compile(rf"(is)?(last{_PAGES}?|done|finished|end(ofresults|reached)?)")
_GOES_ON = re.compile(
    rf"(x|odata|pagination)?{_NEXT}({_PAGES}|rest|records|results|batch|set|query)?"
    rf"(url|uri|link|href|path|token|cursor|cursormark|key|id|marker|offset|start|index|skip|number|num|no|)"
    rf"|(pagina|page|url){_NEXT}|(x|end|last|page)?cursor(mark)?|after|.*continu(e|ation)(token)?|resumptiontoken"
    r"|scrollid|bookmark|offset"
)
_ABOUT_LISTS = re.compile(
    r"meta|pag|seite|info|total|count|hits|result|search|query|response|header|summary|aggregate|attr|cursor|^\d$"
)
# Under such a key, the name that counts is the one above: {"total": {"value": 57}}, {"next": {"href": "…"}}.
_WRAPPERS = ("value", "text", "href", "url", "uri", "link")
_PAGING_LINK = re.compile(r"rel\s*=[^,;]*\b(next|prev|previous|first|last)\b", re.IGNORECASE)
_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=[^,;<]*\bnext\b""", re.IGNORECASE)
_COUNT = re.compile(r"\d{1,9}")
_YES_OR_NO = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


@dataclass(frozen=True)
class Signs:
    # As text, which is blank for null. The nearest to the list come first.
    values: dict[Keys, str]
    # The keys that lead to the list.
    path: Keys = ()

    @classmethod
    def of(cls, tree: Any, path: Sequence[str], headers: Mapping[str, str]) -> Self:
        """Collect what stands beside the list at `path` of a parsed answer, and its headers in lower case."""
        levels = []
        keys: Keys = ()
        for step in path[:-1]:
            if isinstance(tree, list) and len(tree) == 1 and not step.isdecimal():
                # The answer to a batch of one query.
                [tree] = tree
                continue
            if isinstance(tree, list) and step.isdecimal():
                tree = {str(number): item for number, item in enumerate(tree)}
            if not isinstance(tree, dict):
                break
            members = dict(tree)
            tree = members.pop(step, None)
            levels.append(sorted(_plain_values(keys, members, DEEPEST), key=lambda pair: len(pair[0])))
            keys = (*keys, step)
        values = {keys: text for level in reversed(levels) for keys, text in level[:MOST_VALUES]}
        for name, text in headers.items():
            if name.startswith(("x-", "total", "pagina", "next")):
                values["header", name] = text
            elif name == "link" and _PAGING_LINK.search(text):
                link = _NEXT_LINK.search(text)
                values["header", "next"] = link[1] if link else ""
        return cls(values, keys)

    @cached_property
    def totals(self) -> dict[Keys, int]:
        """What may be the number of records in the whole list. Some only count those of the page."""
        totals = {keys: total for keys, total in self.numbers(_TOTAL).items() if self._is_about_the_list(keys)}
        # Where a search has both, the other counts what was not searched for too.
        return dict(sorted(totals.items(), key=lambda pair: "filtered" not in name_of(pair[0])))

    @property
    def page_count(self) -> int | None:
        return next(iter(self.numbers(_PAGE_COUNT).values()), None)

    @cached_property
    def has_more(self) -> bool | None:
        """What a flag says, if there is one."""
        for keys, text in self.values.items():
            name = name_of(keys)
            # Under "next" or "last", a number is that of a page.
            is_flag = text.lower() in ("true", "false") or name.startswith(("has", "is", "more"))
            answer = _YES_OR_NO.get(text.lower())
            if is_flag and answer is not None:
                if _HAS_MORE.fullmatch(name):
                    return answer
                if _IS_LAST.fullmatch(name):
                    return not answer
        return None

    @cached_property
    def onward(self) -> dict[Keys, str]:
        """What may be the next page's address, number or cursor. It is blank where the answer says there is none."""
        found = {}
        for keys, text in self.values.items():
            name = name_of(keys)
            is_in_next = len(keys) > 1 and re.fullmatch(rf"{_NEXT}{_PAGES}?", plain_name(keys[-2]))
            is_own_offset = name == "offset" and not is_in_next and (not text or text.isdecimal())
            if (is_in_next or _GOES_ON.fullmatch(name)) and not is_own_offset and text.lower() != "true":
                found[keys] = "" if text.lower() in ("false", "0", "-1") else text
        return dict(sorted(found.items(), key=lambda pair: not is_address(pair[1])))

    def _is_about_the_list(self, keys: Keys) -> bool:
        """A count inside a venue or a filter is about that."""
        holders = [key for place, key in enumerate(keys[:-1]) if key not in self.path[place : place + 1]]
        return all(_ABOUT_LISTS.search(plain_name(key)) for key in holders)

    def numbers(self, names: re.Pattern[str]) -> dict[Keys, int]:
        counts = {keys: text for keys, text in self.values.items() if _COUNT.fullmatch(text)}
        return {keys: int(text) for keys, text in counts.items() if names.fullmatch(name_of(keys))}


def name_of(keys: Keys) -> str:
    """Give the name that says what a value is, in lower case and without signs."""
    name = plain_name(keys[-1])
    if name in _WRAPPERS and len(keys) > 1:
        return plain_name(keys[-2])
    return name


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.rpartition(":")[2].lower())


def is_address(text: str) -> bool:
    return bool(re.fullmatch(r"(https?://|\.{0,2}/|[\w./-]*\?\S+=)\S*|\S+\.(json|xml|csv)", text))


def _plain_values(keys: Keys, members: Mapping[str, Any], depth: int) -> Iterator[tuple[Keys, str]]:
    for name, value in members.items():
        if not isinstance(value, dict | list):
            yield (*keys, name), _as_text(value)
        elif depth and isinstance(value, list):
            yield from _plain_values((*keys, name), _by_relation(value), depth - 1)
        # What stands beside another list of records is about that one.
        elif (
            depth
            and isinstance(value, dict)
            and not any(_is_other_list(inner, member) for inner, member in value.items())
        ):
            yield from _plain_values((*keys, name), value, depth - 1)


def _by_relation(items: list[Any]) -> dict[str, Any]:
    """Give the links of a list such as [{"rel": "next", "href": "…"}] by their relation."""
    links = {}
    for item in items[:MOST_VALUES]:
        if isinstance(item, dict):
            members = {plain_name(key): value for key, value in item.items()}
            relation = members.get("rel") or members.get("relation")
            if isinstance(relation, str):
                links[relation] = members.get("href") or members.get("url")
    return links


def _is_other_list(name: str, value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value) and isinstance(value[0], dict)
    return is_list and not re.fullmatch(rf"links?|{_PAGES}", plain_name(name))


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip()
