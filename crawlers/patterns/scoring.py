"""Scores stretches of text for one slot, remembering what it has worked out."""

from dataclasses import dataclass
from functools import cache

from crawlers.patterns.likelihood import Likelihood
from crawlers.patterns.profiles import Profile
from crawlers.patterns.tokens import kinds, visible_tokens

FREE_ODDNESS_WEIGHT = 0.5
ODD_COST = 4.0
FORM_GAIN = 0.8
DISTINCTIVE_GAIN = 2.0
MOST_FORM_GAIN = 7.0
MOST_TOKEN_GAIN = 6.0


@dataclass(frozen=True, slots=True)
class FieldModel:
    """The likelihood chooses between readings; the profile says whether the chosen value can be trusted."""

    likelihood: Likelihood
    profile: Profile


class _TokenCosts(dict[str, float]):
    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood = likelihood

    def __missing__(self, token: str) -> float:
        cost = self[token] = self._likelihood.of_token(token)
        return cost


class Scores(dict[str, tuple[float, float]]):
    """From a value to its (cost, oddness), where an oddness of 1 is as odd as the field's values may be."""

    def __init__(self, model: FieldModel, language: str | None) -> None:
        self._likelihood, self._profile, self._language = model.likelihood, model.profile, language
        self._tokens = _TokenCosts(model.likelihood)
        self._of_size = cache(model.likelihood.of_size)
        self._of_form = cache(model.profile.oddness_of_form)
        self.known = model.likelihood.known

    def __missing__(self, value: str) -> tuple[float, float]:
        likelihood, tokens = self._likelihood, visible_tokens(value)
        oddness = self._profile.oddness(value, self._language, self._of_form(kinds(value)))
        cost = max(-MOST_TOKEN_GAIN, sum(map(self._tokens.__getitem__, tokens)))
        cost += self._of_size(len(tokens)) - likelihood.known.get(value, -likelihood.unknown)
        cost += likelihood.endings.get(tokens[-1], 0.0)
        if self._profile.rigid:
            # A value of the right form is no coincidence, the less so the longer it is.
            gain = min(MOST_FORM_GAIN, FORM_GAIN * len(tokens) + DISTINCTIVE_GAIN * self._profile.distinctive)
            cost += oddness - (gain if oddness < 2 else 0.0)
        else:
            cost += FREE_ODDNESS_WEIGHT * oddness
        cost += ODD_COST * (oddness > self._profile.tolerance)
        for separator, separator_cost in likelihood.separators.items():
            if separator in value:
                cost += separator_cost
        score = self[value] = cost, oddness / self._profile.tolerance
        return score

    def clear(self) -> None:
        super().clear()
        self._tokens.clear()
        self._of_form.cache_clear()
