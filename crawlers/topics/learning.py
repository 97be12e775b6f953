"""Chooses the texts and starting words to learn topics from, and the method that suits them."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from crawlers.errors import FieldmarkError
from crawlers.topics.model import LearnedTopic, Scorer, TopicModel, language_in, terms_of
from crawlers.topics.phrases import WordLimits

MAX_UNLABELLED = 2000
MAX_EXAMPLES_A_TOPIC = 500
MAX_TOPICS = 100
# With words alone and fewer texts than this, there is nothing to learn beyond the words.
LEAST_TEXTS = 20
# Texts that agree on this many terms, drawn by their hash, are copies of one story.
SKETCH_TERMS = 12

Terms = Mapping[str, int]

# The terms of one word or phrase, in each language that it may be in.
Phrase = set[frozenset[str]]


def learn_topics(
    examples: Iterable[tuple[str, str | None]],
    unlabelled: Iterable[str] = (),
    words: Mapping[str, Sequence[str]] | None = None,
    *,
    required: Mapping[str, Sequence[str]] | None = None,
    excluded: Mapping[str, Sequence[str]] | None = None,
    fetch: bool = True,
) -> TopicModel:
    """Learn topics from texts with their topic's name, or with None for a text that belongs to none.

    `words` gives words or phrases that a topic starts from.
    """
    words = words or {}
    required = required or {}
    excluded = excluded or {}
    limits = {
        name: WordLimits(list(required.get(name, ())), list(excluded.get(name, ()))) for name in (*required, *excluded)
    }
    groups = _grouped(examples, words)
    labelled = [text for group in groups.values() for text in group]
    others = list(islice(unlabelled, MAX_UNLABELLED))
    languages = Counter(filter(None, map(language_in, labelled + others)))
    language = max(languages, key=languages.__getitem__, default="english")
    phrases = {name: _phrases_of(given, languages or [language]) for name, given in words.items()}

    # From here on a text is known by its place in `terms`: the examples topic by topic, then the unlabelled texts.
    terms = [terms_of(text, language) for text in labelled]
    terms += _without_copies((terms_of(text, language) for text in others), terms)
    given = _places_by_topic(groups, terms)
    free = {place: terms[place] for place in range(len(labelled), len(terms)) if terms[place]}
    likely = {name: _likely_members(free, phrases.get(name or "", [])) for name in given}
    has_enough_texts = len(terms) >= LEAST_TEXTS
    learnable = [name for name in given if name and (given[name] or (likely[name] and has_enough_texts))]
    if not learnable:
        return replace(_literal_model(language, phrases), limits=limits)

    # Only now, since numpy and scikit-learn take a second to import.
    from crawlers.topics.fitting import TermMatrix, learn_several, learn_single

    starting_terms = _terms_in(chain.from_iterable(phrases.values()))
    texts = TermMatrix(terms, starting_terms, least_themes=2 * len(learnable) + 2)
    if len(learnable) == 1:
        (name,) = learnable
        topics = [LearnedTopic(name, learn_single(texts, given[name], given[None], likely[name]))]
    else:
        members = {name: places or likely[name] for name, places in given.items() if places or name in learnable}
        topics = learn_several(texts, members, list(free))
    return TopicModel(language, texts.rarities, texts.unknown_rarity, topics, limits)


def _places_by_topic(groups: Mapping[str | None, list[str]], terms: Sequence[Terms]) -> dict[str | None, list[int]]:
    """Return the places of each topic's examples, without those that have no terms."""
    places = {}
    start = 0
    for name, group in groups.items():
        places[name] = [place for place in range(start, start + len(group)) if terms[place]]
        start += len(group)
    return places


def _without_copies(texts: Iterable[Terms], known: Iterable[Terms]) -> list[Terms]:
    """Drop the copies of one agency story, since a copy of an example must not count as a text outside its topic."""
    taken = set(map(_sketch, known))
    by_sketch = {_sketch(terms): terms for terms in texts}
    return [terms for sketch, terms in by_sketch.items() if sketch not in taken]


def _sketch(terms: Terms) -> tuple[int, ...]:
    return tuple(sorted(map(zlib.crc32, map(str.encode, terms)))[:SKETCH_TERMS])


def _grouped(examples: Iterable[tuple[str, str | None]], names: Iterable[str]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {None: [], **{name: [] for name in names}}
    for text, name in examples:
        if not isinstance(text, str) or not (name is None or (isinstance(name, str) and name)):
            raise FieldmarkError("An example is a text and the name of its topic, or None for no topic.")
        group = groups.setdefault(name, [])
        if len(group) < MAX_EXAMPLES_A_TOPIC:
            group.append(text)
        if len(groups) > MAX_TOPICS + 1:
            raise FieldmarkError(f"One model can tell at most {MAX_TOPICS} topics apart.")
    return groups


def split_words(text: str) -> list[str]:
    """Split what someone typed at commas if there are any, so that a phrase can be given, or else at spaces."""
    pieces = re.split(r"[,;\n，、،]", text.strip())
    if len(pieces) == 1:
        return text.split()
    return list(dict.fromkeys(filter(None, map(str.strip, pieces))))


def _phrases_of(words: Iterable[str], languages: Collection[str]) -> list[Phrase]:
    """Stem each word or phrase in every language that the texts have, since it does not show its own."""
    phrases = []
    for word in words:
        phrase = {frozenset(terms_of(word, language)) for language in languages} - {frozenset()}
        if phrase:
            phrases.append(phrase)
    return phrases


def _terms_in(phrases: Iterable[Phrase]) -> list[str]:
    return sorted({term for phrase in phrases for terms in phrase for term in terms})


def _likely_members(texts: Mapping[int, Terms], phrases: Sequence[Phrase]) -> list[int]:
    """Return the texts with two of the phrases, since one often turns up by chance, or else those with one."""
    counts = {place: sum(_has_phrase(text, phrase) for phrase in phrases) for place, text in texts.items()}
    with_two = [place for place, count in counts.items() if count > 1]
    if len(with_two) > 1:
        return with_two
    return [place for place, count in counts.items() if count]


def _has_phrase(text: Terms, phrase: Phrase) -> bool:
    return any(terms <= text.keys() for terms in phrase)


def _literal_model(language: str, phrases: Mapping[str, Sequence[Phrase]]) -> TopicModel:
    """Make a model that takes a text with any of the words, for as long as there is nothing to learn from."""
    topics = []
    rarities: dict[str, float] = {}
    for name, own_phrases in phrases.items():
        weights = dict.fromkeys(_terms_in(own_phrases), 1.0)
        if weights:
            topics.append(LearnedTopic(name, Scorer(weights, 0.0)))
            rarities |= weights
    return TopicModel(language, rarities, 1.0, topics)
