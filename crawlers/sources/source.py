"""A source: its address, and all else that it takes to get its list."""

from dataclasses import dataclass, field
from typing import Any, Self

from crawlers.serialization import from_data, to_data
from crawlers.sources.address import without_credentials


@dataclass(frozen=True, slots=True)
class Source:
    # With the user name and password, if it has them.
    url: str = field(repr=False)
    # Whether its pages are rendered in a browser. None leaves that to the page.
    browser: bool | None = None

    @property
    def shown_url(self) -> str:
        """The address as it may be shown and exported."""
        return without_credentials(self.url)

    def stored_access(self) -> dict[str, Any]:
        """Give all that is not as for a plain address, in the form that is stored beside the address."""
        plain = to_data(Source(self.url))
        return {name: value for name, value in to_data(self).items() if value != plain[name]}

    @classmethod
    def from_stored(cls, url: str, access: dict[str, Any]) -> Self:
        source: Self = from_data(cls, access | {"url": url})
        return source
