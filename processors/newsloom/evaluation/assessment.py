"""Everything that `evaluate` says about one corpus."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from newsloom.evaluation.baselines import Baseline
from newsloom.evaluation.bench import Bench
from newsloom.evaluation.corpus import Corpus, Level
from newsloom.evaluation.feeding import feed
from newsloom.evaluation.mistakes import Mistake, worst_merges
from newsloom.evaluation.scores import Scores, score
from newsloom.evaluation.sweeps import Approach


class LevelAssessment(NamedTuple):
    scored_articles: int
    scores: Scores
    worst_merges: list[Mistake]
    worst_splits: list[Mistake]


class ChurnCounts(NamedTuple):
    merges: int
    splits: int
    articles_left: int
    share_left: float


class Assessment(NamedTuple):
    """A level without labels is missing from `levels`. A baseline has no churn."""

    corpus: str
    articles: int
    rejected_records: int
    levels: dict[Level, LevelAssessment]
    churn: ChurnCounts | None


def assess(
    corpus: Corpus,
    approach: Approach,
    *,
    step: int,
    p_topic: float,
    worst: int,
    track: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> Assessment:
    """All articles are clustered; those that have a label are scored."""
    if isinstance(approach, Baseline):
        clustering, counts = Bench(corpus).cluster(approach), None
    else:
        clustering, churn = feed(corpus.articles, approach, step, track)
        counts = ChurnCounts(
            churn.merges, churn.splits, len(churn.left), len(churn.left) / len(corpus.articles)
        )
    levels = {}
    for level in corpus.levels():
        labels, clusters = corpus.beside_labels(level, clustering[level])
        articles = [corpus.articles[position] for position in corpus.labelled(level)]
        levels[level] = LevelAssessment(
            len(labels),
            score(labels, clusters, p_topic=p_topic),
            worst_merges(labels, clusters, articles, worst),
            worst_merges(clusters, labels, articles, worst),
        )
    return Assessment(corpus.name, len(corpus.articles), len(corpus.rejected), levels, counts)
