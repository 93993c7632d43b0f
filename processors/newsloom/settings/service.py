"""Settings for the Kafka clients and the worker."""

from msgspec import Struct


class Service(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    broker: str = "localhost:9092"
