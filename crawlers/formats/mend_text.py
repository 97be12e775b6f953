"""Mends characters and references that XML does not allow."""

import re

from crawlers.formats.errors import UnreadableDocument, past_limit
from crawlers.formats.limits import MAX_ENTITY_TEXT
from crawlers.formats.text import decode_reference, decode_references, drop_controls

# Stretches in which "&" and "<" mean nothing. One that never closes runs to the end, which keeps a scan linear.
VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"

_REFERENCE = r"&(?!(?:amp|lt|gt|quot|apos);)(?:(#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[^\W\d][\w.-]{0,63}+);)?"
_TO_MEND = re.compile(rf"{VERBATIM}|{_REFERENCE}|\]\]>", re.DOTALL)
_DECLARATION = re.compile(r"""<!ENTITY\s++([\w.-]++)\s++(?:"([^"]*+)"|'([^']*+)')?""")
_NAMED_REFERENCE = re.compile(r"&([\w.-]++);")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})


def mend_text(body: str, prolog: str) -> str:
    """`prolog` is what stood before the root element, where a feed may declare entities of its own."""
    entities = _declared_entities(prolog)
    allowance = MAX_ENTITY_TEXT

    def mended(match: re.Match[str]) -> str:
        nonlocal allowance
        found, name = match[0], match[1]
        if found[0] == "<":
            # A comment may hold "--", which XML forbids. Its line breaks stay, for the line number of a later error.
            return f"<!--{chr(10) * found.count(chr(10))}-->" if found[2] == "-" else found
        if name not in entities:
            return (decode_reference(found) if name else found).translate(_ESCAPES)
        text = entities[name]
        if text is None:
            raise UnreadableDocument(
                "The feed uses XML entities that load files or other entities, which is unsafe: tell the site's owner."
            )
        allowance -= len(text)
        if allowance < 0:
            raise past_limit(f"XML entities that stand for more than {MAX_ENTITY_TEXT:,} characters")
        return text

    return drop_controls(_TO_MEND.sub(mended, body))


def _declared_entities(prolog: str) -> dict[str, str | None]:
    """Each entity's text, escaped, or None for one that refers to a file or to another entity."""
    declared = {match[1]: match[2] or match[3] or match[2] for match in _DECLARATION.finditer(prolog)}
    return {
        name: None
        if text is None or any(inner in declared for inner in _NAMED_REFERENCE.findall(text))
        else decode_references(text).translate(_ESCAPES)
        for name, text in declared.items()
    }
