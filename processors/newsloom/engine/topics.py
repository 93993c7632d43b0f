"""A stream's open topics: a second layer, over the events' representatives as of the last rebuild."""

from collections.abc import Callable

import numpy as np

from newsloom.clustering.items import Items, PackedItem, pack, select, unpack
from newsloom.clustering.representatives import recipe_for
from newsloom.compiled import Array
from newsloom.engine.cards import Card
from newsloom.engine.layer import Layer, anchors_of
from newsloom.engine.lifecycle import Change, Lifecycle
from newsloom.engine.rows import Kind, RowReader, RowWriter
from newsloom.settings.method import Method

# In place of a revision: the event's topic has closed before it, and it will not join another.
_DETACHED = -1


class Topics:
    """Members are the serials of events. A closed event stays until its topic closes too."""

    def __init__(self, method: Method, events: Layer[str], next_serial: Callable[[], int]) -> None:
        lifecycle: Lifecycle[int] = Lifecycle(next_serial, least_members=2)
        self.layer = Layer(method, method.topics, lifecycle, list, (Kind.TOPIC, Kind.TOPIC_LINKS))
        self.stale_events: set[int] = set()
        self.closed_events: dict[int, Card | None] = {}
        self._graph = self.layer.hierarchy.base
        self._events = events
        self._recipe = recipe_for(method, method.topics)
        self._revisions: dict[int, int] = {}  # of each event, when its representative was taken
        self._unsaved: set[int] = set()
        self._unsaved_closed: set[int] = set()

    def rebuild(self) -> list[Change[int]]:
        """Takes in the events that changed since the last rebuild, and no others."""
        if not self.stale_events:
            return []
        outdated, events = [], []
        for serial in sorted(self.stale_events):
            event = self._events.lifecycle.groups.get(serial)
            if event and self._revisions.get(serial) == _DETACHED:
                continue
            if self._revisions.pop(serial, _DETACHED) != _DETACHED:
                outdated.append(serial)
            if event:
                self._revisions[serial] = event.revision
                events.append(event)
        self._unsaved |= self.stale_events
        self.stale_events = set()

        items = self.representatives(anchors_of(events))
        items.records["key"], items.records["leaves"] = [event.serial for event in events], 1
        self._graph.replace(np.array(outdated, np.int64), items)
        self.layer.departed, self.layer.revised = outdated, set(outdated)
        return self.layer.settle()

    def representatives(self, event_anchors: Array) -> Items:
        return self._events.hierarchy.representatives(event_anchors, self._recipe)

    def keep(self, serial: int, card: Card | None) -> None:
        """Notes that an event has closed. It must not be stale."""
        if self._revisions[serial] == _DETACHED:
            del self._revisions[serial]
            self._unsaved.add(serial)
        else:
            self.closed_events[serial] = card
            self._unsaved_closed.add(serial)

    def close(self, anchors: Array) -> None:
        """Closes these clusters, which may be lone events. No event may be stale."""
        for serial in self.layer.hierarchy.leaves(anchors).keys.tolist():
            self._unsaved.add(serial)
            if serial in self.closed_events:
                del self.closed_events[serial], self._revisions[serial]
                self._unsaved_closed.add(serial)
            else:
                self._revisions[serial] = _DETACHED
        self.layer.close(anchors)

    def save(self, writer: RowWriter | None) -> None:
        if writer:
            serials = sorted(self._unsaved)
            present = [serial for serial in serials if self._revisions.get(serial, _DETACHED) != _DETACHED]
            items = select(self._graph.items, self._graph.slots(np.array(present, np.int64)))
            vectors = dict(zip(present, pack(items), strict=True))
            for serial in serials:
                row = (self._revisions[serial], vectors.get(serial)) if serial in self._revisions else None
                writer.put(Kind.TOPIC_MEMBER, serial, row)
            for serial in sorted(self._unsaved_closed):
                writer.put(Kind.CLOSED_EVENT, serial, self.closed_events.get(serial))
        self._unsaved, self._unsaved_closed = set(), set()
        self.layer.save(writer)

    def load(self, reader: RowReader) -> None:
        """The events must have been loaded."""
        rows = reader.read(Kind.TOPIC_MEMBER, tuple[int, PackedItem | None])
        self._revisions = {serial: revision for serial, (revision, _) in rows.items()}
        self.closed_events = reader.read(Kind.CLOSED_EVENT, Card)
        events = self._events.lifecycle.groups
        self.stale_events = rows.keys() - events.keys() - self.closed_events.keys()
        for serial, event in events.items():
            if self._revisions.get(serial) not in (event.revision, _DETACHED):
                self.stale_events.add(serial)
        self.layer.load(reader, unpack([vector for _, vector in rows.values() if vector]))
