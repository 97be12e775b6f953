"""Describes the form of a field's values, and tells how odd a candidate is. Oddness is in nats; 0 is ordinary."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import repeat

from crawlers.patterns.brackets import is_balanced, without_asides
from crawlers.patterns.separators import Separators, parting_signs
from crawlers.patterns.tokens import DIGIT, LOWER, UNSPACED, UPPER, has_digit, kinds, outline
from crawlers.values import find_values, fits, guess_type

# A value that is odder than this holds its row. Dates, prices and codes keep to their form.
RIGID_TOLERANCE = 5.5
# Free text varies, so it takes several surprises at once.
FREE_TOLERANCE = 10.5
# A field of which this share of the values are mostly digits has a form of its own, even without a type.
CODE_SHARE = 0.8

# A trait that this share of a field's values have is no surprise.
ORDINARY_SHARE = 0.35
# The chances below count as this many values, so that one marked row does not rule out all that it lacks.
PRIOR_WEIGHT = 2.0
# The chance that a value has a form not seen before, by trait. Rigid fields seldom do, and free text often.
RIGID_NOVELTY = {"outline": 0.1, "first": 0.05, "last": 0.1, "characters": 0.05}
FREE_NOVELTY = {"outline": 1.0, "first": 0.3, "last": 0.3, "characters": 0.5}
# Beyond this, outlines are all different, and would only swell the stored extractor.
OUTLINE_LENGTH = 40

# Not fitting the type. Just under the tolerance, so that 31 February is published, without a normal form.
MISFIT_ODDNESS = 5.0
# Fitting the type excuses most of an unusual form: "3 May" among "03/05/2027".
FITTING_DISCOUNT = 4
# Half a pair of brackets shows a cut in the wrong place.
UNBALANCED_ODDNESS = 4.0
# So does a separator at the edge of a value.
DANGLING_ODDNESS = 4.0
# Having no digit where the marked values have one, for each of the first two of those.
DIGITLESS_ODDNESS = 2.0
# A price or a code where there have only been words is another field. That alone reaches the tolerance.
CODE_ODDNESS = 10.5
# Only its width tells where a field ends that was cut out of a longer number or word.
WRONG_WIDTH_ODDNESS = 6.0
# Being far longer or shorter than all known values, for each nat of the ratio.
LENGTH_ODDNESS = 2.0
# The fewer values are known, the further a length may lie outside theirs.
LENGTH_SLACK = 3.0
# A rigid value is looked for up to twice the longest known length, and this much more, for a weekday or a unit.
REACH_SLACK = 12

# An excused value is at most this share of the tolerance odd. It is published, but any usual value goes before it.
EXCUSED_ODDNESS = 0.75
# A name is excused up to this length: the digit of "TX2" surprises several traits at once, but is only one surprise.
LONGEST_SHORT_NAME = 16
# A number such as "1984" may be a name too, in a field that has this many values, of which this share differ.
LEAST_VARIED_VALUES = 5
VARIED_SHARE = 0.8
# The cell of a code may say more, as in "24-1025 and 24-1031 (joined)", but it is not prose.
MOST_LETTERS_PER_DIGIT = 4
LONGEST_WHOLE_CODE = 300

# What a value does not begin or end with.
DANGLING_SIGNS = ",;:|-–—，、&"


@dataclass(frozen=True, slots=True)
class Trait:
    """The oddness of each form that one trait of a value can take."""

    forms: dict[str, float]
    unseen: float


@dataclass(frozen=True, slots=True)
class ValueProfile:
    # The type that the values have been seen to fit, whatever the field's declared type.
    type: str
    # Its values have a form of their own, so it needs no separator to end it.
    rigid: bool
    # That form is so particular, like a date's, that it needs no label either.
    distinctive: bool
    outline: Trait
    first: Trait
    last: Trait
    characters: Trait
    shortest: int
    longest: int
    # How odd a value is that does not fit the type, has half a pair of brackets, has no digit, or is mostly digits.
    misfit: float
    unbalanced: float
    digitless: float
    codelike: float
    # The lengths of a field that was cut out of the middle of a word or number.
    widths: list[int]
    # Separators that no marked value held, and whose presence suggests that two fields were read as one.
    alarms: list[str]
    # Every mark covered the whole of its cell or part, so there is nothing to cut.
    is_whole: bool = False
    # Its values seldom come back, as titles do not and halls do.
    is_varied: bool = False
    # The kinds of parting sign that are at home in its values. None allows any.
    own_signs: list[str] | None = None

    @property
    def is_whole_code(self) -> bool:
        """Whether it is a code that the edges of its cell end, so that it need not keep to its form."""
        return self.is_whole and self.rigid and self.type == "text"

    @property
    def tolerance(self) -> float:
        return RIGID_TOLERANCE if self.rigid else FREE_TOLERANCE

    @property
    def reach(self) -> int:
        """The longest stretch that is worth trying as a value."""
        if self.rigid and not self.is_whole_code:
            return 2 * self.longest + REACH_SLACK
        return sys.maxsize // 2

    def may_start(self, opening: str) -> bool:
        """Test quickly whether a value can begin where this text does."""
        if not self.rigid or self.first.unseen < 1 or kinds(opening[:1]) in self.first.forms:
            return True
        if self.is_whole_code:
            return True
        # A date may gain a weekday, or put its month first.
        return self.type.startswith("date") and opening[:1].isalnum() and DIGIT in kinds(opening)

    def oddness_of_form(self, text_kinds: str) -> tuple[float, float]:
        """Give the oddness of any text with these kinds of character: if it fits the type, and if it does not."""
        shape = outline(text_kinds)
        length = len(text_kinds)
        oddness = max(map(self.characters.forms.get, set(shape), repeat(self.characters.unseen)))
        oddness += self.first.forms.get(text_kinds[0], self.first.unseen)
        oddness += self.last.forms.get(shape[-1], self.last.unseen)
        oddness += self.outline.forms.get(shape[:OUTLINE_LENGTH], self.outline.unseen)
        if not self.shortest <= length <= self.longest:
            oddness += LENGTH_ODDNESS * math.log(max(self.shortest / length, length / self.longest))
        if DIGIT not in shape:
            oddness += self.digitless
        elif self.codelike and length > 2 and _is_code(text_kinds):
            oddness += self.codelike
        if self.widths and length not in self.widths:
            oddness += WRONG_WIDTH_ODDNESS
        if (oddness or not self.rigid) and not is_balanced(text_kinds):
            oddness += self.unbalanced
        if self.type == "text" or not (oddness or LOWER in shape):
            return oddness, oddness

        if_misfit = oddness + self.misfit
        if _is_phrase(shape):
            return if_misfit, if_misfit
        if _is_number_with_word(self.type, shape):
            return oddness, if_misfit
        return oddness / FITTING_DISCOUNT, if_misfit

    def find_alarm(self, value: str) -> str | None:
        """Find a separator in a value that suggests that two fields were read as one."""
        if self._first_alarm(value) is None:
            return None
        # Within brackets, as in "Bloom (live - loud)", it parts no fields.
        return self._first_alarm(without_asides(value))

    def _first_alarm(self, value: str) -> str | None:
        for alarm in self.alarms:
            if alarm in value:
                return alarm
        if self.own_signs is not None and not self.rigid:
            for sign, kind in parting_signs(value).items():
                if kind not in self.own_signs:
                    return sign
        return None

    def excuses(self, value: str, language: str | None) -> bool:
        """Whether a value of an odd form may still be the field's own. A price or a time is another field's."""
        if self.is_whole_code:
            return len(value) <= LONGEST_WHOLE_CODE and not _is_wordy(kinds(value)) and not find_values(value, language)
        if self.rigid or self.widths or len(value) > LONGEST_SHORT_NAME:
            return False
        # One marked value may have a digit by chance, but not several.
        if self.digitless > DIGITLESS_ODDNESS and not has_digit(value):
            return False
        # Episodes and issues are named by their dates.
        if self.is_whole and fits(value, "date", language):
            return True
        return self._is_name(value) and not find_values(value, language)

    def _is_name(self, value: str) -> bool:
        if "\n" in value or value[0] in DANGLING_SIGNS or value[-1] in DANGLING_SIGNS:
            return False
        if value.isdecimal():
            return self.is_varied
        return any(map(str.isalpha, value))


def evident_type(marked: Sequence[str], read: Sequence[str], declared: str, language: str | None) -> str:
    """Find the type that most of a field's values fit, and so tells them from other text. Failing that, "text"."""
    values = list(dict.fromkeys([*marked, *read]))
    # A "Free" among the marked prices does not make text of them.
    with_digits = list(filter(has_digit, marked))
    candidates = [declared, guess_type(marked, language)]
    if len(marked) / 2 <= len(with_digits) < len(marked):
        candidates.append(guess_type(with_digits, language))
    for candidate in dict.fromkeys(candidates):
        if candidate != "text" and sum(fits(value, candidate, language) for value in values) >= len(values) / 2:
            return candidate
    return "text"


