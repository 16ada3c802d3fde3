"""Carries out what `sluiceway.jobs` plans: the watches on jobs and Pods, their reconciler, and the webhooks."""

from sluiceway.controller.jobs.installation import install

__all__ = ["install"]
