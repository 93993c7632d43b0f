"""The index's coarse sums never hide an item, whatever the number of items or of terms."""

import numba
import numpy as np
import pytest

from newsloom.clustering.graph import CompactGraph
from newsloom.clustering.index import new_scratch, search
from newsloom.clustering.items import DAY, TERM
from newsloom.clustering.links import LINK
from newsloom.clustering.similarity import measure_for
from newsloom.settings.method import Levels
from tests.clustering.oracle import item


@numba.njit
def _ceilings(postings, items, slot, least_cosine):
    sums, found = new_scratch(postings)
    count, unit = search(postings, items, slot, least_cosine, DAY, sums, found)
    return found[:count, 0], found[:count, 1] * unit


def index_of(weights):
    """Row `i` of the matrix is in slot `i + 1`."""
    one, (rows, columns) = item(1, {}), weights.nonzero()
    records, terms = one.records.repeat(len(weights)), np.zeros(len(rows), TERM)
    terms["key"], terms["weight"] = columns + 1, weights[rows, columns]
    records["key"], records["squares"] = np.arange(len(weights)) + 1, (weights**2).sum(1)
    records["term_count"] = np.count_nonzero(weights, axis=1)
    records["term_start"] = records["term_count"].cumsum() - records["term_count"]
    unlinked = np.zeros(len(weights), LINK)
    unlinked["key"] = records["key"]
    graph = CompactGraph(measure_for(Levels(thresholds=(0.5,), measure="decay", horizon_days=1), 0.5))
    graph.restore(one._replace(records=records, terms=terms), unlinked)
    return graph._index


@pytest.mark.parametrize(
    ("count", "terms", "share", "heaviest"),
    [(140_000, 30, 0.15, 1023), (300, 4096, 0.98, 2), (20, 40_000, 0.99, 1), (500, 3, 0.4, 1023)],
    ids=["many items", "long vectors", "vectors too long to screen", "single terms"],
)
def test_a_search_finds_every_item_that_reaches_the_bar_with_a_ceiling_on_its_cosine(
    count, terms, share, heaviest
):
    rng = np.random.default_rng(count)
    weights = rng.integers(1, heaviest + 1, (count, terms)) * (rng.random((count, terms)) < share)
    weights = weights[weights.any(1)]
    index, directions = index_of(weights), weights / np.linalg.norm(weights, axis=1)[:, None]
    for row in rng.choice(len(weights), 10):
        cosines = directions @ directions[row]
        slots, ceilings = _ceilings(index.postings, index.items, row + 1, 0.6)
        assert len(set(slots)) == len(slots)
        assert set(np.flatnonzero(cosines >= 0.6) + 1) <= set(slots)
        assert (ceilings >= cosines[slots - 1]).all()
        assert terms > 30 or (cosines[slots - 1] > 0.55).all()
