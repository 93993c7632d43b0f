"""Reads and extracts in a second process, so that the engine has a core to itself."""

import os
import signal
import socket
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import BinaryIO, NoReturn

import msgspec

from newsloom.articles import Rejected, batches
from newsloom.engine.envelope import Envelope
from newsloom.errors import NewsloomError
from newsloom.settings import Settings

# Enough to go on reading through a topic rebuild.
_BATCHES_AHEAD = 24


class Batch(msgspec.Struct, tag="batch"):
    envelope: Envelope
    rejected: list[Rejected]
    bytes_done: int
    bytes_in_all: int | None


class _End(msgspec.Struct, tag="end"):
    error: str | None = None


@contextmanager
def reading(paths: Sequence[str], settings: Settings) -> Iterator[Iterator[Batch]]:
    """Forks, so enter it before starting threads or opening a database.

    The iterator raises `NewsloomError`, after the batches before it, if a file cannot be read.
    """
    ours, theirs = socket.socketpair()
    child = os.fork()
    if not child:
        ours.close()
        _serve(theirs, paths, settings)
    theirs.close()
    try:
        with ours, ours.makefile("rb") as pipe:
            yield _receive(pipe)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _receive(pipe: BinaryIO) -> Iterator[Batch]:
    decoder: msgspec.msgpack.Decoder[Batch | _End] = msgspec.msgpack.Decoder(Batch | _End)
    while size := int.from_bytes(pipe.read(8)):
        frame = pipe.read(size)
        if len(frame) < size:
            break
        received = decoder.decode(frame)
        if isinstance(received, Batch):
            yield received
        elif received.error:
            raise NewsloomError(received.error)
        else:
            return
    raise NewsloomError("the process that reads the articles died")


def _serve(connection: socket.socket, paths: Sequence[str], settings: Settings) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with ThreadPoolExecutor(1) as sender:
            unsent: deque[Future[None]] = deque()
            for part in _read(paths, settings):
                frame = msgspec.msgpack.encode(part)
                unsent.append(sender.submit(connection.sendall, len(frame).to_bytes(8) + frame))
                while len(unsent) > _BATCHES_AHEAD or (unsent and unsent[0].done()):
                    unsent.popleft().result()
    except ConnectionError:
        pass  # the engine's process has gone
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _read(paths: Sequence[str], settings: Settings) -> Iterator[Batch | _End]:
    from newsloom.extraction import Extractor
    from newsloom.readers import Reader

    position: tuple[int, int | None] = (0, None)

    def on_progress(done: int, in_all: int | None) -> None:
        nonlocal position
        position = (done, in_all)

    try:
        extractor = Extractor(settings.method)
        for items in batches(Reader(settings.input).files(paths, progress=on_progress)):
            envelope = extractor.extract([item for item in items if not isinstance(item, Rejected)])
            yield Batch(envelope, [item for item in items if isinstance(item, Rejected)], *position)
    except (NewsloomError, OSError) as error:
        yield _End(str(error))
    else:
        yield _End()
