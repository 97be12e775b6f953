"""Edited stories: whether a new address holds a known story, and whether a new text may take the place of the old.

A wrong "yes" to either loses a story, so every rule errs towards "no".
"""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.addresses import target_of
from crawlers.digests import digest
from crawlers.spider import shapes
from crawlers.spider.duplicates import LEAST_OVERLAP
from crawlers.values.ages import find_age
from crawlers.values.locales import UNSPACED

# A shorter number among an address's words is as likely one of the headline's.
LEAST_DIGITS_AMONG_WORDS = 3

# Shares of the old text. A new one that is shorter than this is a stub.
LEAST_LENGTH = 0.7
# One that only drops the ending is cut short, if that is so much or more than one paragraph.
LONGEST_DROPPED_ENDING = 0.25
# A rewritten story still has so many of its words, and a rewritten paragraph so many of its phrases.
LEAST_WORDS_KEPT = 0.5
LEAST_PHRASES_KEPT = 0.25
# In characters.
LONGEST_ADVERT = 250
LONGEST_COUNTER = 100
SHORTEST_SENTENCE = 40

# Scripts that put no spaces between words are compared by character.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_DIGITS = re.compile(r"\d+")
_YEAR = r"(?:19|20)\d\d"
_DATE_IN_ADDRESS = re.compile(
    rf"(?<!\d)(?:{_YEAR}([/_.-])\d\d?(?:\1\d\d?)?|\d\d?([/_.-])\d\d?\2{_YEAR}"
    rf"|{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d|[0-3]\d[0-3]\d{_YEAR})(?!\d)"
)
_NUMBER = re.compile(r"(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{8,}(?![a-z0-9])|\d+")
_ESCAPE = re.compile("%[0-9A-F]{2}")

_BARRIER = re.compile(
    r"subscri|paywall|(?:log|sign)(?:ged|ned)?[ -]?in\b|members only|free articles|cookies|javascript"
    r"|abonn|abbonat|anmelden|einloggen|inloggen|connectez|suscri|assinante|prenumer|zaloguj|подписк|订阅|会員|구독",
    re.IGNORECASE,
)
_ADVERT_LABEL = re.compile(
    r"\W*(?:(?:ad|advert(?:isement)?|promoted|anzeige|werbung|publicit[ée]|publicidade?|pubblicità|advertentie|reklama"
    r"|annonse?|реклама|广告|広告|(?:read|see) (?:also|more)|related|most read|trending|lesen sie auch|lire aussi"
    r"|lees ook)\s*(?:[:|–—-]|$)|sponsored\b)",
    re.IGNORECASE,
)
_PASSING_CLASS = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|promo\w*|sponsor\w*|banner|anzeige|werbung|counter|views|teaser|related|newsletter)"
    r"(?![a-z])"
)
_COUNTED = (
    r"(?:views?|reads?|readers|comments?|shares?|likes?|aufrufe|kommentare?|vues|commentaires?|visitas|comentarios?"
    r"|visualizzazioni|commenti|reacties?|просмотр\w*)"
)
_COUNT = re.compile(
    rf"\d[\d,.]*k? {_COUNTED}\b|\b{_COUNTED}(?:: | \()\d[\d,.]*|\b(?:read|viewed|shared) \d[\d,.]* times"
    r"|\d[\d,.]* ?-?mal gelesen|^(?:last )?(?:updated|aktualisiert|mis à jour|actualizado|bijgewerkt)\b[^.!?]{0,40}$",
    re.IGNORECASE,
)
_ENDS_AS_SENTENCE = re.compile(r"[.!?。:”\"»“]$")


class StoryVersion(NamedTuple):
    """A story as one address gave it at one time."""

    url: str
    title: str
    date: str
    text: str

    @property
    def number(self) -> str:
        return story_number(self.url, self.date)


class OldAddress(Enum):
    """What a story's address gives, now that another seems to have the story."""

    # It redirects to the new one, names that as canonical, or shows the same.
    LEADS_ON = auto()
    GONE = auto()
    # It still has the story as it was, or it could not be asked.
    STANDS = auto()


def lookup_key(story: StoryVersion) -> str:
    """Digest what a story most likely keeps when its address changes: its number, or else its longest paragraph."""
    return digest(story.number or max(story.text.split("\n"), key=len))


def story_number(url: str, day: str) -> str:
    """Return the number by which the address names its story, or a blank. Dates, and the story's year, are none."""
    target = _DATE_IN_ADDRESS.sub("/", _ESCAPE.sub("x", target_of(url)))
    numbers = []
    for found in _NUMBER.finditer(target):
        stands_alone = target[found.start() - 1] in "/=" and target[found.end() : found.end() + 1] in "/&?."
        if (stands_alone or len(found[0]) >= LEAST_DIGITS_AMONG_WORDS) and not _is_of_day(found[0], day):
            numbers.append(found[0])
    return max(numbers, key=len, default="")


def _is_of_day(number: str, day: str) -> bool:
    digits = day.replace("-", "")
    return number in (digits[:4], digits[:6], digits[2:])


# Whether it is the same story


