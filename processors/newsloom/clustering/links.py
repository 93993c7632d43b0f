"""The kernels of the compact graph: each item's links to its most similar items, and the components."""

from typing import NamedTuple

import numpy as np

from newsloom.clustering.index import (
    MAX_SLOTS,
    Postings,
    delist,
    enlist,
    has_room,
    is_listed,
    new_scratch,
    prefetch_lists,
    search,
)
from newsloom.clustering.items import Items, terms_of
from newsloom.clustering.similarity import Measure, dot_product, pair_score, score_ceiling, term_table
from newsloom.compiled import Array, inlined, kernel, prefetch, wide
from newsloom.hashing import find_row

# By slot. 0 stands for "none" in `link`, `root` and `next`.
NODE = np.dtype(
    [
        ("best", "<i4"),  # the score of its links, or the least that a link would need
        ("floor", "<i4"),  # a score that reaches β0, and that no item beyond its links reaches
        ("link", "<i4"),  # the first of its chain in `Links.edges`
        ("root", "<i4"),  # its cluster's member with the smallest key, as of the last regrouping
        ("next", "<i4"),  # the cluster's members form a ring
        ("touched", "<i4"),
        ("label", "<i8"),  # the anchor of its cluster at the top level, as of the last `relabel`
    ]
)
# As stored: an item's one link, or that it has none (0) or several (TIED).
LINK = np.dtype([("key", "<i8"), ("best", "<i4"), ("target", "<i8")])
TIED = -1
EDGES, FREE_EDGE, TOUCHED = range(3)
# Leaves room to number as many clusters as there can be slots.
_KEY_BITS = 63 - MAX_SLOTS.bit_length()


class Links(NamedTuple):
    nodes: Array
    edges: Array  # target slot, next edge
    slot_of: Array  # hash table: key, slot
    touched: Array  # the slots whose clusters must be worked out again
    used: Array


@inlined
def _touch(nodes: Array, touched: Array, used: Array, slot: int) -> None:
    if not nodes[slot]["touched"]:
        nodes[slot]["touched"] = 1
        touched[used[TOUCHED]] = slot
        used[TOUCHED] += 1


@kernel
def _unlink(nodes: Array, edges: Array, used: Array, slot: int) -> None:
    edge = nodes[slot]["link"]
    while edge:
        following = edges[edge, 1]
        edges[edge, 1], used[FREE_EDGE] = used[FREE_EDGE], edge
        edge = following
    nodes[slot]["link"] = 0


@kernel
def _link(nodes: Array, edges: Array, used: Array, slot: int, target: int, score: int) -> None:
    """Links `slot` to a target that beats or ties its best."""
    if score > nodes[slot]["best"] and nodes[slot]["link"]:
        nodes[slot]["floor"] = nodes[slot]["best"] + 1
        _unlink(nodes, edges, used, slot)
    edge = used[FREE_EDGE]
    if edge:
        used[FREE_EDGE] = edges[edge, 1]
    else:
        edge = used[EDGES]
        used[EDGES] += 1
    edges[edge, 0], edges[edge, 1] = target, nodes[slot]["link"]
    nodes[slot]["link"], nodes[slot]["best"] = edge, score


@inlined
def _offer(nodes: Array, edges: Array, used: Array, slot: int, target: int, score: int) -> bool:
    """Whether `slot` takes a link to `target`. A score too low for that may be an overestimate."""
    is_taken: bool = score >= nodes[slot]["best"]
    if is_taken:
        _link(nodes, edges, used, slot, target, score)
    else:
        nodes[slot]["floor"] = max(nodes[slot]["floor"], score + 1)
    return is_taken


@inlined
def _register(links: Links, postings: Postings, items: Items, slot: int) -> None:
    enlist(postings, items, slot)
    key = items.records[slot]["key"]
    row = find_row(links.slot_of, key)
    links.slot_of[row, 0], links.slot_of[row, 1] = key, slot
    _touch(links.nodes, links.touched, links.used, slot)


