import secrets
import sys
from getpass import getpass
from typing import Any

from django.core.management.base import CommandParser

from crawlers import FieldmarkError
from webapp.management.base import PlainCommand
from webapp.services.accounts import accounts


class Command(PlainCommand):
    help = "Give an account a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the account's username")
        parser.epilog = (
            "At a terminal it asks for the password. Otherwise it reads one line of standard input, "
            "or, if there is none, makes a password up and prints it."
        )

    def handle(self, *, name: str, **options: Any) -> None:
        user = accounts.named(name)
        given = _ask() if sys.stdin.isatty() else _read()
        if given is None:
            made_up = secrets.token_urlsafe(12)
            accounts.reset_password(user, made_up)
            self.stdout.write(made_up)
        else:
            accounts.reset_password(user, given)
        self.tell(f"{user.username} has a new password, and is signed out everywhere.")


def _ask() -> str:
    try:
        password = getpass("New password: ")
        again = getpass("New password again: ")
    except EOFError:
        raise FieldmarkError("No password was typed, so nothing was changed.") from None
    if password != again:
        raise FieldmarkError("The two passwords differ, so nothing was changed.")
    return password


def _read() -> str | None:
    line = sys.stdin.readline()
    if not line:
        return None
    return line.rstrip("\r\n")
