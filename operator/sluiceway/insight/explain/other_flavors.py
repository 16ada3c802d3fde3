"""What an explanation says about the other flavors that are tried for a job."""

from sluiceway.api import variants
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.insight.reports import rows


def notes(seen: situation.Situation, entry: view.WorkloadState) -> list[str]:
    record = entry.record
    if variants.is_variant(record):
        parent = seen.world.workloads.get(variants.parent_uid(record) or "")
        whose = f"Workload {parent.record.name}" if parent and _beside(parent, entry) else "a Workload that is gone"
        return [f"It asks for flavor {variants.flavor_of(record)} on behalf of {whose}. No Pod runs on it."]
    queue = seen.queue_of(entry)
    policy = queue.spec.concurrent_admission_policy if queue else None
    moves = policy is not None and policy.migration.mode == "TryPreferredFlavors"
    if queue and moves and view.safe_until(queue, entry) > seen.now:
        return ["It tries no other flavor during its minimum run time."]
    return [
        f"It also tries flavor {variants.flavor_of(variant.record)}, as Workload {variant.record.name}: "
        f"{rows.verdict(seen, variant)[2]}."
        for variant in sorted(seen.world.families.variants_of(entry.uid), key=lambda variant: variant.record.name)
        if _beside(variant, entry) and variant.counted and not variant.counted.finished
    ]


def _beside(one: view.WorkloadState, other: view.WorkloadState) -> bool:
    return one.record.namespace == other.record.namespace
