"""Whether the links in a record's fields have changed, as against the tokens that a source puts in them at each fetch.

A crawler keeps the names of such tokens with those of its rows' own links, under a prefix of their own.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from crawlers.formats.links import is_web_address
from crawlers.identity.links import find_tokens, without_tokens
from crawlers.list_fields import split_items

_PREFIX = "field "
# A shorter value that changes everywhere, as "v=2" does, counts versions.
SHORTEST_TOKEN = 5
# A signature, a time limit or a JSON Web Token, as file stores and their networks put them in addresses.
_SIGNED = re.compile(
    r"[?&;](?:(?:[\w-]*[_-])?(?:sig|signature|hmac|exp|expires?|expiry)|hdnts|__token__|validto)=|[=/]eyJ[\w-]+\.eyJ",
    re.IGNORECASE,
)

# By field: a text or a normal form.
Texts = Mapping[str, str]


def find_field_tokens(changes: Iterable[tuple[Texts, Texts]]) -> set[str]:
    """Name the tokens in the fields' addresses. Each pair has the fields of one record, then and now."""
    links: list[tuple[str, str]] = []
    for before, after in changes:
        for name in before.keys() & after.keys():
            items = zip(split_items(before[name]), split_items(after[name]), strict=False)
            links += [(old, new) for old, new in items if is_web_address(old) and is_web_address(new)]
    return {_PREFIX + name for name in find_tokens(links) if not _counts_versions(name, links)}


def without_field_tokens(texts: Texts, names: Collection[str], tokens: Collection[str]) -> dict[str, str]:
    """Strip the tokens from the addresses in the fields with these names."""
    stripped = dict(texts)
    for name in stripped.keys() & names:
        stripped[name] = "\n".join(without_any_tokens(item, tokens) for item in split_items(texts[name]))
    return stripped


def without_any_tokens(text: str, tokens: Collection[str]) -> str:
    """Strip an address of the well-known tokens, and of those that were found in fields. Any other text stays."""
    if not is_web_address(text):
        return text
    names = [name.removeprefix(_PREFIX) for name in tokens if name.startswith(_PREFIX)]
    return without_tokens(text, names) or text


def signed_addresses(texts: Iterable[str]) -> set[str]:
    """Pick out the addresses that stop working after a while. Each text may be a list."""
    return {item for text in texts for item in split_items(text) if is_web_address(item) and _SIGNED.search(item)}


def _counts_versions(name: str, links: list[tuple[str, str]]) -> bool:
    short = re.compile(rf"[?&;]{re.escape(name[1:])}=[^&#]{{0,{SHORTEST_TOKEN - 1}}}(?:[&#]|$)")
    return name.startswith("?") and all(short.search(new) for old, new in links if old != new)
