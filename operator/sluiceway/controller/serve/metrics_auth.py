"""Who may read /metrics: whoever the API server knows by their token and allows to `get` that path."""

import logging

from sluiceway.kube import errors, reviews
from sluiceway.kube.client import Client

logger = logging.getLogger(__name__)


class Authoriser:
    """Reviews are writes, and standbys are scraped too, so give it an unfenced client."""

    def __init__(self, client: Client) -> None:
        self._reviewer = reviews.Reviewer(client)

    async def allows(self, authorization_header: str | None) -> int:
        """The HTTP status to answer with: 200, 401 or 403; 429 or 503 where the API server could not be asked."""
        token = reviews.bearer(authorization_header)
        try:
            if token is None or (user := await self._reviewer.user(token)) is None:
                return 401
            return 200 if await self._reviewer.allows(user, reviews.PathAccess("get", "/metrics")) else 403
        except reviews.Busy:
            return 429
        except errors.ApiError as error:
            logger.warning("Could not authorise a metrics request", extra={"error": str(error)})
            return 503
