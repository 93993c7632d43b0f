"""`newsloom explore`: the report's page, live from the output topics."""

import argparse
import sys
from typing import TYPE_CHECKING

from newsloom.errors import NewsloomError

if TYPE_CHECKING:
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="where to listen (default: %(default)s); the page has no login"
    )
    parser.add_argument("--port", type=int, default=8470, help="default: %(default)s; 0 takes a free one")
    parser.add_argument(
        "--allow-host", metavar="NAME", action="append", default=[], help="another host name to answer to"
    )
    parser.add_argument("--from-now", action="store_true", help="skip the messages already in the topics")
    parser.add_argument(
        "--max-articles",
        metavar="N",
        type=int,
        default=100_000,
        help="past this many, the longest-quiet events are dropped (default: %(default)s)",
    )
    parser.add_argument("--title", default="Events and topics", help="the page's heading")


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.pages.board import Board
    from newsloom.pages.document import live_routes
    from newsloom.streaming.following import follow
    from newsloom.web import PageServer

    if arguments.max_articles < 1:
        raise NewsloomError("--max-articles must be 1 or more")
    board = Board(arguments.max_articles)
    routes = live_routes(board, arguments.title)
    server = PageServer(routes, arguments.host, arguments.port, allowed_hosts=arguments.allow_host)
    with server.in_background() as url:
        print(f"Serving {url} (Ctrl-C stops)", file=sys.stderr, flush=True)
        for messages in follow(settings.service, from_beginning=not arguments.from_now):
            board.apply(messages)
    return 0
