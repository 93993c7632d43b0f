"""Gives each arriving article its vector, which never changes afterwards."""

import numpy as np

from newsloom.clustering.explanation import SPELLED_TERMS
from newsloom.clustering.items import ITEM, TERM, TIME, Items, quantise
from newsloom.compiled import Array, kernel, wide
from newsloom.engine.envelope import Features
from newsloom.engine.rarity import AGEING_ARTICLES, Rarity, rarity_of
from newsloom.engine.rows import RowReader, RowWriter
from newsloom.settings.method import Method
from newsloom.text.terms import MAX_DISTINCT_TERMS, SPELLED, USE


class Weigher:
    """The stream's statistics advance article by article, so batching cannot change a vector."""

    def __init__(self, method: Method) -> None:
        self._uses_rarity = method.profile == "news"
        self._max_terms = method.max_terms if self._uses_rarity else MAX_DISTINCT_TERMS
        self._rarity = Rarity()

    def weigh(
        self, features: Features, rows: Array, keys: Array, counted: Array
    ) -> tuple[Items, list[bytes]]:
        """The items for these rows, and the spellings of each one's heaviest terms, a line each.

        Only the `counted` rows add to the statistics.
        """
        use_bounds, time_bounds = (
            np.frombuffer(b, np.int64) for b in (features.use_bounds, features.time_bounds)
        )
        uses, vocabulary = np.frombuffer(features.uses, USE), np.frombuffer(features.vocabulary, SPELLED)
        records = np.zeros(len(rows), ITEM)
        records["key"] = records["first_arrival"] = records["last_arrival"] = keys
        records["moment"] = records["earliest"] = records["latest"] = np.frombuffer(
            features.moments, np.int64
        )[rows]
        records["articles"] = records["leaves"] = records["copies"] = 1
        records["time_start"], records["time_count"] = (
            time_bounds[rows],
            time_bounds[rows + 1] - time_bounds[rows],
        )
        room = np.minimum(use_bounds[rows + 1] - use_bounds[rows], self._max_terms)
        records["term_start"], records["term_count"] = np.cumsum(room) - room, room
        items = Items(records, np.empty(room.sum(), TERM), np.frombuffer(features.times, TIME).copy())

        spelled = np.full((len(rows), SPELLED_TERMS), -1, np.int32)
        done = 0
        while done < len(rows):
            if self._uses_rarity:
                # A short run of a large envelope, as between two retractions, has few of its words.
                run = uses["spelled"][use_bounds[rows[done]] : use_bounds[rows[-1] + 1]]
                self._rarity.prepare(
                    vocabulary["key"][run] if len(run) < len(vocabulary) else vocabulary["key"]
                )
            statistics = self._rarity.table, self._rarity.totals, self._uses_rarity
            done = _weigh(items, spelled, done, rows, counted, use_bounds, uses, vocabulary, *statistics)
        text = _spell(spelled, vocabulary, np.frombuffer(features.spellings, np.uint8))
        return items, text.tobytes().split(b"\0")[:-1]

    def save(self, writer: RowWriter | None) -> None:
        self._rarity.save(writer)

    def load(self, reader: RowReader) -> None:
        self._rarity.load(reader)

    def erase(self, writer: RowWriter) -> None:
        self._rarity.erase(writer)


@kernel
def _weigh(
    items: Items,
    spelled: Array,
    done: int,
    rows: Array,
    counted: Array,
    use_bounds: Array,
    uses: Array,
    vocabulary: Array,
    table: Array,
    totals: Array,
    uses_rarity: bool,
) -> int:
    """Goes on from `done` until the counts are due to age, and returns how far it got."""
    keys, values = np.empty(MAX_DISTINCT_TERMS, np.uint32), np.empty(MAX_DISTINCT_TERMS, np.int64)
    for index in range(done, len(rows)):
        if totals[0] >= AGEING_ARTICLES:
            return index
        own = uses[use_bounds[rows[index]] : use_bounds[rows[index] + 1]]
        total = 0
        for at, use in enumerate(own):
            word = vocabulary[use["spelled"]]
            keys[at], values[at] = word["key"], use["count"]
            total += use["count"]
            if uses_rarity:
                values[at] *= rarity_of(table, totals, word["key"], word["prior"], counted[index])
        totals[0] += uses_rarity and counted[index]

        record = items.records[index]
        kept = quantise(keys[: len(own)], values[: len(own)], wide(record["term_count"]), record, items.terms)
        if uses_rarity:
            record["scale"] = 1 / np.sqrt(max(1, record["squares"]))
        else:
            record["scale"] /= max(1, total)
        for rank, position in enumerate(kept[:SPELLED_TERMS]):
            spelled[index, rank] = own[position]["spelled"]
    return len(rows)


@kernel
def _spell(spelled: Array, vocabulary: Array, spellings: Array) -> Array:
    """Each article's spellings, and then a zero byte."""
    size = len(spelled)
    for word in spelled.ravel():
        if word >= 0:
            size += vocabulary[word]["spelling_end"] - (vocabulary[word - 1]["spelling_end"] if word else 0)
    text = np.zeros(size, np.uint8)
    at = 0
    for words in spelled:
        for word in words:
            if word >= 0:
                for byte in range(
                    vocabulary[word - 1]["spelling_end"] if word else 0, vocabulary[word]["spelling_end"]
                ):
                    text[at] = spellings[byte]
                    at += 1
        at += 1
    return text
