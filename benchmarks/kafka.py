"""Measures workers on a real broker of their own: python -m benchmarks.kafka MEASUREMENT FILE

FILE is JSON Lines in time order, with `id` and `published_at`. CPU time and sizes are read as on Linux.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

from benchmarks import loads
from benchmarks.measuring import NEWSLOOM, measure
from newsloom import View
from newsloom.streaming.clients import Sender
from newsloom.streaming.following import follow
from newsloom.streaming.topics import changelog_topic
from tests.kafka import Broker
from tests.streaming.deployment import Deployment, wait_for


def same(broker, folder, arguments):
    """The worker's events against those of `newsloom run`, without and with a kill -9 halfway."""
    path = folder / "articles.jsonl"
    path.write_text(
        "".join(json.dumps(each) + "\n" for each in islice(read(arguments.file), arguments.articles))
    )
    Deployment(broker.address, folder).command(
        "run", path, "--assignments", folder / "run.jsonl"
    ).check_returncode()
    expected = groups((each["article_id"], each["event_id"]) for each in read(folder / "run.jsonl"))
    agreed = True
    for restart in (False, True):
        with Deployment(broker.address, tempfile.mkdtemp(dir=folder)) as deployment:
            deployment.command("publish", path).check_returncode()
            worker = deployment.start_worker()
            if restart:
                wait_for(lambda: articles_done([worker]) >= arguments.articles / 2, "half")  # noqa: B023
                print(f"killed after {articles_done([worker]):,.0f} articles")
                worker.kill()
                deployment.start_worker()
            deployment.drain()
            events = View(deployment.messages()).events.values()
        found = groups((member, event.id) for event in events for member in event.members)
        print(
            f"restart={restart}: {len(found):,} events, run {len(expected):,}, {len(found ^ expected)} differ"
        )
        agreed &= found == expected
    return not agreed


def speed(broker, folder, arguments):
    """Publishing a backlog; working through it; latency on the articles after it; recovery."""
    articles = read(arguments.file)
    if arguments.shards > 1:
        articles = (each | {"stream": f"desk-{n % arguments.shards}"} for n, each in enumerate(articles))
    path = loads.write(folder / "backlog.jsonl", islice(articles, arguments.articles))
    live = list(islice(articles, int(arguments.rate * arguments.seconds)))
    language = next(read(path)).get("language", "en")
    pins = {f"pinned_streams.{language}/desk-{n}": n for n in range(arguments.shards)}
    layout = {"shards": arguments.shards, "input_partitions": max(1, arguments.extractors)} | pins
    settings = dict(assignment.split("=", 1) for assignment in arguments.set)
    with Deployment(broker.address, folder, **layout | settings) as deployment:
        cost = measure(*NEWSLOOM, "publish", path, environment=deployment.environment())
        backlog = sum(deployment.ends(*deployment.service.input_topics).values())
        print(f"publish: {backlog:,} articles in {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU")
        # The first start loads the kernels, which is not what is being timed.
        deployment.start_worker("cluster", disk="first").wait_until_ready().stop()
        workers = throughput(broker, deployment, arguments, backlog)
        if live:
            latency(deployment, workers, live, arguments.rate)
        recovery(deployment, workers)


def throughput(broker, deployment, arguments, backlog):
    roles = (
        ["extract"] * arguments.extractors + ["cluster"] * arguments.shards
        if arguments.extractors
        else ["all"]
    )
    broker_before, started = cpu_seconds(broker.pid), time.monotonic()
    workers = [deployment.start_worker(role, disk=f"disk-{n}", fresh=True) for n, role in enumerate(roles)]
    marks = {}
    while (done := articles_done(workers)) < backlog:
        assert all(worker.running for worker in workers), "".join(worker.output for worker in workers)
        marks.setdefault(int(5 * done / backlog), (done, time.monotonic()))
        time.sleep(0.25)
    ended = time.monotonic()
    deployment.drain()
    done, since = marks[max(marks)]
    print(
        f"throughput: {backlog / (ended - started):,.0f} articles a second over {backlog:,}, "
        f"start-up included; {(backlog - done) / (ended - since):,.0f} over the last {backlog - done:,.0f}"
    )
    costs = [(role, cpu_seconds(worker.process.pid)) for role, worker in zip(roles, workers, strict=True)]
    costs.append(("broker", cpu_seconds(broker.pid) - broker_before))
    print(
        "CPU microseconds an article:",
        ", ".join(f"{name} {1e6 * cost / backlog:.0f}" for name, cost in costs),
    )
    print("peak GB:", *(f"{role} {peak_gigabytes(w):.2f}" for role, w in zip(roles, workers, strict=True)))
    return workers


