"""A real nginx on loopback, run from the site file that the docs ship."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import ports
from tests.support.processes import ROOT, wait_until

DEPLOY = ROOT / "docs" / "deploy"
NAME = "localhost"
# What a distribution's nginx.conf has around a site file, with its default logs.
AROUND = """daemon off; pid nginx.pid; error_log error.log; events {}
http {
    access_log access.log; gzip on;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    include site.conf;
}"""


@dataclass
class Nginx:
    folder: Path
    http: str
    https: str

    @property
    def certificate(self):
        return str(self.folder / "fullchain.pem")

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))


def require(program):
    found = shutil.which(program) or shutil.which(f"/usr/sbin/{program}")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"It needs {program}.")
    return found


def shipped_settings():
    """Those of the shipped environment file, apart from the data folder."""
    text = (DEPLOY / "fieldmark.env").read_text().replace("fieldmark.example.org", NAME)
    return dict(re.findall(r"^(?!FIELDMARK_DATA=)(\w+)=(.*)$", text, re.MULTILINE))


@contextmanager
def nginx_before(address):
    program = require("nginx")
    with tempfile.TemporaryDirectory(prefix="fieldmark-nginx-") as name:
        # Started by root, its workers run as nobody.
        (folder := Path(name)).chmod(0o755)
        _make_certificate(folder)
        http, https = ports.free(), ports.free()
        (folder / "site.conf").write_text(_site(folder, address, http, https))
        (folder / "nginx.conf").write_text(AROUND)
        process = subprocess.Popen([program, "-p", folder, "-c", folder / "nginx.conf", "-e", "error.log"])
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            nginx = Nginx(folder, f"http://{NAME}:{http}", f"https://{NAME}:{https}")
            assert process.poll() is None, nginx.logs()
            yield nginx
        finally:
            process.terminate()
            process.wait(30)


def _site(folder, address, http, https):
    """Only names, ports and paths differ."""
    text = re.sub(r" *listen \[::\].*\n", "", (DEPLOY / "nginx.conf").read_text())
    for shipped, here in {
        "listen 80": f"listen 127.0.0.1:{http}",
        "listen 443": f"listen 127.0.0.1:{https}",
        "/etc/letsencrypt/live/fieldmark.example.org": str(folder),
        "/var/log/nginx": str(folder),
        "fieldmark.example.org": NAME,
        "http://127.0.0.1:8000": address,
    }.items():
        assert shipped in text
        text = text.replace(shipped, here)
    return text


def _make_certificate(folder):
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -addext subjectAltName=DNS:{NAME}"
    files = "-keyout privkey.pem -out fullchain.pem"
    subprocess.run([require("openssl"), *request.split(), *files.split()], cwd=folder, check=True, capture_output=True)
