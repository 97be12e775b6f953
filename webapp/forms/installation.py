"""The installation's settings, and the receivers of its alerts."""

from urllib.parse import quote

from django import forms
from django.core.exceptions import ValidationError

from webapp.forms.fields import TimeZoneField, WriteOnlyInput
from webapp.models.alerts import Receiver
from webapp.services.alerts import notifier

MOST_RECEIVERS = 20
PLACEHOLDER = "PASSWORD"


class WorkspaceForm(forms.Form):
    timezone = TimeZoneField(help_text="Type a city or a country.")


class ReserveForm(forms.Form):
    reserve_mb = forms.IntegerField(label="Megabytes to keep free", min_value=50, max_value=1_000_000_000)


class ReceiverForm(forms.Form):
    name = forms.CharField(max_length=100, required=False, help_text="To recognise it by, such as “Newsroom mail”.")
    address = forms.CharField(
        max_length=2000,
        widget=WriteOnlyInput({"autocomplete": "off", "spellcheck": "false", "autocapitalize": "none"}),
        help_text="Adapt one of the examples below. It can hold secrets, so it is never shown again.",
    )
    password = forms.CharField(
        label="Password, if the address needs one",
        max_length=500,
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=f"Leave the word {PLACEHOLDER} in the address, and type the real one here.",
    )

    def clean(self) -> None:
        if self.errors:
            return
        address = _with_password(self.cleaned_data["address"], self.cleaned_data["password"])
        if Receiver.objects.filter(address=address).exists():
            raise ValidationError("Alerts go to this address already.")
        if Receiver.objects.count() >= MOST_RECEIVERS:
            raise ValidationError(f"There can be {MOST_RECEIVERS} receivers at most. Remove one first.")
        try:
            service = notifier.service_name(address)
        except notifier.NotSent as error:
            raise ValidationError(str(error)) from None
        self.receiver = Receiver(name=self.cleaned_data["name"] or service, service=service, address=address)


def _with_password(address: str, password: str) -> str:
    """Check a receiver's address, and put the password in its place."""
    if password and PLACEHOLDER not in address:
        raise ValidationError(f"Write the word {PLACEHOLDER} in the address, where the password belongs.")
    if not password and f"={PLACEHOLDER}" in address:
        raise ValidationError("This address needs a password. Enter it again, and fill in the password too.")
    if len(address.split()) > 1:
        raise ValidationError("Give one address, without spaces. Each further one is a receiver of its own.")
    if not password:
        return address
    if address.startswith("mailto") and f"pass={PLACEHOLDER}" in address:
        # Apprise decodes this parameter twice.
        password = password.replace("%", "%25")
    return address.replace(PLACEHOLDER, quote(password, safe=""))
