"""Scores the default settings on a folder of labelled corpora, through the real engine.

    python -m benchmarks.quality FOLDER [--only defaults reprints shortened backfill ablations held-out]

FOLDER, or its `events` subfolder, holds one JSON Lines file for each corpus. Prints Markdown tables.
"""

import argparse
from itertools import product
from pathlib import Path
from statistics import mean

from msgspec.structs import replace

from benchmarks.measuring import print_table
from newsloom import cluster, load_settings
from newsloom.evaluation.bench import Bench
from newsloom.evaluation.corpus import Labelling, read_corpus
from newsloom.evaluation.feeding import feed, with_unique_ids
from newsloom.evaluation.scores import score

ABLATIONS = {
    "Defaults": {},
    "Two levels": {"events.thresholds": (0.16, 0.35)},
    "One level": {"events.thresholds": (0.16,)},
    "No same-source discount": {"events.same_source_discount": 0, "events.thresholds": (0.2, 0.4, 0.6)},
    "No weighing of evidence": {"events.weigh_evidence": False},
    "No fading with time": {"events.decay_days": 36500},
    "No dates from the text": {"text_dates": False},
    "24 terms": {"max_terms": 24},
    "32 terms": {"max_terms": 32},
    "64 terms": {"max_terms": 64},
    "The `paper` profile": {"profile": "paper"},
}
GRID = {
    "events.thresholds": list(product((0.13, 0.16, 0.19), (0.3, 0.35, 0.4), (0.55,))),
    "events.same_source_discount": (0.15, 0.3, 0.45),
    "events.decay_days": (1, 3),
}


def settings(overrides=None):
    return load_settings(overrides or {}, environment={})


def means(scores):
    return mean(each.bcubed_f1 for each in scores), mean(each.pairwise_f1 for each in scores)


def defaults(corpora):
    """Articles come one at a time, which gives the most churn."""
    rows, all_scores, left = [], [], 0
    for name, corpus in corpora.items():
        found, churn = feed(corpus.articles, settings(), step=1)
        scores = {level: score(*corpus.beside_labels(level, found[level])) for level in corpus.levels()}
        events, topics = scores["events"], scores["topics"].bcubed_f1 if "topics" in scores else ""
        figures = events.bcubed_precision, events.bcubed_recall, events.bcubed_f1, events.pairwise_f1
        rows.append((name, *figures, topics, f"{len(churn.left) / len(corpus.articles):.1%}"))
        all_scores.append(events)
        left += len(churn.left)
    articles = sum(len(corpus.articles) for corpus in corpora.values())
    rows.append(("Mean (churn: all articles)", "", "", *means(all_scores), "", f"{left / articles:.1%}"))
    headings = "Set", "B³ precision", "B³ recall", "B³ F1", "Pairwise F1", "Topics, B³ F1", "Churn"
    print_table("Default settings", headings, rows)


def each_as(variant):
    return lambda articles: [each for article in articles for each in variant(article)]


def print_variants(title, corpora, variants):
    """A variant turns a set's articles into those to feed. The ones that keep their ids are scored."""

    def scored(corpus, variant):
        originals = with_unique_ids(corpus.articles)
        event_of = {found.article_id: found.event_id for found in cluster(variant(originals), settings())}
        return score(*corpus.beside_labels("events", [event_of[article.id] for article in originals]))

    rows = []
    for name, variant in variants.items():
        scores = [scored(corpus, variant) for corpus in corpora.values()]
        rows.append((name, *(each.bcubed_f1 for each in scores), means(scores)[0]))
    print_table(title, ("B³ F1", *corpora, "Mean"), rows)


def reprints(corpora):
    def copy(article, **changes):
        return replace(article, id=f"copy of {article.id}", source="The Daily Copy", **changes)

    def decorated(article):
        title, text = f"Top story: {article.title} - The Daily Copy", f"{article.text}\nShare this story."
        return copy(article, title=title, text=text)

    variants = {
        "As given": list,
        "Each copied once": each_as(lambda article: [article, copy(article)]),
        "Each copied once, decorated": each_as(lambda article: [article, decorated(article)]),
    }
    print_variants("The originals' score with reprints", corpora, variants)


def shortened(corpora):
    def cut_to(words):
        return each_as(lambda article: [replace(article, text=" ".join(article.text.split()[:words]))])

    print_variants("Short articles", corpora, {"Title and 40 words": cut_to(40), "Title alone": cut_to(0)})


def backfill(corpora):
    """As from a topic of six partitions that are read one after another, the worst that Kafka can do."""

    def by_partition(articles):
        return [article for partition in range(6) for article in articles[partition::6]]

    print_variants("Out of order", corpora, {"As given": list, "Six partitions in turn": by_partition})


def ablations(corpora):
    benches = [Bench(corpus) for corpus in corpora.values()]
    rows = [
        (name, *means([bench.score(settings(overrides), "events") for bench in benches]))
        for name, overrides in ABLATIONS.items()
    ]
    print_table("One change at a time", ("Settings", "Mean B³ F1", "Mean pairwise F1"), rows)


def held_out(corpora):
    """Each set is scored with the point of the grid that has the best mean B³ F1 on the others."""
    benches = {name: Bench(corpus) for name, corpus in corpora.items()}
    points = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    results = [{name: bench.score(settings(p), "events") for name, bench in benches.items()} for p in points]
    rows, chosen = [], []
    for name in corpora:
        elsewhere = [sum(result[other].bcubed_f1 for other in corpora if other != name) for result in results]
        best = elsewhere.index(max(elsewhere))
        chosen.append(results[best][name])
        rows.append((name, *map(str, points[best].values()), *means(chosen[-1:])))
    rows.append(("Mean", *[""] * len(GRID), *means(chosen)))
    print_table("Leaving one set out", ("Set left out", *GRID, "B³ F1", "Pairwise F1"), rows)


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (defaults, reprints, shortened, backfill, ablations, held_out)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    folder = arguments.folder / "events" if (arguments.folder / "events").is_dir() else arguments.folder
    corpora = {
        path.name.split(".")[0]: read_corpus([str(path)], settings().input, Labelling())
        for path in sorted(folder.glob("*.jsonl*"))
    }
    if not corpora:
        parser.error(f"{folder} has no JSON Lines file")
    for part in arguments.only:
        PARTS[part](corpora)


if __name__ == "__main__":
    main()
