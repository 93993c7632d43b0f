"""Settings for the Kafka clients and the worker."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from newsloom.errors import SettingsError

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Count = Annotated[int, Meta(ge=1, le=10_000)]
Seconds = Annotated[float, Meta(ge=0.05, le=900)]


class Service(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    broker: Annotated[str, Meta(min_length=1)] = "localhost:9092"
    application: Name = "newsloom"
    generation: Annotated[int, Meta(ge=1)] = 1

    input_topics: Annotated[tuple[Name, ...], Meta(min_length=1)] = ("news.articles",)
    dead_letter_topic: Name = "news.articles.dead-letter"
    events_topic: Name = "news.events"
    topics_topic: Name = "news.topics"
    input_partitions: Count = 1
    replication: Count | None = None
    shards: Count = 1
    # From "language" or "language/stream" to a shard.
    pinned_streams: dict[str, Annotated[int, Meta(ge=0)]] = {}

    data_dir: str = "newsloom-data"
    tick_seconds: Seconds = 1
    idle_tick_seconds: Seconds = 30
    session_seconds: Annotated[float, Meta(ge=1, le=900)] = 10
    connect_seconds: Seconds = 15
    delivery_seconds: Annotated[float, Meta(ge=1, le=900)] = 60
    metrics_host: str = "127.0.0.1"
    metrics_port: Annotated[int, Meta(ge=0, le=65535)] = 9464
    stall_seconds: Annotated[float, Meta(ge=1, le=86_400)] = 300
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning", "error"] = "info"

    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    ssl_ca_file: str | None = None
    ssl_certificate_file: str | None = None
    ssl_key_file: str | None = None
    ssl_key_password: str | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = None

    def __post_init__(self) -> None:
        for problem in self._problems():
            raise SettingsError(problem)

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    def _problems(self) -> Iterator[str]:
        topics = [*self.input_topics, self.dead_letter_topic, self.events_topic, self.topics_topic]
        if len(set(topics)) < len(topics):
            yield "input_topics, dead_letter_topic, events_topic and topics_topic must all differ"
        if any(shard >= self.shards for shard in self.pinned_streams.values()):
            yield f"pinned_streams must name shards from 0 to {self.shards - 1}"
        if "@" in self.broker or "/" in self.broker:
            yield "broker takes HOST:PORT, or several with commas between them"
        # Ignoring these would leave the user believing in a protection that is not there.
        if not self.uses_tls and (self.ssl_ca_file or self.ssl_certificate_file or self.ssl_key_file):
            yield "the ssl_ settings need security_protocol SSL or SASL_SSL"
        if not self.uses_sasl and (self.sasl_username or self.sasl_password):
            yield "the sasl_ settings need security_protocol SASL_SSL or SASL_PLAINTEXT"
        if self.uses_sasl and not (self.sasl_username and self.sasl_password):
            yield f"security_protocol {self.security_protocol} needs sasl_username and sasl_password"
        if bool(self.ssl_certificate_file) != bool(self.ssl_key_file):
            yield "ssl_certificate_file and ssl_key_file go together"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        shown = {name: getattr(self, name) for name in self.__struct_fields__}
        return [
            (name, "***" if value and name.endswith("password") else value) for name, value in shown.items()
        ]

    def __repr__(self) -> str:
        return f"Service({', '.join(f'{name}={value!r}' for name, value in self.__rich_repr__())})"
