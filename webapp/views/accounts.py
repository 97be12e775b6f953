"""Getting an account and signing in to it, and managing people, invitations and API tokens."""

from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LogoutView
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import get_text_list
from django.utils.timezone import now
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from webapp.forms.accounts import (
    FirstAccountForm,
    InvitationForm,
    NewAccountForm,
    OneTimeForm,
    PasswordForm,
    SignInForm,
    TokenForm,
)
from webapp.models.accounts import ApiToken, Invitation
from webapp.models.alerts import Receiver
from webapp.services.accounts import accounts, credentials, secret_addresses
from webapp.services.accounts.accounts import AccountRole
from webapp.services.accounts.secret_addresses import SecretAddress
from webapp.views import signed_out
from webapp.views.access import account_of, administrators_only, first_page_for, open_to_readers

USED_FORMS_KEY = "used_form_ids"
MOST_USED_FORMS = 50
# Says which account this browser has been signed in to. It grants nothing but attempts of its own.
KNOWN_COOKIE = "fieldmark_known"
KNOWN_FOR = timedelta(days=365)
THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
MOST_NAMED_ADDRESSES = 20

sign_out = open_to_readers(LogoutView.as_view())


@login_not_required
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    if accounts.first_account_token():
        return render(request, "accounts/no_account.html")
    destination = request.POST.get("next") or request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(destination, request.get_host()):
        destination = reverse("home")
    form = SignInForm(request.POST or None, request.META["REMOTE_ADDR"], _known_name(request))
    context = {"form": form, "next": destination, "has_lost_action": signed_out.has_lost_action(request)}
    try:
        if form.is_valid():
            return _sign_in_and_redirect(request, form.get_user(), destination)
    except credentials.TooManyAttempts as error:
        form.add_error(None, str(error))
        refusal = render(request, "accounts/sign_in.html", context, status=429)
        refusal["Retry-After"] = error.seconds
        return refusal
    return render(request, "accounts/sign_in.html", context)


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not accounts.is_first_account_token(token):
        return redirect("home")
    form = FirstAccountForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        if accounts.create_first_account(user, form.cleaned_data["timezone"]):
            return _sign_in_and_redirect(request, user, reverse("home"))
        return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = accounts.find_invitation(secret)
    if invitation:
        form = NewAccountForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
        user = form.save(commit=False)
        if accounts.accept_invitation(invitation, user):
            return _sign_in_and_redirect(request, user, reverse("reading" if invitation.study_id else "home"))
    return render(request, "accounts/no_invitation.html", status=404)