def latency(deployment, workers, articles, rate):
    """From handing an article to the producer until a read_committed consumer has decoded it."""
    service = deployment.service
    sent, seen = {}, {}
    stop = threading.Event()

    def listen():
        for messages in follow(service, from_beginning=False, stop=stop):
            now = time.monotonic()
            for member in (member for message in messages for member in getattr(message, "added", ())):
                seen.setdefault(member.id, now)

    listener = threading.Thread(target=listen)
    listener.start()
    sender = Sender(service)
    payloads = [(article["id"], json.dumps(article)) for article in articles]
    time.sleep(3)
    held = sum(worker.metric("newsloom_held_articles") for worker in workers)
    cpu_before, started = sum(cpu_seconds(worker.process.pid) for worker in workers), time.monotonic()
    for number, (key, value) in enumerate(payloads):
        time.sleep(max(0, started + number / rate - time.monotonic()))
        sent[key] = time.monotonic()
        sender.send(service.input_topics[0], value, key=key)
        sender.poll()
    sender.deliver()
    cores = (sum(cpu_seconds(worker.process.pid) for worker in workers) - cpu_before) / (len(payloads) / rate)
    deployment.drain()
    time.sleep(1)
    stop.set()
    listener.join()
    delays = [1000 * (seen[key] - at) for key, at in sent.items() if key in seen]
    cuts = statistics.quantiles(delays, n=100)
    print(
        f"latency at {rate:g} a second from {held:,.0f} held: p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, "
        f"most {max(delays):.0f} ms, over {len(delays):,} of {len(sent):,} articles; "
        f"workers used {cores:.2f} cores"
    )


def recovery(deployment, workers):
    """From starting a new interpreter until /readyz answers yes."""
    disk = next(worker for worker in workers if worker.metric("newsloom_state_bytes")).data_dir
    for worker in workers:
        worker.stop()
    for source in ("disk", "changelog"):
        if source == "changelog":
            shutil.rmtree(disk)
        started = time.monotonic()
        worker = deployment.start_worker("cluster", disk=disk.name, fresh=True).wait_until_ready()
        print(
            f"recovery of {worker.metric('newsloom_held_articles'):,.0f} articles "
            f"({worker.metric('newsloom_state_bytes') / 1e6:.0f} MB) from the {source}: "
            f"{time.monotonic() - started:.1f} s, {cpu_seconds(worker.process.pid):.1f} s of CPU, "
            f"{peak_gigabytes(worker):.2f} GB"
        )
        worker.stop()


def size(broker, folder, arguments):
    """The file over and over, five minutes between articles, with one story that never stops."""
    articles = endless(arguments.file)
    with Deployment(broker.address, folder) as deployment:
        worker = deployment.start_worker().wait_until_ready()
        changelog = f"{changelog_topic(deployment.service)}-*/*.log"
        print("articles  held  rows MB  folder MB  changelog MB  memory MB")
        for tenth in range(1, 11):
            deployment.publish(islice(articles, arguments.articles // 10))
            deployment.drain()
            sizes = [
                worker.metric("newsloom_state_bytes"),
                total_bytes(worker.data_dir.rglob("*")),
                total_bytes((broker.folder / "data").glob(changelog)),
                worker.metric("process_resident_memory_bytes"),
            ]
            held = int(worker.metric("newsloom_held_articles"))
            print(
                tenth * (arguments.articles // 10), held, *(round(each / 1e6) for each in sizes), flush=True
            )


def endless(path):
    numbers = count()
    while True:
        for article in read(path):
            number = next(numbers)
            if number % 100 == 0:
                article["title"] = f"Harbour strike talks drag on in Port Averly, round {number}"
                article["text"] = "Dockers and the Port Averly authority met again. " + article["text"][:60]
            published = datetime(1990, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * number)
            yield article | {"id": f"a{number}", "url": None, "published_at": published.isoformat()}


def read(path):
    with open(path, encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def groups(pairs):
    members = {}
    for member, group in pairs:
        members.setdefault(group, set()).add(member)
    return set(map(frozenset, members.values()))


def articles_done(workers):
    return sum(
        worker.metric("newsloom_articles_total") + worker.metric("newsloom_dead_letters_total")
        for worker in workers
    )


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_gigabytes(worker):
    status = Path(f"/proc/{worker.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def total_bytes(paths):
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    measurements = parser.add_subparsers(required=True)
    for measurement, articles in ((same, 20_000), (speed, 100_000), (size, 1_000_000)):
        each = measurements.add_parser(measurement.__name__, help=measurement.__doc__)
        each.set_defaults(measurement=measurement)
        each.add_argument("file", type=Path)
        each.add_argument("--articles", type=int, default=articles, help="default: %(default)s")
        if measurement is speed:
            each.add_argument("--extractors", type=int, default=1, help="0 runs both roles in one process")
            each.add_argument("--shards", type=int, default=1, help="articles are dealt to as many streams")
            each.add_argument("--rate", type=float, default=200, help="articles a second for the latency")
            each.add_argument("--seconds", type=float, default=30, help="of latency; 0 leaves it out")
            each.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help="a setting")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="newsloom-benchmark-") as folder,
        Broker(Path(folder, "kafka"), heap="1g") as broker,
    ):
        return arguments.measurement(broker, Path(folder), arguments)


if __name__ == "__main__":
    sys.exit(main())
