"""What matching needs to know of a record, in a form that is stored."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from crawlers.addresses import host_of, normalised, target_of
from crawlers.exports.records import ExportedRecord, timestamp
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from crawlers.field_names import words_of
from crawlers.merging.places import LONGEST_PLACE, Place, PlaceLikeness, compare_places, read_place
from crawlers.merging.story_sketches import sketch_of
from crawlers.merging.times import Showing, showings_of
from crawlers.merging.title_parts import LONGEST_TITLE, read_title
from crawlers.merging.titles import TitleLikeness, compare_titles
from crawlers.merging.words import in_latin, words_in
from crawlers.notices.finding import mentions_status

MOST_FORMER = 3
MOST_REFERENCES = 4
SHORTEST_CODE = 6
SHORTEST_WORD_IN_A_LINK = 4
# Some sources list nothing of today, and turn to the next day early.
EVE = timedelta(days=2)

# A number that is more than a year or a page's, or a long run of letters and digits.
_IDENTIFIER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?:[01]\d[0-3]\d)?(?!\d))\d{3,}|(?=[a-z]*\d[a-z]+\d)[a-z\d]{8,}")
# Unlike a source's own ids, these are the same everywhere.
_CODE_NAMES = frozenset(("isbn", "ean", "gtin", "upc", "doi", "ecli", "citation", "mpn"))
# A link of these is that of many events.
_ABOUT_OTHERS = frozenset((*PLACE_MEANINGS, "organizer", "category", "author", "company", "image", "performer"))


@dataclass(frozen=True, slots=True)
class ProfileSource:
    """The crawler that a record is from."""

    id: int
    name: str
    url: str = ""
    is_site: bool = False


@dataclass(frozen=True, slots=True)
class Dropping:
    """The runs between which a source dropped a show that was still to come, in seconds since 1970."""

    last_seen: float
    found_at: float


@dataclass(frozen=True, slots=True)
class Profile:
    """One source's statement about a thing. It is stored with `crawlers.serialization`.

    Texts are as the source wrote them, so that a later release may read them better.
    """

    # The record's.
    id: str
    source: int
    is_listed: bool
    title: str
    # Who performs, or else a subtitle.
    subtitle: str = ""
    location: str = ""
    hall: str = ""
    address: str = ""
    town: str = ""
    # The source's name and host, which may be those of the venue.
    hints: tuple[str, ...] = ()
    showings: tuple[Showing, ...] = ()
    # Links and codes that seem to be this thing's alone.
    references: tuple[str, ...] = ()
    # The sketch of a news story, which is then all that is compared.
    story: str = ""
    # What its source said before, the latest first, and when the source last moved it.
    former: "tuple[Profile, ...]" = ()
    moved_at: str = ""
    link: str = field(default="", compare=False)
    # When it came to its source, or last returned to it, in seconds since 1970.
    came_at: float = field(default=0, compare=False)
    dropped: Dropping | None = field(default=None, compare=False)

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.hall, self.location, self.address, self.town)))

    @property
    def place_texts(self) -> tuple[str, str, str, str]:
        return self.location, self.hall, self.address, self.town

    def read_place(self) -> Place:
        return read_place(*self.place_texts)

    @property
    def day(self) -> int:
        """The ordinal of its first day, or 0."""
        return min((showing.day for showing in self.showings), default=0)

    @property
    def start(self) -> str:
        """Its first day, or its first moment in UTC. Blank if it has no date."""
        if not self.showings:
            return ""
        first = self.showings[0]
        if first.start is None:
            return date.fromordinal(first.day).isoformat()
        return first.begins.isoformat()


def profile_of(record: ExportedRecord, source: ProfileSource) -> Profile:
    """Describe a record whose fields are lined up."""
    texts = _texts_by_meaning(record)
    named = [*texts["title"], *texts["performer"], *texts["subtitle"]]
    title, subtitle, *_ = [*(named or [_any_title(record, texts)]), ""]
    location, hall, address, town = (", ".join(texts[meaning])[:LONGEST_PLACE] for meaning in PLACE_MEANINGS[:4])
    source_url = normalised(source.url)
    host = ""
    if source_url:
        host = host_of(source_url).rpartition(".")[0]
    showings = showings_of(record)
    return Profile(
        id=record.id,
        source=source.id,
        is_listed=record.state == "listed",
        title=title[:LONGEST_TITLE],
        subtitle=subtitle[:LONGEST_TITLE],
        location=location,
        hall=hall,
        address=address,
        town=town,
        hints=(source.name, host),
        showings=showings,
        references=tuple(dict.fromkeys(_references(record, title, source_url)))[:MOST_REFERENCES],
        story=sketch_of(record, source.is_site),
        link=record.link or "",
        came_at=record.first_seen.timestamp(),
        dropped=_dropping(record, showings),
    )


def _dropping(record: ExportedRecord, showings: tuple[Showing, ...]) -> Dropping | None:
    if record.state == "gone" and record.left_at and showings and record.left_at + EVE < showings[0].begins:
        return Dropping(record.last_seen.timestamp(), record.left_at.timestamp())
    return None


def _texts_by_meaning(record: ExportedRecord) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for name, type, text, _ in record.fields():
        meanings = meanings_of(record.meanings.get(name) or name)
        # The words of a link count only where they are known to be the title or the venue.
        is_text = type == "text" or (type == "link" and name in record.meanings)
        if is_text and meanings and text.strip():
            texts[meanings[0]].append(record.in_one_line(name, text))
    return texts


def _any_title(record: ExportedRecord, texts: dict[str, list[str]]) -> str:
    """Give the first text that is not just a place, a genre or the like."""
    others = {text for meaning in (*PLACE_MEANINGS, "category", "status", "price") for text in texts[meaning]}
    candidates = [record.in_one_line(name, text) for name, type, text, _ in record.fields() if type == "text"]
    return next((text for text in candidates if text not in others), "")


def _references(record: ExportedRecord, title: str, source_url: str | None) -> Iterator[str]:
    links = [record.link]
    for name, type, text, value in record.fields():
        meanings = meanings_of(record.meanings.get(name) or name)
        if "docket" in meanings or not _CODE_NAMES.isdisjoint(words_of(name)):
            code = "".join(words_in(in_latin(text[:LONGEST_TITLE])))
            if len(code) >= SHORTEST_CODE and not code.isalpha():
                yield code
        elif (type == "link" or text.startswith("http")) and _ABOUT_OTHERS.isdisjoint(meanings):
            links.append((value or "").partition("\n")[0])
    for link in filter(None, links):
        url = normalised(link)
        if url and url != source_url and _is_of_one_thing(url, title):
            yield host_of(url) + target_of(url).rstrip("/")


def _is_of_one_thing(url: str, title: str) -> bool:
    """Return whether an address has an id or a word of the title, unlike that of a box office or an agenda."""
    target = target_of(url).lower()
    if _IDENTIFIER.search(target):
        return True
    return any(len(word) >= SHORTEST_WORD_IN_A_LINK and word in target for word in read_title(title).names)


def revised(old: Profile, new: Profile, at: datetime) -> Profile:
    """Give the new profile what has to be remembered of the old one. `at` is when the record changed."""
    has_returned = new.is_listed and not old.is_listed
    new = replace(new, came_at=at.timestamp() if has_returned else old.came_at)
    if new.story or _has_rolled_on(old, new, at):
        return new
    before = _completed(replace(old, former=(), moved_at=""), new)
    moved_at = old.moved_at
    if _has_moved(before, new):
        if _names_another_show(before, new):
            return new
        moved_at = timestamp(at)
    former = {_statement(each): each for each in (before, *(_completed(each, new) for each in old.former))}
    former.pop(_statement(new), None)
    kept = list(former.values())
    # A source that has not caught up most often says what was said first.
    del kept[MOST_FORMER - 1 : -1]
    return replace(new, former=tuple(kept), moved_at=moved_at)


def _has_rolled_on(old: Profile, new: Profile, at: datetime) -> bool:
    """Return whether a record that has had its day now stands for the next time, as that of a weekly quiz may."""
    if not old.showings or not new.showings:
        return False
    last = old.showings[-1]
    return new.showings[0].day > last.last_day and at >= last.begins


def _completed(old: Profile, new: Profile) -> Profile:
    """Add what was only left unsaid, so that the old statement fits nothing that the new one rules out."""
    is_untimed = all(showing.start is None for showing in old.showings)
    has_same_days = [showing.day for showing in old.showings] == [showing.day for showing in new.showings]
    if not old.showings or (is_untimed and has_same_days):
        old = replace(old, showings=new.showings)
    if not old.place:
        old = replace(old, location=new.location, hall=new.hall, address=new.address, town=new.town)
    return old


def _has_moved(old: Profile, new: Profile) -> bool:
    return old.start != new.start or compare_places(old.read_place(), new.read_place()) <= PlaceLikeness.OTHER_HALL


def _names_another_show(old: Profile, new: Profile) -> bool:
    """A source may give the id of one show to the next. A notice in place of the title names none."""
    one, other = (read_title(f"{each.title} | {each.subtitle}") for each in (old, new))
    return compare_titles(one, other).likeness is TitleLikeness.UNLIKE and not mentions_status(new.title)


def _statement(profile: Profile) -> tuple[object, ...]:
    return read_title(profile.title).words, profile.place, profile.start
