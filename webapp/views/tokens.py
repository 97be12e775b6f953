"""The pages about the API, which need a sign-in like any other."""

from contextlib import nullcontext

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.forms.accounts import TokenForm
from webapp.models.accounts import ApiToken
from webapp.services.accounts import tokens
from webapp.services.exports import api_reference, openapi
from webapp.views import resubmitting
from webapp.views.access import account_of


@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    if resubmitting.is_repeat(request):
        messages.info(request, "That token was made already. If it is lost, revoke it and make a new one.")
        return redirect("api-tokens")
    owner = account_of(request)
    form, secret = TokenForm(owner, request.POST or None), None
    # Checked and made in one turn, since a double click sends the form twice at once.
    with transaction.atomic() if form.is_bound else nullcontext():
        if form.is_valid():
            secret = tokens.create(owner, form.cleaned_data["label"])
            resubmitting.note_used(request, form.cleaned_data["form_id"])
            form = TokenForm(owner)
    listed = _tokens_in_reach(request).select_related("owner").order_by("-pk")
    return render(request, "settings/api.html", {"form": form, "secret": secret, "tokens": listed})


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(_tokens_in_reach(request), pk=token_id)
    token.delete()
    messages.success(request, f"The token “{token.label}” is revoked.")
    return redirect("api-tokens")


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "settings/api_reference.html", api_reference.outline(openapi.DOCUMENT))


def _tokens_in_reach(request: HttpRequest) -> QuerySet[ApiToken]:
    account = account_of(request)
    return ApiToken.objects.all() if account.is_superuser else account.api_tokens.all()
