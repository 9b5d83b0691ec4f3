"""mem0's own packages against a real service, with their telemetry off."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "mem0_sdks"
PYTHON = os.environ.get("RECALLD_TEST_MEM0_PYTHON")


@pytest.fixture
def run(api, tmp_path):
    ours = {
        "MEM0_HOST": f"{api.url}/mem0",
        "MEM0_API_KEY": api.key,
        "MEM0_DIR": str(tmp_path),
        "MEM0_TELEMETRY": "false",
    }

    def call(*command):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | ours, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.mark.skipif(not PYTHON, reason="Set RECALLD_TEST_MEM0_PYTHON to a Python that has mem0ai.")
def test_the_python_sdk(run):
    assert "All calls worked." in run(PYTHON, FOLDER / "calls.py")


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.js.")
def test_the_typescript_sdk_and_the_vercel_provider(api, run, tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    # The SDK's peers are the databases of its open-source half, which the client does not load.
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline", "--legacy-peer-deps")
    assert "All calls worked." in run("node", "calls.mjs")
    # The provider sent the whole chat with each of three turns.
    assert len(list(api.every("/v1/events", user_id="cy"))) == 5
