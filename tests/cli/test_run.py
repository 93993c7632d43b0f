import gzip
import json
import os
import pty
import subprocess
from contextlib import suppress

from newsloom import View, cluster, decode_message
from newsloom.cli.files import EXAMPLE
from tests.cli.commands import NEWSLOOM, groups, newsloom, read_lines, write_lines


def test_the_example_shows_a_merge_and_a_topic_and_its_outputs_agree(tmp_path):
    messages, assignments = tmp_path / "messages.jsonl", tmp_path / "assignments.jsonl"
    messages.write_text("left over\n")
    result = newsloom("run", "--example", "--messages", messages, "--assignments", assignments)
    assert result.returncode == 0, result.stderr
    assert "Ferry Marisol runs aground" in result.stdout
    assert {"event-merged", "topic-created", "article-retracted"} <= {m["type"] for m in read_lines(messages)}

    view, lines = View(map(decode_message, messages.read_bytes().splitlines())), read_lines(assignments)
    assert len(lines) == sum(len(event.members) for event in view.events.values()) == 38
    for line in lines:
        topic = view.topic_of(line["event_id"])
        assert (view.event_of(line["article_id"]).id, topic and topic.id) == (
            line["event_id"],
            line["topic_id"],
        )
    assert (
        view.topic_of(view.event_of("ferry-1").id) is view.topic_of(view.event_of("inquiry-1").id) is not None
    )
    from_api = [{"article_id": a.article_id, "event_id": a.event_id} for a in cluster(read_lines(EXAMPLE))]
    assert groups(from_api) == groups(lines)


def test_standard_input_and_compressed_files_give_the_same_events(tmp_path):
    packed = tmp_path / "news.jsonl.gz"
    packed.write_bytes(gzip.compress(EXAMPLE.read_bytes()))
    piped = newsloom("run", "-", "--assignments", "-", stdin=EXAMPLE.read_text())
    assert piped.stdout == newsloom("run", packed, "--assignments", "-").stdout
    assert len([*map(json.loads, piped.stdout.splitlines())]) == 38
    assert "Articles: 39" in piped.stderr


def test_bad_lines_are_named_and_the_rest_is_finished(tmp_path):
    lines = EXAMPLE.read_text().splitlines()[:4]
    source = tmp_path / "news.jsonl"
    source.write_text("\n".join([lines[0], "{broken", lines[1], '{"id": "x"}', '{"title": "It is the"}']))
    result = newsloom("run", source, "--assignments", tmp_path / "out")
    assert result.returncode == 1
    assert [line.split(": ")[0] for line in result.stderr.splitlines()] == [f"{source}:2", f"{source}:4"]
    assert len(read_lines(tmp_path / "out")) == 3


def test_articles_past_a_limit_are_named(tmp_path):
    records = [{"title": "Ferry aground", "language": "en", "stream": name} for name in "abc"]
    result = newsloom("run", write_lines(tmp_path / "news.jsonl", records), "--set", "max_streams=2")
    assert result.returncode == 1
    assert "news.jsonl:3" in result.stderr
    assert "max_streams" in result.stderr


def test_a_failed_run_leaves_existing_files_alone(tmp_path):
    source = write_lines(tmp_path / "news.jsonl", [{"title": "Ferry aground"}])
    before = source.read_text()
    for arguments, cause in [((source,), "also an input"), ((tmp_path / "missing",), "missing")]:
        result = newsloom("run", *arguments, "--messages", source)
        assert (result.returncode, source.read_text()) == (2, before)
        assert cause in result.stderr
        assert "Traceback" not in result.stderr


def test_a_terminal_gets_a_progress_bar_and_none_of_an_articles_control_characters(tmp_path):
    record = {"title": "Ferry \x1b]0;owned\x07 \x9b31m \u202eaground", "language": "en", "plain_text": True}
    source = write_lines(tmp_path / "news.jsonl", [record])
    ours, theirs = pty.openpty()
    command = [*NEWSLOOM, "run", source, "--messages", "-"]
    output = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError):  # how Linux reports the end of a terminal's output
            while chunk := os.read(ours, 4096):
                output += chunk
    shown = output.decode()
    assert "Clustering" in shown
    assert "aground" in shown
    assert not any(active in shown for active in ("\x1b]", "\x07", "\x9b", "\u202e"))


def test_inspect_shows_terms_mentions_and_entities():
    text = "The ferries struck rocks yesterday. Yesterday was foggy, as was 2 January."
    record = {"id": "a", "title": "Ferry aground", "text": text, "published_at": "2024-05-07T00:30:00+02:00"}
    found = json.loads(newsloom("inspect", stdin=json.dumps(record)).stdout)
    assert (found["article_id"], found["language"]) == ("a", "en")
    assert {"ferri", "aground"} <= found["terms"].keys()
    assert "the" not in found["terms"]
    assert [(m["text"], m["first"], m["last"]) for m in found["mentions"]] == [
        ("yesterday", "2024-05-06", "2024-05-06"),
        ("Yesterday", "2024-05-06", "2024-05-06"),
        ("2 January", "2024-01-02", "2024-01-02"),
    ]
    assert found["time_entities"] == [{"first": "2024-05-06", "last": "2024-05-06", "count": 2}]
