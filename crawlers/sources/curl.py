"""Reads what a browser's “Copy as cURL” gives, for bash or for Windows' cmd. No message quotes it: it holds secrets."""

import codecs
import re
from collections import defaultdict
from dataclasses import replace
from urllib.parse import quote, quote_plus

from crawlers.errors import FieldmarkError
from crawlers.sources import dates
from crawlers.sources.address import Address, clean_address
from crawlers.sources.request import FORM_TYPE, JSON_TYPE, LONGEST_REQUEST, SourceRequest
from crawlers.sources.source import Source
from crawlers.sources.tokens import with_form_page, without_session

CUT_OFF = "The pasted command is cut off or damaged. Choose “Copy as cURL” in the browser again, and paste all of it."

_COMMAND = re.compile(r"\s*(?:\$ )?curl(?:\.exe)?\s", re.IGNORECASE)
_OTHER_COMMAND = re.compile(r"\s*(?:(?:await )?fetch\(|\$session\b|Invoke-WebRequest\b|(?:GET|POST) /|wget\s)")
# The first quote tells the shell, unless the command was written by hand and goes on in the ways of bash.
_FOR_CMD = re.compile(r"""[^'"]*+(?:(?<=\^)"|"(?!.*\s(?:-[\w-]{1,20} \$?'|\\\s)))""", re.DOTALL)
# Chrome writes this for cmd in place of each letter that is not in ASCII.
_LOST_LETTER = re.compile(r"\^ (?![\s-])")
# What is left of a form's part once cmd or a box of one line has changed its line ends.
_LOOSE_PART = re.compile(r'\s*+Content-Disposition: form-data; name="([^"]*+)"(?!;)\s*+(.*)', re.DOTALL)
_CARET = re.compile(r"\^(?:(\r?\n\r?\n)|(.))", re.DOTALL)
# A line's end has become a space if the command was pasted into a box of one line.
_BASH_PIECE = re.compile(
    r"""(?P<space>(?:\s|\\\s)++) | \$'(?P<escaped>(?:[^'\\]++|\\.)*+)' | '(?P<literal>[^']*+)'
      | "(?P<quoted>(?:[^"\\]++|\\.)*+)" | \\?(?P<bare>[^\s'"\\$]++|[^'"]|(?<=\\).)""",
    re.DOTALL | re.VERBOSE,
)
_CMD_PIECE = re.compile(
    r"""(?P<space>\s++) | "(?P<quoted>(?:[^"\\]++|\\.|"")*+)" | (?P<bare>[^\s"]++)""", re.DOTALL | re.VERBOSE
)
_QUOTED_CHARACTER = re.compile(r'\\([\\"$`])|"(")')
_ESCAPES = re.compile(r"(?:\\(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2}))+|(?:\\u[0-9a-fA-F]{4})+|\\[abfnrtv\\'\"]")

_OPTIONS = {
    "method": ("-X", "--request"),
    "header": ("-H", "--header"),
    "cookie": ("-b", "--cookie"),
    "referer": ("-e", "--referer"),
    "user": ("-u", "--user"),
    "url": ("--url",),
    "data": ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json"),
    "part": ("-F", "--form", "--form-string"),
    "ignored": ("-A", "--user-agent", "-o", "--output", "-m", "--max-time", "-x", "--proxy", "-c", "--cookie-jar"),
}
_KIND_OF_OPTION = {option: kind for kind, options in _OPTIONS.items() for option in options}
# These describe the browser, its cache or that one visit.
_BROWSERS_HEADER = re.compile(
    r"sec-.*|if-.*|range|cache-control|pragma|dnt|priority|upgrade-insecure-requests|alt-used|authority|x-client-data"
    r"|x-browser-.*|x-forwarded-.*|traceparent|tracestate|sentry-trace|baggage|newrelic|x-datadog-.*|",
    re.IGNORECASE,
)
# Those that count visitors, and those that say that a browser has passed a check against robots.
_BROWSERS_COOKIE = re.compile(
    r"(?:_ga\w*|_gid|_gcl_\w+|_fb[pc]|_pk_.+?|_hj\w+|__utm\w|cf_clearance|__cf_bm|datadome|_abck|ak_bmsc|bm_s[vz]"
    r"|_px\w*|aws-waf-token|incap_ses_\w+|visid_incap_\w+|reese84)=.*"
)
_PASSWORD_NAME = re.compile(r".*(?:password|passwd|passwort|wachtwoord)\]?|pwd|pass", re.IGNORECASE)


