"""The reader of JSON and JSON Lines, also in a call (JSONP) or an assignment, or behind a guard or a warning."""

import json
import re

from crawlers.formats.data.answers import refuse_error
from crawlers.formats.data.lists import data_document
from crawlers.formats.data.ranking import find_lists
from crawlers.formats.data.scripts import script_trees
from crawlers.formats.data.trees import DECODER, Tree, as_list, opened
from crawlers.formats.document import Document, UnreadableDocument
from crawlers.formats.feed.json_feed import UNFINISHED_VALUE
from crawlers.formats.html.parsing import parse_page
from crawlers.formats.html.reader import read_page
from crawlers.formats.limits import (
    MAX_RECORD_TEXT,
    MAX_ROWS,
    Allowance,
    data_past_limit,
    data_too_deep,
    has_too_many_values,
    too_many_records,
    too_many_values,
)
from crawlers.formats.raw import RawDocument, Signature, find_signature

_CUT_OFF = "The data is cut off before its end: try again later, or tell the site's owner."
_LONGEST_WARNING = 300
_OPENING_BYTES = 2_000
_ENVELOPE_DEPTH = 2
_OPENS_AS_LITERAL = re.compile(r"\[\s*+[{\[]\s*+[\w$']")
_OPENS_WITH_A_TAG = re.compile(r"\s*+<[a-z!]", re.IGNORECASE)
_OPENING = re.compile(
    r"""[\s\ufeff\x1e]*+
    (?: <br\ />\s*+<b>\w++</b>: [^\n]{1,500}? <br\ />\s*+ )*+
    (?: \)\]\}'?,? | while\s*\(\s*(?:1|true)\s*\); | for\s*\(;;\); | \{\}\s*&& | throw\ [^;]{1,80}; )? \s*+
    (?: /\*.{0,500}?\*/ \s*+ | //[^\n]*+ \s*+ )*+
    (?P<call> (?:typeof\ [\w$.]++\ ===?\ ['"]function['"]\ &&\ )? [\w$.]*+ \s*+ \( \s*+
      | (?:(?:var|let|const)\ )? [\w$.]++ \s*+ = \s*+ )?
    (?= \{\s*+["}] | \[\s*+(?:[\[{"\]]|null|-?\d++\s*+,) | "(?:\[|\{\\") )""",
    re.VERBOSE | re.DOTALL,
)
# What scripts allow and JSON does not: comments and a last comma. Texts are matched so that they are passed over.
_SLIPS = re.compile(r'(?P<text>"(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.DOTALL)
_BETWEEN_VALUES = re.compile(r"[\s\x1e\x00]*+")


def read_json(raw: RawDocument) -> Document | None:
    encoding = json.detect_encoding(raw.data)
    opening = raw.data[:_OPENING_BYTES].decode(encoding, "ignore")
    if opening.strip() == "null":
        # Some languages write an empty list so.
        return data_document([], raw)
    if not _OPENING.match(opening):
        return None
    text = raw.text if encoding.startswith("utf-8") else raw.data.decode(encoding, "replace")
    try:
        tree = parse_json(text)
    except _Damaged:
        tree = _literals_in(text, raw.url)
        if not tree:
            raise
    if tree is None:
        return None
    markup = _markup_in(tree, _ENVELOPE_DEPTH)
    if markup and (_is_commands(tree) or not find_lists(tree)):
        refuse_error(tree, ())
        return read_page(markup, raw.url, raw.fetched_at)
    _join_included(tree)
    return data_document(tree, raw)


def _markup_in(node: Tree, depth: int) -> str:
    """Give the longest HTML in an envelope, such as a site sends to its own "load more" button."""
    if isinstance(node, str) and _OPENS_WITH_A_TAG.match(node):
        return node
    if _is_commands(node) and depth:
        return max((_markup_in(command, 1) for command in node), key=len)
    if isinstance(node, dict) and depth:
        return max((_markup_in(value, depth - 1) for value in node.values()), key=len, default="")
    return ""


def _is_commands(node: Tree) -> bool:
    """Tell whether it is a list of changes to a page, as Drupal sends one."""
    if not isinstance(node, list) or not all(isinstance(item, dict) and "command" in item for item in node):
        return False
    return any(item["command"] == "insert" for item in node)


def _literals_in(text: str, url: str) -> Tree:
    """Read a file of JavaScript as if it stood in a page. Its one value is given as it would be if it were JSON."""
    opening = _OPENING.match(text)
    # Damaged JSON must not be read so, since what is not understood in a script is passed over.
    if not (opening and opening["call"] and _OPENS_AS_LITERAL.match(text, opening.end())):
        return None
    code = text.replace("</", "<\\/")
    trees = script_trees(parse_page(f"<script>{code}</script>", url))
    if len(trees) == 1:
        return next(iter(trees.values()))
    return trees


def _join_included(tree: Tree) -> None:
    """Put the attributes of what a JSON:API answer includes, such as a venue, where its records refer to them."""
    if not isinstance(tree, dict) or not isinstance(tree.get("included"), list):
        return
    included = {}
    for resource in _objects(tree["included"]):
        attributes = resource.get("attributes")
        included[str(resource.get("type")), str(resource.get("id"))] = (attributes, len(str(attributes)))
    allowance = Allowance(MAX_RECORD_TEXT, data_past_limit("too much text that its records share"))
    for record in _objects(tree.get("data")):
        relationships = [
            one for holder in _objects(record.get("relationships")) for one in _objects([*holder.values()])
        ]
        for reference in (one for relationship in relationships for one in _objects(relationship.get("data"))):
            attributes, size = included.get((str(reference.get("type")), str(reference.get("id"))), (None, 0))
            allowance.spend(size)
            reference.setdefault("attributes", attributes)


def _objects(value: Tree) -> list[dict[str, Tree]]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def parse_json(text: str) -> Tree:
    """Parse one value, or one on each line as a list of them. None if the text is no JSON."""
    opening = _OPENING.match(text)
    if opening is None:
        return None
    if has_too_many_values(text):
        raise too_many_values()
    try:
        return _parse_values(text, opening)
    except _Damaged:
        mended = text[: opening.end()] + _SLIPS.sub(lambda found: found["text"] or "", text[opening.end() :])
        if mended == text:
            raise
    return _parse_values(mended, opening)


def _parse_values(text: str, opening: re.Match[str]) -> Tree:
    values = []
    position = opening.end()
    while position == opening.end() or text.startswith(("{", "["), position):
        value, end = _value_at(text, position)
        values.append(value)
        if len(values) > MAX_ROWS + 1:
            raise too_many_records()
        between = _BETWEEN_VALUES.match(text, end)
        assert between
        position = between.end()
    rest = text[position:]
    signature, _ = find_signature(rest)
    if signature not in (None, Signature.JSON) and len(rest) > position + _LONGEST_WARNING:
        # It was only a server's trace, before a feed or a page.
        return None
    # What follows the end may be a server's warning, but not more records.
    if not opening["call"] and ('":' in rest or (len(values) > 1 and rest)):
        raise _Damaged.near(text.count("\n", 0, position) + 1)
    if len(values) > 1:
        return values
    return opened(values[0])


def _value_at(text: str, position: int) -> tuple[Tree, int]:
    try:
        return DECODER.raw_decode(text, position)
    except RecursionError:
        raise data_too_deep() from None
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or UNFINISHED_VALUE.fullmatch(text, error.pos):
            raise UnreadableDocument(_CUT_OFF) from None
        raise _Damaged.near(error.lineno) from None


class _Damaged(UnreadableDocument):
    @classmethod
    def near(cls, line: int) -> "_Damaged":
        return cls(f"The data is damaged near line {line}: try again later, or tell the site's owner.")
