"""How the end of one job reaches the jobs that wait for it.

The outcome is written on each waiting job, so it outlasts the earlier one. Until it is, a finalizer keeps that.
"""
