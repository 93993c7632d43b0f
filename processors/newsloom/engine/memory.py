"""What is remembered for a while of articles that are no longer held, oldest forgotten first."""

from collections.abc import Callable, Hashable
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from newsloom.engine.holdings import Versions
from newsloom.engine.rows import RowReader, RowWriter


class ClosedArticle(Struct, array_like=True, gc=False):
    """An article whose event has closed, and when that was by its stream's clock."""

    key: str
    number: int
    versions: Versions
    event: int
    closed_at: int


class RetractedArticle(Struct, array_like=True, gc=False):
    """The key is its `stream` field and id. No version up to `until` is let in."""

    key: tuple[str | None, str]
    number: int
    until: int
    elapsed: int


class _Record(Protocol):
    number: int

    @property
    def key(self) -> Hashable: ...


R = TypeVar("R", bound=_Record)


class Memory(Generic[R]):
    """Records must be added in order of `number`."""

    def __init__(self, kind: int, record_type: type[R]) -> None:
        self.records: dict[Hashable, R] = {}
        self._kind, self._record_type = kind, record_type
        self._unsaved: dict[int, R | None] = {}

    def add(self, record: R) -> None:
        self.forget(record.key)
        self.records[record.key] = self._unsaved[record.number] = record

    def forget(self, key: Hashable) -> None:
        if record := self.records.pop(key, None):
            self._unsaved[record.number] = None

    def changed(self, record: R) -> None:
        self._unsaved[record.number] = record

    def expire(self, limit: int, is_old: Callable[[R], bool]) -> None:
        expired: list[Hashable] = []
        for key, record in self.records.items():
            if len(self.records) - len(expired) <= limit and not is_old(record):
                break
            expired.append(key)
        for key in expired:
            self.forget(key)

    def save(self, writer: RowWriter | None) -> None:
        if writer:
            for number, record in self._unsaved.items():
                writer.put(self._kind, number, record)
        self._unsaved = {}

    def load(self, reader: RowReader) -> None:
        self.records = {record.key: record for record in reader.read(self._kind, self._record_type).values()}
