"""Reads a column of numbers or prices: chooses its decimal mark, and doubts what may not be read at its full size."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from crawlers.values.amounts import DECIMAL_MARKS, Amount, Scale, read_amount
from crawlers.values.column import (
    CHECKED,
    SETTLED_BY_A_SLIP,
    Column,
    ColumnEvidence,
    ColumnVerdict,
    HabitStrength,
    ValueDoubt,
    are_few,
    ask_way,
    gather,
    settle,
    settled_choice,
    two_ways,
)
from crawlers.values.currencies import decimals_of, home_currency
from crawlers.values.locales import LETTER, fold, locale_of, usual_decimal_mark

# As 1,9502 is: a group of thousands with a digit too many, unless it has four decimals.
_LONG_GROUP = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}[.,][0-9]{4,5}(?![0-9.,]*[0-9])")
_FIRST_AMOUNT = re.compile(r"-?([0-9]+(?:\.[0-9]+)?)")
# Amounts that differ by no more than this factor are of one size.
_SAME_SIZE = 3
# A number with a multiplier is smaller than this, since the next multiplier takes over there.
_LARGEST_MULTIPLIED = 1000
# An amount that is so many times smaller than its column's others may lack a multiplier.
_FAR_SMALLER = 100
# Most multipliers are written as short as this.
_SHORT_WORD = re.compile(rf"{LETTER}{{1,4}}\.?")
# So many letters tell that two words, such as "view" and "views", are one.
_STEM = 4

# By text.
Amounts = Mapping[str, Amount]


def read_amount_column(
    texts: Sequence[str], is_price: bool, language: str | None, is_exact: bool, settled: dict[str, str]
) -> Column:
    """Read a column of numbers or prices, and add the decimal mark to `settled` if the column proves it.

    `is_exact` says that software wrote the texts, so that none is a slip.
    """
    readings = {text: read_amount(text, language, is_price) for text in dict.fromkeys(texts)}
    amounts = {text: amount for text, amount in readings.items() if amount}
    results: dict[str, str | ValueDoubt] = {}
    for text in _of_unknown_size(amounts):
        results[text] = ValueDoubt(
            f"“{text}” may be counted in thousands or millions, in a way that is not understood."
        )
        del amounts[text]
    slips = set()
    if not is_exact:
        slips = _possible_slips(amounts, language)
        for text in _grouped_differently(amounts):
            results[text] = _slip(text)
            del amounts[text]
    verdict = _decide_mark(amounts, slips, language, settled)
    if verdict.is_proven and verdict.choice:
        settled["decimal"] = verdict.choice
        if _gives_unlikely_prices(verdict.choice, list(filter(_is_open, amounts.values())), language):
            settled[CHECKED] = "decimal"
    has_thousands = not is_exact and _has_thousands(amounts.values(), verdict.choice)
    question = None
    for text, amount in amounts.items():
        if verdict.choice not in amount.by_mark and (text in slips or has_thousands):
            results[text] = _slip(text)
            continue
        ends = _choose_reading(amount, verdict, language)
        if ends and is_price and amount.currency:
            results[text] = "/".join([f"{end} {amount.currency}" for end in ends])
        elif ends:
            results[text] = "/".join(ends)
        else:
            labels = {mark: " to ".join(map(_label, reading)) for mark, reading in amount.by_mark.items()}
            results[text] = two_ways(text, labels.values(), verdict.remark)
            question = question or ask_way("decimal", labels, text, settled, verdict)
    return gather([results.get(text) for text in texts], settled, question)


def was_read_too_small(earlier: str, now: str) -> bool:
    """Compare two normal forms of one text. A tenfold is a multiplier or a mark of thousands that was missed."""
    amounts = [_FIRST_AMOUNT.match(form) for form in (earlier, now)]
    sizes = [Decimal(amount[1]) for amount in amounts if amount]
    return len(sizes) == 2 and 0 < sizes[0] * 10 <= sizes[1]


def _slip(text: str) -> ValueDoubt:
    return ValueDoubt(f"“{text}” is not written as the source's other amounts are, and may be a typing error.")


def _label(number: str) -> str:
    """Say which mark is meant, since the person who is asked may read 1.234 either way too."""
    return number.replace(".", " point ")


# Multipliers


def _of_unknown_size(amounts: Amounts) -> list[str]:
    """Give the texts that may have a multiplier which is not understood."""
    multiplied = [amount for amount in amounts.values() if amount.scale is Scale.MULTIPLIED]
    # A word that follows a multiplier elsewhere is a unit.
    units = {amount.unit[:_STEM] for amount in multiplied}
    small = [amount for amount in amounts.values() if amount.scale in (Scale.PLAIN, Scale.OPEN) and _is_small(amount)]
    is_among_multiplied = len(multiplied) >= len(small)
    least_size = _least_size(amounts.values())
    # So is one that follows a large amount.
    units |= {amount.unit[:_STEM] for amount in amounts.values() if _is_written_in_full(amount)}
    doubted = []
    for text, amount in amounts.items():
        if amount.scale is Scale.OPEN:
            is_suspect = _looks_multiplied(amount, is_among_multiplied) or _lacks_support(amount, least_size)
            is_doubted = is_suspect and amount.unit[:_STEM] not in units
        else:
            is_doubted = amount.scale is Scale.NOT_UNDERSTOOD or (amount.scale is Scale.LETTER and not multiplied)
        if is_doubted:
            doubted.append(text)
    return doubted


def _least_size(amounts: Iterable[Amount]) -> Decimal | None:
    """Give the least of the amounts whose size is sure."""
    sure = [amount for amount in amounts if amount.scale in (Scale.PLAIN, Scale.MULTIPLIED)]
    return min((max(_size(amount, mark) for mark in amount.by_mark) for amount in sure), default=None)


def _is_written_in_full(amount: Amount) -> bool:
    return amount.scale is Scale.OPEN and not _is_small(amount)


def _lacks_support(amount: Amount, least_size: Decimal | None) -> bool:
    """Tell whether an amount before an unknown word is far too small for its column, or a price all alone."""
    if not _is_small(amount):
        return False
    # A count has all kinds of units, so only an abbreviation is suspect there.
    is_abbreviation = len(amount.unit) > 1 and _SHORT_WORD.fullmatch(amount.unit) is not None
    if least_size is not None and (amount.currency is not None or is_abbreviation):
        return all(_size(amount, mark) * _FAR_SMALLER <= least_size for mark in amount.by_mark)
    if amount.currency is None:
        return False
    has_cents = any("." in ends[-1] for ends in amount.by_mark.values())
    return not has_cents and _SHORT_WORD.fullmatch(amount.unit) is not None


def _is_small(amount: Amount) -> bool:
    return all(_size(amount, mark) < _LARGEST_MULTIPLIED for mark in amount.by_mark)


def _looks_multiplied(amount: Amount, is_among_multiplied: bool) -> bool:
    """Tell whether the number before an unknown word is like the 1.2 of "1.2 million"."""
    if not _is_small(amount):
        return False
    decimals = max(len(ends[-1].partition(".")[2]) for ends in amount.by_mark.values())
    if amount.currency is not None:
        return is_among_multiplied or decimals == 1
    return is_among_multiplied and (decimals > 0 or amount.unit == "m")


# The decimal mark


def _is_open(amount: Amount) -> bool:
    return len(set(amount.by_mark.values())) > 1


def _habit(language: str | None) -> str | None:
    locale = locale_of(language)
    return locale and usual_decimal_mark(locale)


def _possible_slips(amounts: Amounts, language: str | None) -> set[str]:
    """Give the texts such as 1,9502, which prove nothing unless the column has many."""
    marked = {text: amount for text, amount in amounts.items() if len(amount.by_mark) == 1 or _is_open(amount)}
    long = {text for text, amount in marked.items() if len(amount.by_mark) == 1 and _LONG_GROUP.search(fold(text))}
    are_many = len(long) > 1 and 2 * len(long) > len(marked)
    if not long or are_many:
        return set()
    habit = _habit(language)
    if habit is None and not any(map(_is_open, marked.values())):
        return set()
    return {text for text in long if habit not in amounts[text].by_mark}


def _grouped_differently(amounts: Amounts) -> list[str]:
    """Give the few prices such as $1.250 among many such as $1,250. Either reading may be wrong for them."""
    by_mark: dict[str | None, list[str]] = {mark: [] for mark in DECIMAL_MARKS}
    for text, amount in amounts.items():
        if _is_open(amount) and _is_usual_money(amount):
            by_mark.get(_mark_for_whole(amount), []).append(text)
    fewer, more = sorted(by_mark.values(), key=len)
    if are_few(len(fewer), len(more)):
        return fewer
    return []


def _decide_mark(amounts: Amounts, slips: set[str], language: str | None, settled: dict[str, str]) -> ColumnVerdict:
    sound = {tuple(amount.by_mark.items()): amount for text, amount in amounts.items() if text not in slips}
    open_amounts = [amount for amount in sound.values() if _is_open(amount)]
    proofs = [amount for amount in sound.values() if len(amount.by_mark) == 1]
    habits = Counter(_likely_mark(amount, language) for amount in open_amounts)
    habit = max(habits, key=habits.__getitem__, default=None)
    allowed = [amount.by_mark.keys() for amount in (*proofs, *open_amounts)]
    given = settled_choice(settled, "decimal", DECIMAL_MARKS)
    is_checked = settled.get(CHECKED) == "decimal"
    if not given and not proofs:
        return ColumnVerdict(None)  # Each amount follows its own habit.
    is_suspect = given is not None and not is_checked and _gives_unlikely_prices(given, open_amounts, language)
    if is_suspect and not proofs:
        # Earlier releases let one slip settle the mark.
        if any(given in amounts[text].by_mark for text in slips):
            return ColumnVerdict(habit, is_proven=True)
        return SETTLED_BY_A_SLIP
    strength = _strength_of(habit, open_amounts, language)
    evidence = ColumnEvidence(DECIMAL_MARKS, allowed, habit, strength, _likelier_mark(open_amounts, proofs))
    return settle(evidence, given, is_trusted=not is_suspect)


def _strength_of(habit: str | None, open_amounts: list[Amount], language: str | None) -> HabitStrength:
    # A habit that makes thousandths of them all is often that of a language which was declared by mistake.
    if any(_mark_for_whole(amount) != habit for amount in open_amounts):
        return HabitStrength.WEAK
    if all(amount.currency in ("", home_currency(language)) for amount in open_amounts):
        return HabitStrength.FIRM
    return HabitStrength.USUAL


def _gives_unlikely_prices(mark: str, open_amounts: list[Amount], language: str | None) -> bool:
    """Tell whether a mark that the language does not use gives all these prices three decimals."""
    if not open_amounts or _habit(language) == mark:
        return False
    return all(_is_usual_money(amount) and _mark_for_whole(amount) not in (None, mark) for amount in open_amounts)


def _is_usual_money(amount: Amount) -> bool:
    return amount.currency is not None and decimals_of(amount.currency) <= 2


def _mark_for_whole(amount: Amount) -> str | None:
    """Give the decimal mark under which 1.234 is a whole number."""
    marks = [mark for mark, ends in amount.by_mark.items() if not any("." in end for end in ends)]
    return marks[0] if len(marks) == 1 else None


def _likelier_mark(open_amounts: list[Amount], proofs: list[Amount]) -> str | None:
    """Give the mark under which the amounts that allow both make most sense beside those that allow one."""
    for_whole = {_mark_for_whole(amount) for amount in open_amounts}
    if len(for_whole) != 1 or None in for_whole or not proofs:
        return None
    whole_mark = for_whole.pop()
    assert whole_mark
    is_money = all(map(_is_usual_money, open_amounts))
    for_whole_sizes = [_size(amount, whole_mark) for amount in proofs if whole_mark in amount.by_mark]
    if not for_whole_sizes:
        # Beside 1,250, a 1,25 that has lost a digit is of the same size as one that has not. So sizes tell nothing.
        return whole_mark if is_money else None
    for mark in DECIMAL_MARKS:
        sizes = [_size(amount, mark) for amount in open_amounts]
        smallest = min(sizes) / _SAME_SIZE
        largest = max(sizes) * _SAME_SIZE
        is_against_sense = mark != whole_mark and len(for_whole_sizes) > 1
        if not is_against_sense and len(sizes) > 1 and all(smallest <= size <= largest for size in for_whole_sizes):
            return mark
    return whole_mark if is_money else None


def _size(amount: Amount, mark: str) -> Decimal:
    return abs(Decimal(amount.by_mark[mark][-1]))


def _has_thousands(amounts: Iterable[Amount], mark: str | None) -> bool:
    """Tell whether the column has amounts of which one with the other decimal mark could be a mistyped one."""
    if mark is None:
        return False
    readable = [amount for amount in amounts if mark in amount.by_mark]
    return any(_is_open(amount) or (len(amount.by_mark) == 1 and _size(amount, mark) >= 1000) for amount in readable)


def _choose_reading(amount: Amount, verdict: ColumnVerdict, language: str | None) -> tuple[str, ...] | None:
    readings = set(amount.by_mark.values())
    if len(readings) == 1:
        return readings.pop()
    mark = verdict.choice
    if not mark and not verdict.remark:
        mark = _likely_mark(amount, language)
    if not mark:
        return None
    return amount.by_mark[mark]


def _likely_mark(amount: Amount, language: str | None) -> str | None:
    """Guess the mark of a 1.234 about which the column says nothing."""
    habit = _habit(language)
    whole_mark = _mark_for_whole(amount)
    if whole_mark is None or not _is_usual_money(amount):
        return habit
    # Money seldom has three decimals. Fuel does, but in the local currency.
    if habit in (None, whole_mark):
        return whole_mark
    if amount.currency and amount.currency == home_currency(language) and decimals_of(amount.currency):
        return habit
    return None
