"""Holds a worker up at a chosen place for as long as a file of that name exists."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path

from newsloom.streaming.shard import Shard
from newsloom.streaming.transport import _ConsumerThread


@dataclass
class Holds:
    folder: Path

    def hold(self, place):
        (self.folder / place).touch()

    def release(self, place):
        (self.folder / place).unlink()

    def install(self):
        """Called in the worker."""
        self._block(Shard, "_load", "loading")
        self._block(Shard, "_step", "step")
        fetch = _ConsumerThread._fetch_records

        async def held_fetch(thread, *arguments, **options):
            if (self.folder / "fetching").exists():
                return await asyncio.sleep(0.05, {})
            return await fetch(thread, *arguments, **options)

        _ConsumerThread._fetch_records = held_fetch

    def _block(self, owner, name, place):
        original = getattr(owner, name)

        def held(*arguments):
            while (self.folder / place).exists():
                (self.folder / f"reached {place}").touch()
                time.sleep(0.05)
            return original(*arguments)

        setattr(owner, name, held)
