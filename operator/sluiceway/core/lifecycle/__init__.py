"""From state to the next write of a Workload."""