def build_profile(
    marked: Sequence[str], read: Sequence[str], type: str, separators: Separators, splits_tokens: bool
) -> ValueProfile:
    """Describe a field's values. `read` has those of the unmarked rows that were read without doubt."""
    values = list(dict.fromkeys([*marked, *read]))
    shapes = {value: outline(kinds(value)) for value in values}
    code_count = sum(_is_code(kinds(value)) for value in values)
    rigid = type != "text" or code_count >= CODE_SHARE * len(values)
    novelty = RIGID_NOVELTY if rigid else FREE_NOVELTY

    def trait(name: str, forms_of: Callable[[str], Collection[str]], dangling: str = "") -> Trait:
        marked_forms = {form for value in marked for form in forms_of(value)}
        return _build_trait([forms_of(value) for value in values], marked_forms, novelty[name], dangling)

    unbalanced = 0.0
    if all(map(is_balanced, marked)):
        unbalanced = UNBALANCED_ODDNESS
    digitless = 0.0
    if all(DIGIT in shapes[value] for value in marked):
        digitless = DIGITLESS_ODDNESS * min(2, len(marked))
    codelike = 0.0
    if not rigid and not code_count:
        codelike = CODE_ODDNESS
    widths = []
    if splits_tokens:
        widths = sorted({len(value) for value in marked})
    slack = 1 + LENGTH_SLACK / math.sqrt(len(values))
    return ValueProfile(
        type=type,
        rigid=rigid,
        distinctive=type not in ("text", "number") or (rigid and all(len(shapes[value]) > 2 for value in marked)),
        outline=trait("outline", lambda value: [shapes[value][:OUTLINE_LENGTH]]),
        # A number may begin with a minus sign.
        first=trait("first", lambda value: kinds(value[0]), dangling="" if rigid else DANGLING_SIGNS),
        last=trait("last", lambda value: shapes[value][-1], dangling=DANGLING_SIGNS),
        characters=trait("characters", lambda value: set(shapes[value])),
        shortest=int(min(map(len, values)) / slack),
        longest=math.ceil(max(map(len, values)) * slack),
        misfit=MISFIT_ODDNESS,
        unbalanced=unbalanced,
        digitless=digitless,
        codelike=codelike,
        widths=widths,
        alarms=[text for text in dict.fromkeys(separators.alarms) if not any(text in value for value in marked)],
        is_whole=separators.is_whole,
        is_varied=len(values) >= max(LEAST_VARIED_VALUES, VARIED_SHARE * (len(marked) + len(read))),
        own_signs=separators.own_signs,
    )