@kernel
def link_up(
    links: Links,
    postings: Postings,
    items: Items,
    measure: Measure,
    slots: Array,
    reprint_score: int,
    originals: Array,
) -> int:
    """Finds the links of each slot that has none, in turn. A new one also joins, and may win others' links.

    A new item that scores `reprint_score`, and β0, against a member stays out, and that member's key
    goes into `originals`. Returns how many slots it did before an array ran out of room.
    """
    nodes, edges, _, touched, used = links
    records, terms, times = items
    sums, found = new_scratch(postings)
    for done, slot in enumerate(slots):
        record, is_new = records[slot], not is_listed(postings, slot)
        if nodes[slot]["link"]:
            continue
        prefetch_lists(postings, terms_of(terms, record))
        if is_new and not has_room(postings, terms_of(terms, record)):
            return done
        count, unit = search(postings, items, slot, measure.least_cosine, measure.horizon, sums, found)
        if used[EDGES] + 2 * count > len(edges):
            return done

        for index in range(count):
            prefetch(nodes, found[index, 0])
        table = term_table(terms, record)
        best = best_key = 0
        for index in range(count):
            other = records[found[index, 0]]
            needed = max(measure.threshold, min(best, nodes[found[index, 0]]["best"]) if is_new else best)
            score = score_ceiling(measure, found[index, 1] * unit, record, other) * (found[index, 0] != slot)
            if score >= needed:
                score = pair_score(measure, dot_product(table, terms, other), record, other, terms, times)
            found[index, 1] = score
            if score > best or (score == best and other["key"] < best_key):
                best, best_key = score, other["key"]
        if is_new and best >= max(reprint_score, measure.threshold):
            originals[done] = best_key
            continue

        # An item with copies is as near to them as to itself.
        own = 0
        if record["copies"] > 1:
            own = pair_score(measure, wide(record["squares"]), record, record, terms, times)
        node = nodes[slot]
        node["floor"], node["best"] = max(measure.threshold, own), max(measure.threshold, own, best)
        for index in range(count):
            neighbour, score = wide(found[index, 0]), wide(found[index, 1])
            _offer(nodes, edges, used, slot, neighbour, score)
            if is_new and _offer(nodes, edges, used, neighbour, slot, score):
                _touch(nodes, touched, used, neighbour)
        if is_new:
            _register(links, postings, items, slot)
        else:
            _touch(nodes, touched, used, slot)
    return len(slots)


@kernel
def adopt(links: Links, postings: Postings, items: Items, slots: Array, bests: Array, targets: Array) -> int:
    """Adds items whose links are known, without searching. Returns how many there was room for."""
    for done, slot in enumerate(slots):
        terms = terms_of(items.terms, items.records[slot])
        prefetch_lists(postings, terms)
        if not has_room(postings, terms):
            return done
        _register(links, postings, items, slot)
        links.nodes[slot]["floor"] = links.nodes[slot]["best"] = bests[done]
        if targets[done]:
            _link(links.nodes, links.edges, links.used, slot, targets[done], wide(bests[done]))
    return len(slots)


@kernel
def find_slots(slot_of: Array, keys: Array) -> Array:
    slots = np.empty(len(keys), np.int64)
    for index, key in enumerate(keys):
        slots[index] = slot_of[find_row(slot_of, key), 1]
    return slots


@kernel
def disturb(links: Links, postings: Postings, slots: Array, remove: bool) -> None:
    for slot in slots:
        _touch(links.nodes, links.touched, links.used, slot)
        if remove:
            delist(postings, slot)
            _unlink(links.nodes, links.edges, links.used, slot)


@inlined
def _touch_cluster(nodes: Array, touched: Array, used: Array, slot: int) -> None:
    """Touches the rest of the slot's old cluster, breaking its ring so that it is walked once."""
    while nodes[slot]["next"]:
        following = nodes[slot]["next"]
        nodes[slot]["next"] = 0
        slot = following
        _touch(nodes, touched, used, slot)


@kernel
def release_orphans(links: Links, postings: Postings, threshold: int) -> Array:
    """Unlinks the items whose every link led to a removed item, so that reaching their floor wins them.

    Returns those that some held item may deserve. Links never leave a cluster, so only those of touched
    clusters need a look.
    """
    nodes, edges, _, touched, used = links
    for index in range(used[TOUCHED]):
        _touch_cluster(nodes, touched, used, touched[index])
    orphans = np.empty(used[TOUCHED], np.int64)
    count = 0
    for slot in touched[: used[TOUCHED]]:
        edge = nodes[slot]["link"]
        while edge and not is_listed(postings, edges[edge, 0]):
            edge = edges[edge, 1]
        if nodes[slot]["link"] and not edge:
            _unlink(nodes, edges, used, slot)
            nodes[slot]["best"], orphans[count] = nodes[slot]["floor"], slot
            count += nodes[slot]["floor"] > threshold
    return orphans[:count]


@inlined
def _root(nodes: Array, slot: int) -> int:
    while nodes[slot]["root"] != slot:
        nodes[slot]["root"] = nodes[nodes[slot]["root"]]["root"]
        slot = nodes[slot]["root"]
    return slot


