"""What the commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser

from crawlers import FieldmarkError
from crawlers.definition import Definition, parse_definition
from crawlers.definition_file import MAX_BYTES
from crawlers.exports import FORMATS


class PlainCommand(BaseCommand):
    # The checks would load every view, which only slows a command down.
    requires_system_checks = ()
    suppressed_base_arguments = frozenset(  # type: ignore[assignment]
        ("--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color")
    )
    _has_failed = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        def refuse(message: str) -> NoReturn:
            # argparse would print the whole usage first.
            parser.exit(2, f"{message[:1].upper()}{message[1:]}; see `fieldmark {subcommand} --help`.\n")

        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.error = refuse  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> None:
        super().execute(*args, **options)
        if self._has_failed:
            sys.exit(1)

    def tell(self, line: str) -> None:
        """Write progress or a remark to standard error, without the colour of a failure."""
        self.stderr.write(line, style_func=str)

    def fail(self, sentence: str) -> None:
        """Report a failure after which the command goes on. It then ends with a non-zero exit."""
        self.stderr.write(sentence)
        self._has_failed = True


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")


def add_format_argument(parser: CommandParser, *other_formats: str) -> None:
    formats = ", ".join([*FORMATS, *other_formats])
    parser.add_argument("--format", default="xml", help=f"one of: {formats} (default: %(default)s)")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in any failure."""
    try:
        yield
    except FieldmarkError as error:
        raise FieldmarkError(f"{path}: {error}") from None


def read_start(path: Path, most_bytes: int) -> bytes:
    """Read at most one byte past the limit, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(most_bytes + 1)
    except OSError as error:
        raise FieldmarkError(f"{error.strerror}.") from None


def load_definition(path: Path) -> Definition:
    return parse_definition(read_start(path, MAX_BYTES))


def write_output(chunks: Iterable[bytes], path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            device.writelines(chunks)
    else:
        # Whoever reads the file meanwhile, or after a failure, finds the last whole export.
        unfinished = path.resolve().with_name(f"{path.name}.part")
        try:
            with unfinished.open("wb") as file:
                file.writelines(chunks)
            unfinished.replace(path.resolve())
        except OSError as error:
            raise FieldmarkError(f"{path} cannot be written: {error.strerror}.") from None
        finally:
            unfinished.unlink(missing_ok=True)
