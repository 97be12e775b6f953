"""Mends tags. It never adds or removes an item's own, so a feed whose structure is in doubt stays an error."""

import re
from urllib.parse import quote

from crawlers.formats.errors import cut_off, damaged
from crawlers.formats.mend_text import VERBATIM

_NAME = r"[^\W\d][\w.:-]*+"
_ATTRIBUTE = rf"""\s++({_NAME})\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_TAG = rf"<(?P<closing>/)?(?P<name>{_NAME})(?P<attributes>(?:{_ATTRIBUTE})*+)\s*+(?P<empty>/)?>"
# A tag, a stretch to leave alone, or a "<" that starts neither.
_TOKEN = re.compile(rf"{VERBATIM}|<\?[^<>]*+(?<=\?)>|{_TAG}|<", re.DOTALL)
# Only a "<" that cannot be the start of a damaged tag, since escaping that of an item would lose a row.
_STRAY = re.compile(rf"{VERBATIM}|<(?![/!?]|[^\W\d])|<(?=[\w.+-]++@|https?://)", re.DOTALL)
_ROOT_NAME = re.compile(rf"<({_NAME})")
_ITEM_TAG = re.compile(r"</?(?:[\w.-]++:)?(?:item|entry)[\s/>]", re.IGNORECASE)
_NAMESPACE = re.compile(r"""(\sxmlns(?::[\w.-]++)?)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_PREFIX = re.compile(r"<([^\W\d][\w.-]*+):|\s([^\W\d][\w.-]*+):[\w.-]++\s*+=")
# Where publishers paste HTML as it is.
_PROSE = ("title", "description", "summary", "content", "encoded", "subtitle")


def without_trailing_junk(body: str, prolog: str) -> str:
    """Ends the text where its root element ends, and refuses one in which it never does."""
    first = _TOKEN.match(body)
    if first and first["empty"]:
        return first[0]
    root = _ROOT_NAME.match(body)
    end_tag = re.compile(rf"</{re.escape(root[1] if root else '')}\s*+>", re.IGNORECASE)
    for match in re.finditer(rf"{VERBATIM}|{end_tag.pattern}", body, re.DOTALL | re.IGNORECASE):
        if match[0][1] == "/" and not _ITEM_TAG.search(body, match.end()):
            return body[: match.end()]
        if match[0][1] == "/" or (match.end() == len(body) and _ends_with(end_tag, body)):
            # Rows follow the end, or a comment or CDATA section that never closes has swallowed it.
            raise damaged(prolog.count("\n") + body.count("\n", 0, match.start()) + 1)
    raise cut_off()


def _ends_with(end_tag: re.Pattern[str], body: str) -> bool:
    return end_tag.match(body, body.rfind("<")) is not None


def mend_namespaces(body: str) -> str:
    """Declares the prefixes that the root element leaves out, and makes each namespace a valid address."""
    body = _TOKEN.sub(lambda token: _NAMESPACE.sub(_valid_namespace, token[0]) if token["name"] else token[0], body)
    root = _TOKEN.match(body)
    if not root or not root["name"]:
        return body
    declared = {name.removeprefix("xmlns:") for name in _ATTRIBUTES.findall(root["attributes"])}
    used = {in_tag or in_attribute for in_tag, in_attribute in _PREFIX.findall(body)}
    # Any address will do: an unknown namespace is named by its prefix, so `dc:creator` is still recognised.
    missing = [f' xmlns:{prefix}="{_stand_in(prefix)}"' for prefix in sorted(used - declared - {"xml", "xmlns"})]
    return body[: root.end("name")] + "".join(missing) + body[root.end("name") :]


def _valid_namespace(declaration: re.Match[str]) -> str:
    attribute, address = declaration[1], (declaration[2] or declaration[3] or "").strip()
    if not address and ":" in attribute:
        address = _stand_in(attribute.partition(":")[2])
    return f'{attribute}="{quote(address, safe=":/#?&=;%")}"'


def _stand_in(prefix: str) -> str:
    return f"urn:undeclared:{quote(prefix)}"


def mend_tags(body: str) -> str:
    """Escapes a stray "<" anywhere, and HTML that is not well-formed inside a title or description."""
    body = _STRAY.sub(lambda match: "&lt;" if match[0] == "<" else match[0], body)
    pieces = []
    copied = position = 0
    while token := _TOKEN.search(body, position):
        position = token.end()
        if _opens_prose(token):
            end, sound = _end_of_prose(body, token)
            if end is None:
                break  # The parse will fail here, whatever is mended further on.
            if not sound:
                pieces += [body[copied:position], _escaped_html(body[position:end])]
                copied = end
            position = end
    return "".join(pieces) + body[copied:]


def _opens_prose(token: re.Match[str]) -> bool:
    return (token["name"] or "").rpartition(":")[2].lower() in _PROSE and not (token["closing"] or token["empty"])


def _end_of_prose(body: str, start: re.Match[str]) -> tuple[int | None, bool]:
    """Where the end tag stands, if that is within the item, and whether what lies between is well-formed."""
    open_names: list[str] = []
    sound = True
    for token in _TOKEN.finditer(body, start.end()):
        name = token["name"]
        if _ITEM_TAG.match(body, token.start()):
            break
        if token["closing"] and open_names and open_names[-1] == name:
            open_names.pop()
        elif token["closing"] and name == start["name"]:
            return token.start(), sound and not open_names
        elif token["closing"] or token[0] == "<" or _repeats_an_attribute(token):
            sound = False
        elif name and not token["empty"]:
            open_names.append(name)
    return None, False


def _repeats_an_attribute(token: re.Match[str]) -> bool:
    names = _ATTRIBUTES.findall(token["attributes"] or "")
    return len(set(names)) < len(names)


def _escaped_html(markup: str) -> str:
    """Text that a parser turns back into `markup`, less its CDATA wrappers."""
    markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    return markup.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
