"""The entry point of the `fieldmark` command, which is also `manage.py`."""

import gc
import sys


def main() -> None:
    # Importing Django and the engine makes many objects and no garbage. Searching them takes a tenth of a start.
    gc.disable()
    from webapp.management import launcher

    launcher.launch(sys.argv[1:])
