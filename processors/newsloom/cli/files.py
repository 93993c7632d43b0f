"""What the commands that read articles from files share."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from newsloom.articles import Rejected
from newsloom.errors import NewsloomError
from newsloom.terminal import printable

EXAMPLE = Path(__file__).parent.parent / "example.jsonl"


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="*", help="a file or folder, or - for standard input")
    parser.add_argument("--example", action="store_true", help="read the bundled, invented articles")


def chosen_files(arguments: argparse.Namespace) -> list[str]:
    paths = [*arguments.files, *([str(EXAMPLE)] if arguments.example else [])]
    if not paths and sys.stdin.isatty():
        raise NewsloomError("name a file of articles, pipe them in, or try --example")
    return paths or ["-"]


def report_rejected(rejected: Rejected) -> None:
    print(printable(f"{rejected.origin}: {rejected.message} [{rejected.cause}]"), file=sys.stderr)


@contextmanager
def progress_bar(label: str, waiting: str = "") -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function of the bytes done and in all. It draws only on a terminal, and says
    `waiting` until the first call."""
    if not sys.stderr.isatty():
        yield lambda done, in_all: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(waiting or label, total=None)
        yield lambda done, in_all: progress.update(task, description=label, completed=done, total=in_all)
