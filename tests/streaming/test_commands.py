import json
import threading
from concurrent.futures import ThreadPoolExecutor

from newsloom.messages import decode_message, message_id
from newsloom.streaming.dead_letters import header_text
from newsloom.streaming.following import follow
from tests.kafka import free_ports
from tests.streaming.deployment import PATIENCE, wait_for
from tests.streaming.feed import invented_articles


def test_publish_names_each_bad_line_and_sends_the_rest(deployment, tmp_path):
    first, last = map(json.dumps, invented_articles(2))
    too_large = json.dumps({"title": "Longer than a record", "text": "é " * 400_000, "language": "en"})
    path = tmp_path / "articles.jsonl"
    path.write_text("\n".join([first, '{"title": ', too_large, last]))
    result = deployment.command("publish", path)
    broken, large, summary = result.stderr.splitlines()
    assert (result.returncode, summary) == (1, "2 published, 2 rejected")
    assert broken.startswith(f"{path}:2: ")
    assert large.startswith(f"{path}:3: ")
    assert "max.message.bytes" in large
    assert [each.key for each in deployment.records(deployment.service.input_topics[0])] == [b"a0-0", b"a0-1"]


def test_publish_fails_if_the_broker_does_not_take_everything(deployment):
    deployment.publish([])
    # The broker refuses these timestamps only on delivery.
    deployment.alter(deployment.service.input_topics[0], {"message.timestamp.before.max.ms": "0"})
    result = deployment.command("publish", "--example")
    assert result.returncode == 2
    assert result.stderr.startswith("newsloom: cannot write to")


def test_a_missing_broker_is_one_clear_line(deployment):
    nobody = f"127.0.0.1:{free_ports(1)[0]}"
    result = deployment.command("tail", broker=nobody, connect_seconds=0.5)
    assert result.returncode == 2
    assert result.stderr.startswith(f"newsloom: cannot connect to Kafka at {nobody}")
    assert result.stderr.count("\n") == 1


def test_follow_waits_for_the_topics_and_misses_nothing(deployment, caplog):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            batch = pool.submit(next, follow(deployment.service, from_beginning=False, stop=stop))
            wait_for(lambda: "waiting for a worker" in caplog.text, "the follower")
            deployment.publish(invented_articles(1))
            deployment.start_worker()
            assert batch.result(PATIENCE)[0].added[0].id == "a0-0"
        finally:
            stop.set()


def test_messages_carry_their_key_and_cloudevents_headers_and_tail_prints_them(deployment):
    deployment.publish(invented_articles(30, streams=[("en", None)]))
    worker = deployment.start_worker()
    deployment.drain()
    worker.stop()
    records = deployment.records(deployment.service.events_topic)
    for record in records:
        message = decode_message(record.value)
        assert record.key.decode() == header_text(record, "ce_subject") == message.event_id
        assert header_text(record, "ce_id") == message_id(message)
        assert header_text(record, "ce_type") == json.loads(record.value)["type"]
    printed = deployment.command("tail", "--until-end", "--json").stdout.splitlines()
    assert [line for line in printed if '"type":"event-' in line] == [each.value.decode() for each in records]
    assert message.headline.title in deployment.command("tail", "--until-end").stdout
