"""The owner's word on a story: the readers' answers side by side, deciding a question, and taking that back."""

from dataclasses import dataclass

from django.db import transaction

from crawlers import FieldmarkError
from crawlers.studies.entries import entries_of, read_entry
from crawlers.studies.questions import SUBJECT, YES, StudyAnswer, StudyQuestion, counted_answers
from webapp.models.studies import Study, StudyStory
from webapp.services.studies import outcomes, stories


@dataclass(frozen=True, slots=True)
class ComparedQuestion:
    """One question at one story. Answers are entries, which are blank where there is none."""

    question: StudyQuestion
    # The name and the answer of each who has finished the story.
    given: list[tuple[str, str]]
    settled: str
    decided: str
    is_disputed: bool
    # Whether the settled answers lead to it. Only then can it be decided.
    is_asked: bool

    @property
    def lacks_a_reader(self) -> bool:
        return self.is_disputed and not all(entry for _, entry in self.given)


def compare(study: Study, story: StudyStory) -> list[ComparedQuestion]:
    """List the questions that are asked of a story, or that any of its readers was asked."""
    outcome = outcomes.outcome_now(study, story)
    finished = sorted((each for each in story.assignments.all() if each.finished_at), key=lambda each: each.reader_name)
    submissions = [(each.reader_name, entries_of(counted_answers(study.questions, each.answers))) for each in finished]
    settled = entries_of(outcome.settled)
    decided = entries_of(story.decisions)
    is_on_subject = outcome.settled.get(SUBJECT.id) == YES
    compared = []
    for question in (SUBJECT, *study.questions):
        is_asked = question == SUBJECT or (is_on_subject and question.applies(outcome.settled))
        if is_asked or any(question.id in entries for _, entries in submissions):
            compared.append(
                ComparedQuestion(
                    question,
                    given=[(name, entries.get(question.id, "")) for name, entries in submissions],
                    settled=settled.get(question.id, ""),
                    decided=decided.get(question.id, ""),
                    is_disputed=question.id in outcome.disputed,
                    is_asked=is_asked,
                )
            )
    return compared


@transaction.atomic
def decide(study: Study, story_id: int, question_id: str, entry: str | None, seen: str) -> StudyStory:
    """Store the owner's answer, or with None leave the question to its readers again.

    `seen` is the decision that stood on their page, so that they never overrule a colleague's unawares.
    """
    study = stories.lock(study)
    story = study.stories.get(pk=story_id)
    found = next((each for each in compare(study, story) if each.question.id == question_id and each.is_asked), None)
    if found is None:
        raise FieldmarkError("That question is no longer asked of this story.")
    decisions: dict[str, StudyAnswer] = {key: answer for key, answer in story.decisions.items() if key != question_id}
    if entry is not None:
        decisions[question_id] = read_entry(found.question, entry, story.text)
    if decisions != story.decisions and found.decided != seen:
        raise FieldmarkError("This question was decided otherwise in the meantime. Here is how it stands now.")
    story.decisions = decisions
    story.save(update_fields=["decisions"])
    outcomes.update(study, story)
    return story


def next_disputed(study: Study, after: int = 0) -> int | None:
    """Give the id of another disputed story. After the last come those that were passed over."""
    disputed = study.disputed_stories.order_by("pk").values_list("pk", flat=True)
    return disputed.filter(pk__gt=after).first() or disputed.filter(pk__lt=after).first()
