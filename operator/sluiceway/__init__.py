"""Sluiceway decides when batch jobs may start on a shared Kubernetes cluster."""

__version__ = "0.3.0"
