"""The list of crawlers and changes to many at once, and one crawler's runs and settings."""

from django.contrib import messages
from django.db.models import Prefetch, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from crawlers import FieldmarkError
from crawlers.scope import Retention
from webapp.forms.captures import CaptureSettingsForm
from webapp.forms.crawlers import CrawlerForm, FilterForm, RetagForm, ScheduleForm
from webapp.forms.fields import parse_ids
from webapp.models import Crawler, Tag
from webapp.services.captures import retention
from webapp.services.collections import collections
from webapp.services.crawlers import bulk, crawlers, overview, removal
from webapp.services.marking import drafts, queue
from webapp.services.sources import sessions
from webapp.views.charts import draw_run_chart
from webapp.views.collections import TICKED_KEY
from webapp.views.common import page_of
from webapp.wording import counted

PAGE_SIZE = 100
NAMES_SHOWN = 10


def home(request: HttpRequest) -> HttpResponse:
    wanted = FilterForm(request.GET).wanted()
    found = overview.by_need(overview.matching(wanted)).prefetch_related(Prefetch("tags", Tag.objects.order_by("name")))
    page = page_of(request, found, PAGE_SIZE)
    runs = overview.recent_runs([crawler.pk for crawler in page])
    context = {
        "page": page,
        "rows": [(crawler, draw_run_chart(runs.get(crawler.pk, []))) for crawler in page],
        "wanted": wanted,
        "counts": overview.counts(),
        "states": [(name, label) for name, (label, _) in overview.STATES.items()],
        "tags": list(overview.tags_in_use()),
        "queue": queue.counts(),
        "drafts": drafts.list_unfinished(),
        "unsaved": {draft.crawler_id: draft for draft in drafts.list_unsaved()},
    }
    return render(request, "crawlers/home.html", context)


@require_POST
def change_many(request: HttpRequest) -> HttpResponse:
    """Change the ticked crawlers. The query string is the home page's: it says what "all" means, and leads back."""
    chosen = _chosen(request)
    if not chosen.exists():
        messages.info(request, "Tick one or more crawlers first.")
        return redirect(_home_address(request))
    answers = None
    if "confirmed" in request.POST:
        answers = request.POST
    match request.POST.get("action"):
        case "pause":
            return _done(request, "Paused", bulk.pause(chosen))
        case "resume":
            return _done(request, "Resumed", bulk.resume(chosen))
        case "schedule":
            form = ScheduleForm(answers)
            if form.is_valid():
                return _done(request, "Rescheduled", bulk.set_schedule(chosen, form.schedule()))
            return _ask(request, "schedule", chosen, form=form)
        case "tag":
            tags = RetagForm(answers, bulk.tags_of(chosen))
            if tags.is_valid():
                count = bulk.retag(chosen, tags.cleaned_data["added"], tags.cleaned_data.get("removed", ()))
                return _done(request, "Changed the tags of", count)
            return _ask(request, "tag", chosen, form=tags)
        case "collect":
            request.session[TICKED_KEY] = [str(pk) for pk in chosen.values_list("pk", flat=True)]
            return redirect(reverse("new-collection", query={"ticked": "yes"}))
        case "remove":
            if answers:
                return _done(request, "Removed", bulk.remove(chosen))
            return _ask(
                request, "remove", chosen, goes=bulk.what_goes_with(chosen), collections=collections.covering(chosen)
            )
    raise FieldmarkError("That cannot be done to crawlers. Go back and press one of the buttons.")


def _chosen(request: HttpRequest) -> QuerySet[Crawler]:
    if "all" not in request.POST:
        return Crawler.objects.filter(pk__in=parse_ids(request.POST.getlist("ids")))
    form = FilterForm(request.GET)
    if not form.is_valid():
        raise FieldmarkError("The search could not be understood, so nothing was changed. Search again.")
    # By id, since the change itself may alter what matches.
    return Crawler.objects.filter(pk__in=list(overview.matching(form.wanted()).values_list("pk", flat=True)))


def _ask(request: HttpRequest, action: str, chosen: QuerySet[Crawler], **context: object) -> HttpResponse:
    """Ask to confirm. The page lists the ids, so that what is confirmed is what was shown."""
    ids, names = zip(*chosen.order_by(Lower("name")).values_list("pk", "name"), strict=True)
    context |= {"action": action, "ids": ids, "names": names[:NAMES_SHOWN], "others": len(names[NAMES_SHOWN:])}
    return render(request, f"crawlers/bulk/{action}.html", context | {"back": _home_address(request)})


def _done(request: HttpRequest, verb: str, count: int) -> HttpResponse:
    if count:
        messages.success(request, f"{verb} {counted(count, 'crawler')}.")
    else:
        messages.success(request, "They were like that already.")
    return redirect(_home_address(request))


def _home_address(request: HttpRequest) -> str:
    return reverse("home", query=request.GET)


def runs(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    return render(
        request, "crawlers/runs.html", {"crawler": crawler, "page": page_of(request, crawler.runs.order_by("-pk"))}
    )


def status(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """Answer the poll of a crawler's pages, which reload once there has been a run since they were drawn."""
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if "after" in request.GET and crawler.last_run_at and request.GET["after"] != crawler.last_run_at.isoformat():
        return HttpResponseClientRefresh()
    return render(request, "crawlers/status.html", {"crawler": crawler, "follows_runs": "after" in request.GET})


@require_POST
def run_now(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    crawlers.run_soon(crawler)
    return redirect(crawler)


@require_POST
def pause(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    crawlers.set_paused(crawler, request.POST.get("paused") == "yes")
    return redirect(crawler)


def settings(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    form = CrawlerForm(request.POST or None, crawler.source, crawler)
    if form.is_valid():
        crawlers.change(crawler_id, form.settings())
        if form.cleaned_data.get("sign_in_password"):
            sessions.allow_new_try(form.source)
            if crawler.has_failed_sign_in and not crawler.paused:
                crawlers.run_soon(crawler)
        messages.success(request, "The settings are saved.")
        return redirect(crawler)
    context = {"crawler": crawler, "form": form, "capture_form": CaptureSettingsForm(None, crawler)}
    return render(request, "crawlers/settings.html", context)


@require_POST
def save_capture_settings(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    form = CaptureSettingsForm(request.POST, crawler)
    if not form.is_valid():
        context = {"crawler": crawler, "form": CrawlerForm(None, crawler.source, crawler), "capture_form": form}
        return render(request, "crawlers/settings.html", context | {"under": "crawler-settings"})
    chosen = Retention(**form.cleaned_data)
    days = chosen.keep_days
    if days and "confirmed" not in request.POST:
        is_shorter = crawler.keep_days is None or days < crawler.keep_days
        count = is_shorter and retention.outdated(crawler, days).count()
        if count:
            context = {"crawler": crawler, "retention": chosen, "count": count}
            return render(request, "crawlers/confirm_retention.html", context)
    crawlers.set_retention(crawler, chosen)
    messages.success(request, "The capture settings are saved.")
    return redirect("crawler-captures", crawler_id)


def remove(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if request.method == "POST":
        removal.remove(crawler)
        messages.success(request, f"“{crawler.name}” is removed.")
        return redirect("home")
    chosen = Crawler.objects.filter(pk=crawler_id)
    context = {"crawler": crawler, "goes": bulk.what_goes_with(chosen), "collections": collections.covering(chosen)}
    return render(request, "crawlers/remove.html", context)
