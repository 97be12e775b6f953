"""The pages about the API, which need a sign-in like any other."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.forms.accounts import TokenForm
from webapp.models.accounts import ApiToken
from webapp.services.access import tokens
from webapp.services.publishing import api_reference, openapi
from webapp.views.access import account_of


@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    owner = account_of(request)
    form, secret = TokenForm(owner, request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(owner), tokens.create(owner, form.cleaned_data["label"])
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
