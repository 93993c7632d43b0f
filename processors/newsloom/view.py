"""Folds messages into the current events and topics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from newsloom.messages import (
    ArticleRef,
    ArticleRetracted,
    EventClosed,
    EventMessage,
    EventRef,
    Message,
    TopicClosed,
    TopicMessage,
)

M = TypeVar("M", ArticleRef, EventRef)
S = TypeVar("S", EventMessage, TopicMessage)


@dataclass(slots=True)
class Cluster(Generic[S, M]):
    """An event with its articles, or a topic with its events. `summary` is its latest message."""

    id: str
    summary: S
    members: dict[str, M] = field(default_factory=dict)
    closed: bool = False


Event = Cluster[EventMessage, ArticleRef]
Topic = Cluster[TopicMessage, EventRef]


class _Fold(Generic[S, M]):
    def __init__(self) -> None:
        self.clusters: dict[str, Cluster[S, M]] = {}
        self.owner: dict[str, str] = {}
        self.absorbed_by: dict[str, str] = {}

    def apply(self, cluster_id: str, message: S) -> None:
        if cluster_id in self.absorbed_by:
            return
        cluster = self.clusters.get(cluster_id)
        if cluster is None:
            cluster = self.clusters[cluster_id] = Cluster(cluster_id, message)
        elif message.revision <= cluster.summary.revision:
            return
        cluster.summary = message
        arriving: list[Any] = [*getattr(message, "added", ()), *getattr(message, "revised", ())]
        for merged_id in getattr(message, "merged_ids", ()):
            self.absorbed_by[merged_id] = cluster_id
            if merged := self.clusters.pop(merged_id, None):
                arriving += merged.members.values()
        for member_id in getattr(message, "removed", ()):
            self.remove(cluster_id, member_id)
        for member in arriving:
            if hasattr(message, "split_from"):
                self.remove(message.split_from, member.id)
            cluster.members[member.id] = member
            self.owner[member.id] = cluster_id
        cluster.closed = isinstance(message, EventClosed | TopicClosed)
        if cluster.closed and not cluster.members and not message.article_count:
            del self.clusters[cluster_id]

    def remove(self, cluster_id: str, member_id: str) -> None:
        if cluster := self.clusters.get(cluster_id):
            cluster.members.pop(member_id, None)
        if self.owner.get(member_id) == cluster_id:
            del self.owner[member_id]

    def forget(self, cluster_id: str) -> None:
        self.absorbed_by.pop(cluster_id, None)
        if cluster := self.clusters.pop(cluster_id, None):
            for member_id in cluster.members:
                self.remove(cluster_id, member_id)


class View:
    """The events and topics that a run of messages describes.

    Apply each shard's messages in order; the event and topic streams may interleave freely. A view
    that starts in the middle has right summaries, and only the members it has seen. It keeps closed
    clusters, and drops those that were merged away or emptied.
    """

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self._events: _Fold[EventMessage, ArticleRef] = _Fold()
        self._topics: _Fold[TopicMessage, EventRef] = _Fold()
        self.events: dict[str, Event] = self._events.clusters
        self.topics: dict[str, Topic] = self._topics.clusters
        self.apply(*messages)

    def apply(self, *messages: Message) -> None:
        for message in messages:
            if isinstance(message, ArticleRetracted):
                # An open event lists the removal itself, under a revision that makes redelivery harmless.
                if (event := self.events.get(message.event_id)) and event.closed:
                    self._events.remove(event.id, message.article_id)
            elif isinstance(message, TopicMessage):
                self._topics.apply(message.topic_id, message)
            else:
                self._events.apply(message.event_id, message)

    def forget(self, *cluster_ids: str) -> None:
        """Frees what is held under these ids, merged ones included. A later message starts one afresh."""
        for cluster_id in cluster_ids:
            self._events.forget(cluster_id)
            self._topics.forget(cluster_id)

    def resolve(self, cluster_id: str) -> str:
        """The id that a merged event or topic lives on under; any other id as it is."""
        for absorbed_by in (self._events.absorbed_by, self._topics.absorbed_by):
            while cluster_id in absorbed_by:
                cluster_id = absorbed_by[cluster_id]
        return cluster_id

    def event_of(self, article_id: str) -> Event | None:
        """The article's event. If several streams use the id, the one that listed it last."""
        return self.events.get(self._events.owner.get(article_id, ""))

    def topic_of(self, event_id: str) -> Topic | None:
        return self.topics.get(self._topics.owner.get(self.resolve(event_id), ""))
