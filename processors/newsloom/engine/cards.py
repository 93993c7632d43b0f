"""Sums up events and topics for their messages."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from newsloom.clustering.explanation import centres, pick_lines
from newsloom.clustering.hierarchy import Hierarchy
from newsloom.clustering.items import Items
from newsloom.compiled import Array, offsets
from newsloom.engine.envelope import Entry
from newsloom.engine.holdings import Held
from newsloom.messages import Headline


class Card(Struct, array_like=True, gc=False):
    """The facts of an event or topic. Times are epoch milliseconds, and days ordinals."""

    headline: Headline
    articles: int
    reprints: int
    sources: tuple[str, ...]
    first_published_at: int
    last_published_at: int
    occurred: tuple[int, int]
    spellings: bytes  # of its representative's heaviest terms, a line each; empty where unknown


class Outline(NamedTuple):
    """What the vectors say of a cluster."""

    central_key: int
    spellings: bytes
    occurred: tuple[int, int]


def outlines(
    hierarchy: Hierarchy, anchors: Array, representatives: Items, spellings_of: Callable[[int], bytes]
) -> Iterator[Outline]:
    """`spellings_of` gives those of a base item, by key."""
    central, spellers, ranks = centres(hierarchy.base.items, *hierarchy.leaves(anchors), representatives)
    keys, positions = np.unique(spellers, return_inverse=True)
    texts = [spellings_of(key) if key else b"" for key in keys.tolist()]
    starts = offsets([*map(len, texts)])[positions].reshape(ranks.shape)
    spellings = pick_lines(np.frombuffer(b"".join(texts), np.uint8), starts, ranks).tobytes().split(b"\0")

    times, firsts = representatives.times, representatives.records["time_start"]
    first = np.minimum.reduceat(np.where(times["focal"], times["first"], 1 << 30), firsts)
    last = np.maximum.reduceat(times["last"] * times["focal"], firsts)
    return map(Outline, central.tolist(), spellings, zip(first.tolist(), last.tolist(), strict=True))


def event_card(shape: Outline, centre: Entry, articles: Sequence[Held], earlier: Card | None) -> Card:
    """With an `earlier` card, `articles` are only those that have joined since."""
    published = [held.entry.published_at for held in articles]
    sources = {held.entry.source for held in articles if held.entry.source}
    count, reprints = len(articles), sum([held.vector is not None for held in articles])
    if earlier:
        published += [earlier.first_published_at, earlier.last_published_at]
        sources.update(earlier.sources)
        count, reprints = count + earlier.articles, reprints + earlier.reprints
    headline = Headline(centre.id, centre.title, centre.url, centre.source)
    return Card(
        headline,
        count,
        reprints,
        (*sorted(sources),),
        min(published),
        max(published),
        shape.occurred,
        shape.spellings,
    )


def topic_card(shape: Outline, centre: Card, events: Sequence[Card]) -> Card:
    return Card(
        centre.headline,
        sum([event.articles for event in events]),
        sum([event.reprints for event in events]),
        tuple({source for event in events for source in event.sources}),
        min([event.first_published_at for event in events]),
        max([event.last_published_at for event in events]),
        (min([event.occurred[0] for event in events]), max([event.occurred[1] for event in events])),
        shape.spellings,
    )
