"""Accounts, signing in, invitations and API tokens."""

import secrets
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User

from webapp.forms.fields import as_invalid
from webapp.models.accounts import MAX_LABEL_LENGTH
from webapp.models.studies import Study
from webapp.services.accounts import accounts, credentials
from webapp.services.accounts.accounts import AccountRole
from webapp.time_zones import zone_names

PASSWORD_ADVICE = "At least 8 characters."


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["username"].help_text = self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = PASSWORD_ADVICE
        self.fields["password2"].label = "Password again"


class FirstAccountForm(NewAccountForm):
    timezone = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_timezone(self) -> str:
        name: str = self.cleaned_data["timezone"]
        if name not in zone_names():
            return "UTC"
        return name


class SignInForm(AuthenticationForm):
    """Validating it raises TooManyAttempts, without a look at the password, once the limit is reached."""

    def __init__(self, data: Any, address: str, known_name: str | None) -> None:
        super().__init__(data=data)
        self.address = address
        self.known_name = known_name
        if data and data.get("username"):
            self.fields["username"].widget.attrs["autofocus"] = False
            self.fields["password"].widget.attrs["autofocus"] = True

    def get_invalid_login_error(self) -> forms.ValidationError:
        return forms.ValidationError("That username and password do not match. Try again, and mind the capitals.")

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        source = credentials.source_of(self.address)
        if name == self.known_name:
            source = credentials.KNOWN_BROWSER
        credentials.count_attempt(name, source)
        cleaned = super().clean()
        credentials.forget_attempts(name, source)
        return cleaned


class PasswordForm(PasswordChangeForm):
    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.fields["new_password1"].help_text = PASSWORD_ADVICE
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""

    def clean_old_password(self) -> str:
        """Limit attempts as signing in does, or an unattended browser would allow any number of guesses."""
        name = self.user.get_username()
        with as_invalid():
            credentials.count_attempt(name, credentials.KNOWN_BROWSER)
        password = super().clean_old_password()
        credentials.forget_attempts(name, credentials.KNOWN_BROWSER)
        return password


class OneTimeForm(forms.Form):
    """Each showing has its own id, by which the view knows a reload."""

    form_id = forms.CharField(widget=forms.HiddenInput, required=False, max_length=64, initial=secrets.token_urlsafe)


class StudyField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, study: Study) -> str:
        return study.subject.name


class InvitationForm(OneTimeForm):
    label = forms.CharField(
        label="Who is it for?",
        max_length=MAX_LABEL_LENGTH,
        help_text="A note for this list. They choose their own username.",
    )
    role = forms.ChoiceField(
        choices=[
            (AccountRole.READER, "As a reader, who only answers questions about the stories that they are given"),
            (AccountRole.MEMBER, "As an ordinary member, who works on all crawlers"),
            (AccountRole.ADMINISTRATOR, "As an administrator, who also manages people and alerts"),
        ],
        initial=AccountRole.MEMBER,
        required=False,
        widget=forms.RadioSelect,
    )
    study = StudyField(
        Study.objects.select_related("topic", "collection").order_by("pk"),
        label="Subject to read stories about",
        empty_label="None for now",
        required=False,
        error_messages={"invalid_choice": "That subject has no questions any more. Choose another, or none."},
    )

    def __init__(self, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        if not Study.objects.exists():
            self.fields["study"].widget = forms.HiddenInput()

    def clean_role(self) -> AccountRole:
        return AccountRole(self.cleaned_data["role"] or AccountRole.MEMBER)

    def clean_label(self) -> str:
        label: str = self.cleaned_data["label"]
        if accounts.is_invited(label):
            raise forms.ValidationError(
                "There is an open invitation for them already. If its link is lost, revoke it and make a new one."
            )
        return label


class TokenForm(OneTimeForm):
    label = forms.CharField(label="Which program is it for?", max_length=MAX_LABEL_LENGTH)

    def __init__(self, owner: User, data: Any = None) -> None:
        super().__init__(data)
        self.owner = owner

    def clean_label(self) -> str:
        label: str = self.cleaned_data["label"]
        if self.owner.api_tokens.filter(label=label).exists():
            raise forms.ValidationError("You have a token of this name already. Revoke it, or choose another name.")
        return label
