"""The worst merges and splits of a clustering, by headline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.articles import Article
from newsloom.evaluation.corpus import headline
from newsloom.evaluation.scores import Grouping, Overlap


class Part(NamedTuple):
    """Some articles, shown by the first of them."""

    articles: int
    article_id: str
    headline: str


class Mistake(NamedTuple):
    """One group, in the `parts` that the other grouping cuts it into, largest first."""

    wrong_pairs: int
    parts: list[Part]


def worst_merges(
    labels: Grouping, clusters: Grouping, articles: Sequence[Article], most: int
) -> list[Mistake]:
    """The clusters that join the most pairs with different labels. Swap the groupings to get splits."""
    overlap = Overlap(labels, clusters)
    wrong_pairs = (overlap.cluster_sizes**2 - np.bincount(overlap.cluster, overlap.shared**2)) // 2
    mistakes = []
    for cluster in np.argsort(-wrong_pairs, kind="stable")[: min(most, int(np.count_nonzero(wrong_pairs)))]:
        members = np.flatnonzero(overlap.cluster_of == cluster)
        _, firsts, sizes = np.unique(overlap.label_of[members], return_index=True, return_counts=True)
        order = np.argsort(-sizes, kind="stable")
        shown = [(int(sizes[part]), articles[members[firsts[part]]]) for part in order]
        parts = [Part(size, article.id, headline(article)) for size, article in shown]
        mistakes.append(Mistake(int(wrong_pairs[cluster]), parts))
    return mistakes
