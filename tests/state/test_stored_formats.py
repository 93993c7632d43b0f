"""What an earlier release stored must open whole. Never rewrite a fixture.

For a new format, add one: `python -m tests.state.test_stored_formats`.
"""

import lzma
import random
from pathlib import Path

import msgspec
import pytest

from newsloom import View, decode_message, encode_message
from newsloom.engine.envelope import decode_input, encode_input
from newsloom.engine.rows import STATE_FORMAT, Kind, RowWriter
from newsloom.engine.steps import Tick
from newsloom.errors import StateError
from newsloom.state.journal import Journal
from tests.clustering.oracle import assert_exact
from tests.engine.harness import Harness, extractor_for, retraction
from tests.engine.test_properties import PROFILES, history, play

FIXTURES = Path(__file__).parent / "fixtures"


class Fixture(msgspec.Struct):
    settings: dict
    journal: dict[bytes, bytes]
    messages: list[bytes]  # all that had been sent
    stats: dict
    resent: bytes  # an envelope of articles that are held, remembered or retracted
    unseen: list[bytes]  # a tick, and an envelope of new articles


def opened(path):
    fixture = msgspec.msgpack.decode(lzma.decompress(path.read_bytes()), type=Fixture)
    harness = Harness(**fixture.settings)
    harness.rows, harness.view = (
        dict(Journal(fixture.journal).load()),
        View(map(decode_message, fixture.messages)),
    )
    harness.reload()
    return fixture, harness


@pytest.mark.parametrize("name", ["format-1-news", "format-1-paper"])
def test_a_stored_state_opens_whole_and_goes_on(name):
    fixture, harness = opened(FIXTURES / f"{name}.xz")
    assert fixture.stats.items() <= msgspec.to_builtins(harness.engine.stats()).items()
    harness.assert_view_matches()
    assert set(+harness.step(decode_input(fixture.resent)).outcomes) == {"repeat"}
    for stored in fixture.unseen:
        harness.step(decode_input(stored))
        harness.assert_view_matches()
    assert harness.messages
    for stream in harness.streams():
        assert_exact(stream.events.layer.hierarchy)
        assert_exact(stream.topics.layer.hierarchy)


def test_an_unknown_format_is_refused():
    _, harness = opened(FIXTURES / "format-1-news.xz")
    RowWriter(harness.rows, 0).put(Kind.ENGINE, 0, STATE_FORMAT + 1)
    with pytest.raises(StateError, match="use the release that wrote it"):
        harness.reload()
    with pytest.raises(StateError, match="envelope format"):
        decode_input(b"\xff" + encode_input(Tick())[1:])


def write_fixture(profile):
    rng, harness = random.Random(5), Harness(**PROFILES[profile])
    store = {}
    journal = Journal(store)

    def commit(step, _):
        for key, value in journal.append(step.rows):
            store.pop(key) if value is None else store.update({key: value})

    articles = history(rng, 110, changes=False)
    play(
        harness,
        [*articles[:80], Tick(), retraction(articles[79].id, stream=articles[79].stream)],
        rng,
        commit,
    )
    play(harness, articles[80:85], rng, commit)
    stats = msgspec.to_builtins(harness.engine.stats())
    assert all(stats.values())
    known = [
        a
        for a in articles[:85]
        if any(s.row.name == a.stream and s.versions_of(a.id) for s in harness.streams())
    ]
    extract = extractor_for(harness.settings.method).extract
    fixture = Fixture(
        PROFILES[profile] | msgspec.to_builtins(harness.settings.method),
        store,
        [*map(encode_message, harness.messages)],
        stats,
        encode_input(extract([*known, articles[79]])),
        [encode_input(Tick(at=1)), encode_input(extract(articles[85:]))],
    )
    with (FIXTURES / f"format-{STATE_FORMAT}-{profile}.xz").open("xb") as file:
        file.write(lzma.compress(msgspec.msgpack.encode(fixture)))


if __name__ == "__main__":
    for profile in ("news", "paper"):
        write_fixture(profile)
