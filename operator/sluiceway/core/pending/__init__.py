"""Who waits, in what order, and when a workload that did not fit is worth another try."""
