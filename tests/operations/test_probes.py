"""/healthz and /readyz of real workers."""

import json
import socket
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from newsloom.engine.steps import Stats
from newsloom.errors import SettingsError
from newsloom.settings import Settings
from newsloom.settings.service import Service
from newsloom.streaming.clients import Sender
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.monitoring import serving
from tests.operations.faults import Holds
from tests.streaming.deployment import Deployment, wait_for
from tests.streaming.feed import invented_articles

STALL_SECONDS = 1
LAG = "newsloom_consumer_lag_records"


@pytest.fixture
def deployment(broker, tmp_path):
    with Deployment(broker, tmp_path, tick_seconds=0.2, stall_seconds=STALL_SECONDS) as each:
        yield each


def wait_for_health(worker, status, text):
    def answered():
        assert worker.running, worker.output
        answer = worker.get("/healthz")
        return answer[0] == status and text in answer[1]

    wait_for(answered, f"/healthz to say {text!r}")


def wait_for_measurement(worker):
    """Returns after a measurement of lag that began after this call."""
    name = "newsloom_lag_measurement_timestamp_seconds"
    called = time.time()
    wait_for(lambda: worker.metric(name, role="extract") > called + 1, "a measurement of lag")


def test_loading_is_healthy_and_a_stuck_step_is_not(deployment, tmp_path):
    holds = Holds(tmp_path)
    holds.hold("loading")
    worker = deployment.start_worker(prepare=holds.install)
    wait_for((tmp_path / "reached loading").exists, "the shard to start loading")
    time.sleep(2 * STALL_SECONDS)
    assert "the cluster agent" not in worker.get("/healthz")[1]
    assert worker.metric("newsloom_healthy", role="cluster") == 1
    status, text = worker.get("/readyz")
    assert status == 503
    assert "the cluster agent is joining its group or loading" in text

    holds.release("loading")
    worker.wait_until_ready()
    holds.hold("step")
    deployment.publish(invented_articles(20))
    wait_for_health(worker, 503, "the cluster agent has been on one piece of work")
    assert worker.metric("newsloom_healthy", role="cluster") == 0
    wait_for(lambda: worker.metric(LAG, role="cluster") > 0, "lag to show while the agent is stuck")
    holds.release("step")
    wait_for_health(worker, 200, "ok")


def test_a_consumer_that_stops_fetching_is_not_mistaken_for_an_idle_feed(deployment, tmp_path):
    holds = Holds(tmp_path)
    holds.hold("fetching")
    worker = deployment.start_worker("extract", prepare=holds.install).wait_until_ready()
    time.sleep(2 * STALL_SECONDS)
    wait_for_health(worker, 200, "ok")
    deployment.publish(invented_articles(20))
    wait_for_health(worker, 503, "the extract agent has left records waiting")
    assert worker.metric(LAG) == 20
    holds.release("fetching")
    wait_for_health(worker, 200, "ok")
    wait_for(lambda: worker.metric(LAG) == 0, "the lag to go")


def test_markers_and_aborted_or_open_transactions_are_no_lag(deployment):
    worker = deployment.start_worker("extract", log_format="json").wait_until_ready()
    service = deployment.service
    sender = Sender(service, **{"transactional.id": f"{service.application}-upstream"})
    producer = sender.producer
    producer.init_transactions()
    for finish in (producer.commit_transaction, producer.abort_transaction, lambda: None):
        producer.begin_transaction()
        for article in invented_articles(5):
            sender.send(service.input_topics[0], json.dumps(article).encode())
        sender.deliver()
        finish()
    wait_for(lambda: worker.metric("newsloom_input_records_total") == 5, "the committed records")
    wait_for_measurement(worker)
    wait_for(lambda: worker.metric(LAG) == 0, "the lag to go", seconds=30)
    wait_for_health(worker, 200, "ok")
    producer.abort_transaction()

    worker.stop()
    records = [json.loads(line) for line in worker.output.splitlines()]
    assert [each["message"].split()[0] for each in records if each["level"] == "info"] == [
        "starting",
        "stopping",
    ]


def test_a_shard_that_moves_away_takes_its_series_along():
    metrics = Metrics(Settings(), ["cluster"])
    for shard in (0, 1):
        metrics.state_changed(shard, Stats(1, 40, 0, 10, 2, 6, 30), 999)
        metrics.recovered(shard, 1.5)
    metrics.shard_lost(0)
    samples = [each for family in metrics.registry.collect() for each in family.samples]
    assert {each.labels["shard"] for each in samples if "shard" in each.labels} == {"1"}
    value = metrics.registry.get_sample_value
    assert value("newsloom_largest_event_ratio", {"shard": "1"}) == 30 / 40
    assert value("newsloom_single_article_events_ratio", {"shard": "1"}) == 6 / 10


def test_a_silent_client_holds_up_no_probe_and_a_taken_port_is_named():
    metrics = Metrics(Settings(), ["extract"])
    with serving(Service(metrics_port=0), metrics) as port, socket.create_connection(("127.0.0.1", port)):
        request = Request(f"http://127.0.0.1:{port}/healthz?verbose", method="HEAD")
        with build_opener(ProxyHandler({})).open(request, timeout=9) as response:
            assert response.status == 200
        with (
            pytest.raises(SettingsError, match=f"127.0.0.1:{port}"),
            serving(Service(metrics_port=port), metrics),
        ):
            pass
