import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.core.wsgi import get_wsgi_application
from django.db import InterfaceError, OperationalError
from django.urls import reverse
from waitress.server import create_server

from crawlers import FieldmarkError
from webapp import processes
from webapp.background import BackgroundTasks
from webapp.batching import SWITCH_INTERVAL
from webapp.database import release_connection
from webapp.management.base import PlainCommand, add_address_arguments
from webapp.services.accounts import accounts
from webapp.services.crawlers import edits, removal
from webapp.services.marking import queue_work
from webapp.wording import command

EVERYWHERE = ("0.0.0.0", "::")
THREADS = 16
# What requests have left to the background. It goes on here too, so that it needs no crawler application.
UNFINISHED_WORK = (
    edits.carry_on_unfinished,
    removal.purge_removed_crawlers,
    queue_work.stand_in,
    queue_work.save_accepted,
)


class Command(PlainCommand):
    help = "Start only the web pages."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        # Any request may be counting a preview.
        sys.setswitchinterval(SWITCH_INTERVAL)
        stopped = processes.stop_signal()
        listener = _listen(host, port)
        name = _name_in_address(host)
        settings.ALLOWED_HOSTS += [name]
        if host in EVERYWHERE:
            settings.ALLOWED_HOSTS += _own_names()
        # Django would load the views while the first visitor waits.
        import_module(settings.ROOT_URLCONF)
        server = create_server(
            get_wsgi_application(), sockets=[listener], threads=THREADS, ident="Fieldmark", **_proxy_options()
        )
        threading.Thread(target=server.run, daemon=True).start()

        address = f"http://{name}:{listener.getsockname()[1]}"
        self.stdout.write(f"Fieldmark is running at {address}/ (Ctrl-C stops it).")
        if settings.HTTPS_PROXY:
            address = f"https://{settings.SECURE_SSL_HOST}"
            self.stdout.write(f"People reach it through the proxy, at {address}/.")
        token = accounts.first_account_token()
        if token:
            self.stdout.write(
                f"Open this link to create the first account: {address}{reverse('first-account', args=[token])}"
            )
        else:
            self.stdout.write(f"To replace a forgotten password: {command('reset-password', 'USERNAME')}")
        release_connection()
        processes.collect_garbage_seldom()
        tasks = BackgroundTasks[object](len(UNFINISHED_WORK))
        while not stopped.wait(0.5):
            for job in UNFINISHED_WORK:
                tasks.start(job, _carry_on, job)


def _carry_on(job: Callable[[], object]) -> None:
    # Requests report it if the database is away, and the job is tried again.
    with suppress(OperationalError, InterfaceError):
        job()


def _name_in_address(host: str) -> str:
    if host in EVERYWHERE:
        return "127.0.0.1"
    if ":" in host:
        return f"[{host}]"
    return host


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise FieldmarkError(f"Fieldmark cannot listen on {host} port {port} ({cause}). Try another --port.") from None


def _proxy_options() -> dict[str, Any]:
    """Name the proxy to waitress, which otherwise drops what a request says of its sender."""
    if not settings.HTTPS_PROXY:
        return {}
    return {"trusted_proxy": settings.HTTPS_PROXY, "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"}}


def _own_names() -> list[str]:
    """Return the names under which other machines are likely to ask for this one."""
    name = socket.gethostname()
    with suppress(OSError):
        return [name, f"{name}.local", *socket.gethostbyname_ex(name)[2]]
    return [name, f"{name}.local"]
