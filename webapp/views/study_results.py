"""A study's results: a chart over time for each question, and the download of its raw answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from crawlers.exports import FORMATS
from crawlers.exports.tables import table_as_csv, table_as_xlsx
from crawlers.studies.over_time import STATED, PeriodAnswers
from crawlers.studies.questions import NUMBER, PASSAGE, StudyQuestion
from webapp.forms.parameters import check_parameters
from webapp.models.studies import Study
from webapp.services.collections import publishing
from webapp.services.studies import results
from webapp.views.charts import StackedChart, StackedSeries, draw_stacked_chart
from webapp.views.common import file_headers

_WRITERS = {"csv": table_as_csv, "xlsx": table_as_xlsx}
_STATED_LABELS = {NUMBER: "Gives a number", PASSAGE: "Has a passage"}
_NOT_STATED_LABEL = "Does not say"
# More cannot be told apart in a bar.
MOST_COLOURS = 8


@dataclass(frozen=True, slots=True)
class QuestionResults:
    question: StudyQuestion
    story_count: int
    chart: StackedChart
    # The same as a table. Its last row is of all periods.
    headings: list[str]
    rows: list[list[str]]


@require_safe
def chart(request: HttpRequest, study_id: int) -> HttpResponse:
    study = _up_to_date(study_id)
    counted = results.over_time(study)
    shown = [_results_of(question, counted[question.id]) for question in study.questions if counted]
    context = {"study": study, "tab": "results", "results": shown}
    return render(request, "studies/results.html", context)


@require_safe
def raw_answers(request: HttpRequest, study_id: int, format: str) -> StreamingHttpResponse:
    study = _up_to_date(study_id)
    if format not in _WRITERS:
        raise Http404("The answers come as csv or xlsx.")
    check_parameters(request.GET, [])
    headers = file_headers(f"{study.subject.name} answers", format, as_attachment=True)
    chunks = _WRITERS[format](results.raw_answers(study))
    return StreamingHttpResponse(chunks, FORMATS[format].content_type, headers=headers)


def _up_to_date(study_id: int) -> Study:
    """Give a study that covers the same stories as an export would now."""
    study = get_object_or_404(Study, pk=study_id)
    if study.collection:
        publishing.catch_up_to_serve(study.collection)
    return study


def _results_of(question: StudyQuestion, periods: Sequence[PeriodAnswers]) -> QuestionResults:
    whole = PeriodAnswers(periods[0].period, sum((each.counts for each in periods), Counter()))
    whole.total = sum((each.total for each in periods), Decimal(0))
    headings = list(_labels_of(question).values())
    if question.kind == NUMBER:
        headings += ["Total", "Average"]
    drawn = draw_stacked_chart([each.period for each in periods], _series_of(question, periods, whole.counts))
    rows = [[str(each.period), *_figures(question, each)] for each in periods if each.counts]
    rows.append(["All", *_figures(question, whole)])
    return QuestionResults(question, whole.counts.total(), drawn, headings, rows)


def _series_of(
    question: StudyQuestion, periods: Sequence[PeriodAnswers], totals: Counter[str | None]
) -> list[StackedSeries]:
    # Bars cannot hang down, and what goes below zero is seldom worth adding up.
    if question.kind == NUMBER and all(each.total >= 0 for each in periods):
        return [StackedSeries("Total of the numbers", "field-0", [float(each.total) for each in periods])]
    series = []
    for number, (label, answers) in enumerate(_group_answers(question, totals)):
        colour = "not-stated" if answers == [None] else f"field-{number}"
        counts = [sum(each.counts[answer] for answer in answers) for each in periods]
        series.append(StackedSeries(label, colour, counts))
    return series


def _group_answers(question: StudyQuestion, totals: Counter[str | None]) -> list[tuple[str, list[str | None]]]:
    """List the answers that share a colour, with their label. Of many choices, only the commonest get their own."""
    labels = _labels_of(question)
    stated = [answer for answer in labels if answer is not None]
    if len(stated) > MOST_COLOURS:
        stated = [answer for answer, _ in totals.most_common() if answer is not None]
    groups: list[tuple[str, list[str | None]]] = [(labels[answer], [answer]) for answer in stated]
    if len(stated) > MOST_COLOURS:
        rest = stated[MOST_COLOURS - 1 :]
        groups[MOST_COLOURS - 1 :] = [(f"{len(rest)} rarer choices", [*rest])]
    return [*groups, (_NOT_STATED_LABEL, [None])]


def _labels_of(question: StudyQuestion) -> dict[str | None, str]:
    labels: dict[str | None, str] = dict(question.labels.items())
    if question.kind in _STATED_LABELS:
        labels[STATED] = _STATED_LABELS[question.kind]
    return labels | {None: _NOT_STATED_LABEL}


def _figures(question: StudyQuestion, answers: PeriodAnswers) -> list[str]:
    figures = [f"{answers.counts[answer]:,}" for answer in _labels_of(question)]
    if question.kind != NUMBER:
        return figures
    if answers.average is None:
        return [*figures, "", ""]
    return [*figures, f"{answers.total.normalize():,f}", f"{round(answers.average, 2).normalize():,f}"]
