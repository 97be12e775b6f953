"""The owner's screens of a study with 20,000 stories, each read by three: python -m benchmarks.studies"""

import os
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from benchmarks.growth import add_crawler
from benchmarks.polling_sources import document
from benchmarks.scratch import databases
from crawlers.studies.questions import CHOICE, NUMBER, PASSAGE, YES_OR_NO, StudyAnswers, StudyQuestion

if TYPE_CHECKING:
    from webapp.models.studies import Study

STORIES = 20_000
READERS = ("first", "second", "third")
TEXT = "The river rose overnight, and two people were hurt.\n" * 60
HURT = StudyQuestion("a", "hurt", "Was anyone hurt?", YES_OR_NO)
QUESTIONS = (
    HURT,
    StudyQuestion("b", "injured", "How many?", NUMBER, depends_on="a", only_if=("yes",)),
    StudyQuestion("c", "cause", "What caused it?", CHOICE, ("Rain", "Tide", "Wind")),
    StudyQuestion("d", "town", "In which town?", PASSAGE),
)


def main() -> None:
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    with databases() as use:
        use("studies")
        measure(fill())


def fill() -> "Study":
    from django.contrib.auth.models import User
    from django.utils.timezone import now

    from crawlers.serialization import to_data
    from crawlers.studies.outcomes import outcome_of
    from tests.support.server import SourceServer
    from webapp.models import Crawler, Record, SourceRow
    from webapp.models.studies import Assignment, Study, StudyStory
    from webapp.models.topics import Filing, Topic

    chance = random.Random(1)
    with SourceServer() as server:
        add_crawler(server.serve("/feed", document(0, 0, False)))
    crawler = Crawler.objects.get()
    like = Record.objects.values("version_id", "text", "values", "change", "updated_at")[0]
    topic = Topic.objects.create(name="Floods")
    study = Study.objects.create(topic=topic, question_data=to_data(QUESTIONS), readers_per_story=len(READERS))
    people = [User.objects.create_user(name) for name in READERS]
    study.readers.set(people)
    rows = SourceRow.objects.bulk_create(
        SourceRow(crawler=crawler, data={}, fetched_at=now(), first_seen=now()) for _ in range(STORIES)
    )
    Record.objects.bulk_create(Record(row=row, crawler=crawler, **like) for row in rows)
    Filing.objects.bulk_create(Filing(topic=topic, row=row, crawler=crawler, is_in=True, change=1) for row in rows)
    stories = []
    assignments = []
    for row in rows:
        usual = _answers(chance)
        given = [usual if chance.random() < 0.9 else _answers(chance) for _ in people]
        outcome = outcome_of(QUESTIONS, given, {}, len(people), TEXT)
        story = StudyStory(study=study, row=row, crawler=crawler, day=now().date(), title="Flood", text=TEXT, change=1)
        story.state = outcome.state
        story.is_disputed = bool(outcome.disputed)
        story.settled = outcome.settled
        stories.append(story)
        for place, person in enumerate(people):
            assignments.append(
                Assignment(story=story, reader=person, place=place, answers=given[place], finished_at=now())
            )
    StudyStory.objects.bulk_create(stories)
    Assignment.objects.bulk_create(assignments)
    return study


def _answers(chance: random.Random) -> StudyAnswers:
    start = chance.randrange(len(TEXT) - 50)
    answers: StudyAnswers = {"a": "no", "c": chance.choice(["Rain", "Tide", None]), "d": [start, start + 50]}
    if chance.random() < 0.5:
        return answers
    return {**answers, "a": "yes", "b": str(chance.randrange(1, 40))}


def measure(study: "Study") -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from webapp.services.studies import settling, studies

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_user("owner"))
    home = study.get_absolute_url()
    story = f"/stories/{settling.next_disputed(study)}"
    client.get(f"{home}/readers")
    for page in ("", "/agreement", "/disagreements?page=99", "/stories?q=flood", story, "/questions/c/remove"):
        _time(f"GET {home}{page}", partial(client.get, home + page))
    _time("A decision", partial(client.post, f"{home}{story}/a", {"answer-a": "no"}))
    _time("Rewording a question", partial(studies.edit_question, study, replace(HURT, wording="Hurt?")))
    _time("Renaming its field", partial(studies.edit_question, study, replace(HURT, name="harm")))
    _time("Adding a question", partial(studies.add_question, study, StudyQuestion("e", "road", "Closed?", YES_OR_NO)))
    _time("The rest of that, in the background", studies.catch_up)
    _time("Progress, with all stories being read", partial(client.get, home))


def _time(name: str, job: Callable[[], object]) -> None:
    started = time.process_time()
    status = getattr(job(), "status_code", 200)
    assert status < 400, name
    print(f"{name}: {1000 * (time.process_time() - started):,.0f} ms of processor time")


if __name__ == "__main__":
    main()
