"""What a person can do with Fieldmark: its commands and its pages, and nothing behind them."""

import io
import json
import re
import tempfile
from pathlib import Path

from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.test import Client
from lxml import html


class Editor:
    def __init__(self, definition):
        self._name = definition["name"]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "definition.json")
            path.write_text(json.dumps(definition), "utf-8")
            _command("add", path)
        self._client = Client(headers={"host": "localhost"})
        self._user = get_user_model().objects.create_user(self._name)
        self.sign_in()
        [self._address] = self._page("/").xpath("//a[normalize-space() = $name]/@href", name=self._name)

    def sign_in(self):
        self._client.logout()
        self._client.force_login(self._user)

    def run(self):
        [report] = json.loads(_command("run", self._name, "--json"))
        return report

    def records(self):
        """Withdrawn ones too."""
        return json.loads(self._download("json?since=0"))["records"]

    def calendar_statuses(self):
        """By record."""
        events = self._download("ics").split("BEGIN:VEVENT")[1:]
        return {re.search(r"UID:(\w+)", event)[1]: re.search(r"\nSTATUS:(\w+)", event)[1] for event in events}

    def cases(self):
        return self._page(f"{self._address}/review").find_class("case")

    def press(self, case, words):
        [button] = case.xpath(".//button[starts-with(normalize-space(), $words)]", words=words)
        form = next(button.iterancestors("form"))
        self._post(form.action, dict(form.form_values()) | {button.get("name"): button.get("value")})

    def correct(self, record, field, text):
        address = f"{self._address}/records/{record}"
        [label] = self._page(address).xpath("//label[. = $field]", field=field)
        form = next(label.iterancestors("form"))
        self._post(address, dict(form.form_values()) | {label.for_element.name: text})

    def withdraw(self, record):
        self._post(f"{self._address}/records/{record}/withdraw", {"withdrawn": "yes"})

    def _page(self, address):
        return html.fromstring(self._client.get(address).text)

    def _download(self, ending):
        return b"".join(self._client.get(f"{self._address}/records.{ending}").streaming_content).decode()

    def _post(self, address, form):
        assert self._client.post(address, form).status_code == 302


def _command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()
