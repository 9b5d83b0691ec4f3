"""The examples, and the snippets in the README and the docs, run against a real service."""

import os
import re
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.proxied import proxying
from tests.sample_files import pdf_file

ROOT = Path(__file__).parents[1]
INTERPRETERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-e", "-o", "pipefail", "-c"]}
GUIDES = sorted(path.stem for path in (ROOT / "docs" / "guides").glob("*.md"))
CONCEPTS = ["memories", "capture", "queries", "feedback", "profile", "scopes", "graph", "secrets", "erasure"]
PAGES = [*CONCEPTS, "documents", "integrations", "proxy", "data", "api"]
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
    scratch = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "TMPDIR": str(tmp_path), "CLAUDE_PROJECT_DIR": ""}
    environment = os.environ | ours | scratch | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    def run(*arguments, folder=tmp_path, **variables):
        done = subprocess.run(arguments, cwd=folder, env=environment | variables, capture_output=True, text=True)
        assert done.returncode == 0, f"{arguments[-1]}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    return run


def scripts(page):
    """Join each run of blocks in one language into a script, with the lines of the `output` blocks among them."""
    tokens = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    pairs = zip([None, *tokens], tokens, strict=False)
    fences = [token for before, token in pairs if token.type == "fence" and not (before and NOT_RUN in before.content)]
    blocks = []
    for fence in fences:
        if fence.info in INTERPRETERS:
            blocks.append((fence.info, fence.content, []))
        elif fence.info == "output":
            blocks[-1][2].extend(fence.content.splitlines())
    runs = [(language, list(group)) for language, group in groupby(blocks, key=lambda block: block[0])]
    return [
        (language, "\n".join(code for _, code, _ in group), [line for _, _, lines in group for line in lines])
        for language, group in runs
    ]


def check_page(page, run, url, **variables):
    """Run a page's scripts. Each must print the lines shown, in their order, with anything in place of "…"."""
    found = scripts(page)
    assert found
    for language, code, shown in found:
        for module in re.findall(r"^from (recalld\.integrations\.\w+)", code, re.MULTILINE):
            pytest.importorskip(module, reason="It needs the langchain and llamaindex extras.")
        output = run(*INTERPRETERS[language], code.replace("http://127.0.0.1:8420", url), **variables)
        assert '"detail"' not in output, "A request was refused."
        printed = iter(output.splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert any(re.fullmatch(pattern, each.rstrip()) for each in printed), f"No {line!r} in:\n{output}"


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
    check_page(page, run, api.url)


@pytest.mark.parametrize("name", GUIDES)
def test_a_guide_prints_what_it_shows(service, api, run, name):
    check_page(f"docs/guides/{name}.md", run, api.url, RECALLD_API_KEY=service.admin.key)


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.js.")
def test_a_typescript_client_generated_from_the_openapi_document_compiles_and_runs(api, run, tmp_path):
    folder = tmp_path / "examples" / "typescript"
    shutil.copytree(ROOT / "examples" / "typescript", folder, ignore=shutil.ignore_patterns("node_modules"))
    (tmp_path / "openapi").mkdir()
    (tmp_path / "openapi" / "openapi.json").write_bytes(api.http.get("/openapi.json").content)
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline", folder=folder)
    assert "I live in Oslo. (weight 0.525" in run("npm", "start", folder=folder)
