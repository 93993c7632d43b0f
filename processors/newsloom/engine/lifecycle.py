"""Gives clusters stable identities, and says how they changed. Serves events and topics alike."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Generic, Literal, TypeVar

from msgspec import Struct

M = TypeVar("M", bound=Hashable)


class Group(Struct, Generic[M], eq=False, gc=False):
    """An event or topic. Lower serials are older; `revision` counts its messages."""

    serial: int
    anchor: int
    members: Sequence[M]
    revision: int = 0


class Change(Struct, Generic[M], gc=False):
    """One step from the old groups towards the new. `others` were absorbed, or split from."""

    kind: Literal["created", "updated", "merged", "split", "closed"]
    group: Group[M]
    added: Sequence[M] = ()
    revised: Sequence[M] = ()
    removed: Sequence[M] = ()
    others: Sequence[Group[M]] = ()


class Lifecycle(Generic[M]):
    """A cluster of fewer than `least_members` has no group."""

    def __init__(self, next_serial: Callable[[], int], least_members: int) -> None:
        self.groups: dict[int, Group[M]] = {}
        self.group_of: dict[M, Group[M]] = {}
        self.sizes: dict[int, int] = {}  # how many groups have each size
        self._next_serial = next_serial
        self._least_members = least_members

    def add(self, group: Group[M]) -> None:
        self.groups[group.serial] = group
        self.sizes[len(group.members)] = self.sizes.get(len(group.members), 0) + 1
        for member in group.members:
            self.group_of[member] = group

    def _drop(self, group: Group[M]) -> None:
        del self.groups[group.serial]
        if others := self.sizes.pop(len(group.members)) - 1:
            self.sizes[len(group.members)] = others

    def close(self, group: Group[M]) -> None:
        self._drop(group)
        for member in group.members:
            del self.group_of[member]

    def regroup(
        self, clusters: Iterable[tuple[int, Sequence[M]]], departed: Iterable[M], revised: Collection[M]
    ) -> list[Change[M]]:
        """Takes each changed cluster as (anchor, members), oldest first, and the members that are gone.

        An old group lives on in the cluster that has most of it; where several do, in the largest,
        or else the oldest. Changes come in an order that a consumer can apply: merges, splits,
        removals, and then additions.
        """
        group_of = self.group_of
        heirs: dict[Group[M], tuple[int, int]] = {group_of[m]: (0, 0) for m in departed if m in group_of}
        kept = []
        for anchor, members in clusters:
            shares: dict[Group[M], int] = {}
            for old in map(group_of.get, members):
                if old is not None:
                    shares[old] = shares.get(old, 0) + 1
            is_kept = len(members) >= self._least_members
            for old, share in shares.items():
                if share * is_kept > heirs.setdefault(old, (0, 0))[0]:
                    heirs[old] = (share, anchor)
            if is_kept:
                kept.append((anchor, members, shares))

        changes: list[Change[M]] = []
        survivor_of = {old: old for old in heirs}
        successors: list[Group[M] | None] = []
        for anchor, _, shares in kept:
            olds = [old for old in shares if heirs[old][1] == anchor]
            if len(olds) > 1:
                olds.sort(key=lambda old: (-len(old.members), old.serial))
                survivor_of.update(dict.fromkeys(olds, olds[0]))
                changes.append(Change("merged", olds[0], others=olds[1:]))
            successors.append(olds[0] if olds else None)

        # What each survivor holds after the merges. Members are struck off as they are accounted for.
        left: dict[Group[M], dict[M, None]] = {}
        for old in sorted(heirs, key=lambda old: old.serial):
            left.setdefault(survivor_of[old], {}).update(dict.fromkeys(old.members))
            self._drop(old)

        additions: list[Change[M]] = []
        outcomes = []
        for (anchor, members, shares), group in zip(kept, successors, strict=True):
            if not shares:
                group = Group(self._next_serial(), anchor, members)
                additions.append(Change("created", group, members))
            else:
                source = group or survivor_of[max(shares, key=lambda old: (shares[old], -old.serial))]
                held = left[source]
                staying, added = [m for m in members if m in held], [m for m in members if m not in held]
                for member in staying:
                    del held[member]
                if group is None:
                    group = Group(self._next_serial(), anchor, members)
                    changes.append(Change("split", group, staying, others=[source]))
                    staying = []
                if (changed := [m for m in staying if m in revised]) or added:
                    additions.append(Change("updated", group, added, changed))
            outcomes.append((group, anchor, members))

        # A group that only lost members to a split still needs a message with its new summary.
        silent = {change.others[0] for change in changes if change.kind == "split"}
        silent.difference_update(change.group for change in additions)
        for group, removed in left.items():
            if removed or group in silent:
                changes.append(Change("updated", group, removed=list(removed)))
            for member in removed:
                del group_of[member]
            group.members = ()
        for group, anchor, members in outcomes:
            group.anchor, group.members = anchor, members
            self.add(group)
        return changes + additions + [Change("closed", group) for group in left if not group.members]
