"""Scores how well a stretch of text suits a field, against being ordinary text of the source. Costs are in nats."""

import math
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from crawlers.patterns.brackets import closes_unopened
from crawlers.patterns.items import ItemSplit
from crawlers.patterns.profiles import EXCUSED_ODDNESS, ValueProfile
from crawlers.patterns.separators import Separators
from crawlers.patterns.tokens import (
    PartCorpus,
    ends_like_code,
    kinds,
    token_class,
    visible_tokens,
)
from crawlers.values import fits

# The form of free text says less about it than that of a rigid value, whose oddness counts in full.
FREE_ODDNESS_WEIGHT = 0.5
# A parse that can be published is preferred to one with a value that would hold the row.
TOO_ODD_COST = 4.0
# And to one that closes a bracket which it did not open. One that is left open may have been cut short by the source.
UNOPENED_COST = 6.0
# A rigid value of the right form is no coincidence, and the less so for each token that it has.
FORM_GAIN = 0.8
# Still less if the form is a distinctive one.
DISTINCTIVE_GAIN = 2.0
# A value must not gain without end by taking in more tokens.
MOST_FORM_GAIN = 7.0
# A form that is odder than this is not the right one, and gains nothing.
RIGHT_FORM_ODDNESS = 2.0

# A marked value is certain, whereas one that was read may be wrong.
MARKED_WEIGHT = 2.0
# The tokens of a value are not independent, so each counts for less than in full.
TOKEN_WEIGHT = 0.6
# A word that tells less than this is noise.
LEAST_TOKEN_COST = 0.15
# The commonest words tell most, and the stored extractor stays small.
MOST_WORDS = 300
# Halls and towns come back. A marked value gains this, and one that recurs in other rows half of it.
KNOWN_GAIN = 3.0
# The more a field's values repeat, the more a new one costs, up to this.
MOST_UNKNOWN_COST = 3.0
# A value seldom ends in the middle of a name, such as after the "Los" of "Los Angeles".
BOUND_WORD_COST = 4.0
# Nor with the "BN" of "Blue Note BN 4003", if a marked code after it began like that.
CODE_ENDING_COST = 4.0
# A few values say little about how much the number of tokens varies, so its logarithm is taken to vary by this.
PRIOR_SPREAD = 1.0
# A value seldom holds a separator of its row, but long ones do, so it may cost no more than this.
MOST_SEPARATOR_COST = 2.0
# It holds least of all the separator that ends it.
ENDING_SEPARATOR_COST = 2.0

# Free text has a given separator about once in this many characters.
_CHARACTERS_PER_SEPARATOR = 150


@dataclass(frozen=True, slots=True)
class Likelihood:
    """What each class of token, word, whole value, last word and separator adds to the cost of a value."""

    classes: dict[str, float]
    words: dict[str, float]
    # Gains for whole values that were marked or that recur, and the cost of any other.
    known: dict[str, float]
    unknown: float
    endings: dict[str, float]
    separators: dict[str, float]
    # The mean and spread of the logarithm of a value's number of tokens.
    size: float
    spread: float
    # The cost of a last word that looks like the start of the code after it.
    code_ending: float = 0.0

    @property
    def marked(self) -> list[str]:
        return list(filter(self.is_marked, self.known))

    def is_marked(self, value: str) -> bool:
        return self.known.get(value) == KNOWN_GAIN

    def token_cost(self, token: str) -> float:
        return self.classes.get(token_class(token), 0.0) + self.words.get(token, 0.0)

    def size_cost(self, count: int) -> float:
        """Use a heavy-tailed density, so that an unusual length counts against a parse without ruling it out."""
        distance = (math.log(count) - self.size) / self.spread
        return math.log(1 + count * self.spread) + 2 * math.log(1 + distance * distance / 3)


