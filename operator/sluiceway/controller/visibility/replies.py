"""Replies in the forms that Kubernetes' clients expect."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any

import msgspec
from aiohttp import web

from sluiceway.controller import runtime
from sluiceway.kube import errors, reviews

log = logging.getLogger(__name__)

_WRITE_BYTES = 2**18  # a few milliseconds of TLS
_REASONS = {401: "Unauthorized", 413: "RequestEntityTooLarge", 500: "InternalError"}


class Refusal(Exception):
    """It becomes a Status."""

    def __init__(self, code: int, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code, self.details = code, details or {}

    def response(self) -> web.Response:
        again = {"retryAfterSeconds": 1} if self.code == HTTPStatus.TOO_MANY_REQUESTS else {}
        status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "message": str(self)}
        reason = _REASONS.get(self.code) or HTTPStatus(self.code).phrase.replace(" ", "")
        response = of(status | {"reason": reason, "details": self.details | again, "code": self.code}, self.code)
        response.headers.update({"Retry-After": "1"} if again else {})
        return response


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """Turns a failure to ask the API server into a Refusal."""
    try:
        yield
    except reviews.Busy:
        raise Refusal(429, "Too many unknown tokens are being reviewed.") from None
    except errors.ApiError as error:
        log.warning("Could not answer a request", extra={"error": str(error)})
        raise Refusal(503, "The operator could not ask the API server. Its log says why.") from error


def check_synced(running: runtime.Runtime) -> None:
    if not running.synced_once:
        raise Refusal(503, "The operator has not read the whole cluster yet.")


def of(body: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")


async def streamed(request: web.Request, pieces: Iterable[bytes]) -> web.StreamResponse:
    """For JSON of any size: the loop gets a turn between writes."""
    response = web.StreamResponse(headers={"Content-Type": "application/json", "Cache-Control": "no-cache, private"})
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        for piece in pieces:
            for start in range(0, len(piece), _WRITE_BYTES):
                await response.write(piece[start : start + _WRITE_BYTES])
                await asyncio.sleep(0)
        await response.write_eof()
    return response
