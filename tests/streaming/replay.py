"""The oracle: what one uninterrupted engine makes of the features topic, against what was sent."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from newsloom.engine.engine import Engine
from newsloom.engine.envelope import Envelope, decode_input
from newsloom.messages import TopicMessage, encode_message
from newsloom.streaming.clients import read_range
from newsloom.streaming.dead_letters import origin_of, rejection_of
from newsloom.streaming.outbox import sent_group
from newsloom.streaming.shard import id_prefix
from newsloom.streaming.topics import features_topic


@dataclass
class Audit:
    problems: list[str] = field(default_factory=list)
    inputs: int = 0
    steps: int = 0
    messages: int = 0
    dead_letters: int = 0
    outcomes: Counter = field(default_factory=Counter)


def audit(deployment):
    """Compares byte for byte. The input must be drained, and the workers stopped."""
    settings, service = deployment.settings, deployment.service
    result = Audit()
    features = features_topic(service)
    accounted = set()
    withdrawn = Counter()
    refused = set()
    for shard in range(service.shards):
        engine = Engine(settings.method, settings.retention, id_prefix=id_prefix(service, shard))
        expected = defaultdict(list)
        retracted_here = set()
        for record in read_range(
            service, features, shard, 0, deployment.committed(sent_group(service), features, shard)
        ):
            work = decode_input(record.value)
            for entry in work.entries if isinstance(work, Envelope) else ():
                if hasattr(entry, "origin"):
                    accounted.add(entry.origin)
                else:
                    retracted_here.add(entry.id.encode())
            step = engine.step(work)
            result.steps += 1
            result.outcomes += step.outcomes
            refused |= {rejected.origin for rejected in step.refused}
            for message in step.messages:
                topic = service.topics_topic if isinstance(message, TopicMessage) else service.events_topic
                expected[topic].append(encode_message(message))
        withdrawn.update(retracted_here)
        for topic in (service.events_topic, service.topics_topic):
            sent = [record.value for record in read_range(service, topic, shard)]
            result.messages += len(sent)
            result.problems += [f"{topic}[{shard}]: {each}" for each in _differences(sent, expected[topic])]

    letters = {rejection_of(letter).origin for letter in deployment.records(service.dead_letter_topic)}
    result.dead_letters = len(letters)
    accounted = (accounted - refused) | letters
    committed = set()
    for record in (record for topic in service.input_topics for record in deployment.records(topic)):
        committed.add(origin_of(record))
        reached_every_shard = record.value is None and withdrawn[record.key] == service.shards
        if origin_of(record) not in accounted and not reached_every_shard:
            result.problems.append(f"input {origin_of(record)} is unaccounted for")
    result.inputs = len(committed)
    result.problems += [f"input {origin} was never committed" for origin in accounted - committed]
    return result


def _differences(sent, expected):
    if lost := Counter(expected) - Counter(sent):
        yield f"{lost.total()} lost"
    extra = Counter(sent) - Counter(expected)
    if repeated := extra.keys() & set(expected):
        yield f"{len(repeated)} repeated"
    if contradictory := extra.keys() - set(expected):
        yield f"{len(contradictory)} contradictory"
    if not lost and not extra and sent != expected:
        yield "reordered"
