"""Make a virtual environment that holds this checkout, and renew it when its requirements change."""

import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEWEST_PYTHON = (3, 14)
PLATFORMS = (
    "It runs with Python 3.11 to 3.14 on Linux with glibc 2.28 or later (x86-64 or arm64), on macOS 14 or later with "
    "Apple silicon, and on Windows (x86-64). Elsewhere, use `docker compose up`."
)


def prepare(name, requirement, pinned=False):
    """Return the folder of the environment's programs. `pinned` takes the versions in constraints.txt."""
    programs = ROOT / name / ("Scripts" if os.name == "nt" else "bin")
    receipt, wanted = ROOT / name / "installed-for.toml", (ROOT / "pyproject.toml").read_bytes()
    if pinned:
        wanted += (ROOT / "constraints.txt").read_bytes()
    if not receipt.exists() or receipt.read_bytes() != wanted:
        if obstacle := unsupported(*this_platform()):
            sys.exit(f"recalld cannot be installed on {obstacle}. {PLATFORMS}")
        print(f"Installing recalld into {name}", flush=True)
        run(sys.executable, "-m", "venv", name)
        install = [programs / "python", "-m", "pip", "install", "--editable", requirement]
        if not (pinned and install_pinned(install)):
            run(*install)
        receipt.write_bytes(wanted)
    return programs


def this_platform():
    """Return Python's version, the system, Python's processor, and the version of glibc or macOS."""
    # On Windows, `platform.machine` names the real processor even to an emulated Python.
    machine = sysconfig.get_platform().replace("win-", "") if sys.platform == "win32" else platform.machine()
    library, version = platform.libc_ver()
    release = platform.mac_ver()[0] or (version if library == "glibc" else "")
    return sys.version_info[:2], sys.platform, machine, tuple(int(part) for part in release.split(".")[:2] if part)


def unsupported(python, system, machine, release):
    """Name what onnxruntime or another dependency has no wheels for, or return None."""
    if not (3, 11) <= python <= NEWEST_PYTHON:
        return f"Python {python[0]}.{python[1]}"
    if system == "darwin":
        if machine != "arm64":
            return "an Intel Mac, or a Python that was built for one"
        return "macOS before 14" if release < (14,) else None
    if (system, machine) not in {("linux", "x86_64"), ("linux", "aarch64"), ("win32", "amd64")}:
        return f"{'Windows' if system == 'win32' else system} for {machine}"
    return "Linux without glibc 2.28, such as Alpine" if system == "linux" and release < (2, 28) else None


def hand_over(*command):
    """Become the command, so that signals and its exit status pass straight through."""
    if os.name != "nt":
        os.execv(command[0], command)
    # On Windows, execv returns to the prompt at once and splits arguments at blanks.
    with subprocess.Popen(command) as process:
        # The console sends Ctrl+C to both, and the command decides when to end.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(process.wait())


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
