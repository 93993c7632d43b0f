"""The output: the only definition of each message, from which the schemas are generated."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

MAX_MESSAGE_BYTES = 64 * 1024

Instant = Annotated[datetime, Meta(tz=True)]


class Headline(Struct, gc=False):
    """The most central article: the one to show for its event or topic."""

    id: str
    title: str
    url: str | None
    source: str | None


class Neighbour(Struct, gc=False):
    """Why an article is in its event: the most similar other member at the time it was listed."""

    article_id: str
    score: Annotated[float, Meta(description="Their similarity, from 0 to 1.")]
    shared_terms: list[str]


class ArticleRef(Struct, gc=False):
    """An article of an event."""

    id: str
    title: Annotated[str, Meta(description="At most 300 characters; the text's opening if it has no title.")]
    url: str | None
    source: str | None
    published_at: Instant
    reprint_of: Annotated[str | None, Meta(description="The article that this one is a copy of.")]
    nearest: Annotated[Neighbour | None, Meta(description="Null if it was alone when listed.")]
    metadata: Annotated[dict[str, Any] | None, Meta(description="The input's `metadata`, unchanged.")]


class Period(Struct, gc=False):
    """A run of days, both ends included."""

    first: date
    last: date


class Summary(Struct, kw_only=True, tag_field="type", gc=False):
    """An event or topic as it stands after the step that produced the message."""

    revision: Annotated[int, Meta(description="Counts the messages about this id, from 1.")]
    language: str
    stream: str | None
    headline: Annotated[Headline | None, Meta(description="Null once no article is left.")]
    article_count: Annotated[int, Meta(description="All articles, reprints included.")]
    reprint_count: int
    source_count: Annotated[int, Meta(description="Distinct values of `source`.")]
    first_published_at: Instant | None
    last_published_at: Instant | None
    occurred: Annotated[Period | None, Meta(description="The days that the articles mention most.")]
    keywords: Annotated[list[str], Meta(description="As people write them, the most telling first.")]


class EventMessage(Summary, kw_only=True):
    event_id: str


class EventCreated(EventMessage, kw_only=True, tag="event-created"):
    """A new event, with its first articles."""

    added: list[ArticleRef]


class EventUpdated(EventMessage, kw_only=True, tag="event-updated"):
    """Articles were added, revised or removed, or only the summary changed."""

    added: list[ArticleRef]
    revised: list[ArticleRef]
    removed: Annotated[list[str], Meta(description="Ids of the members that left.")]


class EventMerged(EventMessage, kw_only=True, tag="event-merged"):
    """`event_id` absorbed the events in `merged_ids`, and all their articles."""

    merged_ids: list[str]


class EventSplit(EventMessage, kw_only=True, tag="event-split"):
    """The articles in `added` left `split_from` to form the new `event_id`."""

    split_from: str
    added: list[ArticleRef]


class EventClosed(EventMessage, kw_only=True, tag="event-closed"):
    """Nothing more will change in this event."""


class ArticleRetracted(Struct, kw_only=True, tag_field="type", tag="article-retracted", gc=False):
    """A remembered article was withdrawn, even if its event has closed."""

    retraction_id: Annotated[str, Meta(description="Unique to this message.")]
    article_id: str
    event_id: str
    language: str
    stream: str | None


class EventRef(Struct, gc=False):
    """An event of a topic."""

    id: str
    title: str


class WeightedTerm(Struct, gc=False):
    """A term of a topic's representative, which has length 1."""

    term: str
    weight: float


class TopicMessage(Summary, kw_only=True):
    topic_id: str
    event_count: int
    terms: list[WeightedTerm]


class TopicCreated(TopicMessage, kw_only=True, tag="topic-created"):
    """A new topic, with its first events."""

    added: list[EventRef]


class TopicUpdated(TopicMessage, kw_only=True, tag="topic-updated"):
    """Events were added, revised or removed, or only the summary changed."""

    added: list[EventRef]
    revised: list[EventRef]
    removed: Annotated[list[str], Meta(description="Ids of the members that left.")]


class TopicMerged(TopicMessage, kw_only=True, tag="topic-merged"):
    """`topic_id` absorbed the topics in `merged_ids`, and all their events."""

    merged_ids: list[str]


class TopicSplit(TopicMessage, kw_only=True, tag="topic-split"):
    """The events in `added` left `split_from` to form the new `topic_id`."""

    split_from: str
    added: list[EventRef]


class TopicClosed(TopicMessage, kw_only=True, tag="topic-closed"):
    """Nothing more will change in this topic."""


Message = (
    EventCreated
    | EventUpdated
    | EventMerged
    | EventSplit
    | EventClosed
    | ArticleRetracted
    | TopicCreated
    | TopicUpdated
    | TopicMerged
    | TopicSplit
    | TopicClosed
)

encode_message = msgspec.json.Encoder().encode
decode_message: Callable[[bytes | str], Message] = msgspec.json.Decoder(Message).decode


def message_type(message: Message) -> str:
    return str(message.__struct_config__.tag)


def subject(message: Message) -> str:
    """The event or topic that the message is about: its Kafka key."""
    return message.topic_id if isinstance(message, TopicMessage) else message.event_id


def message_id(message: Message) -> str:
    """Unique among all messages of a deployment, and the same on a replay."""
    if isinstance(message, ArticleRetracted):
        return message.retraction_id
    return f"{subject(message)}.{message.revision}"
