"""Feeds a corpus to the engine in small steps, and watches its events as a consumer would."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from newsloom.api import Clusterer
from newsloom.articles import Article
from newsloom.evaluation.corpus import Level
from newsloom.evaluation.scores import Grouping
from newsloom.messages import EventMerged, EventMessage, EventSplit, Message
from newsloom.settings import Settings
from newsloom.view import View

Clustering = dict[Level, Grouping]


@dataclass
class Churn:
    """How much a consumer saw events change.

    `merges` counts the events that were absorbed and `splits` those that broke away. `left` has each
    article that a step ever moved to another event, other than by merging its own into that one.
    """

    merges: int = 0
    splits: int = 0
    left: set[str] = field(default_factory=set)
    view: View = field(default_factory=View)

    def watch(self, step: Sequence[Message]) -> None:
        before = {}
        for message in step:
            self.merges += len(message.merged_ids) if isinstance(message, EventMerged) else 0
            self.splits += isinstance(message, EventSplit)
            for article in getattr(message, "added", ()) if isinstance(message, EventMessage) else ():
                if event := self.view.event_of(article.id):
                    before[article.id] = event.id
        self.view.apply(*step)
        for article_id, event_id in before.items():
            event = self.view.event_of(article_id)
            if event is None or event.id != self.view.resolve(event_id):
                self.left.add(article_id)


def feed(
    articles: Sequence[Article],
    settings: Settings,
    step: int,
    track: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> tuple[Clustering, Churn]:
    """The final events and topics, and the churn on the way, with `step` articles in each step."""
    articles = with_unique_ids(articles)
    clusterer, churn = Clusterer(settings), Churn()
    for start in track(range(0, len(articles), step)):
        churn.watch(clusterer.feed(articles[start : start + step]))
    churn.watch(clusterer.finish())
    events = [event.id if (event := churn.view.event_of(article.id)) else None for article in articles]
    topics = [topic.id if (topic := churn.view.topic_of(event or "")) else None for event in events]
    return clustering(events, topics), churn


def with_unique_ids(articles: Sequence[Article]) -> list[Article]:
    """Two streams may use one id, and results name an article by its id alone."""
    return [replace(article, id=f"{position:09}") for position, article in enumerate(articles)]


def clustering(events: Sequence[str | None], topics: Sequence[str | None]) -> Clustering:
    """An event that is in no topic counts as a topic of its own."""
    return {"events": events, "topics": [topic or event for event, topic in zip(events, topics, strict=True)]}
