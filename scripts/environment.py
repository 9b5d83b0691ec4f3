"""Make a virtual environment that holds this checkout, and renew it when its requirements change."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prepare(name, requirement, pinned=False):
    """Return the folder of the environment's programs. `pinned` takes the versions in constraints.txt."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything has checked the version)
        sys.exit(
            f"recalld needs Python 3.11 or later, and {sys.executable} is older. Run this script with a newer one."
        )
    programs = ROOT / name / ("Scripts" if os.name == "nt" else "bin")
    receipt, wanted = ROOT / name / "installed-for.toml", (ROOT / "pyproject.toml").read_bytes()
    if pinned:
        wanted += (ROOT / "constraints.txt").read_bytes()
    if not receipt.exists() or receipt.read_bytes() != wanted:
        print(f"Installing recalld into {name}", flush=True)
        run(sys.executable, "-m", "venv", name)
        install = [programs / "python", "-m", "pip", "install", "--editable", requirement]
        if not (pinned and install_pinned(install)):
            run(*install)
        receipt.write_bytes(wanted)
    return programs


def install_pinned(install):
    """Return whether the pinned versions were installed. A newer Python or another platform may lack their wheels."""
    if subprocess.call([*install, "--constraint", "constraints.txt", "--only-binary", ":all:"], cwd=ROOT) == 0:
        return True
    print("The versions in constraints.txt did not install here. Trying those that pyproject.toml allows.", flush=True)
    return False


def run(*command):
    """Run in the checkout, and stop at a failure."""
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)
