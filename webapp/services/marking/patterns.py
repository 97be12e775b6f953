"""A version's patterns, made ready to show: as chips on a page, and as a drawing of the graph."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from crawlers import Extractor, Result
from crawlers.data_fields import labels_of
from crawlers.patterns import draw as drawing
from crawlers.patterns.draw import Chip
from crawlers.patterns.marks import Example
from crawlers.training import TrainingSet
from webapp.models import Version
from webapp.services.marking.fields import INKS, field_colours


@dataclass(frozen=True, slots=True)
class Overview:
    marked: list[list[Chip]]
    # The paths that read the sample, each with its number of rows.
    in_use: list[tuple[list[Chip], int]]
    states: int
    colours: dict[str, int]
    # The fields that are links, pictures and hidden values, and so are in no pattern.
    taken_whole: list[str]
    built_links: list[tuple[str, str]]


def overview(version: Version) -> Overview:
    training_set = version.training_set
    extractor = version.extractor
    result = extractor.extract(training_set.document)
    paths: Counter[Any] = Counter()
    for record in result.records:
        paths.update(extractor.cutter.node_lists(result.rows[record.row]))
    marked = _marked_rows(training_set, extractor, result)
    labels = labels_of(extractor.patterns.parts) if extractor.list_path else {}

    def chips(nodes: Any) -> list[Chip]:
        return [_with_label(chip, labels) for chip in drawing.chips(nodes)]

    return Overview(
        marked=[chips(nodes) for example in marked for nodes in drawing.literal_node_lists(example)],
        in_use=[(chips(path), count) for path, count in paths.most_common()],
        states=extractor.patterns.graph.state_count,
        colours=field_colours(version),
        taken_whole=list(extractor.attributes.fields),
        built_links=[(name, link.text) for name, link in extractor.built_links.items()],
    )


def _with_label(chip: Chip, labels: dict[str, str]) -> Chip:
    if chip.kind != "part":
        return chip
    return replace(chip, text=labels.get(chip.text, chip.text))


def _marked_rows(training_set: TrainingSet, extractor: Extractor, result: Result) -> list[Example]:
    """Give the examples as the patterns saw them, which on a page is after they were cut into cells."""
    if extractor.layout is None:
        return [Example(example.row, example.marks) for example in training_set.examples_of(is_detail=False)]
    read = [Example(result.rows[record.row], record.marks) for record in result.records]
    return [example for example in read if extractor.is_marked(example.row)]


def draw(version: Version, format: str) -> bytes:
    dafsa = version.extractor.patterns.graph
    inks = {name: INKS[colour] for name, colour in field_colours(version).items()}
    if format == "svg":
        return drawing.to_svg(dafsa, inks)
    return drawing.to_dot(dafsa, inks).encode()
