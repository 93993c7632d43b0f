"""Definition 2 by brute force, and ways to make and look at items."""

from itertools import combinations

import numba
import numpy as np

from newsloom.clustering.items import DAY, ITEM, MENTION, TERM, TIME, Items, pack, select, unpack
from newsloom.clustering.representatives import represent
from newsloom.clustering.similarity import pair_score


@numba.njit
def _score(measure, dot, items, a, b):
    return pair_score(measure, dot, items.records[a], items.records[b], items.terms, items.times)


def weights(items, position):
    record = items.records[position]
    terms = items.terms[record["term_start"] :][: record["term_count"]]
    return dict(zip(terms["key"].tolist(), terms["weight"].tolist(), strict=True))


def scores(items, measure):
    """Every pair's score, by position."""
    vectors = [weights(items, position) for position in range(len(items.records))]
    table = np.zeros((len(vectors), len(vectors)), np.int64)
    for a, b in combinations(range(len(vectors)), 2):
        dot = sum(weight * vectors[b].get(term, 0) for term, weight in vectors[a].items())
        table[a, b], table[b, a] = _score(measure, dot, items, a, b), _score(measure, dot, items, b, a)
    assert (table == table.T).all()
    return table


def compact_clusters(items, measure):
    """The connected components of the graph of maximum similarity, as sets of keys."""
    table, keys = scores(items, measure), items.records["key"].tolist()
    cluster_of = {key: frozenset([key]) for key in keys}
    for a, b in np.argwhere((table == table.max(1, initial=0)[:, None]) & (table >= measure.threshold)):
        joined = cluster_of[keys[a]] | cluster_of[keys[b]]
        cluster_of.update(dict.fromkeys(joined, joined))
    return set(cluster_of.values())


def representatives(items, clusters, recipe):
    position = {key: index for index, key in enumerate(items.records["key"].tolist())}
    members = sorted(sorted(cluster) for cluster in clusters)
    bounds = np.cumsum([0, *map(len, members)])
    return represent(
        items, bounds, np.array([position[key] for keys in members for key in keys], np.int64), recipe
    )


def held_items(graph):
    slots = graph.held_slots()
    return select(graph.items, slots[np.argsort(graph.keys(slots))])


def graph_clusters(graph):
    slots, clusters = graph.held_slots(), {}
    for key, anchor in zip(graph.keys(slots).tolist(), graph.anchors(slots).tolist(), strict=True):
        clusters.setdefault(anchor, set()).add(key)
    assert all(anchor == min(keys) for anchor, keys in clusters.items())
    return set(map(frozenset, clusters.values()))


def without_copies(items):
    """Each group of identical items spelled out, the copies under keys above a million."""
    positions = np.arange(len(items.records)).repeat(items.records["copies"])
    spelled = select(items, positions)
    is_copy = np.diff(positions, prepend=-1) == 0
    spelled.records["key"][is_copy] = 1_000_000 + np.flatnonzero(is_copy)
    spelled.records["copies"] = 1
    return spelled


def assert_exact(hierarchy):
    """Every level holds the representatives of the one below, and has the clusters of Definition 2."""
    items, clusters = without_copies(held_items(hierarchy.base)), set()
    for level, graph in enumerate(hierarchy.graphs):
        if level:
            items = representatives(items, clusters, hierarchy.recipe)
            assert pack(held_items(graph)) == pack(items)
        clusters = compact_clusters(items, graph.measure)
        assert graph_clusters(graph) == {frozenset(k for k in keys if k < 1_000_000) for keys in clusters}


def item(key, terms, day=0, times=None, kinds=None, **facts):
    """`terms` maps a term to its weight, `kinds` to its kind, and `times` an interval to its mentions."""
    times = times or {(day, day): 1}
    record = np.zeros(1, ITEM)
    record["key"] = record["first_arrival"] = record["last_arrival"] = key
    record["moment"] = record["earliest"] = record["latest"] = day * DAY
    record["articles"] = record["leaves"] = record["copies"] = record["scale"] = 1
    record["squares"] = sum(weight**2 for weight in terms.values())
    record["term_count"], record["time_count"] = len(terms), len(times)
    vector = np.zeros(len(terms), TERM)
    vector["key"], vector["weight"] = list(terms), list(terms.values())
    vector["kind"] = [(kinds or {}).get(term, 0) for term in terms]
    for name, value in facts.items():
        record[name] = value
    entities = [
        (*days, count * MENTION, count == max(times.values())) for days, count in sorted(times.items())
    ]
    return Items(record, vector, np.array(entities, TIME))


def joined(items):
    return unpack([packed for one in items for packed in pack(one)])
