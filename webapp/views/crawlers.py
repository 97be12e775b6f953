from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from webapp.forms.crawlers import CrawlerForm
from webapp.forms.keeping import KeepingForm
from webapp.models import Crawler
from webapp.services.crawlers import bulk, crawler_removal, crawlers
from webapp.views.paging import page_of


def runs(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    return render(
        request, "crawlers/runs.html", {"crawler": crawler, "page": page_of(request, crawler.runs.order_by("-pk"))}
    )


def status(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """Polled by a crawler's pages, which reload once there has been a run since they were drawn."""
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
    form = CrawlerForm(request.POST or None, crawler.url, crawler)
    if form.is_valid():
        crawlers.change(crawler_id, form.settings())
        messages.success(request, "The settings are saved.")
        return redirect(crawler)
    context = {"crawler": crawler, "form": form, "keeping_form": KeepingForm(None, crawler)}
    return render(request, "crawlers/settings.html", context)


def remove(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if request.method == "POST":
        crawler_removal.remove(crawler)
        messages.success(request, f"“{crawler.name}” is removed.")
        return redirect("home")
    goes = bulk.what_goes_with(Crawler.objects.filter(pk=crawler_id))
    return render(request, "crawlers/remove.html", {"crawler": crawler, "goes": goes})
