"""Sums up events and topics for their messages."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from newsloom.clustering.explanation import SPELLED_TERMS, centres
from newsloom.clustering.hierarchy import Hierarchy
from newsloom.clustering.items import Items
from newsloom.compiled import Array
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
    """What the vectors say of a cluster. `central` and `places` count within `keys`."""

    keys: list[int]
    central: int
    places: list[int]
    occurred: tuple[int, int]

    def spell(self, member_spellings: Sequence[bytes]) -> bytes:
        if len(self.keys) == 1 and self.places == _OWN_ORDER:
            return member_spellings[0]
        lines: dict[int, list[bytes]] = {}
        words = []
        for place in self.places:
            member, rank = divmod(place, SPELLED_TERMS)
            if place >= 0 and member not in lines:
                lines[member] = member_spellings[member].split(b"\n")
            words.append(lines[member][rank] if place >= 0 else b"")
        return b"\n".join(words)


_OWN_ORDER = list(range(SPELLED_TERMS))


def outline(hierarchy: Hierarchy, anchors: Array, representatives: Items) -> list[Outline]:
    bounds, slots = hierarchy.leaves(anchors)
    central, places = centres(hierarchy.base.items, bounds, slots, representatives)
    keys, ends = hierarchy.base.keys(slots).tolist(), bounds.tolist()
    times = representatives.times.tolist()
    outlines = []
    runs = zip(
        representatives.records["time_start"].tolist(),
        representatives.records["time_count"].tolist(),
        strict=True,
    )
    for index, (centre, term_places, (start, count)) in enumerate(
        zip(central.tolist(), places.tolist(), runs, strict=True)
    ):
        focal = [time for time in times[start : start + count] if time[3]]
        occurred = (focal[0][0], max([time[1] for time in focal]))
        outlines.append(Outline(keys[ends[index] : ends[index + 1]], centre, term_places, occurred))
    return outlines


def event_card(shape: Outline, families: Sequence[list[Held]]) -> Card:
    entries = [held.entry for family in families for held in family]
    published = [entry.published_at for entry in entries]
    centre = families[shape.central][0].entry
    return Card(
        Headline(centre.id, centre.title, centre.url, centre.source),
        len(entries),
        len(entries) - len(families),
        tuple(sorted({entry.source for entry in entries if entry.source})),
        min(published),
        max(published),
        shape.occurred,
        shape.spell([family[0].spellings for family in families]),
    )


def topic_card(shape: Outline, events: Sequence[Card]) -> Card:
    return Card(
        events[shape.central].headline,
        sum([event.articles for event in events]),
        sum([event.reprints for event in events]),
        tuple({source for event in events for source in event.sources}),
        min([event.first_published_at for event in events]),
        max([event.last_published_at for event in events]),
        (min([event.occurred[0] for event in events]), max([event.occurred[1] for event in events])),
        shape.spell([event.spellings for event in events]),
    )
