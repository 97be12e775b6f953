"""Edited stories: whether a new address holds a known story, and whether a new text may take the place of the old.

A wrong "yes" to either loses a story, so every rule errs towards "no".
"""

import re
from datetime import date
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from crawlers.addresses import target_of
from crawlers.digests import digest
from crawlers.spider import shapes
from crawlers.spider.overlap import (
    ENDS_AS_SENTENCE,
    LEAST_OVERLAP,
    SHORTEST_SENTENCE,
    WORD,
    are_alike,
    phrases_of,
    share,
    share_kept,
    words_of,
)
from crawlers.spider.passing import without_counters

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
LONGEST_BARRIER = 500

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
_PAYWALL_MARKUP = re.compile(
    rb"isAccessibleForFree\W+false|content_tier\W+content\W+(?:locked|metered)"
    rb"|\b(?:class|id)=[\"'][^\"'<>]{0,200}(?:(?:pay|reg)[-_]?wall|subscri(?:ber|ption)s?[-_](?:only|required))",
    re.IGNORECASE,
)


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
        # Some sites date a story by its last edit, and a corrected date changes an address that has it.
        is_word_for_word = are_alike(old.text, new.text) and _keeps_all(WORD, old.text, new.text)
        if has_same_name:
            return is_word_for_word and old_address is not OldAddress.STANDS
        return is_word_for_word and old_address is OldAddress.LEADS_ON and _keeps_all(WORD, new.text, old.text)
    if has_same_name and old_address is OldAddress.LEADS_ON and _share_a_long_number(old, new):
        return True
    if not (old.text or new.text):
        # A paywall hides both texts.
        return old_address is OldAddress.LEADS_ON or (has_same_name and old_address is OldAddress.GONE)
    is_alike = are_alike(old.text, new.text)
    if has_same_name and old_address is OldAddress.GONE:
        return is_alike or _opening(old.text) == _opening(new.text) != ""
    if not is_alike:
        return False
    if old_address is OldAddress.STANDS:
        return has_same_name and _keeps_facts(old, new)
    # A live blog that has ended may lead to a report that was made from it.
    if not has_same_name and share_kept(old.text, new.text) < LEAST_OVERLAP:
        return False
    has_other_number = bool(old.number and new.number and old.number != new.number)
    if old_address is OldAddress.GONE:
        return not has_other_number and _keeps_facts(old, new)
    return not has_other_number or (_keeps_facts(old, new) and share_kept(new.text, old.text) >= LEAST_OVERLAP)


def is_better_address(old: StoryVersion, new: StoryVersion) -> bool:
    """Tell whether the new address is the story's own now, and no print version or the like, where both answer."""
    if new.title != old.title and shapes.shape_of(new.url) == shapes.shape_of(old.url):
        return True
    title = set(words_of(new.title))
    return len(title & set(words_of(target_of(new.url)))) > len(title & set(words_of(target_of(old.url))))


def is_other_headline(link_text: str, title: str) -> bool:
    """Tell whether a link says something else than the title. A teaser may add to a title, or cut it off."""
    shorter, longer = sorted(("".join(words_of(link_text)), "".join(words_of(title))), key=len)
    return shorter not in longer


def _differ_in_day(old: StoryVersion, new: StoryVersion) -> bool:
    if old.date and new.date:
        return old.date != new.date
    named = (_DATE_IN_ADDRESS.search(target_of(version.url)) for version in (old, new))
    return len({found[0] for found in named if found}) > 1


def _keeps_facts(old: StoryVersion, new: StoryVersion) -> bool:
    """Tell whether the new text has all the old one's figures, and without a date to go by, all its words."""
    return _keeps_all(_DIGITS if old.date and new.date else WORD, old.text, new.text)


def _keeps_all(pattern: re.Pattern[str], old: str, new: str) -> bool:
    """Tell whether the new text has all the old one's words, or all its figures, apart from those of counters."""
    return set(pattern.findall(without_counters(old.casefold()))) <= set(pattern.findall(new.casefold()))


def _share_a_long_number(old: StoryVersion, new: StoryVersion) -> bool:
    """A page for signing in has the number too, as the way back, but neither the story's date nor its shape."""
    is_story_address = bool(old.date and new.date) or shapes.shape_of(old.url) == shapes.shape_of(new.url)
    return old.number == new.number and len(old.number) >= LEAST_DIGITS_AMONG_WORDS and is_story_address


