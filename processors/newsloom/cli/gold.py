"""`newsloom gold`: build a labelled corpus, and study one."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.cli import labelled
from newsloom.cli.labelled import number, print_json, print_table
from newsloom.cli.main import add_settings_arguments
from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tools = parser.add_subparsers(metavar="TOOL", title="tools", required=True)
    summaries = {
        _annotate: "label articles with events and topics, in a local web page",
        _export: "write the articles with their labels, for evaluate and tune",
        _stats: "show the distribution of event sizes",
        _agreement: "compare two labellings of the same articles",
        _threshold: "weigh pairs left to review against true pairs lost",
    }
    parsers = []
    for tool, summary in summaries.items():
        parsers.append(
            tools.add_parser(tool.__name__[1:], help=summary, description=f"{summary.capitalize()}.")
        )
        parsers[-1].set_defaults(tool=tool)
        add_settings_arguments(parsers[-1])
    annotate, export, stats, agreement, threshold = parsers

    for each in (annotate, export, stats, threshold):
        each.add_argument("corpus", nargs="+", metavar="CORPUS", help="files of articles, read as one corpus")
    for each in (annotate, export):
        each.add_argument(
            "--decisions", type=Path, metavar="FILE", help="where they are kept (default: CORPUS.decisions)"
        )
        labelled.add_field_arguments(each)
    for each in (stats, agreement, threshold):
        labelled.add_label_arguments(each)
    for each in (stats, agreement):
        labelled.add_level_argument(each)
    for each in (stats, threshold):
        each.add_argument("--plot", type=Path, metavar="FILE", help="draw it as PNG, SVG or PDF")

    annotate.add_argument("--port", type=number(int, 0, 65535), default=8765, help="default: %(default)s")
    annotate.add_argument(
        "--threshold", type=number(float, 0, 1), default=0, help="hide less similar candidates"
    )
    annotate.add_argument("--from-labels", action="store_true", help="start from the corpus's own labels")
    export.add_argument(
        "--output", type=Path, metavar="FILE", help="a .jsonl file (default: standard output)"
    )
    agreement.add_argument("first", metavar="FIRST", help="a labelled file")
    agreement.add_argument("second", metavar="SECOND", nargs="?", help="another (default: the same file)")
    agreement.add_argument(
        "--second-field", metavar="NAME", help="the second labelling's field, if it differs"
    )
    agreement.add_argument(
        "--worst", type=number(int, 0), default=3, metavar="N", help="disagreements to list"
    )
    threshold.add_argument(
        "--sample",
        type=number(int, 1),
        default=3000,
        metavar="N",
        help="compare at most this many articles with all the others (default: %(default)s)",
    )


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    if getattr(arguments, "plot", None):
        from newsloom.evaluation.figures import check_can_draw

        check_can_draw(arguments.plot)
    arguments.tool(arguments, settings)
    return 0


def _annotate(arguments: argparse.Namespace, settings: "Settings") -> None:
    from newsloom.evaluation.corpus import Labelling
    from newsloom.evaluation.gold.annotation import Annotation
    from newsloom.evaluation.gold.decisions import Decisions
    from newsloom.evaluation.gold.workbench import Workbench
    from newsloom.web import PageServer

    path = _decisions_path(arguments)
    fields = (arguments.event_field, arguments.topic_field) if arguments.from_labels else (None, None)
    corpus = labelled.read(arguments.corpus, Labelling(*fields), settings)
    if arguments.from_labels and not corpus.labelled("events"):
        raise NewsloomError(f'no article has a label in "{fields[0]}"; name the field with --event-field')
    with closing(Decisions(path, create=True)) as decisions:
        annotation = Annotation(corpus, decisions)
        if arguments.from_labels:
            annotation.adopt_labels()
        with PageServer(Workbench(annotation, arguments.threshold).routes(), port=arguments.port) as server:
            print(f"Decisions are saved in {printable(str(path))} as you make them. Stop with Ctrl-C.")
            print(f"Annotate {len(corpus.articles):,} articles at {server.url}", flush=True)
            server.serve_forever()


def _export(arguments: argparse.Namespace, settings: "Settings") -> None:
    from newsloom.evaluation.corpus import Labelling
    from newsloom.evaluation.gold.annotation import Annotation
    from newsloom.evaluation.gold.decisions import Decisions
    from newsloom.evaluation.gold.export import export

    path, output = _decisions_path(arguments), arguments.output
    if output and output.suffix.lower() not in (".jsonl", ".ndjson"):
        # A spreadsheet would cut JSON at its commas, and take some of the pieces for formulas.
        raise NewsloomError("the export is JSON Lines, so its name must end in .jsonl")
    if (
        output
        and output.exists()
        and any(Path(p).exists() and output.samefile(p) for p in (path, *arguments.corpus))
    ):
        raise NewsloomError(f"{output} is one of the inputs; export to another file")
    with closing(Decisions(path, create=False)) as decisions:
        annotation = Annotation(labelled.read(arguments.corpus, Labelling(None, None), settings), decisions)
    lines = export(annotation, arguments.event_field, arguments.topic_field)
    if output:
        output.write_bytes(lines)
    else:
        sys.stdout.buffer.write(lines)
    articles = range(len(annotation.keys))
    events, topics = (
        sum(bool(annotation.label(level, a)) for a in articles) for level in ("events", "topics")
    )
    labelled.warn(f"of {len(articles):,} articles, {events:,} have an event and {topics:,} a topic")
    if unreviewed := len(articles) - annotation.reviewed_count("events"):
        labelled.warn(f"articles that have not been reviewed: {unreviewed:,}")
    if absent := annotation.absent():
        labelled.warn(f"labelled articles that are not in {annotation.corpus.name}: {absent:,}")


def _decisions_path(arguments: argparse.Namespace) -> Path:
    if arguments.decisions is None and arguments.corpus[0] == "-":
        raise NewsloomError("with standard input, name a file for the decisions with --decisions")
    return Path(arguments.decisions or f"{Path(arguments.corpus[0])}.decisions")


def _stats(arguments: argparse.Namespace, settings: "Settings") -> None:
    from newsloom.evaluation.figures import draw_sizes
    from newsloom.evaluation.gold.statistics import size_distribution

    level = arguments.level
    sizes = size_distribution(labelled.read_labelled(arguments.corpus, arguments, settings, level), level)
    articles, groups = sum(row.size * row.groups for row in sizes), sum(row.groups for row in sizes)
    if arguments.plot:
        draw_sizes(sizes, level.removesuffix("s"), arguments.plot)
    if arguments.json:
        return print_json({"level": level, "articles": articles, "groups": groups, "sizes": sizes})
    print(f"{articles:,} labelled articles in {groups:,} {level}; the largest has {sizes[-1].size:,}.\n")
    return print_table(
        ["size", level, f"{level} up to it", "articles up to it"],
        ([f"{r.size:,}", f"{r.groups:,}", f"{r.groups_up_to:.1%}", f"{r.articles_up_to:.1%}"] for r in sizes),
    )


def _agreement(arguments: argparse.Namespace, settings: "Settings") -> None:
    from newsloom.evaluation.gold.statistics import compare

    level = arguments.level
    if not arguments.second and not arguments.second_field:
        raise NewsloomError("give a second file, or the second labelling's field with --second-field")
    first = labelled.read_labelled([arguments.first], arguments, settings, level)
    if arguments.second_field:
        setattr(arguments, f"{level.removesuffix('s')}_field", arguments.second_field)
    second = labelled.read_labelled([arguments.second or arguments.first], arguments, settings, level)
    result = compare(first, second, level, arguments.worst)
    if arguments.json:
        return print_json(result)
    kappa, kappa_mod, first_pairs, second_pairs, shared_pairs = result.agreement
    print(
        f"κ = {kappa:.3f}, κ_mod = {kappa_mod:.3f}, over the {result.articles:,} articles that both label.\n"
    )
    counts = {
        "first": (result.first_groups, first_pairs, shared_pairs, result.only_first),
        "second": (result.second_groups, second_pairs, shared_pairs, result.only_second),
    }
    print_table(
        ["labelling", level, "pairs", "shared pairs", "articles only here"],
        ([name, *(f"{count:,}" for count in row)] for name, row in counts.items()),
    )
    labelled.print_mistakes("Together in the first, apart in the second", level, result.first_joins)
    return labelled.print_mistakes("Together in the second, apart in the first", level, result.second_joins)


def _threshold(arguments: argparse.Namespace, settings: "Settings") -> None:
    from newsloom.evaluation.figures import draw_threshold
    from newsloom.evaluation.gold.statistics import landmarks, threshold_curve

    corpus = labelled.read_labelled(arguments.corpus, arguments, settings, "events")
    curve = threshold_curve(corpus, arguments.sample, labelled.tracker("Comparing"))
    marked, articles = landmarks(curve), len(corpus.labelled("events"))
    compared = min(articles, arguments.sample)
    if arguments.plot:
        draw_threshold(curve, list(marked.values()), arguments.plot)
    if arguments.json:
        return print_json({"articles": articles, "compared": compared, "landmarks": marked, "curve": curve})
    estimate = f", estimated from {compared:,} of them" if compared < articles else ""
    print(f"{articles * (articles - 1) // 2:,} pairs of {articles:,} labelled articles{estimate}.\n")
    return print_table(
        ["to", "threshold", "pairs left", "candidates an article", "true pairs lost"],
        (
            [aim, f"{threshold:.3f}", f"{left:.2%}", f"{left * (articles - 1):,.1f}", f"{lost:.2%}"]
            for aim, (threshold, left, lost) in marked.items()
        ),
    )
