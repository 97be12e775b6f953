from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.forms.workspace import WorkspaceForm
from webapp.models import Workspace
from webapp.services.crawlers import crawlers


def settings(request: HttpRequest) -> HttpResponse:
    form = WorkspaceForm(request.POST or None, initial={"timezone": Workspace.get().timezone})
    if form.is_valid():
        crawlers.set_workspace_time_zone(form.cleaned_data["timezone"])
        messages.success(request, "The settings are saved.")
        return redirect("settings")
    return render(request, "settings/general.html", {"form": form})
