"""Whether a page is a story: by a few weighted signs, or by a person's verdict on a page that is like it."""

import re
from collections.abc import Iterable
from typing import Any
from zlib import crc32

from lxml.html import HtmlElement

from crawlers.stories.dates import datelines
from crawlers.stories.extraction import container_of
from crawlers.stories.kinds import signs_of_other_kinds
from crawlers.stories.lines import size_of
from crawlers.stories.outline import Outline, outline_of

Signs = dict[str, Any]

# A story has more than 0. A weight of 1 is a hint, 2 is evidence, and more takes several signs to overturn.
WEIGHTS = {
    "prose": 1,
    "paragraphs": 1,
    "long": 1,
    "dated": 1,
    "item address": 1,
    "shared as article": 1,
    "declared date": 1,
    "declared article": 2,
    "one-word address": -1,
    "short headline": -1,
    "undated name": -1,
    "undated plain address": -1,
    "teasers": -1,
    "mostly teasers": -3,
    "mostly links": -2,
    "many headlines": -2,
    "address of another kind": -2,
    "declared page": -2,
    "scattered": -3,
    "form": -3,
    "in the menu": -3,
    "list address": -3,
    "no prose": -4,
    "prices": -5,
    "fragments": -5,
    "phone numbers": -5,
    "cards": -6,
    "standing page": -6,
    "front page": -9,
    "declared otherwise": -9,
    "thread": -9,
    "for sale": -9,
    "job": -9,
}

# The usual names of the pages that every site has and that are no stories.
_STANDING_NAMES = """
about|about (?:us|me|this site|the (?:paper|site|newspaper))|who we are|our (?:team|staff|history|story)|staff|masthead
contacts?|contact ?us|get in touch|privacy(?: (?:policy|notice|statement))?|cookies?(?: policy)?|legal(?: notice)?
terms(?: (?:of (?:use|service)|(?:and |& )?conditions))?|disclaimer|imprint|accessibility(?: statement)?|faqs?|help
advertis(?:e|ing)(?: with us)?|subscri(?:be|ptions?)|newsletters?|log ?in|sign (?:in|up)|register|site ?map|donate
search|archives?|calendar|events|error|forbidden|access denied|just a moment|(?:internal )?server error
impressum|kontakt[yi]?|datenschutz\\w*|(?:ü|ue?)ber uns|agb|suche|over ons|colofon|privacybeleid|om oss?|o nas
[àa] propos|qui sommes.nous|mentions l[ée]gales|(?:nous )?contacter|contactez.nous|(?:politique de )?confidentialit[ée]
contacto|contato|contatti|chi siamo|qui[ée]nes somos|quem somos|sobre n[óo]s(?:otros)?|acerca de|aviso legal
(?:pol[íi]tica de )?privacidade?|polityka prywatności|hakkımızda|iletişim|о нас|контакты|о редакции|про нас|контакти
من نحن|اتصل بنا|سياسة الخصوصية|אודות|צור קשר|关于我们|联系我们|隐私政策
会社概要|お問い合わせ|プライバシーポリシー|회사소개
"""
_STANDING_NAME = re.compile(_STANDING_NAMES.strip().replace("\n", "|"))
_STANDING_OPENING = re.compile(
    r"(?:error |fehler |erreur )?(?:40[34]|410|50[023])(?:$| ?[-–—:|]| (?:error|not|page|forbidden|service|internal))"
    r"|(?:(?:oops|sorry)\W+)?(?:(?:the |that |this )?(?:page|story|article|file) )?"
    r"(?:not found|(?:could not|cannot|can.t) be found|does not exist)\W*$"
    r"|(?:e-?mail|send|share|comment on|report) (?:this (?:story|article|page)|(?:this )?to a friend)\b"
    r"|service unavailable|search results|results for\b|(?:tag|category|archives?): |archives? for "
    r"|(?:events|calendar)(?: (?:for|on)\b|:| [-–—])"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina n\w+ (?:encontrada|trovata)|страница не найдена"
)

# The headline, a byline and a subheading.
_MOST_LINES_BESIDE_PROSE = 3

Rule = dict[str, Any]

# Distances between two pages.
_SAME_PAGE = -1
_UNLIKE = 1
_OTHER_SIGN_DISTANCE = 0.2
# These tell kinds of page apart. The others vary among the pages of one kind.
_TELLING = frozenset(("dated", "declared article", "mostly teasers", "standing page", "front page"))


