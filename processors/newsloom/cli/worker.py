"""`newsloom worker`."""

import argparse
import logging
import os
from typing import TYPE_CHECKING, NoReturn

from newsloom.errors import NewsloomError

if TYPE_CHECKING:
    from newsloom.settings import Settings

_ROLES = {"all": ("extract", "cluster"), "extract": ("extract",), "cluster": ("cluster",)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--role", choices=_ROLES, default="all", help="the agents to run (default: all)")


def main(arguments: argparse.Namespace, settings: "Settings") -> NoReturn:
    from newsloom.streaming.logs import last_words, start_logging
    from newsloom.streaming.worker import run_worker

    start_logging(settings.service)
    status = 0
    try:
        run_worker(settings, _ROLES[arguments.role])
    except (NewsloomError, OSError) as error:
        last_words.error("%s", error)
        status = 2
    except Exception:
        logging.getLogger("newsloom").exception("unexpected error")
        status = 1
    logging.shutdown()
    # Python would wait for Faust's threads, and nothing that they hold is needed any more.
    os._exit(status)
