"""The journal in a local RocksDB, for `newsloom run --state`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from rocksdict import Options, Rdict

from newsloom.errors import NewsloomError, StateError
from newsloom.state.journal import DamagedJournal, Journal
from newsloom.state.rocks import WRITE_BUFFER_BYTES, RocksStore, rocks_errors


class LocalState:
    """A context manager that has `folder` to itself, creating it if need be.

    Run `load` to its end before the first `commit`.
    """

    def __init__(self, folder: str | Path) -> None:
        self._folder = Path(folder)

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._explained(), rocks_errors():
            self._database = Rdict(str(self._folder / "journal"), _options())
        self._store = RocksStore(self._database)
        self._journal = Journal(self._store)
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def load(self) -> Iterator[tuple[bytes, bytes]]:
        with self._explained():
            yield from self._journal.load()

    def commit(self, rows: Mapping[bytes, bytes | None]) -> None:
        """Stores these changes, None deleting a row: all of them or none, and on disk when it returns."""
        with self._explained():
            self._store.write(self._journal.append(rows), sync=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except StateError as error:
            raise self._explain(error) from None

    def _explain(self, error: StateError) -> NewsloomError:
        if "/LOCK:" in str(error):
            return NewsloomError(f"the state in {self._folder} is in use by another process")
        if isinstance(error, DamagedJournal):
            return StateError(
                f"the state in {self._folder} is damaged ({error}); "
                "restore it from a copy, or cluster afresh in an empty folder"
            )
        return StateError(f"cannot use the state in {self._folder}: {error}")


def _options() -> Options:
    # Raw mode stores bytes as they are; the other mode would unpickle what it finds.
    options = Options(raw_mode=True)
    options.create_if_missing(True)
    options.set_write_buffer_size(WRITE_BUFFER_BYTES)
    options.set_keep_log_file_num(2)
    return options