def signs_of(tree: HtmlElement, url: str) -> Signs:
    """Return the small JSON data from which `is_story` decides. The tree is left as it is."""
    return signs_in(outline_of(tree, url), tree)


def signs_in(outline: Outline, tree: HtmlElement) -> Signs:
    """Return the signs of a page whose outline has been made already."""
    return {
        "seen": [name for name, is_seen in _signs(outline, tree).items() if is_seen],
        "place": outline.address.place,
        "shape": outline.address.shape,
        "template": _template(outline),
    }


def _score(seen: Iterable[str]) -> int:
    return sum(WEIGHTS.get(name, 0) for name in seen)


def _signs(outline: Outline, tree: HtmlElement) -> dict[str, bool]:
    """Tell for each sign whether the page has it."""
    address = outline.address
    declared = outline.declared
    lines = outline.lines
    own_size = sum(lines[place].size for place in outline.own)
    link_size = sum(line.size for line in lines[outline.headline or 0 :] if line.is_link)
    if outline.headline is None:
        name = next(iter(declared.titles), "")
        is_short = False
    else:
        name = lines[outline.headline].text
        is_short = lines[outline.headline].size < 25 and len(name.split()) < 4
    is_dated = bool(declared.dates or address.day or next(datelines(outline), None))
    has_bare_address = not (is_dated or address.names_one_item or " " in address.name)
    leads = not has_bare_address and _leads(outline)
    is_dated_lead = is_dated and leads
    is_item_with_prose = address.names_one_item and _opens_with_prose(outline)
    linked_headings = sum(line.is_link and line.is_heading for line in lines)
    # Its text may be in its scripts, or behind a paywall.
    is_declared_item = bool(declared.dates) and (declared.is_article or declared.is_shared_as_article)
    is_declared_item = is_declared_item and address.names_one_item and not is_short
    is_mostly_teasers = outline.teaser_size > own_size and (outline.teasers > 1 or not own_size)
    # A short headline is mostly the name of a form, a list or a section, but not above nothing but paragraphs.
    is_only_prose = is_short and _is_only_prose(outline)
    signs = {
        "prose": own_size >= 50,
        "paragraphs": len(outline.own) > 1 or own_size >= 250,
        "long": own_size >= 1500 and own_size > outline.teaser_size,
        "dated": is_dated,
        "item address": address.names_one_item,
        "shared as article": declared.is_shared_as_article,
        "declared article": declared.is_article,
        "declared date": bool(declared.dates),
        "one-word address": 4 * link_size > own_size and has_bare_address,
        "many headlines": not is_dated and not leads and linked_headings > 9,
        "short headline": is_short and not (is_only_prose and len(outline.own) > 2),
        "undated name": not (is_dated or is_only_prose) and size_of(name) < 25 and len(name.split()) < 4,
        "undated plain address": not is_dated and not address.names_one_item,
        "teasers": outline.teasers > 1 and own_size < 1500,
        "mostly teasers": is_mostly_teasers and not leads and not (is_declared_item and not own_size),
        "mostly links": link_size > 2 * own_size and own_size < 1000 and not (is_item_with_prose or is_declared_item),
        "in the menu": not is_dated and 0 < len(name) < 30 and _is_in_menu(name, tree),
        "list address": address.is_list and not (is_dated_lead and not outline.teasers),
        "no prose": own_size < 50 and not is_declared_item,
        "standing page": _is_standing_page(name, outline, is_dated),
        "front page": address.is_front and not (is_dated_lead and 3 * link_size < own_size),
    }
    if _score(name for name, is_seen in signs.items() if is_seen) <= 0:
        # The signs of other kinds are costly, and all count against a page.
        return signs
    return signs | signs_of_other_kinds(outline, tree, is_dated)


def _is_standing_page(name: str, outline: Outline, is_dated: bool) -> bool:
    """Tell whether it is one of the pages that every site has, such as "Contact" or "Not found"."""
    if _names_standing_page(name) or _names_standing_page(outline.address.name):
        return True
    if is_dated or not name.startswith("About "):
        return False
    return not outline.address.names_one_item or _is_site(name.removeprefix("About "), outline)


