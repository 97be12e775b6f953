"""Peak memory of `fieldmark export` and of the web server, for few records and for many. Needs Linux.

python -m benchmarks.exports [RECORDS]
"""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from benchmarks.copies import multiply
from benchmarks.usage import resident_peak, used_by
from tests.support import feeds, processes
from tests.support.server import SourceServer

FEW = 10_000
MANY = 1_000_000
FORMATS = ("xml", "json", "csv")
STALL_SECONDS = 20
# Every record has this once, in each format.
WITNESS = b"listed"


def main() -> None:
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0", FIELDMARK_DATABASE_URL="")
    first_peaks: dict[str, float] = {}
    for count in (FEW, int(sys.argv[1]) if sys.argv[1:] else MANY):
        with TemporaryDirectory() as folder, SourceServer() as server:
            installation = processes.Installation(Path(folder))
            installation.add(**feeds.Feed(server, feeds.AGENDA).definition())
            secret = multiply(installation.data / "fieldmark.sqlite3", count)
            for way in (*FORMATS, "web"):
                result = _served(installation, secret) if way == "web" else _commanded(installation, way)
                if result["records"] != count:
                    sys.exit(f"{way} gave {result['records']} records of {count}.")
                ratio = result["peak MB"] / first_peaks.setdefault(way, result["peak MB"])
                print(json.dumps({"way": way, **result, "peak against few": round(ratio, 2)}), flush=True)


def _commanded(installation: Any, format: str) -> dict[str, float]:
    command = [*installation.command, "export", "agenda", "--format", format]
    with subprocess.Popen(command, env=installation.environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        read = _read(process.stdout)
        return read | used_by(process)


def _served(installation: Any, secret: str) -> dict[str, float]:
    """The XML at its secret address, for a client that stalls: a server that buffered would fill up meanwhile."""
    with installation.start("web", "--port", "0") as web:
        with closing(HTTPConnection(web.address.removeprefix("http://"))) as connection:
            connection.request("GET", f"/out/{secret}.xml")
            response = connection.getresponse()
            time.sleep(STALL_SECONDS)
            read = _read(response)
        return read | {"peak MB": round(resident_peak(web.process.pid) / 2**20)}


def _read(stream: IO[bytes]) -> dict[str, float]:
    records = size = 0
    tail = b""
    while chunk := stream.read(1 << 20):
        records, size = records + (tail + chunk).count(WITNESS), size + len(chunk)
        tail = chunk[1 - len(WITNESS) :]
    return {"records": records, "output MB": round(size / 1e6)}


if __name__ == "__main__":
    main()
