import re
from pathlib import Path

import pytest

import recalld

WEB = Path(recalld.__file__).parent / "web"
KINDS = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pytest.fixture
def keyless(api):
    del api.http.headers["Authorization"]
    return api.http


def test_the_page_needs_no_key_and_has_a_strict_policy(keyless):
    response = keyless.get("/")
    policy = response.headers["content-security-policy"]
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert not re.search(r"unsafe|\*|https?:|data:", policy)
    assert response.headers["x-content-type-options"] == "nosniff"


def test_every_file_is_served_with_its_type_and_revalidated(keyless):
    files = list(WEB.glob("*/*"))
    assert files
    for file in files:
        response = keyless.get(f"/web/{file.parent.name}/{file.name}")
        assert response.content == file.read_bytes()
        assert response.headers["content-type"].startswith(KINDS[file.suffix])
    assert keyless.get(response.url, headers={"If-None-Match": response.headers["etag"]}).status_code == 304


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/v1/nothing", 404),
        ("POST", "/nothing", 404),
        ("GET", "/web/lib/nothing.js", 404),
        ("GET", "/web/lib/%00.js", 404),
        ("GET", "/web/%2E%2E/main.py", 404),
        ("GET", "/v1/queries", 405),
        ("POST", "/", 405),
    ],
)
def test_other_requests_still_get_problem_documents(keyless, method, path, status):
    response = keyless.request(method, path)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
