"""What `recalld hook` adds to a coding agent's turn, from the start of its process to the end."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from bench.facts import made_up_facts
from bench.report import ms, print_table
from bench.service import environment, serve

ROOT = Path(__file__).parents[1]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    texts = iter(made_up_facts(options.memories + 2 * options.rounds))
    wall, cpu = defaultdict(list), defaultdict(list)
    with serve() as service:
        stored = [{"user_id": "u", "text": next(texts)} for _ in range(options.memories)]
        service.client.post("/v1/memories/batch", {"memories": stored})
        env = environment(service.data_dir, url=service.url) | {"XDG_CACHE_HOME": str(service.data_dir)}
        for _ in range(options.rounds):
            fields = {"prompt": f"Is it true that {next(texts)[:-1]}?", "last_assistant_message": next(texts)}
            for name in ("Python alone", "SessionStart", "UserPromptSubmit", "Stop"):
                event = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(ROOT), **fields}).encode()
                arguments = ["-c", ""] if name == "Python alone" else ["-m", "recalld", "hook", "--user", "u"]
                started, spent = time.perf_counter(), children_cpu()
                output = subprocess.check_output([sys.executable, "-P", *arguments], input=event, env=env)
                wall[name].append(time.perf_counter() - started)
                cpu[name].append(children_cpu() - spent)
                if b"systemMessage" in output:
                    raise SystemExit(output.decode())
    rows = [
        {"ms": name, "p50": ms(taken, 50), "p95": ms(taken, 95), "the hook's own CPU, p50": ms(cpu[name], 50)}
        for name, taken in wall.items()
    ]
    print_table("One run of the hook", rows)


if __name__ == "__main__":
    main()
