"""Tells an edit of a story from the lines that come and go in its text: adverts, counters and "3 hours ago"."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from lxml.html import HtmlElement

from crawlers.spider.overlap import ENDS_AS_SENTENCE
from crawlers.values.ages import find_age

# In characters.
LONGEST_ADVERT = 250
LONGEST_COUNTER = 100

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


def without_counters(text: str) -> str:
    return "\n".join(_without_counts(line) for line in text.split("\n") if not _is_counter(line))


def _differences(old: str, new: str) -> Iterator[tuple[list[str], list[str]]]:
    before = old.split("\n")
    after = new.split("\n")
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield before[start:end], after[new_start:new_end]


def _is_counter(line: str) -> bool:
    """Tell whether it is a line such as "Updated 3 hours ago" or "12 comments", which is no sentence."""
    return len(line) <= LONGEST_COUNTER and not ENDS_AS_SENTENCE.search(line) and _without_counts(line) != line


def _has_counted_on(before: str, after: str) -> bool:
    if _is_counter(before) or _is_counter(after):
        return not any(len(line) > LONGEST_COUNTER or ENDS_AS_SENTENCE.search(line) for line in (before, after))
    # In a sentence only the number beside such a word may differ: "Four were hurt two hours ago" can be corrected.
    return _without_counts(before) == _without_counts(after)


def _without_counts(line: str) -> str:
    if len(line) > LONGEST_ADVERT:
        return line
    age = find_age(line, None)
    if age and not age.is_day_name:
        line = line[: age.start] + line[age.end :]
    return _COUNT.sub("", line)