def is_command(text: str) -> bool:
    """Tell whether it is a request copied from a browser, in any form, and so must not be shown again."""
    return bool(_COMMAND.match(text) or _OTHER_COMMAND.match(text))


def parse_curl(text: str) -> Source:
    """Return the source that the command asks for, without what only a browser would send."""
    command = _COMMAND.match(text)
    if command is None:
        raise FieldmarkError("Fieldmark reads a request only as cURL. In the browser, choose “Copy as cURL” instead.")
    if len(text) > 2 * LONGEST_REQUEST:
        raise FieldmarkError(f"A request can have at most {LONGEST_REQUEST:,} characters.")
    words = _split(text[command.end() - 1 :])
    options = _read_options(words)
    if not options["url"]:
        raise FieldmarkError(CUT_OFF)
    if len(options["url"]) > 1:
        raise FieldmarkError(
            "That is more than one request. Copy only the one that gives the list, with “Copy as cURL”."
        )

    # A brace that the browser has escaped starts no date.
    url = re.sub(r"\\([\[\]{}])", r"\1", options["url"][0].replace("\\{", "%7B"))
    if {"-G", "--get"} & set(words) and options["data"]:
        url += ("&" if "?" in url else "?") + "&".join(options.pop("data"))
    address = Address.parse(clean_address(without_session(url)))
    for user in options["user"]:
        address = replace(address, userinfo=quote(user, safe=":"))
    url = clean_address(address.url_with_credentials)

    request = _lasting(_request(options), address)
    request.check(url)
    return Source(url, request=request)


def _split(text: str) -> list[str]:
    """Split a command into words as its shell would."""
    pattern = _BASH_PIECE
    if _FOR_CMD.match(text):
        pattern = _CMD_PIECE
        if _LOST_LETTER.search(text):
            raise FieldmarkError("The copy for cmd has lost letters such as é. Choose “Copy as cURL (bash)” instead.")
        # Browsers put carets inside quotes too, where cmd itself would keep them.
        text = _CARET.sub(lambda found: found[2] or "\n", text)
    text = text.rstrip()
    words: list[list[str]] = []
    position = 0
    while position < len(text):
        piece = pattern.match(text, position)
        if piece is None:
            raise FieldmarkError(CUT_OFF)
        position = piece.end()
        if piece.lastgroup == "space":
            words.append([])
        elif piece.lastgroup == "escaped":
            words[-1].append(_ESCAPES.sub(_unescaped, piece["escaped"]))
        elif piece.lastgroup == "quoted":
            words[-1].append(_QUOTED_CHARACTER.sub(r"\1\2", piece["quoted"]))
        else:
            words[-1].append(piece[piece.lastgroup or 0])
    return ["".join(pieces) for pieces in words if pieces]


def _unescaped(escapes: re.Match[str]) -> str:
    """Read escapes of bash's $'...'. Browsers write UTF-16 units, and either bytes of UTF-8 or Latin-1 characters."""
    text = codecs.decode(escapes[0], "unicode_escape")
    if escapes[0].startswith("\\u"):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    try:
        return text.encode("latin-1").decode()
    except UnicodeDecodeError:
        return text


def _read_options(words: list[str]) -> dict[str, list[str]]:
    """Return the values of the options, by their kind."""
    options: dict[str, list[str]] = defaultdict(list)
    remaining = iter(words)
    for word in remaining:
        if word in _KIND_OF_OPTION:
            option = word
            value = next(remaining, None)
        elif word[:2] in _KIND_OF_OPTION:
            option = word[:2]
            value = word[2:]
        else:
            if "://" in word or (not options["url"] and "." in word.strip("0123456789.") and word[0] != "-"):
                options["url"].append(word)
            continue
        if value is None:
            raise FieldmarkError(CUT_OFF)
        options[_KIND_OF_OPTION[option]].append(_as_sent(option, value))
        if option == "--json":
            options["header"].insert(0, f"Content-Type: {JSON_TYPE}")
    return options


