"""The `gametime` command: from its arguments to a sub-command's record, whose fields are its flags."""

import argparse
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import Field, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin

from gametime.commands import COMMANDS, Annotate
from gametime_common import VERSION
from gametime_common.console import run_command
from gametime_common.options import REQUIRED


def main(argv: Sequence[str] | None = None) -> int:
    return _run(build_parser(), argv)


def annotate_main(argv: Sequence[str] | None = None) -> int:
    """The card's annotate.py."""
    return _run(_with_flags(argparse.ArgumentParser(description=Annotate.__doc__), Annotate), argv)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gametime",
        description="Score full-duplex speech models on the Game-Time benchmark. New here? Try `gametime demo`.",
        epilog="Exit codes: 0 all done, 1 some items failed and the rest are saved, 2 nothing could start.",
    )
    parser.add_argument("--version", action="version", version=f"gametime {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        # No abbreviations: each would be a promise that a later flag could break.
        about = command.__doc__
        _with_flags(commands.add_parser(name, help=about, description=about, allow_abbrev=False), command)
    return parser


def _with_flags(parser: argparse.ArgumentParser, command: type) -> argparse.ArgumentParser:
    """A flag that is not given is left out of the parsed arguments, so that its field's default holds."""
    parser.set_defaults(command=command)
    for each in {each.name: each for each in _flags_of(command)}.values():
        how = {"default": argparse.SUPPRESS, **each.metadata}
        if how.get("action") != "store_true":
            kinds = (each.type, *get_args(each.type))
            read = how.get("type") or (Path if Path in kinds else _positive if int in kinds else str)
            how["type"] = partial(_explained, read)
            how["help"] += f" ({each.default})" if isinstance(each.default, int | float | str | Path) else ""
        if get_origin(each.type) is tuple and ... in get_args(each.type):
            how.setdefault("nargs", "+")
        if name := how.pop("name", f"--{each.name.replace('_', '-')}"):
            parser.add_argument(name, dest=each.name, required=each.default is REQUIRED, **how)
        else:
            parser.add_argument(each.name, **how)
    return parser


def _flags_of(record: Any) -> Iterator[Field[Any]]:
    for each in fields(record):
        if is_dataclass(each.type):
            yield from _flags_of(each.type)
        elif each.metadata:
            yield each


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ValueError("expected a whole number above 0")
    return int(text)


def _explained(read: Callable[[str], object], text: str) -> object:
    """argparse would drop a ValueError's message. It also passes a missing argument's default through here."""
    try:
        return text if text is argparse.SUPPRESS else read(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}; got {text!r:.60}") from None


def _filled(record: Any, given: dict[str, Any]) -> Any:
    values = {}
    for each in fields(record):
        if is_dataclass(each.type):
            values[each.name] = _filled(each.type, given)
        elif each.metadata and each.name in given:
            values[each.name] = tuple(value) if isinstance(value := given[each.name], list) else value
    return record(**values)


def _run(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = parser.parse_args(argv)
    return run_command(lambda: int(_filled(args.command, vars(args)).run()))
