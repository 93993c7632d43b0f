"""Keeps a SQLite table of which article is in which event, using confluent-kafka alone.

    python examples/sqlite_table.py news.db [BROKER [TOPIC]]

Rows and Kafka offsets are saved in one transaction, so it can be killed and restarted at any moment.
"""

import json
import sqlite3
import sys
from contextlib import suppress

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS articles (event_id, id, title, url, source, PRIMARY KEY (event_id, id));
CREATE TABLE IF NOT EXISTS offsets (topic, partition, next_offset, PRIMARY KEY (topic, partition));
"""


def apply(db, message):
    event_id = message["event_id"]
    delete = "DELETE FROM articles WHERE event_id = ? AND id = ?"
    if message["type"] == "article-retracted":
        db.execute(delete, (event_id, message["article_id"]))
    for merged_id in message.get("merged_ids", []):
        db.execute("UPDATE OR REPLACE articles SET event_id = ? WHERE event_id = ?", (event_id, merged_id))
    for article_id in message.get("removed", []):
        db.execute(delete, (event_id, article_id))
    for article in message.get("added", []) + message.get("revised", []):
        if "split_from" in message:
            db.execute(delete, (message["split_from"], article["id"]))
        db.execute(
            "INSERT OR REPLACE INTO articles VALUES (?, ?, ?, ?, ?)",
            (event_id, article["id"], article["title"], article["url"], article["source"]),
        )


def main(path, broker="localhost:9092", topic="news.events"):
    db = sqlite3.connect(path)
    db.executescript(TABLES)
    consumer = Consumer(
        {
            "bootstrap.servers": broker,
            "group.id": "sqlite-table",
            "enable.auto.commit": False,
            "isolation.level": "read_committed",
            # If messages expired while we were away, stop rather than keep a wrong table.
            "auto.offset.reset": "error",
        }
    )
    metadata = consumer.list_topics(topic, timeout=30).topics[topic]
    if metadata.error:
        sys.exit(f"{topic}: {metadata.error.str()}")
    saved = dict(db.execute("SELECT partition, next_offset FROM offsets WHERE topic = ?", (topic,)))
    consumer.assign([TopicPartition(topic, p, saved.get(p, OFFSET_BEGINNING)) for p in metadata.partitions])
    while True:
        with db:
            for record in consumer.consume(500, timeout=0.2):
                if record.error():
                    raise KafkaException(record.error())
                apply(db, json.loads(record.value()))
                position = (topic, record.partition(), record.offset() + 1)
                db.execute("INSERT OR REPLACE INTO offsets VALUES (?, ?, ?)", position)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