@open_to_readers
def password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(account_of(request), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("password")
    return render(request, "accounts/password.html", {"form": form})


def _sign_in_and_redirect(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    login(request, user)
    response = HttpResponseRedirect(first_page_for(user, destination))
    signed_out.tell_of_lost_action(request, response)
    response.set_signed_cookie(
        KNOWN_COOKIE, str(user.pk), max_age=KNOWN_FOR, secure=request.is_secure(), httponly=True, samesite="Lax"
    )
    return response


def _known_name(request: HttpRequest) -> str | None:
    known = request.get_signed_cookie(KNOWN_COOKIE, None, max_age=KNOWN_FOR)
    if not known:
        return None
    return User.objects.filter(pk=known).values_list("username", flat=True).first()


@administrators_only
@never_cache
def list_people(request: HttpRequest) -> HttpResponse:
    if _is_resubmitted(request):
        messages.info(request, "That invitation was made already. If its link is lost, revoke it and make a new one.")
        return redirect("people")
    initial: dict[str, object] = {}
    if "study" in request.GET:
        initial = {"role": AccountRole.READER, "study": request.GET["study"]}
    form = InvitationForm(request.POST or None, initial)
    link = None

    def invite() -> str:
        chosen = form.cleaned_data
        return accounts.invite(account_of(request), chosen["label"], chosen["role"], chosen["study"])

    secret = _create_once(request, form, invite)
    if secret:
        if form.cleaned_data["role"] == AccountRole.READER:
            # Readers are invited by the dozen, and the next one must not become a member by oversight.
            initial = {"role": AccountRole.READER, "study": form.cleaned_data["study"]}
        form = InvitationForm(initial=initial)
        link = request.build_absolute_uri(reverse("join", args=[secret]))
    context = {
        "form": form,
        "link": link,
        "days": accounts.INVITATION_LASTS.days,
        "link_is_local": split_domain_port(request.get_host())[0] in THIS_MACHINE,
        "people": User.objects.select_related("reader_account").order_by("username"),
        "administrator_count": User.objects.filter(is_superuser=True).count(),
        "invitations": Invitation.objects.select_related("invited_by").order_by("-pk"),
    }
    return render(request, "accounts/people.html", context)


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
def remove_person(request: HttpRequest, person_id: int, stays_as_reader: bool = False) -> HttpResponse:
    """Take the workspace away from a person, with their account or without, after showing what stops."""
    person = get_object_or_404(User, pk=person_id)
    if request.method == "POST":
        answers = request.POST
        choices = (answers.getlist("keep"), answers.getlist("stop"), "keep_older" in answers)
        if stays_as_reader:
            stopped = accounts.make_reader(person, *choices)
            outcome = "is now a reader"
        else:
            stopped = accounts.remove_person(person, *choices)
            outcome = "is removed"
        if stays_as_reader and person == request.user:
            return redirect("reading")
        messages.success(request, f"{person.username} {outcome}.{_about_stopped(stopped)}")
        return redirect("people")
    context = {
        "person": person,
        "stays_as_reader": stays_as_reader,
        "holdings": secret_addresses.held_by(person),
        "tokens": person.api_tokens.order_by("label"),
        "invitations": person.invitations.filter(expires_at__gt=now()).order_by("label"),
        "receivers": Receiver.objects.order_by("name").values_list("name", flat=True),
    }
    return render(request, "accounts/remove_person.html", context)


def _about_stopped(addresses: list[SecretAddress]) -> str:
    if not addresses:
        return ""
    names = [f"the {address.kind} “{address.name}”" for address in addresses[:MOST_NAMED_ADDRESSES]]
    if len(addresses) > MOST_NAMED_ADDRESSES:
        names.append(f"{len(addresses) - MOST_NAMED_ADDRESSES} more")
    return f" The secret addresses of {get_text_list(list(names), 'and')} have stopped."


@administrators_only
@require_POST
def set_role(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=person_id)
    is_administrator = request.POST.get("administrator") == "yes"
    accounts.set_administrator(person, is_administrator)
    if is_administrator:
        messages.success(request, f"{person.username} is now an administrator.")
    else:
        messages.success(request, f"{person.username} is now an ordinary member.")
    if person == request.user:
        return redirect("settings")
    return redirect("people")


@never_cache
def list_tokens(request: HttpRequest) -> HttpResponse:
    if _is_resubmitted(request):
        messages.info(request, "That token was made already. If it is lost, revoke it and make a new one.")
        return redirect("api-tokens")
    owner = account_of(request)
    form = TokenForm(owner, request.POST or None)
    secret = _create_once(request, form, lambda: credentials.create_token(owner, form.cleaned_data["label"]))
    if secret:
        form = TokenForm(owner)
    listed = _revocable_tokens(request).select_related("owner").order_by("-pk")
    return render(request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": listed})


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(_revocable_tokens(request), pk=token_id)
    token.delete()
    messages.success(request, f"The token “{token.label}” is revoked.")
    return redirect("api-tokens")


def _revocable_tokens(request: HttpRequest) -> QuerySet[ApiToken]:
    account = account_of(request)
    if account.is_superuser:
        return ApiToken.objects.all()
    return account.api_tokens.all()


def _is_resubmitted(request: HttpRequest) -> bool:
    """Recognise a reload. A form that answers with a secret cannot redirect without storing the secret."""
    return request.POST.get("form_id") in request.session.get(USED_FORMS_KEY, [])


def _create_once(request: HttpRequest, form: OneTimeForm, create: Callable[[], str]) -> str | None:
    """Create a secret if the form is valid, and note the form as used."""
    if not form.is_bound:
        return None
    with transaction.atomic():
        # A double click sends the form twice at once. The second must wait, and then find what the first has made.
        User.objects.select_for_update(no_key=True).get(pk=account_of(request).pk)
        if not form.is_valid():
            return None
        secret = create()
    if form.cleaned_data["form_id"]:
        used = [*request.session.get(USED_FORMS_KEY, []), form.cleaned_data["form_id"]]
        request.session[USED_FORMS_KEY] = used[-MOST_USED_FORMS:]
    return secret
