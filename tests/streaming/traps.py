"""Places in a worker at which a test can have it killed or frozen, patched in from outside."""

import faulthandler
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path

from faust.stores.rocksdb import Store

from newsloom.state import journal
from newsloom.streaming import shard
from newsloom.streaming.extracting import Extraction
from newsloom.streaming.outbox import Outbox
from newsloom.streaming.shard import Shard
from newsloom.streaming.table import ShardTable

WORK_POINTS = (
    "batch fetched",
    "batch half delivered",
    "batch delivered",
    "step computed",
    "transaction open",
    "transaction committed",
    "entry half delivered",
    "entry delivered",
    "entry stored",
)
# A worker that wakes at one of these goes straight on to a commit that is no longer its own.
BEFORE_COMMIT = ("step computed", "transaction open")
RECOVERY_POINTS = ("table half restored", "predecessor fenced", "journal loaded", "step replayed")
# Only in a sabotaged worker.
BETWEEN_HALVES = "between halves"


class Interrupted:
    """A producer that calls `interrupt` after each call of its method `name`."""

    def __init__(self, producer, name, interrupt):
        self._producer, self._name, self._interrupt = producer, name, interrupt

    def __getattr__(self, name):
        def call(*arguments, **options):
            result = getattr(self._producer, name)(*arguments, **options)
            if name == self._name:
                self._interrupt()
            return result

        return call


@dataclass
class Traps:
    """One trap at a time, as a file in `folder`: the first worker to get there removes it and springs it.

    `sabotage` splits the transaction in two: "position first" or "messages first".
    """

    folder: Path
    sabotage: str | None = None

    def arm(self, point, number=signal.SIGKILL):
        self._victim.unlink(missing_ok=True)
        (self.folder / f"trap {point} {number.name}").touch()

    def victim(self):
        """The id of the process that sprang the last trap, if one has."""
        with suppress(FileNotFoundError, ValueError):
            return int(self._victim.read_text())

    def install(self):
        """Called in the worker."""
        faulthandler.register(signal.SIGUSR1)
        # A small feed then has chunked entries, and copies rows forward.
        journal.CHUNK_BYTES, journal._SLACK_BYTES = 8192, 16384
        # And its shards take steps during their commits.
        shard._COMMIT_BYTES = 8192
        self._around(Extraction, "process", "batch fetched", "batch delivered")
        self._around(Outbox, "commit", "step computed", "transaction committed")
        self._around(ShardTable, "append", None, "entry stored")
        self._around(ShardTable, "load", "predecessor fenced", "journal loaded")
        self._around(Shard, "_verify_replay", None, "step replayed")
        self._install_halfway_points()
        if self.sabotage:
            self._install_sabotage()

    @property
    def _victim(self):
        return self.folder / "victim"

    def _reach(self, point):
        for number in (signal.SIGKILL, signal.SIGSTOP):
            with suppress(FileNotFoundError):
                (self.folder / f"trap {point} {number.name}").unlink()
                self._victim.write_text(str(os.getpid()))
                # Aimed at the process, a stop could let this thread run on past the point.
                signal.raise_signal(number)

    def _around(self, owner, name, before, after):
        original = getattr(owner, name)

        @wraps(original)
        def trapped(*arguments, **options):
            self._reach(before)
            result = original(*arguments, **options)
            self._reach(after)
            return result

        setattr(owner, name, trapped)

    def _install_halfway_points(self):
        send, open_outbox = Extraction._send, Outbox.__init__
        deliver, restore = ShardTable._deliver, Store.apply_changelog_batch

        def send_at_once(extraction, *arguments):
            send(extraction, *arguments)
            extraction._sender.deliver()
            self._reach("batch half delivered")

        def open_with_trap(outbox, *arguments):
            open_outbox(outbox, *arguments)
            reach = partial(self._reach, "transaction open")
            sender = outbox._sender
            sender.producer = Interrupted(sender.producer, "send_offsets_to_transaction", reach)

        def deliver_in_two(table, records):
            offsets = deliver(table, records[:1])
            if any(value for _, value in records[1:]):
                self._reach("entry half delivered")
            offsets += deliver(table, records[1:])
            self._reach("entry delivered")
            return offsets

        def restore_in_two(store, batch, **options):
            half = len(batch) // 2
            restore(store, batch[:half], **options)
            if half:
                self._reach("table half restored")
            restore(store, batch[half:], **options)

        Extraction._send, Outbox.__init__ = send_at_once, open_with_trap
        ShardTable._deliver, Store.apply_changelog_batch = deliver_in_two, restore_in_two

    def _install_sabotage(self):
        commit = Outbox.commit

        def commit_in_two(outbox, messages, position):
            if self.sabotage == "position first":
                halves = ([], position), (messages, position)
            else:
                halves = (messages, outbox.committed() or type(position)()), ([], position)
            commit(outbox, *halves[0])
            if messages:
                self._reach(BETWEEN_HALVES)
            commit(outbox, *halves[1])

        Outbox.commit = commit_in_two
