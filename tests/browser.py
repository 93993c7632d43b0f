"""A real browser for tests: the Chromium on PATH, driven by Playwright."""

import shutil
from urllib.parse import urlsplit

import pytest

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_LOCAL_HOSTS = (None, "127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def browser():
    """One per module: while Playwright runs, its event loop keeps other tests from starting theirs."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.skip("NO BROWSER: the pages are untested. Install Chromium (apt-get install chromium).")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh tab. A script error, a policy breach or a request to another host fails the test."""
    from playwright.sync_api import expect

    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def refuse(route):
        faults.append(f"requested {route.request.url}")
        route.abort()

    expect.set_options(timeout=20_000)
    context = browser.new_context(viewport={"width": 1360, "height": 860}, locale="en-GB", timezone_id="UTC")
    context.route(lambda url: urlsplit(url).hostname not in _LOCAL_HOSTS, refuse)
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", note_breach)
    yield tab
    context.close()
    assert not faults
