"""The articles of one stream that are held in open events."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from newsloom.clustering.items import PackedItem
from newsloom.engine.envelope import Entry

_REMEMBERED_VERSIONS = 64


class Versions(Struct, array_like=True, gc=False):
    """What tells a new version of an article from one seen before."""

    digests: tuple[int, ...]  # the current one first
    updated_at: int | None

    def followed_by(self, entry: Entry) -> "Versions | None":
        """These versions and then `entry`, or None if it is older or was seen."""
        if entry.updated_at is None or self.updated_at is None or entry.updated_at == self.updated_at:
            if entry.digest in self.digests:
                return None
        elif entry.updated_at < self.updated_at:
            return None
        earlier = [digest for digest in self.digests if digest != entry.digest][: _REMEMBERED_VERSIONS - 1]
        return Versions(
            (entry.digest, *earlier), self.updated_at if entry.updated_at is None else entry.updated_at
        )


class Held(Struct, array_like=True, eq=False, gc=False):
    """An article of an open event. An original and its reprints are a family, and one item of the graph."""

    entry: Entry
    arrival: int
    versions: Versions
    text_published_at: int  # when the first of its identical copies was
    family: int = 0  # the item's key; 0 until it has been weighed
    spellings: bytes = b""
    vector: PackedItem | None = None  # a reprint's; an original's is in the graph


class Holdings:
    def __init__(self, horizon_milliseconds: int) -> None:
        self.by_id: dict[str, Held] = {}
        self.families: dict[int, list[Held]] = {}
        # By fingerprint. Few texts have copies, so few need a list.
        self._latest_copy: dict[int, Held] = {}
        self._earlier_copies: dict[int, list[Held]] = {}
        self._horizon = horizon_milliseconds

    def add(self, held: Held) -> None:
        # Each entry comes with its own copies of these, and a million entries may be held.
        source, language = _shared(held.entry.source), _shared(held.entry.language)
        held.entry = replace(held.entry, source=source, language=language, origin="", row=0)
        self.by_id[held.entry.id] = held
        if fingerprint := held.entry.fingerprint:
            if latest := self._latest_copy.get(fingerprint):
                self._earlier_copies.setdefault(fingerprint, []).append(latest)
            self._latest_copy[fingerprint] = held

    def identical_to(self, entry: Entry) -> Held | None:
        if latest := self._latest_copy.get(entry.fingerprint):
            for held in chain([latest], reversed(self._earlier_copies.get(entry.fingerprint, ()))):
                if abs(held.text_published_at - entry.published_at) <= self._horizon:
                    return held
        return None

    def remove(self, held: Held) -> None:
        del self.by_id[held.entry.id]
        _remove_from(self.families, held.family, held)
        fingerprint = held.entry.fingerprint
        if earlier := self._earlier_copies.get(fingerprint):
            if self._latest_copy[fingerprint] is held:
                held = self._latest_copy[fingerprint] = earlier[-1]
            _remove_from(self._earlier_copies, fingerprint, held)
        elif fingerprint:
            del self._latest_copy[fingerprint]

    def articles(self, family_keys: Iterable[int]) -> list[str]:
        return [held.entry.id for key in family_keys for held in self.families[key]]


@lru_cache(maxsize=10_000)
def _shared(name: str | None) -> Any:
    """Unlike `sys.intern` on some Pythons, this lets go of names that are no longer used."""
    return name


def _remove_from(lists: dict[int, list[Held]], key: int, held: Held) -> None:
    lists[key].remove(held)
    if not lists[key]:
        del lists[key]
