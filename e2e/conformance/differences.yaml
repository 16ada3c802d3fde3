# Cases in which Sluiceway may depart from the recording. Every step before the one named must still match.
#
# random/example-001:
#   step: 7
#   reason: Kueue gives quota that was freed for a preemptor to another workload.
fair/random-fair-024:
  step: 12
  reason: >-
    One arrival sets off a chain of preemptions, whose course in Kueue depends on which releases land first. The same
    workloads run at the end; the last eviction of w8 has another reason.
