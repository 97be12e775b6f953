from crawlers.errors import FieldmarkError


class UnreadableDocument(FieldmarkError):
    """The bytes give no rows that can be trusted. The message names the cause."""


def cut_off() -> UnreadableDocument:
    return UnreadableDocument("The feed is cut off before its end: try again later, or tell the site's owner.")


def damaged(line: int) -> UnreadableDocument:
    return UnreadableDocument(f"The feed is damaged near line {line} and cannot be mended: tell the site's owner.")


def another_kind() -> UnreadableDocument:
    return UnreadableDocument("This is not a feed, a calendar or a web page: check the address.")


def past_limit(excess: str) -> UnreadableDocument:
    return UnreadableDocument(f"The feed is past a limit, as it has {excess}: ask the site's owner for a plainer one.")
