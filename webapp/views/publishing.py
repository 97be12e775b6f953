"""A collection's Publish tab: what leaves, and the addresses at which it does."""

from typing import Any

from babel import Locale
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from crawlers import FieldmarkError
from crawlers.collections.agenda.wording import LANGUAGES
from crawlers.exports.events import DATED_TYPES
from webapp.batching import REQUEST_SECONDS
from webapp.forms.parameters import check_parameters
from webapp.models.collections import Collection
from webapp.services.accounts import secret_addresses
from webapp.services.collections import definitions, publishing, updating
from webapp.services.collections.sources import sources_of
from webapp.views.access import account_of
from webapp.views.common import file_headers, secret_address, subscription_address
from webapp.views.exports import format_addresses

_THIS_COMPUTER = ("localhost", "127.0.0.1", "[::1]")
_FRAME = '<iframe src="{}" title="{}" style="width:100%;height:800px;border:0" loading="lazy"></iframe>'


def _languages() -> dict[str, str]:
    """Name each language in which the page has its own words, in that language."""
    names = {code: str(Locale(code).language_name).capitalize() for code in LANGUAGES if code != "en"}
    return {"": "English", **names}


class FrameForm(forms.Form):
    """How the page looks in a frame. The fields are parameters of the page's address."""

    view = forms.ChoiceField(label="Opens as", choices={"": "A list", "month": "A month"}, required=False)
    lang = forms.ChoiceField(label="Language", choices=_languages, required=False)
    theme = forms.ChoiceField(
        label="Colours", choices={"": "Light", "dark": "Dark", "auto": "As the visitor prefers"}, required=False
    )

    @property
    def query(self) -> str:
        if not self.is_valid() or not any(self.cleaned_data.values()):
            return ""
        return "?" + urlencode({name: value for name, value in self.cleaned_data.items() if value})


def share(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    if request.method == "POST":
        try:
            messages.success(request, _change(request, collection))
        except FieldmarkError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    updating.catch_up(collection, REQUEST_SECONDS)
    sources = sources_of(collection)
    chosen = [column for column in sources.view.columns if column.is_chosen]
    context = {
        "collection": collection,
        "view": sources.view,
        "chosen": chosen,
        "hidden": [column for column in sources.view.columns if not column.is_chosen],
        "answers": list(sources.answers.questions),
        "source_count": len(sources.by_id),
        "outline": publishing.outline_of(collection, sources),
        "has_dates": any(column.type in DATED_TYPES for column in chosen),
    }
    context |= format_addresses(request, collection, "download-collection")
    if collection.secret:
        context |= _public_addresses(request, collection)
    return render(request, "collections/publish.html", context)


def _change(request: HttpRequest, collection: Collection) -> str:
    """Do what a button says. One on a page that is out of date neither publishes unasked nor stops an address."""
    if "revoke" in request.POST:
        secret_addresses.revoke(collection)
        return "The collection is private again. Its addresses no longer work."
    if "replace" in request.POST:
        if not collection.secret:
            raise FieldmarkError("This collection is no longer published.")
        secret_addresses.replace(collection, account_of(request))
        return "There are new addresses. Put the new frame on your site."
    if not collection.secret:
        publishing.publish(collection, account_of(request), request.POST.get("outline"))
    return "The collection is published."


def _public_addresses(request: HttpRequest, collection: Collection) -> dict[str, Any]:
    page = secret_address(request, collection.secret, "html")
    form = FrameForm(request.GET)
    framed = page + form.query
    return {
        "page": page,
        "form": form,
        "framed": framed,
        "frame": format_html(_FRAME, framed, collection.name),
        "subscription": subscription_address(request, collection.secret),
        "is_local": split_domain_port(request.get_host())[0] in _THIS_COMPUTER,
    }


@require_safe
def download_definition(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    check_parameters(request.GET, [])
    headers = file_headers(collection.name, "definition.json", as_attachment=True)
    return HttpResponse(definitions.definition_json(collection), "application/json", headers=headers)
