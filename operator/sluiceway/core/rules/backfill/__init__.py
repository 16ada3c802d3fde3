"""Keeping quota for a blocked workload, and letting others use it meanwhile."""