def is_same_story(old: StoryVersion, new: StoryVersion, old_address: OldAddress, has_same_name: bool) -> bool:
    """Tell whether `new` is `old` at another address. `has_same_name` is for one number, or one canonical address.

    The less the site says so, the more the texts must agree: the weather and the lottery differ by a few words a day.
    """
    if _differ_in_day(old, new):
        # Some sites date a story by its last edit.
        is_word_for_word = are_alike(old.text, new.text) and _keeps_all(_WORD, old.text, new.text)
        return has_same_name and old_address is not OldAddress.STANDS and is_word_for_word
    if has_same_name and old_address is OldAddress.LEADS_ON and _share_a_long_number(old, new):
        return True
    is_alike = are_alike(old.text, new.text)
    if has_same_name and old_address is OldAddress.GONE:
        return is_alike or _opening(old.text) == _opening(new.text) != ""
    if not is_alike:
        return False
    if old_address is OldAddress.STANDS:
        return has_same_name and _keeps_facts(old, new)
    # A live blog that has ended may lead to a report that was made from it.
    if not has_same_name and _share_kept(old.text, new.text) < LEAST_OVERLAP:
        return False
    has_other_number = bool(old.number and new.number and old.number != new.number)
    if old_address is OldAddress.GONE:
        return not has_other_number and _keeps_facts(old, new)
    return not has_other_number or (_keeps_facts(old, new) and _share_kept(new.text, old.text) >= LEAST_OVERLAP)


def is_better_address(old: StoryVersion, new: StoryVersion) -> bool:
    """Tell whether the new address is the story's own now, and no print version or the like, where both answer."""
    if new.title != old.title and shapes.shape_of(new.url) == shapes.shape_of(old.url):
        return True
    title = set(_words(new.title))
    return len(title & set(_words(target_of(new.url)))) > len(title & set(_words(target_of(old.url))))


def are_alike(one: str, other: str) -> bool:
    """Tell whether most phrases of either text are in the other."""
    return max(_share_kept(one, other), _share_kept(other, one)) >= LEAST_OVERLAP


def is_other_headline(link_text: str, title: str) -> bool:
    """Tell whether a link says something else than the title. A teaser may add to a title, or cut it off."""
    shorter, longer = sorted(("".join(_words(link_text)), "".join(_words(title))), key=len)
    return shorter not in longer


def sentences_of(text: str) -> list[str]:
    """Return the sentences that are long enough to know a text by."""
    return [sentence for sentence in _SENTENCE_END.split(text) if len(sentence.encode()) >= SHORTEST_SENTENCE]


def _differ_in_day(old: StoryVersion, new: StoryVersion) -> bool:
    if old.date and new.date:
        return old.date != new.date
    named = (_DATE_IN_ADDRESS.search(target_of(version.url)) for version in (old, new))
    return len({found[0] for found in named if found}) > 1


def _keeps_facts(old: StoryVersion, new: StoryVersion) -> bool:
    """Tell whether the new text has all the old one's figures, and without a date to go by, all its words."""
    return _keeps_all(_DIGITS if old.date and new.date else _WORD, old.text, new.text)


def _share_a_long_number(old: StoryVersion, new: StoryVersion) -> bool:
    """A page for signing in has the number too, as the way back, but neither the story's date nor its shape."""
    is_story_address = bool(old.date and new.date) or shapes.shape_of(old.url) == shapes.shape_of(new.url)
    return old.number == new.number and len(old.number) >= LEAST_DIGITS_AMONG_WORDS and is_story_address


def _opening(text: str) -> str:
    return text.partition("\n")[0]


# Whether its new text may be stored


def may_replace(old: StoryVersion, new: StoryVersion) -> bool:
    """Tell whether `new` is the whole story still, and no paywall, error page, stub or other story in its place."""
    if not new.text or (_differ_in_day(old, new) and not _is_only_dated_anew(old, new)):
        return False
    opening, _, ending = old.text.rpartition("\n")
    has_opened = (
        is_barrier(ending) and opening in new.text and len(new.text) > len(old.text) and not _BARRIER.search(new.text)
    )
    if not old.text or (has_opened and old.title == new.title):
        return True
    if len(new.text) < LEAST_LENGTH * len(old.text) or _is_cut_short(old.text, new.text):
        return False
    if _share_kept(old.text, new.text) >= LEAST_OVERLAP:
        return True
    return _is_rewritten(old, new) and not _has_new_barrier(old.text, new.text)


def is_barrier(text: str) -> bool:
    """Tell whether a short text begins by asking its reader to pay, to sign in or to consent."""
    return len(text) <= 2 * LONGEST_ADVERT and bool(_BARRIER.search(_opening(text)))


def _is_only_dated_anew(old: StoryVersion, new: StoryVersion) -> bool:
    """An address without a number, such as /weather, may have another story each day."""
    kept = _DIGITS if old.number else _WORD
    return are_alike(old.text, new.text) and _keeps_all(kept, old.text, new.text)


