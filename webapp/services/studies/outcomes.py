"""Stores what a story's answers come to, so that exports hear of it and the topic learns from it."""

from django.utils.timezone import now

from crawlers.studies.outcomes import StoryOutcome, outcome_of
from webapp.models.changes import next_change_number
from webapp.models.studies import Study, StudyStory


def outcome_now(study: Study, story: StudyStory) -> StoryOutcome:
    submissions = [each.answers for each in story.assignments.all() if each.finished_at]
    return outcome_of(study.questions, submissions, story.decisions, study.readers_per_story)


def update(study: Study, story: StudyStory) -> None:
    """Call this after any change to finished answers, decisions or questions, with the study locked."""
    outcome = outcome_now(study, story)
    if outcome.settled != story.settled:
        story.settled = outcome.settled
        story.change = _note_change(study)
        story.changed_at = now()
    elif outcome.state == story.state:
        return
    story.state = outcome.state
    story.save(update_fields=["state", "settled", "change", "changed_at", "taught"])


def republish(study: Study) -> None:
    """Have exports tell of every answered story again. Call it when fields are added, renamed, moved or removed."""
    study.stories.filter(change__gt=0).update(change=_note_change(study))


def _note_change(study: Study) -> int:
    study.change = next_change_number()
    study.save(update_fields=["change"])
    return study.change
