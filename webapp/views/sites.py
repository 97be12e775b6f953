from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.scope import clean_section
from webapp.forms.sites import ScopeForm
from webapp.models import Crawler
from webapp.models.sites import SitePage
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts
from webapp.services.sites import site_pages, site_report, sites
from webapp.views import editing
from webapp.views.charts import draw_bars
from webapp.views.common import page_of, way_back
from webapp.wording import counted

CHARTED_RUNS = 30
PERIODS = {"1": "the last 24 hours", "7": "the last 7 days", "30": "the last 30 days"}
VERDICTS = {"story": True, "other": False}
VERDICT_NAMES: dict[bool | None, str] = {verdict: name for name, verdict in VERDICTS.items()}
SHOWN_PAGES = 20
RESCOPED = "Saved. It holds from the next run on; the stories found so far stay."


def _site(crawler_id: int) -> Crawler:
    return get_object_or_404(Crawler, pk=crawler_id, kind=Crawler.SITE)


def all_sites(request: HttpRequest) -> HttpResponse:
    days = request.GET["days"] if request.GET.get("days") in PERIODS else "1"
    harvest, by_day = site_report.harvest(int(days)), [(date_format(d, "j M"), n) for d, n in site_report.by_day()]
    context = {"harvest": harvest, "page": page_of(request, harvest.barren), "days": days, "periods": PERIODS}
    return render(
        request, "sites/all.html", context | {"histogram": draw_bars(harvest.histogram), "by_day": draw_bars(by_day)}
    )


def report(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    runs = crawler.runs.order_by("-pk")
    gains = [(date_format(localtime(run.started_at), "j M H:i"), run.new) for run in runs[:CHARTED_RUNS]][::-1]
    return render(
        request, "sites/report.html", {"crawler": crawler, "page": page_of(request, runs, 20), "bars": draw_bars(gains)}
    )


def pages(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler, shown = _site(crawler_id), request.GET.get("show", "")
    found = site_pages.fetched(crawler).defer("signs")
    chosen = {
        "stories": found.filter(state=SitePage.STORY),
        "others": found.exclude(state=SitePage.STORY),
        "corrected": found.exclude(is_story_by_hand=None),
    }
    page = page_of(request, chosen.get(shown, found))
    return render(request, "sites/pages.html", {"crawler": crawler, "page": page, "shown": shown})


@require_POST
def tell(request: HttpRequest, crawler_id: int, page_id: int) -> HttpResponse:
    page = get_object_or_404(site_pages.fetched(_site(crawler_id)), pk=page_id)
    verdict, back = request.POST.get("verdict", ""), way_back(request, reverse("site-pages", args=[crawler_id]))
    reach = request.POST["reach"] if request.POST.get("reach") in (site_pages.ALONE, site_pages.ALIKE) else ""
    count = request.POST.get("count", "")
    earlier = {
        "verdict": VERDICT_NAMES.get(page.is_story_by_hand, ""),
        "reach": site_pages.reach_of(page),
        "undo": "yes",
    }
    try:
        effect = site_pages.tell(page, VERDICTS.get(verdict), reach, int(count[:9]) if count.isdecimal() else None)
    except site_pages.NeedsAsking as asking:
        shown = [*asking.effect.others, *asking.effect.stories][:SHOWN_PAGES]
        context = {"crawler": page.crawler, "told": page, "effect": asking.effect, "shown": shown, "back": back}
        context |= {"verdict": verdict if verdict in VERDICTS else "", "under": "site-pages"}
        return render(request, "sites/confirm_correction.html", context)

    said = ["That is undone." if "undo" in request.POST else "Learned."]
    if effect.others:
        said.append(f"{counted(len(effect.others), 'record is', 'records are')} withdrawn.")
    if effect.stories:
        said.append(f"{counted(len(effect.stories), 'more story', 'more stories')} will be published.")
    if "undo" in request.POST:
        editing.end_undo_offer(request)
        messages.success(request, " ".join(said))
        return redirect(back)
    return editing.offer_undo(request, back, " ".join(said), request.path, earlier)


@require_POST
def mark_story(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    rows = crawler.rows.filter(key=request.POST["row"]) if "row" in request.POST else crawler.rows.all()
    if (stored := rows.filter(record__withdrawn=False).order_by("pk").last()) is None:
        messages.error(request, "There is no story to mark yet. Try again when a crawl has found one.")
        return redirect(crawler)
    return redirect(drafts.open_at_stored(drafts.reopen(crawler), stored))


def scope(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    form = ScopeForm(request.POST or None, initial=asdict(crawlers.scope_of(crawler)))
    if form.is_valid():
        sites.rescope(crawler, **form.cleaned_data)
        messages.success(request, RESCOPED)
        return redirect("site-scope", crawler_id)
    return render(request, "sites/scope.html", {"crawler": crawler, "form": form})


def point(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _site(crawler_id)
    try:
        if request.method != "POST":
            return render(request, "sites/point.html", {"crawler": crawler, "view": sites.front_page_view(crawler)})
        if links := request.POST.get("links", "").split():
            sites.confine_to_links(crawler, links)
        else:
            sites.rescope(crawler, area=None, section=clean_section(request.POST.get("section", "")))
        messages.success(request, RESCOPED)
    except FieldmarkError as error:
        messages.error(request, f"The front page could not be used. {error}")
    return redirect("site-scope", crawler_id)
