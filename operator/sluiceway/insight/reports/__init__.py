"""Answers about many things at once: queues, workloads, topology domains, usage. One module for each report."""
