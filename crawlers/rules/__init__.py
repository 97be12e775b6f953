"""Rules: a layer between what is read from a source and what is published.

Identity, health and repair go by what was read, and never see a rule's work.
"""

from crawlers.rules.applying import Outcome
from crawlers.rules.definition import check_rules, parse_rules, rules_to_data
from crawlers.rules.kinds import Condition, Filter, FindStatus, Replace, Rule, SetFields
from crawlers.rules.rule_set import RuleSet

__all__ = [
    "Condition",
    "Filter",
    "FindStatus",
    "Outcome",
    "Replace",
    "Rule",
    "RuleSet",
    "SetFields",
    "check_rules",
    "parse_rules",
    "rules_to_data",
]
