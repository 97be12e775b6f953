"""Readable names for XML elements, the same whichever prefix a feed picked for a well-known namespace."""

from functools import lru_cache

from crawlers.formats.limits import MAX_NAME_LENGTH, name_too_long

# Written without scheme, "www." or final "/" and "#", and in lower case: feeds vary all of these.
_ADDRESSES = {
    "": """purl.org/rss/1.0 purl.org/net/rss1.1 my.netscape.com/rdf/simple/0.9 channel.netscape.com/rdf/simple/0.9
        backend.userland.com/rss backend.userland.com/rss2 blogs.law.harvard.edu/tech/rss""",
    "atom": "w3.org/2005/atom purl.org/atom/ns",
    "cap": "urn:oasis:names:tc:emergency:cap:1.1 urn:oasis:names:tc:emergency:cap:1.2",
    "content": "purl.org/rss/1.0/modules/content",
    "dc": "purl.org/dc/elements/1.1 purl.org/dc/elements/1.0",
    "dcterms": "purl.org/dc/terms",
    "enc": "purl.oclc.org/net/rss_2.0/enc",
    "ev": "purl.org/rss/1.0/modules/event",
    "feedburner": "rssnamespace.org/feedburner/ext/1.0",
    "foaf": "xmlns.com/foaf/0.1",
    "g": "base.google.com/ns/1.0",
    "gd": "schemas.google.com/g/2005",
    "geo": "w3.org/2003/01/geo/wgs84_pos",
    "georss": "georss.org/georss",
    "gml": "opengis.net/gml",
    "googleplay": "google.com/schemas/play-podcasts/1.0",
    "itunes": "itunes.com/dtds/podcast-1.0.dtd",
    "media": "search.yahoo.com/mrss video.search.yahoo.com/mrss",
    "podcast": "podcastindex.org/namespace/1.0",
    "prism": "prismstandard.org/namespaces/1.2/basic prismstandard.org/namespaces/basic/2.0",
    "rdf": "w3.org/1999/02/22-rdf-syntax-ns",
    "slash": "purl.org/rss/1.0/modules/slash",
    "thr": "purl.org/syndication/thread/1.0",
    "wfw": "wellformedweb.org/commentapi",
    "xcal": "urn:ietf:params:xml:ns:xcal",
    "xhtml": "w3.org/1999/xhtml",
    "yt": "youtube.com/xml/schemas/2015 gdata.youtube.com/schemas/2007",
}
_PREFIXES = {address: prefix for prefix, addresses in _ADDRESSES.items() for address in addresses.split()}

# The feed's own elements that go by several names.
_SYNONYMS = {"description": "summary", "categories": "category", "pubdate": "pubDate"}
_ANY_CASE = {"author", "category", "channel", "content", "entry", "guid", "id", "item", "link", "summary", "title"}


def namespace_of(tag: str) -> str:
    return tag.rpartition("}")[0][1:]


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


@lru_cache(maxsize=256)
def usual_prefix(namespace: str) -> str | None:
    address = namespace.lower().rpartition("://")[2].removeprefix("www.").rstrip("/#")
    return _PREFIXES.get(address)


@lru_cache(maxsize=1024)
def element_name(tag: str, prefix: str | None, home: str) -> str:
    """`title` for an element of the feed's own namespace, `home`; `dc:title` for an extension."""
    namespace, name = namespace_of(tag), local_name(tag)
    if namespace in ("", home):
        return name
    usual = usual_prefix(namespace)
    prefix = prefix if usual is None else usual
    return f"{prefix}:{name}" if prefix else name


@lru_cache(maxsize=1024)
def item_child_name(tag: str, prefix: str | None, home: str) -> str:
    """`element_name`, with one spelling for the elements that make the main parts."""
    name = element_name(tag, prefix, home)
    if len(name) > MAX_NAME_LENGTH:
        raise name_too_long()
    lower = name.lower()
    if lower not in _SYNONYMS and lower not in _ANY_CASE:
        return name
    namespace = namespace_of(tag)
    if namespace not in ("", home) and usual_prefix(namespace) is None:
        return f"other:{name}"  # An extension without a prefix must not pass for the feed's own element.
    return _SYNONYMS.get(lower, lower)
