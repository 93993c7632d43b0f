"""What a real worker writes to real Kafka, as consumers and the pages see it."""

import json
import os
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from importlib import resources
from types import SimpleNamespace

import pytest
from cloudevents.core.bindings.kafka import KafkaMessage, from_binary
from cloudevents.core.formats.json import JSONFormat
from confluent_kafka import Producer
from jsonschema import Draft7Validator
from playwright.sync_api import expect

from newsloom.messages import TopicMessage, decode_message
from newsloom.settings import load_settings
from newsloom.streaming.clients import read_range
from newsloom.streaming.following import follow
from newsloom.view import View
from tests.kafka import free_ports
from tests.pages.test_examples import EXAMPLES, assert_becomes, table
from tests.pages.test_schemas import SCHEMAS, validator

EXAMPLE = resources.files("newsloom") / "example.jsonl"
NEWSLOOM = [sys.executable, "-m", "newsloom"]


@contextmanager
def running(command, environment, **options):
    with subprocess.Popen(command, env=os.environ | environment, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_a_topic(service):
    stop = threading.Event()
    timer = threading.Timer(300, stop.set)  # the worker may first have to compile its kernels
    timer.start()
    try:
        batches = follow(service, from_beginning=True, stop=stop)
        assert any(isinstance(message, TopicMessage) for batch in batches for message in batch)
    finally:
        timer.cancel()


def story(id, title):
    return {"id": id, "title": title, "language": "en", "published_at": "2024-05-29T10:00:00Z", "source": id}


@pytest.fixture(scope="module")
def site(broker, tmp_path_factory):
    """A running worker that has been through the bundled example and one bad record."""
    name = f"pages-{uuid.uuid4().hex}"
    given = {
        "broker": broker,
        "application": name,
        "data_dir": str(tmp_path_factory.mktemp("worker")),
        "metrics_port": str(free_ports(1)[0]),
        "tick_seconds": "0.2",
    } | {
        topic: f"{name}.{topic}"
        for topic in ("input_topics", "events_topic", "topics_topic", "dead_letter_topic")
    }
    environment = {f"NEWSLOOM_{setting.upper()}": value for setting, value in given.items()}
    service = load_settings(given).service
    producer = Producer({"bootstrap.servers": broker})

    def send(value):
        producer.produce(service.input_topics[0], value)
        assert producer.flush(60) == 0

    def records(*topics):
        return [record for topic in topics for record in read_range(service, topic, 0, 0)]

    with running([*NEWSLOOM, "worker"], environment):
        subprocess.run([*NEWSLOOM, "publish", str(EXAMPLE)], env=os.environ | environment, check=True)
        send(b"{broken")
        wait_for_a_topic(service)
        yield SimpleNamespace(service=service, environment=environment, send=send, records=records)


def described(channel, name):
    """A validator of the headers that the AsyncAPI document gives this message of this channel."""
    document = json.loads((SCHEMAS / "asyncapi.json").read_bytes())
    assert name in document["channels"][channel]["messages"]
    headers = document["components"]["messages"][name]["headers"] | {"additionalProperties": False}
    return Draft7Validator(headers, format_checker=Draft7Validator.FORMAT_CHECKER)


def test_records_are_cloudevents_that_match_the_schemas(site):
    ids, types = [], set()
    for channel, topic in [("events", site.service.events_topic), ("topics", site.service.topics_topic)]:
        for record in site.records(topic):
            event = from_binary(KafkaMessage(dict(record.headers), record.key, record.value), JSONFormat())
            data = event.get_data()
            assert event.get_type() == data["type"]
            assert event.get_subject() == record.key.decode() == data[f"{channel[:-1]}_id"]
            assert event.get_time().tzinfo
            validator(data["type"]).validate(data)
            described(channel, data["type"]).validate(
                {name: value.decode() for name, value in record.headers}
            )
            ids.append(event.get_id())
            types.add(data["type"])
    assert len(set(ids)) == len(ids)
    assert {"event-created", "topic-created"} <= types


def test_a_dead_letter_is_as_described(site):
    assert_becomes(lambda: len(site.records(site.service.dead_letter_topic)), 1)
    [letter] = site.records(site.service.dead_letter_topic)
    assert letter.value == b"{broken"
    described("deadLetters", "dead-letter").validate({name: value.decode() for name, value in letter.headers})


def test_the_sqlite_example_agrees_with_the_view(site, tmp_path):
    def differences():
        view = View(decode_message(record.value) for record in site.records(site.service.events_topic))
        rows = {(e.id, a.id, a.title) for e in view.events.values() for a in e.members.values()}
        assert rows
        return rows ^ (table(tmp_path / "news.db") or set())

    arguments = [tmp_path / "news.db", site.service.broker, site.service.events_topic]
    with running([sys.executable, EXAMPLES / "sqlite_table.py", *arguments], {}):
        assert_becomes(differences, set())


def test_explore_shows_a_breaking_story_on_top(site, page):
    # A suite that a shell starts in the background ignores SIGINT, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with running([*NEWSLOOM, "explore", "--port", "0"], site.environment, stderr=subprocess.PIPE) as explore:
        url = explore.stderr.readline().split()[1]
        assert url.startswith("http://127.0.0.1:")
        page.goto(url + "#view=topics")
        expect(page.locator(".strand").first).to_be_visible()
        page.keyboard.press("2")
        for n, ending in enumerate(
            ["erupts", "erupts overnight, villages evacuated", "ash grounds flights", "lava"]
        ):
            site.send(json.dumps(story(f"v{n}", f"Mount Korrel volcano on Ysmay island {ending}")))
        expect(page.locator(".row").first).to_contain_text("Korrel")
        explore.send_signal(signal.SIGINT)
        assert explore.wait(30) == 130
