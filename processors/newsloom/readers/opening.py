"""Finds the files to read and opens them, compressed or not."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from typing import NamedTuple, cast

from newsloom.errors import BadInput, NewsloomError
from newsloom.readers.limits import MAX_DOCUMENT_BYTES, MAX_EXPANSION

_BUFFER_BYTES = 1 << 18
_COMPRESSED_SUFFIXES = ("gz", "bz2", "xz", "zst")
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}


class Source(NamedTuple):
    path: str
    size: int | None  # None for a pipe
    in_folder: bool

    @property
    def name(self) -> str:
        """For origins. A file's name need not be valid Unicode, but messages must be."""
        return "<stdin>" if self.path == "-" else os.fsencode(self.path).decode(errors="replace")

    @property
    def suffix(self) -> str:
        suffixes = os.path.basename(self.path).lower().split(".")[1:]
        return next((suffix for suffix in reversed(suffixes) if suffix not in _COMPRESSED_SUFFIXES), "")


def find_sources(paths: Sequence[str]) -> list[Source]:
    """The files in the order given, those of a folder by name. Raises `NewsloomError` for a missing one."""
    try:
        return [source for path in paths for source in _sources(os.fspath(path), False, set())]
    except OSError as error:
        raise _unreadable(error.filename, error) from None


def _sources(path: str, in_folder: bool, seen: set[tuple[int, int]]) -> Iterator[Source]:
    if path == "-":
        yield Source(path, None, in_folder)
        return
    status = os.stat(path)
    if stat.S_ISREG(status.st_mode):
        yield Source(path, status.st_size, in_folder)
    elif not stat.S_ISDIR(status.st_mode):
        if not in_folder:
            yield Source(path, None, in_folder)
    elif (status.st_dev, status.st_ino) not in seen:  # links can form a loop
        seen.add((status.st_dev, status.st_ino))
        for name in sorted(os.listdir(path)):
            # Hidden files, and Excel's locks.
            if not name.startswith((".", "~$")):
                yield from _sources(os.path.join(path, name), True, seen)


@contextmanager
def opened(source: Source, on_read: Callable[[int], None]) -> Iterator[tuple[io.BufferedReader, datetime]]:
    """The content and when it was last changed; `on_read` hears of each run of stored bytes.

    Reading raises `BadInput` where the file is damaged or expands without end.
    """
    try:
        file = cast(io.BufferedReader, sys.stdin.buffer) if source.path == "-" else open(source.path, "rb")  # noqa: SIM115
    except OSError as error:
        raise _unreadable(source.name, error) from None
    try:
        now = datetime.now(UTC)
        changed = (
            now if source.size is None else datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)
        )
        yield _decompressed(file, on_read), min(changed, now).replace(microsecond=0)
    finally:
        if source.path != "-":
            file.close()


def prefixed(head: bytes, rest: io.BufferedReader) -> io.BufferedReader:
    """A stream that gives back what was read to tell its format. Pipes cannot seek."""
    return io.BufferedReader(_Relay(head, rest), _BUFFER_BYTES)


def _decompressed(file: io.BufferedReader, on_read: Callable[[int], None]) -> io.BufferedReader:
    head = file.read(6)
    stored = _Relay(head, file, on_read)
    buffered: io.BufferedReader = io.BufferedReader(stored, _BUFFER_BYTES)
    module = next((module for magic, module in _COMPRESSIONS.items() if head.startswith(magic)), None)
    if module is None:
        return buffered

    def check_expansion(_count: int) -> None:
        if content.total > max(MAX_DOCUMENT_BYTES, MAX_EXPANSION * stored.total):
            raise BadInput("size", f"the file expands over {MAX_EXPANSION} times; the rest was not read")

    content = _Decompressing(b"", import_module(module).open(buffered), check_expansion)
    return io.BufferedReader(content, _BUFFER_BYTES)


class _Relay(io.RawIOBase):
    """Passes on what is there without waiting for more, so that a slow pipe's lines come at once."""

    def __init__(
        self, head: bytes, rest: io.BufferedReader, on_read: Callable[[int], None] | None = None
    ) -> None:
        # This empties the buffer of `rest`: `readinto1` would hold those bytes back while it read on.
        self._head = io.BytesIO(head and head + rest.read1())
        self._rest = rest
        self._on_read = on_read
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        count = self._head.readinto(buffer) or self._more(buffer)
        self.total += count
        if self._on_read:
            self._on_read(count)
        return count

    def _more(self, buffer: memoryview) -> int:
        return self._rest.readinto1(buffer)


class _Decompressing(_Relay):
    def _more(self, buffer: memoryview) -> int:
        try:
            return super()._more(buffer)
        except EOFError:
            raise BadInput("file", "the compressed file is cut short; the rest is missing") from None
        except Exception as error:  # each format has its own
            raise BadInput(
                "file", f"the compressed file is damaged ({error}); the rest was not read"
            ) from None


def _unreadable(name: object, error: OSError) -> NewsloomError:
    return NewsloomError(f"cannot read {name}: {error.strerror}")
