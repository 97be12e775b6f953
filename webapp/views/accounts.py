"""Getting an account, signing in to it and changing its password."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from webapp.forms.accounts import FirstAccountForm, NewAccountForm, PasswordForm, SignInForm
from webapp.services.accounts import accounts, attempts, people
from webapp.views.access import account_of

# Says which account this browser has been signed in to. It grants nothing but attempts of its own.
KNOWN_COOKIE = "fieldmark_known"
KNOWN_FOR = timedelta(days=365)


@login_not_required
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    if accounts.first_account_token():
        return render(request, "accounts/no_account.html")
    wanted = request.POST.get("next") or request.GET.get("next", "")
    destination = wanted if url_has_allowed_host_and_scheme(wanted, request.get_host()) else reverse("home")
    form = SignInForm(request.POST or None, request.META["REMOTE_ADDR"], _known_name(request))
    context = {"form": form, "next": destination}
    try:
        if form.is_valid():
            return _enter(request, form.get_user(), destination)
    except attempts.TooManyAttempts as error:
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
            return _enter(request, user, reverse("home"))
        return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if invitation := people.open_invitation(secret):
        form = NewAccountForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
        if people.accept(invitation, user := form.save(commit=False)):
            return _enter(request, user, reverse("home"))
    return render(request, "accounts/no_invitation.html", status=404)


def password(request: HttpRequest) -> HttpResponse:
    form = PasswordForm(account_of(request), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("password")
    return render(request, "settings/password.html", {"form": form})


def _enter(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    login(request, user)
    response = HttpResponseRedirect(destination)
    response.set_signed_cookie(
        KNOWN_COOKIE, str(user.pk), max_age=KNOWN_FOR, secure=request.is_secure(), httponly=True, samesite="Lax"
    )
    return response


def _known_name(request: HttpRequest) -> str | None:
    known = request.get_signed_cookie(KNOWN_COOKIE, None, max_age=KNOWN_FOR)
    return User.objects.filter(pk=known).values_list("username", flat=True).first() if known else None
