from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crawlers.keeping import Keeping
from webapp.forms.crawlers import CrawlerForm
from webapp.forms.keeping import KeepingForm
from webapp.models import Crawler
from webapp.services.captures import retention
from webapp.services.crawlers import crawlers


@require_POST
def save(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    form = KeepingForm(request.POST, crawler)
    if not form.is_valid():
        context = {"crawler": crawler, "form": CrawlerForm(None, crawler.url, crawler), "keeping_form": form}
        return render(request, "crawlers/settings.html", context | {"under": "crawler-settings"})
    keeping = Keeping(**form.cleaned_data)
    days = keeping.keep_days
    is_shorter = days and (crawler.keep_days is None or days < crawler.keep_days)
    if days and is_shorter and "confirmed" not in request.POST and (count := retention.outdated(crawler, days).count()):
        return render(request, "captures/confirm.html", {"crawler": crawler, "keeping": keeping, "count": count})
    crawlers.set_keeping(crawler, keeping)
    messages.success(request, "The capture settings are saved.")
    return redirect("crawler-captures", crawler_id)
