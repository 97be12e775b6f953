"""The program of `crews.Process`."""

import signal
from functools import partial

import django

from crawlers.helper_process import connect
from webapp.processes import collect_garbage_seldom

if __name__ == "__main__":
    # Ctrl-C is for the process that started this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, answer = connect()
    django.setup()
    from webapp.worker.crews import Threads

    collect_garbage_seldom()
    threads = Threads()
    answer(True)
    while lease := jobs.get():
        threads.start(lease, partial(lambda lease, run: answer((lease, run)), lease))
