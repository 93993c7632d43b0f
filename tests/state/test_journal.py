import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsloom.errors import StateError
from newsloom.state import journal as journal_module
from newsloom.state.journal import CHUNK_BYTES, DamagedJournal, Journal


def write(store, records):
    for key, value in records.items() if isinstance(records, dict) else records:
        if value is None:
            store.pop(key, None)
        else:
            store[key] = value
    return store


def opened(store):
    journal = Journal(store)
    return journal, dict(journal.load())


@pytest.fixture
def tiny(monkeypatch):
    """Makes small examples chunk and copy forward."""
    monkeypatch.setattr(journal_module, "CHUNK_BYTES", 40)
    monkeypatch.setattr(journal_module, "_SLACK_BYTES", 0)
    monkeypatch.setattr(journal_module, "_ENTRY_COST", 10)


changes = st.dictionaries(st.sampled_from([bytes([n]) for n in range(8)]), st.none() | st.binary(max_size=60))


@given(st.lists(st.tuples(changes, st.none() | st.integers(0, 6)), max_size=25))
def test_a_crash_after_any_record_leaves_the_old_state_or_the_new(tiny, steps):
    store = {b"not the journal's": b"x"}
    journal, expected = opened(store)
    for number, (rows, written) in enumerate(steps):
        length = journal.length
        records = journal.append(rows, note=b"%d" % number)
        write(store, records[:written])
        reloaded, found = opened(store)
        if all(value is None for _, value in records[len(records[:written]) :]):
            write(expected, rows)
            assert (reloaded.length, reloaded.note) == (length + 1, b"%d" % number)
        assert found == expected
        if written is not None:
            journal = reloaded
    assert store[b"not the journal's"] == b"x"


@given(st.lists(changes, max_size=12), changes, st.lists(changes, min_size=1, max_size=12), st.data())
def test_a_stale_writer_cannot_harm_its_successor(tiny, before, stale_rows, after, data):
    store = {}
    stale, expected = opened(store)
    for rows in before:
        write(store, stale.append(rows))
        write(expected, rows)
    late = stale.append(stale_rows)
    successor, _ = opened(store)
    wakes_at = data.draw(st.integers(0, len(after)))
    for number, rows in enumerate([*after, {}]):
        write(store, successor.append(rows))
        write(expected, rows)
        if number == wakes_at:
            write(store, late)
    assert opened(store)[1] == expected


@pytest.mark.parametrize("rows_a_step", [0, 1, 200])
def test_the_store_stays_in_proportion_to_the_live_rows(rows_a_step):
    chance = random.Random(1)
    store = {}
    journal, _ = opened(store)
    expected = {b"old%d" % n: chance.randbytes(500) for n in range(2000)}
    write(store, journal.append(expected))
    written = 0
    for step in range(200 if rows_a_step > 1 else 3000):
        rows = {b"new%d" % chance.randrange(2000): chance.randbytes(500) for _ in range(rows_a_step)}
        if step % 50 == 0:
            journal, _ = opened(store)
        records = journal.append(rows)
        written += sum(len(value or b"") for _, value in records)
        write(store, records)
        write(expected, rows)
        assert len(store) < 1500
    assert sum(map(len, store.values())) < 4 * sum(map(len, expected.values()))
    assert written < 30e6 + 2 * 200 * 500 * rows_a_step
    assert opened(store)[1] == expected


def test_deleting_every_row_frees_the_store():
    store = {}
    journal, _ = opened(store)
    rows = {b"%d" % n: bytes(5000) for n in range(1000)}
    for each in (rows, dict.fromkeys(rows), {}, {}):
        write(store, journal.append(each))
    assert sum(map(len, store.values())) < 100
    assert journal.live_bytes == 0


def test_a_row_of_several_megabytes_is_chunked():
    rows = {b"large": random.Random(1).randbytes(3_000_000)}
    store = write({}, opened({})[0].append(rows))
    assert max(map(len, store.values())) == CHUNK_BYTES
    assert opened(store)[1] == rows


@pytest.mark.parametrize(("damage", "words"), [(None, "is missing"), (b"other bytes", "has been altered")])
def test_damage_is_reported_and_never_loaded(damage, words):
    store = {}
    journal, _ = opened(store)
    for name in (b"a", b"b"):
        write(store, journal.append({name: b"1"}))
    write(store, {min(store): damage})
    with pytest.raises(DamagedJournal, match=f"entry 0 .* {words}"):
        opened(store)


def test_an_unknown_format_is_refused(monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(journal_module, "FORMAT", 2)
        store = write({}, opened({})[0].append({b"a": b"1"}))
    with pytest.raises(StateError, match="format 2"):
        opened(store)