def _leads(outline: Outline) -> bool:
    """Tell whether two paragraphs of its own follow a real headline at once, as in a short story above teasers."""
    if outline.headline is None or len(outline.own) < 2 or (outline.address.is_front and outline.teasers):
        return False
    return outline.lines[outline.headline].size >= 20 and outline.own[1] - outline.headline < 8


def _opens_with_prose(outline: Outline) -> bool:
    """Tell whether more than a section's short name and its one line of introduction come before the links."""
    if outline.headline is None or not outline.own or outline.own[0] - outline.headline > 6:
        return False
    return len(outline.own) > 1 or outline.lines[outline.headline].size >= 25


def _is_only_prose(outline: Outline) -> bool:
    """Tell whether paragraphs follow the headline with little between them, and with nothing to fill in."""
    if outline.headline is None or not outline.own or outline.teasers:
        return False
    lines = outline.lines[outline.headline : outline.own[-1] + 1]
    has_field = container_of(lines[0], lines[-1]).find(".//input") is not None
    return not has_field and len(lines) - len(outline.own) <= _MOST_LINES_BESIDE_PROSE


def _is_site(name: str, outline: Outline) -> bool:
    masthead = [line.text for line in outline.lines[: outline.headline or 0][:5]]
    return any(name.casefold() in each.casefold() for each in (outline.declared.site_name, *masthead))


def _is_in_menu(name: str, tree: HtmlElement) -> bool:
    """Tell whether a link bears the page's name among other links of a word or two."""
    for link in tree.iter("a"):
        if (link.text or "").strip().casefold() == name.casefold():
            menu = next(link.iterancestors("ul", "nav", "div", "p", "td", "footer", "body"), link)
            labels = [each.text or "" for each in menu.iter("a")]
            return len(labels) > 1 and not re.search(r"\d", name) and sum(map(len, labels)) < 16 * len(labels)
    return False


def _template(outline: Outline) -> list[int]:
    """Return checksums of the kinds of element around the headline and the lines after it."""
    kinds: set[str] = set()
    seen: set[HtmlElement] = set()
    start = outline.headline or 0
    for line in outline.lines[start : start + 8]:
        element: HtmlElement | None = line.block
        while element is not None and element not in seen and len(seen) < 60:
            seen.add(element)
            names = element.get("class", "").split()[:1] or [element.get("id", "")]
            kinds.add(f"{element.tag}.{re.sub(r'[0-9]+', '', names[0])}")
            element = element.getparent()
    return sorted(crc32(kind.encode()) & 0xFFFF for kind in kinds - {"html.", "body.", "p."})


def _names_standing_page(name: str) -> bool:
    name = name.lower().strip(" .!…")
    return bool(_STANDING_NAME.fullmatch(name) or _STANDING_OPENING.match(name))


def learn_rule(corrections: Iterable[tuple[Signs, bool]]) -> Rule | None:
    """Make JSON data for `is_story` from a person's verdicts on pages of one site.

    Of two verdicts on one page the later holds. A page whose signs have "alone" passes its verdict to no other.
    """
    pages = {signs["place"]: {**signs, "story": bool(verdict)} for signs, verdict in corrections}
    if not pages:
        return None
    return {"pages": list(pages.values())}


def is_story(signs: Signs, rule: Rule | None = None) -> bool:
    """Return the verdict on the most alike corrected page. With none alike, or a tie, the signs decide."""
    if rule:
        distances = [(_distance(signs, page), bool(page["story"])) for page in rule["pages"]]
        nearest = min((distance for distance, _ in distances), default=_UNLIKE)
        verdicts = {verdict for distance, verdict in distances if distance == nearest}
        if nearest < _UNLIKE and len(verdicts) == 1:
            return verdicts.pop()
    return _score(signs["seen"]) > 0


def _distance(signs: Signs, page: Signs) -> float:
    """Measure how much two pages differ. Like pages stay below _UNLIKE."""
    if signs["place"] == page["place"]:
        return _SAME_PAGE
    if page.get("alone") or signs["shape"] != page["shape"]:
        return _UNLIKE
    ours = set(signs["template"])
    theirs = set(page["template"])
    unshared = len(ours ^ theirs) / (len(ours | theirs) or 1)
    differing = set(signs["seen"]) ^ set(page["seen"])
    if differing & _TELLING:
        return _UNLIKE
    return 2 * unshared + sum(_OTHER_SIGN_DISTANCE for _ in differing)
