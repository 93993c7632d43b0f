"""Faust can drop records around a rebalance. Here it is made to, often."""

import itertools
import shutil

from faust.stores.rocksdb import Store

from newsloom.streaming.agent import Agent
from tests.streaming.feed import invented_articles
from tests.streaming.replay import audit


def drop_two_fetches_in_three():
    take, turn = Agent._take, itertools.count(1)

    async def take_some(agent, fetches):
        await take(agent, [fetch for fetch in fetches if not fetch.records or next(turn) % 3 == 0])

    Agent._take = take_some


def drop_changelog_records():
    restore = Store.apply_changelog_batch
    Store.apply_changelog_batch = lambda store, batch, **options: restore(store, batch[::-2], **options)


def test_dropped_fetches_and_changelog_records_are_read_again(deployment):
    articles = invented_articles()
    for prepare in (drop_two_fetches_in_three, drop_changelog_records):
        worker = deployment.start_worker(prepare=prepare)
        for _ in range(4):
            deployment.publish(itertools.islice(articles, 20))
            deployment.drain()
        worker.stop()
        shutil.rmtree(worker.data_dir)
    result = audit(deployment)
    assert result.problems == []
    assert result.outcomes.total() == 160
