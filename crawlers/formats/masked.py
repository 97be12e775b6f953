"""E-mail addresses that Cloudflare has masked. A script unmasks them for every visitor, and so does this."""

import re

# The attribute of an element whose text is a placeholder.
MASK_ATTRIBUTE = "data-cfemail"

_MASKED_LINK = re.compile(r"/cdn-cgi/l/email-protection(?:#([0-9a-fA-F]*+))?\Z")


def unmask(code: str) -> str | None:
    """Decode bytes in hexadecimal, of which the first is the key to the others. None if they are no text."""
    try:
        key, *masked = bytes.fromhex(code)
        text = bytes(byte ^ key for byte in masked).decode()
    except ValueError:
        return None
    if not text.strip() or not text.isprintable():
        return None
    return text.strip()


def is_masked_link(address: str) -> bool:
    return _MASKED_LINK.search(address) is not None


def unmask_link(address: str, code: str = "") -> str | None:
    """Give the `mailto:` address that a masked link stands for, or None if it is lost. Any other address stays.

    `code` is the link's own mask attribute, if it has one.
    """
    found = _MASKED_LINK.search(address)
    if found is None:
        return address
    mailbox = unmask(found[1] or code)
    if mailbox is None:
        return None
    return f"mailto:{mailbox}"
