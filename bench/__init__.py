"""Benchmarks. They measure; no test depends on their timings."""
