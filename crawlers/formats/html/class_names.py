"""What the usual class names of CSS frameworks and shops say about how an element is seen on a desktop."""

import re
from functools import lru_cache
from typing import NamedTuple

# The breakpoints that a desktop has reached, in the order in which they override each other.
_BREAKPOINTS = ("xs", "s", "sm", "m", "md", "tablet", "l", "lg", "laptop", "desktop", "xl")
_DISPLAY = r"block|inline|inline-block|flex|inline-flex|grid|inline-grid|contents|table|table-cell|table-row|list-item"
_PREFIX = r"(?:(?:is|u|js|tw|uk|ng|w|w3|fr|element|govuk-!|util|h)-)?"

# As in "d-md-none", "md:hidden" and "lg-block".
_AT_BREAKPOINT = re.compile(
    rf"(?:[ud]-)?(?P<breakpoint>xs|sm|md|lg|xl|(?:{'|'.join(_BREAKPOINTS)})(?=:))[:-]!?(?:tw-)?"
    rf"(?:(?P<hides>none|hidden|hide|invisible|sr-only)|{_DISPLAY}|visible|show|not-sr-only)!?"
)
_HIDDEN = re.compile(
    rf"!?{_PREFIX}(?:hidden|hide|invisible|d-none|display-?none|no-?display)!?|ishidden"
    # A block's modifier, and a class of a CSS module with its hash.
    r"|(?!.*(?:overflow|scroll))(?:[\w-]+--(?:is-)?hidden|[a-z-]+_{1,2}hidden__[\w-]+)"
)
_TRANSPARENT = re.compile(r"opacity-0")
_NEVER_SEEN = re.compile(
    r"(?:[a-z]+[-_]+)?(?<!not-)"
    r"(?:sr-?only|visually[-_]?hidden|hidden-visually|screen-?reader(?:-text|-only)?|off-?screen|assistive-text)"
    r"|show-for-sr|element-invisible|elementor-screen-only|w-condition-invisible|w-dyn-hide|sort-?key"
    r"|visible-print(?:-.+)?|print-only"
    # An icon font draws a picture in place of the word.
    r"|material-(?:icons|symbols)(?:-outlined|-round|-rounded|-sharp)?"
)
_NARROW_ONLY = re.compile(
    r"(?:[a-z]+-)?(?:hidden|hide)[-_]+(?:on-|for-)?(?:desktop|large|lg|xl|widescreen)(?:-only|-up)?"
    r"|(?:desktop|(?:medium|large)-up)[-_]+(?:hidden|hide)|hidden-(?:xs|sm|md)-(?:and-)?up"
    r"|hide-for-medium(?:-up)?|hide-on-med-and-up|is-hidden-tablet|uk-hidden@[sml]|w-hidden-main"
    r"|(?:mobile|phone|sp)[-_]?only|only[-_]?(?:mobile|phone|sp)|show-for-(?:small|medium)-only"
    r"|(?:visible|show)-(?:on-)?(?:xs|sm|md|phone|mobile|tablet)(?:-block|-inline|-inline-block|-only)?"
)
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:visible|show)-(?:on-|for-)?(?:lg|xl|large|desktop)(?:-.+)?|desktop[:-](?:block|flex)"
)
_SHOWN_ON_DEMAND = re.compile(rf"(?:group-|peer-)?(?:checked|open|target|(?:data|aria)-.+):(?:{_DISPLAY})")

_STRUCK = re.compile(
    r"(?:[a-z]+[-_]+){0,2}(?:line-?through|strike-?(?:through|out)|crossed-?out)|strike|striked|struck|was"
)
_OLD = r"old|was|before|previous|former|original|compare|compare-?at|strike|striked|struck|crossed"
_OLD_PRICE = re.compile(
    rf"(?:^|[-_])(?:(?:{_OLD})[-_]*price|price[-_]*(?:item[-_]+)?(?:{_OLD})"
    r"|(?:streich|alter?|statt)[-_]*preis|preis[-_]*alt|prix[-_]*barre|ancien[-_]*prix|(?:oude|van)[-_]*prijs"
    r"|pre(?:cio|co)[-_]*(?:anterior|antes|antigo|tachado)|prezzo[-_]*(?:barrato|vecchio)|preco[-_]*de|stara[-_]*cena"
    r"|cena[-_]*stara|durchgestrichen|tachado|riscado|barrato|przekreslona|doorgestreept)(?:$|[-_])"
)
# One of each makes an old price too, as in class="price old".
_PRICE_WORD = re.compile(r"price|preis|prix|precio|preco|prezzo|prijs|cena")
_OLD_WORD = re.compile(rf"(?:is-)?(?:{_OLD}|barre|ancien|antes|anterior|stara)")
_RAISED = re.compile(r"(?:.*[-_])?(?:sup|super|superscript|cents?|centavos|centimes|decimals?|fraction|footnote-?ref)")


class ClassHints(NamedTuple):
    # It is hidden now, though a script may show it.
    is_hidden: bool = False
    # It is there for screen readers or for sorting.
    is_never_seen: bool = False
    is_narrow_only: bool = False
    # It is hidden on narrow screens only.
    is_shown_when_wide: bool = False
    is_shown_on_demand: bool = False
    is_struck: bool = False
    is_raised: bool = False
    is_transparent: bool = False


NO_HINTS = ClassHints()


@lru_cache(maxsize=4096)
def read_classes(attribute: str) -> ClassHints:
    """Give NO_HINTS itself if none of the names is known."""
    given = attribute.lower().split()
    names = [name for name in given if _is_known(name)]
    if any(map(_PRICE_WORD.fullmatch, given)) and any(map(_OLD_WORD.fullmatch, given)):
        names.append("old-price")
    if not names:
        return NO_HINTS

    def has(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, names))

    steps = filter(None, map(_AT_BREAKPOINT.fullmatch, names))
    widest = max(steps, key=lambda step: _BREAKPOINTS.index(step["breakpoint"]), default=None)
    is_hidden_when_wide = bool(widest and widest["hides"])
    is_shown_when_wide = has(_SHOWN_WHEN_WIDE) or bool(widest and not is_hidden_when_wide)
    return ClassHints(
        is_hidden=has(_HIDDEN) and not is_shown_when_wide,
        is_never_seen=has(_NEVER_SEEN) and not is_shown_when_wide,
        is_narrow_only=is_hidden_when_wide or (has(_NARROW_ONLY) and not is_shown_when_wide),
        is_shown_when_wide=is_shown_when_wide,
        is_shown_on_demand=has(_SHOWN_ON_DEMAND),
        is_struck=has(_STRUCK) or any(map(_OLD_PRICE.search, names)),
        is_raised=has(_RAISED),
        is_transparent=has(_TRANSPARENT),
    )


_WHOLE_NAMES = (
    _AT_BREAKPOINT,
    _HIDDEN,
    _NEVER_SEEN,
    _NARROW_ONLY,
    _SHOWN_WHEN_WIDE,
    _SHOWN_ON_DEMAND,
    _STRUCK,
    _RAISED,
    _TRANSPARENT,
)
_ANY_NAME = re.compile("|".join(pattern.pattern for pattern in _WHOLE_NAMES))
_LONGEST_NAME = 80


@lru_cache(maxsize=8192)
def _is_known(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(_ANY_NAME.fullmatch(name) or _OLD_PRICE.search(name))
