"""The names and order of a row's parts, which every format shares."""

from crawlers.formats.limits import MAX_NAME_LENGTH, MAX_PARTS, name_too_long, too_many_parts

MAIN_PARTS = ("title", "summary", "content", "categories", "author", "published")

# The texts found under each name, in the order of the source.
OtherTexts = dict[str, list[str]]


def main_parts(title: str, summary: str, content: str, categories: str, author: str, published: str) -> dict[str, str]:
    if not summary or content == summary:
        summary, content = content, ""
    texts = (title, summary, content, categories, author, published)
    return {name: text for name, text in zip(MAIN_PARTS, texts, strict=True) if text}


def listed(texts: list[str]) -> str:
    return ", ".join(filter(None, dict.fromkeys(texts)))


def nested_name(parent: str, name: str) -> str:
    if len(parent) + len(name) >= MAX_NAME_LENGTH:
        raise name_too_long()
    return f"{parent}/{name}" if parent else name


def add_other_parts(parts: dict[str, str], others: OtherTexts) -> None:
    for name, texts in others.items():
        if text := "\n".join(filter(None, texts)):
            parts[f"other:{name}" if name in MAIN_PARTS else name] = text
    if len(parts) > MAX_PARTS:
        raise too_many_parts()
