"""Addresses as the Alerts page advises them, sent to real receivers."""

import shutil
import ssl
import subprocess

import pytest

from tests.support import receivers
from webapp.models.alerts import Receiver
from webapp.services.alerts import alert_texts, notifier


@pytest.fixture
def hook():
    with receivers.webhook() as hook:
        yield hook


def add_and_test(admin_client, address, password=""):
    admin_client.post("/settings/alerts", {"address": address, "password": password})
    return admin_client.post(f"/settings/alerts/{Receiver.objects.get().pk}/test", follow=True).text


@pytest.mark.parametrize(
    "target",
    ["/hook", "/a,b/hook/?api-version=2016-06-01&sp=%2Frun&sig=a%2Bb%2525&tag=1&tag=2&flag", "/?format=json&method=x"],
)
def test_a_webhooks_own_address_is_called_exactly(target, admin_client, hook):
    assert "sent and accepted" in add_and_test(admin_client, f"http://127.0.0.1:{hook.server_port}{target}")
    assert (hook.paths, hook.titles) == ([target], [alert_texts.TEST.title])


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("token=a%2Bb&Room=7", "?token=a%2Bb&Room=7"),
        ("rto=15&token=x&-format=json", "?token=x&format=json"),
        ("rto=9", ""),
    ],
)
def test_an_address_in_apprises_form_keeps_what_is_not_apprises(query, sent, hook):
    notifier.send(f"json://127.0.0.1:{hook.server_port}/hook?{query}", alert_texts.TEST)
    assert hook.paths == [f"/hook{sent}"]


def test_a_known_services_address_still_goes_to_that_service():
    assert notifier.service_name(f"https://discord.com/api/webhooks/{'1' * 18}/{'a' * 64}") == "Discord"


@pytest.mark.parametrize(
    ("address", "mode"),
    [
        ("mailtos://mail.test:465?from=a@mail.test", "ssl"),
        ("mailto://me:word@mail.test:465", "ssl"),
        ("mailtos://mail.test?from=a@mail.test&port=465", "ssl"),
        ("mailtos://mail.test:465?from=a@mail.test&mode=starttls", "starttls"),
        ("mailtos://mail.test?from=a@mail.test", "starttls"),
    ],
)
def test_port_465_means_tls_from_the_start(address, mode):
    assert notifier.service_at(address).secure_mode == mode


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_mail_reaches_a_server_that_speaks_tls_from_the_start(admin_client, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out certificate.pem -subj /CN=mail"
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with receivers.mailbox("word", tls=context) as box:
        # Only root may listen on the real one.
        monkeypatch.setattr(notifier, "IMPLICIT_TLS_PORT", box.server_address[1])
        assert "sent and accepted" in add_and_test(admin_client, box.address.replace("mailto", "mailtos"), "word")
    assert [mail["Subject"] for mail in box.mails] == [alert_texts.TEST.title]
