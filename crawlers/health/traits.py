"""Compares the values of a run's new records with those that the crawler usually finds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median

from crawlers.facts import Facts
from crawlers.patterns.marks import quote

LEAST_RECORDS = 4
# Rows of one week are often alike by chance, so only a trait that turns from rare to usual counts.
RARE, USUAL = 0.15, 0.85
LENGTH_FACTOR = 4

Trait = Callable[[Facts], bool]


def changed_trait(fresh: Sequence[Facts], usual: Sequence[Facts], types: Mapping[str, str]) -> str:
    """The first change that is too sweeping to be chance, as a sentence. Blank if there is none."""
    for name in types:
        if turned := _turned(fresh, usual, lambda facts, name=name: name not in facts.text):  # type: ignore[misc]
            return f"The {name} is missing from {len(turned)} of {len(fresh)} new or changed rows."
        now, before = ([facts for facts in side if name in facts.text] for side in (fresh, usual))
        for saying, trait in _traits(name, now, before, types) if now and before else ():
            if turned := _turned(now, before, trait):
                count = f"{len(turned)} of {len(now)} new or changed rows"
                return f"In {count} the {name} {saying}, such as {quote(turned[0].text[name])}."
    return ""


def _turned(fresh: Sequence[Facts], usual: Sequence[Facts], trait: Trait) -> list[Facts]:
    if min(len(fresh), len(usual)) < LEAST_RECORDS or len(having := list(filter(trait, fresh))) < USUAL * len(fresh):
        return []
    return having if sum(map(trait, usual)) <= RARE * len(usual) else []


def _traits(name: str, fresh: list[Facts], usual: list[Facts], types: Mapping[str, str]) -> Iterator[tuple[str, Trait]]:
    if types[name] != "text":
        yield f"cannot be read as a {types[name]}", lambda facts: name not in facts.values
        return
    own = {facts.text[name] for facts in usual}
    for other in types.keys() - {name}:
        theirs = {facts.text[other] for facts in usual if other in facts.text} - own
        if sum(facts.text[name] in theirs for facts in fresh) >= len(fresh) / 2:
            yield f"is what used to be the {other}", lambda facts: facts.text[name] not in own
    length = median(len(facts.text[name]) for facts in usual)
    yield "has no letters", lambda facts: not any(map(str.isalpha, facts.text[name]))
    yield "has no digits", lambda facts: not any(map(str.isdecimal, facts.text[name]))
    yield "is far longer than usual", lambda facts: len(facts.text[name]) > LENGTH_FACTOR * length
    yield "is far shorter than usual", lambda facts: len(facts.text[name]) * LENGTH_FACTOR < length
    if len(own) >= USUAL * len(usual) and len({tuple(facts.text.items()) for facts in fresh}) > 1:
        [(commonest, _)] = Counter(facts.text[name] for facts in fresh).most_common(1)
        if commonest not in own and len(fresh) >= 2 * LEAST_RECORDS:
            yield "is one and the same", lambda facts: facts.text[name] == commonest
