"""Typed forms of the objects Sluiceway serves and reads, and the schemas and rules that guard them.

Both API versions become one form here. Nothing in this package does I/O against a cluster or reads a clock.
"""
