"""How far a study has come: its stories by state, what each reader has done, and how well the readers agree."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery

from crawlers.studies.agreement import ReaderAgreement, measure_agreement
from crawlers.studies.outcomes import OFF_SUBJECT, OPEN, SETTLED
from crawlers.studies.questions import StudyAnswers, StudyQuestion
from webapp.batching import BATCH
from webapp.models.studies import Assignment, Study, StudyStory
from webapp.services.studies import stories


@dataclass(frozen=True, slots=True)
class StudyProgress:
    waiting: int
    being_read: int
    disputed: int
    settled: int
    off_subject: int
    # Those that are no longer in the topic or the collection. Readers, exports and charts do not get them.
    dropped_out: int
    # Those being read that no reader is left for.
    stuck: int

    @property
    def done(self) -> int:
        return self.settled + self.off_subject

    @property
    def total(self) -> int:
        return self.waiting + self.being_read + self.disputed + self.done


@dataclass(slots=True)
class ReaderProgress:
    name: str
    still_reads: bool
    finished: int = 0
    skipped: int = 0
    last_finished_at: datetime | None = None


def of_stories(study: Study) -> StudyProgress:
    return StudyProgress(
        waiting=stories.waiting(study).count(),
        being_read=being_read(study).count(),
        disputed=study.disputed_stories.count(),
        settled=settled_stories(study).count(),
        off_subject=study.stories.filter(state=OFF_SUBJECT).count(),
        dropped_out=dropped_out(study).count(),
        stuck=stuck_stories(study).count(),
    )


def being_read(study: Study) -> QuerySet[StudyStory]:
    return stories.covered(study).filter(state=OPEN, is_disputed=False)


def settled_stories(study: Study) -> QuerySet[StudyStory]:
    return stories.covered(study).filter(state=SETTLED)


def dropped_out(study: Study) -> QuerySet[StudyStory]:
    """Give the stories that would be settled or being read, had they not left the topic or the collection."""
    is_covered = Exists(stories.covered(study).filter(pk=OuterRef("pk")))
    return study.stories.filter(~is_covered, state__in=(OPEN, SETTLED), is_disputed=False)


def stuck_stories(study: Study) -> QuerySet[StudyStory]:
    """Give the unfinished stories that someone has skipped, and that all the other readers are done with."""
    at_story = Assignment.objects.filter(story=OuterRef("pk"))
    is_done = Q(is_skipped=True) | Q(finished_at__isnull=False, is_incomplete=False)
    stuck = being_read(study).filter(Exists(at_story.filter(is_skipped=True)))
    done_with = at_story.filter(is_done, reader__studies=study).values("story").annotate(count=Count("pk"))
    return stuck.alias(done=Subquery(done_with.values("count"))).filter(done=study.readers.count())


def of_readers(study: Study) -> list[ReaderProgress]:
    """List the study's readers, and then those who have read for it before."""
    readers = {person.pk: ReaderProgress(person.username, True) for person in study.readers.order_by("username")}
    former = []
    assignments = Assignment.objects.filter(story__study=study).values_list("reader", "reader_name")
    totals = assignments.annotate(
        finished=Count("finished_at"), skipped=Count("pk", filter=Q(is_skipped=True)), last=Max("finished_at")
    )
    for reader_id, name, finished, skipped, last in totals.order_by("reader_name"):
        if reader_id in readers:
            readers[reader_id] = ReaderProgress(name, True, finished, skipped, last)
        elif finished:
            former.append(ReaderProgress(name, False, finished, skipped, last))
    return [*readers.values(), *former]


def agreement_of(study: Study) -> dict[StudyQuestion, ReaderAgreement]:
    """Measure what the readers themselves have answered. The owner's decisions play no part."""
    by_story: dict[int, list[StudyAnswers]] = defaultdict(list)
    for story_id, answers in study.finished_assignments.values_list("story", "answers").iterator():
        by_story[story_id].append(answers)
    texts = study.stories.values_list("pk", "text").iterator(BATCH)
    return measure_agreement(study.questions, ((text, by_story[story_id]) for story_id, text in texts))
