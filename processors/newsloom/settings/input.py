"""Settings for reading articles."""

from msgspec import Struct


class Input(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    language: str | None = None
