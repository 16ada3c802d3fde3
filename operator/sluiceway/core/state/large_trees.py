"""Where a cohort tree of many queues is scheduled otherwise than by Kueue's rules, and by how much."""

# Up to this many queues, a tree is scheduled turn for turn as Kueue would.
FEW_QUEUES = 8

# Hundreds of shares are never exactly level, and evictions that level them set off further ones. So a preemptor that
# ends up borrowing takes only from a side that would be above it even with this much less usage. So does one
# whose cohort lacks no more than this part of its quota.
TOLERATED_PERCENT = 10

# A workload that has preempted others gets this long before LessThanInitialShare can undo that.
PREEMPTORS_GRACE_SECONDS = 300

# While this many workloads finish each second, one that would borrow waits for free quota, unless it is new. It evicts
# nobody, and does not pass one of its own queue that would then evict it. But only for so long.
HIGH_TURNOVER = 5
PATIENCE_SECONDS = 30
JUST_ARRIVED_SECONDS = 10
