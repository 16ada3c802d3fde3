# Where Sluiceway departs from a recording. At `step`, the values under `instead` replace the recorded ones, and a list
# allows any of its values. They are asserted like any other, and so is the rest of the case.
fair/random-fair-024:
  step: 12
  instead:
    Workload/w8: pending after Preempted/InClusterQueue
    Workload/w1: [pending after Preempted/InClusterQueue, pending after Preempted/InCohortFairSharing]
  reason: >-
    One arrival sets off a chain of preemptions, whose course depends on which victims stop first. The same workloads
    run at the end, but the last eviction of w8 has another reason. In some orders w1 also starts and is preempted again.
