from contextlib import nullcontext

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import get_text_list
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.forms.accounts import InvitationForm
from webapp.models.accounts import Invitation
from webapp.models.alerts import Receiver
from webapp.services.accounts import people, secret_addresses
from webapp.services.accounts.secret_addresses import SecretAddress
from webapp.views import resubmitting
from webapp.views.access import account_of, administrators_only

THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
MOST_NAMED = 20


@administrators_only
@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    if resubmitting.is_repeat(request):
        messages.info(request, "That invitation was made already. If its link is lost, revoke it and make a new one.")
        return redirect("people")
    form, link = InvitationForm(request.POST or None), None
    # Checked and made in one turn, since a double click sends the form twice at once.
    with transaction.atomic() if form.is_bound else nullcontext():
        if form.is_valid():
            answers = form.cleaned_data
            secret = people.invite(account_of(request), answers["label"], answers["makes_administrator"])
            resubmitting.note_used(request, answers["form_id"])
            form, link = InvitationForm(), request.build_absolute_uri(reverse("join", args=[secret]))
    context = {
        "form": form,
        "link": link,
        "days": people.INVITATION_LASTS.days,
        "link_is_local": split_domain_port(request.get_host())[0] in THIS_MACHINE,
        "people": User.objects.order_by("username"),
        "administrator_count": User.objects.filter(is_superuser=True).count(),
        "invitations": Invitation.objects.select_related("invited_by").order_by("-pk"),
    }
    return render(request, "settings/people.html", context)


@administrators_only
@require_POST
def revoke_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    deleted, _ = Invitation.objects.filter(pk=invitation_id).delete()
    if deleted:
        messages.success(request, "The invitation is revoked.")
    else:
        messages.warning(request, "That invitation was already used or revoked. Check the list of people.")
    return redirect("people")


@administrators_only
def remove(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=person_id)
    if request.method == "POST":
        answers = request.POST
        stopped = people.remove(person, answers.getlist("keep"), answers.getlist("stop"), "keep_older" in answers)
        messages.success(request, f"{person.username} is removed.{_about_stopped(stopped)}")
        return redirect("people")
    context = {
        "person": person,
        "holdings": secret_addresses.held_by(person),
        "tokens": person.api_tokens.order_by("label"),
        "invitations": person.invitations.filter(expires_at__gt=now()).order_by("label"),
        "receivers": Receiver.objects.order_by("name").values_list("name", flat=True),
    }
    return render(request, "settings/remove_person.html", context)


def _about_stopped(addresses: list[SecretAddress]) -> str:
    if not addresses:
        return ""
    names = [f"the {address.kind} “{address.name}”" for address in addresses[:MOST_NAMED]]
    if len(addresses) > MOST_NAMED:
        names.append(f"{len(addresses) - MOST_NAMED} more")
    return f" The secret addresses of {get_text_list(list(names), 'and')} have stopped."


@administrators_only
@require_POST
def set_role(request: HttpRequest, person_id: int) -> HttpResponse:
    person, is_administrator = get_object_or_404(User, pk=person_id), request.POST.get("administrator") == "yes"
    people.set_administrator(person, is_administrator)
    messages.success(request, f"{person.username} is {'now' if is_administrator else 'no longer'} an administrator.")
    return redirect("settings" if person == request.user else "people")
