"""What goes into one step of the engine, and what comes out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from newsloom.articles import Rejected
from newsloom.messages import Message

# Every article or retraction has exactly one of these.
Outcome = Literal["new", "reprint", "revision", "repeat", "retraction", "refused"]


class Tick(Struct, tag="tick", array_like=True):
    """Rebuilds the topics and closes what is due.

    `at` is the wall clock in epoch milliseconds, or None where time does not pass, as in a file.
    `end_of_input` releases the events that are held for stragglers.
    """

    at: int | None = None
    end_of_input: bool = False


class EventState(Struct, gc=False):
    """An event's articles, its first one first, and that one's title."""

    id: str
    language: str
    stream: str | None
    title: str
    article_ids: Sequence[str]


class TopicState(Struct, gc=False):
    id: str
    event_ids: list[str]


@dataclass(slots=True)
class Step:
    """`rows` has each state row that changed, with None for a deleted one."""

    messages: list[Message] = field(default_factory=list)
    rows: dict[bytes, bytes | None] = field(default_factory=dict)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    refused: list[Rejected] = field(default_factory=list)
    closed_events: list[EventState] = field(default_factory=list)
    closed_topics: list[TopicState] = field(default_factory=list)
    late_articles: int = 0
    undated_articles: int = 0


class Stats(Struct, frozen=True):
    """What an engine holds now."""

    streams: int
    held_articles: int
    remembered_articles: int
    open_events: int
    open_topics: int
    single_article_events: int
    largest_event_articles: int
