"""Sorting and filtering 100,000 records of five fields, half of them still listed, by this process's processor time.

python -m benchmarks.selection [--postgresql]
"""

import random
import time

from benchmarks import scratch

RECORDS = 100_000
WORDS = ("Élan", "harbour", "Lights", "Quiz", "night", "Čech", "static", "Bloom", "copper", "Wire", "Nº 7", "trio")
FIELDS = [["date", "date"], ["time", "time"], ["title", "text"], ["hall", "text"], ["price", "price"]]
QUERIES = (
    "",
    "page=2000",
    "sort=date",
    "sort=date&page=2000",
    "sort=title&order=descending",
    "sort=price",
    "sort=_first_seen",
    "contains.title=elan",
    "from.date=2027-03-01&to.date=2027-03-31&is.hall=foyer&sort=time",
    "state=gone",
)


def main() -> None:
    with scratch.databases() as use:
        use("selection")
        from django.contrib.auth.models import User
        from django.test import Client

        client = Client(headers={"Host": "localhost"})
        client.force_login(User.objects.create_user("editor"))
        address = fill()
        client.get("/")
        for query in QUERIES:
            clock = time.monotonic()
            processor = time.process_time()
            assert client.get(f"{address}?{query}").status_code == 200
            took = f"{time.process_time() - processor:5.2f} s ({time.monotonic() - clock:.2f} s by the clock)"
            print(took, query or "the source's order")


def fill() -> str:
    from django.utils.timezone import now

    from webapp.models import Crawler, Record, SourceRow

    chance = random.Random(1)
    crawler = Crawler.objects.create(name="agenda", url="https://venue.example/", every="1h", record_count=RECORDS)
    version = crawler.versions.create(number=1, sample={}, marks={"types": FIELDS}, fields=FIELDS)
    seen = dict.fromkeys(("fetched_at", "first_seen", "last_seen"), now())
    rows = [SourceRow(crawler=crawler, data={}, listed=number % 2 == 0, **seen) for number in range(RECORDS)]
    records = []
    for row in SourceRow.objects.bulk_create(rows, 500):
        values = {
            "date": f"2027-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            "time": f"{chance.randint(10, 23)}:30",
            "price": f"{chance.randint(5, 150)}.50 EUR",
        }
        text = values | {"title": " ".join(chance.sample(WORDS, 5)), "hall": chance.choice(("Foyer", "Main Hall"))}
        columns = {"text": text, "values": values, "updated_at": row.fetched_at, "change": 1}
        records.append(Record(row=row, crawler=crawler, version=version, **columns))
    Record.objects.bulk_create(records, 500)
    crawler.order = [row.key for row in reversed(rows) if row.listed]
    crawler.save()
    return crawler.get_absolute_url()


if __name__ == "__main__":
    main()
