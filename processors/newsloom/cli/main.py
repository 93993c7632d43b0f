"""Picks the subcommand, importing only that one.

A subcommand's module has `add_arguments(parser)` and `main(arguments, settings) -> int`. It keeps
heavy imports inside `main`, so that its `--help` is quick.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from newsloom.errors import NewsloomError, SettingsError
from newsloom.terminal import printable

COMMANDS = {
    "run": "cluster files of articles, with no broker",
    "worker": "run the agents on Kafka",
    "publish": "send files of articles to the input topic",
    "tail": "follow the output topics",
    "inspect": "show the terms and dates found in each article",
    "report": "write a web page from a file of messages",
    "explore": "serve that page live from the output topics",
    "evaluate": "score events and topics against labels",
    "tune": "search for the best settings on labelled articles",
    "gold": "build and study a labelled corpus",
}
_SETTING_FLAGS = ("profile", "broker")


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    # Without defaults, a nested parser can take these too and not undo what its parent read.
    group = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS)
    group.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    group.add_argument("--profile", choices=["news", "paper"], help="the method (default: news)")
    group.add_argument("--broker", metavar="HOST:PORT", help="Kafka's bootstrap servers")
    group.add_argument("--set", metavar="NAME=VALUE", action="append", help="any setting; may be repeated")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="newsloom", description="Turn news articles into events and topics."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in argv[:1]:
            command = import_module(f"newsloom.cli.{name}")
            command.add_arguments(subparser)
            add_settings_arguments(subparser)
    arguments = parser.parse_args(argv)
    if arguments.version:
        print(import_module("importlib.metadata").version("newsloom"))
        return 0
    if arguments.command is None:
        parser.error("choose a command")

    from newsloom.settings import load_settings

    # Spares the last collections, which would only walk the compiler's objects on the way out.
    atexit.register(gc.freeze)
    try:
        settings = load_settings(_overrides(arguments), getattr(arguments, "config", None))
        return int(command.main(arguments, settings))
    except BrokenPipeError:
        # The reader has left; this keeps Python's last flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (NewsloomError, OSError) as error:
        print(f"newsloom: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _overrides(arguments: argparse.Namespace) -> dict[str, str]:
    overrides = {}
    for assignment in getattr(arguments, "set", []):
        name, equals, value = assignment.partition("=")
        if not equals:
            raise SettingsError("--set takes NAME=VALUE")
        overrides[name.strip()] = value
    return overrides | {flag: getattr(arguments, flag) for flag in _SETTING_FLAGS if flag in arguments}
