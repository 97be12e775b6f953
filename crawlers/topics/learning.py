"""Chooses the texts and starting words to learn topics from, and the method that suits them."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

from crawlers.errors import FieldmarkError
from crawlers.topics.model import LearnedTopic, Scorer, TopicModel, language_in, terms_of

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
) -> TopicModel:
    """An example whose topic is None belongs to none. `words` gives words or phrases that a topic starts from."""
    groups = _grouped(examples, words or {})
    labelled = [text for group in groups.values() for text in group]
    others = list(islice(unlabelled, MAX_UNLABELLED))
    languages = Counter(filter(None, map(language_in, labelled + others)))
    language = max(languages, key=languages.__getitem__, default="english")
    terms = [terms_of(text, language) for text in labelled]
    terms += _without_copies((terms_of(text, language) for text in others), terms)
    phrases = {name: phrases_of(given, languages or [language]) for name, given in (words or {}).items()}

    numbers = iter(range(len(terms)))
    given = {name: [at for at in islice(numbers, len(group)) if terms[at]] for name, group in groups.items()}
    free = {at: terms[at] for at in numbers if terms[at]}
    likely = {name: likely_members(free, phrases.get(name or "", [])) for name in given}
    known = [name for name in given if name and (given[name] or (likely[name] and len(terms) >= LEAST_TEXTS))]
    if not known:
        return literal_model(language, phrases)

    # Only now, since numpy and scikit-learn take a second to import.
    from crawlers.topics.fitting import TermMatrix, learn_several, learn_single

    kept = terms_in(phrase for each in phrases.values() for phrase in each)
    space = TermMatrix(terms, kept, least_themes=2 * len(known) + 2)
    if len(known) == 1:
        (name,) = known
        topics = [LearnedTopic(name, learn_single(space, given[name], given[None], likely[name]))]
    else:
        members = {name: places or likely[name] for name, places in given.items() if places or name in known}
        topics = learn_several(space, members, list(free))
    return TopicModel(language, space.rarities, space.unknown_rarity, topics)


def _without_copies(texts: Iterable[Terms], known: Iterable[Terms]) -> list[Terms]:
    """Newspapers print the same agency story, and a copy of an example must not count as a text outside its topic."""
    taken = set(map(_sketch, known))
    return [terms for sketch, terms in {_sketch(terms): terms for terms in texts}.items() if sketch not in taken]


def _sketch(terms: Terms) -> tuple[int, ...]:
    return tuple(sorted(map(zlib.crc32, map(str.encode, terms)))[:SKETCH_TERMS])


def _grouped(examples: Iterable[tuple[str, str | None]], names: Iterable[str]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {None: [], **{name: [] for name in names}}
    for text, name in examples:
        if not isinstance(text, str) or not (name is None or (isinstance(name, str) and name)):
            raise FieldmarkError("An example is a text and the name of its topic, or None for no topic.")
        if len(group := groups.setdefault(name, [])) < MAX_EXAMPLES_A_TOPIC:
            group.append(text)
        if len(groups) > MAX_TOPICS + 1:
            raise FieldmarkError(f"One model can tell at most {MAX_TOPICS} topics apart.")
    return groups


def split_words(text: str) -> list[str]:
    """At commas if there are any, so that a phrase can be given, and otherwise at spaces."""
    pieces = re.split(r"[,;\n，、،]", text.strip())
    return list(dict.fromkeys(filter(None, map(str.strip, pieces)))) if len(pieces) > 1 else text.split()


def phrases_of(words: Iterable[str], languages: Collection[str]) -> list[Phrase]:
    """A word does not show its language, so it is stemmed in each that the texts have."""
    phrases = ({frozenset(terms_of(word, language)) for language in languages} - {frozenset()} for word in words)
    return list(filter(None, phrases))


def terms_in(phrases: Iterable[Phrase]) -> list[str]:
    return sorted({term for phrase in phrases for terms in phrase for term in terms})


def likely_members(texts: Mapping[int, Mapping[str, int]], phrases: Sequence[Phrase]) -> list[int]:
    """Those with two of the phrases if there are such, since one alone often turns up by chance."""
    counts = {
        place: sum(any(terms <= text.keys() for terms in phrase) for phrase in phrases) for place, text in texts.items()
    }
    with_two = [place for place, count in counts.items() if count > 1]
    return with_two if len(with_two) > 1 else [place for place, count in counts.items() if count]


def literal_model(language: str, phrases: Mapping[str, Sequence[Phrase]]) -> TopicModel:
    """Takes a text that has any of the words, for as long as there is nothing to learn from."""
    weights = {name: dict.fromkeys(terms_in(each), 1.0) for name, each in phrases.items()}
    topics = [LearnedTopic(name, Scorer(each, 0.0)) for name, each in weights.items() if each]
    return TopicModel(language, {term: 1.0 for each in weights.values() for term in each}, 1.0, topics)