def _is_rewritten(old: StoryVersion, new: StoryVersion) -> bool:
    if old.title == new.title or _share_kept(old.text, new.text) >= LEAST_PHRASES_KEPT:
        return _share(_telling_words(old.text), _telling_words(new.text)) >= LEAST_WORDS_KEPT
    # A first report gives way to the full one, and only the number and the day are the same.
    return _share_a_long_number(old, new) and bool(old.date and new.date) and len(new.text) >= len(old.text)


def _is_cut_short(old: str, new: str) -> bool:
    """Tell whether the new text begins as the old one, and then breaks off."""
    if old.startswith(new.rstrip(". …")) and len(old) - len(new) > SHORTEST_SENTENCE:
        return True
    # A live blog drops its oldest entries as new ones come in at the top.
    if not are_alike(_opening(old), _opening(new)):
        return False
    paragraphs = old.split("\n")
    phrases = _phrases(new)
    if _has_new_barrier(old, new):
        return _share(_phrases(paragraphs[-1]), phrases) < LEAST_OVERLAP
    dropped = list(takewhile(lambda each: _share(_phrases(each), phrases) < LEAST_PHRASES_KEPT, reversed(paragraphs)))
    is_much = len(dropped) > 1 or sum(map(len, dropped)) > LONGEST_DROPPED_ENDING * len(old)
    # Nearly as much again in their place is a new ending.
    return is_much and len(new) < len(old) - sum(map(len, dropped)) / 4


def _has_new_barrier(old: str, new: str) -> bool:
    return len(_BARRIER.findall(new)) > len(_BARRIER.findall(old))


# Whether it has changed at all


def changed_lines(old: str, new: str, is_passing: Callable[[str], bool]) -> list[str]:
    """Return the lines that an edit has added or removed. `is_passing` knows further lines that are not the story's."""

    def is_furniture(line: str) -> bool:
        return len(line) <= LONGEST_ADVERT and (bool(_ADVERT_LABEL.match(line)) or is_passing(line))

    changed = []
    for removed, added in _differences(old, new):
        if len(removed) != len(added):
            changed += [line for line in removed + added if not (is_furniture(line) or _is_counter(line))]
            continue
        for before, after in zip(removed, added, strict=True):
            is_swapped = max(len(before), len(after)) <= LONGEST_ADVERT and (
                is_furniture(before) or is_furniture(after)
            )
            if not (is_swapped or _has_counted_on(before, after)):
                changed += [before, after]
    return changed


def passing_lines(tree: HtmlElement) -> set[str]:
    """Return the short texts that the page's markup shows to be adverts, counters or links to other pages."""
    lines = set()
    for element in tree.iter("p", "div", "span", "li", "section", "a", "time"):
        names = f"{element.get('class', '')} {element.get('id', '')}".lower()
        leads_away = element.tag == "a" and "#" not in element.get("href", "#")
        if leads_away or element.tag == "time" or _PASSING_CLASS.search(names):
            text = " ".join(element.text_content().split())
            # A wrapper of the whole story may be named for the adverts in it.
            if len(text) <= 2 * LONGEST_ADVERT:
                lines.add(text)
                lines.update(" ".join(part.text_content().split()) for part in element.iter("p"))
    return lines


def _differences(old: str, new: str) -> Iterator[tuple[list[str], list[str]]]:
    before = old.split("\n")
    after = new.split("\n")
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield before[start:end], after[new_start:new_end]


def _is_counter(line: str) -> bool:
    """Tell whether it is a line such as "Updated 3 hours ago" or "12 comments", which is no sentence."""
    return len(line) <= LONGEST_COUNTER and not _ENDS_AS_SENTENCE.search(line) and _without_counts(line) != line


def _has_counted_on(before: str, after: str) -> bool:
    if _is_counter(before) or _is_counter(after):
        return not any(len(line) > LONGEST_COUNTER or _ENDS_AS_SENTENCE.search(line) for line in (before, after))
    # In a sentence only the number beside such a word may differ: "Four were hurt two hours ago" can be corrected.
    return _without_counts(before) == _without_counts(after)


def _without_counts(line: str) -> str:
    if len(line) > LONGEST_ADVERT:
        return line
    age = find_age(line, None)
    if age and not age.is_day_name:
        line = line[: age.start] + line[age.end :]
    return _COUNT.sub("", line)


# Comparing texts


def _share_kept(old: str, new: str) -> float:
    return _share(_phrases(old), _phrases(new))


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def _keeps_all(pattern: re.Pattern[str], old: str, new: str) -> bool:
    """Tell whether the new text has all the old one's words, or all its figures, apart from those of counters."""
    lines = [_without_counts(line) for line in old.casefold().split("\n") if not _is_counter(line)]
    return set(pattern.findall(" ".join(lines))) <= set(pattern.findall(new.casefold()))


def _phrases(text: str) -> set[str]:
    """Return the runs of three words. A shorter text is one phrase."""
    words = _words(text)
    return {" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1))}


def _telling_words(text: str) -> set[str]:
    """Return the words that are too long to be in every text. A character of an unspaced script has three bytes."""
    return {word for word in _words(text) if len(word) > 4 or len(word.encode()) == 3 * len(word)}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
