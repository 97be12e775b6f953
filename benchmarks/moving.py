"""Time and peak memory of the move to PostgreSQL, for few records against ten times as many.

python -m benchmarks.moving
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.copies import multiply
from benchmarks.usage import used_by
from tests.support import feeds, postgresql, processes
from tests.support.server import SourceServer

COUNTS = (20_000, 200_000)


def main() -> None:
    os.environ.update(FIELDMARK_PRIVATE_HOSTS="127.0.0.1", FIELDMARK_HOST_DELAY="0")
    for count in COUNTS:
        with TemporaryDirectory() as folder, SourceServer() as server, postgresql.PostgreSQL() as target:
            before = processes.Installation(Path(folder))
            before.add(**feeds.Feed(server, feeds.AGENDA).definition())
            multiply(before.data / "fieldmark.sqlite3", count)
            after = processes.Installation(Path(folder), database_url=target.database())
            after.output("migrate")
            started, command = time.monotonic(), [*after.command, "move-to-postgresql"]
            with subprocess.Popen(command, env=after.environment, stdout=sys.stderr) as process:
                peak = used_by(process)["peak MB"]
            seconds = round(time.monotonic() - started, 1)
            [(moved,)] = after.sql("SELECT count(*) FROM webapp_record")
            print(json.dumps({"records": moved, "seconds": seconds, "peak MB": peak}))


if __name__ == "__main__":
    main()
