"""Starts the agents, and ends them on a signal or on the first failure."""

import asyncio
import ctypes
import fcntl
import gc
import logging
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from confluent_kafka.admin import AdminClient

from newsloom.errors import NewsloomError, StateError
from newsloom.settings import Settings
from newsloom.settings.service import Service
from newsloom.streaming.agent import Agent
from newsloom.streaming.clients import KafkaFailure, connect
from newsloom.streaming.cluster_agent import ClusterAgent
from newsloom.streaming.extract_agent import ExtractAgent
from newsloom.streaming.generation import check_unchanged, join_generation
from newsloom.streaming.lag import watch_lag
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.monitoring import serving
from newsloom.streaming.topics import TopicInfo, changelog_topic, envelope_limit, record_limit

_TOPIC_CHECK_SECONDS = 5
_LEAVING_SECONDS = 5
_M_ARENA_MAX = -8  # from glibc's malloc.h

logger = logging.getLogger(__name__)


def run_worker(settings: Settings, roles: Sequence[str]) -> None:
    """Returns after SIGTERM or SIGINT with the work in hand committed, or raises the first failure.

    Either way threads may be left behind, so the process should end next.
    """
    service = settings.service
    metrics = Metrics(settings, roles)
    # A record crosses several threads, and at each it may wait this long for a busy one.
    sys.setswitchinterval(0.001)
    # A full collection stops every thread, heartbeats included, and the engine makes few cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    # glibc would give each of many threads a heap, and each heap keeps back tens of megabytes.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
    with ExitStack() as stack:
        if "cluster" in roles:
            stack.enter_context(_holding(Path(service.data_dir)))
        port = stack.enter_context(serving(service, metrics))
        admin = connect(service)
        topics = join_generation(admin, settings)
        logger.info("starting %s; metrics on %s:%d", " and ".join(roles), service.metrics_host, port)
        # asyncio.run would wait for threads that may be stuck on a broker that has gone.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_run(settings, roles, metrics, admin, topics))


async def _run(
    settings: Settings,
    roles: Sequence[str],
    metrics: Metrics,
    admin: AdminClient,
    topics: Mapping[str, TopicInfo],
) -> None:
    service = settings.service
    stopping = asyncio.Event()
    failures: list[BaseException] = []

    def fail(error: BaseException) -> None:
        failures.append(error)
        stopping.set()

    def watch(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            fail(error)

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    limit = record_limit(admin, service, service.dead_letter_topic)
    agents: list[Agent] = []
    if "extract" in roles:
        agents.append(ExtractAgent(settings, metrics, limit, envelope_limit(admin, service), fail))
    if "cluster" in roles:
        # A table is a copy of one changelog, and must never meet another of the same name.
        changelog = changelog_topic(service)
        folder = Path(service.data_dir, f"{changelog}-{topics[changelog].id}").absolute()
        agents.append(ClusterAgent(settings, metrics, limit, fail, folder))
    duties = [_watch_topics(admin, service, topics), *(_keep_running(agent, service) for agent in agents)]
    tasks = [asyncio.create_task(duty) for duty in (*duties, watch_lag(admin, service, metrics))]
    for task in tasks:
        task.add_done_callback(watch)

    await stopping.wait()
    logger.info("stopping")
    halting = [asyncio.create_task(agent.halt()) for agent in agents]
    await asyncio.wait(halting, timeout=_LEAVING_SECONDS if failures else None)
    first_failure = failures[:1]
    # Leaving the groups spares the other workers the wait for this one's session to time out.
    await asyncio.wait([asyncio.create_task(agent.app.leave()) for agent in agents], timeout=_LEAVING_SECONDS)
    for failure in first_failure:
        raise failure


async def _keep_running(agent: Agent, service: Service) -> None:
    error = await agent.app.run_until_crash()
    if str(error).startswith(("Corruption", "IO error")):
        raise StateError(
            f"the table in {service.data_dir} cannot be used ({error}). Make room on that disk, or empty the "
            "folder, and the table is restored from its changelog"
        )
    raise KafkaFailure(f"the {agent.role} agent's consumer failed: {error!r}")


async def _watch_topics(admin: AdminClient, service: Service, topics: Mapping[str, TopicInfo]) -> None:
    while True:
        await asyncio.sleep(_TOPIC_CHECK_SECONDS)
        await asyncio.to_thread(check_unchanged, admin, service, topics)


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NewsloomError(f"another worker is using {folder}; give each its own data_dir") from None
        yield
