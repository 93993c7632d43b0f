"""The confluent-kafka clients, which do all producing, administration and reading outside a group."""

import logging
import operator
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from threading import Thread
from typing import Any, NamedTuple, TypeVar, cast

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from newsloom.errors import NewsloomError, SettingsError
from newsloom.settings.service import Service

T = TypeVar("T")
Headers = Sequence[tuple[str, bytes | None]]
# In place of a record's headers, if the name of one is not UTF-8.
UNREADABLE_HEADERS: Headers = (("__newsloom.errors.unreadable-headers", None),)

_FENCED = {KafkaError._FENCED, KafkaError.PRODUCER_FENCED, KafkaError.INVALID_PRODUCER_EPOCH}
_REFUSED = {KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED}


class _FewRepeats(logging.Filter):
    """While a broker is down, each client reports many failed connections a second."""

    _quiet_until = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.getMessage().startswith("FAIL"):
            return True
        if record.created < self._quiet_until:
            return False
        self._quiet_until = record.created + 10
        return True


_logger = logging.getLogger("newsloom.kafka")
_logger.addFilter(_FewRepeats())


class KafkaFailure(NewsloomError):
    """Kafka could not be reached, or did not do as asked."""


class Record(NamedTuple):
    """A record as read, with the same attributes as aiokafka's. `timestamp` is in epoch milliseconds."""

    topic: str
    partition: int
    offset: int
    timestamp: int | None
    key: bytes | None
    value: bytes | None
    headers: Headers


def client_config(service: Service) -> dict[str, Any]:
    config = {
        "bootstrap.servers": service.broker,
        "client.id": service.application,
        "logger": _logger,
        # Its warnings are about things that it retries by itself.
        "log_level": 3,
        "enable.metrics.push": False,
        "allow.auto.create.topics": False,
        "reconnect.backoff.max.ms": 1000,
        # A client that bootstraps again after an outage can wait for ever for a group's coordinator.
        "metadata.recovery.strategy": "none",
        "security.protocol": service.security_protocol,
        "ssl.ca.location": service.ssl_ca_file,
        "ssl.certificate.location": service.ssl_certificate_file,
        "ssl.key.location": service.ssl_key_file,
        "ssl.key.password": service.ssl_key_password,
        "sasl.mechanism": service.sasl_mechanism if service.uses_sasl else None,
        "sasl.username": service.sasl_username,
        "sasl.password": service.sasl_password,
    }
    return {name: value for name, value in config.items() if value not in (None, "")}


def tls_context(service: Service) -> ssl.SSLContext | None:
    """The same trust and identity, for aiokafka. Raises `SettingsError` if the files cannot be used."""
    if not service.uses_tls:
        return None
    blamed = "ssl_ca_file"
    try:
        context = ssl.create_default_context(cafile=service.ssl_ca_file)
        if service.ssl_certificate_file:
            blamed = "ssl_certificate_file, ssl_key_file and ssl_key_password"
            # Given None for a password, OpenSSL would ask for one on the terminal.
            password = service.ssl_key_password or ""
            context.load_cert_chain(service.ssl_certificate_file, service.ssl_key_file, password)
    except OSError as error:
        raise SettingsError(f"cannot set up TLS from {blamed}: {error}") from None
    return context


def connect(service: Service) -> AdminClient:
    """Returns once the cluster has answered; raises `KafkaFailure` with the cause if it does not."""
    tls_context(service)
    errors: list[KafkaError] = []
    with kafka_errors("set up a Kafka client"):
        own: dict[str, Any] = {
            "error_cb": errors.append,
            "log_level": 0,
            # Until a refresh, it sends every request to the same broker, even if that has died.
            "topic.metadata.refresh.interval.ms": 5000,
        }
        admin = AdminClient(client_config(service) | own)
    deadline = time.monotonic() + service.connect_seconds
    while True:
        try:
            admin.list_topics(timeout=min(2, service.connect_seconds))
        except KafkaException:
            admin.poll(0)
        else:
            return admin
        refusals = [each for each in errors if each.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL)]
        if refusals or time.monotonic() > deadline:
            causes = refusals or [each for each in errors if each.code() != KafkaError._ALL_BROKERS_DOWN]
            cause = causes[-1].str() if causes else "no answer"
            raise KafkaFailure(
                f"cannot connect to Kafka at {service.broker}: {cause}. "
                "Check the broker setting (--broker) and the security settings"
            )


@contextmanager
def kafka_errors(action: str) -> Iterator[None]:
    """Turns the client's exceptions into a `KafkaFailure` that says what could not be done."""
    try:
        yield
    except KafkaException as exception:
        error = exception.args[0]
        if error.code() in _FENCED:
            raise KafkaFailure(
                f"cannot {action}: this worker was fenced, as another has taken its shard or its "
                "transaction timed out. Nothing is lost; start it again"
            ) from None
        raise KafkaFailure(f"cannot {action}: {error.str()} ({error.name()})") from None
    except SystemError:
        # confluent-kafka loses a fatal error's exception if it logs a line in the same call.
        raise KafkaFailure(
            f"cannot {action}: the client has failed for good, most likely as this worker was fenced; "
            "the lines above have the cause. Nothing is lost; start it again"
        ) from None


