"""An upstream producer that does everything real ones do, for as long as it is wanted."""

import json
import random
import threading
from collections import deque

from newsloom.streaming.clients import KafkaFailure, Sender, kafka_errors
from tests.streaming.feed import invented_articles


class Traffic(threading.Thread):
    """Articles, revisions, resends, tombstones and rubbish; plain, in transactions, and aborted."""

    def __init__(self, service, seed):
        super().__init__(daemon=True)
        self.aborted = 0
        self.batches = 0
        self._service = service
        self._chance = random.Random(seed)
        self._articles = invented_articles(seed=seed, minutes_apart=60)
        self._recent = deque(maxlen=100)
        self._finished = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._finished.set()
        self.join()

    def run(self):
        while not self._finished.is_set():
            try:
                with kafka_errors("feed the test"):
                    self._feed()
            except KafkaFailure:
                # The broker is restarting. Whatever reached the topic is accounted for from there.
                continue

    def _feed(self):
        plain = Sender(self._service)
        careful = Sender(self._service, **{"transactional.id": f"{self._service.application}-upstream"})
        careful.producer.init_transactions(30)
        while not self._finished.wait(0.25):
            manner = self._chance.choice(["plain", "plain", "commit", "abort"])
            sender = plain if manner == "plain" else careful
            if sender is careful:
                sender.producer.begin_transaction()
            for _ in range(self._chance.randint(1, 15)):
                key, value = self._next_record()
                sender.send(self._service.input_topics[0], value, key=key)
                self.aborted += manner == "abort"
            sender.deliver()
            if manner == "commit":
                sender.producer.commit_transaction(30)
            elif manner == "abort":
                sender.producer.abort_transaction(30)
            self.batches += 1

    def _next_record(self):
        article = next(self._articles)
        self._recent.append(article)
        earlier = self._chance.choice(self._recent)
        match self._chance.randrange(40):
            case 0:
                return earlier["id"], None
            case 1:
                return article["id"], json.dumps(article)[:-9]
            case 2:
                article = earlier
            case 3 | 4:
                article = earlier | {"text": article["text"]}
            case 5:
                article = earlier | {"id": article["id"], "source": "reprinter"}
            case 6 if len(self._recent) == self._recent.maxlen:
                article = article | {"language": "en", "stream": "one-too-many"}
        return article["id"], json.dumps(article)
