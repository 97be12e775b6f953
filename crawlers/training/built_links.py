"""A training set's built links: which of them its extractor can build, and what a definition may ask for."""

from dataclasses import replace

from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.patterns.marks import MAX_FIELDS, quote
from crawlers.training.own_fields import kept_own_fields
from crawlers.training.training_set import TrainingSet


def with_built_links(extractor: Extractor, training_set: TrainingSet) -> Extractor:
    """Add the links whose fields the extractor reads. One that is built from a list is a list."""
    links = {
        name: link
        for name, link in training_set.built_links.items()
        if name not in extractor.types and extractor.types.keys() >= set(link.fields)
    }
    if not links:
        return extractor
    single = tuple(name for name in extractor.many if name not in links)
    lists = tuple(name for name, link in links.items() if not set(single).isdisjoint(link.fields))
    types = extractor.types | dict.fromkeys(links, "link")
    return replace(extractor, built_links=links, types=types, many=single + lists)


def check_built_links(training_set: TrainingSet) -> None:
    on_list = {name for example in training_set.examples_of(is_detail=False) for name in example.fields}
    on_list.update(kept_own_fields(training_set))
    taken = on_list | training_set.marked_fields
    for name, link in training_set.built_links.items():
        if name in taken:
            raise FieldmarkError(f"There is a field named {quote(name)} already, so a built link needs another name.")
        for source in link.fields:
            if source not in on_list:
                raise FieldmarkError(
                    f"The built link {quote(name)} needs {quote(source)}, which is no field of the list."
                )
    if training_set.built_links and len(taken) + len(training_set.built_links) > MAX_FIELDS:
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields.")
