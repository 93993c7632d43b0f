"""Made-up articles, and an engine with the checks that must hold after every step."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product

from newsloom import View, decode_message, encode_message, load_settings
from newsloom.articles import Article, Retraction
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import decode_input, encode_input
from newsloom.engine.rows import StoredRows
from newsloom.engine.steps import Tick
from newsloom.extraction import Extractor
from newsloom.messages import MAX_MESSAGE_BYTES, message_id

START = datetime(2024, 3, 4, 12, tzinfo=UTC)
# Words of no language, so that each is a term of its own and all are equally rare.
WORDS = ["".join(parts) + "k" for parts in product("bdfgklmnprtvz", "aiou", "bdfgklmnprtvz", "aiou", "lnr")]
extractor_for = cache(Extractor)


def words(numbers):
    return " ".join(WORDS[number] for number in numbers)


def article(article_id, numbers, day=0.0, **fields):
    fields = {"language": "en", "text": words(numbers), "origin": article_id} | fields
    return Article(id=article_id, published_at=START + timedelta(days=day), **fields)


def retraction(article_id, day=0.0, **fields):
    return Retraction(id=article_id, at=START + timedelta(days=day), **fields)


def tick(hours):
    return Tick(round(hours * 3_600_000))


class Harness:
    def __init__(self, **overrides):
        self.settings = load_settings(overrides, environment={})
        self.rows, self.view, self.messages, self.closed = {}, View(), [], []
        self._ids = set()
        self.reload()

    def reload(self):
        rows = StoredRows(self.rows.items())
        self.engine = Engine(self.settings.method, self.settings.retention, rows=rows, durable=True)

    def feed(self, *items):
        return self.step(extractor_for(self.settings.method).extract(items))

    def step(self, step_input):
        step = self.engine.step(decode_input(encode_input(step_input)))
        for key, value in step.rows.items():
            if value is None:
                self.rows.pop(key, None)
            else:
                self.rows[key] = value
        for message in step.messages:
            encoded = encode_message(message)
            assert len(encoded) < MAX_MESSAGE_BYTES
            assert message_id(message) not in self._ids
            self._ids.add(message_id(message))
            self._check_follows(message)
            self.view.apply(decode_message(encoded))
        self.messages += step.messages
        self.closed += step.closed_events
        return step

    def _check_follows(self, message):
        """A message must make sense to a strict consumer, not only to the forgiving view."""
        if not hasattr(message, "revision"):
            return
        is_topic = hasattr(message, "topic_id")
        clusters = self.view.topics if is_topic else self.view.events
        before = clusters.get(message.topic_id if is_topic else message.event_id)
        is_first = type(message).__name__.endswith(("Created", "Split"))
        assert (before is None) == is_first
        assert message.revision == (1 if is_first else before.summary.revision + 1)
        assert is_first or not before.closed
        assert not any(clusters[merged].closed for merged in getattr(message, "merged_ids", ()))
        assert all(member.id in before.members for member in getattr(message, "revised", ()))
        for member in getattr(message, "added", ()):
            owner = (self.view.topic_of if is_topic else self.view.event_of)(member.id)
            if hasattr(message, "split_from"):
                assert member.id in clusters[message.split_from].members
            elif owner and (owner.summary.language, owner.summary.stream) == (
                message.language,
                message.stream,
            ):
                assert owner.closed

    def assert_view_matches(self):
        events = {event.id: event for event in self.view.events.values() if not event.closed}
        assert {e.id: set(e.members) for e in events.values()} == {
            e.id: set(e.article_ids) for e in self.engine.open_events()
        }
        for event in events.values():
            assert event.summary.article_count == len(event.members)
            assert event.summary.headline.id in event.members
            assert event.summary.source_count == len({a.source for a in event.members.values()} - {None})
            assert event.summary.last_published_at == max(a.published_at for a in event.members.values())
            assert event.summary.reprint_count == sum(
                a.reprint_of is not None for a in event.members.values()
            )
        topics = [topic for topic in self.view.topics.values() if not topic.closed]
        assert {t.id: set(t.members) for t in topics} == {
            t.id: set(t.event_ids) for t in self.engine.open_topics()
        }
        assert all(topic.summary.event_count == len(topic.members) >= 2 for topic in topics)

    def groups(self):
        """Every event's articles, closed ones too."""
        return sorted(sorted(event.article_ids) for event in [*self.closed, *self.engine.open_events()])

    def streams(self):
        return list(self.engine._streams.values())
