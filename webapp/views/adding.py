from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from webapp.forms.crawlers import AddressForm
from webapp.models import Crawler
from webapp.services.crawlers import crawlers
from webapp.services.marking import drafts, queue
from webapp.services.sites import sites
from webapp.services.sources import example


def add(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None)
    if form.is_valid():
        try:
            if form.cleaned_data["kind"] == Crawler.SITE:
                return redirect(sites.add_address(form.cleaned_data["url"]))
            draft = drafts.start(form.cleaned_data["url"])
        except FieldmarkError as error:
            form.add_error("url", str(error))
        else:
            if page_draft_id := request.POST.get("instead_of"):
                queue.hand_over(page_draft_id, draft)
                drafts.discard_if_untouched(page_draft_id)
            return redirect(draft)
    return render(request, "add.html", {"form": form})


@require_POST
def try_example(request: HttpRequest) -> HttpResponse:
    return redirect(drafts.start(example.URL))


@require_POST
def announce(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id, url=example.URL)
    example.announce_more()
    crawlers.run_soon(crawler)
    messages.success(
        request, "The venue has announced two more shows. The next run is brought forward: watch them arrive."
    )
    return redirect(crawler)
