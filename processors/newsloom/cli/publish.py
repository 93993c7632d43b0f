"""`newsloom publish`."""

import argparse
import sys
from typing import TYPE_CHECKING

from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.articles import Rejected
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="*", help="files or folders of articles; - for standard input"
    )
    parser.add_argument(
        "--dead-letters",
        action="store_true",
        help="instead of files, send the dead letters in again (each only once)",
    )


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    if bool(arguments.files) == arguments.dead_letters:
        raise NewsloomError("give either files of articles (- for standard input) or --dead-letters")
    failed = 0

    def report(rejected: "Rejected") -> None:
        nonlocal failed
        failed += 1
        print(printable(f"{rejected.origin}: {rejected.message}"), file=sys.stderr)

    if arguments.dead_letters:
        from newsloom.streaming.dead_letters import republish

        sent = republish(settings.service, report)
    else:
        from newsloom.readers import Reader
        from newsloom.streaming.publishing import publish

        sent = publish(settings.service, Reader(settings.input).files(arguments.files), report)
    print(f"{sent:,} published" + (f", {failed:,} rejected" if failed else ""), file=sys.stderr)
    return 1 if failed else 0
