"""Tells an item that has moved from the next occurrence of one that repeats."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import Enum

from crawlers.identity.items import Item, KnownItem, without_numbers

# A title of this many words names one story, where a shorter one may name a column or a show.
HEADLINE_WORDS = 4
NEXT_YEAR = timedelta(days=300)
# A source may be a day ahead of the crawler's clock, or turn to next week's show on the eve.
EVE = timedelta(days=1)
LEAST_SHARED_BODY = 0.5
LEAST_BODY_WORDS = 5
SAME_STORY_SHARE = 0.6


class Verdict(Enum):
    SAME = "the same item"
    ANOTHER = "another item"
    UNSURE = "a person must say"


@dataclass(frozen=True, slots=True)
class FetchContext:
    """What is known of the fetch in which the items came."""

    # On the clock of the crawler's time zone.
    moment: datetime
    # The source dates every row anew at each fetch, so those dates say nothing.
    is_restamped: bool = False
    # A calendar's UID binds, where a feed's guid is often given to the next item too.
    has_binding_guids: bool = False
    # They are ids of data, and have been seen to stay with their records. That counts even if they go 1, 2, 3.
    has_lasting_ids: bool = False

    @property
    def today(self) -> date:
        return self.moment.date()


def is_same_date(new: Item, old: KnownItem, fetch: FetchContext) -> bool:
    """Whether two items fall on the same day, or neither has a date."""
    # A list of dates loses those that have passed, and gains others.
    if new.when.days & old.when.days:
        return True
    if new.when.text != old.when.text:
        return False
    if not old.when.last or old.when.last >= fetch.today:
        return True
    # The same words can mean a later day by now, as "Tomorrow" and "11 Sep" do, but only in a row that is posted anew.
    if new.row.published and not fetch.is_restamped:
        return new.row.published == old.row.published
    return old.is_listed


def judge(new: Item, old: KnownItem, fetch: FetchContext, repeats: bool) -> Verdict:
    """Judge two items of one name and one address. `repeats` says that there have been others like them before."""
    if _repeats_its_stamp(new) and _repeats_its_stamp(old):
        return _judge_stamps(new, old, fetch, repeats)
    if new.when.text and old.when.text:
        if is_same_date(new, old, fetch):
            return Verdict.SAME
        return _judge_dates(new, old, fetch, repeats)
    if new.when.text or old.when.text:
        # As when its date gives way to "postponed", or is announced at last.
        if has_passed(old, fetch) and not old.is_listed:
            return Verdict.ANOTHER
        return Verdict.SAME
    return _judge_stamps(new, old, fetch, repeats)


def is_next_occurrence(new: Item, old: KnownItem, fetch: FetchContext) -> bool:
    """Whether the old item has taken place and the new one is a later edition. Then not even a guid is believed."""
    if not (new.when.text and has_passed(old, fetch)) or is_same_date(new, old, fetch) or old.is_called_off:
        return False
    step = _step(new, old)
    if step is None:
        return not old.is_listed
    return step > timedelta() and (not old.is_listed or _is_weekly(step) or step >= NEXT_YEAR)


def doubt_ends_on(new: Item, old: KnownItem, fetch: FetchContext) -> date | None:
    """Return the day after a weekly show, if the doubt is only whether it has turned to next week early."""
    step = _step(new, old)
    if step and _is_weekly(step) and old.when.last and fetch.today <= old.when.last <= fetch.today + EVE:
        return old.when.last + timedelta(days=1)
    return None


def _judge_dates(new: Item, old: KnownItem, fetch: FetchContext, repeats: bool) -> Verdict:
    """Judge two items whose dates differ."""
    if new.when.text == old.when.text:
        return Verdict.ANOTHER
    step = _step(new, old)
    is_past = has_passed(old, fetch)
    if not (old.when.last and step):
        return Verdict.ANOTHER if is_past else Verdict.SAME
    if step < timedelta():
        return Verdict.ANOTHER if is_past and not old.is_listed else Verdict.SAME
    if old.when.last > fetch.today + EVE:
        if repeats and _is_weekly(step):
            return Verdict.UNSURE
        return Verdict.SAME
    if repeats:
        return Verdict.ANOTHER
    if is_past:
        return _judge_after_its_day(new, old, fetch, step)
    if _is_weekly(step) or old.when.last == fetch.today:
        return Verdict.UNSURE
    return Verdict.SAME


def _judge_after_its_day(new: Item, old: KnownItem, fetch: FetchContext, step: timedelta) -> Verdict:
    """Judge an item that comes with a later date when the old one has passed. It may have been postponed."""
    assert new.when.first
    assert old.when.first
    assert old.when.last
    if step >= NEXT_YEAR or (_is_weekly(step) and not old.is_called_off):
        return Verdict.ANOTHER
    was_announced = old.first_seen < old.when.first or new.when.first > fetch.today
    if not was_announced:
        # The date is one of publication, as on a page of news.
        if _is_one_story(new, old) and _has_same_body(new, old):
            return Verdict.SAME
        return Verdict.UNSURE
    if old.is_called_off or (old.is_listed and old.last_seen < old.when.last):
        return Verdict.UNSURE
    return Verdict.ANOTHER


def _judge_stamps(new: Item, old: KnownItem, fetch: FetchContext, repeats: bool) -> Verdict:
    """Judge two items that have no date but that of their publication."""
    before = old.stamped_on
    after = new.stamped_on
    if fetch.is_restamped or not (before and after) or after <= before or before > fetch.today + EVE:
        return Verdict.SAME
    has_same_body = _has_same_body(new, old)
    if _is_weekly(after - before):
        if has_same_body and not repeats:
            return Verdict.UNSURE
        return Verdict.ANOTHER
    if _is_one_story(new, old) and (has_same_body or not repeats):
        return Verdict.SAME
    if repeats or new.name != old.name:
        return Verdict.ANOTHER
    if has_same_body:
        return Verdict.SAME
    return Verdict.UNSURE


def _repeats_its_stamp(item: Item) -> bool:
    """Whether its only date is that of its stamp, as in a story that begins "Updated 8 January"."""
    return item.when.is_mention and item.when.first is not None and item.when.first == item.stamped_on


def has_passed(old: KnownItem, fetch: FetchContext) -> bool:
    if old.when.last == fetch.today:
        return "" < old.time < f"{fetch.moment:%H:%M}"
    return old.when.last is not None and old.when.last < fetch.today


def _step(new: Item, old: Item) -> timedelta | None:
    if new.when.first and old.when.first:
        return new.when.first - old.when.first
    return None


def _is_weekly(step: timedelta) -> bool:
    return step.days % 7 == 0


def _is_one_story(new: Item, old: Item) -> bool:
    return len(without_numbers(new.name & old.name)) >= HEADLINE_WORDS


def has_same_long_body(new: Item, old: Item) -> bool:
    """Whether they say so much of the same, besides their titles, that they are one story."""
    one = _body(new)
    other = _body(old)
    return len(one & other) >= max(LEAST_BODY_WORDS, SAME_STORY_SHARE * max(len(one), len(other)))


def _has_same_body(new: Item, old: Item) -> bool:
    one = _body(new)
    other = _body(old)
    return len(one & other) >= LEAST_SHARED_BODY * min(len(one), len(other))


def _body(item: Item) -> frozenset[str]:
    """Return the words besides its title and its date."""
    return item.words - item.name - set(item.when.text.split())
