"""Studies, the stories that have been handed to their readers, and what those have answered."""

from functools import cached_property

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils.timezone import now

from crawlers.serialization import from_data
from crawlers.studies.entries import entries_of, entry_in_words
from crawlers.studies.outcomes import OPEN
from crawlers.studies.questions import StudyQuestion
from webapp.models.collections import Collection
from webapp.models.fields import OrderedJSONField
from webapp.models.topics import Topic


class Study(models.Model):
    """The questions of one topic or one collection, and who answers them."""

    topic = models.OneToOneField(Topic, models.CASCADE, null=True, related_name="study")
    collection = models.OneToOneField(Collection, models.CASCADE, null=True, related_name="study")
    # `StudyQuestion`s, in the order in which they are asked.
    question_data = OrderedJSONField(default=list)
    instructions = models.TextField(blank=True)
    readers = models.ManyToManyField(User, related_name="studies")
    readers_per_story = models.PositiveSmallIntegerField(default=2)
    # Readers get no stories while it is not.
    is_open = models.BooleanField(default=True)
    # The number of the last change to its fields or their settled answers.
    change = models.PositiveBigIntegerField(default=0)
    # The primary key up to which its stories' outcomes have followed the last edit. None once all have.
    updated_to = models.BigIntegerField(null=True)

    class Meta:
        constraints = (
            models.CheckConstraint(
                condition=models.Q(topic=None) ^ models.Q(collection=None), name="study_of_one_subject"
            ),
        )

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @property
    def subject(self) -> Topic | Collection:
        subject = self.topic or self.collection
        assert subject is not None
        return subject

    @cached_property
    def questions(self) -> tuple[StudyQuestion, ...]:
        questions: tuple[StudyQuestion, ...] = from_data(tuple[StudyQuestion, ...], self.question_data)
        return questions

    @property
    def disputed_stories(self) -> "models.QuerySet[StudyStory]":
        return self.stories.filter(is_disputed=True)

    @property
    def finished_assignments(self) -> "models.QuerySet[Assignment]":
        return Assignment.objects.filter(story__study=self, finished_at__isnull=False)


class StudyStory(models.Model):
    """A story that has been handed out. It stays when its crawler is removed, and so do its answers."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stories", db_index=False)
    row = models.ForeignKey("SourceRow", models.SET_NULL, null=True, related_name="study_stories")
    crawler = models.ForeignKey("Crawler", models.SET_NULL, null=True, related_name="study_stories")

    # The record as it was then. All readers get the same text, and a passage keeps its place if the paper edits it.
    record_id = models.CharField(max_length=24)
    source = models.TextField()
    link = models.TextField(blank=True)
    day = models.DateField()
    title = models.TextField()

    # One of those in `crawlers.studies.outcomes`.
    state = models.CharField(max_length=11, default=OPEN)
    # Something can be settled now. That can be so while it is open, having gone back for a further question.
    is_disputed = models.BooleanField(default=False)
    # `StudyAnswers`: those that the owner has given, and all that are settled.
    decisions = OrderedJSONField(default=dict)
    settled = OrderedJSONField(default=dict)
    # The last change to `settled`. 0 and None if there has been none.
    change = models.PositiveBigIntegerField(default=0)
    changed_at = models.DateTimeField(null=True)
    # The ticks that it has given, as [topic, row, the answer that undoes it].
    taught = OrderedJSONField(default=list)

    # Its first line is the title, so that a passage can be marked there too. It stands last, since it is long.
    text = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "row"], name="one_story_a_record"),)
        indexes = (
            models.Index(fields=["study", "state", "is_disputed"]),
            models.Index(fields=["study", "is_disputed"]),
            models.Index(fields=["study", "change"]),
        )

    def get_absolute_url(self) -> str:
        return reverse("study-story", args=[self.study_id, self.pk])

    @property
    def settled_in_words(self) -> list[tuple[StudyQuestion, str]]:
        entries = entries_of(self.settled)
        answered = [question for question in self.study.questions if question.id in entries]
        return [(question, entry_in_words(question, entries[question.id], self.text)) for question in answered]


class Assignment(models.Model):
    """One reader's place at one story, with the answers that they have given so far."""

    story = models.ForeignKey(StudyStory, models.CASCADE, related_name="assignments", db_index=False)
    reader = models.ForeignKey(User, models.SET_NULL, null=True, related_name="assignments")
    # It outlasts the account.
    reader_name = models.TextField()
    # From 0. None once they have given the place up.
    place = models.PositiveSmallIntegerField(null=True)
    # `StudyAnswers`, written when the reader finishes. Until then, what they have entered or corrected is `Entries`.
    answers = OrderedJSONField(default=dict)
    draft = OrderedJSONField(default=dict)
    taken_at = models.DateTimeField(default=now)
    # When the reader last entered something, or the story came back to them.
    active_at = models.DateTimeField(default=now)
    # When they first finished. Only then do its answers count.
    finished_at = models.DateTimeField(null=True)
    # Finished, but an edit of the questions has left one unanswered.
    is_incomplete = models.BooleanField(default=False)
    # The reader does not want the story again.
    is_skipped = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["story", "place"], name="one_reader_a_place"),
            models.UniqueConstraint(fields=["story", "reader"], name="one_place_a_reader"),
        )
        indexes = (models.Index(fields=["reader", "finished_at"]),)
