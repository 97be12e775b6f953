"""Reads a page's forms, and what a browser would send for each of them."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.formats import Page
from crawlers.formats.links import resolve_url

BUTTONS = frozenset(("submit", "image", "button", "reset"))
_USUAL_TYPES = {"input": "text", "button": "submit"}
_TICKED = frozenset(("checkbox", "radio"))
_TABLE_PARTS = frozenset(("table", "tbody", "thead", "tfoot", "tr"))


@dataclass(frozen=True, slots=True)
class FormControl:
    """An input, a button, a list to choose from or a text area."""

    # As an input's `type` says, or "select" or "textarea".
    type: str
    name: str
    # What is sent for it while nobody has touched it. A button's value is among its attributes.
    values: tuple[str, ...] = field(repr=False)
    attributes: dict[str, str] = field(repr=False)


@dataclass(slots=True)
class HtmlForm:
    # Absolute.
    action: str
    # "GET" or "POST".
    method: str
    attributes: dict[str, str]
    # In the page's order, without the disabled ones.
    controls: list[FormControl] = field(default_factory=list)

    @property
    def fields(self) -> list[tuple[str, str]]:
        """What it sends as it stands, with no button pressed."""
        return [(control.name, value) for control in self.controls if control.name for value in control.values]

    @property
    def hidden(self) -> dict[str, str]:
        return {control.name: control.values[0] for control in self.of_type("hidden") if control.name}

    def of_type(self, *types: str) -> list[FormControl]:
        return [control for control in self.controls if control.type in types]


def read_forms(page: Page, url: str, with_loose: bool = False) -> list[HtmlForm]:
    """Return the forms of the page that was fetched from `url`.

    `with_loose` adds one for the controls that are in none, which only scripts can send.
    """
    # Parsed anew, since a `Page` keeps no text areas.
    tree = LexborHTMLParser(page.source)
    form_nodes = tree.css("form")
    forms = {node.mem_id: _empty_form(node, page, url) for node in form_nodes}
    by_id = {node.id: forms[node.mem_id] for node in reversed(form_nodes) if node.id}
    # A form that opens between a table's rows is left empty by the parser, and owns the controls that follow.
    open_in_table = None
    loose = HtmlForm(url, "GET", {})
    for node in tree.css("form, input, button, select, textarea"):
        if node.tag == "form":
            is_in_table = node.parent is not None and node.parent.tag in _TABLE_PARTS
            open_in_table = forms[node.mem_id] if is_in_table else None
            continue
        owner = by_id.get(node.attributes.get("form") or "") or _enclosing_form(node, forms) or open_in_table
        if "disabled" not in node.attributes:
            (owner or loose).controls.append(_control(node))
    if with_loose and loose.controls:
        return [*forms.values(), loose]
    return list(forms.values())


def _empty_form(node: LexborNode, page: Page, url: str) -> HtmlForm:
    attributes = _attributes(node)
    action = attributes.get("action", "").strip()
    method = "POST" if attributes.get("method", "").lower() == "post" else "GET"
    return HtmlForm((action and resolve_url(action, page.base)) or url, method, attributes)


def _enclosing_form(node: LexborNode, forms: dict[int, HtmlForm]) -> HtmlForm | None:
    outer = node.parent
    while outer is not None and outer.tag != "form":
        outer = outer.parent
    return forms.get(outer.mem_id) if outer else None


def _control(node: LexborNode) -> FormControl:
    attributes = _attributes(node)
    type = node.tag or ""
    if type in _USUAL_TYPES:
        type = attributes.get("type", _USUAL_TYPES[type]).lower()
    if type == "select":
        values = _chosen_options(node)
    elif type == "textarea":
        values = [node.text()]
    elif type in BUTTONS or type == "file" or (type in _TICKED and "checked" not in attributes):
        values = []
    elif type in _TICKED:
        values = [attributes.get("value", "on")]
    else:
        values = [attributes.get("value", "")]
    return FormControl(type, attributes.get("name", ""), tuple(values), attributes)


def _chosen_options(select: LexborNode) -> list[str]:
    options = [option for option in select.css("option") if "disabled" not in option.attributes]
    chosen = [option for option in options if "selected" in option.attributes]
    if "multiple" not in select.attributes:
        chosen = chosen[-1:] or options[:1]
    return [_attributes(option).get("value", " ".join(option.text().split())) for option in chosen]


def _attributes(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}