@kernel
def regroup(links: Links, postings: Postings, records: Array) -> tuple[Array, Array, Array]:
    """Works out the components of the touched items and all that they now link to.

    Returns the anchor keys of the clusters that these replace; the new clusters' slots, unordered;
    and those slots' links.
    """
    nodes, edges, _, touched, used = links
    index = 0
    while index < used[TOUCHED]:
        _touch_cluster(nodes, touched, used, touched[index])
        edge = nodes[touched[index]]["link"]
        while edge:
            if is_listed(postings, edges[edge, 0]):
                _touch(nodes, touched, used, edges[edge, 0])
            edge = edges[edge, 1]
        index += 1

    gone, slots = np.empty(index, np.int64), np.empty(index, np.int64)
    gone_count = count = used[TOUCHED] = 0
    for slot in touched[:index]:
        if nodes[slot]["root"] == slot:
            gone[gone_count] = records[slot]["key"]
            gone_count += 1
        nodes[slot]["touched"] = nodes[slot]["root"] = 0
        if is_listed(postings, slot):
            nodes[slot]["root"] = nodes[slot]["next"] = slots[count] = slot
            count += 1

    stored = np.empty(count, LINK)
    for index, slot in enumerate(slots[:count]):
        target, edge = 0, nodes[slot]["link"]
        while edge:
            if is_listed(postings, edges[edge, 0]):
                target = TIED if target else records[edges[edge, 0]]["key"]
                a, b = _root(nodes, slot), _root(nodes, wide(edges[edge, 0]))
                if a != b:
                    nodes[a]["next"], nodes[b]["next"] = nodes[b]["next"], nodes[a]["next"]
                    nodes[a]["root"] = nodes[b]["root"] = a if records[a]["key"] < records[b]["key"] else b
            edge = edges[edge, 1]
        link = stored[index]
        link["key"], link["best"], link["target"] = records[slot]["key"], nodes[slot]["best"], target
    for slot in slots[:count]:
        nodes[slot]["root"] = _root(nodes, slot)
    return gone[:gone_count], slots[:count], stored


@kernel
def ring_members(
    nodes: Array, records: Array, slot_of: Array, bounds: Array, keys: Array
) -> tuple[Array, ...]:
    """Puts each key's whole cluster in its place.

    Returns the new bounds, the slots, their keys, and numbers that sort them by key within the bounds.
    """
    slots = find_slots(slot_of, keys)
    members, member_bounds = np.empty(len(nodes), np.int64), np.zeros(len(bounds), np.int64)
    count = 0
    for run in range(len(bounds) - 1):
        for slot in slots[bounds[run] : bounds[run + 1]]:
            member = slot
            while True:
                members[count] = member
                count += 1
                member = nodes[member]["next"]
                if member == slot:
                    break
        member_bounds[run + 1] = count
    member_keys, ranks = np.empty(count, np.int64), np.empty(count, np.int64)
    for run in range(len(bounds) - 1):
        for index in range(member_bounds[run], member_bounds[run + 1]):
            member_keys[index] = records[members[index]]["key"]
            ranks[index] = run << _KEY_BITS | member_keys[index]
    return member_bounds, members[:count].copy(), member_keys, ranks


@kernel
def relabel(nodes: Array, anchors: Array, bounds: Array, slots: Array, keys: Array) -> tuple[Array, Array]:
    moved, moved_bounds = np.empty(len(keys), np.int64), np.zeros(len(bounds), np.int64)
    count = 0
    for cluster, anchor in enumerate(anchors):
        label = anchor if bounds[cluster + 1] - bounds[cluster] > 1 else 0
        for at in range(bounds[cluster], bounds[cluster + 1]):
            moved[count] = keys[at]
            count += label == 0 or nodes[slots[at]]["label"] != label
            nodes[slots[at]]["label"] = label
        moved_bounds[cluster + 1] = count
    return moved_bounds, moved[:count]


@kernel
def first_links(links: Links, postings: Postings, records: Array, slots: Array) -> Array:
    """For each slot, the one with the smallest key of those that it links to, or 0."""
    targets = np.zeros(len(slots), np.int64)
    for index, slot in enumerate(slots):
        edge = links.nodes[slot]["link"]
        while edge:
            target, edge = links.edges[edge, 0], links.edges[edge, 1]
            is_first = not targets[index] or records[target]["key"] < records[targets[index]]["key"]
            if is_first and is_listed(postings, target):
                targets[index] = target
    return targets
