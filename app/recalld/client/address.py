"""Where the service is, and the key for it."""

from typing import Any

import httpx

from recalld.errors import Invalid, Unauthorized

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}


def find_address(url: str | None, key: str | None) -> tuple[httpx.URL, str]:
    """Return the service's URL and key.

    What is not given comes from the settings. Their key goes to their URL and to no other.
    """
    if url and key:
        return parse_url(url), _checked(key)
    from recalld.locations import key_for
    from recalld.settings import load_settings

    settings = load_settings()
    target = parse_url(url or settings.url)
    key = key or (settings.api_key.get_secret_value() if settings.api_key else None)
    return target, _checked(key or key_for(str(target), str(parse_url(settings.url)), settings.data_dir))


def http_options(url: httpx.URL, key: str, timeout: float | None) -> dict[str, Any]:
    """Return the httpx client options for this service and key."""
    return {
        "base_url": url,
        "headers": {"Authorization": f"Bearer {key}"},
        "timeout": httpx.Timeout(timeout, connect=10),
        **transport_options(url),
    }


def transport_options(url: httpx.URL) -> dict[str, Any]:
    """Return the httpx options for TLS and proxies that suit this URL."""
    # Loading the certificates is slow, and plain HTTP needs none. HTTP_PROXY must not carry local traffic away.
    return {"verify": url.scheme == "https", "trust_env": url.host not in _LOOPBACK}


def parse_url(url: str) -> httpx.URL:
    """Parse an HTTP or HTTPS URL, or raise `Invalid`."""
    fault = Invalid("The service's URL must look like http://127.0.0.1:8420.")
    try:
        parsed = httpx.URL(url.strip())
    except httpx.InvalidURL:
        raise fault from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise fault
    return parsed


def _checked(key: str) -> str:
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise Unauthorized("The key holds characters that no key has. Copy it again.")
    return key
