"""Hands out ids, none of them twice."""

from msgspec import Struct


class Names(Struct, array_like=True):
    """`prefix` keeps apart the ids of different shards and generations."""

    prefix: str
    events: int = 0
    topics: int = 0
    others: int = 0

    def next_event(self) -> int:
        self.events += 1
        return self.events

    def next_topic(self) -> int:
        self.topics += 1
        return self.topics

    def next_number(self) -> int:
        """For streams, retractions and remembered articles."""
        self.others += 1
        return self.others

    def event(self, serial: int) -> str:
        return f"e{self.prefix}{serial}"

    def topic(self, serial: int) -> str:
        return f"t{self.prefix}{serial}"

    def retraction(self) -> str:
        return f"r{self.prefix}{self.next_number()}"
