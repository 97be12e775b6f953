"""A made-up venue whose true programme is known on every day."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count, product

FIRST = (
    *("Paper", "Copper", "Static", "Velvet", "Harbour", "Silver", "Hollow", "Electric", "Quiet", "Northern"),
    *("Broken", "Golden", "Restless", "Little", "Crimson", "Wooden", "Distant", "Polar", "Rusty", "Wild"),
)
SECOND = (
    *("Lanterns", "Freight", "Bloom", "Choir", "Engines", "Swifts", "Pilots", "Orchard", "Tides", "Foxes"),
    *("Signals", "Mirrors", "Brass", "Ravens", "Meadow", "Anchors", "Quartet", "Giants", "Sisters", "Parade"),
)
HALLS = ("Main Hall", "Cellar", "Garden Room")
TIMES = ("15:00", "19:30", "20:00", "20:30", "21:00")
QUIZ = "Pub Quiz"
FURTHEST_DAYS = 200
# How often each thing happens to the programme, on an average day.
RATES = {"add": 0.3, "edit": 0.15, "move": 0.08, "cancel": 0.03, "remove": 0.06, "restore": 0.04}


@dataclass(eq=False)
class Show:
    number: int
    title: str
    day: date
    time: str
    hall: str
    # What its own page is called. The weekly quiz has one page for all its evenings.
    page: str
    seats: int
    is_cancelled: bool = False
    is_removed: bool = False


class Venue:
    def __init__(self, random, today):
        self.random, self.today = random, today
        self.shows = []
        self._numbers = count(101)
        self._acts = [" ".join(words) for words in product(FIRST, SECOND)]
        random.shuffle(self._acts)
        self._add_quiz(today + timedelta(days=random.randrange(7)))
        for _ in range(14):
            self.add()

    @property
    def listed(self):
        shows = [show for show in self.shows if show.day >= self.today and not show.is_removed]
        return sorted(shows, key=lambda show: (show.day, show.time, show.number))

    def go_on_to(self, day):
        days, self.today = (day - self.today).days, day
        if self._quiz.day < day:
            weeks = -((self._quiz.day - day).days // 7)
            self._add_quiz(self._quiz.day + timedelta(weeks=weeks))
        # One thing at a time happens to a show between two looks at it.
        self._untouched = [show for show in self.shows if show.title != QUIZ and (show.day - day).days > 1]
        for _ in range(days):
            for name, rate in RATES.items():
                if self.random.random() < rate:
                    getattr(self, name)()
        for show in self.listed:
            show.seats = max(2, show.seats - self.random.randrange(3))

    def add(self):
        number, pick = next(self._numbers), self.random.choice
        show = Show(number, self._acts.pop(), self._coming_day(), pick(TIMES), pick(HALLS), str(number), 300 + number)
        self.shows.append(show)

    def edit(self):
        if show := self._take(is_removed=False):
            match self.random.choice(["time", "hall", "title"]):
                case "time":
                    show.time = self.random.choice(TIMES)
                case "hall":
                    show.hall = self.random.choice(HALLS)
                case "title":
                    show.title = show.title.removesuffix(" with guests") + " with guests"

    def move(self):
        if show := self._take(is_removed=False):
            show.day = self.random.choice([show.day + timedelta(weeks=1), self._coming_day()])

    def cancel(self):
        if show := self._take(is_removed=False):
            show.is_cancelled = True

    def remove(self):
        if show := self._take(is_removed=False):
            show.is_removed = True

    def restore(self):
        if show := self._take(is_removed=True):
            show.is_removed = False

    def _take(self, is_removed):
        shows = [show for show in self._untouched if show.is_removed == is_removed]
        if not shows:
            return None
        show = self.random.choice(shows)
        self._untouched.remove(show)
        return show

    def _coming_day(self):
        return self.today + timedelta(days=self.random.randrange(3, FURTHEST_DAYS))

    def _add_quiz(self, day):
        self._quiz = Show(next(self._numbers), QUIZ, day, "20:00", "Cellar", "quiz", 60)
        self.shows.append(self._quiz)
