"""F1 of rare topics, from words and after answers: python -m benchmarks.rare_topics STORIES.jsonl [--words WORDS.json]

Each line of the file has a `text` and a list of `labels`. WORDS.json gives each label's starting words; without it,
those of rare_topics.toml are taken. Half of the stories are learned among and asked about, and the others are the
test. The sentence model is used as FIELDMARK_SENTENCE_MODEL says.
"""

import argparse
import json
import random
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean

from crawlers.topics import TopicModel, learn_topics

MEASURED_AFTER = (0, 20, 40)
# The screens learn after every answer, which would make this five times as slow.
ASKED_AT_ONCE = 5

Story = tuple[str, bool]


def scores(stories: Sequence[Story], words: Sequence[str], seed: int) -> Iterator[float]:
    """Yield the F1 of merely looking for the words, and then that of the learned topic as the answers come in."""
    shuffled = list(stories)
    random.Random(seed).shuffle(shuffled)
    unanswered = shuffled[::2]
    test = shuffled[1::2]
    yield _f1(learn_topics([], words={"in": words}), test)
    examples: list[tuple[str, str | None]] = []
    while len(examples) <= max(MEASURED_AFTER):
        texts = [text for text, _ in unanswered]
        model = learn_topics(examples, texts, {"in": words})
        if len(examples) in MEASURED_AFTER:
            yield _f1(model, test)
        for place in sorted(model.least_sure(texts, ASKED_AT_ONCE), reverse=True):
            text, is_in = unanswered.pop(place)
            examples.append((text, "in" if is_in else None))


def _f1(model: TopicModel, test: Sequence[Story]) -> float:
    taken = [is_in for text, is_in in test if model.classify(text)]
    members = sum(is_in for _, is_in in test)
    return 2 * sum(taken) / max(1, len(taken) + members)


def _line(name: str, figures: Sequence[Sequence[float]]) -> str:
    means = map(mean, zip(*figures, strict=True))
    return "{:16}any word {:.3f}  from words {:.3f}  20 answers {:.3f}  40 answers {:.3f}".format(name, *means)


def report(labels: Sequence[tuple[str, list[str]]], words: Mapping[str, list[str]], seeds: int) -> Iterator[str]:
    everything = []
    for topic, own_words in words.items():
        stories = [(text, topic in own_labels) for text, own_labels in labels]
        figures = [list(scores(stories, own_words, seed)) for seed in range(seeds)]
        everything += figures
        yield _line(topic, figures)
    yield _line(f"mean of {len(words)}", everything)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path)
    parser.add_argument("--words", type=Path)
    parser.add_argument("--set", choices=["tuned", "further"], default="further")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    with arguments.stories.open(encoding="utf-8") as lines:
        labels = [(story["text"], story["labels"]) for story in map(json.loads, lines)]
    if arguments.words:
        words = json.loads(arguments.words.read_bytes())
    else:
        words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[arguments.set]
    for line in report(labels, words, arguments.seeds):
        print(line, flush=True)


if __name__ == "__main__":
    main()
