"""How the screens differ between a list and a news site, so that views, forms and templates need not ask.

A site's pages are the templates under `sites/` that have the same path as the usual ones. Most of them extend the
usual template and replace a block or two.
"""

from dataclasses import dataclass

from webapp.models import Crawler


@dataclass(frozen=True, slots=True)
class Presentation:
    # What a run looks for.
    finds: str
    # Where templates are looked for, in this order.
    template_prefixes: tuple[str, ...]


PRESENTATIONS = {
    Crawler.LIST: Presentation(finds="rows", template_prefixes=("",)),
    Crawler.SITE: Presentation(finds="stories", template_prefixes=("sites/", "")),
}


def presentation_of(crawler: Crawler | None) -> Presentation:
    """Return how a crawler is shown. None stands for one that is still being marked, which is always a list."""
    if crawler is None:
        return PRESENTATIONS[Crawler.LIST]
    return PRESENTATIONS[crawler.kind]


def templates_for(crawler: Crawler | None, name: str) -> list[str]:
    """Return the names to try for a template, for `render` or `{% include %}`."""
    return [prefix + name for prefix in presentation_of(crawler).template_prefixes]
