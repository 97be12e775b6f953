"""The text that a story's page shows: what trafilatura extracts, corrected by the paragraphs under the headline."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, filterfalse, islice, pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.stories.dates import datelines
from crawlers.stories.extraction import container_of, extract
from crawlers.stories.lines import TextLine, bare, kind_of, size_of
from crawlers.stories.metadata import leads_to
from crawlers.stories.outline import Outline

_CLUTTER_CLASS = re.compile(
    r"caption|credit|copyright|byline|newsletter|sign-?up|promo(?!t)|related|recommend|read-?(?:more|also|next)|consent"
    r"|outbrain|taboola|advert|breadcrumb|disclaimer|author|comment(?!ary)|cookie|popular|trending|most-?read"
    r"|replies|responses|kommentare|reacties|sr-only|visually-?hidden|screen-?reader"
    r"|(?<![a-z])(?:ads?|bio|share|sharing|tags|modal|popup|cta)(?![a-z])"
)
_LEAD_CLASS = re.compile(
    r"standfirst|intro|summary|excerpt|sub-?(?:head|title)|abstract|description|teaser|chap[oô]|perex|ingress|vorspann"
    r"|(?<![a-z])(?:lead|lede|dek|deck)(?![a-z])",
    re.IGNORECASE,
)
_COMMENTS_HEADING = re.compile(
    r"\W*\d* ?(?:(?:readers?\W{0,2} )?comments?|responses|replies|leave a (?:comment|reply)|kommentare?r?|commentaires?"
    r"|coment[aá]rios?|commenti|reacties|komentarze|комментари[ий]|评论|コメント)[\W\d]*",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"(?:by|von|par|por|door) [^.!?]{3,60}", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:\S+ ){5,}\S+(?<![ap]\.m)\.")
_LABEL = re.compile(r"[^:：]{3,25}[:：]\W*")

# Sizes of text.
_SHORTEST_LEAD = 40
_OPENING = 40
_USUAL_PARAGRAPH = 120
# Paragraphs count half when so much other prose stands between them and the headline.
_FAR_FROM_HEADLINE = 600
# So many paragraphs in a row are running text.
_RUN = 3
_MOST_LINES_BETWEEN = 6
# Shares of a text.
_LITTLE = 0.25
_MOST = 0.6


class ShownText(NamedTuple):
    paragraphs: list[str]
    is_under_headline: bool
    # The markup calls its one paragraph a lead or a summary.
    is_only_lead: bool = False


def shown_texts(tree: HtmlElement, outline: Outline) -> list[ShownText]:
    """Return the story's text. Where the two ways of finding it disagree, return what each has found."""
    if _is_plain(outline):
        body = _Body(outline, [outline.lines[place].text for place in outline.own])
    else:
        body = _Body(outline, extract(tree, outline))
    extracted = ShownText(body.as_extracted(), is_under_headline=False)
    if not body.paragraphs:
        return [extracted]
    paragraphs = body.mended()
    is_only_lead = len(paragraphs) == 1 and _is_named_lead(outline.lines[body.paragraphs[0]])
    mended = ShownText(paragraphs, outline.headline is not None, is_only_lead)
    if body.agrees_with_extract:
        return [mended]
    return [mended, extracted]


def _is_plain(outline: Outline) -> bool:
    """Tell whether all its prose is one run under the headline that ends its container, which leaves no choice."""
    own = outline.own
    if outline.headline is None or len(own) < _RUN or own[-1] - outline.headline > len(own) + _RUN:
        return False
    containers = {outline.lines[place].block.getparent() for place in own}
    following = outline.lines[own[-1] + 1 : own[-1] + 2]
    is_last = all(containers.isdisjoint(line.block.iterancestors()) for line in following)
    is_unbroken = own[-1] - own[0] < len(own)
    return len(containers) == 1 and is_unbroken and is_last


def _placed(texts: list[str], lines: list[TextLine], start: int) -> list[tuple[int | None, str]]:
    """Give each extracted text the place of its line. One that has several takes the next from `start` on."""
    places = defaultdict(list)
    for place in reversed(range(len(lines))):
        places[_opening(lines[place].text)].append(place)
    placed: list[tuple[int | None, str]] = []
    for text in texts:
        free = [] if text.startswith("|") else places[_opening(text)]
        while len(free) > 1 and free[-1] < start:
            free.pop()
        if len(free) > 1:
            placed.append((free.pop(), text))
        else:
            placed.append((next(iter(free), None), text))
    return placed


