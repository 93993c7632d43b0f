"""The Faust agent that reads the input topics."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain

from faust.types import TP

from newsloom.settings import Settings
from newsloom.streaming.agent import Agent
from newsloom.streaming.clients import Record, committed_offset, open_consumer
from newsloom.streaming.extracting import Extraction
from newsloom.streaming.metrics import Metrics
from newsloom.streaming.topics import internal_name
from newsloom.streaming.transport import App


class ExtractAgent(Agent):
    """At least once: the engine counts what is sent again as a repeat."""

    role = "extract"

    def __init__(
        self,
        settings: Settings,
        metrics: Metrics,
        dead_letter_limit: int,
        envelope_limit: int,
        on_failure: Callable[[BaseException], None],
    ) -> None:
        self._service = service = settings.service
        self._group = internal_name(service, self.role)
        self._extraction = Extraction(settings, metrics, dead_letter_limit, envelope_limit)
        self._offsets: dict[TP, int] = {}
        super().__init__(
            App(self._group, service, read_committed=True), service.input_topics, metrics, on_failure
        )

    def next_offset(self, tp: TP) -> int:
        if tp not in self._offsets:
            with closing(open_consumer(self._service, self._group)) as consumer:
                for each in self._assigned:
                    found = committed_offset(
                        consumer, each.topic, each.partition, self._service.delivery_seconds
                    )
                    self._offsets[each] = max(found.offset, 0)
        return self._offsets[tp]

    def work(self, records: dict[TP, Iterator[Record]], ends: dict[TP, int]) -> None:
        self._extraction.process(chain(*records.values()))
        self._offsets |= ends

    def rebalanced(self, partitions: set[TP]) -> None:
        self._offsets.clear()
