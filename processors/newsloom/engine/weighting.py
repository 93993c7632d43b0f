"""Gives each arriving article its vector, which never changes afterwards."""

import numpy as np

from newsloom.clustering.explanation import SPELLED_TERMS
from newsloom.clustering.items import ITEM, TERM, TIME, Items, quantise
from newsloom.compiled import Array, kernel, prefetch, wide
from newsloom.engine.boilerplate import boilerplate
from newsloom.engine.envelope import Features
from newsloom.engine.rarity import AGEING_ARTICLES, RecentCounts, rarity_of
from newsloom.engine.rows import Kind, RowReader, RowWriter
from newsloom.hashing import home_row
from newsloom.settings.method import Method
from newsloom.text.terms import MAX_DISTINCT_TERMS, SPELLED, USE


class Weigher:
    """The stream's statistics advance article by article, so batching cannot change a vector."""

    def __init__(self, method: Method) -> None:
        self._uses_rarity = method.profile == "news"
        self._max_terms = method.max_terms if self._uses_rarity else MAX_DISTINCT_TERMS
        self._terms, self._passages = RecentCounts(Kind.RARITY), RecentCounts(Kind.PASSAGES)

    def weigh(
        self, features: Features, rows: Array, keys: Array, counted: Array, revised: Array
    ) -> tuple[Items, list[bytes]]:
        """The items for these rows, and the spellings of each one's heaviest terms, a line each.

        Only the `counted` rows add to the statistics. The `revised` ones replace an earlier version.
        """
        use_bounds, time_bounds = (
            np.frombuffer(b, np.int64) for b in (features.use_bounds, features.time_bounds)
        )
        uses, vocabulary = np.frombuffer(features.uses, USE), np.frombuffer(features.vocabulary, SPELLED)
        facts = (
            np.frombuffer(features.moments, np.int64),
            np.frombuffer(features.lags, np.int32),
            np.frombuffer(features.sources, np.uint32),
        )
        records, term_room = _describe(
            rows, keys, facts, use_bounds, time_bounds, self._max_terms, self._uses_rarity
        )
        items = Items(records, np.empty(term_room, TERM), np.frombuffer(bytearray(features.times), TIME))

        passage_bounds = np.frombuffer(features.passage_bounds, np.int64)
        passages = np.frombuffer(features.passages, np.uint32)
        counts = use_bounds, uses, vocabulary, passage_bounds, passages
        spelled = np.full((len(rows), SPELLED_TERMS), -1, np.int32)
        done = 0
        while done < len(rows):
            if self._uses_rarity:
                # A short run of a large envelope, as between two retractions, has few of its words.
                first, end = rows[done], rows[-1] + 1
                run = uses["spelled"][use_bounds[first] : use_bounds[end]]
                self._terms.prepare(
                    vocabulary["key"][run] if len(run) < len(vocabulary) else vocabulary["key"]
                )
                self._passages.prepare(passages[passage_bounds[first] : passage_bounds[end]])
            statistics = self._terms.table, self._terms.totals, self._passages.table, self._passages.totals
            done = _weigh(items, spelled, done, rows, counted, revised, counts, statistics, self._uses_rarity)
        text = _spell(spelled, vocabulary, np.frombuffer(features.spellings, np.uint8))
        return items, text.tobytes().split(b"\0")[:-1]

    def save(self, writer: RowWriter | None) -> None:
        self._terms.save(writer)
        self._passages.save(writer)

    def load(self, reader: RowReader) -> None:
        self._terms.load(reader)
        self._passages.load(reader)

    def erase(self, writer: RowWriter) -> None:
        self._terms.erase(writer)
        self._passages.erase(writer)


@kernel
def _describe(
    rows: Array,
    keys: Array,
    facts: tuple[Array, ...],
    use_bounds: Array,
    time_bounds: Array,
    max_terms: int,
    has_circumstances: bool,
) -> tuple[Array, int]:
    """Records that lack only their terms, and the room to allow for those."""
    moments, lags, sources = facts
    records, term_room = np.zeros(len(rows), ITEM), 0
    for index, row in enumerate(rows):
        record = records[index]
        record["key"] = record["first_arrival"] = record["last_arrival"] = keys[index]
        record["moment"] = record["earliest"] = record["latest"] = moments[row]
        record["articles"] = record["leaves"] = record["copies"] = 1
        if has_circumstances:
            record["lag"], record["source"] = lags[row], sources[row]
        record["time_start"], record["time_count"] = time_bounds[row], time_bounds[row + 1] - time_bounds[row]
        record["term_start"] = term_room
        record["term_count"] = min(use_bounds[row + 1] - use_bounds[row], max_terms)
        term_room += record["term_count"]
    return records, term_room


@kernel
def _weigh(
    items: Items,
    spelled: Array,
    done: int,
    rows: Array,
    counted: Array,
    revised: Array,
    counts: tuple[Array, ...],
    statistics: tuple[Array, ...],
    uses_rarity: bool,
) -> int:
    """Goes on from `done` until the counts are due to age, and returns how far it got."""
    use_bounds, uses, vocabulary, passage_bounds, passages = counts
    term_table, term_totals, passage_table, passage_totals = statistics
    keys, values = np.empty(MAX_DISTINCT_TERMS, np.uint32), np.empty(MAX_DISTINCT_TERMS, np.int64)
    kinds = np.empty(MAX_DISTINCT_TERMS, np.uint16)
    for index in range(done, len(rows)):
        if term_totals[0] >= AGEING_ARTICLES:
            return index
        row, is_counted = rows[index], uses_rarity and counted[index]
        own = uses[use_bounds[row] : use_bounds[row + 1]]
        own_passages = passages[passage_bounds[row] : passage_bounds[row + 1]]
        for use in own:
            prefetch(term_table, home_row(term_table, vocabulary[use["spelled"]]["key"]))
        dropped = boilerplate(own, own_passages, passage_table, passage_totals, is_counted, revised[index])
        total = 0
        for at, use in enumerate(own):
            word = vocabulary[use["spelled"]]
            keys[at], kinds[at], values[at] = word["key"], use["kind"], use["count"]
            total += use["count"]
            if uses_rarity:
                rarity = rarity_of(term_table, term_totals, word["key"], word["prior"], is_counted)
                values[at] *= rarity if use["passages"] & ~dropped else 0.0
        term_totals[0] += is_counted

        record = items.records[index]
        room = wide(record["term_count"])
        kept = quantise(keys[: len(own)], kinds, values[: len(own)], room, record, items.terms)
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
