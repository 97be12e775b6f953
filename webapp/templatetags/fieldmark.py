"""The filters and tags that every template has."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any
from urllib.parse import urlencode

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import Truncator
from django.utils.timesince import timesince, timeuntil
from django.utils.timezone import get_current_timezone_name, localtime, now

from crawlers import Row
from crawlers.data_fields import readable_moments, telling_parts, value_kinds
from crawlers.date_wording import day_in_words, moment_in_words, normal_form_in_words
from crawlers.formats import links
from crawlers.list_fields import pair_items, split_items
from crawlers.values.links import is_clickable
from webapp import kinds, wording
from webapp.models import Crawler, Draft, Record, Workspace
from webapp.services.accounts import accounts
from webapp.services.captures import disk
from webapp.services.crawlers import access, edits
from webapp.services.runs import ways

register = template.Library()

LONGEST_ADDRESS = 32

# By the first step of a path: the part of the main navigation that it belongs to.
SECTIONS = {
    **dict.fromkeys(("", "crawlers", "add", "drafts", "queue", "tags", "sites"), "home"),
    **dict.fromkeys(("settings", "archives", "api"), "settings"),
    "collections": "collections",
    "reading": "reading",
    "review": "review",
    "search": "search",
    "topics": "topics",
}

register.filter("template", kinds.templates_for)
register.filter(accounts.is_reader)
register.filter("kind_of_file", wording.kind_of_file)
register.simple_tag(wording.command)
register.simple_tag(disk.is_full, name="disk_is_full")
register.simple_tag(disk.use_of, name="disk_use_of")


@register.filter
def get(mapping: Mapping[Any, Any] | None, key: Any) -> Any:
    """Look a key up as data. A template's own dot would take a field named "items" for the dictionary's method."""
    return (mapping or {}).get(key, "")


@register.filter
def main_parts(row: Row) -> list[tuple[str, str]]:
    """Return enough parts to recognise a row by."""
    parts = [(part, row.parts[part]) for part in telling_parts(row)]
    if row.place:
        # A page's cells only repeat its text.
        return parts[:1]
    if row.is_data:
        moments = readable_moments(row, value_kinds([row]), get_current_timezone_name())
        return [(part, moments.get(part, text)) for part, text in parts[:2]]
    return parts[:2]


@register.filter
def is_for_machines(text: str) -> bool:
    """Tell whether a moment is written so that it says nothing that its normal form does not say better."""
    return re.fullmatch(r"/Date\(.*|\d{9,19}|[\d-]{10}[T ][\d:]{8}\S*", text) is not None


@register.filter
def is_web_address(link: str | None) -> bool:
    return links.is_web_address(link or "")


@register.filter
def field_links(value: str, text: str) -> list[tuple[str, str]]:
    """Pair the words of a field's links with their addresses. Empty unless all are safe to offer for a click."""
    addresses = split_items(value or "")
    words = split_items(text or "")
    if len(addresses) != len(words) or not all(map(is_clickable, addresses)):
        return []
    return list(zip(words, addresses, strict=True))


@register.filter
def list_items(text: str, value: str) -> list[tuple[str, str | None]]:
    """Pair the items of a list with their normal forms."""
    return pair_items(text or "", value)


@register.filter
def address_end(address: str) -> str:
    """Shorten an address to its end, which says most about it."""
    bare = address.partition("://")[2] or address
    if len(bare) > LONGEST_ADDRESS:
        return "…" + bare[1 - LONGEST_ADDRESS :]
    return bare


@register.filter
def counted(count: int, nouns: str) -> str:
    """Write a count with its noun. An irregular plural follows a comma: "story,stories"."""
    return wording.counted(count, *nouns.split(","))


@register.filter
def day(given: date | str | None) -> str:
    """Write a date, the day of a moment, or the normal form of a date. Any other value stays as it is."""
    if isinstance(given, datetime):
        return day_in_words(localtime(given))
    if isinstance(given, date):
        return day_in_words(given)
    return normal_form_in_words(given or "")


@register.filter
def adds_to(normal_form: str, text: str) -> bool:
    """Tell whether a normal form, as screens write it, says more than the text that it was read from."""
    if not normal_form or normal_form == text:
        return False
    words = day(normal_form)
    is_date = words != normal_form
    return not (is_date and f" {words}" in f" {text}")


@register.filter
def exact(moment: datetime) -> str:
    return moment_in_words(localtime(moment))


