"""What a process has used, on Linux. It imports little, since a child's peak is at least its parent's size."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def used_by(process: subprocess.Popen[Any]) -> dict[str, float]:
    """Waits for it to end."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{process.args!r} failed.")
    return {"CPU s": round(usage.ru_utime + usage.ru_stime, 2), "peak MB": round(usage.ru_maxrss / 1024)}


def resident_peak(pid: int) -> int:
    """In bytes, of a process that is running."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


if __name__ == "__main__":
    # For a benchmark that is large itself: run a command from this small process, and print what it used.
    print(json.dumps(used_by(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL))))
