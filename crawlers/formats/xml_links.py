"""The link and the picture of an RSS item or an Atom entry."""

from collections.abc import Iterator

from lxml.etree import _Element

from crawlers.formats.links import first_picture, is_web_address, picture, resolve_url

# An item's child elements by name.
Children = dict[str, list[_Element]]

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
RDF_ABOUT = _RDF + "about"
_ADDRESS_ATTRIBUTES = ("url", "href", "src", "resource", _RDF + "resource")
_PICTURES = ("image", "itunes:image", "media:thumbnail")
_FILES = ("enclosure", "enc:enclosure", "media:content")
_PICTURE_HOLDERS = frozenset(_PICTURES + _FILES)
_PICTURE_ENDINGS = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


def base_of(element: _Element, outer_base: str) -> str:
    own = element.get(_XML_BASE)
    return (resolve_url(own, outer_base) or outer_base) if own else outer_base


def take_link(children: Children, base: str) -> str | None:
    """Takes the links out of `children`, but leaves Atom's enclosures there under RSS's name for them."""
    best = other_format = None
    for link in children.pop("link", []) + children.pop("atom:link", []):
        if not link.keys():
            best = best or resolve_url(link.text, base)
            continue
        relation = link.get("rel", "").rpartition("/")[2].strip().lower()
        if relation in ("enclosure", "related", "via"):
            children.setdefault(relation, []).append(link)
        elif relation in ("", "alternate"):
            address = resolve_url(link.get("href") or link.text, base_of(link, base))
            if "html" in link.get("type", "html").lower():
                best = best or address
            else:
                other_format = other_format or address
    return best or other_format


def permalink(guid: _Element, base: str) -> str | None:
    """RSS makes a guid the item's link unless it says otherwise, but many that do not say are mere numbers."""
    address = (guid.text or "").strip()
    claim = next((guid.get(key, "").lower() for key in guid.keys() if key.lower() == "ispermalink"), None)  # noqa: SIM118
    if claim != "false" and (is_web_address(address) or (claim == "true" and address.startswith("/"))):
        return resolve_url(address, base_of(guid, base))
    return None


def attached_picture(children: Children, base: str) -> str | None:
    if _PICTURE_HOLDERS.isdisjoint(children):
        return None
    addresses = (resolve_url(_address(element), base_of(element, base)) for element in _pictures(children))
    return next(filter(None, addresses), None)


def _pictures(children: Children) -> Iterator[_Element]:
    """Full-size files first, then thumbnails."""
    files = [element for name in _FILES for element in children.get(name, ())]
    yield from filter(_is_picture, files)
    for name in _PICTURES:
        yield from children.get(name, ())
    for file in files:
        yield from file.iterchildren("{*}thumbnail")


def _is_picture(file: _Element) -> bool:
    if kind := file.get("medium") or file.get("type"):
        return kind.lower().startswith("image")
    return _address(file).partition("?")[0].lower().endswith(_PICTURE_ENDINGS)


def _address(element: _Element) -> str:
    for attribute in _ADDRESS_ATTRIBUTES:
        if address := element.get(attribute):
            return address
    text = (element.findtext("{*}url") or element.text or "").strip()
    return "" if " " in text else text  # Words are a caption, not a relative address.


def picture_within(prose: _Element, base: str) -> str | None:
    if not len(prose):
        return first_picture(prose.text or "", base_of(prose, base))
    for image in prose.iter("{*}img"):
        attributes = {name: image.get(name, "") for name in ("src", "width", "height", "style", "class", "alt")}
        if address := picture(attributes, base_of(prose, base)):
            return address
    return None
