"""The forms in which a study's owner writes a question, and says who reads."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from crawlers.formats.text import plain_lines
from crawlers.patterns.marks import MAX_NAME_LENGTH
from crawlers.studies import revising
from crawlers.studies.questions import CHOICE, NUMBER, PASSAGE, YES_OR_NO, StudyQuestion
from webapp.forms.fields import parse_ids, set_choices
from webapp.models.studies import Study
from webapp.services.studies import studies

KINDS = {YES_OR_NO: "Yes or no", CHOICE: "A choice", NUMBER: "A number", PASSAGE: "A passage marked in the story"}
LONGEST_WORDING = 300
LONGEST_INSTRUCTIONS = 10_000
MOST_READERS_PER_STORY = 10
SPARE_CHOICES = 2


class StudyQuestionForm(forms.Form):
    wording = forms.CharField(
        label="Question",
        max_length=LONGEST_WORDING,
        widget=forms.TextInput({"placeholder": "Was anyone hurt?", "dir": "auto", "autofocus": True}),
    )
    kind = forms.ChoiceField(
        label="The answer is",
        choices=list(KINDS.items()),
        initial=YES_OR_NO,
        widget=forms.RadioSelect,
        help_text="Readers can always answer “The story does not say”.",
    )
    depends_on = forms.ChoiceField(label="When to ask it", required=False)
    name = forms.CharField(
        label="Field name",
        required=False,
        max_length=MAX_NAME_LENGTH,
        help_text="What exports call the answer. Leave it empty to take the proposed one.",
    )

    def __init__(self, data: QueryDict | None, study: Study, question: StudyQuestion | None) -> None:
        self.study = study
        self.question = question or StudyQuestion(studies.new_question_id(), "", "", YES_OR_NO)
        super().__init__(data, initial={name: getattr(self.question, name) for name in self.base_fields})
        earlier = takewhile(lambda other: other.id != self.question.id, study.questions)
        self.parents = [other for other in earlier if other.options]
        conditions = [(parent.id, f"Only if “{parent.wording}” is…") for parent in self.parents]
        set_choices(self.fields["depends_on"], [("", "Always"), *conditions])
        self.fields["depends_on"].error_messages["invalid_choice"] = "That question no longer comes before this one."
        self._data = data

    @property
    def choice_boxes(self) -> list[tuple[str, str]]:
        """List the stored form and the wording of each choice, and then empty boxes."""
        return [*self._entered_choices(), *[("", "")] * SPARE_CHOICES]

    def _entered_choices(self) -> list[tuple[str, str]]:
        if self._data is None:
            return [(choice, self.question.labels[choice]) for choice in self.question.choices]
        boxes = zip(self._data.getlist("stored_choice"), map(_in_one_line, self._data.getlist("choice")), strict=False)
        return [(stored, wording[:LONGEST_WORDING]) for stored, wording in boxes if wording]

    @property
    def conditions(self) -> list[tuple[StudyQuestion, list[str]]]:
        """List each question that this one can depend on, with the answers that are ticked for it."""
        return [(parent, self._ticked(parent.id)) for parent in self.parents]

    def _ticked(self, parent_id: str) -> list[str]:
        if self._data is not None:
            return self._data.getlist(f"only_if-{parent_id}")
        if parent_id == self.question.depends_on:
            return list(self.question.only_if)
        return []

    def clean_wording(self) -> str:
        wording = _in_one_line(self.cleaned_data["wording"])
        if not wording:
            raise forms.ValidationError("Write the question.")
        return wording

    def clean_depends_on(self) -> str:
        parent_id: str = self.cleaned_data["depends_on"]
        if parent_id and not self._ticked(parent_id):
            raise forms.ValidationError("Tick at least one answer after which this question is asked.")
        return parent_id

    def entered(self) -> StudyQuestion:
        """Give the question of a valid form. It may still be refused, as the study's other questions decide."""
        wording = self.cleaned_data["wording"]
        parent_id = self.cleaned_data["depends_on"]
        question = replace(
            self.question,
            name=self.cleaned_data["name"] or studies.propose_name(self.study, self.question.id, wording),
            wording=wording,
            kind=self.cleaned_data["kind"],
            depends_on=parent_id,
            only_if=tuple(self._ticked(parent_id)),
        )
        return revising.with_choices(question, self._entered_choices() if question.kind == CHOICE else [])


def _in_one_line(text: str) -> str:
    """Drop the control characters too, which no export can hold."""
    return " ".join(plain_lines(text).split())


class StudyReadersForm(forms.Form):
    readers = forms.ModelMultipleChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label="Readers",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The answers of someone who is taken off still count.",
    )
    readers_per_story = forms.IntegerField(
        label="Readers for each story",
        min_value=1,
        max_value=MOST_READERS_PER_STORY,
        help_text="With two or more you see how well they agree, and settle where they do not.",
    )
    instructions = forms.CharField(
        required=False,
        max_length=LONGEST_INSTRUCTIONS,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
        help_text="Shown beside every story. Say what belongs to the subject, and how to answer in doubtful cases.",
    )
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, study: Study) -> None:
        readers = list(study.readers.values_list("pk", flat=True))
        initial: dict[str, Any] = {name: getattr(study, name) for name in ("readers_per_story", "instructions")}
        super().__init__(data, initial=initial | {"readers": readers, "shown": " ".join(map(str, readers))})

    def clean_shown(self) -> list[int]:
        return parse_ids([self.cleaned_data["shown"]])