def start_call(call: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, its thread does not keep the process alive if the call never returns."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


class Sender:
    """A producer that keeps order and checks every delivery. Not for use after a `KafkaFailure`."""

    def __init__(self, service: Service, **config: Any) -> None:
        self._failures: list[tuple[str | None, KafkaError]] = []
        defaults = {
            "enable.idempotence": True,
            "compression.type": "lz4",
            # Java's clients would choose the same partition for a key.
            "partitioner": "murmur2_random",
            "delivery.timeout.ms": int(service.delivery_seconds * 1000),
            "retry.backoff.ms": 10,
            "batch.size": 512 * 1024,
            "queue.buffering.max.kbytes": 128 * 1024,
            # The topic's own limit is the one that counts.
            "message.max.bytes": 100_000_000,
        }
        self.producer = Producer(client_config(service) | defaults | config)

    def send(
        self,
        topic: str,
        value: bytes | None,
        *,
        on_delivery: Callable[[KafkaError | None, Message], None] | None = None,
        **fields: Any,
    ) -> None:
        """Queues a record, blocking while the queue is full. `on_delivery` takes over its checking."""
        while True:
            try:
                self.producer.produce(topic, value, on_delivery=on_delivery or self.check, **fields)
            except BufferError:
                self.poll(0.05)
            except KafkaException:
                with kafka_errors(f"write to {topic}"):
                    raise
            else:
                return

    def poll(self, seconds: float = 0) -> None:
        """Takes in the delivery reports so far, and raises `KafkaFailure` if one is bad."""
        with kafka_errors("write to Kafka"):
            self.producer.poll(seconds)
        for topic, error in self._failures:
            with kafka_errors(f"write to {topic}"):
                raise KafkaException(error)

    def deliver(self) -> None:
        """Returns once the broker has everything sent so far."""
        with kafka_errors("write to Kafka"):
            self.producer.flush()
        self.poll()

    def check(self, error: KafkaError | None, message: Message) -> None:
        if error is not None:
            self._failures.append((message.topic(), error))


def open_consumer(service: Service, group: str | None = None, *, report_ends: bool = False) -> Consumer:
    """A `read_committed` consumer that is given its partitions, and commits only when told."""
    config = {
        "group.id": group or f"{service.application}-reader",
        "isolation.level": "read_committed",
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "enable.partition.eof": report_ends,
        "fetch.wait.max.ms": 100,
        "fetch.queue.backoff.ms": 10,
    }
    return Consumer(client_config(service) | config)


def committed_offset(consumer: Consumer, topic: str, partition: int, seconds: float) -> TopicPartition:
    """Waits for open transactions. The offset is negative if the consumer's group has none."""

    def ask() -> TopicPartition:
        (found,) = consumer.committed([TopicPartition(topic, partition)], timeout=seconds)
        if found.error:
            raise KafkaException(found.error)
        return found

    with kafka_errors(f"read the committed offset of {topic}"):
        return _keep_asking(ask, seconds)


def read_range(
    service: Service, topic: str, partition: int, start: int = 0, end: int | None = None
) -> Iterator[Record]:
    """The committed records that Kafka still has from `start` up to `end`, or up to the present end."""
    if end is not None and start >= end:
        return
    with (
        kafka_errors(f"read {topic}"),
        closing(open_consumer(service, report_ends=True)) as consumer,
    ):
        first, last = watermarks(consumer, TopicPartition(topic, partition), service.delivery_seconds)
        if 0 < start < first:
            _logger.warning("offsets %d to %d of %s:%d expired unread", start, first - 1, topic, partition)
        start, end = max(start, first), last if end is None else end
        consumer.assign([TopicPartition(topic, partition, start)])
        while start < end:
            message = consumer.poll(service.delivery_seconds)
            if message is None:
                raise KafkaFailure(
                    f"cannot read {topic}: partition {partition} gave nothing at offset {start}"
                )
            error = message.error()
            if error is None:
                record = to_record(message)
                if record.offset < end:
                    yield record
                start = record.offset + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                start = cast(int, message.offset())
            else:
                raise KafkaException(error)


def to_record(message: Any) -> Record:
    try:
        # The client sets its error and yet returns a list. A direct call would not always notice.
        headers = operator.call(message.headers) or ()
    except (UnicodeDecodeError, SystemError):
        headers = UNREADABLE_HEADERS
    return Record(
        message.topic(),
        message.partition(),
        message.offset(),
        message.timestamp()[1],
        message.key(),
        message.value(),
        headers,
    )


def watermarks(consumer: Consumer, partition: TopicPartition, seconds: float) -> tuple[int, int]:
    """The first offset and the end."""
    return _keep_asking(lambda: consumer.get_watermark_offsets(partition, timeout=seconds), seconds)


def _keep_asking(ask: Callable[[], T], seconds: float) -> T:
    """A partition or a group that is new, or moving between brokers, has none to answer for a moment."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return ask()
        except KafkaException as exception:
            if exception.args[0].code() in _REFUSED or time.monotonic() > deadline:
                raise
            time.sleep(0.1)