def _build_trait(samples: Sequence[Collection[str]], marked: set[str], novelty: float, dangling: str) -> Trait:
    """A form seen once counts as unseen, so that a misread row cannot vouch for itself (Good-Turing)."""
    counts = Counter(form for sample in samples for form in sample)
    novel_count = sum(any(counts[form] == 1 for form in sample) for sample in samples)
    unseen = _surprise((max(0, novel_count - 1) + PRIOR_WEIGHT * novelty) / (len(samples) + PRIOR_WEIGHT))
    forms = {form: min(unseen, _surprise(count / len(samples))) for form, count in sorted(counts.items()) if count > 1}
    forms |= dict.fromkeys(dangling, unseen + DANGLING_ODDNESS)
    forms |= dict.fromkeys(sorted(marked), 0.0)
    return Trait({form: oddness for form, oddness in forms.items() if oddness != unseen}, unseen)


def _surprise(share: float) -> float:
    return round(max(0.0, math.log(ORDINARY_SHARE / share)), 2)


def _is_code(value_kinds: str) -> bool:
    """Whether a value is mostly digits, like "1930ft2" or "80 ha"."""
    digits = value_kinds.count(DIGIT)
    return digits > 0 and _count_letters(value_kinds) <= digits + 1 and value_kinds.count(" ") <= 3


def _is_wordy(value_kinds: str) -> bool:
    digits = value_kinds.count(DIGIT)
    return digits == 0 or _count_letters(value_kinds) > MOST_LETTERS_PER_DIGIT * digits


def _count_letters(value_kinds: str) -> int:
    return sum(map(value_kinds.count, (LOWER, UPPER, UNSPACED)))


def _is_phrase(shape: str) -> bool:
    """Three words without a digit are not taken for a typed value, which spares trying to read them as one."""
    return DIGIT not in shape and len(shape) >= 4


def _is_number_with_word(type: str, shape: str) -> bool:
    """Any word after a number passes for its unit, so fitting the type excuses nothing then."""
    return type == "number" and LOWER in shape
