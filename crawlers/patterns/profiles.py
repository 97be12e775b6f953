"""What a field's values are like, and how odd a candidate is. Oddness is in nats; 0 is ordinary."""

import math
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

from crawlers.patterns.tokens import DIGIT, LOWER, UNSPACED, UPPER, is_balanced, kinds, outline
from crawlers.values import fits, guess_type

# A trait that this share of a field's values has is no surprise.
ORDINARY = 0.35
PRIOR_WEIGHT = 2.0
OUTLINE_LENGTH = 40
# Just under the tolerance: a value of the usual form, like 31 February, is published, without a normal form.
MISFIT = 5.0
UNBALANCED = 4.0
DIGITLESS = 2.0
CODELIKE = 10.5
DANGLING = 4.0
WRONG_WIDTH = 6.0
ODD_IF_RIGID = 5.5
ODD_IF_FREE = 10.5

_SEPARATING = ",;:|-–—，、&"


@dataclass(frozen=True, slots=True)
class Trait:
    """The oddness of each form that one trait of a value can take."""

    forms: dict[str, float]
    unseen: float


@dataclass(frozen=True, slots=True)
class Profile:
    # The type that the values have been seen to fit, whatever the field's declared type.
    type: str
    rigid: bool
    distinctive: bool
    misfit: float
    outline: Trait
    first: Trait
    last: Trait
    characters: Trait
    shortest: int
    longest: int
    unbalanced: float
    # How odd a value without any digit is.
    digitless: float
    # How odd a value that is mostly digits is.
    codelike: float
    # The lengths of a field that was cut out of the middle of a word or number.
    widths: list[int]
    # Separators that no marked value held, and whose presence suggests that two fields were read as one.
    alarms: list[str]

    @property
    def tolerance(self) -> float:
        return ODD_IF_RIGID if self.rigid else ODD_IF_FREE

    @property
    def reach(self) -> int:
        """The longest stretch that is worth trying as a value."""
        return 2 * self.longest + 12 if self.rigid else sys.maxsize // 2

    def may_start(self, opening: str) -> bool:
        """A quick test of whether a value can begin where this text does."""
        if not self.rigid or self.first.unseen < 1 or kinds(opening[:1]) in self.first.forms:
            return True
        # A date may gain a weekday, or put its month first.
        return self.type.startswith("date") and opening[:1].isalnum() and DIGIT in kinds(opening)

    def oddness(self, text: str, language: str | None, form: tuple[float, float] | None = None) -> float:
        """`form` is what `oddness_of_form` gives for it, if that is known."""
        if_fitting, otherwise = form or self.oddness_of_form(kinds(text))
        return if_fitting if if_fitting != otherwise and fits(text, self.type, language) else otherwise

    def oddness_of_form(self, text_kinds: str) -> tuple[float, float]:
        """Of any text of these kinds: if it fits the type, and if it does not."""
        shape, length = outline(text_kinds), len(text_kinds)
        forms, unseen = self.characters.forms, self.characters.unseen
        odd = max(map(forms.get, set(shape), repeat(unseen)))
        odd += self.first.forms.get(text_kinds[0], self.first.unseen)
        odd += self.last.forms.get(shape[-1], self.last.unseen)
        odd += self.outline.forms.get(shape[:OUTLINE_LENGTH], self.outline.unseen)
        if not self.shortest <= length <= self.longest:
            odd += 2 * math.log(max(self.shortest / length, length / self.longest))
        if DIGIT not in shape:
            odd += self.digitless
        elif self.codelike and length > 2 and _is_code(text_kinds):
            odd += self.codelike
        if self.widths and length not in self.widths:
            odd += WRONG_WIDTH
        if (odd or not self.rigid) and not is_balanced(shape):
            odd += self.unbalanced
        if self.type != "text" and (odd or LOWER in shape):
            # Any word after a number passes for its unit, so fitting says little then.
            trust = 1 if self.type == "number" and LOWER in shape else 4
            may_fit = DIGIT in shape or len(shape) < 4
            return odd / trust if may_fit else odd + self.misfit, odd + self.misfit
        return odd, odd


