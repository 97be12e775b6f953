"""Runs a command in a process of its own, forked from one that has imported the libraries already.

Importing them is most of the cost of a short command, and the tests give hundreds.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

IS_POSSIBLE = "forkserver" in multiprocessing.get_all_start_methods()
# None of these reads Fieldmark's settings when it is imported.
LIBRARIES = """
    crawlers crawlers.exports crawlers.gathering.gatherer crawlers.health.examination crawlers.repair crawlers.training
    django.core.checks django.core.management django.db.migrations.executor django.db.models django.forms django.http
    django.shortcuts django.template.defaulttags django.views.generic psycopg psycopg_pool tests.support.forking
"""


def run(arguments, folder, environment, timeout):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES.split())
    with tempfile.TemporaryDirectory() as outputs:
        stdout, stderr = Path(outputs, "stdout"), Path(outputs, "stderr")
        process = context.Process(target=_command, args=(arguments, folder, environment, stdout, stderr))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(
            arguments, process.exitcode, stdout.read_text("utf-8"), stderr.read_text("utf-8")
        )


def _command(arguments, folder, environment, stdout, stderr):
    from webapp.cli import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["fieldmark", *map(str, arguments)]
    main()
