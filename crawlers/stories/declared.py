"""What a page declares about itself in its title, its meta tags and its JSON-LD."""

import json
import re
from dataclasses import dataclass
from typing import Any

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


@dataclass(frozen=True)
class Declared:
    titles: list[str]
    site_name: str
    page_dates: list[str]  # Any page may have these, so they are no sign of a story.
    language: str | None
    dates: list[str]
    is_article: bool
    is_shared_as_article: bool  # Weak: many sites say so of every page.
    general_date: str  # Some sites put the day of the visit here.


def declared_by(tree: HtmlElement) -> Declared:
    meta: dict[str, str] = {}
    for tag in tree.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("http-equiv")
        if not name and (parent := tag.getparent()) is not None and parent.tag == "head":
            name = tag.get("itemprop")
        if name and (content := tag.get("content")):
            meta.setdefault(name.lower(), content)
    nodes = _outermost_nodes(tree)
    articles = [node for node in nodes if _is_a(node, _ARTICLE_TYPE)]
    # Several different articles are teasers.
    article = articles[0] if len({_text(each.get("headline")) for each in articles} - {""}) < 2 and articles else {}
    title = next(tree.iter("title"), None)
    titles = (meta.get("og:title"), article.get("headline"), None if title is None else title.text)
    return Declared(
        titles=list(filter(None, map(_text, titles))),
        site_name=_text(meta.get("og:site_name")),
        language=tree.get("lang") or tree.get("xml:lang") or meta.get("content-language") or meta.get("og:locale"),
        dates=list(filter(None, map(_text, (article.get("datePublished"), *map(meta.get, _DATE_NAMES))))),
        page_dates=[_text(node.get("datePublished")) for node in nodes if _is_a(node, _PAGE_TYPE)][:1],
        is_article=bool(article),
        is_shared_as_article=meta.get("og:type", "").lower() == "article",
        general_date=_text(meta.get("date")),
    )


def _text(value: object) -> str:
    return plain_line(decode_references(value[:_LONGEST_VALUE])) if isinstance(value, str) else ""


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _is_a(node: dict[str, Any], kind: re.Pattern[str]) -> bool:
    return any(kind.search(_text(name)) for name in _listed(node.get("@type")))


def _outermost_nodes(tree: HtmlElement) -> list[dict[str, Any]]:
    """The inner ones are comments, teasers and the members of lists."""
    found: list[dict[str, Any]] = []
    for script in tree.iter("script"):
        if script.get("type") != "application/ld+json":
            continue
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for top in _listed(data):
            if isinstance(top, dict):
                nodes = [top, *_listed(top.get("@graph")), top.get("mainEntity")]
                found += [node for node in nodes if isinstance(node, dict)]
    return found
