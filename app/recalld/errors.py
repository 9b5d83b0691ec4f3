"""The one error family. A message names the cause and the fix, and never quotes stored text."""


class RecalldError(Exception):
    """The base of every error here. `status` is its HTTP status."""

    status = 500


class Unauthorized(RecalldError):
    status = 401


class Forbidden(RecalldError):
    status = 403


class NotFound(RecalldError):
    status = 404


class Conflict(RecalldError):
    status = 409


class TooLarge(RecalldError):
    status = 413


class Invalid(RecalldError):
    status = 422


class TooManyRequests(RecalldError):
    status = 429


class Unavailable(RecalldError):
    """Passing trouble: the same request may succeed later."""

    status = 503


class Stopping(Unavailable):
    """The service is shutting down, and did not carry out the request."""

    def __init__(self) -> None:
        super().__init__("The service is stopping, so this was not carried out. Retry when it is back.")


class Contended(Unavailable):
    """The transaction lost a race and was rolled back."""


class StorageFull(RecalldError):
    status = 507


class StartupError(RecalldError):
    """The service cannot start as it is configured."""