@register.filter
def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 0.1):.1f} s"
    return f"{seconds / 60:.0f} minutes"


@register.filter
def lines(text: str) -> list[str]:
    """Split a text so that line feeds join it again, which `splitlines` does not promise."""
    return text.split("\n")


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def relative(moment: datetime | None) -> str:
    if moment is None:
        return "–"
    seconds = (moment - now()).total_seconds()
    if seconds <= -60:
        words = f"{timesince(moment, depth=1)} ago"
    elif seconds <= 0:
        words = "just now"
    elif seconds < 60:
        words = "within a minute"
    else:
        words = f"in {timeuntil(moment, depth=1)}"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(timespec="seconds"), exact(moment), words
    )


@register.filter
def shown(record: Record | None, name: str) -> str:
    """Write a field's text, with its normal form where that adds something."""
    text = get(getattr(record, "text", None), name)
    value = get(getattr(record, "values", None), name)
    shortened = Truncator(text).chars(200)
    if adds_to(value, text):
        return f"{shortened} ({day(value)})"
    return shortened


@register.simple_tag
def icon(name: str) -> str:
    """Draw one of the icons in icons.svg. It is decoration, so words must say the same."""
    return format_html('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><use href="#icon-{}"/></svg>', name)


@register.simple_tag(takes_context=True)
def section(context: template.Context, view: str, label: str, icon_name: str, count: int = 0) -> str:
    """Draw a link of the main navigation."""
    path = context["request"].path
    is_current = SECTIONS.get(path.split("/")[1]) == view or path == reverse(view)
    return _link(reverse(view), format_html("{}{}", icon(icon_name), label), is_current, count)


@register.simple_tag(takes_context=True)
def tab(context: template.Context, view: str, label: str, of: Model | None = None, count: int = 0) -> str:
    """Draw a tab. A page that has no tab of its own names the one that it belongs to as `under`."""
    current = context.get("under") or context["request"].resolver_match.url_name
    return _link(reverse(view, args=[of.pk] if of else []), label, view == current, count)


def _link(address: str, label: str, is_current: bool, count: int = 0) -> str:
    current = mark_safe(' aria-current="page"') if is_current else ""
    if not count:
        return format_html('<a href="{}"{}>{}</a>', address, current, label)
    return format_html('<a href="{}"{}>{} <span class="badge">{}</span></a>', address, current, label, f"{count:,}")


@register.simple_tag
def crawler_process_is_alive() -> bool:
    return Workspace.get().crawler_process_is_alive


@register.simple_tag(takes_context=True)
def undo_offer(context: template.Context) -> dict[str, object] | None:
    """Return the newest offer to undo that a view has left for this page, while it lasts."""
    request: Any = context.get("request")
    if not hasattr(request, "session") or request.method != "GET":
        return None
    offers: list[dict[str, Any]] = request.session.get("undo_offers", [])
    for offer in offers:
        if offer["path"] == request.path and now().timestamp() < offer["until"]:
            return offer
    return None


@register.inclusion_tag("parts/date_offer.html")
def date_offer(holder: Crawler | Draft, action: str, query: str = "") -> dict[str, object]:
    """Offer to let the date in a source's address move. `action` is the name of the address that accepts it."""
    address = reverse(action, args=[holder.pk]) + query
    return {"offer": access.date_offer(holder), "action": address, "month_counts": (1, 2, 3, 4, 6, 9, 12)}


@register.inclusion_tag("crawlers/way.html")
def way_of_reading(crawler: Crawler) -> dict[str, object]:
    """Say whether a JavaScript page is read in a browser."""
    way = ways.way_of(crawler)
    return {"crawler": crawler, "way": way, "checked_at": way and datetime.fromisoformat(way.checked_at)}


@register.inclusion_tag("editing/progress.html", takes_context=True)
def edit_progress(context: template.Context, crawler: Crawler | None = None) -> dict[str, object]:
    """Show the edits that are being written, of one crawler or of all."""
    query = {}
    if crawler:
        query["crawler"] = crawler.pk
    # Other pages may have a form that is half filled in.
    if context["request"].resolver_match.url_name in ("crawler", "held-rows", "review"):
        query["reload"] = 1
    progresses = edits.list_progress(query.get("crawler"))
    return {"progresses": progresses, "query": urlencode(query), "names_crawler": crawler is None}
