"""Made-up lists whose dates have no year, followed through runs as a crawler follows them."""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta

from crawlers.values import Context, read_column

AGENDAS = ("ordered", "reversed", "grouped", "unordered")
ARCHIVES = ("news", "oldest first")


@dataclass(frozen=True)
class Item:
    number: int
    day: date
    # The days on which it is listed.
    comes: date
    goes: date
    hall: int
    rank: float


@dataclass(frozen=True)
class Source:
    shape: str
    months: int
    kept_days: int
    has_weekdays: bool
    title: str
    start: date
    items: list[Item]

    def __str__(self):
        return f"{self.shape}, {self.months} months, {self.kept_days} days kept, from {self.start}"

    def listed(self, today):
        items = [item for item in self.items if item.comes <= today <= item.goes]
        if self.shape == "grouped":
            return sorted(items, key=lambda item: (item.hall, item.day))
        if self.shape == "unordered":
            return sorted(items, key=lambda item: item.rank)
        return sorted(items, key=lambda item: item.day, reverse=self.shape in ("reversed", "news"))

    def text(self, item):
        return f"{item.day:%a %d %b}" if self.has_weekdays else f"{item.day:%d %b}"


def made_up(seed, shape=None, months=None, kept_days=None, rows=None, has_weekdays=None, title=""):
    """What is not given is drawn. One agenda item in five is announced late."""
    draw = random.Random(seed)
    shape = shape or draw.choice(AGENDAS + ARCHIVES)
    months = months or draw.randint(1, 14)
    if kept_days is None:
        kept_days = draw.choice((0, 0, 7, 30)) if shape in AGENDAS else 0
    if has_weekdays is None:
        has_weekdays = draw.random() < 0.15
    start = date(2027, 1, 1) + timedelta(draw.randrange(4 * 365))
    reach, halls = round(months * 30.4), draw.randint(2, 4)
    spacing = reach / (rows or draw.randint(20, 60))
    earliest, latest = -reach - kept_days, 365 + reach
    items = []
    for number in range(round((latest - earliest) / spacing)):
        day = start + timedelta(draw.randint(earliest, latest))
        if shape in ARCHIVES:
            comes, goes = day + timedelta(draw.choice((0, 0, 0, 1, 5))), day + timedelta(reach)
        else:
            notice = draw.randint(3, reach) if draw.random() < 0.2 else reach
            comes, goes = day - timedelta(notice), day + timedelta(kept_days)
        items.append(Item(number, day, comes, goes, draw.randrange(halls), draw.random()))
    return Source(shape, months, kept_days, has_weekdays, title, start, items)


@dataclass
class Follower:
    """Keeps what a crawler keeps: each row's first day, its published value, and what is settled."""

    source: Source
    listed: list[Item] = field(default_factory=list)
    first_seen: dict[Item, date] = field(default_factory=dict)
    published: dict[Item, str] = field(default_factory=dict)
    doubted: set[Item] = field(default_factory=set)
    settled: dict[str, str] = field(default_factory=dict)

    @property
    def wrong(self):
        return [item for item, value in self.published.items() if value != item.day.isoformat()]

    @property
    def waiting(self):
        return [item for item in self.first_seen if item not in self.published]

    def read(self, items, is_run=False):
        earlier = [None if is_run else self.published.get(item) for item in items]
        return read_column(
            [self.source.text(item) for item in items],
            "date",
            language="en",
            todays=[self.first_seen[item] for item in items],
            settled=self.settled,
            title=self.source.title if is_run else "",
            contexts=[Context(earlier=value and date.fromisoformat(value)) for value in earlier],
        )

    def run(self, today):
        self.listed = items = self.source.listed(today)
        for item in items:
            self.first_seen.setdefault(item, today)
        self._store(items, self.read(items, is_run=True))

    def run_for_a_year(self, every):
        for days in range(0, 366, every):
            self.run(self.source.start + timedelta(days))

    def reread(self, batch=50):
        """As after new marks: all rows that were ever listed, in the order in which they came."""
        items = list(self.first_seen)
        for start in range(0, len(items), batch):
            some = items[start : start + batch]
            self._store(some, self.read(some))

    def answer(self):
        """As a person would in Review, who sees one row and knows the source."""
        options = self.read(self.waiting[:1]).question.options
        answer = "around" if self.source.kept_days else "ahead"
        if self.source.shape in ARCHIVES:
            answer = "past"
        self.settled = next(settled for _, settled in options if settled["years"] == answer)
        self._store(self.listed, self.read(self.listed))
        self.reread()

    def _store(self, items, column):
        self.settled = column.settled
        for item, value in zip(items, column.values, strict=True):
            if value:
                self.published.setdefault(item, value)
            elif item not in self.published:
                self.doubted.add(item)
