"""Tells the class names that say what an element holds from those that only style it, and makes names of them."""

import re
from collections.abc import Iterable, Sequence

from crawlers.field_meanings import meanings_of
from crawlers.field_names import words_of
from crawlers.formats.data.roles import word_set

# As in "text-muted", "md:flex", "col-start-2", "place-items-center" and "az".
_UTILITY = re.compile(
    r".*[:\[/].*|(?:text|font|f[sw]|bg|border|rounded|shadow|flex|grid|col|row|gap|space|justify|align|items|self|order"
    r"|float|pull|leading|tracking|line|whitespace|overflow|opacity|transition|[mp][trblxyse]?|[whzdu]|min|max|is|has|no"
    r"|fa[srb]?|icon|glyphicon|visible|hidden|uk-text|tw|css|sc|jsx|svelte|ng|astro|display|color|size)-(?!title|date).*"
    r"|(?:place-(?:items|content|self)|content-(?:start|end)|(?:duration|start|end|from|to)-(?:\d|$)).*|title-font|.."
)
# A module's hash, as in "Card_title__a1B2c" and "title_x8Yq2".
_HASH = re.compile(r"(?:__?|--?)(?=[a-zA-Z-]*\d|[\w-]*[a-z][A-Z]{2}|[\w-]*[A-Z][a-z]?[A-Z])[\w-]{5,8}$")
_FRAMEWORK_PREFIX = re.compile(r"^(?:views-field-|field--name-|field-name-)(?:field-)?")
_WORD = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,14}")
# They say where an element stands or how it looks, or what the whole row is.
_LAYOUT_WORDS = word_set("""item items card list listing entry row col column columns cell table grid block box wrap
    wrapper container inner outer content contents body text txt copy field fields value values data meta info infos
    detail details header footer head top bottom left right middle center centered main side first second third last odd
    even small medium large big tiny bold strong italic light dark muted primary secondary default normal regular
    uppercase lowercase capitalize underline truncate nowrap inline flex relative absolute clearfix clear active current
    hidden visible mobile desktop tablet only link links span div para paragraph line element widget module component
    section layout style styles styled view views node post event events show result results teaser media rich richtext
    wysiwyg prose group label caption overlay tile panel holder area part full half wide narrow red green blue grey gray
    black white yellow orange highlight accent color font typography root base custom elementor wixui framer mui sqs
    tribe icon smaller larger bigger subtle quiet grow shrink filled outline pill chip trigger embed slug eyebrow
    bubble sorting nothing plain simple extra more new the and with has not icon""")


def telling_names(class_names: Iterable[str]) -> list[str]:
    """Give what class names say of their own element: "venue" for "event-card__venue", and nothing for "mt-2"."""
    telling = []
    for name in " ".join(class_names).split():
        if not _UTILITY.fullmatch(name) and name.lower() not in _LAYOUT_WORDS:
            own, _, modifier = _FRAMEWORK_PREFIX.sub("", _HASH.sub("", name)).partition("--")
            # Most modifiers are looks, as "tag--neutral".
            if meanings_of(modifier):
                telling.append(modifier)
            telling.append(own.rpartition("__")[2])
    return list(dict.fromkeys(telling))


def name_in_markup(names: Sequence[str]) -> str:
    """Make a field's name of the nearest telling name's last word, such as "faculty" of "course-faculty"."""
    if not names or any(map(str.isdigit, names[0])):
        return ""
    words = [word for word in words_of(names[0]) if word not in ("title", "name", "heading", "text")]
    if words and words[-1] not in _LAYOUT_WORDS and _WORD.fullmatch(words[-1]):
        return words[-1]
    return ""
