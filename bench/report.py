"""What every benchmark's command line and output share."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the public data sets")
    parser.add_argument("--half", choices=["fit", "report"], default="report", help="tune on `fit` alone")
    return parser


def print_table(title: str, rows: Iterable[Mapping[str, Any]], digits: int = 1) -> None:
    """Print a Markdown table whose columns are the rows' keys."""
    table = tabulate(list(rows), headers="keys", tablefmt="github", floatfmt=f",.{digits}f", intfmt=",")
    print(f"\n{title}\n\n{table}", flush=True)


def ms(seconds: Sequence[float], percentile: int) -> float:
    return 1000 * float(np.percentile(seconds, percentile))


def exit_with_faults(faults: Sequence[str]) -> None:
    """End with a failure if there are any."""
    if faults:
        raise SystemExit("\n".join([f"\n{len(faults)} faults:", *faults[:20]]))
