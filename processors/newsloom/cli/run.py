"""`newsloom run`"""

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import combinations, product
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.articles import Rejected
from newsloom.cli.files import add_file_arguments, chosen_files, progress_bar, report_rejected
from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.engine.steps import EventState, Stats
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument(
        "--messages", metavar="OUT", help="write the messages as JSON Lines (- for standard output)"
    )
    parser.add_argument(
        "--assignments", metavar="OUT", help="write each article's event and topic at the end"
    )
    parser.add_argument("--state", metavar="DIR", help="keep state between runs; messages are then appended")
    parser.add_argument(
        "--top", metavar="N", type=int, default=10, help="how many events to print (default: 10)"
    )


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.offline.reading import reading

    paths = chosen_files(arguments)
    outputs = [path for path in (arguments.messages, arguments.assignments) if path]
    _check_distinct(paths, outputs)
    rejections: Counter[str] = Counter()

    def on_rejected(rejected: Rejected) -> None:
        rejections[rejected.cause] += 1
        report_rejected(rejected)

    with ExitStack() as stack:
        # The engine keeps millions of small objects, and makes no cycles to speak of.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        batches = stack.enter_context(reading(paths, settings))

        from newsloom.assignments import Ledger
        from newsloom.engine.engine import Engine
        from newsloom.offline.checkpoints import Checkpoints
        from newsloom.offline.output import Output, json_lines
        from newsloom.offline.rehearsal import rehearse
        from newsloom.offline.runner import Runner

        show_progress = stack.enter_context(progress_bar("Clustering", "Starting (the first run compiles)"))
        rehearse(settings, narrate=bool(arguments.messages or arguments.state))
        checkpoints = None
        if arguments.state:
            from newsloom.state.local import LocalState

            checkpoints = Checkpoints(stack.enter_context(LocalState(arguments.state)))
        engine = Engine(
            settings.method,
            settings.retention,
            rows=checkpoints.engine_rows if checkpoints else None,
            durable=bool(checkpoints),
            narrate=bool(arguments.messages),
        )

        is_continued = bool(checkpoints and not checkpoints.is_fresh)
        messages = arguments.messages and stack.enter_context(Output(arguments.messages, append=is_continued))
        assignments = arguments.assignments and stack.enter_context(Output(arguments.assignments))
        ledger = Ledger() if assignments else None
        if checkpoints:
            checkpoints.send_outbox(messages)
            for closings in checkpoints.stored_closings():
                if ledger:
                    ledger.add(closings)

        runner = Runner(engine, messages, ledger, checkpoints, on_rejected, arguments.top)
        for batch in batches:
            for rejected in batch.rejected:
                on_rejected(rejected)
            runner.feed(batch.envelope)
            show_progress(batch.bytes_done, batch.bytes_in_all)
        runner.finish()
        if ledger:
            assignments.write(json_lines(ledger.assignments(engine)))

    for line in _summary(runner.counts, rejections.total(), engine.stats(), runner.largest_events()):
        print(line, file=sys.stderr if "-" in outputs else sys.stdout)
    return 1 if rejections else 0


def _check_distinct(inputs: list[str], outputs: list[str]) -> None:
    for one, other in combinations(outputs, 2):
        if Path(one).resolve() == Path(other).resolve() and one != "/dev/null":
            raise NewsloomError("--messages and --assignments need a file each")
    for output, source in product(map(Path, outputs), map(Path, inputs)):
        if source.is_dir() and output.resolve().is_relative_to(source.resolve()) and str(output) != "-":
            raise NewsloomError(f"{output} is inside the input folder {source}; write it elsewhere")
        if output.is_file() and source.exists() and output.samefile(source):
            raise NewsloomError(f"{output} is also an input; write to another file")


def _summary(
    counts: Counter[str], rejected: int, stats: "Stats", largest: list["EventState"]
) -> Iterator[str]:
    articles, events = counts["new"] + counts["reprint"], stats.open_events + counts["closed events"]
    yield f"Articles: {articles:,}   Events: {events:,}   Open topics: {stats.open_topics:,}"
    notes = {
        "reprints": counts["reprint"],
        "revisions": counts["revision"],
        "repeats, ignored": counts["repeat"],
        "retractions": counts["retraction"],
        "late": counts["late"],
        "undated, given their file's time": counts["undated"],
        "rejected": rejected,
    }
    if any(notes.values()):
        yield "   ".join(f"{name.capitalize()}: {count:,}" for name, count in notes.items() if count)
    if largest:
        yield f"\n{'articles':>8}  {'event':<8}  first headline"
    for event in largest:
        yield f"{len(event.article_ids):>8,}  {event.id:<8}  {printable(event.title[:100])}"
