import logging

import pytest
import requests

from webapp.processes import SecretHidingFormatter

SECRET = "Zq7-Lm2_x9PbT4vKc8RwYh3Nd6Fs1GaJ"


def test_a_server_error_logs_no_secret_address(installation, feed):
    installation.add(**feed.definition())
    [(secret,)] = installation.sql("SELECT secret FROM webapp_crawler")
    with installation.start("web", "--port", "0") as web:
        address = web.address
        # The first fails while the answer is streamed, which waitress logs. Django logs the others.
        for table in ("webapp_sourcerow", "webapp_savedsearch", "webapp_invitation"):
            installation.sql(f"ALTER TABLE {table} RENAME TO lost_{table}")
        for path in (f"/out/{secret}.json", f"/out/search/{SECRET}.rss", f"/join/{SECRET}"):
            assert requests.get(address + path).status_code == 500
    log = web.log.read_text()
    assert all(path in log for path in ("/out/[hidden].json", "/out/search/[hidden].rss", "/join/[hidden]"))
    assert secret not in log
    assert SECRET not in log


@pytest.mark.parametrize(
    "message",
    [
        f"Internal Server Error: /welcome/{SECRET}",
        f"Internal Server Error: /out/{SECRET}.xml\nKeyError: '{SECRET}'",
        f"Bad Request: /sign-in?next=%2Fjoin%2F{SECRET}",
        f"ValueError('https://venue.test/feed?k={SECRET}')",
        f"ValueError('https://ann:{SECRET}@venue.test/feed')",
    ],
)
def test_a_secret_is_hidden_wherever_a_message_quotes_it(message):
    text = SecretHidingFormatter().format(logging.makeLogRecord({"msg": message}))
    assert SECRET not in text
    assert text.startswith(message[:12])
