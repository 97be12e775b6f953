"""How the Python API makes an extractor: from examples, or from none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from crawlers.definition_file import SUGGESTED
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document
from crawlers.learning import Options, checked_many, learn_from_quotes, unknown_for_each
from crawlers.rules import Rule, parse_rules
from crawlers.rules.kinds import finds_status


def learn(
    document: Document,
    examples: Sequence[Mapping[str, Any]] | str,
    types: Mapping[str, str] | None = None,
    language: str | None = None,
    timezone: str | None = None,
    many: Sequence[str] | None = None,
    rules: Sequence[Mapping[str, Any]] | None = None,
    record_for_each: str | None = None,
) -> Extractor:
    """Learn from examples as a definition gives them."""
    parsed_rules = parse_rules(rules)
    options = Options(types or {}, language, timezone, checked_many(many, record_for_each), finds_status(parsed_rules))
    if not isinstance(examples, str):
        extractor = learn_from_quotes(document, examples, options, parsed_rules, record_for_each or "")
    elif examples == SUGGESTED:
        extractor = _learn_suggested(document, options, parsed_rules, record_for_each or "")
    else:
        raise FieldmarkError(f'The examples must be a list, or "{SUGGESTED}".')
    if set(extractor.types.values()) == {"text"}:
        return extractor
    return replace(extractor, settled=extractor.read(document).settled)


def suggest(document: Document) -> Extractor | None:
    """Give an extractor for the document's list, with no example. None if it has no list.

    Nobody can be asked "3 April or 4 March?" here, so a field that would hold many rows for such an answer is text.
    """
    # Loaded here, since it is slow to load and reading records does not need it.
    from crawlers.suggestions import NoList

    try:
        extractor = learn(document, SUGGESTED)
    except NoList:
        return None
    result = extractor.read(document)
    waiting = [held for held in result.held if not held.doubted.isdisjoint(result.questions)]
    are_few_waiting = 3 * len(waiting) < len(result.counted)
    if are_few_waiting:
        return extractor
    return replace(extractor, types=extractor.types | dict.fromkeys(result.questions, "text"))


def _learn_suggested(document: Document, options: Options, rules: tuple[Rule, ...], record_for_each: str) -> Extractor:
    from crawlers.suggestions import require_marks
    from crawlers.training import extractor_of

    marked = require_marks(document, options.language)
    if record_for_each and record_for_each not in marked.types:
        raise unknown_for_each(record_for_each)
    training_set = replace(
        marked,
        types=marked.types | dict(options.types),
        many=tuple(dict.fromkeys([*marked.many, *options.many])),
        rules=rules,
        record_for_each=record_for_each,
    )
    return extractor_of(training_set, options.timezone or "UTC")
