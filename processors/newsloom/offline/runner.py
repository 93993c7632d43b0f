"""Steps an engine through the batches of a run."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from newsloom.articles import Rejected
from newsloom.assignments import Ledger, closings_of
from newsloom.engine.engine import Engine
from newsloom.engine.envelope import Envelope
from newsloom.engine.steps import EventState, Tick
from newsloom.offline.checkpoints import Checkpoints
from newsloom.offline.output import Output, json_lines

_STEPS_PER_REBUILD = 10


class Runner:
    """`counts` has the outcomes, and "late", "undated" and "closed events"."""

    def __init__(
        self,
        engine: Engine,
        messages: Output | None,
        ledger: Ledger | None,
        checkpoints: Checkpoints | None,
        on_refused: Callable[[Rejected], None],
        largest_count: int,
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._engine, self._messages, self._ledger = engine, messages, ledger
        self._checkpoints, self._on_refused = checkpoints, on_refused
        self._largest_count = largest_count
        self._largest_closed: list[EventState] = []
        self._entries_seen = 0

    def feed(self, envelope: Envelope) -> None:
        if self._checkpoints and self._checkpoints.was_done(envelope):
            self.counts["repeat"] += len(envelope.entries)
        else:
            self._step(self._as_live(envelope) if self._messages else [envelope])
        self._entries_seen += len(envelope.entries)

    def finish(self) -> None:
        # Closing changes no assignment, so it is skipped where nobody would see it.
        self._step([Tick(end_of_input=bool(self._messages or self._checkpoints))])
        self._step([])

    def largest_events(self) -> list[EventState]:
        return self._largest(self._engine.open_events())

    def _largest(self, events: Iterable[EventState]) -> list[EventState]:
        candidates = chain(self._largest_closed, events)
        return heapq.nlargest(self._largest_count, candidates, key=lambda event: len(event.article_ids))

    def _as_live(self, envelope: Envelope) -> Iterator[Envelope | Tick]:
        """Starts with steps of one article, so that a small file shows its events growing and merging."""
        done = 0
        while done < len(envelope.entries):
            seen = self._entries_seen + done
            size = 1 if seen < 100 else 20 if seen < 1000 else 1000
            entries = envelope.entries[done : done + size]
            yield Envelope(entries, envelope.features)
            done += len(entries)
            if (seen + len(entries)) % (size * _STEPS_PER_REBUILD) < len(entries):
                yield Tick()

    def _step(self, inputs: Iterable[Envelope | Tick]) -> None:
        lines = []
        for step in map(self._engine.step, inputs):
            self.counts.update(step.outcomes)
            self.counts.update(
                {
                    "late": step.late_articles,
                    "undated": step.undated_articles,
                    "closed events": len(step.closed_events),
                }
            )
            self._largest_closed = self._largest(step.closed_events)
            closings = closings_of(step) if self._ledger else None
            if self._ledger and closings:
                self._ledger.add(closings)
            if self._checkpoints:
                self._checkpoints.note(step.rows, closings)
                if step.refused:
                    self._checkpoints.redo_batch()
            for rejected in step.refused:
                self._on_refused(rejected)
            if self._messages:
                lines.append(json_lines(step.messages))
        if self._checkpoints:
            self._checkpoints.commit(b"".join(lines), self._messages)
        elif self._messages:
            self._messages.write(b"".join(lines))
