"""The owner's screens of a study: its progress, its questions and its readers."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.studies.questions import StudyQuestion
from webapp.forms.answers import question_inputs
from webapp.forms.fields import parse_ids
from webapp.forms.studies import KINDS, LONGEST_WORDING, StudyQuestionForm, StudyReadersForm
from webapp.models.collections import Collection
from webapp.models.studies import Study
from webapp.models.topics import Topic
from webapp.services.studies import progress, studies
from webapp.views.common import way_back


def begin(request: HttpRequest, subject_id: int, model: type[Topic | Collection]) -> HttpResponse:
    """Lead to the study of a topic or a collection, or ask for the first question of one."""
    subject = get_object_or_404(model, pk=subject_id)
    assert isinstance(subject, Topic | Collection)
    study = studies.study_of(subject)
    if study.pk and request.method != "POST":
        return redirect(study)
    return _write_question(request, study, None)


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    context = {"study": study, "progress": progress.of_stories(study), "readers": progress.of_readers(study)}
    return render(request, "studies/overview.html", context)


def agreement(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    return render(request, "studies/agreement.html", {"study": study, "measured": progress.agreement_of(study)})


def list_questions(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    rows = [(question, KINDS[question.kind], _condition_in_words(study, question)) for question in study.questions]
    context = {"study": study, "rows": rows, "inputs": question_inputs(study.questions)}
    return render(request, "studies/questions.html", context)


def _condition_in_words(study: Study, question: StudyQuestion) -> str:
    for parent in study.questions:
        if parent.id == question.depends_on:
            answers = " or ".join(label for option, label in parent.labels.items() if option in question.only_if)
            return f"Asked only if “{parent.wording}” is {answers}"
    return ""


def edit_question(request: HttpRequest, study_id: int, question_id: str = "") -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    return _write_question(request, study, _question_of(study, question_id) if question_id else None)


def _write_question(request: HttpRequest, study: Study, question: StudyQuestion | None) -> HttpResponse:
    if "name_for" in request.GET:
        wording = request.GET["name_for"][:LONGEST_WORDING]
        return HttpResponse(studies.propose_name(study, question.id if question else "", wording), "text/plain")
    form = StudyQuestionForm(request.POST or None, study, question)
    context: dict[str, Any] = {"study": study, "form": form, "question": question, "under": "study-questions"}
    if form.is_valid():
        try:
            if question:
                studies.edit_question(study, form.entered(), _agreed(request))
            else:
                study = studies.add_question(study, form.entered())
        except studies.NeedsConsent as consent:
            context["consent"] = consent
        except FieldmarkError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The question is saved.")
            return redirect("study-questions", study.pk)
    context["has_answers"] = bool(study.pk) and study.finished_assignments.exists()
    return render(request, "studies/question.html", context)


@require_POST
def move_question(request: HttpRequest, study_id: int, question_id: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    direction = "up" if request.POST.get("action") == "up" else "down"
    try:
        studies.move_question(study, question_id, -1 if direction == "up" else 1)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect("study-questions", study.pk)
    # The button keeps the focus, so that one key can move a question far.
    return redirect(reverse("study-questions", args=[study.pk]) + f"#{direction}-{question_id}")


def remove_question(request: HttpRequest, study_id: int, question_id: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    context: dict[str, Any] = {"study": study, "question": _question_of(study, question_id)}
    try:
        if request.method != "POST":
            context["count"] = studies.count_lost_with(study, question_id)
            return render(request, "studies/remove_question.html", context)
        studies.remove_question(study, question_id, _agreed(request))
    except studies.NeedsConsent:
        messages.warning(request, "More answers have come in since you were asked.")
        return redirect(request.path)
    except FieldmarkError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "The question is removed.")
    return redirect("study-questions", study.pk)


def _question_of(study: Study, question_id: str) -> StudyQuestion:
    for question in study.questions:
        if question.id == question_id:
            return question
    raise Http404("This question has been removed.")


def choose_readers(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    form = StudyReadersForm(request.POST or None, study)
    context: dict[str, Any] = {"study": study, "form": form}
    if form.is_valid():
        try:
            studies.set_reading(study, **form.cleaned_data, agreed=_agreed(request))
        except studies.NeedsConsent as consent:
            context["consent"] = consent
        else:
            messages.success(request, "Saved.")
            return redirect("study-readers", study.pk)
    return render(request, "studies/readers.html", context)


@require_POST
def pause(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    studies.set_open(study, request.POST.get("action") == "resume")
    return redirect(way_back(request, study.get_absolute_url()))


def _agreed(request: HttpRequest) -> int:
    """Give the count of answers or stories that the person was asked about, and has said yes to."""
    return max(parse_ids(request.POST.getlist("agreed")), default=0)
