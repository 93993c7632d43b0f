"""Each way in which stored state cannot be continued stops the worker with advice, and the advice works."""

import shutil
import signal
from contextlib import closing

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions, NewTopic

from newsloom import View
from newsloom.errors import SettingsError, StateError
from newsloom.streaming.clients import Sender, connect, open_consumer
from newsloom.streaming.generation import join_generation
from newsloom.streaming.outbox import sent_group
from newsloom.streaming.topics import changelog_topic, describe, features_topic
from tests.streaming.deployment import wait_for
from tests.streaming.feed import invented_articles
from tests.streaming.replay import audit
from tests.streaming.traps import Traps


def join(deployment):
    return join_generation(connect(deployment.service), deployment.settings)


def administer(deployment, method, *arguments):
    admin = connect(deployment.service)
    for future in getattr(admin, method)(*arguments).values():
        future.result()


def delete_topic(deployment, topic):
    administer(deployment, "delete_topics", [topic])
    admin = connect(deployment.service)
    wait_for(lambda: not describe(admin, [topic], 60), "the topic to go")


def cluster_some(deployment, seed=0):
    deployment.publish(invented_articles(120, seed=seed))
    worker = deployment.start_worker()
    deployment.drain()
    worker.stop()
    return worker


def expire_features(deployment, *, past_the_state):
    topic = features_topic(deployment.service)
    end = deployment.committed(sent_group(deployment.service), topic, 0) + past_the_state
    administer(deployment, "delete_records", [TopicPartition(topic, 0, end)])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"max_terms": 33}, r"max_terms was \d+ and is now 33"),
        ({"profile": "paper"}, 'profile was "news" and is now "paper"'),
        ({"shards": 2}, "shards was 1 and is now 2"),
        ({"pinned_streams.en": 0}, 'pinned_streams was {} and is now {"en":0}'),
    ],
)
def test_a_setting_that_state_depends_on_cannot_change(deployment, change, words):
    join(deployment)
    deployment.overrides |= {"hold_articles": 5, "tick_seconds": 3}
    join(deployment)
    deployment.overrides |= change
    with pytest.raises(StateError, match=f"{words}.*Put the settings back, or .* generation to 2"):
        join(deployment)


def test_the_documented_procedure_clusters_afresh_under_new_settings(deployment):
    cluster_some(deployment)
    old = deployment.messages()
    deployment.overrides |= {"max_terms": 8, "shards": 2}
    assert "setting generation to 2" in deployment.start_worker("extract").wait_for_failure()

    name = deployment.service.application
    deployment.overrides |= {
        "generation": 2,
        "events_topic": f"{name}.events.2",
        "topics_topic": f"{name}.topics.2",
    }
    worker = deployment.start_worker()
    deployment.drain()
    worker.stop()
    before, after = View(old), View(deployment.messages())
    assert sum(len(event.members) for event in after.events.values()) == 120
    assert not before.events.keys() & after.events.keys()
    assert audit(deployment).problems == []


def test_more_partitions_stop_a_running_worker_and_the_next(deployment):
    worker = deployment.start_worker().wait_until_ready()
    administer(deployment, "create_partitions", [NewPartitions(features_topic(deployment.service), 2)])
    assert "given more partitions" in worker.wait_for_failure()
    with pytest.raises(StateError, match=r"has 2 partitions but shards is 1.*generation to 2"):
        join(deployment)


def test_a_recreated_features_topic_is_noticed(deployment):
    join(deployment)
    delete_topic(deployment, features_topic(deployment.service))
    with pytest.raises(StateError, match=r"deleted and made again.*generation to 2"):
        join(deployment)


def test_unsuitable_existing_topics_are_refused(deployment):
    service = deployment.service
    administer(
        deployment,
        "create_topics",
        [NewTopic(service.events_topic, 1), NewTopic(changelog_topic(service), 2)],
    )
    deployment.overrides["shards"] = 2
    with pytest.raises(SettingsError, match=r"set its cleanup\.policy to compact"):
        join(deployment)
    deployment.alter(changelog_topic(service), {"cleanup.policy": "compact"})
    with pytest.raises(SettingsError, match="raise its partition count to 2"):
        wait_for(lambda: join(deployment), "the refusal")


def test_features_may_expire_up_to_the_state_but_not_past_it(deployment):
    cluster_some(deployment)
    expire_features(deployment, past_the_state=0)
    cluster_some(deployment, seed=1)
    deployment.publish(invented_articles(10, seed=2))
    extractor = deployment.start_worker("extract")
    wait_for(lambda: extractor.metric("newsloom_input_records_total") == 10, "the envelope")
    extractor.stop()
    expire_features(deployment, past_the_state=1)
    complaint = deployment.start_worker("cluster").wait_for_failure()
    assert "has expired" in complaint
    assert "setting generation to 2" in complaint


def test_a_lost_changelog_is_rebuilt_from_the_features_without_a_repeat(deployment):
    cluster_some(deployment)
    delete_topic(deployment, changelog_topic(deployment.service))
    cluster_some(deployment, seed=1)
    assert audit(deployment).problems == []


def test_a_replay_that_differs_stops_until_the_settings_are_back(deployment):
    traps = Traps(deployment.folder)
    deployment.publish(invented_articles(120))
    deployment.overrides |= {"tick_seconds": 900}
    traps.arm("transaction committed")
    assert (
        deployment.start_worker(prepare=traps.install, session_seconds=2).process.wait(300) == -signal.SIGKILL
    )
    assert "gave other messages" in deployment.start_worker(max_held_articles=5).wait_for_failure()
    cluster_some(deployment, seed=1)
    assert audit(deployment).problems == []


def test_a_reset_of_the_sent_offsets_stops_until_the_group_is_deleted(deployment):
    cluster_some(deployment)
    service = deployment.service
    with closing(open_consumer(service, sent_group(service))) as consumer:
        consumer.commit(offsets=[TopicPartition(features_topic(service), 0, 0)], asynchronous=False)
    assert "delete that group" in deployment.start_worker().wait_for_failure()
    administer(deployment, "delete_consumer_groups", [sent_group(service)])
    cluster_some(deployment, seed=1)
    assert audit(deployment).problems == []


def test_a_corrupt_table_stops_until_its_folder_is_emptied(deployment):
    cluster_some(deployment)
    # Opening the database moves its log into a table file.
    folder = cluster_some(deployment, seed=1).data_dir
    for table in folder.rglob("*.sst"):
        data = bytearray(table.read_bytes())
        data[100] ^= 1
        table.write_bytes(data)
    assert "is restored from" in deployment.start_worker().wait_for_failure()
    shutil.rmtree(folder)
    cluster_some(deployment, seed=2)
    assert audit(deployment).problems == []


def test_a_foreign_record_among_the_features_is_named(deployment):
    join(deployment)
    sender = Sender(deployment.service)
    sender.send(features_topic(deployment.service), b"\x80\x04 not an envelope")
    sender.deliver()
    complaint = deployment.start_worker("cluster").wait_for_failure()
    assert f"{features_topic(deployment.service)}:0:0" in complaint


def test_two_workers_cannot_share_a_folder_or_a_port(deployment):
    first = deployment.start_worker().wait_until_ready()
    assert "its own data_dir" in deployment.start_worker().wait_for_failure()
    assert (
        "its own metrics_port"
        in deployment.start_worker(disk="other", metrics_port=first.port).wait_for_failure()
    )
    assert first.running
