"""Time the memory page in Chromium: for an owner of about 500 records, and for one with 100,000 more.

Each step runs from the click or key to the frame that shows its result. The stores are those of `bench.scale`.
They are filled past the graph, so in the large one each visit to the graph also pays for reading part of that backlog.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from playwright.sync_api import Page

from bench.browser import chromium, sign_in
from bench.facts import made_up_facts
from bench.report import data_parser, print_table
from bench.scale import Stores
from bench.service import KEY, Service, serve

VIEWS = ("disputes", "profile", "chats", "graph", "memories")
# Playwright's own waits poll ever more slowly, which would show in the times.
TIMED = """async ({hash, click, type, ready}) => {
  const frame = () => new Promise(requestAnimationFrame);
  const started = performance.now();
  if (hash) await new Promise((done) => { addEventListener("hashchange", done, {once: true}); location.hash = hash; });
  while (ready && !document.querySelector(ready)) await frame();
  if (click) document.querySelector(click).click();
  if (type) {
    const input = document.querySelector("input[type=search]");
    input.value = type;
    input.form ? input.form.requestSubmit() : input.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
  }
  await new Promise((done) => setTimeout(done));
  do await frame(); while (document.querySelector("[aria-busy], [aria-disabled], .loading"));
  const failure = document.querySelector(".empty[role=alert], .notice.failed");
  if (failure) throw new Error(failure.textContent);
  return performance.now() - started;
}"""


def one_visit(page: Page, owner: str, question: str) -> dict[str, float]:
    def at(view: str) -> str:
        return f"#/{view}?{urlencode({'user': owner})}"

    times = {view: page.evaluate(TIMED, {"hash": at(view)}) for view in VIEWS}
    times["show more"] = page.evaluate(TIMED, {"click": ".more button"})
    times["open a memory"] = page.evaluate(TIMED, {"hash": page.locator("a.title").first.get_attribute("href")})
    times["search"] = page.evaluate(TIMED, {"type": question})
    page.evaluate(TIMED, {"hash": at("chats")})
    times["search chats in vain"] = page.evaluate(TIMED, {"type": "zzyzx"})
    times["owners"] = page.evaluate(TIMED, {"hash": "#/owners"})
    page.evaluate(TIMED, {"hash": at("query")})
    times["try a query"] = page.evaluate(TIMED, {"type": question})
    started = time.perf_counter()
    page.reload()
    page.evaluate(TIMED, {"ready": "h1"})
    return times | {"reload the page": 1000 * (time.perf_counter() - started)}


def measure(page: Page, service: Service, stores: Stores, visits: int) -> dict[str, float]:
    owner = stores.chat.id
    sign_in(page, service.url, KEY)
    runs = [one_visit(page, owner, question.text) for question in stores.chat.questions[:visits]]
    return {step: median(run[step] for run in runs) for step in runs[0]}


@contextmanager
def on_a_copy(stores: Stores, name: str) -> Iterator[Service]:
    """The small store holds events alone, and adding memories to it would change what `bench.scale` measures."""
    with TemporaryDirectory() as scratch:
        shutil.copytree(stores.folder(name), scratch, dirs_exist_ok=True)
        with serve(Path(scratch)) as service:
            memories = [{"user_id": stores.chat.id, "text": fact} for fact in made_up_facts(100)]
            service.client.post("/v1/memories/batch", {"memories": memories})
            yield service


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--stores", type=Path, required=True, help="the folder that keeps the filled stores")
    parser.add_argument("--own", type=int, default=100_000)
    parser.add_argument("--visits", type=int, default=5)
    parser.set_defaults(others=0, postgres=False)
    arguments, columns = parser.parse_args(), {}
    with ExitStack() as stack, chromium() as browser:
        stores = Stores(arguments, stack)
        for name in ("small", "owner"):
            stores.fill(name)
            with on_a_copy(stores, name) as service, browser.new_page() as page:
                columns[stores.label(name)] = measure(page, service, stores, arguments.visits)
    steps = next(iter(columns.values()))
    rows = [{"step": step} | {label: times[step] for label, times in columns.items()} for step in steps]
    print_table(f"Median ms of {arguments.visits} visits, with 100 more memories in each store", rows, digits=0)


if __name__ == "__main__":
    main()
