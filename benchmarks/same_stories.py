"""Precision and recall in finding one story in several papers: python -m benchmarks.same_stories CASES

CASES has `topics/stories.jsonl` and `narrow-topics/stories.jsonl`, whose lines each have a `text` that begins with a
headline. The real stories are compared first. They have no dates, so all count as of one day, which is the hardest
case. Then some are changed as other papers would, or made into other stories, and looked for among all.
"""

import argparse
import html
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from crawlers.merging.stories import story_keys, story_likeness
from crawlers.merging.story_sketches import pack, sketch_story

DAY = date(2030, 3, 4)
LEAST_SENTENCES = 6
# Model-labelled: the stories that tell the same news, by their numbers from 0 in the two files together. The
# openings were read of the pairs whose TF-IDF vectors have a cosine above 0.7, and of most that were ever matched.
SAME = """
    831,861 833,873 909,962 915,961 974,1303,1314 976,1011 1023,1036 1148,1157 1154,1161 1209,1215 1246,1266 1278,1292
    1295,1298 1310,1316 1312,1313 1488,1525 1495,1509 1523,1757 1586,1640,1672 1812,1842 1895,1906 1904,1945
    1969,1971,2020 1996,2031 1997,2042 2029,2065 2068,2073 2170,2173 2230,2284 2295,2583 2296,2339 2298,2305 2308,2318
    2345,2584 2349,2615,2628 2362,2366,2368 2393,2448 2400,2409 2442,2457 2519,2577 2708,2713 2744,2792 2891,2898
    2902,2920 2954,2955 2961,3044 2974,3037 2975,2990 2988,3068 3086,3175 3161,3177 3168,3173 3169,3310 3192,3250
    3196,3219 3214,3235 3233,3237 3337,3352
"""
TOWNS = ("Ashby", "Brindle", "Corwick", "Dunmere", "Eastleigh", "Farrow", "Glenside", "Harlow")


class Story(NamedTuple):
    headline: str
    text: str
    day: date = DAY

    @property
    def sentences(self) -> list[str]:
        return re.split(r"(?<=[a-z]{2}[.?!])\s+(?=[A-Z\"])", self.text)


Change = Callable[[Story, random.Random], Story]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--each", type=int, default=150, help="how many stories are changed in each way")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    stories = load(options.cases)
    groups = [sorted(map(int, group.split(","))) for group in SAME.split()]
    same = {pair for group in groups for pair in combinations(group, 2)}
    started = time.process_time()
    found = matching_pairs(stories)
    print(f"{len(stories)} real stories in {time.process_time() - started:.1f} s of processor time")
    print(
        f"{len(found & same)} of {len(same)} same pairs found, and {len(found - same)} others: {sorted(found - same)}"
    )
    paired = {number for pair in same | found for number in pair}
    _report_changed([story for number, story in enumerate(stories) if number not in paired], options.each, options.seed)


def load(cases: Path) -> list[Story]:
    stories = []
    for folder in ("topics", "narrow-topics"):
        for line in (cases / folder / "stories.jsonl").read_text("utf-8").splitlines():
            headline, _, text = html.unescape(json.loads(line)["text"]).partition("\n")
            stories.append(Story(headline, text.strip()))
    return stories


def matching_pairs(stories: Sequence[Story]) -> set[tuple[int, int]]:
    sketches = [pack(sketch_story(*story)) for story in stories]
    by_key = defaultdict(list)
    for number, sketch in enumerate(sketches):
        for key in story_keys(sketch):
            by_key[key].append(number)
    candidates = {pair for numbers in by_key.values() for pair in combinations(numbers, 2)}
    return {(one, other) for one, other in candidates if story_likeness(sketches[one], sketches[other])}


def _report_changed(stories: list[Story], each: int, seed: int) -> None:
    chance = random.Random(seed)
    long_enough = [number for number, story in enumerate(stories) if len(story.sentences) >= LEAST_SENTENCES]
    chance.shuffle(long_enough)
    kinds = {}
    for kind, change in (REPRINTS | OTHER_STORIES).items():
        for original in long_enough[:each]:
            kinds[original, len(stories)] = kind
            stories.append(change(stories[original], chance))
        del long_enough[:each]
    found = matching_pairs(stories)
    counts = Counter(kinds.get(pair, "unrelated stories") for pair in found)
    for kind in (*REPRINTS, *OTHER_STORIES, "unrelated stories"):
        print(f"{counts[kind]:5} matched: {kind}")
    right = sum(counts[kind] for kind in REPRINTS)
    print(f"Of {each} each: precision {right / len(found):.3f}, recall {right / (each * len(REPRINTS)):.3f}")


