"""`newsloom evaluate`: score events and topics against labels."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsloom.cli import labelled
from newsloom.cli.labelled import SCORE_HEADINGS, number, print_table, score_cells

if TYPE_CHECKING:
    from newsloom.evaluation.assessment import Assessment
    from newsloom.evaluation.corpus import Level
    from newsloom.evaluation.scores import Scores
    from newsloom.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="labelled files, each scored by itself")
    parser.add_argument("--together", action="store_true", help="read all the files as one corpus")
    labelled.add_label_arguments(parser)
    parser.add_argument(
        "--step",
        type=number(int, 1),
        default=10,
        metavar="N",
        help="articles in each step of the engine, which bears only on churn (default: %(default)s)",
    )
    parser.add_argument(
        "--worst", type=number(int, 0), default=3, metavar="N", help="merges and splits to list (default: 3)"
    )
    labelled.add_method_arguments(parser)


def main(arguments: argparse.Namespace, settings: "Settings") -> int:
    from newsloom.evaluation.assessment import assess
    from newsloom.evaluation.scores import mean_scores
    from newsloom.evaluation.sweeps import departures

    approach = labelled.chosen_approach(arguments, settings)
    corpora = labelled.read_corpora(arguments.corpus, arguments, settings, level=None)
    options = {"step": arguments.step, "p_topic": arguments.p_topic, "worst": arguments.worst}
    assessments = [
        assess(corpus, approach, track=labelled.tracker(corpus.name), **options) for corpus in corpora
    ]
    means: dict[Level, Scores] = {
        level: mean_scores(scores)
        for level in corpora[0].labels
        if (scores := [each.levels[level].scores for each in assessments if level in each.levels])
    }
    if arguments.json:
        method = {"method": departures(approach), "p_topic": arguments.p_topic, "step": arguments.step}
        labelled.print_json(method | {"corpora": assessments, "mean": means})
        return 0

    print(f"{labelled.describe(departures(approach))}; P_topic = {arguments.p_topic:g}")
    for level, mean in means.items():
        _print_scores(level, assessments, mean)
    _print_churn(assessments, arguments.step)
    for level in means:
        _print_worst(level, assessments, arguments.worst)
    return 0


def _print_scores(level: "Level", assessments: Sequence["Assessment"], mean: "Scores") -> None:
    scored = [(each.corpus, each.levels[level]) for each in assessments if level in each.levels]
    rows = [[name, f"{each.scored_articles:,}", *score_cells(each.scores)] for name, each in scored]
    if len(rows) > 1:
        rows.append(["mean", f"{sum(each.scored_articles for _, each in scored):,}", *score_cells(mean)])
    print()
    print_table([level.capitalize(), "articles", *SCORE_HEADINGS.values()], rows)


def _print_churn(assessments: Sequence["Assessment"], step: int) -> None:
    rows = [
        [
            each.corpus,
            f"{churn.merges:,}",
            f"{churn.splits:,}",
            f"{churn.articles_left:,}",
            f"{churn.share_left:.1%}",
        ]
        for each in assessments
        if (churn := each.churn)
    ]
    if rows:
        print()
        print_table([f"Churn in steps of {step:,}", "merges", "splits", "ever left an event", "share"], rows)


def _print_worst(level: "Level", assessments: Sequence["Assessment"], most: int) -> None:
    scored = [each.levels[level] for each in assessments if level in each.levels]
    for title, noun, mistakes in (
        ("merges", f"labelled {level}", [mistake for each in scored for mistake in each.worst_merges]),
        ("splits", f"{level} found", [mistake for each in scored for mistake in each.worst_splits]),
    ):
        mistakes.sort(key=lambda mistake: -mistake.wrong_pairs)
        labelled.print_mistakes(f"Worst {title} of {level}", noun, mistakes[:most])
