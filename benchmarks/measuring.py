"""Times a whole command, with its child processes. Linux only."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

NEWSLOOM = [sys.executable, "-m", "newsloom"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak of the processes' summed resident memory, so shared libraries count twice


def resident_kibibytes(pid):
    with suppress(OSError, IndexError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])
        return own + sum(map(resident_kibibytes, children))
    return 0


def measure(*command, environment=None):
    samples, has_ended = [], threading.Event()

    def keep_watching():
        while not has_ended.wait(0.05):
            samples.append(resident_kibibytes(process.pid))

    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, env=environment)
    threading.Thread(target=keep_watching).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    has_ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} ended with status {process.returncode}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(samples, default=0) * 1024 / 1e9)


def median(costs):
    return sorted(costs)[len(costs) // 2]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_table(title, headings, rows):
    print(f"\n{title}\n")
    print_row(*headings)
    print("|---" * len(headings) + "|")
    for row in rows:
        print_row(*(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row))
