"""A virtual environment for each peer, made on first use."""

import subprocess
import venv
from collections.abc import Sequence
from pathlib import Path

# Installed ahead of a peer that needs torch, so that a CPU build offered by pip's configuration is the one taken.
TORCH = ["torch==2.13.0"]


def python_with(folder: Path, *installs: Sequence[str]) -> str:
    """The interpreter of an environment in which each list of requirements was installed in turn."""
    python, receipt = folder.absolute() / "bin" / "python", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text() != repr(installs):
        print(f"Installing into {folder}", flush=True)
        venv.create(folder, with_pip=True, symlinks=True)
        for requirements in installs:
            subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements], check=True)
        receipt.write_text(repr(installs))
    return str(python)
