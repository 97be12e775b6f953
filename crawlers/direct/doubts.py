"""What every run knows of direct requests. The rest of this package is slow to load, and most sources never need it."""

from collections import Counter
from dataclasses import dataclass

from crawlers.health.data_changes import has_other_form
from crawlers.health.examination import Examination
from crawlers.sources import Fetched

# A list may lose so many rows that are still to come without a look at its page.
FEW_ROWS = 2
SHRUNK_SHARE = 0.25


class InDoubt(Exception):
    """Only a rendering can tell what the page shows now. The message says why, and holds nothing secret."""


class MarksOutdated(Exception):
    """The page was redesigned so that the marks or the steps fail, but it still shows what the direct request gives."""


@dataclass(frozen=True, slots=True)
class Rebuilt(Fetched):
    """A page that was put together from the answers to a direct request."""


def refuse_doubts(examined: Examination, has_sign_in: bool) -> None:
    """Raise InDoubt unless a rebuilt page reads as usual. An alarm or a repair must rest on the real page."""
    matching = examined.matching
    if examined.alarm:
        raise InDoubt(examined.alarm)
    for held in examined.result.held:
        known = matching.pairs[held.row].known
        if not (known and known.cause):
            raise InDoubt(held.reason)
    left = len(matching.missing_not_over())
    come = sum(pair.known is None for pair in matching.pairs)
    # When a session has ended, a service may give what all visitors get and say nothing of it.
    if left - come > max(FEW_ROWS, SHRUNK_SHARE * len(matching.pairs)) or (has_sign_in and left > come):
        raise InDoubt("The list has shrunk.")
    _refuse_new_meaning(examined)


def _refuse_new_meaning(examined: Examination) -> None:
    """A site that changes what a key means changes its page to match, while the template stays as it was.

    Counters and rates change in every row at each run too, but keep their form.
    """
    having: Counter[str] = Counter()
    altered: Counter[str] = Counter()
    for record in examined.result.records:
        pair = examined.matching.pairs[record.row]
        known = pair.known_facts
        if known:
            having.update(known.text.keys())
        if known and pair.is_rewritten:
            before = known.text | known.values
            altered.update(name for name, form in record.forms.items() if has_other_form(before.get(name, form), form))
    for name, count in altered.items():
        if count >= FEW_ROWS and 2 * count > having[name]:
            raise InDoubt(f"The {name} of most records has changed.")
