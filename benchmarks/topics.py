"""Precision and recall of one topic against everything else: python -m benchmarks.topics STORIES.jsonl

Each line of the file has a `text` and a `label`. Every label in turn is the topic, thinned to its share of the
stories that are learned from. The test stories are others, and count as if the topic had that share there too.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from crawlers.topics import TopicModel, learn_topics

TICKS = 5
QUESTIONS = 20
# The screens learn after every answer, which would make this four times as slow.
ASKED_AT_ONCE = 4
# What a person might type, written before any result was seen. A label that is not here starts from its own name.
WORDS = {
    "business": ["company", "shares", "profits", "economy"],
    "entertainment": ["film", "music", "actor", "album"],
    "politics": ["election", "minister", "party", "parliament"],
    "sport": ["match", "coach", "champion", "cup"],
    "tech": ["software", "computer", "internet", "technology"],
}


def _learned(pool: dict[str, bool], ticked: Sequence[str], words: Sequence[str], questions: int) -> TopicModel:
    ticked = list(ticked)
    while True:
        others = [text for text in pool if text not in ticked]
        model = learn_topics([(text, "in" if pool[text] else None) for text in ticked], others, {"in": words})
        if questions <= 0:
            return model
        ticked += [others[place] for place in model.least_sure(others, ASKED_AT_ONCE)]
        questions -= ASKED_AT_ONCE


def trials(
    stories: dict[str, str], label: str, share: float, seed: int, questions: int = QUESTIONS
) -> Iterator[tuple[str, float, float]]:
    """For each way to start: the share that is taken of the test stories inside, and of those outside."""
    texts = random.Random(seed).sample(list(stories), len(stories))
    inside, outside = ([text for text in texts if (stories[text] == label) == side] for side in (True, False))
    outside_count = len(outside) * 2 // 3
    inside_count = min(round(outside_count * share / (1 - share)), len(inside) * 2 // 3)
    pool = dict.fromkeys(inside[:inside_count], True) | dict.fromkeys(outside[:outside_count], False)
    starts: dict[str, tuple[list[str], list[str]]] = {
        f"{TICKS} in and {TICKS} out": (inside[:TICKS] + outside[:TICKS], []),
        "words alone": ([], WORDS.get(label, [label])),
    }
    for name, (ticked, words) in starts.items():
        for asked in sorted({0, questions}):
            model = _learned(pool, ticked, words, asked)
            found, wrong = (
                mean(model.classify(text) is not None for text in test)
                for test in (inside[inside_count:], outside[outside_count:])
            )
            yield f"{name}, {asked} answers", found, wrong


def report(stories: dict[str, str], share: float, seeds: Sequence[int], questions: int = QUESTIONS) -> Iterator[str]:
    results = defaultdict(list)
    for label in sorted(set(stories.values())):
        for seed in seeds:
            for name, found, wrong in trials(stories, label, share, seed, questions):
                results[name].append((found, wrong))
    for name, rates in results.items():
        recall, wrong = map(mean, zip(*rates, strict=True))
        precision = share * recall / (share * recall + (1 - share) * wrong or 1)
        yield f"{share:.0%} of the stories, {name}: precision {precision:.2f}, recall {recall:.2f}"


def turned_away(stories: dict[str, str], label: str) -> float:
    """The share of a subject that gets no topic, when ten examples of each of the others are given."""
    texts = random.Random(0).sample(list(stories), len(stories))
    pool, test = texts[::2], texts[1::2]
    named = sorted(set(stories.values()) - {label})
    examples = {text: name for name in named for text in [text for text in pool if stories[text] == name][:10]}
    model = learn_topics(examples.items(), [text for text in pool if text not in examples])
    return mean(model.classify(text) is None for text in test if stories[text] == label)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.02, 0.2])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    arguments = parser.parse_args()
    with arguments.stories.open(encoding="utf-8") as lines:
        stories = {story["text"]: story["label"] for story in map(json.loads, lines)}
    unnamed = mean(turned_away(stories, label) for label in set(stories.values()))
    print(f"several topics: {unnamed:.2f} of an unnamed subject's stories get none", flush=True)
    for share in arguments.shares:
        print(*report(stories, share, arguments.seeds), sep="\n", flush=True)


if __name__ == "__main__":
    main()
