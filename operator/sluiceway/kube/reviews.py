"""Asking the API server who a token belongs to and what a user may do. The verdicts are remembered for a while."""

import asyncio
import hashlib
import time
from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

from sluiceway.api import resources
from sluiceway.insight import readers
from sluiceway.kube.client import Client

ACCEPTED_SECONDS = 60.0
REFUSED_SECONDS = 10.0
MOST_TOKENS = 1024
MOST_VERDICTS = 50_000
MOST_AT_ONCE = 8

Value = TypeVar("Value")


class Busy(Exception):
    """Too many unknown tokens are being reviewed. Answer 429."""


class User(NamedTuple):
    name: str
    groups: tuple[str, ...] = ()
    uid: str = ""
    extra: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Access(NamedTuple):
    """No namespace means all of them, and no name every object."""

    verb: str
    group: str
    resource: str
    subresource: str = ""
    namespace: str = ""
    name: str = ""


class PathAccess(NamedTuple):
    verb: str
    path: str


def bearer(authorization_header: str | None) -> str | None:
    scheme, _, token = (authorization_header or "").strip().partition(" ")
    token = token.strip()
    return token if scheme.lower() == "bearer" and token and token.isascii() else None


class Reviewer:
    """Reviews are writes, so a standby needs an unfenced client. Each method can raise ApiError."""

    def __init__(self, client: Client) -> None:
        self._client = client
        # Apart, so that a flood of unknown tokens neither pushes the known ones out nor holds up their users.
        self._users, self._unknown = _Memory[User](MOST_TOKENS), _Memory[bool](MOST_TOKENS)
        self._token_reviews, self._access_reviews = asyncio.Semaphore(MOST_AT_ONCE), asyncio.Semaphore(MOST_AT_ONCE)
        self._verdicts = _Memory[bool](MOST_VERDICTS)

    async def user(self, token: str) -> User | None:
        """Anyone who reaches a port can send tokens, so beyond a few at a time this raises Busy."""
        key = hashlib.sha256(token.encode(errors="replace")).digest()
        if (known := self._users.get(key)) or self._unknown.get(key):
            return known
        if self._token_reviews.locked() and key not in self._users:  # one that was accepted before waits its turn
            raise Busy
        async with self._token_reviews:
            path = "/apis/authentication.k8s.io/v1/tokenreviews"
            status = (await self._client.request("POST", path, {"spec": {"token": token}}))["status"]
        if not status.get("authenticated"):
            self._unknown.put(key, True, REFUSED_SECONDS)
            return None
        found = status["user"]
        extra = tuple((name, tuple(values)) for name, values in (found.get("extra") or {}).items())
        user = User(found.get("username", ""), tuple(found.get("groups") or ()), found.get("uid", ""), extra)
        self._users.put(key, user, ACCEPTED_SECONDS)
        return user

    async def allows(self, user: User, access: Access | PathAccess) -> bool:
        if (allowed := self._verdicts.get((user, access))) is not None:
            return allowed
        async with self._access_reviews:
            if (allowed := self._verdicts.get((user, access))) is None:  # unless it came while this one waited
                allowed = await self._review(user, access)
                self._verdicts.put((user, access), allowed, ACCEPTED_SECONDS if allowed else REFUSED_SECONDS)
        return allowed

    async def reader(self, user: User, namespaces: Iterable[str]) -> readers.Reader:
        """Of these namespaces, the user may read those in which they may list Workloads."""
        anywhere = Access("list", resources.WORKLOADS.group, resources.WORKLOADS.plural)
        if await self.allows(user, anywhere):
            return readers.Reader()
        asked, readable = iter(dict.fromkeys(namespaces)), set[str]()

        async def review_some() -> None:
            for namespace in asked:
                if await self.allows(user, anywhere._replace(namespace=namespace)):
                    readable.add(namespace)

        await asyncio.gather(*(review_some() for _ in range(MOST_AT_ONCE // 2)))  # the rest are left to other users
        return readers.Reader(readable)

    async def _review(self, user: User, access: Access | PathAccess) -> bool:
        question = {
            "user": user.name,
            "uid": user.uid,
            "groups": user.groups,
            "extra": dict(user.extra),
            "resourceAttributes" if isinstance(access, Access) else "nonResourceAttributes": access._asdict(),
        }
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return bool((await self._client.request("POST", path, {"spec": question}))["status"].get("allowed"))


class _Memory(Generic[Value]):
    """When it is full, what was stored longest ago goes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: dict[Hashable, tuple[Value, float]] = {}

    def __contains__(self, key: Hashable) -> bool:
        """Also if it has expired."""
        return key in self._entries

    def get(self, key: Hashable) -> Value | None:
        entry = self._entries.get(key)
        return entry[0] if entry and time.monotonic() < entry[1] else None

    def put(self, key: Hashable, value: Value, seconds: float) -> None:
        self._entries.pop(key, None)
        self._entries[key] = value, time.monotonic() + seconds
        if len(self._entries) > self._most:
            del self._entries[next(iter(self._entries))]
