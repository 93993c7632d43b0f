"""From mentions to time entities: the two filters of Pons-Porrata et al. (2002), section 2."""

from typing import NamedTuple

import numpy as np

from newsloom.compiled import Array, kernel

MAX_DAYS_AWAY = 10
MAX_DAYS_LONG = 15
_RAREST_SHARE = 10

# A surviving interval is one cell of a small table, by its first day and its length.
_EARLIEST = MAX_DAYS_AWAY + MAX_DAYS_LONG - 1
_CELLS = (_EARLIEST + MAX_DAYS_AWAY + 1) * MAX_DAYS_LONG


class TimeEntities(NamedTuple):
    """Article `a` has the entities from `bounds[a]` up to `bounds[a + 1]`, sorted by (first, last)."""

    bounds: Array
    first: Array
    last: Array
    count: Array  # type: ignore[assignment]  # hides tuple.count


def time_entities(owner: Array, first: Array, last: Array, published: Array) -> TimeEntities:
    """Counts each article's distinct intervals, leaving out the marginal ones.

    `owner[j]` is mention j's article, ascending; days are ordinals. An interval goes if its nearest day
    is over ten days from publication, or if it is longer than `MAX_DAYS_LONG`; of the rest, those
    mentioned under a tenth as often as the commonest go too. An article left with none gets its
    publication day, once. So every entity lies within 24 days of publication.
    """
    columns = [np.ascontiguousarray(column, np.int64) for column in (owner, first, last, published)]
    return TimeEntities(*_filter(*columns))


@kernel
def _filter(owner: Array, first: Array, last: Array, published: Array) -> tuple[Array, Array, Array, Array]:
    bounds = np.zeros(len(published) + 1, np.int64)
    kept = np.zeros((3, len(owner) + len(published)), np.int64)
    counts = np.zeros(_CELLS, np.int64)
    mention = total = 0
    for article in range(len(published)):
        today = published[article]
        lowest, highest, most = _CELLS, 0, 0
        while mention < len(owner) and owner[mention] == article:
            start, extent = first[mention] - today, last[mention] - first[mention]
            if 0 <= extent < MAX_DAYS_LONG and -MAX_DAYS_AWAY - extent <= start <= MAX_DAYS_AWAY:
                cell = (start + _EARLIEST) * MAX_DAYS_LONG + extent
                counts[cell] += 1
                lowest, highest, most = min(lowest, cell), max(highest, cell), max(most, counts[cell])
            mention += 1
        if most == 0:
            kept[0, total], kept[1, total], kept[2, total] = today, today, 1
            total += 1
        for cell in range(lowest, highest + 1):
            if counts[cell] * _RAREST_SHARE >= most:
                day = today + cell // MAX_DAYS_LONG - _EARLIEST
                kept[0, total], kept[1, total], kept[2, total] = day, day + cell % MAX_DAYS_LONG, counts[cell]
                total += 1
            counts[cell] = 0
        bounds[article + 1] = total
    return bounds, kept[0, :total], kept[1, :total], kept[2, :total]
