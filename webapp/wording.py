"""Words for sentences: counts, kinds of file, and the command that works on this machine."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from webapp.environment import data_folder

# By a piece of a media type. The first that is found in it counts.
KINDS_OF_FILE = {
    "html": "web page",
    "^image/": "image",
    "^video/|flash": "video",
    "^audio/": "sound file",
    "font": "font",
    "rss|atom|feed": "feed",
    "calendar": "calendar",
    "pdf": "PDF document",
    "spreadsheet|excel|csv|separated-values": "spreadsheet",
    "presentation|powerpoint": "presentation",
    "word|opendocument|rtf": "text document",
    "css": "style sheet",
    "(?:java|ecma)script": "script",
    "json|xml": "data file",
    "zip|x-tar|compressed": "compressed file",
    "^text/": "text file",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def kind_of_file(content_type: str) -> str:
    """Name a media type as people do."""
    media_type = content_type.partition(";")[0].strip().lower()
    for piece, kind in KINDS_OF_FILE.items():
        if re.search(piece, media_type):
            return kind
    return "unknown file"


def command(*arguments: str) -> str:
    """Write a command so that it can be pasted into a terminal, whose PATH lacks Fieldmark's virtual environment."""
    script = shutil.which("fieldmark", path=Path(sys.executable).parent)
    program = [script] if script else [sys.executable, "-m", "webapp"]
    if sys.platform == "win32":
        return subprocess.list2cmdline([*program, *arguments])
    line = shlex.join([*program, *arguments])
    if "FIELDMARK_DATA" in os.environ:
        # Without it, the command would work on another installation.
        return f"FIELDMARK_DATA={shlex.quote(str(data_folder()))} {line}"
    return line
