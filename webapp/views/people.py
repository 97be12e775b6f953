from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.forms.accounts import InvitationForm
from webapp.models.accounts import Invitation
from webapp.services.access import people
from webapp.views.access import account_of, administrators_only

THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")


@administrators_only
@never_cache
def overview(request: HttpRequest) -> HttpResponse:
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        secret = people.invite(account_of(request), **form.cleaned_data)
        # Shown in this answer, since a redirect would have to store it.
        form, link = InvitationForm(), request.build_absolute_uri(reverse("join", args=[secret]))
    context = {
        "form": form,
        "link": link,
        "days": people.INVITATION_LASTS.days,
        "link_is_local": split_domain_port(request.get_host())[0] in THIS_MACHINE,
        "people": User.objects.annotate(token_count=Count("api_tokens")).order_by("username"),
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
@require_POST
def remove(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=person_id)
    people.remove(person)
    messages.success(request, f"{person.username} is removed.")
    return redirect("people")


@administrators_only
@require_POST
def set_role(request: HttpRequest, person_id: int) -> HttpResponse:
    person, is_administrator = get_object_or_404(User, pk=person_id), request.POST.get("administrator") == "yes"
    people.set_administrator(person, is_administrator)
    messages.success(request, f"{person.username} is {'now' if is_administrator else 'no longer'} an administrator.")
    return redirect("settings" if person == request.user else "people")
