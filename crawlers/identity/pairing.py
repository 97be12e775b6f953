"""Pairs the items of a fetch with those that were seen before.

A wrong pair overwrites a record, and a missed one publishes it twice. So where neither is certain, a person is asked.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from crawlers.formats import Row
from crawlers.identity import links
from crawlers.identity.items import Item, KnownItem, are_related, without_numbers
from crawlers.identity.known import KnownRow
from crawlers.identity.occurrences import (
    FetchContext,
    Verdict,
    has_passed,
    has_same_long_body,
    is_next_occurrence,
    is_same_date,
    judge,
)
from crawlers.identity.recognition import find_edited

# With fewer words beside it, a number is what names an item, as in "Lot 12".
WORDS_BESIDE_A_COUNTER = 3
# The share of their letters that a word and its misspelling have in common.
TYPO_LIKENESS = 0.8
WEEK = timedelta(weeks=1)

Grouped = TypeVar("Grouped", bound=Item)
Known = TypeVar("Known", KnownRow, KnownItem)
# Items with equal keys are candidates. None is equal to nothing.
Key = Callable[[Item], Hashable | None]
Agreement = Callable[[Item, KnownItem], bool]


@dataclass(frozen=True, slots=True)
class Pairing:
    # For each item that is not new, the known item that it is.
    same: dict[Item, KnownItem]
    # For a new item, the known one that it may be on another date.
    unsure: dict[Item, KnownItem]
    # All that is now known of which pieces of the source's links are tokens.
    link_tokens: frozenset[str]
    fetch: FetchContext


def pair_rows(rows: Sequence[Row], earlier: Sequence[Row], moment: datetime, language: str | None) -> list[int | None]:
    """Say for each row which of the earlier ones it is, going by their text alone."""
    day = moment.date()
    fresh = [Item(row, day, language) for row in rows]
    known = [KnownItem(row, day, language, first_seen=day, last_seen=day) for row in earlier]
    numbers: dict[KnownItem | None, int] = {old: number for number, old in enumerate(known)}
    same = pair_items(fresh, known, moment).same
    return [numbers.get(same.get(new)) for new in fresh]


def pair_items(
    fresh: Sequence[Item],
    known: Sequence[KnownItem],
    moment: datetime,
    link_tokens: Collection[str] = (),
    has_binding_guids: bool = False,
    has_lasting_ids: bool = False,
) -> Pairing:
    """Pair items by the surest sign first: equal text, then identifiers, then names and dates, then words.

    `fresh` is in the source's order, and `known` oldest first. `moment` is the fetch's, in the crawler's zone.
    """
    fetch = FetchContext(
        moment, has_binding_guids=has_binding_guids or has_lasting_ids, has_lasting_ids=has_lasting_ids
    )
    pairer = _Pairer(fresh, known, fetch, frozenset(link_tokens))
    for new, old in zip(fresh, find_unchanged([new.row for new in fresh], pairer.listed), strict=True):
        if old:
            pairer.pair(new, old)
    pairer.follow_relative_days()
    if pairer.arriving and pairer.unpaired:
        pairer.learn_habits()
        pairer.pair_changed()
        pairer.pair_moved()
        pairer.pair_divided()
    return Pairing(pairer.same, pairer.unsure, pairer.link_tokens, pairer.fetch)


def find_unchanged(rows: Sequence[Row], listed: Sequence[Known]) -> list[Known | None]:
    """Return for each row a listed one with the same text, link and guid. Equal rows are paired in their order."""

    def key(row: Row) -> Hashable:
        return frozenset(row.parts.items()), row.link or None, row.guid or None

    waiting: dict[Hashable, list[Known]] = defaultdict(list)
    for old in reversed(listed):
        waiting[key(old.row)].append(old)
    keys = list(map(key, rows))
    for own, count in Counter(keys).items():
        if len(waiting[own]) > count:
            # Where some of them have left, it is those that are not published.
            waiting[own].sort(key=lambda old: not old.is_withdrawn)
    found: list[Known | None] = []
    for own in keys:
        equals = waiting[own]
        found.append(equals.pop() if equals else None)
    return found


def as_whole(row: Row) -> Hashable | None:
    """Give the `one_of` that its variants or dates would have. A row with a date is one occurrence itself."""
    if "date" in row.parts:
        return None
    return row.parts.get("title"), row.link


class _Pairer:
    """The items of one fetch, as far as they are paired. Each `pair_` method takes some from those that are left."""

    def __init__(
        self, fresh: Sequence[Item], known: Sequence[KnownItem], fetch: FetchContext, link_tokens: frozenset[str]
    ) -> None:
        self.fresh = fresh
        self.known = known
        self.fetch = fetch
        self.link_tokens = link_tokens
        self.listed = [old for old in known if old.is_listed]
        self.same: dict[Item, KnownItem] = {}
        self.unsure: dict[Item, KnownItem] = {}
        # What is left to pair, as ordered sets.
        self.arriving = dict.fromkeys(fresh)
        self.unpaired = dict.fromkeys(known)
        # The links and guids that can be believed, without their tokens.
        self.links: dict[Item, str | None] = {}
        self.guids: dict[Item, str | None] = {}
        # They go 1, 2, 3 down the list, and so may belong to a place in it.
        self.may_count_rows = False

    @property
    def leaving(self) -> list[KnownItem]:
        return [old for old in self.unpaired if old.is_listed]

    def follow_relative_days(self) -> None:
        """Pair a daily show's unchanged "Tomorrow" anew, if the row that had what is now tomorrow's date has left."""
        leaving = self.leaving
        if not leaving:
            return
        by_name = _group(self.same, lambda new: new.name)
        waiting = [old for old in leaving if old.name in by_name]
        while waiting:
            old = waiting.pop()
            day = old.when.first
            if day is None:
                continue
            for new in by_name[old.name]:
                former = self.same[new]
                if former.when.first != day and new.day_as_of(self.fetch.today) == day and new.time == old.time:
                    self.same[new] = old
                    del self.unpaired[old]
                    self.unpaired[former] = None
                    waiting.append(former)
                    break

    def learn_habits(self) -> None:
        """See what has become of the links, guids and stamps of items that are plainly the same."""
        plain = dict(self._unique_pairs(lambda item: item.content, self.leaving))
        for new, old in self._unique_pairs(self._by_name(_slot), self.leaving):
            plain.setdefault(new, old)
        staying = [*self.same.items(), *plain.items()]
        same_text = [(new, old) for new, old in staying if new.content == old.content]
        restamped = sum(new.row.published != old.row.published for new, old in same_text)
        self.fetch = replace(self.fetch, is_restamped=restamped >= max(2, len(same_text) / 2))
        if any(new.row.link != old.row.link for new, old in plain.items()):
            both = [(old.row.link, new.row.link) for new, old in staying if old.row.link and new.row.link]
            self.link_tokens |= links.find_tokens(both)

        everyone = [*self.fresh, *self.known]
        self.links = {item: links.without_tokens(item.row.link, self.link_tokens) for item in everyone}
        self.guids = {item: self._own_guid(item) for item in everyone}
        for identifiers in (self.links, self.guids):
            if self._are_unreliable(identifiers, staying):
                identifiers.clear()
            elif links.are_row_numbers([identifiers[new] for new in self.fresh]):
                self.may_count_rows = True

    def pair_changed(self) -> None:
        """Pair items that keep their date. A guid is believed about a new date too."""
        self._pair_by(self.guids.get, self._agree_by_guid)
        self._pair_returned()
        self._pair_by(self.links.get, self._agree_by_link)
        self._pair_by_name_and(_day)
        self._pair_by_name_and(_written_day)
        self._pair_lists_of_dates()
        self._pair_by(lambda item: item.content, self._agree_by_stamp, with_gone=False)
        self._pair_counters()
        self._pair_edited()
        self._pair_relinked()

    def pair_moved(self) -> None:
        """Pair items of one name on two dates, or leave them to a person."""
        self._pair_rescheduled()
        self._pair_shifted_series()
        for link_of in (self.links.get, self._undated_link()):
            for new, old in self._unique_pairs(link_of, list(self.unpaired)):
                if _are_namesakes(new, old) and not new.series:
                    self._follow(new, old, judge(new, old, self.fetch, self._repeats(old)))
        # A show that moves down a list gets another row number, even if no other row does.
        if self.may_count_rows and links.names_a_position(self.fresh[0].row.link):
            namesake = self._by_name()
        else:
            namesake = self._by_name(self._address)
        for new, old in self._unique_pairs(namesake, self.leaving, among_all=False):
            has_other_guid = self.guids.get(new) != self.guids.get(old)
            if new.when.text and old.when.text and not has_other_guid:
                verdict = judge(new, old, self.fetch, self._repeats(old))
                if verdict is not Verdict.ANOTHER and not is_same_date(new, old, self.fetch):
                    self._follow(new, old, Verdict.UNSURE)

    def pair_divided(self) -> None:
        """Let the first variant of a product, or the first date of an event, take the place of its single record."""
        members = _group(self.arriving, lambda new: new.row.one_of)
        for old in self.leaving:
            own = members.pop(as_whole(old.row), None)
            if own:
                self.pair(own[0], old)

    def pair(self, new: Item, old: KnownItem) -> None:
        self.same[new] = old
        del self.arriving[new], self.unpaired[old]

    def _follow(self, new: Item, old: KnownItem, verdict: Verdict) -> None:
        if verdict is Verdict.SAME:
            self.pair(new, old)
        elif verdict is Verdict.UNSURE:
            self.unsure[new] = old
            del self.arriving[new], self.unpaired[old]

    def _pair_by(self, key: Key, agree: Agreement, with_gone: bool = True) -> None:
        candidates = [old for old in self.unpaired if with_gone or old.is_listed]
        for new, old in self._unique_pairs(key, candidates):
            if agree(new, old):
                self.pair(new, old)

    def _unique_pairs(
        self, key: Key, candidates: Sequence[KnownItem], among_all: bool = True
    ) -> list[tuple[Item, KnownItem]]:
        """Return each arriving item with the one listed candidate that has its key, or else the latest that is gone.

        With `among_all`, no item that is paired already may have that key either.
        """
        if not candidates:
            return []
        arriving = _group(self.arriving, key)
        if not arriving:
            return []
        known = _group(candidates, key)
        shared = [value for value in arriving if value in known and len(arriving[value]) == 1]
        if shared and among_all:
            taken = _group([*self.same, *self.same.values()], key)
            shared = [value for value in shared if value not in taken]
        pairs = []
        for value in shared:
            listed = [old for old in known[value] if old.is_listed]
            if len(listed) <= 1:
                pairs.append((arriving[value][0], (listed or known[value])[-1]))
        return pairs

    def _by_name(self, *keys: Key) -> Key:
        """Make a key of an item's name and these further keys."""
        names = self._shared_names()

        def key(item: Item) -> Hashable | None:
            if not item.name or item.name not in names:
                return None
            values = [each(item) for each in keys]
            if None in values:
                return None
            return item.name, *values

        return key

    def _shared_names(self) -> set[frozenset[str]]:
        """Return the names that both sides have. Dates are dear to find, so they are looked for only there."""
        return {new.name for new in self.arriving} & {old.name for old in self.unpaired}

    def _own_guid(self, item: Item) -> str | None:
        """Return its guid, unless that repeats the link and so says no more."""
        guid = links.without_tokens(item.row.guid, self.link_tokens)
        if guid == self.links[item]:
            return None
        return guid

    def _are_unreliable(self, identifiers: dict[Item, str | None], staying: list[tuple[Item, KnownItem]]) -> bool:
        """Whether they pass from one item to another, as row numbers do, or are made anew at each fetch."""
        changed = [(new, old) for new, old in staying if identifiers[new] != identifiers[old]]
        if not changed:
            return False
        now = _group(self.fresh, identifiers.get)
        before = _group(self.listed, identifiers.get)
        for new, old in changed:
            for identifier in (identifiers[new], identifiers[old]):
                if len(now.get(identifier, ())) == len(before.get(identifier, ())) == 1:
                    return True
        return len(changed) >= max(2, len(staying) / 2)

    def _agree_by_guid(self, new: Item, old: KnownItem) -> bool:
        is_in_its_place = (
            self.fetch.has_lasting_ids and len(self.fresh) > 2 and self.links.get(new) == self.links.get(old)
        )
        if self.fetch.has_binding_guids and (is_in_its_place or not self.may_count_rows):
            return not has_passed(old, self.fetch) or are_related(new.name, old.name)
        if is_next_occurrence(new, old, self.fetch):
            return False
        if _are_namesakes(new, old) or (not self.may_count_rows and are_related(new.name, old.name)):
            return True
        return self.links.get(new) == self.links.get(old) and self._is_retitled(new, old)

    def _agree_by_link(self, new: Item, old: KnownItem) -> bool:
        if new.when.text and old.when.text and not is_same_date(new, old, self.fetch):
            return False
        if _are_namesakes(new, old):
            # Whether it is still the same if its stamp has moved, or its date has come or gone, is for `judge`.
            return bool(new.when.text and old.when.text)
        return not links.is_front_page(new.row.link or "") and self._is_retitled(new, old)

    def _is_retitled(self, new: Item, old: KnownItem) -> bool:
        """Whether items with one identifier and two names are one. The new one may have taken over a row number."""
        if self.may_count_rows and links.names_a_position(new.row.link):
            return False
        if new.when.text and old.when.text:
            has_same_slot = new.time == old.time and old.is_listed and _differ_in_title_only(new, old)
            return is_same_date(new, old, self.fetch) and (has_same_slot or not self.may_count_rows)
        if has_same_long_body(new, old) and not self._repeats(old):
            return True
        if new.row.published and old.row.published and not self.fetch.is_restamped:
            return new.stamped_on == old.stamped_on and (new.row.published == old.row.published or old.is_listed)
        return old.is_listed and not self.may_count_rows

    def _agree_by_name(self, new: Item, old: KnownItem) -> bool:
        if not is_same_date(new, old, self.fetch):
            return False
        if not self._are_told_apart(new, old):
            return True
        # The source has entered it anew, unless some field says that these are two.
        return new.text == old.text and new.time == old.time

    def _are_told_apart(self, new: Item, old: KnownItem) -> bool:
        """Whether the source gives them different links or guids."""
        if new.series and new.series == old.series:
            return False
        for identifiers in (self.guids, self.links):
            if identifiers.get(new) and identifiers.get(old):
                return identifiers[new] != identifiers[old]
        return False

    def _agree_by_stamp(self, new: Item, old: KnownItem) -> bool:
        if new.when.text:
            return is_same_date(new, old, self.fetch)
        return self.fetch.is_restamped or new.row.published == old.row.published

    def _pair_returned(self) -> None:
        """Pair items with the same text and identifiers. There may be several of a kind."""

        def key(item: Item) -> Hashable:
            return item.content, self.links.get(item), self.guids.get(item)

        waiting = _group(sorted(self.unpaired, key=lambda old: old.is_listed), key)
        for new in list(self.arriving):
            equals = waiting.get(key(new), [])
            for old in reversed(equals):
                if self._agree_by_stamp(new, old):
                    self.pair(new, old)
                    equals.remove(old)
                    break

    def _pair_by_name_and(self, date_of: Key) -> None:
        """Pair items of one name and date. Where there are several, the time and then the place tell them apart."""
        name_and_date = self._by_name(date_of)
        if _group(self.arriving, name_and_date).keys().isdisjoint(map(name_and_date, self.unpaired)):
            return
        self._pair_by(self._by_name(date_of, lambda item: (item.time, item.details)), self._agree_by_name)
        self._pair_by(self._by_name(date_of, lambda item: item.time), self._agree_by_name)
        self._pair_by(name_and_date, self._agree_by_name, with_gone=False)

    def _pair_lists_of_dates(self) -> None:
        """Pair items of one name that have a date in common, though their first has passed or changed."""
        if any("\n" in value for item in (*self.arriving, *self.leaving) for value in item.values.values()):
            self._pair_by(self._by_name(), self._share_a_date, with_gone=False)

    def _share_a_date(self, new: Item, old: KnownItem) -> bool:
        return bool(new.when.days & old.when.days) and not self._are_told_apart(new, old)

    def _pair_counters(self) -> None:
        """Pair items that differ only in a number, such as that of the seats that are left."""
        candidates = self._with_same_address(list(self.unpaired))
        pairs = [
            (new, old)
            for new, old in self._unique_pairs(lambda item: item.wording or None, candidates)
            if not self._are_told_apart(new, old) and self._agree_by_stamp(new, old) and new.time == old.time
        ]
        for new, old in pairs:
            is_counter = len(without_numbers(new.name)) >= WORDS_BESIDE_A_COUNTER and new.labels == old.labels
            if new.name == old.name or (old.is_listed and (is_counter or len(pairs) > 1)):
                self.pair(new, old)
        self._pair_by(self._by_name(_undated, lambda item: item.details), self._could_be_edited, with_gone=False)

    def _pair_edited(self) -> None:
        """Pair items whose words have been edited: by their date and time, or else by their likeness."""
        leaving = self._with_same_address(self.leaving)
        for new, old in self._unique_pairs(_slot, leaving, among_all=False):
            if new.time and self._could_be_edited(new, old):
                self.pair(new, old)
        leaving = [old for old in leaving if old in self.unpaired]
        if leaving and self.arriving:
            everyone = [*self.fresh, *leaving]
            for new, old in list(find_edited(list(self.arriving), leaving, everyone, self._could_be_edited)):
                self.pair(new, old)

    def _pair_relinked(self) -> None:
        """Pair items whose title has gained or lost words, and whose link has followed it."""
        coming = [old for old in self.leaving if old.values and old.time and not has_passed(old, self.fetch)]
        by_number = self._unique_pairs(lambda item: links.numbers_in(self.links.get(item)), self.leaving)
        for new, old in [*by_number, *self._unique_pairs(_slot, coming, among_all=False)]:
            is_extended = bool(new.name and old.name) and (new.name < old.name or old.name < new.name)
            if not (is_extended and new in self.arriving and old in self.unpaired):
                continue
            if self.guids.get(new) == self.guids.get(old) and self._agree_by_stamp(new, old):
                self.pair(new, old)

    def _pair_shifted_series(self) -> None:
        """Pair the occurrences of a calendar's series that now falls on another day of the week."""
        arriving = _group(self.arriving, lambda new: new.series)
        for series, leaving in _group(self.leaving, lambda old: old.series).items():
            news = deque(sorted(arriving.get(series, ()), key=_first_day))
            for old in sorted(leaving, key=_first_day):
                while news and _first_day(news[0]) <= _first_day(old) - WEEK:
                    news.popleft()
                if news and _first_day(news[0]) < _first_day(old) + WEEK and not has_passed(old, self.fetch):
                    self.pair(news.popleft(), old)

    def _with_same_address(self, candidates: Sequence[KnownItem]) -> list[KnownItem]:
        """Return those with an arriving item's link. As a rule there are none, and no words need to be looked at."""
        addresses = {self.links.get(new) for new in self.arriving}
        return [old for old in candidates if self.links.get(old) in addresses]

    def _could_be_edited(self, new: Item, old: KnownItem) -> bool:
        if self._are_told_apart(new, old) or bool(new.when.text) != bool(old.when.text):
            return False
        is_renumbered = new.name != old.name and without_numbers(new.name) == without_numbers(old.name)
        return not is_renumbered and _are_namesakes(new, old) and self._agree_by_stamp(new, old)

    def _pair_rescheduled(self) -> None:
        """Pair items that name the date which they had before."""
        moved = [new for new in self.arriving if new.row.previous_date]
        if not moved:
            return
        by_day = _group(self.unpaired, lambda old: str(old.when.first))
        for new in moved:
            earlier = [old for old in by_day.get(new.row.previous_date, []) if old in self.unpaired]
            namesakes = [old for old in earlier if _are_namesakes(new, old)]
            if len(namesakes) == 1:
                self.pair(new, namesakes[0])

    def _undated_link(self) -> Key:
        names = self._shared_names()

        def key(item: Item) -> str | None:
            if self.links.get(item) and item.name in names:
                return self._address(item)
            return self.links.get(item)

        return key

    def _repeats(self, item: KnownItem) -> bool:
        """Whether another known item has had its name and its address, on another day."""
        address = self._address(item)
        day = item.when.first or item.stamped_on
        return any(
            self._address(other) == address and (other.when.first or other.stamped_on) != day
            for other in self._known_by_name[item.name]
        )

    @cached_property
    def _known_by_name(self) -> dict[Hashable, list[KnownItem]]:
        return _group(self.known, lambda old: old.name)

    def _address(self, item: Item) -> str:
        link = self.links.get(item) or ""
        if item.when.first:
            return links.without_day(link, item.when.first)
        return link


