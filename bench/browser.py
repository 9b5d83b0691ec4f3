"""The Chromium on PATH, driven by Playwright."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

# Without a GPU, imitating one costs more than drawing the page.
_FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (program := shutil.which("chromium")):
        raise SystemExit("Chromium is not on PATH. Install it, as with `apt-get install chromium`.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=_FLAGS) as browser:
        yield browser


def sign_in(page: Page, url: str, key: str, place: str = "") -> None:
    """`place` is the address's fragment, such as `memories?user=ada`."""
    page.goto(f"{url}/#/{place}")
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out", include_hidden=True).wait_for(state="attached")
