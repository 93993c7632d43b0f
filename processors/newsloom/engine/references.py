"""Lists articles for messages, each with the reason why it is in its event."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from newsloom.clustering.explanation import neighbours
from newsloom.clustering.hierarchy import Hierarchy
from newsloom.clustering.items import pack, select, unpack
from newsloom.clustering.similarity import FULL_SCORE
from newsloom.compiled import Array
from newsloom.engine.events import Events
from newsloom.engine.holdings import Held
from newsloom.engine.lifecycle import Change
from newsloom.epoch import as_datetime
from newsloom.messages import ArticleRef, Neighbour


def article_references(events: Events, changes: Sequence[Change[str]]) -> dict[str, ArticleRef]:
    """For every article that the changes add or revise."""
    holdings, hierarchy = events.holdings, events.layer.hierarchy
    originals, anchors, reprints = [], [], []
    for change in changes:
        for held in map(holdings.by_id.__getitem__, (*change.added, *change.revised)):
            if held.vector:
                reprints.append(held)
            else:
                originals.append(held)
                anchors.append(change.group.anchor)

    references = {}
    found = [*_nearest_members(hierarchy, originals, anchors), *_compared_to_originals(hierarchy, reprints)]
    for held, (key, score, *ranks) in zip(originals + reprints, found, strict=True):
        entry, nearest = held.entry, None
        if key:
            words = held.spellings.decode().split("\n", max(ranks) + 1)
            shared = [words[rank] for rank in ranks if rank >= 0]
            nearest = Neighbour(
                holdings.families[key][0].entry.id, round(score * 1000 / FULL_SCORE) / 1000, shared
            )
        references[entry.id] = ArticleRef(
            entry.id,
            entry.title,
            entry.url,
            entry.source,
            as_datetime(entry.published_at),
            nearest.article_id if nearest and held.vector else None,
            nearest,
            msgspec.json.decode(entry.metadata) if entry.metadata else None,
        )
    return references


def _nearest_members(hierarchy: Hierarchy, originals: list[Held], anchors: list[int]) -> Iterator[list[int]]:
    """An article's link, if it has one, leads to its nearest member. Otherwise its event is searched."""
    if originals:
        graph = hierarchy.base
        queries = graph.slots(np.array([held.family for held in originals]))
        candidates, spans = graph.first_links(queries), _single_spans(len(queries))
        if not candidates.all():
            unlinked = (candidates == 0).nonzero()[0].tolist()
            places: dict[int, int] = {}
            clusters = [places.setdefault(anchors[query], len(places)) for query in unlinked]
            bounds, members, _ = hierarchy.leaves(np.array([*places]))
            ends = (bounds + len(candidates)).tolist()
            spans[unlinked] = [ends[cluster : cluster + 2] for cluster in clusters]
            candidates = np.concatenate([candidates, members])
        yield from neighbours(graph.items, graph.measure, queries, spans, candidates).tolist()


def _compared_to_originals(hierarchy: Hierarchy, reprints: list[Held]) -> Iterator[list[int]]:
    """A reprint is no item of the graph, so each is set beside its original."""
    if reprints:
        graph, count = hierarchy.base, len(reprints)
        originals = select(graph.items, graph.slots(np.array([held.family for held in reprints])))
        pairs = unpack([*pack(originals), *(held.vector for held in reprints if held.vector)])
        queries = np.arange(count, 2 * count)
        yield from neighbours(pairs, graph.measure, queries, _single_spans(count), np.arange(count)).tolist()


def _single_spans(count: int) -> Array:
    """(0, 1), (1, 2) and so on."""
    return np.arange(1, 2 * count + 1).reshape(count, 2) // 2
