"""Parses text to an XML tree: a strict parse, with mending only where that fails.

lxml's `recover` option is not used, because it drops text without a word: `?a=1&b=2` becomes `?a=1=2`.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from lxml import etree

from crawlers.formats.document import UnreadableDocument, cut_off, damaged, past_limit
from crawlers.formats.limits import MAX_ENTITY_TEXT, MAX_NAME_LENGTH, MAX_NODES, name_too_long, too_deep
from crawlers.formats.text import decode_reference, decode_references, drop_controls

# Well-formed, but meant as Windows-1252 punctuation, which a parser would turn into control characters.
_WINDOWS_REFERENCE = re.compile(r"&#(?:0*+1(?:2[89]|[345][0-9])|x0*+[89][0-9a-fA-F]);")
# lxml repeats a namespace in the tag of each of its elements.
_LONG_NAMESPACE = re.compile(
    rf"""xmlns(?::[^\s=:]*+)?\s*+=\s*+(?:"[^"<]{{{MAX_NAME_LENGTH + 1}}}|'[^'<]{{{MAX_NAME_LENGTH + 1}}})"""
)

# Stretches in which "&" and "<" mean nothing. One that never closes runs to the end, which keeps a scan linear.
VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"

_REFERENCE = r"&(?!(?:amp|lt|gt|quot|apos);)(?:(#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[^\W\d][\w.-]{0,63}+);)?"
_TO_MEND = re.compile(rf"{VERBATIM}|{_REFERENCE}|\]\]>", re.DOTALL)
_DECLARATION = re.compile(r"""<!ENTITY\s++([\w.-]++)\s++(?:"([^"]*+)"|'([^']*+)')?""")
_NAMED_REFERENCE = re.compile(r"&([\w.-]++);")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})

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


def parse_xml(text: str, root_start: int) -> etree._Element:
    """Parse the text from its root element on, so that the parser never sees a DTD or an entity declaration."""
    if len(text) > MAX_NODES and text.count("<") + text.count('="') + text.count("='") > MAX_NODES:
        raise past_limit(f"more than {MAX_NODES:,} tags and attributes")
    prolog = text[:root_start]
    line = 1
    complaint = ""
    for attempt in _attempts(text[root_start:], prolog):
        if _LONG_NAMESPACE.search(attempt):
            raise name_too_long()
        try:
            return etree.fromstring(attempt.encode(), _parser())
        except etree.XMLSyntaxError as error:
            line = error.lineno or 1
            complaint = str(error)
    raise _limit_in(complaint) or damaged(prolog.count("\n") + line)


def _attempts(body: str, prolog: str) -> Iterator[str]:
    """Give the text as it is, then ever more mended. No step changes what a sound item says."""
    if not _WINDOWS_REFERENCE.search(body):
        yield body
    body = mend_text(_without_trailing_junk(body, prolog), prolog)
    yield body
    body = _mend_namespaces(body)
    yield body
    yield _mend_tags(body)


def _parser() -> etree.XMLParser:
    # One for each parse, since threads would queue for a shared one.
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )


def _limit_in(complaint: str) -> UnreadableDocument | None:
    if "Excessive depth" in complaint:
        return too_deep()
    if "Name too long" in complaint:
        return name_too_long()
    if "XML_PARSE_HUGE" in complaint or "too big" in complaint:
        return past_limit("a single text of more than 10 MB")
    return None


def mend_text(body: str, prolog: str) -> str:
    """Mend references and stray ampersands. `prolog` stood before the root element, and may declare entities."""
    entities = _declared_entities(prolog)
    allowance = MAX_ENTITY_TEXT

    def mended(match: re.Match[str]) -> str:
        nonlocal allowance
        found, name = match.group(0, 1)
        if found.startswith("<!--"):
            # A comment may hold "--", which XML forbids. Its line breaks stay, for the line number of a later error.
            return "<!--" + "\n" * found.count("\n") + "-->"
        if found.startswith("<![CDATA["):
            return found
        if not name:
            return found.translate(_ESCAPES)
        if name not in entities:
            return decode_reference(found).translate(_ESCAPES)
        text = entities[name]
        if text is None:
            raise UnreadableDocument(
                "The feed has instructions (“entities”) that are unsafe to follow: tell the site's owner."
            )
        allowance -= len(text)
        if allowance < 0:
            raise past_limit(f"XML entities that stand for more than {MAX_ENTITY_TEXT:,} characters")
        return text

    return drop_controls(_TO_MEND.sub(mended, body))


def _declared_entities(prolog: str) -> dict[str, str | None]:
    """Give each entity's text, escaped, or None for one that refers to a file or to another entity."""
    declared = {match[1]: match[2] or match[3] or match[2] for match in _DECLARATION.finditer(prolog)}
    entities: dict[str, str | None] = dict.fromkeys(declared)
    for name, text in declared.items():
        if text is not None and declared.keys().isdisjoint(_NAMED_REFERENCE.findall(text)):
            entities[name] = decode_references(text).translate(_ESCAPES)
    return entities


def _without_trailing_junk(body: str, prolog: str) -> str:
    """End the text where its root element ends, and refuses one in which it never does."""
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


def _mend_namespaces(body: str) -> str:
    """Declare the prefixes that the root element leaves out, and makes each namespace a valid address."""
    body = _TOKEN.sub(_with_valid_namespaces, body)
    root = _TOKEN.match(body)
    if not root or not root["name"]:
        return body
    declared = {name.removeprefix("xmlns:") for name in _ATTRIBUTES.findall(root["attributes"])}
    used = {in_tag or in_attribute for in_tag, in_attribute in _PREFIX.findall(body)}
    # Any address will do: an unknown namespace is named by its prefix, so `dc:creator` is still recognised.
    missing = [
        f' xmlns:{prefix}="{_placeholder_namespace(prefix)}"' for prefix in sorted(used - declared - {"xml", "xmlns"})
    ]
    return body[: root.end("name")] + "".join(missing) + body[root.end("name") :]


def _with_valid_namespaces(token: re.Match[str]) -> str:
    if not token["name"]:
        return token[0]
    return _NAMESPACE.sub(_valid_namespace, token[0])


def _valid_namespace(declaration: re.Match[str]) -> str:
    attribute = declaration[1]
    address = (declaration[2] or declaration[3] or "").strip()
    if not address and ":" in attribute:
        address = _placeholder_namespace(attribute.partition(":")[2])
    return f'{attribute}="{quote(address, safe=":/#?&=;%")}"'


def _placeholder_namespace(prefix: str) -> str:
    return f"urn:undeclared:{quote(prefix)}"


def _mend_tags(body: str) -> str:
    """Escape a stray "<" anywhere, and HTML that is not well-formed inside a title or description."""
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
    """Find where the end tag stands, if that is within the item, and whether what lies between is well-formed."""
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
    """Give text that a parser turns back into `markup`, less its CDATA wrappers."""
    markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    return markup.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
