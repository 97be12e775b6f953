"""The signs of pages that have prose and yet are no stories: threads, products, jobs, directories and forms.

A story can have any one trait of theirs, such as a price, numbered entries or a long thread of comments. So most signs
need two traits, or count only for a page that does not open as a story does.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from itertools import islice, pairwise, takewhile
from typing import Any

from lxml.html import HtmlElement

from crawlers.stories.dates import datelines
from crawlers.stories.lines import TextLine, bare, is_boilerplate, kind_of
from crawlers.stories.metadata import is_a, text_of_value
from crawlers.stories.outline import Outline


def _pattern_of_lines(alternatives: str) -> re.Pattern[str]:
    return re.compile(alternatives.strip().replace("\n", "|"), re.IGNORECASE)


# Types of schema.org. No story is of the first. A story may be about one of the second, or hold one of the third.
_NEVER_STORY = re.compile(r"\b(?:DiscussionForumPosting|QAPage|JobPosting|SearchResultsPage|CheckoutPage)$")
_THING = re.compile(
    r"\b(?:(?:Individual)?Product(?:Group)?|Offer|Car|Vehicle|RealEstateListing|Apartment|House|\w*Residence|Course"
    r"|(?:Software|Web|Mobile)Application|Service|\w*Business|\w*Store|Restaurant|Hotel|Dentist|Physician|\w*Event)$"
)
_LIST = re.compile(r"\b(?:CollectionPage|ProfilePage|AboutPage|ContactPage|OfferCatalog)$")
_PAGE = re.compile(r"WebPage$")
_NEWS = re.compile(r"(?:NewsArticle|LiveBlogPosting)$")
_WRITING = re.compile(r"(?:Article|BlogPosting|Review)$")
_SHARED_AS_THING = re.compile(r"(?:og:)?(?:product|business|restaurant|place)\b|\w+:(?:product|item|listing|job)")

_FORUM_SOFTWARE = re.compile(r"discourse|vbulletin|phpbb|xenforo|mybb|nodebb|flarum|discuz|invision", re.IGNORECASE)
_THREAD_ADDRESS = _pattern_of_lines(r"""
\b(?:viewtopic|showthread|showtopic|viewthread|viewforum|forumdisplay)\b|[?&]topic=\d+\.\d|//forums\.
/(?:threads?|questions|discussion)[/-](?!20\d\d/)(?:[^/]*\.)?\d+(?:[/.-]|$)
/topic/\d+-|/t/[^/]+/\d+(?:/\d+)?$|/r/\w+/comments/
/(?:td|m)-p/\d|/(?:forums?|community|boards?)[./](?:.*/)?(?:t|topics?|threads?|discussions?|questions?)/
""")
# "Forum" and "Careers" are also the names of newspapers' sections.
_OTHER_ADDRESS = _pattern_of_lines(r"""
(?://|/)(?:forums?|foros?|discuss|discussions?|jobs?|careers?|vacanc(?:y|ies)|vacatures?|stellen\w*|emplois?)[./]
/(?:products?|produ[kc]te?n?|produits?|prod[uo][ct]?tos?|shop|store|collections|catalog(?:ue)?|dp|itm)/
/(?:directory|listings?|classifieds|propert(?:y|ies)|biz|members?|profiles?)/
/(?:account|cart|checkout|log-?in|register|sign-?(?:in|up))(?:[./?]|$)|(?:forgot|reset)\W?password|password[/_]
""")
_MEMBER_LINK = re.compile(r"^[^?#]*\b(?:members?|memberlist|users?|u|profile?s?|benutzer)[/.?]|[?&]showuser=")
_POST_CLASS = re.compile(r"post|message|reply|answer|topic|thread", re.IGNORECASE)
_MEMBER_CLASS = re.compile(r"author|user|poster|avatar|member", re.IGNORECASE)
_LIVE = re.compile(
    r"\blive(?:\b|blog)|ticker|\bdire[ck]t[oa]?\b|diretta|\bvivo\b|as.it.happened|updates", re.IGNORECASE
)
_POST_FURNITURE = _pattern_of_lines(r"""
(?:posts|messages|joined|join date|member since|beiträge|registriert|mensajes|berichten|messaggi|сообщени[йя])\b.{0,25}
(?:reply|quote|reply with quote|antworten|zitieren|répondre|citer|responder|citar|rispondi|ответить|цитата|回复|返信)
""")

_PRICE = (
    r"\p{Sc} ?\d|\d ?(?:\p{Sc}|,-|[円元원]|(?:kr|zł|Kč|Ft|lei|TL|руб|грн|лв)\b)"
    r"|\b(?:USD|EUR|GBP|CHF|Rs|kr)\.? ?\d|\d ?(?:USD|EUR|GBP|CHF|PLN|SEK)\b"
)
_CART = _pattern_of_lines(r"""
add.{0,4}(?:to|2).{0,4}(?:shopping.)?(?:cart|basket|bag|trolley)|cart[/_.-]?add|add[_-]?(?:cart|basket)
in den (?:warenkorb|einkaufswagen)|au panier|al carrito|a la cesta|al carrello|ao carrinho
in (?:de )?winkel(?:wagen|mand)|do koszyka|do košíku|kosárba|i (?:varu|kund)(?:korg|vagn)
i (?:handle|indkøbs)?kurv
ostoskoriin
sepete ekle|в корзину|до кошика|加入购物车|加入購物車|カートに|장바구니|إلى السلة
""")
_APPLY = _pattern_of_lines(r"""
(?:easy |quick )?apply(?: (?:now|here|online|today|(?:for|to|on|with) .{3,25}))?|submit (?:your )?application
(?:jetzt |online |hier )*bewerben|(?:je )?postule[rz]?\b.{0,20}|(?:direct )?solliciteer.{0,10}|solliciteren
inscr[ií]b(?:irme|ete).{0,20}|postular\w*|candidat(?:i|ar-se|e-se).{0,15}|aplikuj.{0,10}|ansök.{0,10}|søk på stillingen
откликнуться|応募する|申请职位|지원하기
""")
_JOB_HEADING = _pattern_of_lines(r"""
(?:(?:key|main|your|job|minimum|basic|preferred|required|essential) )?(?:responsibilities|duties|qualifications)
(?:job )?requirements|job (?:description|summary|type)|(?:about )?the (?:role|job|position)|employment type|salary
what (?:you.ll|you will) (?:do|be doing|bring|need)|what we(?: offer|.re looking for)|we offer|who you are|about you
(?:ihre|deine) aufgaben|(?:ihr|dein) profil|(?:was )?wir bieten.{0,6}|(?:vos |les )?missions
(?:votre )?profil(?: recherché)?|description du poste|requisitos|funciones|responsabilidades|(?:se )?ofrece(?:mos)?
requisiti
functie-?eisen|wij bieden|wat ga je doen|wymagania|obowiązki|oferujemy|обязанности|требования|условия
仕事内容|応募資格|岗位职责|任职要求
""")
_PHONE = re.compile(r"(?<![\d.,/-])(?:\+\d{1,3}[ .-]?|\(|0|\d{3}[.-](?=\d{3}[.-]))\d[\d ()./-]{5,14}\d\d(?![\d:])")
_FEWEST_PHONE_DIGITS = 9

# In lines, and in sizes of text.
_NEAR_HEADLINE = 10
_PRICE_NEAR_HEADLINE = 25
_LONGEST_LABEL = 60
_LONGEST_NAME = 40
_LONG_TEXT = 1500
_FEWEST_CARDS = 4
_FEWEST_FIELDS = 4
_SENTENCE_WORDS = 6
_MOST_LEVELS = 12
_MOST_CONTROLS = 500


def signs_of_other_kinds(outline: Outline, tree: HtmlElement, is_dated: bool) -> dict[str, bool]:
    """Tell for each sign of another kind of page whether the page has it."""
    page = _PageTraits(outline, tree, is_dated)
    is_open = not page.is_declared_story
    is_plain = is_open and not page.opens_as_story
    is_undated = is_open and not is_dated
    return {
        "declared otherwise": page.is_declared_otherwise(),
        "thread": page.is_thread(),
        "for sale": page.is_for_sale(),
        "job": page.is_job(),
        "address of another kind": is_open and page.has_other_address,
        "cards": is_plain and page.is_cards(),
        "prices": is_plain and page.has_prices(),
        "phone numbers": (is_plain or is_undated) and page.has_phone_numbers(),
        "fragments": is_plain and not page.is_cards() and page.is_mostly_fragments(),
        "scattered": is_undated and page.is_scattered(),
        "declared page": is_undated and page.is_declared_page(),
        "form": is_undated and page.is_form(),
    }


class _PageTraits:
    """What is looked for on a page. The costly things are worked out only when they are asked for."""

    def __init__(self, outline: Outline, tree: HtmlElement, is_dated: bool) -> None:
        self.outline = outline
        self.tree = tree
        self.is_dated = is_dated
        self.top = outline.headline or 0
        self.lines = outline.lines[self.top :]
        self.paragraphs = [outline.lines[place] for place in outline.own]
        self.own_size = sum(line.size for line in self.paragraphs)
        self.labels = [line for line in self.lines if line.size <= _LONGEST_LABEL and not line.is_prose]

        # The types of the microdata around the headline and the first paragraph.
        self.types_around: set[str] = set()
        for line in self.lines[:1] + self.paragraphs[:1]:
            inside_body = takewhile(lambda each: each.tag != "body", line.block.iterancestors())
            self.types_around.update(each.get("itemtype", "") for each in inside_body)
        is_writing = any(is_a(node, _WRITING) for node in outline.declared.nodes) or self._is_inside(_WRITING)
        self.is_declared_story = is_dated and (is_writing or bool(outline.address.day))
        self.has_other_address = bool(_OTHER_ADDRESS.search(outline.url[:2000]))
        self.is_live = bool(_LIVE.search(" ".join([outline.address.place, *outline.declared.titles])))

    def _is_inside(self, kind: re.Pattern[str]) -> bool:
        return any(map(kind.search, self.types_around))

    @cached_property
    def opens_as_story(self) -> bool:
        """Whether a date or a sentence for a headline is soon followed by prose that is not one of many entries."""
        opening = [place for place in self.outline.own if place - self.top <= _NEAR_HEADLINE]
        if not opening:
            return False
        has_sentence_for_headline = len(self.lines[0].text.split()) >= _SENTENCE_WORDS
        if not (self.is_dated or (has_sentence_for_headline and not self.head_has(_is_price))):
            return False
        return len(self.cards) < _FEWEST_CARDS or set(self.cards).isdisjoint(self.paragraphs[0].block.iterancestors())

    def head_has(self, is_wanted: Callable[[TextLine], object]) -> bool:
        """Tell whether such a line stands between the headline and the first paragraph."""
        head = takewhile(lambda line: not line.is_prose, self.lines[1:_PRICE_NEAR_HEADLINE])
        return any(map(is_wanted, head))

    def is_declared_otherwise(self) -> bool:
        declared = self.outline.declared
        nodes = [node for node in declared.nodes if is_a(node, _NEVER_STORY)]
        if self.is_declared_story:
            # Some papers declare their comments, or the jobs beside a story.
            is_other = self._is_inside(_NEVER_STORY) or any(map(self._is_subject, nodes))
            return is_other and not is_a(declared.article, _NEWS)
        if nodes or self._is_inside(_NEVER_STORY):
            return True
        if _SHARED_AS_THING.match(declared.meta.get("og:type", "").lower()) or self._is_inside(_THING):
            return True
        if not declared.is_article and any(is_a(node, _LIST) for node in declared.nodes):
            return not self.opens_as_story
        return any(is_a(node, _THING) and self._is_subject(node) for node in declared.nodes)

    def _is_subject(self, node: dict[str, object]) -> bool:
        """Tell a thing that the page is about from the site's owner, and from one that a headline only mentions."""
        name = bare(text_of_value(node.get("headline") or node.get("title") or node.get("name")))
        return bool(name and self.lines) and name == bare(self.lines[0].text)

    def is_declared_page(self) -> bool:
        """Tell whether it says what it is, and that is no article."""
        declared = self.outline.declared
        is_page = declared.meta.get("og:type") == "website" or any(is_a(node, _PAGE) for node in declared.nodes)
        return is_page and not declared.is_article

    # Threads

    def is_thread(self) -> bool:
        if is_a(self.outline.declared.article, _NEWS):
            return False
        generator = self.outline.declared.meta.get("generator", "")
        has_thread_address = bool(_THREAD_ADDRESS.search(self.outline.url[:2000].rstrip("/")))
        if _FORUM_SOFTWARE.search(generator) or (has_thread_address and not self.is_declared_story):
            return True
        if self.is_declared_story and not (self.has_other_address or has_thread_address):
            return False
        return self._opens_with_post()

    def _opens_with_post(self) -> bool:
        """Tell whether the first paragraph is in one of several signed posts. A story's comments come after it.

        A live blog's entries are signed too, but not by members with a profile, whom one can answer.
        """
        if not self.paragraphs:
            return False
        by_members = {box for line in self.labels if _is_about_member(line) for box in _surroundings(line)}
        around_headline = _surroundings(self.lines[0])
        for box in _surroundings(self.paragraphs[0]):
            if box in around_headline and not self.has_other_address:
                break
            posts = _alike(box)
            if len(posts) < 2:
                continue
            if box in by_members and len(by_members.intersection(posts)) > 1:
                return True
            is_named_post = self.has_other_address or _POST_CLASS.search(box.get("class", ""))
            if is_named_post and not self.is_live and len(set(map(_signature, posts)) - {""}) > 1:
                return bool(_signature(box))
        return False

    # Shops and jobs

    def is_for_sale(self) -> bool:
        """Tell whether a price by the headline goes with the site's own cart. A review links to other shops."""
        if self.is_declared_story and not self.has_other_address:
            return False
        has_price = any(_is_price(line) for line in self.lines[:_PRICE_NEAR_HEADLINE])
        if self.is_dated and not has_price:
            return False
        if has_price and self.has_other_address and not self.is_dated:
            return True
        return any(map(_adds_to_cart, self.controls)) and (has_price or any(map(_is_price, self.labels)))

    def is_job(self) -> bool:
        headings = {line.text for line in self.labels if _JOB_HEADING.fullmatch(line.text.partition(":")[0].strip())}
        if not headings and (self.is_declared_story or not self.has_other_address):
            return False
        can_apply = any(_APPLY.fullmatch(_label_of(control).strip(" !›»→>")) for control in self.controls)
        traits = len(headings) + can_apply + self.has_other_address
        # Papers also report on vacancies, and give advice under such headings.
        if self.is_declared_story:
            return traits > 2 and can_apply and not is_a(self.outline.declared.article, _NEWS)
        if self.opens_as_story and not self.has_other_address:
            return traits > 2
        return traits > 1

    @cached_property
    def controls(self) -> list[HtmlElement]:
        """The buttons, fields and forms, and the links that may stand for buttons."""
        found = list(islice(self.tree.iter("button", "input", "select", "textarea", "form"), _MOST_CONTROLS))
        for line in self.labels[:_MOST_CONTROLS]:
            if line.is_link:
                found += islice(line.block.iterchildren("a", "span"), 3)
        return found

    def is_form(self) -> bool:
        """Tell whether there is little but a form, to sign in, to order or to write to someone."""
        if self.own_size >= _LONG_TEXT and self.outline.address.names_one_item:
            return False
        fields: Counter[HtmlElement] = Counter()
        for control in self.controls:
            kind = control.get("type", "text").lower()
            if control.tag in ("input", "select") and kind in ("text", "email", "tel", "number", "password"):
                fields[next(control.iterancestors("form"), self.tree)] += _FEWEST_FIELDS if kind == "password" else 1
        forms = [form for form, count in fields.items() if count >= _FEWEST_FIELDS]
        if not (forms and self.lines):
            return False
        # One in a side column, or one for comments, is not what the page is for.
        blocks = [line.block for line in self.lines[:_NEAR_HEADLINE]]
        near = {each for block in blocks for each in (block, *block.iterancestors("form"))}
        is_only_form = not self.outline.address.names_one_item and self.own_size < _LONG_TEXT // 3
        for form in forms:
            is_aside = any(map(is_boilerplate, (form, *form.iterancestors())))
            if not is_aside and (is_only_form or (form in near and self.own_size < _LONG_TEXT)):
                return True
        return False

    # Lists

    @cached_property
    def cards(self) -> list[HtmlElement]:
        """The like boxes, each with a name, some prose and more, that hold most of the page's own prose."""
        prose: Counter[HtmlElement] = Counter()
        for line in self.paragraphs:
            for box in _surroundings(line):
                prose[box] += line.size
        labels = Counter(box for line in self.lines if not line.is_prose for box in _surroundings(line))
        groups: dict[str, list[HtmlElement]] = {}
        for box, size in prose.items():
            if labels[box] > 1 and 2 * size < self.own_size:
                groups.setdefault(kind_of(box, levels=3), []).append(box)
        holding = [boxes for boxes in groups.values() if 2 * sum(prose[box] for box in boxes) > self.own_size]
        return max(holding, key=len, default=[])

    def is_cards(self) -> bool:
        """Tell a list of cards from a live blog, and from a story that has its date above its numbered entries."""
        if len(self.cards) < _FEWEST_CARDS or (self.is_dated and self.is_live):
            return False
        dated = {text for text, _ in datelines(self.outline)}
        above = takewhile(lambda line: self.cards[0] not in _surroundings(line), self.lines)
        return not any(line.text in dated for line in above)

    def has_prices(self) -> bool:
        """Tell whether it has a price in place of a date, or one for every other paragraph."""
        prices = sum(map(_is_price, self.lines))
        if prices and not self.is_dated and self.head_has(_is_price):
            return True
        return prices >= _FEWEST_CARDS and 2 * prices >= len(self.paragraphs)

    def has_phone_numbers(self) -> bool:
        """Tell the same of phone numbers."""
        if not self.is_dated and self.head_has(_phone_numbers):
            return True
        numbers = {number for line in self.lines for number in _phone_numbers(line)}
        return len(numbers) >= _FEWEST_CARDS and 2 * len(numbers) >= len(self.paragraphs)

    def is_scattered(self) -> bool:
        """Tell whether the prose lies in many small boxes, as on a page that presents a firm or its services."""
        sizes: Counter[HtmlElement | None] = Counter()
        for line in self.paragraphs:
            sizes[line.block.getparent()] += line.size
        # Some papers give each paragraph a box, but theirs follow one another.
        adjacent = sum(other == one + 1 for one, other in pairwise(self.outline.own))
        if 2 * adjacent > len(self.paragraphs):
            return False
        return len(sizes) > _FEWEST_CARDS and 3 * max(sizes.values()) < self.own_size

    def is_mostly_fragments(self) -> bool:
        """Tell whether the paragraphs are scattered among far more labels, cells and links."""
        if not self.paragraphs:
            return False
        between = self.outline.lines[self.top : self.outline.own[-1]]
        fragments = [line for line in between if not line.is_prose]
        is_many = len(fragments) > _NEAR_HEADLINE + 3 * len(self.paragraphs)
        return is_many and 2 * sum(line.size for line in fragments) > self.own_size


def _surroundings(line: TextLine) -> list[HtmlElement]:
    return [line.block, *islice(line.block.iterancestors(), _MOST_LEVELS)]


def _alike(element: HtmlElement) -> list[HtmlElement]:
    """Return the siblings that are marked up as the element is."""
    parent = element.getparent()
    if parent is None:
        return []
    kind = kind_of(element)
    return [sibling for sibling in parent.iterchildren(element.tag) if kind_of(sibling) == kind]


def _is_about_member(line: TextLine) -> bool:
    return bool(_POST_FURNITURE.fullmatch(line.text)) or any(_MEMBER_LINK.search(href[:200]) for href, _ in line.links)


def _signature(post: HtmlElement) -> str:
    """Return the name that a post is signed with, if its markup shows one."""
    named = (each for each in islice(post.iter("*"), 1, 100) if _MEMBER_CLASS.search(each.get("class", "")))
    return next((name for name in map(_label_of, named) if 0 < len(name) <= _LONGEST_NAME), "")


def _phone_numbers(line: TextLine) -> set[str]:
    numbers = {re.sub(r"\D", "", found) for found in _PHONE.findall(line.text)}
    return {number for number in numbers if len(number) >= _FEWEST_PHONE_DIGITS}


def _is_price(line: TextLine) -> bool:
    is_label = line.size <= _LONGEST_LABEL and not line.is_prose
    is_linked_card = line.is_link and not line.is_heading
    return (is_label or is_linked_card) and bool(_price_pattern().search(line.text))


@cache
def _price_pattern() -> Any:
    # It is slow to load, and `re` has no class for currency signs.
    import regex

    return regex.compile(_PRICE)


def _label_of(control: HtmlElement) -> str:
    if control.tag in ("form", "select"):
        return ""
    label = control.get("value") if control.tag == "input" else "".join(islice(control.itertext(), 10))
    return " ".join((label or control.get("alt", ""))[:200].split())


def _adds_to_cart(control: HtmlElement) -> bool:
    names = [control.get(name, "")[:200] for name in ("id", "name", "class", "action")]
    return bool(_CART.search(" ".join([_label_of(control), *names])))
