"""Times `newsloom report` on a file of messages, then its page in the Chromium on PATH.

python benchmarks/report_page.py MESSAGES
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

# Each is timed with the layout that it causes, in this order.
ACTIONS = {
    "list every event": "view=events",
    "first search": "view=events&q=b",
    "next letter": "view=events&q=ba",
    "whole words": "view=events&q=central+bank",
    "order by growth": "view=events&sort=growing",
    "open the largest topic": "view=topics",
}
NAVIGATE = """fragment => {
    const start = performance.now();
    history.pushState(null, "", "#" + fragment);
    dispatchEvent(new Event("hashchange"));
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""


def main(messages):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        output = Path(folder, "report.html")
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "newsloom", "report", messages, "-o", output], check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"write: {time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
            f"{usage.ru_maxrss / 1024:.0f} MiB of memory, a page of {output.stat().st_size / 1e6:.1f} MB"
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page()
        page.goto(output.as_uri())
        page.wait_for_selector(".row", timeout=120_000)
        print(f"open: {page.evaluate('performance.now()'):.0f} ms ({page.inner_text('#totals')})")
        for name, fragment in ACTIONS.items():
            print(f"{name}: {page.evaluate(NAVIGATE, fragment):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