@dataclass(frozen=True, slots=True)
class FieldModel:
    """The likelihood chooses between parses; the profile says whether the chosen value can be trusted."""

    likelihood: Likelihood
    profile: ValueProfile
    # For a list. The graph then takes a stretch of items as one value, and the two above describe a single item.
    items: ItemSplit | None = None

    @property
    def reach(self) -> int:
        """The longest stretch that is worth trying as a value."""
        if self.items:
            return sys.maxsize // 2
        return self.profile.reach

    @property
    def takes_entries(self) -> bool:
        """Whether its slot is no field, but takes the entries out of which a list's items are cut."""
        return self.items is not None and bool(self.items.of_list)

    def scores(self, language: str | None) -> "ValueScores":
        if self.items:
            return ListScores(self, self.items, language)
        return ValueScores(self, language)


class ValueScores(dict[str, tuple[float, float]]):
    """Maps a value to its cost and oddness, working them out on first use. An oddness of 1 is the field's tolerance."""

    def __init__(self, model: FieldModel, language: str | None) -> None:
        self._likelihood = model.likelihood
        self._profile = model.profile
        self._language = language
        self._token_cost = cache(model.likelihood.token_cost)
        self._size_cost = cache(model.likelihood.size_cost)
        self._oddness_of_form = cache(model.profile.oddness_of_form)

    def __missing__(self, value: str) -> tuple[float, float]:
        likelihood = self._likelihood
        profile = self._profile
        tokens = visible_tokens(value)
        oddness_if_fitting, oddness = self._oddness_of_form(kinds(value))
        if oddness_if_fitting != oddness and fits(value, profile.type, self._language):
            oddness = oddness_if_fitting
        if oddness and likelihood.is_marked(value):
            oddness = 0.0
        tolerance = profile.tolerance
        if oddness > tolerance and profile.excuses(value, self._language):
            oddness = EXCUSED_ODDNESS * tolerance

        cost = sum(map(self._token_cost, tokens))
        cost += self._size_cost(len(tokens)) - likelihood.known.get(value, -likelihood.unknown)
        cost += likelihood.endings.get(tokens[-1], 0.0)
        if likelihood.code_ending and ends_like_code(value):
            cost += likelihood.code_ending
        if not profile.rigid:
            cost += FREE_ODDNESS_WEIGHT * oddness
        elif oddness < RIGHT_FORM_ODDNESS:
            cost += oddness - self._form_gain(len(tokens))
        else:
            cost += oddness
        if oddness > tolerance:
            cost += TOO_ODD_COST
        may_be_unbalanced = not profile.rigid and oddness >= profile.unbalanced > 0
        if may_be_unbalanced and closes_unopened(value):
            cost += UNOPENED_COST
        for separator, separator_cost in likelihood.separators.items():
            if separator in value:
                cost += separator_cost
        score = self[value] = cost, oddness / tolerance
        return score

    def _form_gain(self, token_count: int) -> float:
        gain = FORM_GAIN * token_count
        if self._profile.distinctive:
            gain += DISTINCTIVE_GAIN
        return min(MOST_FORM_GAIN, gain)

    def cost(self, value: str) -> float:
        cost, _ = self[value]
        return cost

    def clear(self) -> None:
        super().clear()
        self._token_cost.cache_clear()
        self._oddness_of_form.cache_clear()


class ListScores(ValueScores):
    """Scores a stretch by its items, so that a list of any length suits its field as well as one item does."""

    def __init__(self, model: FieldModel, split: ItemSplit, language: str | None) -> None:
        super().__init__(model, language)
        self._split = split
        self._of_item = ValueScores(model, language)

    def __missing__(self, value: str) -> tuple[float, float]:
        items = [item.strip() for item in self._split.values(value)]
        costs = [self._of_item.cost(item) for item in items]
        oddness = max(self._oddness(item, is_among_others=len(items) > 1) for item in items)
        cost = fmean(costs)
        if oddness > 1:
            cost = max(costs)
        score = self[value] = cost, oddness
        return score

    def _oddness(self, item: str, is_among_others: bool) -> float:
        """Between separators, a word as unusual as "80s" is an item all the same."""
        _, oddness = self._of_item[item]
        if oddness > 1 and is_among_others and self._split.is_like_items(item):
            return 1.0
        return oddness

    def clear(self) -> None:
        super().clear()
        self._of_item.clear()


# Learning the costs


