"""A stack of compact graphs, each over the representatives of the clusters below."""

from collections.abc import Sequence

import numpy as np

from newsloom.clustering.graph import Clusters, CompactGraph
from newsloom.clustering.items import Items
from newsloom.clustering.representatives import Recipe, represent
from newsloom.clustering.similarity import measure_for
from newsloom.compiled import Array
from newsloom.settings.method import Levels


class Hierarchy:
    """Items go in and out of `base`; `settle` carries the changes up to the top level's clusters."""

    def __init__(self, levels: Levels, recipe: Recipe) -> None:
        self.graphs = [CompactGraph(measure_for(levels, threshold)) for threshold in levels.thresholds]
        self.base, self._top = self.graphs[0], self.graphs[-1]
        self.recipe = recipe

    def touch(self, keys: Array) -> None:
        """Has the next `settle` report the top clusters of these held items, at no cost in searches.

        The items lose their labels.
        """
        self.base.unlabel(keys)
        for graph in self.graphs[:-1]:
            keys = graph.anchors(graph.slots(keys))
            keys = keys[keys > 0]
        self._top.touch(keys)

    def settle(self) -> tuple[Array, list[Array]]:
        """Returns the anchors of the top clusters that changed, and each level's changed links."""
        changes = [self.base.settle()]
        for lower, upper in zip(self.graphs, self.graphs[1:], strict=False):
            upper.replace(changes[-1].gone, _representatives(lower, changes[-1].anchors, self.recipe))
            changes.append(upper.settle())
        return changes[-1].anchors, [change.links for change in changes]

    def restore(self, items: Items, links: Sequence[Array]) -> Array:
        """Rebuilds every level from the base items and the stored links. Returns the top anchors."""
        anchors = self.base.restore(items, links[0])
        for lower, upper, stored in zip(self.graphs, self.graphs[1:], links[1:], strict=False):
            anchors = upper.restore(_representatives(lower, anchors, self.recipe), stored)
        return anchors

    def leaves(self, anchors: Array) -> Clusters:
        """These top clusters, as items of `base` in order of key."""
        return _members(self.graphs, anchors)

    def representatives(self, anchors: Array, recipe: Recipe | None = None) -> Items:
        return _representatives(self._top, anchors, recipe or self.recipe)

    def extents(self) -> tuple[Array, dict[str, Array]]:
        """Every top cluster's anchor, with the size and the ranges that decide when it closes."""
        slots = self._top.held_slots()
        anchors = self._top.anchors(slots)
        order = np.argsort(anchors)
        slots, anchors = slots[order], anchors[order]
        starts = np.flatnonzero(np.diff(anchors, prepend=0))
        combine: dict[str, np.ufunc] = {
            "leaves": np.add,
            "earliest": np.minimum,
            "latest": np.maximum,
            "first_arrival": np.minimum,
            "last_arrival": np.maximum,
        }
        records = self._top.items.records
        return anchors[starts], {
            name: how.reduceat(records[name][slots], starts) for name, how in combine.items()
        }


def _members(graphs: Sequence[CompactGraph], anchors: Array) -> Clusters:
    """Clusters of the last of these levels, as items of the first."""
    bounds, keys = np.arange(len(anchors) + 1), anchors
    for graph in reversed(graphs):
        bounds, slots, keys, ranks = graph.members(bounds, keys)
    order = ranks.argsort()
    return Clusters(bounds, slots[order], keys[order])


def _representatives(graph: CompactGraph, anchors: Array, recipe: Recipe) -> Items:
    bounds, slots, _ = _members([graph], anchors)
    return represent(graph.items, bounds, slots, recipe)
