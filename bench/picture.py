"""Retake the README's picture: the demo's user on the memory page. It looks best with the font Inter installed."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.browser import chromium, sign_in
from bench.service import KEY, serve

PICTURE = Path(__file__).parents[1] / "docs" / "page.png"


def main() -> None:
    with TemporaryDirectory() as folder, serve(Path(folder)) as service, chromium() as browser:
        subprocess.run([sys.executable, "-m", "recalld", "demo", "--url", service.url, "--key", KEY], check=True)
        page = browser.new_page(viewport={"width": 1360, "height": 860})
        sign_in(page, service.url, KEY, "memories?user=recalld-demo")
        page.locator("a.title", has_text="Lyon").click()
        page.get_by_role("img", name="Decay curve").wait_for()
        page.wait_for_load_state("networkidle")
        page.evaluate("scrollTo(0, 0)")
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE, animations="disabled")


if __name__ == "__main__":
    main()
