"""`newsloom tune`: search for the best settings on one part of a corpus, and report on another."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from newsloom.cli import labelled
from newsloom.cli.labelled import SCORE_HEADINGS, number, print_table, score_cells, tracker
from newsloom.errors import NewsloomError
from newsloom.terminal import printable

if TYPE_CHECKING:
    from newsloom.evaluation.bench import Benches
    from newsloom.evaluation.corpus import Corpus
    from newsloom.evaluation.tuning import Tuning
    from newsloom.settings import Settings

_SCORES = ["bcubed-f1", "pairwise-f1", "pairwise-f05", "weighted-f1", "detection-cost"]
_SHOWN_TRIALS = 10
_TIME_FIGURE, _METHODS_FIGURE = "time.png", "precision-recall.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="labelled files; their mean score counts")
    parser.add_argument("--together", action="store_true", help="read all the files as one corpus")
    parser.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="NAME=VALUES",
        help="A,B,C or FROM:TO:STEP; repeat it for a grid (default: the level's thresholds)",
    )
    parser.add_argument("--score", choices=_SCORES, default=_SCORES[0], help="default: %(default)s")
    labelled.add_level_argument(parser)
    parts = parser.add_mutually_exclusive_group()
    parts.add_argument(
        "--holdout",
        type=number(float, 0.01, 0.99),
        default=0.5,
        metavar="SHARE",
        help="the later share of each corpus, to report on (default: %(default)s)",
    )
    parts.add_argument("--test", action="append", metavar="CORPUS", help="report on this file instead")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the best settings, for --config")
    parser.add_argument("--figures", type=Path, metavar="FOLDER", help="draw the papers' figures there")
    labelled.add_label_arguments(parser)
    labelled.add_method_arguments(parser)


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.evaluation.bench import Benches
    from newsloom.evaluation.sweeps import combinations, default_grid, parse_grid
    from newsloom.evaluation.tuning import check_can_write, tune, write_settings

    start = labelled.chosen_approach(arguments, settings)
    grid = parse_grid(arguments.sweep) or default_grid(start, arguments.level)
    approaches = combinations(start, grid)
    if arguments.output and arguments.baseline:
        raise NewsloomError("the worker cannot run a baseline, so there are no settings for --output")
    if arguments.output:
        check_can_write(arguments.output)
    tuning_parts, test_parts = _parts(arguments, settings)
    if arguments.figures:
        from newsloom.evaluation.baselines import check_baselines_can_run
        from newsloom.evaluation.figures import check_can_draw

        check_can_draw(arguments.figures / _TIME_FIGURE)
        check_baselines_can_run(max(len(part.articles) for part in test_parts))

    benches = [Benches(parts, arguments.level, arguments.p_topic) for parts in (tuning_parts, test_parts)]
    score = arguments.score.replace("-", "_")
    tuning = tune(approaches, list(grid), score, benches[0], benches[1], tracker("Sweeping"))
    if arguments.output:
        write_settings(arguments.output, tuning)
    if arguments.json:
        labelled.print_json(tuning)
    else:
        _print_tuning(tuning)
        if arguments.output:
            print(f"\nWrote {printable(str(arguments.output))}; use it with --config.")
    if arguments.figures:
        _draw(arguments, settings, *benches)
    return 0


def _parts(
    arguments: argparse.Namespace, settings: "Settings"
) -> tuple[Sequence["Corpus"], Sequence["Corpus"]]:
    from newsloom.evaluation.splitting import check_apart, split

    corpora = labelled.read_corpora(arguments.corpus, arguments, settings, arguments.level)
    if arguments.test:
        tests = labelled.read_corpora(arguments.test, arguments, settings, arguments.level)
        check_apart(corpora, tests)
        return corpora, tests
    earlier, later = zip(
        *(split(corpus, arguments.level, arguments.holdout) for corpus in corpora), strict=True
    )
    return earlier, later


def _print_tuning(tuning: "Tuning") -> None:
    heading, column = SCORE_HEADINGS[tuning.score], list(SCORE_HEADINGS).index(tuning.score)
    print(f"Tried {len(tuning.trials):,} settings on {tuning.tuning_articles:,} articles, for {heading}.\n")
    print_table(
        ["rank", *tuning.trials[0].values, heading],
        (
            [str(rank), *map(labelled.spelled, trial.values.values()), score_cells(trial.scores)[column]]
            for rank, trial in enumerate(tuning.trials[:_SHOWN_TRIALS], 1)
        ),
    )
    print()
    print_table(
        [f"On {tuning.test_articles:,} others", *SCORE_HEADINGS.values()],
        [["before", *score_cells(tuning.before)], ["after", *score_cells(tuning.after)]],
    )
    print(f"\nChosen: {printable(labelled.describe(tuning.chosen))}")
    for caution in tuning.cautions:
        print(caution)


def _draw(arguments: argparse.Namespace, settings: "Settings", tuning: "Benches", test: "Benches") -> None:
    import msgspec

    from newsloom.evaluation import figures, studies

    level, folder = arguments.level, arguments.figures
    paper = studies.profile("paper", settings)
    weighted = studies.carry_out(studies.weighted_plan(paper, level), tuning.score, tracker("S¹"))
    window = studies.carry_out(studies.window_plan(paper, level), tuning.score, tracker("S²"))
    figures.draw_time(weighted, window, folder / _TIME_FIGURE)
    plan = studies.methods_plan([paper, studies.profile("news", settings)], level, arguments.window_days)
    methods = studies.carry_out(plan, test.score, tracker("Methods"))
    figures.draw_precision_recall(
        {f"{level.capitalize()}, on the test part": methods}, folder / _METHODS_FIGURE
    )
    points = labelled.named({"weighted": weighted, "window": window, "methods": methods})
    (folder / "points.json").write_bytes(msgspec.json.encode(points))
    labelled.warn(f"drew {_TIME_FIGURE} and {_METHODS_FIGURE} in {folder}, from points.json")
