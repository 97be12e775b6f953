"""Tells a story from any other page, and reads its title, date and text. See docs/developer/methods.md.

A page is parsed into `lines`, from which its `outline` is made. The outline's `signs` say whether it is a story.
"""

from crawlers.stories.lines import parse_html
from crawlers.stories.reading import Story, read_story, story_of
from crawlers.stories.signs import Rule, Signs, is_story, learn_rule, signs_of

__all__ = ["Rule", "Signs", "Story", "is_story", "learn_rule", "parse_html", "read_story", "signs_of", "story_of"]
