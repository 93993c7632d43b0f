"""A real Prometheus, with the shipped rules, scrapes an extractor and a clusterer on real Kafka."""

import json
import math
import re
import subprocess
from contextlib import contextmanager, suppress
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from newsloom.messages import message_type
from newsloom.view import View
from tests.kafka import free_ports
from tests.operations.files import DEPLOY, check, dashboard_queries, program, read_yaml, rules
from tests.streaming.deployment import Deployment, wait_for
from tests.streaming.feed import invented_articles

ARTICLES = 300


class Prometheus:
    def __init__(self, port):
        self._url = f"http://127.0.0.1:{port}/api/v1"

    def get(self, path, **query):
        with build_opener(ProxyHandler({})).open(f"{self._url}/{path}?{urlencode(query)}") as response:
            return json.load(response)["data"]

    def values(self, query):
        return [float(each["value"][1]) for each in self.get("query", query=query)["result"]]

    def has_data(self, query):
        values = self.values(query)
        return bool(values) and all(map(math.isfinite, values))

    def wait_for(self, query):
        def found():
            with suppress(URLError, ConnectionError):
                return self.values(query)

        return wait_for(found, query)


@contextmanager
def running_prometheus(folder, workers):
    config = read_yaml("prometheus/prometheus.yml")
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "500ms"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}" for worker in workers]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    [port] = free_ports(1)
    command = [program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
    command += [f"--web.listen-address=127.0.0.1:{port}", "--log.level=warn"]
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            yield Prometheus(port)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def deployment(broker, tmp_path_factory):
    with Deployment(broker, tmp_path_factory.mktemp("scraped"), tick_seconds=0.2, shards=2) as each:
        yield each


@pytest.fixture(scope="module")
def prometheus(deployment):
    workers = [deployment.start_worker(role) for role in ("extract", "cluster")]
    with running_prometheus(deployment.folder, workers) as server:
        for worker in workers:
            worker.wait_until_ready()
        server.wait_for("sum(newsloom_ready) == 2")
        articles = list(invented_articles(ARTICLES))
        undated = {"id": "undated", "title": "Ferry runs aground", "language": "en", "stream": "undated"}
        deployment.publish([*articles, articles[0], undated, (b"broken", b"{")])
        deployment.drain()
        # A tick follows the last envelope.
        wait_for(lambda: workers[1].metric("newsloom_open_topics"), "topics")
        server.wait_for(f"sum(newsloom_articles_total) == {ARTICLES + 2}")
        yield server


def without_threshold(alert):
    """An alert's query, made to return its series whether or not they pass the threshold."""
    return re.sub(r" (==|>=|>) ", r" \1 bool ", alert).replace("absent(", "count(")


def test_the_rules_pass_their_unit_tests():
    check(program("promtool"), "check", "config", DEPLOY / "prometheus/prometheus.yml")
    check(program("promtool"), "test", "rules", DEPLOY / "prometheus/rules.test.yml")


def test_the_metrics_follow_prometheus_conventions(prometheus, deployment):
    for worker in deployment.workers:
        check(program("promtool"), "check", "metrics", input=worker.get("/metrics")[1])


def test_every_query_of_the_rules_and_the_dashboard_returns_data(prometheus):
    queries = [rule.get("record") or without_threshold(rule["expr"]) for rule in rules()]
    queries += [
        query.replace("$job", "newsloom").replace("$__rate_interval", "1h") for query in dashboard_queries()
    ]
    with suppress(AssertionError):
        wait_for(lambda: all(map(prometheus.has_data, queries)), "the rules to be evaluated", seconds=30)
    assert [query for query in queries if not prometheus.has_data(query)] == []
    assert prometheus.get("label/job/values", **{"match[]": "newsloom_worker_info"}) == ["newsloom"]


def test_a_healthy_deployment_fires_no_alert(prometheus):
    [group] = prometheus.get("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
    assert [rule["name"] for rule in group["rules"] if rule.get("state") == "firing"] == []
    prometheus.wait_for("job:newsloom_unowned_shards:count == 0")


def test_the_figures_are_those_of_the_output(prometheus, deployment):
    messages = [each for each in deployment.messages() if message_type(each).startswith("event")]
    view = View()
    for message in messages:
        view.apply(message)
    sizes = [len(event.members) for event in view.events.values()]
    expected = {
        "sum(newsloom_input_records_total)": ARTICLES + 3,
        'sum(newsloom_articles_total{outcome="repeat"})': 1,
        "sum(newsloom_undated_articles_total)": 1,
        'sum(newsloom_dead_letters_total{cause="syntax"})': 1,
        'sum(newsloom_messages_total{type=~"event-.*"})': len(messages),
        "sum(newsloom_held_articles)": ARTICLES + 1,
        "sum(newsloom_streams)": 4,
        "sum(newsloom_open_events)": len(sizes),
        "round(max(newsloom_largest_event_ratio * newsloom_held_articles))": max(sizes),
        "round(sum(newsloom_single_article_events_ratio * newsloom_open_events))": sizes.count(1),
        "sum(newsloom_consumer_lag_records)": 0,
    }

    def found():
        return {query: next(iter(prometheus.values(query)), None) for query in expected}

    with suppress(AssertionError):
        wait_for(lambda: found() == expected, "the next scrape", seconds=30)
    assert found() == expected
