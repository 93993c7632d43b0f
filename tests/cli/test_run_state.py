import random
import signal
import subprocess
import sys
from datetime import timedelta

import pytest

from newsloom import View, decode_message
from newsloom.cli.files import EXAMPLE
from tests.cli.commands import groups, newsloom, read_lines, write_lines
from tests.engine.harness import START, words

# Forgets ids quickly, so that only the checkpoints can tell what a rerun has already done.
SETTINGS = [
    "--set",
    "hold_articles=300",
    "--set",
    "sweep_articles=200",
    "--set",
    "max_remembered_articles=10",
]
KILLER = """
import os, sys
from newsloom.cli.main import main
from newsloom.offline.output import Output
from newsloom.state.local import LocalState

point, countdown = sys.argv[1], int(sys.argv[2])
commit, write = LocalState.commit, Output.write

def reached(here):
    global countdown
    countdown -= here == point
    return countdown == 0

def die():
    os.kill(os.getpid(), 9)

def committing(state, rows):
    if reached("before commit"): die()
    commit(state, rows)
    if reached("after commit"): die()

def writing(output, lines, sync=False):
    if lines and reached("while writing"):
        write(output, lines[: len(lines) // 3])
        die()
    write(output, lines, sync)

LocalState.commit, Output.write = committing, writing
main(sys.argv[3:])
"""


def outputs(folder):
    return [
        "--state",
        folder / "state",
        "--messages",
        folder / "messages",
        "--assignments",
        folder / "assignments",
    ]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    rng = random.Random(1)
    records = [
        {
            "id": f"a{number}",
            "text": words(number // 6 * 5 + rng.randrange(14) for _ in range(12)),
            "language": "en",
            "published_at": (START + timedelta(hours=number)).isoformat(),
        }
        for number in range(3300)
    ]
    return write_lines(tmp_path_factory.mktemp("input") / "news.jsonl", records)


def test_reruns_after_kill_9_neither_lose_nor_repeat_a_message(source, tmp_path):
    steady, killed = tmp_path / "steady", tmp_path / "killed"
    assert newsloom("run", source, *SETTINGS, *outputs(steady)).returncode == 0
    arguments = ["run", source, *SETTINGS, *outputs(killed)]
    for point, count in [
        ("while writing", 1),
        ("before commit", 3),
        ("after commit", 1),
        ("while writing", 3),
    ]:
        result = subprocess.run([sys.executable, "-c", KILLER, point, str(count), *arguments], timeout=300)
        assert result.returncode == -signal.SIGKILL
    for _ in range(2):
        assert newsloom(*arguments).returncode == 0
        assert (killed / "messages").read_bytes() == (steady / "messages").read_bytes()
        assert groups(read_lines(killed / "assignments")) == groups(read_lines(steady / "assignments"))
    assert len(read_lines(killed / "assignments")) == 3300


def test_a_second_file_continues_the_first_unless_the_method_changed(tmp_path):
    records = read_lines(EXAMPLE)
    for part in (records[:5], records[5:]):
        assert newsloom("run", write_lines(tmp_path / "part.jsonl", part), *outputs(tmp_path)).returncode == 0
    view = View(map(decode_message, (tmp_path / "messages").read_bytes().splitlines()))
    assert view.event_of("ferry-1") is view.event_of("ferry-5")
    assert sorted(sorted(event.members) for event in view.events.values()) == groups(
        read_lines(tmp_path / "assignments")
    )

    refused = newsloom("run", "--example", "--set", "events.horizon_days=3", *outputs(tmp_path))
    assert refused.returncode == 2
    assert "events.horizon_days was" in refused.stderr