def _as_sent(option: str, value: str) -> str:
    kind = _KIND_OF_OPTION[option]
    is_file = (kind == "data" and option != "--data-raw" and value.startswith("@")) or (
        kind == "part" and "=@" in value
    )
    if is_file:
        raise FieldmarkError("The command sends a file, which Fieldmark cannot. Copy the request from a browser.")
    if option == "--data-urlencode":
        name, sign, text = value.partition("=")
        return f"{name}={quote_plus(text)}" if sign else quote_plus(value)
    return value


def _request(options: dict[str, list[str]]) -> SourceRequest:
    request = SourceRequest()
    if options["data"] or options["part"]:
        request = SourceRequest("POST", "&".join(options["data"]), FORM_TYPE)
    if options["method"]:
        request = replace(request, method=options["method"][-1].upper())
    request = request.with_headers(_headers(options))
    if options["part"]:
        request = replace(request, content_type="multipart/form-data; boundary=FieldmarkBoundary")
        request = request.with_form(
            (name, value) for name, _, value in (part.partition("=") for part in options["part"])
        )
    elif request.form is None:
        request = _with_line_ends(request)
    if request.is_json:
        # In GraphQL, "{year}" asks for a field.
        request = replace(request, body=dates.PLACEHOLDER.sub(lambda found: "{ " + found[0][1:], request.body))
    if any(value and _PASSWORD_NAME.fullmatch(name) for name, value in request.texts):
        raise FieldmarkError(
            "That request sends a password. Paste the list's own address instead, and give the password under "
            "“Signing in”."
        )
    return request


def _with_line_ends(request: SourceRequest) -> SourceRequest:
    _, _, boundary = request.content_type.partition("boundary=")
    if not boundary:
        return request
    parts = [_LOOSE_PART.fullmatch(part) for part in request.body.split(f"--{boundary}")[1:-1]]
    if not (parts and all(parts)):
        return request
    return request.with_form((part[1], part[2].rstrip()) for part in parts if part)


def _headers(options: dict[str, list[str]]) -> list[tuple[str, str]]:
    headers = [("Referer", referer) for referer in options["referer"]]
    cookies = [cookie for cookie in options["cookie"] if "=" in cookie]
    for line in options["header"]:
        name, _, value = line.partition(":")
        value = value.strip()
        is_usual_accept = name.lower() == "accept" and value.startswith(("*/*", "text/html,application/xhtml"))
        if name.lower() == "cookie":
            cookies.append(value)
        elif value and not is_usual_accept and not _BROWSERS_HEADER.fullmatch(name):
            headers.append((name, value))
    pairs = [pair.strip() for cookie in cookies for pair in cookie.split(";")]
    kept = "; ".join(pair for pair in pairs if pair and not _BROWSERS_COOKIE.fullmatch(pair))
    if kept:
        headers.append(("Cookie", kept))
    return headers


def _lasting(request: SourceRequest, address: Address) -> SourceRequest:
    """Free the request from the visit in which it was copied."""
    fields = request.form or []
    if "__ASYNCPOST" in dict(fields):
        # ASP.NET then answers with the whole page, and not with pieces for its own script.
        request = request.with_form((name, value) for name, value in fields if name != "__ASYNCPOST")
        request = request.without_headers("x-microsoftajax", "x-requested-with")
    page = address
    referer = request.header("Referer")
    if referer.startswith(f"{address.origin}/"):
        page = Address.parse(without_session(referer))
    elif referer or request.method == "GET":
        return request
    request = with_form_page(request, page.url)
    if request.form_page:
        # They follow from the page.
        return request.without_headers("referer", "origin")
    return request
