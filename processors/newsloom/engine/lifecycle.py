"""Gives clusters stable identities, and says how they changed. Serves events and topics alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Generic, Literal, TypeVar

from msgspec import Struct

M = TypeVar("M", bound=Hashable)


class Group(Struct, Generic[M], eq=False, gc=False):
    """An event or topic. Lower serials are older; `revision` counts its messages."""

    serial: int
    anchor: int
    size: int
    revision: int = 0


class Change(Struct, Generic[M], gc=False):
    """One step from the old groups towards the new. `others` were absorbed, or split from."""

    kind: Literal["created", "updated", "merged", "split", "closed"]
    group: Group[M]
    added: Sequence[M] = ()
    revised: Sequence[M] = ()
    removed: Sequence[M] = ()
    others: Sequence[Group[M]] = ()


class _Cluster(Struct, Generic[M], eq=False, gc=False):
    anchor: int
    members: Sequence[M]  # those that were listed
    owners: list[Group[M] | None]  # each one's old group
    shares: dict[Group[M], int]  # how many members each old group has here, listed or not
    unlisted: int = 0
    heir_of: Group[M] | None = None


class Lifecycle(Generic[M]):
    """A cluster of fewer than `least_members` has no group."""

    def __init__(self, next_serial: Callable[[], int], least_members: int) -> None:
        self.groups: dict[int, Group[M]] = {}
        self.group_at: dict[int, Group[M]] = {}  # by anchor
        self.group_of: dict[M, Group[M]] = {}
        self.sizes: dict[int, int] = {}  # how many groups have each size
        self._next_serial = next_serial
        self._least_members = least_members

    def add(self, group: Group[M], members: Sequence[M]) -> None:
        self._enter(group, group.anchor, len(members))
        self.group_of.update(dict.fromkeys(members, group))

    def _enter(self, group: Group[M], anchor: int, size: int) -> None:
        group.anchor, group.size = anchor, size
        self.groups[group.serial] = self.group_at[anchor] = group
        self.sizes[size] = self.sizes.get(size, 0) + 1

    def _drop(self, group: Group[M]) -> None:
        del self.groups[group.serial], self.group_at[group.anchor]
        if others := self.sizes.pop(group.size) - 1:
            self.sizes[group.size] = others

    def close(self, group: Group[M], members: Iterable[M]) -> None:
        self._drop(group)
        for member in members:
            del self.group_of[member]

    def regroup(
        self,
        clusters: Iterable[tuple[int, Sequence[M]]],
        departed: Iterable[M],
        revised: Collection[M],
        all_members: Callable[[int], Sequence[M]],
    ) -> list[Change[M]]:
        """Takes each changed cluster as (anchor, members), oldest first, and the members that are gone.

        A cluster of at least `least_members` may leave out any that are unrevised and were in the group
        with the same anchor, so that a large group costs little to grow. `all_members` has them, by anchor.

        An old group lives on in the cluster that has most of it; where several do, in the largest,
        or else the oldest. Changes come in an order that a consumer can apply: merges, splits,
        removals, and then additions.
        """
        leaving = {member: self.group_of[member] for member in departed if member in self.group_of}
        kept = self._tally(clusters, leaving)
        survivor_of = {old: old for old in leaving.values()}
        changes = _inherit(kept, survivor_of)
        for old in survivor_of:
            self._drop(old)
            old.size = 0
        removed: dict[Group[M], list[M]] = defaultdict(list)
        for member, old in leaving.items():
            removed[survivor_of[old]].append(member)
            del self.group_of[member]

        additions: list[Change[M]] = []
        for cluster in kept:
            members, owners, shares = cluster.members, cluster.owners, cluster.shares
            group = cluster.heir_of or Group(self._next_serial(), 0, 0)
            if cluster.unlisted and group.anchor != cluster.anchor:
                members = all_members(cluster.anchor)
                owners = [*map(self.group_of.get, members)]
            self._enter(group, cluster.anchor, len(cluster.members) + cluster.unlisted)
            if not shares:
                self.group_of.update(dict.fromkeys(members, group))
                additions.append(Change("created", group, members))
                continue
            source = cluster.heir_of or survivor_of[max(shares, key=lambda old: (shares[old], -old.serial))]
            added, from_source = [], []
            for member, owner in zip(members, owners, strict=True):
                if owner is group:
                    continue
                self.group_of[member] = group
                if owner and survivor_of[owner] is source:
                    from_source.append(member)
                    continue
                added.append(member)
                if owner:
                    removed[survivor_of[owner]].append(member)
            changed = []
            if group is not source:
                changes.append(Change("split", group, from_source, others=[source]))
                removed.setdefault(source, [])  # it needs a message with its new summary
            elif revised:
                listed = set(added)
                changed = [member for member in members if member in revised and member not in listed]
            if added or changed:
                additions.append(Change("updated", group, added, changed))

        told = {change.group for change in additions} if removed else ()
        losers = sorted(removed, key=lambda group: group.serial)
        changes += [Change("updated", g, removed=removed[g]) for g in losers if removed[g] or g not in told]
        return changes + additions + [Change("closed", group) for group in losers if not group.size]

    def _tally(
        self, clusters: Iterable[tuple[int, Sequence[M]]], leaving: dict[M, Group[M]]
    ) -> list[_Cluster[M]]:
        """The clusters that get a group. Corrects `leaving` to the members that end up in none."""
        tallied = []
        listed = dict(Counter(leaving.values()))
        for anchor, members in clusters:
            owners = [*map(self.group_of.get, members)]
            shares: dict[Group[M], int] = {}
            for member, old in zip(members, owners, strict=True):
                if old:
                    shares[old] = shares.get(old, 0) + 1
                    listed[old] = listed.get(old, 0) + (member not in leaving)
            tallied.append(_Cluster(anchor, members, owners, shares))

        kept = []
        for cluster in tallied:
            earlier = self.group_at.get(cluster.anchor)
            if earlier and (unlisted := earlier.size - listed.get(earlier, 0)):
                cluster.unlisted = unlisted
                cluster.shares[earlier] = cluster.shares.get(earlier, 0) + unlisted
            if len(cluster.members) + cluster.unlisted >= self._least_members:
                kept.append(cluster)
                for member in leaving.keys() & cluster.members if leaving else ():
                    del leaving[member]
            else:
                pairs = zip(cluster.members, cluster.owners, strict=True)
                leaving.update((member, old) for member, old in pairs if old)
        return kept


def _inherit(clusters: Sequence[_Cluster[M]], survivor_of: dict[Group[M], Group[M]]) -> list[Change[M]]:
    """Sets each cluster's `heir_of` and what each old group becomes part of, and returns the merges."""
    heirs: dict[Group[M], _Cluster[M]] = {}
    for cluster in clusters:
        for old, share in cluster.shares.items():
            if old not in heirs or share > heirs[old].shares[old]:
                heirs[old] = cluster
    merges: list[Change[M]] = []
    for cluster in clusters:
        if olds := [old for old in cluster.shares if heirs[old] is cluster]:
            if len(olds) > 1:
                olds.sort(key=lambda old: (-old.size, old.serial))
                merges.append(Change("merged", olds[0], others=olds[1:]))
            cluster.heir_of = olds[0]
            survivor_of.update(dict.fromkeys(olds, olds[0]))
    return merges
