"""Write and erase thousands of marked strings, scrub, and search the data folder's bytes for them."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from functools import partial

from bench.marks import marks_on_disk
from bench.report import exit_with_faults, print_table
from bench.restoring import restoring
from bench.service import Service, serve
from bench.workload import Worker, faults_of

CLIENTS = 2


def run(service: Service, marks: int, restores: int = 0) -> tuple[dict[str, int], list[str]]:
    """Return the counts and the faults.

    The counts of kept marks, and of marks before the scrub, show that the search works. The work is done in rounds,
    and every second round is undone by a restore.
    """
    workers, rounds = [Worker(f"owner-{number}", 0) for number in range(CLIENTS)], 2 * restores + 1
    for number in range(1, rounds + 1):
        undoing = nullcontext() if number % 2 else restoring(service.data_dir, workers)
        with undoing, ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(partial(write, service, marks * number // rounds // CLIENTS), workers))
        for worker in workers:
            worker.check(service.client)
    before = marks_on_disk(service.data_dir)
    workers[0].say(service.client)
    workers[0].scrub(service.client)
    after = marks_on_disk(service.data_dir)
    kept = {record.mark for worker in workers for record in worker.kept}
    left = [record for worker in workers for record in worker.erased if record.mark in after]
    erased = {record.mark for worker in workers for record in worker.erased}
    counts = {"kept": len(kept), "kept, found": len(kept & after), "erased": len(erased)}
    counts |= {"erased, found before the scrub": len(erased & before), "erased, found after it": len(left)}
    return counts, faults_of(workers) + [f"Still in the files: {record}" for record in left]


def write(service: Service, marks: int, worker: Worker) -> None:
    worker.most_messages = 30
    worker.weights |= {worker.scrub: 0, worker.consolidate: 0.2, worker.erase_owner: 0.2, worker.erase_chat: 12}
    worker.weights |= {worker.erase_one: 40, worker.ask: 2, worker.ask_for_context: 2, worker.browse: 1}
    worker.weights |= {worker.look_for_erased: 0.2}
    with closing(service.connect()) as client:
        while worker.writes < marks and not worker.faults:
            worker.step(client)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--marks", type=int, default=10_000)
    parser.add_argument("--restores", type=int, default=2)
    arguments = parser.parse_args()
    with serve(scrub_seconds="1e6") as service:
        counts, faults = run(service, arguments.marks, arguments.restores)
    print_table("Marked strings in the data folder", [counts])
    exit_with_faults(faults)


if __name__ == "__main__":
    main()
