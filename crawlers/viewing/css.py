"""CSS with every address replaced. It works on tokens, so it also covers rules and properties that it does not know."""

from collections.abc import Iterator
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes
from tinycss2.serializer import serialize_identifier, serialize_string_value

from crawlers.viewing.addresses import AddressRewriter, AssetKind

Token = Any

# These tags act, or keep their text from being selected. They get a harmless name, in the page's selectors too.
STAND_INS = {
    tag: f"fieldmark-{tag}"
    for tag in ("audio", "button", "canvas", "form", "marquee", "object", "optgroup", "option", "select", "video")
}

_MAX_DEPTH = 40
_STRINGS_ARE_ADDRESSES = frozenset(("image", "image-set", "-webkit-image-set"))
_BRACKETS = {"[] block": ("[", "]"), "() block": ("(", ")")}
_OLD_FONT_FORMATS = (".eot", ".svg")


def rewrite_css(css: str, addresses: AddressRewriter) -> str:
    """Replace every address in a style sheet, a style attribute or one value."""
    tokens = tinycss2.parse_component_value_list(css)
    return _CssWriter(addresses).statements(tokens, 0)


def decode_css(data: bytes, charset: str | None) -> str:
    return str(decode_stylesheet_bytes(data, charset)[0])


class _CssWriter:
    """Writes tokens back as CSS, with other addresses and with the stand-ins in selectors."""

    def __init__(self, addresses: AddressRewriter) -> None:
        self._addresses = addresses

    def statements(self, tokens: list[Token], depth: int) -> str:
        return "".join(self._statement(statement, depth) for statement in _split(tokens, ";"))

    def _statement(self, tokens: list[Token], depth: int) -> str:
        first, *rest = [token for token in tokens if token.type not in ("whitespace", "comment")] or tokens
        keyword = first.lower_value if first.type == "at-keyword" else None
        if keyword == "charset":
            return ""
        if keyword in ("import", "namespace"):
            return self._reference(keyword, rest, tokens, depth)
        if first.type == "ident" and first.lower_value == "src" and rest[:1] == [":"]:
            return self._font_source(rest[1:], depth)
        return self._tokens(tokens, depth, is_selector=not keyword and tokens[-1].type == "{} block")

    def _reference(self, keyword: str, words: list[Token], tokens: list[Token], depth: int) -> str:
        """Write an @import or @namespace rule."""
        target = next((word for word in words if _address_in(word, in_string=True) is not None), None)
        if target is None:
            return ""
        given = _address_in(target, in_string=True) or ""
        at = next(place for place, token in enumerate(tokens) if token is target)
        # A namespace only looks like an address.
        written = self._url(given, "style") if keyword == "import" else _quoted(given)
        return f"{self._tokens(tokens[:at], depth)} {written}{self._tokens(tokens[at + 1 :], depth)}"

    def _font_source(self, words: list[Token], depth: int) -> str:
        """Keep one file of a font's list. While that is awaited, the browser would ask for all the others."""
        given = (self._addresses.absolute(_address_in(source[0]) or "") for source in _split(words, ","))
        address = self._addresses.choose(file for file in given if file and not _is_old_font(file))
        if address:
            return f"src:{self._url(address, 'media')};"
        return f"src:{self._tokens(words, depth)}"

    def _tokens(self, tokens: list[Token], depth: int, is_selector: bool = False, in_string: bool = False) -> str:
        if depth > _MAX_DEPTH:
            return ""
        written: list[str] = []
        for token in tokens:
            before = written[-1] if written else ""
            is_name = is_selector and token.type == "ident"
            if is_name and before == ":" and token.lower_value in ("link", "any-link"):
                written[-1] = "[data-fieldmark-link]"
            elif is_name and token.lower_value in STAND_INS and before not in (".", ":"):
                written.append(STAND_INS[token.lower_value])
            else:
                written.append(self._token(token, depth + 1, is_selector, in_string))
        return "".join(written)

    def _token(self, token: Token, depth: int, is_selector: bool, in_string: bool) -> str:
        address = _address_in(token, in_string)
        if address is not None:
            return self._url(address, "media")
        if token.type == "function":
            inner = self._tokens(token.arguments, depth, is_selector, token.lower_name in _STRINGS_ARE_ADDRESSES)
            return f"{serialize_identifier(token.name)}({inner})"
        if token.type == "{} block":
            return "{" + self.statements(token.content, depth) + "}"
        if token.type in _BRACKETS:
            opening, closing = _BRACKETS[token.type]
            return opening + self._tokens(token.content, depth) + closing
        if token.type == "comment":
            # An empty comment still keeps the tokens on either side apart.
            return "/**/"
        return str(token.serialize())

    def _url(self, given: str, kind: AssetKind) -> str:
        address = self._addresses.rewrite(given, kind)
        if not address:
            return "none"
        return f"url({_quoted(address)})"


def _split(tokens: list[Token], separator: str) -> Iterator[list[Token]]:
    """Cut the tokens after each separator and each {} block."""
    start = 0
    for end, token in enumerate(tokens, 1):
        if token == separator or token.type == "{} block" or end == len(tokens):
            yield tokens[start:end]
            start = end


def _address_in(token: Token, in_string: bool = False) -> str | None:
    if token.type == "url" or (in_string and token.type == "string"):
        return str(token.value)
    if token.type == "function" and token.lower_name in ("url", "src"):
        return next((str(argument.value) for argument in token.arguments if argument.type == "string"), "")
    return None


def _is_old_font(address: str) -> bool:
    path = address.partition("#")[0].partition("?")[0]
    return path.lower().endswith(_OLD_FONT_FORMATS)


def _quoted(text: str) -> str:
    return f'"{serialize_string_value(text)}"'
