"""The reader of any XML that is no feed. Elements and attributes become keys, without their namespaces."""

import re
from contextlib import suppress
from functools import lru_cache

from lxml import etree

from crawlers.formats.data.lists import data_document
from crawlers.formats.data.tables import Sheet
from crawlers.formats.data.trees import TEXT, Tree, XmlElement, as_list
from crawlers.formats.data.workbooks import workbook_document
from crawlers.formats.document import Document, UnreadableDocument
from crawlers.formats.limits import (
    MAX_NODES,
    MAX_PARTS,
    MAX_ROWS,
    Allowance,
    data_past_limit,
    too_many_records,
)
from crawlers.formats.raw import HTML_NAMES, RawDocument
from crawlers.formats.text import SEPARATORS
from crawlers.formats.xml_tree import parse_xml

_OPENING_BYTES = 20_000
_PROLOG = re.compile(
    r"""[\s\ufeff]*+ (?P<declaration><\?xml\s)?(?(declaration)[^<>]*+>)
    (?: \s++ | <\?[^<>]*+> | <!--.*?--> | <!(?i:DOCTYPE)[^<>\[]*+(?:\[.*?\]\s*+)?> )*+
    (?= <(?P<prefix>[\w.-]++:)?(?P<root>[^\W\d][\w.-]*+)[\s/>] )""",
    re.DOTALL | re.VERBOSE,
)
# Pages, pictures and sitemaps, which have readers or refusals of their own.
_OTHER_ROOTS = ("html", "svg", "urlset", "sitemapindex")
# A name with a hyphen may be a page's custom element.
_PAGE_ROOT = re.compile(rf"{HTML_NAMES}|.*-.*", re.IGNORECASE)
_FIRST_CHILD = re.compile(r"<[^<>]++>\s*+<([^\W\d][\w.-]*+)[\s/>]")
_PROSE_TAGS = frozenset(("p", "br", "b", "i", "em", "strong", "ul", "ol", "div", "span", "h2", "h3"))
_TAGS_IN_PROSE = SEPARATORS.keys() - {"title", "link", "data", "meta", "summary", "address"}
_EXCEL = "urn:schemas-microsoft-com:office:spreadsheet"
_SCHEMA_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema}schema"


def read_xml(raw: RawDocument) -> Document | None:
    opening = _PROLOG.match(raw.data[:_OPENING_BYTES].replace(b"\0", b"").decode("utf-8", "ignore"))
    if opening is None or opening["root"].lower() in _OTHER_ROOTS or "<!doctype html" in opening[0].lower():
        return None
    if raw.signature and not opening["declaration"]:
        end_tag = f"</{opening['prefix'] or ''}{opening['root']}>"
        is_markup = _PAGE_ROOT.fullmatch(opening["root"]) and not _has_own_child(opening.string, opening.end())
        if is_markup or not raw.text.rstrip().endswith(end_tag):
            return None
    tree = parse_xml_tree(raw.text)
    if tree is None:
        return None
    if opening["root"] == "Workbook" and _EXCEL in opening.string:
        return workbook_document(_excel_sheets(tree["Workbook"]), raw)
    _parse_inner_document(tree)
    return data_document(tree, raw)


def _excel_sheets(workbook: Tree) -> list[Sheet]:
    """Read the XML of Excel 2003, which many sites send as an xls file. A cell after a gap says where it stands."""
    sheets = []
    allowance = Allowance(MAX_NODES, data_past_limit(f"more than {MAX_NODES:,} cells"))
    for sheet in _children(workbook, "Worksheet"):
        grid = []
        for row in (row for table in _children(sheet, "Table") for row in _children(table, "Row")):
            cells: list[str] = []
            for cell in _children(row, "Cell"):
                index = _excel_text(cell, "Index")
                if index.isdecimal() and len(index) <= len(str(MAX_PARTS)):
                    cells += [""] * (int(index) - 1 - len(cells))
                cells.append(_excel_text(cell, "Data"))
            allowance.spend(len(cells))
            grid.append(cells)
        sheets.append(Sheet(_excel_text(sheet, "Name"), grid, {}))
    return sheets


def _children(node: Tree, name: str) -> list[Tree]:
    if isinstance(node, dict) and name in node:
        return as_list(node[name])
    return []


def _excel_text(node: Tree, name: str) -> str:
    for child in _children(node, name):
        if isinstance(child, dict):
            return str(child.get(TEXT, "")).strip()
        return str(child).strip()
    return ""


def _has_own_child(text: str, root_start: int) -> bool:
    """Tell whether a root that may be HTML, such as a table, opens with an element that is not."""
    child = _FIRST_CHILD.match(text, root_start)
    return child is not None and child[1].lower() not in SEPARATORS and not _PAGE_ROOT.fullmatch(child[1])


def parse_xml_tree(text: str) -> Tree:
    """Parse XML to a tree that has the root element's name as its one key. None if the text is no XML."""
    opening = _PROLOG.match(text)
    if opening is None:
        return None
    try:
        root = parse_xml(text, opening.end())
    except UnreadableDocument as error:
        raise UnreadableDocument(str(error).replace("The feed", "The data", 1)) from None
    return XmlElement({_local_name(root.tag): _tree_of(root)})


def _tree_of(element: etree._Element) -> Tree:
    """Give an element's text, or else its attributes and children. Children with one name make a list."""
    text = element.text or ""
    attributes = element.items()
    if not attributes and not len(element):
        return text
    node = XmlElement()
    if _is_prose(element):
        text = "".join([_escaped(text), *(etree.tostring(child, encoding="unicode") for child in element)])
    else:
        _add_children(node, element)
    own = {_local_name(name): value for name, value in attributes if not str(name).startswith(_SCHEMA_INSTANCE)}
    if not (own or node):
        return text
    named = {f"@{name}" if name in node else name: value for name, value in own.items()}
    if text.strip():
        node[TEXT] = text
    return XmlElement(named | node) if named else node


def _add_children(node: XmlElement, element: etree._Element) -> None:
    if len(element) > MAX_ROWS + MAX_PARTS:
        raise too_many_records()
    for child in element:
        if child.tag == _SCHEMA:
            continue
        name = _local_name(child.tag)
        value = _tree_of(child)
        if name not in node:
            node[name] = value
        elif isinstance(node[name], list):
            node[name].append(value)
        else:
            node[name] = [node[name], value]


def _is_prose(element: etree._Element) -> bool:
    """Tell whether its children are markup within a text, and no values of their own."""
    if not len(element):
        return False
    first = element[0]
    if _local_name(first.tag) in _PROSE_TAGS and (first.text or not first.attrib):
        return all(_local_name(inner.tag) in _TAGS_IN_PROSE for inner in element.iterdescendants())
    is_beside_text = (element.text or "").strip() or (first.tail or "").strip()
    return bool(is_beside_text) and element.getparent() is not None


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;")


def _parse_inner_document(node: XmlElement) -> None:
    """Some services answer with one element, inside an envelope or two, whose text is a whole document."""
    key = next(reversed(node))
    inner = node[key]
    if isinstance(inner, XmlElement):
        _parse_inner_document(inner)
    elif isinstance(inner, str) and len(node) == 1 and not _opens_as_html(inner):
        with suppress(UnreadableDocument):
            node[key] = parse_xml_tree(inner) or inner


def _opens_as_html(text: str) -> bool:
    opening = _PROLOG.match(text)
    return opening is not None and opening["root"].lower() in SEPARATORS and not opening["declaration"]


@lru_cache(maxsize=4096)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]
