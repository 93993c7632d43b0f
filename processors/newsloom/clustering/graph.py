"""The incremental β0-compact graph (Pons-Porrata, Berlanga and Ruiz-Shulcloper 2002, Definition 2)."""

from typing import NamedTuple

import numpy as np

from newsloom.clustering import links
from newsloom.clustering.index import Index
from newsloom.clustering.items import Items, select
from newsloom.clustering.links import LINK, NODE, TIED, Links
from newsloom.clustering.similarity import Measure
from newsloom.compiled import Array, with_room
from newsloom.hashing import with_capacity

NO_REPRINTS = 1 << 40


class Clusters(NamedTuple):
    """Cluster `i` has the `slots` and `keys` from `bounds[i]` up to `bounds[i + 1]`, in order of key."""

    bounds: Array
    slots: Array
    keys: Array


class Regrouping(NamedTuple):
    gone: Array  # the anchors of clusters that are no more, or have changed
    anchors: Array  # those of the clusters that take their place, ascending
    links: Array  # the `LINK`s of their members


class CompactGraph:
    """Each item links to all its most similar items, if they reach β0; clusters are the components.

    Items are named by key, and a cluster by its anchor, the smallest key in it. Clusters are those of
    the last `settle`, and depend only on the items held then, not on how they came. Slots are valid until
    the next `settle`.
    """

    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self._clear()

    def _clear(self) -> None:
        self.size = 0
        self._index = Index()
        self._links = Links(
            np.zeros(1, NODE),
            np.zeros((1, 2), np.int32),
            np.zeros((16, 2), np.int64),
            np.zeros(1, np.int64),
            np.array([1, 0, 0]),
        )

    @property
    def items(self) -> Items:
        """By slot."""
        return self._index.items

    def slots(self, keys: Array) -> Array:
        """The keys must be held."""
        return links.find_slots(self._links.slot_of, keys)

    def keys(self, slots: Array) -> Array:
        return np.asarray(self.items.records["key"][slots])

    def held_slots(self) -> Array:
        return np.flatnonzero(self._index.postings.listed[: self._index.slots])

    def anchors(self, slots: Array) -> Array:
        """Each slot's anchor, or 0 if it came after the last `settle`."""
        return self.keys(self._links.nodes["root"][slots])

    def relabel(self, anchors: Array, clusters: Clusters) -> tuple[Array, Array]:
        """Labels each cluster's items with its anchor. Returns the bounds and keys of those that moved.

        An item that is new, unlabelled or alone, or that was alone, counts as moved.
        """
        return links.relabel(self._links.nodes, anchors, *clusters)

    def unlabel(self, keys: Array) -> None:
        self._links.nodes["label"][self.slots(keys)] = 0

    def first_links(self, slots: Array) -> Array:
        """The slot of each one's most similar item, the oldest of equals, or 0 if it has no link."""
        return links.first_links(self._links, self._index.postings, self.items.records, slots)

    def members(self, bounds: Array, anchors: Array) -> tuple[Array, ...]:
        """For each run of `anchors`, the members of those clusters, as `links.ring_members` gives them."""
        return links.ring_members(self._links.nodes, self.items.records, self._links.slot_of, bounds, anchors)

    def insert(self, items: Items, reprint_score: int = NO_REPRINTS) -> Array:
        """Adds items with new keys, one by one.

        One that scores `reprint_score` against a held item is left out. Returns, for each item, the
        key of that original, or 0.
        """
        originals = self._link_up(self._store(items), reprint_score)
        self.size += len(originals) - int(np.count_nonzero(originals))
        return originals

    def remove(self, keys: Array) -> None:
        links.disturb(self._links, self._index.postings, self.slots(keys), True)
        self.size -= len(keys)

    def replace(self, keys: Array, items: Items) -> None:
        """Removes and inserts, with few searches if the new items are much like the old.

        Call `settle` next.
        """
        self.remove(keys)
        orphans = self._release_orphans()
        self.insert(items)
        self._link_up(orphans, NO_REPRINTS)

    def _release_orphans(self) -> Array:
        return links.release_orphans(self._links, self._index.postings, self.measure.threshold)

    def touch(self, keys: Array) -> None:
        """Has the next `settle` report the clusters of these items, changed or not."""
        links.disturb(self._links, self._index.postings, self.slots(keys), False)

    def settle(self) -> Regrouping:
        """Brings the clusters up to date, in time proportional to those that changed."""
        self._link_up(self._release_orphans(), NO_REPRINTS)
        gone, slots, stored = links.regroup(self._links, self._index.postings, self.items.records)
        anchors = np.sort(self.keys(slots[self._links.nodes["root"][slots] == slots]))
        if self._index.slots > self.size * 4 // 3 + 256:
            self._compact()
        return Regrouping(gone, anchors, stored)

    def _compact(self) -> None:
        held = self.held_slots()
        old, stored, items = self._links.nodes[held], self.all_links(), self.items
        # Each part is let go before the next is copied, which keeps the peak of memory low.
        self._clear()
        items = select(items, held)
        self.restore(items, stored)
        for field in ("floor", "label"):
            self._links.nodes[field][1 : len(held) + 1] = old[field]

    def all_links(self) -> Array:
        """What `restore` needs besides the items. The graph must be settled."""
        links.disturb(self._links, self._index.postings, self.held_slots(), False)
        return links.regroup(self._links, self._index.postings, self.items.records)[2]

    def restore(self, items: Items, stored: Array) -> Array:
        """Replaces the graph, and returns its anchors. Of several `LINK`s of a key, the last counts."""
        self._clear()
        slots, keys = self._store(items), items.records["key"]
        self.size = len(slots)
        latest_first = stored[::-1]
        stored_keys, positions = np.unique(latest_first["key"], return_index=True)
        own: Array = latest_first[positions[np.searchsorted(stored_keys, keys)]].astype(LINK, copy=False)
        by_key = np.argsort(keys)
        targets = np.where(own["target"] > 0, slots[by_key[np.searchsorted(keys[by_key], own["target"])]], 0)
        bests = own["best"].copy()
        done = 0
        self._index.reserve(len(slots), 2 * len(items.terms))
        while done < len(slots):
            self._make_room(slots[done])
            done += links.adopt(
                self._links, self._index.postings, self.items, slots[done:], bests[done:], targets[done:]
            )
        # Ties are rare and can be long, so they are found again rather than stored.
        self._link_up(slots[own["target"] == TIED], NO_REPRINTS)
        return self.settle().anchors

    def _store(self, items: Items) -> Array:
        slots, count = self._index.store(items), self._index.slots
        nodes, edges, slot_of, touched, used = self._links
        self._links = Links(
            with_room(nodes, count), edges, with_capacity(slot_of, count), with_room(touched, count), used
        )
        return slots

    def _link_up(self, slots: Array, reprint_score: int) -> Array:
        originals = np.zeros(len(slots), np.int64)
        done = 0
        while done < len(slots):
            done += links.link_up(
                self._links,
                self._index.postings,
                self.items,
                self.measure,
                slots[done:],
                reprint_score,
                originals[done:],
            )
            if done < len(slots):
                self._make_room(slots[done])
        return originals

    def _make_room(self, slot: int) -> None:
        self._index.make_room(slot)
        needed = self._links.used[links.EDGES] + 2 * self._index.slots
        self._links = self._links._replace(edges=with_room(self._links.edges, needed))
