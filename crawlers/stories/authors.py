"""A story's authors, as its structured data, its meta tags or its byline name them."""

from crawlers.stories.metadata import listed, text_of_value
from crawlers.stories.outline import Outline


def author_of(outline: Outline) -> str | None:
    people = [each for each in listed(outline.declared.article.get("author")) if isinstance(each, dict)]
    return ", ".join(text_of_value(person.get("name")) for person in people) or None
