"""What a page says about itself in its title, its meta tags, its JSON-LD and its address."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from lxml.html import HtmlElement

from crawlers.formats.text import decode_references, plain_line

_ARTICLE_TYPE = re.compile(r"Article\b|BlogPosting\b")
_PAGE_TYPE = re.compile(r"WebPage|ItemPage")
_DATE_NAMES = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished", "article.published",
    "pubdate", "publishdate", "publish-date", "publish_date", "publication_date", "parsely-pub-date",
    "citation_publication_date", "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "sailthru.date",
)  # fmt: skip
_LONGEST_VALUE = 500

_ENDING = re.compile(r"\.(?:s?html?|php\d?|aspx?|jsp|cfm|cgi|cms|pl)$")
_DEFAULT_PAGE = re.compile(r"index|default|home|main")
_WORD_GAP = re.compile(r"[-_+ ,.]+")
_DAY = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-/_]?)(0[1-9]|1[0-2]|(?<=/)[1-9](?=/))\2(0[1-9]|[12]\d|3[01]|(?<=/)[1-9](?=/))(?!\d)"
)
# A lone year is left out: `/story/2012` is as likely a story's number.
_PERIOD = re.compile(r"(?:^|/)(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])(?:[-/]\d\d?)?$")
_LIST_FOLDER = re.compile(
    r"(?:tags?|categor(?:y|ies|ia|ie)|kategorie?|topics?|authors?|page|search|calendar|kalender|sections?|rubri\w+)"
)
_SLUG_WORDS = 4
_LIST_KEYS = frozenset(["q", "s", "query", "search", "tag", "month", "paged", "offset", "author"])
_GROUP_KEYS = frozenset(["cat", "category", "section", "page", "year", "date", "day", "start", "y", "m"])
_ID_KEY = re.compile(
    r"p|nr?|num|.*(?:story|article|artikel|news|item|post).*|(?!cat|sec|tag|page|sess|utm|php).{0,3}id"
)
_TRACKING = re.compile(r"utm_.*|.*clid|.*sess.*|ref")


@dataclass(frozen=True)
class Declared:
    """What a page's title, meta tags and JSON-LD state."""

    titles: list[str]
    description: str
    site_name: str
    page_dates: list[str]  # Any page may have these, so they are no sign of a story.
    language: str | None
    dates: list[str]
    is_article: bool
    is_shared_as_article: bool  # Weak: many sites say so of every page.
    general_date: str  # Some sites put the day of the visit here.
    meta: dict[str, str]
    # The top nodes of the JSON-LD, and the one that is the page's own article, which may be empty.
    nodes: list[dict[str, Any]]
    article: dict[str, Any]


def declared_by(tree: HtmlElement) -> Declared:
    meta = _meta_tags(tree)
    nodes = _outermost_nodes(tree)
    article = _own_article(nodes)
    titles = [meta.get("og:title"), article.get("headline")]
    titles += [title.text for title in islice(tree.iter("title"), 1)]
    dates = [article.get("datePublished"), *map(meta.get, _DATE_NAMES)]
    return Declared(
        titles=list(filter(None, map(text_of_value, titles))),
        description=text_of_value(meta.get("og:description") or article.get("description") or meta.get("description")),
        site_name=text_of_value(meta.get("og:site_name")),
        language=tree.get("lang") or tree.get("xml:lang") or meta.get("content-language") or meta.get("og:locale"),
        dates=list(filter(None, map(text_of_value, dates))),
        page_dates=[text_of_value(node.get("datePublished")) for node in nodes if is_a(node, _PAGE_TYPE)][:1],
        is_article=bool(article),
        is_shared_as_article=meta.get("og:type", "").lower() == "article",
        general_date=text_of_value(meta.get("date")),
        meta=meta,
        nodes=nodes,
        article=article,
    )


def _meta_tags(tree: HtmlElement) -> dict[str, str]:
    """Return the first content for each name, in lower case."""
    meta: dict[str, str] = {}
    for tag in tree.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("http-equiv")
        parent = tag.getparent()
        if not name and parent is not None and parent.tag == "head":
            name = tag.get("itemprop")
        content = tag.get("content")
        if name and content:
            meta.setdefault(name.lower(), content)
    return meta


