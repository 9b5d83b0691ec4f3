"""How the CPU time and the memory of reading a table grow at ten times its size, in each format.

Each reading has a process of its own. What a table of two rows costs there, which is starting up, is taken off.
"""

import argparse
import json
import os
import subprocess
import sys

from bench.datasets.tables import parts
from bench.report import print_table
from tests.sample_files import TABLE_BUILDERS

# The peak that the kernel reports to a parent would include the parent's own, from before the fork.
_READ = """
import json, pathlib, re, sys, time
from recalld.formats.documents import _serve_parent
_serve_parent(sys.argv[1], "bytes")
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print("\\n", json.dumps([time.process_time(), int(peak) / 1000]))
"""


def cost(format: str, rows: int, runs: int) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of the fastest run."""
    content, env = TABLE_BUILDERS[format](parts(rows).as_saved), os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    costs = []
    for _ in range(runs):
        output = subprocess.check_output([sys.executable, "-c", _READ, format], input=content, env=env)
        document, (seconds, megabytes) = map(json.loads, output.splitlines())
        assert "passages" in document, document
        costs.append((seconds, megabytes))
    return min(costs)


def growth(format: str, rows: int, runs: int) -> dict[str, object]:
    (start, base), *sizes = (cost(format, count, runs) for count in (2, rows, 10 * rows))
    (seconds, megabytes), (more_seconds, more_megabytes) = ((time - start, peak - base) for time, peak in sizes)
    return {
        "format": format,
        "CPU s": seconds,
        "at 10x": more_seconds,
        "time grows": more_seconds / seconds,
        "MB": megabytes,
        "MB at 10x": more_megabytes,
        "memory grows": more_megabytes / megabytes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--formats", nargs="+", choices=TABLE_BUILDERS, default=TABLE_BUILDERS)
    arguments = parser.parse_args()
    print_table(
        f"Reading {arguments.rows:,} rows",
        (growth(each, arguments.rows, arguments.runs) for each in arguments.formats),
        2,
    )


if __name__ == "__main__":
    main()
