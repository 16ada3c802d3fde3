"""What a job's controller tells the manager about the job behind a Workload."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class JobReport:
    finished: tuple[str, str] | None = None  # reason and message
    # No pod runs. This releases quota only in a report made after the Workload was seen evicted, since an earlier
    # one may have been overtaken by the job's start.
    stopped: bool = False
    ready: bool | None = None  # None where the kind cannot tell
    reclaimable: dict[str, int] = field(default_factory=dict)  # by pod set
    on_hold: bool = False  # wants no quota for now, as a StatefulSet scaled to zero
    awaiting_replacements: bool | None = None  # pod groups only
    restartable: bool = True  # False for a single Pod, which an eviction ends for good
    # Of pods that are larger than their template: they were found to have room, or have waited for it since then.
    larger_pods_started: bool = False
    larger_pods_wait_since: float = 0.0
