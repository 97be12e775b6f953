"""The data that a page holds in its scripts."""

from crawlers.formats.data.trees import Tree, opened
from crawlers.formats.page import Page


def script_trees(page: Page) -> dict[str, Tree]:
    """Give each tree under a name that stays the same from one fetch to the next. It begins the paths of its lists."""
    trees = {}
    for element, text in page.raw.items():
        if element.tag == "script" and element.get("type") == "application/json":
            trees[element.get("id") or "script"] = opened(text)
    return trees
