"""How much two texts have in common, by their words, their runs of three words and their sentences."""

import re

from crawlers.values.locales import UNSPACED

LEAST_OVERLAP = 0.7
SHORTEST_SENTENCE = 40

# Scripts that put no spaces between words are compared by character.
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
ENDS_AS_SENTENCE = re.compile(r"[.!?。:”\"»“]$")


def are_alike(one: str, other: str) -> bool:
    """Tell whether most phrases of either text are in the other."""
    return max(share_kept(one, other), share_kept(other, one)) >= LEAST_OVERLAP


def share_kept(old: str, new: str) -> float:
    return share(phrases_of(old), phrases_of(new))


def share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def phrases_of(text: str) -> set[str]:
    """Return the runs of three words. A shorter text is one phrase."""
    words = words_of(text)
    if not words:
        return set()
    return {" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}


def words_of(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def sentences_of(text: str) -> list[str]:
    """Return the sentences that are long enough to know a text by."""
    return [sentence for sentence in _SENTENCE_END.split(text) if len(sentence.encode()) >= SHORTEST_SENTENCE]
