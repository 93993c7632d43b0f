"""The order of the browsing step: the harmonic mean of four similarities (Ljubešić et al., section 3.1).

With each article's TF-IDF weights scaled to a distribution, every measure runs from 0 to 1 and
depends only on the words that two articles share, so one walk of an inverted index gives all four.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, kernel, offsets
from newsloom.evaluation.vectors import Words, tf_idf

_TINY = 1e-30


class Measures(NamedTuple):
    """One value for each article of the corpus."""

    cosine: Array
    jaccard: Array
    dice: Array
    jensen_shannon: Array

    def harmonic_mean(self) -> Array:
        mean = 4 / sum(1 / np.maximum(measure, _TINY) for measure in self)
        # Rounded, so that identical articles score exactly 1 and unrelated ones 0.
        return np.asarray(np.round(mean, 9))


class Similarity:
    """Read-only once built, so threads may share it."""

    def __init__(self, words: Words) -> None:
        self._vocabulary = words.vocabulary
        self._vectors = vectors = tf_idf(words).scaled(1)
        rows = vectors.rows()
        squares = np.bincount(rows, vectors.weight**2, len(words.bounds) - 1)
        self._lengths = np.maximum(np.sqrt(squares), _TINY)
        order = np.argsort(vectors.term, kind="stable")
        weights = vectors.weight[order]
        self._postings = offsets(np.bincount(vectors.term)), rows[order], weights, weights * np.log2(weights)

    def to(self, articles: Sequence[int]) -> Measures:
        """Every article's similarity to one article, or to the mean of several."""
        terms, weights = self._distribution(articles)
        sums = _shared_sums(terms, weights, *self._postings, len(self._lengths))
        product, least, mixture = sums.T
        cosine = product / self._lengths / max(float(np.sqrt(weights @ weights)), _TINY)
        # Both distributions add up to 1, so the sum of the maxima is 2 less the sum of the minima.
        return Measures(cosine, jaccard=least / (2 - least), dice=least, jensen_shannon=mixture / 2)

    def shared_words(self, first: int, second: int) -> list[str]:
        """The words of both articles, first those that bring them closest."""
        (terms, weights), (others, other_weights) = self._row(first), self._row(second)
        shared, here, there = np.intersect1d(terms, others, assume_unique=True, return_indices=True)
        order = np.argsort(-weights[here] * other_weights[there], kind="stable")
        return [self._vocabulary[term] for term in shared[order]]

    def _row(self, article: int) -> tuple[Array, Array]:
        entries = slice(*self._vectors.bounds[article : article + 2])
        return self._vectors.term[entries], self._vectors.weight[entries]

    def _distribution(self, articles: Sequence[int]) -> tuple[Array, Array]:
        terms, weights = map(np.concatenate, zip(*map(self._row, articles), strict=True))
        distinct, places = np.unique(terms, return_inverse=True)
        return distinct, np.bincount(places, weights) / max(weights.sum(), _TINY)


@kernel
def _shared_sums(
    terms: Array, weights: Array, bounds: Array, article: Array, weight: Array, weight_log: Array, count: int
) -> Array:
    """For each article, over the shared words: Σ pq, Σ min(p, q) and Σ (p+q)log(p+q) − p log p − q log q."""
    sums = np.zeros((count, 3))
    for entry in range(len(terms)):
        p = weights[entry]
        p_log = p * np.log2(p)
        for posting in range(bounds[terms[entry]], bounds[terms[entry] + 1]):
            q, row = weight[posting], article[posting]
            sums[row, 0] += p * q
            sums[row, 1] += min(p, q)
            sums[row, 2] += (p + q) * np.log2(p + q) - p_log - weight_log[posting]
    return sums
