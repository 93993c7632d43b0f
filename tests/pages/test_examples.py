"""The consumers in examples/, as real processes on real Kafka."""

import io
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

from examples.alert_on_sources import alerts
from newsloom.messages import encode_message
from tests.pages.story import Story, article

EXAMPLES = Path(__file__).parents[2] / "examples"


class Output:
    """A pair of output topics with two partitions, written in transactions as the worker writes them."""

    def __init__(self, broker):
        self.broker = broker
        self.events, self.topics = (f"pages-{uuid.uuid4().hex}" for _ in range(2))
        admin = AdminClient({"bootstrap.servers": broker})
        for created in admin.create_topics([NewTopic(self.events, 2), NewTopic(self.topics, 2)]).values():
            created.result()
        self._producer = Producer({"bootstrap.servers": broker, "transactional.id": self.events})
        self._producer.init_transactions(60)

    def send(self, messages, partition=0, abort=False):
        self._producer.begin_transaction()
        for message in messages:
            self._producer.produce(self.events, encode_message(message), partition=partition)
        self._producer.flush(60)
        (self._producer.abort_transaction if abort else self._producer.commit_transaction)(60)

    @contextmanager
    def example(self, name, *arguments, stdout=None):
        """Runs an example, and ends it with SIGKILL."""
        environment = os.environ | {
            "NEWSLOOM_BROKER": self.broker,
            "NEWSLOOM_EVENTS_TOPIC": self.events,
            "NEWSLOOM_TOPICS_TOPIC": self.topics,
        }
        command = [sys.executable, EXAMPLES / name, *arguments]
        with subprocess.Popen(command, env=environment, stdout=stdout) as process:
            try:
                yield process
            finally:
                process.kill()


@pytest.fixture
def output(broker):
    return Output(broker)


def assert_becomes(look, expected):
    deadline = time.monotonic() + 60
    while look() != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert look() == expected


def table(path):
    with closing(sqlite3.connect(path)) as db, suppress(sqlite3.OperationalError):
        return set(db.execute("SELECT event_id, id, title FROM articles"))
    return None


def articles(prefix, count):
    return [article(f"{prefix}{n}") for n in range(count)]


def test_the_table_stays_right_through_every_change_and_restart(output, tmp_path):
    story, other_shard, path = Story(), Story(), tmp_path / "news.db"

    def run_until_right():
        events = story.events | other_shard.events
        with output.example("sqlite_table.py", path, output.broker, output.events):
            assert_becomes(
                lambda: table(path), {(e, a.id, a.title) for e in events for a in events[e].values()}
            )

    output.send(story.add("e1", *articles("a", 4)) + story.add("e2", *articles("b", 2)))
    output.send(other_shard.add("f1", article("a0", "The same id in another stream")), partition=1)
    output.send(Story().add("aborted", article("x")), abort=True)
    output.send(story.add("e3", article("c0")) + story.merge("e1", "e2"))
    run_until_right()

    # A restart that read everything again would put this row back.
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM articles WHERE id = 'a3'")
    del story.events["e1"]["a3"]
    output.send(story.split("e4", "e1", "a1", "b1"))
    output.send(story.remove("e3", "c0") + story.add("e4", article("c0")))
    output.send(story.revise("e1", article("b0", "Robert'); -- corrected")))
    output.send(story.close("e1") + story.retract_from_closed("e1", "a0"))
    run_until_right()


def test_an_event_is_announced_once_even_after_a_restart(output, tmp_path):
    story, printed, memory = Story(), tmp_path / "printed", tmp_path / "alerted.txt"

    def run_until(*expected):
        with printed.open("ab") as file, output.example("alert_on_sources.py", memory, stdout=file):
            assert_becomes(lambda: printed.read_text().splitlines(), list(expected))
            assert_becomes(lambda: expected[-1].split(":")[0] in memory.read_text().split(), True)

    output.send(story.add("e1", *articles("a", 3)) + story.add("e2", *articles("b", 2)))
    output.send(Story().add("aborted", *articles("x", 5)), abort=True)
    output.send(story.merge("e1", "e2"))
    run_until("e1: 5 sources: Headline a0")

    output.send(story.add("e1", article("a9")) + story.add("e3", *articles("c", 1)) + story.merge("e3", "e1"))
    output.send(story.add("e4", article("d", "Bell\a"), *articles("d", 5)))
    run_until("e1: 5 sources: Headline a0", "e4: 6 sources: Bell\\u0007")


def test_alerts_follow_the_news_through_splits_and_merges():
    story = Story()
    story.add("one source", *(article(f"s{n}", source="Wire") for n in range(9)))
    story.add("big", *articles("a", 13))
    story.split("big part", "big", "a0", "a1", "a2", "a3", "a4")
    story.split("small part", "big", "a5")
    story.add("small part", *articles("b", 4))
    story.merge("one source", "big part")
    story.add("one source", article("late"))
    assert [alert.event_id for alert in alerts(story.messages, io.StringIO())] == ["big", "small part"]
