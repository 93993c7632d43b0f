"""The classic methods to compare with, on the cosine of TF-IDF vectors."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from newsloom.articles import Article
from newsloom.compiled import Array, offsets
from newsloom.errors import NewsloomError
from newsloom.evaluation.extra import require
from newsloom.evaluation.vectors import article_words, publication_days, tf_idf
from newsloom.settings.method import Threshold

# Every pair's distance is held, and scipy copies them: 5 GB at this size.
MAX_ARTICLES = 25_000
_BLOCK = 256
# Keeps rounding from parting identical articles at a threshold of 1.
_SLACK = 1e-9


class Baseline(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Articles published more than `window_days` apart have similarity 0."""

    name: Literal["single-pass", "single-link", "average-link", "complete-link"]
    threshold: Threshold = 0.25
    window_days: Annotated[float, Meta(ge=0)] | None = None


def check_baselines_can_run(articles: int) -> None:
    require("scipy", "the baselines")
    if articles > MAX_ARTICLES:
        raise NewsloomError(
            f"the baselines compare every pair, so they take at most {MAX_ARTICLES:,} articles, "
            f"not {articles:,}"
        )


class Baselines:
    """Clusters one corpus. Trying another threshold reuses the distances and the tree."""

    def __init__(self, articles: Sequence[Article]) -> None:
        check_baselines_can_run(len(articles))
        self._days = publication_days(articles)
        # Distances are in scipy's condensed order: each article's to those after it, end to end.
        self._starts = offsets(np.arange(len(articles))[::-1])
        self._distances = self._cosine_distances(articles)
        self._trees: dict[tuple[str, float | None], Array] = {}

    def cluster(self, baseline: Baseline) -> Array:
        """Each article's cluster, as a number."""
        from scipy.cluster.hierarchy import fcluster, linkage

        if baseline.name == "single-pass" or len(self._days) < 2:
            return self._single_pass(baseline.threshold, self._within(baseline.window_days))
        key = baseline.name, baseline.window_days
        if key not in self._trees:
            self._trees[key] = linkage(
                self._within(baseline.window_days), baseline.name.removesuffix("-link")
            )
        return np.asarray(fcluster(self._trees[key], 1 - baseline.threshold + _SLACK, "distance"))

    def _cosine_distances(self, articles: Sequence[Article]) -> Array:
        from scipy.sparse import csr_array

        bounds, terms, weights = tf_idf(article_words(articles)).scaled(2)
        matrix = csr_array((weights, terms, bounds), shape=(len(articles), terms.max(initial=0) + 1))
        distances = np.empty(self._starts[-1])
        for first in range(0, len(articles), _BLOCK):
            block = (matrix[first:] @ matrix[first : first + _BLOCK].T).T.toarray()
            for row, cosines in enumerate(block):
                distances[self._span(first + row)] = 1 - np.minimum(cosines[row + 1 :], 1)
        return distances

    def _span(self, article: int) -> slice:
        return slice(self._starts[article], self._starts[article + 1])

    def _within(self, window_days: float | None) -> Array:
        if window_days is None:
            return self._distances
        distances = self._distances.copy()
        for article, day in enumerate(self._days):
            distances[self._span(article)][abs(self._days[article + 1 :] - day) > window_days] = 1
        return distances

    def _single_pass(self, threshold: float, distances: Array) -> Array:
        """Each article in turn joins the cluster with the nearest centroid, or starts one."""
        count = len(self._days)
        clusters = np.zeros(count, np.int64)
        squared_lengths = np.zeros(count)
        squared_lengths[0] = 1
        to_article = self._starts[:-1] - np.arange(count) - 1
        for article in range(1, count):
            # The product with a cluster's summed vector is the sum of the cosines with its members.
            products = np.bincount(clusters[:article], 1 - distances[to_article[:article] + article])
            cosines = products / np.sqrt(squared_lengths[: len(products)])
            nearest = int(cosines.argmax())
            if cosines[nearest] + _SLACK >= threshold:
                clusters[article] = nearest
                squared_lengths[nearest] += 2 * products[nearest] + 1
            else:
                clusters[article] = len(products)
                squared_lengths[len(products)] = 1
        return clusters
