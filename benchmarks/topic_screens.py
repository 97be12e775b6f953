"""Topics through the application: how long their screens take, or how well rare ones are found.

python -m benchmarks.topic_screens [--postgresql] [--accuracy RARE_TOPICS]

RARE_TOPICS is a folder with stories.jsonl (`text` and `labels`) and words.json (each topic's words to start from).
"""

import argparse
import json
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

from benchmarks import search
from benchmarks.scratch import databases
from crawlers.topics import sentences
from tests.support.feeds import Feed
from tests.support.server import SourceServer

SIZES = (2000, 50_000)
STORIES_A_FEED = 1000
SUBJECT = "flood dyke river rainfall pumps sandbags embankment evacuation sluice drainage"
ONE_MEMBER_IN = 1000
ANSWERS = (0, 20, 40)
ASKED_AT_ONCE = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", type=Path)
    parser.add_argument("--postgresql", action="store_true")
    folder = parser.parse_args().accuracy
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    print("With the sentence model" if sentences.fetch() else "By words alone")
    with databases() as use:
        if folder:
            use("accuracy")
            measure_accuracy(folder)
            return
        for size in SIZES:
            use(size)
            store(islice(made_up_stories(), size))
            print(f"{size:,} stories, in milliseconds of processor time")
            time_screens()


def made_up_stories() -> Iterator[str]:
    chance = random.Random(0)
    for number, (title, text, _) in enumerate(search.texts()):
        if number % ONE_MEMBER_IN == 0:
            words = SUBJECT.split()
            yield f"{chance.choice(words)} {title}\n{' '.join(chance.choices(words, k=30))} {text}"
        else:
            yield f"{title}\n{text}"


def store(stories: Iterable[str]) -> None:
    """Crawl the stories from feeds. The first line of each is its title."""
    from tests.support.crawlers import add_crawler
    from webapp.services.search import index

    numbered = enumerate(story.partition("\n") for story in stories)
    while batch := list(islice(numbered, STORIES_A_FEED)):
        items = [{"guid": f"s{number}", "title": title, "description": text} for number, (title, _, text) in batch]
        with SourceServer() as server:
            add_crawler(Feed(server, items).url, name=items[0]["guid"])
    index.catch_up()


def time_screens() -> None:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.utils.timezone import now

    from webapp.models import Workspace
    from webapp.models.topics import Topic
    from webapp.services.topics import filing, topics

    def timed(name: str, action: Callable[[], object]) -> None:
        # As if a crawler process were there, whose jobs are done below.
        Workspace.set(heartbeat_at=now())
        started = time.process_time()
        result = action()
        print(f"  {name:32}{1000 * (time.process_time() - started):8.0f}", flush=True)
        assert getattr(result, "status_code", 200) == 200

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(username="timer", is_superuser=True)[0])
    client.get("/topics")
    form = {"name": "Floods", "words": "flood, dyke, river", "excluded": "regatta"}
    timed("the effect of words", lambda: client.post("/topics", form, headers={"HX-Request": "true"}))
    timed("making the topic", lambda: client.post("/topics", form, follow=True))
    topic = Topic.objects.get()
    print(f"  {topics.filed(topic).count()} records are filed at once")
    timed("refiling all, in the background", filing.catch_up)
    print(f"  {topics.filed(topic).count()} records are filed in the end")
    address = topic.get_absolute_url()
    timed("Topics", lambda: client.get("/topics"))
    timed("Records", lambda: client.get(address))
    timed("Teach", lambda: client.get(f"{address}/teach"))
    row = topics.question(Topic.objects.get())
    timed(
        "an answer, with the next page", lambda: client.post(f"{address}/ticks/{row}", {"answer": "out"}, follow=True)
    )
    timed("learning it, in the background", filing.learn_stale_topics)


def measure_accuracy(folder: Path) -> None:
    """Learn among one half of the stories, and test on the other."""
    from webapp.models import SourceRow
    from webapp.services.topics import filing, learning, topics

    with (folder / "stories.jsonl").open(encoding="utf-8") as lines:
        stories = [json.loads(line) for line in lines]
    random.Random(0).shuffle(stories)
    pool = stories[::2]
    store(story["text"] for story in pool)
    rows = SourceRow.objects.all()
    labels_of = {row.pk: pool[int(row.data["guid"].removeprefix("s"))]["labels"] for row in rows}
    results = []
    for name, words in json.loads((folder / "words.json").read_text("utf-8")).items():
        topic = topics.create(name, words)
        scores = []
        for answers in range(0, ANSWERS[-1] + 1, ASKED_AT_ONCE):
            filing.relearn(topic.pk)
            topic.refresh_from_db()
            if answers in ANSWERS:
                model = learning.model_of(topic)
                assert model
                verdicts = [(bool(model.classify(story["text"])), name in story["labels"]) for story in stories[1::2]]
                scores.append(2 * sum(map(all, verdicts)) / sum(map(sum, verdicts)))
            for row in topic.questions[:ASKED_AT_ONCE]:
                topics.tick(topic, row, "in" if name in labels_of[row] else "out")
        results.append(scores)
        print(f"{name:16}", *(f"{score:.3f}" for score in scores), flush=True)
    print(f"F1 after {ANSWERS} answers:", *(f"{mean(scores):.3f}" for scores in zip(*results, strict=True)))


if __name__ == "__main__":
    main()
