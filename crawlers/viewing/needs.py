"""What a page or a style sheet loads when it is shown. The code that shows them finds it, so the two agree."""

from collections.abc import Callable

from crawlers.formats.page import Page
from crawlers.sources import Fetched
from crawlers.viewing.addresses import Kind, Locate
from crawlers.viewing.content import servable
from crawlers.viewing.view import describe

Need = tuple[str, Kind]


def needs_of_page(page: Page) -> list[Need]:
    """Its style sheets, then its images, then whatever its own rules name."""
    needs: dict[Need, None] = {}
    view = describe(page, _noting(needs.setdefault))
    images = {node["image"] for node in view["nodes"] if "image" in node}
    return sorted(needs, key=lambda need: (need[1] != "style", need[0] not in images))


def needs_of_asset(fetched: Fetched, kind: Kind) -> list[Need] | None:
    """None if it is not what the page took it for."""
    needs: dict[Need, None] = {}
    return list(needs) if servable(fetched, kind, _noting(needs.setdefault)) else None


def _noting(note: Callable[[Need], object]) -> Locate:
    def locate(address: str, kind: Kind) -> str:
        note((address, kind))
        return address

    return locate
