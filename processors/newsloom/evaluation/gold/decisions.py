"""An annotator's decisions: a log in SQLite that only grows, and the labels that it adds up to."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec

from newsloom.errors import NewsloomError

# "events" maps an article to its event and "topics" an event to its topic. The other two hold the
# articles that have been reviewed at each of those levels.
Table = Literal["events", "topics", "events reviewed", "topics reviewed"]
Change = tuple[Table, str, str | None]

_APPLICATION_ID = int.from_bytes(b"nlg1")


class Decision(msgspec.Struct, tag="decision"):
    """What one key press changed. `article` and `level` say where the annotator was."""

    description: str
    article: str
    level: Literal["events", "topics"]
    changes: list[Change]


class Undo(msgspec.Struct, tag="undo"):
    pass


class Redo(msgspec.Struct, tag="redo"):
    pass


_decode = msgspec.json.Decoder(Decision | Undo | Redo).decode


class Decisions:
    """A change is on disk before it shows here. Not thread-safe. Any failure is a `NewsloomError`."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        self.tables: dict[Table, dict[str, str]] = defaultdict(dict)
        self.length = 0
        self._members: dict[tuple[Table, str], set[str]] = defaultdict(set)
        self._done: list[tuple[Decision, list[Change]]] = []
        self._undone: list[Decision] = []
        if not create and not path.is_file():
            raise NewsloomError(f"there are no decisions at {path}; name their file with --decisions")
        with self._explaining("open"):
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._check_format(create)
            for (entry,) in self._database.execute("SELECT entry FROM log ORDER BY position"):
                self._apply(_decode(entry))

    def close(self) -> None:
        self._database.close()

    def members(self, table: Table, label: str | None) -> set[str]:
        """The keys that have this label."""
        return set(self._members.get((table, label or ""), ()))

    def unused_label(self, table: Table, besides: Container[str | None] = ()) -> str:
        labels = (f"{table[0]}{number}" for number in count(self.length + 1))
        return next(label for label in labels if (table, label) not in self._members and label not in besides)

    def decide(self, decision: Decision) -> bool:
        """Saves the decision, unless it would change nothing."""
        if all(self.tables[table].get(key) == value for table, key, value in decision.changes):
            return False
        self._save(decision)
        return True

    def undo(self) -> Decision | None:
        if not self._done:
            return None
        self._save(Undo())
        return self._undone[-1]

    def redo(self) -> Decision | None:
        if not self._undone:
            return None
        self._save(Redo())
        return self.latest()

    def latest(self) -> Decision | None:
        return self._done[-1][0] if self._done else None

    def _check_format(self, create: bool) -> None:
        if create and not self._database.execute("SELECT * FROM sqlite_master").fetchall():
            self._database.executescript(
                f"BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
                "CREATE TABLE log (position INTEGER PRIMARY KEY, entry TEXT NOT NULL); COMMIT"
            )
        if self._database.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise NewsloomError(f"{self.path} is not a file of newsloom's decisions")

    def _save(self, entry: Decision | Undo | Redo) -> None:
        with self._explaining("save to"):
            row = self.length, msgspec.json.encode(entry).decode()
            self._database.execute("INSERT INTO log VALUES (?, ?)", row)
        self._apply(entry)

    def _apply(self, entry: Decision | Undo | Redo) -> None:
        self.length += 1
        if isinstance(entry, Undo):
            decision, reversal = self._done.pop()
            for change in reversed(reversal):
                self._change(*change)
            self._undone.append(decision)
            return
        if isinstance(entry, Redo):
            entry = self._undone.pop()
        else:
            self._undone.clear()
        self._done.append((entry, [self._change(*change) for change in entry.changes]))

    def _change(self, table: Table, key: str, value: str | None) -> Change:
        """Returns the change that reverses this one."""
        before = self.tables[table].pop(key, None)
        if before is not None:
            self._members[table, before].remove(key)
        if value is not None:
            self.tables[table][key] = value
            self._members[table, value].add(key)
        return table, key, before

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            # The position is taken, so what is held here is out of date.
            raise NewsloomError(f"another process has added to {self.path}; restart this one") from None
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise NewsloomError(f"cannot {verb} the decisions file {self.path}: {error}") from None
