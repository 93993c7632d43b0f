"""A stream's idea of the present, and of how long it has waited for stragglers."""

from statistics import median_low

from msgspec import Struct

from newsloom.settings.method import Retention

_RECENT_DATES = 101
_MARKS_PER_HOLD = 60


class Mark(Struct, frozen=True, array_like=True):
    """A reading of the clock, with the article count and the ticks' elapsed seconds at the time."""

    arrivals: int
    elapsed: int
    time: int


class Clock(Struct, array_like=True):
    """The median of recent publication times, each aged by the time that ticks say has passed since.

    No single date can move it, and on a quiet feed it goes on from the last news, not from today.
    """

    arrivals: int = 0
    recent: list[int] = []
    marks: list[Mark] = []
    released: Mark | None = None  # the newest mark that is a whole hold in the past

    def observe(self, published: int, elapsed: int) -> int:
        """Counts an article, and returns its place in the stream."""
        if self.arrivals < _RECENT_DATES:
            self.recent.append(0)
        self.recent[self.arrivals % _RECENT_DATES] = published - elapsed
        self.arrivals += 1
        return self.arrivals

    def read(self, elapsed: int) -> Mark:
        return Mark(self.arrivals, elapsed, median_low(self.recent) + elapsed)

    def needs_mark(self, elapsed: int, retention: Retention) -> bool:
        return (
            not self.marks or (elapsed - self.marks[-1].elapsed) * _MARKS_PER_HOLD >= retention.hold_seconds
        )

    def mark(self, elapsed: int, retention: Retention) -> Mark:
        now = self.read(elapsed)
        self.marks.append(now)
        while (
            self.marks[0].arrivals + retention.hold_articles <= now.arrivals
            or self.marks[0].elapsed + retention.hold_seconds <= now.elapsed
        ):
            self.released = self.marks.pop(0)
        return now
