"""Tests the findings of Pons-Porrata et al. and Ljubešić et al. on a folder of labelled corpora.

    python -m benchmarks.papers FOLDER [--figures docs/images] [--only time methods topics gold]

Prints Markdown tables. For time and methods, one setting is chosen for all corpora on their earlier
halves, and scored on their later halves.
"""

import argparse
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.measuring import print_table
from newsloom.evaluation import figures, studies
from newsloom.evaluation.bench import Benches
from newsloom.evaluation.corpus import Labelling, read_corpus
from newsloom.evaluation.gold.statistics import landmarks, size_distribution, threshold_curve
from newsloom.evaluation.splitting import split
from newsloom.evaluation.sweeps import changed, values_of
from newsloom.evaluation.tuning import loss
from newsloom.settings import Settings

PAPER = studies.profile("paper", Settings())
BASELINE_WINDOW_DAYS = 3
DUEL = ("Best of the first", "Best of the second", "Wins", "Ties", "Losses", "Mean gain")


def halves(corpora):
    earlier, later = zip(*(split(corpus, "events", 0.5) for corpus in corpora.values()), strict=True)
    return Benches(earlier, "events"), Benches(later, "events")


def best(approaches, benches, score):
    return min(approaches, key=lambda approach: loss(benches.score(approach), score))


def duel(firsts, seconds, benches):
    """Compares the weighted F1 of settings that differ in one thing, pair by pair."""
    ours, theirs = ([benches.score(each).weighted_f1 for each in side] for side in (firsts, seconds))
    gains = [round(first - second, 9) for first, second in zip(ours, theirs, strict=True)]
    outcomes = sum(gain > 0 for gain in gains), gains.count(0), sum(gain < 0 for gain in gains)
    return max(ours), max(theirs), *outcomes, f"{mean(gains):+.4f}"


def time_findings(corpora, folder):
    """Does time help, and do the text's dates help beyond the publication date?"""
    dated = {n: c for n, c in corpora.items() if len({a.published_at.date() for a in c.articles}) > 1}
    earlier, later = halves(dated)
    if folder:
        plans = studies.weighted_plan(PAPER), studies.window_plan(PAPER)
        figures.draw_time(
            *(studies.carry_out(plan, earlier.score) for plan in plans), folder / "papers-time.png"
        )

    windows = studies.window_plan(PAPER).values()
    weighted = studies.weighted_plan(PAPER).values()
    measures = {
        # The paper does not give its floor on the term similarity, so higher ones are tried as well.
        "S¹": [
            changed(each, {"events.min_term_similarity": floor})
            for floor in (PAPER.method.events.min_term_similarity, 0.25, 0.4)
            for curve in weighted
            for weight, each in curve.items()
            if weight < 1
        ],
        "S²": [each for curve in windows for days, each in curve.items() if days != studies.FOREVER],
    }
    families = {"No time": [curve[studies.FOREVER] for curve in windows]}
    gains = []
    for name, with_text in measures.items():
        without = [changed(each, {"text_dates": False}) for each in with_text]
        families |= {f"{name}, publication date": without, f"{name}, dates in the text": with_text}
        gains.append([name, *duel(with_text, without, earlier)])
    print_table("Time: dates in the text against none, on the earlier halves", ["Measure", *DUEL], gains)

    for score, digits in (("weighted_f1", ".3f"), ("detection_cost", ".5f")):
        rows = []
        for name, approaches in families.items():
            chosen = best(approaches, earlier, score)
            values = [getattr(scores, score) for scores in (*later.each(chosen), later.score(chosen))]
            rows.append([name, *(format(value, digits) for value in values), parameters(chosen)])
        print_table(f"Time: {score}", ["Measure", *dated, "Mean", "Chosen"], rows)


def parameters(settings):
    events = settings.method.events
    if events.measure == "weighted":
        return f"β₀ {events.thresholds[0]}, W_T {events.term_weight}, β_T {events.min_term_similarity}"
    days = "" if events.window_days == studies.FOREVER else f", {events.window_days:g} days"
    return f"β₀ {events.thresholds[0]}{days}"


def method_findings(corpora, folder):
    """Is single-pass near average link, and complete link behind both?"""
    earlier, later = halves(corpora)
    plans = {
        "Without time": studies.methods_plan([], "events"),
        f"Within {BASELINE_WINDOW_DAYS} days": studies.methods_plan([PAPER], "events", BASELINE_WINDOW_DAYS),
    }
    if folder:
        panels = {title: studies.carry_out(plan, later.score) for title, plan in plans.items()}
        figures.draw_precision_recall(panels, folder / "papers-methods.png")
    columns = ("pairwise_precision", "pairwise_recall", "pairwise_f05", "pairwise_f1", "bcubed_f1")
    for title, plan in plans.items():
        chosen = {name: best(curve.values(), earlier, "pairwise_f05") for name, curve in plan.items()}
        rows = []
        for name, approach in (chosen | {"news profile, as it ships": Settings()}).items():
            values = values_of(approach)
            threshold = values.get("threshold") or values["events.thresholds.1"]
            rows.append([name, threshold, *(getattr(later.score(approach), column) for column in columns)])
        print_table(f"Methods: {title.lower()}", ["Method", "Threshold", *columns], rows)


def topic_findings(corpora, folder):
    """Summed or averaged representatives? Each setting is run both ways on the whole corpora."""
    benches = Benches([corpus for corpus in corpora.values() if corpus.labelled("topics")], "topics")
    measures = [{"topics.measure": "weighted", "topics.term_weight": weight} for weight in (0.7, 0.85, 1.0)]
    measures.append({"topics.measure": "window"})
    betas, rows = (0.33, 0.4, 0.5, 0.6, 0.7), []
    for levels in (1, 2, 3):
        grid = [
            measure | {"topics.thresholds": [beta] * levels} for beta, measure in product(betas, measures)
        ]
        sums, means = (
            [changed(PAPER, p | {"topics.representative": r}) for p in grid] for r in ("sum", "mean")
        )
        rows.append([levels, *duel(sums, means, benches)])
    print_table("Topics: sum against mean", ["Topic levels", *DUEL], rows)


def gold_findings(corpora, folder):
    """Are most events small, and does a threshold spare most pairs at little loss?"""
    rows = []
    for name, corpus in corpora.items():
        sizes = size_distribution(corpus, "events")
        alone = sizes[0].groups_up_to if sizes[0].size == 1 else 0
        cuts = landmarks(threshold_curve(corpus, sample=3000))
        cells = [
            f"{cut.true_pairs_lost:.1%} at {cut.threshold:.3f}" if (cut := cuts.get(aim)) else "none"
            for aim in ("review at most 4%", "review at most 1%")
        ]
        rows.append([name, f"{alone:.0%}", sizes[-1].size, *cells])
    print_table(
        "Gold", ["Corpus", "Events of one", "Largest", "Lost, reviewing 4%", "Lost, reviewing 1%"], rows
    )


def main():
    parts = {
        "time": time_findings,
        "methods": method_findings,
        "topics": topic_findings,
        "gold": gold_findings,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="labelled .jsonl files, or a folder events/ of them")
    parser.add_argument("--figures", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("events/*.jsonl*")) or sorted(arguments.folder.glob("*.jsonl*"))
    if not paths:
        parser.error(f"{arguments.folder} has no .jsonl files")
    corpora = {p.name.partition(".")[0]: read_corpus([str(p)], PAPER.input, Labelling()) for p in paths}
    for name in arguments.only:
        parts[name](corpora, arguments.figures)


if __name__ == "__main__":
    main()
