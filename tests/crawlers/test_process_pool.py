import os
import sys
import time
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import Connection

import psutil
import pytest

from crawlers.process_pool import SingleProcessPool


def die_halfway_through_the_result():
    def send_half(connection, data):
        os.write(connection.fileno(), (1000).to_bytes(4, "big") + b"half")
        os._exit(1)

    Connection._send_bytes = send_half


def test_a_busy_process_can_be_killed():
    pool = SingleProcessPool()
    process = psutil.Process(pool.started.result())
    endless = pool.submit(time.sleep, 3600)
    pool.kill()
    assert isinstance(endless.exception(), BrokenExecutor)
    assert not process.is_running()


@pytest.mark.skipif(sys.platform == "win32", reason="Its pipes carry whole messages.")
def test_a_death_halfway_through_a_result_is_noticed():
    with SingleProcessPool() as pool:
        assert isinstance(pool.submit(die_halfway_through_the_result).exception(60), BrokenExecutor)


def test_what_a_task_prints_stays_out_of_the_parents_output(capfd):
    with SingleProcessPool() as pool:
        for stream in (1, 2):
            pool.submit(os.write, stream, b"noise").result()
    assert capfd.readouterr() == ("", "")
