"""Rules on the marking screen: adding, removing and moving them, what each touches, and the offer of a status."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from crawlers import Extractor, FieldmarkError, Held, Record, Result
from crawlers.field_names import is_removed
from crawlers.formats.parts import FIELD_TYPES
from crawlers.notices.own_pages import with_notices
from crawlers.own_page_cells import extract_own_page
from crawlers.rules import Filter, FindStatus, Rule, parse_rules, rules_to_data
from crawlers.rules.definition import parse_rule
from crawlers.rules.kinds import STATUS, fields_read, fields_set, finds_status
from crawlers.rules.status import find_status
from crawlers.training import TrainingSet, list_extractor_of
from crawlers.training.extractors import with_rules_of
from crawlers.training.own_fields import kept_own_fields
from webapp.services.marking.rows import FeedRows, PageRows

OUTDATED = "The rules have been changed in another tab, so nothing was done."


def add_rule(training_set: TrainingSet, request: Mapping[str, Any]) -> TrainingSet:
    """Add a rule as a definition writes it. It comes last, and so sees the values that the person saw."""
    rule = parse_rule(request["rule"])
    rules = list(training_set.rules)
    if rule in rules:
        return training_set
    if isinstance(rule, FindStatus):
        # The status is a matter of the source's own words, and other rules may ask for it.
        return _with_rules(training_set, [rule, *rules])
    for earlier in training_set.rules:
        # Two rules that each keep only one value would together keep nothing.
        if isinstance(rule, Filter) and isinstance(earlier, Filter) and _keep_alike(earlier, rule):
            rules.remove(earlier)
            texts = (*earlier.condition.texts, *rule.condition.texts)
            rule = replace(rule, condition=replace(rule.condition, texts=texts))
    return _with_rules(training_set, [*rules, rule])


def _keep_alike(earlier: Filter, rule: Filter) -> bool:
    is_same_test = replace(earlier.condition, texts=()) == replace(rule.condition, texts=())
    return earlier.keeps and rule.keeps and is_same_test and not rule.condition.is_negative


def remove_rule(training_set: TrainingSet, request: Mapping[str, Any]) -> TrainingSet:
    rules = list(training_set.rules)
    del rules[_number_asked(training_set, request)]
    return _with_rules(training_set, rules)


def move_rule(training_set: TrainingSet, request: Mapping[str, Any]) -> TrainingSet:
    rules = list(training_set.rules)
    rule = rules.pop(_number_asked(training_set, request))
    rules.insert(range(len(training_set.rules)).index(request["to"]), rule)
    return _with_rules(training_set, rules)


def _number_asked(training_set: TrainingSet, request: Mapping[str, Any]) -> int:
    rule = parse_rule(request["rule"])
    if rule not in training_set.rules:
        raise FieldmarkError(OUTDATED)
    return training_set.rules.index(rule)


def _with_rules(training_set: TrainingSet, rules: list[Rule]) -> TrainingSet:
    # What is stored is parsed again, so it must be within the limits.
    return replace(training_set, rules=parse_rules(rules_to_data(rules)))


def with_shown_rules(training_set: TrainingSet, extractor: Extractor) -> Extractor:
    """Give an extractor the rules that need only its fields: the screen shows either the list or an own page."""
    shown = _split_by_fields(training_set.rules, extractor.types)[0]
    return with_rules_of(replace(training_set, rules=tuple(shown)), extractor)


def _split_by_fields(rules: Collection[Rule], fields: Collection[str]) -> tuple[list[Rule], dict[Rule, str]]:
    """Give the rules that can be applied to these fields, and for each other one a field that it lacks."""
    known = set(fields)
    applicable = []
    lacking = {}
    for rule in rules:
        missing = [name for name in fields_read(rule) if name not in known]
        if missing:
            lacking[rule] = missing[0]
        else:
            applicable.append(rule)
            known.update(fields_set([rule]))
    return applicable, lacking


def describe_rules(
    shown: FeedRows | PageRows, extractor: Extractor | None, result: Result | None, timezone: str
) -> dict[str, Any]:
    """Give each rule's sentence and the number of records that it touches, if those are on the screen."""
    training_set = shown.training_set
    is_unmarked_feed = isinstance(shown, FeedRows) and not training_set.has_list_marks
    if extractor is None and is_unmarked_feed:
        # The screen has no table for it, but it has records.
        extractor = with_shown_rules(training_set, list_extractor_of(training_set, timezone))
        result = extractor.extract(shown.document)
    touched: dict[Rule, int] = {}
    if extractor and result:
        touched = dict(zip(extractor.rules, result.touched_by_rule, strict=True))
    fields = [name for name in training_set.marked_fields if not is_removed(name)]
    fields += [*kept_own_fields(training_set), *(extractor.types if extractor else ())]
    if training_set.sample.fields:
        fields += FIELD_TYPES
    _, lacking = _split_by_fields(training_set.rules, fields)
    described = []
    for rule, data in zip(training_set.rules, rules_to_data(training_set.rules), strict=True):
        problem = ""
        if rule in lacking:
            problem = f"There is no field “{lacking[rule]}” at this point. Mark it, or move or remove this rule."
        described.append({"rule": data, "sentence": rule.sentence, "touched": touched.get(rule), "problem": problem})
    offer = None
    if extractor and result and not finds_status(training_set.rules):
        if shown.is_detail:
            noticing = replace(extractor, reads_notices=True)
            result = extract_own_page(shown.document, noticing)
        offer = _count_statuses(extractor, result)
    return {"rules": described, "rule_fields": list(extractor.all_types if extractor else ()), "status_offer": offer}


def _count_statuses(extractor: Extractor, result: Result) -> dict[str, int]:
    counts: Counter[str] = Counter()
    found: list[Record | Held] = [*result.records, *result.held]
    for read in found:
        row = result.rows[read.row]
        many = extractor.many
        if isinstance(read, Record):
            row = with_notices(read.item_row or row, read.notices)
            many = read.many
        status = find_status(row, read.text, extractor.all_types, many, STATUS).get(STATUS)
        if status and read.text.get(STATUS) != status:
            counts[status] += 1
    return dict(counts)
