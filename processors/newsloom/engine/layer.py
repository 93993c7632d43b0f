"""What events and topics have in common: a hierarchy, identities for its top clusters, and closing."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from newsloom.clustering.hierarchy import Hierarchy
from newsloom.clustering.items import DAY, Items
from newsloom.clustering.links import LINK
from newsloom.clustering.representatives import recipe_for
from newsloom.compiled import Array
from newsloom.engine.clock import Mark
from newsloom.engine.lifecycle import Change, Group, Lifecycle
from newsloom.engine.rows import Log, RowReader, RowWriter
from newsloom.settings.method import Levels, Method

M = TypeVar("M", bound=Hashable)


class Layer(Generic[M]):
    """`members_of` turns the keys of base items into the members that messages name."""

    def __init__(
        self,
        method: Method,
        levels: Levels,
        lifecycle: Lifecycle[M],
        members_of: Callable[[list[int]], Sequence[M]],
        kinds: tuple[int, int],
    ) -> None:
        self.hierarchy = Hierarchy(levels, recipe_for(method, levels))
        self.lifecycle = lifecycle
        # Members that went or changed since the last `settle`.
        self.departed: list[M] = []
        self.revised: set[M] = set()
        self._members_of = members_of
        self._group_kind, links_kind = kinds
        self._logs = [Log(links_kind + level) for level in range(len(levels.thresholds))]
        self._unsaved_links: list[list[Array]] = []
        self._unsaved_groups: set[int] = set()

    def settle(self) -> list[Change[M]]:
        anchors, links = self.hierarchy.settle()
        self._unsaved_links.append(links)
        clusters = self.hierarchy.leaves(anchors)

        def all_members(anchor: int) -> Sequence[M]:
            position = anchors.searchsorted(anchor)
            start, end = clusters.bounds[position : position + 2]
            return self._members_of(clusters.keys[start:end].tolist())

        listed = self._members(*self.hierarchy.base.relabel(anchors, clusters))
        changes = self.lifecycle.regroup(
            zip(anchors.tolist(), listed, strict=True), self.departed, self.revised, all_members
        )
        self.departed, self.revised = [], set()
        self._unsaved_groups.update(changed_serials(changes))
        return changes

    def members(self, groups: Sequence[Group[M]]) -> list[Sequence[M]]:
        """Each group's, oldest first. The layer must be settled."""
        bounds, _, keys = self.hierarchy.leaves(anchors_of(groups))
        return self._members(bounds, keys)

    def _members(self, bounds: Array, keys: Array) -> list[Sequence[M]]:
        listed = keys.tolist()
        return [self._members_of(listed[start:end]) for start, end in pairwise(bounds.tolist())]

    def due(
        self, now: Mark, released: Mark | None, reach: float, max_days: float, max_size: int, max_items: int
    ) -> Array:
        """The anchors of the clusters that should close.

        Those are the ones too large; those too long, whose start is past the hold; and those that no
        article has joined, and that have been out of `reach` of the clock, for the whole hold. Beyond
        `max_items` in all, those that have been quiet longest are due as well.
        """
        anchors, extent = self.hierarchy.extents()
        due = extent["leaves"] >= max_size
        if released:
            out_of_reach = extent["last_arrival"] <= released.arrivals
            for time in (now.time, released.time):
                out_of_reach &= (extent["latest"] + reach < time) | (extent["earliest"] - reach > time)
            too_long = extent["latest"] - extent["earliest"] > max_days * DAY
            due |= out_of_reach | (too_long & (extent["first_arrival"] <= released.arrivals))
        if (excess := self.hierarchy.base.size - max_items) > 0:
            due[np.argsort(extent["last_arrival"])[:excess]] = True
        return np.asarray(anchors[due])

    def at(self, anchors: Array) -> list[Group[M]]:
        """The groups of those clusters that have one."""
        return [*filter(None, map(self.lifecycle.group_at.get, anchors.tolist()))]

    def close(self, anchors: Array) -> None:
        """Drops whole clusters. That leaves every other link as it is."""
        bounds, _, keys = self.hierarchy.leaves(anchors)
        for anchor, members in zip(anchors.tolist(), self._members(bounds, keys), strict=True):
            if group := self.lifecycle.group_at.get(anchor):
                self.lifecycle.close(group, members)
                self._unsaved_groups.add(group.serial)
        self.hierarchy.base.remove(keys)
        self.settle()

    def save(self, writer: RowWriter | None) -> None:
        if writer:
            for level, (log, graph) in enumerate(zip(self._logs, self.hierarchy.graphs, strict=True)):
                changes = b"".join(_in_key_order(links[level]) for links in self._unsaved_links)
                log.append(
                    writer,
                    changes,
                    graph.size * LINK.itemsize,
                    lambda: _in_key_order(graph.all_links()),  # noqa: B023
                )
            for serial in sorted(self._unsaved_groups):
                group = self.lifecycle.groups.get(serial)
                row = group and (group.revision, self._members_of([group.anchor])[0])
                writer.put(self._group_kind, serial, row)
        self._unsaved_links, self._unsaved_groups = [], set()

    def load(self, reader: RowReader, items: Items) -> None:
        links = [np.frombuffer(log.load(reader), LINK) for log in self._logs]
        anchors = self.hierarchy.restore(items, links)
        rows = reader.read(self._group_kind, tuple[int, int | str])
        by_member = {member: (serial, revision) for serial, (revision, member) in rows.items()}
        clusters = self.hierarchy.leaves(anchors)
        every_member = self._members(*self.hierarchy.base.relabel(anchors, clusters))
        for anchor, members in zip(anchors.tolist(), every_member, strict=True):
            for serial, revision in (by_member[member] for member in members if member in by_member):
                self.lifecycle.add(Group(serial, anchor, 0, revision), members)

    def erase(self, writer: RowWriter) -> None:
        for log in self._logs:
            log.clear(writer)


def anchors_of(groups: Iterable[Group[M]]) -> Array:
    return np.array([group.anchor for group in groups], np.int64)


def changed_serials(changes: Sequence[Change[M]]) -> list[int]:
    return [group.serial for change in changes for group in (change.group, *change.others)]


def _in_key_order(links: Array) -> bytes:
    return links[np.argsort(links["key"])].tobytes()
