"""Where the service and its admin key are by default. Hooks import this, as the settings take too long to load."""

import os
import sys
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from recalld.errors import Unauthorized

DEFAULT_URL = "http://127.0.0.1:8420"
_ON_LINUX = {"data": ("XDG_DATA_HOME", ".local/share"), "cache": ("XDG_CACHE_HOME", ".cache")}


def user_folder(kind: Literal["data", "cache"]) -> Path:
    """Return our folder for the user's data or cache, as platformdirs names it."""
    # Importing platformdirs takes a fifth of a hook's time, so the plain case does without it.
    variable, in_home = _ON_LINUX[kind]
    base = Path(os.environ.get(variable) or Path(os.environ.get("HOME", ""), in_home))
    if sys.platform == "linux" and base.is_absolute():
        return base / "recalld"
    import platformdirs

    return (platformdirs.user_data_path if kind == "data" else platformdirs.user_cache_path)("recalld", appauthor=False)


def default_data_dir() -> Path:
    return user_folder("data")


def key_path(data_dir: Path) -> Path:
    return data_dir / "admin.key"


def stored_key(data_dir: Path) -> str | None:
    """Return the admin key in the data folder, or None if there is none yet."""
    path = key_path(data_dir)
    return path.read_text().strip() or None if path.is_file() else None


def key_for(url: str, own_url: str, data_dir: Path) -> str:
    """Return the key in the data folder, which goes to that folder's own service and to no other."""
    if _address(url) != _address(own_url):
        raise Unauthorized(
            f"The key in the data folder goes only to {own_url}. For another service give its key, "
            "or set RECALLD_API_KEY or RECALLD_URL."
        )
    if not (key := stored_key(data_dir)):
        raise Unauthorized(
            f"There is no key in {data_dir}. Run `recalld serve`, which makes one, or set RECALLD_API_KEY."
        )
    return key


def _address(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url.strip())
    return parts.scheme, parts.netloc.lower(), parts.path.rstrip("/")
