"""One stream: decides what each article is, and when events and topics close."""

from msgspec import Struct

from newsloom.articles import Rejected
from newsloom.clustering.items import DAY
from newsloom.compiled import Array
from newsloom.engine.clock import Clock, Mark
from newsloom.engine.envelope import Entry, Features, Withdrawal
from newsloom.engine.events import Events
from newsloom.engine.holdings import Held, Versions
from newsloom.engine.layer import changed_serials
from newsloom.engine.lifecycle import Change, Group
from newsloom.engine.memory import ClosedArticle, Memory
from newsloom.engine.names import Names
from newsloom.engine.narrator import Narrator
from newsloom.engine.rows import Kind, RowReader, RowWriter
from newsloom.engine.steps import EventState, Step, Tick, TopicState
from newsloom.engine.topics import Topics
from newsloom.messages import ArticleRetracted
from newsloom.settings.method import Method, Retention

# How far the dates in an article's text can move it from its publication.
_TEXT_DATE_REACH = 7 * DAY


class StreamRow(Struct, array_like=True):
    language: str
    name: str | None
    clock: Clock


class Stream:
    """Closing is decided only after every `sweep_articles`-th article and at ticks, so that batch
    boundaries cannot change it. `elapsed` is the seconds that the engine's ticks have counted."""

    def __init__(
        self, number: int, row: StreamRow, method: Method, retention: Retention, names: Names, narrate: bool
    ) -> None:
        self.number, self.row = number, row
        self.events = Events(method, names.next_event)
        self.topics = Topics(method, self.events.layer, names.next_topic)
        self.memory = Memory(Kind.REMEMBERED_ARTICLE, ClosedArticle)
        self.has_changed = False
        self._clock, self._retention, self._names = row.clock, retention, names
        self._narrator = (
            Narrator(self.events, self.topics, names, row.language, row.name) if narrate else None
        )
        self._event_reach = method.events.horizon_days * DAY + _TEXT_DATE_REACH
        self._topic_reach = max(self._event_reach, method.topics.horizon_days * DAY + _TEXT_DATE_REACH)

    def admit(self, entry: Entry, features: Features, elapsed: int, step: Step) -> None:
        held_articles = self.events.holdings.by_id
        known = held_articles.get(entry.id) or self.memory.records.get(entry.id)
        versions = known.versions.followed_by(entry) if known else Versions((entry.digest,), entry.updated_at)
        self.has_changed = True
        if versions is None or (known and entry.digest == known.versions.digests[0]):
            step.outcomes["repeat"] += 1
            if known and versions:
                self._note_versions(known, versions)
            return

        published = entry.published_at // 1000
        arrival = self._clock.observe(published, elapsed)
        if isinstance(known, Held):
            self.events.remove(known)
        if len(held_articles) >= self._retention.max_held_articles and not isinstance(known, Held):
            limit = f"its stream already holds max_held_articles ({self._retention.max_held_articles:,})"
            refuse(entry, "too-many-articles", limit, step)
        else:
            if isinstance(known, ClosedArticle):
                self.memory.forget(entry.id)
            self.events.add(entry, features, arrival, versions, is_new=known is None)
            step.outcomes["revision" if known else "new"] += 1
            step.undated_articles += entry.date_assumed
            if released := self._clock.released:
                step.late_articles += published + _TEXT_DATE_REACH < released.time
        if arrival % self._retention.sweep_articles == 0:
            self.settle(step)
            self._sweep(self._clock.mark(elapsed, self._retention), self._clock.released, step)

    def _note_versions(self, known: Held | ClosedArticle, versions: Versions) -> None:
        known.versions = versions
        if isinstance(known, Held):
            self.events.changed(known)
        else:
            self.memory.changed(known)

    def versions_of(self, article_id: str) -> Versions | None:
        known = self.events.holdings.by_id.get(article_id) or self.memory.records.get(article_id)
        return known.versions if known else None

    def retract(self, withdrawal: Withdrawal, step: Step) -> None:
        """The article must be known here."""
        self.has_changed = True
        if held := self.events.holdings.by_id.get(withdrawal.id):
            group_of = self.events.layer.lifecycle.group_of
            if withdrawal.id not in group_of:
                self.settle(step)
            event = group_of[withdrawal.id].serial
            self.events.remove(held)
        else:
            event = self.memory.records[withdrawal.id].event
            self.memory.forget(withdrawal.id)
        step.messages.append(
            ArticleRetracted(
                retraction_id=self._names.retraction(),
                article_id=withdrawal.id,
                event_id=self._names.event(event),
                language=self.row.language,
                stream=self.row.name,
            )
        )

    def settle(self, step: Step) -> None:
        """Brings the events up to date with everything admitted or retracted."""
        if self.events.is_settled:
            return
        changes = self.events.settle()
        self.topics.stale_events.update(changed_serials(changes))
        if reprints := self.events.reprints_found:
            step.outcomes.update({"new": -reprints, "reprint": reprints})
            self.events.reprints_found = 0
        if self._narrator:
            step.messages += self._narrator.event_messages(changes)

    def tick(self, tick: Tick, elapsed: int, step: Step) -> None:
        self._rebuild_topics(step)
        if tick.end_of_input:
            now = self._clock.read(elapsed)
            self._sweep(now, now, step)
        elif tick.at is not None and self._clock.needs_mark(elapsed, self._retention):
            self._sweep(self._clock.mark(elapsed, self._retention), self._clock.released, step)

    def _rebuild_topics(self, step: Step) -> None:
        self.has_changed |= bool(self.topics.stale_events)
        changes = self.topics.rebuild()
        if self._narrator:
            step.messages += self._narrator.topic_messages(changes)

    def _sweep(self, now: Mark, released: Mark | None, step: Step) -> None:
        limits, self.has_changed = self._retention, True
        due = self.events.layer.due(
            now,
            released,
            self._event_reach,
            limits.max_event_days,
            limits.max_event_articles,
            limits.max_held_articles,
        )
        if len(due):
            self._rebuild_topics(step)
            self._close_events(due, now, step)

        def due_topics() -> Array:
            return self.topics.layer.due(
                now,
                released,
                self._topic_reach,
                limits.max_topic_days,
                limits.max_topic_events,
                limits.max_held_articles,
            )

        if self.topics.stale_events and len(due_topics()):
            self._rebuild_topics(step)
        if len(due := due_topics()):
            topics = self.topics.layer.at(due)
            step.closed_topics += self.topic_states(topics)
            if self._narrator:
                step.messages += self._narrator.topic_messages([Change("closed", topic) for topic in topics])
            self.topics.close(due)

        period = limits.remember_days * DAY
        self.memory.expire(limits.max_remembered_articles, lambda old: abs(now.time - old.closed_at) > period)

    def _close_events(self, anchors: Array, now: Mark, step: Step) -> None:
        events = self.events.layer.at(anchors)
        states = self.event_states(events)
        step.closed_events += states
        cards = {}
        if self._narrator:
            step.messages += self._narrator.event_messages([Change("closed", event) for event in events])
            cards = self._narrator.take_cards([event.serial for event in events])
        held_articles = self.events.holdings.by_id
        for event, state in zip(events, states, strict=True):
            self.topics.keep(event.serial, cards.get(event.serial))
            for article_id in state.article_ids:
                versions = held_articles[article_id].versions
                self.memory.add(
                    ClosedArticle(article_id, self._names.next_number(), versions, event.serial, now.time)
                )
        self.events.close(anchors, [article_id for state in states for article_id in state.article_ids])

    def event_states(self, events: list[Group[str]]) -> list[EventState]:
        row, held = self.row, self.events.holdings.by_id
        return [
            EventState(self._names.event(event.serial), row.language, row.name, held[ids[0]].entry.title, ids)
            for event, ids in zip(events, self.events.layer.members(events), strict=True)
        ]

    def topic_states(self, topics: list[Group[int]]) -> list[TopicState]:
        return [
            TopicState(self._names.topic(topic.serial), [*map(self._names.event, serials)])
            for topic, serials in zip(topics, self.topics.layer.members(topics), strict=True)
        ]

    def is_empty(self) -> bool:
        holds_topics = self.topics.layer.hierarchy.base.size or self.topics.stale_events
        return not (self.events.holdings.by_id or self.memory.records or holds_topics)

    def save(self, writer: RowWriter | None) -> None:
        for part in (self.events, self.topics, self.memory):
            part.save(writer)
        if writer:
            writer.put(Kind.STREAM, 0, self.row)
        self.has_changed = False

    def load(self, reader: RowReader) -> None:
        for part in (self.events, self.topics, self.memory):
            part.load(reader)

    def erase(self, writer: RowWriter) -> None:
        """Deletes the rows that even an empty stream has."""
        self.events.erase(writer)
        self.topics.layer.erase(writer)
        writer.put(Kind.STREAM, 0, None)


def refuse(entry: Entry, cause: str, reason: str, step: Step) -> None:
    step.outcomes["refused"] += 1
    step.refused.append(Rejected(entry.origin, cause, f"article {entry.id!r} was refused: {reason}"))
