"""A version's patterns, made ready to show."""

from collections import Counter
from dataclasses import dataclass

from crawlers.patterns import draw as drawing
from crawlers.patterns.draw import Chip
from crawlers.patterns.marks import Example
from webapp.models import Version
from webapp.services.marking.fields import INKS, colours


@dataclass(frozen=True, slots=True)
class Overview:
    marked: list[list[Chip]]
    # The paths that read the sample, each with its number of rows.
    in_use: list[tuple[list[Chip], int]]
    states: int
    colours: dict[str, int]


def overview(version: Version) -> Overview:
    training_set, extractor = version.training_set, version.extractor
    result = extractor.extract(training_set.document)
    paths = Counter(path for record in result.records for path in extractor.cutter.node_lists(result.rows[record.row]))
    on_page = (Example(result.rows[r.row], r.marks) for r in result.records if extractor.is_marked(result.rows[r.row]))
    examples = list(on_page) if extractor.layout else training_set.examples
    return Overview(
        marked=[drawing.chips(nodes) for example in examples for nodes in drawing.literal_node_lists(example)],
        in_use=[(drawing.chips(path), count) for path, count in paths.most_common()],
        states=extractor.patterns.graph.state_count,
        colours=field_colours(version),
    )


def field_colours(version: Version) -> dict[str, int]:
    return colours(dict([*version.teaching["types"], *version.fields]))


def draw(version: Version, format: str) -> bytes:
    dafsa = version.extractor.patterns.graph
    inks = {name: INKS[colour] for name, colour in field_colours(version).items()}
    return drawing.to_svg(dafsa, inks) if format == "svg" else drawing.to_dot(dafsa, inks).encode()
