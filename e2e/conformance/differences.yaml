# Where Sluiceway departs from a recording. At `step`, the values under `instead` replace the recorded ones. They are
# asserted like any other, and so is the rest of the case.
fair/random-fair-024:
  step: 12
  instead:
    Workload/w8: pending after Preempted/InClusterQueue
  reason: >-
    One arrival sets off a chain of preemptions, whose course in Kueue depends on which releases land first. The same
    workloads run at the end; the last eviction of w8 has another reason.
