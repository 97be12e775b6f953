"""The rate and peak memory of `fieldmark archive`, beside a bare warcio loop. Needs Linux.

python -m benchmarks.archives [PAGES]
"""

import json
import os
import random
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.usage import used_by
from tests.support import archives

PAGES = 10_000
BARE_LOOP = """import sys, warcio
for record in warcio.ArchiveIterator(open(sys.argv[1], "rb"), check_digests=True): record.content_stream().read()"""


def main() -> None:
    most = int(sys.argv[1]) if sys.argv[1:] else PAGES
    for count in (most // 10, most):
        with TemporaryDirectory() as folder:
            path = Path(folder, "pages.warc.gz")
            megabytes = generate(path, count) / 1e6
            os.environ.update(FIELDMARK_DATA=folder, FIELDMARK_DATABASE_URL="")
            fieldmark = [sys.executable, "-m", "webapp"]
            # Creates the tables.
            measure([*fieldmark, "search", "nothing"])
            bare = measure([sys.executable, "-c", BARE_LOOP, str(path)])
            for way in ("warcio", "import", "again"):
                used = bare if way == "warcio" else measure([*fieldmark, "archive", str(path)])
                rates = {"records/s": round(count / used["CPU s"]), "MB/s": round(megabytes / used["CPU s"], 1)}
                ratio = {"against warcio": round(used["CPU s"] / bare["CPU s"], 1)}
                print(
                    json.dumps({"way": way, "pages": count, "MB": round(megabytes)} | used | rates | ratio), flush=True
                )


def generate(path: Path, count: int) -> int:
    """Pages of 600 words, of a vocabulary in which few are common. Gives the size unpacked."""
    chance, size = random.Random(1), 0
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 10))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    menu = "".join(f'<a href="/section/{word}">{word}</a> ' for word in words[:40])
    with path.open("wb") as file:
        for number in range(count):
            text = "</p><p>".join(" ".join(chance.choices(words, cum_weights=weights, k=60)) + "." for _ in range(10))
            page = archives.page(f"Page {number}", f"{text}</p><nav>{menu}</nav><p>")
            size += len(record := archives.response(f"http://example.org/{number}", page))
            file.write(archives.packed([record]))
    return size


def measure(command: list[str]) -> dict[str, float]:
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        return used_by(process) | {"wall s": round(time.monotonic() - started, 1)}


if __name__ == "__main__":
    main()
