"""What can go wrong with the API server, sorted by what the caller may conclude from it."""


class SetupError(Exception):
    """The operator cannot start. The text is one line, with the remedy."""


class Fenced(Exception):
    """A write was not sent, because this process may no longer write."""


class ApiError(Exception):
    """A request failed. `status` is the HTTP status, or 0 where there was no reply."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} (HTTP {self.status})" if self.status else self.message


class Conflict(ApiError):
    """409: the object has moved on, or exists already. The request did not happen."""


class NotFound(ApiError):
    """404: the object, its namespace or its kind does not exist."""


class Busy(ApiError):
    """429: the request did not happen, and can be sent again now."""


class Refused(ApiError):
    """Any other 4xx: the request did not happen."""


class Unknown(ApiError):
    """A time-out, a lost connection or a 5xx: the request may have happened, or may still happen."""


def for_status(status: int, message: str) -> ApiError:
    """The error that an HTTP status stands for."""
    if status == 408 or status >= 500:
        return Unknown(status, message)
    return {404: NotFound, 409: Conflict}.get(status, Refused)(status, message)
