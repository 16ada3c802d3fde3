"""Quota arithmetic on a tree of Cohorts and ClusterQueues. It knows nothing of workloads."""
