"""Cuts a corpus into a part to tune on and a part to report on."""

from collections.abc import Sequence

import numpy as np

from newsloom.compiled import Array
from newsloom.errors import NewsloomError
from newsloom.evaluation.corpus import Corpus, Level
from newsloom.evaluation.scores import numbered


def split(corpus: Corpus, level: Level, holdout: float) -> tuple[Corpus, Corpus]:
    """The earlier part, and the later one with about `holdout` of the labelled articles.

    No event is in both, nor any topic if `level` is topics: a group goes where its middle article
    falls. Cutting by time keeps each part as dense as the feed, which a random choice would not.
    """
    groups = numbered(corpus.labels["events"])
    if level == "topics":
        groups = _joined(groups, numbered(corpus.labels["topics"]))
    order = sorted(range(len(groups)), key=lambda position: corpus.articles[position].published_at)
    ranks_of_group: dict[int, list[int]] = {}
    for rank, position in enumerate(order):
        ranks_of_group.setdefault(groups[position], []).append(rank)
    middles = np.array([ranks_of_group[group][len(ranks_of_group[group]) // 2] for group in groups])
    cuts, sizes = np.unique(middles[corpus.labelled(level)], return_counts=True)
    if len(cuts) < 2:
        raise NewsloomError(f"{corpus.name} cannot be split: it needs two or more labelled {level}")
    shares_before = sizes.cumsum()[:-1] / sizes.sum()
    is_later = middles >= cuts[1 + abs(shares_before - (1 - holdout)).argmin()]
    return corpus.part(np.flatnonzero(~is_later).tolist()), corpus.part(np.flatnonzero(is_later).tolist())


def check_apart(tuning: Sequence[Corpus], test: Sequence[Corpus]) -> None:
    """Refuses parts that share an article. Ids and labels prove nothing, as each file may count from 1."""
    seen = {(article.id, article.title, article.text) for corpus in tuning for article in corpus.articles}
    for article in (article for corpus in test for article in corpus.articles):
        if (article.id, article.title, article.text) in seen:
            raise NewsloomError(f"{article.origin}: article {article.id} is also in the part to tune on")


def _joined(events: Array, topics: Array) -> Array:
    """The finest grouping that parts neither an event nor a topic."""
    groups = np.arange(len(events))
    while True:
        before = groups
        for grouping in (events, topics):
            least = np.full(len(groups), len(groups))
            np.minimum.at(least, grouping, groups)
            groups = least[grouping]
        if np.array_equal(before, groups):
            return groups
