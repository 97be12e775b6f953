"""What the ticks on the home page lead to."""

from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from webapp.forms.bulk import FilterForm, RetagForm, ids_in
from webapp.forms.schedules import ScheduleForm
from webapp.models import Crawler
from webapp.services.crawlers import bulk, overview
from webapp.wording import counted

NAMES_SHOWN = 10


@require_POST
def change(request: HttpRequest) -> HttpResponse:
    """The query string is the home page's, both to say what "all that match" means and to lead back to it."""
    chosen = _chosen(request)
    if not chosen.exists():
        messages.info(request, "Tick one or more crawlers first.")
        return redirect(_way_back(request))
    answers = request.POST if "confirmed" in request.POST else None
    match request.POST.get("action"):
        case "pause":
            return _done(request, "Paused", bulk.pause(chosen))
        case "resume":
            return _done(request, "Resumed", bulk.resume(chosen))
        case "schedule":
            if (form := ScheduleForm(answers)).is_valid():
                return _done(request, "Rescheduled", bulk.set_schedule(chosen, form.schedule()))
            return _ask(request, "schedule", chosen, form=form)
        case "tag":
            if (tags := RetagForm(answers, bulk.tags_of(chosen))).is_valid():
                count = bulk.retag(chosen, tags.cleaned_data["added"], tags.cleaned_data.get("removed", ()))
                return _done(request, "Changed the tags of", count)
            return _ask(request, "tag", chosen, form=tags)
        case "remove":
            if answers:
                return _done(request, "Removed", bulk.remove(chosen))
            return _ask(request, "remove", chosen, goes=bulk.what_goes_with(chosen))
    raise FieldmarkError("That is nothing that can be done to crawlers. Go back and press one of the buttons.")


def _chosen(request: HttpRequest) -> QuerySet[Crawler]:
    if "all" not in request.POST:
        return Crawler.objects.filter(pk__in=ids_in(request.POST.getlist("ids")))
    if not (form := FilterForm(request.GET)).is_valid():
        raise FieldmarkError("The search could not be understood, so nothing was changed. Search again.")
    # By id, since the change itself may alter what matches.
    return Crawler.objects.filter(pk__in=list(overview.matching(form.wanted()).values_list("pk", flat=True)))


def _ask(request: HttpRequest, action: str, chosen: QuerySet[Crawler], **context: object) -> HttpResponse:
    """The page lists the ids, so that what is confirmed is what was shown."""
    ids, names = zip(*chosen.order_by(Lower("name")).values_list("pk", "name"), strict=True)
    context |= {"action": action, "ids": ids, "names": names[:NAMES_SHOWN], "others": len(names[NAMES_SHOWN:])}
    return render(request, f"bulk/{action}.html", context | {"back": _way_back(request)})


def _done(request: HttpRequest, verb: str, count: int) -> HttpResponse:
    said = f"{verb} {counted(count, 'crawler')}." if count else "They were like that already."
    messages.success(request, said)
    return redirect(_way_back(request))


def _way_back(request: HttpRequest) -> str:
    return reverse("home", query=request.GET)
