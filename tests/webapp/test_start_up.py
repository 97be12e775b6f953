import os
import subprocess
import sys

import pytest

SLOW_TO_LOAD = {
    "pypdf",
    "office_oxide",
    "regex",
    "icalendar",
    "sklearn",
    "numpy",
    "playwright",
    "psutil",
    "python_calamine",
    "rapidfuzz",
}


@pytest.mark.parametrize(("command", "needless"), [("run", "crawlers.direct.ways"), ("export", "webapp.services.runs")])
def test_a_command_loads_nothing_that_only_other_work_needs(tmp_path, command, needless):
    code = f"import django, sys; django.setup(); import webapp.management.commands.{command}; print(*sys.modules)"
    settings = {"DJANGO_SETTINGS_MODULE": "webapp.settings", "FIELDMARK_DATA": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings, text=True)
    assert {*SLOW_TO_LOAD, needless}.intersection(loaded.split()) == set()
