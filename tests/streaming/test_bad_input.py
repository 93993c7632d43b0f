import asyncio
import json
import random
from concurrent.futures import ThreadPoolExecutor

from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

from newsloom import View
from newsloom.streaming import dead_letters
from newsloom.streaming.clients import Sender
from newsloom.streaming.dead_letters import header_text, rejection_of
from tests.streaming.feed import invented_articles
from tests.streaming.replay import audit

BAD = [
    b'{"title": "cut sho',
    b'{"title": "\xff\xfe"}',
    b'{"title": 5, "text": []}',
    b'{"title": null, "text": null}',
    b"",
    b"[" * 100_000,
    json.dumps({"id": "x" * 100_000, "title": "A huge id"}).encode(),
    json.dumps({"title": "An impossible date", "published_at": "2020-02-31T25:00:00Z"}).encode(),
    random.Random(1).randbytes(5000),
]
ODD = [
    {"id": "stop-words", "title": "the of and", "language": "en"},
    {"id": "long-title", "title": "Harbour " * 50_000, "language": "en"},
    {
        "id": "far-future",
        "title": "A harbour opens",
        "language": "en",
        "published_at": "9999-12-31T23:59:59Z",
    },
]


def clustered(deployment):
    return {member for event in View(deployment.messages()).events.values() for member in event.members}


def test_bad_records_become_dead_letters_and_the_rest_go_on(deployment):
    service = deployment.service
    good = list(invented_articles(20))
    deployment.publish([*good[:10], *((b"key", value) for value in BAD), (None, None), *ODD, *good[10:]])
    deployment.alter(service.input_topics[0], {"message.timestamp.after.max.ms": str(2**63 - 1)})
    sender = Sender(service)
    headers = [("stream", b"\xff"), ("trace", b"abc"), ("nothing", None)]
    sender.send(service.input_topics[0], json.dumps(good[0]), headers=headers, timestamp=1234)
    sender.send(
        service.input_topics[0], '{"id": "undated", "title": "Dated by a mad clock"}', timestamp=2**62
    )
    sender.deliver()
    worker = deployment.start_worker()
    deployment.drain()
    letters = deployment.records(service.dead_letter_topic)
    assert worker.metric("newsloom_dead_letters_total") == len(letters)
    worker.stop()

    assert [(letter.key, letter.value) for letter in letters[: len(BAD)]] == [
        (b"key", value) for value in BAD
    ]
    assert dict(letters[0].headers)["__connect.errors.topic"] == service.input_topics[0].encode()
    assert dict(letters[0].headers)["__connect.errors.offset"] == b"10"
    assert [rejection_of(letter).cause for letter in letters[:2]] == ["syntax", "encoding"]
    assert list(letters[-1].headers[:3]) == headers
    assert header_text(letters[-1], dead_letters.TIMESTAMP) == "1234"
    assert clustered(deployment) >= {each["id"] for each in good} | {"stop-words", "undated"}
    assert audit(deployment).problems == []

    lines = deployment.command("tail", "--dead-letters", "--until-end", "--json").stdout.splitlines()
    assert len(lines) == len(letters)
    assert json.loads(lines[0])["value"] == BAD[0].decode()


def test_a_record_too_large_for_the_dead_letter_topic_leaves_a_pointer(deployment):
    service = deployment.service
    worker = deployment.start_worker().wait_until_ready()
    deployment.alter(service.input_topics[0], {"max.message.bytes": "5000000"})
    deployment.publish([(b"large", random.Random(1).randbytes(3_000_000)), *invented_articles(1)])
    deployment.drain()
    worker.stop()
    (letter,) = deployment.records(service.dead_letter_topic)
    assert (letter.value, header_text(letter, dead_letters.OMITTED)) == (None, "too-large")
    # Sent back without its value, it would be a tombstone.
    republished = deployment.command("publish", "--dead-letters")
    assert republished.returncode == 1
    assert f"{service.input_topics[0]}:0:0: its dead letter does not hold the original" in republished.stderr
    assert len(deployment.records(service.input_topics[0])) == 2


def test_refused_articles_can_be_published_again_once_the_limit_is_raised(deployment):
    articles = [
        *invented_articles(10, streams=[("en", None)]),
        *invented_articles(5, seed=1, streams=[("es", None)]),
    ]
    deployment.publish(articles)
    worker = deployment.start_worker(max_streams=1)
    deployment.drain()
    worker.stop()
    letters = deployment.records(deployment.service.dead_letter_topic)
    assert [json.loads(letter.value) for letter in letters] == articles[10:]
    assert {rejection_of(letter).cause for letter in letters} == {"too-many-streams"}
    assert len(clustered(deployment)) == 10

    deployment.start_worker()
    assert deployment.command("publish", "--dead-letters").stderr == "5 published\n"
    assert deployment.command("publish", "--dead-letters").stderr == "0 published\n"
    deployment.drain()
    assert len(clustered(deployment)) == 15
    inputs = deployment.records(deployment.service.input_topics[0])
    assert [each[3:] for each in inputs[15:]] == [each[3:] for each in inputs[10:15]]


def test_compressed_input_comes_in_and_aborted_input_does_not(deployment):
    service = deployment.service
    deployment.publish([])
    articles = invented_articles()
    wanted = set()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        sender = Sender(service, **{"transactional.id": service.application, "compression.type": codec})
        sender.producer.init_transactions()
        for commits in (True, False):
            sender.producer.begin_transaction()
            for article in (next(articles) for _ in range(5)):
                sender.send(service.input_topics[0], json.dumps(article))
                wanted |= {article["id"]} if commits else set()
            sender.deliver()
            (sender.producer.commit_transaction if commits else sender.producer.abort_transaction)()
    deployment.start_worker()
    deployment.drain()
    assert clustered(deployment) == wanted


class Latin1(str):
    def encode(self, *_):
        return super().encode("latin-1")


def test_a_header_name_that_is_not_utf8_costs_only_its_record(deployment, monkeypatch):
    deployment.overrides["input_partitions"] = 3
    service, good = deployment.service, list(invented_articles(30))
    deployment.publish(good[:10])
    # Only this builder lets a header's name choose its own encoding.
    for module in ("producer", "message_accumulator"):
        monkeypatch.setattr(
            f"aiokafka.producer.{module}.DefaultRecordBatchBuilder", _DefaultRecordBatchBuilderPy
        )

    async def send_together():
        async with AIOKafkaProducer(bootstrap_servers=service.broker, linger_ms=100) as producer:
            for article in good[10:20]:
                headers = [(Latin1("résumé"), b"value")] if article is good[15] else []
                await producer.send(service.input_topics[0], json.dumps(article).encode(), headers=headers)

    with ThreadPoolExecutor(1) as thread:  # a browser test may have left this thread's loop running
        thread.submit(asyncio.run, send_together()).result()
    worker = deployment.start_worker()
    deployment.publish(good[20:])
    deployment.drain()
    worker.stop()
    (letter,) = deployment.records(service.dead_letter_topic)
    assert (json.loads(letter.value), rejection_of(letter).cause) == (good[15], "encoding")
    assert clustered(deployment) == {article["id"] for article in good if article is not good[15]}
