from django.contrib.auth.decorators import login_not_required
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.forms.bulk import FilterForm
from webapp.models import Draft, Tag
from webapp.services.crawlers import overview
from webapp.services.marking import queue
from webapp.views.paging import page_of
from webapp.views.run_chart import chart_of

PAGE_SIZE = 100


def home(request: HttpRequest) -> HttpResponse:
    wanted, counts, tags = FilterForm(request.GET).wanted(), overview.counts(), list(overview.tags_in_use())
    found = overview.by_need(overview.matching(wanted)).prefetch_related(Prefetch("tags", Tag.objects.order_by("name")))
    page = page_of(request, found, PAGE_SIZE)
    runs = overview.recent_runs([crawler.pk for crawler in page])
    drafts = Draft.objects.filter(crawler=None, queued=None).only("url", "title", "updated_at")
    context = {
        "page": page,
        "rows": [(crawler, chart_of(runs.get(crawler.pk, []))) for crawler in page],
        "wanted": wanted,
        "counts": counts,
        "states": [(name, label) for name, (label, _) in overview.STATES.items()],
        "tags": tags,
        "queue": queue.counts(),
        "drafts": drafts.order_by("-updated_at"),
    }
    return render(request, "home.html", context)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")
