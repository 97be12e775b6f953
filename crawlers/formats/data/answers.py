"""Tells an answer that has no records today from one that reports an error or asks for a sign-in."""

import re
from itertools import islice

from crawlers.formats.data.trees import STEPS, TEXT, ListPath, Tree, XmlElement, records_at
from crawlers.formats.document import UnreadableDocument
from crawlers.formats.text import plain_line

_LONGEST_QUOTE = 200
# An error stands at the top, or inside an envelope or two.
_ERROR_DEPTH = 3
_KEYS_LOOKED_AT = 30
_FEWEST_KEYS_OF_A_RECORD = 2

_ERROR_KEY = re.compile(
    r"(?:odata\.|has_?|is_?)?err(?:ors?)?_?(?:message|msg|description|code|no)?|fault|exception(?:type)?"
    r"|(?:login|signin|auth)_?required|(?:requires?|needs?)_?(?:login|signin|auth)|session_?expired",
    re.IGNORECASE,
)
_SUCCESS_KEY = re.compile(r"(?:is_?)?(?:success(?:ful)?|ok)", re.IGNORECASE)
_SIGNED_IN_KEY = re.compile(r"(?:is_?)?(?:authenticated|authori[sz]ed|logged_?in)", re.IGNORECASE)
_STATUS_KEY = re.compile(r"(?:http_?)?status(?:_?code)?|code|result|stat", re.IGNORECASE)
_BAD_STATUS = re.compile(r"[45]\d\d|error|fail(?:ed|ure)?|.*(?:denied|forbidden|unauthori[sz]ed)", re.IGNORECASE)
_MESSAGE_KEY = re.compile(r"(?:error_?)?(?:message|msg|description)|detail|faultstring|reason|title|\(text\)", re.I)
_REFUSAL = re.compile(
    r"unauthori[sz]ed|unauthenticated|forbidden|denied|\b(?:log|sign)(?:ged|ed)?[ -]?in\b|authenticat|expired"
    r"|rate limit|too many requests|api key|invalid token|maintenance",
    re.IGNORECASE,
)
_REPORT_KEY = re.compile(
    r".*(?:error|fault|exception|message|status|code|trace|request|success|detail|reason).*"
    r"|type|title|timestamp|path|instance|locations|extensions|source|domain",
    re.IGNORECASE,
)
_COUNT_KEY = re.compile(r".*(?:total|count|found|size).*", re.IGNORECASE)
_NO_ERROR = ("", "0", "false", "none", "null", "ok", "200", "success")


def refuse_error(tree: Tree, path: ListPath) -> None:
    """Raise if an answer says that something went wrong, and quote what it says.

    `path` leads to its one record, if it has any. A record with a title and a date may well have the status "failed".
    """
    records = [record for found in records_at(tree, path) for record in found.records] if path else []
    if any(map(_is_record, records)) or not _reports_error(tree, _ERROR_DEPTH):
        return
    message = plain_line(_message_in(tree, _ERROR_DEPTH + 2))[:_LONGEST_QUOTE]
    said = f" (“{message}”)" if message else ""
    raise UnreadableDocument(
        f"The source answers with an error instead of records{said}: check the address, and whether it needs a sign-in."
    )


def _is_record(node: Tree) -> bool:
    return isinstance(node, dict) and sum(not _REPORT_KEY.fullmatch(key) for key in node) >= _FEWEST_KEYS_OF_A_RECORD


def _reports_error(node: Tree, depth: int) -> bool:
    for key, value in _entries(node):
        if _ERROR_KEY.fullmatch(key) and _says_something(value):
            return True
        if isinstance(value, dict | list):
            if depth and _reports_error(value, depth - 1):
                return True
            continue
        text = str(value)[:_LONGEST_QUOTE]
        is_about_the_answer = _SUCCESS_KEY.fullmatch(key) or (depth == _ERROR_DEPTH and _SIGNED_IN_KEY.fullmatch(key))
        if is_about_the_answer and text.lower() in ("false", "0"):
            return True
        if _STATUS_KEY.fullmatch(key) and _BAD_STATUS.fullmatch(text):
            return True
        if _MESSAGE_KEY.fullmatch(key) and key.lower() not in ("title", "description") and _REFUSAL.search(text):
            return True
    return False


def _says_something(value: Tree) -> bool:
    if isinstance(value, dict):
        return any(not isinstance(inner, dict) and _says_something(inner) for inner in value.values())
    if isinstance(value, list):
        return bool(value)
    return str(value).lower() not in _NO_ERROR


def _message_in(node: Tree, depth: int) -> str:
    texts = {key: value for key, value in _entries(node) if isinstance(value, str) and not value.isdecimal()}
    for pattern in (_MESSAGE_KEY, _ERROR_KEY):
        for key, text in texts.items():
            if text and pattern.fullmatch(key):
                return text
    inner = (_message_in(value, depth - 1) for _, value in _entries(node) if depth)
    return next(filter(None, inner), "")


def _entries(node: Tree) -> list[tuple[str, Tree]]:
    """Give an object's first keys and values, and for a list those of its first item."""
    if isinstance(node, list) and node:
        node = node[0] if isinstance(node[0], dict) else {TEXT: node[0]}
    if not isinstance(node, dict):
        return []
    return list(islice(node.items(), _KEYS_LOOKED_AT))


def is_left_out_as_empty(tree: Tree, path: ListPath) -> bool:
    """Tell whether a list is missing only for lack of items, as in XML, or beside a count of 0."""
    node = tree
    keys = list(path[:-1])
    while keys and keys[0] not in STEPS and isinstance(node, dict) and keys[0] in node:
        node = node[keys.pop(0)]
    if not isinstance(node, dict):
        return node == "" and isinstance(tree, XmlElement)
    if any(isinstance(value, list) and value for value in node.values()):
        return False
    if isinstance(node, XmlElement) and len(keys) == 1:
        return not any(isinstance(value, dict) for value in node.values())
    return _counts_nothing(node, 1)


def may_be_empty(tree: Tree, depth: int = _ERROR_DEPTH) -> bool:
    """Tell whether an answer without any list may have one on another day."""
    if isinstance(tree, XmlElement) or tree is None or _counts_nothing(tree, 0):
        return True
    return depth > 0 and any(may_be_empty(value, depth - 1) for _, value in _entries(tree))


def _counts_nothing(node: Tree, depth: int) -> bool:
    for key, value in _entries(node):
        if (value == "0" and _COUNT_KEY.fullmatch(key)) or (depth and _counts_nothing(value, depth - 1)):
            return True
    return isinstance(node, dict) and not node
