import json
import os
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests

from tests.support.crawlers import valid_xml
from tests.support.feeds import ACTS, AGENDA, LATER, NOTICE, rss
from tests.support.processes import ROOT, Installation, wait_until


def has_heartbeat(installation):
    return bool(installation.sql("SELECT 1 FROM webapp_workspace WHERE heartbeat_at IS NOT NULL"))


@pytest.mark.first_use
def test_add_run_and_export_need_no_set_up(installation, feed):
    assert "4 new records" in installation.add(**feed.definition())
    assert len(feed.requests) == 1
    feed.items.append(LATER)
    [report] = json.loads(installation.output("run", "--all", "--json"))
    assert (report["crawler"], report["status"], report["new"], report["errors"]) == ("agenda", "ok", 1, {})
    installation.output("export", "agenda", "-o", "out.xml")
    tree = valid_xml((installation.folder / "out.xml").read_bytes())
    assert tree.xpath("//field[@name='title']/text()") == [*ACTS, "Static Bloom"]

    feed.fail(404)
    failed = installation.run("run", "agenda", "--json")
    assert (failed.returncode, json.loads(failed.stdout)[0]["errors"]) == (1, {"not_found": 1})


@pytest.mark.parametrize("from_file", [True, False])
@pytest.mark.first_use
def test_extract_stores_nothing_and_names_the_rows_that_it_left_out(installation, feed, from_file):
    feed.items.append(NOTICE)
    (installation.folder / "feed.xml").write_text(rss([*AGENDA, NOTICE]))
    source, definition = "feed.xml" if from_file else feed.url, installation.define(**feed.definition())
    done = installation.run("extract", source, "--definition", definition, "--format", "json")
    assert json.loads(done.stdout)["records"][1]["values"]["date"] == "2027-01-23"
    assert "Row 4" in done.stderr
    assert not installation.data.exists()


def test_a_failure_is_one_sentence_and_a_non_zero_exit(installation, feed, server):
    installation.add(**feed.definition())
    unfound = installation.define(**feed.definition(name="other", examples=[{"marks": {"title": "Nobody"}}]))
    failures = {
        ("fly",): "no command",
        ("export",): "NAME",
        ("web", "--port", "eighty"): "eighty",
        ("export", "nothing"): "no crawler named",
        ("export", "agenda", "--format", "pdf"): "no format",
        ("export", "agenda", "-o", "no/such/folder.xml"): "cannot be written",
        ("add", "missing.json"): "missing.json",
        ("add", installation.define(**feed.definition())): "already",
        ("add", unfound): "Nobody",
        ("up", "--port", str(server.port)): "Try another --port",
    }
    for arguments, words in failures.items():
        done = installation.run(*arguments)
        assert (done.returncode != 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1), done.stderr
        assert words in done.stderr


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_ending_up_stops_both_processes(installation, ending):
    def is_serving():
        try:
            return requests.get(f"{up.address}/healthz").ok
        except requests.RequestException:
            return False

    with installation.start("up", "--port", "0") as up:
        assert is_serving()
        wait_until(lambda: has_heartbeat(installation))
        up.process.send_signal(getattr(signal, ending))
        assert up.process.wait(30) == (0 if ending == "SIGTERM" else -9)
        wait_until(lambda: not is_serving() and not has_heartbeat(installation))
        assert "Traceback" not in up.log.read_text()


def test_an_old_sqlite_is_refused_before_anything_is_made(tmp_path):
    older = "import sqlite3; sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 34, 1), '3.34.1'"
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); {older}; from webapp.cli import main; main()"
    installation = Installation(tmp_path, (sys.executable, "-c", program), database_url="")
    done = installation.run("run", "--all")
    assert (done.returncode, done.stderr.count("\n"), installation.data.exists()) == (1, 1, False)
    assert done.stderr.startswith("Fieldmark needs SQLite 3.35, but this Python has 3.34.1;")


def test_a_crawler_process_killed_in_a_run_loses_nothing(installation, feed):
    installation.add(**feed.definition(every="1s"))
    feed.hang()
    with installation.start("crawler") as crawler:
        wait_until(lambda: len(feed.requests) == 2)
        crawler.process.kill()
    feed.answer, feed.items = None, [*AGENDA, LATER]
    installation.sql("UPDATE webapp_crawler SET leased_until = '2000-01-01 00:00:00'")
    installation.output("crawler", "--once")
    assert [record["text"]["title"] for record in installation.records("agenda")] == [*ACTS, "Static Bloom"]


def test_an_installed_wheel_serves_pages_and_static_files_from_any_folder(tmp_path):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)

    site = tmp_path / "site"
    python("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    python("pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, *tmp_path.glob("*.whl"))
    # So that the answer cannot have come from the checkout.
    with (site / "webapp" / "static" / "fieldmark.css").open("a") as styles:
        styles.write("/* installed */")
    installed = Installation(tmp_path, [site / ("Scripts" if os.name == "nt" else "bin") / "fieldmark"])
    installed.environment["PYTHONPATH"] = str(site)
    with installed.start("up", "--port", "0") as up:
        assert urlsplit(up.address).hostname == "127.0.0.1"
        assert "Create your account" in requests.get(up.first_account_link).text
        assert requests.get(f"{up.address}/static/fieldmark.css").text.endswith("/* installed */")
        assert requests.get(f"{up.address}/static/marking/main.js").ok
