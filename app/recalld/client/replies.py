"""Turns refusals and broken connections into the errors of `recalld.errors`."""

import httpx
from pydantic import ValidationError

from recalld import errors
from recalld.schemas.common import Problem

_BY_STATUS = {
    error.status: error
    for error in (
        errors.Unauthorized,
        errors.Forbidden,
        errors.NotFound,
        errors.Conflict,
        errors.TooLarge,
        errors.Invalid,
        errors.TooManyRequests,
        errors.Unavailable,
        errors.StorageFull,
    )
}


class Unreachable(errors.Unavailable):
    """No whole reply came."""


def refusal(response: httpx.Response) -> errors.RecalldError:
    """Return the error that matches a response's status, with its detail."""
    try:
        detail = Problem.model_validate_json(response.content).detail
    except ValidationError:
        detail = str(foreign(response))
    error = _BY_STATUS.get(response.status_code, errors.RecalldError)(detail)
    error.status = response.status_code
    return error


def foreign(response: httpx.Response) -> errors.RecalldError:
    """Return the error for a response that is not in recalld's form."""
    return errors.RecalldError(
        f"{_origin(response.url)} answered {response.status_code} {response.reason_phrase}, but not as recalld does. "
        "Check the URL, the service's version, and any proxy in between."
    )


def unreachable(url: httpx.URL, error: httpx.TransportError) -> Unreachable:
    """Return the error for a connection that failed or broke off."""
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return Unreachable(
            f"Cannot reach recalld at {_origin(url)} ({error}). Start it with `recalld serve`, or set RECALLD_URL."
        )
    cause = "took too long to reply" if isinstance(error, httpx.TimeoutException) else "broke off before it had replied"
    return Unreachable(f"recalld at {_origin(url)} {cause}. The request may have been carried out.")


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
