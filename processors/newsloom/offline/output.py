"""JSON Lines files that a command writes."""

import os
import stat
import sys
from collections.abc import Iterable
from typing import Any, Self

import msgspec

from newsloom.terminal import printable

_encoder = msgspec.json.Encoder()


def json_lines(values: Iterable[Any]) -> bytes:
    return _encoder.encode_lines(values)


class Output:
    """A file, or standard output for "-". Unless appended to, it is emptied by the first `write`,
    so a command that fails before it has anything to say leaves the file as it was."""

    def __init__(self, path: str, append: bool = False) -> None:
        self._path = None if path == "-" else os.path.abspath(path)
        self._file = open(self._path, "ab") if self._path else sys.stdout.buffer  # noqa: SIM115
        self._is_file = bool(self._path) and stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)
        self._must_empty = self._is_file and not append

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._path:
            self._file.close()

    def position(self) -> tuple[bytes | None, int]:
        """The file's path and the offset of the next write; no path for a pipe or a terminal."""
        self.write(b"")
        if self._path and self._is_file:
            return os.fsencode(self._path), os.fstat(self._file.fileno()).st_size
        return None, 0

    def write(self, lines: bytes, sync: bool = False) -> None:
        if self._must_empty:
            self._file.truncate(0)
            self._must_empty = False
        if not self._is_file:
            # It may end up on a terminal, and JSON leaves some control characters as they are.
            lines = "\n".join(map(printable, lines.decode().split("\n"))).encode()
        self._file.write(lines)
        self._file.flush()
        if sync and self._is_file:
            os.fsync(self._file.fileno())
