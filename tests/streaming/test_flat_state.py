import random

from rocksdict import Options, Rdict

from newsloom.streaming.clients import Sender, connect, read_range
from newsloom.streaming.table import ShardTable
from newsloom.streaming.topics import changelog_topic, create_topics
from tests.streaming.deployment import wait_for


def test_the_compacted_changelog_stays_near_the_live_rows_and_restores_them(deployment, tmp_path):
    """Segments and rows are scaled down together; `benchmarks.kafka size` runs at full size."""
    service = deployment.service
    topic = changelog_topic(service)
    create_topics(connect(service), service)
    deployment.alter(topic, {"segment.bytes": str(1 << 20)})

    def table_in(name):
        return ShardTable(service, 0, Rdict(str(tmp_path / name), Options(raw_mode=True)), Sender(service))

    table, chance, live = table_in("first"), random.Random(1), {}
    for step in range(150):
        rows = {b"%d" % chance.randrange(1000): chance.randbytes(1000) for _ in range(200)}
        table.append(rows, b"%d" % step)
        live |= rows

    def kept_bytes():
        return sum(len(record.value or b"") for record in read_range(service, topic, 0))

    # Of some 30 MB written, 1 MB is live.
    wait_for(lambda: kept_bytes() < 6e6, "the broker to compact the changelog")
    assert table_in("second").load(dict) == live
