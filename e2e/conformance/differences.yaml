# Cases in which Sluiceway may depart from the recording. Every step before the one named must still match.
#
# random/example-001:
#   step: 7
#   reason: Kueue gives quota that was freed for a preemptor to another workload.