def build_likelihood(
    marked: Sequence[str], read: Sequence[str], corpus: PartCorpus, separators: Separators
) -> Likelihood:
    """Learn a field's costs from its marked values and those read without doubt."""
    marked_tokens = Counter(token for value in marked for token in visible_tokens(value))
    read_tokens = Counter(token for value in read for token in visible_tokens(value))
    classes: dict[str, float] = {}
    for token in marked_tokens | read_tokens:
        name = token_class(token)
        classes[name] = classes.get(name, 0.0) + MARKED_WEIGHT * marked_tokens[token] + read_tokens[token]
    share_of_text = sum(classes.values()) / max(1, corpus.size)

    values = list(dict.fromkeys([*marked, *read]))
    # A new value is as likely as one that was seen only once (Good-Turing).
    seen_once = list(Counter([*marked, *read]).values()).count(1)
    repetition = math.log((len(marked) + len(read) + 2) / (seen_once + 2))
    last_tokens = {visible_tokens(value)[-1] for value in marked}
    sizes = [math.log(len(visible_tokens(value))) for value in values]
    mean_size = fmean(sizes)
    squares = sum((size - mean_size) ** 2 for size in sizes) + 2 * PRIOR_SPREAD**2
    code_ending = 0.0
    if separators.precedes_spaced_code and not any(map(ends_like_code, marked)):
        code_ending = CODE_ENDING_COST
    return Likelihood(
        classes={name: _cost(classes.get(name, 0.0), count * share_of_text) for name, count in corpus.classes.items()},
        words=_word_costs(marked_tokens, read_tokens, classes, corpus),
        known=_known_values(marked, read),
        unknown=round(min(MOST_UNKNOWN_COST, repetition), 2),
        endings=dict.fromkeys(sorted(corpus.bound_words - last_tokens), BOUND_WORD_COST),
        separators={text: _separator_cost(text, ends, marked, values) for text, ends in separators.ends_field.items()},
        size=round(mean_size, 2),
        spread=round(math.sqrt(squares / (len(sizes) + 1)), 2),
        code_ending=code_ending,
    )


def _word_costs(
    marked: Counter[str], read: Counter[str], classes: Mapping[str, float], corpus: PartCorpus
) -> dict[str, float]:
    """Work out what each word adds to the cost of its class."""
    costs = {}
    common = [token for token, count in corpus.tokens.most_common(MOST_WORDS) if count > 1]
    for token in dict.fromkeys([*common, *marked]):
        name = token_class(token)
        if name == token:
            continue
        # One occurrence is left out, so that a misread row cannot vouch for itself.
        count = MARKED_WEIGHT * marked[token] + max(0, read[token] - 1)
        expected = max(1, corpus.tokens[token] - 1) * classes.get(name, 0.0) / max(1, corpus.classes[name])
        cost = _cost(count, expected)
        if abs(cost) >= LEAST_TOKEN_COST:
            costs[token] = cost
    return costs


def _cost(count: float, expected: float) -> float:
    """Compare how often a token is in the field with how often it would be if it fell anywhere alike."""
    return round(TOKEN_WEIGHT * math.log((expected + 1) / (count + 1)), 2)


def _known_values(marked: Sequence[str], read: Sequence[str]) -> dict[str, float]:
    recurring = [value for value, count in Counter(read).most_common() if count > 1]
    return dict.fromkeys(recurring, KNOWN_GAIN / 2) | dict.fromkeys(marked, KNOWN_GAIN)


def _separator_cost(separator: str, ends_field: bool, marked: Sequence[str], values: Sequence[str]) -> float:
    """Estimate how seldom a value holds the separator. Longer values hold more of everything."""
    extra = ENDING_SEPARATOR_COST if ends_field else 0.0
    prior = min(0.5, fmean(map(len, values)) / _CHARACTERS_PER_SEPARATOR) * math.exp(-extra)
    share_of_marked = (sum(separator in value for value in marked) + 2 * prior) / (len(marked) + 2)
    share_of_all = (sum(separator in value for value in values) - 1) / len(values)
    return round(min(MOST_SEPARATOR_COST + extra, -math.log(max(share_of_marked, share_of_all))), 2)
