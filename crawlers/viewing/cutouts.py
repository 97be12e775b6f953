"""One row of a page, with just enough around it for the page's style sheets to draw it as they do."""

from crawlers.viewing.view import Node

# On the elements that hold the row, whose own margins and sizes are of no use without the rest of the page.
AROUND = "data-fieldmark-around"


def cutout(nodes: list[Node], start: int, end: int) -> list[Node]:
    """Keep those of a page's nodes that show its text from `start` to `end`, with the pictures that belong to it."""
    inside: set[int] = set()
    outside: set[int] = set()
    texts = {}
    for number, node in enumerate(nodes):
        if "text" not in node:
            continue
        first = max(0, start - node["start"])
        last = max(0, end - node["start"])
        texts[number] = node["text"][first:last]
        if texts[number].strip():
            inside.update(_with_ancestors(nodes, number, inside))
        if (node["text"][:first] + node["text"][last:]).strip():
            outside.update(_with_ancestors(nodes, number, outside))
    if not inside:
        return []

    own_texts = inside & texts.keys()
    between = range(min(own_texts), max(own_texts))
    kept: list[Node] = []
    new_numbers: dict[int | None, int | None] = {None: None}
    for number, node in enumerate(nodes):
        parent = node["parent"]
        # A node without text is the row's if it stands among the row's texts, or in an element that has no others.
        is_of_row = number not in outside and (number in between or parent not in outside)
        if parent not in new_numbers or not (number in inside or is_of_row):
            continue
        new_numbers[number] = len(kept)
        copy = node | {"parent": new_numbers[parent]}
        if number in texts:
            copy["text"] = texts[number] if number in inside else node["text"]
        elif number in outside:
            copy["attributes"] = node["attributes"] | {AROUND: ""}
        kept.append(copy)
    return kept


def _with_ancestors(nodes: list[Node], number: int | None, known: set[int]) -> list[int]:
    """List a node and its ancestors, up to the first that is known already."""
    found = []
    while number is not None and number not in known:
        found.append(number)
        number = nodes[number]["parent"]
    return found
