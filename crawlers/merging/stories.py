"""Recognises one news story in several papers, by the packed sketches of `story_sketches`.

A reprint only adds and drops words, whereas another story from the same template has other names and numbers between
the same words. No pair is doubtful: what is not surely one story stays apart. See docs/developer/methods.md.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import Indel

from crawlers.merging.story_sketches import FULL_STOP, StorySketch, checksum, is_negated, numbers_in, telling, unpack

# Lengths are in words.
REPRINT_DAYS = 7
# Fewer equal words in a row are chance, and fewer than a passage are a turn of phrase.
SHORTEST_RUN = 3
SHORTEST_PASSAGE = 6
# Names and numbers this close to shared words fill one slot of a template.
SLOT_WORDS = 4
LIKENESS_OF_ONE_TEMPLATE = 0.6
# The papers' own notices differ in a name, a price or a date, and numbers get corrected.
MOST_SENTENCES_WITH_OTHER_NAMES = 3
SHARED_WORDS_FOR_EACH_OTHER_NUMBER = 60
# A text that has less of a headline's words is not about it. It may be a notice to subscribers.
LEAST_HEADLINE_SUPPORT = 0.3
LONG_TEXT_WORDS = 100
# So much may stand before the first sentence as a dateline or a byline.
DATELINE_WORDS = 8
# A reprint repeats this share of the shorter story, or the smaller share if that is at least a paragraph.
LEAST_SHARED_WORDS = 12
LEAST_SHARE = 0.6
PARAGRAPH_WORDS = 35
LEAST_SHARE_WITH_PARAGRAPH = 0.4
# A story that begins with news of its own may be a follow-up, which quotes the other as its background. Then this
# is the least share, of the longer story.
LEAST_SHARE_AFTER_OWN_LEAD = 0.6

REPORT_DAYS = 1
LIKENESS_OF_REPORTS = 0.3
LEAST_HEADLINE_WORDS = 3
LEAST_HEADLINE_LIKENESS = 0.75
LEAST_WORDS_OF_HEADLINE_ALONE = 4
LEAST_WEIGHT_OF_A_TEASERS_HEADLINE = 6
LEAD_WORDS = 40
LEAST_SHARED_FACTS = 2
LEAST_SHARE_OF_FACTS = 0.6
LEAST_SHARE_OF_LEAD = 0.4
LEAST_SHARE_OF_LEAD_WITH_OWN_WORD = 0.55

KEYED_WORDS = 100
PHRASE_WORDS = 5
# One of so many successive phrases is a key, so texts that share a passage of 16 words share a key.
KEY_WINDOW = 12
KEYED_HEADLINE_WORDS = 4
KEY_DAYS = 14


class _Run(NamedTuple):
    """Words that follow each other in both stories: where they start in each, and how many they are."""

    one: int
    other: int
    size: int


class _AdjacentWords(NamedTuple):
    """The words of one story that stand next to a run, and their sentence."""

    words: str
    sentence: str


# Many papers print an agency's story word for word.
@lru_cache(maxsize=1024)
def story_likeness(packed: str, other_packed: str) -> float:
    """Give 0 unless two stories are surely the same, and otherwise up to 1, for equal texts of one day."""
    # An alignment depends a little on which text comes first.
    one, other = map(unpack, sorted((packed, other_packed)))
    days = abs((one.day - other.day).days)
    if days > REPRINT_DAYS or _headlines_disagree(one, other):
        return 0
    blocks = Indel.opcodes(one.opening, other.opening).as_matching_blocks()
    runs = [_Run(*block) for block in blocks if block.size >= SHORTEST_RUN]
    likeness = _reprinted_share(runs, one, other)
    if not likeness and days <= REPORT_DAYS and _report_one_happening(one, other):
        likeness = LIKENESS_OF_REPORTS
    if not likeness or _fill_a_template_otherwise(runs, one, other):
        return 0
    return likeness * (1 - days / 100)


def story_keys(packed: str) -> set[str]:
    """Give keys of which two sketches of one story share at least one, and stories that are weeks apart none."""
    story = unpack(packed)
    words = story.opening.replace(FULL_STOP, "")[: story.length_of(KEYED_WORDS)]
    size = story.length_of(PHRASE_WORDS)
    window = story.length_of(KEY_WINDOW)
    phrases = [checksum(words[start : start + size]) for start in range(len(words) - size + 1)]
    # This is winnowing: the choice depends on the words around a phrase, and not on where they stand.
    chosen = {min(phrases[start : start + window]) for start in range(len(phrases) - window + 1)}
    # For a summary that is shorter than a window.
    chosen.update(phrases[:1])
    keys = {f"story {period} {phrase:x}" for period in _periods(story, REPRINT_DAYS) for phrase in chosen}
    for pair in combinations(keyed_headline_words(packed), 2):
        keys.update(f"headline {period} {''.join(pair)}" for period in _periods(story, REPORT_DAYS))
    return keys


def keyed_headline_words(packed: str) -> list[str]:
    """Give a headline's first words in a fixed order. Headlines that are nearly the same have two of them in common."""
    return sorted(set(unpack(packed).headline), reverse=True)[:KEYED_HEADLINE_WORDS]


