"""A person's queue of stories, and the screen on which they answer the questions about one.

Only a POST takes a place, so a reload or a prefetch holds no story back from others.
"""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.studies.entries import read_entries
from crawlers.studies.questions import NO, SUBJECT
from webapp.batching import REQUEST_SECONDS
from webapp.forms.answers import digest_of_questions, entries_in, question_inputs
from webapp.models.studies import Assignment, Study
from webapp.services.collections import updating
from webapp.services.studies import queue
from webapp.views.access import account_of, failure, open_to_readers


@open_to_readers
@never_cache
def show_queue(request: HttpRequest) -> HttpResponse:
    reader = account_of(request)
    studies = [
        (study, queue.progress_of(study, reader), queue.last_read(study, reader))
        for study in reader.studies.select_related("topic", "collection").order_by("pk")
    ]
    return render(request, "reading/queue.html", {"studies": studies})


@open_to_readers
@require_POST
def take_next(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(account_of(request).studies, pk=study_id)
    if study.collection:
        updating.catch_up(study.collection, REQUEST_SECONDS)
    return _go_on(request, study)


@open_to_readers
@never_cache
def answer_story(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = _own_assignment(request, assignment_id)
    if request.method != "POST":
        return _show(request, assignment)
    study = assignment.story.study
    entries = entries_in(request.POST)
    digest = digest_of_questions(study.questions)
    problems = {}
    try:
        if request.POST.get("questions", digest) != digest:
            queue.keep(assignment, entries)
            messages.warning(request, "The questions have just been changed. Check your answers, and then go on.")
            return redirect("read-story", assignment.pk)
        problems = queue.finish(assignment, entries)
    except FieldmarkError as error:
        messages.warning(request, f"Your answers about “{assignment.story.title}” were not saved. {error}")
    if problems:
        return _show(request, _own_assignment(request, assignment_id), problems)
    return _go_on(request, study)


@open_to_readers
@require_POST
def keep_entries(request: HttpRequest, assignment_id: int) -> HttpResponse:
    """Store answers as they are given, and say what is wrong with those that will not do."""
    assignment = _own_assignment(request, assignment_id)
    entries = entries_in(request.POST)
    try:
        kept = queue.keep(assignment, entries)
    except FieldmarkError as error:
        return failure(409, str(error))
    _, problems = read_entries(assignment.story.study.questions, queue.current_entries(kept), kept.story.text)
    return JsonResponse({"problems": {key: problem for key, problem in problems.items() if entries.get(key)}})


@open_to_readers
@require_POST
def skip_story(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = _own_assignment(request, assignment_id)
    queue.skip(assignment)
    return _go_on(request, assignment.story.study)


def _own_assignment(request: HttpRequest, assignment_id: int) -> Assignment:
    own = queue.own_assignments(account_of(request)).select_related("story__study", "reader")
    return get_object_or_404(own, pk=assignment_id)


def _go_on(request: HttpRequest, study: Study) -> HttpResponse:
    assignment = queue.take_next(study, account_of(request))
    if assignment:
        return redirect("read-story", assignment.pk)
    if study.is_open:
        messages.success(request, f"No story about “{study.subject.name}” waits for you now. More may come later.")
    return redirect("reading")


def _show(request: HttpRequest, assignment: Assignment, problems: Mapping[str, str] | None = None) -> HttpResponse:
    study = assignment.story.study
    reader = account_of(request)
    entries = queue.current_entries(assignment)
    fixed = queue.fixed_answers(assignment)
    earlier = queue.finished_by(study, reader)
    if assignment.finished_at:
        earlier = earlier.filter(finished_at__lt=assignment.finished_at)
    context = {
        "study": study,
        "assignment": assignment,
        "inputs": question_inputs(study.questions, entries, problems, fixed),
        "digest": digest_of_questions(study.questions),
        "is_off_subject": entries.get(SUBJECT.id) == NO,
        "has_fixed_answers": bool(fixed),
        "why_closed": queue.why_closed(study, assignment),
        "progress": queue.progress_of(study, reader),
        "previous_id": earlier.values_list("pk", flat=True).first(),
    }
    return render(request, "reading/answering.html", context)
