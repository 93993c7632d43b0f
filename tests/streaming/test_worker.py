import json
import random
import shutil

import pytest

from newsloom import View, cluster
from newsloom.streaming.clients import connect
from newsloom.streaming.topics import create_topics, features_topic
from tests.streaming.deployment import wait_for
from tests.streaming.feed import invented_articles
from tests.streaming.replay import audit


def partition_of(pairs):
    groups = {}
    for member, group in pairs:
        groups.setdefault(group, set()).add(member)
    return sorted(map(sorted, groups.values()))


def test_the_worker_finds_the_same_events_as_the_api_across_restarts(deployment):
    articles = list(invented_articles(900))
    deployment.overrides |= {"shards": 2, "pinned_streams.en": 0, "pinned_streams.es": 1}
    for part in range(3):
        lines = "\n".join(map(json.dumps, articles[300 * part : 300 * (part + 1)]))
        assert deployment.command("publish", "-", stdin=lines).stderr == "300 published\n"
        worker = deployment.start_worker(fresh=part == 1)
        deployment.drain()
        assert worker.metric("newsloom_input_records_total") == 300
        if part == 2:
            wait_for(lambda: View(deployment.messages()).topics, "a topic")
        worker.stop()
        assert "Traceback" not in worker.output
        if part == 1:
            shutil.rmtree(worker.data_dir)

    view = View(deployment.messages())
    found = [(member, event.id) for event in view.events.values() for member in event.members]
    expected = [(each.article_id, each.event_id) for each in cluster(articles, deployment.settings)]
    assert partition_of(found) == partition_of(expected)
    assert 20 < len(view.events) < 800
    assert {event.id[:5] for event in view.events.values() if event.summary.language == "es"} == {"e1-1-"}
    assert audit(deployment).problems == []


@pytest.mark.parametrize(
    ("limit", "least", "most"), [(None, 1_100_000, 4_000_000), (1_048_588, 0, 1_000_000)]
)
def test_a_backlog_travels_in_envelopes_as_large_as_its_topic_allows(deployment, limit, least, most):
    deployment.overrides |= {"shards": 2, "pinned_streams.en": 0, "pinned_streams.es": 1}
    service, chance = deployment.service, random.Random(1)
    create_topics(connect(service), service)
    if limit:
        deployment.alter(features_topic(service), {"max.message.bytes": str(limit)})
    texts = (" ".join("".join(chance.choices("bdfgkmptvz", k=7)) for _ in range(200)) for _ in range(1500))
    articles = [
        {"id": f"a{n}", "text": text, "language": ("en", "es")[n % 2]} for n, text in enumerate(texts)
    ]
    deployment.publish(articles)
    extractor = deployment.start_worker("extract")
    wait_for(lambda: extractor.metric("newsloom_input_records_total") == len(articles), "the extractor")
    deployment.start_worker("cluster")
    deployment.drain()

    assert least < max(len(record.value) for record in deployment.records(features_topic(service))) <= most
    assert sum(len(event.members) for event in View(deployment.messages()).events.values()) == len(articles)
