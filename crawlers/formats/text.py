"""What counts as plain text: single spaces, no control characters, references decoded."""

import re
import sys
from functools import lru_cache
from html.entities import html5

# Not every unprintable character goes: joiners and direction marks carry meaning.
_UNWANTED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_SURROGATE_PAIR = re.compile(r"[\ud800-\udbff][\udc00-\udfff]")
# Unlike `html.unescape`, this leaves "?a=1&copy=2" and "rules&regulations" alone.
_REFERENCE = re.compile(r"&(?:#[0-9]{1,10}+|#[xX][0-9a-fA-F]{1,8}+|[A-Za-z][A-Za-z0-9]{1,31}+)(?:;|(?![\w=]))")


def plain_line(text: str) -> str:
    if not text.isprintable():
        text = text.strip(" \t\r\n")
        if not text.isprintable():
            return " ".join(drop_controls(text).split())
    return " ".join(text.split()) if "  " in text else text.strip()


def plain_lines(text: str) -> str:
    """Like `plain_line`, but keeps each line that is not empty."""
    return "\n".join(filter(None, map(plain_line, text.split("\n"))))


def drop_controls(text: str) -> str:
    if not _UNWANTED.search(text):
        return text
    # Some publishers write an emoji as two references, one for each half of its UTF-16 form.
    text = _SURROGATE_PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text)
    return _UNWANTED.sub("", text)


def decode_references(text: str) -> str:
    return _REFERENCE.sub(lambda match: decode_reference(match[0]), text) if "&" in text else text


@lru_cache(maxsize=1024)
def decode_reference(reference: str) -> str:
    """What `&eacute;` or `&#233;` stands for. An unknown name stands for itself."""
    meaning = _numbered(reference[2:].rstrip(";")) if reference[1] == "#" else html5.get(reference[1:], reference)
    # Only markup breaks a line.
    return meaning.replace("\n", " ")


def _numbered(digits: str) -> str:
    number = int(digits[1:], 16) if digits[0] in "xX" else int(digits)
    if 0x80 <= number <= 0x9F:
        # Browsers read these as Windows-1252, and publishers count on it for quotes and dashes.
        return bytes([number]).decode("cp1252", "ignore")
    return chr(number) if number <= sys.maxunicode else ""
