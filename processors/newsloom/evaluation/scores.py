"""How well one grouping of articles matches another.

A grouping is a sequence with one label for each article. Only equality of labels matters, and an
article labelled None is in a group of its own. Time and memory are linear in the number of articles.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Grouping = Sequence[Hashable] | NDArray[Any]

# Pons-Porrata et al. do not give their value; this one is customary in topic detection and tracking.
DEFAULT_P_TOPIC = 0.02


class Scores(NamedTuple):
    """All run from 0 to 1, but for the two counts. Higher is better, but for `detection_cost`."""

    bcubed_f1: float
    bcubed_precision: float
    bcubed_recall: float
    pairwise_f1: float
    pairwise_f05: float
    pairwise_precision: float
    pairwise_recall: float
    weighted_f1: float
    detection_cost: float
    found: int
    labelled: int


class Agreement(NamedTuple):
    """κ and κ_mod of Ljubešić et al., section 3.2, and the counts of pairs that they come from."""

    kappa: float
    kappa_mod: float
    first_pairs: int
    second_pairs: int
    shared_pairs: int


class Overlap:
    """The cells of the contingency table that are not empty.

    Cell `k` says that `shared[k]` articles have label `label[k]` and are in cluster `cluster[k]`.
    Raises ValueError unless both groupings are of the same, non-zero length.
    """

    def __init__(self, labels: Grouping, clusters: Grouping) -> None:
        if len(labels) != len(clusters) or not len(labels):
            raise ValueError(f"cannot compare groupings of {len(labels)} and {len(clusters)} articles")
        self.articles = len(labels)
        self.label_of, self.cluster_of = numbered(labels), numbered(clusters)
        self.label_sizes, self.cluster_sizes = np.bincount(self.label_of), np.bincount(self.cluster_of)
        cells, self.shared = np.unique(self.label_of * self.articles + self.cluster_of, return_counts=True)
        self.label, self.cluster = np.divmod(cells, self.articles)

    def least_for_each_label(self, cell_values: NDArray[Any]) -> NDArray[Any]:
        return np.minimum.reduceat(cell_values, np.flatnonzero(np.diff(self.label, prepend=-1)))


def score(labels: Grouping, clusters: Grouping, *, p_topic: float = DEFAULT_P_TOPIC) -> Scores:
    """Every score of `clusters` against the true `labels`.

    >>> score("aab", "xyy").weighted_f1
    0.6666666666666666
    """
    overlap = Overlap(labels, clusters)
    true_pairs = pair_count(overlap.shared)
    precision = _share(true_pairs, pair_count(overlap.cluster_sizes))
    recall = _share(true_pairs, pair_count(overlap.label_sizes))
    squares = overlap.shared**2
    bcubed_precision = float((squares / overlap.cluster_sizes[overlap.cluster]).sum() / overlap.articles)
    bcubed_recall = float((squares / overlap.label_sizes[overlap.label]).sum() / overlap.articles)
    return Scores(
        bcubed_f1=f_measure(bcubed_precision, bcubed_recall),
        bcubed_precision=bcubed_precision,
        bcubed_recall=bcubed_recall,
        pairwise_f1=f_measure(precision, recall),
        pairwise_f05=f_measure(precision, recall, beta=0.5),
        pairwise_precision=precision,
        pairwise_recall=recall,
        weighted_f1=_weighted_f1(overlap),
        detection_cost=_detection_cost(overlap, p_topic),
        found=len(overlap.cluster_sizes),
        labelled=len(overlap.label_sizes),
    )


def mean_scores(several: Sequence[Scores]) -> Scores:
    """Each score's mean over corpora, whatever their sizes; the two counts are added up."""
    means = Scores(*np.mean(several, axis=0).tolist())
    return means._replace(found=sum(s.found for s in several), labelled=sum(s.labelled for s in several))


def agreement(first: Grouping, second: Grouping) -> Agreement:
    """Two labellings without any pair agree fully; if only one has none, κ is 0 and κ_mod is 1."""
    overlap = Overlap(first, second)
    pairs = pair_count(overlap.label_sizes), pair_count(overlap.cluster_sizes)
    shared = pair_count(overlap.shared)
    return Agreement(_share(2 * shared, sum(pairs)), _share(shared, min(pairs)), *pairs, shared)


def f_measure(precision: float, recall: float, beta: float = 1) -> float:
    """van Rijsbergen's F: a `beta` below 1 favours precision."""
    denominator = beta**2 * precision + recall
    return (1 + beta**2) * precision * recall / denominator if denominator else 0.0


def numbered(grouping: Grouping) -> NDArray[np.int64]:
    """The same grouping as numbers from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    keys = (object() if label is None else label for label in grouping)
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64, len(grouping))


def pair_count(sizes: NDArray[Any]) -> int:
    """How many pairs of articles lie inside groups of these sizes."""
    return int((sizes * (sizes - 1) // 2).sum())


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def _weighted_f1(overlap: Overlap) -> float:
    """F1 of Pons-Porrata et al., section 5: each event's best F1 over clusters, weighted by its size."""
    f1 = 2 * overlap.shared / (overlap.label_sizes[overlap.label] + overlap.cluster_sizes[overlap.cluster])
    return float(-overlap.least_for_each_label(-f1) @ overlap.label_sizes / overlap.articles)


def _detection_cost(overlap: Overlap, p_topic: float) -> float:
    """C_DET of Pons-Porrata et al., section 5: the mean over events of the cheapest cluster's cost."""
    outside = np.maximum(overlap.articles - overlap.label_sizes, 1)
    miss = 1 - overlap.shared / overlap.label_sizes[overlap.label]
    false_alarm = (overlap.cluster_sizes[overlap.cluster] - overlap.shared) / outside[overlap.label]
    touching = overlap.least_for_each_label(p_topic * miss + (1 - p_topic) * false_alarm)
    # A small cluster that misses the event altogether can be cheaper than a huge one that holds it.
    # If the smallest cluster does touch the event, its true cost is lower and is counted above.
    apart = p_topic + (1 - p_topic) * overlap.cluster_sizes.min() / outside
    return float(np.minimum(touching, apart).mean())
