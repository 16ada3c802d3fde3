"""Who looks at the shared page, and which namespaces their RBAC opens to them.

Every request carries a Kubernetes token. If it is that of the proxy, the viewer is whoever the proxy's headers name.
From anybody else those headers count for nothing.
"""

import logging
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from aiohttp import web

from sluiceway.kube import errors, reviews
from sluiceway.web import page

_RESERVED = "system:"  # whoever can name a group at the identity provider must not become system:masters by that
_REFUSED_SECONDS = 60

log = logging.getLogger(__name__)


class Proxy(NamedTuple):
    user: str  # whom its own token belongs to
    user_header: str
    groups_header: str
    user_prefix: str = ""
    groups_prefix: str = ""

    def vouches_for(self, request: web.Request) -> reviews.User:
        names = [each.strip() for each in request.headers.getall(self.user_header, ())]
        if len(names) != 1 or not _is_name(names[0]) or (self.user_prefix + names[0]).startswith(_RESERVED):
            raise web.HTTPForbidden(text=f"The proxy must name one user in {self.user_header}, and no system: user.")
        named = (each.strip() for line in request.headers.getall(self.groups_header, ()) for each in line.split(","))
        prefixed = (self.groups_prefix + each for each in named if _is_name(each))
        groups = sorted({each for each in prefixed if not each.startswith(_RESERVED)})
        return reviews.User(self.user_prefix + names[0], (*groups, "system:authenticated"))


def _is_name(text: str) -> bool:
    """Bytes that are not UTF-8 arrive as surrogates, which are not printable."""
    return bool(text) and text.isprintable()


class SignIn:
    def __init__(
        self, reviewer: reviews.Reviewer, namespaces: Callable[[], Iterable[str]], proxy: Proxy | None = None
    ) -> None:
        self._reviewer, self._namespaces, self._proxy = reviewer, namespaces, proxy
        # An open page asks every second, and most users may not read most namespaces.
        self._refused: dict[reviews.User, set[str]] = {}
        self._forget_at = 0.0

    async def __call__(self, request: web.Request) -> page.Viewer:
        try:
            user = await self._user(request)
            return page.Viewer(user.name, await self._readable(user))
        except reviews.Busy:
            raise web.HTTPTooManyRequests(text="Too many people are signing in.") from None
        except errors.ApiError as error:
            log.warning("Could not check a viewer's rights", extra={"error": str(error)})
            raise web.HTTPServiceUnavailable(text="The cluster cannot be asked what you may see.") from error

    async def _user(self, request: web.Request) -> reviews.User:
        token = reviews.bearer(request.headers.get("Authorization"))
        if not token or not (user := await self._reviewer.user(token)):
            text = "The cluster does not accept this token. It may have expired." if token else "Sign in."
            raise web.HTTPUnauthorized(text=text, headers={"WWW-Authenticate": "Bearer"})
        return self._proxy.vouches_for(request) if self._proxy and user.name == self._proxy.user else user

    async def _readable(self, user: reviews.User) -> frozenset[str] | None:
        if time.monotonic() > self._forget_at:
            self._refused, self._forget_at = {}, time.monotonic() + _REFUSED_SECONDS
        refused = self._refused.setdefault(user, set())
        asked = [each for each in self._namespaces() if each not in refused]
        if (readable := (await self._reviewer.reader(user, asked)).namespaces) is not None:
            refused.update(each for each in asked if each not in readable)
        return readable
