"""`newsloom publish`."""

import argparse
import sys
from typing import TYPE_CHECKING

from newsloom.cli.files import add_file_arguments, chosen_files, progress_bar, report_rejected
from newsloom.errors import NewsloomError

if TYPE_CHECKING:
    from newsloom.articles import Rejected
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument(
        "--dead-letters",
        action="store_true",
        help="instead of files, send the dead letters in again (each only once)",
    )


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    if arguments.dead_letters and (arguments.files or arguments.example):
        raise NewsloomError("--dead-letters takes no files")
    failed = 0

    def report(rejected: "Rejected") -> None:
        nonlocal failed
        failed += 1
        report_rejected(rejected)

    if arguments.dead_letters:
        from newsloom.streaming.dead_letters import republish

        sent = republish(settings.service, report)
    else:
        from newsloom.readers import Reader
        from newsloom.streaming.publishing import publish

        with progress_bar("Publishing") as show_progress:
            items = Reader(settings.input).files(chosen_files(arguments), progress=show_progress)
            sent = publish(settings.service, items, report)
    print(f"{sent:,} published" + (f", {failed:,} rejected" if failed else ""), file=sys.stderr)
    return 1 if failed else 0
