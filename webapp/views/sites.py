"""News sites: what they have given, correcting which pages are stories, and what to crawl."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.timezone import localtime
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.date_wording import day_in_words, moment_in_words
from crawlers.scope import clean_section
from webapp.forms.crawlers import ScopeForm
from webapp.models import Crawler
from webapp.models.sites import SitePage
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts
from webapp.services.sites import page_corrections, sites
from webapp.services.sites.page_corrections import ALIKE, ALONE, CorrectionEffect, NeedsConfirming
from webapp.views import editing
from webapp.views.charts import draw_bar_chart
from webapp.views.common import page_of, way_back
from webapp.wording import counted

CHARTED_RUNS = 30
PERIODS = {"1": "the last 24 hours", "7": "the last 7 days", "30": "the last 30 days"}
VERDICTS = {"story": True, "other": False}
VERDICT_NAMES: dict[bool | None, str] = {verdict: name for name, verdict in VERDICTS.items()}
SHOWN_PAGES = 20
SHOWN_RUNS = 20
MOST_COUNT_DIGITS = 9
SCOPE_SAVED = "Saved. It applies from the next run on; the stories found so far stay."


def _site(crawler_id: int) -> Crawler:
    return get_object_or_404(sites.all_sites(), pk=crawler_id)


def overview(request: HttpRequest) -> HttpResponse:
    days = request.GET.get("days", "")
    if days not in PERIODS:
        days = "1"
    totals = sites.totals(int(days))
    context = {
        "totals": totals,
        "page": page_of(request, totals.without_stories),
        "days": days,
        "periods": PERIODS,
        "histogram": draw_bar_chart(totals.histogram),
        "by_day": draw_bar_chart([(day_in_words(day), count) for day, count in sites.new_stories_by_day()]),
    }
    return render(request, "sites/all.html", context)


def report(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    runs = crawler.runs.order_by("-pk")
    charted = reversed(runs[:CHARTED_RUNS])
    chart = draw_bar_chart([(moment_in_words(localtime(run.started_at)), run.new) for run in charted])
    context = {"crawler": crawler, "page": page_of(request, runs, SHOWN_RUNS), "chart": chart}
    return render(request, "sites/report.html", context)


def pages(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    shown = request.GET.get("show", "")
    found = page_corrections.fetched(crawler).defer("signs")
    chosen = {
        "stories": found.filter(state=SitePage.STORY),
        "others": found.exclude(state=SitePage.STORY),
        "corrected": found.exclude(is_story_by_hand=None),
        "failed": sites.failing_pages(crawler).defer("signs"),
    }
    page = page_of(request, chosen.get(shown, found))
    return render(request, "sites/pages.html", {"crawler": crawler, "page": page, "shown": shown})


@require_POST
def retry_pages(request: HttpRequest, crawler_id: int) -> HttpResponse:
    sites.retry_failing_pages(_site(crawler_id))
    messages.success(request, "They will be tried again in a moment.")
    return redirect("site-report", crawler_id)


@require_POST
def correct_page(request: HttpRequest, crawler_id: int, page_id: int) -> HttpResponse:
    page = get_object_or_404(page_corrections.fetched(_site(crawler_id)), pk=page_id)
    back = way_back(request, reverse("site-pages", args=[crawler_id]))
    verdict = VERDICTS.get(request.POST.get("verdict", ""))
    undo_fields = {
        "verdict": VERDICT_NAMES.get(page.is_story_by_hand, ""),
        "reach": page_corrections.reach_of(page),
        "undo": "yes",
    }
    try:
        effect = page_corrections.correct(page, verdict, _reach(request), _agreed_count(request))
    except NeedsConfirming as question:
        context = {
            "crawler": page.crawler,
            "corrected": page,
            "verdict": VERDICT_NAMES.get(verdict, ""),
            "effect": question.effect,
            "shown": [*question.effect.others, *question.effect.stories][:SHOWN_PAGES],
            "back": back,
            "under": "site-pages",
        }
        return render(request, "sites/confirm_correction.html", context)
    if "undo" not in request.POST:
        said = _with_effect("Learned.", effect)
        return editing.offer_undo(request, back, said, request.path, undo_fields, page.crawler_id)
    editing.end_undo_offer(request, page.crawler_id)
    messages.success(request, _with_effect("That is undone.", effect))
    return redirect(back)


def _reach(request: HttpRequest) -> str:
    reach = request.POST.get("reach", "")
    if reach not in (ALONE, ALIKE):
        return ""
    return reach


def _agreed_count(request: HttpRequest) -> int | None:
    count = request.POST.get("count", "")
    if not count.isdecimal():
        return None
    return int(count[:MOST_COUNT_DIGITS])


def _with_effect(sentence: str, effect: CorrectionEffect) -> str:
    if effect.others:
        sentence += f" {counted(len(effect.others), 'record is', 'records are')} withdrawn."
    if effect.stories:
        sentence += f" {counted(len(effect.stories), 'more story', 'more stories')} will be published."
    return sentence


@require_POST
def mark_story(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    rows = crawler.rows.filter(record__withdrawn=False)
    if "row" in request.POST:
        rows = rows.filter(key=request.POST["row"])
    stored = rows.order_by("pk").last()
    if stored is None:
        messages.error(request, "There is no story to mark yet. Try again when a crawl has found one.")
        return redirect(crawler)
    return redirect(drafts.open_at_stored(drafts.reopen(crawler), stored))


def scope(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    form = ScopeForm(request.POST or None, initial=asdict(crawlers.scope_of(crawler)))
    if form.is_valid():
        sites.set_scope(crawler, **form.cleaned_data)
        messages.success(request, SCOPE_SAVED)
        return redirect("site-scope", crawler_id)
    return render(request, "sites/scope.html", {"crawler": crawler, "form": form})


@require_POST
def choose_section(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    if request.POST.get("follow") == "section":
        sites.keep_to_own_section(crawler)
    else:
        sites.set_scope(crawler, section="")
    messages.success(request, SCOPE_SAVED)
    return redirect(crawler)


def choose_area(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    try:
        if request.method != "POST":
            return render(request, "sites/point.html", {"crawler": crawler, "view": sites.front_page_view(crawler)})
        links = request.POST.get("links", "").split()
        if links:
            sites.confine_to_links(crawler, links)
        else:
            sites.set_scope(crawler, area=None, section=clean_section(request.POST.get("section", "")))
        messages.success(request, SCOPE_SAVED)
    except FieldmarkError as error:
        messages.error(request, f"The front page could not be used. {error}")
    return redirect("site-scope", crawler_id)
