import os
import subprocess
import sys

SLOW_TO_LOAD = {"pypdf", "office_oxide", "regex", "icalendar", "sklearn", "numpy"}


def test_running_crawlers_loads_no_library_that_only_other_work_needs(tmp_path):
    code = "import django, sys; django.setup(); import webapp.management.commands.run; print(*sys.modules)"
    settings = {"DJANGO_SETTINGS_MODULE": "webapp.settings", "FIELDMARK_DATA": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings, text=True)
    assert SLOW_TO_LOAD.intersection(loaded.split()) == set()
