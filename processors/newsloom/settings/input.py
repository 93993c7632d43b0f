"""Settings for reading articles."""

from typing import Literal

from msgspec import Struct


class FieldPaths(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where a feed keeps each field. These paths are tried before the built-in ones."""

    records: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    summary: tuple[str, ...] = ()
    published_at: tuple[str, ...] = ()
    updated_at: tuple[str, ...] = ()
    language: tuple[str, ...] = ()
    url: tuple[str, ...] = ()
    source: tuple[str, ...] = ()
    stream: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    metadata: tuple[str, ...] = ()


class Input(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # For articles that name no language: the one to assume, or else those that detection may choose from.
    language: str | None = None
    languages: tuple[str, ...] = ()
    # For dates that leave these open.
    timezone: str = "UTC"
    date_order: Literal["day-first", "month-first"] | None = None
    csv_encoding: str = "utf-8-sig"
    fields: FieldPaths = FieldPaths()
    ignore_fields: tuple[str, ...] = ()
