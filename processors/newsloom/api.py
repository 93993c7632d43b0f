"""newsloom as a library: the engine, in this process, with no broker."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from newsloom.articles import Article, Retraction, batches
from newsloom.assignments import Assignment, Ledger
from newsloom.engine.engine import Engine
from newsloom.engine.steps import Step, Tick
from newsloom.errors import BadInput, NewsloomError
from newsloom.extraction import Extractor
from newsloom.messages import Message
from newsloom.readers import Reader
from newsloom.settings import Settings

Record = Mapping[str, Any] | Article | Retraction


class Refused(NewsloomError):
    """Some articles were past a limit. The others are in, and `messages` has their messages."""

    def __init__(self, reasons: list[str], messages: list[Message]) -> None:
        super().__init__(f"{reasons[0]} ({len(reasons)} refused in all)")
        self.reasons = reasons
        self.messages = messages


class Clusterer:
    """Feed it articles and get messages. Not for use from several threads at once.

    >>> clusterer = Clusterer()
    >>> [created] = clusterer.feed({"id": "a", "title": "Ferry runs aground", "language": "en"})
    >>> created.event_id, created.headline.title
    ('e1', 'Ferry runs aground')
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._driver = _Driver(settings or Settings(), narrate=True)

    def feed(self, articles: Record | Iterable[Record]) -> list[Message]:
        """Takes one article or many, as JSON objects; many at once is much quicker.

        Raises `BadInput` before taking any, if one cannot be read, and `Refused` if one is past a limit.
        """
        records = [articles] if isinstance(articles, Mapping | Article | Retraction) else articles
        steps = list(self._driver.steps(list(self._driver.read(records))))
        messages = [message for step in steps for message in step.messages]
        _raise_if_refused(steps, messages)
        return messages

    def rebuild_topics(self, now: datetime | None = None) -> list[Message]:
        """Brings the topics up to date. On a live feed, pass the time, so that old events close."""
        return self._driver.engine.step(Tick(round(now.timestamp() * 1000) if now else None)).messages

    def finish(self) -> list[Message]:
        """Rebuilds the topics, and closes the events held for stragglers. Feeding may go on."""
        return self._driver.engine.step(Tick(end_of_input=True)).messages


def cluster(articles: Iterable[Record], settings: Settings | None = None) -> list[Assignment]:
    """Each article's event and topic at the end: the quick way, as it writes no messages."""
    driver, ledger = _Driver(settings or Settings(), narrate=False), Ledger()
    for step in driver.steps(driver.read(articles)):
        _raise_if_refused([step], [])
        ledger.record(step)
    ledger.record(driver.engine.step(Tick()))
    return ledger.assignments(driver.engine)


class _Driver:
    def __init__(self, settings: Settings, narrate: bool) -> None:
        self.engine = Engine(settings.method, settings.retention, narrate=narrate)
        self._reader, self._extractor = Reader(settings.input), Extractor(settings.method)

    def read(self, records: Iterable[Record]) -> Iterator[Article | Retraction]:
        received = datetime.now(UTC)
        for index, record in enumerate(records):
            try:
                is_read = isinstance(record, Article | Retraction)
                yield record if is_read else self._reader.record(record, received=received)  # type: ignore[misc, arg-type]
            except BadInput as error:
                raise BadInput(error.cause, f"article at index {index}: {error}") from None

    def steps(self, items: Iterable[Article | Retraction]) -> Iterator[Step]:
        for batch in batches(items):
            yield self.engine.step(self._extractor.extract(batch))


def _raise_if_refused(steps: list[Step], messages: list[Message]) -> None:
    if reasons := [rejected.message for step in steps for rejected in step.refused]:
        raise Refused(reasons, messages)
