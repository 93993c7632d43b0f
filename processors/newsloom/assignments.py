"""Where each article ended up, gathered from an engine's steps."""

from collections.abc import Iterable

from msgspec import Struct

from newsloom.engine.engine import Engine
from newsloom.engine.steps import EventState, Step, TopicState
from newsloom.messages import ArticleRetracted


class Assignment(Struct, frozen=True, gc=False):
    article_id: str
    event_id: str
    topic_id: str | None


class Closings(Struct, array_like=True):
    """All that a ledger needs of one step."""

    events: list[EventState]
    topics: list[TopicState]
    retractions: list[ArticleRetracted]


def closings_of(step: Step) -> Closings | None:
    retractions = [message for message in step.messages if isinstance(message, ArticleRetracted)]
    if step.closed_events or step.closed_topics or retractions:
        return Closings(step.closed_events, step.closed_topics, retractions)
    return None


class Ledger:
    """Keeps what closes, which the engine lets go of."""

    def __init__(self) -> None:
        self._closed: dict[tuple[str, str | None], dict[str, str]] = {}
        self._topic_of: dict[str, str] = {}

    def record(self, step: Step) -> None:
        if closings := closings_of(step):
            self.add(closings)

    def add(self, closings: Closings) -> None:
        self._place(closings.events, self._closed)
        self._topic_of.update((event, topic.id) for topic in closings.topics for event in topic.event_ids)
        for message in closings.retractions:
            articles = self._closed.get((message.language, message.stream), {})
            if articles.get(message.article_id) == message.event_id:
                del articles[message.article_id]

    def assignments(self, engine: Engine) -> list[Assignment]:
        """One for each article, at its latest version, event by event."""
        streams = {stream: dict(articles) for stream, articles in self._closed.items()}
        self._place(engine.open_events(), streams)
        topic_of = self._topic_of | {
            event: topic.id for topic in engine.open_topics() for event in topic.event_ids
        }
        return [
            Assignment(article_id, event_id, topic_of.get(event_id))
            for articles in streams.values()
            for article_id, event_id in articles.items()
        ]

    @staticmethod
    def _place(events: Iterable[EventState], streams: dict[tuple[str, str | None], dict[str, str]]) -> None:
        for event in events:
            streams.setdefault((event.language, event.stream), {}).update(
                dict.fromkeys(event.article_ids, event.id)
            )
