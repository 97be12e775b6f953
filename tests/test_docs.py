import re

import pytest

from tests.support.processes import ROOT

README = ROOT / "README.md"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
SETTINGS = ROOT / "docs/operator/installing.md"
SOURCES = [path for package in ("crawlers", "webapp", "benchmarks") for path in (ROOT / package).rglob("*.py")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def found_in(paths, pattern):
    return {found for path in paths for found in re.findall(pattern, path.read_text("utf-8"))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {ROOT / link for link in links(README)} == {README}


def test_every_page_that_the_source_names_exists():
    assert {ROOT / name for name in found_in(SOURCES, r"docs/[\w/]+\.md")} - set(PAGES) == set()


def test_every_source_path_that_the_docs_name_exists():
    named = found_in(PAGES, r"`((?:crawlers|webapp|tests|benchmarks|scripts|static|templates)/[\w/.]*)`")
    assert {name for name in named if not (ROOT / name).exists()} == set()


def test_only_the_developers_pages_name_source_paths():
    pages = [page for page in PAGES if page.parent.name in ("user", "operator", "reference")]
    assert found_in(pages, r"`(?:crawlers|webapp|tests)/\S*") == set()


def test_every_benchmark_that_the_docs_name_exists():
    assert found_in(PAGES, r"-m benchmarks\.(\w+)") - {path.stem for path in (ROOT / "benchmarks").iterdir()} == set()


def test_every_command_is_documented():
    commands = {path.stem for path in (ROOT / "webapp/management/commands").glob("[a-z]*.py")}
    assert commands - found_in([ROOT / "docs/reference/commands.md"], r"(?:\| |, )`([a-z-]+)") == set()


def test_the_documented_settings_are_those_that_are_read():
    setting = r"FIELDMARK_[A-Z_]+"
    readers = [*(ROOT / "webapp").rglob("*.py"), ROOT / "crawlers/topics/sentences.py"]
    assert found_in([SETTINGS], setting) == found_in(readers, setting)
    assert found_in(PAGES, setting) == found_in([SETTINGS], setting)