def _opening(text: str) -> str:
    return text.partition("\n")[0]


# Whether its new text may be stored


def may_replace(old: StoryVersion, new: StoryVersion, has_paywall: bool = False) -> bool:
    """Tell whether `new` is the whole story still, and no paywall, error page, stub or other story in its place."""
    if not new.text or (_differ_in_day(old, new) and not _is_only_dated_anew(old, new)):
        return False
    opening, _, ending = old.text.rpartition("\n")
    has_opened = (
        is_barrier(ending) and opening in new.text and len(new.text) > len(old.text) and not _BARRIER.search(new.text)
    )
    if not old.text or (has_opened and old.title == new.title):
        return True
    if len(new.text) < LEAST_LENGTH * len(old.text) or _is_cut_short(old.text, new.text, has_paywall):
        return False
    if share_kept(old.text, new.text) >= LEAST_OVERLAP:
        return True
    return _is_rewritten(old, new) and not _has_new_barrier(old.text, new.text)


def is_barrier(text: str) -> bool:
    """Tell whether a short text begins by asking its reader to pay, to sign in or to consent."""
    return len(text) <= LONGEST_BARRIER and bool(_BARRIER.search(_opening(text)))


def has_corrected_date(old: StoryVersion, new: StoryVersion, found_on: date) -> bool:
    """Tell whether the day of publication was put right. From `found_on` onwards, a later day may be an edit's."""
    is_before_edits = new.date < max(old.date, found_on.isoformat())
    return new.date not in ("", old.date) and is_before_edits and are_alike(old.text, new.text)


def is_locked(markup: bytes) -> bool:
    """Tell whether a page's markup shows a paywall. Its names are English, whatever the language of the notice."""
    return bool(_PAYWALL_MARKUP.search(markup))


def _is_only_dated_anew(old: StoryVersion, new: StoryVersion) -> bool:
    """An address without a number, such as /weather, may have another story each day."""
    kept = _DIGITS if old.number else WORD
    return are_alike(old.text, new.text) and _keeps_all(kept, old.text, new.text)


def _is_rewritten(old: StoryVersion, new: StoryVersion) -> bool:
    if old.title == new.title or share_kept(old.text, new.text) >= LEAST_PHRASES_KEPT:
        return share(_telling_words(old.text), _telling_words(new.text)) >= LEAST_WORDS_KEPT
    # A first report gives way to the full one, and only the number and the day are the same.
    return _share_a_long_number(old, new) and bool(old.date and new.date) and len(new.text) >= len(old.text)


def _is_cut_short(old: str, new: str, has_paywall: bool) -> bool:
    """Tell whether the new text begins as the old one, and then breaks off."""
    is_beginning = old.startswith(new.rstrip(". …")) and len(old) - len(new) > SHORTEST_SENTENCE
    ends_as_before = old.startswith(new) and ENDS_AS_SENTENCE.search(new)
    if is_beginning and not ends_as_before:
        return True
    # A live blog drops its oldest entries as new ones come in at the top.
    if not are_alike(_opening(old), _opening(new)):
        return False
    paragraphs = old.split("\n")
    phrases = phrases_of(new)
    if has_paywall or _has_new_barrier(old, new):
        return share(phrases_of(paragraphs[-1]), phrases) < LEAST_OVERLAP
    dropped = list(takewhile(lambda each: share(phrases_of(each), phrases) < LEAST_PHRASES_KEPT, reversed(paragraphs)))
    is_much = len(dropped) > 1 or sum(map(len, dropped)) > LONGEST_DROPPED_ENDING * len(old)
    # Nearly as much again in their place is a new ending.
    return is_much and len(new) < len(old) - sum(map(len, dropped)) / 4


def _has_new_barrier(old: str, new: str) -> bool:
    return len(_BARRIER.findall(new)) > len(_BARRIER.findall(old))


def _telling_words(text: str) -> set[str]:
    """Return the words that are too long to be in every text. A character of an unspaced script has three bytes."""
    return {word for word in words_of(text) if len(word) > 4 or len(word.encode()) == 3 * len(word)}
