"""A person who uses a running `fieldmark web` over HTTP, and repeats requests as htmx would."""

import time

import requests
from lxml import html

PASSWORD = "a long password"
# It only keeps a broken test from hanging.
LONGEST_EDIT_SECONDS = 900


class RemoteEditor(requests.Session):
    def __init__(self, web):
        super().__init__()
        self.web = web
        self.address = web.address

    def create_account(self):
        form = self.get(self.web.first_account_link)
        self.press(form, "Create account", username="editor", password1=PASSWORD, password2=PASSWORD)
        return self

    def sign_in(self):
        self.press(self.open("/sign-in"), "Sign in", username="editor", password=PASSWORD)
        return self

    def open(self, path):
        return _checked(self.get(self.address + path))

    def tree_of(self, path):
        return html.fromstring(self.open(path).text)

    def submit(self, path, **fields):
        return _checked(self.post(self.address + path, fields, headers=self._token()))

    def press(self, response, label, **given):
        """Submit the form of the first button with that label."""
        button, *_ = html.fromstring(response.text).xpath("//main//button[starts-with(., $label)]", label=label)
        form = next(button.iterancestors("form"))
        address = self.address + form.get("action") if form.get("action") else response.url
        return self.follow_progress(_checked(self.post(address, dict(form.form_values()) | given)))

    def follow_progress(self, response):
        """Send a request again for as long as its answer is the page that says how far it has come."""
        while forms := html.fromstring(response.text).xpath("//main//form[starts-with(@hx-trigger, 'load')]"):
            response = _checked(self.request(forms[0].method, response.url, data=dict(forms[0].form_values())))
        return response

    def await_edits(self):
        deadline = time.monotonic() + LONGEST_EDIT_SECONDS
        while "<progress" in self.open("/progress").text:
            assert time.monotonic() < deadline, "the edit never ended"
            time.sleep(0.5)

    def page_of(self, crawler_name):
        return self.tree_of("/").xpath("//main//a[. = $name]/@href", name=crawler_name)[0]

    def drop_field(self, crawler_page, field):
        """Return the path of the draft."""
        draft = self.submit(f"{crawler_page}/edit").url
        _checked(self.post(f"{draft}/state", json={"action": "drop", "field": field}, headers=self._token()))
        return draft.removeprefix(self.address)

    def _token(self):
        return {"X-CSRFToken": self.cookies["fieldmark_csrf"]}


def _checked(response):
    response.raise_for_status()
    return response
