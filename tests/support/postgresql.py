"""A real PostgreSQL server to throw away, for tests and benchmarks."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support import ports

# The one that `pytest --postgresql` runs on. None on SQLite.
shared = None


def programs():
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = shutil.which("initdb") or (debian and debian[-1])
    assert found, "There is no PostgreSQL server here. Install one, so that `initdb` is on PATH."
    return Path(found).resolve().parent


class PostgreSQL:
    """Runs inside a `with` block. Keywords are server settings, such as max_connections=20."""

    def __init__(self, **settings):
        self.password = secrets.token_hex(12)
        self.settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off", **settings}
        # The server refuses to run as root.
        is_root = os.name != "nt" and os.geteuid() == 0
        self._user = "nobody" if is_root else None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="fieldmark-postgresql-"))
        self.data, self.log = self.folder / "data", self.folder / "log.txt"
        (self.folder / "password").write_text(self.password)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        # Text sorts by the rules of a language, as on most real servers and unlike on SQLite.
        language = ("--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US")
        self._call("initdb", "--no-sync", "--username=fieldmark", "--pwfile=password", "-A", "scram-sha-256", *language)
        self.port = ports.free()
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (self.settings | {"port": self.port}).items())
        self.start()
        return self

    def __exit__(self, *_):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self._call("pg_ctl", "start", "--wait", "--log", self.log)

    def stop(self, mode="fast"):
        """The mode "immediate" is as good as a crash."""
        self._call("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def url(self, database="postgres"):
        return f"postgresql://fieldmark:{self.password}@127.0.0.1:{self.port}/{database}"

    def database(self, name=None, options=""):
        """The address of a database, which is made if need be. Without a name it is a new one."""
        name = name or f"fieldmark_{secrets.token_hex(8)}"
        if not query(self.url(), f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
            query(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _call(self, program, *arguments):
        command = [programs() / program, "--pgdata", self.data, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + (self.log.read_text() if self.log.exists() else "")


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []
