"""Work is counted in calls, which unlike seconds are the same on a busy machine."""

import cProfile

import crawlers
from benchmarks.timing import forget_values
from benchmarks.venue import acts


def season(dates):
    def production(title, count):
        lines = ""
        for number, (day, time, *_) in enumerate(acts(count)):
            badge = '<b class="badge">Sold out</b>' if number % 4 == 3 else ""
            lines += f'<li><span class="day">{day}</span> <span class="time">{time}</span> {badge}'
            lines += f' <a href="/tickets/{title}/{number}">Tickets</a></li>'
        return f"<article><h3>{title}</h3><ul>{lines}</ul></article>"

    productions = production("Hamlet", 3) + production("Faust", dates) + production("Lear", 2)
    return crawlers.read(f'<html lang="en"><body>{productions}</body></html>'.encode(), url="https://example.org/")


def test_ten_times_the_dates_of_one_production_take_ten_times_the_work():
    days, times, *_ = map(list, zip(*acts(3), strict=True))
    extractor = crawlers.learn(
        season(4),
        [{"marks": {"title": "Hamlet", "date": days, "time": times, "tickets": ["Tickets"] * 3}}],
        types={"date": "date", "time": "time", "tickets": "link"},
        many=["date", "time", "tickets"],
        rules=[{"find": "status"}],
        record_for_each="date",
    )

    def calls(dates):
        forget_values()
        profile = cProfile.Profile()
        assert len(profile.runcall(extractor.extract, season(dates)).records) == dates + 5
        return sum(entry.callcount for entry in profile.getstats())

    calls(4)  # What is loaded on first use is not counted.
    assert calls(400) < 10 * calls(40)
