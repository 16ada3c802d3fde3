"""The devices that a pod gets through DRA, as amounts of the quota that `resources.deviceClassMappings` names."""

from collections.abc import Iterator

from sluiceway.api import config, device_mappings, devices, limits, pods, quantity, records, times
from sluiceway.core.inputs import catalog, device_inventory
from sluiceway.core.requests import device_claims
from sluiceway.core.requests.device_claims import Uncountable
from sluiceway.core.requests.limit_ranges import Nanos

Claimed = tuple[tuple[tuple[str, int], ...], ...]
"""For each pod set, what the claims of one pod come to, in nanos."""


class DeviceRequests:
    def __init__(self, objects: catalog.Catalog, settings: config.Configuration) -> None:
        self._catalog, self.inventory = objects, device_inventory.Inventory()
        self._mappings: dict[str, list[device_mappings.DeviceClassMapping]] = {}
        for mapping in settings.device_mappings:
            for name in mapping.device_class_names:
                self._mappings.setdefault(name, []).append(mapping)
        self._maps_extended = settings.allows("KueueDRAIntegrationExtendedResource")
        self._claims: dict[str, device_claims.Claim] = {}
        self.extended = self._extended_resources()

    def follow(self, change: catalog.Change) -> bool:
        """Whether what some claims are charged may have changed."""
        old, new = (each.spec if each else None for each in (change.old, change.new))
        if old == new:
            return False
        if change.kind == "ResourceClaimTemplate":
            self._claims.pop(change.key, None)
            return True
        if change.kind == "DeviceClass":
            self.extended = self._extended_resources()
        elif not self.inventory.put(change.key, old, new):
            return False
        asked, self._claims = bool(self._claims), {}
        return asked

    def claimed(self, workload: records.Workload) -> Claimed:
        """Raises Uncountable."""
        needs = [each.spec.shape.needs for each in workload.pod_sets]
        if not any(each.resource_claims for each in needs):
            return ()
        if not self._mappings:
            raise Uncountable("it has resourceClaims, and the operator has no resources.deviceClassMappings")
        if len(template_names(workload)) > limits.CLAIM_TEMPLATES:
            raise Uncountable(f"it names more than {limits.CLAIM_TEMPLATES} ResourceClaimTemplates")
        named = [list(_named(pod)) for pod in needs]
        claims: dict[str, device_claims.Claim] = {}
        for name in dict.fromkeys(name for names in named for name in names):
            claims[name] = self._claim(workload.namespace, name)
            if sum(claim.steps for claim in claims.values()) > limits.SELECTOR_STEPS:
                raise Uncountable(f"the selectors of its templates take more than {limits.SELECTOR_STEPS:,} steps")
        return tuple(_total([claims[name] for name in names]) for names in named)

    def claimed_with(self, workload: records.Workload, template: devices.ResourceClaimTemplate) -> Claimed:
        """What new pods would claim once this template exists. Raises Uncountable if that one cannot be counted."""
        claims = {name: self._stored(f"{workload.namespace}/{name}") for name in template_names(workload)}
        claims[template.metadata.name] = proposed = self._count(template)
        if proposed.fault:
            raise Uncountable(proposed.fault)
        return tuple(
            _total([claim for name in _template_names(each.spec.shape.needs) if (claim := claims[name])])
            for each in workload.pod_sets
        )

    def split(self, requests: Nanos) -> tuple[Nanos, Nanos]:
        """A pod's ordinary requests, and the devices that it asks for as extended resources. Raises Uncountable."""
        taken: Nanos = {}
        for resource in sorted(requests.keys() & self.extended.keys()):
            mappings, size = self._mappings.get(self.extended[resource], ()), requests[resource]
            if size % quantity.NANO:
                raise Uncountable(f"it asks for a fraction of {resource}")
            if size and any(each.sources for each in mappings):
                raise Uncountable(
                    f"{resource} is charged by a counter or a capacity, so it must be claimed through a template"
                )
            name = mappings[0].name if mappings else resource
            taken[name] = taken.get(name, 0) + size
        return {name: size for name, size in requests.items() if name not in self.extended}, taken

    def _claim(self, namespace: str, name: str) -> device_claims.Claim:
        claim = self._stored(f"{namespace}/{name}")
        if claim is None:
            raise Uncountable(f"ResourceClaimTemplate {name} does not exist")
        if claim.fault or claim.shortage:
            raise Uncountable(claim.fault or claim.shortage)
        return claim

    def _stored(self, key: str) -> device_claims.Claim | None:
        if key not in self._claims and (template := self._catalog.claim_templates.get(key)):
            self._claims[key] = self._count(template)
        return self._claims.get(key)

    def _count(self, template: devices.ResourceClaimTemplate) -> device_claims.Claim:
        return device_claims.Counting(self._mappings, self._catalog.device_classes, self.inventory).claim(template)

    def _extended_resources(self) -> dict[str, str]:
        """The DeviceClass that backs each. Of several the newest does, and then the first by name."""
        if not (self._mappings and self._maps_extended):
            return {}
        by_name = sorted(self._catalog.device_classes.values(), key=lambda each: each.metadata.name, reverse=True)
        in_turn = sorted(by_name, key=lambda each: times.seconds(each.metadata.creation_timestamp))
        named = {each.spec.extended_resource_name: each.metadata.name for each in in_turn}
        named.pop("", None)
        return named | {devices.IMPLICIT_RESOURCE + name: name for name in self._mappings}


def template_names(workload: records.Workload) -> set[str]:
    return {name for each in workload.pod_sets for name in _template_names(each.spec.shape.needs)}


def _template_names(needs: pods.Needs) -> Iterator[str]:
    return (each.resource_claim_template_name for each in needs.resource_claims if each.resource_claim_template_name)


def _named(needs: pods.Needs) -> Iterator[str]:
    if not all(each.resource_claim_template_name for each in needs.resource_claims):
        raise Uncountable("a ResourceClaim can be shared, so it is no job's to pay for: use resourceClaimTemplateName")
    return _template_names(needs)


def _total(claims: list[device_claims.Claim]) -> tuple[tuple[str, int], ...]:
    total: Nanos = {}
    for claim in claims:
        for name, size in claim.nanos.items():
            total[name] = total.get(name, 0) + size
    return tuple(sorted(total.items()))
