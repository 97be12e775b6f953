"""Takes in the lists and definitions that a person sends from the browser."""

from dataclasses import dataclass, field

from crawlers import FieldmarkError
from crawlers.definition import parse_definition
from crawlers.source_lists import is_definition, read_list
from webapp.services.crawlers import defined
from webapp.services.marking import queue


@dataclass(slots=True)
class Report:
    added: list[defined.Added] = field(default_factory=list)
    queued: int = 0
    sites: int = 0
    # Where, and why.
    problems: list[tuple[str, str]] = field(default_factory=list)
    # About definitions that can be used all the same.
    warnings: list[str] = field(default_factory=list)


def take_in(data: bytes, file_name: str, choices: queue.Choices, report: Report) -> None:
    name = file_name or "The pasted text"
    try:
        if is_definition(data, file_name):
            definition = parse_definition(data)
            report.warnings += [f"{name}: {warning}" for warning in definition.warnings]
            report.added.append(defined.add(definition, with_further_pages=False))
            return
        receipt = queue.enqueue(read_list(data, file_name), choices)
    except FieldmarkError as error:
        report.problems.append((name, str(error)))
    else:
        report.queued += len(receipt.queued)
        report.sites += len(receipt.sites)
        place = f"{file_name}, line" if file_name else "Line"
        report.problems += [(f"{place} {unusable.line}", unusable.reason) for unusable in receipt.unusable]
