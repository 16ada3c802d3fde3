"""The CRDs that Kueue and Sluiceway share. They are only ever edited: deleting one deletes all its objects."""

from sluiceway.api import crds, names, resources
from sluiceway.kube import client
from sluiceway.migration import steps

_KEEP = {"helm.sh/resource-policy": "keep", "argocd.argoproj.io/sync-options": "Delete=false,Prune=false"}
# With every field unowned, the next installer's server-side apply meets no conflict. The list may not be empty.
_UNOWNED = {
    "manager": "sluiceway-migration",
    "operation": "Update",
    "apiVersion": resources.CRDS.api_version,
    "fieldsType": "FieldsV1",
    "fieldsV1": {"f:metadata": {"f:annotations": {"f:helm.sh/resource-policy": {}}}},
}
# These would have cert-manager put a webhook back, and kubectl prune by Kueue's schema.
_STALE = ("cert-manager.io/inject-ca-from", "kubectl.kubernetes.io/last-applied-configuration")


async def installed(api: client.Client, *, own_too: bool = False) -> list[client.Object]:
    groups = (names.GROUP, crds.OWN_GROUP) if own_too else (names.GROUP,)
    pages = api.pages(resources.CRDS, metadata_only=True)
    every = [item["metadata"]["name"] async for page in pages for item in page]
    shared = [name for name in every if name.partition(".")[2] in groups]
    return [await api.request("GET", resources.CRDS.path(name=name)) for name in shared]


def served() -> dict[str, client.Object]:
    return {crd["metadata"]["name"]: crd for crd in crds.definitions()}


def resource_of(crd: client.Object) -> resources.Resource:
    spec = crd["spec"]
    version = next(version["name"] for version in spec["versions"] if version["storage"])
    kind, plural = spec["names"]["kind"], spec["names"]["plural"]
    return resources.Resource(spec["group"], version, plural, kind, spec["scope"] == "Namespaced")


async def adopt(api: client.Client, ours: client.Object, wishes: steps.Wishes, *, dry_run: bool = False) -> None:
    """One write drops the conversion webhook and brings our schema.

    Kueue's schema without its webhook would prune the renamed fields of objects that are stored as v1beta1.
    """
    name = ours["metadata"]["name"]
    changes = {"metadata": {"labels": ours["metadata"]["labels"]}, "spec": ours["spec"]}
    changes["spec"] |= {"conversion": {"strategy": "None", "webhook": None}}
    query = {"dryRun": "All"} if dry_run else {}
    merge = "application/merge-patch+json"
    await api.request("PATCH", resources.CRDS.path(name=name), changes, params=query, content_type=merge)
    if not dry_run:
        await give_to_release(api, name, wishes)


async def give_to_release(api: client.Client, name: str, wishes: steps.Wishes) -> None:
    """Helm takes over an object that already bears its release's marks."""
    owner = {"meta.helm.sh/release-name": wishes.release, "meta.helm.sh/release-namespace": wishes.release_namespace}
    metadata = {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": dict.fromkeys(_STALE) | _KEEP | owner,
        "managedFields": [_UNOWNED],
    }
    await api.patch(resources.CRDS, "", name, {"metadata": metadata})


async def drop_conversion(api: client.Client, name: str) -> None:
    """For a kind that Sluiceway does not serve. A dead webhook would stall the garbage collector."""
    patch = {"metadata": {"annotations": dict.fromkeys(_STALE)}}
    await api.patch(resources.CRDS, "", name, patch | {"spec": {"conversion": {"strategy": "None", "webhook": None}}})