def _group(items: Iterable[Grouped], key: Callable[[Grouped], Hashable | None]) -> dict[Hashable, list[Grouped]]:
    groups = defaultdict(list)
    for item in items:
        value = key(item)
        if value is not None:
            groups[value].append(item)
    return groups


def _are_namesakes(one: Item, other: Item) -> bool:
    """Whether they differ by a typo, or share over half of the shorter title: "Jazz Night" is not "Folk Night"."""
    if 2 * len(one.name & other.name) > min(len(one.name), len(other.name)):
        return True
    first = " ".join(sorted(one.name - other.name))
    second = " ".join(sorted(other.name - one.name))
    is_in_letters = first.isalpha() and second.isalpha()
    return is_in_letters and SequenceMatcher(None, first, second).ratio() >= TYPO_LIKENESS


def _differ_in_title_only(one: Item, other: Item) -> bool:
    return len({name for name, _ in one.details ^ other.details}) <= 1


def _first_day(item: Item) -> date:
    return item.when.first or item.read_on


def _day(item: Item) -> Hashable | None:
    return item.when.first


def _written_day(item: Item) -> Hashable | None:
    return item.when.text or None


def _undated(item: Item) -> Hashable | None:
    if item.when.text:
        return None
    return ()


def _slot(item: Item) -> Hashable:
    return item.when.text, item.time
