import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.clustering.graph import CompactGraph
from newsloom.clustering.similarity import measure_for
from newsloom.settings.method import Levels
from tests.clustering.oracle import compact_clusters, graph_clusters, held_items, item, joined


def graph_of(measure="decay", threshold=0.3, **options):
    levels = Levels(thresholds=(threshold,), measure=measure, **{"horizon_days": 6} | options)
    return CompactGraph(measure_for(levels, threshold))


def test_an_arrival_that_takes_over_a_link_splits_the_cluster():
    graph = graph_of()
    graph.insert(joined([item(1, {1: 9, 2: 3}), item(2, {1: 9, 3: 3}), item(3, {2: 9, 1: 3, 4: 5})]))
    graph.settle()
    assert graph_clusters(graph) == {frozenset({1, 2, 3})}
    graph.insert(item(4, {2: 9, 4: 6}))
    assert graph.settle().gone.tolist() == [1]
    assert graph_clusters(graph) == {frozenset({1, 2}), frozenset({3, 4})}


def test_a_tie_links_to_both_sides():
    graph = graph_of()
    pairs = [item(1, {1: 5}), item(2, {1: 5}), item(3, {2: 5}), item(4, {2: 5})]
    graph.insert(joined([*pairs, item(5, {1: 5, 2: 5})]))
    graph.settle()
    assert graph_clusters(graph) == {frozenset({1, 2, 3, 4, 5})}


def test_a_reprint_stays_out_and_names_its_original():
    graph = graph_of()
    originals = graph.insert(
        joined([item(1, {1: 5, 2: 5}), item(2, {1: 5, 2: 5}), item(3, {1: 5, 3: 5})]), 900_000
    )
    graph.settle()
    assert originals.tolist() == [0, 1, 0]
    assert graph_clusters(graph) == {frozenset({1, 3})}


# Few terms, weights and days, so that ties are common.
vectors = st.dictionaries(st.integers(1, 6), st.integers(1, 2), max_size=3)
batches = st.lists(st.tuples(st.integers(1, 14), st.none() | vectors, st.integers(0, 9)), max_size=6)


@pytest.mark.parametrize(
    "options",
    [
        {"measure": "decay", "decay_days": 4},
        {"measure": "window", "window_days": 2},
        {"measure": "weighted", "term_weight": 0.4, "min_term_similarity": 0, "min_time_similarity": 0.6},
    ],
)
@settings(max_examples=80)
@given(st.lists(batches, max_size=10))
def test_any_inserts_replacements_and_removals_give_definition_2(options, steps):
    graph, held, links = graph_of(**options), set(), []
    for batch in steps:
        for key, terms, day in batch:
            if key in held:
                graph.remove(np.array([key]))
                held.remove(key)
            if terms is not None:
                graph.insert(item(key, terms, day))
                held.add(key)
        links.append(graph.settle().links)
        items = held_items(graph)
        assert set(items.records["key"]) == held
        assert graph_clusters(graph) == compact_clusters(items, graph.measure)
        restored = graph_of(**options)
        restored.restore(items, np.concatenate(links))
        assert graph_clusters(restored) == graph_clusters(graph)


@pytest.mark.parametrize("seed", range(4))
def test_replacing_items_with_near_copies_gives_definition_2(seed):
    rng, graph = (
        random.Random(seed),
        graph_of(threshold=0.3, measure="decay", decay_days=4, weigh_evidence=True),
    )
    held = {key: {rng.randrange(1, 14): rng.randrange(1, 5) for _ in range(7)} for key in range(1, 25)}
    graph.insert(joined([item(key, terms, key % 5) for key, terms in held.items()]))
    # Enough rounds for the graph to be compacted on the way.
    for _ in range(90):
        graph.settle()
        assert graph_clusters(graph) == compact_clusters(held_items(graph), graph.measure)
        keys = rng.sample(sorted(held), 4)
        for key in keys:
            held[key][rng.choice(sorted(held[key]))] = rng.randrange(1, 5)
        graph.replace(np.array(keys), joined([item(key, held[key], key % 5) for key in keys]))


@pytest.mark.parametrize("disorder", [0, 3, 400])
def test_a_large_graph_is_exact_through_growth_skipped_runs_and_compaction(disorder):
    rng = random.Random(disorder)
    count, graph = 9000, graph_of(threshold=0.5, horizon_days=300 if disorder == 3 else 4)
    dense, days = np.zeros((count + 1, 60), np.float32), np.zeros(count + 1, int)
    for first in range(1, count, 1500):
        batch = []
        for key in range(first, first + 1500):
            terms = {rng.randrange(1, 60): rng.randrange(1, 1024) for _ in range(4)}
            dense[key, list(terms)] = list(terms.values())
            days[key] = key // 30 + rng.randint(0, disorder)
            batch.append(item(key, terms, days[key]))
        graph.insert(joined(batch))
        graph.settle()
    held = np.array(sorted(rng.sample(range(1, count + 1), 2000)))
    for removed in np.array_split(np.setdiff1d(np.arange(1, count + 1), held), 5):
        graph.remove(removed)
        graph.settle()

    vectors = dense[held].astype(float)
    squares = (vectors**2).sum(1)
    table = (vectors @ vectors.T / np.sqrt(np.outer(squares, squares)) * 1e6 + 0.5).astype(int)
    table[abs(days[held, None] - days[held]) * 86400 > graph.measure.horizon] = 0
    np.fill_diagonal(table, 0)
    links = np.sort(graph.all_links(), order="key")
    assert links["best"].tolist() == np.maximum(table.max(1), 500_000).tolist()
    single = links["target"] > 0
    assert links["target"][single].tolist() == held[table.argmax(1)][single].tolist()
