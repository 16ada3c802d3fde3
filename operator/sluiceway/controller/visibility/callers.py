"""Who asks, and whether they may."""

from aiohttp import web

from sluiceway.controller.visibility import front_proxy, replies
from sluiceway.kube import reviews

PROXY = web.AppKey("proxy", front_proxy.FrontProxy)
"""The one whose CA the app's listener verifies certificates against."""


async def identify(reviewer: reviews.Reviewer, request: web.Request) -> reviews.User:
    user = request.app[PROXY].user(request.get_extra_info("peercert"), request.headers)
    if user is None and (token := reviews.bearer(request.headers.get("Authorization"))):
        user = await reviewer.user(token)
    if user is None:
        raise replies.Refusal(401, "Unauthorized")
    return user


async def authorise(reviewer: reviews.Reviewer, user: reviews.User, access: reviews.Access) -> None:
    """The API server has asked the same, but a caller with a token can come straight here."""
    if not await reviewer.allows(user, access):
        what = "/".join(filter(None, (access.resource, access.subresource)))
        where = f'in the namespace "{access.namespace}"' if access.namespace else "at the cluster scope"
        message = f'User "{user.name}" cannot {access.verb} resource "{what}" in API group "{access.group}" {where}'
        raise replies.Refusal(403, message)
