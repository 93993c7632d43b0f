"""Starts commands by forking a process that has its imports done and its kernels loaded.

That takes a fraction of a second, where a new interpreter takes several.
"""

import multiprocessing
import os
import subprocess
import sys

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.streaming.warm"])


class Forked:
    """As much of `subprocess.Popen` as the tests use. `prepare` is called first, in the child."""

    def __init__(self, arguments, environment, log, prepare=None):
        self._process = _context.Process(
            target=_run, args=(arguments, environment, log, prepare), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("newsloom", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()


def _run(arguments, environment, log, prepare):
    from newsloom.cli.main import main

    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.environ.clear()
    os.environ.update(environment)
    if prepare:
        prepare()
    sys.exit(main(arguments))