def _own_article(nodes: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the page's own article, or an empty one. Several different articles are teasers."""
    articles = [node for node in nodes if is_a(node, _ARTICLE_TYPE)]
    headlines = {text_of_value(article.get("headline")) for article in articles} - {""}
    if not articles or len(headlines) > 1:
        return {}
    return articles[0]


def text_of_value(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return plain_line(decode_references(value[:_LONGEST_VALUE]))


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def is_a(node: dict[str, Any], kind: re.Pattern[str]) -> bool:
    return any(kind.search(text_of_value(name)) for name in listed(node.get("@type")))


def _outermost_nodes(tree: HtmlElement) -> list[dict[str, Any]]:
    """Return the top nodes of the JSON-LD. The inner ones are comments, teasers and the members of lists."""
    found: list[dict[str, Any]] = []
    for script in tree.iter("script"):
        if script.get("type") != "application/ld+json":
            continue
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for top in listed(data):
            if isinstance(top, dict):
                nodes = [top, *listed(top.get("@graph")), top.get("mainEntity")]
                found += [node for node in nodes if isinstance(node, dict)]
    return found


@dataclass(frozen=True)
class AddressClues:
    """What an address says about its page."""

    shape: str  # the same for like pages of a site: `/news/#/*`, `/show?id=#`
    place: str
    name: str  # the words that name the page itself
    is_front: bool
    is_list: bool
    names_one_item: bool
    day: str | None


def read_address(url: str) -> AddressClues:
    steps, query = _steps_and_query(url)
    path = "/".join(steps)
    last_step = steps[-1] if steps else ""
    ids = [value for key, value in query.items() if _ID_KEY.fullmatch(key)]
    has_slug = any(len(_WORD_GAP.split(step)) >= _SLUG_WORDS for step in steps[-2:])
    is_group = (
        bool(_PERIOD.search(path)) or not _GROUP_KEYS.isdisjoint(query) or any(map(_LIST_FOLDER.fullmatch, steps[-2:]))
    )
    is_list = not ids and (not _LIST_KEYS.isdisjoint(query) or (is_group and not has_slug))
    day = _day_in(path, last_step)
    name = ids[0] if ids else next(reversed(query.values()), last_step)
    sorted_query = "&".join(f"{key}={value}" for key, value in sorted(query.items()))
    return AddressClues(
        shape=_shape(steps, query),
        place=f"/{path}?{sorted_query}".rstrip("?")[:300],
        name="" if name.isdigit() else " ".join(_WORD_GAP.split(name)),
        is_front=not steps and not query,
        is_list=is_list,
        names_one_item=not is_list and bool(ids or has_slug or day or re.search(r"\d", name)),
        day=day,
    )


def _steps_and_query(url: str) -> tuple[list[str], dict[str, str]]:
    """Take an address apart, in lower case and without file endings, default pages and tracking parameters."""
    try:
        parts = urlsplit(url[:2000].lower())
    except ValueError:
        parts = urlsplit("/unknown")
    steps = [_ENDING.sub("", step.partition(";")[0]) for step in unquote(parts.path).split("/") if step]
    if steps and _DEFAULT_PAGE.fullmatch(steps[-1]):
        steps.pop()
    query = {key: value for key, value in parse_qsl(parts.query) if not _TRACKING.fullmatch(key)}
    return steps, query


def _day_in(path: str, last_step: str) -> str | None:
    if len(last_step) == 8 and last_step.isdigit():
        # Eight digits at the end are as likely a story's number.
        path = path.removesuffix(last_step)
    found = _DAY.search(path)
    if not found:
        return None
    year, _, month, day = found.groups()
    return f"{year}-{month:0>2}-{day:0>2}"


def _shape(steps: list[str], query: dict[str, str]) -> str:
    shape = [_general(folder, fewest_words=3) for folder in steps[:-1]]
    if len(steps) > 1 and not query:
        shape.append("*")
    elif steps:
        shape.append(_general(steps[-1], fewest_words=2))
    values = "&".join(f"{key}={_general(value, fewest_words=3)}" for key, value in sorted(query.items()))
    return f"/{'/'.join(shape)}?{values}".rstrip("?")[:200]


def _general(step: str, fewest_words: int) -> str:
    """Put "#" for a number, and "*" for what has a digit or enough words to name one item."""
    if step.isdigit():
        return "#"
    if len(_WORD_GAP.split(step)) >= fewest_words or re.search(r"\d", step):
        return "*"
    return step


def leads_to(href: str, url: str) -> str:
    """Tell where a link on the page at `url` goes: "here", "home", "site" or "away"."""
    try:
        here = urlsplit(url)
        there = urlsplit(href.strip())
        if not there.netloc and there.path.startswith("/"):
            there = there._replace(netloc=here.netloc)
        elif not there.netloc:
            # Joining is slow, and most links do without.
            there = urlsplit(urljoin(url, href.strip()))
    except ValueError:
        return "away"
    if there.netloc.removeprefix("www.") != here.netloc.removeprefix("www."):
        return "away"
    if not there.query and not href.startswith("#") and _ENDING.sub("", there.path).strip("/") in ("", "index"):
        return "home"
    if there.path.rstrip("/") == here.path.rstrip("/") and there.query == here.query:
        return "here"
    return "site"
