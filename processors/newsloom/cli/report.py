"""`newsloom report`: one self-contained web page from a file of messages."""

import argparse
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "messages",
        metavar="MESSAGES",
        help="what `run --messages` or `tail --json` wrote; - is standard input",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, default="report.html", help="default: %(default)s"
    )
    parser.add_argument("--title", default="Events and topics", help="the page's heading")


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.pages.board import Board
    from newsloom.pages.document import report_page
    from newsloom.pages.reading import read_messages

    output: Path = arguments.output
    if arguments.messages != "-" and output.exists() and output.samefile(arguments.messages):
        raise NewsloomError(f"{output} is the file of messages; choose another --output")

    board = Board()
    # Everything read stays alive, so the collector would only walk it again and again.
    gc.disable()
    try:
        board.apply(read_messages(arguments.messages))
        page = report_page(board, arguments.title)
    finally:
        gc.enable()
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(page)
    events, topics = len(board.view.events), len(board.view.topics)
    print(f"Wrote {printable(str(output))} (events: {events:,}, topics: {topics:,})", file=sys.stderr)
    return 0
