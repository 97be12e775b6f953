"""Installs the programs that the tests need from the system's packages, where it can: as root on Debian or Ubuntu."""

import os
import shutil
import subprocess
from pathlib import Path


def has_chromium():
    return any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))


def has_headless_shell():
    """It is Chromium without a window's controls, and takes a third less time."""
    return shutil.which("chromium-headless-shell")


def has_nginx():
    return shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


def has_postgresql():
    return shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))


IS_INSTALLED = {
    "chromium": has_chromium,
    "chromium-headless-shell": has_headless_shell,
    "nginx": has_nginx,
    "postgresql": has_postgresql,
}


def install(*packages):
    missing = [package for package in packages if not IS_INSTALLED[package]()]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        quietly = {"env": {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, "stdout": subprocess.DEVNULL}
        subprocess.call(["apt-get", "update"], **quietly)
        # One by one, since a system may lack one of them.
        for package in missing:
            subprocess.call(["apt-get", "install", "--yes", package], **quietly)


if __name__ == "__main__":
    install(*IS_INSTALLED)
