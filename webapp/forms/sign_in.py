"""The fields for a source's sign-in. The password is never shown, so leaving it blank keeps it."""

from typing import Any

from django import forms

from crawlers import FieldmarkError
from crawlers.source_keys import public_address
from crawlers.sources import Source, clean_address, without_credentials
from crawlers.sources.sign_in.account import LONGEST_CREDENTIAL, SignIn, SignInError, SignInNeeded, origin_of


class SignInFields(forms.Form):
    SIGN_IN = ("sign_in_name", "sign_in_password", "sign_in_url", "sign_in_sent_to")

    sign_in_name = forms.CharField(
        label="Email or user",
        required=False,
        max_length=LONGEST_CREDENTIAL,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    sign_in_password = forms.CharField(
        label="Password at that site",
        required=False,
        strip=False,
        max_length=LONGEST_CREDENTIAL,
        help_text="It goes only to the sign-in page's site, and is never shown again.",
        # Or the browser would fill in the password of Fieldmark itself.
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    sign_in_url = forms.CharField(
        label="Sign-in page",
        required=False,
        help_text="Leave it blank if the address above leads there.",
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off", "spellcheck": "false"}),
    )
    sign_in_sent_to = forms.CharField(
        label="Password may also go to",
        required=False,
        help_text="Leave it blank, unless you are told that the form sends it to another site, which you trust.",
        widget=forms.TextInput({"inputmode": "url", "autocomplete": "off", "spellcheck": "false"}),
    )

    source: Source
    data: Any
    # Set once the source has turned out to need a sign-in.
    sign_in_need: SignInNeeded | None = None

    def sign_in_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.SIGN_IN if name in self.fields]

    @property
    def is_sign_in_unfolded(self) -> bool:
        lacks_password = self.source.sign_in is not None and not self.source.sign_in.password
        return lacks_password or any(field.errors for field in self.sign_in_fields())

    def ask_for_sign_in(self, need: SignInNeeded) -> None:
        """Come back with the page filled in, so that only the name and the password are left to give."""
        self.sign_in_need = need
        self.data["sign_in_url"] = public_address(need.page)
        for name in ("sign_in_url", "sign_in_sent_to"):
            self.fields[name].widget = forms.HiddenInput()
        self._focus_on("sign_in_name")

    def refuse_sign_in(self, error: SignInError) -> None:
        self.add_error("sign_in_password", str(error))
        self._focus_on("sign_in_password")

    def typed_sign_in(self) -> SignIn | None:
        """Give what the fields say, or raise FieldmarkError."""
        name, password, page, sent_to = (self.cleaned_data.get(field, "") for field in self.SIGN_IN)
        if not (name or password or page) or "without_sign_in" in self.data:
            return None
        url = without_credentials(clean_address(page)) if page else self.source.shown_url
        sent_to = origin_of(sent_to)
        earlier = self.source.sign_in
        # Whoever could lead a stored password to another site could read it there.
        if not password and earlier and all(map(earlier.may_be_sent_to, [url, sent_to or url])):
            password = earlier.password
        if not password:
            raise FieldmarkError("Type the password, or clear the other fields to read the source as a visitor.")
        return SignIn(url, name, password, sent_to)

    def show_sign_in(self, sign_in: SignIn | None) -> None:
        if sign_in is None:
            return
        shown = {"sign_in_name": sign_in.name, "sign_in_url": sign_in.url, "sign_in_sent_to": sign_in.sent_to}
        self.initial = {**self.initial, **shown}
        if sign_in.password and "sign_in_password" in self.fields:
            self.fields["sign_in_password"].widget.attrs["placeholder"] = "Kept, unless you type another"

    def _focus_on(self, name: str) -> None:
        self.fields["url"].widget.attrs.pop("autofocus", None)
        self.fields[name].widget.attrs["autofocus"] = True