def _periods(story: StorySketch, reach: int) -> set[int]:
    day = story.day.toordinal()
    return {day // KEY_DAYS, (day + reach) // KEY_DAYS}


def _headlines_disagree(one: StorySketch, other: StorySketch) -> bool:
    """Return whether each headline has a number, or each a name, that the other story does not have at all.

    Of headlines that are otherwise alike, it is enough that the other headline lacks the number.
    """
    ones = _unconfirmed(one.headline, other)
    others = _unconfirmed(other.headline, one)
    if ones.intersection(one.names) and others.intersection(other.names):
        return True
    if Indel.normalized_similarity(one.headline, other.headline) >= LIKENESS_OF_ONE_TEMPLATE:
        ones = set(Counter(one.headline) - Counter(other.headline))
        others = set(Counter(other.headline) - Counter(one.headline))
    return bool(numbers_in(ones) and numbers_in(others))


def _reprinted_share(runs: Sequence[_Run], one: StorySketch, other: StorySketch) -> float:
    """Give the share of the shorter story that the other repeats, or 0 if that does not make it a reprint."""
    passages = [run for run in runs if run.size >= one.length_of(SHORTEST_PASSAGE)]
    shared = "".join(one.opening[run.one : run.one + run.size] for run in passages)
    is_news = _is_its_news(shared, one) or _is_its_news(shared, other)
    if one.headline == other.headline:
        is_news = len(one.headline) > one.length_of(LEAST_HEADLINE_WORDS) or _is_about_headline(shared, one)
    if not is_news or len(shared) < one.length_of(LEAST_SHARED_WORDS):
        return 0
    shorter, longer = sorted((len(one.opening), len(other.opening)))
    least = LEAST_SHARE * shorter
    if _has_own_lead(one, passages[0].one) or _has_own_lead(other, passages[0].other):
        least = max(LEAST_SHARE_AFTER_OWN_LEAD * longer, one.length_of(PARAGRAPH_WORDS))
    elif len(shared) >= one.length_of(PARAGRAPH_WORDS):
        least = LEAST_SHARE_WITH_PARAGRAPH * shorter
    if len(shared) < least:
        return 0
    return len(shared) / shorter


def _is_its_news(shared: str, story: StorySketch) -> bool:
    """Return whether shared words are what the story's headline is about, rather than a notice beside that."""
    in_text = set(story.headline).intersection(story.opening)
    in_shared = in_text.intersection(shared)
    if 2 * len(in_shared) < len(in_text):
        return False
    names = in_shared.intersection(story.names)
    if names and len(shared) >= story.length_of(LONG_TEXT_WORDS):
        return True
    # Among many headlines, one has two plain words of any notice.
    is_no_chance = len(in_shared) + len(names) >= story.length_of(LEAST_HEADLINE_WORDS)
    return is_no_chance and _is_about_headline(shared, story)


def _has_own_lead(story: StorySketch, first_shared: int) -> bool:
    """Return whether the story tells its news in a sentence that comes before all that is shared."""
    top = story.opening[:first_shared].rpartition(FULL_STOP)[0]
    return len(top) > story.length_of(DATELINE_WORDS) and _is_about_headline(top, story)


def _report_one_happening(one: StorySketch, other: StorySketch) -> bool:
    """Return whether two stories in words of their own have nearly the same headline, and the same facts."""
    if not one.opening or not other.opening:
        return one.headline == other.headline and len(one.headline) >= one.length_of(LEAST_WORDS_OF_HEADLINE_ALONE)
    if one.headline and (one.headline, one.opening) == (other.headline, other.opening):
        return True
    if one.headline == other.headline and (_is_teaser_of(one, other) or _is_teaser_of(other, one)):
        return True
    if len(set(one.headline) & set(other.headline)) < one.length_of(LEAST_HEADLINE_WORDS):
        return False
    if Indel.normalized_similarity(one.headline, other.headline) < LEAST_HEADLINE_LIKENESS:
        return False
    if is_negated(one.headline) != is_negated(other.headline):
        return False
    confirmed = [_confirmed_share_of_lead(one, other), _confirmed_share_of_lead(other, one)]
    # A word of its own may be a synonym, or the very thing that is new in a follow-up.
    if _unconfirmed(one.headline, other) or _unconfirmed(other.headline, one):
        return one.day == other.day and min(confirmed) >= LEAST_SHARE_OF_LEAD_WITH_OWN_WORD
    return max(confirmed) >= LEAST_SHARE_OF_LEAD


def _is_teaser_of(story: StorySketch, other: StorySketch) -> bool:
    """Return whether a short text under a headline that could hardly be another story's has no facts of its own."""
    weight = len(story.headline) + len(_facts(other.opening, other).intersection(story.headline))
    is_short = len(story.opening) <= story.length_of(LEAD_WORDS)
    is_telling = weight >= story.length_of(LEAST_WEIGHT_OF_A_TEASERS_HEADLINE)
    return is_short and is_telling and not _unconfirmed(_facts(story.opening, story), other)


def _facts(words: str, story: StorySketch) -> set[str]:
    """Give the numbers and names among some of a story's words. A sentence begins with a capital in any case."""
    later_words = "".join(sentence[1:] for sentence in words.split(FULL_STOP))
    return numbers_in(words) | set(later_words).intersection(story.names)


def _confirmed_share_of_lead(story: StorySketch, other: StorySketch) -> float:
    """Give the share of a story's first words that the other has, or 0 if that lacks many of its facts."""
    lead = telling(story.opening[: min(story.length_of(LEAD_WORDS), len(other.opening))])
    facts = numbers_in(lead) | set(lead).intersection(story.names)
    missing = _unconfirmed(lead, other)
    lacks_all_numbers = bool(numbers_in(lead)) and numbers_in(lead) <= missing
    if lacks_all_numbers or len(facts - missing) < max(LEAST_SHARED_FACTS, LEAST_SHARE_OF_FACTS * len(facts)):
        return 0
    return 1 - len(missing) / len(set(lead))


def _fill_a_template_otherwise(runs: Sequence[_Run], one: StorySketch, other: StorySketch) -> bool:
    """Return whether the stories have different names or numbers next to the words that they share."""
    other_numbers = set()
    renamed_sentences = set()
    for run in runs:
        for mine, theirs in zip(
            _adjacent_words(one, run.one, run.size), _adjacent_words(other, run.other, run.size), strict=True
        ):
            numbers = numbers_in(mine.words).difference(theirs.words)
            are_numbers = bool(numbers and numbers_in(theirs.words).difference(mine.words))
            ones = set(mine.words).difference(theirs.sentence, other.headline)
            others = set(theirs.words).difference(mine.sentence, one.headline)
            are_names = bool(ones.intersection(one.names) and others.intersection(other.names))
            # Elsewhere a name may be the paper's, or that of its town.
            is_news = _is_about_headline(mine.sentence, one) and _is_about_headline(theirs.sentence, other)
            are_headlined = ones.intersection(one.headline) and others.intersection(other.headline)
            if are_headlined or (is_news and (are_numbers or are_names)):
                return True
            if are_numbers:
                other_numbers.update(numbers)
            if are_names:
                renamed_sentences.add(mine.sentence)
    if len(renamed_sentences) > MOST_SENTENCES_WITH_OTHER_NAMES:
        return True
    return len(other_numbers) * one.length_of(SHARED_WORDS_FOR_EACH_OTHER_NUMBER) > sum(run.size for run in runs)


def _adjacent_words(story: StorySketch, start: int, size: int) -> tuple[_AdjacentWords, _AdjacentWords]:
    """Give the words before a run and those after it, as far as they are in one sentence with it."""
    words = story.opening
    end = start + size
    before = words[:start].rpartition(FULL_STOP)[2]
    first = words[start:].partition(FULL_STOP)[0]
    last = words[:end].rpartition(FULL_STOP)[2]
    after = words[end:].partition(FULL_STOP)[0]
    reach = story.length_of(SLOT_WORDS)
    if not first:
        before = ""
    if not last:
        after = ""
    return _AdjacentWords(before[-reach:], before + first), _AdjacentWords(after[:reach], last + after)


def _is_about_headline(words: str, story: StorySketch) -> bool:
    told = set(story.headline)
    return bool(told) and len(told.intersection(words)) >= LEAST_HEADLINE_SUPPORT * len(told)


def _unconfirmed(words: Iterable[str], other: StorySketch) -> set[str]:
    return set(words).difference(other.headline, other.opening)
