"""Whether a page is a story: by a few weighted signs, or by a person's verdict on a page that is like it."""

import re
from collections.abc import Iterable
from typing import Any
from zlib import crc32

from lxml.html import HtmlElement

from crawlers.stories.dates import datelines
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
    "teasers": -1,
    "mostly teasers": -3,
    "mostly links": -2,
    "many headlines": -2,
    "in the menu": -3,
    "list address": -3,
    "no prose": -4,
    "standing page": -6,
    "front page": -9,
}

_NAMES = """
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
_NAME = re.compile(_NAMES.strip().replace("\n", "|"))
_OPENING = re.compile(
    r"(?:error |fehler |erreur )?(?:40[34]|410|50[023])(?:$| ?[-–—:|]| (?:error|not|page|forbidden|service|internal))"
    r"|(?:(?:oops|sorry)\W+)?(?:(?:the |that |this )?(?:page|story|article|file) )?"
    r"(?:not found|(?:could not|cannot|can.t) be found|does not exist)\W*$"
    r"|(?:e-?mail|send|share|comment on|report) (?:this (?:story|article|page)|(?:this )?to a friend)\b"
    r"|service unavailable|search results|results for\b|(?:tag|category|archives?): |archives? for "
    r"|(?:events|calendar)(?: (?:for|on)\b|:| [-–—])"
    r"|seite nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina n\w+ (?:encontrada|trovata)|страница не найдена"
)

Rule = dict[str, Any]

# These tell kinds of page apart. The others vary among the pages of one kind.
_TELLING = frozenset(("dated", "declared article", "mostly teasers", "standing page", "front page"))


def signs_of(tree: HtmlElement, url: str) -> Signs:
    """Small JSON data, from which `is_story` decides. The tree is left as it is."""
    return signs_in(outline_of(tree, url), tree)


def signs_in(outline: Outline, tree: HtmlElement) -> Signs:
    return {
        "seen": [name for name, is_seen in _signs(outline, tree).items() if is_seen],
        "place": outline.address.place,
        "shape": outline.address.shape,
        "template": _template(outline),
    }


def looks_like_story(signs: Signs) -> bool:
    return sum(WEIGHTS.get(name, 0) for name in signs["seen"]) > 0


def _signs(outline: Outline, tree: HtmlElement) -> dict[str, bool]:
    address, declared, lines = outline.address, outline.declared, outline.lines
    own = sum(lines[place].size for place in outline.own)
    headline = lines[outline.headline] if outline.headline is not None else None
    name = headline.text if headline else next(iter(declared.titles), "")
    is_short = headline is not None and headline.size < 25 and len(name.split()) < 4
    is_dated = bool(declared.dates or address.day or next(datelines(outline), None))
    is_bare = not (is_dated or address.names_one_item or " " in address.name)
    leads = not is_bare and _leads(outline)
    linked = sum(line.size for line in lines[outline.headline or 0 :] if line.is_link)
    return {
        "prose": own >= 50,
        "paragraphs": len(outline.own) > 1 or own >= 250,
        "long": own >= 1500 and own > outline.teaser_size,
        "dated": is_dated,
        "item address": address.names_one_item,
        "shared as article": declared.is_shared_as_article,
        "declared article": declared.is_article,
        "declared date": bool(declared.dates),
        "one-word address": 4 * linked > own and is_bare,
        "many headlines": not is_dated and not leads and sum(ln.is_link and ln.is_heading for ln in lines) > 9,
        "short headline": is_short,
        "teasers": outline.teasers > 1 and own < 1500,
        "mostly teasers": outline.teaser_size > own and (outline.teasers > 1 or not own) and not leads,
        "mostly links": linked > 2 * own and own < 1000 and not (address.names_one_item and _opens_with_prose(outline)),
        "in the menu": not is_dated and 0 < len(name) < 30 and _is_in_menu(name, tree),
        "list address": address.is_list and not (is_dated and leads and not outline.teasers),
        "no prose": own < 50,
        "standing page": names_standing_page(name)
        or names_standing_page(address.name)
        or (name.startswith("About ") and not is_dated and (not address.names_one_item or _is_site(name[6:], outline))),
        "front page": address.is_front and not (is_dated and leads and 3 * linked < own),
    }


def _leads(outline: Outline) -> bool:
    """Whether two paragraphs of the page's own follow a real headline at once, as in a short story above teasers."""
    if outline.headline is None or len(outline.own) < 2 or (outline.address.is_front and outline.teasers):
        return False
    return outline.lines[outline.headline].size >= 20 and outline.own[1] - outline.headline < 8


def _opens_with_prose(outline: Outline) -> bool:
    """Whether more than a section's short name and its one line of introduction come before the links."""
    if outline.headline is None or not outline.own or outline.own[0] - outline.headline > 6:
        return False
    return len(outline.own) > 1 or outline.lines[outline.headline].size >= 25


def _is_site(name: str, outline: Outline) -> bool:
    masthead = [line.text for line in outline.lines[: outline.headline or 0][:5]]
    return any(name.casefold() in each.casefold() for each in (outline.declared.site_name, *masthead))


def _is_in_menu(name: str, tree: HtmlElement) -> bool:
    """Whether a link bears the page's name among other links of a word or two."""
    for link in tree.iter("a"):
        if (link.text or "").strip().casefold() == name.casefold():
            menu = next(link.iterancestors("ul", "nav", "div", "p", "td", "footer", "body"), link)
            labels = [each.text or "" for each in menu.iter("a")]
            return len(labels) > 1 and not re.search(r"\d", name) and sum(map(len, labels)) < 16 * len(labels)
    return False


def _template(outline: Outline) -> list[int]:
    """Checksums of the kinds of element around the headline and the lines after it."""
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


def names_standing_page(name: str) -> bool:
    name = name.lower().strip(" .!…")
    return bool(_NAME.fullmatch(name) or _OPENING.match(name))


def learn_rule(corrections: Iterable[tuple[Signs, bool]]) -> Rule | None:
    """JSON data for `is_story`, from pages of one site. Of two verdicts on one page the later holds.

    A page whose signs have "alone" passes its verdict to no other.
    """
    pages = {signs["place"]: {**signs, "story": bool(verdict)} for signs, verdict in corrections}
    return {"pages": list(pages.values())} if pages else None


def is_story(signs: Signs, rule: Rule | None = None) -> bool:
    """The verdict on the most alike corrected page. With none alike, or a tie, the signs decide."""
    distances = [(_distance(signs, page), bool(page["story"])) for page in rule["pages"]] if rule else []
    nearest = min((distance for distance, _ in distances), default=1)
    verdicts = {verdict for distance, verdict in distances if distance == nearest < 1}
    return verdicts.pop() if len(verdicts) == 1 else looks_like_story(signs)


def _distance(signs: Signs, page: Signs) -> float:
    """Below 1 for like pages."""
    if signs["place"] == page["place"]:
        return -1
    if page.get("alone") or signs["shape"] != page["shape"]:
        return 1
    ours, theirs = set(signs["template"]), set(page["template"])
    unshared = len(ours ^ theirs) / (len(ours | theirs) or 1)
    differing = set(signs["seen"]) ^ set(page["seen"])
    return 2 * unshared + sum(1 if name in _TELLING else 0.2 for name in sorted(differing))
