"""The usage ledger in memory: what is stored in UsageRecords, what is not stored yet, and sums over both.

It knows nothing of workloads. `sync.metering` tells it when they start and stop.
"""
