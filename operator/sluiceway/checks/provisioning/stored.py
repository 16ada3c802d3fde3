"""ProvisioningRequests and their PodTemplates, in compact form, by name and by owner."""

from typing import Any, Generic, TypeVar

import msgspec

from sluiceway.api import names, times

RESERVATION = names.PREFIX + "sluiceway-reservation"
"""On a request or a template: which of its Workload's reservations it was made for. Kueue's have none."""


class Template(msgspec.Struct, frozen=True, kw_only=True):
    uid: str
    namespace: str
    name: str
    version: int
    owner_uid: str = ""  # of its controller
    owner_kind: str = ""
    owner_name: str = ""
    reservation: str = ""
    deleting: bool = False


class Request(Template, frozen=True, kw_only=True):
    created: float = 0.0
    class_name: str = ""
    parameters: dict[str, str] = {}
    counts: dict[str, int] = {}  # by the name of the PodTemplate
    holds: frozenset[str] = frozenset()  # the conditions that are True
    messages: dict[str, str] = {}  # of every condition
    details: dict[str, str] = {}


def template(body: dict[str, Any]) -> Template:
    metadata = body["metadata"]
    owner: dict[str, str] = next((each for each in metadata.get("ownerReferences", ()) if each.get("controller")), {})
    return Template(
        uid=metadata["uid"],
        namespace=metadata["namespace"],
        name=metadata["name"],
        version=int(metadata["resourceVersion"]),
        owner_uid=owner.get("uid", ""),
        owner_kind=owner.get("kind", ""),
        owner_name=owner.get("name", ""),
        reservation=metadata.get("annotations", {}).get(RESERVATION, ""),
        deleting="deletionTimestamp" in metadata,
    )


def request(body: dict[str, Any]) -> Request:
    spec, status = body["spec"], body.get("status") or {}
    reported = status.get("conditions") or ()
    return Request(
        **msgspec.structs.asdict(template(body)),
        created=times.seconds(body["metadata"]["creationTimestamp"]),
        class_name=spec["provisioningClassName"],
        parameters=spec.get("parameters") or {},
        counts={each["podTemplateRef"].get("name", ""): each["count"] for each in spec["podSets"]},
        holds=frozenset(each["type"] for each in reported if each["status"] == "True"),
        messages={each["type"]: each.get("message", "") for each in reported},
        details=status.get("provisioningClassDetails") or {},
    )


Kept = TypeVar("Kept", bound=Template)


class Index(Generic[Kept]):
    def __init__(self) -> None:
        self._by_name: dict[tuple[str, str], Kept] = {}
        self._by_uid: dict[str, Kept] = {}
        self._by_owner: dict[str, dict[str, Kept]] = {}

    def put(self, kept: Kept) -> list[Kept]:
        """Returns what was added and what it replaced. A late word about a deleted namesake changes nothing."""
        before = self.named(kept.namespace, kept.name)
        if before and before.version > kept.version:
            return []
        replaced = self.drop(before.uid) if before else []
        self._by_name[kept.namespace, kept.name] = self._by_uid[kept.uid] = kept
        self._by_owner.setdefault(kept.owner_uid, {})[kept.uid] = kept
        return [*replaced, kept]

    def drop(self, uid: str) -> list[Kept]:
        if (kept := self._by_uid.pop(uid, None)) is None:
            return []
        del self._by_name[kept.namespace, kept.name], self._by_owner[kept.owner_uid][uid]
        if not self._by_owner[kept.owner_uid]:
            del self._by_owner[kept.owner_uid]
        return [kept]

    def named(self, namespace: str, name: str) -> Kept | None:
        return self._by_name.get((namespace, name))

    def owned_by(self, namespace: str, owner_uid: str) -> list[Kept]:
        """Anyone can write any UID into an owner reference, but it means nothing in another namespace."""
        return [each for each in self._by_owner.get(owner_uid, {}).values() if each.namespace == namespace]

    def owners(self) -> list[str]:
        return list(self._by_owner)

    def has_owner(self, owner_uid: str) -> bool:
        return owner_uid in self._by_owner
