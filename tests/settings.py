"""The product's settings, over a data folder of the tests' own."""

import atexit
import os
import shutil
import signal
import sys
import tempfile

from tests.support import postgresql

for name in [name for name in os.environ if name.startswith("FIELDMARK_")]:
    del os.environ[name]
os.environ["FIELDMARK_DATA"] = tempfile.mkdtemp(prefix="fieldmark-tests-")
os.environ["FIELDMARK_PRIVATE_HOSTS"] = "127.0.0.1"
os.environ["FIELDMARK_HOST_DELAY"] = "0"
os.environ["FIELDMARK_SENTENCE_MODEL"] = "off"
atexit.register(shutil.rmtree, os.environ["FIELDMARK_DATA"], ignore_errors=True)
# The tests start hundreds of commands, each of which would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Settings are read before pytest has parsed its options, and its workers inherit only the environment.
if "--postgresql" in sys.argv:
    os.environ["TESTS_ON_POSTGRESQL"] = "yes"
if "TESTS_ON_POSTGRESQL" in os.environ:
    postgresql.shared = postgresql.PostgreSQL().__enter__()
    atexit.register(postgresql.shared.__exit__)
    # Otherwise a time limit that ends the tests would leave the server running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["FIELDMARK_DATABASE_URL"] = postgresql.shared.database("fieldmark")

from webapp.settings import *  # noqa: E402, F403
from webapp.settings import DATA_FOLDER, DATABASES  # noqa: E402

SECRET_KEY = "only for tests"
# A further process would not find the tests' database.
PROCESSES = 1
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not postgresql.shared:
    # A file rather than memory, so that threads share it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "tests.sqlite3"}
