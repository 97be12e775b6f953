"""How well a stretch of text suits a field, against being ordinary text of the source. Costs are in nats."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from crawlers.patterns.corpus import Corpus
from crawlers.patterns.tokens import token_class, visible_tokens

MARKED_WEIGHT = 2.0
SMOOTHING = 1.0
TOKEN_WEIGHT = 0.6
MOST_TOKEN_COST = 3.0
LEAST_TOKEN_COST = 0.15
MOST_WORDS = 300
MOST_KNOWN_VALUES = 100
KNOWN_GAIN = 3.0
UNKNOWN_WEIGHT = 1.0
MOST_UNKNOWN_COST = 3.0
BOUND_COST = 4.0
PRIOR_SPREAD = 1.0
MOST_SEPARATOR_COST = 2.0
FOLLOWING_COST = 2.0


@dataclass(frozen=True, slots=True)
class Likelihood:
    classes: dict[str, float]
    words: dict[str, float]
    # Gains for whole values that were marked or that recur.
    known: dict[str, float]
    unknown: float
    # Words that a value is unlikely to end with.
    endings: dict[str, float]
    separators: dict[str, float]
    # The mean and spread of the logarithm of a value's number of tokens.
    size: float
    spread: float

    def of_token(self, token: str) -> float:
        return self.classes.get(token_class(token), 0.0) + self.words.get(token, 0.0)

    def of_size(self, count: int) -> float:
        """A heavy-tailed density, so that an unusual length counts against a reading without ruling it out."""
        distance = (math.log(count) - self.size) / self.spread
        return math.log(1 + count * self.spread) + 2 * math.log(1 + distance * distance / 3)


def build_likelihood(
    marked: Sequence[str], read: Sequence[str], corpus: Corpus, separators: Mapping[str, bool]
) -> Likelihood:
    """`separators` has those of the field's strands, each with whether it directly follows this field."""
    taught = Counter(token for value in marked for token in visible_tokens(value))
    seen = Counter(token for value in read for token in visible_tokens(value))
    classes: dict[str, float] = {}
    for token in [*taught, *seen.keys() - taught]:
        name = token_class(token)
        classes[name] = classes.get(name, 0.0) + MARKED_WEIGHT * taught[token] + seen[token]
    share = sum(classes.values()) / max(1, corpus.size)
    words = {}
    for token in {**dict(corpus.tokens.most_common(MOST_WORDS)), **taught}:
        if (name := token_class(token)) != token and (taught[token] or corpus.tokens[token] > 1):
            # One occurrence is left out, so that a misread row cannot vouch for itself.
            count = MARKED_WEIGHT * taught[token] + max(0, seen[token] - 1)
            expected = max(1, corpus.tokens[token] - 1) * classes.get(name, 0.0) / max(1, corpus.classes[name])
            if abs(cost := _cost(count, expected)) >= LEAST_TOKEN_COST:
                words[token] = cost
    values = list(dict.fromkeys([*marked, *read]))
    sizes = [math.log(len(visible_tokens(value))) for value in values]
    size = fmean(sizes)
    return Likelihood(
        classes={name: _cost(classes.get(name, 0.0), count * share) for name, count in corpus.classes.items()},
        words=words,
        known=_known_values(marked, read),
        unknown=round(
            min(MOST_UNKNOWN_COST, UNKNOWN_WEIGHT * math.log((len(marked) + len(read) + 2) / (len(values) + 2))), 2
        ),
        endings=dict.fromkeys(sorted(corpus.bound_words - {visible_tokens(value)[-1] for value in marked}), BOUND_COST),
        separators={text: _separator_cost(text, follows, marked, values) for text, follows in separators.items()},
        size=round(size, 2),
        spread=round(math.sqrt((sum((s - size) ** 2 for s in sizes) + 2 * PRIOR_SPREAD**2) / (len(sizes) + 1)), 2),
    )


def _cost(count: float, expected: float) -> float:
    """From how often a token is in the field, against how often it would be if it fell anywhere alike."""
    cost = TOKEN_WEIGHT * math.log((expected + SMOOTHING) / (count + SMOOTHING))
    return round(max(-MOST_TOKEN_COST, min(MOST_TOKEN_COST, cost)), 2)


def _known_values(marked: Sequence[str], read: Sequence[str]) -> dict[str, float]:
    counts = Counter(read)
    recurring = [value for value, count in counts.most_common(MOST_KNOWN_VALUES) if count > 1]
    return {**dict.fromkeys(recurring, KNOWN_GAIN / 2), **dict.fromkeys(marked, KNOWN_GAIN)}


def _separator_cost(separator: str, follows: bool, marked: Sequence[str], values: Sequence[str]) -> float:
    """A value seldom holds a separator, least of all the one that ends it. Longer values hold more of everything."""
    prior = min(0.5, fmean(map(len, values)) / 150) * math.exp(-FOLLOWING_COST * follows)
    taught = sum(separator in value for value in marked)
    seen = sum(separator in value for value in values)
    share = max((taught + 2 * prior) / (len(marked) + 2), (seen - 1) / len(values))
    return round(min(MOST_SEPARATOR_COST + FOLLOWING_COST * follows, -math.log(share)), 2)
