"""Sums up events and topics for their messages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from newsloom.clustering.explanation import centres, focal_periods, pick_lines
from newsloom.clustering.graph import Clusters
from newsloom.clustering.items import Items
from newsloom.compiled import offsets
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
    items: Items, clusters: Clusters, representatives: Items, spellings_of: Callable[[list[int]], list[bytes]]
) -> Iterator[Outline]:
    """`spellings_of` gives those of some items, by key."""
    central, keys, spellers, ranks = centres(items, clusters.bounds, clusters.slots, representatives)
    texts = spellings_of(keys.tolist())
    starts = offsets([*map(len, texts)])
    spellings = pick_lines(np.frombuffer(b"".join(texts), np.uint8), starts, spellers, ranks)
    periods = map(tuple, focal_periods(representatives).tolist())
    return map(Outline, central.tolist(), spellings.tobytes().split(b"\0"), periods)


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


def topic_card(shape: Outline, centre: Card, events: Iterable[Card]) -> Card:
    _, articles, reprints, sources, firsts, lasts, periods, _ = zip(*map(astuple, events), strict=True)
    first_days, last_days = zip(*periods, strict=True)
    return Card(
        centre.headline,
        sum(articles),
        sum(reprints),
        tuple(set().union(*sources)),
        min(firsts),
        max(lasts),
        (min(first_days), max(last_days)),
        shape.spellings,
    )
