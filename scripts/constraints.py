"""Renew constraints.txt with the newest versions that pyproject.toml allows. Run it as the image runs: Linux, 3.11."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEAD = """\
# The versions that the image and scripts/serve install: recalld[mcp,pdf,postgresql], resolved for Python 3.11 on Linux.
# Renew them with: python3.11 scripts/constraints.py
"""


def constraints(report: dict) -> str:
    """Turn pip's installation report into a constraints file. It keeps names and versions, and no addresses."""
    packages = (each["metadata"] for each in report["install"])
    versions = {re.sub(r"[-_.]+", "-", package["name"]).lower(): package["version"] for package in packages}
    return HEAD + "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()) if name != "recalld")


if __name__ == "__main__":
    dry_run = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
    report = json.loads(subprocess.check_output([*dry_run, ".[mcp,pdf,postgresql]"], cwd=ROOT))
    (ROOT / "constraints.txt").write_text(constraints(report), encoding="utf-8")
