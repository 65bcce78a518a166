"""A page in the machine's own Chromium."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextlib.contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


def settle(page):
    """Wait until the page has nothing more to fetch."""
    page.wait_for_selector("#editor:not([hidden])")
    page.wait_for_selector("main[aria-busy=false]", timeout=120_000)
