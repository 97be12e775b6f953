"""The keys in a source's address, and their removal from what is published.

Fieldmark leaves out all but plainly ordinary parameters where it gives the source's address itself. From what the
source wrote, it removes only the keys, and it alters text and paths only for a key that can be nothing else.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from crawlers.exports import ExportedRecord
from crawlers.sources import without_credentials
from crawlers.sources.keys import REDACTED, Parameter, is_key_in_a_path, key_pattern

_ADDRESS_IN_TEXT = re.compile(r"""https?://[^\s<>"']+""", re.IGNORECASE)
_MOST_NESTED_ADDRESSES = 3


@dataclass(frozen=True, slots=True)
class _SplitAddress:
    """Split without any check, and put together again letter for letter."""

    start: str
    pairs: tuple[str, ...]
    fragment: str

    @classmethod
    def parse(cls, url: str) -> "_SplitAddress":
        rest, sign, fragment = url.partition("#")
        start, _, query = rest.partition("?")
        return cls(start, tuple(query.split("&")) if query else (), sign + fragment)

    @property
    def page(self) -> tuple[str, frozenset[Parameter]]:
        return without_credentials(self.start), frozenset(map(Parameter.parse, self.pairs))

    def with_pairs(self, pairs: Iterable[str]) -> str:
        query = "&".join(pairs)
        if not query:
            return self.start + self.fragment
        return f"{self.start}?{query}{self.fragment}"

    def with_plainly_ordinary_pairs(self) -> str:
        return self.with_pairs(pair for pair in self.pairs if Parameter.parse(pair).is_plainly_ordinary)


class SourceKeys:
    """The keys in the addresses that a source is read from, or was."""

    def __init__(self, *urls: str) -> None:
        self._keys: set[Parameter] = set()
        # Addresses in which no key stands out, so that any doubtful parameter may be one.
        self._doubtful_pages: set[tuple[str, frozenset[Parameter]]] = set()
        for url in urls:
            keys = {parameter for parameter in _parameters_of(url) if parameter.is_key}
            self._keys |= keys
            address = _SplitAddress.parse(url)
            if not keys and address.with_plainly_ordinary_pairs() != url:
                self._doubtful_pages.add(address.page)
        self._distinctive_values = {key.value for key in self._keys if key.is_distinctive}
        longest_first = sorted(self._keys, key=lambda key: -len(key.value))
        self._key_in_text = re.compile("|".join(map(key_pattern, longest_first)))

    @property
    def names(self) -> list[str]:
        return sorted({key.name or "?" for key in self._keys})

    def strip_record(self, record: ExportedRecord) -> ExportedRecord:
        if not self._keys and not self._doubtful_pages:
            return record
        links = {name for name, type in record.types.items() if type == "link"}
        return replace(
            record,
            link=record.link and self.strip_link(record.link),
            image=record.image and self.strip_link(record.image),
            text={name: self._strip_field(text, name in links) for name, text in record.text.items()},
            values={name: self._strip_field(value, name in links) for name, value in record.values.items()},
        )

    def _strip_field(self, text: str, is_link: bool) -> str:
        """The address in a link's field is a whole line, and may have spaces and quotes in it."""
        if not is_link:
            return self.strip_text(text)
        lines = [self.strip_link(line) if _ADDRESS_IN_TEXT.match(line) else line for line in text.split("\n")]
        return self.strip_text("\n".join(lines))

    def strip_text(self, text: str) -> str:
        return self._redact(_ADDRESS_IN_TEXT.sub(lambda found: self.strip_link(found[0]), text))

    def strip_link(self, url: str) -> str:
        """Remove the keys from a link. One such as "#top" got the source's whole query, which it never published."""
        address = _SplitAddress.parse(url)
        if self._doubtful_pages and address.page in self._doubtful_pages:
            return address.with_plainly_ordinary_pairs()
        return self.strip_address(url)

    def strip_address(self, url: str) -> str:
        address = _SplitAddress.parse(url)
        kept = [pair for pair in address.pairs if not self._is_key(Parameter.parse(pair))]
        if len(kept) < len(address.pairs):
            url = address.with_pairs(kept)
        return self._redact(url)

    def _is_key(self, parameter: Parameter) -> bool:
        return parameter in self._keys or parameter.value in self._distinctive_values

    def _redact(self, text: str) -> str:
        if not self._keys:
            return text
        return self._key_in_text.sub(REDACTED, text)


def public_address(url: str) -> str:
    """Give a source's address as it may be published. Its path ends before any part that looks like a key."""
    address = _SplitAddress.parse(without_credentials(url))
    pieces = address.start.split("/")
    scheme_and_host = pieces[:3]
    path = pieces[3:]
    kept = list(takewhile(lambda part: not is_key_in_a_path(part), path))
    if kept != path:
        return "/".join([*scheme_and_host, *kept, ""])
    return address.with_plainly_ordinary_pairs()


class PrivateAddresses:
    """Those of a source's addresses that have a key in their path. A link such as "#top" or "?show=7" repeats one."""

    def __init__(self, *urls: str) -> None:
        starts = {_SplitAddress.parse(without_credentials(url)).start.partition("//")[2] for url in urls}
        private = [re.escape(start) for start in starts if any(map(is_key_in_a_path, start.split("/")[1:]))]
        self._pattern = None
        if private:
            self._pattern = re.compile(rf"(?:https?://)?(?:{'|'.join(private)})(?![\w/%-])")

    def strip_record(self, record: ExportedRecord) -> ExportedRecord:
        pattern = self._pattern
        if pattern is None:
            return record
        return replace(
            record,
            link=None if pattern.search(record.link or "") else record.link,
            image=None if pattern.search(record.image or "") else record.image,
            text={name: pattern.sub(REDACTED, text) for name, text in record.text.items()},
            values={name: value for name, value in record.values.items() if not pattern.search(value)},
        )


def _parameters_of(url: str, depth: int = 0) -> Iterator[Parameter]:
    """Yield the parameters, also those of an address that is itself one, as for a service that converts feeds."""
    pairs = _SplitAddress.parse(url).pairs
    # Some servers part parameters by semicolons.
    pieces = [piece for pair in pairs for piece in pair.split(";")]
    for parameter in map(Parameter.parse, {*pairs, *pieces}):
        yield parameter
        if parameter.is_address and depth < _MOST_NESTED_ADDRESSES:
            yield from _parameters_of(parameter.value, depth + 1)
