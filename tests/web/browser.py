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
    """Wait until every result is shown."""
    page.wait_for_selector("#cutout img[src]")
    page.wait_for_selector("main[aria-busy=false]")
    page.wait_for_selector("[aria-busy=true]", state="detached")