def _opening(text: str) -> str:
    return bare(text[: 3 * _OPENING])[:_OPENING]


class _Body:
    """The like paragraphs that follow the headline, in however many containers, and what belongs with them."""

    def __init__(self, outline: Outline, extracted: list[str]) -> None:
        self.outline = outline
        self.lines = outline.lines
        self.start = 0 if outline.headline is None else outline.headline + 1
        self.own = set(outline.own)
        self.datelines = {text for text, _ in datelines(outline) if not _SENTENCE.fullmatch(text)}
        # The elements around the headline and the extract are no clutter, whatever their names.
        self._cleared: set[HtmlElement] = set()
        # By element, as far as is known: whether it is in a box of clutter.
        self._in_clutter: dict[HtmlElement, bool] = {}
        if outline.headline is not None:
            self._clear(self.lines[outline.headline].block)
        self.placed = _placed(extracted, self.lines, self.start)
        self.extracted = {place for place, _ in self.placed if place is not None}
        self._clear_extract()
        self.end = self._find_end()
        self.paragraphs = self._main_paragraphs()
        shared = self.extracted.intersection(self.paragraphs)
        self.agrees_with_extract = self.size_of(shared) >= _LITTLE * self.size_of(self.paragraphs)

    def size_of(self, places: Iterable[int]) -> int:
        return sum(self.lines[place].size for place in places)

    def _clear(self, element: HtmlElement) -> None:
        self._cleared.update((element, *element.iterancestors()))
        self._in_clutter = dict.fromkeys(self._cleared, False)

    def _clear_extract(self) -> None:
        """Clear the container of most of the extracted prose, and that of each run of it."""
        prose = sorted(self.own & self.extracted)
        spans = [(one, other) for one, other in zip(prose, prose[_RUN - 1 :], strict=False) if other - one < _RUN]
        if len(prose) >= _RUN:
            spans.append((prose[len(prose) // 4], prose[3 * len(prose) // 4]))
        for one, other in spans:
            if self._is_in_clutter(self.lines[one].block):
                self._clear(container_of(self.lines[one], self.lines[other]))

    def _find_end(self) -> int:
        """Return the place at which the comments begin, or the next story of an endless page."""
        paragraphs = 0
        for place in range(self.start, len(self.lines)):
            line = self.lines[place]
            if line.is_prose and not (self._is_in_clutter(line.block) or _is_named_lead(line)):
                paragraphs += 1
            elif paragraphs and line.stands_out:
                if self.start and _is_next_headline(line, self.lines[self.start - 1]):
                    return place
                # Beside the byline, the number of comments is often a link or in bold.
                is_section = not line.is_link and (line.is_heading or paragraphs > 1)
                if is_section and _COMMENTS_HEADING.fullmatch(line.text):
                    return place
        return len(self.lines)

    def _main_paragraphs(self) -> list[int]:
        """Choose the kind of paragraph that has the most prose, and begins soon after the headline."""
        groups: dict[str, list[int]] = defaultdict(list)
        scores: dict[str, float] = defaultdict(float)
        weights: dict[str, float] = {}
        passed = 0
        for place in range(self.start, self.end):
            line = self.lines[place]
            if not line.is_prose:
                continue
            kind = _paragraph_kind(line)
            groups[kind].append(place)
            if place in self.own and not self._is_in_clutter(line.block):
                scores[kind] += line.size * weights.setdefault(kind, 1 / (1 + passed / _FAR_FROM_HEADLINE))
                passed += line.size
        if not scores:
            return []
        main = groups[max(scores, key=scores.__getitem__)]
        main = [place for place in main if not self._is_clutter(place)]
        for group in groups.values():
            if main and self._continues(main[-1], group):
                main = sorted({*main, *filterfalse(self._is_clutter, group)})
        return self._without_teasers(main)

    def _continues(self, last: int, group: list[int]) -> bool:
        """Tell whether paragraphs of another kind go on with the story. Comments and teasers come one at a time."""
        later = [place for place in group if place > last]
        if not later or later[0] - last > _MOST_LINES_BETWEEN:
            return False
        if _article_of(self.lines[later[0]]) is not _article_of(self.lines[last]):
            return False
        for start in range(min(len(later) - _RUN + 1, _MOST_LINES_BETWEEN)):
            run = later[start : start + _RUN]
            if run[-1] - run[0] < _RUN and self.size_of(run) >= _RUN * _USUAL_PARAGRAPH:
                return not any(map(self._is_clutter, run))
        return False

    def _without_teasers(self, paragraphs: list[int]) -> list[int]:
        """Cut off a list of teasers at the end. What follows a single link to another story goes on with this one."""
        last = max(self.own.intersection(paragraphs), default=self.end)
        tail = [place for place in paragraphs if place >= last]
        linked = sum(any(map(_opens_with_link, self.lines[one + 1 : other + 1])) for one, other in pairwise(tail))
        if linked > 1 and 2 * linked >= len(tail):
            return [place for place in paragraphs if place <= last]
        return paragraphs

    def _is_in_clutter(self, element: HtmlElement) -> bool:
        unknown = []
        for each in chain([element], element.iterancestors()):
            if each in self._in_clutter:
                break
            unknown.append(each)
        is_inside = self._in_clutter.get(each, False)
        for each in reversed(unknown):
            is_inside = is_inside or _is_clutter_box(each)
            self._in_clutter[each] = is_inside
        return self._in_clutter[element]

    def _is_clutter(self, place: int) -> bool:
        """Tell whether a line is a caption, a box beside the story or the like, or only points to another story."""
        line = self.lines[place]
        if self._is_in_clutter(line.block):
            return True
        if not line.links or line.is_heading:
            return False
        href, words = line.links[-1]
        is_pointer = line.is_link or bool(_LABEL.fullmatch(line.text.removesuffix(words)))
        is_sentence = line.text.endswith(".") and not words.endswith(".")
        return is_pointer and not is_sentence and leads_to(href, self.outline.url) != "away"

    def as_extracted(self) -> list[str]:
        """Return the extract without the headline, the dateline, the comments and lines of links."""
        headline = self.lines[self.start - 1].text if self.start else None
        has_prose = any(size_of(text) >= _USUAL_PARAGRAPH // 2 for _, text in self.placed)
        texts = []
        for place, text in self.placed:
            # The lines leave out what is named like a menu, and now and then a story is.
            is_wanted = has_prose
            if place is not None:
                is_wanted = place < self.end and not self.lines[place].is_link
            if headline and headline in text:
                # Where it finds nothing, trafilatura gives the whole page as one line.
                is_wanted = is_wanted and place is not None and self.lines[place].is_prose
            if is_wanted and text not in self.datelines:
                texts.append(text)
        return texts

    def mended(self) -> list[str]:
        """Return the extract without clutter, and with the lead, the paragraphs and the subheadings that it lacks."""
        chosen = {place for place in range(self.start, self.paragraphs[0]) if self._is_lead(place)}
        chosen.update(self.paragraphs, self._other_text())
        chosen.update(self._subheadings(chosen))
        # The lines have a table cell by cell, so its rows come from the extract, unless they hold paragraphs.
        long_openings = {_opening(self.lines[place].text) for place in chosen if self.lines[place].size > _OPENING}
        rows = defaultdict(list)
        before = self.start
        for place, text in self.placed:
            if place is not None:
                before = place
            elif text.startswith("|") and long_openings.isdisjoint(map(_opening, text.split("|"))):
                rows[before].append(text)
        texts = []
        for place in range(self.start, self.end):
            if place in chosen and self.lines[place].text not in self.datelines:
                texts.append(self.lines[place].text)
            if place in chosen or self.paragraphs[0] < place < self.paragraphs[-1]:
                texts += rows[place]
        return texts

    def _other_text(self) -> Iterator[int]:
        """Yield the lists, quotations and paragraphs of other kinds, among the paragraphs and after them."""
        first = self.paragraphs[0]
        last = self.paragraphs[-1]
        container = container_of(self.lines[first], self.lines[last])
        is_whole = self.size_of(self.paragraphs) >= _MOST * self.size_of(self.extracted)
        for place in range(first, self.end):
            line = self.lines[place]
            is_extracted = place in self.extracted and self.agrees_with_extract
            is_wanted = not self._is_clutter(place)
            if place <= last:
                is_wanted &= is_extracted or _is_running_text(line, self.agrees_with_extract)
            else:
                is_wanted &= is_extracted and (place in self.own or not line.is_prose)
                is_inside = container in (line.block, *line.block.iterancestors())
                if is_whole and not is_inside and not (is_wanted and line.is_prose):
                    return
            if is_wanted and (not line.is_heading or (is_extracted and _is_written_out(line))):
                yield place

    def _is_lead(self, place: int) -> bool:
        """Tell whether a line between the headline and the paragraphs is the story's beginning."""
        line = self.lines[place]
        is_extracted = place in self.extracted
        if line.is_link or _BYLINE.fullmatch(line.text) or self._is_clutter(place):
            return False
        if bare(line.text) == bare(self.lines[self.start - 1].text):
            return False
        if _paragraph_kind(line) == _paragraph_kind(self.lines[self.paragraphs[0]]):
            # A label with a number says when it was updated, or how long it takes to read.
            return line.is_prose or not re.search(r"\d", line.text)
        if is_extracted and _is_written_out(line):
            return True
        if line.size < _SHORTEST_LEAD:
            return False
        opening = _opening(line.text)
        if opening == _opening(self.lines[self.paragraphs[0]].text):
            return False
        if line.is_prose and line.block.tag == "p" and place == self.paragraphs[0] - 1:
            return True
        if opening in bare(self.outline.declared.description) or (is_extracted and line.block.tag == "li"):
            return True
        if line.block.tag == "h2" and place == self.start:
            return True
        return _is_named_lead(line)

    def _subheadings(self, chosen: set[int]) -> list[int]:
        """Return the headings that the story goes on under. The others are those of boxes that were left out."""
        found = []
        is_followed = False
        for place in range(max(chosen), max(self.start, self.paragraphs[0] - 2), -1):
            line = self.lines[place]
            if place in chosen:
                is_followed = True
            elif line.is_heading:
                is_other_story = line.is_link and place + 1 not in self.own
                if is_followed and not (is_other_story or self._is_in_clutter(line.block)):
                    found.append(place)
                else:
                    is_followed = False
            elif line.is_link:
                is_followed = False
        return [place for place in found if place > self.paragraphs[0] or self._is_beside_paragraphs(place)]

    def _is_beside_paragraphs(self, place: int) -> bool:
        return self.lines[place].block.getparent() is self.lines[self.paragraphs[0]].block.getparent()


def _paragraph_kind(line: TextLine) -> str:
    """Name a paragraph by its containers. Its own class often only gives it a large initial."""
    parent = line.block.getparent()
    if line.block.tag != "p" or parent is None:
        return kind_of(line.block, levels=2)
    return f"p {kind_of(parent, levels=2)}"


def _is_written_out(line: TextLine) -> bool:
    """Some lists have all their text in headings."""
    return line.is_prose or (line.is_heading and not line.is_link and line.size >= _USUAL_PARAGRAPH)


def _is_named_lead(line: TextLine) -> bool:
    around = (line.block, *islice(line.block.iterancestors(), 1))
    return any(_LEAD_CLASS.search(each.get("class", "")[:300]) for each in around)


def _opens_with_link(line: TextLine) -> bool:
    return bool(line.links) and (line.is_link or line.text.startswith(line.links[0][1]))


def _is_next_headline(line: TextLine, headline: TextLine) -> bool:
    """Tell whether a line is the headline of another article. Some stories have subheadings of the first rank."""
    if line.rank != 1 or kind_of(line.block, levels=2) != kind_of(headline.block, levels=2):
        return False
    return _article_of(line) is not _article_of(headline)


def _article_of(line: TextLine) -> HtmlElement | None:
    return next(line.block.iterancestors("article"), None)


def _is_running_text(line: TextLine, has_extract: bool) -> bool:
    """Tell whether a line that was not extracted is a short paragraph, a quotation or an item of a list."""
    if line.is_link:
        return False
    return line.block.tag in ("p", "li", "blockquote", "pre") or (line.is_prose and not has_extract)


def _is_clutter_box(element: HtmlElement) -> bool:
    if element.tag == "figure" and element.find(".//img") is not None:
        return True
    return _names_clutter(f"{element.get('class', '')} {element.get('id', '')}"[:300])


@lru_cache(maxsize=4096)
def _names_clutter(names: str) -> bool:
    # A name such as "has-ads", "tag-cookies" or "section--ads" says what an element has, and not what it is.
    own_names = [name for name in names.lower().split() if not re.match(r"(?:has|with|no|is|tag|category)[-_]", name)]
    return any(_CLUTTER_CLASS.search(name.partition("--")[0]) for name in own_names)
