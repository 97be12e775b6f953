"""The tags of lists of stories: the link to the reading view, and the snippet."""

from django import template
from django.urls import reverse

register = template.Library()

SNIPPET_LENGTH = 220
LONGEST_WORD = 30


@register.simple_tag(takes_context=True)
def story_address(context: template.Context, crawler_id: int, key: str) -> str:
    """Give the address of a story in a loop over `page`, with the list and the story's place in it."""
    place = context["page"].start_index() - 1 + context["forloop"]["counter0"]
    return reverse("story", args=[crawler_id, key], query={"list": context["request"].get_full_path(), "at": place})


@register.filter
def snippet(text: str) -> str:
    """Give the opening of a text, in one line."""
    line = " ".join(text[: 2 * SNIPPET_LENGTH].split())
    if len(line) <= SNIPPET_LENGTH:
        return line
    # Some scripts have no spaces to cut at.
    end = max(line.rfind(" ", 0, SNIPPET_LENGTH), SNIPPET_LENGTH - LONGEST_WORD)
    return f"{line[:end]} …"
