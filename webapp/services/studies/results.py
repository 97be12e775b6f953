"""What a study has found: its settled answers over time, and every reader's own answers as a table."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q

from crawlers.exports.records import timestamp
from crawlers.exports.tables import CellTable, DateCell, NumberCell
from crawlers.field_names import told_apart
from crawlers.studies.outcomes import DISPUTED
from crawlers.studies.over_time import PeriodAnswers, answers_over_time
from crawlers.studies.questions import (
    NO,
    NUMBER,
    PASSAGE,
    SUBJECT,
    YES,
    StudyAnswers,
    StudyQuestion,
    answer_text,
    counted_answers,
)
from webapp.batching import batches
from webapp.database import release_connection
from webapp.models.studies import Assignment, Study, StudyStory
from webapp.services.studies import stories

NOT_STATED = "(not stated)"

# Like a record's own columns, these begin with a character that no field's name does.
_OWN_COLUMNS = ("_id", "_title", "_date", "_crawler", "_link", "_state", "_exported", "_by", "_reader", "_finished")


def over_time(study: Study) -> dict[str, list[PeriodAnswers]]:
    """Count the answers that exports have: those about stories that are still in the topic or the collection."""
    answered = stories.covered(study).filter(change__gt=0)
    return answers_over_time(study.questions, answered.values_list("day", "settled"))


def raw_answers(study: Study) -> CellTable:
    """Give a row for each reader who has finished a story, and one for what the owner has decided about it."""
    names = []
    for question in (SUBJECT, *study.questions):
        names.append(question.name)
        if question.kind == PASSAGE:
            names += [f"_{question.name}_start", f"_{question.name}_end"]
    return CellTable(told_apart([*_OWN_COLUMNS, *names]), _rows(study))


def _rows(study: Study) -> Iterator[list[str]]:
    is_read = Exists(Assignment.objects.filter(story=OuterRef("pk"), finished_at__isnull=False))
    answered = study.stories.filter(Q(is_read) | Q(change__gt=0)).order_by("pk")
    for keys in batches(list(answered.values_list("pk", flat=True))):
        batch = list(StudyStory.objects.filter(pk__in=keys).order_by("pk").prefetch_related("assignments"))
        exported = set(stories.covered(study).filter(pk__in=keys).values_list("pk", flat=True))
        release_connection()
        for story in batch:
            about = _story_cells(story, story.pk in exported)
            for each in sorted(story.assignments.all(), key=lambda each: each.pk):
                if each.finished_at:
                    answers = counted_answers(study.questions, each.answers)
                    by = ["reader", each.reader_name, DateCell(timestamp(each.finished_at))]
                    yield [*about, *by, *_answer_cells(study, answers, story.text)]
            # A decision lapses when an earlier answer no longer leads to its question.
            decided = {key: answer for key, answer in story.decisions.items() if key in story.settled}
            if decided:
                yield [*about, "owner", "", "", *_answer_cells(study, decided, story.text)]


def _story_cells(story: StudyStory, is_exported: bool) -> list[str]:
    state = DISPUTED if story.is_disputed else story.state
    exported = YES if is_exported else NO
    return [story.record_id, story.title, DateCell(story.day), story.source, story.link, state, exported]


def _answer_cells(study: Study, answers: StudyAnswers, story_text: str) -> list[str]:
    return [cell for question in (SUBJECT, *study.questions) for cell in _cells(question, answers, story_text)]


def _cells(question: StudyQuestion, answers: StudyAnswers, story_text: str) -> list[str]:
    """A question that was not asked stays blank. A passage has its start and its end too."""
    answer = answers.get(question.id)
    text = answer_text(question, answer, story_text)
    if answer is None and question.id in answers:
        text = NOT_STATED
    if isinstance(answer, list):
        return [text, *map(NumberCell, answer)]
    if question.kind == PASSAGE:
        return [text, "", ""]
    if question.kind == NUMBER and answer:
        return [NumberCell(text)]
    return [text]
