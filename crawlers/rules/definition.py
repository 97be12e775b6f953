"""Rules as a definition writes them, which is also how they are stored, and the checks that they must pass."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from crawlers.errors import FieldmarkError, parse_each
from crawlers.formats.text import plain_line, plain_lines
from crawlers.patterns.marks import MAX_FIELDS, check_field_name, quote
from crawlers.rules.kinds import (
    STATUS,
    TESTS,
    Condition,
    Filter,
    FindStatus,
    Replace,
    Rule,
    SetFields,
    fields_read,
    fields_set,
)

MAX_RULES = 500
MAX_TEXTS = 1_000
MAX_TEXT_LENGTH = 2_000
EXAMPLE = '{"if": "hall", "is": "Foyer", "then": "skip"}'

_CONDITION_KEYS = ("if", *TESTS, "is_empty")
# By the key that says what a rule does: the others that go with it.
_KEYS = {
    "then": _CONDITION_KEYS,
    "set": _CONDITION_KEYS,
    "replace": ("in", "with", "whole", *_CONDITION_KEYS),
    "find": ("as",),
}
_ALL_KEYS = {*_KEYS, *(key for keys in _KEYS.values() for key in keys)}


def parse_rules(given: Any) -> tuple[Rule, ...]:
    if given is None:
        return ()
    if not isinstance(given, list | tuple):
        raise FieldmarkError(f'"rules" must be a list, such as [{EXAMPLE}].')
    if len(given) > MAX_RULES:
        raise FieldmarkError(f"A crawler can have at most {MAX_RULES} rules.")
    return parse_each(given, parse_rule, "Rule {}:")


def parse_rule(data: Any) -> Rule:
    if not isinstance(data, Mapping):
        raise FieldmarkError(f"A rule must be an object, such as {EXAMPLE}.")
    action = _action_of(data)
    if action == "find":
        if data["find"] != STATUS:
            raise FieldmarkError('"find" must be "status".')
        return FindStatus(_field_name(data.get("as", STATUS), "as"))
    condition = _parse_condition(data)
    if action == "set":
        return SetFields(condition, _parse_set(data["set"]))
    if action == "replace":
        return _parse_replace(data, condition)
    if data["then"] not in ("skip", "keep"):
        raise FieldmarkError(f'"then" is {quote(str(data["then"]))}, but must be "skip" or "keep".')
    if condition is None:
        raise FieldmarkError(f'"then" needs a condition, as in {EXAMPLE}.')
    return Filter(condition, keeps=data["then"] == "keep")


def _action_of(data: Mapping[str, Any]) -> str:
    """Give the key that says what the rule does. A key without effect would publish what was meant to be skipped."""
    for key in data:
        if key not in _ALL_KEYS:
            meant = get_close_matches(str(key).lower(), sorted(_ALL_KEYS), n=1)
            if meant:
                raise FieldmarkError(f'The key "{key}" is unknown. Did you mean "{meant[0]}"?')
            raise FieldmarkError(f'The key "{key}" is unknown.')
    action = next((key for key in _KEYS if key in data), None)
    if action is None:
        raise FieldmarkError('It does not say what to do. Give it "then", "set" or "replace".')
    for key in data:
        if key != action and key not in _KEYS[action]:
            raise FieldmarkError(f'"{key}" does not go with "{action}" in one rule.')
    return action


def _parse_condition(data: Mapping[str, Any]) -> Condition | None:
    tests = [key for key in (*TESTS, "is_empty") if key in data]
    if not tests and "if" not in data:
        return None
    if not tests:
        raise FieldmarkError('"if" needs a test, such as "is" or "contains".')
    if len(tests) > 1:
        raise FieldmarkError(f'"{tests[0]}" does not go with "{tests[1]}" in one rule.')
    [test] = tests
    if "if" not in data:
        raise FieldmarkError(f'"{test}" needs "if" with the name of a field.')
    name = _field_name(data["if"], "if")
    if test == "is_empty":
        return Condition(name, "is" if _truth(data, test) else "is_not", ("",))
    given = _as_list(data[test])
    if not 0 < len(given) <= MAX_TEXTS:
        raise FieldmarkError(f'"{test}" must have 1 to {MAX_TEXTS:,} texts.')
    texts = tuple(dict.fromkeys(plain_line(_text(text, test)) for text in given))
    if "" in texts and test not in ("is", "is_not"):
        raise FieldmarkError("The text to look for is empty.")
    return Condition(name, test, texts)


def _parse_set(given: Any) -> tuple[tuple[str, str], ...]:
    if not isinstance(given, Mapping) or not given:
        raise FieldmarkError('"set" must name fields with their texts, such as {"status": "cancelled"}.')
    texts = []
    for name, value in given.items():
        text = "\n".join(_text(item, "set") for item in _as_list(value))
        texts.append((_field_name(name, "set"), plain_lines(_text(text, "set"))))
    return tuple(texts)


def _parse_replace(data: Mapping[str, Any], condition: Condition | None) -> Replace:
    if "in" not in data or "with" not in data:
        raise FieldmarkError('"replace" needs "in" with the name of a field, and "with" with the new wording.')
    old = plain_line(_text(data["replace"], "replace"))
    if not old:
        raise FieldmarkError("The wording to replace is empty.")
    new = plain_line(_text(data["with"], "with"))
    return Replace(_field_name(data["in"], "in"), old, new, _truth(data, "whole"), condition)


def _as_list(given: Any) -> Sequence[Any]:
    if isinstance(given, list | tuple):
        return given
    return [given]


def _field_name(given: Any, key: str) -> str:
    if not isinstance(given, str):
        raise FieldmarkError(f'"{key}" must be the name of a field, in quotes.')
    check_field_name(given)
    return given


def _text(given: Any, key: str) -> str:
    if type(given) in (int, float):
        return str(given)
    if not isinstance(given, str):
        raise FieldmarkError(f'"{key}" must have a text in quotes.')
    if len(given) > MAX_TEXT_LENGTH:
        raise FieldmarkError(f"A text in a rule can have at most {MAX_TEXT_LENGTH:,} characters.")
    return given


def _truth(data: Mapping[str, Any], key: str) -> bool:
    value = data.get(key, False)
    if not isinstance(value, bool):
        raise FieldmarkError(f'"{key}" must be true or false, without quotes.')
    return value


def check_rules(rules: Sequence[Rule], fields: Collection[str], possible: Collection[str] = ()) -> None:
    """Refuse a rule about a field that neither the records nor an earlier rule have.

    `possible` has the fields that the source may yet bring by itself.
    """
    known = list(fields)
    for number, rule in enumerate(rules, 1):
        for name in fields_read(rule):
            if name in known or name in possible or _is_default_for(rule, name):
                continue
            if name in fields_set(rules):
                raise FieldmarkError(f"Rule {number} is about the field {quote(name)}, which only a later rule sets.")
            raise FieldmarkError(
                f"Rule {number} is about the field {quote(name)}, which the records do not have. "
                f"Their fields are: {', '.join(known)}."
            )
        known += [name for name in fields_set([rule]) if name not in known]
    if len(known) > max(MAX_FIELDS, len(fields) + 1):
        raise FieldmarkError(f"A crawler can have at most {MAX_FIELDS} fields, with those that its rules set.")


def default_rule(name: str, text: str) -> Rule:
    """Make the rule that fills a field in the records that lack it."""
    return SetFields(Condition(name, "is", ("",)), ((name, text),))


def _is_default_for(rule: Rule, name: str) -> bool:
    return isinstance(rule, SetFields) and rule == default_rule(name, dict(rule.texts).get(name, ""))


def rules_to_data(rules: Iterable[Rule]) -> list[dict[str, Any]]:
    return [_condition_to_data(rule.condition) | _action_to_data(rule) for rule in rules]


def _condition_to_data(condition: Condition | None) -> dict[str, Any]:
    if condition is None:
        return {}
    if condition.texts == ("",):
        return {"if": condition.field, "is_empty": not condition.is_negative}
    if len(condition.texts) == 1:
        return {"if": condition.field, condition.test: condition.texts[0]}
    return {"if": condition.field, condition.test: list(condition.texts)}


def _action_to_data(rule: Rule) -> dict[str, Any]:
    if isinstance(rule, Filter):
        return {"then": "keep" if rule.keeps else "skip"}
    if isinstance(rule, SetFields):
        return {"set": dict(rule.texts)}
    if rule == FindStatus():
        return {"find": STATUS}
    if isinstance(rule, FindStatus):
        return {"find": STATUS, "as": rule.field}
    data: dict[str, Any] = {"in": rule.field, "replace": rule.old, "with": rule.new}
    if rule.is_whole:
        data["whole"] = True
    return data
