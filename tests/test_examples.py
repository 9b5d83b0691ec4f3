"""The examples, and the snippets in the README and the docs, run against a real service."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.proxied import proxying
from tests.sample_files import pdf_file

ROOT = Path(__file__).parents[1]
INTERPRETERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-e", "-o", "pipefail", "-c"]}
PAGES = ["scopes", "integrations", "proxy", "documents", "data"]
NOT_RUN = "<!-- not run -->"


@pytest.fixture(scope="module")
def service(new_settings):
    with proxying(new_settings) as (ours, _):
        yield ours


@pytest.fixture
def run(api, tmp_path):
    command = tmp_path / "recalld"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m recalld "$@"\n')
    command.chmod(0o755)
    ours = {"RECALLD_URL": api.url, "RECALLD_API_KEY": api.key, "RECALLD_DATA_DIR": str(tmp_path / "data")}
    environment = os.environ | ours | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    def run(*arguments, folder=tmp_path):
        done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{arguments[-1]}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    return run


def snippets(page):
    tokens = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    pairs = zip([None, *tokens], tokens, strict=False)
    fences = [token for before, token in pairs if token.type == "fence" and not (before and NOT_RUN in before.content)]
    return [(fence.info, fence.content) for fence in fences if fence.info in INTERPRETERS]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("support_bot", ["within 30 days", "Order 8812"]),
        ("team_conventions", ["Now: Ruff formats", "Before: We format Python code with Black."]),
        ("story_bible", ["Check chapter 9: Mara lives in Highfell.", "Canon: Mara lives in Saltmarsh."]),
    ],
)
def test_an_example_shows_what_it_is_about(run, name, expected):
    output = run(sys.executable, ROOT / "examples" / f"{name}.py")
    assert [text for text in expected if text not in output] == [], output


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_a_pages_snippets_run(api, run, page, tmp_path):
    (tmp_path / "handbook").mkdir()
    (tmp_path / "handbook" / "leave.md").write_text("You get 25 days of leave.")
    (tmp_path / "terms.pdf").write_bytes(pdf_file(["We refund for 30 days."]))
    api.remember("I live in Oslo.", user_id="u1")
    found = snippets(page)
    assert found
    for module in re.findall(r"^from (recalld\.integrations\.\w+)", "\n".join(code for _, code in found), re.MULTILINE):
        pytest.importorskip(module, reason="It needs the langchain and llamaindex extras.")
    for language, code in found:
        output = run(*INTERPRETERS[language], code.replace("http://127.0.0.1:8420", api.url))
        assert '"detail"' not in output, "A request was refused."


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.js.")
def test_a_typescript_client_generated_from_the_openapi_document_compiles_and_runs(api, run, tmp_path):
    folder = tmp_path / "examples" / "typescript"
    shutil.copytree(ROOT / "examples" / "typescript", folder, ignore=shutil.ignore_patterns("node_modules"))
    (tmp_path / "openapi").mkdir()
    (tmp_path / "openapi" / "openapi.json").write_bytes(api.http.get("/openapi.json").content)
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline", folder=folder)
    assert "I live in Oslo. (weight 0.525" in run("npm", "start", folder=folder)
