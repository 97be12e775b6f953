"""What a crawler's rules make of a stored row: its record, and what is kept beside that of the source's own words."""

from collections.abc import Collection

from crawlers import Held, Row
from crawlers import Record as ReadRecord
from crawlers.facts import Facts
from crawlers.identity.known import CARRIED, MISREAD, UNWANTED_STORY
from crawlers.immutable import immutable
from crawlers.patterns.checks import Doubt
from crawlers.rules import RuleSet
from crawlers.rules.rule_set import AWAITS_OWN_PAGE
from webapp.models import Record, SourceRow
from webapp.models.records import record_of

NO_DOUBT = Doubt("", "")


@immutable
class Ruling:
    # None if nothing new is published. With a doubt the earlier record then stays, and without one it is withdrawn.
    record: Record | None = None
    doubt: Doubt = NO_DOUBT
    # For the row's columns of these names.
    reading: dict[str, dict[str, str]] | None = None
    skipped: str = ""


def judge_record(
    rules: RuleSet, stored: SourceRow, row: Row, read: ReadRecord, doubt: Doubt, lacks_own_page: bool
) -> Ruling:
    """Apply the rules to what was read from a row. `doubt` is about its own page."""
    facts = Facts.of(read, rules.types)
    if not rules.rules:
        return Ruling(_as_record(facts, read), doubt)
    unknown: Collection[str] = ()
    if lacks_own_page:
        unknown = [name for name in rules.own_page_fields if name not in read.text]
    outcome = rules.outcome_of(row, read, unknown, corrected_texts(stored))
    reading = {"text": facts.text, "values": facts.values}
    if outcome.skipped_by is not None:
        return Ruling(reading=reading, skipped=rules.reason_of(outcome))
    if outcome.doubt:
        return Ruling(doubt=Doubt("value", outcome.doubt), reading=reading)
    before = record_of(stored)
    if outcome.is_undecided and (before is None or before.withdrawn):
        return Ruling(doubt=doubt, reading=reading, skipped="" if doubt.cause else AWAITS_OWN_PAGE)
    values = {name: form for name, form in outcome.forms.items() if rules.types[name] != "text"}
    ruled = Facts(rules.in_order(outcome.text), values)
    return Ruling(_as_record(ruled, read), doubt, None if ruled == facts else reading)


def judge_held(rules: RuleSet, stored: SourceRow, row: Row, held: Held) -> Ruling:
    """Keep a row out of Review if a person has left it out, or if even its guess shows that a rule skips it."""
    if row.doubt == UNWANTED_STORY:
        return Ruling(skipped=UNWANTED_STORY)
    # These say that the guess is wrong.
    if rules.rules and held.cause not in (MISREAD, CARRIED):
        outcome = rules.outcome_of_held(row, held, corrected_texts(stored))
        if outcome.skipped_by is not None:
            return Ruling(skipped=rules.reason_of(outcome))
    return Ruling(doubt=Doubt(held.cause, held.reason), reading=stored.reading)


def corrected_texts(stored: SourceRow) -> dict[str, str]:
    record = record_of(stored)
    if record is None:
        return {}
    return {name: text for name, (text, _) in record.corrections.items()}


def _as_record(facts: Facts, read: ReadRecord) -> Record:
    return Record(text=facts.text, values=facts.values, link=read.link or "", image=read.image or "")
