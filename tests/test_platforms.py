"""What `scripts/serve` does where recalld cannot be installed, and on Windows."""

import subprocess
import sys

import pytest

from scripts import environment


@pytest.mark.parametrize(
    ("platform", "named"),
    [
        (((3, 10), "linux", "x86_64", (2, 36)), "Python 3.10"),
        (((3, 15), "linux", "x86_64", (2, 36)), "Python 3.15"),
        (((3, 12), "linux", "x86_64", ()), "Alpine"),
        (((3, 12), "linux", "armv7l", (2, 36)), "armv7l"),
        (((3, 12), "darwin", "x86_64", (15, 1)), "Intel Mac"),
        (((3, 12), "darwin", "arm64", (13, 6)), "macOS before 14"),
        (((3, 12), "win32", "arm64", ()), "Windows for arm64"),
    ],
)
def test_a_platform_without_wheels_is_named_before_anything_is_installed(platform, named, monkeypatch, tmp_path):
    monkeypatch.setattr(environment, "this_platform", lambda: platform)
    with pytest.raises(SystemExit, match=f"{named}.*docker compose up"):
        environment.prepare(tmp_path / "venv", ".")
    assert list(tmp_path.iterdir()) == []


def test_the_other_platforms_pass():
    others = [
        ((3, 11), "linux", "aarch64", (2, 28)),
        ((3, 14), "darwin", "arm64", (14,)),
        ((3, 12), "win32", "amd64", ()),
    ]
    assert [environment.unsupported(*each) for each in (*others, environment.this_platform())] == [None] * 4


@pytest.mark.parametrize("system", ["posix", "nt"])
def test_the_service_gets_its_arguments_whole_and_gives_its_status(system):
    service = "import sys; print(sys.argv[1:]); sys.exit(3)"
    script = (
        f"from scripts.environment import *; os.name = {system!r}; hand_over(sys.executable, '-c', {service!r}, 'a b')"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=environment.ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (3, "['a b']\n")