def evident_type(marked: Sequence[str], read: Sequence[str], declared: str, language: str | None) -> str:
    """The type that tells this field's values from other text, or "text" if none does."""
    values = list(dict.fromkeys([*marked, *read]))
    guessed = guess_type(marked, language)
    for candidate in dict.fromkeys([declared, guessed]):
        if candidate != "text" and sum(fits(value, candidate, language) for value in values) >= len(values) / 2:
            return candidate
    return "text"


def _is_code(value_kinds: str) -> bool:
    """Mostly digits, like "1930ft2" or "80 ha"."""
    digits = value_kinds.count(DIGIT)
    letters = sum(map(value_kinds.count, (LOWER, UPPER, UNSPACED)))
    return digits > 0 and letters <= digits + 1 and value_kinds.count(" ") <= 3


def build_profile(
    marked: Sequence[str], read: Sequence[str], type: str, language: str | None, alarms: Iterable[str], glued: bool
) -> Profile:
    """`read` has the values of unmarked rows that were read without doubt."""
    values = list(dict.fromkeys([*marked, *read]))
    rigid = type != "text" or sum(map(_is_code, map(kinds, values))) >= 0.8 * len(values)
    shapes = {value: outline(kinds(value)) for value in values}

    def trait(forms: Mapping[str, Collection[str]], novelty: float, never: str = "") -> Trait:
        return _trait(list(forms.values()), {form for value in marked for form in forms[value]}, novelty, never)

    lengths = sorted(map(len, values))
    slack = 1 + 3 / math.sqrt(len(values))
    return Profile(
        type=type,
        rigid=rigid,
        distinctive=type not in ("text", "number") or (rigid and min(len(shapes[value]) for value in marked) > 2),
        misfit=MISFIT if type == "text" or all(fits(value, type, language) for value in marked) else MISFIT / 2,
        outline=trait({value: [shapes[value][:OUTLINE_LENGTH]] for value in values}, 0.1 if rigid else 1.0),
        first=trait({value: kinds(value[0]) for value in values}, 0.05 if rigid else 0.3, "" if rigid else _SEPARATING),
        last=trait({value: shapes[value][-1] for value in values}, 0.1 if rigid else 0.3, _SEPARATING),
        characters=trait({value: set(shapes[value]) for value in values}, 0.05 if rigid else 0.5),
        shortest=int(lengths[0] / slack),
        longest=math.ceil(lengths[-1] * slack),
        unbalanced=UNBALANCED if all(map(is_balanced, marked)) else 0.0,
        digitless=DIGITLESS * min(2, len(marked)) if all(DIGIT in shapes[value] for value in marked) else 0.0,
        codelike=0.0 if rigid or any(map(_is_code, map(kinds, values))) else CODELIKE,
        widths=sorted({len(value) for value in marked}) if glued else [],
        alarms=[text for text in dict.fromkeys(alarms) if not any(text in value for value in marked)],
    )


def _trait(samples: Sequence[Collection[str]], marked: set[str], prior_novelty: float, never: str) -> Trait:
    """A form seen once counts as unseen, so that a misread row cannot vouch for itself (Good-Turing)."""
    counts = Counter(form for sample in samples for form in sample)
    novel = sum(any(counts[form] == 1 for form in sample) for sample in samples)
    unseen = _surprise((max(0, novel - 1) + PRIOR_WEIGHT * prior_novelty) / (len(samples) + PRIOR_WEIGHT))
    forms = {form: min(unseen, _surprise(count / len(samples))) for form, count in sorted(counts.items()) if count > 1}
    forms |= dict.fromkeys(never, unseen + DANGLING) | dict.fromkeys(sorted(marked), 0.0)
    return Trait({form: odd for form, odd in forms.items() if odd != unseen}, unseen)


def _surprise(share: float) -> float:
    return round(max(0.0, math.log(ORDINARY / share)), 2)
