"""Tells from a page as its server gave it whether scripts have yet to bring its content.

Nearly every page has scripts, and many have a spinner or an empty box somewhere. So a page that shows a list needs
clearer signs than one that does not.
"""

import re
from collections.abc import Iterator, Sequence

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import appearance_of
from crawlers.formats.html.reader import RENDERING_NOTE
from crawlers.pages.likeliest import likeliest_list

_SCRIPT_TYPE = re.compile(r"|module|.*(?:java|ecma)script.*", re.IGNORECASE)
_PLACEHOLDER_NAME = re.compile(r"skeleton|shimmer|placeholder-(?:glow|wave)|animate-pulse", re.IGNORECASE)
_SPINNER_NAME = re.compile(r"spinner|(?:^|[\s_-])(?:pre)?load(?:ing|er)(?:\s|$)|animate-spin", re.IGNORECASE)
_LOADING_WORDS = re.compile(
    r"\b(?:loading|please wait|(?:wird|werden) geladen|laden|lädt|lade|chargement|cargando|carregando|caricamento"
    r"|laddar|laster|indlæser|ladataan|ładowanie|wczytywanie|načítá\w*|betöltés|yükleniyor|загрузка|завантаження)\b"
    r"|読み込み中|加载中|載入中|로딩",
    re.IGNORECASE,
)
_LONGEST_LOADING_LINE = 40
_MOST_LOADING_WORDS = 4
# As in "{{ event.title }}", which frameworks fill in where it stands.
_TEMPLATE_SLOT = re.compile(r"\{\{\s*[\w$.]+[^{}\n]{0,60}\}\}")
_LIST_NAME = re.compile(
    r"event|agenda|[ck]alend|program|schedule|listing|results|meetings|concerts|shows|termine|veranstaltung|spielplan",
    re.IGNORECASE,
)
_ADDRESS_ATTRIBUTES = frozenset(("hx-get", "hx-post", "data-url", "data-endpoint", "data-api", "data-feed"))
_MENU_NAME = re.compile(r"nav|menu|filter|search|modal|popup|tooltip", re.IGNORECASE)
_ASKS_FOR_DATA = re.compile(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|getJSON)\(|\$\.(?:get|post)\(|\baxios\b")
_CONTAINER_TAGS = frozenset(("div", "section", "main", "ul", "ol", "dl", "table", "tbody"))
_CONTENT_TAGS = frozenset(("img", "svg", "iframe", "video", "input", "button", "a"))
_MARGIN_TAGS = frozenset(("head", "nav", "header", "footer", "aside", "button", "dialog", "noscript", "svg"))
# What has more elements than this and no text is a drawing.
_MOST_CONTAINER_ELEMENTS = 8
_LEAST_FULL_LIST = 8
_LEAST_PLACEHOLDERS = 2


def is_rendered(page: Page) -> bool:
    return RENDERING_NOTE in page.root.attributes


def unanswered_requests(page: Page) -> list[str]:
    """Give the keys of what a rendered page asked for in vain."""
    return page.root.get(RENDERING_NOTE).split()


def has_scripts(page: Page) -> bool:
    scripts = (element for element in page.raw if element.tag == "script")
    return any(_SCRIPT_TYPE.fullmatch(script.get("type")) for script in scripts)


def awaits_content(page: Page) -> bool:
    """Tell whether the page looks as if its list, or much of it, is still to come."""
    if not has_scripts(page):
        return False
    elements = list(_between_margins(page.root))
    if _has_blank_rows(page, elements) or any(_is_template(page, element) for element in elements):
        return True
    empty = [element for element in elements if _is_empty(page, element)]
    if any(map(_is_named_for_a_list, empty)):
        return True
    row_count = len(shown_rows(page))
    if row_count >= _LEAST_FULL_LIST:
        return False
    if any(_is_spinner(page, element) or _says_loading(page, element) for element in elements):
        return True
    if any(map(_is_table_with_only_a_head, elements)):
        return True
    if not row_count:
        return bool(empty) or not page.text
    fetching = [code for element, code in page.raw.items() if element.tag == "script" and _ASKS_FOR_DATA.search(code)]
    return any(element.get("id") and element.get("id") in code for element in empty for code in fetching)


def shown_rows(page: Page) -> list[Element]:
    """Give the rows of the page's likeliest list, unless that is a menu in its margins."""
    between_margins = set(_between_margins(page.root))
    return [row for row in likeliest_list(page) if row in between_margins]


def shows_placeholders(page: Page) -> bool:
    """Tell whether it has blank rows, a spinner, or text that stands in for the real one."""
    elements = list(_between_margins(page.root))
    signs = (_is_spinner, _is_template, _says_loading)
    return _has_blank_rows(page, elements) or any(sign(page, element) for element in elements for sign in signs)


def are_unfinished(page: Page, rows: Sequence[Element]) -> bool:
    """Tell whether rows that were found only stand in for real ones, or have such beside them."""
    if not rows:
        return False
    if _says_loading(page, rows[0]) or any(_is_template(page, element) for element in rows[0].descendants()):
        return True
    container = rows[-1].parent or rows[-1]
    if container.get("aria-busy") == "true":
        return True
    empty = [child for child in container.children if child.start == child.end]
    return _has_blank_rows(page, [element for child in empty for element in child.descendants()])


def is_real_text(text: str) -> bool:
    """Tell whether a cell has a value, and not what stands in for one."""
    is_waiting = text.endswith(("...", "…")) and len(text) <= _LONGEST_LOADING_LINE and _LOADING_WORDS.search(text)
    return bool(text) and not is_waiting and not _TEMPLATE_SLOT.search(text)


def _between_margins(root: Element) -> Iterator[Element]:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        yield element
        waiting += [child for child in element.children if child.tag not in _MARGIN_TAGS and child.parent is element]


def _names(element: Element) -> str:
    return f"{element.tag} {element.get('id')} {element.get('class')}"


def _has_blank_rows(page: Page, elements: Sequence[Element]) -> bool:
    return sum(_is_blank_row(page, element) for element in elements) >= _LEAST_PLACEHOLDERS


def _is_blank_row(page: Page, element: Element) -> bool:
    is_named = element.start == element.end and _PLACEHOLDER_NAME.search(_names(element)) is not None
    return is_named and not any(below.tag == "img" for below in element.descendants()) and _is_shown(page, element)


def _is_table_with_only_a_head(element: Element) -> bool:
    if element.tag != "table":
        return False
    tags = {inner.tag for inner in element.descendants()}
    return "th" in tags and "td" not in tags


def _is_spinner(page: Page, element: Element) -> bool:
    is_declared = element.get("aria-busy") == "true" or element.get("role") == "progressbar"
    is_named = element.tag != "input" and (is_declared or _SPINNER_NAME.search(_names(element)) is not None)
    return is_named and element.end - element.start <= _LONGEST_LOADING_LINE and _is_shown(page, element)


def _is_template(page: Page, element: Element) -> bool:
    is_text = not element.children and element.tag not in ("code", "pre")
    return is_text and _TEMPLATE_SLOT.search(page.text, element.start, element.end) is not None


def _says_loading(page: Page, element: Element) -> bool:
    if element.end - element.start > _LONGEST_LOADING_LINE:
        return False
    text = page.text_of(element)
    is_short = len(text.split()) <= _MOST_LOADING_WORDS
    # "Laden" is also a shop, and "Loading" may be a band.
    is_ongoing = text.endswith(("...", "…")) or _SPINNER_NAME.search(_names(element)) is not None
    return is_short and is_ongoing and _LOADING_WORDS.search(text) is not None and _is_shown(page, element)


def _is_empty(page: Page, element: Element) -> bool:
    """Tell whether it is an empty box that a script could find by its name."""
    is_box = element.tag in _CONTAINER_TAGS or "-" in element.tag
    if not is_box or element.start < element.end:
        return False
    has_address = not _ADDRESS_ATTRIBUTES.isdisjoint(element.attributes)
    if not (element.get("id") or has_address or element.tag != "div" or _LIST_NAME.search(_names(element))):
        return False
    for number, below in enumerate(element.descendants()):
        if below.tag in _CONTENT_TAGS or number > _MOST_CONTAINER_ELEMENTS:
            return False
    return _is_shown(page, element)


def _is_named_for_a_list(element: Element) -> bool:
    if "load" in element.get("hx-trigger"):
        return True
    return _LIST_NAME.search(element.get("id")) is not None and _MENU_NAME.search(element.get("id")) is None


def _is_shown(page: Page, element: Element) -> bool:
    for above in element.ancestors():
        style = above.get("style").replace(" ", "")
        if "hidden" in above.attributes or "display:none" in style or above.classes & {"hidden", "d-none", "hide"}:
            return False
    return appearance_of(page).is_shown_at_first(element)
