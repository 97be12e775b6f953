"""Asks before an answer in Review, or "Nothing is wrong", changes many records."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from webapp.models import Crawler, SourceRow
from webapp.services.crawlers import edits
from webapp.services.crawlers.outlook import Outlook
from webapp.services.marking.fields import colours
from webapp.views import undoing
from webapp.views.common import way_back


def outlook_context(request: HttpRequest, outlook: Outlook) -> dict[str, object]:
    """For the templates that show an outlook. It is shown again if what the person agreed to is no longer so."""
    records = [record for shown in outlook.shown for record in (shown.after, shown.before) if record]
    columns = list(dict.fromkeys(name for record in records for name in record.text))
    columns = [name for name in outlook.fields if name in columns] + [n for n in columns if n not in outlook.fields]
    is_shown_again = bool(request.POST.get("seen"))
    return {"outlook": outlook, "columns": columns, "colours": colours(columns), "is_shown_again": is_shown_again}


def make_or_preview(request: HttpRequest, proposal: edits.Proposal) -> edits.Made | Outlook:
    """Make the edit if the person has agreed to what it does. Otherwise give what they have yet to see."""
    if request.method != "POST":
        return edits.preview(proposal)
    try:
        return edits.make(proposal, request.POST.get("seen", ""))
    except edits.NeedsLook as unseen:
        return unseen.outlook


def about_answer(request: HttpRequest, stored: SourceRow, outlook: Outlook) -> HttpResponse:
    """The page's form gives the same answer again."""
    given = [(name, request.POST[name]) for name in ("answer", "field") if name in request.POST]
    context = {
        "crawler": stored.crawler,
        "stored": stored,
        "given": given,
        "back": way_back(request, reverse("review")),
    }
    return render(request, "asking/answer.html", context | outlook_context(request, outlook))


@never_cache
def trust(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    if crawler.is_site:
        raise Http404
    result = make_or_preview(request, edits.Proposal(crawler, version=None))
    if isinstance(result, edits.Made):
        said = f"“{crawler.name}” takes the source as it is."
        return undoing.offer_for_edit(request, way_back(request, crawler.get_absolute_url()), said, result)
    return render(request, "asking/trust.html", {"crawler": crawler} | outlook_context(request, result))