def _retitled(story: Story, chance: random.Random) -> Story:
    """Take the headline from a later sentence, and publish a day or two later."""
    words = chance.choice(story.sentences[1:]).split()[:8]
    return Story(" ".join(words), story.text, story.day + timedelta(days=chance.randint(1, 2)))


def _shortened(story: Story, chance: random.Random) -> Story:
    first, *others = story.sentences
    kept = [sentence for sentence in others[: chance.randint(2, len(others))] if chance.random() < 0.8]
    return _retitled(story, chance)._replace(text=" ".join([first, *kept]))


def _localised(story: Story, chance: random.Random) -> Story:
    town = chance.choice(TOWNS)
    sentences = _shortened(story, chance).sentences
    local = (
        f"In {town}, {chance.randint(3, 90)} people came to the library on Tuesday to talk about what it means. "
        f"The {town} chamber of commerce will answer questions by telephone this week."
    )
    sentences.insert(chance.randint(0, 2), local)
    return _retitled(story, chance)._replace(text=" ".join(sentences))


def _with_notices(story: Story, chance: random.Random) -> Story:
    town = chance.choice(TOWNS)
    top = f"Sign up for the {town} Courier's morning letter, and never miss what your neighbours are talking about."
    end = f"Support local reporting: read the {town} Courier for {chance.randint(2, 9)} dollars a month."
    return _retitled(story, chance)._replace(
        text=f"{top}\n{town.upper()} (Wire) - {_shortened(story, chance).text}\n{end}"
    )


def _edited(story: Story, chance: random.Random) -> Story:
    """Drop one plain word in fifteen."""
    words = [word for word in story.text.split() if not word.islower() or chance.random() > 1 / 15]
    return _retitled(story, chance)._replace(text=" ".join(words))


def _summarised(story: Story, chance: random.Random) -> Story:
    return story._replace(text=story.text[: chance.randint(120, 300)] + "…")


def _summarised_and_retitled(story: Story, chance: random.Random) -> Story:
    return _retitled(story, chance)._replace(text=_summarised(story, chance).text)


def _refilled(story: Story, chance: random.Random) -> Story:
    """Use the story as a template, for other names and numbers."""
    names = set(re.findall(r"(?<=[a-z] )[A-Z][a-z]{2,}", story.text))
    others = {name.lower(): "".join(chance.choices("aeioulmnrst", k=6)).title() for name in sorted(names)}

    def replacement(word: re.Match[str]) -> str:
        if word[0].isdigit():
            return str(int(word[0]) + chance.randint(1, 9))
        return others.get(word[0].lower(), word[0])

    words = re.compile(r"\d+|[A-Za-z]+")
    return Story(words.sub(replacement, story.headline), words.sub(replacement, story.text))


def _followed_up(story: Story, chance: random.Random) -> Story:
    """Put news of the next day first, and two of the story's sentences after it as background."""
    town = chance.choice(TOWNS)
    subject = " ".join(story.headline.split()[:3])
    news = (
        f"An inquiry into {subject} is ordered after {chance.randint(3, 90)} complaints, officials in {town} said. "
        "It is to hear witnesses in public, and its findings will be printed before the summer."
    )
    start = chance.randint(0, 2)
    text = " ".join([news, *story.sentences[start : start + 2], f"A first hearing is planned in {town}."])
    return Story(f"Inquiry ordered into {subject}", text, story.day + timedelta(days=1))


def _behind_a_paywall(story: Story, chance: random.Random) -> Story:
    notice = "This article is for subscribers only. Sign in to go on reading, or choose one of our offers today."
    return Story(_retitled(story, chance).headline, notice, story.day + timedelta(days=chance.randint(0, 60)))


REPRINTS: dict[str, Change] = {
    "under another headline": _retitled,
    "also shortened": _shortened,
    "also with a local paragraph": _localised,
    "also with the paper's notices": _with_notices,
    "with words edited out": _edited,
    "a feed's summary": _summarised,
    "a feed's summary under another headline": _summarised_and_retitled,
}
OTHER_STORIES: dict[str, Change] = {
    "other names and numbers (wrong)": _refilled,
    "a follow-up (wrong)": _followed_up,
    "only a notice to subscribers (wrong)": _behind_a_paywall,
}

if __name__ == "__main__":
    main()
