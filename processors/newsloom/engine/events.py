"""A stream's open events: admits articles to the graph, sorts reprints into families, and takes them out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from newsloom.clustering.graph import NO_REPRINTS
from newsloom.clustering.items import DAY, Items, PackedItem, pack, select, unpack
from newsloom.clustering.similarity import FULL_SCORE
from newsloom.compiled import Array
from newsloom.engine.envelope import Entry, Features
from newsloom.engine.holdings import Held, Holdings, Versions
from newsloom.engine.layer import Layer
from newsloom.engine.lifecycle import Change, Lifecycle
from newsloom.engine.rows import Kind, RowReader, RowWriter
from newsloom.engine.weighting import Weigher
from newsloom.settings.method import Method


class _Waiting(NamedTuple):
    held: Held
    row: int  # in the features
    twin: Held | None  # an article with the same text
    is_new: bool


class Events:
    """Arrivals wait, so as to be weighed and searched in one batch, with the result of one by one."""

    def __init__(self, method: Method, next_serial: Callable[[], int]) -> None:
        self.holdings = Holdings(round(method.events.horizon_days * DAY * 1000))
        lifecycle: Lifecycle[str] = Lifecycle(next_serial, least_members=1)
        self.layer = Layer(
            method, method.events, lifecycle, self.holdings.articles, (Kind.EVENT, Kind.EVENT_LINKS)
        )
        self.is_settled = True
        self.reprints_found = 0
        self._graph = self.layer.hierarchy.base
        self._weigher = Weigher(method)
        # In the paper's method every copy is an item; there a family only saves listing their ties.
        self._counts_copies = method.profile == "paper"
        self._reprint_score = (
            NO_REPRINTS if self._counts_copies else round(method.reprint_threshold * FULL_SCORE)
        )
        self._features: Features | None = None
        self._waiting: list[_Waiting] = []
        self._changed_families: set[int] = set()
        self._unsaved: dict[int, Held | None] = {}

    def add(self, entry: Entry, features: Features, arrival: int, versions: Versions, is_new: bool) -> None:
        """All articles added before the next `settle` must share their `features`."""
        twin = self.holdings.identical_to(entry)
        held = Held(entry, arrival, versions, twin.text_published_at if twin else entry.published_at)
        self.holdings.add(held)
        self._waiting.append(_Waiting(held, entry.row, twin, is_new))
        self._unsaved[arrival] = held
        self._features, self.is_settled = features, False
        if not is_new:
            self.layer.revised.add(entry.id)

    def remove(self, held: Held) -> None:
        """Takes an article out. If it was an original, its oldest reprint takes its place."""
        self._admit_waiting()
        family = self.holdings.families[held.family]
        was_original = family[0] is held
        self.holdings.remove(held)
        self.layer.departed.append(held.entry.id)
        self._unsaved[held.arrival] = None
        self.is_settled = False
        self._changed_families.add(held.family)
        if was_original:
            self._graph.remove(np.array([held.family]))
            if family and family[0].vector:
                promoted, family[0].vector = unpack([family[0].vector]), None
                promoted.records["key"] = held.family
                self._graph.insert(promoted)
                self.layer.revised.add(family[0].entry.id)
                self.changed(family[0])

    def changed(self, held: Held) -> None:
        self._unsaved[held.arrival] = held

    def _admit_waiting(self) -> None:
        waiting, features, self._waiting, self._features = self._waiting, self._features, [], None
        if features is None:
            return
        rows = np.array([each.row for each in waiting])
        keys = np.array([each.held.arrival for each in waiting])
        is_searched = np.array([each.twin is None for each in waiting])
        is_revised = np.array([not each.is_new for each in waiting])
        items, spellings = self._weigher.weigh(features, rows, keys, is_searched, is_revised)
        originals = np.zeros(len(waiting), np.int64)
        originals[is_searched] = self._graph.insert(
            select(items, np.flatnonzero(is_searched)), self._reprint_score
        )

        vectors = iter(pack(select(items, np.flatnonzero(~is_searched | (originals > 0)))))
        families = self.holdings.families
        for (held, _, twin, is_new), original, spelled in zip(
            waiting, originals.tolist(), spellings, strict=True
        ):
            held.spellings = spelled
            if twin or original:
                held.family, held.vector = twin.family if twin else original, next(vectors)
                families[held.family].append(held)
                self._changed_families.add(held.family)
                self.reprints_found += is_new
            else:
                held.family = held.arrival
                families[held.family] = [held]

    def settle(self) -> list[Change[str]]:
        self._admit_waiting()
        families = self.holdings.families
        if changed := sorted(key for key in self._changed_families if key in families):
            if self._counts_copies:
                items = self._items(changed)
                items.records["copies"] = [len(families[key]) for key in changed]
                self._graph.remove(np.array(changed))
                self._graph.insert(items)
            else:
                self.layer.hierarchy.touch(np.array(changed))
        self._changed_families.clear()
        self.is_settled = True
        return self.layer.settle()

    def _items(self, family_keys: Sequence[int]) -> Items:
        return select(self._graph.items, self._graph.slots(np.array(family_keys, np.int64)))

    def close(self, anchors: Array, article_ids: Iterable[str]) -> None:
        """Closes these events, given all their articles."""
        self.layer.close(anchors)
        for held in map(self.holdings.by_id.__getitem__, article_ids):
            self.holdings.remove(held)
            self._unsaved[held.arrival] = None

    def save(self, writer: RowWriter | None) -> None:
        if writer:
            originals = [held.family for held in self._unsaved.values() if held and not held.vector]
            vectors = iter(pack(self._items(originals)))
            for arrival, held in self._unsaved.items():
                writer.put(
                    Kind.HELD_ARTICLE, arrival, held and replace(held, vector=held.vector or next(vectors))
                )
        self._unsaved = {}
        self._weigher.save(writer)
        self.layer.save(writer)

    def load(self, reader: RowReader) -> None:
        families = self.holdings.families
        items = unpack(self._load_articles(reader))
        if self._counts_copies:
            items.records["copies"] = [len(family) for family in families.values()]
        self._weigher.load(reader)
        self.layer.load(reader, items)

    def _load_articles(self, reader: RowReader) -> Iterator[PackedItem]:
        """Yields the originals' vectors."""
        families = self.holdings.families
        for _, held in reader.each(Kind.HELD_ARTICLE, Held):
            self.holdings.add(held)
            if held.family in families:
                families[held.family].append(held)
            else:
                yield held.vector
                families[held.family], held.vector = [held], None

    def erase(self, writer: RowWriter) -> None:
        self._weigher.erase(writer)
        self.layer.erase(writer)
