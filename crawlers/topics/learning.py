"""Chooses the texts to learn topics from, and the method that suits them."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from crawlers.errors import FieldmarkError
from crawlers.topics import sentences
from crawlers.topics.model import LearnedTopic, Scorer, TopicModel
from crawlers.topics.phrases import TopicWords, has_words
from crawlers.topics.sampling import SAMPLE_SIZE, draw_sample
from crawlers.topics.terms import Terms, language_in, terms_of

MAX_EXAMPLES_A_TOPIC = 500
MAX_TOPICS = 100
# With words alone and fewer texts than this, there is nothing to learn beyond the words.
LEAST_TEXTS = 20
# Texts that agree on this many terms, drawn by their hash, are copies of one story.
SKETCH_TERMS = 12
# It takes any text with a starting word, for as long as there is nothing to learn from.
LITERAL = Scorer({}, bias=-2.0, mention_weights=[2.5, 0.5, 1.0])

# Not the one in "1,000".
_COMMA = r"[;\n，、،]|(?<!\d),|,(?!\d{3})"
_QUOTED = r'(?<!\w)["“„«]([^"“”„«»,]+)["“”»](?!\w)'

WordsByTopic = Mapping[str, Sequence[str]]


def learn_topics(
    examples: Iterable[tuple[str, str | None]],
    unlabelled: Iterable[str] = (),
    words: WordsByTopic | None = None,
    *,
    required: WordsByTopic | None = None,
    excluded: WordsByTopic | None = None,
    fetch: bool = True,
) -> TopicModel:
    """Learn topics from texts with their topic's name, or with None for a text that belongs to none.

    `words` gives words or phrases that a topic starts from. A text must have all of the topic's `required` ones, and
    none of the `excluded`. The sentence model is downloaded when it is first of use, unless `fetch` is false.
    """
    groups = _grouped(examples, [*(words or {}), *(required or {})])
    words_of = _words_by_topic([name for name in groups if name], words or {}, required or {}, excluded or {})
    # Topics that have only examples share the texts among them. One with words is told from everything else.
    has_starting_words = any(own.starting for own in words_of.values())
    do_compete = not has_starting_words and sum(bool(groups[name]) for name in words_of) > 1
    labels = _labels(groups, do_compete)
    others = [text for text in unlabelled if text not in labels]
    language = _usual_language([*labels, *others[:SAMPLE_SIZE]])
    labels = {text: name for text, name in labels.items() if terms_of(text, language)}
    others = _without_copies(_sample(others, words_of.values(), language), labels, language)
    # In an order of their own, so that an answer about one of them leaves the matrix as it was.
    texts = tuple(sorted([*labels, *others]))
    has_enough_texts = len(texts) >= LEAST_TEXTS

    learnable = []
    literal = []
    for name, own in words_of.items():
        has_candidates = any(own.point_to(text, language) for text in others)
        if name in labels.values() or (has_candidates and has_enough_texts):
            learnable.append(name)
        elif own.starting or own.required:
            literal.append(LearnedTopic(name, LITERAL, words=own.with_a_start()))
    if not learnable:
        return TopicModel(language, {}, 1.0, literal)

    # Only now, since numpy and scikit-learn take a second to import.
    from crawlers.topics.fitting import learn_several, term_matrix
    from crawlers.topics.regression import learn_single

    matrix = term_matrix(texts, language, least_themes=2 * len(learnable) + 2)
    labelled = {place: labels[text] for place, text in enumerate(texts) if text in labels}
    if do_compete and len(learnable) > 1:
        topics = learn_several(matrix, labelled, words_of)
        return TopicModel(language, matrix.rarities, matrix.unknown_rarity, topics + literal)
    sentence_model = _sentence_model(fetch) if has_enough_texts else ""
    topics = [learn_single(name, words_of[name], matrix, labelled, sentence_model) for name in learnable]
    if not any(topic.second_stage for topic in topics):
        sentence_model = ""
    return TopicModel(language, matrix.rarities, matrix.unknown_rarity, topics + literal, sentence_model)


def split_words(text: str) -> list[str]:
    """Split what someone typed at commas if there are any, or else at spaces. What is in quotes stays together."""
    has_commas = re.search(_COMMA, text.strip())
    separator = _COMMA if has_commas else r"\s"
    pieces = re.split(f"{_QUOTED}|{separator}", text)
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece and piece.strip()))


def _grouped(examples: Iterable[tuple[str, str | None]], names: Iterable[str]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {None: [], **{name: [] for name in names}}
    for text, name in examples:
        if not isinstance(text, str) or not (name is None or (isinstance(name, str) and name)):
            raise FieldmarkError("An example is a text and the name of its topic, or None for no topic.")
        groups.setdefault(name, []).append(text)
    if len(groups) > MAX_TOPICS + 1:
        raise FieldmarkError(f"One model can tell at most {MAX_TOPICS} topics apart.")
    return groups


def _words_by_topic(
    names: Sequence[str], words: WordsByTopic, required: WordsByTopic, excluded: WordsByTopic
) -> dict[str, TopicWords]:
    for name in excluded:
        if name not in names:
            raise FieldmarkError(f"Words are excluded from {name!r}, but no topic has that name.")
    return {name: TopicWords(*(_phrases(given, name) for given in (words, required, excluded))) for name in names}


def _phrases(words: WordsByTopic, name: str) -> list[str]:
    phrases = words.get(name, ()) if isinstance(words, Mapping) else ""
    is_list = isinstance(phrases, Collection) and not isinstance(phrases, str)
    if not is_list or not all(isinstance(phrase, str) for phrase in phrases):
        raise FieldmarkError('Give words as a list for each topic, as in {"floods": ["dyke", "water level"]}.')
    return list(dict.fromkeys(phrase.strip() for phrase in phrases if has_words(phrase)))


def _labels(groups: Mapping[str | None, list[str]], do_compete: bool) -> dict[str, str | None]:
    """Return the topic of each of the latest examples."""
    most = MAX_EXAMPLES_A_TOPIC
    if not do_compete:
        # The regression takes memory by the square of all the texts.
        most = min(most, 2 * most // max(1, sum(map(bool, groups.values()))))
    return {text: name for name, group in groups.items() for text in group[-most:]}


def _usual_language(texts: Iterable[str]) -> str:
    counts = Counter(filter(None, map(language_in, texts)))
    return max(sorted(counts), key=counts.__getitem__, default="english")


def _sample(texts: Sequence[str], words: Iterable[TopicWords], language: str) -> Sequence[str]:
    if len(texts) <= SAMPLE_SIZE:
        return texts
    starts = [own.with_a_start() for own in words]
    return draw_sample(texts, {text for text in texts if any(own.point_to(text, language) for own in starts)})


def _sentence_model(fetch: bool) -> str:
    if fetch:
        sentences.fetch()
    return sentences.fingerprint()


def _without_copies(texts: Iterable[str], known: Iterable[str], language: str) -> list[str]:
    """Drop the copies of one agency story, since a copy of an example must not count as a text outside its topic."""
    taken = {(), *(_sketch(terms_of(text, language)) for text in known)}
    by_sketch = {_sketch(terms_of(text, language)): text for text in sorted(texts, reverse=True)}
    return [text for sketch, text in by_sketch.items() if sketch not in taken]


def _sketch(terms: Terms) -> tuple[int, ...]:
    return tuple(sorted(map(zlib.crc32, map(str.encode, terms)))[:SKETCH_TERMS])
