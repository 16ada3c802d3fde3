"""Prometheus collectors. Gauges are read from the manager's state at scrape time, and never set by hand."""
