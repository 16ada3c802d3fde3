"""Who may read /metrics: whoever the API server knows by their token and allows to `get` that path."""

import asyncio
import hashlib
import logging
import time

from sluiceway.kube import errors
from sluiceway.kube.client import Client

_REMEMBER_SECONDS = {200: 60.0, 401: 5.0, 403: 5.0}
_MOST_REMEMBERED = 256
_MOST_REVIEWS = 8

logger = logging.getLogger(__name__)


class Authoriser:
    """Reviews are writes, and standbys are scraped too, so give it an unfenced client."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._verdicts: dict[bytes, tuple[int, float]] = {}
        # Anyone who reaches the port can cause a review. This keeps that from becoming load on the API server.
        self._reviews = asyncio.Semaphore(_MOST_REVIEWS)

    async def allows(self, authorization_header: str | None) -> int:
        """The HTTP status to answer with: 200, 401 or 403; 429 or 503 where the API server could not be asked."""
        scheme, _, token = (authorization_header or "").strip().partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token or not token.isascii():
            return 401
        key = hashlib.sha256(token.encode()).digest()
        status, until = self._verdicts.get(key, (0, 0.0))
        if time.monotonic() < until:
            return status
        if self._reviews.locked() and status != 200:  # a scraper that was allowed before waits its turn
            return 429
        try:
            async with self._reviews:
                status = await self._review(token)
        except errors.ApiError as error:
            logger.warning("Could not authorise a metrics request", extra={"error": str(error)})
            return 503
        self._verdicts[key] = status, time.monotonic() + _REMEMBER_SECONDS[status]
        if len(self._verdicts) > _MOST_REMEMBERED:
            del self._verdicts[min(self._verdicts, key=self._worth_keeping)]
        return status

    def _worth_keeping(self, key: bytes) -> tuple[bool, float]:
        status, until = self._verdicts[key]
        return status == 200, until

    async def _review(self, token: str) -> int:
        identity = await self._client.request(
            "POST", "/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}}
        )
        if not identity["status"].get("authenticated"):
            return 401
        user = identity["status"]["user"]
        question = {
            "user": user.get("username"),
            "uid": user.get("uid"),
            "groups": user.get("groups"),
            "extra": user.get("extra"),
            "nonResourceAttributes": {"path": "/metrics", "verb": "get"},
        }
        access = await self._client.request(
            "POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": question}
        )
        return 200 if access["status"].get("allowed") else 403
