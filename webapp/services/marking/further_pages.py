"""Looks whether a draft's data goes on over further pages, so that the marking screen can propose to read them."""

import math
from dataclasses import replace

from crawlers import FieldmarkError
from crawlers.gathering.following import follow_list
from crawlers.gathering.gatherer import Gatherer
from crawlers.pages.next_link import NextLink
from webapp.models import Draft
from webapp.services.marking import drafts
from webapp.services.runs import moves
from webapp.wording import counted


def propose_further_pages(draft: Draft) -> dict[str, str | int]:
    """Try to fetch a second page. Give what was found and how many pages there are, or nothing if there is none."""
    # Nobody has asked for this, so it starts no browser.
    if not draft.training_set.list_path or draft.source.browser:
        return {}
    address = moves.current_address(draft.crawler) if draft.crawler else ""
    try:
        extractor = replace(drafts.extractor_of(draft), next_link=NextLink("", "", most_pages=2))
        with drafts.open_session(draft, draft.source) as session:
            gatherer = Gatherer(session)
            listing = follow_list(gatherer, gatherer.first_page(address), extractor)
    except FieldmarkError:
        return {}
    if len(listing.pages) < 2:
        return {}
    size = len(listing.pages[0].rows)
    found = len(listing.document.rows)
    if not listing.shortfall:
        return {"text": f"The list goes on: a second page has {counted(found - size, 'more record')}.", "pages": 2}
    total = found + listing.shortfall
    return {
        "text": f"The source has {total:,} records, and gives {size:,} at a time.",
        "pages": math.ceil(total / max(1, size)),
    }
