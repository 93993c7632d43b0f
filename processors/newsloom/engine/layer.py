"""What events and topics have in common: a hierarchy, identities for its top clusters, and closing."""

from collections.abc import Callable, Hashable, Sequence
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
        clusters = zip(
            anchors.tolist(), map(self._members_of, self.hierarchy.leaf_keys(anchors)), strict=True
        )
        changes = self.lifecycle.regroup(clusters, self.departed, self.revised)
        self.departed, self.revised = [], set()
        self._unsaved_groups.update(changed_serials(changes))
        return changes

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

    def close(self, groups: Sequence[Group[M]], keys: Array) -> None:
        """Drops whole clusters, given all their base keys. That leaves every other link as it is."""
        for group in groups:
            self.lifecycle.close(group)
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
                writer.put(self._group_kind, serial, group and (group.revision, group.members[0]))
        self._unsaved_links, self._unsaved_groups = [], set()

    def load(self, reader: RowReader, items: Items) -> None:
        links = [np.frombuffer(log.load(reader), LINK) for log in self._logs]
        anchors = self.hierarchy.restore(items, links)
        rows = reader.read(self._group_kind, tuple[int, int | str])
        by_member = {member: (serial, revision) for serial, (revision, member) in rows.items()}
        for anchor, keys in zip(anchors.tolist(), self.hierarchy.leaf_keys(anchors), strict=True):
            members = self._members_of(keys)
            for serial, revision in (by_member[member] for member in members if member in by_member):
                self.lifecycle.add(Group(serial, anchor, members, revision))

    def erase(self, writer: RowWriter) -> None:
        for log in self._logs:
            log.clear(writer)


def changed_serials(changes: Sequence[Change[M]]) -> list[int]:
    return [group.serial for change in changes for group in (change.group, *change.others)]


def _in_key_order(links: Array) -> bytes:
    return links[np.argsort(links["key"])].tobytes()
