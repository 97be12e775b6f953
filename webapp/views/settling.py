"""A study's stories with their answers, and the screen on which its owner settles one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.studies.entries import NOT_SAID, entry_in_words, entry_of
from crawlers.studies.outcomes import OFF_SUBJECT, OPEN, SETTLED
from crawlers.studies.questions import PASSAGE, SUBJECT, YES_OR_NO
from webapp.forms.answers import entries_in, question_inputs
from webapp.models.studies import Study, StudyStory
from webapp.services.studies import outcomes, progress, settling
from webapp.services.studies.settling import ComparedQuestion
from webapp.views.common import page_of
from webapp.views.editing import end_undo_offer, offer_undo

STUCK = "stuck"
DROPPED_OUT = "dropped_out"
STATES = {
    SETTLED: "Settled",
    OFF_SUBJECT: "Not about this subject",
    OPEN: "Being read",
    STUCK: "No reader left",
    DROPPED_OUT: "Dropped out",
}
# The keys of what readers gave, where digits would begin a number, or one of many choices. F finds a passage.
LETTERS = "ABCDE"
DIGITS = "123456789"
LONGEST_QUOTE = 60
LONGEST_QUERY = 200


@dataclass(frozen=True, slots=True)
class OfferedAnswer:
    entry: str
    words: str
    key: str
    readers: list[str]


def list_disputed(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    stories = study.disputed_stories.order_by("pk").prefetch_related("assignments")
    page = page_of(request, stories)
    wordings = {question.id: question.wording for question in (SUBJECT, *study.questions)}
    rows = [(story, [wordings[key] for key in outcomes.outcome_now(study, story).disputed]) for story in page]
    return render(request, "studies/disputed.html", {"study": study, "page": page, "rows": rows})


def list_stories(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    by_state = {
        SETTLED: progress.settled_stories(study),
        OFF_SUBJECT: study.stories.filter(state=OFF_SUBJECT),
        OPEN: progress.being_read(study),
        STUCK: progress.stuck_stories(study),
        DROPPED_OUT: progress.dropped_out(study),
    }
    state = request.GET.get("state", "")
    if state not in by_state:
        state = SETTLED
    query = request.GET.get("q", "").replace("\0", "").strip()[:LONGEST_QUERY]
    stories = by_state[state].order_by("-pk")
    for word in query.split():
        stories = stories.filter(title__icontains=word)
    page = page_of(request, stories)
    context = {"study": study, "page": page, "state": state, "states": STATES, "query": query}
    return render(request, "studies/stories.html", context)


@never_cache
def show_story(request: HttpRequest, study_id: int, story_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    story = get_object_or_404(study.stories.prefetch_related("assignments"), pk=story_id)
    compared = settling.compare(study, story)
    current = _question_to_decide(compared, request.GET.get("question"))
    context: dict[str, object] = {
        "study": study,
        "story": story,
        "under": "study-disputed" if story.is_disputed else "study-stories",
        "readers": [name for name, _ in compared[0].given],
        "rows": [_row_of(each, story) for each in compared],
        "passages": " ".join(_passages_in(compared)),
        "current": current,
        "next_id": settling.next_disputed(study, story.pk),
    }
    if current:
        context["offers"] = _offers(current, story)
        context["input"] = question_inputs([current.question])[0]
    return render(request, "studies/story.html", context)


def _question_to_decide(compared: Sequence[ComparedQuestion], chosen_id: str | None) -> ComparedQuestion | None:
    """Give the one that the owner has chosen, or else the first that is disputed."""
    for each in compared:
        if each.is_asked and each.question.id == chosen_id:
            return each
    return next((each for each in compared if each.is_disputed), None)


def _passages_in(compared: Sequence[ComparedQuestion]) -> Iterator[str]:
    for each in compared:
        if each.question.kind == PASSAGE:
            yield each.settled
            yield from (entry for _, entry in each.given)


def _row_of(compared: ComparedQuestion, story: StudyStory) -> tuple[ComparedQuestion, list[tuple[str, str]], str]:
    """Put each reader's answer and the settled one into words."""
    given = [(name, entry_in_words(compared.question, entry, story.text)) for name, entry in compared.given]
    return compared, given, entry_in_words(compared.question, compared.settled, story.text)


def _offers(compared: ComparedQuestion, story: StudyStory) -> list[OfferedAnswer]:
    """List what one press can decide: a question's options under the readers' own keys, or else what readers gave."""
    question = compared.question
    given = dict.fromkeys(entry for _, entry in compared.given if entry not in ("", NOT_SAID))
    if question.kind == YES_OR_NO:
        keys = dict(zip(question.options, "YN", strict=True))
    elif 0 < len(question.options) <= len(DIGITS):
        keys = dict(zip(question.options, DIGITS, strict=False))
    else:
        keys = dict(zip(given, LETTERS, strict=False))
    by_entry = keys | {entry: "" for entry in (*given, *question.options) if entry not in keys}
    if question != SUBJECT:
        by_entry[NOT_SAID] = "?"
    offers = []
    for entry, key in by_entry.items():
        readers = [name for name, own in compared.given if own == entry]
        offers.append(OfferedAnswer(entry, entry_in_words(question, entry, story.text), key, readers))
    return offers


@require_POST
def decide(request: HttpRequest, study_id: int, story_id: int, question_id: str) -> HttpResponse:
    """Store a decision, and go on to the next one that is needed. Undoing one stays with its story."""
    study = get_object_or_404(Study, pk=study_id)
    was_disputed = get_object_or_404(study.stories.only("study", "is_disputed"), pk=story_id).is_disputed
    here = reverse("study-story", args=[study.pk, story_id])
    seen = request.POST.get("seen", "")
    entry: str | None = entries_in(request.POST).get(question_id, "")
    is_undoing = "undo" in request.POST
    if is_undoing:
        entry = request.POST["undo"] or None
    try:
        story = settling.decide(study, story_id, question_id, entry, seen)
    except FieldmarkError as error:
        messages.error(request, str(error))
        return redirect(f"{here}?question={question_id}")
    if is_undoing:
        end_undo_offer(request)
        messages.success(request, "The decision is taken back.")
        return redirect(here)
    page = here
    if was_disputed and not story.is_disputed:
        page = _after_settling(study, story)
    question = next(each for each in (SUBJECT, *study.questions) if each.id == question_id)
    decided = entry_of(story.decisions[question_id])
    words = Truncator(entry_in_words(question, decided, story.text)).chars(LONGEST_QUOTE)
    said = f"Decided for “{Truncator(story.title).chars(LONGEST_QUOTE)}”: {question.wording} {words}"
    return offer_undo(request, page, said, request.path, {"undo": seen, "seen": decided}, is_answer=True)


def _after_settling(study: Study, story: StudyStory) -> str:
    next_id = settling.next_disputed(study, story.pk)
    if next_id:
        return reverse("study-story", args=[study.pk, next_id])
    return reverse("study-disputed", args=[study.pk])
