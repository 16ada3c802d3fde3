"""How to tell what belongs to a Kueue installation, whatever its release is called."""

from sluiceway.api import names, resources, times
from sluiceway.kube import client, clock

LEASE_NAME = f"c1f6bfd2.{names.GROUP}"
# Every release has these two, and nothing else has a reason to use their names.
_WEBHOOK_NAMES = ("mworkload.kb.io", "vworkload.kb.io")


async def webhook_configurations(api: client.Client, resource: resources.Resource) -> list[client.Object]:
    return [
        configuration
        async for page in api.pages(resource)
        for configuration in page
        if any(webhook["name"] in _WEBHOOK_NAMES for webhook in configuration.get("webhooks", ()))
    ]


async def held_leases(api: client.Client, name: str = LEASE_NAME) -> list[client.Object]:
    """The Leases of this name, in any namespace, that have a holder and have not run out."""
    listed = await api.request("GET", resources.LEASES.path(), params={"fieldSelector": f"metadata.name={name}"})
    return [lease for lease in listed["items"] if _held(lease["spec"])]


def held_by_sluiceway(lease: client.Object) -> bool:
    """The two may share a Lease, and name their holders alike. But Kueue renews it under its program's name."""
    return any(
        entry["manager"] == client.FIELD_MANAGER and "f:renewTime" in entry["fieldsV1"].get("f:spec", ())
        for entry in lease["metadata"].get("managedFields", ())
    )


def _held(spec: client.Object) -> bool:
    ends = times.seconds(spec.get("renewTime")) + spec.get("leaseDurationSeconds", 0)
    return bool(spec.get("holderIdentity")) and ends > clock.now()
