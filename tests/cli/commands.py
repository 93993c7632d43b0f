import json
import subprocess
import sys

NEWSLOOM = [sys.executable, "-m", "newsloom"]


def newsloom(*arguments, stdin=None, **options):
    command = [*NEWSLOOM, *map(str, arguments)]
    return subprocess.run(command, input=stdin or "", capture_output=True, text=True, timeout=300, **options)


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def groups(assignments):
    events = {}
    for line in assignments:
        events.setdefault(line["event_id"], []).append(line["article_id"])
    return sorted(map(sorted, events.values()))
