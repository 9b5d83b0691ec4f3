"""Where the service and its admin key are by default. Hooks import this, as the settings take too long to load."""

from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from recalld.errors import Unauthorized

DEFAULT_URL = "http://127.0.0.1:8420"


def default_data_dir() -> Path:
    return user_data_path("recalld", appauthor=False)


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
