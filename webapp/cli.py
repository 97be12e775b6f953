"""The entry point of the `fieldmark` command, which is also `manage.py`."""

import gc
import sys


def main() -> None:
    # Importing Django and the engine makes many objects and no garbage. Searching them takes a tenth of a start.
    gc.disable()
    from webapp import background
    from webapp.management import launcher

    try:
        launcher.launch(sys.argv[1:])
    except SystemExit as stop:
        background.exit_if_unfinished(int(stop.code or 0))
        raise
    background.exit_if_unfinished(0)
