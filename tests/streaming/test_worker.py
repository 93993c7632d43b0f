import json
import shutil

from newsloom import View, cluster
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
